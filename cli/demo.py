"""`demo`: the whole job once, with real git and real hooks, in a folder that is thrown away."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from ledgergate.adapters import example
from ledgergate.cli.arguments import Commands
from ledgergate.repo.errors import LedgergateError
from ledgergate.report import program, terminal

_CODE = """def row(fields):
    return ",".join(f'"{field}"' for field in fields)
"""


def register(commands: Commands) -> None:
    commands.add("demo", run, "watch the gates work in a scratch repository", "ledgergate demo", place=False)


class _Stage:
    def __init__(self, folder: Path):
        self.clone = folder / "shop"
        self._paint = terminal.painter(sys.stdout)
        dropped = ("GIT_", "LEDGERGATE_", "PRE_COMMIT", "PREK_", "SKIP")
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
        self._environment.update(
            GIT_CONFIG_GLOBAL=str(folder / "gitconfig"),
            GIT_CONFIG_NOSYSTEM="1",
            PRE_COMMIT_HOME=str(folder / "cache"),
            PATH=os.pathsep.join([os.path.dirname(program.command()[0]), os.environ.get("PATH", os.defpath)]),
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
        arguments = [sys.executable if word == "python" else word for word in arguments]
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
        stage.tell("A new repository, with a plan and a bare remote.")
        stage.write(example.PATH, example.PLAN)
        stage.run("ledgergate install")
        for line in ("git add -A", "git commit -m 'Add the plan'", "git push -u origin main"):
            stage.run(line, shown=False)
        stage.run(f"ledgergate start 'CSV export' --plan {example.PATH}")

        stage.tell("The agent writes the code, ticks the task and says it is done. The commit is refused.")
        stage.write("export.py", _CODE)
        stage.write(example.PATH, example.PLAN.replace("[ ]", "[x]"))
        stage.run("git add -A", shown=False)
        stage.run("git commit -m 'Export orders as CSV'", refused=True)

        stage.tell("A checkpoint is accepted, and plan.md is synced in that same commit.")
        stage.run("git commit -q -m 'wip: export orders as CSV'")
        stage.run("git grep -h Progress: HEAD -- '*/plan.md'")

        stage.tell("The push of unreviewed work to main is refused.")
        stage.run("git push -q origin main", refused=True)

        stage.tell("After a test run, a review and a lesson, the commit and the push are accepted.")
        stage.run("""ledgergate verify -- python -Bc 'import export; assert export.row(["a,b"]) != "a,b"'""")
        stage.run("ledgergate review ship")
        stage.run("ledgergate close --lesson 'Quote every field, not only those with commas.'")
        stage.run("git commit -q -m 'Export orders as CSV'")
        stage.run("git push origin main")
    return 0
