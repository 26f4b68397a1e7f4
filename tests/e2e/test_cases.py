"""Checks each source in tests/cases against its markers, with and without a toolkit.

`// expect: RULE` demands a warning or an error of that rule on its line, and `// hint: RULE` a
hint. No other warning or error may appear. A line may end with `// launch: TEXT` to demand a launch
there whose grid and block read as TEXT, or with `// status: STATUS` on a kernel that is not analysed.
`// gap: KIND` demands such a gap on its line, and a source with that marker may have no other kinds.
A first line of `// arch: TARGET` replaces sm_80.
"""
import re

from harness import ROOT, ProjectTest, serious


def markers(path, word):
    lines = enumerate(path.read_text().split("\n"), 1)
    return [(text.strip(), number) for number, line in lines for text in re.findall(rf"// {word}: ((?:(?!//).)+)", line)]


def shape(launch):
    return " ".join("x".join(map(str, launch[size])).removesuffix("x1").removesuffix("x1") for size in ("grid", "block"))


class Cases(ProjectTest):
    def test_markers(self):
        for path in sorted((ROOT / "tests/cases").glob("*.cu")):
            for flags in ([], ["--no-toolkit"]):
                with self.subTest(path.name, flags=flags):
                    copy = self.write("case.cu", path.read_bytes())  # where no other file calls into it
                    arch = [*markers(path, "arch"), ("sm_80",)][0][0]
                    self.check_case(path, self.check(copy, "--arch", arch, "--fail-on", "never", *flags))

    def check_case(self, path, report):
        self.assertEqual(serious(report), sorted(markers(path, "expect")))
        hints = {(f["rule"], f["line"]) for f in report["findings"] if f["severity"] == "hint"}
        self.assertLessEqual(set(markers(path, "hint")), hints)
        unanalysed = {(k["status"], k["line"]) for k in report["kernels"] if k["status"] != "analyzed"}
        self.assertEqual(unanalysed, set(markers(path, "status")))
        if wanted := set(markers(path, "gap")):
            gaps = {(gap["kind"], gap["line"]) for kernel in report["kernels"] for gap in kernel["gaps"]}
            self.assertLessEqual(wanted, gaps)
            self.assertEqual({kind for kind, _ in gaps}, {kind for kind, _ in wanted})
        for kernel in report["kernels"]:
            if any({"races", "bounds", "launches"} & set(gap["affects"]) for gap in kernel["gaps"]):
                self.assertIsNone(kernel["score"]["grade"], kernel["name"])
        wanted = set(markers(path, "launch"))
        launches = {(shape(each), each["line"]) for kernel in report["kernels"] for each in kernel["launches"]}
        self.assertEqual({each for each in launches if each[1] in {line for _, line in wanted}}, wanted)
