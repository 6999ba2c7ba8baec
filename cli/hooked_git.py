"""`git`: a commit, a merge or a push that meets the gates, in a shell that turns git's hooks off."""

import argparse
import os
import subprocess
import sys

from ..install import doctor
from ..repo import settings
from ..repo.repository import Repository
from .arguments import Commands


def register(commands: Commands) -> None:
    git = commands.add(
        "git",
        run,
        "run git with this clone's hooks, in a shell that turns them off as Gemini's does",
        'ledgergate git commit -m "Export orders as CSV"',
        "ledgergate git push origin HEAD",
        place=False,
    )
    git.add_argument("action", choices=settings.GATED_COMMANDS, help="git's command")
    git.add_argument("arguments", nargs=argparse.REMAINDER, help="its arguments")


def run(args: argparse.Namespace) -> int:
    """Run git with the hooks on. In a repository with none of ours they stay off: nobody has asked for them."""
    repo = Repository(os.getcwd())
    if gap := doctor.gap(repo, are_turned_off=False):
        print(f"ledgergate: {gap.line()}", file=sys.stderr)
    variables = settings.with_hooks_on(repo) if doctor.has_any(repo) else {}
    words = args.words[args.words.index("git") :]  # argparse drops a `--`.
    return subprocess.run(words, env={**os.environ, **variables}).returncode
