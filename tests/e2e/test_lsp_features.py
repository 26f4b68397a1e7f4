"""What the language server shows of one document: lenses, hovers, hints and actions."""
import pathlib
import shutil
import unittest
import urllib.parse

from harness import CLEAN, CONFLICT, ENDLESS, INVALID, SAMPLES, busy_worker, kernel_summary
from test_lsp import LspTest, codes

EVERYTHING = {"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}}
VERSIONED = {"workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}}}

STRIDED = """\
__global__ void gather(float* out, const float* in, int step) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * step];
}
void run(float* out, const float* in, int step) { gather<<<4096, 256>>>(out, in, step); }
"""

TEMPLATE = """\
template <int Pitch>
__global__ void column(float* out) {
  __shared__ float tile[32][Pitch];
  tile[threadIdx.x][threadIdx.y] = 1;
  __syncthreads();
  out[blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
}
void run(float* out) {
  column<32><<<4096, dim3(32, 32)>>>(out);
  column<33><<<4096, dim3(32, 32)>>>(out);
}
"""


def position(text, fragment):
    before = text[: text.index(fragment)]
    column = len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
    return {"line": before.count("\n"), "character": column}


def edited(text, edits):
    """For text within ASCII."""
    lines = text.splitlines(keepends=True)
    offset = lambda place: sum(map(len, lines[: place["line"]])) + place["character"]
    for edit in sorted(edits, key=lambda edit: offset(edit["range"]["start"]), reverse=True):
        text = text[: offset(edit["range"]["start"])] + edit["newText"] + text[offset(edit["range"]["end"]) :]
    return text


class FeatureTest(LspTest):
    def open(self, text, capabilities=None):
        self.client.initialize(rootUri=self.folder.as_uri(), capabilities=capabilities or {})
        self.text, self.version = text, 1
        self.client.open(self.uri, text)
        return self.client.diagnostics(self.uri, 1)

    def retype(self, text):
        self.text, self.version = text, self.version + 1
        self.client.change(self.uri, self.version, text)
        return self.client.diagnostics(self.uri, self.version)

    def lenses(self):
        lenses = self.client.ask("textDocument/codeLens", self.uri)
        return {lens["range"]["start"]["line"]: lens["command"]["title"] for lens in lenses}

    def hover(self, fragment):
        hover = self.client.ask("textDocument/hover", self.uri, position=position(self.text, fragment))
        return hover and hover["contents"]["value"]

    def actions(self, fragment):
        place = position(self.text, fragment)
        return self.client.ask("textDocument/codeAction", self.uri, range={"start": place, "end": place},
                               context={"diagnostics": []})

    def action(self, fragment, title):
        (action,) = [action for action in self.actions(fragment) if action["title"].startswith(title)]
        return action

    def profile(self):
        self.write("run.csv", kernel_summary("flip(float *, const float *)", 1420000, 980000))
        self.write(".warpsight.toml", 'profiles = ["run.csv"]')


class Lenses(FeatureTest):
    def test_on_a_kernel_and_its_launch(self):
        self.profile()
        self.open(CONFLICT)
        lenses = self.lenses()
        self.assertEqual(list(lenses), [0, 7])
        for title in lenses.values():
            self.assertIn("1.42 ms, 59% of GPU time", title)
            self.assertRegex(title, r"occupancy 100% \(limit: warps.*\) · coalescing 100%")

    def test_each_launch_has_its_own_figures(self):
        self.open(STRIDED.replace("{ gather<<<4096, 256>>>(out, in, step); }",
                                  "{\ngather<<<4096, 256>>>(out, in, 1);\ngather<<<4096, 32>>>(out, in, 8);\n}"))
        lenses = self.lenses()
        self.assertRegex(lenses[5], "occupancy 100% .* coalescing 100%")
        for line in (0, 6):  # 8 sectors are needed, and 4 + 32 taken
            self.assertIn("occupancy 50% (limit: blocks) · coalescing 22%", lenses[line])

    def test_a_kernel_that_was_not_analysed_says_why(self):
        self.open("__global__ void broken(Unknown u) { u.go(); }\n")
        self.assertRegex(self.lenses()[0], "^not analysed: .*Unknown")

    def test_a_click_shows_the_kernel_in_any_editor(self):
        self.open(CONFLICT)
        command = self.client.ask("textDocument/codeLens", self.uri)[0]["command"]
        self.client.start_request("workspace/executeCommand", command)
        self.assertIn("4 KiB of shared memory", self.client.expect("window/showMessage")["message"])


class Hovers(FeatureTest):
    def test_on_an_access(self):
        self.open(CONFLICT.replace("  out[", "/*🚀é*/out["))
        hover = self.hover("tile[threadIdx.x]")
        for part in ("**32 wavefronts** a request, ideal 1", "32 active, 128 bytes apart", "Evidence: estimated"):
            self.assertIn(part, hover)
        self.assertIn("**4 sectors** a request, ideal 4", self.hover("out[cell]"))
        self.assertIsNone(self.hover("__syncthreads"))

    def test_an_uneven_pattern_is_drawn(self):
        self.open(CONFLICT.replace("tile[threadIdx.x][threadIdx.y]", "tile[threadIdx.x / 4][threadIdx.x % 4]"))
        self.assertIn("\nbank  " + "  0  1  2  3" * 4 + "\n", self.hover("tile[threadIdx.x"))

    def test_tells_what_is_assumed_and_what_is_unknown(self):
        self.open(STRIDED + "__global__ void pick(int* a, int* b) { a[b[threadIdx.x]] = 1; }\n")
        self.assertRegex(self.hover("in[i"), "Evidence: assumed.*\n- Assumed: .*step")
        self.assertIn("unknown: its address depends on data", self.hover("a[b"))

    def test_on_a_kernel_with_measured_beside_predicted(self):
        self.profile()
        self.open(CONFLICT)
        hover = self.hover("flip(")
        self.assertIn("1.42 ms measured", hover)
        self.assertRegex(hover, r"Predicted: [\d.]+ µs, bound by shared memory")
        self.assertRegex(hover, r"Time by line: line 6 [5-9]\d%")
        self.assertIn("4 KiB of shared memory", hover)
        self.assertIn("Roofline: 32 MiB moved", hover)

    @unittest.skipUnless(SAMPLES, "needs WARPSIGHT_NSIGHT_SAMPLES")
    def test_with_the_counters_of_nvidias_sample(self):
        sample = pathlib.Path(SAMPLES, "sharedBankConflicts")
        self.uri = pathlib.Path(shutil.copy2(sample / "sharedBankConflicts.cu", self.folder)).as_uri()
        self.write(".warpsight.toml", f'profiles = ["{sample}/transposeCoalesced.ncu-rep"]')
        self.open((sample / "sharedBankConflicts.cu").read_text())
        self.assertIn("Measured on this line: 32 a request, ideal 1", self.hover("tile[threadIdx.x]"))
        self.assertRegex(self.hover("transposeCoalesced(float"), r"1\.42 ms measured and 1\.\d+ ms \(.*\) predicted, on RTX A4500")

    def test_on_a_template_a_launch_and_a_copy(self):
        self.open(TEMPLATE + "void up(float* a, float* b) { cudaMemcpy(a, b, 4096, cudaMemcpyHostToDevice); }\n")
        self.assertRegex(self.hover("column("), "(?s)^Kernel `column<32>`.*2 instantiations.*`column<33>`")
        self.assertIn("`column<33><<<4096, (32, 32)>>>`", self.hover("column<33>"))
        self.assertIn("copies **4 KiB** from host to device", self.hover("cudaMemcpy("))

    def test_never_waits_for_an_analysis(self):
        self.write(".warpsight.toml", "limits.seconds = 9999")
        self.open(CONFLICT)
        self.text = ENDLESS + CONFLICT
        self.client.change(self.uri, 2, self.text)
        busy_worker(self.server.pid)
        self.assertRegex(self.hover("tile[threadIdx.x]"), "(?s)32 wavefronts.*before the last change")
        self.assertIsNone(self.hover("*out = 1"))


class InlayHints(FeatureTest):
    def test_only_on_costly_accesses_in_the_range(self):
        self.open(CONFLICT)
        (hint,) = self.client.ask("textDocument/inlayHint", self.uri, range=EVERYTHING)
        self.assertEqual((hint["label"], hint["position"]), ("32× wavefronts", position(CONFLICT, ";\n}")))
        head = {**EVERYTHING, "end": {"line": 4, "character": 0}}
        self.assertEqual(self.client.ask("textDocument/inlayHint", self.uri, range=head), [])


class Actions(FeatureTest):
    def apply(self, action):
        return self.retype(edited(self.text, action["edit"]["changes"][self.uri]))

    def test_a_diagnostic_links_to_its_rule(self):
        (diagnostic,) = self.open(CONFLICT)
        page = pathlib.Path(urllib.parse.unquote(diagnostic["codeDescription"]["href"].removeprefix("file://")))
        self.assertEqual(page.read_text(), self.output("explain", "bank-conflict"))

    def test_a_verified_fix_clears_its_finding(self):
        self.open(CONFLICT)
        fix = self.actions("tile[threadIdx.x]")[0]
        self.assertTrue(fix["isPreferred"])
        self.assertIn("4325376 before, 262144 after", fix["title"])
        self.assertEqual(self.apply(fix), [])
        self.assertEqual(self.actions("tile[threadIdx.x]"), [])

    def test_a_place_in_a_file_with_a_byte_order_mark_that_is_not_open(self):
        kernel, _, launch = CONFLICT.partition("void run_flip")
        kernel = kernel.replace("\n", " ")
        header = self.write("flip.cuh", "\ufeff" + kernel).as_uri()
        self.open('#include "flip.cuh"\nvoid run_flip' + launch)
        place = self.client.request("warpsight/kernels")["result"][0]["findings"][0]["location"]
        self.assertEqual((place["uri"], place["range"]["start"]), (header, position(kernel, "tile[threadIdx.x]")))

    def test_edits_name_the_version_that_they_fit(self):
        self.open(CONFLICT, VERSIONED)
        (change,) = self.actions("tile[threadIdx.x]")[0]["edit"]["documentChanges"]
        self.assertEqual(change["textDocument"], {"uri": self.uri, "version": 1})

    def test_ignoring_a_line_or_a_kernel_keeps_the_line_ends(self):
        text = TEMPLATE.replace("\n", "\r\n")
        self.open(text)
        for title, next_line in [("Ignore bank-conflict on", "  tile["), ("Ignore bank-conflict in", "template")]:
            self.assertEqual(codes(self.retype(text)), [("bank-conflict", 3)])
            self.assertEqual(self.apply(self.action("tile[threadIdx.x]", title)), [])
            self.assertIn("// warpsight: ignore[bank-conflict]\r\n" + next_line, self.text)

    def test_ignoring_within_a_continued_line(self):
        self.open(CONFLICT.replace("  out[cell] = ", "  out[cell] = \\\n"))
        self.assertEqual(self.apply(self.action("tile[threadIdx.x]", "Ignore bank-conflict on")), [])

    def test_stating_a_size_settles_it(self):
        self.open(STRIDED, VERSIONED)
        create, change = self.action("in[i", "State `step`")["edit"]["documentChanges"]
        settings = self.folder / ".warpsight.toml"
        self.assertEqual(create, {"kind": "create", "uri": settings.as_uri()})
        self.assertEqual(change["textDocument"], {"uri": settings.as_uri(), "version": None})
        table = edited("", change["edits"])
        self.assertRegex(table, r'^\[\[kernel\]\]\nname = "gather"\nfile = "not saved é.cu"\narguments = \{ step = \d+ \}\n$')
        self.write(".warpsight.toml", table.rpartition("=")[0] + "= 64 }")
        (diagnostic,) = self.retype(STRIDED)
        self.assertEqual(diagnostic["code"], "uncoalesced-access")
        self.assertNotIn("assumed", diagnostic["message"])

    def test_a_statement_is_added_to_the_settings_that_there_are(self):
        settings = self.write(".warpsight.toml", 'arch = "sm_90"\r\n[rules]\r\nsmall-grid = "off"')
        self.open(TEMPLATE.partition("void run")[0].replace("int Pitch", "int Pitch = 33"))
        self.assertIn("launch assumed", self.lenses()[1])
        edits = self.action("column(", "State the grid, the block size")["edit"]["changes"][settings.as_uri()]
        self.write(".warpsight.toml", edited(settings.read_bytes().decode(), edits))
        self.assertNotIn("setup", [diagnostic["code"] for diagnostic in self.retype(self.text)])
        self.assertNotIn("launch assumed", self.lenses()[1])

    def test_the_server_makes_the_settings_if_the_editor_cannot(self):
        self.open(STRIDED)
        command = self.action("in[i", "State `step`")["command"]
        self.assertIn("result", self.client.request("workspace/executeCommand", command))
        self.assertIn("step = ", (self.folder / ".warpsight.toml").read_text())
        self.assertIn("error", self.client.request("workspace/executeCommand", command))


class HalfTypedLines(FeatureTest):
    def test_findings_stay_through_every_key_of_a_new_line(self):
        (before,) = self.open(CONFLICT)
        line = "  if (blockIdx.y > 0) { out[0] = in[1]; }"
        for length in range(len(line) + 1):
            with self.subTest(typed=line[:length]):
                now = self.retype(CONFLICT.replace("  const", line[:length] + "\n  const"))
                self.assertEqual(codes(now), [("bank-conflict", 6)])
                self.assertEqual(now[0]["range"]["end"]["character"], before["range"]["end"]["character"])

    def test_the_lens_says_so_and_another_edit_ends_it(self):
        self.open(CONFLICT)
        broken = CONFLICT.replace("= in[cell];", "= in[cel];")
        self.assertEqual(codes(self.retype(broken)), [("bank-conflict", 5)])
        self.assertRegex(self.lenses()[0], "occupancy .* not analysed since this edit: .*cel")
        self.assertEqual(codes(self.retype(broken.replace("[32][32]", "[32][33]"))), [("not-analyzed", 0)])

    def test_a_half_typed_launch_hides_nothing(self):
        self.open(INVALID)
        self.assertEqual(codes(self.retype(INVALID.replace("(out);", "(out, );"))), [("invalid-launch", 1)])
        self.assertEqual(self.retype(CLEAN), [])

    def test_a_finding_goes_with_its_text(self):
        self.open(CONFLICT)
        self.assertEqual(self.retype(CONFLICT.replace("tile[threadIdx.x][threadIdx.y];", ";")), [])
