"""`review`: record a verdict and pin what it saw, or show what changed since."""

import argparse
import sys

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands, field_text, text
from ledgergate.judge import coverage, gather
from ledgergate.ledger import inline, layout, session, session_edit
from ledgergate.ledger.pins import PinSet
from ledgergate.ledger.reader import Ledger
from ledgergate.repo import content, staging
from ledgergate.repo.snapshot import SUBMODULE, Change
from ledgergate.report import findings as report
from ledgergate.rules import catalog, verification
from ledgergate.rules.rule import WARNING, count
from ledgergate.sessions import branch_point, editor
from ledgergate.sessions.editor import Editor
from ledgergate.sessions.workspace import Workspace


def register(commands: Commands) -> None:
    review = commands.add(
        "review",
        run,
        "record the review's verdict, tied to the content that it saw",
        "ledgergate review ship --model vendor/model-2",
        'ledgergate review block --note "Fields are not quoted"',
        "ledgergate review --diff",
    )
    what = review.add_mutually_exclusive_group(required=True)
    what.add_argument("verdict", nargs="?", choices=("ship", "block"), help="the verdict")
    what.add_argument(
        "--diff", action="store_true", help="show what changed since the review; before one, all the work"
    )
    review.add_argument(
        "--model", metavar="M", type=text, help="the reviewer: stage D, or C where the work type has no D"
    )
    review.add_argument("--note", metavar="T", help="a line for the ledger's list of reviews")


def pin_working_tree(workspace: Workspace, ledger: Ledger) -> PinSet:
    return coverage.pin(
        workspace.repo, coverage.working_changes(workspace, branch_point.base_commit(workspace, ledger))[0]
    )


def record(edit: Editor, verdict: str, model: str | None, note: str | None) -> int:
    workspace, ledger = edit.workspace, edit.check_readable()
    entry = verdict
    if verdict == "ship":
        pinned = pin_working_tree(workspace, ledger)
        edit.put_pins(ledger.pins._replace(review=pinned))
        entry += f", {count(len(pinned), 'file')} pinned"
    types = ledger.session.work_types
    has_builder = ledger.session.value("Stage B model").strip("`").lower() not in ("", "n/a")
    stage = "Stage C model" if types and not types & {2, 3, 4} and not has_builder else "Stage D model"
    said = entry + (f", by {inline.as_code(model)}" if model else "") + (f": {inline.as_text(note)}" if note else "")

    def write(old: str) -> str:
        old = session_edit.set_field(old, stage, field_text(model)) if model else old
        return session_edit.add_review(session_edit.set_field(old, session.VERDICT, verdict), said)

    edit.edit(layout.SESSION, write)
    context.say(f"Review of {ledger.id}: {entry}")
    facts = gather.without_work(workspace.repo, workspace.config, edit.ledger, workspace.files)
    clashes = catalog.settle(verification.separation(facts), workspace.config, facts)
    report.show(workspace, None, [finding._replace(severity=WARNING) for finding in clashes])
    if verdict == "ship" and ledger.session.status != "completed":
        context.suggest("ledgergate close" + ' --lesson "..."' * (not ledger.has_lessons))
    elif verdict == "block" and ledger.session.status == "completed":
        context.suggest("ledgergate set status active", "The session says completed. To reopen it")
    return 0


def _show_difference(workspace: Workspace, ledger: Ledger) -> int:
    repo, pins = workspace.repo, ledger.pins.review or {}
    work = coverage.in_working_tree(workspace, ledger)
    base = work.base()
    everything = coverage.working_changes(workspace, base.commit)[0]
    now = {
        **{path: base.entry(path) for path in pins},
        **work.files,
        **{change.path: change.new for change in everything},
    }
    changes = []
    for path in coverage.stale_files(repo, pins, coverage.Work(now, work.base)):
        old = pins[path].entry if path in pins else base.entry(path)
        if old and old.mode != SUBMODULE and not repo.objects.get(old.oid, 0):
            print(
                f"{report.printable(path)}: this clone lacks the reviewed text, so all of its change is shown",
                file=sys.stderr,
            )
            old = base.entry(path)
        changes.append(Change(path, old, now[path]))
    if not changes:
        print("Nothing has changed" + " since the review." * (ledger.pins.review is not None), file=sys.stderr)
        return 0
    trees = []
    for side in (1, 2):
        with content.scratch_index(repo, copy=False) as git:
            staging.apply(repo, git, [Change(c.path, None, (c.old, c.new)[side - 1]) for c in changes])
            trees.append(git.text("write-tree", "--missing-ok"))
    coloured = report.painter(sys.stdout)("red", "") != ""
    sys.stdout.buffer.write(repo.git.run("diff-tree", "-p", "--color=always" if coloured else "--no-color", *trees))
    return 0


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    home = context.current(workspace, args)
    if args.diff:
        return _show_difference(workspace, Editor(workspace, home).check_readable())
    with editor.editing(workspace, home) as edit:
        return record(edit, args.verdict, args.model, args.note)
