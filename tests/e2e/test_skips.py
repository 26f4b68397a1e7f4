"""A test that did not run is named, and is a failure where none may be skipped."""
import os
import subprocess
import sys

from harness import ROOT, ProjectTest

LOG = """\
test_a (m.C.test_a) ... ok
test_b (m.C.test_b) ... skipped 'needs nvcc'
[ RUN      ] Gpu.Oracle
gpu_test.cpp:122: Skipped
no CUDA toolkit
[  SKIPPED ] Gpu.Oracle (0 ms)
    ok 1 - the report # SKIP needs chromium
ok 2 - the other
"""


class Skips(ProjectTest):
    def report(self, log, strict):
        return subprocess.run([sys.executable, ROOT / "tests/report_skips.py", self.write("log", log)], text=True,
                              capture_output=True, env=os.environ | {"WARPSIGHT_NO_SKIPS": strict})

    def test_each_runners_skips_are_listed(self):
        run = self.report(LOG, "")
        self.assertEqual(run.returncode, 0)
        self.assertEqual(run.stdout.splitlines()[2:], [
            "  test_b (m.C.test_b): needs nvcc", "  Gpu.Oracle: no CUDA toolkit", "  the report: needs chromium"])

    def test_only_the_shared_folder_may_be_missing_in_ci(self):
        self.assertEqual(self.report(LOG, "1").returncode, 1)
        self.assertEqual(self.report("test_c (m.C.test_c) ... skipped 'needs ../shared'\n", "1").returncode, 0)
