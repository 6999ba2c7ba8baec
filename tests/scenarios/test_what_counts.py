"""A pass is of this very content, nobody gives one by saying so, and nothing that was typed is dropped."""

import pytest

from ledgergate.ledger import pins
from ledgergate.repo import digests
from ledgergate.repo.repository import Repository
from samples import CHECKS, LEDGER, POLICY, REVIEWERS, completed
from sandbox import CHECKPOINT, COMMIT, SESSIONS, UNCHECKED_COMMIT

CONFIG = ".ledgergate.yaml"
FINISH = "ledgergate finish --lesson 'Quote every field'"


@pytest.mark.parametrize("flag", ["assume-unchanged", "skip-worktree"])
def test_an_edit_that_git_overlooks_stops_finish(policed, flag):
    policed.run(f"git update-index --{flag} lib.py check.sh && echo x >> app.py && {FINISH}")
    assert "a commit would lack: lib.py\n" in policed.run(f"echo hidden > lib.py && {FINISH}", 2).err
    policed.run(f"git update-index --no-{flag} lib.py && {FINISH} && {COMMIT}")
    policed.lands()


def test_a_check_has_a_timeout_which_the_branch_may_raise(team):
    team.adopt({CONFIG: "checks:\n  tests: {run: sleep 1, timeout: 0.1s}\n"})
    team.start()
    assert "`timeout` of 0.1 s" in team.run("echo x >> app.py && ledgergate verify", 1).err
    team.run(f"sed -i s/0.1s/1m/ {CONFIG} && ledgergate verify")


def test_a_declared_check_that_runs_no_test_is_no_pass(team):
    team.adopt({**POLICY, "check.sh": "echo no tests ran in 0.01s\n"})
    assert "no test ran" in team.refused(f"echo x >> app.py && {FINISH}", "check-required").err


def test_a_left_out_edit_is_missed_also_after_the_base_changed_that_file(box, policed):
    policed.run(f"echo x | tee -a app.py new.py && {FINISH} && git add new.py && git commit -qm Export && git stash -q")
    box.upstream_commit("sed -i 1s/.*/upstream/ app.py")
    policed.run("git pull -q --rebase origin main")
    policed.is_stopped("check-required", "review-left-out")


def test_a_later_session_may_take_back_an_earlier_ones_work(policed):
    policed.run(f"echo x | tee one.py two.py && {FINISH} && {COMMIT} && ledgergate start Tidy && rm two.py")
    policed.run(f"{CHECKPOINT} && git push -q origin feature")
    policed.is_stopped("check-required")
    policed.run(f"{FINISH} && {COMMIT}")
    policed.lands()


def test_a_branch_does_not_get_its_own_command_by_removing_the_script(policed):
    policed.write(CONFIG, f"checks:\n  tests: 'true'\n{REVIEWERS}")
    policed.refused(f"git rm -q check.sh && echo BROKEN >> app.py && {FINISH}", "check-required")


def test_with_reviewers_only_a_waiver_that_was_recorded_counts(policed):
    folder = policed.start()
    policed.run("echo x >> app.py && ledgergate review run")
    policed.append(f"{folder}/decisions.md", "\n## D-001 — Waive check-required\n\n- Status: confirmed\n")
    policed.append(f"{folder}/decisions.md", "- Reason: Small\n- Consequence: None\n- Waives: check-required\n")
    assert "waive check-required` recorded" in policed.refused("ledgergate close --lesson x", "check-required").err
    policed.run(f"ledgergate waive check-required --reason Small && ledgergate close --lesson x && {COMMIT}")
    policed.lands()


class TestAShipWrittenByHand:
    def test_ends_at_the_last_change_of_its_file(self, team):
        team.write_all({**completed(), "app.py": "new\n"})
        team.run(f"git switch -qc feature && {COMMIT} && echo late > late.py")
        assert not team.run("ledgergate status --json").json["can_commit"]
        team.refused(COMMIT, "review-stale")
        team.run(UNCHECKED_COMMIT)
        team.is_stopped("review-stale")
        team.run(f"echo '- Read late.py too' >> {LEDGER}/session.md && {COMMIT}")
        team.lands()

    @pytest.mark.parametrize("command", ["ledgergate verify -- true", "! ledgergate finish --model x/gamma"])
    def test_is_not_renewed_by_what_a_command_notes(self, feature, command):
        feature.write_all({**completed(), "app.py": "new\n"})
        feature.run(f"{COMMIT} && echo late > late.py && {command}")
        feature.refused(COMMIT, "review-pending")

    def test_in_an_ignored_ledger_covers_one_more_commit(self, feature):
        feature.write_all({**completed(), "app.py": "new\n", ".git/info/exclude": ".agent-work\n"})
        feature.refused(f"{COMMIT} && echo late > late.py && {COMMIT}", "review-stale")
        feature.run(f"touch {LEDGER}/session.md && {COMMIT} && git push -q origin HEAD:main")


def test_an_amend_of_a_bots_commit_is_not_the_bots(team):
    team.adopt({CONFIG: "require_session: true\nexempt:\n  authors: [bump]\n"})
    team.run("echo 2 > deps.txt && git add -A && git commit -qm Bump --author 'bump <bump@example.com>'")
    team.refused("echo x >> app.py && git commit -qa --amend --no-edit", "session-required")


def test_every_lesson_that_was_typed_is_kept_once(policed):
    policed.run(f"echo x >> app.py && {FINISH} --lesson 'Trim it' && echo y >> app.py")
    policed.run(f"{FINISH} --lesson 'Add a mark' --failed 'The first try' && {FINISH} --lesson 'Add a mark'")
    (told,) = policed.run(f"({COMMIT}) && ledgergate report --format json").json["sessions"]
    assert (told["lesson"], told["later_lessons"]) == ("Quote every field Trim it", ["Add a mark"])
    assert "The first try" in policed.read(f"{told['path']}/session.md")


def test_one_title_in_two_worktrees_makes_two_sessions(repo):
    repo.run("git worktree add -qb one ../one && git worktree add -qb two ../two")
    assert repo.at("../one").start() + "-2" == repo.at("../two").start()


@pytest.mark.parametrize("algorithm", digests.STORED_ALGORITHMS)
def test_a_pin_holds_through_a_rebase_with_the_digest_of_either_diff(box, team, algorithm):
    before, after = ("top\n-\n-\n-\n" + "".join(f"{one}\n" for one in lines) for lines in ("acba", "caab"))
    team.adopt({**POLICY, CONFIG: CHECKS + REVIEWERS, "app.py": before})
    team.write("app.py", after)
    team.run(FINISH)
    (path,) = team.root.glob(f"{SESSIONS}/*/pins.json")
    (pin,) = pins.parse(path.read_text()).review.values()
    pair, repo = (pin.base, pin.entry), Repository(str(team.root), team.env)
    found = {name: digests.digests(repo, [pair], algorithm=name)[0] for name in digests.STORED_ALGORITHMS}
    repo.objects.close()
    assert pin.digest == found["patience"] != found["histogram"]
    stored, files = pins.parse(path.read_text()), {"app.py": pin._replace(digest=found[algorithm])}
    path.write_text(
        pins.dump(stored._replace(review=files, runs={"tests": stored.runs["tests"]._replace(files=files)}))
    )
    team.run(COMMIT)
    box.upstream_commit("sed -i s/top/upstream/ app.py")
    team.run("git pull -q --rebase origin main")
    team.lands()


@pytest.mark.parametrize("path", ["app.py", "new.py"])
@pytest.mark.parametrize("join", ["merge -X ours --no-edit", "rebase -X theirs"])
def test_a_conflict_that_is_settled_with_ones_own_side_needs_the_check_and_the_review(box, policed, join, path):
    policed.run(f"echo mine >> {path} && {FINISH} && {COMMIT}")
    box.upstream_commit(f"echo theirs >> {path}")
    policed.run(f"git fetch -q && git {join} origin/main")
    assert policed.is_stopped().errors == ["check-required", "review-stale"]
    policed.run(f"{FINISH} && {COMMIT}")
    assert "-theirs" in policed.requests()[-1]["diff"]
    policed.lands()


@pytest.mark.parametrize("dropping", ["git rm -q one.py && git commit -qnm Drop", "git rebase -q --onto main HEAD~"])
def test_a_check_is_due_if_the_push_lacks_an_earlier_sessions_work(policed, dropping):
    policed.run(f"echo 1 > one.py && {FINISH} && {COMMIT} && echo 2 > two.py && {FINISH} --title Two && {COMMIT}")
    policed.run(dropping)
    assert "one.py" in policed.is_stopped("check-required").said
    policed.run(f"{FINISH} && {COMMIT}")
    policed.lands()


def test_a_change_of_upstreams_that_is_taken_back_above_another_session_is_reviewed(box, policed):
    policed.run(f"echo 1 > one.py && {FINISH} && {COMMIT}")
    box.upstream_commit("echo theirs > theirs.py")
    policed.run(
        f"ledgergate start Two && echo 2 > two.py && {CHECKPOINT} && git pull -q --no-rebase --no-edit origin main"
    )
    policed.run(f"rm theirs.py && {FINISH} && {COMMIT}")
    assert "theirs.py" in policed.requests()[-1]["diff"]
    policed.lands()


def test_an_untracked_repository_stops_finish_and_a_worktree_does_not(policed):
    policed.run(f"git worktree add -qb other .worktrees/other && echo x >> app.py && {FINISH} && git init -q vendor")
    assert "a commit would lack: vendor/\n" in policed.run(FINISH, 2).err


@pytest.mark.parametrize("name", ["docs/plans/prices.json", "docs/plans/index.html", "docs/solutions/index.html"])
def test_data_and_pages_in_a_folder_of_plans_are_work(team, name):
    team.adopt({CONFIG: "require_session: true\n"})
    team.write("docs/plans/2026-03-02-export.md.tasks.json", "{}")
    team.run(COMMIT)
    team.write(name, "{")
    team.refused(COMMIT, "session-required")


def test_a_step_of_check_names_its_session_where_that_is_not_the_current_one(feature):
    first = feature.start().rpartition("/")[2]
    feature.run(f"echo 1 > one.py && {CHECKPOINT} && ledgergate start Two")
    steps = feature.run("ledgergate check --range origin/main..HEAD --protected", 1).fixes
    assert f"ledgergate --session {first} close" in " ".join(steps)


def test_finish_says_when_it_has_not_kept_the_words_for_the_lessons(policed):
    assert "give them all again" in policed.run(f"echo BUG >> app.py && {FINISH} --follow-up Later", 1).err
