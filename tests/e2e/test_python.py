"""CUDA in Python's strings, and source in languages that are not supported."""
import ast
import json

from harness import ProjectTest
from review_harness import RepositoryTest

FLIP = """\
extern "C" __global__ void flip(float* out, const float* in) {
  __shared__ float tile[32][32];
  const int cell = blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = in[cell];
  __syncthreads();
  out[cell] = tile[threadIdx.x][threadIdx.y];
}
"""
CUPY = f"""\
import cupy as cp

flip = cp.RawKernel(r'''
{FLIP}''', "flip")
flip((512,), (32, 32), (out, source))
"""
FILL = "__global__ void fill(float* out, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = 1; }"


class PythonTest(ProjectTest):
    def report(self, text, *flags):
        self.path = self.write("k.py", text)
        return self.check("k.py", "--fail-on", "never", *flags)

    def underlined(self, place):
        line = self.path.read_text(encoding="utf-8-sig").splitlines()[place["line"] - 1].encode()
        return line[place["column"] - 1:place["end_column"] - 1].decode()

    def conflicts(self, text):
        return [self.underlined(f) for f in self.report(text)["findings"] if f["rule"] == "bank-conflict"]

    def shapes(self, text):
        (kernel,) = self.report(text)["kernels"]
        self.assertEqual(kernel["status"], "analyzed")
        return [(launch["origin"], launch["grid"], launch["block"]) for launch in kernel["launches"]]


def with_flip(expression, prefix=""):
    return f"{prefix}\nflip = cp.RawKernel({expression}, 'flip')\nflip((512,), (32, 32), (out, source))\n"


DOUBLED = FLIP.replace("{", "{{").replace("}", "}}")
SPELLINGS = {
    "plain": CUPY,
    "CRLF and a byte order mark": "\ufeff" + CUPY.replace("\n", "\r\n"),
    "lines in quotes": with_flip("(\n" + "\n".join(f"    {line + chr(10)!r}" for line in FLIP.splitlines()) + ")"),
    "one line, after wide letters": with_flip(repr("// größe\n" + FLIP)),
    "f-string": with_flip("f'''" + DOUBLED.replace("1024", "{N * N}") + "'''", "N = 32"),
    "format": with_flip("CODE.format(32, kind='float')",
                        "CODE = '''" + DOUBLED.replace("* 32", "* {}").replace("float", "{kind}") + "'''"),
    "percent": with_flip("CODE % {'n': 1 << 10}", "CODE = '''" + FLIP.replace("1024", "%(n)d") + "'''"),
    "template": with_flip("Template(CODE).substitute(n=1024)", "CODE = '''" + FLIP.replace("1024", "${n}") + "'''"),
    "replace": with_flip("textwrap.dedent(CODE).replace('REAL', 'float')", "CODE = '''" + FLIP.replace("float", "REAL") + "'''"),
    "out of order": with_flip("HEAD + BODY", "BODY = '''" + FLIP.replace("1024", "AREA") + "'''\nHEAD = '#define AREA 1024\\n'"),
    "appended": with_flip("code", "code = '#define AREA 1024\\n'\ncode += '''" + FLIP.replace("1024", "AREA") + "'''"),
    "function": with_flip("make(32)", "def make(n):\n    return f'''" + DOUBLED.replace("1024", "{n ** 2}") + "'''"),
}


class Strings(PythonTest):
    def test_a_finding_is_at_its_place_however_the_text_is_built(self):
        for name, text in SPELLINGS.items():
            with self.subTest(name):
                self.assertEqual(self.conflicts(text), ["tile[threadIdx.x][threadIdx.y]"])

    def test_a_fix_edits_the_string(self):
        for name, text in SPELLINGS.items():
            with self.subTest(name):
                self.assertEqual(self.report(text, "--fix", "--unsafe-fixes")["findings"], [])
                ast.parse(self.path.read_bytes())
                self.assertRegex(self.path.read_text(), r"tile\[32\]\[(33|32 \+ 1)\]")

    def test_a_new_line_is_written_as_its_string_needs(self):
        racing = FLIP.replace("  __syncthreads();\n", "").replace("[32][32]", "[32][33]")
        for literal in [repr(racing), f"'''{racing}'''"]:
            with self.subTest(literal):
                self.assertEqual([f["rule"] for f in self.report(with_flip(literal))["findings"]], ["shared-race"])
                self.assertEqual(self.check("k.py", "--fix", "--unsafe-fixes")["findings"], [])
                ast.parse(self.path.read_text())

    def test_messages_name_the_lines_of_the_python_file(self):
        racing = "\n" * 20 + CUPY.replace("  __syncthreads();\n", "")
        (race,) = [f for f in self.report(racing)["findings"] if f["rule"] == "shared-race"]
        self.assertEqual(sorted([race["line"], race["related"][0]["line"]]), [27, 28])
        self.assertRegex(race["message"], r"line 2[78]\b")

    def test_what_is_not_a_constant_is_a_gap(self):
        for hole in ["{size}", "{int(sys.argv[1])}"]:
            text = "def build(size):\n    return cp.RawKernel(f'''\n#define SIZE " + hole + "\n" + DOUBLED + "''', 'flip')\n"
            (kernel,) = self.report(text)["kernels"]
            self.assertEqual((kernel["gaps"][0]["kind"], self.underlined(kernel["gaps"][0])), ("unknown_text", hole))
            self.assertIsNone(kernel["score"]["grade"])

    def test_a_name_that_a_branch_may_change_is_no_constant(self):
        text = with_flip("f'''" + DOUBLED.replace("1024", "{N}") + "'''", "N = 1024\nif small():\n    N = 1")
        self.assertEqual([k["status"] for k in self.report(text)["kernels"]], ["skipped"])

    def test_a_string_that_goes_to_an_unknown_compiler_is_still_checked(self):
        (kernel,) = self.report(f"class Fill(Base):\n    code = {FILL!r}\n")["kernels"]
        self.assertEqual((self.underlined(kernel), kernel["launches"][0]["origin"]), ("fill", "assumed"))

    def test_comments_silence_findings(self):
        self.assertEqual(self.conflicts(CUPY.replace("[threadIdx.y];", "[threadIdx.y];  // warpsight: ignore[bank-conflict]")), [])
        too_large = CUPY.replace("(32, 32), (out, source))", "(64, 32), (out, source))")
        self.assertEqual([f["rule"] for f in self.report(too_large)["findings"]], ["invalid-launch"])
        self.assertEqual(self.report(too_large.rstrip() + "  # warpsight: ignore[invalid-launch]\n")["findings"], [])

    def test_python_without_kernels_is_silent_and_nothing_is_run(self):
        self.write("notes.py", f'"""For example:\n{FILL}\n"""\n# __global__ void old() {{}}\nopen("ran", "w")\nprint({FILL!r})\n')
        self.write("broken.py", "def (:\n")
        self.write("k.py", CUPY + "open('ran', 'w')\n")
        report = self.check(".")
        self.assertEqual([k["file"] for k in report["kernels"]], ["k.py"])
        self.assertEqual((report["gaps"], report["notes"]), ([], []))
        self.assertFalse((self.folder / "ran").exists())

    def test_text_that_doubles_without_end_is_a_gap(self):
        doubling = f"s = {FILL!r}\n" + "s = s + s\n" * 60 + "cp.RawModule(code=s)\n"
        self.assertIn("unknown_text", json.dumps(self.report(doubling)))


class Libraries(PythonTest):
    def test_launch_shapes(self):
        known = [("source", [4, 1, 1], [256, 1, 1])]
        for call in [
            "k = cp.RawKernel(CODE, 'fill')\nk(((N + 255) // 256,), (256,), (x, np.int32(N)))",
            "m = cp.RawModule(code=CODE)\nm.get_function('fill')(grid=(math.ceil(N / 256),), block=(256,), args=(x, N))",
            "f = SourceModule(CODE).get_function('fill')\nf(drv.Out(x), np.int32(N), block=(256, 1, 1), grid=(-(-N // 256), 1))",
            "err, p = nvrtc.nvrtcCreateProgram(str.encode(CODE), b'k.cu', 0, [], [])\n"
            "err, k = driver.cuModuleGetFunction(module, b'fill')\ndriver.cuLaunchKernel(k, 4, 1, 1, 256, 1, 1, 0, s, args, 0)",
            "k = Program(CODE, code_type='c++').compile('cubin').get_kernel('fill')\n"
            "launch(stream, LaunchConfig(grid=4, block=256), k, x.data.ptr, N)",
            "p = dict()\np['block_size_x'] = [128 * i for i in range(1, 9) if i != 3]\ntune_kernel('fill', CODE, N, [x, N], p, restrictions=['block_size_x > 128'])",
            "class Op:\n    def __init__(self):\n        self.k = cp.RawKernel(CODE, 'fill')\n"
            "    def run(self, x):\n        self.k((4,), (256,), (x, N))",
        ]:
            with self.subTest(call):
                self.assertEqual(self.shapes(f"CODE = {FILL!r}\nN = 1000\n{call}\n"), known)

    def test_unknown_sizes_keep_their_names(self):
        text = f"k = cp.RawKernel({FILL!r}, 'fill')\ndef run(x):\n    n = x.size\n    k(((n + 127) // 128,), (128,), (x, n))\n"
        self.assertEqual(self.shapes(text), [("source", ["(n + 127) / 128", 1, 1], [128, 1, 1])])

    def test_pythons_checks_bound_the_sizes(self):
        text = f"k = cp.RawKernel({FILL!r}, 'fill')\ndef run(x, rows):\n    CHECK\n    k((1, rows), (128,), (x, 128))\n"
        self.assertIn("65535", json.dumps(self.report(text.replace("CHECK", "pass"))).replace(",", ""))
        self.assertNotIn("65535", json.dumps(self.report(text.replace("CHECK", "assert rows <= 100"))).replace(",", ""))

    def test_load_inline_has_its_headers_and_flags(self):
        host = "void run(torch::Tensor x) { fill<<<4, BLOCK>>>(x.data_ptr<float>(), 1000); }"
        text = f"load_inline(name='m', cpp_sources='', cuda_sources=[{FILL!r}, {host!r}], extra_cuda_cflags=['-O3', '-DBLOCK=256'])"
        self.assertEqual(self.shapes(text), [("source", [4, 1, 1], [256, 1, 1])])

    def test_results_are_compared(self):
        before = f"import cupy as cp\ncp.RawKernel({FILL!r}, 'fill')((4,), (256,), (x, 1000))\n"
        self.write("a.py", before)
        self.write("b.py", before.replace("= 1;", "= 3;"))
        witness = json.loads(self.output("compare", "a.py", "b.py", "--format", "json", status=1))["results"]["witness"]
        self.assertEqual((witness["before"], witness["after"], witness["after_store"]["line"]), (1, 3, 2))


class Since(RepositoryTest):
    def test_only_what_is_new(self):
        self.commit({"k.py": CUPY})
        self.write("k.py", "import os\n" + CUPY)
        self.assertEqual(self.check("--since", "HEAD")["findings"], [])
        self.write("k.py", CUPY.replace("  __syncthreads();\n", ""))
        self.assertIn("shared-race", [f["rule"] for f in self.check("--since", "HEAD", "--fail-on", "never")["findings"]])


class OtherLanguages(ProjectTest):
    HIP = "#include <hip/hip_runtime.h>\n" + FILL + "\nvoid run(float* x) { fill<<<1, 2048>>>(x, 1); }\n"

    def test_they_are_named_and_not_read_as_cuda(self):
        self.write("own.h", "#include <hip/hip_runtime.h>\n")
        through_a_header = self.HIP.replace("<hip/hip_runtime.h>", '"own.h"')
        for name, text, language in [("k.hip", self.HIP, "HIP"), ("k.cpp", self.HIP, "HIP"),
                                     ("k.cu", through_a_header, "HIP"), ("k.ptx", ".version 8.0\n", "PTX")]:
            with self.subTest(name):
                report = self.check(self.write(name, text))
                self.assertEqual(report["findings"], [])
                self.assertEqual([gap["message"] for gap in report["gaps"]], [f"it is {language}, which is not supported"])

    def test_source_for_both_is_read_as_cuda(self):
        both = self.HIP.replace("#include <hip/hip_runtime.h>", "#ifdef __HIPCC__\n#include <hip/hip_runtime.h>\n#endif")
        self.assertEqual([f["rule"] for f in self.check(self.write("k.cu", both), status=1)["findings"]], ["invalid-launch"])

    def test_a_folder_says_what_it_left_out(self):
        self.write("k.hip", self.HIP)
        self.assertIn("HIP is not supported", self.finish(self.start("check"), 2)[1])
        self.write("k.cu", FILL)
        self.assertEqual(self.check()["notes"], ["HIP is not supported, so k.hip was not checked"])
