"""`reviews.md`: each round that was run, for people to read. The gates read the same from `pins.json`."""

import time

from ledgergate.ledger import inline
from ledgergate.ledger.rounds import PLAN, Remark, Round
from ledgergate.repo import text as texts

_TITLE = "# Reviews\n"


def title(given: Round, number: int) -> str:
    return f"{'Plan round' if given.stage == PLAN else 'Round'} {number}"


def add(text: str, given: Round, number: int, subject: str) -> str:
    """`subject` says what the reviewer was shown."""
    stamp = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime())
    parts = [
        f"## {title(given, number)}: {given.verdict}",
        f"{stamp}, run by {inline.as_code(given.author)}, on {subject}.",
    ]
    if given.reply:
        parts.append(f"The builder's reply to the block: {inline.as_text(given.reply)}")
    parts += _paragraphs(given.summary)
    parts += map(_finding, given.findings) if given.findings else ["No findings."]
    return texts.insert_lines(text or _TITLE, None, "\n" + "\n\n".join(parts) + "\n")


def _finding(remark: Remark) -> str:
    place = f" ({inline.as_code(remark.place)})" if remark.place else ""
    return "\n\n  ".join([f"- **P{remark.priority}** {inline.as_text(remark.title)}{place}", *_paragraphs(remark.body)])


def _paragraphs(words: str) -> list[str]:
    return [inline.as_text(line) for line in words.splitlines() if inline.one_line(line)]
