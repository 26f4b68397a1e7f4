"""The commands' output and exit statuses."""
import json
import os
import pty
import shutil
import unittest

from harness import CLEAN, CONFLICT, INVALID, ProjectTest, kernel_summary, serious


class Check(ProjectTest):
    def test_json_keeps_its_promised_fields(self):
        self.write("flip.cu", CONFLICT)
        report = self.check("--arch", "8.6")
        (kernel,) = report["kernels"]
        (launch,) = kernel["launches"]
        (finding,) = (f for f in report["findings"] if f["rule"] == "bank-conflict")
        for value, fields in [
            (report, "schema arch score files kernels device_functions memory_operations findings unlinked"),
            (report["score"], "overall grade occupancy coalescing"),
            (report["files"][0], "file errors missing_includes"),
            (kernel, "name file line status reason score launches measured"),
            (launch, "origin file line assumptions grid block shared_bytes registers occupancy accesses"),
            (launch["registers"], "value evidence"),
            (launch["occupancy"], "percent blocks_per_sm limiters"),
            (launch["accesses"][0], "file line column space kind bytes requests cost ideal evidence"),
            (finding, "rule severity file line column end_line end_column kernel message evidence"),
            (finding, "assumptions fixes related"),
        ]:
            self.assertEqual(set(fields.split()) - set(value), set())
        self.assertEqual((report["schema"], report["arch"]), (1, "sm_86"))
        self.assertEqual((kernel["name"], kernel["file"], kernel["line"]), ("flip", "flip.cu", 1))
        self.assertEqual((launch["grid"], launch["block"]), ([4096, 1, 1], [32, 32, 1]))
        self.assertEqual((finding["line"], finding["column"], finding["end_column"]), (6, 15, 45))

    def test_text_shows_the_source_and_ends_with_the_coverage(self):
        self.write("flip.cu", CONFLICT + "__global__ void broken(Unknown u) { u.go(); }\n")
        text = self.output("check")
        self.assertRegex(text, r"(?m)^flip\.cu:6:15: warning: .*\[bank-conflict\]\n +6 \|   out\[cell\]")
        self.assertIn("| " + " " * 14 + "^" + "~" * 29 + "\n", text)
        self.assertRegex(text, r"flip\.cu:9:\d+: not analysed: broken: .*Unknown")
        self.assertEqual(text.splitlines()[-1], "1 kernel analysed, 1 not analysed")
        self.assertNotIn("\x1b", text)

    def test_colour_on_a_terminal(self):
        self.write("fill.cu", CLEAN)
        self.environment |= {"TERM": "xterm", "NO_COLOR": ""}
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.assertEqual(self.start("check", stdout=theirs).wait(), 0)
        self.assertIn(b"\x1b[1mkernel", os.read(ours, 4096))

    def test_exit_status_follows_fail_on(self):
        for source, statuses in [(CLEAN, (0, 0, 0)), (CONFLICT, (0, 1, 0)), (INVALID, (1, 1, 0))]:
            self.write("k.cu", source)
            for flags, status in zip([[], ["--fail-on", "warning"], ["--fail-on=never"]], statuses):
                self.output("check", *flags, status=status)

    def test_output_is_the_same_for_any_jobs(self):
        self.write("flip.cuh", CONFLICT)
        for n in range(6):
            self.write(f"k{n}.cu", '#include "flip.cuh"\n' + CLEAN.replace("fill", f"fill{n}"))
        report = self.check("--jobs", "1")
        self.assertEqual(self.check("--jobs", "4"), report)
        self.assertEqual(len(report["kernels"]), 7)
        self.assertEqual(serious(report), [("bank-conflict", 6)])
        self.assertIn("flip.cuh", [file["file"] for file in report["files"]])

    def test_flags_take_one_value_each(self):
        self.write("deep/er/size.h", "#define THREADS (BASE * 2)\n")
        self.write("k.cu", "#include <size.h>\n" + CLEAN.replace("4096, 256", "BLOCKS, THREADS"))
        self.write("other.cu", INVALID)
        report = self.check("-I", "deep/er", "-DBLOCKS=500", "-D", "BASE=64", "k.cu")
        (launch,) = report["kernels"][0]["launches"]
        self.assertEqual((launch["grid"][0], launch["block"][0]), (500, 128))

    def test_launch_replaces_the_sources(self):
        self.write("k.cu", INVALID)
        (launch,) = self.check("--launch", "fill<<<512,64>>>")["kernels"][0]["launches"]
        self.assertEqual((launch["origin"], launch["block"]), ("user", [64, 1, 1]))

    def test_a_finding_states_its_measured_time(self):
        self.write("flip.cu", CONFLICT)
        self.write("run.csv", kernel_summary("flip(float *, const float *)", 1420000, 980000))
        self.assertIn("1.42 ms, 59% of GPU time", self.output("check", "--profile", "run.csv"))

    def test_sources_as_windows_saves_them_give_the_same_findings(self):
        self.write("flip.cu", CONFLICT)
        expected = self.check()["findings"]
        gbk_comment = "// 转置".encode("gbk")
        self.write("flip.cu", b"\xef\xbb\xbf" + CONFLICT.encode().replace(b"\n", gbk_comment + b"\r\n"))
        self.assertEqual(self.check()["findings"], expected)
        self.assertIn("out[cell] = tile", self.output("check"))

    @unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
    def test_compile_asks_nvcc_and_falls_back(self):
        self.write("a.cu", CLEAN)
        self.write("b.cu", CONFLICT + "int broken() { return undeclared; }\n")
        report = self.check("--compile")
        evidence = [kernel["launches"][0]["registers"]["evidence"] for kernel in report["kernels"]]
        self.assertEqual(evidence, ["compiled", "estimated"])
        self.assertRegex("".join(report["notes"]), "b.cu.*undeclared")


class OtherCommands(ProjectTest):
    def test_occupancy(self):
        arguments = "occupancy --arch A100 --block 256 --registers 64 --shared 0".split()
        result = json.loads(self.output(*arguments, "--format", "json"))
        self.assertEqual([result[key] for key in ("percent", "blocks_per_sm", "limiters")],
                         [50, 4, ["registers"]])
        self.assertIn("50% (4 blocks an SM, limited by registers)", self.output(*arguments))

    def test_explain_has_a_page_for_each_rule(self):
        rules = [line.split()[0] for line in self.output("explain").splitlines()[1:]]
        self.assertIn("bank-conflict", rules)
        for rule in rules:
            self.assertIn(rule, self.output("explain", rule))

    def test_doctor_names_the_missing_header(self):
        self.write("k.cu", "#include <grid.h>\n__global__ void step(Grid g) { g.cells[0] = 1; }\n")
        text = self.output("doctor", "--no-toolkit")
        self.assertIn("0 kernels analysed, 1 not analysed", text)
        self.assertRegex(text, r"What would help most\n.*grid\.h")

    def test_version_and_help(self):
        self.assertRegex(self.output("--version"), r"^warpsight \d+\.\d+\.\d+\n$")
        self.assertIn("--fail-on", self.output("check", "--help"))


class BadInput(ProjectTest):
    def assert_refused(self, cause, *arguments):
        with self.subTest(arguments):
            out, err = self.finish(self.start(*arguments), 2)
            self.assertEqual(out, "")
            self.assertRegex(err, cause)

    def test_usage(self):
        self.write("k.cu", CLEAN)
        self.write("notes/a.txt", "no profile")
        self.write("broken/compile_commands.json", "[{")
        os.mkfifo(self.folder / "notes/pipe.cu")
        for cause, *arguments in [
            ("Usage",),
            ("frobnicate", "frobnicate"),
            ("--frobnicate", "check", "--frobnicate"),
            ("absent.cu", "check", "k.cu", "absent.cu"),
            ("pipe.cu", "check", "notes/pipe.cu"),
            ("no CUDA source", "check", "notes"),
            ("no CUDA source", "check", "--exclude", "*.cu"),
            ("sm_13", "check", "--arch", "sm_13"),
            ("yaml", "check", "--format", "yaml"),
            ("--jobs", "check", "--jobs", "0"),
            ("--fix", "check", "--unsafe-fixes"),
            ("compile_commands.json", "check", "-p", "broken"),
            ("malformed launch", "check", "--launch", "fill<<<1>>>"),
            ("'fil'.*fill", "check", "--launch", "fil<<<1,32>>>"),
            ("depth", "check", "--launch", "fill<<<1,32>>>(depth=2)"),
            ("absent.csv", "check", "--profile", "absent.csv"),
            ("a.txt", "check", "--profile", "notes/a.txt"),
            ("Z80", "occupancy", "--arch", "Z80", "--block", "32", "--registers", "8"),
            ("--block", "occupancy", "--block", "many", "--registers", "8"),
            ("unknown rule.*bank-conflict", "explain", "banks"),
            (r"a<U\+001B>b", "check", "a\x1bb"),
        ]:
            self.assert_refused(cause, *arguments)

    def test_settings(self):
        self.write("src/k.cu", CLEAN)
        for text, cause in [
            ("\narch = ", r"\.warpsight\.toml:2: "),
            ("colour = true", "unknown setting 'colour'"),
            ('profiles = ["gone.csv"]', "gone.csv"),
        ]:
            self.write(".warpsight.toml", text)
            self.assert_refused(cause, "check", "src/k.cu")

    def test_a_full_disk_is_no_success(self):
        self.write("k.cu", CLEAN)
        with open("/dev/full", "wb") as full:
            self.assertEqual(self.start("check", stdout=full).wait(), 2)
