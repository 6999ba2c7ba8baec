"""`finish`: from changed files to a closed session."""

import os
import pty
import re
import subprocess

import pytest

from samples import CHECKS, POLICY, REVIEWERS
from sandbox import COMMIT, SESSIONS, UNHOOKED

FINISH = "ledgergate finish --lesson 'Quote every field'"


def sessions(repo):
    return sorted(path.name[11:] for path in (repo.root / SESSIONS).glob("*"))


def test_it_stops_at_the_first_fault_and_skips_what_holds(policed):
    assert "Nothing to finish" in policed.out(FINISH) and not sessions(policed)
    policed.refused(f"echo BROKEN > app.py && {FINISH}", "check-required")
    assert not policed.requests()
    policed.run(f"echo BUG > app.py && {FINISH}", 1)
    assert policed.refused("echo fine > app.py && ledgergate finish").fixes == ['ledgergate finish --lesson "..."']
    policed.run(f"{FINISH} && {COMMIT}")
    assert (sessions(policed), len(policed.requests()), policed.read("../runs")) == (["feature"], 2, "run\n" * 3)
    status = policed.run("ledgergate status --json").json
    assert (status["review"]["how"], status["review"]["by"], status["gates"][0]["how"]) == (
        "run",
        "vendor/beta-1",
        "run",
    )
    policed.lands()


def test_later_work_gets_a_session_of_its_own(policed):
    policed.run(f"echo one >> app.py && {FINISH} && {COMMIT}")
    policed.run(f"echo two >> app.py && ledgergate finish --lesson 'Stream the rows' --title Rows && {COMMIT}")
    policed.run(f"git push -q origin HEAD:main && git switch -qC main && echo three >> lib.py && {FINISH} && {COMMIT}")
    assert re.fullmatch("change-lib-py-[0-9a-f]{4} feature rows", " ".join(sessions(policed)))
    assert "+one" not in policed.requests()[1]["diff"]
    policed.lands()


@pytest.mark.parametrize(("fault", "rule"), [("BUG", "review-blocked"), ("BROKEN", "check-required")])
def test_work_that_was_committed_first_is_held_to_its_session(policed, fault, rule):
    policed.run(f"echo {fault} >> app.py && {COMMIT} && ! {FINISH} && {COMMIT}")
    policed.is_stopped(rule)
    reword = "GIT_SEQUENCE_EDITOR='sed -i 1s/pick/reword/' GIT_EDITOR='sed -i 1s/Do/Did/'"
    policed.run(f"{reword} {UNHOOKED} rebase -qi origin/main")
    policed.is_stopped(rule)
    policed.run(f"sed -i s/{fault}/fine/ app.py && {FINISH} && {COMMIT}")
    policed.lands()


@pytest.mark.parametrize("step", ["verify", "review run", "review block"])
def test_so_is_work_that_is_refused_step_by_step(policed, step):
    policed.run(f"echo BUG BROKEN >> app.py && {COMMIT} && ledgergate start Late")
    policed.run(f"ledgergate {step} || true; {COMMIT}")
    policed.is_stopped("session-open")


def test_pushed_commits_without_an_owner_are_reviewed_whoever_wrote_them(policed):
    push = "git push -q origin HEAD"
    policed.run(f"echo BUG > mate.py && git add -A && git commit -qm Mate --author 'mate <mate@example.com>' && {push}")
    policed.run(f"echo BUG > own.py && {COMMIT} && {push} && echo fine > more.py && ! {FINISH}")
    assert policed.requests()[0]["files"] == ["mate.py", "more.py", "own.py"]


@pytest.mark.parametrize("then", ["git push -q origin HEAD:backup", "git push -q origin HEAD && git switch -qC main"])
def test_so_are_those_that_another_remote_branch_has(policed, then):
    policed.run(f"echo BUG > own.py && {COMMIT} && {then} && ! {FINISH} && {COMMIT}")
    policed.is_stopped("review-blocked")


@pytest.mark.parametrize(
    "elsewhere", ["git switch -qc other origin/main", "git worktree add -qb other ../o origin/main && cd ../o"]
)
def test_a_session_stays_with_the_branch_whose_commits_it_took_in(policed, elsewhere):
    policed.run(f"echo .agent-work >> .git/info/exclude && echo BUG > own.py && {COMMIT} && ! {FINISH}")
    assert "-other" in policed.out(f"{elsewhere} && echo fine >> lib.py && {FINISH} && {COMMIT}")
    policed.refused("git switch -q feature && git push origin HEAD", "review-blocked", "lessons-pending")


def test_a_commit_that_was_taken_in_stays_the_sessions_when_a_fixup_adds_a_file_to_it(policed):
    policed.run(f"echo fine > own.py && {COMMIT} && {FINISH} && git commit -qm Ledger")
    policed.run("echo BUG | tee own.py > more.py && git add -A && git commit -q --fixup HEAD~")
    policed.run("GIT_SEQUENCE_EDITOR=true git rebase -qi --autosquash origin/main")
    policed.is_stopped("check-required", "review-stale")


def test_a_push_is_refused_when_a_stash_has_taken_the_session_away(policed):
    policed.run(f"echo BUG > own.py && {COMMIT} && ! {FINISH} && git stash -q")
    assert "has vanished" in policed.refused("git push origin HEAD", "session-required").said


def test_a_formatted_file_that_was_not_staged_is_named_at_the_push(team):
    team.adopt({**POLICY, ".ledgergate.yaml": f"formatters: sed -i s/untidy/tidy/ app.py\n{CHECKS}{REVIEWERS}"})
    team.run(f"echo untidy >> app.py && {COMMIT} && {FINISH} && git commit -qm Ledger")
    team.run(" && ".join(team.is_stopped("review-stale").honest_fixes))
    team.lands()


def test_another_title_opens_another_session_and_the_same_one_goes_on(policed):
    policed.run(f"ledgergate start 'Export orders' && echo x >> app.py && {FINISH} --title Export")
    policed.run(f"echo y >> app.py && {FINISH} --title Export && {COMMIT}")
    listed = policed.run("ledgergate list --json").json
    assert [(row["id"][11:], row["status"]) for row in listed] == [("export", "completed"), ("export-orders", "active")]
    policed.lands()


def test_a_blocked_file_stays_in_the_review_when_other_work_is_added(policed):
    policed.run("echo BUG > mate.py && git add -A && git commit -qm Mate --author 'mate <mate@example.com>'")
    policed.run(f"git push -q origin HEAD && ! {FINISH} && echo fine > more.py && ! {FINISH}")
    assert [request["files"] for request in policed.requests()] == [["mate.py"], ["mate.py", "more.py"]]


@pytest.mark.parametrize("edit", ["echo new > new.py", "git rm -q --cached lib.py && echo two >> app.py"])
def test_it_takes_in_an_untracked_file_after_a_ship(policed, edit):
    policed.run(f"echo one >> app.py && {FINISH} && {edit} && ledgergate finish && {COMMIT}")
    policed.lands()


def test_a_linked_worktree_leaves_the_main_ones_work_alone(policed):
    folder = policed.start("First")
    policed.run("echo first >> app.py && git worktree add -q ../hot -b hotfix origin/main")
    hot = policed.at("../hot")
    hot.run(f"echo hot >> lib.py && {FINISH}")
    assert sessions(hot) == ["hotfix"] and "Status: active" in policed.read(f"{folder}/session.md")


def test_a_branch_may_move_the_formatter(team):
    team.adopt(
        {
            **POLICY,
            "tidy.sh": "sed -i s/untidy/tidy/ app.py\n",
            ".ledgergate.yaml": f"formatters: sh tidy.sh\n{REVIEWERS}",
        }
    )
    team.run("git mv tidy.sh format.sh && echo untidy >> app.py")
    assert "a formatter failed" in team.run(FINISH, 1).err
    team.run(f"sed -i s/tidy.sh/format.sh/ .ledgergate.yaml && {FINISH}")
    assert "untidy" not in team.read("app.py")


def test_without_a_reviewer_it_stops_for_one(team):
    team.adopt({**POLICY, ".ledgergate.yaml": CHECKS})
    refusal = team.refused(f"echo x >> app.py && {FINISH}", "review-pending")
    team.run(" && ".join([*refusal.honest_fixes, FINISH]))


def test_under_checkpoints_build_the_mend_of_a_block_is_a_checkpoint(policed):
    policed.append(".ledgergate.yaml", "checkpoints: build\n")
    policed.run(f"echo BUG >> app.py && ! {FINISH} && echo fine > app.py && {COMMIT}")
    policed.is_stopped("review-blocked")


def test_a_terminal_shows_what_is_running_and_for_how_long(policed):
    policed.write("check.sh", "until test -f ../seen; do sleep 0.05; done; echo finished\n")
    reading, writing = pty.openpty()
    environment, shown = {**policed.env, "TERM": "xterm"}, b""
    command = ["ledgergate", "finish", "--lesson", "Wait"]
    with subprocess.Popen(command, cwd=policed.root, env=environment, stdout=writing, stderr=writing) as child:
        os.close(writing)
        while b"Closed" not in shown:
            shown += os.read(reading, 1 << 16)
            if b"tests is running, 1 s" in shown:
                policed.write("../seen", "")
    os.close(reading)
    assert child.returncode == 0 and b"tests: sh check.sh" in shown and b"\r\x1b[K  | finished" in shown


def test_with_all_committed_the_next_step_is_the_push(policed):
    first = policed.run("echo 1 > one.py && ledgergate finish --lesson 'Quote every field'")
    assert "Next: git add -A && git commit" in first.out and "Next: git add -A" in policed.out("ledgergate status")
    policed.run("git add -A && git commit -qm One")
    assert all(policed.out(f"ledgergate {command}").endswith("Next: git push") for command in ("status", "finish"))
