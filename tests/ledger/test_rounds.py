import pytest

from ledgergate.ledger import rounds
from ledgergate.ledger.rounds import BLOCK, PLAN, SHIP, Round

MODELS_BLOCK, MODELS_SHIP = (Round(verdict, "a", reviewer="command:1") for verdict in (BLOCK, SHIP))
ANNS_BLOCK, ANNS_SHIP = (Round(verdict, "a", by="Ann") for verdict in (BLOCK, SHIP))


@pytest.mark.parametrize(
    ("given", "standing"),
    [
        ([MODELS_BLOCK, MODELS_SHIP], []),
        ([MODELS_SHIP, MODELS_BLOCK], [MODELS_BLOCK]),
        ([ANNS_BLOCK, MODELS_BLOCK, MODELS_SHIP], [ANNS_BLOCK]),
        ([ANNS_BLOCK, ANNS_SHIP._replace(agent=rounds.MAIN_AGENT)], [ANNS_BLOCK]),
        ([ANNS_BLOCK, MODELS_BLOCK, ANNS_SHIP], []),
        ([MODELS_BLOCK, MODELS_SHIP._replace(stage=PLAN)], [MODELS_BLOCK]),
    ],
)
def test_which_ship_lifts_which_block(given, standing):
    assert rounds.standing_blocks(given) == standing


@pytest.mark.parametrize(
    ("given", "are_used_up"),
    [
        ([MODELS_BLOCK] * 5, True),
        ([MODELS_BLOCK] * 4 + [ANNS_BLOCK, MODELS_BLOCK._replace(is_repeat=True)], False),
        ([MODELS_BLOCK] * 4 + [MODELS_SHIP, MODELS_BLOCK], False),
    ],
)
def test_five_reviews_without_a_ship_use_the_rounds_up(given, are_used_up):
    assert rounds.are_used_up(given) == are_used_up
