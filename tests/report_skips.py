#!/usr/bin/env python3
"""Lists the tests that a run of ctest skipped, from its log. ctest itself counts them as passed.

With WARPSIGHT_NO_SKIPS set, a skip is a failure, unless it lacks only the folder ../shared.
"""
import os
import re
import sys
from pathlib import Path

# How unittest, GoogleTest and node:test each say it.
SKIPS = re.compile(
    r"^(?P<python>.*) \.\.\. skipped ['\"](?P<python_why>.*)['\"]$"
    r"|^.*: Skipped\n(?P<cpp_why>.*)\n+\[  SKIPPED \] (?P<cpp>\S+)"
    r"|^ *ok \d+ - (?P<node>.*) # SKIP ?(?P<node_why>.*)$",
    re.MULTILINE,
)


def skips_in(log: str) -> list[tuple[str, str]]:
    """Each skipped test's name, and the reason."""
    return [(match[kind].strip(), match[f"{kind}_why"])
            for match in SKIPS.finditer(log) for kind in ("python", "cpp", "node") if match[kind] is not None]


def main() -> None:
    skips = skips_in(Path(sys.argv[1]).read_text(errors="replace"))
    if not skips:
        return
    print(f"\nSKIPPED: {len(skips)} tests did not run. `./dev oracles` installs what they need.")
    for name, why in skips:
        print(f"  {name}: {why}")
    if os.environ.get("WARPSIGHT_NO_SKIPS") and any("../shared" not in why for _, why in skips):
        sys.exit("WARPSIGHT_NO_SKIPS is set, so that is a failure.")


if __name__ == "__main__":
    main()
