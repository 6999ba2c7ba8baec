"""From the text of `session.md` to its fields and its evidence. Notes reuse the fields' labels, and are left out."""

import re

from ..repo.errors import LedgergateError
from . import evidence, field_forms, fields, markdown, values, verification
from .evidence import Entry
from .fields import Field
from .markdown import HEAD, HEADING, ITEM, QUOTE, Block
from .session import (
    CLAIMS,
    FIELDS,
    LABELS,
    LESSONS,
    PLAN,
    STATUS,
    VERDICT,
    VERIFICATION,
    WORK_TYPE,
    Session,
    is_evidence_heading,
    split_evidence,
    work_type,
)

_ENTRY_LENGTH = 2000
_LONG_WORDS = [label for label in FIELDS if label == PLAN or label.endswith(" model")]


def read(text: str) -> Session:
    blocks = markdown.blocks(text, with_heads=True)
    collector = _FieldCollector()
    evidence_blocks: list[Block] = []
    for position, (block, in_evidence) in enumerate(split_evidence(blocks)):
        taken = collector.take(block, in_evidence)
        for field in taken:
            if LABELS[field.label] == VERIFICATION:
                repeats = collector.found[VERIFICATION]
                below = field_forms.lines_below(field, blocks, position, LABELS)
                repeats[repeats.index(field)] = field._replace(more=below)
        if in_evidence and not taken:
            evidence_blocks.append(block)
    evidence_lines = {block.line + n for block in evidence_blocks for n in range(block.text.count("\n") + 1)}
    others = [
        *field_forms.in_front_matter(text, LABELS),
        *field_forms.in_tables(blocks, LABELS),
        *field_forms.behind_ticks(blocks, LABELS),
    ]
    collector.take_others(others, evidence_lines)
    collector.take_others(list(field_forms.under_headings(blocks, LABELS)), evidence_lines, are_sections=True)
    field_lines = {field.line for repeats in collector.found.values() for field in repeats}
    entries: list[Entry] = []
    for block in evidence_blocks:
        if block.line not in field_lines:
            _add_evidence(entries, block)
    gates = tuple(gate for field in collector.found.get(VERIFICATION, ()) for gate in verification.read(field))
    pinned = any(re.match(evidence.STAMP + r"ship, \d+ files? pinned", block.text) for block in blocks)
    return Session(collector.found, gates, tuple(entries), pinned)


class _FieldCollector:
    """The fields of a file's blocks, given in order. Notes further down reuse words such as "Status"."""

    def __init__(self) -> None:
        self.found: dict[str, list[Field]] = {}
        self._section = 0  # how many headings have gone by
        self._first_section: dict[str, int] = {}  # where each label was first seen

    def take(self, block: Block, in_evidence: bool) -> list[Field]:
        """Keep the block's fields that are not mere notes, and return them."""
        if block.kind == HEADING:
            self._section += 1
        taken = []
        for field in fields.in_block(block):
            if label := LABELS.get(field.label):
                field = field_forms.unwrapped(field, block) if label in _LONG_WORDS else field
                self._first_section.setdefault(label, self._section)
                if not self._is_note(label, field, block, in_evidence):
                    self.found.setdefault(label, []).append(field)
                    taken.append(field)
        return taken

    def take_others(self, candidates: list[Field], evidence_lines: set[int], are_sections: bool = False) -> None:
        """Keep the fields of other forms that are not mere notes. Notes use tables, ticks and headings as well."""
        known = set(self.found)
        for field in candidates:
            label = LABELS[field.label]
            if field.line in evidence_lines:
                is_field = label == VERDICT and _is_exact(label, field)
            elif label in known:
                is_field = _is_exact(label, field)
            else:
                is_field = _is_likely(label, field, are_sections) or (
                    STATUS not in known and not _is_prose(label, field)
                )
            if is_field:
                self.found.setdefault(label, []).append(_checked(label, field))

    def _is_note(self, label: str, field: Field, block: Block, in_evidence: bool) -> bool:
        """Whether a labelled line only borrows a field's label.

        It does among the evidence. It also does in a later section, or nested below an earlier use of the label,
        unless its value is one that the spec allows. A second verdict is never just a note.
        """
        is_repeat = label in self.found
        if label == VERDICT or (not is_repeat and _is_field_value(label, field)):
            return False
        if in_evidence:
            return True
        is_elsewhere = self._first_section[label] != self._section or (block.level > 1 and is_repeat)
        return is_elsewhere and not values.named(field.value, FIELDS[label][1])


def _is_exact(label: str, field: Field) -> bool:
    """Whether it is surely the field again, where the ledger has that field already."""
    if field.form == fields.UNREADABLE:
        return label == VERDICT and any(values.named(text, FIELDS[label][1]) == "block" for _, text in field.more)
    if label == VERIFICATION:
        return field.form == fields.KEYS or fields.bare(field.value).lower().startswith("tests=")
    choice = values.named(field.value, FIELDS[label][1])
    if field.form in (fields.UNTICKED, fields.UNTICKED_BELOW):  # An item on a list of things to do.
        return choice == "block"
    return choice == "block" or choice == fields.bare(field.value).lower()


def _is_likely(label: str, field: Field, is_section: bool) -> bool:
    """Whether it is the field, in a ledger that has its `Status` in another form and lacks this one."""
    if label == VERDICT or _is_exact(label, field):
        return True
    if field.form == fields.UNREADABLE:
        return label == VERIFICATION
    if label == VERIFICATION:
        words = [fields.bare(fields.split_mark(text)[1]).lower() for _, text in ((0, field.value), *field.more)]
        names = "|".join(verification.NAMES)
        return not is_section or any(re.match(rf"(?:{names}) ?[=:]|passed$|failed$", text) for text in words)
    if FIELDS[label][1]:
        return bool(values.named(field.value, FIELDS[label][1]))
    return not is_section or " " not in field.value or (label == WORK_TYPE and bool(work_type(field.value)))


def _is_prose(label: str, field: Field) -> bool:
    """The lessons themselves, written under "Lessons", are not that field's value."""
    return label == LESSONS and field.form in (fields.BELOW, fields.SPREAD) and " " in field.value


def _checked(label: str, field: Field) -> Field:
    """The field as it counts. A claim behind an empty box is not made yet."""
    if field.form == fields.UNREADABLE:
        raise LedgergateError(f"{label} can't be read: {field.value}", line=field.line, fix="correct that line")
    choice = values.named(field.value, FIELDS[label][1])
    if field.form in (fields.UNTICKED, fields.UNTICKED_BELOW) and choice in CLAIMS:
        return field._replace(value=fields.EMPTY_BOX + field.value)
    notes = "; ".join(text for _, text in field.more) if field.form == fields.CELL else ""
    if choice == "ship" and notes and values.taking_back(notes):
        message = f"{label} can't be read: the note in the next cell takes it back"
        raise LedgergateError(message, line=field.line, fix="correct the verdict or the note")
    return field


def _add_evidence(entries: list[Entry], block: Block) -> None:
    """A block under the evidence heading opens an entry, or continues the one that it is nested in."""
    if block.kind in (HEADING, HEAD, QUOTE) or is_evidence_heading(block):
        return
    words = " ".join(block.text.replace("\t", " | ").split())[:_ENTRY_LENGTH]
    top_level = 1 if block.kind == ITEM else 0
    if entries and block.level > top_level:
        entries[-1] = entries[-1]._replace(text=f"{entries[-1].text} {words}"[:_ENTRY_LENGTH])
    else:
        entries.append(Entry(words, block.line))


def _is_field_value(label: str, field: Field) -> bool:
    """A field appended to the file lands under the evidence heading, and still counts."""
    return label in (STATUS, LESSONS) and bool(values.named(field.value, FIELDS[label][1]))
