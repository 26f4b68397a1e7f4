"""The language server and what lies around a document: the disk, folders, settings and views."""
import html.parser
import json
import shutil

from harness import CLEAN, CONFLICT, ENDLESS, INVALID, SHARED, busy_worker, kernel_summary
from test_lsp import LspTest, codes

PULLS = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}
PITCHED = '#include "pitch.h"\n' + CONFLICT.replace("[32][32]", "[32][PITCH]")
FLIP_RUN = kernel_summary("flip(float *, const float *)", 1420000, 980000)
HEADER_CASE = SHARED / "cases/faults/header-opened-alone"


class WorkspaceTest(LspTest):
    def begin(self, **params):
        return self.client.initialize(rootUri=self.folder.as_uri(), **params)["result"]["capabilities"]

    def open(self, name, text):
        uri = self.write(name, text).as_uri()
        self.client.open(uri, text)
        return uri

    def target(self, uri):
        return self.client.ask("warpsight/target", uri)

    def kernels(self):
        return self.client.request("warpsight/kernels")["result"]

    def stall(self):
        self.write(".warpsight.toml", "limits.seconds = 9999")
        uri = self.open("endless.cu", ENDLESS)
        busy_worker(self.server.pid)
        return uri


class Requests(WorkspaceTest):
    def test_repeats_nothing_of_a_cpp_server(self):
        providers = {name for name in self.begin() if name.endswith("Provider")}
        self.assertEqual(providers, {f"{name}Provider" for name in
                                     ("hover", "inlayHint", "codeLens", "codeAction", "executeCommand")})

    def test_a_client_that_pulls_is_pushed_nothing(self):
        self.assertIn("diagnosticProvider", self.begin(capabilities=PULLS))
        uri = self.open("k.cu", INVALID)
        self.client.start_request("textDocument/diagnostic", {"textDocument": {"uri": uri}})
        while "result" not in (message := self.client.receive()):
            self.assertEqual(message["method"], "workspace/diagnostic/refresh")
        full = message["result"]
        self.assertEqual((full["kind"], codes(full["items"])), ("full", [("invalid-launch", 1)]))

        pull = lambda: self.client.ask("textDocument/diagnostic", uri, previousResultId=full["resultId"])
        self.client.change(uri, 2, INVALID + "\n")
        self.assertEqual(pull(), {"kind": "unchanged", "resultId": full["resultId"]})
        self.write(".warpsight.toml", 'rules.invalid-launch = "off"')
        self.client.expect("workspace/diagnostic/refresh")
        self.assertNotIn(("invalid-launch", 1), codes(pull()["items"]))

    def test_an_unknown_document_or_command_is_an_error(self):
        self.begin()
        start = {"line": 0, "character": 0}
        params = {"textDocument": {"uri": self.uri}, "position": start, "range": {"start": start, "end": start}}
        for feature in ("hover", "codeLens", "inlayHint", "codeAction", "diagnostic"):
            error = self.client.request(f"textDocument/{feature}", params)["error"]
            self.assertEqual(error, {"code": -32602, "message": self.uri + " is not open"})
        for command in ("warpsight.importProfile", "warpsight.showKernel", "warpsight.showSettings", "other"):
            self.assertEqual(self.client.execute(command)["error"]["code"], -32602)
        uri = self.open("k.cu", CLEAN)
        self.client.diagnostics(uri, 1)
        for line, character in [(-1, -1), (2**31 - 1, 2**31 - 1), (0, -(2**31))]:
            self.assertIsNone(self.client.ask("textDocument/hover", uri, position={"line": line, "character": character}))

    def test_a_waiting_request_ends_when_cancelled_or_outdated(self):
        self.begin()
        uri = self.stall()
        document = {"textDocument": {"uri": uri}}
        lenses = self.client.start_request("textDocument/codeLens", document)
        self.client.notify("$/cancelRequest", {"id": lenses})
        self.assertEqual(self.client.reply_to(lenses)["error"]["code"], -32800)

        start = {"line": 0, "character": 0}
        actions = self.client.start_request("textDocument/codeAction", {**document, "range": {"start": start, "end": start}})
        lenses = self.client.start_request("textDocument/codeLens", document)
        self.client.change(uri, 2, CLEAN)
        self.assertEqual(self.client.reply_to(actions)["error"]["code"], -32801)
        self.assertEqual(len(self.client.reply_to(lenses)["result"]), 2)

    def test_an_analysis_shows_progress_and_can_be_cancelled(self):
        self.begin(capabilities={"window": {"workDoneProgress": True}})
        uri = self.stall()
        token = self.client.expect("window/workDoneProgress/create")["token"]
        begun = self.client.expect("$/progress")
        self.assertEqual((begun["token"], begun["value"]["message"]), (token, "analysing endless.cu"))
        self.client.notify("window/workDoneProgress/cancel", {"token": token})
        (diagnostic,) = self.client.diagnostics(uri, 1)
        self.assertIn("cancelled", diagnostic["message"])
        self.assertEqual(self.client.expect("$/progress"), {"token": token, "value": {"kind": "end"}})


class Changes(WorkspaceTest):
    """The client watches no files, and says nothing."""

    def setUp(self):
        super().setUp()
        self.begin(capabilities={"workspace": {"codeLens": {"refreshSupport": True}}})

    def test_a_header_that_appears_and_changes(self):
        uri = self.open("k.cu", PITCHED)
        self.assertEqual(codes(self.client.diagnostics(uri, 1)), [("not-analyzed", 1)])
        for pitch, wanted in [(32, [("bank-conflict", 6)]), (33, [])]:
            self.write("new.h", f"#define PITCH {pitch}\n").rename(self.folder / "pitch.h")
            self.assertEqual(codes(self.client.diagnostics(uri, 1)), wanted)
            self.client.expect("workspace/codeLens/refresh")

    def test_a_database_that_appears_and_changes(self):
        uri = self.open("k.cu", CONFLICT.replace("[32][32]", "[32][PITCH]"))
        self.client.diagnostics(uri, 1)
        (self.folder / "build").mkdir()
        for pitch, wanted in [(32, [("bank-conflict", 5)]), (33, [])]:
            entry = {"directory": str(self.folder), "file": "k.cu", "command": f"nvcc -DPITCH={pitch} -c k.cu"}
            self.write("new.json", json.dumps([entry])).rename(self.folder / "build/compile_commands.json")
            self.assertEqual(codes(self.client.diagnostics(uri, 1)), wanted)

    def test_a_profile_imported_on_the_command_line(self):
        uri = self.open("k.cu", CONFLICT)
        self.client.diagnostics(uri, 1)
        self.output("profile", "import", self.write("run.csv", FLIP_RUN))
        while "1.42 ms" not in self.client.diagnostics(uri, 1)[0]["message"]:
            pass

    def test_malformed_settings_leave_the_last_good_ones(self):
        settings = self.write(".warpsight.toml", 'arch = "H100"')
        uri = self.open("k.cu", CLEAN)
        self.client.diagnostics(uri, 1)
        self.write("new.toml", "\narch = ").rename(settings)
        self.assertEqual(codes(self.client.published(settings.as_uri())["diagnostics"]), [("setup", 1)])
        self.assertEqual(self.target(uri), {"arch": "sm_90", "gpu": "H100", "source": "the settings"})

    def test_an_unsaved_header_without_kernels_reaches_its_includer(self):
        header = self.open("pitch.h", "#define PITCH 32\n")
        uri = self.open("k.cu", PITCHED)
        self.assertEqual(codes(self.client.diagnostics(uri, 1)), [("bank-conflict", 6)])
        self.assertIsNone(self.target(header))
        for version, (pitch, wanted) in enumerate([("32 +", [("bank-conflict", 6)]), ("32 + 1", [])], 2):
            self.client.change(header, version, f"#define PITCH {pitch}\n")
            self.assertEqual(codes(self.client.diagnostics(uri, 1)), wanted)

    def test_a_new_launch_in_another_file_once_the_editor_tells_of_it(self):
        kernel, launch = INVALID.splitlines()
        uri = self.open("k.cu", kernel)
        self.assertEqual(self.client.diagnostics(uri, 1), [])
        caller = self.write("main.cu", '#include "k.cu"\n' + launch)
        self.client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": caller.as_uri(), "type": 1}]})
        self.assertEqual(codes(self.client.diagnostics(uri, 1)), [("invalid-launch", 0)])

    def test_the_editors_target_wins_and_a_bad_one_is_refused(self):
        uri = self.open("k.cu", CLEAN)
        configure = lambda arch: self.client.notify("workspace/didChangeConfiguration", {"settings": {"warpsight": {"arch": arch}}})
        self.assertIn({"arch": "sm_89", "gpu": "RTX 4090"}, self.client.request("warpsight/gpus")["result"])
        configure("RTX 4090")
        for bad in ("Voodoo", [86]):
            configure(bad)
            self.assertIn("warpsight.arch", self.client.expect("window/showMessage")["message"])
        self.assertEqual(self.target(uri), {"arch": "sm_89", "gpu": "RTX 4090", "source": "the editor"})
        configure("")
        self.assertEqual(self.target(uri), {"arch": "sm_80", "gpu": "A100"})

    def test_shared_case_of_a_header_opened_alone(self):
        if not HEADER_CASE.exists():
            self.skipTest("needs ../shared")
        shutil.copytree(HEADER_CASE, self.folder, dirs_exist_ok=True)
        (header,) = self.folder.rglob("fill.cuh")
        self.client.open(header.as_uri(), header.read_text())
        self.assertEqual(self.client.diagnostics(header.as_uri(), 1), [])
        self.assertEqual([kernel["status"] for kernel in self.kernels()], ["analyzed"])


class Folders(WorkspaceTest):
    def test_each_has_its_own_settings_and_profiles(self):
        self.begin()
        self.write(".warpsight.toml", 'arch = "H100"')
        other = self.folder.parent / "other"
        here, there = self.open("k.cu", CONFLICT), self.open(other / "k.cu", CONFLICT)
        self.client.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [{"uri": other.as_uri()}], "removed": []}})
        self.assertEqual([self.target(uri)["arch"] for uri in (here, there)], ["sm_90", "sm_80"])

        times = lambda: {kernel["document"]: kernel.get("totalNs") for kernel in self.kernels()}
        self.client.execute("warpsight.importProfile", self.write("run.csv", FLIP_RUN).as_uri())
        self.client.change(here, 2, CONFLICT)
        self.client.change(there, 2, CONFLICT)
        self.target(here), self.target(there)
        self.assertEqual(times(), {here: 1420000, there: None})

        (other / "run.csv").write_text(kernel_summary("flip(float *, const float *)", 5000, 1))
        self.client.execute("warpsight.importProfile", (other / "run.csv").as_uri())
        self.client.change(there, 3, CONFLICT)
        self.target(there)
        self.assertEqual(times(), {here: 1420000, there: 5000})


class Tags(html.parser.HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.names |= {tag, *(name for name, _ in attributes)}

    def handle_data(self, data):
        self.text += data


class Views(WorkspaceTest):
    def setUp(self):
        super().setUp()
        self.begin()

    def names(self):
        return [kernel["name"] for kernel in self.kernels()]

    def test_kernels_go_by_measured_time_else_by_waste(self):
        uri = self.open("k.cu", CLEAN + CONFLICT)
        self.client.diagnostics(uri, 1)
        self.assertEqual(self.names(), ["flip", "fill"])
        profile = self.write("run.csv", kernel_summary("fill(float *)", 1420000, 980000)).as_uri()
        self.assertEqual(self.client.execute("warpsight.importProfile", profile)["result"]["kernels"], 2)
        self.client.diagnostics(uri, 1)
        self.assertEqual(self.names(), ["fill", "flip"])

    def test_a_file_that_is_no_profile_is_refused(self):
        error = self.client.execute("warpsight.importProfile", self.write("notes.txt", "hello").as_uri())["error"]
        self.assertIn("notes.txt", error["message"])
        self.assertFalse((self.folder / ".warpsight").exists())

    def test_the_projects_kernels_give_way_to_an_open_files(self):
        self.write("clean.cu", CLEAN)
        self.write("deep/conflict.cu", CONFLICT)
        self.assertEqual(self.names(), [])
        self.client.execute("warpsight.checkProject")
        self.assertEqual(self.names(), ["flip", "fill"])
        uri = self.open("clean.cu", CLEAN.replace("fill", "pour"))
        self.client.diagnostics(uri, 1)
        self.assertEqual(self.names(), ["flip", "pour"])
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
        self.assertEqual(self.names(), ["flip", "pour"])

    def test_a_check_of_the_project_holds_up_no_edit_and_can_be_cancelled(self):
        self.write(".warpsight.toml", "limits.seconds = 9999")
        for name in "abc":
            self.write(f"{name}.cu", ENDLESS)
        check = self.client.start_request("workspace/executeCommand", {"command": "warpsight.checkProject"})
        busy_worker(self.server.pid)
        self.client.open(self.uri, INVALID)
        self.assertEqual(codes(self.client.diagnostics(self.uri, 1)), [("invalid-launch", 1)])
        self.client.notify("$/cancelRequest", {"id": check})
        self.assertEqual(self.client.reply_to(check)["error"]["code"], -32800)

    def test_a_page_has_pictures_and_shows_names_as_text(self):
        uri = self.open("<img src=x>.cu", CONFLICT.replace("[threadIdx.y];", "[threadIdx.y /*<script>*/];"))
        page = Tags(self.client.ask("warpsight/kernelPage", uri, name="flip", linkPrefix="command:go?")["html"])
        self.assertLessEqual({"svg", "href"}, page.names)
        self.assertFalse({"img", "script", "style"} & page.names)
        self.assertIn("<img src=x>.cu:6", page.text)
        self.assertIsNone(self.client.ask("warpsight/kernelPage", uri, name="gone"))
