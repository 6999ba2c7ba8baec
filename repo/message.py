"""Commit messages: what they say about their session, and adding a trailer."""

import functools
import re
from typing import NamedTuple

from ledgergate.repo import text

SESSION_TRAILER = "Session-Ledger"
NO_SESSION = "none"
CHECKPOINT_TRAILER = "Checkpoint: yes"
_SESSION = re.compile(r"(?im)^([ \t]*)Session-Ledger[ \t]*:[ \t]*(\S.*?)[ \t\r]*$")
_CHECKPOINT_SUBJECT = re.compile(r"(?i:\[?wip)(?![\w-])|(?:fixup|squash|amend)!")
_CHECKPOINT = r"(?im)^Checkpoint[ \t]*:[ \t]*yes[ \t\r]*$"
_TRAILER = r"[\w-]+: |[ \t]|\(cherry picked from"


class Message(NamedTuple):
    subject: str = ""
    sessions: tuple[str, ...] = ()  # that its trailers name, the newest first; a squash has several
    says_none: bool = False  # its only trailer is `Session-Ledger: none`
    checkpoint: bool = False
    reverts: tuple[str, ...] = ()  # the commits that `git revert` named in it

    @property
    def session(self) -> str | None:
        return self.sessions[0] if self.sessions else None

    @property
    def is_called_revert(self) -> bool:
        return self.subject.lower().startswith("revert")


def parse(body: str) -> Message:
    subject, _, rest = body.lstrip("\ufeff").strip().partition("\n")
    sessions, says_none, is_marked, reverts = _parse_rest(rest)
    return Message(subject.strip(), sessions, says_none, is_marked or bool(_CHECKPOINT_SUBJECT.match(subject)), reverts)


@functools.lru_cache(maxsize=16)  # A session's commits often have nothing but its trailer below the subject.
def _parse_rest(rest: str) -> tuple[tuple[str, ...], bool, bool, tuple[str, ...]]:
    """Its sessions, whether it says `none` instead, whether it has the checkpoint trailer, and what it reverts."""
    # A squash keeps each commit's trailer: oldest first in a rebase, newest first and indented in a merge.
    trailers = _SESSION.findall(rest)
    names = [name for indent, name in reversed(trailers) if not indent] + [name for indent, name in trailers if indent]
    sessions = tuple(name for name in dict.fromkeys(names) if name.lower() != NO_SESSION)
    last_paragraph = rest.replace("\r", "").rpartition("\n\n")[2]
    is_marked = "checkpoint" in last_paragraph.lower() and re.search(_CHECKPOINT, last_paragraph)
    reverted = re.findall(r"This reverts commit ([0-9a-f]{7,64})", rest) if "This reverts" in rest else []
    return sessions, bool(names and not sessions), bool(is_marked), tuple(reverted)


def without_none(body: str) -> str:
    """The message without its `Session-Ledger: none` lines."""
    return re.sub(rf"(?im)^[ \t]*{SESSION_TRAILER}[ \t]*:[ \t]*{NO_SESSION}[ \t\r]*$\n?", "", body)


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
