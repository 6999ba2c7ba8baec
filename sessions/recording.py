"""What the commands record in a ledger: fields, runs, decisions, and its completion."""

import functools
import re

from ..adapters import registry
from ..ledger import decisions, inline, layout, lessons, pins, plan_file, secrets, session, session_edit
from ..ledger.pins import Failure, Run
from ..ledger.reader import Ledger
from ..repo.errors import LedgergateError
from ..rules.facts import PlanFacts
from . import refresh
from .editor import Editor
from .workflow_records import Taken

LessonParts = list[str | None]  # in the order of `lessons.SECTIONS`


def field_text(value: str) -> str:
    """Return words as a field's masked value: in their own spelling, on one line, and opening no comment."""
    return inline.one_line(secrets.mask(value)).replace("<", "&lt;").replace("-->", "--&gt;")


def set_field(editor: Editor, label: str, value: str) -> None:
    editor.edit(layout.SESSION, lambda old: session_edit.set_field(old, label, value))


def set_spine(editor: Editor, adapter: registry.Adapter) -> None:
    """Record a spine that the user named. With none, the plan that was found for the session is dropped."""
    editor.edit(layout.SESSION, lambda old: refresh.with_spine(old, adapter))
    stored = editor.ledger.pins
    if adapter.name == registry.NONE:
        if stored.found and stored.found.plan == editor.ledger.session.plan:
            set_field(editor, session.PLAN, "none")
        if editor.ledger.has_plan:
            editor.edit(layout.PLAN, plan_file.without_block)
    if stored.found:
        found = None if adapter.name == registry.NONE else stored.found._replace(any_spine=False)
        editor.put_pins(stored._replace(found=found))


def set_plan(editor: Editor, path: str, adapter: registry.Adapter | None) -> None:
    """Record a plan that the user named, and with `adapter` its spine. No other plan is looked for after that."""
    set_field(editor, session.PLAN, refresh.plan_field(path))
    if adapter:
        editor.edit(layout.SESSION, lambda old: refresh.with_spine(old, adapter))
    if (stored := editor.ledger.pins).found:
        editor.put_pins(stored._replace(found=None))


def set_gate(editor: Editor, gate: str, state: str) -> None:
    editor.edit(layout.SESSION, lambda old: session_edit.set_gate(old, gate, state))


def run(editor: Editor, gate: str, result: Run, summary: str) -> str:
    """Record a run, and return it in a few words. Another command's result does not replace a declared check's."""
    name, stored = gate.lower(), editor.check_readable().pins
    counts = bool(result.declared) or name not in editor.workspace.config.checks
    own = Failure(name, result.command, result.folder)
    has_failed = not result.declared and bool(result.exit or result.doubt == pins.REPORTS_FAILURES)
    if has_failed or result.passed:
        others = (one for one in stored.failures if one._replace(set_aside="") != own)
        stored = stored._replace(failures=(*others, own) if has_failed else tuple(others))
    stored = stored._replace(runs={**stored.runs, name: result}) if counts else stored
    word = "passed" if result.passed else "failed"
    still_failing = [] if result.declared or not result.passed else stored.standing_failures(name)
    entry = f"verify {name}: {inline.as_code(inline.shorten(result.command, 300))} {word}, {summary}"

    def write(old: str) -> str:
        with_state = session_edit.set_gate(old, gate, "failed" if still_failing else word) if counts else old
        return session_edit.add_evidence(with_state, entry)

    editor.try_edit(layout.SESSION, write)
    editor.put_pins(stored)
    editor.edit(layout.SESSION, write)
    if still_failing:
        return f"the command passed ({summary}), but only {inline.as_code(still_failing[0].command)} clears its failure"
    return f"{name if counts else 'the command'} {word} ({summary})"


def decision(editor: Editor, title: str, values: dict[str, str], supersedes: str | None = None) -> str:
    """Record a decision, and return its id."""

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


def _deferral(reason: str) -> tuple[str, dict[str, str]]:
    values = {"Reason": reason, "Consequence": "The session may be completed without them"}
    return "Defer the plan's open tasks", {**values, "Source": decisions.SOURCES[2], "Defers": "open tasks"}


def defer(editor: Editor, reason: str) -> None:
    earlier = editor.ledger.deferral
    if not earlier or earlier.value("reason") != inline.as_text(reason):
        decision(editor, *_deferral(reason))


def later_lessons(editor: Editor, parts: LessonParts) -> bool:
    """Add to `session.md` the lessons that the written `lessons.md` lacks, and return whether there were any."""
    location = editor.location
    known = "".join(location.files.text(location.path(name)) or "" for name in (layout.LESSONS, layout.SESSION))
    new = []
    for title, part in zip(lessons.SECTIONS, parts, strict=True):
        words = " ".join(line for line in lessons.lines(part) if not _has(known, line))
        if lessons.teaches(words) and not _has(known, words):
            new.append(f"{title}: {words}")
    for entry in new:
        editor.edit(layout.SESSION, functools.partial(session_edit.add_entry, title=lessons.LATER, entry=entry))
    return bool(new)


def _has(text: str, words: str) -> bool:
    """Whether the words are a whole paragraph or entry of the text, however that is wrapped."""
    return bool(re.search(r"(?m)(?:^|: )" + r"\s+".join(map(re.escape, words.split())) + "$", text))


def as_completed(
    ledger: Ledger, to_write: LessonParts | None, lesson: str | None, taken: Taken, deferred: str | None
) -> Ledger:
    """Return the ledger as `completion`, `later_lessons` and `defer` would leave it."""
    if deferred and not ledger.deferral:
        so_far = ledger.location.files.text(ledger.location.path(layout.DECISIONS)) or decisions.EMPTY
        ledger = ledger._replace(decisions=decisions.parse(decisions.add(so_far, *_deferral(deferred))))
    location = ledger.location
    try:
        completed = session.parse(_completed(location.files.text(location.path(layout.SESSION)) or "", taken))
    except LedgergateError as error:
        raise error.at(ledger.shown(layout.SESSION)) from None
    written = lessons.parse(lessons.new(to_write, taken.lessons)) if to_write else ledger.lessons
    if lesson and not to_write:
        completed = completed._replace(later_lessons=(*completed.later_lessons, lesson))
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


def attempt(editor: Editor, lesson: str, tried: pins.PinSet) -> None:
    """Record the lesson of work that is given up, and what that work was."""
    ledger = editor.check_readable()
    parts: LessonParts = [None, None, None, lesson, None]
    editor.put_pins(ledger.pins._replace(tried={**ledger.pins.tried, **tried}))
    if not ledger.has_lessons:
        editor.edit(layout.LESSONS, lambda draft: lessons.finish(draft, parts))
    later_lessons(editor, parts)


def abandonment(editor: Editor) -> list[str]:
    """End a session as superseded. Return the ids of the lessons that it had retired, which now hold again."""
    undone = {one.id: one.retires for one in editor.ledger.decisions if one.retires}
    for name in undone:
        editor.edit(layout.DECISIONS, functools.partial(decisions.supersede, name=name))
    set_field(editor, session.LESSONS, "complete")
    set_field(editor, session.STATUS, "superseded")
    return list(undone.values())


def retirement(editor: Editor, lesson: str, reason: str) -> str:
    """Record that the lesson of this id no longer holds, and return the decision's id."""
    values = {"Reason": reason, "Consequence": "The lesson is no longer offered"}
    return decision(editor, "Retire a lesson", {**values, "Source": decisions.SOURCES[2], "Retires": lesson})


def _completed(old: str, taken: Taken) -> str:
    for entry in taken.evidence:
        old = session_edit.add_evidence(old, entry)
    return session_edit.set_field(session_edit.set_field(old, session.LESSONS, "complete"), session.STATUS, "completed")
