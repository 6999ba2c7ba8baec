"""`install`, `uninstall` and `doctor`."""

import argparse
import os
import shlex
import sys

from ..install import agent_doctor, agents, calls, doctor, pre_commit, scripts, setup, yaml_text
from ..install.harnesses import HARNESSES, conditions
from ..install.journal import Journal
from ..repo import config, settings
from ..repo.errors import LedgergateError
from ..repo.git import Git
from ..repo.repository import NotARepository, Repository
from ..report import advice, terminal
from ..report.gap import unseen_base
from ..rules.catalog import RULES
from ..sessions.workspace import Workspace
from . import context
from .arguments import Commands


def register(commands: Commands) -> None:
    install = commands.add(
        "install",
        run_install,
        "install the three hooks beside those that are there",
        "ledgergate install --checkpoints build --agent claude",
        "ledgergate install --server",
        place=False,
    )
    install.add_argument(
        "--checkpoints", choices=config.CHOICES["checkpoints"], help=f"write this setting to {config.NAME}"
    )
    install.add_argument(
        "--agent",
        action="append",
        default=[],
        choices=HARNESSES,
        help="also hook into this harness; may be repeated",
    )
    install.add_argument("--server", action="store_true", help="in a bare repository: install the pre-receive hook")
    commands.add(
        "uninstall",
        run_uninstall,
        "take out all that install put in; ledgers stay",
        "ledgergate uninstall",
        place=False,
    )
    commands.add(
        "doctor",
        run_doctor,
        "say whether each hook will really run; exits 1 if one won't",
        "ledgergate doctor",
        place=False,
    )


def _repository() -> Repository:
    """Open the repository here. Under `safe.bareRepository`, name a bare one to git unless it lies in another."""
    try:
        return Repository(os.getcwd())
    except NotARepository as error:
        if "safe.bareRepository" not in error.message:
            raise
        if Git(os.path.dirname(os.getcwd())).maybe("rev-parse", "--git-dir"):
            raise NotARepository(error.message, fix="if you trust it, run this with GIT_DIR=. before it") from None
    os.environ["GIT_DIR"] = os.getcwd()
    return Repository(os.getcwd())


def run_install(args: argparse.Namespace) -> int:
    repo = _repository()
    if args.server and (args.agent or args.checkpoints):
        raise LedgergateError("--server takes no other option")
    if args.server:
        context.say("The pre-receive hook is installed.", *(f"  wrote {path}" for path in setup.on_server(repo)))
        return 0
    own = config.load(repo.working, RULES)
    installed = setup.in_clone(repo, args.agent)
    if args.checkpoints and (args.checkpoints != own.checkpoints or not repo.working.mode(config.NAME)):
        installed.changed.append(_set_checkpoints(repo, args.checkpoints))
    tell(installed, installed.changed)
    context.say(*conditions(args.agent))
    for name in args.agent:
        if agent_doctor.is_ignored(repo, name):
            context.suggest(f"git add -f :/{HARNESSES[name].file}", "Git ignores that harness's hooks. To share them")
    if installed.shared:
        context.say("Commit the files outside .git, so that the team has them too.")
    return 2 if installed.problems else 0


def _set_checkpoints(repo: Repository, value: str) -> str:
    """Write the setting, unrecorded: it is the user's own from here on, so `uninstall` leaves it."""
    journal, path = Journal(repo), os.path.join(repo.root, config.NAME)
    journal.replace(path, journal.edited(path, lambda old: yaml_text.put(old, ["checkpoints"], value)))
    return config.NAME


def tell(installed: setup.Installed, written: list[str]) -> None:
    context.say(f"The hooks are installed {installed.how}.", *(f"  wrote {path}" for path in written))
    for problem in installed.problems:
        step = problem.fix or "correct it, and run this again"
        context.complain(f"{problem}; our hooks are in this clone alone, and may be overwritten, until you {step}")
    if gap := doctor.gap(Repository(os.getcwd())):  # Git's config has changed since it was read.
        context.say(gap.line())


def run_uninstall(args: argparse.Namespace) -> int:
    changed = setup.remove(_repository())
    repo = Repository(os.getcwd())
    context.say(
        "Uninstalled." if changed else "Nothing was installed.", *(f"  restored or removed {path}" for path in changed)
    )
    if changed and not repo.bare:
        context.say("If `git status` shows any of these, a commit of that takes the hooks away from the whole team.")
    for path in (os.path.relpath(pre_commit.config_path(repo), repo.root), *agents.own_files(repo.root, HARNESSES)):
        if "ledgergate" in scripts.read(os.path.join(repo.root, path)):
            context.say(f"{path} has lines of yours or of another release, and was left. Take ledgergate out by hand.")
    folder = settings.hooks_folder(repo)
    if stages := [stage for stage in calls.HOOKS if pre_commit.lacks_config(repo, folder, stage)]:
        command = shlex.join(["pre-commit", "uninstall", *(f"--hook-type={stage}" for stage in stages)])
        context.suggest(command, "pre-commit's own scripts fail with no config. To remove them")
    if changed and not all(health.runs for health in doctor.examine_large_files(repo)):
        context.suggest("git lfs install", "Git LFS now needs a pre-push hook of its own")
    return 0


def run_doctor(args: argparse.Namespace) -> int:
    repo, paint = _repository(), terminal.painter(sys.stdout)
    results = [
        *doctor.examine(repo),
        *doctor.examine_around(repo),
        *agent_doctor.examine(repo),
    ]
    for hook, runs, message, fix in results:
        label = paint("red", "will not run:") + " " if not runs else ""
        print(f"{paint('bold', f'{hook:<12}')} {label}{terminal.printable(message)}")
        if fix:
            context.suggest(fix, "  fix")
    config.load(repo.tree(repo.head) if repo.bare else repo.working, RULES)
    unseen = None
    if not repo.bare:
        unseen = unseen_base(workspace := Workspace(repo, staged=False))
        base = ", ".join(f"{branch.remote}/{branch.name}" for branch in workspace.base.branches)
        context.say(f"{'base':<12} {unseen or base or 'no remote has one yet'}")
        for line in (*advice.exempt_lock_files(workspace), *advice.unread_values(workspace)):
            context.say(f"{'note':<12} {line}")
    return int(bool(unseen) or not all(health.runs for health in results))
