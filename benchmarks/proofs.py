"""A project whose suite takes a given time, and one whose suite has very many tests."""

import itertools
import json
from pathlib import Path

import scenes
from timing import Job

_PYTEST = 'PYTHONPATH=. python -m pytest -q --junitxml="$LEDGERGATE_JUNIT"'
_TEST = (
    "import time\nfrom shop import price\n\ndef test_{0}():\n    time.sleep({1})\n    assert price.total({0}) >= 0\n"
)
_WRITER = """import os
with open(os.environ["LEDGERGATE_JUNIT"], "w") as out:
    out.write("<testsuite>")
    for n in range(int(open("tests/count").read())):
        out.write(f'<testcase classname="f{n // 50}" name="test_{n}"><system-out>{"out " * 99}</system-out></testcase>')
    out.write("</testsuite>")
"""


def _project(root: Path, name: str, run: str, files: dict[str, str]) -> Path:
    for path, text in {**files, ".gitignore": "__pycache__\n"}.items():
        (root / name / path).parent.mkdir(parents=True, exist_ok=True)
        (root / name / path).write_text(text)
    config = json.loads(scenes.POLICY) | {"checks": {"tests": {"run": run, "tests": ["tests/"]}}}
    return scenes.published(root, name, config=json.dumps(config))


def _finishing(repo: Path, edit: str) -> Job:
    """`finish` of a change that is new each time. `{0}` in the edit is a number."""
    numbers = itertools.count()
    undo = "git reset -q --hard && git clean -qfd && rm -f .git/ledgergate/state.json"
    return Job(
        repo, scenes.FINISH_UNDER_POLICY, prepare=lambda: scenes.sh(repo, f"{undo}; {edit.format(next(numbers))}")
    )


def slow(root: Path, seconds: float, tests: int = 20) -> dict[str, Job]:
    files = {f"tests/test_{number}.py": _TEST.format(number, seconds / tests) for number in range(tests)}
    repo = _project(root, "slow", _PYTEST, {**files, "shop/price.py": "def total(count):\n    return count * 10\n"})
    code = "echo 'RATE = {0}' >> shop/price.py"
    return {
        "suite": Job(repo, ["env", f"LEDGERGATE_JUNIT={root}/junit.xml", "sh", "-c", _PYTEST]),
        "code": _finishing(repo, code),
        "proved": _finishing(repo, f"{code}; echo 'def test_rate(): price.RATE' >> tests/test_0.py"),
        "unproved": _finishing(repo, f"{code}; echo 'def test_more(): price.total(1)' >> tests/test_0.py"),
    }


def large(root: Path, count: int) -> Job:
    """Half of the tests are lost."""
    repo = _project(root, f"results-{count}", "python write.py", {"write.py": _WRITER, "tests/count": str(count)})
    return _finishing(repo, f"echo {count // 2} > tests/count; echo {{0}} > notes.txt")
