"""The ways round what Windows lacks, as far as they can be tried elsewhere."""

import os

from ledgergate.install import setup
from ledgergate.repo.repository import Repository
from ledgergate.runners import process
from sandbox import COMMIT


def test_a_moved_hook_runs_where_no_symbolic_link_can_be_made(box, monkeypatch):
    def refuse(*arguments):
        raise OSError("A required privilege is not held by the client")

    repo = box.published()
    repo.write(".git/hooks/commit-msg", '#!/bin/sh\n. "$(dirname "$0")/rule.sh"\n')
    repo.write_all({".git/hooks/rule.sh": "echo 'their rule' >&2; exit 1\n", ".git/hooks/lib/more.sh": ""})
    repo.run('chmod +x .git/hooks/commit-msg && git config core.hooksPath "$PWD/.git/hooks"')
    before = repo.files(".git/hooks")
    monkeypatch.setattr(os, "symlink", refuse)
    setup.in_clone(Repository(str(repo.root), repo.env), [])
    assert "their rule" in repo.run(f"{COMMIT} --allow-empty", status=1).said
    repo.run("ledgergate uninstall && test ! -e .git/hooks.before-ledgergate")
    assert repo.files(".git/hooks") == before


def test_a_program_is_found_on_the_given_path_and_bash_beside_git(box):
    box.write_all(dict.fromkeys(("System32/bash", "Git/cmd/git", "Git/bin/bash", "node/npm"), ""))
    box.run("chmod +x System32/* Git/*/* node/*")
    path = os.pathsep.join(str(box.root / folder) for folder in ("System32", "Git/cmd", "node"))
    found = [process.located(name, path) for name in ("npm", "bash", "missing", "./npm")]
    assert found == [str(box.root / "node/npm"), str(box.root / "Git/bin/bash"), "missing", "./npm"]
