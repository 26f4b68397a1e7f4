"""Sources, the profile store and baselines, when writing them goes wrong."""
import fcntl
import json
import os
import resource
import signal
import subprocess

from harness import CONFLICT, PATIENCE, PROGRAM, ProjectTest, kernel_summary

FIX = ["check", "--fix", "--no-cache"]
BASELINE = ["check", "--write-baseline", "known.json", "--no-cache"]


class Durability(ProjectTest):
    def setUp(self):
        super().setUp()
        self.source = self.write("k.cu", CONFLICT)
        self.output(*BASELINE)
        self.output("profile", "import", self.write("first.csv", kernel_summary("other", 9000, 1000)))
        rows = (kernel_summary(f"kernel_{n}", 1000 + n, 1).splitlines()[1] + "\n" for n in range(300))
        self.large = self.write("large.csv", kernel_summary("other", 1, 1) + "".join(rows))
        self.store = self.folder / ".warpsight/profiles.sqlite"

    def state(self):
        runs = self.output("profile", "show", "--format", "json")
        return self.source.read_bytes(), (self.folder / "known.json").read_bytes(), runs

    def run_until_byte(self, limit, arguments, killed):
        """A write past that byte of any file kills the program, or fails as on a full disk."""

        def restrict():
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)

        return subprocess.run(
            [PROGRAM, *arguments], cwd=self.folder, env=self.environment, preexec_fn=restrict, capture_output=True
        )

    def writes(self):
        """The last is cut short after it has changed the store's own pages."""
        load = ["profile", "import", self.large]
        return [(0, FIX), (100, FIX), (100, BASELINE), (100, load), (self.store.stat().st_size + 16384, load)]

    def test_a_later_fix_removes_what_a_killed_one_left_but_not_a_draft_in_use(self):
        self.run_until_byte(100, FIX, killed=True)
        self.assertEqual(len(list(self.folder.glob(".warpsight-fix-*"))), 1)
        self.source.write_text("")
        with self.write(".warpsight-fix-active", "").open() as active:
            fcntl.flock(active, fcntl.LOCK_EX)
            self.output(*FIX)
        self.assertEqual([path.name for path in self.folder.glob(".warpsight-fix-*")], [".warpsight-fix-active"])

    def test_a_full_disk_damages_nothing_and_leaves_nothing(self):
        before, names = self.state(), set(self.folder.rglob("*"))
        for limit, arguments in self.writes():
            run = self.run_until_byte(limit, arguments, killed=False)
            self.assertEqual(run.returncode, 2, arguments)
            self.assertRegex(run.stderr.decode(), "cannot (write|use)")
            self.assertEqual((self.state(), set(self.folder.rglob("*"))), (before, names))

    def test_a_kill_during_a_write_damages_nothing(self):
        os.link(self.source, self.folder.parent / "twin")
        before = self.state()
        for limit, arguments in self.writes():
            self.assertEqual(self.run_until_byte(limit, arguments, killed=True).returncode, -signal.SIGXFSZ, arguments)
            self.assertEqual(self.state(), before)
        for _, arguments in self.writes():
            self.output(*arguments)

    def test_a_home_that_cannot_be_written_changes_no_result(self):
        expected = self.check()
        del self.environment["XDG_CACHE_HOME"]
        self.environment["HOME"] = "/proc"
        self.assertEqual(self.check(), expected)
        self.output("check", "--fix")
        self.output("profile", "import", self.large)
        self.assertEqual(self.check()["findings"], [])

    def at_once(self, commands):
        processes = [self.start(*arguments) for arguments in commands]
        return [(process.communicate(timeout=PATIENCE)[1].decode(), process.returncode) for process in processes]

    def test_fixes_at_once_apply_once(self):
        self.output(*FIX)
        fixed = self.source.read_text()
        for _ in range(5):
            self.source.write_text(CONFLICT)
            for error, status in self.at_once([["check", "--fix"]] * 3):
                self.assertTrue(status == 0 or "changed during the check" in error, error)
            self.assertEqual(self.source.read_text(), fixed)

    def test_imports_and_baselines_at_once_all_succeed(self):
        baseline = (self.folder / "known.json").read_bytes()
        self.store.unlink()
        imports = [["profile", "import", self.write(f"{n}.csv", kernel_summary("other", n, 1))] for n in range(1, 5)]
        commands = imports + [BASELINE, ["check", "--baseline", "known.json", "--fail-on", "warning"]] * 2
        self.assertEqual(self.at_once(commands), [("", 0)] * len(commands))
        self.assertEqual(len(json.loads(self.output("profile", "list", "--format", "json"))["runs"]), 4)
        self.assertEqual((self.folder / "known.json").read_bytes(), baseline)
