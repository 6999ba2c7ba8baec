import pytest

from ledgergate.ledger import session
from ledgergate.ledger.models import of_stage, same, underlying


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


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("anthropic/claude-opus-4-1", "cursor/claude-4.1-opus-thinking-max"),
        ("claude-opus-4-1", "us.anthropic.claude-opus-4-1-20250805-v1:0"),
        ("claude-opus-4-1", "vertex/claude-opus-4-1@20250805"),
        ("claude-opus-4-1", "Claude Opus 4.1 (1M context)"),
        ("claude-opus-4-0", "claude-4-opus"),
        ("claude-3-5-sonnet-v2@20241022", "openrouter/anthropic/claude-3.5-sonnet:beta"),
        ("vendor/alpha-2", "cursor/cursor-alpha-2"),
        ("vendor/alpha-2", "alpha-2-xhigh-fast-lightning"),
        ("vendor/alpha-2", "openrouter/vendor/alpha-2:free"),
        ("gpt-oss-120b", "openai.gpt-oss-120b-1:0"),
        ("vendor/alpha-2.5", "somehost-alpha-2-5"),
        ("onehost-alpha-2.5", "otherhost-alpha-2-5"),
        ("alpha-large-2", "alpha-2-large-max"),
        ("gpt5", "openai/gpt-5"),
        ("opus", "claude-opus-4-1"),
        ("claude-3-haiku", "haiku"),
        ("sonnet[1m]", "sonnet-4-5"),
    ],
)
def test_two_names_of_one_model(one, other):
    assert same(one, other) and same(underlying(other), underlying(one))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *(("gpt-5.5", "gpt-5.5-mini"), ("gpt-4o-mini", "o4-mini"), ("deepseek-v2", "deepseek-v3"), ("n/a", "n/a")),
        *(("opus", "claude-sonnet-4-5"), ("claude-opus-4-1", "claude-opus-4"), ("claude-4.5-opus", "claude-opus-5-4")),
    ],
)
def test_two_models(one, other):
    assert not same(one, other)


@pytest.mark.parametrize(
    ("named", "failover", "worked"),
    [
        ("x/a-1", "none", "a-1"),
        ("n/a, nothing is built", "none", ""),
        ("`x/a-1`, `x/b-1`", "none", "a-1 b-1"),
        ("a-1 -> b-1 (after a limit, briefly)", "none", "a-1 b-1"),
        ("a-1, high effort", "none", "a-1"),
        ("a-1", "x/a-1 -> x/b-1 at 2026-03-02T10:00:00Z", "a-1 b-1"),
        ("a-1", "c-1 → b-1 at 2026-03-02 10:00", "a-1"),
        ("a-1", "a-1 → b-1 at 10:00; b-1 --&gt; c-1 at 11:00", "a-1 b-1 c-1"),
        ("a-1", "a-1 -> b-1 at 10:00 (stage D)", "a-1"),
        ("a-1", "a-1 -> b-1 at 10:00 (stage D); a-1 -> c-1 at 11:00 (stage B)", "a-1 c-1"),
        ("a-1", "<failed selector -> activated selector at timestamp, or none>", "a-1"),
    ],
)
def test_the_models_of_a_stage(named, failover, worked):
    fields = session.parse(f"- Stage B model: {named}\n- Last failover: {failover}\n")
    assert of_stage(fields, "Stage B model") == set(worked.split())
