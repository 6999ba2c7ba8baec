import pytest

from ledgergate.repo import config
from ledgergate.repo.declared import Check, Reviewer
from ledgergate.repo.errors import LedgergateError
from samples import Files


def load(text):
    return config.load(Files({config.NAME: text}), ())


def test_each_form_is_read():
    read = load(
        "formatters: ruff format .\nchecks:\n  Tests: pytest -q\n  types: {run: mypy src, paths: ./src/}\n"
        "reviewers:\n  - Codex\n  - {use: claude, model: m-1, timeout: 2m}\n  - {command: ./review}\n  - person\n"
    )
    assert read.formatters == ("ruff format .",)
    assert read.checks == {"tests": Check("pytest -q"), "types": Check("mypy src", ("src",))}
    programs = (Reviewer("codex"), Reviewer("claude", model="m-1", timeout=120))
    assert read.reviewers == (*programs, Reviewer("command", "./review"), Reviewer("person"))


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("checks:\n  - pytest\n", 1, "mapping of names"),
        ("checks:\n  unit tests: pytest\n", 2, "one word"),
        ("checks:\n  tests: a\n  Tests: b\n", 3, "name of its own"),
        ("checks:\n  tests:\n", 2, "must be a command"),
        ("checks:\n  tests:\n    run: a\n    path: b\n", 4, "did you mean 'paths'"),
        ("checks:\n  tests:\n    run: a\n    paths: []\n", 4, "paths must be"),
        ("checks:\n  tests: {run: a, paths: ['*.{js,ts}']}\n", 2, "paths must be"),
        ("formatters:\n  - black .\n  - sed s/a: b/c/\n", 3, "put it in quotes"),
        ("checks:\n  tests: pytest\xa0-q\n", 2, "no-break space"),
        ("checks:\n  tests: pytest -k “not slow”\n", 2, "curly quote"),
        ("reviewers:\n  - codex\n  - copilot\n", 3, "unknown reviewer"),
        ("reviewers:\n  - {use: pi, modle: a}\n  - {use: pi, modle: b}\n", 2, "did you mean 'model'"),
        ("reviewers:\n  - {use: pi, command: a}\n", 2, "either"),
        ("reviewers:\n  - use: pi\n    timeout: 0\n", 3, "number of seconds"),
        ("reviewers:\n  - {use: pi, model: --tools=bash}\n", 2, "must be a name"),
    ],
)
def test_a_fault_is_named_with_its_line(text, line, words):
    with pytest.raises(LedgergateError, match=words) as raised:
        load(text)
    assert (raised.value.path, raised.value.line) == (config.NAME, line)


@pytest.mark.parametrize("wrong", ["checks:\xa0\n  tests: a", "\xa0\xa0tests: a", "waivers:\xa0false"])
def test_a_no_break_space_that_spoils_the_yaml_is_named(wrong):
    with pytest.raises(LedgergateError) as raised:
        load(f"# Our\xa0policy\ntrailer: true\n{wrong}\n")
    assert "line 3 has a no-break space" in raised.value.fix


def test_a_command_may_quote_any_character():
    assert load("checks:\n  quotes: lint --ban '“\xa0”'\n").checks["quotes"].run == "lint --ban '“\xa0”'"


@pytest.mark.parametrize(
    ("pattern", "matching"),
    [
        ("*.py", "a.py src/b.py src/x/c.py"),
        ("src", "src/b.py src/x/c.py"),
        ("src/**/*.py", "src/b.py src/x/c.py"),
        ("Makefile", "srcs/Makefile"),
        ("src/x", "src/x/c.py"),
    ],
)
def test_paths(pattern, matching):
    assert " ".join(Check("", (pattern,)).among(["a.py", "src/b.py", "src/x/c.py", "srcs/Makefile"])) == matching


@pytest.mark.parametrize("pattern", ["src/*.py", "src/**.py", "*/*.py", "src*.py", "s*/*y"])
def test_a_wildcard_of_a_check_goes_on_into_the_folders_below(pattern):
    check = load(f"checks:\n  tests: {{run: pytest, paths: ['{pattern}']}}\n").checks["tests"]
    assert check.among(["a.py", "src/b.py", "src/x/c.py", "src/d.txt"]) == ("src/b.py", "src/x/c.py")
