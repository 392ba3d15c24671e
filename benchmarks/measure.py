"""Runs a whole process, and says what it cost."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float  # Seconds.
    cpu: float  # Seconds, with those of its children.
    memory: float  # MB, the peak of its largest process.


def measure(*command: str | Path, cwd: Path | None = None) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def best_of(runs: int, run: Callable[[], Cost]) -> Cost:
    """Whatever else the machine does can only add to a figure."""
    return Cost(*map(min, zip(*(run() for _ in range(runs)), strict=True)))
