"""The rule that a bug fix needs a test that fails without it, and a proof in words."""

from collections.abc import Collection, Iterator

from ..ledger import proof as proofs
from ..ledger.pins import Run
from ..ledger.proof import Proof
from ..ledger.reader import Ledger
from ..ledger.session import WORK_TYPE
from ..repo.config import Config
from ..repo.declared import Check
from . import checks, fix
from .facts import SessionFacts
from .rule import ERROR, Finding, Rule, count

FIX_UNPROVEN = Rule(
    "fix-unproven",
    ERROR,
    "A bug fix has no test that fails without it.",
    "Work of type 4 needs one test, in any suite that is due, that passes with the change and fails on the base's "
    "code. An old test that fails in the base's own run counts. A proof that is `unknown` does not refuse, and the "
    "report says that nothing was proved.",
)
_ADD_A_TEST = fix.by_hand("add a test that shows the bug, and run `ledgergate finish` again")
_LOSS = {
    proofs.BROKEN: "edited to pass",
    proofs.GONE: "gone",
    proofs.SKIPPED: "skipped now",
}


def is_due(check: Check, run: Run, work: Collection[str], ledger: Ledger, config: Config) -> bool:
    """Whether a suite's run lacks the proof that the session needs. That of a fix goes further than another."""
    is_enough = run.proof and (run.proof.of_fix or not ledger.session.is_fix)
    return bool(checks.suite_of(check, work, ledger, config)) and not is_enough


def suites(facts: SessionFacts) -> dict[str, Check]:
    """Return the suites that the session's work makes due."""
    given = (facts.work, facts.ledger, facts.config)
    return {
        name: check
        for name, check in facts.config.checks.items()
        if check.among(facts.work) and checks.suite_of(check, *given) and checks.commands(check, *given)
    }


def of_fix(facts: SessionFacts) -> Iterator[Finding]:
    due = suites(facts) if facts.ledger.session.is_fix else {}
    if not due or not due.keys().isdisjoint(dict(checks.unmet(facts))):
        return  # `check-required` speaks first.
    runs = {name: facts.ledger.pins.runs[name] for name in due}
    if any(is_due(due[name], run, facts.work, facts.ledger, facts.config) for name, run in runs.items()):
        yield FIX_UNPROVEN.at(*facts.field(WORK_TYPE), "the tests were not measured for a bug fix", checks.RUN_DUE)
    else:
        yield from unproven(facts, [run.proof for run in runs.values() if run.proof])


def unproven(facts: SessionFacts, measured: Collection[Proof]) -> Iterator[Finding]:
    if measured and not any(proof.fail_first or proof.reason for proof in measured):
        waive = f"`ledgergate waive {FIX_UNPROVEN.name} --reason TEXT`"
        hint = f"if no test can show it, the user can say why with {waive}" if facts.config.waivers else ""
        message = "this is a bug fix, and no test fails without it"
        yield FIX_UNPROVEN.at(*facts.field(WORK_TYPE), message, _ADD_A_TEST, hint=hint)


def in_a_line(proof: Proof) -> str:
    """Return words such as "3 tests fail without this change; no old test was broken, lost or skipped"."""
    number = len(proof.fail_first)
    first = f"{count(number, 'test')} {'fails' if number == 1 else 'fail'}" if number else "no test fails"
    parts = [f"nothing was proved, since {proof.reason}" if proof.reason else f"{first} without this change"]
    parts += (loss(kind, len(tests)) for kind, tests in proof.losses.items() if tests)
    if proof.uncompared:
        parts.append(f"the edits to {count(len(proof.uncompared), 'file')} of tests were not measured")
    if len(parts) == 1 and not proof.reason:
        parts.append("no old test was broken, lost or skipped")
    return "; ".join(parts)


def loss(kind: str, number: int) -> str:
    return f"{count(number, 'old test')} {'is' if number == 1 else 'are'} {_LOSS[kind]}"
