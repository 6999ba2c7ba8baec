"""Running commands side by side: their median times, their peak memory and the git processes they start."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

# A child starts with its parent's peak, so a small process stands between.
_MEMORY = (
    "import os, sys; child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ);"
    "_, status, usage = os.wait4(child, 0); print(usage.ru_maxrss); sys.exit(os.waitstatus_to_exitcode(status))"
)


class Failed(Exception):
    """A command failed, so there is nothing to measure."""


class Job(NamedTuple):
    folder: Path
    command: Sequence[str]
    stdin: str = ""
    prepare: Callable[[], object] = lambda: None  # before each run, and not timed


def _run(job: Job, command: Sequence[str]) -> tuple[float, bytes]:
    job.prepare()
    started = time.perf_counter()
    done = subprocess.run(command, cwd=job.folder, input=job.stdin.encode(), capture_output=True)
    seconds = time.perf_counter() - started
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace")
        raise Failed(f"{job.command} exited {done.returncode} in {job.folder}:\n{output}")
    return seconds, done.stdout


def interleaved(jobs: Mapping[str, Job], rounds: int) -> dict[str, list[float]]:
    """In milliseconds. Each round runs every job once, and the first round only warms up."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            times[name].append(1000 * _run(job, job.command)[0])
    return {name: series[1:] for name, series in times.items()}


def medians(jobs: Mapping[str, Job], rounds: int) -> dict[str, float]:
    return {name: statistics.median(series) for name, series in interleaved(jobs, rounds).items()}


def peak_megabytes(job: Job) -> float:
    """Of the largest process, be that the hook or a git that it started."""
    peak = int(_run(job, [sys.executable, "-S", "-c", _MEMORY, *job.command])[1].split()[-1])
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def git_processes(job: Job) -> int:
    with tempfile.NamedTemporaryFile() as trace:
        _run(job, ["env", f"GIT_TRACE={trace.name}", *job.command])
        return trace.read().count(b"trace: built-in: git")
