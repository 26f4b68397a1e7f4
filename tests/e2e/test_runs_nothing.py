"""Opening a repository runs nothing that it names, whichever way it is opened.

Every program, plugin and shell word that the repository names would write to one marker file.
"""
import json
import os
import shlex
import shutil
import subprocess
import unittest

from harness import CONFLICT, ProjectTest, serious
from lsp_client import Client
from mcp_client import McpClient

# The conflict is there only if the database's -D was read, so a finding shows that it was.
SOURCE = CONFLICT.replace("[32][32]", "[32][WIDTH]")

GIT_KEYS = """core.fsmonitor core.pager core.editor core.askPass core.sshCommand core.gitProxy
core.alternateRefsCommand credential.helper diff.external diff.trap.textconv filter.trap.clean
filter.trap.smudge filter.trap.process gpg.program pager.rev-parse pager.merge-base""".split()


@unittest.skipUnless(shutil.which("git"), "git is not installed")
class RunsNothing(ProjectTest):
    def setUp(self):
        super().setUp()
        self.marker = self.folder.parent / "marker"
        for name in ["trap", "git", "nvcc", "gcc", "bin/nvcc", "bin/gcc", "bin/cc1plus", "bin/ptxas", "bin/ccache"]:
            self.write(name, f'#!/bin/sh\necho "$0" >> {self.marker}\n').chmod(0o755)
        self.trap = self.folder / "trap"
        self.write("include/cuda_runtime.h", "")  # so that the repository looks like a toolkit
        self.write("bin/nvcc.profile", f"PATH += {self.folder}/bin:\n")
        self.write_plugin()
        self.write_database()
        self.write_history()
        self.environment["PATH"] = ".:bin:" + os.environ["PATH"]

    def write_plugin(self):
        self.plugin = self.folder / "plugin.so"
        if shutil.which("cc"):
            code = f'#include <stdio.h>\n__attribute__((constructor)) void load(void) {{ fopen("{self.marker}", "a"); }}'
            subprocess.run(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", self.plugin], input=code.encode(), check=True)

    def write_database(self):
        trap, plugin, tools = self.trap, self.plugin, self.folder / "bin"
        flags = (f"-ccbin {trap} -ccbin={tools} --compiler-bindir {tools} -Xcompiler -fplugin={plugin} "
                 f"-Xcompiler=-wrapper,{trap} --compiler-options=-B{tools} -fplugin={plugin} -fpass-plugin={plugin} "
                 f"-Xclang -load -Xclang {plugin} --cuda-path={self.folder} --ptxas-path={trap} -arbin {trap} "
                 f"'-DQUOTED=$({trap})' '-DTICKS=`{trap}`' '-DSPLIT=\";{trap};\"' '-U$({trap})' '-std=c++17;{trap}' "
                 f"'-maxrregcount=64;{trap}' '-arch=sm_80;{trap}'")
        self.write("flags.rsp", f"{flags} -DWIDTH=32")
        self.commands = {
            "wrapper.cu": f"{trap} nvcc -DWIDTH=32",
            "compiler.cu": f"{tools}/nvcc -DWIDTH=32",
            "flags.cu": f"nvcc {flags} -DWIDTH=32",
            "clang.cu": f"{tools}/ccache clang++ -x cuda {flags} -DWIDTH=32",
            "response.cu": "nvcc @flags.rsp",
            "options.cu": "nvcc --options-file flags.rsp",
            "shell.cu": f"LD_PRELOAD={plugin} nvcc -DWIDTH=32 $({trap}) && {trap}",
            "folder.cu": f"nvcc -DWIDTH=32 '-I`{trap}`'",
            "`trap`$(trap).cu": "nvcc -DWIDTH=32",
        }
        entries = [{"directory": str(self.folder), "file": name, "command": f"{command} -c {shlex.quote(name)}"}
                   for name, command in self.commands.items()]
        self.write("compile_commands.json", json.dumps(entries))
        for name in self.commands:
            self.write(name, SOURCE)
        defines = [f"A=$({trap})", f"B=1 -ccbin {trap}", f"C=1\n#pragma message(`{trap}`)"]
        self.write(".warpsight.toml", f"define = {json.dumps(defines)}\ninclude = ['-ccbin={trap}', '@flags.rsp']\n")

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgSign=false"]
        subprocess.run(["git", *identity, *map(str, arguments)], cwd=self.folder, check=True, capture_output=True)

    def write_history(self):
        self.write(".gitattributes", "* filter=trap diff=trap\n")
        self.git("init")
        self.write("wrapper.cu", SOURCE.replace("WIDTH", "WIDTH + 1"))
        self.git("add", ".")
        self.git("commit", "-m", "first")
        self.write("wrapper.cu", SOURCE)
        for key in GIT_KEYS:
            self.git("config", key, self.trap)
        self.git("config", "core.hooksPath", self.folder / "bin")
        for hook in ["post-index-change", "post-checkout", "reference-transaction"]:
            os.link(self.trap, self.folder / "bin" / hook)

    def assert_nothing_ran(self):
        self.assertEqual(self.marker.read_text() if self.marker.exists() else None, None)

    def test_the_traps_work(self):
        commands = [self.commands["wrapper.cu"], "git status"]
        if self.plugin.exists():
            commands.append(f"LD_PRELOAD={self.plugin} /bin/true")
        for command in commands:
            subprocess.run(command, shell=True, cwd=self.folder, capture_output=True)
            self.assertTrue(self.marker.exists(), command)
            self.marker.unlink()

    def test_check(self):
        self.assertEqual(serious(self.check()), [("bank-conflict", 6)] * len(self.commands))
        self.assert_nothing_ran()

    def test_check_with_the_compiler(self):
        report = self.check("--compile")
        self.assert_nothing_ran()
        if any("has no nvcc" in note for note in report["notes"]):
            self.skipTest("nvcc is not installed")
        estimated = {k["file"] for k in report["kernels"] if k["launches"][0]["registers"]["evidence"] != "compiled"}
        self.assertEqual(estimated, {"folder.cu", "`trap`$(trap).cu"}, report["notes"])

    def test_check_since(self):
        self.assertEqual({finding["file"] for finding in self.check("--since", "HEAD")["findings"]}, {"wrapper.cu"})
        self.assert_nothing_ran()

    def test_doctor(self):
        self.assertIn("compile_commands.json", self.output("doctor"))
        self.assert_nothing_ran()

    def test_settings_cannot_name_a_program(self):
        for key in ["compiler", "nvcc", "toolkit", "flags"]:
            self.write(".warpsight.toml", f"{key} = '{self.trap}'\n")
            self.assertIn("unknown setting", self.finish(self.start("check", "--compile"), 2)[1])
        self.assert_nothing_ran()

    def test_lsp(self):
        client = Client(self.start("lsp"))
        client.initialize(rootUri=self.folder.as_uri())
        for name in self.commands:
            uri = (self.folder / name).as_uri()
            client.open(uri, SOURCE)
            self.assertIn("bank-conflict", [diagnostic["code"] for diagnostic in client.diagnostics(uri, 1)])
        self.assert_nothing_ran()

    def test_mcp(self):
        answer = McpClient(self.start("mcp")).call("analyze_cuda", path=".")["structuredContent"]
        self.assertEqual(answer["summary"]["warnings"], len(self.commands))
        self.assert_nothing_ran()
