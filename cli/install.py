"""`install`, `uninstall` and `doctor`."""

import argparse
import os
import shlex
import sys

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands
from ledgergate.install import advice, agent_doctor, agents, doctor, pre_commit, setup
from ledgergate.install.harnesses import HARNESSES
from ledgergate.repo import config
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.report import terminal
from ledgergate.rules.catalog import RULES
from ledgergate.sessions.workspace import Workspace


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


def run_install(args: argparse.Namespace) -> int:
    repo = Repository(os.getcwd())
    if args.server and (args.agent or args.checkpoints):
        raise LedgergateError("--server takes no other option")
    if args.server:
        changed, message = setup.on_server(repo), "The pre-receive hook is installed."
    else:
        config.load(repo.working, RULES)
        how, changed = setup.in_clone(repo, args.checkpoints, args.agent)
        message = f"The pre-commit, commit-msg and pre-push hooks are installed {how}."
    context.say(message, *(f"  wrote {path}" for path in changed))
    for line in () if args.server else agents.outdated_skills(repo.root):
        context.say(line)
    context.say(*agent_doctor.advice(args.agent, changed))
    for name in args.agent:
        if agent_doctor.is_ignored(repo, name):
            context.suggest(f"git add -f :/{HARNESSES[name].file}", "Git ignores that harness's hooks. To share them")
    if not args.server and any(not (path.startswith(".git/") or os.path.isabs(path)) for path in changed):
        context.say("Commit the files outside .git, so that the team has them too.")
    if gap := doctor.gap(Repository(os.getcwd())):  # Git's config has changed since `repo` read it.
        context.say(gap.line())
    return 0


def _is_shared(repo: Repository, path: str) -> bool:
    head = repo.tree(repo.head)
    return bool(head.entry(path)) and b"ledgergate" in (head.content(path) or b"")


def run_uninstall(args: argparse.Namespace) -> int:
    repo = Repository(os.getcwd())
    changed = setup.remove(repo)
    repo = Repository(os.getcwd())
    context.say(
        "Uninstalled." if changed else "Nothing was installed.", *(f"  restored or removed {path}" for path in changed)
    )
    if shared := [path for path in changed if not os.path.isabs(path) and _is_shared(repo, path)]:
        context.say("Committed files changed too, and a commit of that takes the hooks away from the whole team.")
        paths = shlex.join(os.path.relpath(os.path.join(repo.root, path)) for path in shared)
        context.suggest(f"git checkout HEAD -- {paths}", "To have them as last committed")
    if not repo.bare and any(health.runs for health in doctor.examine(repo)):
        context.say("Your own entry in .pre-commit-config.yaml still runs the hooks. Remove it by hand.")
    for path in agents.edited_extensions(repo.root):
        context.say(f"{path} has your edits, and still calls ledgergate. Remove it by hand.")
    if stages := pre_commit.stages_without_config(repo):
        command = shlex.join(["pre-commit", "uninstall", *(f"--hook-type={stage}" for stage in stages)])
        context.suggest(command, "pre-commit's own scripts fail with no config. To remove them")
    if changed and not all(health.runs for health in doctor.examine_large_files(repo)):
        context.suggest("git lfs install", "Git LFS now needs a pre-push hook of its own")
    return 0


def run_doctor(args: argparse.Namespace) -> int:
    repo, paint = Repository(os.getcwd()), terminal.painter(sys.stdout)
    results = [
        *doctor.examine(repo),
        *doctor.examine_shell(repo),
        *doctor.examine_large_files(repo),
        *agent_doctor.examine(repo),
    ]
    for hook, runs, message, fix in results:
        label = paint("red", "will not run:") + " " if not runs else ""
        print(f"{paint('bold', f'{hook:<12}')} {label}{terminal.printable(message)}")
        if fix:
            context.suggest(fix, "  fix")
    config.load(repo.tree(repo.head) if repo.bare else repo.working, RULES)
    if not repo.bare:
        workspace = Workspace(repo, staged=False)
        for line in (*advice.exempt_lock_files(workspace), *advice.unread_values(workspace)):
            context.say(f"{'note':<12} {line}")
    return int(not all(health.runs for health in results))
