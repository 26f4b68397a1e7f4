"""`run`: real values, held to references that are computed here."""
import json
import math
import random
import struct

import npy
from harness import ProjectTest

SCALE = """\
__global__ void scale(float* out, const float* in, float factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = factor * in[i];
}
"""
SCALE_100 = "scale<<<2,64>>>(n=100, factor=0.5)"
HEADERS = "".join(f"#include <{name}.h>\n" for name in
                  ["cuda", "cuda_bf16", "cuda_fp8", "cuda_pipeline", "mma", "cooperative_groups",
                   "cooperative_groups/reduce", "cooperative_groups/scan"]) + "namespace cg = cooperative_groups;\n"


def whole_numbers(count, seed, least=-4, most=4):
    chance = random.Random(seed)
    return [chance.randint(least, most) for _ in range(count)]


def product(a, b_transposed, m, n, k):
    return [sum(a[i * k + x] * b_transposed[j * k + x] for x in range(k)) for i in range(m) for j in range(n)]


class RunTest(ProjectTest):
    def run_kernel(self, source, launch, *flags, status=0, save=("out",), **inputs):
        """Each input is a list of float32, or a list and its type. Returns the report and what was saved."""
        for name, values in inputs.items():
            self.write(f"{name}.npy", npy.encode(*values) if isinstance(values, tuple) else npy.encode(values))
        report = json.loads(self.output(
            "run", self.write("k.cu", source), *(["--launch", launch] if launch else []), "--format", "json",
            "--no-toolkit", *flags, *(f"--buffer={name.rstrip('_')}={name}.npy" for name in inputs),
            *(f"--save={name}=saved-{name}.npy" for name in save), status=status))
        return report, *(npy.decode((self.folder / each["file"]).read_bytes())[0] for each in report["saved"])

    def computes(self, source, launch, *flags, **inputs):
        report, out = self.run_kernel(HEADERS + source, launch, *flags, **inputs)
        self.assertEqual([f["message"] for f in report["findings"] if f["severity"] == "error"], [])
        return out

    def each(self, kind, *expressions):
        """What one thread makes of each, where the compiler cannot know that `one` is 1."""
        body = "".join(f"  out[{i}] = {expression};\n" for i, expression in enumerate(expressions))
        return self.computes(f"__global__ void k({kind}* out, float one, int unit) {{\n{body}}}", "k<<<1,1>>>(one=1.0, unit=1)")


class Values(RunTest):
    def test_math_library(self):
        cases = {"expf(one / 2)": math.exp(.5), "__expf(one)": math.e, "logf(3 * one)": math.log(3),
                 "rsqrtf(4 * one)": .5, "powf(3 * one, 2.5f)": 3**2.5, "tanhf(one)": math.tanh(1),
                 "erff(one)": math.erf(1), "erfinvf(erff(one / 2))": .5, "atan2f(one, -one)": .75 * math.pi,
                 "fmodf(7.5f * one, 2)": 1.5, "ldexpf(one, 3 * unit)": 8, "sinpif(one / 6)": .5, "cospif(one / 2)": 0,
                 "rintf(2.5f * one)": 2, "roundf(2.5f * one)": 3, "copysignf(2, -one)": -2, "fabsf(-one)": 1,
                 "fmaxf(one, nanf(\"\") * one)": 1, "isnan(sqrtf(-one))": 1, "isinf(1 / (one - 1))": 1,
                 "__saturatef(3 * one)": 1, "normcdff(one - 1)": .5, "sin(double(one))": math.sin(1)}
        for (expression, wanted), found in zip(cases.items(), self.each("float", *cases), strict=True):
            self.assertAlmostEqual(found, wanted, delta=2e-7 * max(abs(wanted), 1), msg=expression)

    def test_formats_round_as_they_should(self):
        cases = {"float(__half(one + 0x1p-11f))": 1, "float(__half(one + 0x1.8p-10f))": 1 + 2**-9,
                 "float(__float2half_ru(one + 0x1p-20f))": 1 + 2**-10, "float(__half(one * 0x1p-24f))": 2**-24,
                 "float(__half(70000 * one))": math.inf, "float(__nv_bfloat16(one + 0x1.8p-7f))": 1 + 2**-6,
                 "float(__hfma(__half(one * 3), __half(2), __half(0.5f)))": 6.5,
                 "__high2float(__hmul2(__floats2half2_rn(one, 3 * one), __floats2half2_rn(2, 4)))": 12,
                 "float(__hadd(__nv_bfloat16(256 * one), __nv_bfloat16(1)))": 256,
                 "float(__nv_fp8_e4m3(3.3f * one))": 3.25, "float(__nv_fp8_e4m3(1000 * one))": 448,
                 "float(__nv_fp8_e5m2(3.3f * one))": 3.5, "__fadd_ru(one, 0x1p-30f)": 1 + 2**-23,
                 "__fadd_rd(one, -0x1p-30f)": 1 - 2**-24, "one + 0x1p-30f": 1, "one + 0x1p-30": 1 + 2**-30,
                 "fmaf(one + 0x1p-12f, one + 0x1p-12f, -1)": 2**-11 + 2**-24,
                 "__float2int_rn(3.5f * one)": 4, "int(-2.7f * one)": -2, "int(1e20f * one)": 2**31 - 1}
        self.assertEqual(dict(zip(cases, self.each("double", *cases))), cases)

    def test_integer_instructions(self):
        def ptx(text, *operands):
            inputs = ", ".join(f'"r"({operand}u * unit)' for operand in operands)
            return f'[&] {{ unsigned r; asm("{text}" : "=r"(r) : {inputs}); return r; }}()'

        cases = {ptx("prmt.b32 %0, %1, %2, 0x9740;", 0x8233_8144, 0x5566_7788): 0xFF55_8844,
                 ptx("lop3.b32 %0, %1, %2, %3, 0xEA;", 0b1100, 0b1010, 0b0001): 0b1001,
                 ptx("bfe.s32 %0, %1, 4, 4;", 0x90): 2**32 - 7, ptx("bfi.b32 %0, %1, %2, 8, 4;", 0x15, 0xFFFF): 0xF5FF,
                 ptx("shf.l.wrap.b32 %0, %1, %2, 36;", 0xF000_0000, 1): 0x1F, ptx("bfind.u32 %0, %1;", 40): 5,
                 ptx("{ .reg .u32 t; add.cc.u32 t, %1, %1; addc.u32 %0, %2, 0; }", 0x8000_0000, 5): 6,
                 ptx("{ .reg .f32 t; cvt.rn.f32.u32 t, %1; mul.f32 t, t, 0f40200000; cvt.rzi.u32.f32 %0, t; }", 3): 7,
                 "__dp4a(int(0xFF020304 * unit), 0x05010101, 10)": 14, "__vaddus4(0xFF01 * unit, 0x0202)": 0xFF03,
                 "__vsubss4(0x80 * unit, 1)": 0x80, "__mul24(0x1000002 * unit, 3)": 6, "__brev(unit)": 2**31,
                 "__fns(0b10110 * unit, 0, 2)": 2}
        self.assertEqual(dict(zip(cases, self.each("unsigned", *cases))), cases)

    def test_atomics(self):
        values = whole_numbers(256, 1, -50, 50)
        out = self.computes("""
            __global__ void k(int* out, const int* in) {
              __shared__ int count;
              if (threadIdx.x == 0) count = 0;
              __syncthreads();
              const int value = in[blockIdx.x * 128 + threadIdx.x];
              atomicAdd(&count, value > 0);
              atomicAdd(out, value), atomicMin(out + 1, value), atomicMax(out + 2, value), atomicXor(out + 3, 1 << (value & 7));
              atomicInc((unsigned*)out + 4, 99);
              for (int seen = 0, old; (old = atomicCAS(out + 5, seen, seen + 2)) != seen;) seen = old;
              __syncthreads();
              if (threadIdx.x == 0) atomicAdd(out + 6, count);
            }""", "k<<<2,128>>>", in_=(values, "i4"), out=([0] * 7, "i4"))
        parity = sum(1 << bit for bit in range(8) if sum(value & 7 == bit for value in values) % 2)
        self.assertEqual(out, [sum(values), min(values), max(values), parity, 56, 512, sum(v > 0 for v in values)])

    def test_a_pair_of_halves_is_added_to_as_two(self):
        self.assertEqual(self.computes("__global__ void k(__half2* out) { atomicAdd(out, __floats2half2_rn(1, 0.5f)); }",
                                       "k<<<2,32>>>", out=([0, 1], "f2")), [64, 33])

    def test_shuffles_votes_and_groups(self):
        values = whole_numbers(64, 2, 0, 9)
        out = self.computes("""
            __global__ void k(int* out, const int* in) {
              const int value = in[threadIdx.x];
              auto tile = cg::tiled_partition<16>(cg::this_thread_block());
              out += threadIdx.x * 6;
              out[0] = cg::inclusive_scan(tile, value);
              out[1] = __reduce_max_sync(~0u, value);
              out[2] = __syncthreads_count(value > 4);
              out[3] = __popc(__match_any_sync(~0u, value));
              out[4] = __shfl_up_sync(~0u, value, 1);
              out[5] = -1;
              if (value % 2) out[5] = cg::reduce(cg::coalesced_threads(), value, cg::plus<int>());
            }""", "k<<<1,64>>>", in_=(values, "i4"))
        for i, value in enumerate(values):
            warp = values[i // 32 * 32:][:32]
            self.assertEqual(out[6 * i:][:6], [
                sum(values[i // 16 * 16:i + 1]), max(warp), sum(v > 4 for v in values), warp.count(value),
                values[i - 1] if i % 32 else value, sum(v for v in warp if v % 2) if value % 2 else -1])

    def test_a_warp_may_spin_on_a_flag_that_a_later_one_sets(self):
        report, out = self.run_kernel("""
            __global__ void k(int* out) {
              if (threadIdx.x == 32) atomicExch(out, 7);
              if (threadIdx.x == 0) { while (atomicAdd(out, 0) == 0) {} out[1] = 8; }
            }""", "k<<<1,64>>>", out=([0, 0], "i4"))
        self.assertEqual((report["stopped"], out), (None, [7, 8]))

    def test_each_thread_changes_its_own_copy_of_a_parameter(self):
        self.assertEqual(self.computes("""
            struct Pair { int v[2]; };
            __global__ void k(int* out, Pair pair) { pair.v[threadIdx.x % 2] += threadIdx.x; out[threadIdx.x] = pair.v[0] + pair.v[1]; }
            """, "k<<<1,4>>>(pair.v[0]=10, pair.v[1]=20)"), [30, 31, 32, 33])


class Matrices(RunTest):
    def test_wmma_in_each_shape(self):
        for m, n, k, kind, file in [(16, 16, 16, "half", "f2"), (32, 8, 16, "half", "f2"),
                                    (8, 32, 16, "__nv_bfloat16", "f4"), (16, 16, 8, "precision::tf32", "f4")]:
            a, b = whole_numbers(m * k, 3), whole_numbers(n * k, 4)
            element = "float" if k == 8 else kind
            with self.subTest(kind, m=m):
                self.assertEqual(self.computes(f"""
                    using namespace nvcuda::wmma;
                    __global__ void k(float* out, const {element}* a, const {element}* b) {{
                      fragment<matrix_a, {m}, {n}, {k}, {kind}, row_major> left;
                      fragment<matrix_b, {m}, {n}, {k}, {kind}, col_major> right;
                      fragment<accumulator, {m}, {n}, {k}, float> sum;
                      fill_fragment(sum, 1);
                      load_matrix_sync(left, a, {k}), load_matrix_sync(right, b, {k});
                      mma_sync(sum, left, right, sum);
                      for (float& each : sum.x) each *= 2;
                      store_matrix_sync(out, sum, {n}, mem_row_major);
                    }}""", "k<<<1,32>>>", a=(a, file), b=(b, file)), [2 * (x + 1) for x in product(a, b, m, n, k)])

    def test_mma_fed_by_asynchronous_copies_and_ldmatrix(self):
        a, b = whole_numbers(256, 5), whole_numbers(128, 6)  # b is 16 by 8
        self.assertEqual(self.computes("""
            __global__ void k(float* out, const half* a, const half* b) {
              __shared__ alignas(16) half left[256], right[128];
              const int lane = threadIdx.x;
              __pipeline_memcpy_async(left + 8 * lane, a + 8 * lane, 16);
              __pipeline_memcpy_async(right + 4 * lane, b + 4 * lane, 8);
              __pipeline_commit(), __pipeline_wait_prior(0), __syncwarp();
              unsigned x[4], y[2];
              float d[4] = {};
              asm("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                  : "r"(unsigned(__cvta_generic_to_shared(left + lane % 16 * 16 + lane / 16 * 8))));
              asm("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];" : "=r"(y[0]), "=r"(y[1])
                  : "r"(unsigned(__cvta_generic_to_shared(right + lane % 16 * 8))));
              asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                  : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
              for (int i = 0; i < 4; ++i) out[(lane / 4 + i / 2 * 8) * 8 + lane % 4 * 2 + i % 2] = d[i];
            }""", "k<<<1,32>>>", a=(a, "f2"), b=(b, "f2")), product(a, [b[x * 8 + j] for j in range(8) for x in range(16)], 16, 8, 16))

    TENSOR = """
        void describe(CUtensorMap* map, void* data, unsigned rows, unsigned box_rows) {
          cuuint64_t sizes[] = {64, rows}, strides[] = {128};
          cuuint32_t box[] = {64, box_rows}, steps[] = {1, 1};
          cuTensorMapEncodeTiled(map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, data, sizes, strides, box, steps,
                                 CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                 CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
        }
        __device__ unsigned shared(const void* at) { return __cvta_generic_to_shared(at); }
        __device__ void fetch(half* to, const CUtensorMap* map, unsigned bytes, uint64_t* barrier) {
          if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" :: "r"(shared(barrier)));
          __syncthreads();
          if (threadIdx.x == 0)
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%2], %3;"
                         "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0, 0}], [%2];"
                         :: "r"(shared(to)), "l"(map), "r"(shared(barrier)), "r"(bytes) : "memory");
          asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" :: "r"(shared(barrier)) : "memory");
        }"""

    def test_a_tensor_copy_swizzles_and_fills_what_is_outside_with_zeros(self):
        values = list(range(1, 385))
        out = self.computes(self.TENSOR + """
            __global__ void k(half* out, const __grid_constant__ CUtensorMap in) {
              __shared__ alignas(1024) half tile[512];
              __shared__ uint64_t barrier;
              fetch(tile, &in, sizeof tile, &barrier);
              out[threadIdx.x] = tile[threadIdx.x];
            }
            void go(half* out, half* in) { CUtensorMap map; describe(&map, in, 6, 8); k<<<1, 512>>>(out, map); }
            """, None, "--arch", "sm_90", in_=(values, "f2"))
        self.assertEqual(out, [(values + [0] * 128)[i ^ (i // 64 * 8)] for i in range(512)])

    def test_wgmma_reads_what_a_tensor_copy_swizzled(self):
        a, b = whole_numbers(64 * 64, 7), whole_numbers(8 * 64, 8)
        self.assertEqual(self.computes(self.TENSOR + """
            __global__ void k(float* out, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b) {
              __shared__ alignas(1024) half left[64 * 64], right[8 * 64];
              __shared__ uint64_t barriers[2];
              fetch(left, &a, sizeof left, barriers), fetch(right, &b, sizeof right, barriers + 1);
              const auto described = [](half* at) { return shared(at) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62; };
              float d[4] = {9, 9, 9, 9};
              asm volatile("wgmma.fence.sync.aligned;");
              for (int k = 0; k < 64; k += 16)
                asm volatile("{ .reg .pred p; setp.ne.b32 p, %6, 0; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, p, 1, -1, 0, 0; }"
                             : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(described(left + k)), "l"(described(right + k)), "r"(k));
              asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
              const int lane = threadIdx.x % 32;
              for (int i = 0; i < 4; ++i) out[(threadIdx.x / 32 * 16 + lane / 4 + i / 2 * 8) * 8 + lane % 4 * 2 + i % 2] = d[i];
            }
            void go(float* out, half* a, half* b) {
              CUtensorMap left, right;
              describe(&left, a, 64, 64), describe(&right, b, 8, 8);
              k<<<1, 128>>>(out, left, right);
            }""", None, "--arch", "sm_90a", a=(a, "f2"), b=(b, "f2")), [-x for x in product(a, b, 64, 8, 64)])


class Checks(RunTest):
    GATHER = "__global__ void k(float* out, const float* in, const int* at) { out[threadIdx.x] = in[at[threadIdx.x]]; }"

    def rules(self, report):
        return [f["rule"] for f in report["findings"] if f["severity"] != "hint"]

    def test_an_index_from_the_data_is_judged(self):
        report, out = self.run_kernel(self.GATHER, "k<<<1,4>>>", in_=[1, 2, 3], at=([2, 0, 1, 1], "i4"))
        self.assertEqual((self.rules(report), out), ([], [3, 1, 2, 2]))
        for stray in [7, -1, 2**31 - 1]:
            report, _ = self.run_kernel(self.GATHER, "k<<<1,4>>>", status=1, in_=[1, 2, 3], at=([2, stray, 1, 1], "i4"))
            self.assertEqual(self.rules(report), ["out-of-bounds"])
            self.assertIn(f"index {stray} of `in`", report["findings"][0]["message"])

    def test_a_scatter_races_only_if_its_indices_repeat(self):
        source = "__global__ void k(float* out, const int* at) { const int i = blockIdx.x * 32 + threadIdx.x; out[at[i]] = i; }"
        self.assertEqual(self.rules(self.run_kernel(source, "k<<<40,32>>>", at=(list(range(1280)), "i4"))[0]), [])
        report, _ = self.run_kernel(source, "k<<<40,32>>>", status=1, at=([*range(1279), 700], "i4"))
        self.assertEqual(self.rules(report), ["global-race"])

    def test_a_wild_pointer_is_a_finding(self):
        report, _ = self.run_kernel("__global__ void k(int* out, long at) { *(int*)at = 1; *out = 2; }", "k<<<1,1>>>(at=4096)", status=1)
        self.assertEqual(self.rules(report), ["out-of-bounds"])

    def test_an_output_that_is_read_before_it_is_written(self):
        report, _ = self.run_kernel("__global__ void k(float* out) { out[threadIdx.x] += 1; }", "k<<<1,32>>>", status=1)
        self.assertEqual(self.rules(report), ["uninitialized-read"])

    def test_printf_and_assert(self):
        source = r"""__global__ void k(int* out, float x) {
              printf("%d: %5.2f %s %c%% %llx %u\n", threadIdx.x, x, "of", 'z', 1ull << 40, -1);
              assert(threadIdx.x < 1);
              out[0] = 1;
            }"""
        report, = self.run_kernel(source, "k<<<1,2>>>(x=2.5)", status=1)
        self.assertEqual(report["output"], "".join(f"{i}:  2.50 of z% 10000000000 4294967295\n" for i in range(2)))
        self.assertEqual([(f["rule"], f["line"]) for f in report["findings"]], [("failed-assertion", 3)])
        self.assertFalse((self.folder / "saved-out.npy").exists())

    def test_printed_text_cannot_drive_the_terminal(self):
        path = self.write("k.cu", r'__global__ void k() { printf("\033[2Jhi\n"); }')
        self.assertIn("<U+001B>[2Jhi\n", self.output("run", path, "--launch", "k<<<1,1>>>"))


class BadInput(RunTest):
    def refusal(self, *arguments, source=SCALE, launch=SCALE_100):
        kept = self.write("out.npy", "kept")
        process = self.start("run", self.write("k.cu", source), "--launch", launch, "--save", "out=out.npy", *arguments)
        message = self.finish(process, 2)[1]
        self.assertEqual(kept.read_text(), "kept")
        return message

    def test_files_that_do_not_fit_name_their_parameter(self):
        whole = npy.encode([1] * 100)
        for content, cause in [(npy.encode([1] * 100, "f8"), "holds float64, but the kernel takes float32"),
                               (npy.encode([1] * 50), "has 50 elements, but this launch uses 100"),
                               (whole[:-4], "its shape needs 400"), (whole[:20], "cut short"), (b"", "not a .npy"),
                               (b"PK\3\4" + whole, ".npz"), (whole.replace(b"<f4", b"<U1"), "no type of number"),
                               (npy.encode([1], shape=(2**40, 2**40)), "too large")]:
            with self.subTest(cause):
                self.write("in.npy", content)
                message = self.refusal("--buffer", "in=in.npy")
                self.assertIn("'in'", message)
                self.assertIn(cause, message)

    def test_what_is_missing_or_unknown_is_named(self):
        self.write("in.npy", npy.encode([1] * 100))
        self.assertIn("uses 'in', which has no buffer", self.refusal())
        self.assertIn("'in' cannot be read", self.refusal("--buffer", "in=none.npy"))
        self.assertIn("no buffer 'inn'; it has out, in", self.refusal("--buffer", "inn=in.npy"))
        self.assertIn("needs a value for 'factor'", self.refusal("--buffer", "in=in.npy", launch="scale<<<2,64>>>(n=100)"))
        self.assertIn("'n' of kernel 'scale' takes a whole number", self.refusal(launch="scale<<<2,64>>>(n=1.5)"))

    def test_every_way_to_save_an_array_reads_alike(self):
        values = list(range(100))
        by_columns = [row * 20 + column for column in range(20) for row in range(5)]
        for content in [npy.encode(values), npy.encode(values, order=">"), npy.encode(values, version=2),
                        npy.encode(by_columns, shape=(5, 20), fortran=True)]:
            self.write("in.npy", content)
            self.output("run", self.write("k.cu", SCALE), "--launch", SCALE_100, "--buffer", "in=in.npy", "--save", "out=out.npy")
            self.assertEqual(npy.decode((self.folder / "out.npy").read_bytes()), ([x / 2 for x in values], "f4", (100,)))

    def test_bfloat16_goes_as_its_bits_or_as_float32(self):
        source = HEADERS + "__global__ void k(__nv_bfloat16* out) { *out = *out * *out; }"
        bits = [struct.unpack("<HH", struct.pack("<f", x))[1] for x in (3, 9)]
        self.assertEqual(self.run_kernel(source, "k<<<1,1>>>", out=(bits[:1], "u2"))[1], bits[1:])
        self.assertEqual(self.run_kernel(source, "k<<<1,1>>>", out=[3])[1], [9])

    def test_an_endless_kernel_stops_at_a_stated_limit(self):
        self.write(".warpsight.toml", "[limits]\nrun_block_steps = 100000\n")
        message = self.refusal(source="__global__ void k(volatile int* out) {\n*out = 0;\nwhile (*out == 0) {}\n}", launch="k<<<1,1>>>")
        self.assertIn("within 100000 steps, at k.cu:3; the setting is limits.run_block_steps", message)

    def test_what_cannot_be_computed_is_named(self):
        source = "__global__ void k(float* out, cudaTextureObject_t image) { *out = tex1Dfetch<float>(image, 0); }"
        self.assertIn("textures and surfaces cannot be run", self.refusal(source=source, launch="k<<<1,1>>>(image=1)"))
