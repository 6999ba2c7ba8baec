"""`init`: read the project, write its config, install, and say what was chosen."""

import argparse
import os
import shlex
import sys
from collections import defaultdict
from typing import Any

from ..install import agents, setup
from ..install.harnesses import HARNESSES
from ..install.project import adoption, checks, draft, folding, harnesses, ignoring, reviewers
from ..install.project.survey import Choice, Survey
from ..repo import config, declared
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..report import terminal
from ..rules.catalog import RULES
from . import context, install
from .arguments import Commands, gate_name, text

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
    # The config and the options are read before anything is written, so that a fault there changes nothing.
    survey = Survey(repo, adoption.is_adopted(repo))
    drafted = draft.ConfigDraft(survey, dict(args.check), args.reviewer)
    hooked = harnesses.find(survey, args.agent)
    hooks_of_agents = agents.own_files(repo.root, hooked.value)
    private = [path for path in hooks_of_agents if _is_private(survey, path)]
    output = [] if drafted.choices["checks"] is draft.KEPT else list(checks.output(survey))
    installed = setup.in_clone(repo, hooked.value)
    written = [config.NAME, *installed.shared] if drafted.save() else installed.shared
    own = config.load(repo.working, RULES)
    folded = folding.settle(survey, drafted.ledgers)
    written = [*written, folding.NAME] if folded.value else written
    shared = [path for path in dict.fromkeys([config.NAME, *written, *hooks_of_agents]) if path not in private]
    ignored = ignoring.settle(survey, shared, drafted.ledgers if own.require_session else None, output)
    told = (f"Git ignores {path}, which has settings of yours. To share it: git add -f {path}" for path in private)
    ignored = ignored._replace(advice=[*ignored.advice, *told])
    for topic, choice in {**drafted.choices, "agents": hooked, ignoring.NAME: ignored, folding.NAME: folded}.items():
        _show(topic, choice)
    context.say("")
    install.tell(installed, [*written, *([ignoring.NAME] if ignored.value else [])])
    if not own.checks:
        context.say("No check is set, so nothing runs your tests. See `checks` above.")
    _suggest_next(survey)
    return 0


def _is_private(survey: Survey, path: str) -> bool:
    """Whether git ignores a harness's file that the user wrote. It may hold keys, so that is left as it is."""
    is_untracked = survey.is_on_disk(path) and not survey.repo.index.entry(path)
    return is_untracked and not path.endswith("/SKILL.md") and survey.is_ignored(path)


def _show(topic: str, choice: Choice) -> None:
    paint = terminal.painter(sys.stdout)
    for at, line in enumerate(choice.reason.split("\n")):
        print(paint("bold", f"{'' if at else topic:<{_COLUMN}}") + terminal.printable(line))
    for line in choice.advice:
        print(" " * _COLUMN + paint("dim", terminal.printable(line)))


def _suggest_next(survey: Survey) -> None:
    repo = survey.repo
    if not (waiting := adoption.uncommitted(repo)):
        context.suggest(_FINISH, "Nothing needs a commit. At the end of each piece of work")
    elif adoption.needs_a_session(repo):
        context.say("This change needs a session too. The old checks and reviewers hold until it has landed.")
        context.suggest(_FINISH)
    else:
        paths = shlex.join(os.path.relpath(os.path.join(repo.root, path)) for path in waiting)
        context.suggest(f'git add {paths} && git commit -m "chore: require checks and a review"')
        context.suggest(_FINISH, "Then, at the end of each piece of work")
