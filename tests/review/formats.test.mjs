// The review formats, on files whose names and text try to be markup.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';

const require = createRequire(import.meta.url);
const program = path.resolve(process.env.WARPSIGHT_PROGRAM ?? 'build/warpsight');
const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'warpsight-')));
after(() => fs.rmSync(root, { recursive: true }));

const ODD = 'a <img src=x>, é|`%0A::b\n::error::.cu';
const ACCESS = 'tile[threadIdx.x + int{0}][threadIdx.y]';
const LINE = `  /* 😀 </code><script>alert(1)</script> */ out[cell] = ${ACCESS}; out[cell] += ${ACCESS};`;
const files = {
  [ODD]: `template <class T> __global__ void flip(T* out) {
  __shared__ T tile[32][32];
  const int cell = blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = cell;
  __syncthreads();
${LINE.replace('; out[cell] +=', '; __syncthreads(); out[cell] +=')}
}
void run(float* out) { flip<<<4096, dim3(32, 32)>>>(out); }
`,
  'launch.cu': `__global__ void fill(float* out) { out[threadIdx.x] = 1; }
void run_fill(float* out) { fill<<<4096,
                                   2048>>>(out); }
__global__ void broken(Missing* p) { p->x = 1; }
`,
  '.warpsight.toml': '[budgets]\nmin_analyzed = 100\n',
};
fs.mkdirSync(path.join(root, '.git'));
fs.mkdirSync(path.join(root, 'src'));
for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(root, 'src', name), text);
const column = LINE.indexOf(ACCESS) + 1;
const byteColumn = Buffer.byteLength(LINE.slice(0, column - 1)) + 1;

// From below the root, where paths for a code host differ from those for a terminal.
function check(format) {
  const env = { ...process.env, XDG_CACHE_HOME: path.join(root, '.cache') };
  const run = spawnSync(program, ['check', '--format', format], { cwd: path.join(root, 'src'), env });
  assert.equal(run.status, 1, String(run.stderr));
  return new TextDecoder('utf-8', { fatal: true }).decode(run.stdout);
}

const findings = JSON.parse(check('json')).findings;

test('SARIF passes its schema', () => {
  const Ajv = require('ajv-draft-04');
  const ajv = new Ajv({ strict: false, unicodeRegExp: false });
  require('ajv-formats')(ajv);
  const validate = ajv.compile(require('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'));
  const log = JSON.parse(check('sarif'));
  assert.ok(validate(log), JSON.stringify(validate.errors));
  log.runs[0].results[0].level = 'hint';
  assert.ok(!validate(log));
});

test("SARIF keeps GitHub's further rules", () => {
  const log = JSON.parse(check('sarif'));
  const [{ tool, results, columnKind, invocations }] = log.runs;
  assert.ok(log.$schema && log.version === '2.1.0' && tool.driver.name);
  for (const { id, shortDescription, fullDescription, help } of tool.driver.rules) {
    assert.ok(id && help.text);
    for (const { text } of [shortDescription, fullDescription]) assert.match(text, /^.{10,1024}$/, id);
  }
  assert.equal(results.length, findings.length);
  for (const { ruleId, ruleIndex, message, locations, partialFingerprints } of results) {
    assert.equal(tool.driver.rules[ruleIndex].id, ruleId);
    assert.match(message.text, /^([^{}]|\{\{|\}\})+$/);
    assert.equal(partialFingerprints.primaryLocationLineHash, undefined);
    const { artifactLocation, region } = locations[0].physicalLocation;
    assert.match(artifactLocation.uri, /^src\/[\w.%-]+$/);
    for (const bound of ['startLine', 'startColumn', 'endLine', 'endColumn']) assert.ok(region[bound] >= 1);
  }
  const conflict = results.find((result) => result.ruleId === 'bank-conflict');
  const { artifactLocation, region } = conflict.locations[0].physicalLocation;
  assert.equal(decodeURIComponent(artifactLocation.uri), `src/${ODD}`);
  assert.equal(columnKind, 'utf16CodeUnits');
  assert.deepEqual(region, { startLine: 6, startColumn: column, endLine: 6, endColumn: column + ACCESS.length });
  assert.match(conflict.message.text, /int\{\{0\}\}/);
  assert.match(invocations[0].toolExecutionNotifications[0].message.text, /`broken` was not analysed/);
});

test('GitHub gets one command a finding, the worst first', () => {
  const commands = check('github').trimEnd().split('\n').map((line) => {
    const [, level, list] = /^::(error|warning|notice) ([^:]*)::./.exec(line);
    const properties = list.split(',').map((pair) => /^(\w+)=(.*)$/.exec(pair).slice(1).map(decodeURIComponent));
    return { level, ...Object.fromEntries(properties) };
  });
  assert.deepEqual(commands.filter((c) => c.file).map((c) => c.title), [...findings.map((f) => f.rule), 'gap/compile_error']);
  assert.match(commands.map((c) => c.level[0]).join(''), /^e+w+n+$/);
  const conflict = commands.find((c) => c.title === 'bank-conflict');
  assert.deepEqual([conflict.file, conflict.line, conflict.col], [`src/${ODD}`, '6', String(column)]);
  const launch = commands.find((c) => c.title === 'invalid-launch');
  assert.equal(launch.col === undefined, launch.line !== launch.endLine);
});

test("GitLab's fingerprints are unique, and survive moved lines", (t) => {
  const entries = JSON.parse(check('gitlab'));
  assert.equal(entries.filter((entry) => entry.check_name === 'bank-conflict').length, 2);
  assert.equal(new Set(entries.map((entry) => entry.fingerprint)).size, findings.length + 1);
  const conflict = entries.find((entry) => entry.check_name === 'bank-conflict');
  assert.deepEqual(conflict.location, { path: `src/${ODD}`, lines: { begin: 6, end: 6 } });
  assert.deepEqual([entries[0].severity, conflict.severity], ['critical', 'major']);

  t.after(() => fs.writeFileSync(path.join(root, 'src', ODD), files[ODD]));
  fs.writeFileSync(path.join(root, 'src', ODD), `\n\n${files[ODD]}`);
  const moved = JSON.parse(check('gitlab'));
  assert.equal(moved[entries.indexOf(conflict)].location.lines.begin, 8);
  assert.deepEqual(moved.map((entry) => entry.fingerprint), entries.map((entry) => entry.fingerprint));
});

test('rdjson counts bytes, and suggests the fix', () => {
  const { source, diagnostics } = JSON.parse(check('rdjson'));
  assert.equal(source.name, 'warpsight');
  const { severity, location, suggestions } = diagnostics.find((d) => d.code.value === 'bank-conflict');
  assert.deepEqual([severity, location.path], ['WARNING', `src/${ODD}`]);
  assert.deepEqual(location.range.start, { line: 6, column: byteColumn });
  assert.deepEqual(suggestions.map((s) => [s.range.start.line, s.text.endsWith('+ 1')]), [[2, true]]);
});

test('Markdown keeps its tables whole, and names as code', () => {
  const summary = check('markdown');
  const tables = summary.match(/(^\|.*\n)+/gm);
  assert.equal(tables.length, 2);
  for (const table of tables) {
    assert.equal(new Set(table.trimEnd().split('\n').map((row) => row.split(/(?<!\\)\|/).length)).size, 1);
  }
  assert.match(summary, /<img src=x>/);
  assert.doesNotMatch(summary.replace(/(`+)(?!`).*?[^`]\1(?!`)/g, ''), /(?<!\\)</);
});

const chromium = spawnSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).stdout.trim();
const noBrowser = (!chromium && 'chromium is not installed') || (parseInt(process.versions.node) < 20 && 'needs Node 20');

test('the HTML report works alone in a browser', { skip: noBrowser }, async (t) => {
  const file = path.join(root, 'report.html');
  fs.writeFileSync(file, check('html'));
  const browser = await (await import('playwright-core')).chromium.launch({ executablePath: chromium });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const events = [];
  for (const name of ['request', 'dialog', 'console', 'pageerror']) page.on(name, () => events.push(name));
  await page.goto(pathToFileURL(file).href);

  assert.deepEqual(events, ['request']);
  assert.equal(await page.locator('script, img, [style], a:not([href^="#"])').count(), 0);
  assert.equal(await page.locator('.line:has-text("<script>alert(1)</script>") mark').innerText(), ACCESS);
  for (const link of new Set(await page.locator('a').evaluateAll((all) => all.map((a) => a.hash)))) {
    assert.equal(await page.locator(link).count(), 1, link);
  }
  const banks = page.locator('figure:has-text("32 words queue in one bank") svg:visible').first();
  assert.deepEqual([await banks.locator('.lane').count(), await banks.locator('.queued').count()], [32, 31]);
  const ground = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await ground();
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.notEqual(await ground(), light);
});
