import pytest

from ledgergate.ledger.models import underlying


@pytest.mark.parametrize(
    "other",
    [
        "Alpha-4.5",
        "`vendor/alpha-4-5`",
        "a/b/alpha-4-5-latest",
        "alpha-4-5-20260101",
        "alpha-4-5:high",
        "alpha-4.5-thinking-1m",
    ],
)
def test_the_same_model(other):
    assert underlying(other) == underlying("alpha-4-5")


@pytest.mark.parametrize("other", ["alpha-4", "alpha-4-6", "alpha-4-5-mini", "beta-4-5"])
def test_another_model(other):
    assert underlying(other) not in (None, underlying("alpha-4-5"))


@pytest.mark.parametrize("unrecorded", ["n/a", "N/A (no build stage)", "", "<exact live selector>", "none"])
def test_no_model(unrecorded):
    assert underlying(unrecorded) is None
