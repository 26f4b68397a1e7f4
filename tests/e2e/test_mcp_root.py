"""Nothing outside --root reaches an answer. Each route is first shown to work from inside."""
import json
import subprocess

from harness import CLEAN, PROGRAM, kernel_summary
from mcp_client import McpTest

SECRET = "classified"
HEADER = CLEAN.replace("fill", SECRET)


class Confinement(McpTest):
    """The root is project/root. Beside it lie project/outside and project/root2."""

    def setUp(self):
        super().setUp()
        self.root, self.outside = self.folder / "root", self.folder / "outside"
        self.write("root/own.cu", CLEAN)
        for folder in ["outside", "root2"]:
            self.write(f"{folder}/hidden.cuh", HEADER)
        self.write("outside/run.csv", kernel_summary(SECRET, 3000, 1000))
        self.client = self.connect("--root", "root")
        self.wide = self.connect("--root", ".")

    def assert_confined(self, tool, **arguments):
        """Paths in `arguments` are absolute, so that both servers read them alike."""
        self.assertIn(SECRET, json.dumps(self.wide.call(tool, **arguments)), "this route leads nowhere")
        self.assertNotIn(SECRET, json.dumps(self.client.call(tool, **arguments)))

    def assert_source_confined(self, source, name="new.cu"):
        self.assert_confined("analyze_cuda", path=str(self.root / name), source=source)

    def test_every_path_argument(self):
        (self.root / "link").symlink_to(self.outside)
        (self.root / "link.cuh").symlink_to(self.outside / "hidden.cuh")
        (self.root / "dangling.cuh").symlink_to(self.outside / "absent.cuh")
        for path in ["..", "../outside/hidden.cuh", "../outside/absent.cuh", "../root2/hidden.cuh", "link",
                     "link/hidden.cuh", "link.cuh", "dangling.cuh", str(self.outside / "run.csv")]:
            for tool, arguments in [
                ("analyze_cuda", {"path": path}),
                ("analyze_cuda", {"path": path, "source": CLEAN}),
                ("analyze_cuda", {"path": ".", "includeDirs": [path]}),
                ("list_kernels", {"path": path}),
                ("explain_kernel", {"path": path, "kernel": "k"}),
                ("import_profile", {"path": path}),
                ("hotspots", {"profiles": [path]}),
                ("compare", {"before": path, "after": "own.cu"}),
                ("compare", {"before": "own.cu", "after": path}),
                ("compare", {"before": "own.cu", "edits": [{"file": path, "old": "a", "new": "b"}]}),
                ("sweep", {"path": path, "blockSizes": [32]}),
            ]:
                with self.subTest(tool=tool, arguments=arguments):
                    self.assertIn("leads outside the root", self.refusal(tool, **arguments))

    def test_links_and_dots_that_stay_inside_work(self):
        (self.root / "alias.cu").symlink_to("own.cu")
        (self.folder / "door").symlink_to("root")
        for path in ["alias.cu", "../root/own.cu", str(self.folder / "door/own.cu")]:
            self.assertEqual(self.answer("list_kernels", path=path)["total"], 1)
        self.client = self.connect("--root", "door")
        self.assertEqual(self.answer("list_kernels", path=str(self.root / "own.cu"))["kernels"][0]["file"], "own.cu")

    def test_a_scan_follows_no_link_out(self):
        (self.root / "link").symlink_to(self.outside)
        (self.root / "link.cuh").symlink_to(self.folder / "root2/hidden.cuh")
        self.assert_confined("list_kernels", path=str(self.root))

    def test_includes(self):
        hidden = self.outside / "hidden.cuh"
        (self.root / "link.cuh").symlink_to(hidden)
        (self.root / "link").symlink_to(self.outside)
        for line in [
            '#include "../outside/hidden.cuh"',
            '#include "../root2/hidden.cuh"',
            f'#include "{hidden}"',
            f"#include <{hidden}>",
            f'#define NAME "{hidden}"\n#include NAME',
            f'#include_next "{hidden}"',
            f'#import "{hidden}"',
            '#include "link.cuh"',
            '#include "link/hidden.cuh"',
            '#include "link/../outside/hidden.cuh"',
            f'#include "/usr/../{hidden}"',
            f'#include "/usr/include/../../{hidden}"',
            f'#include "/proc/self/root{hidden}"',
        ]:
            with self.subTest(line):
                self.assert_source_confined(line + "\n")

    def test_whether_a_file_exists_stays_unknown(self):
        for test in ["__has_include", "__has_embed"]:
            with self.subTest(test):
                self.assert_source_confined(
                    f'#if {test}("{self.outside}/hidden.cuh")\n#define NAME {SECRET}\n#endif\n' + HEADER.replace(SECRET, "NAME"))

    def test_embedded_bytes(self):
        self.write("outside/byte", "A")
        kernel = CLEAN.replace("__global__", "template <int> __global__").replace("fill<<<", "fill<kByte><<<")
        source = f'constexpr int kByte =\n#embed "{self.outside}/byte"\n;\n{kernel}'
        self.assertIn("fill<65>", json.dumps(self.wide.call("list_kernels", source=source)))
        self.assertNotIn("fill<65>", json.dumps(self.client.call("list_kernels", source=source)))

    def test_a_macro_argument_as_an_include(self):
        self.assert_confined("list_kernels", source="#include NAME\n", defines=[f'NAME="{self.outside}/hidden.cuh"'])

    def test_system_headers_stay_readable(self):
        answer = self.answer("list_kernels", source="#include <cstdint>\n#include <cuda_fp16.h>\n" + CLEAN)
        self.assertEqual((answer["kernels"][0]["status"], answer["unknowns"]), ("analyzed", []))

    def test_an_includer_or_a_caller_outside(self):
        self.write("root/k.cuh", "template <class T> __global__ void k(T* out) { out[threadIdx.x] = {}; }\n")
        self.write("outside/main.cu", f'#include "../root/k.cuh"\nstruct {SECRET} {{ int x; }};\n'
                                      f"void run({SECRET}* p) {{ k<<<1, 32>>>(p); }}\n")
        self.assert_confined("list_kernels", path=str(self.root / "k.cuh"))

    def test_settings_that_point_outside(self):
        self.write("root/.warpsight.toml", 'include = ["../outside"]\n')
        self.assert_source_confined("#include <hidden.cuh>\n")
        self.write("root/.warpsight.toml", 'profiles = ["../outside/run.csv"]\n')
        self.assert_confined("hotspots", path=str(self.root))
        self.assertIn("outside the root", self.answer("hotspots")["notes"][0])

    def test_settings_that_lie_outside(self):
        above = self.write(".warpsight.toml", f'define = ["fill={SECRET}"]\n')
        self.assert_source_confined(CLEAN)
        (self.root / ".warpsight.toml").symlink_to(above)
        self.assert_source_confined(CLEAN)

    def database(self, name, flags):
        entry = {"directory": str(self.root), "file": "own.cu", "command": f"nvcc {flags} -c own.cu"}
        return self.write(name, json.dumps([entry]))

    def test_a_database_that_points_outside(self):
        self.write("outside/flags.rsp", f"-Dfill={SECRET}")
        self.write("outside/rename.h", f"#define fill {SECRET}\n")
        angled = "#include <rename.h>\n" + CLEAN
        for flags, source in [("-I../outside", angled), ("-isystem ../outside", angled),
                              ("-include ../outside/hidden.cuh", ""), ("@../outside/flags.rsp", CLEAN),
                              ("--options-file ../outside/flags.rsp", CLEAN)]:
            with self.subTest(flags):
                self.database("root/compile_commands.json", flags)
                self.assert_source_confined(source, "own.cu")

    def test_a_database_that_lies_outside(self):
        above = self.database("compile_commands.json", f"-Dfill={SECRET}")
        self.assert_source_confined(CLEAN, "own.cu")
        (self.root / "compile_commands.json").symlink_to(above)
        self.assert_source_confined(CLEAN, "own.cu")

    def test_a_store_outside_is_neither_read_nor_written(self):
        subprocess.run([PROGRAM, "profile", "import", "outside/run.csv"], cwd=self.folder, check=True, capture_output=True)
        store = self.folder / ".warpsight/profiles.sqlite"
        stored = store.read_bytes()
        self.write("root/own.csv", kernel_summary("fill", 1, 1))
        self.assert_confined("hotspots", path=str(self.root))

        (self.root / ".warpsight").symlink_to(store.parent)
        self.assert_confined("hotspots", path=str(self.root))
        self.assertIn("outside the root", self.refusal("import_profile", path="own.csv"))
        (self.root / ".warpsight").unlink()
        (self.root / ".warpsight").mkdir()
        (self.root / ".warpsight/profiles.sqlite").symlink_to(self.outside / "new.sqlite")
        self.assertIn("outside the root", self.refusal("import_profile", path="own.csv"))
        (self.root / ".warpsight/profiles.sqlite").unlink()

        self.answer("import_profile", path="own.csv")
        self.assertEqual(self.answer("hotspots")["ranked_by"], "measured time")
        self.assertEqual((store.read_bytes(), (self.outside / "new.sqlite").exists()), (stored, False))
