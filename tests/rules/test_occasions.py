"""The rules as tables: facts in, findings out, with no git and no disk."""

import pytest

from ledgergate.adapters.model import NativePlan, Record, Task
from ledgergate.ledger import decisions, reader
from ledgergate.ledger.pins import Pins, Run
from ledgergate.ledger.proof import Proof
from ledgergate.ledger.questions import Question
from ledgergate.ledger.rounds import Round
from ledgergate.repo.config import Config
from ledgergate.repo.declared import Check, Reviewer, Suite, fingerprint
from ledgergate.repo.errors import LedgergateError
from ledgergate.report.fixes import Shell
from ledgergate.rules import facts as reasons
from ledgergate.rules import notices, occasions
from ledgergate.rules.catalog import RULES
from ledgergate.rules.facts import (
    ChangeFacts,
    Coverage,
    Landed,
    LooseWork,
    PlanFacts,
    RewrittenLessons,
    Secret,
    SessionFacts,
)
from ledgergate.rules.occasions import AUDIT, COMMIT, PROTECTED_PUSH, PUSH
from samples import ID, LEDGER, Files, cleared, completed, ledger, premature

WORK = ("app.py",)
STALE = Coverage(WORK)
PINNED = Pins(review={})
TESTED = PINNED._replace(runs={"tests": Run("pytest -q", "", 0, {})})
UNREVIEWED = "review-pending lessons-pending"
FALSE_CLAIM = "evidence-missing lessons-pending"
OPEN_TASK = PlanFacts(NativePlan("Export", tasks=[Task("1", "Rows", done=True), Task("2", "Button")]), expected=True)


def read(files, pins=None):
    found = reader.read(reader.LedgerLocation(ID, Files(files), LEDGER, LEDGER, tracked=True))
    return found._replace(pins=pins) if pins else found


def session(files, config=None, pins=None, **facts):
    """By default it has new work, and its ledger changes with it."""
    known = {"work": WORK, "has_new_work": True, "changes_ledger": True, "newly_changes_ledger": True, **facts}
    found = read(files, pins)
    known.setdefault("written_evidence", bool(found.session.evidence))
    return SessionFacts(found, config or Config(), **known)


def waiving(rule):
    values = {"Reason": "Agreed", "Consequence": "None", "Source": "user", "Waives": rule}
    return {f"{LEDGER}/decisions.md": decisions.add(decisions.EMPTY, "Waive", values)}


def verdict(change, occasion):
    """The rules that are broken, with a `?` after each that only warns."""
    change = ChangeFacts(change.config, (change,)) if isinstance(change, SessionFacts) else change
    return " ".join(f.rule if f.is_error else f"{f.rule}?" for f in occasions.findings(change, occasion))


def everywhere(rules):
    return rules, rules, rules


def loose(reason, config=None, **facts):
    return ChangeFacts(config or Config(), loose_work=(LooseWork(reason, "gone", WORK, **facts),))


NEVER, NO_WORK = Config(checkpoints="never"), {"work": (), "has_new_work": False}
PUSHED = {"has_new_work": False, "newly_changes_ledger": False}
SAVED = {"ends_in_checkpoint": True}
CHECKED, CODEX = Config(checks={"tests": Check("pytest -q", ("*.py",))}), Config(reviewers=(Reviewer("codex"),))
WITH_PERSON = Config(reviewers=(Reviewer("codex"), Reviewer("person")))


def ran(command="pytest -q", gate="tests", status=0, **more):
    return PINNED._replace(runs={gate: Run(command, "", status, {}, fingerprint(command), **more)})


def shipped(**how):
    return PINNED._replace(rounds=(Round("ship", "", **how),))


def recorded(outcome):
    return (Record("verdict.md", outcome, "so it says"),)


def changed_to(command, **more):
    return Config(checks={"tests": Check("pytest -q", proposed=command, **more)})


def fixing(*proofs, files=None, **facts):
    """A completed bug fix, with a suite for each proof."""
    checks = {f"suite{n}": Check("pytest -q", suite=Suite(("tests",))) for n in range(len(proofs))}
    runs = {name: ran(proof=proof).runs["tests"] for name, proof in zip(checks, proofs, strict=True)}
    ledger = {**completed(Work_type="4 — bug"), **(files or {})}
    return session(ledger, Config(checks=checks), PINNED._replace(runs=runs, waived=("fix-unproven",)), **facts)


IDLE, ASKED = Proof(of_fix=True), (Question("C1", "It opens", "met"),)
LOST = ran(proof=Proof(gone=("a::x",)))._replace(rounds=shipped(questions=()).rounds)
# The facts, and what a commit, a push and a push to a protected ref say of them.
TABLE = {
    "rightly completed": (session(completed()), *everywhere("")),
    "a fix that no test proves": (fixing(IDLE), *everywhere("fix-unproven")),
    "a fix that one suite proves": (fixing(IDLE, IDLE._replace(fail_first=("a::x",))), *everywhere("")),
    "a fix whose proof is unknown": (fixing(IDLE._replace(reason="it leaks")), *everywhere("")),
    "a fix that was not measured": (fixing(None), *everywhere("fix-unproven")),
    "a fix whose run is stale": (fixing(IDLE, runs={"suite0": STALE}), *everywhere("check-required")),
    "a fix that is excused": (fixing(IDLE, files=waiving("fix-unproven")), *everywhere("fix-unproven?")),
    "a fix with no suite": (session(completed(Work_type="4 — bug"), CHECKED, ran()), *everywhere("")),
    "each criterion was asked": (
        session(completed(), None, shipped(questions=ASKED), criteria=("It opens",)),
        "",
        "",
        "",
    ),
    "a criterion came later": (
        session(completed(), None, shipped(questions=ASKED), criteria=("It opens", "It closes")),
        *everywhere("review-stale"),
    ),
    "a ship from before questions": (session(completed(), None, shipped(), criteria=("It opens",)), *everywhere("")),
    "a lost test was not asked": (session(completed(), None, LOST), *everywhere("review-stale")),
    "cleared": (session(cleared()), "", "", "session-open"),
    "unreviewed": (session(ledger()), UNREVIEWED, UNREVIEWED, f"{UNREVIEWED} session-open"),
    "a checkpoint": (session(ledger(), **SAVED), "", "", f"{UNREVIEWED} session-open"),
    "checkpoints: never": (session(ledger(), NEVER, **SAVED), UNREVIEWED, UNREVIEWED, f"{UNREVIEWED} session-open"),
    "already on the remote": (session(ledger(), **PUSHED), UNREVIEWED, "", f"{UNREVIEWED} session-open"),
    "open, with no work": (session(ledger(), **NO_WORK), *everywhere("")),
    "a false claim": (session(premature(), **NO_WORK), *everywhere(FALSE_CLAIM)),
    "a false claim in a checkpoint": (session(premature(), **SAVED), *everywhere(FALSE_CLAIM)),
    "a false claim that had landed": (
        session(premature(), landed=Landed(read(premature()), written_evidence=False), **NO_WORK),
        *everywhere(""),
    ),
    "a new fault after landing": (
        session(premature(), landed=Landed(read(completed()), written_evidence=True), **NO_WORK),
        *everywhere(FALSE_CLAIM),
    ),
    "blocked": (session(completed(Review_verdict="block")), *everywhere("review-blocked")),
    "stale": (session(completed(), pins=PINNED, review=STALE), *everywhere("review-stale")),
    "stale under a checkpoint": (
        session(completed(), review=STALE, changes_ledger=False, **SAVED),
        *("", "", "review-stale"),
    ),
    "left out": (
        session(completed(), pins=PINNED, review=Coverage(left_out=WORK)),
        *("", "review-left-out", "review-left-out"),
    ),
    "typed, where pins are required": (
        session(completed(), Config(require_pinned_review=True)),
        *everywhere("review-unpinned"),
    ),
    "superseded and covered": (session(ledger(Status="superseded")), *everywhere("")),
    "superseded and uncovered": (session(ledger(Status="superseded"), review=STALE), "", "", "session-open"),
    "lessons wait for the push": (
        session(ledger(Review_verdict="ship"), Config(lessons_gate="push")),
        *("", "lessons-pending", "lessons-pending session-open"),
    ),
    "a run as evidence": (session(completed(evidence=""), pins=TESTED), *everywhere("")),
    "a run of older content": (
        session(completed(evidence=""), pins=TESTED, runs={"tests": STALE}),
        *everywhere("evidence-missing"),
    ),
    "a run of older content, beside typed evidence": (
        session(completed(), pins=TESTED, runs={"tests": STALE}),
        *everywhere("evidence-missing"),
    ),
    "a run of older content, since skipped": (
        session(completed(Verification="tests=skipped"), pins=TESTED, runs={"tests": STALE}),
        *everywhere(""),
    ),
    "a run of no tests": (session(completed(), pins=ran(doubt="none ran")), *everywhere("verification-failed")),
    "an older security run": (
        session(
            cleared(Work_type="5", Verification="security=passed"), pins=ran(gate="security"), runs={"security": STALE}
        ),
        *("security-required", "security-required", "security-required session-open"),
    ),
    "an unclear state of the tests": (
        session(completed(Verification="tests=purple")),
        *everywhere("verification-failed"),
    ),
    "an unclear state of another gate": (
        session(completed(Verification="UI=purple")),
        *everywhere("verification-failed"),
    ),
    "a check that passed": (session(completed(), CHECKED, ran()), *everywhere("")),
    "a check that was typed": (session(completed(), CHECKED), *everywhere("check-required")),
    "a check that failed": (session(completed(), CHECKED, ran(status=1)), *everywhere("check-required")),
    "a check that failed, with the rule off": (
        session(completed(), CHECKED._replace(rules={"check-required": "off"}), ran(status=1)),
        *everywhere("verification-failed"),
    ),
    "another command": (session(completed(), CHECKED, ran("true")), *everywhere("check-required")),
    "a check of older content": (
        session(completed(), CHECKED, ran(), runs={"tests": STALE}),
        *everywhere("check-required"),
    ),
    "a check of older content, under a later checkpoint": (
        session(
            completed(),
            CHECKED,
            ran(),
            runs={"tests": STALE},
            changes_ledger=False,
            changes_ledger_since_checkpoint=False,
            **SAVED,
        ),
        *("", "", "check-required"),
    ),
    "a check of other paths": (session(completed(), CHECKED, work=("README.md",)), *everywhere("")),
    "the branch's own command": (session(completed(), changed_to("true"), ran("true")), *everywhere("check-required")),
    "the branch's command, for moved files": (
        session(completed(), changed_to("nox", lacking="tox.ini", has_moved=True), ran("nox")),
        *everywhere("check-required?"),
    ),
    "the branch's command, where it only removed the files": (
        session(completed(), changed_to("nox", lacking="tox.ini"), ran("nox")),
        *everywhere("check-required"),
    ),
    "the branch's command, in a change of the config alone": (
        session(completed(), changed_to("nox"), ran("nox"), work=(".ledgergate.yaml",)),
        *everywhere("check-required?"),
    ),
    "a review that was run": (session(completed(evidence=""), CODEX, shipped(reviewer="codex")), *everywhere("")),
    "a ship by hand": (session(completed(), CODEX), *everywhere("review-not-run")),
    "an unlisted reviewer": (session(completed(), CODEX, shipped(reviewer="pi")), *everywhere("review-not-run")),
    "an unlisted person": (session(completed(), CODEX, shipped(by="Tester")), *everywhere("review-not-run")),
    "a person": (session(completed(), WITH_PERSON, shipped(by="Tester")), *everywhere("")),
    "a ship that names nobody": (session(completed(), WITH_PERSON, shipped()), *everywhere("review-not-run")),
    "a ship typed over a block": (
        session(completed(), CODEX, PINNED._replace(rounds=(Round("block", "", reviewer="codex"),))),
        *everywhere("review-blocked"),
    ),
    "a model's ship after a person's block": (
        session(completed(), pins=PINNED._replace(rounds=(Round("block", "a", by="Ann"), Round("ship", "b")))),
        *everywhere("review-blocked"),
    ),
    "a person's ship after it": (
        session(completed(), pins=PINNED._replace(rounds=(Round("block", "a", by="Ann"), Round("ship", "a", by="Bo")))),
        *everywhere(""),
    ),
    "a block that the ledger lacks": (
        session(completed(), lost_blocks=(Round("block", "a"),)),
        *everywhere("review-blocked"),
    ),
    "the builder's own ship": (
        session(completed(), pins=PINNED._replace(rounds=(Round("ship", "a", agent="main"),))),
        *everywhere("model-separation"),
    ),
    "a ledger from before the policy": (
        session(completed(), CODEX._replace(checks=CHECKED.checks), **NO_WORK),
        *everywhere(""),
    ),
    "a failed gate": (session(completed(Verification="tests=failed")), *everywhere("verification-failed")),
    "security work": (session(completed(Work_type="5")), *everywhere("security-required")),
    "one model twice": (session(completed(Stage_D_model="alpha-2")), *everywhere("model-separation")),
    "a model and its alias": (
        session(completed(Stage_B_model="opus", Stage_D_model="claude-opus-4-6")),
        *everywhere("model-separation"),
    ),
    "one model twice, in unused stages": (
        session(completed(Stage_C_model="alpha-2", Work_type="4")),
        *everywhere("model-separation?"),
    ),
    "an unclear status": (session(cleared(Status="done?")), *everywhere("field-invalid")),
    "no plan.md": (session({**completed(), f"{LEDGER}/plan.md": ""}), *everywhere("plan-missing")),
    "the workflow's gate failed": (
        session(completed(), records=recorded("failed")),
        *everywhere("workflow-gate-failed"),
    ),
    "the workflow's gate is open": (
        session(completed(), records=recorded("open")),
        *everywhere("workflow-gate-failed?"),
    ),
    "its gate failed, in a checkpoint": (
        session(ledger(), records=recorded("failed"), **SAVED),
        "",
        "",
        f"{UNREVIEWED} session-open",
    ),
    "its gate passed": (session(completed(evidence=""), workflow_evidence=True), *everywhere("")),
    "open tasks": (session(completed(), plan=OPEN_TASK), *everywhere("plan-incomplete")),
    "open tasks, as a warning": (
        session(completed(), Config(rules={"plan-incomplete": "warning"}), plan=OPEN_TASK),
        *everywhere("plan-incomplete?"),
    ),
    "a rule that is off": (session(completed(Work_type="5"), Config(rules={"security-required": "off"})), "", "", ""),
    "an untidy decision": (
        session({**completed(), f"{LEDGER}/decisions.md": "## D-001 — Stream\n"}),
        *("decision-invalid?", "", ""),
    ),
    "waived": (
        session({**completed(Work_type="5"), **waiving("security-required")}),
        *everywhere("security-required?"),
    ),
    "waivers: false": (
        session({**completed(Work_type="5"), **waiving("security-required")}, Config(waivers=False)),
        *everywhere("security-required"),
    ),
    "never waived": (
        session({**completed(Review_verdict="block"), **waiving("review-blocked")}),
        *everywhere("review-blocked"),
    ),
    "stale, as the waiver saw it": (
        session({**completed(), **waiving("review-stale")}, pins=PINNED, review=STALE, waiver=Coverage()),
        *everywhere("review-stale?"),
    ),
    "stale since the waiver too": (
        session({**completed(), **waiving("review-stale")}, pins=PINNED, review=STALE, waiver=STALE),
        *everywhere("review-stale"),
    ),
    "a secret": (session(ledger(), secrets=(Secret("a", 1, "key"),), **NO_WORK), *everywhere("secret-in-ledger")),
    "a secret that the remote has": (
        ChangeFacts(Config(), secrets=(Secret("a", 1, "key", "abc", is_new=False),)),
        *("", "", "secret-in-ledger"),
    ),
    "rewritten lessons": (
        session(completed(), rewritten_lessons=RewrittenLessons(7)),
        *everywhere("lessons-rewritten"),
    ),
    "no session": (loose(reasons.NO_SESSION), *everywhere("session-required")),
    "a removed ledger, under a checkpoint": (loose(reasons.LEDGER_REMOVED, **SAVED), "", "", "session-required"),
    "loose work that the remote has": (loose(reasons.LEDGER_UNKNOWN, is_new=False), "", "", "session-required"),
    "an ignored ledger, elsewhere": (ChangeFacts(Config(), unseen_sessions=("x",)), *everywhere("session-required?")),
    "a vanished session": (ChangeFacts(Config(), vanished="x"), *everywhere("session-required?")),
    "a fixup that would lose its session": (ChangeFacts(Config(), folds_into="a"), *everywhere("session-required")),
    "a wrong name": (ChangeFacts(Config(), misnamed="x"), *everywhere("session-required")),
    "two candidates": (ChangeFacts(Config(), candidates=("a", "b")), *everywhere("session-ambiguous")),
}
# The plan's facts, and what the sync hook, `status` and `sync` say of them.
PLAN_TABLE = {
    "stale": (PlanFacts(stale_index="plan.md"), "", "", "index-stale"),
    "damaged": (PlanFacts(index_error=LedgergateError("x", path="p")), "index-stale?", "index-stale?", "index-stale"),
    "beside an unstaged edit": (PlanFacts(index_blocked_by=("plan.md",)), "index-stale", "index-stale?", "index-stale"),
    "not found": (PlanFacts(expected=True), *everywhere("plan-missing?")),
    "lacking a part": (PlanFacts(missing_parts=("Goal",)), *everywhere("plan-inconsistent?")),
}


@pytest.mark.parametrize("name", TABLE)
def test_what_each_occasion_says(name):
    change, *expected = TABLE[name]
    assert [verdict(change, occasion) for occasion in (COMMIT, PUSH, PROTECTED_PUSH)] == expected


@pytest.mark.parametrize("name", PLAN_TABLE)
def test_what_is_said_of_a_plan(name):
    plan, *expected = PLAN_TABLE[name]
    facts = session(ledger(), plan=plan)
    said = (notices.of_sync_hook(facts, changed=True), notices.of_status(facts), notices.of_sync(facts))
    assert [" ".join(f.rule if f.is_error else f"{f.rule}?" for f in findings) for findings in said] == expected


def test_the_tables_have_every_rule():
    cells = (cell for row in (*TABLE.values(), *PLAN_TABLE.values()) for cell in row[1:])
    assert {rule.rstrip("?") for cell in cells for rule in cell.split()} == set(RULES)


@pytest.mark.parametrize(("files", "expected"), [(ledger(), ""), (premature(), FALSE_CLAIM)])
def test_an_audit_minds_only_false_claims(files, expected):
    assert verdict(session(files), AUDIT) == expected


@pytest.mark.parametrize(
    ("files", "config", "expected"),
    [
        (ledger(), Config(checkpoints="build"), True),
        (ledger(), Config(), False),
        (ledger(Review_verdict="block"), Config(checkpoints="build"), True),
        (ledger(Status="completed"), Config(checkpoints="build"), False),
    ],
)
def test_work_that_is_a_checkpoint_without_saying_so(files, config, expected):
    assert occasions.saves_as_checkpoint(read(files), config) == expected


def test_a_fix_is_spelled_for_the_shell_that_will_run_it():
    facts = session(completed(evidence=""), pins=TESTED, runs={"tests": Coverage(("a b.py",), unstaged=("a b.py",))})
    [finding] = occasions.to_complete(facts)
    assert Shell().lines(finding) == ["git add -- ':/a b.py'", "ledgergate verify -- pytest -q"]
    assert Shell("/env/lg", "other", is_known=True).lines(finding)[1] == f"/env/lg --session {ID} verify -- pytest -q"


def test_a_review_that_is_to_be_given_again_comes_after_the_checks_that_are_then_due():
    config = Config(checks={"tests": Check("pytest -q")})
    facts = session(completed(), config, pins=TESTED, review=Coverage(left_out=WORK))
    [finding] = occasions.of_review_alone(facts)
    assert Shell().lines(finding) == ["ledgergate verify", 'ledgergate review ship --by "..."']
