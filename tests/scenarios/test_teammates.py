"""What is committed reaches clones that have no ledgergate, and clones that have not installed it yet."""

import json
import os
import shutil

import pytest

from samples import ledger
from sandbox import BIN, COMMIT, FINISH, UNCHECKED_COMMIT

ALL_STAGES = "-t pre-commit -t commit-msg -t pre-push"
# As husky 9 does, in a folder that git ignores: each script there runs the one of its name in the folder above.
HUSKY = r"""mkdir -p .husky/_ && echo '*' > .husky/_/.gitignore && git config core.hooksPath .husky/_
for stage in pre-commit commit-msg pre-push; do
  printf '#!/bin/sh\nown=.husky/${0##*/}\n[ ! -f $own ] || sh -e $own "$@"\n' > .husky/_/$stage
done && chmod +x .husky/_/*"""
LEFTHOOK = "test -f lefthook.yml || echo 'pre-commit: {commands: {a: {run: ls}}}' > lefthook.yml; lefthook install"
MANAGERS = {
    "pre-commit": (f"pre-commit install {ALL_STAGES}", "pre-commit run --all-files"),
    "prek": (f"prek install {ALL_STAGES}", "prek run --all-files"),
    "husky": (HUSKY, "true"),
    "lefthook": (LEFTHOOK, "lefthook run pre-commit"),
}


def path_without_ledgergate(box):
    (box.root / "bin").mkdir(exist_ok=True)
    for name in ("pre-commit", "prek", "lefthook"):
        (box.root / "bin" / name).symlink_to(BIN / name)
    return f"{box.root / 'bin'}{os.pathsep}{box.system_path()}"


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_clone_without_ledgergate_works_and_is_told_once(box, manager):
    set_up, lint = MANAGERS[manager]
    repo = box.published()
    repo.run(f"{set_up}\nledgergate install --agent claude && {UNCHECKED_COMMIT} && git push -q --no-verify")
    broken = {name: f"{text}\0" for name, text in ledger().items()}
    repo.write_all(broken)
    repo.run(f"git add -A && {lint}")

    mate = box.clone()
    mate.env["PATH"] = path_without_ledgergate(box)
    assert "not checked" not in mate.run(f"{set_up}\n{lint}").said
    mate.write("new.py", "new\n")
    assert mate.run(f"{COMMIT} && git push -q").said.count("ledgergate install") == 1
    for event, entries in json.loads(mate.read(".claude/settings.json"))["hooks"].items():
        said = mate.run(entries[0]["hooks"][0]["command"], stdin="{}").said
        assert len(said.splitlines()) == (event == "SessionStart")

    (box.root / "env").mkdir()
    shutil.copy(BIN / "ledgergate", box.root / "env")
    mate.run("../env/ledgergate install && rm -r ../env && echo more >> new.py")
    assert "environment is gone" in mate.run(COMMIT, status=1).said


def test_commands_say_when_the_hooks_will_not_run(box):
    repo = box.published()
    repo.run(f"{HUSKY}\nledgergate install && {COMMIT} && git push -q && git worktree add -qb feature ../tree")
    assert "will not run" not in repo.out("ledgergate status")
    assert repo.run("ledgergate status --json").json["hook_gap"] is None

    tree, event = box.at("tree"), json.dumps({"cwd": str(box.root / "tree")})
    for command in ("start Export", "status", "brief", "hook agent start claude"):
        said = tree.run(f"ledgergate {command}", stdin=event).out
        assert said.count("will not run here") == 1 and "Fix: npx husky" in said
    assert tree.run("ledgergate status --json").json["hook_gap"]["hooks"] == ["pre-commit", "commit-msg", "pre-push"]

    clone = box.clone()
    assert "Fix: ledgergate install" in clone.out("ledgergate brief")
    assert clone.out("ledgergate install > /dev/null && git status --porcelain") == ""
    clone.write(".git/hooks/pre-push", "#!/bin/sh\n")
    assert clone.out("ledgergate status").startswith("The pre-push hook will not run here")


def test_the_alias_keeps_its_folder(box, repo):
    repo.write("pkg/here", "")
    repo.run(f"{COMMIT} && git worktree add -qb feature ../tree")
    inner = "sh -c 'test -f here && test \"$(git rev-parse --show-prefix)\" = pkg/'"
    for place in (repo, box.at("tree")):
        place.write("pkg/plan.md", "# Export\n\n- [ ] Rows\n")
        place.run("cd pkg && git ledgergate start Export --plan plan.md", PATH=box.system_path())
        place.run(f"git -C pkg ledgergate verify -- {inner}", PATH=box.system_path())
        assert place.run("ledgergate status --json").json["plan"]["path"] == "pkg/plan.md"
    named = "cd pkg && git --git-dir=../.git --work-tree=.."
    repo.run(f"{named} ledgergate verify -- {inner}", PATH=box.system_path())
    # As below a hook, or another alias.
    for path in (repo.env["PATH"], box.system_path()):
        repo.run("git ledgergate verify -- test -f app.py", GIT_PREFIX="pkg/", PATH=path)


class TestGitLfs:
    """A script stands in for it, which notes what each upload is given."""

    OWN_HOOK = '#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || exit 2\ngit lfs pre-push "$@"\n'

    def uploads(self, box, repo, branch, **variables):
        box.write("uploads", "")
        repo.run(f"git push -q origin HEAD:refs/heads/{branch}", **variables)
        return [line.split()[:4] for line in box.read("uploads").splitlines()]

    @pytest.mark.parametrize(
        ("set_up", "folder", "fix"),
        [("true", ".git/hooks", "ledgergate install"), (HUSKY, ".husky/_", HUSKY)],
        ids=["pre-commit", "husky"],
    )
    def test_set_up_after_us_it_uploads_once(self, box, set_up, folder, fix):
        repo = box.published()
        box.write("bin/git-lfs", f'#!/bin/sh\necho "$* $(cat)" >> "{box.root}/uploads"\n')
        repo.env["PATH"] = f"{box.root / 'bin'}{os.pathsep}{repo.env['PATH']}"
        repo.run(f"chmod +x ../bin/git-lfs && {set_up}\nledgergate install")
        repo.write(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n")
        repo.run(UNCHECKED_COMMIT)
        once = [["pre-push", "origin", "../remote.git", "HEAD"]]
        assert self.uploads(box, repo, "one") == once
        assert self.uploads(box, repo, "two", SKIP="ledgergate-push") == once

        repo.write(f"{folder}/pre-push", self.OWN_HOOK)  # `git lfs install --force`
        assert len(repo.run("ledgergate doctor", status=1).fixes) == 1
        repo.run(f"{fix}\nledgergate doctor")
        assert self.uploads(box, repo, "three") == once


def test_half_an_install_is_completed_and_an_uninstall_is_told(box):
    repo = box.published()
    repo.write_all({".pre-commit-config.yaml": "repos: []\n", ".ledgergate.yaml": "require_session: true\n"})
    repo.run(f"ledgergate install && {UNCHECKED_COMMIT} && git push -q --no-verify")
    mate = box.clone()
    mate.refused(f"pre-commit install && echo 1 > new.py && {COMMIT}", "session-required")
    mate.run("ledgergate doctor && ledgergate install")

    mate.write(".git/info/exclude", ".agent-work\n")
    assert "Git does not track" in mate.run("ledgergate finish --lesson 'Quote every field'", status=1).out
    assert "from the whole team" in mate.out("ledgergate uninstall")
    assert ".pre-commit" in mate.out("git status --porcelain")


def test_a_squash_is_not_charged_to_the_ignored_ledger_of_another_branch(team):
    team.write(".git/info/exclude", ".agent-work/\n")
    for name in ("one", "two"):
        team.run(f"git switch -qc {name} origin/main")
        team.session(name, f"echo 1 > {name}.py")
    team.run("git switch -q main && git merge -q --squash one && git commit -qm 'One (#1)'")
    assert team.out("git log -1 --format=%B").endswith("-one")


def test_two_sessions_of_one_id_are_told_how_to_part(team):
    for name in ("one", "two"):
        team.run(f"git switch -q --detach origin/main && git branch -qD one || true; git switch -qc {name}")
        ledger = team.start("Typo")
        team.run(f"echo 1 > {name}.py && {FINISH.replace('every', name)} && {COMMIT}")
        if name == "one":
            first = team.out("git rev-parse HEAD")
    team.run(f"git push -q origin {first}:main && git merge -q origin/main", status=1)
    assert f"git mv {ledger} {ledger}-2" in team.attempt("ledgergate status").out
    team.run(f"git merge --abort && git mv {ledger} {ledger}-2 && {COMMIT} && git merge -q --no-edit origin/main")
    team.lands()
