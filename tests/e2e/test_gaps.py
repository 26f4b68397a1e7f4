"""What is not understood shows in every view, and never passes for clean, better or gone."""
import json

from harness import CLEAN, CONFLICT, INVALID, ProjectTest, serious
from review_harness import RepositoryTest

HIDDEN = """\
__device__ void work(float* out, const float* in);
__global__ void flip(float* out, const float* in) { work(out, in); }
void run_flip(float* out, const float* in) { flip<<<4096, dim3(32, 32)>>>(out, in); }
"""
PADDED = CONFLICT.replace("[32][32]", "[32][33]")


class Views(ProjectTest):
    def test_every_format_names_the_gap(self):
        self.write("a.cu", HIDDEN)
        for form in ("text", "markdown", "html", "sarif", "github", "gitlab", "rdjson"):
            with self.subTest(form):
                self.assertIn("was not followed", self.output("check", "--format", form))

    def test_status_reason_and_grade_follow_from_the_gap(self):
        self.write("a.cu", HIDDEN)
        [kernel] = self.check()["kernels"]
        [gap] = kernel["gaps"]
        self.assertEqual((gap["kind"], gap["line"], kernel["status"]), ("unseen_call", 2, "partial"))
        self.assertEqual((kernel["score"]["grade"], kernel["score"]["overall"]), (None, None))
        self.assertIn(gap["remedy"], kernel["reason"])
        self.assertTrue(kernel["launches"][0]["unchecked"])

    def test_a_gather_has_a_range_and_no_grade(self):
        self.write("a.cu", "__global__ void k(float* o, const float* in, const int* at) {\n"
                           "  int i = blockIdx.x * 256 + threadIdx.x;\n  o[i] = in[at[i]];\n}\n"
                           "void run(float* o, float* in, int* at) { k<<<65536, 256>>>(o, in, at); }\n")
        score = self.check()["kernels"][0]["score"]
        self.assertLess(score["low"], score["high"] - 5)
        self.assertIsNone(score["grade"])

    def test_a_refused_file_is_named_and_counts_against_the_budget(self):
        self.write("good.cu", CLEAN)
        self.write("wide.cu", CONFLICT.encode("utf-16"))
        self.assertIn("wide.cu", self.output("check"))
        self.write(".warpsight.toml", "[budgets]\nmin_analyzed = 90\n")
        report = self.check(status=1)
        self.assertEqual([(gap["kind"], gap["file"]) for gap in report["gaps"]], [("file_refused", "wide.cu")])

    def test_a_limit_names_its_setting(self):
        launches = "".join(f"k<<<{n}, 64>>>(o);" for n in range(1, 6))
        self.write("a.cu", f"__global__ void k(float* o) {{ o[blockIdx.x * 64 + threadIdx.x] = 1; }}\nvoid run(float* o) {{ {launches} }}\n")
        for setting, kind in (("launches", "launch_limit"), ("host_steps", "host_limit"), ("steps", "step_limit")):
            with self.subTest(setting):
                self.write(".warpsight.toml", f"[limits]\n{setting} = 2\n")
                self.assertIn((kind, setting), {(gap["kind"], gap["setting"]) for gap in self.check()["kernels"][0]["gaps"]})


class Doctor(ProjectTest):
    def test_it_names_the_library_that_the_errors_mention(self):
        includes = "#include <aaa/unused.h>\n#include <cutlass/cutlass.h>\n"
        for source in ("CUTLASS_GLOBAL void k(float* o) { *o = 1; }\n", "__global__ void k(cutlass::half_t* o) { *o = 1; }\n"):
            self.write("a.cu", includes + source)
            self.assertIn("the headers of CUTLASS", self.output("doctor").partition("What would help most")[2])


class Targets(ProjectTest):
    def test_the_default_follows_the_code_and_says_so(self):
        self.write("a.cu", '__global__ void k() { asm volatile("setmaxnreg.inc.sync.aligned.u32 64;"); }\nvoid run() { k<<<1, 128>>>(); }\n')
        self.assertEqual(self.check()["arch"], "sm_90a")
        self.assertRegex(self.output("check"), r"sm_90a.*setmaxnreg|setmaxnreg.*sm_90a")
        self.assertEqual(self.check("--arch", "sm_86")["arch"], "sm_86")

    def test_a_suffix_defines_its_macros(self):
        self.write("a.cu", "#ifdef __CUDA_ARCH_SPECIFIC__\n#define N 2048\n#elif defined(__CUDA_ARCH_FAMILY_SPECIFIC__)\n#define N 128\n#else\n#define N 64\n#endif\n"
                           "__global__ void k(float* o) { __shared__ float s[N]; s[threadIdx.x] = 1; __syncthreads(); o[threadIdx.x] = s[63 - threadIdx.x]; }\n"
                           "void run(float* o) { k<<<1, 64>>>(o); }\n")
        sizes = [self.check("--arch", arch)["kernels"][0]["launches"][0]["shared_bytes"] for arch in ("sm_100", "sm_100f", "sm_100a")]
        self.assertEqual(sizes, [256, 512, 8192])

    def test_a_launch_may_name_an_enumerator(self):
        self.write("a.cu", "namespace n { enum class Way { Rows, Columns }; }\n"
                           "template <n::Way W> __global__ void k(float* o) { o[threadIdx.x * (W == n::Way::Rows ? 1 : 32)] = 1; }\n")
        for way, rules in (("n::Way::Rows", []), ("n::Way::Columns", ["uncoalesced-access"]), ("(n::Way)1", ["uncoalesced-access"])):
            report = self.check("--launch", f"k<{way}><<<1024,256>>>")
            self.assertEqual([f["rule"] for f in report["findings"] if f["severity"] != "hint"], rules, way)

    def test_data_chooses_one_way_only_where_a_barrier_counts_it(self):
        source = ("__global__ void k(float* o, const int* flags) {\n"
                  '  asm volatile("bar.sync 1, 64;");\n'
                  "  if (flags[0]) { BODY }\n"
                  "  o[threadIdx.x] = 1;\n}\n"
                  "void run(float* o, int* flags) { k<<<1, 128>>>(o, flags); }\n")
        for body, one_way in (("o[threadIdx.x + 128] = 2;", False), ('asm volatile("bar.sync 2, 64;");', True)):
            self.write("a.cu", source.replace("BODY", body))
            gaps = self.check()["kernels"][0]["gaps"]
            self.assertEqual(any("only one of its ways" in gap["message"] for gap in gaps), one_way, body)

    def test_max_registers_caps_the_estimate(self):
        body = "(float* t) { float a[64];\n#pragma unroll\nfor (int i = 0; i < 64; ++i) a[i] = t[i * 256 + threadIdx.x]; __syncthreads();\n" \
               "#pragma unroll\nfor (int i = 0; i < 64; ++i) t[(63 - i) * 256 + threadIdx.x] = a[i]; }\n"
        self.write("a.cu", f"__global__ void __maxnreg__(40) capped{body}__global__ void free_{body}")
        capped, free = (kernel["launches"][0]["registers"]["value"] for kernel in self.check()["kernels"])
        self.assertEqual(capped, 40)
        self.assertGreater(free, 64)


class Compare(ProjectTest):
    def verdict(self, before, after, *flags, status=0):
        self.write("before/a.cu", before)
        self.write("after/a.cu", after)
        return json.loads(self.output("compare", "before", "after", "--format", "json", *flags, status=status))["verdict"]

    def test_verdicts(self):
        self.assertEqual(self.verdict(CONFLICT, PADDED), "better")
        self.assertEqual(self.verdict(PADDED, CONFLICT), "worse")
        self.assertEqual(self.verdict(CONFLICT, "\n" + CONFLICT), "same")

    def test_less_understood_is_never_better(self):
        self.assertEqual(self.verdict(CONFLICT, HIDDEN), "unknown")
        no_output = CONFLICT.replace("  out[cell]", "#if 0\n  out[cell]").replace("];\n}", "];\n#endif\n}")
        self.assertEqual(self.verdict(CONFLICT, no_output, status=1), "worse")

    def test_a_new_error_fails(self):
        self.assertEqual(self.verdict(CLEAN, INVALID, status=1), "worse")

    def test_text_and_markdown_give_the_verdict(self):
        self.verdict(CONFLICT, PADDED)
        for form in ("text", "markdown"):
            self.assertIn("better", self.output("compare", "before/a.cu", "after/a.cu", "--format", form))

    def test_bad_usage(self):
        self.write("a.cu", CLEAN)
        self.assertIn("missing.cu", self.finish(self.start("compare", "a.cu", "missing.cu"), 2)[1])
        self.assertIn("nothing", self.finish(self.start("compare", "a.cu", "a.cu", "--kernel", "nothing"), 2)[1])


class Since(RepositoryTest):
    def test_a_kernel_that_moves_out_of_sight_is_a_new_warning(self):
        self.commit({"a.cu": CONFLICT})
        self.write("a.cu", HIDDEN)
        report = self.check("--since", "HEAD", "--fail-on", "warning", status=1)
        self.assertEqual((serious(report), report["since"]["gone"]), ([("new-gap", 2)], 0))


class Fixes(ProjectTest):
    def test_a_barrier_after_an_early_return_is_not_safe(self):
        source = ("__global__ void k(float* d, int n) {\n  __shared__ float s[128];\n  if (threadIdx.x >= n) return;\n"
                  "  s[threadIdx.x] = d[threadIdx.x];\n  d[threadIdx.x] = s[127 - threadIdx.x];\n}\n"
                  "void run(float* d) { k<<<1, 128>>>(d, 128); }\n")
        path = self.write("a.cu", source)
        self.output("check", "--fix", status=1)
        self.assertEqual(path.read_text(), source)
        self.output("check", "--fix", "--unsafe-fixes")
        self.assertIn("__syncthreads();", path.read_text())
