"""Pinned packages from npm, and a network namespace to run them in."""

import fcntl
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

SYSTEM = "linux-" + {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
# A package, its version and its program. This one holds the binary that the install script of `node` would link.
NODE = (f"node-{SYSTEM}", "24.24.0", "bin/node")


def namespace():
    """The words that start a command without a network."""
    command = [shutil.which("unshare") or pytest.exit("these tests need Linux's `unshare`", 1), "-rn"]
    done = subprocess.run([*command, "true"], capture_output=True, text=True)
    if done.returncode:
        pytest.exit(f"these tests need a network namespace, and `unshare -rn` can't make one: {done.stderr}", 1)
    return command


def install(tox_env, packages):
    """The path of each package's program. The folder that tox names is kept for as long as the versions stay."""
    named = os.environ.get(f"LEDGERGATE_{tox_env.upper()}") or pytest.exit(f"run these with `tox -e {tox_env}`", 1)
    folder = Path(named).resolve()
    wanted = [f"{package}@{version}" for package, version, _ in packages.values()]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "installed.txt").open("a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)  # pytest's workers share the folder.
        record.seek(0)
        if record.read().split() != wanted:
            npm = shutil.which("npm") or pytest.exit("these tests need `npm`", 1)
            options = ["--ignore-scripts", "--no-package-lock", "--no-save", "--no-audit", "--no-fund"]
            subprocess.run([npm, "install", "--prefix", folder, *options, *wanted], check=True)
            record.truncate(0)
            record.write("\n".join(wanted))
    return {name: folder / "node_modules" / package / program for name, (package, _, program) in packages.items()}
