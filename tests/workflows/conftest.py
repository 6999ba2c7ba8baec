"""The workflows' own command-line tools, installed from npm. Each runs without a network, in a home of its own."""

import shlex
import shutil

import pytest

import npm_tools

_PACKAGES = {
    "node": npm_tools.NODE,
    "gsd-tools": ("@opengsd/gsd-core", "1.14.0", "gsd-core/bin/gsd-tools.cjs"),
    "openspec": ("@fission-ai/openspec", "1.13.2", "bin/openspec.js"),
    "prettier": ("prettier", "3.10.3", "bin/prettier.cjs"),
}
_NO_TELEMETRY = ("OPENSPEC_TELEMETRY=0", "DO_NOT_TRACK=1")


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    """A folder to put first on PATH, with `node`, `gsd-tools`, `openspec` and `prettier`."""
    namespace = npm_tools.namespace()
    programs = npm_tools.install("workflows", _PACKAGES)
    folder, home = tmp_path_factory.mktemp("tools"), tmp_path_factory.mktemp("tools-home")
    node = [*namespace, shutil.which("env"), f"HOME={home}", *_NO_TELEMETRY, str(programs["node"])]
    for name, program in programs.items():
        command = node if name == "node" else [*node, str(program)]
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (folder / name).chmod(0o755)
    return folder
