"""The models that the agent hooks see: who is recorded as the builder, and who as the reviewer."""

import json
import re

from ledgergate.repo import seen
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


def test_a_branchs_builder_is_kept_while_another_branch_closes_a_session(repo):
    repo.adopt(reviewers(ALPHA, BETA))
    Agent(repo, ALPHA).edit("rows.py")
    repo.run(f"{COMMIT} && git switch -qc typo origin/main && echo x > lib.py && {FINISH} && {COMMIT}")
    repo.run(f"git switch -q feature && {FINISH}")
    assert (field(repo, "B"), field(repo, "D")) == (ALPHA, BETA)


def test_review_run_asks_no_model_that_was_seen_building(repo):
    repo.adopt(reviewers(ALPHA, BETA, GAMMA))
    Agent(repo, BETA, "implementer").run("echo 'secret words' > rows.py")
    Agent(repo, GAMMA, "Explore").run("git diff | head; git log")
    Agent(repo, ALPHA).run(f'echo 2 > "$PWD/tail.py" && {FINISH}')
    assert (field(repo, "B"), field(repo, "D")) == (f"{BETA}, {ALPHA}", GAMMA)
    assert "(seen) is not" in repo.out("ledgergate status")
    repo.run(f"ledgergate set 'Stage B model' {BETA}")
    assert f"`{BETA}, {ALPHA}` (seen)" in repo.out(f"{COMMIT} && ledgergate report")
    assert not re.search("secret|Quote", repo.read(".git/ledgergate/seen.jsonl"))


def test_the_planner_may_review_what_another_built(repo):
    planner, builder = Agent(repo, ALPHA), Agent(repo, BETA)
    planner.run("ledgergate start Export")
    planner.edit("docs/superpowers/plans/2026-03-02-export.md", "# Export Implementation Plan\n")
    planner.run("git add -A && git commit -qm 'wip: the plan'")
    builder.edit("rows.py")
    builder.run("ledgergate verify -- true")
    planner.run("git diff && ledgergate verify -- python -c pass && ledgergate review ship")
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


def test_a_ledger_that_is_completed_by_hand_meets_its_builder_at_the_commit(repo):
    repo.write_all(completed())
    Agent(repo, field(repo, "D")).edit("rows.py")
    repo.refused(COMMIT, "model-separation")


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


def test_a_ship_written_by_hand_beside_a_seen_builder_names_its_reviewer(repo):
    Agent(repo, ALPHA).edit("rows.py")
    repo.write_all(completed(Stage_B_model="n/a", Stage_D_model="n/a"))
    repo.refused(COMMIT, "model-separation")
    repo.run(f"ledgergate set 'Stage D model' {BETA} && {COMMIT}")
    assert seen.of_session(f"{repo.root}/.git", str(repo.root)) == []


def test_the_builder_cannot_give_the_ship_and_its_edits_end_with_the_session(repo):
    repo.start()
    Agent(repo, ALPHA).edit("rows.py")
    Agent(repo, ALPHA).run("ledgergate verify -- true && ledgergate review ship")
    repo.refused(FINISH, "model-separation")
    Agent(repo, BETA, "reviewer").run("ledgergate review ship")
    repo.run(FINISH)
    Agent(repo, GAMMA).edit("tail.py")
    repo.run("ledgergate start Tail && ledgergate verify -- true")
    assert field(repo, "B") == GAMMA


def test_a_second_model_that_only_runs_a_script_is_a_builder(repo):
    repo.start()
    Agent(repo, ALPHA).edit("rows.py")
    Agent(repo, GAMMA).run("git log")
    Agent(repo, BETA, "helper").run("touch tail.py")
    Agent(repo, BETA, "helper").run("ledgergate review ship")
    assert field(repo, "B") == f"{ALPHA}, {BETA}" and "model-separation" in repo.refused(FINISH).errors


def test_where_no_builder_is_known_the_main_agent_that_hands_the_work_in_is_one(repo):
    repo.run("ledgergate start Export && echo 1 > rows.py")
    Agent(repo, BETA, "checker").run("ledgergate verify -- true")
    Agent(repo, ALPHA).run("ledgergate verify -- true")
    assert field(repo, "B") == ALPHA


def test_a_model_may_review_a_persons_work_and_then_close_it(repo):
    repo.run("ledgergate start Export && echo 1 > rows.py && ledgergate verify -- true")
    Agent(repo, BETA).run(f"git diff | head && ledgergate review ship --model {BETA}")
    Agent(repo, BETA).run(FINISH)


def test_what_was_typed_stays_and_old_or_damaged_notes_are_passed_over(repo):
    repo.run("ledgergate start Export && ledgergate set 'Stage B model' 'beta-2 — for now'")
    old = b'{"kind": "edit", "at": 1.5, "what": "9f", "before": "none", "model": "old-1", "worktree": "7c"}\n'
    repo.write(".git/ledgergate/seen.jsonl", old + b'{"kind": "edit"}\n["edit"]\n{"kind": "call", "at\xff\n')
    for model in ("arn:aws:bedrock:us-east-1:123456789012:profile/alpha-1", "default", "south/beta-2-high"):
        Agent(repo, model).edit("rows.py")
    repo.run("ledgergate verify -- true")
    assert field(repo, "B") == "alpha-1, beta-2 — for now"
