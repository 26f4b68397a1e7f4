#!/usr/bin/env python3
"""Holds what Warpsight saw of some kernels to nvcc's PTX, by source line.

Every load, store, atomic and barrier in a kernel's PTX needs a counterpart of its kind on a line of
its inlining chain, or else a gap. Parameters and private memory are left out, since only ptxas
decides which of them are memory. nvcc gives some accesses no line, and moves some loads down to their
first use; those are counted apart. The kernels are the first instantiation of each definition.
"""
import argparse
import json
import re
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from projects import DEFAULT_PROGRAM

Line = tuple[Path, int]
Operation = tuple[str, frozenset[Line]]

KINDS = {"ld": "load", "ldu": "load", "tex": "load", "ldmatrix": "load", "suld": "load", "st": "store",
         "stmatrix": "store", "sust": "store", "atom": "atomic", "red": "atomic", "bar": "barrier",
         "barrier": "barrier"}
UNSEEN_CODE = {"unknown_instruction", "unknown_ptx", "unseen_call", "stub", "inactive_code", "step_limit"}
FURTHEST_MOVE = 4  # lines
STATES = ["matched", "moved", "without a line", "under a gap", "lost"]


def state_of(kind: str, chain: frozenset[Line], seen: dict[str, set[Line]], has_unseen_code: bool) -> str:
    above = {(path, line - up) for path, line in chain for up in range(FURTHEST_MOVE + 1)}
    holds = [chain & seen[kind], kind == "load" and above & seen[kind], not any(line for _, line in chain),
             has_unseen_code or chain & seen["gap"], True]
    return next(state for state, held in zip(STATES, holds) if held)


def ptx_operations(ptx: str) -> dict[str, set[Operation]]:
    """By kernel's symbol."""
    files = {number: Path(name).resolve() for number, name in re.findall(r'\.file\s+(\d+) "([^"]*)"', ptx)}
    kernels: dict[str, set[Operation]] = {}
    for symbol, body in re.findall(r"(?ms)\.entry (\S+?)\((.*?)^}", ptx):
        operations = kernels.setdefault(symbol, set())
        chains: defaultdict[tuple[str, ...], frozenset[Line]] = defaultdict(frozenset)
        chain: frozenset[Line] = frozenset()
        for text in body.splitlines():
            if at := re.match(r"\s*\.loc\s+(\d+) (\d+) (\d+)(?:.*inlined_at (\d+) (\d+) (\d+))?", text):
                chain = chains[at.group(4, 5, 6)] | {(files[at[1]], int(at[2]))}
                chains[at.group(1, 2, 3)] = chain
            elif (step := re.match(r"\s*(?:@\S+ )?(\w+)\.(\S+)", text)) and step[1] in KINDS:
                if not re.search(r"param|local", step[2]):
                    operations.add((KINDS[step[1]], chain))
    return kernels


def seen_lines(kernel: dict[str, Any]) -> defaultdict[str, set[Line]]:
    """By kind of operation, and under "gap"."""
    def line(place: dict[str, Any]) -> Line:
        return Path(place["file"]).resolve(), place["line"]

    seen: defaultdict[str, set[Line]] = defaultdict(set)
    seen["gap"] = {line(gap) for gap in kernel["gaps"]}
    for launch in kernel["launches"]:
        seen["barrier"] |= {line(entry) for entry in launch["mix"] if entry["kind"] == "waiting"}
        for access in launch["accesses"]:
            for place in [access, *access["frames"]]:
                seen[access["kind"]] |= {(line(place)[0], n) for n in range(place["line"], place["end_line"] + 1)}
    return seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--program", type=Path, default=DEFAULT_PROGRAM)
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--flags", default="", help="for both: --flags=-ICommon")
    options = parser.parse_args()

    counts: Counter[str] = Counter()
    for file in options.files:
        flags = ["--arch", "sm_80", *shlex.split(options.flags)]
        built = subprocess.run([options.nvcc, "-ptx", "-lineinfo", "-o", "/dev/stdout", "-arch", *flags[1:], file],
                               capture_output=True, text=True)
        if built.returncode != 0:
            print(f"{file}: nvcc failed", file=sys.stderr)
            continue
        command = [str(options.program), "check", file, "--format", "json", "--fail-on", "never", *flags]
        kernels = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["kernels"]
        operations = ptx_operations(built.stdout)
        for kernel in {(k["file"], k["line"]): k for k in reversed(kernels) if k["launches"]}.values():
            if kernel["symbol"] not in operations:
                continue
            counts["kernels"] += 1
            seen = seen_lines(kernel)
            whole = kernel["status"] == "skipped" or any(gap["kind"] in UNSEEN_CODE for gap in kernel["gaps"])
            for kind, chain in operations[kernel["symbol"]]:
                state = state_of(kind, chain, seen, whole)
                counts[state] += 1
                if state == "lost":
                    print(f"{kernel['name']}: {kind} at " + ", ".join(f"{path.name}:{line}" for path, line in chain))
    print(f"{counts['kernels']} kernels: " + ", ".join(f"{counts[s]} {s}" for s in STATES))


if __name__ == "__main__":
    main()
