import pytest

from ledgergate.repo import config
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.snapshot import Folder


def load(box, text):
    box.write(config.NAME, text)
    return config.load(Folder(str(box.root)), []).exempt


@pytest.mark.parametrize(
    ("pattern", "is_found"),
    [
        ("Bump[bot]", True),
        ("7+bump[bot]@example.com", True),
        ("bump[bot] <7+bump[bot]@example.com>", True),
        ("*[bot]", True),
        ("bump", False),
        ("bump[b][b]ot]", False),
        ("bump?bot?", False),
    ],
)
def test_authors(box, pattern, is_found):
    exempt = load(box, f"exempt: {{authors: '{pattern}'}}\n")
    assert exempt.has_author("bump[bot]", "7+bump[bot]@example.com") == is_found
    assert not exempt.has_author("bumpt", "t@example.com")


@pytest.mark.parametrize(
    ("pattern", "matching"),
    [
        ("docs", "docs/a.md src/docs/b.py"),
        ("docs/", "docs/a.md"),
        ("/NEWS", "NEWS"),
        ("./NEWS", "NEWS"),
        ("NEWS", "NEWS src/NEWS"),
        ("**/NEWS", "NEWS src/NEWS"),
        ("*.md", "docs/a.md"),
    ],
)
def test_paths(box, pattern, matching):
    exempt = load(box, f"exempt:\n  paths: ['{pattern}']\n")
    assert " ".join(filter(exempt.has_path, ["docs/a.md", "src/docs/b.py", "NEWS", "src/NEWS", "NEWS.py"])) == matching


def test_empty_values_exempt_nothing(box):
    assert not load(box, "exempt:\n  authors: []\n  paths:\n  reverts: no\n")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("exempt: [NEWS]\n", 1, "must be a mapping"),
        ("exempt:\n  author: [a]\n", 2, "did you mean 'authors'"),
        ("exempt:\n  authors: [[a]]\n", 2, "authors must be"),
        ("exempt:\n  authors:\n    - “bump[bot]”\n", 2, "curly quotes"),
        ("exempt:\n  paths: [“*.lock”]\n", 2, "curly quotes"),
        ("exempt:\n  paths: ['!src']\n", 2, "paths must be"),
        ("exempt:\n  reverts: some\n", 2, "true or false"),
    ],
)
def test_a_fault_is_named_with_its_line(box, text, line, words):
    with pytest.raises(LedgergateError, match=words) as raised:
        load(box, text)
    assert raised.value.line == line
