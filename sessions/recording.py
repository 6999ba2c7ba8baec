"""What the commands record in a ledger: fields, reviews, runs, decisions, and its completion."""

import re

from ledgergate.ledger import decisions, inline, layout, lessons, pins, plan_file, secrets, session, session_edit
from ledgergate.ledger.pins import PinSet, Run
from ledgergate.ledger.reader import Ledger
from ledgergate.rules.rule import count
from ledgergate.sessions.editor import Editor
from ledgergate.sessions.workspace import disk_path

LessonParts = list[str | None]  # in the order of `lessons.SECTIONS`


def field_text(value: str) -> str:
    """A field's value keeps its spelling, as programs read it. It can't open a second line or a comment."""
    return inline.one_line(secrets.mask(value)).replace("<", "&lt;").replace("-->", "--&gt;")


def set_field(editor: Editor, label: str, value: str) -> None:
    editor.edit(layout.SESSION, lambda old: session_edit.set_field(old, label, value))


def set_gate(editor: Editor, gate: str, state: str) -> None:
    editor.edit(layout.SESSION, lambda old: session_edit.set_gate(old, gate, state))


def review(
    editor: Editor, pinned: PinSet | None, includes: tuple[str, ...], model: str | None, note: str | None
) -> str:
    """Record a `ship` of the pinned content, or with none a `block`. Gives the verdict in a few words."""
    ledger = editor.check_readable()
    verdict = summary = "block"
    if pinned is not None:
        editor.put_pins(ledger.pins._replace(review=pinned, includes=includes))
        verdict, summary = "ship", f"ship, {count(len(pinned), 'file')} pinned"
    by = f", by {inline.as_code(model)}" if model else ""
    entry = f"{summary}{by}: {inline.as_text(note)}" if note else f"{summary}{by}"

    def write(old: str) -> str:
        if model:
            old = session_edit.set_field(old, _reviewers_stage(ledger.session), field_text(model))
        return session_edit.add_review(session_edit.set_field(old, session.VERDICT, verdict), entry)

    editor.edit(layout.SESSION, write)
    return summary


def _reviewers_stage(fields: session.Session) -> str:
    """Work of a type that builds nothing has only its plan reviewed."""
    has_builder = fields.value("Stage B model").strip("`").lower() not in ("", "n/a")
    builds_nothing = fields.work_types and not fields.work_types & {2, 3, 4} and not has_builder
    return "Stage C model" if builds_nothing else "Stage D model"


def run(editor: Editor, gate: str, result: Run, output: str, seconds: float) -> str:
    """Record a run of a gate with the end of its output. Gives its outcome in a few words."""
    location, name = editor.location, gate.lower()
    earlier = editor.check_readable().pins
    logs = location.files.names(location.path(layout.EVIDENCE))
    numbers = (int(found[1]) for log in logs if (found := re.fullmatch(rf"verify-{name}-(\d+)\.txt", log)))
    log = f"{layout.EVIDENCE}/verify-{name}-{max(numbers, default=0) + 1}.txt"
    state, summary = "failed" if result.exit else "passed", f"exit {result.exit}, {seconds:.1f} s"
    written = secrets.mask(f"$ {inline.one_line(result.command)}\n{output}{summary}\n")
    editor.put(disk_path(location, log), written.encode())
    editor.put_pins(earlier._replace(runs={**earlier.runs, name: result}))
    entry = f"verify {name}: {inline.as_code(inline.shorten(result.command, 300))} {state}, {summary} ([output]({log}))"
    editor.edit(layout.SESSION, lambda old: session_edit.add_evidence(session_edit.set_gate(old, gate, state), entry))
    return f"{name} {state} ({summary})"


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


def as_completed(ledger: Ledger, to_write: LessonParts | None) -> Ledger:
    """The ledger as `completion` would leave it."""
    location = ledger.location
    return ledger._replace(
        session=session.parse(_completed(location.files.text(location.path(layout.SESSION)) or "")),
        lessons=lessons.parse(lessons.new(to_write)) if to_write else ledger.lessons,
    )


def completion(editor: Editor, to_write: LessonParts | None) -> None:
    has_own_plan = not editor.refresh_plan_index().facts.plan.expected
    # Lessons first: a session that is killed in between is still open, and `close` then keeps them.
    if to_write:
        editor.edit(layout.LESSONS, lambda draft: lessons.finish(draft, to_write))
    editor.edit(layout.SESSION, _completed)
    editor.include(layout.LESSONS, layout.DECISIONS, pins.NAME)
    if has_own_plan:
        editor.include(layout.PLAN)


def _completed(old: str) -> str:
    return session_edit.set_field(session_edit.set_field(old, session.LESSONS, "complete"), session.STATUS, "completed")
