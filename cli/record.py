"""`set`, `decide`, `evidence`, `waive` and `redact`: writing one thing into the ledger."""

import argparse
import itertools
import os
import re

from ledgergate.adapters import registry
from ledgergate.cli import close, context, editor, review
from ledgergate.cli.arguments import Commands, field_text, gate_name, text
from ledgergate.cli.editor import Editor
from ledgergate.gate.review import PINNED_BY_WAIVER
from ledgergate.hooks import refresh, report, standing
from ledgergate.hooks.facts import edits
from ledgergate.hooks.facts.workspace import Workspace, disk_path
from ledgergate.ledger import decisions, fields, inline, layout, secrets, session, session_edit
from ledgergate.repo import config, files, staging
from ledgergate.repo import text as texts
from ledgergate.repo.errors import LedgergateError

_SHORT = {
    "phase": session.PHASE,
    "verdict": session.VERDICT,
    "plan": session.PLAN,
    "spine": session.SPINE,
    "type": session.WORK_TYPE,
    **{f"stage {stage}": f"Stage {stage.upper()} model" for stage in "abcd"},
}
_GATES = ("tests", "dap", "ui", "security")


def register(commands: Commands) -> None:
    set_ = commands.add(
        "set",
        run_set,
        "change one field of session.md",
        "ledgergate set phase verify",
        'ledgergate set "Stage B model" vendor/model-1',
        "ledgergate set security passed",
    )
    set_.add_argument(
        "field", help="as in session.md, in any case; or phase, verdict, plan, spine, type; or a gate's name"
    )
    set_.add_argument("value", type=text, help="the new value")
    decide = commands.add(
        "decide",
        run_decide,
        "record a decision",
        'ledgergate decide "Stream rows" --reason "Exports are large" --consequence "No total up front"',
    )
    decide.add_argument("title", type=text, help="the decision")
    decide.add_argument("--reason", metavar="T", required=True, type=text, help="why")
    decide.add_argument("--consequence", metavar="T", required=True, type=text, help="what it changes")
    decide.add_argument(
        "--source", metavar="S", default=decisions.SOURCES[2], help=f"{', '.join(decisions.SOURCES)} (the default)"
    )
    decide.add_argument("--supersedes", metavar="D-001", help="an earlier decision that this one replaces")
    evidence = commands.add(
        "evidence",
        run_evidence,
        "add to the evidence index",
        'ledgergate evidence "The export opens in a spreadsheet" --file shot.png',
        'ledgergate evidence --skip UI --consequence "Layout is unchecked"',
    )
    kind = evidence.add_mutually_exclusive_group(required=True)
    kind.add_argument("text", nargs="?", type=text, help="what was seen")
    kind.add_argument("--skip", metavar="GATE", type=gate_name, help="record that a gate was not run")
    evidence.add_argument("--file", metavar="F", help="a file to copy into the evidence folder")
    evidence.add_argument("--consequence", metavar="T", type=text, help="what skipping the gate leaves unknown")
    waive = commands.add(
        "waive",
        run_waive,
        "make a rule a warning for this session, on the record",
        'ledgergate waive model-separation --reason "Only one model is licensed"',
    )
    waive.add_argument("rule", help="a rule's name")
    waive.add_argument("--reason", metavar="T", required=True, type=text, help="why; the warning quotes it")
    redact = commands.add("redact", run_redact, "mask the secrets in a ledger's files", "ledgergate redact")
    redact.add_argument("paths", nargs="*", metavar="PATH", help="by default, every file of the current ledger")


def _label(edit: Editor, typed: str) -> str:
    key = fields.label_key(typed)
    known = {**_SHORT, **session.LABELS}
    gates = {*_GATES, *(gate.name for gate in edit.ledger.session.gates)}
    if key not in known and typed.lower() not in gates:
        raise LedgergateError(f"there is no field {typed!r}; did you mean {config.nearest(key, [*known, *gates])!r}?")
    return known.get(key, typed)


def _value(workspace: Workspace, label: str, typed: str) -> str:
    options = session.FIELDS[label][1]
    if options:
        if not (choice := fields.choice(inline.one_line(typed), options)):
            raise LedgergateError(f"{label} must be one of: {', '.join(options)}")
        return choice if choice == typed.strip().lower() else field_text(typed)
    if label == session.WORK_TYPE:
        if not (number := session.work_type(typed)):
            raise LedgergateError(f"{label} must be 1 to 7, or one of: {', '.join(session.WORK_TYPES)}")
        return f"{number} — {session.WORK_TYPES[number - 1]}"
    if label == session.SPINE:
        return registry.get(typed.strip().lower()).name
    if label == session.PLAN and typed != "none":
        return refresh.plan_field(context.inside(workspace, typed))
    return field_text(typed)


def run_set(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    with editor.editing(workspace, context.current(workspace, args)) as edit:
        edit.check_readable()
        label = _label(edit, args.field)
        if label not in session.FIELDS:
            value = field_text(args.value).replace(";", ",")
            edit.edit(layout.SESSION, lambda old: session_edit.set_gate(old, label, value))
        else:
            value = _value(workspace, label, args.value)
            choice = fields.choice(value, session.FIELDS[label][1])
            # These two are claims, so they take the same way as the commands that make them.
            if (label, choice) == (session.STATUS, "completed"):
                return close.complete(edit, None)
            if (label, choice) == (session.VERDICT, "ship"):
                return review.record(edit, "ship", None, None)
            edit.edit(layout.SESSION, lambda old: session_edit.set_field(old, label, value))
        if label in (session.PHASE, session.PLAN, session.SPINE):
            report.show(workspace, None, edit.refresh_index()[1])
    context.say(f"{label}: {value}")
    return 0


def _decide(edit: Editor, title: str, values: dict[str, str], supersedes: str | None = None) -> str:
    def add(old: str) -> str:
        return decisions.add(
            decisions.supersede(old, supersedes) if supersedes else old or decisions.EMPTY, title, values
        )

    edit.edit(layout.DECISIONS, add)
    return edit.ledger.decisions[-1].id


def run_decide(args: argparse.Namespace) -> int:
    source = next(
        (known for known in decisions.SOURCES if args.source.strip() and known.startswith(args.source.strip().lower())),
        None,
    )
    if not source:
        raise LedgergateError(f"--source must be one of: {', '.join(decisions.SOURCES)}")
    values = {"Reason": args.reason, "Consequence": args.consequence, "Source": source}
    workspace = context.open_workspace(args)
    with editor.editing(workspace, context.current(workspace, args)) as edit:
        name = _decide(
            edit,
            args.title,
            {**values, "Supersedes": args.supersedes.upper()} if args.supersedes else values,
            args.supersedes,
        )
    context.say(f"Recorded {name}")
    return 0


def run_waive(args: argparse.Namespace) -> int:
    rule, workspace = context.rule(args.rule), context.open_workspace(args)
    if not workspace.config.waivers:
        raise LedgergateError("waivers are turned off here", path=config.NAME)
    if not rule.waivable:
        raise LedgergateError(f"{rule.name} can't be waived", fix=f"ledgergate explain {rule.name}")
    with editor.editing(workspace, context.current(workspace, args)) as edit:
        ledger = edit.check_readable()
        is_pinned = rule.name in PINNED_BY_WAIVER
        if is_pinned:
            edit.put_pins(ledger.pins._replace(waiver=review.pin_working_tree(workspace, ledger)))
        consequence = f"{rule.name} is a warning for {'the present content' if is_pinned else 'this session'}"
        values = {"Reason": args.reason, "Consequence": consequence, "Source": "user", "Waives": rule.name}
        name = _decide(edit, f"Waive {rule.name}", values)
    context.say(f"Recorded {name}: {consequence}")
    return 0


def _masked(data: bytes, path: str) -> bytes:
    if not secrets.find(edits.as_text(data)):
        return data
    try:
        return texts.edit(data, secrets.mask)
    except LedgergateError:
        raise LedgergateError(
            "the file is not text, and holds a secret", path=path, fix="leave it out of the ledger"
        ) from None


def _attach(edit: Editor, source: str) -> str:
    """Copy a file into the evidence folder, and give the link to it."""
    if not os.path.isfile(source) or not (data := files.read_bytes(source)):
        raise LedgergateError(f"{source} is not a file, or is empty")
    data, own, shared = _masked(data, source), disk_path(edit.home), edit.workspace.config.evidence_dir
    folder = (
        os.path.join(edit.workspace.repo.root, shared, edit.home.id)
        if shared
        else disk_path(edit.home, layout.EVIDENCE)
    )
    stem, ending = os.path.splitext(re.sub(r"[^A-Za-z0-9._-]+", "-", os.path.basename(source)).lstrip(".-") or "file")
    paths = (os.path.join(folder, f"{stem}{f'-{n}' * (n > 1)}{ending}") for n in itertools.count(1))
    target = next(path for path in paths if files.read_bytes(path) in (None, data))
    edit.put(target, data)
    return f"[{inline.as_text(os.path.basename(target))}]({os.path.relpath(target, own).replace(os.sep, '/')})"


def run_evidence(args: argparse.Namespace) -> int:
    if bool(args.skip) != bool(args.consequence) or (args.skip and args.file):
        raise LedgergateError("--skip and --consequence go together, without --file")
    workspace = context.open_workspace(args)
    with editor.editing(workspace, context.current(workspace, args)) as edit:
        gates = edit.check_readable().session.gates
        if args.skip:
            entry = f"Skipped {args.skip}. Consequence: {inline.as_text(args.consequence)}"
            if not any(
                gate.failed for gate in gates if gate.name == args.skip.lower()
            ):  # Skipping does not undo a failure.
                edit.edit(layout.SESSION, lambda old: session_edit.set_gate(old, args.skip, "skipped"))
        else:
            entry = inline.as_text(args.text) + (f" ({_attach(edit, args.file)})" if args.file else "")
        edit.edit(layout.SESSION, lambda old: session_edit.add_evidence(old, entry))
        counts = session.parse(session_edit.add_evidence("", entry)).evidence[-1].shows_acceptance
    context.say(
        "Recorded."
        if counts
        else "Recorded. It tells of a skip, a failure or a placeholder, so it is not acceptance evidence."
    )
    return 0


def run_redact(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    repo = workspace.repo
    # A refusal names paths from the root, wherever the user stands.
    paths = [typed if os.path.exists(typed) else os.path.join(repo.root, typed) for typed in args.paths]
    if not paths:
        home = context.current(workspace, args)
        paths = [disk_path(home, name) for name, _ in standing.raw_files(home)]
    masked = []
    with editor.lock(workspace):
        for path in map(os.path.realpath, paths):
            inside, old = repo.relative(path), files.read_bytes(path)
            if args.paths and not (
                workspace.paths.is_record(inside)
                if inside
                else workspace.outside and path.startswith(workspace.outside + os.sep)
            ):
                raise LedgergateError(f"{inside or path} is not a ledger's file")
            if old is not None and (new := _masked(old, inside or path)) != old:
                files.write_atomic(path, new)
                masked.append(inside or path)
            entry = repo.index.entry(inside) if inside else None
            if inside and entry and secrets.find(edits.blob_text(repo, entry)):
                staging.add(repo, [inside])
                masked.append(inside)
    context.say(
        *(f"Masked the secrets in {path}" for path in dict.fromkeys(masked)), *["No secret was found."] * (not masked)
    )
    return 0
