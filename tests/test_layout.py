import ast
import re

import pytest

from sandbox import LAYERS, PROJECT

SOURCES = [path for layer in LAYERS for path in sorted((PROJECT / layer).rglob("*.py"))]


def layer(path):
    return path.relative_to(PROJECT).parts[0]


def files_with(pattern):
    return {path.relative_to(PROJECT).as_posix() for path in SOURCES if re.search(pattern, path.read_text("utf-8"))}


def test_imports_point_down_the_layout():
    used = {
        (layer(path), node.module.split(".")[1])
        for path in SOURCES
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ledgergate.")
    }
    assert ("cli", "repo") in used and ("cli", "hooks") not in used
    assert [(user, other) for user, other in used if LAYERS.index(other) < LAYERS.index(user)] == []


@pytest.mark.parametrize(
    ("what", "pattern", "layers"),
    [
        ("runs git", r"\bgit\.(?:run|text|maybe|attempt|spawn|start|stream|Git)\(|posix_spawn", {"repo"}),
        (
            "names a spine",
            r"(?i)superpowers|compound.?engineering|\bgsd\b|spec.?kit|openspec|\.planning\b(?<!rules\.planning)",
            {"adapters"},
        ),
        ("sets a severity", r"severity=", {"rules"}),
        ("prints", r"\bprint\(|sys\.std(?:out|err)\.write", {"cli", "hooks"}),
    ],
)
def test_each_job_has_its_place(what, pattern, layers):
    found = files_with(pattern)
    assert {name.split("/")[0] for name in found} == layers, f"each of these {what}: {sorted(found)}"
