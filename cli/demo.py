"""`demo`: the whole job once, with real git and real hooks, in a folder that is thrown away."""

import argparse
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
  tests: python3 test_export.py
reviewers:
  - {command: python3 review.py, model: demo/small-reviewer}
"""
_TEST = """import csv, sys
import export

if (found := next(csv.reader([export.row(["1", "tea"])]))) != ["1", "tea"]:
    sys.exit(f"expected two fields, and read {found}")
"""
_REVIEWER = """import json, re, sys

diff = json.load(sys.stdin)["diff"]
finding = {"priority": 1, "title": "Fields are not quoted", "body": "A comma in a field splits it in two.",
           "path": "export.py", "line": 2}
findings = [finding] if re.search(r"(?m)^[+].*join[(]fields[)]", diff) else []
print(json.dumps({"verdict": "block" if findings else "ship", "summary": "Read export.py.", "findings": findings}))
"""
_BROKEN = """def row(fields):
    return ";".join(fields)
"""
_UNQUOTED = _BROKEN.replace(";", ",")
_MENDED = """def row(fields):
    return ",".join(f'"{field}"' for field in fields)
"""
_FINISH = "ledgergate finish --lesson 'Quote every field, not only those with commas.'"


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

    def run(self, line: str, refused: bool = False, shown: bool = True) -> None:
        name, *arguments = shlex.split(line)
        command = program.command() if name == "ledgergate" else [name]
        done = subprocess.run(
            [*command, *arguments],
            cwd=self.clone,
            env=self._environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output = done.stdout.decode(errors="replace")
        if shown:
            print(f"{self._paint('cyan', f'$ {line}')}\n{output}", end="", flush=True)
        if bool(done.returncode) != refused:
            raise LedgergateError(f"the demo expected `{line}` to {'be refused' if refused else 'pass'}\n{output}")

    def write(self, name: str, content: str) -> None:
        (self.clone / name).parent.mkdir(parents=True, exist_ok=True)
        (self.clone / name).write_text(content)


def run(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="ledgergate-demo-") as folder:
        stage = _Stage(Path(folder))
        for line in ("git init -q --bare ../remote.git", "git init -q", "git remote add origin ../remote.git"):
            stage.run(line, shown=False)
        stage.tell("A new repository with a plan, a test, and a small script as its reviewer. No model is called.")
        for name, content in {example.PATH: example.PLAN, "test_export.py": _TEST, "review.py": _REVIEWER}.items():
            stage.write(name, content)
        stage.write(".ledgergate.yaml", _CONFIG)
        stage.run("cat .ledgergate.yaml")
        stage.run("ledgergate install")
        for line in ("git add -A", "git commit -m 'Add the plan'", "git push -u origin main"):
            stage.run(line, shown=False)
        stage.run(f"ledgergate start 'CSV export' --plan {example.PATH}")

        stage.tell("The agent writes the code, ticks the task and says it is done. The commit is refused.")
        stage.write("export.py", _BROKEN)
        stage.write(example.PATH, example.PLAN.replace("[ ]", "[x]"))
        stage.run("git add -A", shown=False)
        stage.run("git commit -m 'Export orders as CSV'", refused=True)

        stage.tell("It can't type its own verdict.")
        stage.run("ledgergate review ship", refused=True)

        stage.tell("`finish` runs the declared check, which fails.")
        stage.run(_FINISH, refused=True)

        stage.tell("With that mended the check passes, and the reviewer blocks.")
        stage.write("export.py", _UNQUOTED)
        stage.run(_FINISH, refused=True)

        stage.tell("With the finding mended too, the session closes, and the commit and the push are accepted.")
        stage.write("export.py", _MENDED)
        stage.run(_FINISH)
        stage.run("git add -A", shown=False)
        stage.run("git commit -q -m 'Export orders as CSV'")
        stage.run("git grep -h Progress: HEAD -- '*/plan.md'")
        stage.run("git push origin main")
    return 0
