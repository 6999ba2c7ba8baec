"""`reviews.md`: each round that has more than a line to say, for people. The gates read `pins.json`."""

import re
import textwrap
import time

from ..repo import text as texts
from . import inline
from .questions import Question
from .rounds import PLAN, SHIP, Remark, Round

_TITLE = "# Reviews\n"


def title(given: Round, number: int) -> str:
    return f"{'Plan round' if given.stage == PLAN else 'Round'} {number}"


def is_one_line(given: Round) -> bool:
    """Whether a round is a ship with only a summary, which its line in `session.md` then has."""
    return given.verdict == SHIP and not (given.findings or given.questions or given.reply)


def add(text: str, given: Round, number: int, subject: str) -> str:
    """Return the file with one more round. `subject` says what the reviewer was shown."""
    stamp = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime())
    parts = [
        f"## {title(given, number)}: {given.verdict}",
        f"{stamp}, run by {inline.as_code(given.author)}, on {subject}.",
    ]
    if given.reply:
        parts.append(f"The builder's reply to the block: {inline.as_text(given.reply)}")
    parts += _paragraphs(given.summary)
    if given.questions:  # With the findings they make one list, which formatters space evenly.
        parts.append(("\n\n" if given.findings else "\n").join(map(_ruling, given.questions)))
    parts += map(_finding, given.findings) if given.findings else ["No findings."]
    return texts.insert_lines(text or _TITLE, None, "\n" + "\n\n".join(parts) + "\n")


def _ruling(question: Question) -> str:
    because = f" — {inline.as_text(question.because)}" if question.because else ""
    return f"- **{question.id} {question.ruling or 'not ruled on'}** {inline.as_text(question.text)}{because}"


def _finding(remark: Remark) -> str:
    place = f" ({inline.as_code(remark.place)})" if remark.place else ""
    body = (textwrap.indent(paragraph, "  ") for paragraph in _paragraphs(remark.body))
    return "\n\n".join([f"- **P{remark.priority}** {inline.as_text(remark.title)}{place}", *body])


def _paragraphs(words: str) -> list[str]:
    """Return a reviewer's words as paragraphs. Fenced code becomes an indented block, which nothing in it can end."""
    found = []
    for place, part in enumerate(re.split(r"(?ms)^ *```\w* *\n(.*?)^ *``` *$", words)):
        if place % 2 == 0:
            found += [inline.as_text(line) for line in part.splitlines() if inline.one_line(line)]
        elif part.strip():
            found.append(textwrap.indent(part.strip("\n"), "    "))
    return found
