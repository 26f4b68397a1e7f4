"""Whether a change kept a kernel's results: in `compare`, `tune`, fixes and `--since`."""
import json

import npy
from harness import ROOT, ProjectTest
from mcp_client import McpTest
from review_harness import RepositoryTest

SUM = """\
__global__ void row_sums(float* out, const float* in, int rows, int columns) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int i = 0; i < columns; ++i) sum += in[row * columns + i];
  out[row] = sum;
}
void run(float* out, const float* in, int rows, int columns) {
  row_sums<<<(rows + 127) / 128, 128>>>(out, in, rows, columns);
}
"""

SUM_BY_WARPS = """\
__global__ void row_sums(const float* in, float* out, int columns, int rows) {
  const int row = blockIdx.x * 4 + threadIdx.x / 32;
  if (row >= rows) return;
  float sum = 0;
  for (int i = threadIdx.x % 32; i < columns; i += 32) sum += in[row * columns + i];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(~0u, sum, lanes);
  if (threadIdx.x % 32 == 0) out[row] = sum;
}
void run(float* out, const float* in, int rows, int columns) {
  row_sums<<<(rows + 3) / 4, 128>>>(in, out, columns, rows);
}
"""

DOUBLE = """\
__global__ void twice(float* out, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void run(float* out, const float* in, int n) { twice<<<(n + 255) / 256, 256>>>(out, in, n); }
"""

SWIZZLED = """\
__global__ void flip(float* out, const float* in) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, y = threadIdx.y, cell = blockIdx.x * 1024 + y * 32 + x;
  tile[y][x ^ y] = in[cell];
  __syncthreads();
  out[cell] = tile[x][y ^ x];
}
void run(float* out, const float* in) { flip<<<4, dim3(32, 32)>>>(out, in); }
"""

MULTIPLY = """\
#include <cuda_bf16.h>
__global__ void multiply(T* c, const T* a, const T* b, int n) {
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += float(a[row * n + k]) * float(b[k * n + column]);
  c[row * n + column] = sum;
}
int main() {
  int n = 8192;
  T *a, *b, *c;
  cudaMalloc(&a, sizeof(T) * n * n), cudaMalloc(&b, sizeof(T) * n * n), cudaMalloc(&c, sizeof(T) * n * n);
  cudaMemset(a, 0, sizeof(T) * n * n), cudaMemset(b, 0, sizeof(T) * n * n);
  multiply<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(c, a, b, n);
}
"""


SOFTMAX = SUM.replace("""\
  float sum = 0;
  for (int i = 0; i < columns; ++i) sum += in[row * columns + i];
  out[row] = sum;
""", """\
  float most = -INFINITY, sum = 0;
  for (int i = 0; i < columns; ++i) most = fmaxf(most, in[row * columns + i]);
  for (int i = 0; i < columns; ++i) sum += expf(in[row * columns + i] - most);
  out[row] = most + logf(sum);
""")


class Compare(ProjectTest):
    def compare(self, before, after, *flags):
        process = self.start("compare", self.write("before.cu", before), self.write("after.cu", after), "--format", "json",
                             "--no-toolkit", *flags)
        report = json.loads(process.communicate()[0])
        if report["results"]["state"] == "different":
            self.assertEqual((report["verdict"], process.returncode), ("worse", 1))
        return report["results"]

    def changed(self, source, old, new, *flags):
        self.assertIn(old, source)
        return self.compare(source, source.replace(old, new), *flags)

    def assert_unknown(self, results, cause):
        self.assertEqual(results["state"], "unknown")
        self.assertIn(cause, f"{results['reason']}; {results['remedy']}")

    def test_values_far_from_the_usual_show_a_lost_maximum(self):
        self.assertEqual(self.compare(SOFTMAX, SOFTMAX.replace("-INFINITY", "-1e30f").replace("expf", "__expf"))["state"], "same")
        largest = SOFTMAX.replace("most + logf(sum)", "most")
        for before, old, new, values in ((SOFTMAX, "fmaxf(most, in[row * columns + i])", "0", "very large"),
                                         (SOFTMAX, "-INFINITY", "0", "very negative"), (largest, "-INFINITY", "0", "negative")):
            before = before.replace("i < columns", "i < max(columns, 32)")  # a short row may be all negative by chance
            witness = self.compare(before, before.replace(old, new))["witness"]
            self.assertTrue(witness["message"].endswith(f"with {values} values"), witness["message"])

    def test_one_long_size_shows_a_cap(self):
        for old, new, size in (("i < columns", "i < min(columns, 4096)", "columns"), ("<<<(rows + 127) / 128", "<<<min((rows + 127) / 128, 64)", "rows")):
            witness = self.compare(SUM, SUM.replace(old, new))["witness"]
            self.assertGreater(witness["sizes"][size], 4096)

    def test_a_reordered_sum_is_the_same_and_parameters_pair_by_name(self):
        results = self.compare(SUM, SUM_BY_WARPS)
        self.assertEqual((results["state"], results["left_out"]), ("same", []))
        self.assertGreater(len(results["tested"]), 5)

    def test_parameters_with_other_names_pair_by_position(self):
        renamed = DOUBLE.replace("out", "y").replace("* in", "* x").replace("in[", "x[").replace(" in,", " x,")
        self.assertEqual(self.compare(DOUBLE, renamed)["state"], "same")

    def test_one_dropped_term_differs_even_in_a_long_sum(self):
        launch = ["--launch", "row_sums<<<1,128>>>(rows=1, columns=200000)"]
        self.assertEqual(self.compare(SUM, SUM_BY_WARPS, *launch)["state"], "same")
        self.assertEqual(self.changed(SUM, "int i = 0", "int i = 1", *launch)["state"], "different")

    def test_tolerance_follows_the_types(self):
        backwards = MULTIPLY.replace("int k = 0; k < n; ++k", "int k = n - 1; k >= 0; --k")
        for kind in ["float", "double", "__half", "__nv_bfloat16"]:
            with self.subTest(kind):
                self.assertEqual(self.compare(MULTIPLY, backwards, f"-DT={kind}")["state"], "same")
                self.assertEqual(self.changed(MULTIPLY, "k < n;", "k < n - (n > 100);", f"-DT={kind}")["state"], "different")
        self.assertEqual(self.changed(DOUBLE, "2 *", "2.0001f *")["state"], "different")

    def test_the_witness_has_the_sizes_the_element_both_values_and_the_line(self):
        witness = self.changed(DOUBLE, "2 * in[i]", "(i == 70 ? 3 : 2) * in[i]")["witness"]
        self.assertEqual((witness["buffer"], witness["element"], witness["differing"]), ("out", 70, 1))
        self.assertAlmostEqual(witness["after"], 1.5 * witness["before"], places=5)
        self.assertEqual((witness["after_store"]["file"], witness["after_store"]["line"]), ("after.cu", 3))
        self.assertGreater(witness["sizes"]["n"], 70)
        again = self.changed(DOUBLE, "2 * in[i]", "(i == 70 ? 3 : 2) * in[i]", "--launch", witness["launch"])
        self.assertEqual(again["witness"], witness)

    def test_a_swizzled_read_of_an_unswizzled_write(self):
        self.assertEqual(self.compare(SWIZZLED.replace(" ^ y", "").replace(" ^ x", ""), SWIZZLED)["state"], "same")
        self.assertEqual(self.changed(SWIZZLED, "x ^ y", "x")["state"], "different")

    def test_a_skipped_tail_differs_unless_the_host_refuses_such_sizes(self):
        floor = DOUBLE.replace("(n + 255) / 256", "n / 256")
        results = self.compare(DOUBLE, floor)
        self.assertEqual((results["state"], results["witness"]["after_store"]), ("different", None))
        self.assertEqual(self.compare(DOUBLE, floor.replace("{ twice", "{ assert(n % 256 == 0); twice"))["state"], "same")
        self.assertEqual(self.changed(DOUBLE, "i < n", "i <= n")["state"], "different")

    def test_another_kernel_that_guards_no_tail_is_held_to_round_sizes_and_that_is_said(self):
        results = self.compare(DOUBLE, DOUBLE.replace("if (i < n) ", "").replace("twice", "whole_blocks"))
        self.assertEqual(results["state"], "same")
        self.assertIn("guards no tail", results["left_out"][0])

    def test_a_large_constant_of_main_is_shrunk(self):
        tiled = (ROOT / "docs/walkthrough/tiled.cu").read_text()
        tiled = tiled.replace(", int n) {\n  assert", ") {\n  const int n = 2048;\n  assert")
        self.assertIn("n = 2048", tiled)
        self.assertEqual(self.changed(tiled, "sum[r] +=", "sum[r] -=")["state"], "different")

    def test_a_clamp_that_only_large_values_reach(self):
        self.assertEqual(self.changed(DOUBLE, "2 * in[i]", "2 * fminf(in[i], 6)")["state"], "different")

    def test_logarithms_get_positive_inputs(self):
        self.assertEqual(self.changed(DOUBLE.replace("2 * in[i]", "logf(in[i] - 0.05f)"), "logf", "log2f")["state"], "different")

    def test_a_sum_by_atomics_starts_from_zero(self):
        split = SUM.replace("out[row] = sum", "atomicAdd(out + row, sum / 2), atomicAdd(out + row, sum / 2)")
        self.assertEqual(self.compare(SUM, split)["state"], "same")

    def test_indices_cannot_be_made_up_but_can_be_given(self):
        gather = DOUBLE.replace("in[i]", "in[at[i]]").replace("int n", "const int* at, int n").replace("in, n", "in, at, n")
        self.assert_unknown(self.changed(gather, "2 *", "3 *"), "--buffer at=FILE.npy")
        self.write("at.npy", npy.encode([2, 0, 1], "i4"))
        given = ["--buffer", "at=at.npy", "--launch", "twice<<<1,32>>>(n=3)"]
        self.assertEqual(self.changed(gather, "2 *", "3 *", *given)["state"], "different")
        self.assertEqual(self.changed(gather, "2 *", "2.0f *", *given)["state"], "same")
        bounded = gather.replace("at[i]", "at[i] % 16")
        self.assertEqual(self.changed(bounded, "% 16", "& 15")["state"], "same")
        self.assertEqual(self.changed(bounded, "% 16", "& 7")["state"], "different")

    def test_an_order_that_atomics_choose_is_not_a_difference(self):
        compact = DOUBLE.replace("out[i] =", "out[atomicAdd(count, 1)] =").replace("int n", "int* count, int n").replace("in, n", "in, count, n")
        self.assert_unknown(self.changed(compact, "in[i]", "in[n - 1 - i]", "--launch", "twice<<<4,256>>>(n=1024)"), "order of blocks")

    def test_unknown_says_why(self):
        self.assert_unknown(self.changed(DOUBLE.replace("i < n", "i < -n"), "2 *", "3 *"), "neither version wrote")
        self.assert_unknown(self.changed(DOUBLE, "2 * in[i]", "cyl_bessel_i0f(in[i])"), "`cyl_bessel_i0` cannot be computed at after.cu:3")
        self.assert_unknown(self.changed(DOUBLE[:DOUBLE.index("void run")], "2 *", "3 *"), "--launch")
        self.assert_unknown(self.changed(SUM_BY_WARPS, "if (threadIdx.x % 32 == 0) out[row] = sum",
                                         "out[row] = threadIdx.x % 32 == 31 ? sum : 0"), "has a race")
        self.write(".warpsight.toml", "[limits]\nrun_block_steps = 100000\n")
        self.assert_unknown(self.changed(SUM, "++i", "i *= 2"), "limits.run_block_steps")

    def test_among_several_only_kernels_that_changed_are_run(self):
        self.compare(SUM + DOUBLE, SUM + DOUBLE.replace("2 *", "3 *"))
        text = self.output("compare", "before.cu", "after.cu", status=1)
        self.assertRegex(text, r"Results of twice: different: `out\[0\]` was .*\n  before: twice<<<.*stored at before.cu:13\n")
        self.assertNotIn("row_sums", text)
        self.assertEqual(self.compare(SUM + DOUBLE, DOUBLE + SUM)["state"], "same")


class Tune(ProjectTest):
    def test_a_variant_that_changes_the_results_is_dropped(self):
        source = "#define STEP 1\n" + SUM.replace("++i", "i += STEP").replace("in[row * columns + i]", "sinf(in[row * columns + i])")
        report = json.loads(self.output("tune", self.write("k.cu", source), "--macro", "STEP=1,2", "--block", "64,256", "--format", "json"))
        self.assertEqual({(v["defines"][0], v["results"]["state"]) for v in report["variants"]}, {("STEP=1", "same")})
        self.assertEqual([v["reason"].split(":")[0] for v in report["dropped"]], ["it changes the results"] * 2)


class Fixes(ProjectTest):
    def test_a_fix_that_changes_the_results_is_withdrawn(self):
        def fixes(column):
            source = SWIZZLED.replace("x ^ y", "x").replace("tile[x][y ^ x]", f"tile[{column}").replace("<<<4,", "<<<512,")
            findings = self.check(self.write("k.cu", source), "--fail-on", "never")["findings"]
            return [len(f["fixes"]) for f in findings if f["rule"] == "bank-conflict"]

        self.assertEqual(fixes("x][y]"), [1])
        self.assertEqual(fixes("0][x * 32 + y] + tile[x][y]")[:1], [0])


class Epsilons(ProjectTest):
    def test_one_that_is_too_small_to_show_is_still_compared(self):
        source = ("__global__ void k(float* out, const float* in, int n, float eps) {\n"
                  "  int i = blockIdx.x * 128 + threadIdx.x; if (i < n) out[i] = 1 / (2 + fabsf(in[i]) + eps); }\n"
                  "void run(float* out, const float* in, int n) { k<<<(n + 127) / 128, 128>>>(out, in, n, 1e-9f); }\n")
        self.write("a.cu", source)
        self.write("b.cu", source.replace("+ eps", "- eps"))
        self.assertIn("Results: different", self.output("compare", "a.cu", "b.cu", status=1))


class Agents(McpTest):
    def test_compare_gives_a_witness(self):
        answer = self.answer("compare", beforeSource=DOUBLE, afterSource=DOUBLE.replace("2 *", "3 *"))
        self.assertEqual((answer["verdict"], answer["results"]["state"]), ("worse", "different"))


class Since(RepositoryTest):
    def test_results_are_compared_on_request(self):
        self.commit({"k.cu": SUM + DOUBLE})
        self.write("k.cu", SUM_BY_WARPS + DOUBLE.replace("2 *", "3 *"))
        self.assertEqual([f for f in self.check("--since", "HEAD")["findings"] if f["rule"] == "changed-results"], [])
        findings = self.check("--since", "HEAD", "--results", status=1)["findings"]
        self.assertEqual([(f["kernel"], f["severity"]) for f in findings if f["rule"] == "changed-results"], [("twice", "error")])
