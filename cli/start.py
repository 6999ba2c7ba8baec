"""`start` and `use`: opening a session, and choosing among them."""

import argparse
import os

from ..adapters import registry
from ..install import doctor
from ..ledger import plan_file, session
from ..ledger.pins import FoundPlan
from ..ledger.reader import LedgerLocation
from ..repo.errors import LedgergateError
from ..report import lesson_text, plan_news
from ..report.gap import unseen_base
from ..rules import notices
from ..sessions import builders, editor, opening, refresh, selection
from ..sessions.recall import library
from ..sessions.recording import field_text
from ..sessions.workspace import Workspace
from . import context
from .arguments import Commands, Joined, words


def register(commands: Commands) -> None:
    start = commands.add(
        "start",
        run_start,
        "open a session and write its ledger",
        'ledgergate start "Export orders as CSV" --accept "a download opens in a spreadsheet"',
        'ledgergate start "Mute a thread" --plan docs/plans/2026-03-02-feat-mute-plan.md',
    )
    start.add_argument("title", type=words, help="a few words, which also make the session's id")
    start.add_argument("--spine", metavar="S", help=f"{', '.join(registry.BUILT_IN)}; by default that of the plan")
    start.add_argument("--plan", metavar="PATH", help="the workflow's own plan; by default it is looked for")
    add_type(start, "by default 2, marked as assumed")
    start.add_argument("--goal", metavar="T", action=Joined, help="what the user will see; by default the title")
    start.add_argument(
        "--accept", metavar="T", action="append", default=[], help="an acceptance criterion; may be repeated"
    )
    start.add_argument("--risk", metavar="T", action="append", default=[], help="a costly way to fail; may be repeated")
    start.add_argument("--model", metavar="M", help="the model that plans and builds, where no agent hook sees it")
    use = commands.add(
        "use",
        run_use,
        "select the session that commits belong to",
        "ledgergate use csv-export",
        "ledgergate use --none",
    )
    choice = use.add_mutually_exclusive_group(required=True)
    choice.add_argument("id", nargs="?", metavar="ID", help="a session's id, or a part that only one has")
    choice.add_argument("--none", action="store_true", help="set the sessions that exist now aside")


def add_type(parser: argparse.ArgumentParser, remark: str) -> None:
    kinds = ", ".join(f"{number} {label}" for number, label in enumerate(session.WORK_TYPES, 1))
    parser.add_argument("--type", type=int, choices=range(1, 8), metavar="1..7", help=f"{kinds}; {remark}")


def _fields(kind: int | None, model: str | None, adapter: registry.Adapter, plan: str | None) -> dict[str, str]:
    values = {
        session.SKILL_MODE: str(adapter.skill_mode),
        session.SPINE: adapter.name,
        session.PLAN: refresh.plan_field(plan) if plan else "none",
    }
    if kind:
        values[session.WORK_TYPE] = session.work_type_value(kind)
    if kind == 5:
        values[session.VERIFICATION] = session.FIELDS[session.VERIFICATION][0].replace(
            "security=n/a", "security=pending"
        )
    if model:
        values["Stage A model"] = field_text(model)
        values["Stage B model"] = field_text(model) if kind in (None, 2, 3, 4) else "n/a"
    return values


def _adapter(workspace: Workspace, spine: str | None, plan: str | None) -> registry.Adapter:
    if plan and not spine:
        return context.spine_of(workspace, plan)
    adapter = context.spine_named(spine or registry.NONE, has_plan=bool(plan))
    if plan and adapter.name == registry.NONE:
        raise LedgergateError(
            "with --spine none, the session's own plan.md is the plan", fix="leave out --plan or --spine"
        )
    return adapter


def _folder(args: argparse.Namespace) -> str | None:
    return os.path.realpath(os.path.expanduser(args.dir)) if args.dir else None


def _open(
    workspace: Workspace,
    args: argparse.Namespace,
    title: str,
    plan_text: str,
    fields: dict[str, str],
    found: FoundPlan | None,
    tag: str = "",
) -> tuple[editor.Editor, refresh.Refresh]:
    with editor.lock(workspace):
        editor.wait_for_index(workspace)
        edit = opening.open_session(workspace, title, plan_text, fields, found, tag)
        selection.select(workspace, edit.location.id, _folder(args))
        refreshed = edit.refresh_plan_index()
        edit.stage()
    context.say(f"Started {edit.location.id}", f"Ledger: {edit.location.shown}")
    if plan := refreshed.facts.plan.plan if refreshed.facts.plan.expected else None:
        context.say(plan_news.named(plan))
    return edit, refreshed


def open_plain(workspace: Workspace, args: argparse.Namespace, title: str, tag: str = "") -> LedgerLocation:
    """Open a session for work that is done already. Its plan is its title, or the one on its branch."""
    fields = _fields(args.type, args.model, registry.get(registry.NONE), None)
    plan_text = plan_file.new(title, title, (), (), has_spine=False)
    found = FoundPlan(None, any_spine=True)
    return _open(workspace, args, title, plan_text, fields, found, tag)[0].location


def tell_of_gap(workspace: Workspace) -> None:
    if gap := doctor.gap(workspace.repo):
        context.say(gap.line())


def run_start(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    if unseen := unseen_base(workspace):
        context.say(unseen)
    plan = context.inside(workspace, args.plan) if args.plan else None
    adapter = _adapter(workspace, args.spine, plan)
    has_spine = adapter.name != registry.NONE
    plan_text = plan_file.new(args.title, args.goal or args.title, args.accept, args.risk, has_spine)
    found = None if plan or (args.spine and not has_spine) else FoundPlan(None, any_spine=not args.spine)
    fields = _fields(args.type, args.model, adapter, plan)
    if not args.model and (caller := builders.caller(workspace.repo, args.words)):
        fields["Stage A model"] = field_text(caller.model)  # Who builds is seen later: it may be another.
    _, refreshed = _open(workspace, args, args.title, plan_text, fields, found)
    context.show(workspace, notices.of_plan(refreshed.facts))
    goal = f"{args.title} {args.goal or ''}"
    if lessons := library.bearing_on(workspace, (), goal)[: lesson_text.MOST]:
        context.say("", lesson_text.HEADING, *(f"- {lesson_text.quoted(lesson)}" for lesson in lessons), "")
    if refreshed.facts.plan.expected and workspace.config.checkpoints == "marked":
        context.say("If your workflow commits after each task, set `checkpoints: build` in .ledgergate.yaml.")
    tell_of_gap(workspace)
    step = 'ledgergate finish --lesson "..."' if workspace.config.has_gates else "ledgergate verify -- TEST_COMMAND"
    context.suggest(step, "After the work")
    return 0


def run_use(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    with editor.lock(workspace):
        if args.none:
            selection.set_all_aside(workspace)
            context.say("No session is selected. Those that exist now are set aside.")
            return 0
        typed = os.path.basename(args.id.rstrip("/"))
        known = (one.id for place in (workspace, workspace.main) if place for one in place.locations(typed))
        names = [typed] if workspace.locate(typed) else sorted({name for name in known if typed and typed in name})
        if not names:
            raise context.no_such_session(workspace, args.id)
        if len(names) > 1:
            raise LedgergateError(f"several sessions match {args.id}:\n" + "\n".join(names), fix="give the whole id")
        selection.select(workspace, names[0], _folder(args))
    context.say(f"Using {names[0]}")
    return 0
