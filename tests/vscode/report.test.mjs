// The HTML report in a browser, on a desk and on a phone.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { launchBrowser, whatIsMissing } from "./workbench.mjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const program = process.env.WARPSIGHT_PROGRAM ?? path.join(root, "build/warpsight");

test("the HTML report", { skip: whatIsMissing }, async (t) => {
  const flags = ["--format", "html", "--fail-on", "never", "--no-cache"];
  const html = execFileSync(program, ["check", "docs/examples", ...flags], { cwd: root, encoding: "utf8" });
  const browser = await launchBrowser();
  t.after(() => browser.close());
  for (const [width, colorScheme] of [[1280, "light"], [390, "light"], [390, "dark"], [1280, "dark"]]) {
    const page = await browser.newPage({ viewport: { width, height: 844 }, colorScheme });
    await page.setContent(html);
    const folder = process.env.WARPSIGHT_SCREENSHOTS;
    if (folder) await page.screenshot({ path: path.join(folder, `report-${width}-${colorScheme}.png`) });
    for (const cell of await page.locator("tr[id]").first().locator("td").all()) {
      const box = await cell.boundingBox();
      assert.ok(box.x + box.width <= width && box.y + box.height <= 844, "the worst kernel's figures are in view");
    }
    assert.ok(await page.locator("html").evaluate((node) => node.scrollWidth <= node.clientWidth));
    const targets = await page.locator("a").evaluateAll((links) => links.map((link) => link.getAttribute("href")));
    for (const target of new Set(targets)) assert.equal(await page.locator(target).count(), 1, target);
    assert.match(await page.locator("#n0 a[href^='#k']").first().innerText(), /^\w+/);
  }
});
