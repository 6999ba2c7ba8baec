"""Commit messages: what they say about their session, and adding a trailer."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from . import text
from .git import Git

SESSION_TRAILER = "Session-Ledger"
NO_SESSION = "none"
CHECKPOINT_TRAILER = "Checkpoint: yes"
# Git says whether a message ends in trailers. If it wrote ours too, it would turn `https://` into `https: //`.
_ASK_FOR_TRAILERS = ("interpret-trailers", "--parse", "--no-divider")
_SESSION = re.compile(r"(?im)^([ \t]*)Session-Ledger[ \t]*:[ \t]*(\S.*?)[ \t\r]*$")
_CHECKPOINT_SUBJECT = re.compile(r"(?i:\[?wip)(?![\w-])|(?:fixup|squash|amend)!")
_CHECKPOINT = r"(?im)^Checkpoint[ \t]*:[ \t]*yes[ \t\r]*$"
_ASIDE = r"(?i)#|[\w-]+-by: |\s*$"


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
    """Return the sessions that it names, whether it says `none`, whether it is a checkpoint, and what it reverts."""
    # A squash keeps each commit's trailer in the body, where git sees none: oldest first in a rebase, and newest
    # first and indented in a merge.
    trailers = _SESSION.findall(rest)
    names = [name for indent, name in reversed(trailers) if not indent] + [name for indent, name in trailers if indent]
    sessions = tuple(name for name in dict.fromkeys(names) if name.lower() != NO_SESSION)
    is_marked = "checkpoint" in rest.lower() and re.search(_CHECKPOINT, _last_paragraph(rest))
    reverted = re.findall(r"This reverts commit ([0-9a-f]{7,64})", rest) if "This reverts" in rest else []
    return sessions, bool(names and not sessions), bool(is_marked), tuple(reverted)


def _last_paragraph(rest: str) -> str:
    """Return the last paragraph that is more than comments, or a `Co-authored-by` that was given its own `-m`."""
    paragraphs = reversed(rest.replace("\r", "").split("\n\n"))
    return next((one for one in paragraphs if not all(re.match(_ASIDE, line) for line in one.split("\n"))), "")


def read_ahead(git: Git, path: str) -> None:
    git.start(*_ASK_FOR_TRAILERS, "--", path)


def trailers_in(git: Git, path: str) -> str:
    """Return the lines that git takes for the trailers of the message in a file."""
    return git.run(*_ASK_FOR_TRAILERS, "--", path).decode(errors="replace")


def without_none(body: str) -> str:
    """Return the message without its `Session-Ledger: none` lines."""
    return re.sub(rf"(?im)^[ \t]*{SESSION_TRAILER}[ \t]*:[ \t]*{NO_SESSION}[ \t\r]*$\n?", "", body)


class Draft:
    """The file that git hands to commit-msg, still with its comments and the diff of `commit -v`.

    `cleanup` is git's `commit.cleanup`. A hook is not told of `--cleanup`, so a wrong guess must leave the trailers
    readable: `parse` looks past comment lines at the end.
    """

    def __init__(self, raw: str, comment: str, edited: bool, cleanup: str = "default"):
        self._raw = raw
        lines = text.split_lines(raw)
        if comment == "auto":  # Git takes a character that starts no line of the message, and shows it in its template.
            comment = next((line[0] for line in reversed(lines) if re.fullmatch(r"[#;@!$%^&|:]\s*", line)), "\0")
        self._comment = comment
        scissors = f"{comment} ------------------------ >8 ------------------------"
        lines = lines[: next((n for n, line in enumerate(lines) if line.startswith(scissors)), None)]
        # Git's template starts with an empty line. It is there without an edit if the editor itself is `:`.
        is_template = edited or (bool(lines) and not lines[0].strip())
        strips = cleanup == "strip" or (is_template and cleanup not in ("whitespace", "verbatim", "scissors"))
        # Git strips its own list of conflicts under a flag when it goes on with a cherry-pick.
        gits_own = next((n for n, line in enumerate(lines, 1) if line.rstrip() == f"{comment} Conflicts:"), None)
        first_stripped = 0 if strips else gits_own or len(lines) + 1
        numbered = enumerate(lines, 1)
        self._kept = [(n, line) for n, line in numbered if n < first_stripped or not line.startswith(comment)]
        self.body = "".join(line for _, line in self._kept).strip()

    def has_only(self, template: str) -> bool:
        """Whether it is empty, or says no more than the template that it began as."""

        def said(lines: Iterable[str]) -> list[str]:
            return [line.rstrip() for line in lines if line.strip() and not line.startswith("Signed-off-by: ")]

        unfilled = (line for line in text.split_lines(template) if not line.startswith(self._comment))
        return said(line for _, line in self._kept) in ([], said(unfilled))

    def with_trailers(self, trailers: list[str], has_trailers: bool) -> str:
        """Return the file with trailers at the message's end. A `Checkpoint` that they part from it is said again."""
        last = max(number for number, line in self._kept if line.strip())
        added = ("" if has_trailers else "\n") + "".join(f"{trailer}\n" for trailer in trailers)
        if parse(self.body).checkpoint and not parse(f"{self.body}\n{added}").checkpoint:
            added += f"{CHECKPOINT_TRAILER}\n"
        return text.insert_lines(self._raw, last, added)
