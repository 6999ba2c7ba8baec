"""Reading `session.md`."""

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..repo import cache
from . import fields, values, verification
from .evidence import Entry
from .fields import Field
from .markdown import HEADING, TEXT, Block

OPEN = ("ready", "active", "blocked")
WORK_TYPES = ("new idea", "new feature", "improvement", "bug", "security", "question", "business")
STATUS, VERDICT, LESSONS, WORK_TYPE = "Status", "Review verdict", "Lessons", "Work type"
SPINE, PLAN, PHASE, VERIFICATION = "Primary spine", "Authoritative plan", "Current phase", "Verification"
SKILL_MODE = "Skill mode"

# Every field in the spec's order: what a new ledger holds, and the values allowed where the spec lists them.
FIELDS: dict[str, tuple[str, tuple[str, ...]]] = {
    STATUS: ("active", (*OPEN, "completed", "superseded")),
    "Work context": ("personal", ("job-client", "personal")),
    "Branding": ("client-project-only", ("client-project-only", "existing-project-opt-in")),
    WORK_TYPE: ("2 — new feature", ()),
    SKILL_MODE: ("4", ("1", "2", "3", "4", "5")),
    SPINE: ("none", ()),
    PHASE: ("build", ("intake", "analysis", "plan", "build", "verify", "review", "security", "lessons", "commit")),
    PLAN: ("none", ()),
    "Stage A model": ("n/a", ()),
    "Stage B model": ("n/a", ()),
    "Stage C model": ("n/a", ()),
    "Stage D model": ("n/a", ()),
    "Model separation": ("A != C; B != D", ()),
    "High backup model": ("n/a", ()),
    "Low backup model": ("n/a", ()),
    "Automatic failover": ("idle", ("idle", "high-active", "low-active", "exhausted")),
    "Last failover": ("none", ()),
    "Recovery durability warning": ("none", ()),
    "CodeGraph": ("n/a", ("n/a", "pending", "ready", "blocked")),
    "Runtime": ("advisor=off; orchestration=serial; checkpoint=off", ()),
    "Add-ons": ("Ponytail=off; memory=off; language skills=none; cost=default", ()),
    VERIFICATION: ("tests=pending; DAP=n/a; UI=n/a; security=n/a", ()),
    VERDICT: ("pending", ("pending", "ship", "block")),
    "Collaboration": ("off", ("off", "view-approved", "write-approved")),
    "Commit": ("not-ready", ("not-ready", "offered", "created", "skipped")),
    "Approval policy": ("ask", ()),
    LESSONS: ("pending", ("pending", "complete")),
}
LABELS = {fields.label_key(label): label for label in FIELDS}
# The values that an empty box before them withholds.
CLAIMS = (*values.CLAIMS, "superseded")


class Session(NamedTuple):
    found: dict[str, list[Field]]  # by the spec's label; more than one where a field is repeated
    gates: tuple[verification.Gate, ...] = ()
    evidence: tuple[Entry, ...] = ()
    says_pinned: bool = False  # its list of reviews has one that wrote a pin

    def value(self, label: str) -> str:
        return self.found[label][0].value if label in self.found else ""

    def line(self, label: str) -> int:
        return self.found[label][0].line if label in self.found else 1

    def choices(self, label: str) -> set[str | None]:
        return {values.read(field.value, FIELDS[label][1]) for field in self.found.get(label, ())}

    def choice(self, label: str) -> str | None:
        """None if the field is missing, unclear, or given twice with different values."""
        choices = self.choices(label)
        return choices.pop() if len(choices) == 1 else None

    def shown(self, label: str) -> str | None:
        """Like `choice`, whatever remark follows the value. A ledger that has landed is shown, and not judged."""
        named = {values.named(field.value, FIELDS[label][1]) for field in self.found.get(label, ())}
        return named.pop() if len(named) == 1 else None

    @property
    def status(self) -> str | None:
        return self.choice(STATUS)

    @property
    def claims_completion(self) -> bool:
        return any(
            re.match(r"\W*complete", field.value.lower())
            and "|" not in field.value
            and not field.value.startswith(fields.EMPTY_BOX)
            for field in self.found.get(STATUS, ())
        )

    @property
    def work_types(self) -> set[int]:
        return {number for field in self.found.get(WORK_TYPE, ()) if (number := work_type(field.value))}

    @property
    def spine(self) -> str | None:
        """As the ledger names it, which may be by an alias. None where it does not say."""
        name = fields.bare(self.value(SPINE)).lower()
        if not name.replace("-", "").isalnum():  # It has a note, or is spelled as words.
            name = re.sub(r"[\s_]+", "-", re.split(r"\s*[(—–,;]|\s-\s", name)[0].strip(" ."))
        aliases = {"n/a": "none", "no-spine": "none"}
        return aliases.get(name, name) if re.fullmatch(r"[\w/.-]+", name) else None

    @property
    def plan(self) -> str | None:
        value = self.value(PLAN)
        quoted = re.match(r"`([^`]+)`|\[[^\]]*\]\(<?([^)>]+)>?\)|\"([^\"]+)\"", value.strip("*"))
        path = quoted[quoted.lastindex or 0] if quoted else re.split(r"\s+(?:\(|[—–]|-\s)", value)[0].strip("* ")
        if re.fullmatch(r"(?i)(?:none|n/a|tbd|pending|-|<.*>)?\.?", path):
            return None
        return path.replace("\\", "/").removeprefix("./").rstrip("/")


def work_type(value: str) -> int | None:
    words = fields.bare(value).lower()
    if number := re.match(r"(?:type |#)?([1-7])(?!\d|\.\.|\s*\|)", words):
        return int(number[1])
    return next((n for n, label in enumerate(WORK_TYPES, 1) if re.match(rf"(?:new )?{label.split()[-1]}", words)), None)


def work_type_value(number: int) -> str:
    return f"{number} — {WORK_TYPES[number - 1]}"


def is_evidence_heading(block: Block) -> bool:
    title = fields.bare(block.text).lower()
    if block.kind == HEADING and block.level > 1:
        return bool(re.search(r"\bevidence\b", title))
    is_title = block.kind == HEADING or (block.kind == TEXT and not block.level)
    return is_title and bool(re.fullmatch(r"(?:acceptance )?evidence(?: index)?:?", title))


def split_evidence(blocks: list[Block]) -> Iterator[tuple[Block, bool]]:
    """Each block, and whether it is an evidence heading or under one."""
    level = 0
    for block in blocks:
        if block.kind == HEADING and block.level <= level:
            level = 0
        if not level and is_evidence_heading(block):
            level = block.level if block.kind == HEADING else 6
        yield block, bool(level)


@functools.lru_cache(maxsize=16)
def parse(text: str) -> Session:
    found, gates, entries, says_pinned = cache.remember(f"session\0{text}", lambda: _parse(text))
    by_label = {label: [Field(*field) for field in repeats] for label, repeats in found.items()}
    return Session(by_label, tuple(map(verification.Gate._make, gates)), tuple(map(Entry._make, entries)), says_pinned)


def _parse(text: str) -> tuple[Any, ...]:
    """The cache keeps only built-in types."""
    from . import session_reader

    session = session_reader.read(text)
    found = {label: list(map(tuple, repeats)) for label, repeats in session.found.items()}
    return found, list(map(tuple, session.gates)), list(map(tuple, session.evidence)), session.says_pinned


def surely_closed(data: bytes) -> bool:
    """A quick test that spares parsing thousands of old ledgers. False only means: parse it.

    It holds for one plain `Status` line, where no other line could give the field in any form.
    """
    lines = [line for line in data.lower().splitlines() if b"status" in line]
    labelled = [line for line in lines if re.search(rb"(?:^|\||\[x\]|\x1b\[[\d;]*m)[^a-z|]{0,90}status", line)]
    plain = rb"[-+*\s]*status[*`]*:[*`\s]*(?:completed|superseded)[*`\s]*"
    return len(labelled) == 1 and bool(re.fullmatch(plain, labelled[0]))
