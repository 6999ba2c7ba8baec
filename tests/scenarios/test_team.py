"""A team's git. `doors` asks the push hook, CI and the server, and fails unless all three say the same."""

import re

import pytest

from samples import LEDGER, LESSONS, TOKEN, cleared, completed, ledger
from sandbox import CHECKPOINT, COMMIT, FINISH, SESSIONS, UNCHECKED_COMMIT, UNHOOKED

MESSAGE = "git log -1 --format=%B"
OTHER = f"{SESSIONS}/2026-03-03-other"
SQUASH = f"git switch -q --detach origin/main && git merge -q --squash @{{-1}} && {UNHOOKED} commit -qm 'Squashed (#1)'"


def change(number, text):
    return f"sed -i.bak 's/^line {number}$/{text}/' app.py && rm app.py.bak"


@pytest.fixture
def team(team):
    team.run("git switch -qc feature")
    return team


def configure(repo, config):
    repo.write(".ledgergate.yaml", config)
    repo.run(f"{UNCHECKED_COMMIT} && git push -q --no-verify origin HEAD:main")


def land_elsewhere(box, repo, script):
    box.upstream_commit(script)
    repo.run("git fetch -q")


class TestUnreviewedWorkIsStopped:
    def test_a_checkpoint_from_a_side_branch(self, team):
        team.run(f"ledgergate start One && echo 1 > one.py && {CHECKPOINT}")
        team.run(f"git switch -qc side && echo bad > bad.py && {CHECKPOINT} && git switch -q feature")
        team.run(f"{FINISH} && {COMMIT} && git merge -q --no-edit side")
        refusal = team.is_stopped("review-stale")
        assert "  bad.py\n" in refusal.err
        team.run(" && ".join(refusal.honest_fixes))
        team.lands()

    def test_a_checkpoint_picked_without_its_ledger(self, team):
        team.run(f"ledgergate start Risky && {CHECKPOINT} && echo bad > bad.py && {CHECKPOINT}")
        team.run("git switch -q main && git cherry-pick feature")
        assert not team.run("ledgergate status --json").json["can_push"]
        team.run(" && ".join(team.is_stopped("session-required").honest_fixes))
        team.lands()

    def test_a_stacked_review_does_not_vouch_for_what_is_below(self, team):
        team.session("Lower", change(3, "lower"))
        team.session("Upper", change(20, "upper"))
        team.run(f"git rm -qr {SESSIONS}/*-lower && {COMMIT} && {SQUASH}")
        team.is_stopped("review-stale")
        assert "+lower" in team.out("ledgergate use upper && ledgergate review --diff")

    def test_a_review_does_not_vouch_for_what_it_forked_from(self, team):
        team.run(f"ledgergate start Theirs && {change(3, 'bad')} && {CHECKPOINT} && ledgergate set status superseded")
        team.run(f"{COMMIT} && git push -q origin HEAD:refs/heads/develop")
        team.session("Mine", change(20, "mine"))
        team.is_stopped("session-open")
        team.session("Release", "true")
        team.lands()

    @pytest.mark.parametrize("by", ["git mv bad.py moved.py", "echo more >> bad.py"])
    def test_a_commit_without_a_session_does_not_launder_it(self, team, by):
        team.run(f"ledgergate start Risky && seq 20 > bad.py && {CHECKPOINT} && ledgergate set status superseded")
        team.run(f"{COMMIT} && {by} && {COMMIT}")
        team.is_stopped("session-open")

    def test_none_typed_into_a_message_frees_nothing(self, team):
        team.run(f"ledgergate start One && {CHECKPOINT} && echo 1 > one.py && git add -A")
        team.refused("git commit -m Work -m 'Session-Ledger: none'", "review-pending", "lessons-pending")
        team.run("git commit -qm wip -m 'Session-Ledger: none'")
        assert re.fullmatch(r"wip\n\nSession-Ledger: \S+-one", team.out(MESSAGE))

    def test_what_a_merge_adds_of_its_own(self, team):
        team.session("One", "echo 1 > one.py")
        team.run(
            "ledgergate use --none && git switch -q main && git merge --no-ff --no-commit feature && echo x > bad.py"
        )
        team.refused(COMMIT, "review-stale", "evidence-missing")
        team.run(UNCHECKED_COMMIT)
        team.is_stopped("review-stale")

    def test_a_merge_that_drops_upstreams_change(self, box, team):
        team.session("One", "echo 1 > one.py")
        land_elsewhere(box, team, "echo theirs > lib.py")
        team.run("git merge -q -s ours --no-edit origin/main")
        assert "  lib.py\n" in team.is_stopped("review-stale").err

    def test_an_open_session_squashed_under_a_later_review(self, team):
        team.run(f"ledgergate start Open && echo 1 > one.py && {CHECKPOINT}")
        team.session("Later", "echo 2 > two.py")
        team.run(SQUASH)
        team.is_stopped("session-open")

    def test_lines_moved_in_a_squash_of_two_reviews(self, box, team):
        team.session("One", change(3, "one"))
        team.session("Two", change(20, "two"))
        land_elsewhere(box, team, change(10, "theirs"))
        team.run(f"{SQUASH} && (sed /^one$/d app.py; echo one) > new && mv new app.py && git commit -qan --amend -C @")
        team.is_stopped("review-stale")

    def test_a_reviewed_change_made_twice(self, team):
        team.session("One", "echo 'pay()' >> app.py")
        team.run(f"echo 'pay()' >> app.py && {UNCHECKED_COMMIT}")
        team.is_stopped("review-stale")

    @pytest.mark.parametrize(("join", "side"), [("rebase", "--theirs"), ("merge", "--ours")])
    def test_a_conflict_resolved_over_upstreams_other_change(self, box, team, join, side):
        team.session("One", change(3, "mine"))
        land_elsewhere(box, team, f"{change(3, 'theirs')} && {change(20, 'their fix')}")
        team.run(f"! git {join} origin/main && git checkout {side} app.py && git add -A && git {join} --continue")
        team.run(" && ".join(team.is_stopped("review-stale").honest_fixes))
        team.lands()

    def test_a_checkpoint_that_is_reworded_and_picked(self, team):
        team.run(f"ledgergate start Risky && {CHECKPOINT} && echo bad > bad.py && {CHECKPOINT}")
        team.run("git commit -q --amend -m 'Add it' && git switch -q main && git cherry-pick feature")
        team.is_stopped("session-required")

    def test_a_fixup_of_a_commit_without_a_session(self, team):
        team.run(f"echo 1 > one.py && {COMMIT} && ledgergate start One && {CHECKPOINT} && echo 2 > one.py")
        team.refused("git commit -qa --fixup HEAD~", "session-required")
        team.run("git commit -qa --squash HEAD~ --no-edit && echo 3 > one.py && git commit -qa --fixup HEAD~")

    def test_the_commit_is_the_last_step_of_a_refusal(self, team):
        team.session("One", "echo 1 > one.py")
        team.run(f"git mv one.py two.py && {UNCHECKED_COMMIT}")
        refusal = team.is_stopped("review-stale")
        assert refusal.fixes[-1].startswith("git commit")

    def test_more_than_a_revert(self, team):
        team.session("One", "echo 1 > one.py")
        team.run("git push -q origin HEAD:main && git revert --no-edit HEAD && echo bad > bad.py")
        team.run("git add -A && git commit -qn --amend --no-edit")
        team.is_stopped("session-required")


class TestATypedShip:
    def test_does_not_cover_a_later_checkpoint(self, team):
        team.write_all({**completed(), "one.py": "1\n"})
        team.run(f"{COMMIT} && echo bad > bad.py && {CHECKPOINT} && echo Note >> {LEDGER}/plan.md && {COMMIT}")
        assert "  bad.py\n" in team.is_stopped("review-stale").err

    def test_covers_the_checkpoints_before_it(self, team):
        team.write_all({**ledger(), "one.py": "1\n"})
        team.run(f"{CHECKPOINT} && git mv {LEDGER} {OTHER} && {COMMIT}")
        team.write_all(completed(OTHER))
        team.run(COMMIT)
        team.lands()

    def test_does_not_cover_superseded_work_in_its_squash(self, team):
        team.write_all({**completed(), "one.py": "1\n"})
        team.run(f"{COMMIT} && ledgergate start Bad && echo bad > bad.py && {CHECKPOINT}")
        team.run(f"ledgergate set status superseded && {COMMIT} && git switch -q main && git merge -q --squash feature")
        team.refused("git commit -m Both", "review-stale")
        team.run(UNCHECKED_COMMIT)
        team.is_stopped("review-stale")

    def test_ends_with_its_landing(self, team):
        team.write_all({**completed(), "one.py": "1\n"})
        team.run(f"{COMMIT} && git push -q origin HEAD:main && echo Note >> {LEDGER}/plan.md && echo 2 > one.py")
        assert "has landed" in team.refused(COMMIT, "review-stale").err
        team.run(UNCHECKED_COMMIT)
        team.is_stopped("review-stale")

    @pytest.mark.parametrize("other", [ledger, cleared])
    def test_hides_no_open_session(self, team, other):
        team.write_all({**completed(), **other(OTHER), "one.py": "1\n"})
        team.run(UNCHECKED_COMMIT)
        team.is_stopped("session-open")


class TestHonestWorkLands:
    def test_a_stack_whose_lower_part_was_squashed(self, box, team):
        team.session("Lower", change(3, "lower"))
        team.run("git switch -qc upper")
        team.session("Upper", change(20, "upper"))
        team.run(f"git switch -q feature && {SQUASH} && git push -q origin HEAD:main")
        land_elsewhere(box, team, change(10, "theirs"))
        team.run("git rebase -q --onto origin/main feature upper")
        assert not team.lands().warnings

    def test_two_reviews_of_one_file_squashed_onto_a_third_change(self, box, team):
        team.session("One", f"{change(3, 'one')} && seq 5 > new.py")
        team.session("Two", f"{change(20, 'two')} && echo 6 >> new.py")
        land_elsewhere(box, team, change(10, "theirs"))
        team.run(f"ledgergate start Next && {COMMIT} && {SQUASH}")
        team.lands()

    def test_a_local_squash_of_two_sessions_names_both(self, team):
        team.write_all({**completed(), "one.py": "1\n"})
        team.run(COMMIT)
        team.session("Two", "echo 2 > two.py")
        team.run("git switch -q main && git merge -q --squash feature && git commit -qm Both")
        assert team.out(MESSAGE).count("Session-Ledger") == 2
        team.lands()

    def test_a_rebase_on_an_unprotected_branch(self, box, team):
        team.run("git push -q origin main:develop")
        mate = box.clone("mate", "-b develop")
        mate.run(f"{change(3, 'first')} && {COMMIT} && git push -q")
        team.run("git pull -q origin develop")
        team.session("Mine", change(20, "mine"))
        mate.run(f"{change(10, 'second')} && {COMMIT} && git push -q")
        team.run("git pull -q --rebase origin develop")
        team.lands("feature")
        team.lands()

    def test_a_release_from_a_protected_branch(self, team):
        configure(team, "protected: [main, develop]\n")
        team.session("One", "echo 1 > one.py")
        team.run(f"git push -q origin HEAD:refs/heads/develop && echo 2 > VERSION && {UNCHECKED_COMMIT}")
        team.run("git push -q origin HEAD:develop")
        before = team.out("git rev-parse origin/main")
        team.lands()
        team.run(f"ledgergate check --range {before}..HEAD --protected --to main")
        team.refused(f"ledgergate check --range {before}..HEAD --protected")

    def test_a_release_that_squashes_a_protected_branch(self, team):
        configure(team, "protected: [main, develop]\n")
        team.session("One", "echo 1 > one.py")
        team.run(f"git push -q origin HEAD:refs/heads/develop && echo 2 > VERSION && {UNCHECKED_COMMIT}")
        team.run(f"git push -q origin HEAD:develop && {SQUASH}")
        team.lands()

    @pytest.mark.parametrize("revert", ["git revert --no-edit HEAD", "git revert -n HEAD && git commit -qm Undo"])
    def test_a_revert_of_a_closing_commit(self, box, team, revert):
        team.run(f"ledgergate start One && {change(3, 'one')} && {CHECKPOINT} && {change(20, 'two')}")
        team.run(f"{FINISH} && {COMMIT} && git push -q origin HEAD:main")
        land_elsewhere(box, team, change(10, "theirs"))
        team.run(f"git merge -q origin/main && {revert.replace('HEAD', 'HEAD~')}")
        team.lands()

    def test_a_revert_of_a_merge_that_a_forge_squashed(self, team):
        team.run(f"ledgergate start One && echo 1 > one.py && {CHECKPOINT} && echo 2 > two.py && {FINISH} && {COMMIT}")
        team.run(f"git switch -q main && {UNHOOKED} merge -q --no-ff --no-edit feature && git push -q")
        team.run(f"git revert -n -m 1 HEAD && {UNHOOKED} commit -qm 'Take it out (#2)'")
        team.lands()

    def test_an_attempt_that_is_dropped_with_its_ledger(self, team):
        team.run(f"ledgergate start Try && {change(3, 'try')} && {CHECKPOINT} && ledgergate use --none")
        team.run(f"{change(20, 'typo')} && {COMMIT} && {UNHOOKED} revert --no-edit HEAD~")
        team.lands()

    def test_two_reverts_in_one_commit(self, team):
        team.session("One", change(3, "one"))
        team.session("Two", change(20, "two"))
        team.run("git push -q origin HEAD:main && git revert -n HEAD HEAD~ && git commit -qm 'Take both out'")
        team.lands()

    def test_a_landed_ledger_that_is_archived(self, team):
        team.session("One", "echo 1 > one.py")
        team.run(f"git push -q origin HEAD:main && git mv {SESSIONS} .agent-work/archive && {COMMIT}")
        team.lands()
        assert team.start().startswith(SESSIONS)

    def test_a_backport(self, team):
        configure(team, "protected: [main, release]\n")
        team.run(f"git push -q origin HEAD:refs/heads/release && ledgergate start Fix && {FINISH} && {COMMIT}")
        team.run(f"{change(3, 'fix')} && {FINISH} && git commit -qm Reviewed -- {SESSIONS} && {COMMIT}")
        team.run("git push -q origin HEAD:main && git switch -q release && git cherry-pick feature && git push")

    def test_a_commit_after_use_none(self, team):
        team.session("One", "echo 1 > one.py")
        team.run(f"ledgergate use --none && echo 2 >> one.py && {COMMIT} && git commit -q --amend -m Reworded")
        assert team.out(MESSAGE) == "Reworded\n\nSession-Ledger: none"
        team.lands()

    def test_with_trailers_off_only_a_commit_that_needs_one_gets_it(self, team):
        configure(team, "trailer: false\n")
        team.session("One", "echo 1 > one.py")
        team.run(f"ledgergate use --none && echo typo > lib.py && {COMMIT}")
        assert re.findall("Session-Ledger.*", team.out("git log --format=%B")) == ["Session-Ledger: none"]
        team.lands()

    def test_an_ignored_ledger_lands_once_its_last_commit_is_no_checkpoint(self, team):
        team.write(".git/info/exclude", ".agent-work\n")
        team.run(f"ledgergate start One && echo 1 > one.py && {CHECKPOINT} && git commit -q --allow-empty -m Done")
        team.refused("git push --no-verify origin HEAD:main", "session-required")
        team.run(re.findall("Next: (.*)", team.run(FINISH).out)[-1] + " -m Done")
        team.lands()


class TestANewRemote:
    MOVE = "git remote remove origin && git remote add origin ../new.git && git push -q origin HEAD:main --tags"

    @pytest.fixture(autouse=True)
    def new(self, box):
        box.empty("new.git", "--bare").run("ledgergate install --server")

    def test_takes_what_the_old_one_took_push_by_push(self, team):
        land = "git push -q origin HEAD:main"
        team.run(
            f"ledgergate start One && echo 1 > one.py && {CHECKPOINT} && git tag v1 && {FINISH} && {COMMIT} && {land}"
        )
        team.run(f"echo bot > lib.py && {UNCHECKED_COMMIT} && {land} && git rm -qr {SESSIONS} && {COMMIT} && {land}")
        configure(team, "require_session: true\n")
        team.session("Two", "echo 2 > two.py")
        team.run(f"{land} && {self.MOVE}")

    @pytest.mark.parametrize("branch", ["git switch -qc later", "git switch -qc later HEAD~"])
    def test_and_a_later_rename_of_a_file_that_a_check_saw(self, policed, branch):
        for name in ("one", "two"):
            policed.run(f"echo {name} > {name}.py && ledgergate finish --title {name} --lesson Kept && {COMMIT}")
        policed.lands()
        policed.run(f"git fetch -q && {branch} && ledgergate use --none && git mv one.py first.py && {COMMIT}")
        policed.run("git merge -q --no-edit origin/main")
        policed.lands()
        policed.run(self.MOVE)

    def test_and_a_session_that_was_reviewed_twice_above_another(self, policed):
        finish, land = "ledgergate finish --lesson Kept", "git push -q origin HEAD:main"
        policed.run(f"echo 0 > zero.py && {finish} --title Zero && {COMMIT} && {land}")
        policed.run(f"echo bot >> zero.py && {UNCHECKED_COMMIT} && {land}")
        policed.run(f"echo one >> app.py && {finish} --title One && {COMMIT}")
        two = policed.start("Two").rpartition("/")[2]
        policed.run(f"echo two >> app.py && {finish} && {COMMIT}")
        policed.run(f"ledgergate use --none && echo chore > chore.py && {COMMIT} && ledgergate use {two}")
        policed.run(f"echo three >> app.py && {finish} && {COMMIT}")
        policed.lands()
        policed.run(self.MOVE)

    def test_and_no_checkpoint_among_it(self, team):
        team.run(f"ledgergate start Risky && echo bad > bad.py && {CHECKPOINT} && git rm -qr {SESSIONS} && {COMMIT}")
        team.run(f"git commit -q --allow-empty -m Next && echo typo > lib.py && {COMMIT}")
        assert "bad.py" in team.refused(self.MOVE, "session-required").err
        team.refused("git push --no-verify origin HEAD:main", "session-required")

    def test_one_that_lags_takes_a_session_that_was_reviewed_twice(self, team):
        team.run("git push -q ../new.git main")
        team.session("One", "echo 1 > one.py")
        team.run(
            f"git push -q origin HEAD:main && echo 2 > two.py && {FINISH} && {COMMIT} && git push -q origin HEAD:main"
        )
        team.run("git push ../new.git HEAD:main")


class TestStatusSaysWhatTheGatesDo:
    def rules(self, repo):
        return [finding["rule"] for finding in repo.run("ledgergate status --json").json["findings"]]

    def test_of_a_secret_in_the_evidence_folder(self, team):
        configure(team, "evidence_dir: proof\n")
        team.write("proof/log.txt", f"\0\0\0\0{TOKEN}\n")
        assert self.rules(team) == team.refused(COMMIT).errors == ["secret-in-ledger"]

    def test_of_a_secret_after_many_old_ones(self, team):
        team.write_all(ledger(evidence="".join(f"- {TOKEN}{number}\n" for number in range(25))))
        team.run(UNCHECKED_COMMIT)
        team.append(f"{LEDGER}/session.md", f"- {TOKEN}new\n")
        assert team.refused(COMMIT).errors == ["secret-in-ledger"]

    def test_of_rewritten_lessons(self, team):
        team.write_all(completed())
        team.run(f"{COMMIT} && echo More >> {LEDGER}/lessons.md && {UNCHECKED_COMMIT}")
        assert self.rules(team) == team.is_stopped().errors == ["lessons-rewritten"]
        team.write(f"{LEDGER}/lessons.md", LESSONS)
        assert self.rules(team) == []

    def test_of_a_checkpoint_on_top(self, team):
        team.run(f"ledgergate start One && echo 1 > one.py && {CHECKPOINT}")
        assert team.run("ledgergate status --json").json["can_push"]
        team.write("two.py", "2\n")
        assert not team.run("ledgergate status --json").json["can_push"]

    def test_of_a_new_file_after_the_review(self, team):
        team.run(f"ledgergate start One && echo 1 > one.py && {FINISH} && echo 2 > two.py")
        assert team.run("ledgergate status").warnings == ["review-stale"]


class TestTheCurrentSession:
    def current(self, repo):
        return (repo.run("ledgergate status --json").json["session"] or "")[11:]

    @pytest.mark.parametrize("ignored", ["", ".agent-work\n"])
    def test_follows_the_branch(self, team, ignored):
        team.write(".git/info/exclude", ignored)
        team.session("Lower", "echo 1 > lower.py")
        team.run("ledgergate start Upper && git switch -qc upper && echo 2 > upper.py")
        assert "lower.py" not in team.out("ledgergate review --diff")
        team.run(CHECKPOINT)
        for branch, session in (("feature", "lower"), ("upper", "upper"), ("main", "")):
            team.run(f"git switch -q {branch}")
            assert self.current(team) == session

    def test_in_a_new_clone_is_the_last_one_named(self, box, team):
        team.session("Lower", "echo 1 > lower.py")
        team.run(f"ledgergate start Upper && echo 2 > upper.py && {CHECKPOINT} && git push -q origin feature")
        assert self.current(box.clone(options="-b feature")) == "upper"

    @pytest.mark.parametrize("away", ["git stash -q", "git reset -q --hard", f"{CHECKPOINT} && git switch -q main"])
    def test_is_missed_aloud(self, team, away):
        team.run(f"ledgergate start Risky && {away} && echo x > app.py")
        assert "risky has vanished" in team.run("ledgergate status").out
        commit = team.attempt(COMMIT)
        assert "risky has vanished" in commit.err and bool(commit.status) == ("switch" not in away)
        assert team.run(f"ledgergate use --none && echo y > app.py && {COMMIT}").err == ""

    def test_is_not_missed_once_it_is_completed_on_its_branch(self, team):
        team.session("Done", "echo 1 > done.py")
        assert team.run(f"git switch -qc next main && echo x > app.py && {COMMIT}").err == ""

    def test_never_claims_a_branch_with_another_root(self, team):
        team.write(".git/info/exclude", ".agent-work\n")
        team.run(f"ledgergate start Export && git switch -q --orphan pages && echo hi > index.html && {COMMIT}")
        team.run("git switch -q feature && git push origin pages")


class TestPartOfAReviewedFile:
    def test_may_be_committed_and_the_push_judges_the_sum(self, box, either_install):
        repo = either_install
        repo.run(f"ledgergate start One && {change(3, 'one')} && {change(20, 'two')} && {FINISH}", PATH=box.env["PATH"])
        repo.run("git add -p app.py && git commit -qm First", stdin="y\nn\n")
        repo.refused("git push", "review-stale", "evidence-missing")
        repo.run(f"{COMMIT} && git push")

    def test_not_once_the_working_copy_has_changed(self, team):
        team.run(
            f"ledgergate start One && {change(3, 'one')} && {change(20, 'two')} && {FINISH} && echo late >> app.py"
        )
        team.run("git add -p app.py", stdin="y\nn\nn\n")
        team.refused("git commit -m First", "review-stale", "evidence-missing")


class TestCostFollowsTheWork:
    def processes(self, box, repo, script):
        repo.run(f"rm -f ../trace && {script}", GIT_TRACE=str(box.root / "trace"))
        return box.read("trace").count("built-in:")

    def test_of_tags(self, box, repo):
        counts = []
        for first, last in ((1, 5), (6, 40)):
            repo.run(f"for n in $(seq {first} {last}); do {UNHOOKED} commit -q --allow-empty -m $n; git tag v$n; done")
            repo.run("mkdir -p .agent-work/sessions && git push -q --no-verify")
            counts.append(self.processes(box, repo, "git push -q --dry-run --tags"))
        assert counts[0] == counts[1]

    def test_of_merged_sessions_and_their_branches(self, box, team):
        counts = []
        for numbers in (range(4), range(4, 16)):
            for number in numbers:
                team.run(f"git switch -qc side{number} main")
                team.write_all({**completed(f"{SESSIONS}/2026-01-05-s{number}"), f"f{number}.py": "new\n"})
                team.run(f"{UNCHECKED_COMMIT} && git switch -q main && {UNHOOKED} merge -q --no-ff --no-edit -")
            counts.append(self.processes(box, team, "git push -q --dry-run --all"))
        assert counts[1] <= counts[0] + 12  # Each new branch has a tree of its own to list.

    def test_of_finish(self, box, policed):
        assert self.processes(box, policed, "echo new >> app.py && ledgergate finish --lesson Kept") <= 40
