// The packaged extension, used as a person would use it. Each step builds on those before it.
// WARPSIGHT_SCREENSHOTS names a folder for pictures of the steps.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { waitFor, whatIsMissing, Workbench } from "./workbench.mjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const program = process.env.WARPSIGHT_PROGRAM ?? path.join(root, "build/warpsight");
const source = fs.readFileSync(path.join(root, "docs/examples/transpose.cu"), "utf8");
const conflictLine = source.split("\n").findIndex((line) => line.includes("= tile[x][y]")) + 1;
const conflictColumn = source.split("\n")[conflictLine - 1].indexOf("tile[x][y]") + 3;

const blend = `__global__ void blend(float* out, const float* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 0.5f * in[6 * i + sizeof "<b>bold</b>" - 12] + 1.0f;
}
`;

const scale = `template <int kStride> __global__ void scale(float* out) { out[threadIdx.x * kStride] = 1; }
void run(float* out) { scale<8><<<4096, 256>>>(out); }
`;

const script = `import cupy as cp
CODE = r'''
extern "C" __global__ void spread(float* out) { out[(blockIdx.x * 256 + threadIdx.x) * 32] = 1; }
'''
cp.RawKernel(CODE, "spread")((4096,), (256,), (out,))
`;

// Made-up times, in the form of `nsys stats`.
const profile = `Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name
47.5,475000,1,475000.0,475000.0,475000,475000,0.0,"transpose_tiled(float *, const float *, int)"
40.0,400000,1,400000.0,400000.0,400000,400000,0.0,"transpose_naive(float *, const float *, int)"
12.5,125000,1,125000.0,125000.0,125000,125000,0.0,"transpose_padded(float *, const float *, int)"
`;

test("the extension in VS Code", { skip: whatIsMissing }, async (t) => {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "warpsight-")));
  const code = new Workbench();
  t.after(async () => {
    await code.stop();
    fs.rmSync(scratch, { recursive: true, maxRetries: 5 });
  });

  // The workspace names a server of its own, which leaves a mark if it is ever run.
  const [folder, mark, vsix] = ["transpose", "mark", "warpsight.vsix"].map((name) => path.join(scratch, name));
  const ownServer = path.join(folder, ".vscode/server");
  fs.mkdirSync(path.dirname(ownServer), { recursive: true });
  fs.writeFileSync(ownServer, `#!/bin/sh\ntouch '${mark}'\nexec '${program}' "$@"\n`, { mode: 0o755 });
  fs.writeFileSync(path.join(folder, ".vscode/settings.json"), JSON.stringify({ "warpsight.path": ownServer }));
  fs.writeFileSync(path.join(folder, "transpose.cu"), source);
  fs.writeFileSync(path.join(folder, "blend.cu"), blend);
  fs.writeFileSync(path.join(folder, "scale.cu"), scale);
  fs.writeFileSync(path.join(folder, "script.py"), script);
  fs.writeFileSync(path.join(folder, "run.csv"), profile);
  execFileSync(path.join(root, "editors/vscode/build"), [program, vsix]);

  await code.start(path.join(scratch, "home"), vsix, folder);
  const { page } = code;
  const lens = (text) => code.see(".codelens-decoration a", text);
  const toast = (text) => code.see(".notification-list-item-message", text);
  const squiggles = (count) => waitFor(async () => (await page.locator(".squiggly-warning").count()) === count);
  const panel = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  const kernelRows = page.locator(".pane .monaco-list-row", { hasText: "transpose_" });
  const treeOrder = (...names) =>
    waitFor(async () => (await kernelRows.locator(".label-name").allInnerTexts()).join() === names.map((name) => `transpose_${name}`).join());
  const showHover = async () => {
    await code.goTo(conflictLine, conflictColumn);
    await code.run("Show or Focus Hover");
    return code.see(".monaco-hover", "32 wavefronts a request, ideal 1");
  };

  let failed = false;
  const step = (name, body) =>
    t.test(name, { skip: failed && "an earlier step failed" }, async () => {
      try {
        await body();
      } catch (error) {
        failed = true;
        await code.screenshot("failure");
        throw error;
      }
    });

  await step("shows squiggles, lenses and inlay hints", async () => {
    await page.getByRole("treeitem", { name: "transpose.cu" }).dblclick();
    await squiggles(2);
    await lens(/occupancy 100% .* coalescing 22%/);
    await code.see(".view-line", /32×\swavefronts/);
  });

  await step("imports a profile from the Explorer's menu", async () => {
    await page.getByRole("treeitem", { name: "run.csv" }).click({ button: "right" });
    const item = page.getByRole("menuitem", { name: "Import Profile" });
    await item.hover();
    await page.keyboard.press("Enter");
    await toast(/Imported run.csv: 3 kernels.*3 linked/);
    await lens(/475 .s, 48% of GPU time/);
    await code.run("Notifications: Clear All Notifications");
  });

  await step("lists the kernels by measured time", async () => {
    await page.getByRole("tab", { name: "Warpsight" }).click();
    await treeOrder("tiled", "naive", "padded");
    await kernelRows.first().locator(".monaco-tl-twistie").click();
    await code.see(".pane .monaco-list-row", "bank-conflict");
    await code.see(".pane .monaco-list-row[aria-level='1']", "transpose.cu");
  });

  await step("shows a hover, which links to the rule's page", async () => {
    const hover = await showHover();
    assert.match(await hover.innerText(), /32 active, 128 bytes apart/);
    await code.see(".monaco-hover", "Quick Fix...");
    await code.screenshot("hover-light");
    await hover.getByText("bank-conflict").click();
    await code.see(".view-line", /32\sbanks/);
    await page.getByRole("tab", { name: "bank-conflict.md" }).click({ button: "middle" });
  });

  await step("opens the panel, which follows the theme and can run nothing", async () => {
    await (await lens(/475 .s/)).click();
    await panel.getByRole("heading", { name: "transpose_tiled" }).waitFor();
    for (const caption of [/32 wavefronts where 1/, /by block size/, /by registers/i, /by shared/i]) {
      await panel.locator("figure", { hasText: caption }).locator("svg").filter({ visible: true }).waitFor();
    }
    const policy = await panel.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
    assert.match(policy, /^default-src 'none'; style-src 'nonce-[^']+';/);
    await code.run("View: Toggle Primary Side Bar Visibility");
    const ink = () => panel.locator("svg text").first().evaluate((text) => text.ownerDocument.defaultView.getComputedStyle(text).fill);
    const light = await ink();
    await code.screenshot("panel-light");
    await code.run("Preferences: Toggle between Light/Dark Themes");
    await waitFor(async () => (await ink()) !== light);
    await code.screenshot("panel-dark");
    await panel.getByRole("link", { name: `transpose.cu:${conflictLine}` }).first().click();
    await code.see(".statusbar-item", `Ln ${conflictLine},`);
  });

  await step("keeps the panel readable in a narrow window", async () => {
    const wide = page.viewportSize();
    await page.setViewportSize({ width: 900, height: wide.height });
    await code.run("View: Toggle Primary Side Bar Visibility");
    const cost = panel.locator("td .worse").first();
    await cost.scrollIntoViewIfNeeded();
    const fits = (node) => node.getBoundingClientRect().right <= node.ownerDocument.documentElement.clientWidth;
    await waitFor(() => cost.evaluate(fits));
    for (const picture of await panel.locator("svg").filter({ visible: true }).all()) {
      assert.ok(await picture.evaluate(fits));
      assert.ok((await picture.locator("text").first().boundingBox()).height >= 9);
    }
    await code.screenshot("narrow-dark");
    await code.run("Preferences: Toggle between Light/Dark Themes");
    await panel.locator("svg.narrow").first().scrollIntoViewIfNeeded();
    await code.screenshot("narrow-light");
    await code.run("Preferences: Toggle between Light/Dark Themes");
    await code.run("View: Toggle Primary Side Bar Visibility");
    await page.setViewportSize(wide);
    await page.getByRole("tab", { name: "transpose.cu" }).click();
  });

  await step("applies a fix, and the panel follows", async () => {
    await code.goTo(conflictLine, conflictColumn);
    await page.keyboard.press("Control+.");
    await code.see(".action-widget .monaco-list-row", /^Pad /);
    await code.screenshot("fix-dark");
    await page.keyboard.press("Enter");
    await squiggles(1);
    await panel.locator(".finding").waitFor({ state: "detached" });
    await lens(/475 .s, 48% of GPU time before an edit/);
    await code.run("Warpsight: Compare Kernel with Its Saved Version");
    await toast(/transpose_tiled against its saved version: better.*Results: same/);
    await waitFor(async () => {
      const counts = page.frames().map((frame) => frame.locator("strong", { hasText: "Results:" }).count().catch(() => 0));
      return (await Promise.all(counts)).some(Boolean);
    });
    await code.screenshot("comparison-dark");
    await code.run("Notifications: Clear All Notifications");
    await page.getByRole("tab", { name: "transpose.cu" }).click();
    await page.keyboard.press("Control+z");
    await squiggles(2);
    await code.run("View: Close Editors in Other Groups");
    await code.run("View: Toggle Primary Side Bar Visibility");
    await showHover();
    await code.screenshot("hover-dark");
    await page.keyboard.press("Escape");
  });

  await step("lists a kernel whose file is not open, and shows its roofline", async () => {
    await code.run("Warpsight: List All Kernels in the Project");
    const row = await code.see(".pane .monaco-list-row[aria-level='2']", "blend");
    await row.hover();
    await row.getByRole("button", { name: "Open Kernel Panel" }).click();
    await panel.getByRole("heading", { name: "Roofline" }).waitFor();
    await panel.getByText("<b>bold</b>").first().waitFor();
    await code.screenshot("sectors-dark");
    await panel.locator("svg").last().scrollIntoViewIfNeeded();
    await code.screenshot("charts-dark");
  });

  await step("keeps the panel through another file, another template argument and a reload", async () => {
    await panel.getByRole("heading", { name: "Roofline" }).click();
    await (await code.see(".pane .monaco-list-row[aria-level='2']", /^scale.*wasted/)).click();
    await panel.getByRole("heading", { name: "scale<8>" }).waitFor();
    await code.goTo(2, 30);
    await page.keyboard.type("1");
    await panel.getByRole("heading", { name: "scale<18>" }).waitFor();
    await page.keyboard.press("Control+s");
    await waitFor(() => fs.readFileSync(path.join(folder, "scale.cu"), "utf8").includes("<18>"));
    await code.run("Developer: Reload Window");
    await page.waitForEvent("load");
    await panel.getByRole("heading", { name: "scale<18>" }).waitFor();
    await page.getByRole("tab", { name: "blend.cu" }).click();
    await code.run("View: Close Editors in Other Groups");
  });

  await step("checks a kernel in a Python string", async () => {
    await code.palette("script.py", "script.py");
    await squiggles(1);
    await lens(/coalescing 1[23]%/);
    await code.screenshot("python-dark");
    await page.getByRole("tab", { name: "blend.cu" }).click();
  });

  await step("states a size in new settings", async () => {
    await code.goTo(1, 19);
    await page.keyboard.press("Control+.");
    await code.see(".action-widget .monaco-list-row", /^State /);
    await page.keyboard.press("Enter");
    await code.see(".view-line", /name\s=\s"blend"/);
    await code.screenshot("settings-dark");
    await page.keyboard.press("Control+s");
    await page.getByRole("tab", { name: "blend.cu" }).click();
    await lens(/^(?!.*launch assumed).*score .* coalescing 29%/);
    await page.getByRole("tab", { name: "transpose.cu" }).click();
    await code.run("Notifications: Clear All Notifications");
  });

  await step("changes the target with a click", async () => {
    await (await code.see(".statusbar-item", "A100 (sm_80)")).click();
    await code.see(".quick-input-list .monaco-list-row:has(.codicon-check)", "Automatic");
    await code.pick("RTX 4090");
    await code.see(".statusbar-item", "RTX 4090 (sm_89)");
    await lens(/occupancy 66.7%/);
  });

  await step("lists and removes the profile", async () => {
    await code.run("Warpsight: List or Remove Profiles");
    await code.pick("run.csv");
    await page.keyboard.press("Enter");
    await waitFor(async () => (await page.locator(".codelens-decoration a", { hasText: "GPU time" }).count()) === 0);
  });

  await step("starts a dead server again, and says so", async () => {
    const [server] = code.processes(/bin\/warpsight\0lsp\0/).sort((a, b) => a - b);
    process.kill(server, "SIGKILL");
    await toast("stopped unexpectedly");
    await code.goTo(conflictLine, 1);
    await page.keyboard.type("// warpsight: ignore[bank-conflict]\n");
    await squiggles(1);
    await lens(/occupancy 66.7%/);
    await code.run("Notifications: Clear All Notifications");
  });

  await step("runs the workspace's program only once the workspace is trusted", async () => {
    assert.equal(fs.existsSync(mark), false);
    await code.run("Workspaces: Manage Workspace Trust");
    await page.getByRole("button", { name: /^Trust\b/ }).first().click();
    await waitFor(() => fs.existsSync(mark));
    await page.keyboard.press("Escape");
  });

  await step("lists its MCP server, which starts", async () => {
    await code.run("MCP: List Servers");
    await code.pick("Warpsight");
    await code.pick("Start Server");
    await code.see(".view-line", /Discovered\s\d+\stools/);
  });

  await step("says so if the server cannot start", async () => {
    fs.rmSync(ownServer);
    await code.run("Warpsight: Restart Server");
    await toast(/server could not start.*ENOENT/);
    await code.see(".statusbar-item", /^\s*Warpsight$/);
  });
});
