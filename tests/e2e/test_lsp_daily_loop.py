"""Profiling and retuning in an editor, and clients that can do less than most."""
import os
import subprocess

from harness import CLEAN, CONFLICT, ENDLESS, INVALID, PATIENCE, ProjectTest
from lsp_client import Client
from test_python import CUPY

TILED = """\
#define TILE 32
__global__ void flip(float* out, const float* in) {
  __shared__ float tile[TILE][TILE + 1];
  const int cell = (blockIdx.x * TILE + threadIdx.y) * TILE + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = in[cell];
  __syncthreads();
  out[cell] = tile[threadIdx.x][threadIdx.y];
}
void run(float* out, const float* in) { flip<<<512, dim3(TILE, TILE)>>>(out, in); }
"""
# Made up, in the form of `nsys stats --report cuda_gpu_trace`.
TRACE = """\
Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Device,Name
100,5000,1,512,1,1,32,32,1,16,0.004,0.000,Tesla T4 (0),"{}(float *, const float *)"
"""
OPEN_ENDED = "__global__ void fill(float* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }\n"
LINE = {"start": {"line": 0, "character": 17}, "end": {"line": 0, "character": 17}}
LITERALS = {"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}}


def line(number):
    return {"start": {"line": number, "character": 0}, "end": {"line": number, "character": 0}}


class EditorTest(ProjectTest):
    def serve(self, capabilities=LITERALS, *flags):
        self.server = self.start("lsp", *flags, stderr=subprocess.PIPE)
        self.addCleanup(self.server.kill)
        self.client = Client(self.server)
        return self.client.initialize(rootUri=self.folder.as_uri(), capabilities=capabilities)["result"]

    def open(self, name, text):
        uri = self.write(name, text).as_uri()
        self.client.open(uri, text)
        return uri

    def codes(self, uri, version=1):
        return [diagnostic["code"] for diagnostic in self.client.diagnostics(uri, version)]

    def lens(self, uri):
        return self.client.ask("textDocument/codeLens", uri)[0]["command"]["title"]

    def import_trace(self, kernel):
        request = self.client.start_request("workspace/executeCommand", {
            "command": "warpsight.importProfile", "arguments": [self.write("run.csv", TRACE.format(kernel)).as_uri()]})
        return self.client.expect("window/showMessage"), self.client.reply_to(request)["result"]


class Profiles(EditorTest):
    def test_a_stale_profile_supplies_no_launch(self):
        self.write("k.cu", TILED)
        self.serve()
        message, run = self.import_trace("flip")
        self.assertEqual((message["type"], run["linked"]), (3, 1))
        uri = self.open("k.cu", TILED)
        self.assertEqual(self.codes(uri), [])
        self.client.change(uri, 2, TILED.replace("TILE 32", "TILE 16"))
        self.assertFalse({"out-of-bounds", "shared-race", "global-race"} & set(self.codes(uri, 2)))
        self.assertIn("before an edit", self.lens(uri))
        self.client.change(uri, 3, TILED)
        self.assertIn("from a profile", self.hover_when_current(uri, 1, 17)["value"])

    def hover_when_current(self, uri, row, column):
        self.lens(uri)
        return self.client.ask("textDocument/hover", uri, position={"line": row, "character": column})["contents"]

    def test_a_profile_of_another_program_is_a_warning_and_keeps_the_target(self):
        self.write("k.cu", TILED)
        self.serve()
        message, run = self.import_trace("unrelated")
        self.assertEqual((message["type"], run["linked"]), (2, 0))
        self.assertEqual(self.client.ask("warpsight/target", self.open("k.cu", TILED))["arch"], "sm_80")

    def test_a_profile_of_another_file_sets_the_target_until_it_is_removed(self):
        self.write("k.cu", TILED)
        self.serve()
        self.import_trace("flip")
        uri = self.open("other.cu", CLEAN)
        self.assertEqual(self.client.ask("warpsight/target", uri)["arch"], "sm_75")
        (run,) = self.client.execute("warpsight.listProfiles")["result"]
        self.assertIn("error", self.client.execute("warpsight.removeProfile", "99", run["project"]))
        self.assertIsNone(self.client.execute("warpsight.removeProfile", str(run["id"]), run["project"])["result"])
        self.client.published(uri)
        self.assertEqual(self.client.ask("warpsight/target", uri)["arch"], "sm_80")
        self.assertEqual(self.client.execute("warpsight.listProfiles")["result"], [])


class Settings(EditorTest):
    def test_a_stated_table_has_the_grid_and_is_for_one_file(self):
        self.write(".warpsight.toml", "")
        self.serve()
        uri = self.open("a/k.cu", OPEN_ENDED)
        self.write("b/k.cu", OPEN_ENDED)
        (action,) = self.client.ask("textDocument/codeAction", uri, range=LINE)
        (edits,) = action["edit"]["changes"].values()
        self.write(".warpsight.toml", edits[0]["newText"])
        self.assertRegex(edits[0]["newText"], r'file = "a/k.cu"\ngrid = \[\d+, 1, 1\]\nblock = ')
        self.assertEqual([k["launches"][0]["origin"] for k in self.check()["kernels"]], ["user", "assumed"])

    def test_faults_are_on_their_own_lines(self):
        tables = '[[kernel]]\nname = "fill"\narguments = { depth = 1 }\n\n[[kernel]]\nname = "gone"\n\n[[kernel]]\nname = "flip"\n'
        settings = self.write(".warpsight.toml", tables)
        self.write("elsewhere/flip.cu", CONFLICT)
        self.serve()
        self.assertEqual(self.codes(self.open("k.cu", CLEAN)), [])

        def wait_for(rows):
            while [d["range"]["start"]["line"] for d in self.client.published(settings.as_uri())["diagnostics"]] != rows:
                pass

        wait_for([1, 5])
        for text, rows in [("\n\nbogus = 1\n", [2]), ("", [])]:
            settings.write_text(text)
            wait_for(rows)


class Views(EditorTest):
    def test_the_page_follows_a_template_argument(self):
        source = "template <int N> __global__ void fill(float* out) { out[threadIdx.x] = N; }\nvoid run(float* x) { fill<1><<<1, 32>>>(x); }\n"
        self.serve()
        uri = self.open("k.cu", source.replace("<1>", "<2>"))
        self.assertEqual(self.client.ask("warpsight/kernelPage", uri, name="fill<1>", line=0)["name"], "fill<2>")
        self.assertIsNone(self.client.ask("warpsight/kernelPage", uri, name="other", line=0))

    def test_the_tree_and_the_report_put_errors_before_waste(self):
        self.serve()
        for name, text in [("a.cu", CONFLICT), ("b.cu", CLEAN.replace("fill", "good")), ("c.cu", INVALID)]:
            self.lens(self.open(name, text))
        kernels = self.client.request("warpsight/kernels")["result"]
        self.assertEqual([kernel["document"][-4:] for kernel in kernels], ["c.cu", "a.cu", "b.cu"])
        page = self.output("check", "--format", "html", status=1)
        places = [page.index(f"<code>{kernel['name']}</code>") for kernel in kernels]
        self.assertEqual(places, sorted(places))

    def test_the_workspace_folder_is_the_project(self):
        (self.folder / ".git").rmdir()
        self.write("main.cu", '#define BLOCK 2048\n#include "kernels/k.cuh"\nvoid run(float* x) { fill<<<1, BLOCK>>>(x); }\n')
        self.serve()
        self.assertNotIn("launch assumed", self.lens(self.open("kernels/k.cuh", OPEN_ENDED)))

    def test_no_message_recommends_a_flag(self):
        source = "__global__ void k(float* x, int n) { __shared__ float s[64]; s[threadIdx.x % n] = x[0]; x[1] = s[0]; }\n" \
                 "void run(int n) { float* x; cudaMalloc(&x, 8); k<<<1, n>>>(x, n); }\n"
        self.assertIn("--launch", self.output("check", self.write("k.cu", source), "--fail-on", "never", "-v"))
        self.serve()
        uri = self.open("k.cu", source)
        while "This happens" not in (messages := str(self.client.published(uri))):
            pass
        self.assertNotIn("--launch", messages)

    def test_python_has_diagnostics_and_fixes(self):
        self.serve()
        uri = self.open("k.py", CUPY)
        (conflict,) = self.client.diagnostics(uri, 1)
        self.assertEqual((conflict["code"], conflict["range"]["start"]), ("bank-conflict", {"line": 8, "character": 14}))
        actions = self.client.ask("textDocument/codeAction", uri, range=line(8))
        self.assertEqual(actions[0]["edit"]["changes"][uri][0]["range"]["start"]["line"], 4)
        self.assertEqual(actions[-1]["edit"]["changes"][uri][0]["newText"], "/* warpsight: ignore[bank-conflict] */ ")

    def test_a_kernel_is_compared_with_its_saved_version(self):
        self.serve()
        uri = self.open("k.cu", TILED)
        for version, (text, results) in enumerate([(TILED.replace("TILE + 1", "TILE"), "same"),
                                                   (TILED.replace("= in[cell]", "= -in[cell]"), "different")], 2):
            self.client.change(uri, version, text)
            answer = self.client.execute("warpsight.compareKernel", uri, "3", "saved")["result"]
            self.assertEqual((answer["verdict"], answer["results"]), ("worse", results))
        self.assertIn("error", self.client.execute("warpsight.compareKernel", uri, "3", "committed"))


class Turns(EditorTest):
    def test_an_edit_goes_before_the_documents_that_wait(self):
        self.serve()
        edited = self.open("edited.cu", CLEAN)
        header = self.open("common.cuh", "")
        others = [self.open(f"k{i}.cu", '#include "common.cuh"\n' + CLEAN) for i in range(12)]
        for uri in [edited, *others]:
            self.lens(uri)
        # From here on, none of the others can finish.
        self.client.change(header, 2, ENDLESS)
        self.client.change(edited, 2, INVALID)
        self.assertEqual(self.codes(edited, 2), ["invalid-launch"])
        self.server.stdin.close()
        self.assertEqual(self.server.wait(PATIENCE / 4), 1)


class LesserClients(EditorTest):
    def test_plain_hovers(self):
        self.serve({"textDocument": {"hover": {"contentFormat": ["plaintext"]}}})
        uri = self.open("k.cu", CONFLICT)
        self.lens(uri)
        contents = self.client.ask("textDocument/hover", uri, position={"line": 5, "character": 16})["contents"]
        self.assertEqual(contents["kind"], "plaintext")
        self.assertIn("tile[threadIdx.x][threadIdx.y] shared load", contents["value"])
        self.assertNotRegex(contents["value"], r"[`\\]|\*\*")

    def test_commands_in_place_of_actions(self):
        self.serve({})
        uri = self.open("k.cu", CONFLICT)
        command = self.client.ask("textDocument/codeAction", uri, range=line(5))[0]
        self.client.start_request("workspace/executeCommand", {"command": command["command"], "arguments": command["arguments"]})
        self.assertEqual(self.client.expect("workspace/applyEdit")["edit"]["changes"][uri][0]["range"]["start"]["line"], 1)

    def test_start_up_is_no_error_and_the_clients_process_is_watched(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as editor:
            answer = self.serve({"textDocument": {"diagnostic": {}}}, f"--clientProcessId={editor.pid}")
            self.assertTrue(answer["capabilities"]["diagnosticProvider"]["interFileDependencies"])
            self.client.request("$/unknown")
        self.assertEqual(self.server.wait(PATIENCE), 1)
        self.assertNotIn(b"version", os.read(self.server.stderr.fileno(), 9999))
