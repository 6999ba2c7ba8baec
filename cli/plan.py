"""`plan` and `sync`: reading a native plan, and refreshing its index."""

import argparse
import functools
import os

from ..adapters import plan_index, registry
from ..adapters.model import NativePlan, Project
from ..ledger import layout
from ..repo.errors import LedgergateError
from ..repo.repository import NotARepository
from ..repo.snapshot import Folder
from ..report import formats, plan_news
from ..rules import notices, planning
from ..rules.rule import errors
from ..sessions import current, editor, plans, recording, refresh
from . import context
from .arguments import Commands


def register(commands: Commands) -> None:
    sync = commands.add("sync", run_sync, "refresh plan.md from the workflow's own plan", "ledgergate sync --check")
    sync.add_argument("--check", action="store_true", help="change nothing; exit 1 if the index is out of date")
    plan = commands.add("plan", run_plan, "show how a plan is read", "ledgergate plan docs/plans/export.md --json")
    plan.add_argument("path", help="a plan's file or folder")
    plan.add_argument("--spine", metavar="S", help="read it as this spine's; by default that is detected")
    plan.add_argument("--json", action="store_true", help="print JSON")


def _read(args: argparse.Namespace) -> NativePlan:
    try:
        workspace = context.open_workspace(args)
        path = context.inside(workspace, args.path)
        history = functools.partial(plans.subjects, workspace, None)
        project = Project(workspace.files_for(path), workspace.config.plan_dirs, subjects=history)
    except NotARepository:
        path, here = os.path.relpath(args.path).replace(os.sep, "/"), Folder(os.getcwd())
        here.resolve(path)
        project = Project(here)
    if not project.exists(path):
        raise LedgergateError(f"there is no file or folder {args.path}")
    adapter = context.spine_named(args.spine, has_plan=True) if args.spine else registry.detect(project, path)
    if project.is_dir(path) and not adapter.reads_folders:
        raise LedgergateError(f"{args.path} is a folder, and not a plan of any known spine", fix="name the plan's file")
    return adapter.read(project, path)


def _describe(plan: NativePlan) -> None:
    context.say(f"{plan.title} ({registry.reader(plan.spine).label})", "", f"Goal: {plan.goal or 'none stated'}")
    if phase := plan.phase_name or plan.phase:
        context.say(f"Phase: {phase}")
    context.say(f"Progress: {plan_index.progress(plan)}")
    tasks = [f"[{'x' if task.done else ' '}] {task.title}" for task in plan.tasks]
    records = [f"{record.outcome}: {record.summary} ({record.path})" for record in plan.records]
    lists = {
        "Tasks": tasks,
        "Acceptance criteria": plan.acceptance,
        "Risks": plan.risks,
        "The workflow's records": records,
    }
    for title, items in lists.items():
        if items:
            context.say("", f"{title}:", *(f"- {item}" for item in items))


def run_plan(args: argparse.Namespace) -> int:
    plan = _read(args)
    if args.json:
        context.print_json(formats.plan_record(plan))
    else:
        _describe(plan)
    context.show(None, list(planning.disagreements(plan)))
    return 0


def run_sync(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    if not args.check:
        context.fetch_ledger(workspace, args)
    if not any(current.for_command(workspace, args.session)):
        context.say("No session is live, so there is nothing to refresh.")
        return 0
    location = context.session(workspace, args) if args.check else context.session_to_edit(workspace, args)
    if args.check:
        findings = notices.of_sync(refresh.examine(workspace, editor.Editor(workspace, location).check_readable()))
        context.show(workspace, findings)
        return int(bool(errors(findings)))
    with editor.editing(workspace, location) as edit:
        ledger = edit.check_readable()
        if not ledger.has_plan:
            recording.missing_plan(edit, has_spine=ledger.session.spine not in (None, registry.NONE))
        if location.tracked and not workspace.repo.index.entry(location.path(layout.PLAN)):
            edit.include(layout.PLAN)
        done = edit.refresh_plan_index()
    context.say(*plan_news.lines(done))
    findings = notices.of_sync(done.facts)
    context.show(workspace, findings)
    if errors(findings):
        return 1
    is_changed = done.changed or not ledger.has_plan
    context.say(f"{ledger.shown(layout.PLAN)} {'was refreshed' if is_changed else 'is unchanged'}")
    return 0
