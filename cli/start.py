"""`start` and `use`: opening a session, and choosing among them."""

import argparse
import itertools
import os
import re
import time
import unicodedata

from ledgergate.adapters import registry
from ledgergate.adapters.model import Project
from ledgergate.cli import context
from ledgergate.cli.arguments import Commands, field_text, text
from ledgergate.ledger import decisions, inline, layout, pins, plan_file, secrets, session, session_edit
from ledgergate.ledger.reader import Home
from ledgergate.repo import files
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.snapshot import Folder, join
from ledgergate.repo.state import State
from ledgergate.report import findings as report
from ledgergate.sessions import editor, recall, refresh
from ledgergate.sessions.workspace import Workspace, disk_path


def register(commands: Commands) -> None:
    start = commands.add(
        "start",
        run_start,
        "open a session and write its ledger",
        'ledgergate start "Export orders as CSV" --accept "a download opens in a spreadsheet"',
        'ledgergate start "Mute a thread" --plan docs/plans/2026-03-02-feat-mute-plan.md',
    )
    start.add_argument("title", type=text, help="a few words, which also make the session's id")
    start.add_argument(
        "--spine", metavar="S", help=f"{', '.join(registry.BUILT_IN)}; by default that of --plan, or none"
    )
    start.add_argument("--plan", metavar="PATH", help="the workflow's own plan; by default it is looked for")
    kinds = ", ".join(f"{number} {label}" for number, label in enumerate(session.WORK_TYPES, 1))
    start.add_argument(
        "--type", type=int, choices=range(1, 8), default=2, metavar="1..7", help=f"{kinds}; by default 2"
    )
    start.add_argument("--goal", metavar="T", help="what the user will see; by default the title")
    start.add_argument(
        "--accept", metavar="T", action="append", default=[], help="an acceptance criterion; may be repeated"
    )
    start.add_argument("--risk", metavar="T", action="append", default=[], help="a costly way to fail; may be repeated")
    start.add_argument("--model", metavar="M", help="the model that plans and builds (stages A and B)")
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


def _slug(title: str) -> str:
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", secrets.mask(title).lower()) if not unicodedata.combining(c)
    )
    slug = "-".join(re.findall(r"[a-z0-9]+", letters.replace("'", "")))
    return (slug if len(slug) <= 48 else slug[:49].rsplit("-", 1)[0][:48]) or "session"


def _new_home(workspace: Workspace, title: str) -> Home:
    base = f"{time.strftime('%Y-%m-%d')}-{_slug(title)}"
    names = (base if number == 1 else f"{base}-{number}" for number in itertools.count(1))
    trees = [workspace.repo.index, *map(workspace.repo.tree, workspace.upstream.tips)]
    name = next(
        n
        for n in names
        if not workspace.home(n)
        and not any(tree.mode(join(workspace.paths.folder, n, layout.SESSION)) for tree in trees)
    )
    if workspace.outside:
        return Home(name, Folder(workspace.outside), name, join(workspace.outside, name), False)
    prefix = join(workspace.paths.folder, name)
    return Home(name, workspace.repo.working, prefix, prefix, False)


def _fields(args: argparse.Namespace, adapter: registry.Adapter, plan: str | None) -> dict[str, str]:
    values = {
        session.WORK_TYPE: session.work_type_value(args.type),
        "Skill mode": str(adapter.skill_mode),
        session.SPINE: adapter.name,
        session.PLAN: refresh.plan_field(plan) if plan else "none",
    }
    if args.type == 5:
        values[session.VERIFICATION] = session.FIELDS[session.VERIFICATION][0].replace(
            "security=n/a", "security=pending"
        )
    if args.model:
        values["Stage A model"] = field_text(args.model)
        values["Stage B model"] = field_text(args.model) if args.type in (2, 3, 4) else "n/a"
    return values


def _selecting(workspace: Workspace, args: argparse.Namespace, name: str) -> State:
    """Hooks are not given `--dir`, so it is remembered for them."""
    state = workspace.selecting(name)
    return state._replace(folder=os.path.realpath(os.path.expanduser(args.dir))) if args.dir else state


def run_start(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    plan = context.inside(workspace, args.plan) if args.plan else None
    project = Project(workspace.files, workspace.config.plan_dirs)
    if plan and not args.spine:
        adapter = registry.detect(project, plan)
    else:
        adapter = registry.get((args.spine or registry.NONE).lower())
    if plan and adapter.name == registry.NONE:
        problem = "is of no known spine" if workspace.files.exists(plan) else "does not exist"
        raise LedgergateError(f"{plan} {problem}", fix="correct the path, or name the spine with --spine")
    has_spine = adapter.name != registry.NONE
    with editor.lock(workspace):
        editor.wait_for_index(workspace)
        home = _new_home(workspace, args.title)
        edit = editor.Editor(workspace, home)
        written = plan_file.new(args.title, args.goal or args.title, args.accept, args.risk, has_spine)
        # A folder is no session until it has session.md, so that comes last. Files already there are someone's text.
        for name, content in ((layout.PLAN, written), (layout.DECISIONS, decisions.EMPTY)):
            if not files.read_bytes(disk_path(home, name)):
                edit.put(disk_path(home, name), content.encode())
        edit.put_pins(pins.Pins(pins.Start(workspace.repo.head, time.time())))
        edit.put(disk_path(home, layout.SESSION), session_edit.new(_fields(args, adapter, plan)).encode())
        workspace.save(_selecting(workspace, args, home.id))
        findings = edit.refresh_index()[1]
        edit.stage()
    context.say(f"Started {home.id}", f"Ledger: {home.shown}")
    if named := edit.ledger.session.plan:
        context.say(f"Plan: {named} ({adapter.label})")
    report.show(workspace, None, findings)
    if lessons := recall.search(workspace, f"{args.title} {args.goal or ''}", 3, home.id):
        context.say(
            "", "Lessons from earlier work:", *(f"- {inline.shorten(x.text, 200)} ({x.source})" for x in lessons), ""
        )
    if has_spine and workspace.config.checkpoints == "marked":
        context.say("If your workflow commits after each task, set `checkpoints: build` in .ledgergate.yaml.")
    context.suggest("ledgergate verify -- TEST_COMMAND", "After the work")
    return 0


def run_use(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    with editor.lock(workspace):
        if args.none:
            aside = {**{home.id: time.time() for home in workspace.homes()}, **workspace.state.aside}
            workspace.save(workspace.state._replace(selected=None, aside=aside))
            context.say("No session is selected. Those that exist now are set aside.")
            return 0
        typed = os.path.basename(args.id.rstrip("/"))
        names = (
            [typed] if workspace.home(typed) else [home.id for home in workspace.homes() if typed and typed in home.id]
        )
        if not names:
            raise context.no_such_session(workspace, args.id)
        if len(names) > 1:
            raise LedgergateError(f"several sessions match {args.id}:\n" + "\n".join(names), fix="give the whole id")
        workspace.save(_selecting(workspace, args, names[0]))
    context.say(f"Using {names[0]}")
    return 0
