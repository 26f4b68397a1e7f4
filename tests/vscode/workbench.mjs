// Real VS Code (code-server) in headless Chromium, on a folder and a home of their own.
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 120_000; // reached only by a test that fails
const RETRY_MS = 5_000;
const SETTLE_MS = 500; // for animations
const prefix = process.env.WARPSIGHT_CODE_SERVER;
const chromiumPath = process.env.PATH.split(path.delimiter)
  .map((folder) => path.join(folder, "chromium"))
  .find((file) => fs.existsSync(file));

/** Why a test must skip, or false. */
export const whatIsMissing =
  (!prefix && "needs WARPSIGHT_CODE_SERVER") ||
  (!chromiumPath && "needs chromium") ||
  (Number.parseInt(process.versions.node) < 20 && "needs Node.js 20");

export async function waitFor(condition) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`waited in vain for ${condition}`);
}

export async function launchBrowser() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath: chromiumPath,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu", "--disable-lcd-text"],
  });
}

export class Workbench {
  static settings = {
    "chat.disableAIFeatures": false,
    "editor.fontFamily": "DejaVu Sans Mono",
    "editor.fontSize": 13,
    "editor.minimap.enabled": false,
    "editor.stickyScroll.enabled": false,
    "breadcrumbs.enabled": false,
    "extensions.ignoreRecommendations": true,
    "files.autoSave": "off",
    "git.enabled": false,
    "security.workspace.trust.banner": "never",
    "security.workspace.trust.startupPrompt": "never",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
  };

  async start(home, vsix, folder) {
    fs.mkdirSync(`${home}/data/User`, { recursive: true });
    fs.writeFileSync(`${home}/data/User/settings.json`, JSON.stringify(Workbench.settings));
    const password = randomBytes(12).toString("hex");
    const env = { ...process.env, HOME: home, PASSWORD: password, EXTENSIONS_GALLERY: "{}" };
    for (const kind of ["CACHE", "CONFIG", "DATA"]) env[`XDG_${kind}_HOME`] = `${home}/${kind}`;
    const node = `${prefix}/bin/node`;
    const common = [
      `${prefix}/share/code-server/out/node/entry.js`,
      ...["--user-data-dir", `${home}/data`, "--extensions-dir", `${home}/extensions`],
      "--disable-telemetry",
    ];
    execFileSync(node, [...common, "--install-extension", vsix], { env });

    const options = ["--bind-addr", "127.0.0.1:0", "--auth", "password", "--disable-update-check", "--disable-proxy"];
    this.server = spawn(node, [...common, ...options], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    let log = "";
    this.server.stdout.on("data", (data) => (log += data));
    const [address] = await waitFor(() => /http:\/\/127\.0\.0\.1:\d+(?=\/)/.exec(log));

    this.browser = await launchBrowser();
    const context = await this.browser.newContext({ viewport: { width: 1440, height: 860 } });
    context.setDefaultTimeout(PATIENCE_MS);
    await context.request.post(`${address}/login`, { form: { password } });
    this.page = await context.newPage();
    await this.page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
  }

  async stop() {
    await this.browser?.close();
    if (this.server) process.kill(-this.server.pid, "SIGKILL");
  }

  /** Waits until an element that matches `selector` is shown with that text. */
  async see(selector, hasText) {
    const found = this.page.locator(selector, { hasText }).filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  async pick(label) {
    await this.page.locator(".quick-input-widget input[type=text]").fill(label);
    await (await this.see(".quick-input-list .monaco-list-row", label)).click();
  }

  /** The palette closes if something that is still loading takes the focus, so this tries again. */
  async palette(typed, label) {
    const input = this.page.locator(".quick-input-widget input[type=text]");
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
    await waitFor(async () => {
      await this.page.keyboard.press("F1");
      return input
        .fill(typed, { timeout: RETRY_MS })
        .then(() => row.waitFor({ timeout: RETRY_MS }))
        .then(() => true, () => false);
    });
    await row.click();
  }

  run(command) {
    return this.palette(`>${command}`, command);
  }

  /** Puts the cursor there; both count from 1. */
  goTo(line, column) {
    return this.palette(`:${line}:${column}`, `line ${line}`);
  }

  /** The ids of this VS Code's processes whose arguments match. */
  processes(pattern) {
    return fs.readdirSync("/proc").map(Number).filter((pid) => {
      try {
        const group = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ")[2];
        return Number(group) === this.server.pid && pattern.test(fs.readFileSync(`/proc/${pid}/cmdline`, "utf8"));
      } catch {
        return false; // no process, or one that has gone
      }
    });
  }

  async screenshot(name) {
    const folder = process.env.WARPSIGHT_SCREENSHOTS;
    if (!folder) return;
    await this.page.mouse.move(0, 0);
    await sleep(SETTLE_MS);
    await this.page.screenshot({ path: path.join(folder, `${name}.png`) });
  }
}
