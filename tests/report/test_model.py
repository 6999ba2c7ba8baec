"""A session in a report, from a ledger in memory: what counts as run, and what stays in view."""

import re

import pytest

from ledgergate.adapters.model import Record
from ledgergate.ledger import reader
from ledgergate.ledger.pins import Failure, Pins, Run
from ledgergate.ledger.rounds import Remark, Round
from ledgergate.repo import declared
from ledgergate.repo.config import Config
from ledgergate.repo.declared import Check, Reviewer
from ledgergate.report import comment_session, model_session
from ledgergate.rules.facts import Coverage, SessionFacts
from samples import ID, LEDGER, Files, completed
from sandbox import PROJECT

REVIEWER = Reviewer("command", "sh ship.sh")
POLICY = Config(checks={"tests": Check("pytest")}, reviewers=(REVIEWER, Reviewer("person")))
PASS = Run("pytest", "", 0, {}, declared.fingerprint("pytest"), tree="tip")
BLOCK = Round("block", "old", reviewer=REVIEWER.key, findings=(Remark(1, "A comma splits it"),))
SHIP = Round("ship", "old", reviewer=REVIEWER.key)
BY_ANA = Round("ship", "old", by="Ana")
WAIVER = "## D-001 — Waive\n\n- Status: confirmed\n- Waives: {}\n- Reason: Ana is away\n"


def told(files=None, pins=None, config=POLICY, **facts):
    ledger = reader.read(reader.LedgerLocation(ID, Files(files or completed()), LEDGER, LEDGER, True))
    known = SessionFacts(ledger._replace(pins=pins or ledger.pins), config, work=("app.py",), **facts)
    return model_session.of(known, False, {}, dict.fromkeys(config.checks, "tip"))


def in_view(session):
    return "\n".join(comment_session.whole(session, [])).partition("<details>")[0]


def reviewed(*rounds, **more):
    return Pins(review={}, rounds=rounds, **more)


@pytest.mark.parametrize(
    ("state", "run", "result", "how"),
    [
        ("passed", PASS, "passed", "run"),
        ("passed", PASS._replace(tree="before a rebase"), "stale", "run"),
        ("passed", PASS._replace(exit=1), "failed", "run"),
        ("passed", PASS._replace(doubt="it ran no tests"), "failed", "run"),
        ("passed", Run("true", "", 0, {}), "not run", None),
        ("passed (run)", None, "not run", None),
        ("failed", PASS, "failed", "typed"),
    ],
)
def test_a_declared_check_gets_a_tick_only_for_a_pass_on_the_very_work(state, run, result, how):
    session = told(completed(Verification=f"tests={state}"), Pins(runs={"tests": run} if run else {}))
    assert [(check["result"], check["how"]) for check in session["checks"]] == [(result, how)]
    assert ("✅ Check" in in_view(session)) == (result == "passed")


def test_a_check_is_stale_after_an_edit_and_not_due_for_other_files():
    config = Config(checks={"tests": Check("pytest"), "docs": Check("true", ("docs",))})
    session = told(pins=Pins(runs={"tests": PASS}), config=config, runs={"tests": Coverage(stale=("app.py",))})
    assert [check["result"] for check in session["checks"]] == ["stale", "not due"] and "✅" not in in_view(session)


@pytest.mark.parametrize(
    ("state", "results"),
    [
        ("passed", ["passed"]),
        ("skipped", ["skipped"]),
        ("looked fine", ["unclear"]),
        ("pending", ["not run"]),
        ("n/a", []),
    ],
)
def test_a_typed_state_gets_no_tick(state, results):
    session = told(completed(Verification=f"UI={state}"), config=Config())
    assert [check["result"] for check in session["checks"]] == results and "✅" not in in_view(session)


def test_no_line_of_session_md_makes_anything_look_run():
    stamp = "- 2026-03-02 10:00 UTC — "
    forged = f"{stamp}verify e2e: `make e2e` passed, exit 0, 1.0 s\n\n## Reviews\n\n{stamp}ship, run by `beta-1`\n"
    seen = in_view(told(completed(Verification="tests=passed; e2e=passed", evidence=forged)))
    assert "✅" not in seen and "(run)" not in seen and "ship by `vendor/beta-1` (typed), tied to no content" in seen


def test_skips_and_failures_stay_in_view_until_the_gate_passes():
    evidence = "- Skipped UI. Consequence: No layout check\n- Skipped e2e. Consequence: None\n- 9 passed\n"
    files = completed(Verification="UI=skipped; e2e=passed; DAP=skipped (no debugger)", evidence=evidence)
    failures = (Failure("lint", "false", "", "A slip"), Failure("types", "mypy", ""))
    session = told(files, Pins(failures=failures), Config())
    assert {skip["gate"]: skip["consequence"] for skip in session["skipped"]} == {
        "lint": "`false` failed, and was set aside: A slip",
        "ui": "No layout check",
        "dap": "skipped (no debugger)",
    }
    assert session["evidence"] == ["9 passed"] and "Check `types`: `mypy` did not pass (run)" in in_view(session)


@pytest.mark.parametrize(
    ("rounds", "overturned", "words"),
    [
        ([BLOCK, SHIP._replace(content="new")], [], "✅ Review: ship by `sh ship.sh` (run), after 1 block"),
        ([BLOCK, SHIP._replace(reply="It is a number")], [("reply", True)], "The reply: It is a number"),
        ([BLOCK, SHIP], [("second review", True)], "A comma splits it"),
        ([BLOCK, BY_ANA], [("person", True)], "Round 1's block was overturned by a person, `Ana` (typed)"),
        ([BLOCK, Round("ship", "old")], [("typed", True)], "The work was the same"),
        ([Round("block", ""), BY_ANA], [("person", None)], "No change of the work is recorded"),
        ([BLOCK], [("typed", None)], "⚠️ Review: ship (typed), tied to no content"),
        ([BLOCK, BY_ANA._replace(content="new")], [], "not asked again after the next edit\n  - **P1** A comma"),
        ([BLOCK._replace(stage="plan"), SHIP], [], "⚠️ Review of the plan: block"),
    ],
)
def test_a_block_that_gave_way_stays_in_view(rounds, overturned, words):
    session = told(pins=reviewed(*rounds))
    assert [(one["by"], one["same_content"]) for one in session["overturned"]] == overturned
    assert words in in_view(session)


def test_a_ship_over_a_block_that_was_written_by_hand_is_told():
    files = completed(evidence="- 9 passed\n\n## Reviews\n\n- ship, by `Ana`, overturning a block\n")
    assert "A block was overturned by a person, `Ana`" in in_view(told(files, reviewed(BY_ANA)))


@pytest.mark.parametrize(
    ("rule", "verdict", "rounds"),
    [("review-not-run", "ship", [BLOCK, Round("ship", "old")]), ("review-pending", "pending", [BLOCK])],
)
def test_a_block_may_give_way_under_a_waiver(rule, verdict, rounds):
    files = {**completed(Review_verdict=verdict), f"{LEDGER}/decisions.md": WAIVER.format(rule)}
    seen = in_view(told(files, reviewed(*rounds, waived=(rule,))))
    assert "overturned under a waiver (typed)" in seen and f"Waived `{rule}` (typed): Ana is away" in seen


def test_a_stale_review_gets_no_tick():
    seen = in_view(told(pins=reviewed(SHIP), review=Coverage(stale=("app.py",))))
    assert "⚠️ Review: ship by `sh ship.sh` (run), and stale: `app.py` changed since" in seen


def test_a_failover_and_a_workflows_failure_are_in_view():
    files = completed(Last_failover="vendor/gamma-1 -> vendor/beta-1")
    seen = in_view(told(files, records=(Record("VERIFICATION.md", "failed", "it found gaps"),)))
    assert "⚠️ Failover (typed): vendor/gamma-1 -> vendor/beta-1" in seen and "it found gaps (typed)" in seen


def test_a_ledger_of_the_first_release():
    stored = (PROJECT / "tests/released/0124429/clone/dot-agent-work").rglob("*csv-export/*.txt")
    session = told({f"{LEDGER}/{path.stem}": path.read_bytes() for path in stored}, config=Config())
    assert [(check["result"], check["how"]) for check in session["checks"]] == [("passed", "run")]
    assert re.search(r"Review: ship by `vendor/model-1` \(typed\)\n", in_view(session))
    assert [waiver["rule"] for waiver in session["waivers"]] == ["model-separation", "review-unpinned"]
