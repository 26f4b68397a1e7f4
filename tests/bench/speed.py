#!/usr/bin/env python3
"""Prints the ratios of docs/performance.md, all from this one run. Needs nvcc and clangd-22."""
import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from editing import measure_editing
from projects import DEFAULT_PROGRAM, Measurement, measure
from projects import show as show_coverage
from scaling import DIMENSIONS, check_generated, conflicting_kernels

# Each project's folder in the corpus, and the arguments of its check.
CORPUS = {
    "code-samples": ["series/cuda-cpp"], "SGEMM_CUDA": [], "llm.c": [], "cuda-samples": ["Samples"],
    "causal-conv1d": ["csrc"], "ggml": ["src/ggml-cuda"], "keyhuntM1CPU": ["cuda"],
}
PARTS = ["cold", "editing", "corpus", "jobs", "scaling", "evaluator"]


def show(work: str, ours: float, theirs: float, unit: str, target: str) -> None:
    print(f"{work:58} {ours:9.1f} /{theirs:9.1f} {unit:3} = {ours / theirs:6.3f}   {target}", flush=True)


def milliseconds_of(command: list[str], folder: Path | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, cwd=folder)
    return 1000 * (time.perf_counter() - start)


def cold(program: Path, file: Path, flags: list[str], runs: int, target: float) -> None:
    """The two take turns, so that both meet the same load."""
    with tempfile.TemporaryDirectory() as scratch:
        check = [str(program), "check", str(file), "--arch", "sm_80", "--no-cache", "--fail-on", "never", *flags]
        nvcc = ["nvcc", "-c", str(file), "-arch=sm_80", "-o", f"{scratch}/out.o", *flags]
        times = [(milliseconds_of(check), milliseconds_of(nvcc)) for _ in range(runs)]
    ours, theirs = (statistics.median(column) for column in zip(*times))
    show(f"cold check of {file.name} / nvcc -c", ours, theirs, "ms", f"at most {target}")


def editing(program: Path, file: Path, flags: list[str], edits: int) -> None:
    toolkit = Path(shutil.which("nvcc") or "").resolve().parents[1]
    result = measure_editing(program, file, toolkit, edits, flags)
    ours = 1000 * result.seconds
    show(f"edit of {file.name} / clangd", ours, 1000 * result.clangd_seconds, "ms", "")
    show("  the same / clangd told not to wait", ours, 1000 * result.clangd_undelayed_seconds, "ms", "at most 0.8")
    show("  memory / clangd", result.kilobytes / 1024, result.clangd_kilobytes / 1024, "MiB", "at most 1.5")
    print(f"  slowest hover during an analysis: {1000 * result.hover_seconds:.1f} ms", flush=True)


def corpus(program: Path, earlier: Path | None, folder: Path) -> None:
    """The builds take turns, a project at a time."""
    first = Measurement("the corpus")
    again = before = 0.0
    for name, flags in CORPUS.items():
        first.add(measure(program, folder / name, flags))
        again += measure(program, folder / name, flags).seconds
        if earlier:
            before += milliseconds_of([str(earlier), "check", "--no-cache", "--format", "json", "--fail-on", "never",
                                       *flags], folder / name) / 1000
    show_coverage(first)
    if earlier:
        show("the corpus cold / the earlier build", first.seconds, before, "s", "at most 1.5")
    show("the corpus again / cold", again, first.seconds, "s", "at most 0.03")


def jobs(program: Path, folder: Path) -> None:
    times = [[measure(program, folder, ["--no-cache", "--jobs", count]).seconds for count in "12"] for _ in range(3)]
    one, two = (statistics.median(column) for column in zip(*times))
    show(f"{folder.name} with one job / two", one, two, "s", "at least 1.8")


def scaling(program: Path) -> None:
    fixing = ("kernels to fix", 10, conflicting_kernels), ["--fix", "--unsafe-fixes"]
    for (name, size, texts), flags in [*((dimension, []) for dimension in DIMENSIONS), fixing]:
        small, large = (check_generated(program, texts(count), flags) for count in (size, 10 * size))
        show(f"{10 * size} {name} / {size}", 1000 * large.seconds, 1000 * small.seconds, "ms", "at most 12")
        show("  memory", large.peak_bytes / 2**20, small.peak_bytes / 2**20, "MiB", "at most 12")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help=f"the folder that holds {', '.join(CORPUS)} and cutlass")
    parser.add_argument("samples", type=Path, help="Nsight Compute's extras/samples")
    parser.add_argument("--program", type=Path, default=DEFAULT_PROGRAM)
    parser.add_argument("--earlier", type=Path, help="another build, to time the corpus against")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    program, projects = options.program.resolve(), options.corpus.resolve()
    small = options.samples.resolve() / "sharedBankConflicts/sharedBankConflicts.cu"
    medium = projects / "llm.c/train_gpt2_fp32.cu"
    cute = projects / "cutlass/examples/cute/tutorial/sgemm_sm80.cu"
    cute_flags = [f"-I{projects}/cutlass/include", f"-I{projects}/cutlass/tools/util/include"]

    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        if "cold" in options.only:
            cold(program, small, [], 9, 0.08)
            cold(program, medium, [], 5, 0.2)
            cold(program, cute, cute_flags, 3, 0.25)
        if "editing" in options.only:
            editing(program, small, [], 25)
            editing(program, medium, [], 25)
            editing(program, cute, cute_flags, 3)
        if "corpus" in options.only:
            corpus(program, options.earlier and options.earlier.resolve(), projects)
        if "jobs" in options.only:
            jobs(program, projects / "llm.c")
        if "scaling" in options.only:
            scaling(program)
        if "evaluator" in options.only:
            subprocess.run([program.parent / "tests/bench/evaluator_speed"], check=True)


if __name__ == "__main__":
    main()
