import json

import pytest

from ledgergate.ledger import pins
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


def test_format_1():
    read = pins.parse(FORMAT_1)
    assert read.start == (A, 1.5) and read.waiver is None and read.runs == {"tests": pins.Run("pytest -q", "", 0, {})}
    assert read.review == {"app.py": pins.Pin(Entry("100755", B), Entry("100644", A), "d")}
    assert json.loads(pins.dump(read)) == json.loads(FORMAT_1)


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
    assert '"format": 2' in pins.dump(stored)


@pytest.mark.parametrize("files", [many(5), many(500, A)], ids=["few", "unlike"])
def test_pins_that_share_nothing_are_format_1(files):
    stored = pins.Pins(review=many(len(files)), runs={"a": pins.Run("true", "", 0, files)})
    assert '"format": 1' in pins.dump(stored) and pins.parse(pins.dump(stored)) == stored


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(pins.NewerFormat, match="format 3"):
        pins.parse(FORMAT_1.replace('"format": 1', '"format": 3'))


@pytest.mark.parametrize("text", ["", "[]", "[" * 100_000, FORMAT_1.replace(B, "--output=x"), FORMAT_1[:150]], ids=len)
def test_damage_is_an_error(text):
    with pytest.raises(LedgergateError, match="damaged"):
        pins.parse(text)
