"""What the commands record in a ledger: fields, runs, decisions, and its completion."""

import re

from ledgergate.adapters import registry
from ledgergate.ledger import decisions, inline, layout, lessons, pins, plan_file, secrets, session, session_edit
from ledgergate.ledger.pins import Run
from ledgergate.ledger.reader import Ledger
from ledgergate.repo.errors import LedgergateError
from ledgergate.rules.facts import PlanFacts
from ledgergate.sessions import refresh
from ledgergate.sessions.editor import Editor
from ledgergate.sessions.workflow_records import Taken
from ledgergate.sessions.workspace import disk_path

LessonParts = list[str | None]  # in the order of `lessons.SECTIONS`


def field_text(value: str) -> str:
    """A field's value keeps its spelling, as programs read it. It can't open a second line or a comment."""
    return inline.one_line(secrets.mask(value)).replace("<", "&lt;").replace("-->", "--&gt;")


def set_field(editor: Editor, label: str, value: str) -> None:
    editor.edit(layout.SESSION, lambda old: session_edit.set_field(old, label, value))


def set_spine(editor: Editor, adapter: registry.Adapter) -> None:
    """One that is named stays. With none, the index of the plan that was followed until now goes."""
    editor.edit(layout.SESSION, lambda old: refresh.with_spine(old, adapter))
    stored = editor.ledger.pins
    if adapter.name == registry.NONE:
        if stored.found and stored.found.plan == editor.ledger.session.plan:
            set_field(editor, session.PLAN, "none")
        if editor.ledger.has_plan:
            editor.edit(layout.PLAN, plan_file.without_block)
    if stored.found:
        editor.put_pins(
            stored._replace(found=None if adapter.name == registry.NONE else stored.found._replace(any_spine=False))
        )


def set_plan(editor: Editor, path: str, adapter: registry.Adapter | None) -> None:
    """One that is named stays. `adapter` is its spine, where that is to change with it."""
    set_field(editor, session.PLAN, refresh.plan_field(path))
    if adapter:
        editor.edit(layout.SESSION, lambda old: refresh.with_spine(old, adapter))
    if (stored := editor.ledger.pins).found:
        editor.put_pins(stored._replace(found=None))


def set_gate(editor: Editor, gate: str, state: str) -> None:
    editor.edit(layout.SESSION, lambda old: session_edit.set_gate(old, gate, state))


def run(editor: Editor, gate: str, result: Run, output: str, seconds: float, counts: bool) -> str:
    """Record a run with the end of its output, and if it `counts`, as the gate's state. Gives that in a few words."""
    location, name = editor.location, gate.lower()
    earlier = editor.check_readable().pins
    logs = location.files.names(location.path(layout.EVIDENCE))
    numbers = (int(found[1]) for log in logs if (found := re.fullmatch(rf"verify-{name}-(\d+)\.txt", log)))
    log = f"{layout.EVIDENCE}/verify-{name}-{max(numbers, default=0) + 1}.txt"
    state, summary = "failed" if result.exit else "passed", f"exit {result.exit}, {seconds:.1f} s"
    written = secrets.mask(f"$ {inline.one_line(result.command)}\n{output}{summary}\n")
    entry = f"verify {name}: {inline.as_code(inline.shorten(result.command, 300))} {state}, {summary} ([output]({log}))"

    def write(old: str) -> str:
        return session_edit.add_evidence(session_edit.set_gate(old, gate, state) if counts else old, entry)

    editor.try_edit(layout.SESSION, write)
    editor.put(disk_path(location, log), written.encode())
    if counts:
        editor.put_pins(earlier.with_run(name, result))
    editor.edit(layout.SESSION, write)
    return f"{name if counts else 'the command'} {state} ({summary})"


def decision(editor: Editor, title: str, values: dict[str, str], supersedes: str | None = None) -> str:
    """Gives the new decision's id."""

    def add(old: str) -> str:
        kept = decisions.supersede(old, supersedes) if supersedes else old or decisions.EMPTY
        return decisions.add(kept, title, values)

    editor.edit(layout.DECISIONS, add)
    return editor.ledger.decisions[-1].id


def missing_plan(editor: Editor, has_spine: bool) -> None:
    """Write a plan.md from the session's id."""
    title = editor.location.id
    goal = title.lstrip("0123456789-").replace("-", " ") or title
    editor.edit(layout.PLAN, lambda old: plan_file.new(title, goal, (), (), has_spine))


def as_completed(ledger: Ledger, to_write: LessonParts | None, taken: Taken) -> Ledger:
    """The ledger as `completion` would leave it."""
    location = ledger.location
    try:
        completed = session.parse(_completed(location.files.text(location.path(layout.SESSION)) or "", taken))
    except LedgergateError as error:
        raise error.at(ledger.shown(layout.SESSION)) from None
    written = lessons.parse(lessons.new(to_write, taken.lessons)) if to_write else ledger.lessons
    return ledger._replace(session=completed, lessons=written)


def completion(editor: Editor, plan: PlanFacts, to_write: LessonParts | None, taken: Taken) -> None:
    # Lessons first: a session that is killed in between is still open, and `close` then keeps them.
    if to_write:
        editor.edit(layout.LESSONS, lambda draft: lessons.finish(draft, to_write, taken.lessons))
    editor.edit(layout.SESSION, lambda old: _completed(old, taken))
    editor.include(layout.LESSONS, layout.DECISIONS, layout.REVIEWS, pins.NAME)
    if plan.expected:
        editor.refresh_plan_index(known=plan)
    else:
        editor.include(layout.PLAN)


def _completed(old: str, taken: Taken) -> str:
    for entry in taken.evidence:
        old = session_edit.add_evidence(old, entry)
    return session_edit.set_field(session_edit.set_field(old, session.LESSONS, "complete"), session.STATUS, "completed")
