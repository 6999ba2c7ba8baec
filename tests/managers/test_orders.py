"""The real hook managers, each set up before or after `init`, and then once more, as the next `npm install` does."""

import json
import os
import shlex

import pytest

import npm_tools
from samples import POLICY
from sandbox import CHECKPOINT, COMMIT

PACKAGES = {
    "husky": ("husky", "9.1.7", "bin.js"),
    "husky8": ("husky8", "npm:husky@8.0.3", "lib/bin.js"),
    "simple-git-hooks": ("simple-git-hooks", "2.14.0", "cli.js"),
}
STAGES = ("pre-commit", "commit-msg", "pre-push")
# Each of the user's hooks notes that it ran. At a push, one that is given git's input notes the ref from it.
NOTE = {stage: f"echo {stage} >> ../ran" for stage in STAGES}
READING = {**NOTE, "pre-push": 'read ref rest && test "$ref" = HEAD && echo pre-push >> ../ran'}
LEFTHOOK = {stage: {"commands": {"mine": {"run": line}}} for stage, line in NOTE.items()}
LOCAL_HOOKS = [
    {"id": stage, "name": stage, "entry": f"sh -c '{line}'", "language": "system", "stages": [stage]}
    | {"pass_filenames": False}
    for stage, line in NOTE.items()
]
PRE_COMMIT = {"default_install_hook_types": STAGES, "repos": [{"repo": "local", "hooks": LOCAL_HOOKS}]}
HUSKY_8 = '#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n'


def package(**keys):
    return {"package.json": json.dumps(keys, indent=2) + "\n"}


# The command that sets it up, and its tracked files.
MANAGERS = {
    "husky": ("husky", {f".husky/{stage}": f"{line}\n" for stage, line in READING.items()}),
    "husky, in another folder": (
        "husky .config/hooks",
        package(scripts={"prepare": "husky .config/hooks"}) | {f".config/hooks/{s}": f"{n}\n" for s, n in NOTE.items()},
    ),
    "husky 8": (
        "husky8 install",
        {f".husky/{stage}": f"{HUSKY_8}{line}\n" for stage, line in READING.items()},
    ),
    "lefthook": ("lefthook install", {"lefthook.yml": json.dumps(LEFTHOOK)}),
    "simple-git-hooks": ("simple-git-hooks", package(**{"simple-git-hooks": READING})),
    "simple-git-hooks, in its own file": ("simple-git-hooks", {".simple-git-hooks.json": json.dumps(NOTE)} | package()),
    "pre-commit": ("pre-commit install", {".pre-commit-config.yaml": json.dumps(PRE_COMMIT)}),
    "prek": ("prek install", {".pre-commit-config.yaml": json.dumps(PRE_COMMIT)}),
}


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    for name, program in npm_tools.install("managers", PACKAGES).items():
        (folder / name).write_text(f'#!/bin/sh\nexec node {shlex.quote(str(program))} "$@"\n')
        (folder / name).chmod(0o755)
    return folder


def assert_gated(repo, name, with_the_users_hooks=True):
    repo.run(f"ledgergate doctor && ledgergate start {name} && echo 1 > {name}.py")
    assert "review-pending" in repo.refused(COMMIT).errors
    repo.run(CHECKPOINT)
    assert "session-open" in repo.refused("git push origin HEAD:refs/heads/other HEAD:main").errors
    repo.run(f"ledgergate finish --lesson 'Quote every field' && : > ../ran && echo {name} > CHANGELOG.md")
    repo.run(f"{COMMIT} && git push -q origin HEAD:main")
    assert not with_the_users_hooks or repo.read("../ran").split() == list(STAGES)


@pytest.mark.parametrize("order", ["before", "after"])
@pytest.mark.parametrize("manager", MANAGERS)
def test_unfinished_work_is_refused_and_the_users_hooks_run(box, tools, manager, order):
    set_up, files = MANAGERS[manager]
    box.env["PATH"] = f"{tools}{os.pathsep}{box.env['PATH']}"
    repo = box.published()
    repo.write_all({**files, "review.py": POLICY["review.py"], "CHANGELOG.md": ""})
    repo.run("chmod +x .husky/*" if manager == "husky 8" else "true")
    repo.run(f"{set_up if order == 'before' else 'true'}\n{COMMIT} --no-verify && git push -q --no-verify")
    repo.run("ledgergate init --check 'tests=test -f app.py' --reviewer 'python -S review.py'")
    repo.run(f"{COMMIT} && git push -q origin HEAD:main")
    assert_gated(repo, "one", with_the_users_hooks=order == "before")
    repo.run(set_up)
    assert_gated(repo, "two")

    # A teammate gets the hooks from the tracked files, and `install` changes none of those.
    mate = box.clone()
    mate.run(f"{set_up}\nledgergate install\n{set_up}")
    assert mate.out("git status --porcelain") == ""
    assert_gated(mate, "three")

    repo.run(
        f"ledgergate uninstall && : > ../ran && echo 1 > four.py && {COMMIT} && git push -q origin HEAD:refs/heads/four"
    )
    assert repo.read("../ran").split() == list(STAGES)
    assert {name: repo.read(name) for name in files} == files
