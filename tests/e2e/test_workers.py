"""A worker's death costs only its own file."""
import json
import os
import signal
import unittest

from harness import CONFLICT, ENDLESS, SANITIZED, ProjectTest, busy_worker, serious, wait_until_gone
from soak import soak


class Workers(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("a.cu", ENDLESS)
        self.write("b.cu", CONFLICT)

    def start_check(self):
        process = self.start("check", "--format", "json", "--jobs", "1")
        return process, busy_worker(process.pid)

    def assert_only_a_is_lost(self, report, reason):
        stuck, flip = report["kernels"]
        self.assertEqual((stuck["name"], stuck["line"], stuck["status"]), ("stuck", 1, "skipped"))
        self.assertIn(reason, stuck["reason"])
        self.assertEqual(flip["status"], "analyzed")
        self.assertEqual(serious(report), [("bank-conflict", 6)])

    def test_a_crash(self):
        process, worker = self.start_check()
        os.kill(worker, signal.SIGSEGV)
        self.assert_only_a_is_lost(json.loads(self.finish(process, 0)[0]), "crashed")

    def test_a_time_out_names_its_setting(self):
        self.write(".warpsight.toml", "limits.seconds = 5")
        self.assert_only_a_is_lost(self.check("--jobs", "1"), "limits.seconds")

    @unittest.skipIf(SANITIZED, "needs a cap on memory")
    def test_exhausted_memory_names_its_setting(self):
        self.write("a.cu", ENDLESS.replace("#if 0 L40\n#endif", "#define F(x) x\nint n = F(L40);"))
        self.write(".warpsight.toml", "limits.memory_bytes = 200_000_000")
        self.assert_only_a_is_lost(self.check("--jobs", "1"), "limits.memory_bytes")

    @unittest.skipIf(SANITIZED, "needs a cap on memory")
    def test_memory_is_named_whichever_allocation_fails(self):
        self.write("a.cu", "".join(f"__device__ int v{i}[] = {{{'1,' * 2000}}};\n" for i in range(1500)))
        for megabytes in [20, 45, 70, 95]:
            self.write(".warpsight.toml", f"limits.memory_bytes = {megabytes}_000_000")
            self.assertIn("limits.memory_bytes", self.check("a.cu")["files"][0]["failure"], megabytes)

    def test_a_file_runs_again_if_someone_else_killed_its_worker(self):
        process, worker = self.start_check()
        self.write("a.cu", ENDLESS.splitlines()[0])
        os.kill(worker, signal.SIGKILL)
        report = json.loads(self.finish(process, 0)[0])
        self.assertEqual([kernel["status"] for kernel in report["kernels"]], ["analyzed"] * 2)

    def test_no_worker_outlives_the_program(self):
        process, worker = self.start_check()
        process.kill()
        wait_until_gone(worker)

    def test_an_editor_session_survives_random_kills(self):
        (self.folder / "b.cu").unlink()
        self.assertGreater(soak(self.folder, self.environment, edits=150, seed=1), 5)

    @unittest.skipIf(SANITIZED, "needs a cap on memory")
    def test_findings_stand_if_verifying_a_fix_kills_the_worker(self):
        # Only the padded array sets off the runaway.
        runaway = "template <int n, class... T> struct Grow : Grow<n, T..., T..., int> {};\n"
        runaway += "template <> struct Grow<4096> {};\n"
        self.write("a.cu", runaway + CONFLICT.replace("[32][32];", "[32][32]; Grow<sizeof tile> grow;"))
        self.write(".warpsight.toml", "limits.memory_bytes = 300_000_000")
        (finding,) = [f for f in self.check("a.cu")["findings"] if f["rule"] == "bank-conflict"]
        self.assertEqual(finding["fixes"], [])
