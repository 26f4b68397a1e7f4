"""What each MCP tool answers, and that each argument has its effect."""
import os
import shutil
import subprocess
import unittest

from harness import CLEAN, CONFLICT, INVALID, ROOT, kernel_summary
from mcp_client import McpTest

PADDED = CONFLICT.replace("[32][32]", "[32][33]")
STRIDED = CLEAN.replace("blockIdx.x * 256 + threadIdx.x", "(blockIdx.x * 256 + threadIdx.x) * 32")
GATHER = """\
__global__ void gather(float* out, const float* in, const int* at) { out[threadIdx.x] = in[at[threadIdx.x]]; }
void run_gather(float* out, const float* in, const int* at) { gather<<<1, 256>>>(out, in, at); }
"""
# 40 KiB of shared memory leave room for 4 blocks of 256 threads on sm_80: 50%.
ROOMY = """\
__global__ void roomy(float* out) {
  __shared__ float pad[10240];
  pad[threadIdx.x] = 1;
  __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = pad[255 - threadIdx.x];
}
void run_roomy(float* out) { roomy<<<4096, 256>>>(out); }
"""
NAIVE = """\
__global__ void multiply(int n, const float* a, const float* b, float* c) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x, col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || col >= n) return;
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + col];
  c[row * n + col] = sum;
}
void run(int n, float* a, float* b, float* c) { multiply<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(n, a, b, c); }
"""
TILED = """\
__global__ void multiply(int n, const float* a, const float* b, float* c) {
  __shared__ float left[32][32], right[32][32];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, col = blockIdx.x * 32 + x;
  float sum = 0;
  for (int k = 0; k < n; k += 32) {
    left[y][x] = a[row * n + k + x];
    right[y][x] = b[(k + y) * n + col];
    __syncthreads();
    for (int i = 0; i < 32; ++i) sum += left[y][i] * right[i][x];
    __syncthreads();  // before the next tile
  }
  c[row * n + col] = sum;
}
""" + NAIVE.splitlines()[-1]


def rules(findings):
    return sorted(finding["rule"] for finding in findings if finding["severity"] != "hint")


def names(answer):
    return sorted(kernel["name"] for kernel in answer["kernels"])


class Analyze(McpTest):
    def analyze(self, **arguments):
        return self.answer("analyze_cuda", **arguments)

    def headings(self, **arguments):
        text = self.client.call("analyze_cuda", **arguments)["content"][0]["text"]
        return {line.split()[1] for line in text.splitlines() if line.startswith("## ")}

    def test_agrees_with_check(self):
        self.write("flip.cu", CONFLICT)
        result, report = self.client.call("analyze_cuda", path="."), self.check("--no-toolkit")
        expected = {"filesAnalyzed": 1, "overallScore": report["score"]["overall"], "grade": report["score"]["grade"]}
        self.assertGreater(result["metadata"].pop("analysisTime"), 0)
        self.assertEqual(result["metadata"], expected)
        [ours], [theirs] = result["structuredContent"]["findings"], report["findings"]
        for field in ["rule", "severity", "file", "line", "column", "kernel", "message", "evidence"]:
            self.assertEqual(ours[field], theirs[field])
        self.assertIn("`flip.cu:6:15` bank-conflict", result["content"][0]["text"])

    def test_each_switch_removes_its_section(self):
        shutil.copy(ROOT / "docs/examples/discrete_log.cu", self.folder)
        sections = {"analyzeKernels": "Kernels", "analyzeMemory": "Memory", "analyzePerformance": "Performance",
                    "analyzeBsgs": "BSGS", "includeOptimizations": "Optimizations"}
        everything = self.headings(path=".")
        self.assertEqual(everything, {"Summary", "Issues", "Unknown", *sections.values()})
        for switch, section in sections.items():
            self.assertEqual(self.headings(path=".", **{switch: False}), everything - {section})

    def test_findings_that_are_switched_off_are_counted(self):
        for switch, source in [("analyzeMemory", CONFLICT), ("analyzeKernels", INVALID), ("analyzePerformance", ROOMY)]:
            self.assertEqual(len(self.analyze(source=source)["findings"]), 1)
            answer = self.analyze(source=source, **{switch: False})
            self.assertEqual((answer["findings"], answer["summary"]["switched_off"]), ([], 1))
        self.assertNotIn("fixes", self.analyze(source=CONFLICT, includeOptimizations=False)["findings"][0])

    def test_verbose_output_adds_accesses(self):
        self.assertNotIn("accesses", self.analyze(source=CONFLICT))
        self.assertEqual(self.analyze(source=CONFLICT, verboseOutput=True)["accesses"][0]["text"],
                         "tile[threadIdx.x][threadIdx.y]")

    def test_the_target_is_the_argument_or_else_the_workspaces(self):
        self.write(".warpsight.toml", 'arch = "sm_90"\n')
        occupancy = lambda **more: self.analyze(source=ROOMY, **more)["kernels"][0]["occupancy"]["value"]
        self.assertEqual((occupancy(), occupancy(computeCapability="7.5")), (62.5, 25))
        self.assertEqual(self.answer("occupancy", blockSize=256)["arch"], "sm_90")

    def test_thresholds(self):
        self.assertEqual(self.analyze(source=ROOMY)["findings"][0]["rule"], "low-occupancy")
        self.assertEqual(self.analyze(source=ROOMY, occupancyThreshold=49.5)["findings"], [])
        self.assertEqual(rules(self.analyze(source=STRIDED)["findings"]), ["uncoalesced-access"])
        self.assertEqual(self.analyze(source=STRIDED, coalescingThreshold=10)["findings"], [])
        self.write(".warpsight.toml", "[thresholds]\noccupancy = 40\n")
        self.assertEqual(self.analyze(source=ROOMY)["findings"], [])

    def test_register_and_shared_memory_limits(self):
        self.assertEqual(self.analyze(source=ROOMY)["over_limits"], [])
        [over] = self.analyze(source=ROOMY, sharedMemorySize=16384)["over_limits"]
        self.assertIn("40960 bytes", over["message"])
        self.assertGreater(self.analyze(source=TILED)["kernels"][0]["registers"]["value"], 16)
        capped = self.analyze(source=TILED, maxRegisters=16)
        self.assertEqual(capped["kernels"][0]["registers"]["value"], 16)
        self.assertIn("may spill", capped["over_limits"][0]["message"])

    def test_choice_of_files(self):
        for path, name in [("src/a.cu", "a"), ("src/latest.cu", "latest"), ("src/test/b.cu", "b"), ("src/c.cuh", "c")]:
            self.write(path, CLEAN.replace("fill", name) + ('#include "c.cuh"\n' if name == "a" else ""))
        for arguments, expected in [
            ({}, "a b c latest"),
            ({"includeHeaders": False}, "a b latest"),
            ({"excludePatterns": ["*.cuh"]}, "a b latest"),
            ({"excludePatterns": ["*.cu"]}, "c"),
            ({"excludePatterns": ["*/test/*"]}, "a c latest"),
            ({"excludePatterns": ["test"]}, "a c latest"),
            ({"excludePatterns": ["*test*"]}, "a c"),
            ({"excludePatterns": ["src/**/a.cu", f"{self.folder}/src/test"]}, "c latest"),
            ({"excludePatterns": ["project"]}, "a b c latest"),
        ]:
            with self.subTest(arguments):
                answer = self.analyze(path="src", **arguments)
                self.assertEqual((names(answer), answer["metadata"]["filesAnalyzed"]),
                                 (expected.split(), len(expected.split())))
        self.assertIn("leaves out all 4", self.refusal("analyze_cuda", path=".", excludePatterns=["*"]))

    def test_source_stands_for_a_file_that_stays_as_it_is(self):
        self.write("sub/size.h", "#define WIDTH 33\n")
        saved = self.write("sub/flip.cu", CONFLICT)
        text = '#include "size.h"\n' + CONFLICT.replace("[32][32]", "[32][WIDTH]")
        as_saved = self.analyze(path="sub/flip.cu")["metadata"]["overallScore"]
        self.assertGreater(self.analyze(path="sub/flip.cu", source=text)["metadata"]["overallScore"], as_saved + 20)
        self.assertGreater(self.analyze(source=text, includeDirs=["sub"])["metadata"]["overallScore"], as_saved + 20)
        self.assertEqual(saved.read_text(), CONFLICT)

    @unittest.skipUnless(shutil.which("git"), "git is not installed")
    def test_fixes_apply_as_diffs(self):
        subprocess.run(["git", "init", "-q"], cwd=self.folder, check=True)
        swapped = CLEAN.replace("4096, 256", "256,\n\n\n\n\n\n\n\n4096")
        for name, text in [("plain.cu", CONFLICT), ('odd "name".cu', CONFLICT), ("a space.cu", CONFLICT),
                           ("windows.cu", "\ufeff" + CONFLICT.replace("\n", "\r\n")), ("two.cu", swapped.rstrip())]:
            with self.subTest(name):
                self.write(name, text)
                diff = self.analyze(path=name)["findings"][0]["fixes"][0]["diff"]
                subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=self.folder, input=diff.encode(), check=True)
                self.assertEqual(self.analyze(path=name)["findings"], [])

    def test_odd_names_stay_text(self):
        self.write("a|b`c\n# d.cu", CONFLICT)
        text = self.client.call("analyze_cuda", path=".")["content"][0]["text"]
        self.assertIn("`` a\\|b`c # d.cu:1 ``", text)
        self.assertNotIn("\n# d", text)

    def test_unknowns_name_what_settles_them(self):
        self.assertIn("ncu --set full -k gather", self.analyze(source=GATHER)["unknowns"][0]["settle"])
        self.assertIn("includeDirs", self.analyze(source='#include "gone.h"\n' + CLEAN)["unknowns"][0]["settle"])
        launch = self.analyze(source=NAIVE)["unknowns"][0]["settle"].split("`")[1]
        [left] = self.analyze(source=NAIVE, launches=[launch])["unknowns"]
        self.assertIn("registers", left["what"])

    def test_nothing_analysed_is_no_score(self):
        answer = self.analyze(source="__global__ void broken() { nonsense; }")
        self.assertEqual((answer["metadata"]["overallScore"], answer["kernels"][0]["status"]), (None, "skipped"))


class Paging(McpTest):
    def pages(self, tool, **arguments):
        while True:
            page = self.answer(tool, **arguments)
            self.assertLess(self.client.last_bytes, arguments.get("maxBytes", 10240))
            yield page
            if "nextCursor" not in page:
                return
            arguments["cursor"] = page["nextCursor"]

    def test_every_item_comes_once_and_the_worst_first(self):
        self.write("many.cu", "".join(CLEAN.replace("fill", f"fill_{n}") for n in range(120)) + CONFLICT)
        for tool, more in [("list_kernels", {}), ("analyze_cuda", {}), ("hotspots", {"maxBytes": 20000})]:
            pages = list(self.pages(tool, path="many.cu", **more))
            kernels = [kernel["name"] for page in pages for kernel in page["kernels"]]
            self.assertGreater(len(pages), 1)
            self.assertEqual((kernels[0], len(kernels), len(set(kernels))), ("flip", 121, 121))
            self.assertEqual({page["totals"]["kernels"] for page in pages}, {121})

    def test_a_cursor_holds_for_one_answer(self):
        text = "".join(CLEAN.replace("fill", f"fill_{n}") for n in range(60))
        cursor = self.answer("list_kernels", source=text)["nextCursor"]
        for bad in [{"source": text + CONFLICT, "cursor": cursor}, {"source": text, "cursor": "x"}]:
            self.assertIn("Call again without it", self.refusal("list_kernels", **bad))

    def test_an_item_larger_than_a_page_is_cut(self):
        name = "é" * 9000
        for tool in ["list_kernels", "analyze_cuda"]:
            self.assertTrue(any("clipped" in page for page in self.pages(tool, source=CLEAN.replace("fill", name))))
        self.assertEqual(names(self.answer("list_kernels", source=CLEAN.replace("fill", name), maxBytes=99999)), [name])


class Kernels(McpTest):
    def test_explain(self):
        answer = self.answer("explain_kernel", source=CLEAN + CONFLICT, kernel="flip")
        self.assertEqual(rules(answer["findings"]), ["bank-conflict"])
        self.assertEqual(answer["accesses"][0]["per_request"], "32 wavefronts, ideal 1")
        self.assertEqual(answer["accesses"][0]["first_lane_offsets"], [0, 128, 256, 384])
        self.assertEqual(answer["launches"][0]["shape"], "<<<4096, (32, 32)>>>")

    def test_explain_makes_the_instantiation_that_it_is_given(self):
        source = "template <int N> __global__ void step(float* out) { out[threadIdx.x * N] = 1; }"
        answer = self.answer("explain_kernel", source=source, kernel="step<2>")
        self.assertEqual(answer["kernel"]["sectors"]["excess"], 2)

    def test_occupancy(self):
        answer = self.answer("occupancy", blockSize=256, registers=72, sharedBytes=1024, computeCapability="8.6")
        self.assertEqual((answer["percent"], answer["blocks_per_sm"], answer["limiters"]), (50, 3, ["registers"]))

    def test_bad_arguments_say_how_to_mend_the_call(self):
        self.write("a.cu", CLEAN + CONFLICT)
        self.write("notes/read.txt", "no profile")
        os.mkfifo(self.folder / "notes/pipe")
        for tool, arguments, advice in [
            ("analyze_cuda", {}, "give 'path'"),
            ("analyze_cuda", {"path": 3}, "'path' must be a string"),
            ("analyze_cuda", {"path": "a.cu\0"}, "must be a path"),
            ("analyze_cuda", {"path": "b.cu"}, "a relative path starts at"),
            ("analyze_cuda", {"path": "notes"}, "no CUDA source"),
            ("analyze_cuda", {"path": ".", "compute_capability": "8.6"}, "computeCapability"),
            ("analyze_cuda", {"path": ".", "computeCapability": "banana"}, "sm_"),
            ("analyze_cuda", {"path": ".", "occupancyThreshold": 101}, "from 0 to 100"),
            ("analyze_cuda", {"path": ".", "excludePatterns": "*.cuh"}, "an array of strings"),
            ("analyze_cuda", {"path": ".", "launches": ["fill<<<1>>>"]}, "write it as"),
            ("analyze_cuda", {"path": ".", "launches": ["fil<<<1,32>>>"]}, "found: fill, flip"),
            ("explain_kernel", {"path": "."}, "'kernel' is missing"),
            ("explain_kernel", {"path": ".", "kernel": "flop"}, "found: flip, fill"),
            ("occupancy", {"blockSize": 1.5}, "a whole number"),
            ("import_profile", {"path": "notes/read.txt"}, "read.txt"),
            ("import_profile", {"path": "notes/pipe"}, "pipe"),
            ("analyze_cuda", {"path": "notes/pipe"}, "not a regular file"),
            ("compare", {"before": "a.cu"}, "give two versions"),
            ("compare", {"before": "a.cu", "after": "notes/read.txt"}, "must both name"),
            ("compare", {"before": "a.cu", "edits": [{"old": "out", "new": ""}]}, "more than once"),
            ("compare", {"before": "a.cu", "edits": [{"old": "absent", "new": ""}]}, "is not in a.cu"),
            ("sweep", {"path": "a.cu", "kernel": "fill"}, "give what to vary"),
            ("sweep", {"path": "a.cu", "blockSizes": [64]}, "which kernel"),
            ("sweep", {"path": "a.cu", "blockSizes": ["big"]}, "32x8"),
            ("sweep", {"path": "a.cu", "blockSizes": list(range(1, 66)), "macros": {"N": list(range(64))}}, "fewer values"),
            ("sweep", {"path": "a.cu", "kernel": "fill", "macros": {"TILE": [1]}}, "never mentions"),
        ]:
            with self.subTest(tool=tool, arguments=arguments):
                text = self.refusal(tool, **arguments)
                self.assertIn(advice, text)
                self.assertNotIn("--launch", text)


class Compare(McpTest):
    def verdict(self, before, after, **more):
        return self.answer("compare", beforeSource=before, afterSource=after, **more)["verdict"]

    def test_a_fix_is_better_and_its_undoing_worse(self):
        answer = self.answer("compare", beforeSource=CONFLICT, afterSource=PADDED)
        self.assertEqual((answer["verdict"], rules(answer["gone_findings"])), ("better", ["bank-conflict"]))
        wavefronts = answer["kernels"][0]["figures"]["wavefronts"]
        self.assertEqual((wavefronts["before"], wavefronts["after"]), (4096 * 32 * 33, 4096 * 32 * 2))
        answer = self.answer("compare", beforeSource=PADDED, afterSource=CONFLICT)
        self.assertEqual((answer["verdict"], rules(answer["new_findings"])), ("worse", ["bank-conflict"]))

    def test_moved_lines_change_nothing(self):
        answer = self.answer("compare", beforeSource=CONFLICT, afterSource="// moved\n\n" + CONFLICT)
        self.assertEqual((answer["verdict"], answer["kernels"], answer["new_findings"]), ("same", [], []))
        self.assertEqual(answer["remaining_findings"][0]["line"], 8)

    def test_tiling_is_better_unless_it_races(self):
        self.assertEqual(self.verdict(NAIVE, TILED), "better")
        self.assertEqual(self.verdict(NAIVE, TILED.replace("__syncthreads();  //", "//")), "worse")

    def test_what_cannot_be_judged_is_never_a_gain(self):
        answer = self.answer("compare", beforeSource=CONFLICT, afterSource=CONFLICT.replace("in[cell]", "oops"))
        self.assertEqual((answer["verdict"], answer["gone_findings"]), ("unknown", []))
        for before, after in [(GATHER.replace("at[threadIdx.x]", "threadIdx.x * 32"), GATHER),
                              (GATHER, GATHER.replace("]];", "] * 32];"))]:
            self.assertIn(self.verdict(before, after), ["unknown", "worse"])
        self.assertEqual(self.verdict(CONFLICT, ""), "unknown")

    def test_edits_reach_other_files_and_save_nothing(self):
        header = self.write("flip.cuh", CONFLICT.replace("\n", "\r\n"))
        self.write("main.cu", '#include "flip.cuh"\n')
        edits = [{"file": "flip.cuh", "old": "[32][32];\n", "new": "[32][33];\n"}]
        self.assertEqual(self.answer("compare", before="main.cu", edits=edits)["verdict"], "better")
        self.assertIn(b"[32][32]", header.read_bytes())

    def test_old_text_against_the_saved_file(self):
        self.write("sub/flip.cuh", PADDED.replace("33", "WIDTH"))
        self.write("sub/main.cu", '#define WIDTH 33\n#include "flip.cuh"\n')
        old = '#define WIDTH 32\n#include "flip.cuh"\n'
        for side in ["before", "after"]:
            self.assertEqual(self.answer("compare", beforeSource=old, **{side: "sub/main.cu"})["verdict"], "better")

    def test_files_kernels_launches_and_macros(self):
        self.write("old.cu", CONFLICT)
        self.write("new.cu", PADDED.replace("flip", "flop"))
        self.write("macro.cu", CONFLICT.replace("[32][32]", "[32][WIDTH]").replace("flip", "wide"))
        for arguments in [
            {"before": "old.cu", "after": "new.cu"},
            {"before": ".", "kernel": "flip", "afterKernel": "flop"},
            {"before": "macro.cu", "defines": ["WIDTH=32"], "afterDefines": ["WIDTH=33"]},
            {"before": "new.cu", "launches": ["flop<<<4096,(32,64)>>>"], "afterLaunches": []},
        ]:
            with self.subTest(arguments):
                answer = self.answer("compare", **arguments)
                self.assertEqual(answer["kernels"][0]["figures"]["score"]["trend"], "better")

    def test_profiles(self):
        self.write("old.csv", kernel_summary("flip(float*, const float*)", 2000, 1000))
        self.write("new.csv", kernel_summary("flip(float*, const float*)", 1000, 1010))
        answer = self.answer("compare", before="old.csv", after="new.csv")
        self.assertEqual({k["name"]: (k["change_percent"], k["trend"]) for k in answer["kernels"]},
                         {"flip": (-50, "better"), "library_gemm": (1, "same")})
        self.assertEqual(answer["verdict"], "better")
        self.assertEqual(self.answer("compare", before="old.csv", after="new.csv", noisePercent=0)["verdict"], "mixed")
        self.write("renamed.csv", kernel_summary("flop(float*, const float*)", 3000, 1000))
        [pair] = self.answer("compare", before="old.csv", after="renamed.csv", kernel="flip", afterKernel="flop")["kernels"]
        self.assertEqual((pair["was"], pair["name"], pair["change_percent"]), ("flip", "flop", 50))
        self.assertIn("no kernel 'flip'", self.refusal("compare", before="old.csv", after="renamed.csv", kernel="flip"))


class Sweep(McpTest):
    def ranked(self, key, **arguments):
        return [variant[key] for variant in self.answer("sweep", **arguments)["variants"]]

    def test_block_sizes_keep_the_problem(self):
        answer = self.answer("sweep", source=NAIVE, blockSizes=["32x32", "64x64", "1x256"])
        best, same, invalid = answer["variants"]
        self.assertEqual((best["block"], invalid["findings"]), ("1x256", ["error invalid-launch"]))
        self.assertEqual(same["sectors"], answer["current"]["sectors"])
        side = answer["assumed_sizes"]["n"]
        # A warp reads one word of `a` and 32 of `b` on each turn, and writes 32 of `c`.
        self.assertEqual(best["sectors"], {"value": side * side // 32 * (5 * side + 4), "excess": 1, "evidence": "assumed"})

    def test_an_unknown_grid_gives_no_totals(self):
        self.assertEqual(self.ranked("sectors", source=STRIDED.splitlines()[0], blockSizes=[64, 128]),
                         [{"value": None, "evidence": "assumed", "excess": 8}] * 2)

    def test_the_grid_is_scaled_unless_it_is_kept(self):
        self.assertEqual(self.ranked("launch", source=CLEAN, blockSizes=[128]), ["<<<8192, 128>>>"])
        self.assertEqual(self.ranked("launch", source=CLEAN, blockSizes=[128], keepGrid=True), ["<<<4096, 128>>>"])

    def test_macros_override_the_sources_own(self):
        source = "#define WIDTH 32\n" + CONFLICT.replace("[32][32]", "[32][WIDTH]")
        self.assertEqual(self.ranked("defines", source=source, macros={"WIDTH": ["oops", 32, 34, 33]}),
                         [["WIDTH=33"], ["WIDTH=34"], ["WIDTH=32"], ["WIDTH=oops"]])

    def test_variants_keep_the_arguments_that_the_source_gives(self):
        source = ("template <int N> __global__ void step(float* out, int by) { out[threadIdx.x * by * N] = 1; }\n"
                  "void run(float* out) { step<1>\n<<<1, 32>>>(out, 2); }\n")
        self.assertEqual(self.ranked("sectors", source=source, templateArguments=["2", "1"], blockSizes=[32]),
                         [{"value": 8 * n, "excess": 2 * n, "evidence": "exact"} for n in [1, 2]])

    def test_template_arguments_and_whole_launches(self):
        source = "template <int WIDTH> " + CONFLICT.replace("[32][32]", "[32][WIDTH]").replace("flip<<<", "flip<32><<<")
        variants = self.answer("sweep", source=source, templateArguments=["32", "33", "34"])["variants"]
        self.assertEqual([(v["template_arguments"], v["launch"]) for v in variants],
                         [(width, "<<<4096, (32, 32)>>>") for width in ["33", "34", "32"]])
        candidates = ["flip<48><<<64,(32,32)>>>", "flip<33><<<64,(32,32)>>>"]
        self.assertEqual(self.ranked("candidate", source=source, candidates=candidates), candidates[::-1])


class Profiles(McpTest):
    def test_an_imported_profile_ranks_the_hotspots(self):
        self.write("a.cu", CLEAN + CONFLICT)
        self.write("run.csv", kernel_summary("fill(float*)", 3000, 1000))
        before = self.answer("hotspots")
        self.assertEqual(before["kernels"][0]["name"], "flip")
        self.assertIn("ncu", before["unknowns"][0]["settle"])
        self.assertEqual(self.answer("hotspots", profiles=["run.csv"])["kernels"][0]["name"], "fill")

        self.assertEqual([self.answer("import_profile", path="run.csv")["already_stored"] for _ in "12"], [False, True])
        after = self.answer("hotspots")
        self.assertEqual((after["kernels"][0]["name"], after["kernels"][0]["measured"]["percent"]), ("fill", 75))
        self.assertEqual(after["unlinked"][0]["name"], "library_gemm")
        self.assertIn("run.csv", self.output("profile", "list"))
