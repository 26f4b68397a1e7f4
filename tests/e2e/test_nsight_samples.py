"""Our counts against those that Nsight Compute measured on its own samples, as its `ncu` prints them."""
import csv
import pathlib
import subprocess
import unittest

from harness import SAMPLES, ProjectTest

# Each sample has a report of a slower kernel and one of a faster. Reports do not record arguments,
# so these are the defaults in the samples' sources.
SAMPLE_RUNS = {
    "uncoalescedGlobalAccesses": [("addConstDouble3", "addConstDouble3", "numElements=1048576"),
                                  ("addConstDouble", "addConstDouble", "numElements=3145728")],
    "sharedBankConflicts": [(name, name, "width=8192, height=8192")
                            for name in ("transposeCoalesced", "transposeNoBankConflicts")],
    "instructionMix": [(f"sobel{type.title()}", f"Sobel<{type}>", "imgWidth=1024, imgHeight=1024")
                       for type in ("double", "float")],
}

# For each counter: the space, the kinds and the field that add up to it.
STORED_SECTORS = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"
COUNTS = {
    "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum": ("global", ["load"], "requests"),
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum": ("global", ["load"], "cost"),
    STORED_SECTORS: ("global", ["store"], "cost"),
    "memory_l1_wavefronts_shared": ("shared", ["load", "store"], "cost"),
    "memory_l1_wavefronts_shared_ideal": ("shared", ["load", "store"], "ideal"),
}


def measured(sample, report, kernel, arguments):
    folder = pathlib.Path(SAMPLES, sample)
    text = subprocess.check_output([folder.parents[2] / "ncu", "--import", folder / f"{report}.ncu-rep",
                                    "--page", "raw", "--csv", "--print-units", "base"], text=True)
    _units, row = csv.DictReader(text.splitlines())
    if sample == "instructionMix":
        del row[STORED_SECTORS]  # it stores only where the picture has an edge
    return row | {"source": folder / f"{sample}.cu", "kernel": kernel,
                  "launch": f"{kernel}<<<{row['Grid Size']},{row['Block Size']}>>>({arguments})"}


@unittest.skipUnless(SAMPLES, "needs WARPSIGHT_NSIGHT_SAMPLES")
class NsightSamples(ProjectTest):
    @classmethod
    def setUpClass(cls):
        cls.rows = [measured(sample, *run) for sample, runs in SAMPLE_RUNS.items() for run in runs]

    def kernel(self, row, *flags):
        report = self.check(row["source"], "--no-toolkit", "--arch", row["CC"], "--launch", row["launch"], *flags)
        (kernel,) = (k for k in report["kernels"] if k["name"] == row["kernel"])
        return kernel

    def assert_counts(self, tolerance, *flags):
        for row in self.rows:
            (launch,) = self.kernel(row, *flags)["launches"]
            for counter in COUNTS.keys() & row.keys():
                space, kinds, field = COUNTS[counter]
                with self.subTest(launch=row["launch"], counter=counter):
                    ours = sum(a[field] for a in launch["accesses"] if a["space"] == space and a["kind"] in kinds)
                    self.assertAlmostEqual(ours, int(row[counter]), delta=tolerance * int(row[counter]))

    def test_exhaustive_counts_are_within_the_counters_own_noise(self):
        """The two Sobel kernels make the same loads, and their counters differ by 0.009%."""
        self.assert_counts(1e-4, "--exhaustive")

    def test_sampled_counts_are_within_five_percent(self):
        self.assert_counts(0.05)

    def test_the_scores_of_each_pair_follow_its_measured_times(self):
        for first, second in zip(self.rows[::2], self.rows[1::2]):
            with self.subTest(first["kernel"]):
                before, after = (self.kernel(row)["score"]["overall"] for row in (first, second))
                if float(first["gpu__time_duration.sum"]) > 1.05 * float(second["gpu__time_duration.sum"]):
                    self.assertLess(before, after)
                else:
                    self.assertAlmostEqual(before, after, delta=5)
