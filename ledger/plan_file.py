"""`plan.md`: its six parts, and the generated block within it."""

import re
from collections.abc import Sequence

from ..repo import text as texts
from ..repo.errors import LedgergateError
from . import inline, markdown

BEGIN, END = "<!-- plan-index:begin -->", "<!-- plan-index:end -->"
NONE_RECORDED = "None recorded."
PARTS = {
    "Goal": r"goal",
    "Acceptance evidence": r"acceptance|success",
    "Highest-cost failure modes": r"failure|risk",
    "Phases": r"phase|authoritative|task|step",
    "Verification and review gates": r"verification|gate",
    "Protected external actions": r"protected|approval",
}


def new(title: str, goal: str, acceptance: Sequence[str], risks: Sequence[str], has_spine: bool) -> str:
    """Return a plan.md. Each part is one line of a list, or a section if it was given words of its own."""
    usual = (
        inline.as_text(title),
        NONE_RECORDED,
        NONE_RECORDED,
        "As in the authoritative plan." if has_spine else "Build, verify, review, close.",
        "Evidence on the final content, and the verdict ship.",
        NONE_RECORDED,
    )
    listed = ("\n".join(f"- {inline.as_text(item)}" for item in items) for items in (acceptance, risks))
    given = dict(zip(PARTS, ["" if goal == title else inline.as_text(goal), *listed], strict=False))
    lines = (f"- {part}: {words}\n" for part, words in zip(PARTS, usual, strict=True) if not given.get(part))
    sections = (f"\n## {part}\n\n{body}\n" for part, body in given.items() if body)
    return "".join([f"# {inline.as_text(title)}\n\n", *lines, *sections])


def missing_parts(text: str) -> list[str]:
    prose = "\n".join(block.text for block in markdown.blocks(text)).lower()
    return [part for part, words in PARTS.items() if not re.search(words, prose)]


def _span(lines: list[str]) -> tuple[int, int] | None:
    """Return the indexes of the two marker lines, or None if the file has no generated block."""
    marks = [(number, line.strip()) for number, line in enumerate(lines) if line.rstrip() in (BEGIN, END)]
    if marks and any(line.lstrip().startswith(("```", "~~~")) for line in lines[: marks[-1][0]]):
        # A marker quoted in a code fence is the user's text.
        probe = "".join("\x01marker\n" if line.rstrip() in (BEGIN, END) else texts.normalize(line) for line in lines)
        shown = {number for block in markdown.blocks(probe) for number, line in block.lines if line == "\x01marker"}
        marks = [mark for mark in marks if mark[0] + 1 in shown]
    if not marks:
        return None
    if [mark for _, mark in marks] != [BEGIN, END]:
        raise LedgergateError(
            "the generated block's markers are damaged",
            line=marks[0][0] + 1,
            fix=f"leave one {BEGIN} followed by one {END}, or neither",
        )
    return marks[0][0], marks[1][0]


def block(text: str) -> str:
    """Return the generated block, without its markers."""
    lines = texts.split_lines(text)
    span = _span(lines)
    return "".join(lines[span[0] + 1 : span[1]]) if span else ""


def splice(text: str, generated: str) -> str:
    """Return the text with a new generated block. Everything outside the markers stays."""
    lines = texts.split_lines(text)
    if span := _span(lines):
        body = generated.replace("\n", texts.line_ending(lines[span[0]]))
        return "".join(lines[: span[0] + 1]) + body + "".join(lines[span[1] :])
    marked = f"{BEGIN}\n{generated}{END}\n"
    appended = texts.insert_lines(text, None, f"\n{marked}" if text else marked)
    # Below an unclosed fence the block would never be found again.
    return appended if _span(texts.split_lines(appended)) else texts.insert_lines(text, 0, f"{marked}\n")


def without_block(text: str) -> str:
    lines = texts.split_lines(text)
    if not (span := _span(lines)):
        return text
    start = span[0] - 1 if span[0] and not lines[span[0] - 1].strip() else span[0]
    return "".join(lines[:start] + lines[span[1] + 1 :])
