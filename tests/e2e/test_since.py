"""`check --since`, in real repositories."""
import os
import shutil
import unittest

from harness import CLEAN, CONFLICT
from review_harness import RepositoryTest, places, strided

STRIDE = "uncoalesced-access"


class Since(RepositoryTest):
    def new(self, *arguments, status=0):
        found = places(self.check("--since", "main", *arguments, status=status))
        return [place for place in found if place[0] != "slower-kernel"]

    def test_shows_the_new_finding_and_not_the_moved_one(self):
        self.branch_from({"k.cu": CONFLICT})
        self.commit({"k.cu": strided("fresh") + "\n\n" + CONFLICT.replace("  ", "\t").replace("\n", " // ok\r\n")})
        report = self.check("--since", "main", "--fail-on", "warning", status=1)
        self.assertEqual(places(report), [(STRIDE, "k.cu", 1)])
        self.assertEqual(report["known"], 1)
        self.assertEqual(places(self.check()), [("bank-conflict", "k.cu", 10), (STRIDE, "k.cu", 1)])

    def test_compares_with_the_merge_base_and_counts_uncommitted_work(self):
        self.branch_from({"k.cu": CONFLICT})
        self.git("switch", "main")
        self.commit({"k.cu": CLEAN, "later.cu": strided("later")})
        self.git("switch", "topic")
        self.assertEqual(self.new("--fail-on", "warning"), [])
        self.write("later.cu", strided("later"))
        self.assertEqual(self.new(), [(STRIDE, "later.cu", 1)])

    def test_a_changed_header_causes_a_finding_elsewhere(self):
        for header in ("sizes.h", "sizes.txt"):
            self.commit({header: "#define STEP 1\n", "k.cu": f'#include "{header}"\n' + strided("k", "STEP")})
            self.write(header, "#define STEP 32\n")
            self.assertEqual(self.new(), [(STRIDE, "k.cu", 2)])

    def test_a_changed_launch_causes_a_finding_elsewhere(self):
        launch = "__global__ void k(float*, int);\nvoid run(float* p) { k<<<4096, 256>>>(p, %d); }\n"
        kernel = "__global__ void k(float* p, int step) { p[(blockIdx.x * 256 + threadIdx.x) * step] = 1; }\n"
        self.branch_from({"k.cu": kernel, "main.cu": launch % 1})
        self.commit({"main.cu": launch % 32})
        self.assertEqual(self.new(), [(STRIDE, "k.cu", 1)])
        self.assertEqual(self.new("k.cu"), [(STRIDE, "k.cu", 1)])

    def test_a_changed_setting_causes_a_finding(self):
        self.branch_from({".warpsight.toml": 'define = ["STEP=1"]', "k.cu": strided("k", "STEP")})
        self.commit({".warpsight.toml": 'define = ["STEP=32"]'})
        self.assertEqual(self.new(), [(STRIDE, "k.cu", 1)])

    def test_renaming_files_and_kernels_makes_nothing_new_but_copying_does(self):
        self.branch_from({"old/a.cu": '#include "a.h"\n' + CONFLICT, "old/a.h": "#pragma once\n"})
        shutil.rmtree(self.folder / "old")
        self.commit({'new "é"\n/b.cu': '#include "b.h"\n' + CONFLICT.replace("flip", "turn"), 'new "é"\n/b.h': ""})
        self.assertEqual(self.new(), [])
        self.git("branch", "-f", "main")
        self.write("copy.cu", CONFLICT)
        self.assertEqual(self.new(), [("bank-conflict", "copy.cu", 6)])

    def test_of_two_equal_lines_the_added_one_is_new(self):
        head = "__global__ void k(float* p, int n) {\n  int i = blockIdx.x * 256 + threadIdx.x;\n"
        store = "  p[i * 32] = %s;\n  __syncthreads();\n"
        tail = "}\nvoid run(float* p) { k<<<4096, 256>>>(p, 1); }\n"
        self.branch_from({"k.cu": head + store % "1" + tail})
        self.write("k.cu", head + store % "2" + store % "1" + tail)
        self.assertEqual(self.new(), [(STRIDE, "k.cu", 3)])

    def test_untracked_headers_and_the_database_serve_both_sides(self):
        self.branch_from({".gitignore": "build\n", "src/k.cu": '#include "made.h"\n' + strided("k", "STEP")})
        self.write("build/made.h", "#define STEP 32\n")
        self.write(
            "build/compile_commands.json",
            f'[{{"directory": "{self.folder}/build", "file": "../src/k.cu", "command": "nvcc -I. -c ../src/k.cu"}}]',
        )
        self.folder /= "src"
        self.assertEqual(places(self.check()), [(STRIDE, "k.cu", 2)])
        self.assertEqual(self.new(), [])

    def test_follows_a_submodule_and_a_linked_folder(self):
        outer = self.folder
        self.folder = outer / "library"
        self.folder.mkdir()
        self.git("init")
        self.commit({"sizes.h": "#define STEP 1\n", "own.cu": CONFLICT})
        self.folder = outer
        self.branch_from({"k.cu": '#include "library/sizes.h"\n' + strided("k", "STEP")})
        self.write("library/sizes.h", "#define STEP 32\n")
        self.assertEqual(self.new(), [(STRIDE, "k.cu", 2)])
        link = outer.parent / "link"
        link.symlink_to(outer)
        self.assertEqual(self.new(link), [(STRIDE, f"{link}/k.cu", 2)])

    def test_the_summary_gives_figures_before_and_after(self):
        self.branch_from({"k.cu": strided("k", "1") + CLEAN, "old.cu": CONFLICT})
        os.remove(self.folder / "old.cu")
        self.write("k.cu", strided("k") + CLEAN)
        summary = self.output("check", "--since", "main", "--format", "markdown")
        self.assertIn("## Warpsight: 2 new warnings", summary)
        self.assertIn("1 finding gone", summary)
        self.assertRegex(summary, r"\| `k` .*\| ≈100%.*131,072 → ≈1,048,576")
        self.assertIn("| `flip` (removed) |", summary)
        self.assertNotIn("fill", summary)

    def test_a_kernel_that_became_slower_is_a_finding_past_the_threshold(self):
        self.branch_from({"k.cu": strided("k", "1")})
        self.write("k.cu", strided("k"))
        (slower,) = [f for f in self.check("--since", "main")["findings"] if f["rule"] == "slower-kernel"]
        self.assertRegex(slower["message"], r"take [2-9][.\d]* times as long .* (DRAM|L2) traffic now takes")
        self.write(".warpsight.toml", "[thresholds]\nslower = 2000\n")
        self.assertEqual(places(self.check("--since", "main")), [(STRIDE, "k.cu", 1)])

    def test_a_kernel_that_became_faster_is_none(self):
        self.branch_from({"k.cu": strided("k")})
        self.write("k.cu", strided("k", "1"))
        self.assertEqual(self.check("--since", "main")["findings"], [])

    def test_fixes_only_what_is_new(self):
        self.branch_from({"old.cu": CONFLICT})
        new = self.write("new.cu", CONFLICT.replace("flip", "turn"))
        self.output("check", "--since", "main", "--fix")
        self.assertIn("32 + 1", new.read_text())
        self.assertEqual((self.folder / "old.cu").read_text(), CONFLICT)

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not installed")
    def test_nvcc_compiles_the_old_text_for_the_base(self):
        body = "float v[COUNT];\n" + "".join(
            f"#pragma unroll\nfor (int i = 0; i < COUNT; ++i) {line};\n__syncthreads();\n"
            for line in ("v[i] = p[i * 1024 + threadIdx.x]", "p[i * 1024 + threadIdx.x] = v[COUNT - 1 - i]")
        )
        kernel = '#include "n.h"\n__global__ void __launch_bounds__(1024) k(float* p) {\n' + body + "}\n"
        self.branch_from({"k.cu": kernel, "n.h": "#define COUNT 4\n"})
        self.write("n.h", "#define COUNT 128\n")
        self.assertEqual(self.new("--compile"), [("register-spill", "k.cu", 2)])

    def test_changes_nothing_and_runs_nothing_that_the_repository_names(self):
        self.branch_from({"k.cu": CONFLICT, ".gitattributes": "* filter=trap diff=trap\n"})
        sprung = self.folder.parent / "sprung"
        trap = self.write(".git/trap", f"#!/bin/sh\ntouch {sprung}\ncat\n")
        trap.chmod(0o755)
        for hook in ("post-checkout", "post-index-change", "reference-transaction"):
            os.link(trap, self.folder / ".git" / hook)
        for key in (
            "core.fsmonitor core.pager pager.ls-tree pager.cat-file diff.external diff.trap.textconv "
            "filter.trap.clean filter.trap.smudge filter.trap.process"
        ).split():
            self.git("config", key, trap)
        self.git("config", "core.hooksPath", trap.parent)
        self.write("k.cu", strided("k") + CONFLICT)

        def state():
            return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in self.folder.rglob("*")}

        before = state()
        self.assertEqual(self.new(), [(STRIDE, "k.cu", 1)])
        self.assertEqual(state(), before)
        self.assertFalse(sprung.exists())

    def clone(self, *options):
        self.git("config", "uploadpack.allowFilter", "true")
        clone = self.folder.parent / "clone"
        self.git("clone", *options, self.folder.as_uri(), clone)
        self.folder = clone

    def test_a_partial_clone_fetches_nothing(self):
        self.branch_from({"k.cu": CONFLICT})
        self.commit({"k.cu": CLEAN})
        self.clone("--filter=blob:none")
        sprung = self.folder.parent / "sprung"
        self.git("config", "remote.origin.uploadpack", f"touch {sprung}; git-upload-pack")
        self.assertIn("partial clone", self.refusal("check", "--since", "origin/main"))
        self.assertFalse(sprung.exists())

    def test_a_shallow_clone_is_named(self):
        self.branch_from({"k.cu": CONFLICT})
        self.commit({"k.cu": CLEAN})
        self.clone("--depth=1", "--no-single-branch")
        for ref in ("origin/main", "HEAD~1"):
            self.assertRegex(self.refusal("check", "--since", ref), "shallow clone.*--unshallow")
        self.assertEqual(places(self.check("--since", "HEAD")), [])

    def test_bad_refs_and_places(self):
        self.commit({"k.cu": CONFLICT})
        for ref in ("nope", "--all", "^main", "main..main", "main:k.cu", "$(touch x)"):
            self.assertIn(f"unknown ref '{ref}'", self.refusal("check", f"--since={ref}"))
        self.assertIn("empty", self.refusal("check", "--since", ""))
        outside = self.write("../outside.cu", CLEAN)
        self.assertIn("outside the repository", self.refusal("check", "--since", "main", ".", outside))
        self.git("switch", "--orphan", "apart")
        self.commit({"k.cu": CLEAN})
        self.assertIn("no merge base", self.refusal("check", "--since", "main"))
        shutil.rmtree(self.folder / ".git")
        self.assertIn("not a git repository", self.refusal("check", "--since", "main"))
