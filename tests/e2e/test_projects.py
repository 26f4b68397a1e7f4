"""Several files, settings, comments and fixes."""
import re

from harness import CLEAN, CONFLICT, ROOT, ProjectTest, serious

STRIDED = """\
__global__ void scale(float* data, int step) {
  data[(blockIdx.x * blockDim.x + threadIdx.x) * step] *= 2.0f;
}
void run_scale(float* data, int threads, int step) { scale<<<4096, threads>>>(data, step); }
"""


class Projects(ProjectTest):
    def test_a_caller_in_another_file_settles_the_launch(self):
        self.write("scale.cu", STRIDED)
        caller = "void run_scale(float*, int, int);\nvoid go(float* p) { run_scale(p, 128, 64); }\n"
        for name, path in [("main.cpp", "scale.cu"), ("main.cu", "scale.cu"), ("main.cu", ".")]:
            with self.subTest(name=name, path=path):
                main = self.write(name, caller)
                report = self.check(path)
                main.unlink()
                (launch,) = report["kernels"][0]["launches"]
                self.assertEqual(launch["block"], [128, 1, 1])
                self.assertEqual(serious(report), [("uncoalesced-access", 2)])

    def test_a_header_goes_through_its_includer_and_reports_only_itself(self):
        self.write("flip.cuh", CONFLICT.replace("float", "real"))
        self.write("main.cu", 'using real = float;\n#include "flip.cuh"\n' + CLEAN)
        report = self.check("flip.cuh")
        self.assertEqual([kernel["name"] for kernel in report["kernels"]], ["flip"])
        self.assertEqual(serious(report), [("bank-conflict", 6)])

    def test_a_stray_copy_of_a_cuda_header_is_not_taken_for_it(self):
        headers = ROOT / "analyzers/frontend/headers"
        names = [path.name for path in (headers / "cuda").glob("cuda*.h")]
        names += re.findall(r"^cuda/(cuda\w+\.h\w*) ", (headers / "aliases.txt").read_text(), re.MULTILINE)
        self.assertIn("cuda_pipeline.h", names)
        for name in names:
            self.write(f"port/{name}", "#error for another platform\n")
        self.write("a.cu", "".join(f"#include <{name}>\n" for name in names) + CLEAN)
        self.assertEqual(self.check("a.cu", "--no-toolkit")["files"][0]["errors"], [])

    def test_settings_are_found_above_and_applied(self):
        self.write("src/scale.cu", STRIDED.replace("2.0f", "FACTOR"))
        self.write("src/old/flip.cu", CONFLICT)
        self.write(".warpsight.toml", """
            arch = "H100"
            define = ["FACTOR=2.0f"]
            exclude = ["src/old"]
            [[kernel]]
            name = "scale"
            block = 64
            arguments = { step = 32 }
            [rules]
            uncoalesced-access = "error"
        """)
        report = self.check("src", status=1)
        self.assertEqual(report["arch"], "sm_90")
        self.assertEqual(report["kernels"][0]["launches"][0]["block"], [64, 1, 1])
        self.assertEqual(serious(report), [("uncoalesced-access", 2)])

    def test_comments_and_settings_silence_a_rule(self):
        ignore = "// warpsight: ignore[bank-conflict] measured; it does not matter"
        for source, left in [
            (CONFLICT.replace("[threadIdx.y];", "[threadIdx.y];  " + ignore), 0),
            (CONFLICT.replace("  out[cell]", f"  {ignore}\n  out[cell]"), 0),
            (f"{ignore}\n{CONFLICT}", 0),
            (CONFLICT.replace("__syncthreads();", "__syncthreads();  " + ignore), 1),
            (f"// warpsight: ignore[shared-race]\n{CONFLICT}", 1),
        ]:
            self.write("flip.cu", source)
            report = self.check()
            self.assertEqual((len(serious(report)), report["suppressed"]), (left, 1 - left), source)
        self.write(".warpsight.toml", '[rules]\nbank-conflict = "off"')
        self.assertEqual(serious(self.check()), [])


class Fix(ProjectTest):
    def test_keeps_other_bytes_and_a_second_run_changes_nothing(self):
        def as_saved(text):
            return b"\xef\xbb\xbf" + text.encode().replace(b"\n", b"\r\n") + b"// \xd7\xaa"

        plain = self.write("plain/flip.cu", CONFLICT)
        saved = self.write("saved/flip.cu", as_saved(CONFLICT))
        saved.chmod(0o640)
        self.assertIn("fixed:", self.output("check", "plain", "--fix", "--unsafe-fixes"))
        self.assertEqual(serious(self.check("saved", "--fix", "--unsafe-fixes")), [])
        self.assertNotEqual(plain.read_text(), CONFLICT)
        self.assertEqual(saved.read_bytes(), as_saved(plain.read_text()))
        before = saved.stat()
        self.assertEqual(before.st_mode & 0o777, 0o640)

        self.assertNotIn("fixed:", self.output("check", "saved", "--fix", "--unsafe-fixes"))
        self.assertEqual(saved.stat().st_mtime_ns, before.st_mtime_ns)
        self.assertEqual([path.name for path in saved.parent.iterdir()], ["flip.cu"])

    def test_a_fix_on_the_first_line_allows_for_a_byte_order_mark(self):
        one_line = CONFLICT.replace("\n", " ").encode()
        plain = self.write("plain/flip.cu", one_line)
        marked = self.write("marked/flip.cu", b"\xef\xbb\xbf" + one_line)
        for folder in ("plain", "marked"):
            self.assertEqual(serious(self.check(folder, "--fix", "--unsafe-fixes")), [])
        self.assertEqual(marked.read_bytes(), b"\xef\xbb\xbf" + plain.read_bytes())
