"""One whole session in each kind of repository that users have."""

import os

import pytest

from samples import SPINES, SUPERPOWERS_PATH
from sandbox import CHECKPOINT, COMMIT, FINISH, UNCHECKED_COMMIT

PLAN = SPINES["superpowers"]
LAND = "git push -q origin HEAD:main"


def live_a_session(repo, name="app.py", commit=COMMIT):
    repo.write_all(PLAN.files)
    folder = repo.start(f"Export --plan {SUPERPOWERS_PATH}")
    repo.write_all({**PLAN.second, name: "reviewed\r\n"})
    repo.refused(commit, "review-pending", "lessons-pending")
    assert "2 of 2" in repo.out(f"git show :./{folder}/plan.md")
    repo.run(f"{FINISH} && {commit}")
    assert repo.out("git status --porcelain") == ""
    repo.append(name, "unreviewed\r\n")
    repo.refused(commit, "review-stale", "evidence-missing")
    assert "+unreviewed" in repo.out("ledgergate review --diff").lower()
    repo.run(UNCHECKED_COMMIT)
    repo.refused(LAND, "review-stale", "evidence-missing")
    assert not repo.run(f"git reset -q --hard HEAD~ && {LAND}").warnings


@pytest.mark.parametrize(
    "setting",
    [
        "git update-index --index-version 4",
        "git update-index --split-index",
        "git config core.autocrlf true",
        "git config core.autocrlf input",
        "git config core.fileMode false",
        "git switch -q --detach",
        "git config diff.noprefix true && git config diff.renames copies && git config log.showSignature true"
        " && git config color.ui always && git config core.commentChar ';' && git config diff.external false",
    ],
)
def test_settings(repo, setting):
    repo.run(setting)
    live_a_session(repo)


def test_a_clean_filter(repo):
    repo.run("git config filter.up.clean 'tr a-z A-Z' && echo 'new.py filter=up' > .git/info/attributes")
    live_a_session(repo, "new.py")


def test_a_filter_that_scrambles_the_ledger_too(repo):
    turn = "'tr a-zA-Z n-za-mN-ZA-M'"
    repo.run(f"git config filter.turn.clean {turn} && git config filter.turn.smudge {turn}")
    repo.write(".git/info/attributes", "*.md filter=turn\n*.json filter=turn\n")
    repo.write_all({**PLAN.files, "app.py": "new\n"})
    folder = repo.start(f"Export --plan {SUPERPOWERS_PATH}")
    repo.write_all(PLAN.second)
    repo.refused(COMMIT, "review-pending", "lessons-pending")
    repo.run(f"{FINISH} && {COMMIT} && {LAND}")
    assert "2 of 2" in repo.out(f"git cat-file --filters HEAD:{folder}/plan.md")


def test_a_first_commit_in_sha256(box):
    repo = box.empty(options="--object-format=sha256")
    repo.install_direct()
    repo.run(f"ledgergate start Export && echo x > app.py && {FINISH} && {COMMIT}")


def test_sha256(box):
    repo = box.published("--object-format=sha256")
    repo.install_direct()
    box.at("remote.git").run("ledgergate install --server")
    live_a_session(repo)


@pytest.mark.parametrize("options", ["--depth 1", "--filter=blob:none", "--filter=tree:0", "--single-branch"])
def test_clones(box, options):
    box.published().run(f"echo more >> lib.py && {COMMIT} && git push")
    box.at("remote.git").run("git config uploadpack.allowFilter true")
    clone = box.clone(options=options)
    clone.install_direct()
    live_a_session(clone)


@pytest.mark.parametrize("options", ["", "--sparse-index"])
def test_a_sparse_checkout(repo, options):
    repo.run(f"mkdir far && echo x > far/away.py && {COMMIT} && git push")
    repo.run(f"git sparse-checkout set {options} docs .agent-work")
    live_a_session(repo)
    assert "far/away.py" in repo.out("git ls-tree -r origin/main")


def test_a_ledger_outside_the_sparse_checkout_still_gates(feature):
    feature.run(f"ledgergate start Export && {COMMIT} && git sparse-checkout set docs && echo x > app.py")
    feature.refused("git commit -am x", "review-pending", "lessons-pending")
    feature.run(feature.run("ledgergate review ship", status=2).fixes[0])
    feature.run(f"{FINISH} && {COMMIT} && {LAND}")


def test_a_linked_worktree(repo):
    repo.run("git worktree add -q ../linked")
    live_a_session(repo.at("../linked"))


def test_submodules(box, repo):
    box.empty("library").run(f"echo a > a && {COMMIT}")
    repo.run(f"git submodule add -q {box.root}/library && {COMMIT} && git push && ledgergate start Bump")
    repo.run(f"git -C library commit --allow-empty -m one && {FINISH} && {COMMIT}")
    repo.run("git -C library commit --allow-empty -m two")
    assert "  library\n" in repo.refused(COMMIT).err
    repo.run(f"git reset -q && {LAND}")


def test_inside_a_submodule(box):
    box.published()
    box.empty("outer").run(f"git submodule add -q {box.root}/remote.git inner")
    inner = box.at("outer/inner")
    inner.run(f"ledgergate install && {COMMIT} && {LAND}")
    live_a_session(inner)


def test_a_commit_from_a_subfolder(repo):
    live_a_session(repo, "deep/down/new.py", "cd deep/down && git add -A :/ && git commit -qm x")


@pytest.mark.parametrize(
    "name", ["a b.py", 'it\'s "x".py', "two\nlines.py", "-n", ":(top)*", "é", os.fsdecode(b"caf\xe9")]
)
def test_names_of_files(repo, name):
    live_a_session(repo, name)


@pytest.mark.parametrize("name", ["a b 'c' $d", os.fsdecode(b"caf\xe9"), "two\nlines"])
def test_names_of_the_repository(box, name):
    box.published().root.rename(box.root / name)
    repo = box.at(name)
    repo.install_direct()
    live_a_session(repo)


def test_the_fix_for_an_odd_name_runs_as_printed(repo):
    name = os.fsdecode(b"two\nlines \xe9'.py")
    repo.start()
    repo.write(name, "old\n")
    repo.run("git add -A")
    repo.write(name, "reviewed\n")
    repo.run(FINISH)
    repo.run(" && ".join([*repo.refused("git commit -m x").honest_fixes, "git commit -m x"]))
    assert repo.out("git status --porcelain") == ""


def test_a_file_that_becomes_a_folder_or_a_link(repo):
    repo.run(f"ledgergate start Move && {CHECKPOINT} && rm app.py lib.py && mkdir app.py && echo x > app.py/main.py")
    repo.run(f"ln -s app.py/main.py lib.py && {FINISH} && {COMMIT} && {LAND}")
