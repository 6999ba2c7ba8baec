"""The models that the agent hooks see: who is recorded as the builder, and who as the reviewer."""

import json
import re

import pytest

from samples import completed
from sandbox import COMMIT, SESSIONS

ALPHA, BETA, GAMMA = "north/alpha-1", "south/beta-2", "east/gamma-3"
SHIP = """echo '{"verdict": "ship", "summary": "Fine.", "findings": []}'"""
FINISH = "ledgergate finish --lesson 'Quote every field'"


class Agent:
    """It tells the guard of each thing that it does, as a harness would."""

    def __init__(self, repo, model, subagent=None):
        self.repo, self.about = repo, {"session_id": "one", "cwd": str(repo.root), "model": model}
        self.about |= {"agent_id": "a1", "agent_type": subagent} if subagent else {}

    def tell(self, moment="guard claude", **event):
        self.repo.run(f"ledgergate hook agent {moment}", stdin=json.dumps(self.about | event), LEDGERGATE_DEBUG="1")

    def edit(self, path, text="new\n"):
        self.tell(tool_name="Write", tool_input={"file_path": str(self.repo.root / path), "content": text})
        self.repo.write(path, text)

    def run(self, command, status=0):
        self.tell(tool_name="Bash", tool_input={"command": command})
        return self.repo.run(command, status)


def field(repo, stage):
    newest = max(repo.root.glob(f"{SESSIONS}/*/session.md"), key=lambda path: path.stat().st_mtime_ns)
    return re.search(rf"Stage {stage} model: (.*)", newest.read_text())[1]


def reviewers(*models):
    return {".ledgergate.yaml": json.dumps({"reviewers": [{"command": SHIP, "model": model} for model in models]})}


def test_under_reftable_an_edit_is_known_by_its_branch(box):
    if box.attempt("git init -q --ref-format=reftable probe").status:
        pytest.skip("it needs git 2.45")
    repo = box.published("--ref-format=reftable")
    repo.install_direct()
    repo.run("git switch -qc other")
    Agent(repo, GAMMA).edit("app.py", "given up\n")
    repo.run("git commit -qam Try && git switch -qc feature main")
    Agent(repo, ALPHA).edit("app.py")
    repo.run("ledgergate start Export && ledgergate verify -- true")
    assert ALPHA in field(repo, "B") and GAMMA not in field(repo, "B")


def test_review_run_asks_no_model_that_was_seen_building(repo):
    repo.adopt(reviewers(ALPHA, BETA, GAMMA))
    Agent(repo, BETA, "implementer").run("echo 'secret words' > rows.py")
    Agent(repo, GAMMA, "Explore").run("git diff > ../diff.txt; git log")
    Agent(repo, ALPHA).run(f'echo 2 > "$PWD/tail.py" && {FINISH}')
    assert (field(repo, "B"), field(repo, "D")) == (f"{BETA}, {ALPHA}", GAMMA)
    assert "(seen) is not" in repo.out("ledgergate status")
    repo.run(f"ledgergate set 'Stage B model' {BETA}")
    assert f"`{BETA}, {ALPHA}` (seen)" in repo.out(f"{COMMIT} && ledgergate report")
    assert not re.search("secret|rows.py|Quote", repo.read(".git/ledgergate/seen.jsonl"))


def test_the_planner_may_review_what_another_built(repo):
    planner, builder = Agent(repo, ALPHA), Agent(repo, BETA)
    planner.run("ledgergate start Export")
    planner.edit("docs/superpowers/plans/2026-03-02-export.md", "# Export Implementation Plan\n")
    builder.edit("rows.py")
    builder.run("ledgergate verify -- true")
    planner.run("ledgergate verify -- true && ledgergate review ship")
    planner.run(FINISH)
    assert [field(repo, stage) for stage in "ABD"] == [ALPHA, BETA, ALPHA]


def test_a_subagent_is_the_reviewer_whatever_it_types_and_no_edit_of_a_field_hides_a_clash(repo):
    main = Agent(repo, ALPHA)
    repo.start()
    main.edit("rows.py")
    Agent(repo, ALPHA, "checker").run(f"ledgergate verify -- true && ledgergate review ship --model {BETA}")
    repo.run(f"ledgergate set 'Stage B model' {GAMMA} && ledgergate set 'Stage D model' {BETA}")
    assert f"saw {ALPHA} build this work" in repo.refused(FINISH, "model-separation").err
    Agent(repo, BETA, "checker").run("ledgergate review ship")
    main.run(FINISH)
    assert f"by `{BETA}`, as the subagent `checker`" in next(repo.root.glob(f"{SESSIONS}/*/session.md")).read_text()


def test_a_verdict_that_the_builder_passes_on_or_a_person_types_is_not_its_own(repo):
    main, checker = Agent(repo, ALPHA), Agent(repo, GAMMA, "checker")
    repo.start()
    main.edit("rows.py")
    main.run(f"ledgergate review ship --model {BETA}")
    assert field(repo, "D") == BETA
    checker.tell(tool_input={"command": "ledgergate review block"})  # The user did not let it run.
    main.tell("stop claude")
    repo.run("ledgergate review block")
    assert field(repo, "D") == BETA


def test_edits_count_for_the_work_that_they_went_into(repo):
    repo.run("git switch -qc landed")
    Agent(repo, ALPHA).edit("app.py", "one\n")
    repo.run(f"{COMMIT} && git push -q origin HEAD:main && git switch -qc aside")
    Agent(repo, BETA).edit("app.py", "two\n")
    repo.run(f"{COMMIT} && git switch -qc feature landed && git worktree add -qb task ../task")
    Agent(repo.at("../task"), GAMMA, "implementer").edit("app.py", "three\n")
    repo.run(f"(cd ../task && {COMMIT}) && git merge -q task && ledgergate start Export && ledgergate verify -- true")
    assert field(repo, "B") == GAMMA


@pytest.mark.parametrize("pull", ["git pull -q --autostash", f"{COMMIT} && git pull -q --rebase"])
def test_a_pull_does_not_forget_an_earlier_edit(box, pull):
    repo = box.published()
    repo.write("app.py", "1\n2\n3\n4\n5\n")
    repo.run(f"ledgergate hook agent start claude && {COMMIT} && git push -q && git switch -qc feature", stdin="{}")
    Agent(repo, ALPHA).edit("app.py", "1\n2\n3\n4\nours\n")
    mate = box.clone()
    mate.run("sed -i s/1/theirs/ app.py && git commit -qam Theirs --author 'Mate <mate@example.com>' && git push -q")
    repo.run(f"{pull} origin main && ledgergate start Export && ledgergate verify -- true")
    assert field(repo, "B") == ALPHA


def test_checkpoints_by_two_models_merge_cleanly(repo):
    repo.start()
    repo.run("git commit -qm 'wip: start' && git branch other")
    Agent(repo, ALPHA).edit("rows.py")
    repo.run("git add -A && git commit -qm 'wip: rows' && git switch -q other")
    Agent(repo, BETA).edit("tail.py")
    repo.run("git add -A && git commit -qm 'wip: tail' && git merge -qm 'wip: both' - && ledgergate verify -- true")
    assert field(repo, "B") == f"{ALPHA}, {BETA}"


def test_a_ledger_that_is_completed_by_hand_meets_its_builder_at_the_commit(repo):
    repo.write_all(completed())
    Agent(repo, field(repo, "D")).edit("rows.py")
    repo.refused(COMMIT, "model-separation")


def test_a_squash_brings_its_builder_along(repo):
    repo.run("git switch -qc task")
    Agent(repo, ALPHA).edit("rows.py")
    repo.run(f"{COMMIT} && git switch -qc feature main && git merge -q --squash task")
    repo.run("ledgergate start Export && ledgergate verify -- true")
    assert field(repo, "B") == ALPHA


def test_an_edit_that_was_refused_or_taken_back_names_no_builder(repo):
    repo.start()
    Agent(repo, BETA).edit("app.py", "a first try\n")
    repo.run("git restore app.py && git switch -qc again")
    Agent(repo, ALPHA).edit("app.py", "a second try\n")
    Agent(repo, GAMMA).tell(tool_name="Edit", tool_input={"file_path": "app.py"})
    Agent(repo, GAMMA).run("ledgergate verify -- true")
    assert field(repo, "B") == ALPHA


@pytest.mark.parametrize(
    "command",
    [
        "sed -i '$a # more' *.py",
        "for name in app; do sed -i '$a # more' $name.py; done",
        "git ls-files '*.py' | xargs sed -i '$a # more'",
        "find . -name '*.py' -exec sed -i '$a # more' {} +",
    ],
)
def test_an_edit_of_many_files_names_its_builder(repo, command):
    repo.start()
    Agent(repo, ALPHA).run(command)
    Agent(repo, BETA).run("for name in ../none; do sed -i 1d $name; done || true")
    repo.run("ledgergate verify -- true")
    assert field(repo, "B") == ALPHA


def test_work_that_a_script_made_is_that_of_the_model_which_hands_it_in(repo):
    repo.start()
    repo.write("rows.py", "one\n")
    Agent(repo, GAMMA, "checker").run("ledgergate verify -- true")
    Agent(repo, ALPHA).run("ledgergate verify -- true")
    repo.write("rows.py", "two\n")
    Agent(repo, BETA).run("ledgergate verify -- true")
    assert field(repo, "B") == f"{ALPHA}, {BETA}"


def test_unfinished_work_takes_its_builder_to_another_clone(box):
    repo = box.published()
    repo.run(f"ledgergate install && {COMMIT} && git switch -qc feature && ledgergate start Export")
    Agent(repo, ALPHA).edit("rows.py")
    session = next(repo.root.glob(f"{SESSIONS}/*/session.md"))
    session.write_text(f"{session.read_text()}\n\n\n\nNot staged.\n")
    repo.run("git add rows.py && git commit -qm 'wip: rows' && git push -qu origin feature")
    mate = box.clone()
    mate.run("git switch -q feature")
    assert field(mate, "B") == ALPHA and ALPHA in mate.out(f"cat {SESSIONS}/*/pins.json")
    assert field(repo, "B") == ALPHA and "+Not staged." in repo.out("git diff")


@pytest.mark.parametrize("command", ["review ship", "set verdict ship"])
def test_the_builder_cannot_give_the_ship(repo, command):
    repo.start()
    Agent(repo, ALPHA).edit("rows.py")
    Agent(repo, ALPHA).run(f"ledgergate verify -- true && ledgergate {command}")
    repo.refused(FINISH, "model-separation")
    Agent(repo, BETA, "reviewer").run("ledgergate review ship")
    repo.run(f"{FINISH} && {COMMIT}")


def test_a_ship_written_by_hand_beside_a_seen_builder_names_its_reviewer(repo):
    Agent(repo, ALPHA).edit("rows.py")
    repo.write_all(completed(Stage_B_model="n/a", Stage_D_model="n/a"))
    repo.refused(COMMIT, "model-separation")
    repo.run(f"ledgergate set 'Stage D model' {BETA} && {COMMIT}")


def test_gemini_names_its_model_before_each_request(repo):
    gemini = Agent(repo, None)
    repo.start()
    gemini.tell("model gemini", llm_request={"model": "gamma-3", "messages": ["secret"]})
    gemini.tell("model gemini", session_id="other", llm_request={"model": "beta-2"})
    gemini.edit("rows.py")
    repo.run("ledgergate verify -- true")
    assert field(repo, "B") == "gamma-3" and "secret" not in repo.read(".git/ledgergate/seen.jsonl")


@pytest.mark.parametrize(
    ("typed", "seen", "recorded"),
    [
        ("alpha-1", "north/alpha-1-high", "alpha-1"),
        ("beta-2 — for now", "arn:aws:bedrock:us-east-1:123456789012:profile/alpha-1", "alpha-1, beta-2 — for now"),
        ("n/a", "default", "n/a"),
    ],
)
def test_what_was_typed_stays_and_damaged_notes_are_passed_over(repo, typed, seen, recorded):
    repo.run(f"ledgergate start Export && ledgergate set 'Stage B model' '{typed}'")
    repo.write(".git/ledgergate/seen.jsonl", b'{"kind": "edit"}\n["edit"]\n{"kind": "call", "at\xff\n')
    Agent(repo, seen).edit("rows.py")
    repo.run("ledgergate verify -- true")
    assert field(repo, "B") == recorded
