"""`set`: changing one field of session.md."""

import argparse

from ..adapters import registry
from ..adapters.model import Project
from ..ledger import fields, inline, layout, plan_file, session, values, verification
from ..repo.errors import LedgergateError, nearest
from ..rules import notices
from ..sessions import builders, editor, recording, refresh
from ..sessions.editor import Editor
from ..sessions.recording import field_text
from . import close, context, review
from .arguments import Commands, words

_SHORT = {
    "phase": session.PHASE,
    "verdict": session.VERDICT,
    "plan": session.PLAN,
    "spine": session.SPINE,
    "type": session.WORK_TYPE,
    **{f"stage {stage}": f"Stage {stage.upper()} model" for stage in "abcd"},
}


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
    gates = {*verification.NAMES, *(gate.name for gate in edit.ledger.session.gates)}
    if key not in known and typed.lower() not in gates:
        raise LedgergateError(f"there is no field {typed!r}; did you mean {nearest(key, [*known, *gates])!r}?")
    return known.get(key, typed)


def _value(label: str, typed: str) -> str:
    options = session.FIELDS[label][1]
    if options:
        if not (choice := values.read(inline.one_line(typed), options)):
            raise LedgergateError(f"{label} must be one of: {', '.join(options)}; {values.doubt(typed)}")
        return choice if choice == typed.strip().lower() else field_text(typed)
    if label == session.WORK_TYPE:
        if not (number := session.work_type(typed)):
            raise LedgergateError(f"{label} must be 1 to 7, or one of: {', '.join(session.WORK_TYPES)}")
        return session.work_type_value(number)
    return field_text(typed)


def _new_spine(edit: Editor, path: str) -> registry.Adapter | None:
    """Return the spine that a new plan brings, or None if the one that the user chose can have such a plan."""
    workspace, ledger = edit.workspace, edit.ledger
    project = Project(workspace.files_with_main, workspace.config.plan_dirs)
    spine, owner = registry.canonical(ledger.session.spine), registry.detect(project, path)
    is_claimed = owner.name != registry.NONE
    if spine in (registry.NONE, registry.MARKDOWN) or (ledger.pins.found and ledger.pins.found.any_spine):
        is_document = path.endswith(".md") and project.is_file(path) and path != ledger.location.path(layout.PLAN)
        if not is_claimed and is_document:
            return registry.reader(registry.MARKDOWN)
        return owner if is_claimed else None
    is_foreign = spine and spine in registry.BUILT_IN and not registry.get(spine).plans_of(project, [path])
    return owner if is_claimed and is_foreign else None


def run_set(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    with editor.editing(workspace, context.session_to_edit(workspace, args)) as edit:
        edit.check_readable()
        label = _label(edit, args.field)
        if label not in session.FIELDS:
            value = field_text(args.value).replace(";", ",")
            if not values.result(value):
                raise LedgergateError(f"a gate's state must be {values.STATE_FORMS}; {values.doubt(value)}")
            recording.set_gate(edit, label, value)
        elif label == session.SPINE:
            adapter = context.spine_named(args.value, has_plan=bool(edit.ledger.session.plan))
            value = adapter.name
            recording.set_spine(edit, adapter)
        elif label == session.PLAN and args.value != "none":
            path = context.inside(workspace, args.value)
            value = refresh.plan_field(path)
            recording.set_plan(edit, path, _new_spine(edit, path))
        else:
            value = _value(label, args.value)
            choice = values.read(value, session.FIELDS[label][1])
            # These two are claims, so they take the same way as the commands that make them.
            if (label, choice) == (session.STATUS, "completed"):
                return close.complete(edit)
            if (label, choice) == (session.VERDICT, "ship"):
                return review.record(edit, "ship", caller=builders.caller(workspace.repo, args.words))
            recording.set_field(edit, label, value)
            if label == session.PLAN and edit.ledger.has_plan:
                edit.edit(layout.PLAN, plan_file.without_block)
        if label in (session.PHASE, session.PLAN, session.SPINE):
            context.show(workspace, notices.of_plan(edit.refresh_plan_index().facts))
    context.say(f"{label}: {value}")
    return 0
