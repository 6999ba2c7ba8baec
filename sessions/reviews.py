"""Recording a review: its verdict, the content that it saw, and who gave it."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from ..ledger import inline, layout, models, reviews_file, rounds, session, session_edit
from ..ledger.pins import PinSet
from ..ledger.reader import Ledger
from ..ledger.rounds import Round
from ..rules.rule import count
from . import round_log
from .editor import Editor
from .recording import field_text, set_field

_FAILOVER, _LAST_FAILOVER = "Automatic failover", "Last failover"


class Pinned(NamedTuple):
    """What a `ship` of the code saw."""

    files: PinSet
    includes: tuple[str, ...]  # as in `Pins`


def fields_of(stage: str, fields: session.Session) -> tuple[str, str]:
    """Return the labels of the fields that name a stage's builder and its reviewer."""
    return ("Stage A model", "Stage C model") if stage == rounds.PLAN else models.stages_of_code(fields)


def authors(ledger: Ledger, stage: str) -> set[str]:
    """Return the builders: the models whose work a review of that stage is of."""
    return ledger.models_at(fields_of(stage, ledger.session)[0])


def typed(editor: Editor, given: Round, pinned: Pinned | None) -> str:
    """Record a typed verdict, and return it in a few words."""
    ledger = editor.check_readable()
    label, before = fields_of(given.stage, ledger.session)[1], rounds.last(ledger.pins.rounds)
    was_blocked = "block" in ledger.session.choices(session.VERDICT) or bool(before and before.verdict == rounds.BLOCK)
    overturns = was_blocked and given.verdict == rounds.SHIP
    summary = entry = _summary(given, pinned)
    if name := given.by or given.model:
        entry += f", by {inline.as_code(name)}"
    if given.agent not in ("", rounds.MAIN_AGENT):
        entry += f", as the subagent {inline.as_code(given.agent)}"
    if given.is_the_builders_own:
        entry += ", by the builder"
    if overturns:
        entry += ", overturning a block"
    values = _verdict_and_status(ledger, given)
    if given.model:
        values[label] = field_text(given.model)
    elif models.of_stage(ledger.session, label) and (overturns or (before and (before.was_run or given.by))):
        values[label] = "n/a"  # The model that gave the last verdict did not give this one.
        if not (before and before.model):
            entry += f" of {inline.as_code(ledger.session.value(label).strip('`'))}"
    _write(editor, given, pinned, values, entry + _note(given))
    return summary


def run(editor: Editor, given: Round, pinned: Pinned | None, subject: str) -> None:
    """Record a round that a reviewer gave. `subject` says what it was shown."""
    ledger = editor.check_readable()
    number = len(rounds.of_stage(ledger.pins.rounds, given.stage)) + 1
    entry = f"{_summary(given, pinned)}, run by {inline.as_code(given.author)}, {count(len(given.findings), 'finding')}"
    if reviews_file.is_one_line(given):
        entry += _note(given)
    else:
        # The findings come first, so that they are kept even where session.md can't take the verdict.
        editor.edit(layout.REVIEWS, lambda old: reviews_file.add(old, given, number, subject))
        entry += f" ([{reviews_file.title(given, number).lower()}]({layout.REVIEWS}))"
    _write(editor, given, pinned, _fields_after(ledger, given), entry)


def restore(editor: Editor, given: Round) -> None:
    """Record an earlier verdict again, for work that is as it was then. A ship's pins are still the ledger's."""
    ledger = editor.check_readable()
    by = f" by {inline.as_code(given.author)}" if given.author else ""
    entry = f"the earlier {given.verdict}{by} stands, since the content is the same"
    _write(editor, given._replace(is_repeat=True, id="", origin=""), None, _fields_after(ledger, given), entry)


def carry_in(editor: Editor, blocks: Sequence[Round]) -> None:
    """Record blocks that were given in another session, or in another copy of this ledger."""
    for given in blocks:
        by = f" by {inline.as_code(given.author)}" if given.author else ""
        entry = f"the earlier block{by} stands, from {inline.as_code(given.origin)}"
        _write(editor, given._replace(is_repeat=True), None, {session.VERDICT: rounds.BLOCK}, entry)


def lift(editor: Editor, given: Round) -> None:
    """Record a person's ship that only lifts a block, since the verdict here is the reviewers' to give."""
    entry = f"ship by {inline.as_code(given.by)}, which lifts the block; the reviewers are still to be asked"
    _write(editor, given, None, {session.VERDICT: "pending"}, entry + _note(given))


def _note(given: Round) -> str:
    return f": {inline.as_text(given.summary)}" if given.summary else ""


def _fields_after(ledger: Ledger, given: Round) -> dict[str, str]:
    model = given.model or (f"unknown ({given.author})" if given.was_run else "n/a")
    values = {fields_of(given.stage, ledger.session)[1]: field_text(model)}
    return values | (_verdict_and_status(ledger, given) if given.stage == rounds.CODE else {})


def _verdict_and_status(ledger: Ledger, given: Round) -> dict[str, str]:
    """Return the values of the fields for a verdict. A block reopens a completed session."""
    reopens = given.verdict == rounds.BLOCK and ledger.session.claims_completion
    return {session.VERDICT: given.verdict} | ({session.STATUS: "active"} if reopens else {})


def failover(editor: Editor, stage: str, failed: Sequence[str], activated: str | None) -> None:
    """Record that the `failed` reviewers could not review, and that `activated` then did, or that nobody was left."""
    fields = editor.ledger.session
    if not activated:
        if len(failed) > 1:
            set_field(editor, _FAILOVER, "exhausted")
        return
    if not failed:
        if fields.choice(_FAILOVER) == "exhausted":
            set_field(editor, _FAILOVER, "idle")
        return
    level = "high" if len(failed) == 1 else "low"
    backups = set().union(*(models.of_stage(fields, f"{which} backup model") for which in ("High", "Low")))
    label = f"{level.capitalize()} backup model"
    if not models.of_stage(fields, label) and models.underlying(activated) not in backups:
        set_field(editor, label, field_text(activated))
    note = f"(stage {fields_of(stage, fields)[1].split()[1]})"
    latest = f"{field_text(failed[-1])} -> {field_text(activated)} at {time.strftime('%FT%TZ', time.gmtime())} {note}"
    # Another stage's failover still tells which models worked there.
    others = [one for one in fields.value(_LAST_FAILOVER).split("; ") if {">", "→"} & set(one) and note not in one]
    set_field(editor, _LAST_FAILOVER, "; ".join([latest, *others]))
    set_field(editor, _FAILOVER, f"{level}-active")


def follow_up(ledger: Ledger) -> list[str]:
    """Return the findings that did not block, as lines for the lessons."""
    lines = {}
    for given in rounds.of_stage(ledger.pins.rounds, rounds.CODE):
        note = ", before the work was mended" if given.verdict == rounds.BLOCK else ""
        for remark in given.findings:
            if not remark.blocks:
                lines[remark.title, remark.path] = f"From the review{note}: {remark.headline}"
    return list(lines.values())


def _summary(given: Round, pinned: Pinned | None) -> str:
    if given.stage == rounds.PLAN:
        return f"plan: {given.verdict}"
    return f"ship, {count(len(pinned.files), 'file')} pinned" if pinned else given.verdict


def _write(editor: Editor, given: Round, pinned: Pinned | None, values: dict[str, str], entry: str) -> None:
    """Record a round in the pins, and the fields' `values` and an `entry` in `session.md`."""

    def change(text: str) -> str:
        for label, value in values.items():
            text = session_edit.set_field(text, label, value)
        return session_edit.add_entry(text, "Reviews", entry)

    ledger = editor.check_readable()
    editor.try_edit(layout.SESSION, change)
    if given.verdict == rounds.BLOCK and not given.origin:
        given = given._replace(id=os.urandom(8).hex())
    if given.stage == rounds.CODE and any(one.verdict == rounds.BLOCK for one in (*ledger.pins.rounds, given)):
        round_log.add(editor.workspace.repo, ledger.id, given)
    # Only the last verdict's giver is the reviewer.
    reviewer = fields_of(given.stage, ledger.session)[1]
    seen = {label: names for label, names in ledger.pins.seen.items() if label != reviewer}
    seen |= {reviewer: (given.model,)} if given.agent and given.model else {}
    pins = ledger.pins._replace(rounds=(*ledger.pins.rounds, given), seen=seen)
    editor.put_pins(pins._replace(review=pinned.files, includes=pinned.includes) if pinned else pins)
    editor.edit(layout.SESSION, change)
