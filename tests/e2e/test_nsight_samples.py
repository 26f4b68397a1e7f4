"""Our counts against those that Nsight Compute measured on its own samples."""
import csv
import pathlib
import unittest

from harness import SAMPLES, SHARED, ProjectTest

TABLE = SHARED / "nsight-samples.tsv"

# For each of the table's columns: the space, the kinds and the field that add up to it.
COUNTS = {
    "global_load_requests": ("global", ["load"], "requests"),
    "global_load_sectors": ("global", ["load"], "cost"),
    "global_store_sectors": ("global", ["store"], "cost"),
    "shared_wavefronts": ("shared", ["load", "store"], "cost"),
    "shared_wavefronts_ideal": ("shared", ["load", "store"], "ideal"),
}


class NsightSamples(ProjectTest):
    @classmethod
    def setUpClass(cls):
        if not (SAMPLES and TABLE.exists()):
            raise unittest.SkipTest("needs WARPSIGHT_NSIGHT_SAMPLES and ../shared")
        cls.rows = list(csv.DictReader(TABLE.read_text().splitlines(), delimiter="\t"))

    def kernel(self, row, *flags):
        report = self.check(pathlib.Path(SAMPLES, row["source"]), "--no-toolkit", "--arch", "sm_86",
                            "--launch", row["launch"], *flags)
        (kernel,) = (k for k in report["kernels"] if k["name"] == row["launch"].split("<<<")[0])
        return kernel

    def assert_counts(self, tolerance, *flags):
        for row in self.rows:
            (launch,) = self.kernel(row, *flags)["launches"]
            for column, (space, kinds, field) in COUNTS.items():
                if not row[column]:
                    continue
                with self.subTest(launch=row["launch"], column=column):
                    ours = sum(a[field] for a in launch["accesses"] if a["space"] == space and a["kind"] in kinds)
                    self.assertAlmostEqual(ours, int(row[column]), delta=tolerance * int(row[column]))

    def test_exhaustive_counts_are_exact(self):
        self.assert_counts(0, "--exhaustive")

    def test_sampled_counts_are_within_five_percent(self):
        self.assert_counts(0.05)

    def test_the_scores_of_each_pair_follow_its_measured_times(self):
        for first, second in zip(self.rows[::2], self.rows[1::2]):
            with self.subTest(first["source"]):
                before, after = (self.kernel(row)["score"]["overall"] for row in (first, second))
                if float(first["duration_ns"]) > 1.05 * float(second["duration_ns"]):
                    self.assertLess(before, after)
                else:
                    self.assertAlmostEqual(before, after, delta=5)
