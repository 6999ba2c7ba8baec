import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.ledger import pins, secrets
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.snapshot import Entry

A, B = "a" * 40, "b" * 40
# Users have files like this one. Every later version must read it.
FORMAT_1 = f"""{{
"format": 1,
"start": {{"commit": "{A}", "time": 1.5}},
"review": [
  {{"path": "app.py", "mode": "100755", "blob": "{B}", "digest": "d", "base_mode": "100644", "base_blob": "{A}"}}
],
"runs": {{
"tests": {{"command": "pytest -q", "folder": "", "exit": 0, "files": [
]}}
}}
}}
"""


ROW = {"mode": "100644", "blob": B, "digest": None, "base_mode": None, "base_blob": None}
FORMAT_2 = json.dumps(
    {
        "format": 2,
        "waived": ["review-stale"],
        "seen": [{"field": "Stage B model", "models": ["vendor/alpha-2"]}],
        "runs": {
            "tests": {
                "command": "true",
                "folder": "",
                "exit": 0,
                "files": {"like": "review", "without": ["a"], "with": [{**ROW, "path": "c"}]},
            }
        },
        "review": [{**ROW, "path": "a"}, {**ROW, "path": "b", "source": "old name", "delta": "0f", "stacked": True}],
    }
)


def test_format_1():
    read = pins.parse(FORMAT_1)
    assert read.start == (A, 1.5) and read.waiver is None and read.runs == {"tests": pins.Run("pytest -q", "", 0, {})}
    assert read.review == {"app.py": pins.Pin(Entry("100755", B), Entry("100644", A), "d")}
    assert read.waived is None and pins.parse(pins.dump(read)) == read


def test_format_2():
    read, new = pins.parse(FORMAT_2), pins.Pin(Entry("100644", B), None, None)
    assert read.review == {"a": new, "b": new._replace(source="old name", delta=15, stacked=True)}
    assert read.runs["tests"].files == {"b": read.review["b"], "c": new}
    assert read.seen == {"Stage B model": ("vendor/alpha-2",)} and read.waived == ("review-stale",)
    assert pins.parse(pins.dump(read)) == read


ENTRIES = st.sampled_from([None, Entry("100644", A), Entry("120000", B)])
PATHS = st.sampled_from(["a", "like", "-", "stacked", "a b", " c ", "d\ne", "\udcff"])
PINS = st.builds(
    pins.Pin, ENTRIES, ENTRIES, st.sampled_from([None, "d"]), st.none() | PATHS, st.none() | st.just(0), st.booleans()
)
SETS = st.dictionaries(PATHS, PINS)


@given(st.none() | SETS, SETS, SETS, SETS)
def test_what_is_written_is_read_back(review, more, other, tried):
    runs = {"a": {**(review or {}), **more}, "b": other, "c": dict([*other.items()][1:])}
    stored = pins.Pins(review=review, runs={gate: pins.Run("true", "", 0, files) for gate, files in runs.items()})
    assert pins.parse(pins.dump(stored._replace(tried=tried))) == stored._replace(tried=tried)


def test_a_list_of_strings_is_on_one_line_if_it_fits():
    stored = pins.Pins(commits=("a,", 'b"'), includes=("c" * 40, "d" * 40), found=pins.FoundPlan("plan.md", True))
    assert pins.parse(pins.dump(stored)) == stored
    assert '  "commits": ["a,", "b\\""],\n  "includes": [\n' in pins.dump(stored)


def many(count, blob=B):
    return {
        f"src/{n}.py": pins.Pin(Entry("100644", blob), Entry("100644", A), "d", None, n, n == 3) for n in range(count)
    }


def test_sets_that_saw_the_same_files_are_stored_once():
    review, almost = many(500), {**many(499), "new.py": pins.Pin(None, Entry("100644", A), None)}
    runs = {gate: pins.Run("true", "", 0, files) for gate, files in (("a", review), ("b", almost), ("c", review))}
    stored = pins.Pins(review=review, runs=runs, includes=("other",))
    assert pins.parse(pins.dump(stored)) == stored
    assert len(pins.dump(stored)) < 1.01 * len(pins.dump(pins.Pins(review=review)))


def test_a_run_has_not_seen_what_a_merge_puts_in_the_set_that_it_refers_to():
    written = pins.dump(pins.Pins(review=many(3), runs={"tests": pins.Run("true", "", 0, many(3))}))
    assert pins.parse(written.replace(B, A, 1)).runs["tests"].files == {}


def test_no_row_looks_like_a_secret_whatever_its_file_is_called():
    pin = pins.Pin(Entry("100644", "7d4290a117a4ddcc11daae7ea675841033830c8f"), None, None)
    names = ("bin/token", "api_key", "docs/password")
    stored = pins.Pins(review=dict.fromkeys(names, pin))
    assert not secrets.find(pins.dump(stored))


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(pins.NewerFormat, match="format 4"):
        pins.parse(FORMAT_1.replace('"format": 1', '"format": 4'))


DAMAGED = [
    "",
    "[]",
    "[" * 100_000,
    FORMAT_1.replace(B, "--output=x"),
    FORMAT_1[:150],
    FORMAT_1.replace('"exit"', '"e"'),
]


@pytest.mark.parametrize(
    "text", [*DAMAGED, '{"format": 3, "review": {"a": "100644"}}', '{"format": 3, "review": []}'], ids=len
)
def test_damage_is_an_error(text):
    with pytest.raises(LedgergateError, match="damaged"):
        pins.parse(text)
