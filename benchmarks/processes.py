"""Time whole processes, with nothing cached but the downloaded models."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# A child's peak starts at its parent's size, so a small process stands between them.
_MEASURED = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True, order=True)
class Cost:
    """The ``seconds`` and the peak memory of a process, and what it ``printed``."""

    seconds: float
    peak_gb: float
    printed: str


def cost(
    folder: str | Path,
    arguments: Sequence[object],
    python: str = sys.executable,
    variables: Mapping[str, str] | None = None,
) -> Cost:
    """Run Python in a folder, with an empty cache and no records of the user's."""
    with tempfile.TemporaryDirectory() as empty:
        inherited = {name: each for name, each in os.environ.items() if name != "RPLIB_RESULTS"}
        environment = inherited | {
            "XDG_DATA_HOME": empty,
            "RPLIB_CACHE": empty,
            **(variables or {}),
        }
        command = [sys.executable, "-c", _MEASURED, python, *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    *printed, last = done.stdout.splitlines()
    seconds, kilobytes = map(float, last.split())
    return Cost(seconds, kilobytes / 1e6, "\n".join(printed))
