"""`init`: read the project, write its config, install, and say what was chosen."""

import argparse
import os
import shlex
import sys
from collections import defaultdict
from typing import Any

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands, gate_name, text
from ledgergate.install import agents, setup
from ledgergate.install.harnesses import HARNESSES
from ledgergate.install.project import adoption, draft, harnesses, reviewers
from ledgergate.install.project.survey import Choice, Survey
from ledgergate.repo import config, declared
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.report import terminal

_FINISH = 'ledgergate finish --lesson "..."'
_COLUMN = 17


def register(commands: Commands) -> None:
    init = commands.add(
        "init",
        run,
        f"read the project, add what {config.NAME} lacks, and install the hooks",
        "ledgergate init",
        'ledgergate init --check "types=mypy src" --reviewer codex --agent claude',
        place=False,
    )
    repeated: dict[str, Any] = {"action": "append", "default": []}
    init.add_argument(
        "--check", metavar="NAME=COMMAND", type=_check, help="add or replace this check; may be repeated", **repeated
    )
    init.add_argument(
        "--reviewer",
        metavar="R",
        type=_reviewer,
        help=f"{', '.join(declared.PROGRAMS)}, {declared.PERSON}, or else a command; may be repeated",
        **repeated,
    )
    init.add_argument("--agent", choices=HARNESSES, help="hook into this harness; may be repeated", **repeated)


def _check(typed: str) -> tuple[str, str]:
    name, equals, command = typed.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError('expected NAME=COMMAND, such as "tests=pytest -q"')
    try:
        [check] = declared.checks({gate_name(name): _command(command)}, defaultdict(int)).values()
    except LedgergateError as error:
        raise argparse.ArgumentTypeError(error.message) from None
    return name, check.run


def _reviewer(typed: str) -> Any:
    try:
        entry = reviewers.from_flag(_command(typed))
        reviewers.as_declared(entry)
    except LedgergateError as error:
        raise argparse.ArgumentTypeError(f"{typed!r}: {error.message}") from None
    return entry


def _command(typed: str) -> str:
    if text(typed).strip() in ("COMMAND", "NAME_OR_COMMAND", "..."):
        raise argparse.ArgumentTypeError(f"{typed!r} is a placeholder; put the real command in its place")
    if any("\ud800" <= letter <= "\udfff" for letter in typed):
        raise argparse.ArgumentTypeError("it has bytes that are not text in this locale")
    return typed


def run(args: argparse.Namespace) -> int:
    repo = Repository(os.getcwd())
    if repo.bare:
        raise LedgergateError("this repository has no working tree", fix="ledgergate install --server")
    if len({name.lower() for name, _ in args.check}) < len(set(args.check)):
        raise LedgergateError("two --check options have the same name", fix="give each a name of its own")
    # All is read before anything is written, so that a broken file leaves the project as it was.
    survey = Survey(repo, adoption.is_adopted(repo))
    drafted = draft.Draft(survey, dict(args.check), args.reviewer)
    hooked = harnesses.find(survey, args.agent)
    how, changed = setup.in_clone(repo, None, hooked.value)
    changed = [config.NAME, *changed] if drafted.save() else changed
    for topic, choice in {**drafted.choices, "agents": hooked}.items():
        _show(topic, choice)
    shared = [path for path in changed if not (path.startswith(".git/") or os.path.isabs(path))]
    context.say("", f"The hooks are installed {how}.", *(f"  wrote {path}" for path in shared))
    for line in agents.outdated_skills(repo.root):
        context.say(line)
    _suggest_next(survey)
    return 0


def _show(topic: str, choice: Choice) -> None:
    paint = terminal.painter(sys.stdout)
    for at, line in enumerate(choice.reason.split("\n")):
        print(paint("bold", f"{'' if at else topic:<{_COLUMN}}") + terminal.printable(line))
    for line in choice.advice:
        print(" " * _COLUMN + paint("dim", terminal.printable(line)))


def _suggest_next(survey: Survey) -> None:
    repo = survey.repo
    if survey.is_ignored(config.NAME) and not repo.index.entry(config.NAME):
        context.say(f"Git ignores {config.NAME}. Take it out of .gitignore, or the team and CI won't have it.")
    if not (waiting := adoption.uncommitted(repo)):
        context.suggest(_FINISH, "Nothing needs a commit. At the end of each piece of work")
    elif adoption.needs_a_session(repo):
        context.say("This change needs a session too. The old checks and reviewers hold until it has landed.")
        context.suggest(_FINISH)
    else:
        paths = shlex.join(os.path.relpath(os.path.join(repo.root, path)) for path in waiting)
        context.suggest(f'git add {paths} && git commit -m "chore: require checks and a review"')
        context.suggest(_FINISH, "Then, at the end of each piece of work")
