"""`plan` and `sync`: reading a native plan, and refreshing its index."""

import argparse
import functools
import os
import sys

from ledgergate.adapters import index, registry
from ledgergate.adapters.model import NativePlan, Project
from ledgergate.cli import context
from ledgergate.cli.arguments import Commands
from ledgergate.judge import standing
from ledgergate.ledger import layout, plan_file
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import NotARepository
from ledgergate.repo.snapshot import Folder
from ledgergate.report import findings as report
from ledgergate.report import formats
from ledgergate.rules import catalog, planning
from ledgergate.rules.rule import ERROR, has_errors
from ledgergate.sessions import current as resolution
from ledgergate.sessions import editor, plans


def register(commands: Commands) -> None:
    sync = commands.add("sync", run_sync, "refresh plan.md from the workflow's own plan", "ledgergate sync --check")
    sync.add_argument("--check", action="store_true", help="change nothing; exit 1 if the index is out of date")
    plan = commands.add("plan", run_plan, "show how a plan is read", "ledgergate plan .planning --json")
    plan.add_argument("path", help="a plan's file or folder")
    plan.add_argument("--spine", metavar="S", help="read it as this spine's; by default that is detected")
    plan.add_argument("--json", action="store_true", help="print JSON")


def _read(args: argparse.Namespace) -> NativePlan:
    try:
        workspace = context.open_workspace(args)
        path = context.inside(workspace, args.path)
        history = functools.partial(plans.subjects, workspace.repo, workspace.repo.head, session=None)
        project = Project(workspace.files, workspace.config.plan_dirs, subjects=history)
    except NotARepository:
        path, here = os.path.relpath(args.path).replace(os.sep, "/"), Folder(os.getcwd())
        here.resolve(path)
        project = Project(here)
    if not project.is_file(path) and not project.is_dir(path):
        raise LedgergateError(f"there is no file or folder {args.path}")
    adapter = registry.get(args.spine.lower()) if args.spine else registry.detect(project, path)
    if project.is_dir(path) and adapter.name in (registry.NONE, "superpowers", "compound-engineering"):
        raise LedgergateError(f"{args.path} is a folder, and not a plan of any known spine", fix="name the plan's file")
    return adapter.read(project, path)


def run_plan(args: argparse.Namespace) -> int:
    plan = _read(args)
    if args.json:
        context.print_json(formats.plan_record(plan))
    else:
        context.say(f"{plan.title} ({registry.get(plan.spine).label})", "", f"Goal: {plan.goal or 'none stated'}")
        context.say(
            *[f"Phase: {plan.phase_name or plan.phase}"] * bool(plan.phase_name or plan.phase),
            f"Progress: {index.progress(plan)}",
        )
        tasks = [f"[{'x' if task.done else ' '}] {task.title}" for task in plan.tasks]
        for title, items in (("Tasks", tasks), ("Acceptance criteria", plan.acceptance), ("Risks", plan.risks)):
            context.say(*["", f"{title}:"] * bool(items), *(f"- {item}" for item in items))
    sys.stdout.flush()
    report.show(None, None, [planning.PLAN_INCONSISTENT.at(plan.link, 1, warning) for warning in plan.warnings])
    return 0


def run_sync(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    if not any(resolution.for_command(workspace, args.session)):
        context.say("No session is live, so there is nothing to refresh.")
        return 0
    home = context.current(workspace, args)
    if args.check:
        found = standing.plan_findings(workspace, editor.Editor(workspace, home).check_readable())
        findings = catalog.settle(found, workspace.config)
        findings = [f._replace(severity=ERROR) if f.rule == planning.INDEX_STALE.name else f for f in findings]
        report.show(workspace, None, findings)
        return int(has_errors(findings))
    with editor.editing(workspace, home) as edit:
        ledger = edit.check_readable()
        if not ledger.has_plan:
            title, has_spine = ledger.id, ledger.session.spine not in (None, registry.NONE)
            goal = title.lstrip("0123456789-").replace("-", " ") or title
            edit.edit(layout.PLAN, lambda old: plan_file.new(title, goal, (), (), has_spine))
        edit.include(*[layout.PLAN] * (home.tracked and not workspace.repo.index.entry(home.path(layout.PLAN))))
        changed, findings = edit.refresh_index()
    report.show(workspace, None, findings)
    failed = has_errors(findings) or any(finding.rule == planning.INDEX_STALE.name for finding in findings)
    if not failed:
        context.say(
            f"{ledger.shown(layout.PLAN)} {'was refreshed' if changed or not ledger.has_plan else 'is unchanged'}"
        )
    return int(failed)
