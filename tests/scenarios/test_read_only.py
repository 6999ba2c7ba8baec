"""Commands in a sandbox that has `.git` read-only, and the user's commits outside it."""

import os
import shlex
import shutil
import subprocess
import tempfile

import pytest

from samples import POLICY, SPINES, TOKEN
from sandbox import CHECKPOINT, COMMIT, FINISH, SESSIONS, UNHOOKED, Folder
from suites import MEND, PROVE, shop

STAND_IN = ".ledgergate-sandbox"
LEFT = "staging the ledger is left to the user"
LESSON = "--lesson 'Quote every field'"
IS_ROOT = os.geteuid() == 0
pytestmark = pytest.mark.skipif(
    IS_ROOT and subprocess.run("unshare -rm true", shell=True, capture_output=True).returncode != 0,
    reason="root can write anywhere, and there are no mount namespaces here",
)


class Inside(Folder):
    """Each script runs with some folders read-only, and with a temporary folder of its own."""

    def __init__(self, place, *read_only):
        super().__init__(place.root, place.env)
        self.read_only = read_only or (".git",)

    def attempt(self, script, stdin="", **variables):
        if IS_ROOT:
            mounts = "".join(f"mount --bind {one} {one}; mount -o remount,bind,ro {one}; " for one in self.read_only)
            script = "unshare -rm bash -ec " + shlex.quote(f'{mounts}cd "$PWD"; {script}')
        else:
            folders = " ".join(self.read_only)
            script = f"trap 'chmod -R u+w {folders}' EXIT; chmod -R a-w {folders}; ({script})"
        with tempfile.TemporaryDirectory() as own:
            result = super().attempt(script, stdin, TMPDIR=own, **variables)
            assert os.listdir(own) == []
        return result


def has_stand_in(place):
    return os.path.lexists(place.root / STAND_IN)


def trailer(place):
    return place.out("git log -1 --format='%(trailers:key=Session-Ledger,valueonly)'")


def test_a_fix_is_proved(team):
    shop(team)
    assert (
        "1 test fails without this" in Inside(team).run(f"{MEND} && {PROVE} && ledgergate finish {LESSON} --type 4").err
    )


def test_finish_formats_checks_and_reviews_and_the_user_commits(team):
    team.adopt({**POLICY, ".ledgergate.yaml": POLICY[".ledgergate.yaml"] + "require_session: true\n"})
    team.append("app.py", "first\n")
    team.write("check.sh", 'echo run >> ../runs; test -z "$GIT_OBJECT_DIRECTORY$GIT_INDEX_FILE"\n')
    inside = Inside(team)
    done = inside.run(f"ledgergate finish {LESSON}")
    assert done.said.count(LEFT) == 1 and "does not track" not in done.said
    assert done.out.endswith("Next, outside the sandbox: git add -A && git commit\n")
    assert team.out("git diff --cached --name-only") == "" and STAND_IN not in team.out("git status --short")
    inside.run("ledgergate finish")
    assert len(team.requests()) == 1 and team.read("../runs") == "run\n"
    team.append("app.py", "second\n")
    inside.run("ledgergate finish")
    assert "+first\n+second" in team.requests()[1]["diff"]
    team.append("app.py", "third\n")
    shown = team.out("ledgergate review --diff")
    assert "+third" in shown and not has_stand_in(team)
    team.replace("app.py", "third\n", "")
    team.run(f"{COMMIT} && git push -q origin HEAD:main")


def test_commands_that_read_say_the_same_and_leave_nothing(feature):
    spine = SPINES["superpowers"]
    feature.write_all(spine.files)
    folder = Inside(feature).start(f"Export --plan {spine.path}")
    feature.write_all({**spine.first, "lib.py": "new\n"})
    Inside(feature).run("ledgergate sync && ledgergate review ship")
    assert "1 of 2" in feature.read(f"{folder}/plan.md")
    feature.append("lib.py", "later\n")
    commands = ("status", "check", "report", "list --all", "review --diff")
    script = "".join(f"ledgergate {command} 2>&1 || echo exit $?\n" for command in commands)
    before = feature.files()
    said = Inside(feature, ".").out(script)
    assert feature.files() == before and "+later" in said and "exit 2" not in said
    assert said == feature.out(script)
    assert not has_stand_in(feature)
    Inside(feature).run("ledgergate status")
    assert not has_stand_in(feature)


@pytest.mark.parametrize("commit", ["git commit -qam Work", "git commit -qm Work lib.py"])
def test_a_commit_takes_the_ledger_along(feature, commit):
    folder = feature.start()
    Inside(feature).run(f"echo new > lib.py && {FINISH}")
    assert "staged the ledger" in feature.run(commit).err
    assert feature.out("git status --short") == "" and feature.out(f"git ls-files {folder}/lessons.md")
    feature.run("git push -q origin HEAD:main")
    assert not has_stand_in(feature)


def test_a_block_inside_overrules_the_ship_that_is_staged(feature):
    feature.run(f"ledgergate start Export && echo new > lib.py && {FINISH} && git add -A")
    Inside(feature).run("ledgergate review block")
    assert "review-blocked" in feature.refused("git commit -qam Work").errors
    assert "review-blocked" in feature.refused("git commit -qm Work").errors  # Git threw the first one's index away.


def test_a_block_inside_outlasts_a_stash(feature):
    feature.run(f"ledgergate start Export && echo new > lib.py && {FINISH} && {COMMIT}")
    Inside(feature).run("ledgergate review block")
    feature.run("git stash -qu && ledgergate list && git switch -q main && ledgergate list")
    feature.run("git switch -q - && git stash pop -q && ledgergate list")
    assert "verdict: block" in feature.out(f"git show :$(ls {SESSIONS}/*/session.md)")


def test_a_new_ledger_waits_for_work_that_is_in_a_stash(feature):
    Inside(feature).run(f"echo more >> app.py && ledgergate start Export && {FINISH}")
    feature.run("git stash -q && git switch -q main && ledgergate use --none")
    feature.run("echo fix > fix.py && git add fix.py && git commit -qm Hotfix")
    assert feature.out(f"git ls-files {SESSIONS}") == ""
    feature.run("git switch -q - && git stash pop -q && git commit -qam Work")
    assert feature.out(f"git ls-files {SESSIONS}")


def test_under_a_manager_that_hides_edits_the_user_is_asked_to_stage(managed):
    managed.run("rm .git/hooks/*.legacy && pre-commit install -f && ledgergate start Export && echo new > lib.py")
    Inside(managed).run(FINISH)
    asked = managed.run("git add lib.py && git commit -qm Work", status=1)
    assert "is not staged yet" in asked.said
    managed.run(f"{asked.fixes[0]} && git commit -qm Work")
    assert managed.out("git status --short") == ""


def test_the_selection_holds_inside_and_for_the_commit(feature):
    feature.write(".git/info/exclude", ".agent-work\n")
    inside = Inside(feature)
    feature.start("First")
    done = inside.run("ledgergate start Second && ledgergate start Third && ledgergate use second")
    assert LEFT not in done.said and inside.run("ledgergate status --json").json["session"].endswith("-second")
    shutil.copytree(feature.root / STAND_IN, feature.root / "../kept")
    feature.run("echo new > lib.py && git commit -qam 'wip: work'")
    assert trailer(feature).endswith("-second") and not has_stand_in(feature)
    feature.run(f"ledgergate use third && mv ../kept {STAND_IN}")
    for place in (inside, feature):
        assert place.run("ledgergate status --json").json["session"].endswith("-third")


def test_a_folder_given_with_dir_is_remembered_and_a_masked_command_is_not(feature):
    Inside(feature).run(f"ledgergate start Export --dir ../ledgers && ledgergate verify -- test {TOKEN} = {TOKEN}")
    assert "lacks it as typed" in Inside(feature).run("ledgergate verify --again", status=2).err
    feature.refused("echo new > lib.py && git commit -qam Work")
    assert not has_stand_in(feature) and not (feature.root / SESSIONS).exists()


def test_a_ledger_follows_its_session_into_a_linked_worktree(repo):
    folder = Inside(repo).start()
    repo.run("git worktree add -q ../linked")
    linked = repo.at("../linked")
    Inside(linked, ".git", "../work").run(f"echo new > lib.py && {FINISH}")
    linked.run(COMMIT)
    repo.run("git merge -q linked && git push -q")
    assert "completed" in repo.read(f"{folder}/session.md") and repo.out("git status --short") == ""


def test_the_commit_hook_formats_what_is_not_staged(feature):
    feature.write(".ledgergate.yaml", "formatters: [pre-commit-hook]\nchecks: {tests: grep -x NEW new.py}\n")
    feature.write(".git/hooks/pre-commit", "#!/bin/sh\ngit write-tree && git show :new.py | tr a-z A-Z > new.py\n")
    feature.write("new.py", "new\n")
    Inside(feature).refused(f"ledgergate finish {LESSON}", "review-pending")
    assert feature.read("new.py") == "NEW\n"


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs Git LFS")
def test_the_filter_of_git_lfs_has_a_place_to_write(feature):
    feature.run("git lfs install --skip-repo && echo '*.bin filter=lfs -text' > .gitattributes && echo 1 > a.bin")
    assert "a.bin" in Inside(feature).out("ledgergate start Export && ledgergate review --diff")
    feature.run(CHECKPOINT)
    assert feature.out("git show HEAD:a.bin").startswith("version https://git-lfs")


@pytest.mark.parametrize("command", ["install --agent claude", "uninstall", "init"])
def test_what_must_write_to_git_says_so_and_changes_nothing(repo, command):
    before = repo.files()
    assert ".git is read-only here" in Inside(repo).run(f"ledgergate {command}", status=2).err
    assert repo.files() == before


def test_a_stand_in_from_a_commit_is_neither_read_nor_written(feature):
    feature.start("First")
    Inside(feature).start("Second")
    feature.run(f"git add -f {STAND_IN} && {UNHOOKED} commit -qm Planted {STAND_IN}")
    before = feature.files()
    assert feature.run("ledgergate status --json").json["session"].endswith("-first")
    assert "was not made in this clone" in Inside(feature).run("ledgergate start Third", status=2).err
    assert feature.files() == before
    feature.run(f"git reset -q HEAD^ && echo 1 > {STAND_IN}/clone")  # as if it were another clone's
    assert "was not made in this clone" in Inside(feature).run("ledgergate start Third", status=2).err


def test_only_a_ledgers_files_are_staged_late(feature):
    Inside(feature).start()
    feature.write_all({f"{STAND_IN}/unstaged": '{"own.env": "", "../x": "", ".git/config": ""}', "own.env": "1\n"})
    feature.run("ledgergate status")
    assert feature.out("git diff --cached --name-only") == "" and not has_stand_in(feature)


def test_with_no_temporary_folder_the_error_is_clear(feature):
    feature.run("ledgergate start Export && echo new > lib.py")
    # Python looks for one by writing a file, which a limit of 0 bytes forbids in any folder.
    inside = Inside(feature)
    assert "no temporary folder" in inside.run("ulimit -f 0; ledgergate status", status=2).err
    assert "-export" in inside.out("ulimit -f 0; ledgergate list")
