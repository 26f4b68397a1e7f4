#!/usr/bin/env python3
"""Gives each witness of a report back as --launch, and prints those that do not reproduce their finding.

Run it in the folder where `warpsight check --format json` wrote the report, with the same flags.
"""
import argparse
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from projects import DEFAULT_PROGRAM


def reproduces(program: Path, report: dict[str, Any], finding: dict[str, Any], flags: list[str]) -> bool:
    kernels = [k for k in report["kernels"] if k["name"] == finding["kernel"] and k["launches"]]
    places = {place["file"] for place in [finding, *finding["related"]]}
    launched_in = [launch["file"] for k in kernels for launch in k["launches"]]
    units = {file["file"]: file["unit"] for file in report["files"]}
    source = next((file for file in launched_in if file in places), launched_in[0])
    command = [str(program), "check", units.get(source, source), *flags, "--format", "json", "--launch", finding["witness"]]
    again = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout or '{"findings": []}')
    return any((place["file"], place["line"]) == (finding["file"], finding["line"])
               for other in again["findings"] if other["rule"] == finding["rule"] for place in [other, *other["related"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("--program", type=Path, default=DEFAULT_PROGRAM)
    options, flags = parser.parse_known_args()

    report = json.loads(options.report.read_text())
    findings = [finding for finding in report["findings"] if finding["witness"]]
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda finding: reproduces(options.program, report, finding, flags), findings))
    for finding, shown in zip(findings, outcomes):
        if not shown:
            print(f"{finding['file']}:{finding['line']}: {finding['rule']}: {finding['witness']}")
    print(f"{sum(outcomes)} of {len(findings)} witnesses reproduce their finding")


if __name__ == "__main__":
    main()
