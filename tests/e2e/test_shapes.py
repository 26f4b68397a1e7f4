"""The search for sizes that break a kernel: its witnesses, its severities and its limits."""
from harness import ProjectTest

TORCH = "#include <ATen/cuda/CUDAContext.h>\n#include <c10/cuda/CUDAGuard.h>\n#include <torch/extension.h>\n"


def extension(kernel, launch, checks="true"):
    return (f"{TORCH}__global__ void k(float* out, int n) {{ {kernel} }}\n"
            "void run(torch::Tensor t) {\n  const c10::cuda::CUDAGuard guard(t.device());\n"
            f"  const int n = t.numel();\n  TORCH_CHECK({checks});\n"
            f"  k<<<{launch}, 0, at::cuda::getCurrentCUDAStream()>>>(t.data_ptr<float>(), n);\n}}\n")


INDEX = "int i = blockIdx.x * 128 + threadIdx.x; "
UNGUARDED = INDEX + "if (n > 0) out[i] = 1;"
ROUNDED_UP = "(n + 127) / 128, 128"


class Shapes(ProjectTest):
    def faults(self, *flags):
        findings = self.check("--fail-on", "never", *flags)["findings"]
        return [f for f in findings if f["rule"] in ("out-of-bounds", "invalid-launch", "misaligned-access", "wrong-stream")]

    def test_a_witness_reproduces_its_finding(self):
        for rule, source in (
            ("out-of-bounds", extension(UNGUARDED, ROUNDED_UP)),
            ("invalid-launch", extension("out[blockIdx.y] = n;", "dim3(1, n), 1")),
            ("misaligned-access", "__global__ void k(float2* out, const float* in, int width) {\n"
                                  "  int x = threadIdx.x;\n"
                                  "  if (2 * x + 1 < width) out[blockIdx.x * 256 + x] = ((const float2*)(in + blockIdx.x * width))[x];\n}\n"
                                  "void run(float2* out, float* in, int width) { k<<<4, 256>>>(out, in, width); }\n"),
        ):
            with self.subTest(rule):
                self.write("a.cu", source)
                (found,) = self.faults()
                self.assertEqual(found["rule"], rule)
                again = self.faults("--launch", found["witness"])
                self.assertEqual([(f["rule"], f["line"], f["severity"]) for f in again], [(rule, found["line"], "error")])

    def test_a_witness_may_name_what_only_one_of_two_files_knows(self):
        self.write("k.cuh", f"static __global__ void k(float* out) {{ {INDEX} out[i] = 1; }}\n")
        self.write("a.cu", '#include "k.cuh"\nvoid a(int rows) {\n  float* out;\n  cudaMalloc(&out, rows * sizeof(float));\n'
                           "  k<<<(rows + 127) / 128, 128>>>(out);\n}\n")
        self.write("b.cu", '#include "k.cuh"\nvoid b(float* out) { k<<<8, 128>>>(out); }\n')
        (found,) = self.faults()
        self.assertIn("rows=", found["witness"])
        self.assertEqual([(f["rule"], f["severity"]) for f in self.faults("--launch", found["witness"])], [("out-of-bounds", "error")])
        self.output("check", "--launch", found["witness"].replace("rows", "rowz"), status=2)

    def test_a_wrapper_that_is_only_registered_is_followed(self):
        source = (TORCH + "__global__ void k(float* out, int n) { " + UNGUARDED + " }\n"
                  "template <class Kernel, class... Arguments>\nvoid start(Kernel kernel, int n, Arguments... arguments) {\n"
                  "  kernel<<<" + ROUNDED_UP + ", 0, at::cuda::getCurrentCUDAStream()>>>(arguments..., n);\n}\n"
                  "void run(torch::Tensor t) {\n  const c10::cuda::CUDAGuard guard(t.device());\n  TORCH_CHECK(%s);\n"
                  "  start(k, t.numel(), t.expect_contiguous()->data_ptr<float>());\n}\n")
        for registration in ('PYBIND11_MODULE(ours, m) { m.def("run", &run); }\n',
                             'TORCH_LIBRARY_IMPL(ours, CUDA, m) { m.impl("run", torch::dispatch(c10::DispatchKey::CUDA, TORCH_FN(run))); }\n'):
            for checks, expected in (("true", ["out-of-bounds"]), ("t.numel() % 128 == 0", [])):
                self.write("a.cu", source % checks + registration)
                self.assertEqual([f["rule"] for f in self.faults()], expected, registration)

    def test_an_argument_may_come_from_a_python_list(self):
        self.write("a.cu", TORCH + "__global__ void k(float* out, int n) { out[threadIdx.x] = n; }\n"
                           "void run(torch::Tensor t, const pybind11::list sizes) { k<<<1, 128>>>(t.data_ptr<float>(), sizes[0].cast<int>()); }\n")
        self.assertEqual([f["rule"] for f in self.faults()], ["wrong-stream"])

    def test_a_rounded_grid_makes_it_a_warning(self):
        self.write("a.cu", extension(UNGUARDED, ROUNDED_UP))
        self.assertEqual([f["severity"] for f in self.faults()], ["warning"])

    def test_a_size_on_grid_y_is_a_warning_only_if_it_is_meant_to_be_large(self):
        for grid, checks, severity in (("dim3(1, n)", "true", "warning"), ("dim3(t.size(5), n)", "n < 1000000", "warning"),
                                       ("dim3(t.get_device(), n)", "true", "hint")):
            self.write("a.cu", extension("out[blockIdx.y] = n;", grid + ", 1", checks).replace("t.numel()", "t.size(0)"))
            self.assertEqual([f["severity"] for f in self.faults() if f["rule"] == "invalid-launch"], [severity], grid)

    def test_a_guard_or_a_host_check_keeps_it_quiet(self):
        for source in (extension(INDEX + "if (i < n) out[i] = 1;", ROUNDED_UP), extension(UNGUARDED, ROUNDED_UP, "n % 128 == 0")):
            self.write("a.cu", source)
            self.assertEqual(self.faults(), [])

    def test_a_dispatch_on_the_size_keeps_it_quiet(self):
        for width, severities in (("128", ["warning"]), ("std::gcd(128, n)", []), ("unseen(n)", ["hint"])):
            source = extension("float4 v = *(float4*)(out + blockIdx.x % 2 * n); if (v.x + v.y + v.z + v.w == 1) __trap();",
                               "(n + 127) / 128, w", "w >= 128").replace("  TORCH_CHECK", f"  const int w = {width};\n  TORCH_CHECK")
            self.write("a.cu", "#include <numeric>\nint unseen(int);\n" + source)
            self.assertEqual([f["severity"] for f in self.faults() if f["rule"] == "misaligned-access"], severities, width)

    def test_exact_division_is_a_precondition_until_it_is_checked(self):
        for checks, expected in (("true", 1), ("n % 128 == 0", 0)):
            self.write("a.cu", extension(UNGUARDED, "n / 128, 128", checks))
            report = self.check()
            self.assertEqual(sum("multiple of 128" in text for text in report["kernels"][0]["preconditions"]), expected)
            self.assertEqual([f for f in report["findings"] if f["severity"] != "hint"], [])

    def test_a_stated_range_silences_what_lies_outside(self):
        self.write("a.cu", extension("out[blockIdx.y] = n;", "dim3(1, n), 1"))
        self.write(".warpsight.toml", '[[kernel]]\nname = "k"\nranges = { n = [1, 4096] }\n')
        self.assertEqual(self.faults(), [])

    def test_a_range_that_is_backwards_is_refused(self):
        self.write("a.cu", extension(UNGUARDED, ROUNDED_UP))
        self.write(".warpsight.toml", '[[kernel]]\nname = "k"\nranges = { n = [9, 1] }\n')
        self.assertIn("least first", self.finish(self.start("check"), 2)[1])

    def test_what_the_search_did_not_reach_is_a_gap(self):
        self.write("a.cu", extension(UNGUARDED, ROUNDED_UP))
        self.write(".warpsight.toml", "[limits]\nsearch_steps = 1\n")
        self.assertIn("search_limit", [gap["kind"] for gap in self.check()["kernels"][0]["gaps"]])

    def test_a_kernel_with_no_launch_gets_a_block_that_fits_its_tile(self):
        for side, padding in ((16, 0), (16, 1), (8, 0)):
            self.write("a.cu", f"__global__ void k(float* a) {{\n  __shared__ float tile[{side}][{side + padding}];\n"
                               "  tile[threadIdx.y][threadIdx.x] = a[threadIdx.x];\n  __syncthreads();\n"
                               "  a[threadIdx.y * 64 + threadIdx.x + 64] = tile[threadIdx.x][threadIdx.y];\n}\n")
            assumed = self.check()["kernels"][0]["launches"][0]["assumptions"]
            self.assertLessEqual({f"blockDim.x = {side}", f"blockDim.y = {side}"}, set(assumed))

    def rules(self, source):
        self.write("a.cu", source)
        return [f for f in self.check("--fail-on", "never")["findings"] if f["severity"] != "hint"]

    def test_an_unguarded_tail_needs_no_allocation(self):
        host = "int count();\nvoid run(float* out) {{ int n = count(); k<<<{}>>>(out, n); }}\n"
        for body, launch, expected in (("out[i] = 1;", ROUNDED_UP, 1), ("out[i] = 1;", "(n - 1) / 128 + 1, 128", 1),
                                       ("if (i < n) out[i] = 1;", ROUNDED_UP, 0), ("out[i % n] = 1;", ROUNDED_UP, 0),
                                       ("out[min(i, n - 1)] = 1;", ROUNDED_UP, 0), ("out[i] = 1;", "n / 128, 128", 0)):
            found = self.rules(f"__global__ void k(float* out, int n) {{ {INDEX}{body} }}\n" + host.format(launch))
            self.assertEqual([f["rule"] for f in found], ["out-of-bounds"] * expected, body + launch)
            for finding in found:
                self.assertIn("spare threads", self.faults("--launch", finding["witness"])[0]["message"])

    def test_a_race_that_needs_a_second_turn(self):
        source = ("__global__ void k(float* out, const float* in, int rows) {\n  __shared__ float first;\n"
                  "  for (int row = blockIdx.x; row < rows; row += gridDim.x) {\n    if (threadIdx.x == 0) first = in[row];\n"
                  "    __syncthreads();\n    out[row * 128 + threadIdx.x] = first;\n    %s\n  }\n}\n"
                  "void run(float* out, float* in, int rows) { k<<<min(rows, 8192), 128>>>(out, in, rows); }\n")
        self.assertEqual([f["rule"] for f in self.rules(source % "")], ["shared-race"])
        self.assertEqual(self.rules(source % "__syncthreads();"), [])

    def test_a_flag_that_one_block_clears_while_others_set_it(self):
        source = ("__global__ void k(%s int* flag, const float* in) {\n  " + INDEX + "\n  %s\n  __syncthreads();\n"
                  "  if (in[i] < 0) *flag = 1;\n}\nvoid run(int* flag, float* in) { k<<<64, 128>>>(flag, in); }\n")
        for kind in ("", "volatile"):
            self.assertEqual([f["rule"] for f in self.rules(source % (kind, "if (i == 0) *flag = 0;"))], ["global-race"])
            self.assertEqual(self.rules(source % (kind, "")), [])

    def test_a_hand_over_at_a_place_that_data_chooses(self):
        source = ("__global__ void k(int* out, int* seeds, const int* at) {\n  if (threadIdx.x == 0) seeds[at[blockIdx.x]] = 7;\n  %s\n"
                  "  out[blockIdx.x * 128 + threadIdx.x] = seeds[at[blockIdx.x + %d]];\n}\n"
                  "void run(int* out, int* seeds, int* at) { k<<<8, 128>>>(out, seeds, at); }\n")
        self.assertEqual([f["rule"] for f in self.rules(source % ("", 0))], ["global-race"])
        self.assertEqual(self.rules(source % ("__syncthreads();", 0)) + self.rules(source % ("", 8)), [])

    def test_one_cause_is_one_finding(self):
        steps = "".join(f"    s[threadIdx.x] += s[threadIdx.x + {step}];\n" for step in (8, 4, 2, 1))
        (race,) = self.rules("__global__ void k(float* out) {\n  __shared__ volatile float s[64];\n  s[threadIdx.x] = out[threadIdx.x];\n"
                             f"  __syncthreads();\n  if (threadIdx.x < 32) {{\n{steps}  }}\n}}\nvoid run(float* p) {{ k<<<1, 64>>>(p); }}\n")
        self.assertLessEqual({6, 7, 8, 9}, {place["line"] for place in [race, *race["related"]]})

    def test_a_divisor_that_the_host_keeps_tiny_gives_no_advice(self):
        self.assertEqual(self.rules(
            "__global__ void k(float* out, const float* views, int n) { " + INDEX + "out[i] = views[i / n * 32]; }\n"
            "int unseen();\nvoid run(float* out, float* views) { int n = unseen(); if (n < 4) k<<<4096, 128>>>(out, views, n); }\n"), [])

    def test_a_stream_that_the_host_budget_did_not_reach_is_not_the_default_one(self):
        pick = "cudaStream_t pick() {\n  int x = 0;\n" + "  x += 1;\n" * 2000 + "  return at::cuda::getCurrentCUDAStream();\n}\n"
        source = extension(INDEX + "if (i < n) out[i] = 1;", ROUNDED_UP).replace("at::cuda::getCurrentCUDAStream()", "pick()")
        self.write("a.cu", source.replace("void run", pick + "void run"))
        self.write(".warpsight.toml", "[limits]\nhost_steps = 2000\n")
        self.assertEqual(self.faults(), [])
        self.assertIn("host_limit", [gap["kind"] for gap in self.check("--fail-on", "never")["kernels"][0]["gaps"]])

    def test_a_plain_program_may_use_the_default_stream(self):
        self.write("a.cu", f"__global__ void k(float* out, int n) {{ {INDEX} if (i < n) out[i] = 1; }}\n"
                           f"void run(float* out, int n) {{ k<<<{ROUNDED_UP}>>>(out, n); }}\n")
        self.assertEqual(self.faults(), [])
