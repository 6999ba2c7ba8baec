"""Changing JSON in place."""

import json
import random
import re

import pytest

from ledgergate.install import json_text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}", '{\n  "b": [\n    1\n  ]\n}'),
        ("// Ours\n", '// Ours\n{\n  "b": [\n    1\n  ]\n}\n'),
        ('{"a": "//"}', '{"a": "//", "b": [1]}'),
        ('{\r\n\t"a": 1.0 // one\r\n}', '{\r\n\t"a": 1.0, // one\r\n\t"b": [\r\n\t\t1\r\n\t]\r\n}'),
        ('{\n  "b": [], "b": [ /* none */ ]\n}', '{\n  "b": [], "b": [ /* none */\n    1\n  ]\n}'),
    ],
)
def test_an_addition_is_laid_out_as_its_neighbours_are(before, after):
    assert json_text.rewritten(before, {**json_text.load(before, True), "b": [1]}) == after


def value(chance, depth=0):
    kind = chance.randrange(2 if depth > 2 else 5)
    if kind < 2:
        return chance.choice([2, None, "// x", '"/*', "é,]"])
    items = [value(chance, depth + 1) for _ in range(chance.randrange(4))]
    return items if kind == 2 else dict(zip(chance.sample("abcd", 4), items, strict=False))


def test_any_change_gives_the_value_and_keeps_the_comments_of_the_top_level():
    chance = random.Random(7)
    for _ in range(500):
        old, new = ({key: value(chance) for key in chance.sample("abcd", chance.randrange(4))} for _ in range(2))
        lines = json.dumps(old, indent=2).split("\n")
        source = "\n".join(
            line + chance.choice(["", "", f" // <{n}>,", f" /* <{n}> */"]) for n, line in enumerate(lines)
        )
        changed = json_text.rewritten(source, new)
        assert json_text.load(changed, True) == new
        assert set(re.findall(r"(?m)^(?:[{}]|  [^ ].*[^[{]) /[/*] (<\d+>)", source)) <= set(
            re.findall(r"<\d+>", changed)
        )
