"""The repository and the session that a command works on, and saying things to the user."""

import argparse
import json
import os
import re
import sys

from ..adapters import registry
from ..adapters.model import Project
from ..ledger import reader
from ..ledger.reader import LedgerLocation
from ..repo import config, policy
from ..repo.errors import LedgergateError, nearest
from ..repo.repository import Repository
from ..report import findings as finding_text
from ..report import fixes, plan_news, program, terminal
from ..rules.catalog import RULES
from ..rules.rule import Finding, Rule
from ..sessions import current, editor, plans, refresh
from ..sessions.workspace import Workspace

_MOST_GUESSES = 500


def open_repository() -> Repository:
    """Open the repository here, and stage the ledger if commands in a sandbox had to leave that undone."""
    repo = Repository(os.getcwd())
    if repo.stand_in:
        from ..repo import late_staging

        late_staging.before_command(repo)
    return repo


def open_workspace(args: argparse.Namespace) -> Workspace:
    repo = open_repository()
    if repo.bare:
        raise LedgergateError("this command needs a working tree", fix="run it in a clone")
    return Workspace(repo, staged=False, directory=args.dir)


def no_such_session(workspace: Workspace, name: str) -> LedgergateError:
    # To weigh the likeness of thousands takes seconds, so the newest and those that contain the name must do.
    possible = workspace.possible_ids()
    likely = dict.fromkeys([*possible[-_MOST_GUESSES:], *[one for one in possible if name in one][-_MOST_GUESSES:]])
    names = [one for one in likely if workspace.locate(one)]
    guess = f"; did you mean {nearest(name, names)}?" if names else ""
    return LedgergateError(f"there is no session {name}{guess}", fix="ledgergate list")


def session(workspace: Workspace, args: argparse.Namespace) -> LedgerLocation:
    found = current.for_command(workspace, args.session)
    if found.location:
        return found.location
    if found.unknown:
        raise no_such_session(workspace, found.unknown)
    if found.candidates:
        listed = "\n".join(found.candidates)
        raise LedgergateError(
            f"several sessions are live:\n{listed}", fix=f"ledgergate use {fixes.quoted(found.candidates[-1])}"
        )
    if (name := workspace.state.selected) and (root := workspace.moved_to(name)) and os.path.isdir(root):
        raise _in_another_worktree(name, root)
    if name := current.vanished(workspace, found):
        message = f"the selected session {name} has vanished from here: a stash, a reset or a switch took it"
        raise LedgergateError(message, fix="get it back from the stash or from its branch, or start another")
    raise LedgergateError("there is no current session", fix='ledgergate start "TITLE", or select one with `use ID`')


def _in_another_worktree(name: str, root: str) -> LedgergateError:
    message = f"the session {name} went into the worktree {root}"
    return LedgergateError(message, fix="run this there, or merge its branch first; for other work, start a session")


def fetch_ledger(workspace: Workspace, args: argparse.Namespace) -> None:
    """Bring the session's ledger into this worktree, if it is waiting in the main one."""
    if workspace.main or workspace.state.moved:
        from ..sessions import travel

        with editor.lock(workspace):
            if name := travel.bring(workspace, current.for_command(workspace, args.session).location):
                say(plan_news.recovered(name))


def session_to_edit(workspace: Workspace, args: argparse.Namespace) -> LedgerLocation:
    fetch_ledger(workspace, args)
    location = session(workspace, args)
    if workspace.is_in_sibling(location):
        raise _in_another_worktree(location.id, workspace.moved_to(location.id) or "")
    return location


def session_up_to_date(workspace: Workspace, args: argparse.Namespace) -> LedgerLocation:
    """Return the session, once it has taken in a new plan, and progress that the workflow may soon delete."""
    location = session_to_edit(workspace, args)
    ledger = reader.read(location)
    if ledger.errors or not ledger.has_plan or refresh.is_frozen(workspace, ledger):
        return location
    if not plans.is_news(workspace, ledger, found := plans.in_workspace(workspace, ledger)):
        return location
    with editor.editing(workspace, location) as edit:
        say(*plan_news.lines(edit.refresh_plan_index(known=found)))
    return edit.location


def inside(workspace: Workspace, typed: str) -> str:
    """Return a typed path from the root. It may not leave the repository, not even through a link."""
    whole = os.path.abspath(typed)
    path = workspace.repo.relative(whole)
    path = workspace.repo.relative(os.path.realpath(whole)) if path is None else path
    if path and not os.path.lexists(whole) and os.path.exists(os.path.join(workspace.repo.root, typed)):
        path = os.path.normpath(typed).replace(os.sep, "/")
    if path is None:
        raise LedgergateError(f"{typed} is outside the repository")
    workspace.repo.working.resolve(path)
    return path


def spine_named(typed: str, has_plan: bool) -> registry.Adapter:
    """Return a spine's adapter. A spine without one is accepted only beside a named plan."""
    name = typed.strip().lower()
    is_plain = has_plan and re.fullmatch(r"\w[\w.-]*", name) and not registry.is_meant_as_known(name)
    return registry.reader(name) if is_plain else registry.get(name)


def spine_of(workspace: Workspace, plan: str) -> registry.Adapter:
    """Return the adapter of a plan. A file that no spine claims is plain Markdown."""
    project = Project(workspace.files_with_main, workspace.config.plan_dirs)
    if (adapter := registry.detect(project, plan)).name != registry.NONE:
        return adapter
    if not (project.is_file(plan) and plan.lower().endswith((".md", ".markdown"))):
        problem = "is of no known spine, and is no Markdown file" if project.exists(plan) else "does not exist"
        raise LedgergateError(f"{plan} {problem}", fix="correct the path, or name the spine with --spine")
    return registry.reader(registry.MARKDOWN)


def rule(name: str) -> Rule:
    if name not in RULES:
        raise LedgergateError(f"there is no rule {name!r}; did you mean {nearest(name, RULES)!r}?")
    return RULES[name]


def say(*lines: str) -> None:
    for line in lines:
        print(terminal.printable(line))


def suggest(command: str, lead: str = "Next") -> None:
    print(f"{lead}: {terminal.painter(sys.stdout)('cyan', terminal.printable(program.runnable(command)))}")


def show(workspace: Workspace | None, findings: list[Finding], title: str | None = None) -> None:
    sys.stdout.flush()
    sys.stderr.write(finding_text.render(workspace, findings, terminal.painter(sys.stderr), title))


def complain(message: str) -> None:
    sys.stdout.flush()
    print(f"ledgergate: error: {terminal.printable(message)}", file=sys.stderr)


def tell_of_policy(workspace: Workspace) -> None:
    """Say which edits of the config are not in force yet."""
    own, base = workspace.own_config, workspace.policy
    if not (base and workspace.files.mode(config.NAME)):
        return
    for key in policy.KEYS:
        if getattr(base.config, key) and getattr(own, key) != getattr(base.config, key):
            note = f"`{key}` in {config.NAME} is not as the base has it now; the base's still holds"
            print(f"note: {note}", file=sys.stderr)


def print_json(value: object) -> None:
    print(terminal.inert_json(json.dumps(value, indent=2)))
