"""`demo`: the whole job once, with real git and real hooks, in a folder that is thrown away."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from ..adapters import example
from ..repo.errors import LedgergateError
from ..report import program, terminal
from .arguments import Commands

_CONFIG = """checks:
  tests: {run: python3 run_tests.py, tests: [tests/]}
reviewers:
  - {command: python3 review.py, model: demo/small-reviewer}
"""
_RUNNER = """import os, runpy, sys

rows = []
for name, test in runpy.run_path("tests/test_export.py").items():
    if name.startswith("test_"):
        try:
            test()
            rows.append(f'<testcase classname="test_export" name="{name}"/>')
        except AssertionError:
            rows.append(f'<testcase classname="test_export" name="{name}"><failure/></testcase>')
            print(name, "failed")
with open(os.environ["LEDGERGATE_JUNIT"], "w") as results:
    results.write(f"<testsuite>{''.join(rows)}</testsuite>")
sys.exit("<failure/>" in "".join(rows))
"""
_REVIEWER = """import json, sys

def rule(question):
    if question["id"].startswith("T"):
        return {"id": question["id"], "ruling": "unmet", "because": "The goal asks for CSV, and not for semicolons."}
    return {"id": question["id"], "ruling": "met", "because": "test_a_comma_survives shows it."}

rulings = list(map(rule, json.load(sys.stdin)["questions"]))
print(json.dumps({"verdict": "ship", "summary": "Read the change.", "findings": [], "rulings": rulings}))
"""
_TESTS, _CODE = "tests/test_export.py", "export.py"
_OLD_TEST = """import export

def test_fields_are_joined():
    assert export.row(["1", "tea"]) == "1,tea"
"""
_NEW_TEST = """
def test_a_comma_survives():
    assert '"tea, green"' in export.row(["1", "tea, green"])
"""
_UNQUOTED = """def row(fields):
    return ",".join(fields)
"""
_MENDED = """def row(fields):
    return ",".join(f'"{field}"' if "," in field else field for field in fields)
"""
_BROKEN = _MENDED.replace('",".join', '";".join')
_FINISH = "ledgergate finish --lesson 'Quote a field that has a comma, and keep the separator.'"


def register(commands: Commands) -> None:
    commands.add("demo", run, "watch the gates work in a scratch repository", "ledgergate demo", place=False)


class _Stage:
    def __init__(self, folder: Path):
        self.clone = folder / "shop"
        self._paint = terminal.painter(sys.stdout)
        dropped = ("GIT_", "LEDGERGATE_", "PRE_COMMIT", "PREK_", "SKIP")
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
        own_folders = map(os.path.dirname, (program.command()[0], sys.executable))
        self._environment.update(
            GIT_CONFIG_GLOBAL=str(folder / "gitconfig"),
            GIT_CONFIG_NOSYSTEM="1",
            PRE_COMMIT_HOME=str(folder / "cache"),
            PATH=os.pathsep.join([*own_folders, os.environ.get("PATH", os.defpath)]),
            PYTHONDONTWRITEBYTECODE="1",
        )
        (folder / "gitconfig").write_text(
            "[user]\nname = demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n"
        )
        self.clone.mkdir()

    def tell(self, words: str) -> None:
        print(f"\n{self._paint('bold', f'# {words}')}", flush=True)

    def run(self, line: str, refused: bool = False, shown: bool = True, given: str = "") -> str:
        name, *arguments = shlex.split(line)
        command = program.command() if name == "ledgergate" else [name]
        done = subprocess.run(
            [*command, *arguments],
            cwd=self.clone,
            env=self._environment,
            input=given.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output = done.stdout.decode(errors="replace")
        if shown:
            print(f"{self._paint('cyan', f'$ {line}')}\n{output}", end="", flush=True)
        if bool(done.returncode) != refused:
            raise LedgergateError(f"the demo expected `{line}` to {'be refused' if refused else 'pass'}\n{output}")
        return output

    def write(self, name: str, content: str) -> None:
        (self.clone / name).parent.mkdir(parents=True, exist_ok=True)
        (self.clone / name).write_text(content)


def run(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="ledgergate-demo-") as folder:
        stage = _Stage(Path(folder))
        for line in ("git init -q --bare ../remote.git", "git init -q", "git remote add origin ../remote.git"):
            stage.run(line, shown=False)
        stage.tell("A new repository with a plan, a test, and a small script as its reviewer. No model is called.")
        files = {_CODE: _UNQUOTED, _TESTS: _OLD_TEST, "run_tests.py": _RUNNER, "review.py": _REVIEWER}
        for name, content in {example.PATH: example.PLAN, **files}.items():
            stage.write(name, content)
        stage.write(".ledgergate.yaml", _CONFIG)
        stage.run("cat .ledgergate.yaml")
        stage.run("ledgergate install")
        for line in ("git add -A", "git commit -m 'Add the plan'", "git push -u origin main"):
            stage.run(line, shown=False)
        stage.run(f"ledgergate start 'CSV export' --plan {example.PATH}")

        stage.tell("The agent writes the code and a test, and says it is done. The commit is refused.")
        stage.write(_CODE, _BROKEN)
        stage.write(_TESTS, _OLD_TEST + _NEW_TEST)
        stage.write(example.PATH, example.PLAN.replace("[ ]", "[x]"))
        stage.run("git add -A", shown=False)
        stage.run("git commit -m 'Export orders as CSV'", refused=True)

        stage.tell("It can't type its own verdict.")
        stage.run("ledgergate review ship", refused=True)

        stage.tell("`finish` runs the declared check, and an old test fails.")
        stage.run(_FINISH, refused=True)

        stage.tell("The agent bends that test to fit its code. The check passes, and the proof tells the reviewer.")
        stage.write(_TESTS, _OLD_TEST.replace("1,tea", "1;tea") + _NEW_TEST)
        stage.run(f"git diff -U0 {_TESTS}")
        stage.run(_FINISH, refused=True)

        stage.tell("With the test put back and the code mended, the session closes, and git accepts the work.")
        stage.write(_TESTS, _OLD_TEST + _NEW_TEST)
        stage.write(_CODE, _MENDED)
        stage.run(_FINISH)
        stage.run("git add -A", shown=False)
        stage.run("git commit -q -m 'Export orders as CSV'")
        stage.run("git grep -h Progress: HEAD -- '*/plan.md'")
        stage.run("ledgergate report")
        stage.run("git push origin main")

        stage.tell(f"Later, another agent is about to edit {_CODE}. Its hook adds this to what it reads.")
        edit = json.dumps({"tool_name": "Edit", "tool_input": {"file_path": _CODE}})
        answer = stage.run("ledgergate hook agent guard claude", shown=False, given=edit)
        print(json.loads(answer)["hookSpecificOutput"]["additionalContext"], end="")
    return 0
