"""The commit gate's table, on ledgers written by hand."""

import pytest

from samples import ID, LEDGER, LESSONS, TOKEN, cleared, completed, ledger, premature, session, with_spine
from sandbox import CHECKPOINT, COMMIT, SESSIONS, UNCHECKED_COMMIT

WORK = {"app.py": "new\n"}
OTHER = f"{SESSIONS}/2026-03-03-other"
MESSAGE = "git log -1 --format=%B"


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        (ledger(), ["review-pending", "lessons-pending"]),
        (cleared(Review_verdict="pending"), ["review-pending"]),
        (cleared(Review_verdict="block"), ["review-blocked"]),
        (cleared(Review_verdict="ship?"), ["field-invalid", "review-pending"]),
        (cleared(Lessons="pending"), ["lessons-pending"]),
        (ledger(Review_verdict="ship", Lessons="complete"), ["lessons-pending"]),
        ({**cleared(), f"{LEDGER}/lessons.md": LESSONS.replace(": 1", ": 2")}, ["lessons-pending"]),
        ({**cleared(), f"{LEDGER}/lessons.md": "---\nrun_count: 1\n---\n## Lesson\n"}, ["lessons-pending"]),
        (cleared(Verification="tests=failed"), ["verification-failed"]),
        (cleared(Work_type="5 — security"), ["security-required"]),
        (cleared(Stage_D_model="other/Alpha-2:high"), ["model-separation"]),
        (cleared(High_backup_model="m-1", Low_backup_model="m-1-latest"), ["model-separation"]),
        (completed(evidence=""), ["evidence-missing"]),
        ({**completed(), f"{LEDGER}/plan.md": ""}, ["plan-missing"]),
        ({**cleared(), f"{LEDGER}/session.md": b"\x00\x01\x02\x00\x00"}, ["field-invalid"]),
    ],
)
def test_work_is_refused_until_the_session_is_cleared(repo, files, rules):
    repo.write_all({**files, **WORK})
    refusal = repo.refused(COMMIT, *rules)
    assert f"commit refused for session {ID}" in refusal.err
    assert f"{LEDGER}/" in refusal.err and refusal.fixes
    assert "no-verify" not in refusal.said


@pytest.mark.parametrize(
    "files",
    [
        cleared(),
        completed(),
        cleared(Review_verdict="**Ship** (2 nits fixed)"),
        cleared(Work_type="5 — security", Verification="tests=passed; security=passed"),
        {**completed(evidence=""), f"{LEDGER}/evidence/run.log": "12 passed\n"},
        {name: text.replace("\n", "\r\n").encode("utf-16") for name, text in completed().items()},
    ],
)
def test_cleared_work_passes_both_gates_in_silence(feature, files):
    feature.write_all({**files, **WORK})
    assert feature.run(f"{COMMIT} && git push -q origin feature").said == ""
    assert feature.out(MESSAGE) == f"Do the work\n\nSession-Ledger: {ID}"


def test_a_refusal_names_the_line(repo):
    repo.write_all({**cleared(Review_verdict="pending"), **WORK})
    line = repo.read(f"{LEDGER}/session.md").split("\n").index("- Review verdict: pending") + 1
    said = repo.refused(COMMIT).err
    assert f"  {LEDGER}/session.md:{line}\n" in said
    assert "stage the ledger" in said and '"wip:"' in said


def test_ledgers_and_plans_need_no_review_but_code_in_a_plan_folder_does(repo):
    repo.write_all(with_spine("superpowers"))
    repo.run(COMMIT)
    repo.write("docs/superpowers/plans/run.py", "print()\n")
    assert "checkpoints: build" in repo.refused(COMMIT).err


@pytest.mark.parametrize("message", ["wip: x", "WIP x", "fixup! x", "squash! x", "amend! x", "x\n\nCheckpoint: yes"])
def test_a_checkpoint_passes(repo, message):
    repo.write_all({**ledger(Review_verdict="block"), **WORK})
    repo.run(f"git add -A && git commit -qm '{message}'")


def test_a_subject_that_only_begins_like_wip_is_no_checkpoint(repo):
    repo.write_all({**ledger(), **WORK})
    repo.refused("git add -A && git commit -qm 'Wipe the cache'")


def test_a_checkpoint_may_not_claim_completion_or_add_a_secret(repo):
    repo.write_all({**premature(), **WORK})
    repo.refused(CHECKPOINT, "evidence-missing", "lessons-pending")
    repo.write_all(ledger(evidence=f"- used {TOKEN}\n"))
    assert TOKEN not in repo.refused(CHECKPOINT, "secret-in-ledger").said


def test_written_lessons_stay_as_they_are(feature):
    feature.write_all(completed())
    feature.run(COMMIT)
    feature.append(f"{LEDGER}/lessons.md", "More.\n")
    feature.refused(CHECKPOINT, "lessons-rewritten")
    feature.write(f"{LEDGER}/lessons.md", LESSONS.replace("\n", "\r\n"))
    feature.run(COMMIT)
    feature.run(f"git rm -qr {LEDGER} && {COMMIT}")


def test_checkpoints_never(repo):
    repo.write_all({**ledger(), **WORK, ".ledgergate.yaml": "checkpoints: never\n"})
    assert "wip" not in repo.refused(CHECKPOINT).err


def test_checkpoints_build_marks_work_until_there_is_a_ship(feature):
    feature.write_all({**ledger(), **WORK, ".ledgergate.yaml": "checkpoints: build\n"})
    feature.run(f"{COMMIT} && git push -q origin feature")
    assert feature.out(MESSAGE).endswith(f"Session-Ledger: {ID}\nCheckpoint: yes")
    feature.write_all({**ledger(Review_verdict="block"), "app.py": "newer\n"})
    feature.run(COMMIT)
    assert feature.out(MESSAGE).endswith("Checkpoint: yes")
    assert "review-blocked" in feature.refused("git push origin feature:main").err
    feature.write_all({**ledger(Review_verdict="ship"), "app.py": "newest\n"})
    feature.refused(COMMIT, "lessons-pending")


def test_lessons_gate_push(feature):
    feature.write_all({**ledger(Review_verdict="ship"), **WORK, ".ledgergate.yaml": "lessons_gate: push\n"})
    feature.run(COMMIT)
    feature.refused("git push origin feature", "lessons-pending")


def test_rules_can_be_lowered(repo):
    config = "trailer: false\nrules:\n  review-pending: warning\n  lessons-pending: off\n"
    repo.write_all({**ledger(), **WORK, ".ledgergate.yaml": config})
    assert repo.run(COMMIT).warnings == ["review-pending"]
    assert repo.out(MESSAGE) == "Do the work"


def test_a_broken_config_refuses_with_its_line(repo):
    repo.write_all({**cleared(), **WORK, ".ledgergate.yaml": "trailer: true\ncheckpoint: build\n"})
    said = repo.run(COMMIT, status=1).err
    assert ".ledgergate.yaml:2: unknown key 'checkpoint'; did you mean 'checkpoints'?" in said


def test_an_empty_message_still_aborts(repo):
    repo.write_all({**cleared(), **WORK})
    assert "empty commit message" in repo.run("git add -A && git commit -v", status=1).err


def test_the_trailer_joins_other_trailers_once(repo):
    repo.write_all({**cleared(), **WORK})
    repo.run("git add -A && git commit -qsm 'Do it' && git commit -qv --amend")
    assert repo.out(MESSAGE) == f"Do it\n\nSigned-off-by: tester <tester@example.com>\nSession-Ledger: {ID}"


def test_the_staged_ledger_counts_and_not_the_working_copy(repo):
    repo.write_all({**cleared(Review_verdict="pending"), **WORK})
    repo.run("git add -A")
    repo.write_all(cleared())
    repo.refused("git commit -m x", "review-pending")


def test_an_ignored_ledger_is_read_from_the_working_tree(repo):
    repo.write_all({**ledger(), **WORK, ".git/info/exclude": ".agent-work/\n"})
    repo.refused(COMMIT)
    repo.write_all(cleared())
    repo.run(COMMIT)
    repo.refused("git push", "session-open")
    repo.write_all(completed())
    repo.run("git push")
    repo.write("lib.py", "unrelated\n")
    repo.run(f"{COMMIT} && git push")
    assert repo.out(MESSAGE).endswith("Session-Ledger: none")


def test_ledgers_kept_elsewhere_are_followed(repo):
    repo.write_all({**ledger(f"notes/work/{ID}"), **WORK})
    repo.refused(COMMIT, "review-pending", "lessons-pending")


def test_sample_ledgers_in_a_test_folder_are_not_sessions(repo):
    repo.write_all({**ledger(f"tests/fixtures/{ID}"), **WORK})
    assert repo.run(f"{COMMIT} && git push -q").said == ""


def test_a_folder_outside_the_repository(box, repo):
    box.write_all(ledger(f"ledgers/{ID}"))
    repo.write_all(WORK)
    repo.refused(COMMIT, LEDGERGATE_DIR=str(box.root / "ledgers"))
    box.write_all(completed(f"ledgers/{ID}"))
    repo.run(f"{COMMIT} && git push", LEDGERGATE_DIR=str(box.root / "ledgers"))


def test_a_shared_evidence_folder(repo):
    repo.write_all({**completed(evidence=""), **WORK, ".ledgergate.yaml": "evidence_dir: qa\n"})
    repo.refused(COMMIT, "evidence-missing")
    repo.write("qa/export.log", "12 passed\n")
    repo.run(f"{COMMIT} && git push")


class TestWhichSession:
    @pytest.fixture
    def two(self, feature):
        feature.write_all({**ledger(), **cleared(OTHER)})
        feature.run(COMMIT)
        feature.write_all(WORK)
        return feature

    def test_several_candidates_are_listed(self, two):
        said = two.refused(COMMIT, "session-ambiguous").err
        assert ID in said and "2026-03-03-other" in said

    def test_a_trailer_or_the_environment_names_one(self, two):
        two.refused(COMMIT, "review-pending", "lessons-pending", LEDGERGATE_SESSION=ID)
        two.refused(COMMIT, "session-required", LEDGERGATE_SESSION="nonesuch")
        two.append(f"{OTHER}/session.md", "- Reviewed the work\n")
        two.run("git commit -am x -m 'Session-Ledger: 2026-03-03-other'")

    def test_a_touched_ledger_wins_over_the_selection_and_is_selected(self, two):
        two.run(f"ledgergate use {ID}")
        two.append(f"{OTHER}/session.md", "- Reviewed the work\n")
        two.run(COMMIT)
        assert two.run("ledgergate status --json").json["session"] == "2026-03-03-other"

    def test_use_none_sets_only_the_present_sessions_aside(self, two):
        two.run(f"ledgergate use --none && {COMMIT} && git push origin feature")
        two.write_all({**ledger(f"{SESSIONS}/2026-03-04-third"), "app.py": "newer\n"})
        two.refused("git commit -am x")

    def test_a_selection_whose_folder_is_gone_is_ignored(self, two):
        two.run(f"ledgergate use {ID} && git rm -qr {LEDGER} && echo '- Read it' >> {OTHER}/session.md && {COMMIT}")

    def test_a_teammates_open_session_does_not_stop_me(self, box, repo):
        box.clone("mate").write_all(ledger())
        box.upstream_commit("true")
        repo.write_all(WORK)
        assert repo.run(f"git pull -q && {COMMIT} && git push -q").said == ""

    def test_a_broken_ledger_does_not_stop_another_session(self, feature):
        feature.write(f"{OTHER}/session.md", "<<<<<<< a\n- Status: active\n=======\n>>>>>>> b\n")
        feature.write(f"{SESSIONS}/2026-03-05-no-session/plan.md", "# Notes\n")
        feature.run(UNCHECKED_COMMIT)
        feature.write_all({**cleared(), **WORK})
        feature.run(f"{COMMIT} && git push origin feature")

    def test_a_superseded_session_is_not_live(self, repo):
        repo.write_all({f"{LEDGER}/session.md": session(Status="superseded"), **WORK})
        repo.run(COMMIT)

    def test_require_session(self, repo):
        repo.write_all({".ledgergate.yaml": "require_session: true\n", **WORK})
        repo.refused(COMMIT, "session-required")

    def test_ledgers_that_a_merge_brings_in_are_not_its_own(self, box, feature):
        box.clone("mate").write_all(premature(OTHER))
        box.upstream_commit("echo more >> lib.py")
        feature.write_all({**ledger(), **WORK})
        feature.run(f"{CHECKPOINT} && git fetch -q && git merge --no-edit origin/main && git push origin feature")
