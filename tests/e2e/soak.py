"""Edits a file through LSP while workers are killed at random."""
import contextlib
import json
import os
import random
import signal
import subprocess
import time

from harness import CLEAN, CONFLICT, PROGRAM, descendants, wait_until_gone
from lsp_client import Client


def random_text(rng, width):
    flip = CONFLICT.replace("[32][32]", f"[32][{width}]").replace("* 1024", f"* {32 * rng.randrange(32, 4096)}")
    return "\n" * rng.randrange(9) + flip + CLEAN.replace("4096, 256", f"4096, {rng.choice([256, 2048])}")


def soak(folder, environment, edits, seed, on_tenth=lambda edits, kills, server: None):
    """Returns how many processes it killed."""
    # How many workers there are to choose from depends on timing, which must not move the edits and kills.
    rng, victims = random.Random(seed), random.Random(seed)
    file = folder / "a.cu"
    file.write_text(CLEAN)
    uri, kills, seen = file.as_uri(), 0, set()
    with subprocess.Popen([PROGRAM, "lsp"], env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        try:
            client = Client(server)
            client.initialize()
            client.open(uri, CLEAN)
            for edit in range(1, edits + 1):
                text = random_text(rng, 32 if edit == edits else rng.randrange(32, 37))
                client.change(uri, edit + 1, text)
                time.sleep(rng.random() / 100)
                if rng.random() < 0.1 and (workers := descendants(server.pid)):
                    seen.update(workers)
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(victims.choice(workers), signal.SIGKILL)
                        kills += 1
                tenth = edit % (edits // 10) == 0
                if tenth or rng.random() < 0.5:
                    shown = client.diagnostics(uri, edit + 1)
                if tenth:
                    on_tenth(edit, kills, server.pid)
            seen.update(descendants(server.pid))
            assert client.request("shutdown")["result"] is None
        finally:
            server.kill()
    for pid in seen:
        wait_until_gone(pid)

    file.write_text(text)
    check = subprocess.run([PROGRAM, "check", "--no-cache", "--format", "json"], cwd=folder, capture_output=True)
    fresh = sorted((f["rule"], f["line"], f["message"])
                   for f in json.loads(check.stdout)["findings"] if f["severity"] != "hint")
    last = sorted((d["code"], d["range"]["start"]["line"] + 1, d["message"]) for d in shown)
    assert last == fresh and fresh, (last, fresh)
    return kills
