"""Running commands side by side: their median times, their peak memory and the git processes they start."""

import random
import shutil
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
# What a parent learns of a child's peak includes the grandchildren's, so the program has to report its own.
_OWN_MEMORY = """
import atexit, os, resource, runpy, sys
report, *sys.argv = sys.argv[1:]
def record():
    with open(report, "w") as file:
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=file)
def leave(status, at_once=os._exit):
    record()
    at_once(status)
atexit.register(record)
os._exit = leave
runpy.run_path(sys.argv[0], run_name="__main__")
"""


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


def once(job: Job) -> float:
    """In milliseconds."""
    return 1000 * _run(job, job.command)[0]


def interleaved(jobs: Mapping[str, Job], rounds: int, shuffled: bool = False) -> dict[str, list[float]]:
    """In milliseconds. Each round runs every job once, and the first round only warms up.

    In a fixed order, a delay that comes at steady intervals can keep falling on the same short job.
    """
    order = random.Random(0)
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name in order.sample(list(jobs), len(jobs)) if shuffled else jobs:
            times[name].append(once(jobs[name]))
    return {name: series[1:] for name, series in times.items()}


def medians(jobs: Mapping[str, Job], rounds: int, shuffled: bool = False) -> dict[str, float]:
    return {name: statistics.median(series) for name, series in interleaved(jobs, rounds, shuffled).items()}


def _megabytes(maxrss: bytes) -> float:
    return int(maxrss) * (1 if sys.platform == "darwin" else 1024) / 1e6


def peak_megabytes(job: Job) -> float:
    """Of the largest process, be that the hook or a git that it started."""
    return _megabytes(_run(job, [sys.executable, "-S", "-c", _MEMORY, *job.command])[1].split()[-1])


def own_peak_megabytes(job: Job) -> float:
    """Of a Python program alone, without the processes that it starts."""
    program, *arguments = job.command
    with tempfile.NamedTemporaryFile() as report:
        watched = [sys.executable, "-c", _OWN_MEMORY, report.name, shutil.which(program) or program, *arguments]
        _run(job, [sys.executable, "-S", "-c", _MEMORY, *watched])
        return _megabytes(report.read())


def git_processes(job: Job) -> int:
    with tempfile.NamedTemporaryFile() as trace:
        _run(job, ["env", f"GIT_TRACE={trace.name}", *job.command])
        return trace.read().count(b"trace: built-in: git")
