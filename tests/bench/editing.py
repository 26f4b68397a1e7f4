"""Times edits through LSP, for Warpsight and for clangd, and weighs both servers."""
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import descendants
from lsp_client import Client

KERNEL_OPENING = re.compile(r"^[^/\n]*__global__[^;]*?\)\s*\{", re.MULTILINE)


@dataclass
class Editing:
    seconds: float  # these three are Warpsight's, clangd's, and clangd's when told not to wait
    clangd_seconds: float
    clangd_undelayed_seconds: float
    hover_seconds: float  # the slowest, asked for while an analysis ran
    kilobytes: int
    clangd_kilobytes: int


def kilobytes_under(server: int, with_descendants: bool = True) -> int:
    """The proportional set size, so that pages which processes share count once."""
    total = 0
    for pid in [server, *(descendants(server) if with_descendants else [])]:
        try:
            total += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        except (OSError, IndexError):
            continue  # it has exited
    return total


class Editor:
    def __init__(self, command: list[str], file: Path) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.DEVNULL)
        self.client = Client(self.process)
        self.document = {"uri": file.as_uri()}
        self.version = 1
        self.client.initialize(rootUri=file.parent.as_uri())
        self.client.open(file.as_uri(), file.read_text())
        self.client.diagnostics(file.as_uri(), 1)

    def change(self, text: str, **more: bool) -> None:
        self.version += 1
        self.client.notify("textDocument/didChange", {
            "textDocument": self.document | {"version": self.version},
            "contentChanges": [{"text": text}], **more})

    def time_edit(self, text: str, **more: bool) -> float:
        start = time.perf_counter()
        self.change(text, **more)
        self.client.diagnostics(self.document["uri"], self.version)
        seconds = time.perf_counter() - start
        time.sleep(0.2)  # so that nothing it does afterwards slows the other server
        return seconds

    def time_hover(self, text: str, line: int) -> float:
        self.change(text)
        start = time.perf_counter()
        self.client.request("textDocument/hover", {"textDocument": self.document,
                                                   "position": {"line": line, "character": 18}})
        seconds = time.perf_counter() - start
        time.sleep(0.3)
        return seconds

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def measure_editing(program: Path, file: Path, toolkit: Path, edits: int, flags: list[str]) -> Editing:
    """Each edit adds a line that has not been seen before to one kernel, taking them in turn."""
    text = file.read_text()
    openings = [match.end() for match in KERNEL_OPENING.finditer(text)]

    def edited(number: int) -> str:
        at = openings[number % len(openings)]
        return f"{text[:at]}\n  if (blockIdx.z == {number + 1}) return;{text[at:]}"

    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "compile_commands.json").write_text(json.dumps([{
            "directory": str(file.parent), "file": str(file),
            "arguments": ["clang++", "-xcuda", "--cuda-gpu-arch=sm_80", f"--cuda-path={toolkit}",
                          "-isystem", f"{toolkit}/include/cccl", "-ferror-limit=0", *flags, "-c", str(file)]}]))
        ours = Editor([str(program), "lsp"], file)
        clangd = Editor(["clangd-22", f"--compile-commands-dir={scratch}", "--background-index=false"], file)
        try:
            times = [(ours.time_edit(edited(number)), clangd.time_edit(edited(number)),
                      clangd.time_edit(edited(number + edits), wantDiagnostics=True))
                     for number in range(edits)]
            kilobytes = kilobytes_under(ours.process.pid), kilobytes_under(clangd.process.pid)
            line = text.count("\n", 0, openings[0])
            hover = max(ours.time_hover(edited(2 * edits + number), line) for number in range(5))
        finally:
            ours.close()
            clangd.close()
    mine, theirs, undelayed = (statistics.median(column) for column in zip(*times))
    return Editing(mine, theirs, undelayed, hover, *kilobytes)
