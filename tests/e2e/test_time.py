"""Predicted time: its mechanisms, and what is built on it."""
import json
import os
import re
import shutil
import subprocess
import unittest

from harness import CLEAN, CONFLICT, ProjectTest

COPY = """\
__global__ void copy(float* out, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}
void run(float* out, const float* in) { copy<<<65536, 256>>>(out, in, 1 << 24); }
"""

NAIVE = """\
__global__ void multiply(float* c, const float* a, const float* b, int n) {
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
void run(float* c, const float* a, const float* b) { multiply<<<dim3(128, 128), dim3(16, 16)>>>(c, a, b, 2048); }
"""

# Each thread keeps SIDE x SIDE sums.
TILED = """\
#define SIDE 8
constexpr int kTile = 16 * SIDE;
__global__ void multiply(float* c, const float* a, const float* b, int n) {
  __shared__ float as[16][kTile + 1], bs[16][kTile];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * kTile, column = blockIdx.x * kTile;
  float sums[SIDE][SIDE] = {};
  for (int first = 0; first < n; first += 16) {
    for (int i = 0; i < SIDE; ++i) {
      as[x][16 * i + y] = a[(row + 16 * i + y) * n + first + x];
      bs[y][16 * i + x] = b[(first + y) * n + column + 16 * i + x];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < SIDE; ++i)
        for (int j = 0; j < SIDE; ++j) sums[i][j] += as[k][16 * i + y] * bs[k][16 * j + x];
    __syncthreads();
  }
  for (int i = 0; i < SIDE; ++i)
    for (int j = 0; j < SIDE; ++j) c[(row + 16 * i + y) * n + column + 16 * j + x] = sums[i][j];
}
void run(float* c, const float* a, const float* b) { multiply<<<dim3(2048 / kTile, 2048 / kTile), dim3(16, 16)>>>(c, a, b, 2048); }
"""

TENSOR = """\
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void multiply(float* c, const half* a, const half* b, int n) {
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.0f);
  const int row = (blockIdx.y * 4 + threadIdx.y) * 16, column = blockIdx.x * 16;
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(left, a + row * n + k, n);
    load_matrix_sync(right, b + k * n + column, n);
    mma_sync(sum, left, right, sum);
  }
  store_matrix_sync(c + row * n + column, sum, n, mem_row_major);
}
void run(float* c, const half* a, const half* b) { multiply<<<dim3(128, 32), dim3(32, 4)>>>(c, a, b, 2048); }
"""

PADDED = CONFLICT.replace("[32][32]", "[32][33]")


class TimeTest(ProjectTest):
    def kernel(self, source, *flags):
        self.write("a.cu", source)
        return self.check("--fail-on", "never", *flags)["kernels"][0]

    def predicted(self, source, *flags):
        return self.kernel(source, *flags)["launches"][0]["predicted"]


class Predictions(TimeTest):
    def test_a_copy_runs_near_the_bandwidth_and_gets_an_a(self):
        for gpu, bytes_per_ns in (("A100-SXM4-80GB", 2039), ("T4", 320), ("H100", 3350), ("RTX 4090", 1008)):
            kernel = self.kernel(COPY, "--arch", gpu)
            made = kernel["launches"][0]["predicted"]
            self.assertEqual((made["input_bytes"], made["output_bytes"]), (2**26, 2**26))
            self.assertTrue(0.8 < made["ns"] * bytes_per_ns / 2**27 < 1.8, (gpu, made))
            self.assertTrue(made["low_ns"] < made["ns"] < made["high_ns"])
            self.assertGreaterEqual(kernel["score"]["overall"], 85, gpu)

    def test_the_score_follows_the_time_of_one_job(self):
        naive, tiled = self.kernel(NAIVE), self.kernel(TILED)
        self.assertGreater(naive["launches"][0]["predicted"]["ns"], 2.5 * tiled["launches"][0]["predicted"]["ns"])
        self.assertEqual(naive["score"]["grade"], "F")
        self.assertGreater(tiled["score"]["overall"], 2.5 * naive["score"]["overall"])

    def test_fp64_is_necessary_work_only_on_doubles(self):
        series = COPY.replace("if (i < n) out[i] = in[i];",
                              "double x = in[i], y = 0; for (int k = 0; k < 64; ++k) y = y * x + k; out[i] = y;")
        on_floats, on_doubles = (self.kernel(source, "--arch", "RTX 4090")["score"]["overall"]
                                 for source in (series, series.replace("float", "double")))
        self.assertLess(on_floats, 25)
        self.assertGreater(on_doubles, 75)

    def test_few_warps_cannot_hide_latency(self):
        starved = self.predicted(COPY, "--launch", "copy<<<524288, 32, 40000>>>(n=16777216)")
        self.assertEqual(starved["bottleneck"], "latency")
        self.assertGreater(starved["ns"], 5 * self.predicted(COPY)["ns"])

    def test_the_line_and_the_finding_that_cost_most_come_first(self):
        self.write("a.cu", CLEAN.replace("out[blockIdx.x * 256 + threadIdx.x]", "out[(blockIdx.x * 256 + threadIdx.x) * 32]")
                   .replace("4096", "64") + CONFLICT)
        report = self.check()
        first, second = report["findings"][:2]
        self.assertEqual((first["rule"], second["rule"]), ("bank-conflict", "uncoalesced-access"))
        made = report["kernels"][1]["launches"][0]["predicted"]
        self.assertEqual((made["bottleneck"], made["lines"][0]["line"]), ("shared_memory", 8))
        self.assertAlmostEqual(first["fixes"][0]["speedup"], made["ns"] / (made["ns"] - first["saving_ns"]), delta=0.1)

    def test_loads_that_unrolling_repeats_are_made_once(self):
        source = ("__constant__ float w[64];\n__global__ void blur(float* out) {\n  __shared__ float s[256];\n"
                  "  for (int i = threadIdx.x; i < 256; i += 32) s[i] = out[i];\n  __syncthreads();\n  float sums[4] = {};\n"
                  "#pragma unroll\n  for (int k = 0; k < 64; ++k)\n    for (int j = 0; j < 4; ++j) sums[j] += w[k] * s[threadIdx.x + 32 * j + k];\n"
                  "  for (int j = 0; j < 4; ++j) out[256 + 32 * j + threadIdx.x] = sums[j];\n}\nvoid run(float* p) { blur<<<1, 32>>>(p); }\n")
        self.assertEqual(self.predicted(source)["shared_load_wavefronts"], 3 * 32 + 64)

    def test_the_copies_of_a_partly_unrolled_loop_merge_their_loads(self):
        source = ("__global__ void dot(float* out, int n) {\n  __shared__ float s[512];\n"
                  "  for (int i = threadIdx.x; i < 512; i += 32) s[i] = out[i];\n  __syncthreads();\n  float sum = 0;\n"
                  "  for (int k = 0; k < n; ++k) sum += s[k];\n  out[512 + threadIdx.x] = sum;\n}\n"
                  "void run(float* p) { dot<<<1, 32>>>(p, 256); }\n")
        # A 16-byte load takes two wavefronts.
        self.assertEqual(self.predicted(source)["shared_load_wavefronts"], 256 / 4 * 2)
        self.assertEqual(self.predicted(source.replace("k = 0; k < n", "k = n - 255; k <= n"))["shared_load_wavefronts"], 256)

    def test_what_does_not_fit_the_registers_spills(self):
        self.assertEqual(self.predicted(TILED)["spill_bytes"], 0)
        capped = self.predicted(TILED.replace("void multiply", "void __maxnreg__(32) multiply"))
        self.assertGreater(capped["spill_bytes"], 4 * 32)

    def test_a_gather_has_a_wide_range(self):
        made = self.predicted(COPY.replace("in[i];", "in[(int)out[i]];"))
        self.assertGreater(made["high_ns"], 2 * made["low_ns"])

    def test_a_long_loop_over_the_same_words_stays_in_l1(self):
        sums = " ".join(f"out[i + {4096 * row}] += in[i + {4096 * row}];" for row in range(16))
        source = COPY.replace("if (i < n) out[i] = in[i];", f"for (int turn = 0; turn < n; ++turn) {{ {sums} }}")
        turns = 4096
        made = self.predicted(source, "--arch", "RTX 3080", "--launch", f"copy<<<16, 256>>>(n={turns})")
        # At 1.7 GHz, L1 answers within 20 ns and L2 within 125.
        self.assertLess(made["ns"] / turns / 16, 60)

    def test_a_launch_that_moves_no_data_still_reads_its_code(self):
        self.assertIn(self.predicted(COPY, "--launch", "copy<<<1, 32>>>(n=0)")["dram_bytes"], range(2800, 3500))

    def test_private_arrays_that_overflow_l2_reach_dram(self):
        source = COPY.replace("if (i < n) out[i] = in[i];",
                              "float own[256]; for (int k = 0; k < 256; ++k) own[k] = k * n + i; out[i] = own[i % 256];")
        few, many = (self.predicted(source, "--arch", "T4", "--launch", f"copy<<<{blocks}, 256>>>(n=3)")["dram_bytes"] / (blocks * 256)
                     for blocks in (4, 4096))
        self.assertLess(few, 32)  # the output and the kernel's own code, but none of the 1,024 bytes of `own`
        self.assertTrue(800 < many <= 1028, many)

    def test_work_behind_several_tests_of_data_may_not_run(self):
        work = "{ float y = x; for (int k = 0; k < 200; ++k) y = __sinf(y); out[i] = y; }"
        once, thrice = (self.predicted(COPY.replace("if (i < n) out[i] = in[i];", f"const float x = in[i]; {tests} {work}"))
                        for tests in ("if (x > 0)", "if (x > 0) if (in[i + 32] > 1) if (in[i + 64] > 2)"))
        self.assertLess(thrice["ns"], 0.7 * once["ns"])
        self.assertGreaterEqual(thrice["high_ns"], once["ns"])

    def test_work_out_of_sight_has_no_prediction(self):
        self.assertIsNone(self.predicted("__device__ void work(float*);\n" + COPY.replace("out[i] = in[i]", "work(out)")))

    @unittest.skipUnless(shutil.which("nvcc") and os.environ.get("WARPSIGHT_NVDISASM"), "needs nvcc and nvdisasm")
    def test_compile_counts_the_real_instructions(self):
        # The nvcc on PATH may be a script that starts the real one.
        steps = subprocess.run(["nvcc", "--dryrun", "-cubin", "a.cu"], capture_output=True, text=True, check=True).stderr
        real = os.path.dirname(os.path.realpath(re.search(r"_HERE_=(.*)", steps)[1]))
        home = self.folder / "toolkit"
        (home / "bin").mkdir(parents=True)
        for name in os.listdir(real):
            if name != "bin":
                (home / name).symlink_to(f"{real}/{name}")
        for name in set(os.listdir(f"{real}/bin")) - {"nvdisasm"}:
            (home / "bin" / name).symlink_to(f"{real}/bin/{name}")
        (home / "bin/nvdisasm").symlink_to(os.environ["WARPSIGHT_NVDISASM"])
        self.environment["CUDA_HOME"] = str(home)
        self.write("a.cu", COPY)
        reports = self.check("a.cu"), self.check("a.cu", "--compile")
        self.assertEqual(reports[1]["notes"], [])
        estimated, listed = (report["kernels"][0]["launches"][0]["predicted"]["instructions"] for report in reports)
        self.assertNotEqual(listed, estimated)
        self.assertIn(listed / (65536 * 8), range(10, 20))


class CommandLines(TimeTest):
    def grid(self, body, argv):
        source = ("#include <cstdio>\n#include <cstdlib>\n#include <cstring>\n#include <string>\n#include <unistd.h>\n"
                  "__global__ void k(int* p) { p[blockIdx.x] = 1; }\n"
                  f"int main(int argc, char** argv) {{ int n = 5; {body} int* p; cudaMalloc(&p, 4096); k<<<n, 1>>>(p); cudaFree(p); }}\n")
        return self.kernel(source, "--argv=" + argv)["launches"][0]["grid"][0]

    def test_sizes_come_from_argv(self):
        for body, argv, blocks in (
            ("if (argc > 1) n = atoi(argv[1]);", "", 5),
            ("if (argc > 1) n = atoi(argv[1]);", "12", 12),
            ("n = std::stoi(argv[2]) * atof(argv[3]);", "'a file' 10 1.5", 15),
            ("char* end; n = strtol(argv[1], &end, 16); if (*end) return 1;", "ff", 255),
            ('sscanf(argv[1], "%d", &n);', "9", 9),
            ('for (int i = 1; i < argc; ++i) if (!strcmp(argv[i], "-n")) n = atoi(argv[++i]);', "-v -n 7", 7),
            ('for (int c; (c = getopt(argc, argv, "vn:")) != -1;) if (c == \'n\') n = atoi(optarg);', "-v -n 8", 8),
        ):
            self.assertEqual(self.grid(body, argv), blocks, body)


class Gpus(TimeTest):
    def test_a_described_gpu(self):
        self.write(".warpsight.toml", '[[gpu]]\nname = "Slow One"\nlike = "T4"\nbandwidth_gb_per_s = 160\n')
        slow = self.predicted(COPY, "--arch", "slow one")
        self.assertEqual(slow["gpu"], "Slow One")
        self.assertAlmostEqual(slow["ns"] / self.predicted(COPY, "--arch", "T4")["ns"], 2, delta=0.1)

    def test_a_description_needs_a_known_model(self):
        self.write("a.cu", COPY)
        for table, cause in (('name = "X"', "'like'"), ('name = "X"\nlike = "Y"', "unknown architecture or GPU 'Y'")):
            self.write(".warpsight.toml", f"[[gpu]]\n{table}\n")
            self.assertIn(cause, self.finish(self.start("check"), 2)[1])

    def test_a_time_budget(self):
        self.write("a.cu", COPY + CLEAN)
        self.write(".warpsight.toml", "[budgets]\nmax_time_us = 30\n")
        self.assertEqual([(f["rule"], f["kernel"]) for f in self.check(status=1)["findings"]], [("budget-time", "copy")])
        self.write(".warpsight.toml", '[budgets]\nmax_time_us = 30\n[[kernel]]\nname = "copy"\nmax_time_us = 500.5\n')
        self.assertEqual(self.check()["findings"], [])


class Comparisons(TimeTest):
    def compare(self, before, after, *flags):
        self.write("before/a.cu", before)
        self.write("after/a.cu", after)
        result = json.loads(self.output("compare", "before", "after", "--format", "json", *flags))
        return result["verdict"], result["kernels"][0]["speedup"]

    def test_the_verdict_follows_the_time(self):
        for before, after in ((NAIVE, TILED), (NAIVE, TENSOR), (CONFLICT, PADDED)):
            verdict, speedup = self.compare(before, after)
            self.assertEqual(verdict, "better")
            self.assertTrue(1 < speedup["low"] < speedup["value"] < speedup["high"], speedup)
            self.assertEqual(self.compare(after, before)[0], "worse")

    def test_a_small_change_cannot_be_told(self):
        verdict, speedup = self.compare(COPY, COPY.replace("65536, 256", "32768, 512"))
        self.assertEqual((verdict, speedup["clear"]), ("changed", False))
        self.assertIn("too close to tell", self.output("compare", "before", "after"))

    def test_doing_less_is_not_better(self):
        before, after = self.write("before.cu", COPY), self.write("after.cu", COPY.replace("65536", "16384"))
        answer = json.loads(self.output("compare", before, after, "--format", "json", status=1))
        self.assertEqual((answer["verdict"], answer["kernels"][0]["covers_less"]), ("worse", True))


class Tune(TimeTest):
    def tune(self, source, *flags, status=0):
        self.write("a.cu", source)
        result = json.loads(self.output("tune", "a.cu", "--format", "json", *flags, status=status))
        return [v["variant"] for v in result["variants"]], {v["variant"]: v["reason"] for v in result["dropped"]}

    def test_macros_are_ranked_by_time(self):
        ranked, dropped = self.tune(TILED, "--macro", "SIDE=1,2,4,oops")
        self.assertEqual(ranked, ["SIDE=4", "SIDE=2", "SIDE=1"])
        self.assertIn("does not compile", dropped["SIDE=oops"])

    def test_a_variant_that_is_too_long_to_run_names_its_share_of_the_limit(self):
        self.write(".warpsight.toml", "[limits]\nrun_steps = 1600\n")
        self.write("a.cu", CONFLICT)
        result = json.loads(self.output("tune", "a.cu", "--format", "json", "--block", "32x32"))["variants"][0]["results"]
        self.assertIn("more than 100 steps", result["reason"])
        self.assertIn("limits.run_steps, of which each variant gets 1/16", result["remedy"])

    def test_blocks_with_errors_are_dropped(self):
        ranked, dropped = self.tune(COPY, "--block", "16,256", "--block", "2048")
        self.assertEqual(ranked, ["block 256", "block 16"])
        self.assertIn("invalid-launch", dropped["block 2048"])

    def test_a_variant_that_covers_less_never_wins(self):
        ranked, dropped = self.tune(COPY, "--keep-grid", "--block", "64,256")
        self.assertEqual((ranked, dropped), (["block 256"], {"block 64": "it covers less of the data"}))
        self.assertEqual(self.tune(COPY, "--keep-grid", "--block", "64", status=1)[0], [])

    def test_a_launch_may_be_a_formula(self):
        self.write("a.cu", TILED.rpartition("void run")[0])
        launch = "multiply<<<(2000 / (16 * SIDE), 2048/SIDE/16), (8 + 8, 16)>>>(n=2048)"
        result = json.loads(self.output("tune", "a.cu", "--format", "json", "--macro", "SIDE=4,8", "--launch", launch))
        self.assertEqual({v["variant"]: v["grid"] + v["block"] for v in result["variants"]},
                         {"SIDE=4": [32, 32, 1, 16, 16, 1], "SIDE=8": [16, 16, 1, 16, 16, 1]})

    def test_bad_choices_say_how_to_write_them(self):
        self.write("a.cu", COPY)
        for flags, advice in (([], "give what to vary"), (["--macro", "N"], "NAME=16,32"), (["--block", "big"], "32x8"),
                              (["--macro", "ABSENT=1"], "never mentions")):
            self.assertIn(advice, self.finish(self.start("tune", "a.cu", *flags), 2)[1])
