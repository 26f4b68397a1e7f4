#!/usr/bin/env python3
"""Gives each witness of a report back as --launch, and prints those that do not reproduce their finding.

Run it in the folder where `warpsight check --format json` wrote the report, with the same flags.
A witness is tried on its finding's own file first. Those that need another, as a template in a
header may, are then tried together on all the report's files.
"""
import argparse
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from projects import DEFAULT_PROGRAM

Finding = dict[str, Any]


def not_reproduced(program: Path, files: list[str], findings: list[Finding], flags: list[str]) -> list[Finding]:
    launches = [f"--launch={finding['witness']}" for finding in findings]
    done = subprocess.run([str(program), "check", *files, *flags, "--format", "json", *launches], capture_output=True, check=False)
    found = {(other["rule"], place["file"], place["line"])
             for other in json.loads(done.stdout or '{"findings": []}')["findings"] for place in [other, *other["related"]]}
    return [finding for finding in findings if (finding["rule"], finding["file"], finding["line"]) not in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("--program", type=Path, default=DEFAULT_PROGRAM)
    options, flags = parser.parse_known_args()

    report = json.loads(options.report.read_text())
    findings = [finding for finding in report["findings"] if finding["witness"]]
    units = {file["file"]: file["unit"] for file in report["files"]}

    def fails_alone(finding: Finding) -> bool:
        return bool(not_reproduced(options.program, [units.get(finding["file"], finding["file"])], [finding], flags))

    with ThreadPoolExecutor(2) as pool:
        left = [finding for finding, fails in zip(findings, pool.map(fails_alone, findings)) if fails]
    if left:
        left = not_reproduced(options.program, list(units), left, flags)
    for finding in left:
        print(f"{finding['file']}:{finding['line']}: {finding['rule']}: {finding['witness']}")
    print(f"{len(findings) - len(left)} of {len(findings)} witnesses reproduce their finding")


if __name__ == "__main__":
    main()
