"""When an agent stops, nobody is left in the dark."""

import json

import pytest

from samples import POLICY
from sandbox import CHECKPOINT, COMMIT

FINISH = "ledgergate finish --lesson 'Quote every field'"


def stop(repo, **more):
    event = {"cwd": str(repo.root), "session_id": "one", **more}
    return json.loads(repo.run("ledgergate hook agent stop claude", stdin=json.dumps(event)).out or "{}")


@pytest.mark.parametrize(("fault", "reason"), [("BROKEN", "`sh check.sh`, failed"), ("BUG", "A comma splits it")])
@pytest.mark.parametrize("before", ["true", f"echo first >> lib.py && {FINISH} && {COMMIT}"])
def test_the_agent_is_sent_back_once_for_each_content_and_then_the_user_is_told(policed, before, fault, reason):
    policed.run(before)
    for _ in range(2):
        policed.run(f"echo {fault} >> app.py && {FINISH}", 1)
        assert list(stop(policed, stop_hook_active=True)) == ["systemMessage"]
        assert (answer := stop(policed))["decision"] == "block" and reason in answer["reason"]
        policed.run(FINISH, 1)
        assert list(answer := stop(policed)) == ["systemMessage"] and "is not cleared" in answer["systemMessage"]
    policed.run(f"echo mended > app.py && {FINISH}")
    assert stop(policed) == {}


def test_a_typed_command_that_failed_sends_it_back_too(repo):
    repo.run("ledgergate start Export && echo new > app.py && ledgergate verify -- false", 1)
    assert "`false`" in stop(repo)["reason"] and "decision" not in stop(repo)


@pytest.mark.parametrize(
    ("steps", "is_told"),
    [
        ("true", False),
        ("ledgergate start Export", False),
        ("echo new > export.py", True),
        (f"ledgergate start Export && echo new > app.py && {CHECKPOINT}", True),
        (f"echo new > app.py && {FINISH} && echo new > late.py", True),
        (f"echo BROKEN > app.py; {FINISH} || git checkout app.py", False),
        ("echo new > app.py && ledgergate abandon --lesson 'It is slow'", True),
        (f"echo new > app.py && {FINISH} && {COMMIT} && git push -q origin HEAD:main", False),
    ],
)
def test_the_user_is_told_of_work_that_is_not_cleared(team, steps, is_told):
    team.adopt({**POLICY, ".ledgergate.yaml": POLICY[".ledgergate.yaml"] + "require_session: true\n"})
    team.run(steps)
    assert list(stop(team)) == (["systemMessage"] if is_told else [])


def test_work_that_needs_no_session_is_left_alone(policed):
    policed.write("app.py", "new\n")
    assert stop(policed) == {}


def test_what_is_left_of_an_abandoned_attempt_is_told_of_until_it_is_taken_back(policed):
    policed.run(f"echo BUG >> app.py && {FINISH}", 1)
    policed.run("ledgergate abandon --lesson 'It is slow' && git commit -qm Lesson")
    assert list(stop(policed)) == ["systemMessage"] and "not taken back yet" in policed.out("ledgergate brief")
    policed.write("app.py", "other\n")
    assert stop(policed) == {}
