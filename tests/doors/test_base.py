"""Which branches vouch for work. `lands` and `is_stopped` ask the push hook, CI and the server."""

import pytest

from samples import POLICY
from sandbox import CHECKPOINT, COMMIT, UNCHECKED_COMMIT, UNHOOKED

CONFIG = ".ledgergate.yaml"
REQUIRED = "require_session: true\n"
FINISH = "ledgergate finish --lesson 'Quote every field'"


def strict(repo, more=""):
    repo.adopt({**POLICY, CONFIG: POLICY[CONFIG] + REQUIRED + more})


def slip_onto(repo, branch, edit="echo unseen > unseen.py"):
    """A commit with no session reaches a branch of the remote, past every hook."""
    repo.run(f"{edit} && git add -A && {UNHOOKED} commit -qm Slip")
    repo.run(f"git -C ../remote.git fetch -q ../work HEAD:refs/heads/{branch} && git fetch -q")


@pytest.mark.parametrize(
    ("protected", "branch", "vouches"),
    [
        ("", "master", False),
        ("protected: [main, release/*]\n", "release/9", False),
        ("protected: [main, release/*, release/9]\n", "release/9", True),
        ("protected: [main, refs/heads/develop]\n", "develop", True),
    ],
)
def test_only_a_branch_that_is_named_vouches(team, protected, branch, vouches):
    strict(team, protected)
    slip_onto(team, branch)
    if not vouches:
        team.is_stopped("session-required")
        team.run(f"{FINISH} && {COMMIT}")
        assert team.requests()[-1]["files"] == ["unseen.py"]
    team.lands()


def test_a_branch_does_not_name_itself(team):
    team.adopt({CONFIG: REQUIRED})
    slip_onto(team, "mine", f"echo 1 > unseen.py && echo 'protected: [main, mine]' > {CONFIG}")
    team.is_stopped("session-required")


def test_a_protected_branch_of_the_same_push_does_not_vouch_either(team):
    strict(team, "protected: [main, develop, release/*]\n")
    slip_onto(team, "release/9")
    team.run(f"{UNHOOKED} commit -q --allow-empty -m More")
    for option in ("", "--no-verify"):
        team.refused(f"git push {option} origin HEAD:release/9 HEAD:refs/heads/develop", "session-required")


@pytest.mark.parametrize("start", ["git switch -q release/1", "git switch -qc fix origin/release/1 --no-track"])
def test_a_fix_for_a_release_branch_is_reviewed_from_that_branch(team, start):
    strict(team, "protected: [main, release/*]\n")
    slip_onto(team, "release/1", "echo 1.1 > lib.py && echo old > backport.py")
    team.run(f"{start} && echo 1.2 > lib.py && {FINISH} && {COMMIT}")
    assert team.requests()[-1]["files"] == ["lib.py"]
    team.run("ledgergate check --range origin/release/1..HEAD --as-configured && git push -q origin HEAD:release/1")
    team.is_stopped("session-required")


def test_ci_guesses_no_default_branch(box, team):
    strict(team)
    team.run("git -C ../remote.git branch next main && git -C ../remote.git symbolic-ref HEAD refs/heads/next")
    slip_onto(team, "main")
    team.refused("ledgergate check --range origin/next..HEAD --as-configured --protected", "session-required")
    team.refused("git push --no-verify origin HEAD:next", "session-required")
    team.run("git remote set-head origin --auto")
    team.refused("git push origin HEAD:next", "session-required")


def test_the_branch_that_a_servers_head_names_is_protected_before_it_is_there(team):
    strict(team, "protected: [main]\n")
    team.run(f"git -C ../remote.git symbolic-ref HEAD refs/heads/master && ledgergate start One && {COMMIT}")
    team.refused(f"echo 1 > one.py && {CHECKPOINT} && git push --no-verify origin HEAD:refs/heads/master")


@pytest.mark.parametrize("brought", [f"echo 'rules: {{session-open: off, review-pending: off}}' > {CONFIG}", "true"])
@pytest.mark.parametrize("config", [REQUIRED, "waivers: false\n"])
def test_a_forced_push_is_judged_by_the_config_that_it_replaces(team, config, brought):
    team.adopt({CONFIG: config})
    team.run(f"git reset -q --hard HEAD~ && {brought} && ledgergate start One && echo 1 > one.py && {CHECKPOINT}")
    assert "session-open" in team.refused("git push --force origin HEAD:main").errors
    assert "session-open" in team.refused("git push --force --no-verify origin HEAD:main").errors


def test_nor_does_a_forced_push_with_no_sign_of_ledgergate_pass(team):
    team.adopt({CONFIG: REQUIRED})
    team.run(f"git reset -q --hard HEAD~ && echo 1 > one.py && {UNCHECKED_COMMIT} && rm -f .git/ledgergate/state.json")
    team.refused("git push --force origin HEAD:main", "session-required")


class TestAFork:
    @pytest.fixture
    def forked(self, box, team):
        """`origin` is a fork whose main has looser rules, and work that nobody saw."""
        strict(team)
        team.run("git clone -q --bare ../remote.git ../fork.git && git remote rename origin upstream")
        team.run(f"git remote add origin ../fork.git && echo unseen > unseen.py && echo 'waivers: true' > {CONFIG}")
        team.run(f"git add -A && {UNHOOKED} commit -qm Slip && {UNHOOKED} push -q origin HEAD:main")
        return team

    def test_its_main_vouches_for_nothing(self, forked):
        forked.refused("git push upstream HEAD:main", "session-required")
        forked.refused("ledgergate check --range upstream/main..HEAD --protected", "session-required")
        forked.run(f"{FINISH} && {COMMIT} && git push -q origin HEAD && git push -q upstream HEAD:main")
        assert forked.requests()[-1]["files"] == [CONFIG, "unseen.py"]
        assert "upstream/main" in forked.out("ledgergate doctor")

    def test_where_upstream_has_no_policy_that_of_the_pushed_branch_holds(self, team):
        team.run("git clone -q --bare ../remote.git ../other.git")
        strict(team)
        team.run(f"git remote add upstream ../other.git && git fetch -q upstream && git rm -q {CONFIG}")
        team.refused(f"echo 1 > one.py && {UNCHECKED_COMMIT} && git push origin HEAD:main", "session-required")

    def test_an_upstream_that_was_never_fetched_is_asked_for(self, forked):
        forked.run("git remote remove upstream && git remote add upstream ../remote.git")
        assert "git fetch" in forked.run("ledgergate doctor", status=1).out
        forked.run(forked.run(FINISH, status=2).fixes[0])
        forked.refused("git push upstream HEAD:main", "session-required")


@pytest.mark.parametrize(
    "options",
    [
        "--depth 1 -b feature",
        "--single-branch -b feature",
        "--depth 1 --no-single-branch -b feature",
        "--single-branch -b master",
    ],
)
def test_a_clone_that_cannot_see_the_base_is_told_the_fetch(box, team, options):
    strict(team)
    slip_onto(team, "feature")
    team.run("git -C ../remote.git branch master feature")
    clone = box.clone(options=options)
    clone.install_direct()
    assert "git fetch" in clone.out("ledgergate start One") and "git fetch" in clone.out("ledgergate brief")
    clone.run(f"git switch -qc mine && echo 1 > one.py && {CHECKPOINT}")
    assert "git fetch" in clone.run("git push origin mine", status=1).err
    commands = ("status", "close --lesson Quote", "verify", "report", "finish")
    fixes = {clone.run(f"ledgergate {command}", status=2).fixes[0] for command in commands}
    assert len(fixes) == 1 and not clone.requests()
    clone.run(f"{fixes.pop()} && {FINISH} && {COMMIT} && git push -q origin HEAD:main")
    assert clone.requests()[-1]["files"] == ["one.py", "unseen.py"]


def test_a_default_branch_of_an_unusual_name_is_asked_for(box):
    box.empty("remote.git", "--bare -b next")
    repo = box.empty("work", "-b next")
    repo.write_all(POLICY)
    repo.run(f"echo 1 > app.py && {COMMIT} && git remote add origin ../remote.git && git push -qu origin next")
    repo.run("echo 2 > app.py && git config remote.origin.followRemoteHEAD never")
    repo.run(f"{repo.run(FINISH, status=2).fixes[0]} && {FINISH}")
    assert repo.requests()[-1]["files"] == ["app.py"]
