#!/usr/bin/env python3
"""Checks whole projects cold, and prints for each its coverage, findings, time and peak memory.

Coverage counts kernel definitions. One has the status of its best instantiation; those analysed in
only some of their instantiations are also counted apart. Gaps count the kernels that have one of a
kind. Peak memory is that of the largest process. It fails if a kernel has a grade although one of its
gaps could hide a fault, or although the ends of its score's range earn different ones.
"""
import argparse
import json
import shlex
import subprocess
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DEFAULT_PROGRAM = Path(__file__).resolve().parents[2] / "build/warpsight"
STATUSES = ["analyzed", "partial", "skipped"]  # best first


@dataclass
class Measurement:
    name: str
    seconds: float = 0
    peak_bytes: int = 0
    failed_files: int = 0  # crashes and time-outs
    definitions: Counter[str] = field(default_factory=Counter)  # by status, and "mixed"
    findings: Counter[tuple[str, str]] = field(default_factory=Counter)  # by rule and severity
    kernels: Counter[str] = field(default_factory=Counter)  # "all", "with gaps", "graded", "unearned"
    gaps: Counter[str] = field(default_factory=Counter)  # kernels, by kind

    def add(self, other: "Measurement") -> None:
        self.kernels += other.kernels
        self.gaps += other.gaps
        self.seconds += other.seconds
        self.peak_bytes = max(self.peak_bytes, other.peak_bytes)
        self.failed_files += other.failed_files
        self.definitions += other.definitions
        self.findings += other.findings


def definition_statuses(report: dict[str, Any]) -> Counter[str]:
    statuses: defaultdict[tuple[str, int, int], set[str]] = defaultdict(set)
    for kernel in report["kernels"]:
        statuses[kernel["file"], kernel["line"], kernel["column"]].add(kernel["status"])
    counts = Counter(min(found, key=STATUSES.index) for found in statuses.values())
    counts["mixed"] = sum("analyzed" in found and len(found) > 1 for found in statuses.values())
    return counts


def has_unearned_grade(kernel: dict[str, Any]) -> bool:
    score = kernel["score"] or {}
    if not score.get("grade"):
        return False
    aspects = {aspect for gap in kernel["gaps"] for aspect in gap["affects"]}
    band = [min(max(score[end] - 45, 0) // 5, 9) for end in ("low", "high")]
    return bool(aspects & {"races", "bounds", "launches"}) or band[0] != band[1]


def count_kernels(kernels: list[dict[str, Any]]) -> Counter[str]:
    return Counter({
        "all": len(kernels),
        "with gaps": sum(bool(kernel["gaps"]) for kernel in kernels),
        "graded": sum(bool((kernel["score"] or {}).get("grade")) for kernel in kernels),
        "unearned": sum(map(has_unearned_grade, kernels)),
    })


def measure(program: Path, folder: Path, flags: list[str], save: Path | None = None) -> Measurement:
    command = [str(program), "check", "--format", "json", "--fail-on", "never", *flags]
    start = time.perf_counter()
    # A child of this process would start out with its memory as its peak; one of GNU time's does not.
    run = subprocess.run(["time", "--format=%M", *command], cwd=folder, capture_output=True)
    seconds = time.perf_counter() - start
    if run.returncode != 0:
        sys.exit(f"{folder}: the check failed: {run.stderr.decode()}")
    output = run.stdout
    if save:
        save.mkdir(parents=True, exist_ok=True)
        (save / f"{folder.name}.json").write_bytes(output)
    report = json.loads(output)
    return Measurement(
        name=folder.name,
        seconds=seconds,
        peak_bytes=int(run.stderr.splitlines()[-1]) * 1024,
        failed_files=len({file["unit"] for file in report["files"] if file["failure"]}),
        definitions=definition_statuses(report),
        kernels=count_kernels(report["kernels"]),
        gaps=Counter(kind for kernel in report["kernels"] for kind in {gap["kind"] for gap in kernel["gaps"]}),
        findings=Counter((finding["rule"], finding["severity"]) for finding in report["findings"]),
    )


def show(result: Measurement) -> None:
    counts = result.definitions
    total = sum(counts[status] for status in STATUSES)
    print(
        f"{result.name}: {counts['analyzed']} of {total} definitions analysed "
        f"({100 * counts['analyzed'] / max(total, 1):.1f}%; {counts['mixed']} in only some "
        f"instantiations), {counts['partial']} partial, "
        f"{counts['skipped']} skipped; {result.failed_files} files failed; "
        f"{result.seconds:.1f} s; peak {result.peak_bytes / 2**20:.0f} MiB"
    )
    print("  kernels: " + ", ".join(f"{count} {name}" for name, count in result.kernels.items()))
    print("  gaps: " + ", ".join(f"{count} {kind}" for kind, count in result.gaps.most_common()))
    for rule in sorted({rule for rule, _ in result.findings}):
        levels = ((result.findings[rule, level], level) for level in ("error", "warning", "hint"))
        print(f"  {rule:24}" + ", ".join(f"{count} {level}" for count, level in levels if count))
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", metavar="FOLDER[::ARGUMENTS]",
                        help="arguments are for that project's check, run in the folder: 'ggml::src -Iinclude'")
    parser.add_argument("--program", type=Path, default=DEFAULT_PROGRAM)
    parser.add_argument("--flags", default="", help="for every check: --flags=--no-toolkit")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="keep each JSON report here")
    options = parser.parse_args()

    total = Measurement("all")
    for project in options.projects:
        folder, _, arguments = project.partition("::")
        flags = ["--no-cache"] + shlex.split(arguments) + shlex.split(options.flags)
        result = measure(options.program.resolve(), Path(folder).resolve(), flags, options.save)
        show(result)
        total.add(result)
    if len(options.projects) > 1:
        show(total)
    if total.kernels["unearned"]:
        sys.exit("some kernels have a grade that one of their gaps could change")


if __name__ == "__main__":
    main()
