"""Sources that are large in one way get the same answers as small ones. Benchmarks time them."""
from harness import CONFLICT, ProjectTest, serious


class LargeSources(ProjectTest):
    def test_every_kernel_of_many_is_offered_its_fix(self):
        source = "".join(CONFLICT.replace("flip", f"flip{number}") for number in range(24))
        findings = self.check(self.write("k.cu", source), "--fail-on", "never")["findings"]
        self.assertEqual([len(finding["fixes"]) for finding in findings], [1] * 24)

    def test_fixes_that_add_lines_are_verified_together(self):
        racy = CONFLICT.replace("  __syncthreads();\n", "").replace("[32][32]", "[32][33]")
        path = self.write("k.cu", "".join(racy.replace("flip", f"flip{number}") for number in range(20)))
        findings = self.check(path, "--fail-on", "never")["findings"]
        self.assertEqual([len(finding["fixes"]) for finding in findings], [1] * 20)
        self.assertEqual(serious(self.check(path, "--fix", "--unsafe-fixes")), [])
        self.assertEqual(path.read_text().count("__syncthreads();"), 20)

    def test_every_level_of_a_deep_template_is_counted(self):
        report = self.check(self.write("k.cu", """\
template <int N>
__device__ float chain(const float* in) {
  if constexpr (N == 0) return 0; else return chain<N - 1>(in) * 0.5f + in[256 * N];
}
__global__ void deep(float* out, const float* in) { out[threadIdx.x] = chain<300>(in + threadIdx.x); }
void run(float* out, const float* in) { deep<<<1, 32>>>(out, in); }
"""))
        (kernel,) = report["kernels"]
        self.assertEqual(kernel["gaps"], [])
        self.assertEqual(sum(a["requests"] for a in kernel["launches"][0]["accesses"] if a["kind"] == "load"), 300)

    def test_a_fault_after_many_conditional_updates_is_found(self):
        updates = "".join(f"  if (flags[{line}]) blocks += {line + 1};\n" for line in range(400))
        report = self.check(self.write("k.cu", f"""\
__global__ void fill(float* out) {{ out[threadIdx.x] = 1; }}
void run(float* out, const int* flags) {{
  int blocks = 1;
{updates}  fill<<<blocks, 2048>>>(out);
}}
"""), "--fail-on", "never")
        self.assertIn("invalid-launch", [finding["rule"] for finding in report["findings"]])
