"""The cache under a contributor's edits, and under a long push."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import mistune
import pytest
import ruamel.yaml

from ledgergate.repo import cache
from sandbox import LAYERS, PROJECT

PYTHON = f"{shlex.quote(sys.executable)} -B"
PLAN = "---\nowner: me\n---\n# Export\n\n## Goal\n\nOrders *download*.\n"


@pytest.fixture
def editable(box):
    """A repository whose ledgergate is a copy of the source behind a link to each file, as in strict editable mode."""
    for path in (*PROJECT.glob("*.py"), *(path for layer in LAYERS for path in (PROJECT / layer).rglob("*.py"))):
        name = path.relative_to(PROJECT)
        box.write(f"source/{name}", path.read_bytes())
        link = box.root / "site/ledgergate" / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(box.root / "source" / name)
    repo = box.empty()
    repo.env["PYTHONPATH"] = str(box.root / "site")
    repo.write("plan.md", PLAN)
    return repo


def goal(repo):
    return repo.run(f"{PYTHON} -m ledgergate plan plan.md --json").json["goal"]


def parses_anew(repo):
    before = set(repo.root.glob(".git/ledgergate/cache/*"))
    goal(repo)
    return set(repo.root.glob(".git/ledgergate/cache/*")) > before


@pytest.mark.parametrize(("module", "parser"), [("ledger/markdown.py", "_parse"), ("ledger/inline.py", "_plain")])
def test_an_edit_to_a_parser_shows_at_once(box, editable, module, parser):
    assert goal(editable) == "Orders download."
    edit = f"\n{parser} = lambda text, parse={parser}: parse(text.replace('Orders', 'Bills'))\n"
    box.append(f"source/{module}", edit)
    assert goal(editable) == "Bills download."


def test_the_cache_lasts_until_code_that_parses_is_edited(box, editable):
    assert parses_anew(editable)
    box.append("source/cli/main.py", "# An edit.\n")
    assert not parses_anew(editable)
    for module in ("ledger/session.py", "repo/yaml.py", "repo/limits.py", "adapters/no_spine.py"):
        box.append(f"source/{module}", "# An edit.\n")
        assert parses_anew(editable), module


@pytest.mark.parametrize("library", [mistune, ruamel.yaml], ids=["mistune", "ruamel.yaml"])
def test_the_cache_lasts_until_a_library_is_installed_anew(box, editable, library):
    installed, copy = Path(library.__file__).parent, box.root / "site" / library.__name__.replace(".", "/")
    shutil.copytree(installed, copy)
    assert parses_anew(editable) and not parses_anew(editable)
    shutil.rmtree(copy)
    shutil.copytree(installed, copy)
    assert parses_anew(editable)


def test_a_warm_cache_imports_no_library(editable):
    goal(editable)
    imports = editable.run(f"{PYTHON} -X importtime -m ledgergate plan plan.md --spine none").err
    assert "ledgergate.repo.cache" in imports and "mistune" not in imports and "ruamel" not in imports


def test_the_cache_watches_the_code_of_all_who_use_it():
    users = {
        layer for layer in LAYERS for path in (PROJECT / layer).rglob("*.py") if b"cache.remember(" in path.read_bytes()
    }
    assert users == set(cache._OWN_FOLDERS)


@pytest.fixture
def folder(tmp_path):
    cache.use_folder(str(tmp_path))
    yield tmp_path
    cache.use_folder(None)


def computed(count):
    """How many of so many distinct inputs the cache did not have."""
    missed = []
    for number in range(count):
        cache.remember(f"file {number}", lambda: missed.append(True))
    return len(missed)


def test_a_long_push_fits_in_a_full_cache_and_lists_it_once(folder, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_ENTRIES", 10_000)
    for number in range(12_000):
        (folder / f"old-{number}").touch()
    listed, scandir = [], os.scandir
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
        assert (computed(5000), computed(5000)) == (5000, 0)
    assert listed == [str(folder)]
    assert len(list(folder.glob("old-*"))) <= 10_000


def test_large_entries_go_oldest_first(folder):
    for age, name in enumerate(("newer", "older")):
        with open(folder / name, "wb") as file:
            file.truncate(40 << 20)
        os.utime(folder / name, (1000 - age, 1000 - age))
    computed(5000)
    assert (folder / "newer").exists() and not (folder / "older").exists()
