"""The layout that docs/architecture.md describes, read from the source. Imports inside functions count too."""

import ast
import graphlib
import re

import pytest

from sandbox import LAYERS, PROJECT

SOURCES = [path for layer in LAYERS for path in sorted((PROJECT / layer).rglob("*.py"))]


def name_of(path):
    return path.relative_to(PROJECT).as_posix()


def imported_by(path):
    """The project's files that a file imports."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                places = (module / f"{alias.name}.py", module / alias.name / "__init__.py")
                places += (module.with_suffix(".py"), module / "__init__.py")
                yield name_of(next(place for place in places if place.is_file()))


IMPORTS = {name_of(path): set(imported_by(path)) for path in SOURCES}


def pointing_up(imports):
    floors = {name: LAYERS.index(top) for name in imports if (top := name.split("/")[0]) in LAYERS}
    return [(user, used) for user in imports for used in imports[user] if floors.get(used, len(LAYERS)) < floors[user]]


def cycle_in(imports):
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def files_with(pattern):
    return {name_of(path) for path in SOURCES if re.search(pattern, path.read_text("utf-8"))}


def test_imports_point_down():
    assert pointing_up(IMPORTS) == []
    assert not [user for user in IMPORTS if user.startswith("cli/") and any("hooks/" in used for used in IMPORTS[user])]


def test_no_file_imports_itself_by_way_of_others():
    assert cycle_in(IMPORTS) is None


def test_the_judge_and_the_rules_import_nothing_that_reads_git_or_a_workspace():
    pure = [name for name in IMPORTS if re.fullmatch(r"(?:judge|rules)/\w+\.py", name)]
    impure = r"sessions/|judge/doors/|repo/(?:repository|git|history|search|content|edits|digests|files)\.py"
    assert "judge/verdict.py" in pure
    assert [(name, used) for name in pure for used in IMPORTS[name] if re.match(impure, used)] == []


def test_no_two_classes_share_a_name():
    names = [
        node.name for path in SOURCES for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.ClassDef)
    ]
    assert {name for name in names if names.count(name) > 1 and not name.startswith("_")} == set()


def test_the_checks_see_an_import_that_points_up_and_a_cycle():
    upward = {**IMPORTS, "repo/git.py": {"cli/main.py"}}
    assert pointing_up(upward) == [("repo/git.py", "cli/main.py")]
    assert cycle_in({**IMPORTS, "repo/git.py": {"repo/repository.py"}})


def test_imports_are_relative_so_that_a_plain_checkout_resolves_them():
    assert files_with(r"(?m)^\s*(?:from|import) ledgergate\b") == set()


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
