"""The rule about the checks that the config declares."""

from collections.abc import Collection, Iterator

from ..ledger import inline
from ..ledger.pins import Run
from ..ledger.reader import Ledger
from ..ledger.session import VERIFICATION
from ..repo import declared, policy
from ..repo.config import Config
from ..repo.declared import Check, Suite
from . import fix
from .facts import Coverage, SessionFacts
from .review import staging_step
from .rule import ERROR, WARNING, Finding, Rule, count

CHECK_REQUIRED = Rule(
    "check-required",
    ERROR,
    "A declared check has not passed on the final content.",
    "Each check under `checks` must have passed on all of the work: since the last edit, and with no file that the "
    "push lacks. A run of no tests, or one that hides a failure, is no pass. Only its declared command counts: "
    "`ledgergate verify` runs those that are due. The command is the base's. A branch's own counts in its place, with "
    "a warning, if it differs only in the path of a file that the branch has moved, if the config is all that the "
    "branch changes, or once this rule is waived.",
)
RUN_DUE = fix.ledgergate("verify")


def commands(check: Check, work: Collection[str], ledger: Ledger | None, config: Config) -> list[str]:
    """Return the commands that count for a check, the one to run first, or none if it is not asked for."""
    if check.proposed is None or not (check.has_moved or _may_mend(work, ledger, config)):
        return [check.run]
    return [check.proposed, check.run] if check.proposed else []


def suite_of(check: Check, work: Collection[str], ledger: Ledger | None, config: Config) -> Suite | None:
    """Return how a check's tests are measured: as the base says, unless the branch may mend that."""
    return check.proposed_suite if _may_mend(work, ledger, config) else check.suite


def _may_mend(work: Collection[str], ledger: Ledger | None, config: Config) -> bool:
    return policy.is_all_of(work) or bool(ledger and ledger.waiver(CHECK_REQUIRED.name, config))


def is_of(run: Run | None, wanted: Collection[str]) -> bool:
    return run is not None and any(run.declared == declared.fingerprint(command) for command in wanted)


def has_failed(ledger: Ledger, gate: str) -> bool:
    """Whether a gate failed, by its last run or by its typed state."""
    run = ledger.pins.runs.get(gate)
    return bool(run and not run.passed) or any(one.failed for one in ledger.session.gates if one.name == gate)


def unmet(facts: SessionFacts) -> Iterator[tuple[str, Check]]:
    """Yield the checks that the work makes due, and that have not passed on it as it is."""
    for name, check in facts.config.checks.items():
        wanted, run = commands(check, facts.work, facts.ledger, facts.config), facts.ledger.pins.runs.get(name)
        has_passed = run and run.passed and is_of(run, wanted) and not facts.runs.get(name, Coverage()).stale
        if wanted and check.among(facts.work) and not has_passed:
            yield name, check


def speaks_for(facts: SessionFacts, gate: str) -> bool:
    """Whether a gate is this rule's business alone, so that one fault is not told twice."""
    if not (check := facts.config.checks.get(gate)):
        return False
    if not commands(check, facts.work, facts.ledger, facts.config):
        return True
    is_enforced = facts.config.rules.get(CHECK_REQUIRED.name, ERROR) == ERROR
    return is_enforced and not facts.waives(CHECK_REQUIRED.name) and gate in dict(unmet(facts))


def required(facts: SessionFacts) -> Iterator[Finding]:
    runs, place = facts.ledger.pins.runs, facts.field(VERIFICATION)
    missing = dict(unmet(facts))
    for name, check in facts.config.checks.items():
        run, files = runs.get(name), check.among(facts.work)
        wanted = commands(check, facts.work, facts.ledger, facts.config)
        if name not in missing:
            if files and check.proposed is not None and not is_of(run, [check.run]):
                instead = f"runs {_quoted(check.proposed)}" if check.proposed else "is dropped"
                message = f"on this branch the {name} check {instead}, where the base runs {_quoted(check.run)}"
                yield CHECK_REQUIRED.at(*place, message, severity=WARNING)
        elif run and run.passed and is_of(run, wanted):
            seen = facts.runs[name]
            message = f"{count(len(seen.stale), 'file')} changed after the {name} check passed"
            if seen.left_out:
                message = f"the {name} check passed with {count(len(seen.left_out), 'change')} that this push lacks"
            staging = staging_step(seen)
            hint = "the check ran on the working copy; commit that, or delete or ignore a stray file" if staging else ""
            named = seen.left_out or seen.stale
            yield CHECK_REQUIRED.at(named[0], None, message, *staging, RUN_DUE, files=named, hint=hint)
        else:
            state = "failed" if run and run.exit else "has not been run"
            if run and run.doubt:
                state = f"is no pass: {run.doubt}"
            message = f"the {name} check, {_quoted(wanted[0])}, {state}"
            yield CHECK_REQUIRED.at(*place, message, RUN_DUE, hint=_hint(check, run, wanted, facts.config))


def _hint(check: Check, run: Run | None, wanted: list[str], config: Config) -> str:
    if check.lacking and not check.proposed:
        return f"this branch lacks {check.lacking}; if it is behind, commit a checkpoint, and rebase or merge first"
    if not run or run.passed:
        return "only a run of its declared command counts" if run else ""
    if check.proposed is None or len(wanted) > 1:
        return "mend the failure first"
    ways = "land the change of the config by itself first"
    if config.waivers:
        ways += f", or say why with `ledgergate waive {CHECK_REQUIRED.name} --reason TEXT`"
    return f"mend the failure first; this is the base's command, and if the branch's must replace it, {ways}"


def _quoted(command: str) -> str:
    return f"`{inline.shorten(inline.one_line(command), 100)}`"
