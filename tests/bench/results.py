#!/usr/bin/env python3
"""Measures `run` and the `results` of `compare` on other people's kernels. Needs NumPy.

  references  runs corpus kernels, and holds them to NumPy
  mutants     changes one token of those kernels at a time, and compares each with its original
  ladders     compares the steps of three ladders of matrix multiplies with a naive one
  speed       times a comparison of two 256^3 multiplies against the same sums in C

FOLDER holds a checkout of each repository, as OWNER+NAME. Changed copies are written beside their
sources, and deleted afterwards.
"""
import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from projects import DEFAULT_PROGRAM
from result_cases import Arrays, Case, all_cases

SWAPS = {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=",
         "!=": "==", "+=": "-=", "-=": "+=", "*=": "+=", "&&": "||", "||": "&&", ">>": "<<", "<<": ">>", "&": "|",
         "x": "y", "y": "x", "fmaxf": "fminf", "expf": "exp2f", "threadIdx": "blockIdx", "blockDim": "gridDim"}
TOKEN = re.compile(r"//[^\n]*|/\*.*?\*/|#[^\n]*|\w+(?:\.\d*\w*)?|<<=|>>=|<<|>>|&&|\|\||\+\+|--|->|[-+*/%<>=!&]=?", re.S)

NAIVE = """
#include <cuda_bf16.h>
__global__ void naive(int M, int N, int K, const nv_bfloat16* A, const nv_bfloat16* B, nv_bfloat16* C) {
  const int m = blockIdx.y * 8 + threadIdx.y, n = blockIdx.x * 32 + threadIdx.x;
  if (m >= M || n >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += float(A[m * K + k]) * float(B[n * K + k]);
  C[INDEX] = sum;
}
void multiply(int M, int N, int K, nv_bfloat16* A, nv_bfloat16* B, nv_bfloat16* C) {
  naive<<<dim3((N + 31) / 32, (M + 7) / 8), dim3(32, 8)>>>(M, N, K, A, B, C);
}
"""

SUMS = """
#include <stdio.h>
#include <time.h>
float a[65536], b[65536], c[65536];
int main(void) {
  for (int i = 0; i < 65536; ++i) a[i] = i % 7, b[i] = i % 5;
  const clock_t start = clock();
  for (int version = 0; version < 2; ++version)
    for (int i = 0; i < 65536; ++i) {
      float sum = 0;
      for (int k = 0; k < 256; ++k) sum += a[i / 256 * 256 + k] * b[k * 256 + i % 256];
      c[i] += sum;
    }
  printf("%f %f", (double)(clock() - start) / CLOCKS_PER_SEC, c[1]);
}
"""


def answer(program: Path, folder: Path, *arguments: str) -> dict[str, Any]:
    done = subprocess.run([str(program), *arguments, "--format", "json"], cwd=folder, capture_output=True, text=True)
    report: dict[str, Any] = json.loads(done.stdout) if done.stdout else {"failure": done.stderr.strip()}
    return report


def checkout(trees: Path, repo: str) -> Path:
    return trees / repo.replace("/", "+")


def expected_of(case: Case) -> Arrays:
    return case.reference(**{name: data.astype(np.float64) if data.dtype.kind == "f" else data
                             for name, data in case.inputs.items()})


def trouble_with(program: Path, folder: Path, case: Case, path: str) -> str:
    """Empty if running it gives what the reference does."""
    expected = expected_of(case)
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in case.inputs.items():
            np.save(f"{scratch}/{name}.npy", data)
        report = answer(program, folder, "run", path, "--launch", case.launch, *case.flags,
                        *(f"--buffer={name}={scratch}/{name}.npy" for name in case.inputs),
                        *(f"--save={name}={scratch}/{name}.npy" for name in expected))
        if failure := report.get("failure") or report["stopped"]:
            return str(failure)
        for name, wanted in expected.items():
            found = np.load(f"{scratch}/{name}.npy").ravel()
            allowed = case.tolerance * (np.abs(wanted.ravel()) + np.abs(wanted).mean()) * (found.dtype.kind == "f")
            if found.size != wanted.size or not (np.abs(found.astype(np.float64) - wanted.ravel()) <= allowed).all():
                return f"{name} differs"
    return ""


def references(program: Path, trees: Path) -> None:
    matching = 0
    for case in (cases := all_cases()):
        trouble = trouble_with(program, checkout(trees, case.repo), case, case.path)
        matching += not trouble
        print(f"{case.kernel}: {trouble or 'matches'}", flush=True)
    print(f"{matching} of {len(cases)} match")


def changes_in(text: str, kernel: str) -> list[tuple[int, int, str]]:
    """Where a token of the kernel's body starts and ends, and what could take its place."""
    start = text.index("{", re.search(rf"__global__[^;{{]*\b{kernel.split('<')[0]}\(", text).end())  # type: ignore[union-attr]
    changes = []
    for token in TOKEN.finditer(text, start, text.index("\n}", start)):
        spaced = text[token.start() - 1] == text[token.end()] == " "
        if token[0] in SWAPS and (spaced or token[0].isalpha()):
            changes.append((*token.span(), SWAPS[token[0]]))
        elif number := re.fullmatch(r"(\d+)(\.\d*f?)?", token[0]):
            changes.append((*token.span(), f"{int(number[1]) + 1}{number[2] or ''}"))
    return changes


@contextmanager
def changed_copy(folder: Path, case: Case, text: str) -> Iterator[str]:
    main = (folder / case.path).with_name("changed_" + Path(case.path).name)
    copies = {main: text}
    if case.defined_in:
        name = Path(case.defined_in).name
        copies = {main: (folder / case.path).read_text().replace(name, "changed_" + name),
                  (folder / case.defined_in).with_name("changed_" + name): text}
    for path, content in copies.items():
        path.write_text(content)
    try:
        yield str(main.relative_to(folder))
    finally:
        for path in copies:
            path.unlink()


def mutants(program: Path, trees: Path, count: int = 100) -> None:
    chance = random.Random(15)
    cases = all_cases()
    states: Counter[str] = Counter()
    while (done := states.total()) < count:
        case = cases[done % len(cases)]
        folder = checkout(trees, case.repo)
        text = (folder / (case.defined_in or case.path)).read_text()
        start, end, new = chance.choice(changes_in(text, case.kernel))
        with changed_copy(folder, case, text[:start] + new + text[end:]) as path:
            compare = ["compare", case.path, path, "--kernel", case.kernel, *case.flags]
            results = answer(program, folder, *compare)["results"]
            if "compile" in (results["reason"] or ""):
                continue
            state = results["state"]
            if state == "unknown":
                stated = answer(program, folder, *compare, "--launch", case.launch)["results"]
                state = f"unknown, and {stated['state']} with a launch"
            if state.endswith(("same", "same with a launch")) and trouble_with(program, folder, case, path):
                state += " BUT WRONG"
        states[state] += 1
        line = (text[text.rfind("\n", 0, start):start] + f"«{text[start:end]}→{new}»" + text[end:text.index("\n", end)])
        if state != "different":
            print(f"{case.kernel}: {state}: {line.strip()}\n    {results['reason'] or ''}", flush=True)
    print(dict(states))


def ladders(program: Path, trees: Path) -> None:
    def compare(repo: str, before: str, kernel: str, after: str, others: list[str], *flags: str) -> None:
        for other in others:
            started = time.monotonic()
            report = answer(program, checkout(trees, repo), "compare", before, after, "--kernel", kernel,
                            "--after-kernel", other, *flags)
            results = report.get("results", {"state": report.get("failure"), "tested": []})
            detail = (results.get("witness") or {}).get("message") or results.get("reason") or ""
            print(f"{other}: {results['state']} at {len(results['tested'])} sizes, in "
                  f"{time.monotonic() - started:.1f} s {detail}", flush=True)

    compare("siboehm/SGEMM_CUDA", "src/runner.cu", "sgemm_naive", "src/runner.cu",
            ["sgemm_global_mem_coalesce", "sgemm_shared_mem_block", "sgemm1DBlocktiling",
             *(f"{name}<128,128,8,8,8>" for name in ["sgemm2DBlocktiling", "sgemmVectorize",
                                                     "sgemmResolveBankConflicts", "sgemmResolveBankExtraCol"]),
             "sgemmAutotuned", "sgemmWarptiling"], "-Isrc")
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as naive:
        naive.write(NAIVE)
        naive.flush()
        for version in ["v1", "v5", "v6"]:
            compare("gau-nernst/learn-cuda", naive.name, "naive", f"02b_matmul_sm80/matmul_{version}.cu",
                    [f"matmul_{version}_kernel"], "-DINDEX=m*N+n")
        compare("pranjalssh/fast.cu", naive.name, "naive", "matmul.cu", [f"matmulKernel{n}" for n in range(2, 8)],
                "-DINDEX=n*M+m", "--arch", "sm_90a")


def speed(program: Path, trees: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["cc", "-O2", "-x", "c", "-", "-o", f"{scratch}/sums"], input=SUMS, text=True, check=True)
        plain = min(float(subprocess.check_output(f"{scratch}/sums").split()[0]) for _ in range(3))
        kernels = checkout(trees, "siboehm/SGEMM_CUDA") / "src/kernels"
        for name in ["1_naive", "3_kernel_shared_mem_blocking"]:
            shutil.copy(kernels / f"{name}.cuh", f"{scratch}/{name}.cu")
        sizes = "(M=256, N=256, K=256, alpha=1.5, beta=0.5)"
        times = []
        for _ in range(3):
            started = time.monotonic()
            report = answer(program, Path(scratch), "compare", "1_naive.cu", "3_kernel_shared_mem_blocking.cu",
                            "--no-cache", "--no-toolkit",
                            "--launch", "sgemm_naive<<<(8,8),(32,32)>>>" + sizes,
                            "--after-launch", "sgemm_shared_mem_block<32><<<(8,8),1024>>>" + sizes)
            times.append(time.monotonic() - started)
    print(f"{report['results']['state']} in {min(times):.2f} s, which is {min(times) / plain:.0f} times the "
          f"{plain:.3f} s of both multiplies in C")


def main() -> None:
    measures = {each.__name__: each for each in (references, mutants, ladders, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("trees", metavar="FOLDER", type=Path)
    parser.add_argument("--program", type=Path, default=DEFAULT_PROGRAM)
    arguments = parser.parse_args()
    measures[arguments.measure](arguments.program.resolve(), arguments.trees.resolve())


if __name__ == "__main__":
    main()
