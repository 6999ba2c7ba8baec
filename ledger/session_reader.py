"""Telling the fields of `session.md` from notes that use the same labels."""

import re
from collections.abc import Collection, Mapping

from ..repo.errors import LedgergateError
from . import evidence, field_forms, fields, values, verification
from .field_forms import LESSONS, STATUS, VERDICT, VERIFICATION
from .fields import Field
from .markdown import HEADING, Block

Options = Mapping[str, Collection[str]]  # each label in lower case, with the values that the spec lists for it


def read(text: str, blocks: list[Block], options: Options) -> list[Field]:
    """Return the fields of a file, given its blocks. `Label: value` lines come first, and then the other forms."""
    found = _field_lines(blocks, options)
    in_evidence = {number for block in evidence.section(blocks) for number, _ in block.lines}
    others = [
        *field_forms.in_front_matter(text, options),
        *field_forms.in_tables(blocks, options),
        *field_forms.behind_boxes(blocks, options),
    ]
    for candidates in (others, field_forms.under_headings(blocks, options)):
        known = {field.label for field in found}
        for field in candidates:
            if field.line in in_evidence:
                is_field = field.label == VERDICT and _is_repeat(field, options[VERDICT])
            elif field.label in known:
                is_field = _is_repeat(field, options[field.label])
            else:
                is_field = not _is_note(field, options[field.label], STATUS in known)
            if is_field:
                found.append(_as_it_counts(field, options[field.label]))
    return found


def _field_lines(blocks: list[Block], options: Options) -> list[Field]:
    """Return the `Label: value` lines that are fields. A verdict always is one.

    Among the evidence, only a first Status or Lessons with a listed value is. A label that comes again, nested or in a
    later section, is a field only with a listed value.
    """
    found: dict[str, list[Field]] = {}
    in_evidence = {block.line for block in evidence.section(blocks)}
    section, first_sections = 0, dict[str, int]()
    for position, block in enumerate(blocks):
        if block.kind == HEADING:
            section += 1
        for field in fields.in_block(block):
            if field.label not in options:
                continue
            is_listed = bool(values.named(field.value, options[field.label]))
            if block.line in in_evidence:
                is_field = is_listed and field.label in (STATUS, LESSONS) and field.label not in found
            elif field.label in found:
                is_field = is_listed or (first_sections[field.label] == section and block.level <= 1)
            else:
                is_field = True
            if is_field or field.label == VERDICT:
                first_sections.setdefault(field.label, section)
                found.setdefault(field.label, []).append(field_forms.with_lines_below(field, blocks, position, options))
    return [field for repeats in found.values() for field in repeats]


def _is_repeat(field: Field, options: Collection[str]) -> bool:
    """Return whether a field repeats a known one: as a block, a listed value alone, or the state of the tests."""
    if field.form == fields.UNREADABLE:
        return any(values.named(cell, options) == "block" for _, cell in field.more)
    words, choice = fields.bare(field.value).lower(), values.named(field.value, options)
    if field.label == VERIFICATION:
        return field.form == fields.KEY or words.startswith("tests=")
    return choice == "block" or (choice == words and not field.is_unticked)


def _is_note(field: Field, options: Collection[str], has_status: bool) -> bool:
    """Return whether the only use of a label is a note, as prose under the heading "Lessons" is."""
    is_listed = bool(values.named(field.value, options))
    if not has_status:  # The whole ledger is in these forms.
        return field.label == LESSONS and field.form == fields.BELOW and " " in field.value and not is_listed
    if field.label == VERIFICATION and field.form in (fields.BELOW, fields.ROWS):
        gate = rf"(?i)(?:{'|'.join(verification.NAMES)}) ?[=:]|(?:passed|failed)(?:;|$)"
        return not any(re.match(gate, fields.bare(fields.split_mark(line)[1])) for _, line in verification.lines(field))
    if field.label in (VERDICT, VERIFICATION):
        return False
    if options:
        return not is_listed
    is_prose = field.form == fields.BELOW and " " in field.value and field.label != "work type"
    return is_prose or field.form == fields.UNREADABLE


def _as_it_counts(field: Field, options: Collection[str]) -> Field:
    """Return the field, with a claim behind an empty box withheld. One that can't be read is an error."""
    if field.form == fields.UNREADABLE:
        message = f"{field.label.capitalize()} can't be read: {field.value}"
        raise LedgergateError(message, line=field.line, fix="correct that line")
    if field.is_unticked and values.named(field.value, options) in (*values.CLAIMS, "superseded"):
        return field._replace(value=fields.EMPTY_BOX + field.value)
    return field
