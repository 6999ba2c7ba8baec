"""`set`: changing one field of session.md."""

import argparse

from ledgergate.adapters import registry
from ledgergate.cli import close, context, review
from ledgergate.cli.arguments import Commands, words
from ledgergate.ledger import fields, inline, session
from ledgergate.repo.errors import LedgergateError, nearest
from ledgergate.rules import notices
from ledgergate.sessions import editor, recording, refresh
from ledgergate.sessions.editor import Editor
from ledgergate.sessions.recording import field_text
from ledgergate.sessions.workspace import Workspace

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
    set_.add_argument("value", type=words, help="the new value")


def _label(edit: Editor, typed: str) -> str:
    key = fields.label_key(typed)
    known = {**_SHORT, **session.LABELS}
    gates = {*_GATES, *(gate.name for gate in edit.ledger.session.gates)}
    if key not in known and typed.lower() not in gates:
        raise LedgergateError(f"there is no field {typed!r}; did you mean {nearest(key, [*known, *gates])!r}?")
    return known.get(key, typed)


def _value(workspace: Workspace, label: str, typed: str) -> str:
    options = session.FIELDS[label][1]
    if options:
        if not (choice := fields.choice(inline.one_line(typed), options)):
            named = next((option for option in options if typed.lower().startswith(f"{option} ")), None)
            doubt = f"; the words after {named!r} put it in doubt" if named else ""
            raise LedgergateError(f"{label} must be one of: {', '.join(options)}{doubt}")
        return choice if choice == typed.strip().lower() else field_text(typed)
    if label == session.WORK_TYPE:
        if not (number := session.work_type(typed)):
            raise LedgergateError(f"{label} must be 1 to 7, or one of: {', '.join(session.WORK_TYPES)}")
        return session.work_type_value(number)
    if label == session.SPINE:
        return registry.get(typed.strip().lower()).name
    if label == session.PLAN and typed != "none":
        return refresh.plan_field(context.inside(workspace, typed))
    return field_text(typed)


def run_set(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    with editor.editing(workspace, context.session(workspace, args)) as edit:
        edit.check_readable()
        label = _label(edit, args.field)
        if label not in session.FIELDS:
            value = field_text(args.value).replace(";", ",")
            recording.set_gate(edit, label, value)
        else:
            value = _value(workspace, label, args.value)
            choice = fields.choice(value, session.FIELDS[label][1])
            # These two are claims, so they take the same way as the commands that make them.
            if (label, choice) == (session.STATUS, "completed"):
                return close.complete(edit, None)
            if (label, choice) == (session.VERDICT, "ship"):
                return review.record(edit, "ship")
            recording.set_field(edit, label, value)
        if label in (session.PHASE, session.PLAN, session.SPINE):
            context.show(workspace, notices.of_plan(edit.refresh_plan_index().facts))
    context.say(f"{label}: {value}")
    return 0
