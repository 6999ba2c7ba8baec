"""Commit messages: what they say about their session, and adding a trailer."""

import re
from typing import NamedTuple

from ledgergate.repo import text

SESSION_TRAILER = "Session-Ledger"
CHECKPOINT_TRAILER = "Checkpoint: yes"
_SESSION = re.compile(r"(?im)^([ \t]*)Session-Ledger[ \t]*:[ \t]*(\S.*?)[ \t\r]*$")
_CHECKPOINT_SUBJECT = re.compile(r"(?i:\[?wip)(?![\w-])|(?:fixup|squash|amend)!")
_CHECKPOINT = re.compile(r"(?im)^Checkpoint[ \t]*:[ \t]*yes[ \t\r]*$")
_TRAILER = r"[\w-]+: |[ \t]|\(cherry picked from"


class Message(NamedTuple):
    subject: str
    session: str | None
    checkpoint: bool


def parse(body: str) -> Message:
    body = body.lstrip("\ufeff").strip()
    subject, _, rest = body.partition("\n")
    # A squash keeps each commit's trailer: oldest first in a rebase, newest first and indented in a merge.
    named = _SESSION.findall(rest)
    sessions = [name for indent, name in reversed(named) if not indent] or [name for _, name in named]
    marked = _CHECKPOINT.search(rest.replace("\r", "").rpartition("\n\n")[2])
    return Message(
        subject.strip(), sessions[0] if sessions else None, bool(_CHECKPOINT_SUBJECT.match(subject) or marked)
    )


class Draft:
    """The file that git hands to commit-msg, still with its comments and the diff of `commit -v`."""

    def __init__(self, raw: str, comment: str, edited: bool):
        self._raw = raw
        lines = text.split_lines(raw)
        if comment == "auto":
            comment = next((line[0] for line in lines if re.fullmatch(r"[#;@!$%^&|:]\s*", line)), "#")
        scissors = f"{comment} ------------------------ >8 ------------------------"
        lines = lines[: next((n for n, line in enumerate(lines) if line.startswith(scissors)), None)]
        # Without an editor git keeps comment lines: `-m "#12 Fix"` is a subject.
        literal = not edited and raw.startswith(comment)
        self._kept = [(n, line) for n, line in enumerate(lines, 1) if literal or not line.startswith(comment)]
        self.body = "".join(line for _, line in self._kept).strip()

    @property
    def is_empty(self) -> bool:
        return all(not line.strip() or line.startswith("Signed-off-by: ") for _, line in self._kept)

    def with_trailers(self, trailers: list[str]) -> str:
        last = max(number for number, line in self._kept if line.strip())
        head, _, paragraph = text.normalize(self.body).rpartition("\n\n")
        joins = head and all(re.match(_TRAILER, line) for line in paragraph.split("\n")) and paragraph[0] not in " \t"
        return text.insert_lines(self._raw, last, ("" if joins else "\n") + "".join(f"{t}\n" for t in trailers))
