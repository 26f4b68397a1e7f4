#!/usr/bin/env python3
"""Fits the constants of the time model to measured times, and prints how well it then predicts.

Each table has the columns group, repo, commit, path, gpu, launch and time_us, and may have flags,
argv, delete and hardware counters. A row's source is read from TREES/OWNER+NAME@COMMIT. Every third
group is held out of the fit; in a table of whole programs, every third program is.
"""
import argparse
import csv
import hashlib
import itertools
import math
import re
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from projects import DEFAULT_PROGRAM

TOOL = DEFAULT_PROGRAM.parent / "tests/bench/calibrate"
OWN_ERROR = 0.7  # as in speedup.cpp
FIGURES = ("ns", "low_ns", "high_ns", "instructions", "dram_bytes", "shared_load_wavefronts", "registers", "score")


@dataclass
class Row:
    table: str
    cells: dict[str, str]
    held_out: bool
    record: Path
    predicted: dict[str, float] = field(default_factory=dict)
    limits: str = ""

    @property
    def ns(self) -> float:
        return float(self.cells["time_us"]) * 1000


def read_rows(table: Path, records: Path, every: int) -> list[Row]:
    with table.open(newline="") as file:
        lines = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    column = "path" if "argv" in lines[0] else "group"
    held_out = sorted({cells[column] for cells in lines})[1::3]
    return [Row(table.stem, cells, cells[column] in held_out, records / hashlib.sha256(repr(cells).encode()).hexdigest()[:16])
            for cells in lines[::every if len(lines) > 500 else 1]]


def record(row: Row, trees: Path) -> None:
    cells = row.cells
    folder = trees / f"{cells['repo'].replace('/', '+')}@{cells['commit']}"
    source = folder / cells["path"]
    if cells.get("delete"):
        text = re.sub(cells["delete"].encode(), b"", source.read_bytes())
        source = row.record.with_suffix(".cu")
        source.write_bytes(text)
    flags = [f"-I{folder / flag[2:]}" if flag.startswith("-I") else flag for flag in cells.get("flags", "").split()]
    flags += ["--argv=" + cells["argv"]] if "argv" in cells else []
    subprocess.run([TOOL, "record", row.record, source, cells["gpu"], cells["launch"], *flags], check=False)


def ranks(values: list[float]) -> list[float]:
    ordered = sorted(values)
    return [ordered.index(value) + (ordered.count(value) - 1) / 2 for value in values]


def off_by(a: float, b: float) -> float:
    return max(a, b, 1) / max(min(a, b), 1) - 1


def group_figures(rows: list[Row]) -> tuple[float, float, float]:
    predicted, measured = [row.predicted["ns"] for row in rows], [row.ns for row in rows]
    shortlist = sorted(rows, key=lambda row: (row.predicted["ns"], -row.ns))[:max(1, len(rows) // 15)]
    return (statistics.median(map(off_by, predicted, measured)),
            statistics.correlation(ranks(predicted), ranks(measured)) if len(set(predicted)) > 1 else 0,
            min(row.ns for row in shortlist) / min(measured))


def grouped(rows: list[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def summary(rows: list[Row]) -> str:
    figures = [group_figures(group) for group in grouped(rows, lambda row: row.cells["group"]).values() if len(group) > 2]
    error, rank, pick = map(statistics.median, zip(*figures))
    inside = statistics.mean(row.predicted["low_ns"] <= row.ns <= row.predicted["high_ns"] for row in rows)
    width = statistics.median(row.predicted["high_ns"] / row.predicted["low_ns"] for row in rows)
    return f"{len(rows)} rows, error {error:.2f}, rank {rank:.3f}, pick {pick:.2f}, in range {inside:.0%}, high/low {width:.2f}"


def speedups_in_range(rows: list[Row]) -> float:
    """How often the range that `compare` gives holds the measured ratio of two rows of a group."""
    hits = []
    for group in grouped(rows, lambda row: row.cells["group"]).values():
        for a, b in itertools.combinations(group, 2):
            reach = OWN_ERROR * math.hypot(*(math.log(row.predicted["ns"] / row.predicted["low_ns"]) for row in (a, b)))
            hits.append(abs(math.log(a.predicted["ns"] / b.predicted["ns"] * b.ns / a.ns)) <= reach)
    return statistics.mean(hits)


def print_counters(rows: list[Row]) -> None:
    for row in rows:
        if row.cells.get("dram_read_sectors"):
            row.cells["dram_bytes"] = str(32 * (int(row.cells["dram_read_sectors"]) + int(row.cells["dram_write_sectors"])))
    for name in FIGURES[3:7]:
        errors = [off_by(row.predicted[name], float(row.cells[name])) for row in rows if row.cells.get(name)]
        if errors:
            print(f"  {name}: median error {statistics.median(errors):.0%}, within 5% on {statistics.mean(e <= 0.05 for e in errors):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, metavar="TABLE")
    parser.add_argument("--trees", type=Path, required=True)
    parser.add_argument("--records", type=Path, required=True, help="a folder that keeps each row's run")
    parser.add_argument("--rounds", type=int, default=0, help="of fitting; with 0 the present constants are judged")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth row of a long table")
    parser.add_argument("--show", default="\0", help="print each fitted row of the groups whose names hold this")
    options = parser.parse_args()

    options.records.mkdir(parents=True, exist_ok=True)
    asked = [row for table in options.tables for row in read_rows(table, options.records, options.every)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda row: record(row, options.trees), [row for row in asked if not row.record.exists()]))
    rows = [row for row in asked if row.record.exists()]
    tables = grouped(rows, lambda row: row.table)
    # Each table weighs the same.
    groups = list(grouped(rows, lambda row: row.cells["group"]))
    listing = "".join(f"{row.record} {groups.index(row.cells['group'])} {0 if row.held_out else 1 / len(tables[row.table])} {row.ns}\n"
                      for row in rows)
    constants, *lines = subprocess.run([TOOL, "fit", str(options.rounds)], input=listing, text=True, check=True,
                                       stdout=subprocess.PIPE).stdout.splitlines()
    for row, line in zip(rows, lines):
        row.predicted = dict(zip(FIGURES, map(float, line.split()[:len(FIGURES)])))
        row.limits = " ".join(line.split()[len(FIGURES):][:5])
        if options.show in row.cells["group"] and not row.held_out:
            print(f"{row.predicted['ns'] / row.ns:5.2f} {row.ns / 1000:9.1f} r{row.predicted['registers']:.0f} s{row.predicted['score']:.0f}",
                  row.cells["launch"], " ".join(re.findall(r"=(\d+)", row.cells.get("flags", ""))), row.limits)
    print(f"{len(rows)} of {len(asked)} rows predicted with", constants)
    for name, members in tables.items():
        print(f"{name}: {summary(members)}")
        print(f"  fitted: {summary([row for row in members if not row.held_out])}")
        print(f"  held out: {summary([row for row in members if row.held_out])}")
        print(f"  speed-ups in range: {speedups_in_range(members):.0%}")
        print_counters(members)


if __name__ == "__main__":
    main()
