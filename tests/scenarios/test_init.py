import os
import shlex
import shutil
import signal
import subprocess

import pytest

from samples import POLICY
from sandbox import BIN, COMMIT

CONFIG = ".ledgergate.yaml"
INIT = "ledgergate init --reviewer 'python -S review.py'"
FINISH = "ledgergate finish --lesson 'Quote every field'"
TOOLS = "git bash sh env sed grep cat cut dirname basename rm mkdir mv uname tr chmod touch date ls"
TIDY = "sed -i -e s/untidy/tidy/ -e 's/ *$//'"
PRE_COMMIT = f"""fail_fast: true
exclude: yaml
repos:
  - repo: local
    hooks:
      - id: tidy
        name: tidy
        entry: {TIDY}
        language: system
      - {{id: neat, name: neat, entry: sed -i s/messy/neat/, language: system}}
"""
# As lint-staged does at a Ctrl-C, which this hook sends to the whole group itself.
STASHING = """#!/usr/bin/env python
import os, signal, time

signal.signal(signal.SIGINT, signal.SIG_IGN)
os.rename("new.py", "../stashed")
os.killpg(0, signal.SIGINT)
time.sleep(0.5)
print("Restoring", flush=True)
os.rename("../stashed", "new.py")
"""


@pytest.fixture(autouse=True)
def no_agent_program(box):
    """PATH has this environment, and of the machine's programs only those that the hooks need."""
    tools = box.root / "tools"
    tools.mkdir()
    for name in TOOLS.split():
        (tools / name).symlink_to(shutil.which(name))
    box.env["PATH"] = f"{BIN}{os.pathsep}{tools}"


def test_from_adoption_to_a_push_and_a_teammates_clone(box):
    repo = box.published()
    repo.write_all({"review.py": POLICY["review.py"], "tests/test_it.py": "def test_it():\n    import shop\n"})
    repo.write_all({"src/shop.py": "", "CLAUDE.md": "Be brief.\n", "CHANGELOG.md": ""})
    repo.run(f"{COMMIT} && git push -q")
    said = repo.at("src").out(INIT)
    assert (
        "PYTHONPATH=src pytest -q --junitxml" in said and "claude (from CLAUDE.md)" in said and "`model: NAME`" in said
    )
    repo.at("src").run(said.partition("Next: ")[2].split("\n")[0] + " && git push -q")
    repo.run(f"{INIT} && test -z \"$(git status --porcelain)\" && echo '- One' > CHANGELOG.md && {COMMIT}")
    repo.refused(f"echo 'raise OSError' > src/shop.py && {COMMIT}", "session-required")
    repo.refused(FINISH, "check-required")
    repo.run(f"echo 'x = 1' > src/shop.py && {FINISH} --model vendor/alpha-1 && {COMMIT} && git push -q")

    mate = box.clone()
    mate.write_all({"../tools/codex": "", "GEMINI.md": "", ".planning/STATE.md": ""})
    mate.run("chmod +x ../tools/codex && git update-ref refs/remotes/origin/develop HEAD")
    said = mate.out("ledgergate init && ledgergate doctor")
    assert mate.out("git status --porcelain") == "?? .planning/\n?? GEMINI.md" and "develop" in said


def test_a_users_config_keeps_its_bytes_and_flags_change_what_they_name(box):
    repo = box.empty()
    old = (
        "\ufeff# Ours\r\nrequire_session: false\r\nchecks:\r\n  Unit: {run: old, paths: [src]} # fast\r\nreviewers: pi"
    )
    repo.write(CONFIG, old)
    init = "ledgergate init --check 'unit=a: b #c' --check lint=no --reviewer person --reviewer pi"
    repo.run(init)
    added = '  lint: "no"\r\nreviewers: [pi, person]'
    new = old.replace("run: old", 'run: "a: b #c"').replace("reviewers: pi", added)
    assert repo.read(CONFIG) == f"{new}\r\n\r\n# These changes need no session.\r\nexempt:\r\n  reverts: true\r\n"
    before = repo.files()
    repo.run(init)
    assert repo.files() == before


def test_bad_input_changes_nothing(box):
    repo = box.empty()
    cases = [
        ("--check tests", {}, "NAME=COMMAND"),
        ("--check tests=", {}, "empty"),
        ("--check a=x --check A=y", {}, "same name"),
        ("--reviewer cluade", {}, "'claude'"),
        ("--agent claude", {".claude/settings.json": "{\n,"}, ".claude/settings.json:2"),
        ("", {CONFIG: "\nchekcs: {}"}, f"{CONFIG}:2"),
    ]
    for flags, files, complaint in cases:
        repo.write_all(files)
        before = repo.files(), repo.files(".git/hooks"), repo.read(".git/config")
        assert complaint in repo.run(f"ledgergate init {flags}", status=2).err
        assert (repo.files(), repo.files(".git/hooks"), repo.read(".git/config")) == before


@pytest.mark.parametrize("name", [".claude/settings.json", "lefthook.yml"])
def test_a_file_that_cannot_be_read_costs_only_its_finding(box, name):
    repo = box.published()
    repo.write_all({name: "{\n[,", "tests/test_it.py": "def test_it(): ...\n", "a.test.js": ""})
    said = repo.run(INIT).said
    assert f"{name}:2" in said and "pytest -q --junitxml" in said and repo.read(name) == "{\n[,"
    repo.refused(COMMIT, "session-required")


def test_ignored_ledgers_and_hooks_reach_the_team_and_private_settings_do_not(box):
    repo = box.published()
    repo.write_all({".gitignore": ".*/\n", "review.py": POLICY["review.py"], "CLAUDE.md": ""})
    repo.write(".gemini/settings.json", '{"apiKey": "mine"}')
    said = repo.out(f"{COMMIT} && git push -q && {INIT} --check 'tests=test -f app.py'")
    assert "Git ignores .gemini/settings.json" in said
    repo.run(f"{COMMIT} && git push -q && echo 1 > one.py && {FINISH} && {COMMIT}")
    repo.run("ledgergate check --range origin/main..HEAD --protected && git cat-file -e HEAD:.claude/settings.json")
    assert "mine" not in repo.out("git log -p")


def test_a_trackers_export_is_not_work_and_a_hook_may_make_a_repository(box):
    repo = box.published()
    hook = "date +%N >> .beads/issues.jsonl; git add .beads; mkdir -p ../own; cd ../own; git init -q; echo 1 > f\n"
    repo.write(".git/hooks/pre-commit", f'#!/bin/sh\n{hook}git add f; test "$(git ls-files)" = f\n')
    repo.write_all(
        {CONFIG: "formatters: [pre-commit-hook]\n", ".beads/issues.jsonl": "", "review.py": POLICY["review.py"]}
    )
    repo.run(f"chmod +x .git/hooks/pre-commit && {INIT} --check tests=true && {COMMIT} && git push -q")
    assert repo.run(f"echo 1 > one.py && {FINISH}").said.count("run again") == 0
    repo.run(f'{COMMIT} && git push -q && test -z "$(ls .git | grep index.ledgergate)"')
    assert repo.requests()[-1]["files"] == ["one.py"]


def test_with_no_reviewer_a_person_gets_work_through_in_a_linked_worktree(box):
    box.published().run('git config core.hooksPath "$PWD/.git/hooks"')
    box.at("work").run("git worktree add -qb adopt ../tree")
    tree = box.at("tree")
    assert "a person, since none of" in tree.out(f"ledgergate init && {COMMIT}")
    refusal = tree.refused(f"echo new >> app.py && {FINISH}")
    tree.run(" && ".join([*refusal.honest_fixes, FINISH, COMMIT, "git push -q origin HEAD:main"]))


def test_finish_formats_the_work_as_the_commit_would(box):
    repo = box.published()
    repo.write_all({".pre-commit-config.yaml": PRE_COMMIT, "review.py": POLICY["review.py"], "other.py": "untidy\n"})
    repo.run(f"{COMMIT} && git push -q && prek install && {INIT} --check 'tests=echo \"1 passed  \"'")
    repo.run(f"{COMMIT} && git push -q")
    repo.write_all({"new file.py": "untidy and messy\n", "app.py": "staged\n"})
    repo.run(f"git add app.py && echo untidy >> app.py && {FINISH}")
    assert [repo.read(path) for path in ("new file.py", "app.py", "other.py")] == [
        "tidy and neat\n",
        "staged\ntidy\n",
        "untidy\n",
    ]
    assert repo.out("git show :app.py && git ls-files 'new*'") == "staged"
    repo.run(f"{COMMIT} && git push -q")
    assert len(repo.requests()) == 1


def test_a_step_that_refuses_ledgers_is_named(box):
    repo = box.published()
    step = "{id: detect-secrets, name: secrets, entry: sh -c '! grep -l Status \"$@\"' sh, language: system}"
    repo.write(
        ".pre-commit-config.yaml", PRE_COMMIT.replace("      - {id: neat", f"      - {step}\n      - {{id: neat")
    )
    repo.write("review.py", POLICY["review.py"])
    assert "leave out .agent-work/sessions/" in repo.out(f"{COMMIT} && git push -q && prek install && {INIT}")
    said = repo.run(f"echo 1 > new.py && {FINISH}", status=1).said
    assert "leave out .agent-work/sessions/" in said and "-change-new-py-and-3-other-files" in said
    repo.run("rm .git/hooks/pre-commit")
    assert "has no pre-commit hook" in repo.attempt(FINISH).said


def test_a_pull_request_folds_the_machines_files_unless_the_project_has_chosen(box):
    repo = box.published()
    theirs = "*.py text\r\nreviews.md -linguist-generated"
    repo.write_all({".gitattributes": theirs, ".ledgergate.yaml": "sessions_dir: my notes\n"})
    assert ".gitattributes" in repo.out("ledgergate init --reviewer person").rpartition("Next: ")[2]
    written = repo.read(".gitattributes")
    marks = repo.out("git check-attr linguist-generated 'my notes'/a/{pins.json,reviews.md,lessons.md}")
    assert [line.split()[-1] for line in marks.splitlines()] == ["set", "unset", "unspecified"]
    repo.run(f"ledgergate init && {COMMIT} && git push")
    assert written.startswith(theirs) and repo.read(".gitattributes") == written


def test_an_interrupted_hook_may_put_the_work_back(box):
    repo = box.published()
    repo.write_all({CONFIG: "formatters: [pre-commit-hook]\n", "new.py": "work\n", ".git/hooks/pre-commit": STASHING})
    repo.run("chmod +x .git/hooks/pre-commit")
    as_on_a_terminal = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    finish = subprocess.run(shlex.split(FINISH), cwd=repo.root, env=repo.env, **as_on_a_terminal)
    assert (finish.returncode, repo.read("new.py")) == (130, "work\n")
