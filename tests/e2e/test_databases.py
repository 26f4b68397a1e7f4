"""Profiles that are SQLite databases, and rocpd's summary. The files are made up here."""
import json
import sqlite3
from contextlib import closing

from harness import CLEAN, ProjectTest

NSYS = """
CREATE TABLE StringIds (id, value);
INSERT INTO StringIds VALUES (1, 'fill(float *)');
CREATE TABLE TARGET_INFO_GPU (id, name, computeMajor, computeMinor);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'Tesla T4', 7, 5), (1, 'NVIDIA GeForce RTX 4090', 8, 9);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, globalPid, demangledName);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (0, 2000, 0, 77 << 24, 1);
"""
ROCPD = """
CREATE TABLE rocpd_info_kernel_symbol_{0} (id, kernel_name, display_name, arch_vgpr_count);
INSERT INTO rocpd_info_kernel_symbol_{0} VALUES ({1}, '_Z4fillPf.kd', 'fill(float*)', 8);
CREATE TABLE rocpd_kernel_dispatch_{0} (kernel_id, start, end, group_segment_size, workgroup_size_x,
    workgroup_size_y, workgroup_size_z, grid_size_x, grid_size_y, grid_size_z);
INSERT INTO rocpd_kernel_dispatch_{0} VALUES ({1}, 100, 600, 0, 256, 1, 1, 1024, 1, 1);
"""


class Databases(ProjectTest):
    def report(self, script):
        with closing(sqlite3.connect(self.folder / "run.db")) as database:
            database.executescript(script)
        return self.check(self.write("k.cu", CLEAN), "--profile", "run.db")

    def test_time_in_graphs_counts_towards_the_whole(self):
        report = self.report(NSYS + """CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId);
            INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (0, 499000, 0), (0, 499000, 0);""")
        self.assertAlmostEqual(report["kernels"][0]["measured"]["percent"], 0.2)
        (graphs,) = report["unlinked"]
        self.assertEqual((graphs["launches"], graphs["total_ns"]), (2, 998000))
        self.assertIn("--cuda-graph-trace=node", graphs["name"])

    def test_a_device_is_the_one_that_its_process_numbers_so(self):
        report = self.report(NSYS + """CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
            INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, 5), (1, 0, 77);""")
        self.assertEqual(report["arch"], "sm_89")

    def test_rocprofv3_with_two_processes(self):
        measured = self.report(ROCPD.format("0a_1", 1) + ROCPD.format("0b_2", 9))["kernels"][0]["measured"]
        self.assertEqual((measured["launches"], measured["total_ns"]), (2, 1000))

    def test_rocpd_summary(self):
        self.write("summary.csv", '"Name","Calls","Duration (Nsec)","Average (Nsec)","Percent (Inc)","Min (Nsec)",'
                   '"Max (Nsec)","Std_Dev"\n"fill(float*)",4,1000,250.0,100.0,200,300,40.8\n')
        (kernel,) = json.loads(self.output("profile", "show", "summary.csv", "--format", "json"))["kernels"]
        self.assertEqual((kernel["launches"], kernel["total_ns"]), (4, 1000))
