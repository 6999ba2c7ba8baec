"""What a fresh run of the checks and the proof says against a range, whatever its ledgers recorded."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from ..ledger import pins
from ..ledger.proof import Proof
from ..repo import config as configs
from ..repo.config import Config
from . import fix, review
from . import proof as proof_rules
from .catalog import apply_config, apply_config_and_waivers, in_order
from .checks import CHECK_REQUIRED
from .facts import SessionFacts
from .rule import ERROR, WARNING, Finding


def findings(
    config: Config,
    sessions: Sequence[SessionFacts],
    work: Collection[str],
    failures: Mapping[str, str],
    proofs: Mapping[str, Proof],
) -> list[Finding]:
    """`sessions` are those with work in the range. `failures` has the cause for each check that did not pass."""
    step = fix.by_hand("mend the failure; if it passes in a clone, see what that has and git does not")
    general = [
        CHECK_REQUIRED.at(configs.NAME, 1, f"the {name} check does not pass at the tip: {cause}", step)
        for name, cause in failures.items()
    ]
    general += _unasked(sessions, work, proofs)
    found = []
    for finding in general:
        waiving = next((facts for facts in sessions if facts.waives(finding.rule)), None)
        found += apply_config_and_waivers([finding], waiving) if waiving else apply_config([finding], config)
    for facts in sessions:
        if facts.ledger.session.is_fix and not (failures or facts.ends_in_checkpoint):
            own = [proofs[name] for name in proof_rules.suites(facts) if name in proofs]
            found += apply_config_and_waivers(proof_rules.unproven(facts, own), facts)
    return in_order(found)


def _unasked(sessions: Sequence[SessionFacts], work: Collection[str], proofs: Mapping[str, Proof]) -> Iterator[Finding]:
    """Yield the lost tests that no ledger has. That refuses where the ledgers claim to have measured all the work."""
    is_all_theirs = set(work) <= {path for facts in sessions for path in facts.work}
    is_finished = all(facts.ledger.session.claims_completion for facts in sessions)
    for name, proof in proofs.items():
        recorded = [facts.ledger.pins.proofs[name] for facts in sessions if name in facts.ledger.pins.proofs]
        # Without its class or file, since one session may move a test and the next lose it.
        known = {test.split("::", 1)[-1] for one in recorded for tests in one.losses.values() for test in tests}
        is_claimed = is_all_theirs and is_finished and not any(one.uncompared for one in recorded)
        for kind, tests in proof.losses.items():
            if new := tuple(test for test in tests if test.split("::", 1)[-1] not in known):
                message = f"in the {name} check {proof_rules.loss(kind, len(new))}, and no review was asked about that"
                place = sessions[-1].ledger.shown(pins.NAME) if sessions else configs.NAME
                severity = ERROR if is_claimed else WARNING
                step = fix.by_hand(f"where those tests run, run `ledgergate verify --gate {name}`, and `finish` again")
                yield review.REVIEW_STALE.at(place, 1, message, step, files=new, severity=severity)
