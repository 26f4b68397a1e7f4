"""Each rule's page is a test: its bad example earns the finding, and its good one earns none."""
import re
import shutil
import subprocess

from harness import ROOT, ProjectTest

PAGES = sorted((ROOT / "docs/rules").glob("*.md"))
NVCC = shutil.which("nvcc")
NEEDS_COMPILER = {"register-spill"}
NEEDS_RUN = {"failed-assertion"}


def example(page, heading):
    return re.search(rf"## {heading}\n\n```cuda\n(.*?)```", page.read_text(), re.S)[1]


class RulePages(ProjectTest):
    def findings(self, name, *flags):
        return self.check(name, "--fail-on", "never", *flags)["findings"]

    def test_every_rule_has_a_page_that_explain_prints(self):
        ids = re.findall(r'^ *\{"([a-z-]+)",', (ROOT / "analyzers/rules/rules.cpp").read_text(), re.M)
        self.assertEqual(sorted(ids), [page.stem for page in sorted(PAGES, key=lambda page: page.stem)])
        for page in PAGES:
            self.assertEqual(self.output("explain", page.stem), page.read_text())

    def test_examples(self):
        for page in PAGES:
            with self.subTest(page.stem):
                if page.stem in NEEDS_COMPILER and not NVCC:
                    self.skipTest("no nvcc")
                if page.stem in NEEDS_RUN:
                    run = ("run", "--save", "out=out.npy")
                    self.assertIn(page.stem, self.output(*run, self.write("bad.cu", example(page, "Bad")), status=1))
                    self.output(*run, self.write("good.cu", example(page, "Good")))
                    continue
                flags = ["--compile"] if page.stem in NEEDS_COMPILER else ["--no-toolkit"]
                bad = self.findings(self.write("bad.cu", example(page, "Bad")), *flags)
                self.assertIn(page.stem, [finding["rule"] for finding in bad])
                good = self.findings(self.write("good.cu", example(page, "Good")), *flags)
                self.assertEqual([f for f in good if f["rule"] == page.stem or f["severity"] != "hint"], [])

    def test_fixes_mend_the_bad_example_once_and_for_all(self):
        for page in PAGES:
            if "\n## Fix\n" not in page.read_text():
                continue
            with self.subTest(page.stem):
                path = self.write("bad.cu", example(page, "Bad"))
                left = self.findings(path, "--fix", "--unsafe-fixes")
                self.assertEqual([f for f in left if f["severity"] != "hint"], [])
                fixed = path.read_text()
                self.assertNotEqual(fixed, example(page, "Bad"))
                self.findings(path, "--fix", "--unsafe-fixes")
                self.assertEqual(path.read_text(), fixed)
                if NVCC and "<torch/" not in fixed:
                    subprocess.run([NVCC, "-c", path, "-o", self.folder / "fixed.o"], check=True)
