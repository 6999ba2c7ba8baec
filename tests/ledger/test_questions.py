import json

import pytest

from ledgergate.ledger import pins, questions, rounds
from ledgergate.ledger.pins import Pins, Run
from ledgergate.ledger.proof import Proof
from ledgergate.ledger.rounds import Remark, Round
from ledgergate.repo.errors import LedgergateError

PROOF = Proof(broken=("a::x", "a::y"), gone=("a::y", "b::x", "b::y"), skipped=("c::x",))


def test_each_file_and_kind_is_one_claim_and_a_test_is_in_one():
    asked = questions.of(["It opens", "It opens", "It closes"], {"tests": PROOF}, {"lint": ["lint.sh"], "tests": []})
    named = [(one.id, one.kind, one.text.rpartition(": ")[2]) for one in asked]
    assert named == [
        ("C1", "criterion", "It opens"),
        ("C2", "criterion", "It closes"),
        ("T1", "broken", "a::x"),
        ("T2", "gone", "a::y"),
        ("T3", "gone", "b::x, b::y"),
        ("T4", "skipped", "c::x"),
        ("T5", "script", "lint.sh"),
    ]


def test_a_great_loss_makes_few_claims_and_one_more_lost_test_is_a_new_claim():
    gone = tuple(f"file{number // 10}::test{number}" for number in range(5000))
    asked = questions.of([], {"tests": Proof(gone=gone[:-1])}, {})
    assert len(asked) == 21 and asked[-1].text.endswith(" and 4749 more")
    assert len(questions.lacking(asked, questions.of([], {"tests": Proof(gone=gone)}, {}))) == 1


def test_a_proof_and_rulings_are_stored_whole():
    asked = tuple(one._replace(ruling="met", because="So.") for one in questions.of(["It opens"], {"tests": PROOF}, {}))
    given = (Round("ship", "", questions=asked, shown=("a.py",)), Round("ship", "", questions=()), Round("ship", ""))
    stored = Pins(runs={"tests": Run("t", "", 0, {}, counts="2 passed", tries=2, proof=PROOF)}, rounds=given)
    assert pins.parse(pins.dump(stored)) == stored
    for damaged in ({"gone": "a::x"}, {"gone": [1]}, {"reason": 1}, []):
        data = json.loads(pins.dump(stored))
        data["runs"]["tests"]["proof"] = damaged
        with pytest.raises(LedgergateError, match="damaged"):
            pins.parse(json.dumps(data))


NIT = Remark(3, "Name the constant", path="a.py")


@pytest.mark.parametrize(
    ("later", "is_open"),
    [
        (Round("ship", "", reviewer="codex", shown=("b.py",)), True),
        (Round("ship", "", reviewer="codex", shown=("a.py",), findings=(NIT,)), True),
        (Round("ship", "", by="Ana"), True),
        (Round("ship", "", reviewer="codex", shown=("a.py",)), False),
        (Round("ship", "", reviewer="codex"), False),
    ],
)
def test_a_finding_is_open_until_a_reviewer_reads_its_file_and_leaves_it_out(later, is_open):
    assert rounds.open_findings([Round("ship", "", reviewer="codex", findings=(NIT,)), later]) == [NIT] * is_open
