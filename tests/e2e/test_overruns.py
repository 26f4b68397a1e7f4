"""The search's finds that need no uneven size, and the sound code that looks like each."""
from harness import ProjectTest
from test_shapes import TORCH

STAGED = """\
#include <cassert>
__global__ void k(float* data, int n) {
  __shared__ float cells[%d];
  for (int i = threadIdx.x; i < n; i += 64) cells[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += 64) data[i] = cells[n - 1 - i];
}
void run(float* data, int n) {
  %s
  k<<<1, 64>>>(data, n);
}
"""

DYNAMIC = STAGED.replace("__shared__ float cells[%d]", "extern __shared__ float cells[]").replace("<<<1, 64>>>", "<<<1, 64, %s>>>")

STENCIL = """\
__global__ void k(float* data, int n) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) data[%s] = 1;
}
float* run(int n, int room) {
  float* data;
  cudaMalloc(&data, sizeof(float) * (%s));
  k<<<(n + 255) / 256, 256>>>(data, n);
  return data;
}
"""

IMAGE = """\
__global__ void k(float* image, int height, int width, int pitch) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x < width && y < height) image[%s] = 1;
}
float* run(int height, int width, int pitch) {
  float* image;
  cudaMalloc(&image, sizeof(float) * height * %s);
  k<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)>>>(image, height, width, pitch);
  return image;
}
"""

ROW_SUMS = TORCH + """\
__global__ void k(float* out, const float* in, int rows, int columns) {
  const int row = blockIdx.x;
  for (int i = threadIdx.x; i < columns; i += 32) atomicAdd(out + row, in[size_t(row) * columns + i]);
}
void unseen(torch::Tensor);
torch::Tensor run(torch::Tensor in, bool flag) {
  TORCH_CHECK(in.dim() == 2 && in.is_contiguous());
  const c10::cuda::CUDAGuard guard(in.device());
  const int rows = in.size(0), columns = in.size(1);
  auto out = %s;
  k<<<rows, 32, 0, at::cuda::getCurrentCUDAStream()>>>(out.data_ptr<float>(), in.data_ptr<float>(), rows, columns);
  return out;
}
"""

RULES = ("out-of-bounds", "invalid-launch", "warp-mask", "uninitialized-read", "shared-race")


class SearchTest(ProjectTest):
    def found(self, source):
        """Each finding's rule and severity, once its witness has been seen to reproduce it."""
        self.write("a.cu", source)
        self.report = self.check("--fail-on", "never")
        findings = [f for f in self.report["findings"] if f["rule"] in RULES]
        for finding in filter(lambda f: f["witness"], findings):
            again = self.check("--fail-on", "never", "--launch", finding["witness"])["findings"]
            self.assertIn((finding["rule"], finding["line"]), [(f["rule"], f["line"]) for f in again if not f["witness"]])
        return [(f["rule"], f["severity"]) for f in findings]


OVERRUN = [("out-of-bounds", "warning")]


class Overruns(SearchTest):
    def test_an_array_shorter_than_the_hosts_own_bound(self):
        for cells, check, expected in ((128, "assert(n <= 256);", OVERRUN), (2048, "if (n > 3000) return;", OVERRUN),
                                       (256, "assert(n <= 256);", []), (3000, "if (n >= 3001) return;", []),
                                       (2048, "assert(n < 1 << 30);", []), (2048, "assert(n % 64 == 0);", [])):
            self.assertEqual(self.found(STAGED % (cells, check)), expected, check)

    def test_an_array_with_no_bound_is_a_precondition_with_a_fix(self):
        self.assertEqual(self.found(STAGED % (128, "")), [("out-of-bounds", "hint")])
        self.assertEqual(self.report["kernels"][0]["preconditions"], ["`n` is at most 128"])
        self.output("check", "--fix", "--unsafe-fixes")
        fixed = (self.folder / "a.cu").read_text()
        self.assertIn("assert(n <= 128);", fixed)
        self.assertEqual(self.found(fixed), [])

    def test_dynamic_shared_memory_sized_for_another_type(self):
        for size, expected in (("n * 2", OVERRUN), ("n * sizeof(float)", []), ("8192", OVERRUN)):
            self.assertEqual(self.found(DYNAMIC % ("assert(n <= 4096);", size)), expected, size)

    def test_an_overrun_at_every_size_needs_no_tie_to_explain_it(self):
        for index, elements, expected in (("i + 1", "n", OVERRUN), ("i + 1", "n + 1", []), ("i + 1", "room", []), ("2 * i", "n + room", [])):
            self.assertEqual(self.found(STENCIL % (index, elements)), expected, (index, elements))

    def test_a_size_of_one_is_only_a_hint(self):
        self.assertEqual(self.found(STENCIL % ("i == 0 ? 1 : i", "n")), [("out-of-bounds", "hint")])

    def test_sizes_that_are_taken_for_each_other(self):
        for index, row, expected in (("y * height + x", "width", OVERRUN), ("y * width + x", "width", []), ("y * pitch + x", "pitch", [])):
            self.assertEqual(self.found(IMAGE % (index, row)), expected, index)

    def test_an_output_that_is_made_for_the_other_side(self):
        self.assertEqual(self.found(ROW_SUMS % "torch::zeros({columns}, in.options())"), OVERRUN)
        self.assertEqual(self.found(ROW_SUMS % "torch::zeros({rows}, in.options())"), [])

    def test_an_unguarded_tail_on_a_grid_of_two_axes(self):
        source = ("__global__ void k(float* out, int width) { out[(blockIdx.y * 8 + threadIdx.y) * width + blockIdx.x * 32 + threadIdx.x] = 1; }\n"
                  "void run(float* out, int height, int width) { k<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)>>>(out, width); }\n")
        self.assertIn(OVERRUN[0], self.found(source))

    def test_code_that_only_the_search_reaches_is_no_gap(self):
        source = ("__global__ void k(float* out, int n) { if (n % 2 == 1 && threadIdx.x == 0) out[n - 1] = 1; if (threadIdx.x < n / 2) out[threadIdx.x] = 2; }\n"
                  "void run(float* out, int n) { k<<<1, 64>>>(out, n); }\n")
        for settings, expected in (("", False), ("[limits]\nsearch_steps = 1\n", True)):
            self.write(".warpsight.toml", settings)
            self.found(source)
            self.assertEqual("unreached_code" in [gap["kind"] for gap in self.report["kernels"][0]["gaps"]], expected)


class Limits(SearchTest):
    INVALID = [("invalid-launch", "warning")]

    def test_a_row_in_shared_memory(self):
        opt_in = "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, n * 4);"
        for before, expected in (("", self.INVALID), ("assert(n <= 12288);", []), (opt_in, [])):
            self.assertEqual(self.found(DYNAMIC % (before, "n * 4")), expected, before)

    def test_a_block_that_follows_a_size(self):
        source = ("__global__ void %s k(float* out, int n) { for (int i = threadIdx.x; i < n; i += blockDim.x) out[threadIdx.y * n + i] = 1; }\n"
                  "void run(float* out, int n) { if (n %% 8 == 0 && n <= %d) k<<<1, %s>>>(out, n); }\n")
        for bounds, most, block, expected in (("", 1 << 20, "n / 8", self.INVALID), ("", 8192, "n / 8", []),
                                              ("", 512, "dim3(n, 4)", self.INVALID), ("", 256, "dim3(n, 4)", []),
                                              ("__launch_bounds__(256)", 4096, "min(n, 1024)", self.INVALID),
                                              ("__launch_bounds__(256)", 4096, "min(n, 256)", [])):
            self.assertEqual(self.found(source % (bounds, most, block)), expected, (most, block))

    def test_a_tail_that_keeps_lanes_from_a_shuffle(self):
        source = ("__global__ void k(float* out, const float* in, int n) {\n  const int i = blockIdx.x * 256 + threadIdx.x;\n  %s\n"
                  "  __syncthreads();\n}\nvoid run(float* out, float* in, int n) { k<<<(n + 255) / 256, 256>>>(out, in, n); }\n")
        self.assertEqual(self.found(source % "if (i < n) out[i] = __shfl_xor_sync(~0u, in[i], 1);"), [("warp-mask", "warning")])
        self.assertEqual(self.found(source % "const float v = __shfl_xor_sync(~0u, i < n ? in[i] : 0, 1); if (i < n) out[i] = v;"), [])


class Contents(SearchTest):
    def test_a_sum_into_an_empty_tensor(self):
        empty = "torch::empty({rows}, in.options())"
        self.assertEqual(self.found(ROW_SUMS % empty), [("uninitialized-read", "warning")])
        for filled in (".zero_()", "; out.fill_(0)", "; out.copy_(in.sum(1))", "; unseen(out)", "; out[0] = 0", "; out.view({-1}).zero_()",
                       "; torch::sum_out(out, in, 1)", "; if (flag) out.zero_()", "; out.contiguous().zero_()",
                       "; cudaMemsetAsync(out.data_ptr(), 0, rows * 4, at::cuda::getCurrentCUDAStream())"):
            self.assertEqual(self.found(ROW_SUMS % (empty + filled)), [], filled)
            self.assertEqual(self.report["files"][0]["errors"], [], filled)

    HISTOGRAM = """\
__global__ void k(unsigned* totals, const unsigned char* keys) {
  __shared__ unsigned bins[%s];
  const int t = threadIdx.x;
  %s
}
void run(unsigned* totals, const unsigned char* keys) { k<<<4, 256>>>(totals, keys); }
"""

    def test_a_histogram_needs_its_clearing_and_both_barriers(self):
        steps = ["bins[t] = 0;", "__syncthreads();", "atomicAdd(&bins[keys[t]], 1);", "__syncthreads();", "atomicAdd(&totals[t], bins[t]);"]
        self.assertEqual(self.found(self.HISTOGRAM % (256, " ".join(steps))), [])
        for dropped, rule in ((0, "uninitialized-read"), (1, "shared-race"), (3, "shared-race")):
            source = self.HISTOGRAM % (256, "\n  ".join(steps[:dropped] + steps[dropped + 1:]))
            self.assertEqual(self.found(source), [(rule, "warning")], dropped)

    def test_bins_that_are_a_warps_own_need_no_barrier(self):
        self.assertEqual(self.found(self.HISTOGRAM % ("8][32", "bins[t / 32][t % 32] = 0; __syncwarp(); atomicAdd(&bins[t / 32][keys[t] % 32], 1);"
                                                               "__syncwarp(); atomicAdd(&totals[t], bins[t / 32][t % 32]);")), [])
