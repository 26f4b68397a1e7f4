"""Counts, rooflines, scores and BSGS sections, against values worked out by hand."""
from harness import CLEAN, CONFLICT, INVALID, ROOT, ProjectTest

TRIANGLE = """\
__global__ void triangle(float* out, const float* in, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= n) return;
  float sum = 0;
  for (int row = 0; row < 200; ++row)
    for (int k = 0; k < row; ++k) sum += in[k * 4099 + x * 2 + row];
  out[x] = sum;
}
void run(float* out, const float* in) { triangle<<<40, 96>>>(out, in, 1000); }
"""

AXPY = """\
__global__ void axpy(float* y, const float* x, float a) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  y[i] = a * x[i] + y[i];
}
void run(float* y, const float* x) { axpy<<<4096, 256>>>(y, x, 2); }
"""

MODULAR_ONLY = """\
__global__ void square(unsigned* data, unsigned p) {
  const unsigned long long v = data[threadIdx.x];
  data[threadIdx.x] = v * v % p;
}
"""


class Figures(ProjectTest):
    def kernel(self, source, *flags):
        return self.check(self.write("k.cu", source), "--fail-on", "never", *flags)["kernels"][0]

    def test_sampled_loops_and_blocks_come_near_the_exact_counts(self):
        sampled, exact = (self.kernel(TRIANGLE, *flags)["launches"][0]["accesses"][0] for flags in ([], ["--exhaustive"]))
        self.assertEqual((exact["requests"], exact["evidence"]), (32 * 199 * 200 // 2, "exact"))
        self.assertEqual(sampled["evidence"], "estimated")
        for count in ("requests", "cost", "ideal"):
            self.assertAlmostEqual(sampled[count] / exact[count], 1, delta=0.05)

    def test_roofline(self):
        roofline = self.kernel(AXPY, "--arch", "H100")["launches"][0]["roofline"]
        elements = 4096 * 256
        self.assertEqual((roofline["bytes_moved"], roofline["operations"]), (12 * elements, 2 * elements))
        self.assertEqual(roofline["bottleneck"], "memory")
        self.assertAlmostEqual(roofline["floor_ns"], 12 * elements / 3350, delta=1)

    def test_scores_follow_the_time(self):
        clean, conflict, invalid = (self.kernel(source)["score"] for source in (CLEAN, CONFLICT, INVALID))
        self.assertGreaterEqual(clean["overall"], 90)
        self.assertLess(conflict["overall"], 60)
        self.assertEqual((invalid["overall"], invalid["grade"]), (0, "F"))

    def test_what_is_unknown_is_not_scored_as_clean(self):
        kernel = self.kernel("__global__ void k(float* a, int* i) { int j = i[threadIdx.x]; a[j] += a[j * 7]; }")
        self.assertIsNone(kernel["score"]["coalescing"])
        self.assertIsNone(kernel["score"]["occupancy"])
        self.assertEqual(len(kernel["score"]["left_out"]), 2)
        self.assertEqual([a["cost"] for a in kernel["launches"][0]["accesses"] if a["evidence"] == "unknown"], [None] * 3)

    def test_races_that_cannot_be_judged_are_said_to_be(self):
        source = CONFLICT.replace("__syncthreads();", 'asm volatile("rendezvous.sync 1;" ::: "memory");')
        self.assertIn("rendezvous", " ".join(self.kernel(source)["launches"][0]["unchecked"]))

    def test_bsgs_is_recognised_by_structure(self):
        kernels = self.check(ROOT / "docs/examples/discrete_log.cu")["kernels"]
        self.assertEqual(
            [(k["bsgs"]["role"], k["bsgs"]["table_bytes"], k["bsgs"]["probes_per_step"]) for k in kernels],
            [("baby_steps", 2**27, 1), ("giant_steps", 2**27, 1)],
        )
        self.assertIsNone(self.kernel(MODULAR_ONLY)["bsgs"])
        self.assertIsNone(self.kernel(CLEAN.replace("fill", "bsgs_giant_step"))["bsgs"])
