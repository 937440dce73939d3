"""Running ginsim as a user would, in a process of its own."""

import os
import subprocess
import sys
import time
from pathlib import Path

import ginsim

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(ginsim.__file__).parent.parent)}


def start(*words, before="", **options):
    """`before` is Python that runs first."""
    code = f"{before}\nfrom ginsim.cli import main\nmain()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", code, *map(str, words)]
    return subprocess.Popen(command, env=ENVIRONMENT, **pipes, **options)


def finish(process):
    """The exit status, stdout, and stderr's lines apart from the notice of compiling."""
    try:
        out, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    said = [line for line in errors.splitlines() if not line.startswith("Compiling")]
    return process.returncode, out, said


def wait_until(condition, process=None):
    deadline = time.monotonic() + 300
    while not condition():
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def figures(result):
    """All of a result but how long it took."""
    document = result if isinstance(result, dict) else result.to_dict()
    return {name: value for name, value in document.items() if name != "seconds"}
