"""Generates projects of two sizes, and compares the time and memory of checking them."""
import tempfile
from collections.abc import Callable
from pathlib import Path

from projects import Measurement, measure


def kernel(number: int, more_lines: int = 0) -> str:
    """No two are alike, so that nothing learnt of one serves for another."""
    body = "".join(f"  sum += in[cell + {32 * (line + 1)}] * {line}.5f;\n" for line in range(more_lines))
    return f"""\
__global__ void blur{number}(float* out, const float* in) {{
  __shared__ float tile[32][33];
  const int cell = blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x + {32 * number};
  tile[threadIdx.y][threadIdx.x] = in[cell];
  __syncthreads();
  float sum = tile[threadIdx.x][threadIdx.y];
{body}  out[cell] = sum;
}}
void run{number}(float* out, const float* in) {{ blur{number}<<<4096, dim3(32, 32)>>>(out, in); }}
"""


def conditional_updates(count: int, test: str) -> str:
    updates = "".join(f"  if ({test.format(line)}) blocks += {line + 1};\n" for line in range(count))
    return f"""\
__global__ void fill(float* out) {{ out[blockIdx.x * 256 + threadIdx.x] = 1; }}
void run(float* out, const int* flags, int blocks) {{
{updates}  fill<<<blocks, 256>>>(out);
}}
"""


def recursive_template(depth: int) -> str:
    return f"""\
template <int N>
__device__ float chain(const float* in) {{
  if constexpr (N == 0) return 0; else return chain<N - 1>(in) * 0.5f + in[256 * N];
}}
__global__ void deep(float* out, const float* in) {{ out[threadIdx.x] = chain<{depth}>(in + threadIdx.x); }}
void run(float* out, const float* in) {{ deep<<<1, 256>>>(out, in); }}
"""


def conflicting_kernels(count: int) -> list[str]:
    return ["".join(map(kernel, range(count))).replace("[33]", "[32]")]


# What grows, its smaller size, and the files of a project of a given size.
DIMENSIONS: list[tuple[str, int, Callable[[int], list[str]]]] = [
    ("files", 40, lambda count: [kernel(number) for number in range(count)]),
    ("kernels in a file", 200, lambda count: ["".join(map(kernel, range(count)))]),
    ("lines of kernel code", 500, lambda count: [kernel(0, count)]),
    ("lines of host code", 5000, lambda count: [
        kernel(0) + "".join(f"int host{line}(int n) {{ return n * {line} + 1; }}\n" for line in range(count))]),
    ("updates under flags", 100, lambda count: [conditional_updates(count, "flags[{}]")]),
    ("updates under tests of the value", 100, lambda count: [conditional_updates(count, "blocks % 7 == {}")]),
    ("levels of a template", 90, lambda count: [recursive_template(count)]),
]


def check_generated(program: Path, texts: list[str], flags: list[str]) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        def once() -> Measurement:
            for number, text in enumerate(texts):  # each time, as --fix rewrites them
                Path(folder, f"{number}.cu").write_text(text)
            return measure(program, Path(folder), ["--no-cache", *flags])

        result = min((once() for _ in range(3)), key=lambda run: run.seconds)
    if result.definitions["analyzed"] != sum(text.count("__global__") for text in texts):
        raise RuntimeError(f"not every generated kernel was analysed: {result.definitions}")
    return result
