"""Reading `session.md`."""

import functools
import re
from typing import Any, NamedTuple

from ..repo import cache
from . import evidence, fields, lessons, markdown, values, verification
from .evidence import EvidenceEntry
from .fields import Field

OPEN = ("ready", "active", "blocked")
WORK_TYPES = ("new idea", "new feature", "improvement", "bug", "security", "question", "business")
STATUS, VERDICT, LESSONS, WORK_TYPE = "Status", "Review verdict", "Lessons", "Work type"
SPINE, PLAN, PHASE, VERIFICATION = "Primary spine", "Authoritative plan", "Current phase", "Verification"
SKILL_MODE, COMMIT = "Skill mode", "Commit"
BUG = 4  # of WORK_TYPES

# Every field in the spec's order: what a new ledger holds, and the values allowed where the spec lists them.
FIELDS: dict[str, tuple[str, tuple[str, ...]]] = {
    STATUS: ("active", (*OPEN, "completed", "superseded")),
    "Work context": ("personal (by default)", ("job-client", "personal")),
    "Branding": ("client-project-only", ("client-project-only", "existing-project-opt-in")),
    WORK_TYPE: ("2 — new feature (assumed)", ()),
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
    COMMIT: ("not-ready", ("not-ready", "offered", "created", "skipped")),
    "Approval policy": ("ask", ()),
    LESSONS: ("pending", ("pending", "complete")),
}
LABELS = {fields.label_key(label): label for label in FIELDS}


class Session(NamedTuple):
    found: dict[str, list[Field]]  # by the spec's label; more than one where a field is repeated
    gates: tuple[verification.Gate, ...] = ()
    evidence: tuple[EvidenceEntry, ...] = ()
    says_pinned: bool = False  # its list of reviews has one that wrote a pin
    claims_completion: bool = False  # a Status begins with "complete", whether or not its value can be read
    spine: str | None = None  # as the ledger names it, which may be by an alias
    plan: str | None = None
    work_types: frozenset[int] = frozenset()
    later_lessons: tuple[str, ...] = ()  # in Markdown: those that came after `lessons.md` was written

    def value(self, label: str) -> str:
        return self.found[label][0].value if label in self.found else ""

    def line(self, label: str) -> int:
        return self.found[label][0].line if label in self.found else 1

    def choices(self, label: str) -> set[str | None]:
        return {values.read(field.value, FIELDS[label][1]) for field in self.found.get(label, ())}

    def choice(self, label: str) -> str | None:
        """Return the field's listed value, or None if it is missing, unclear, or given twice with different values."""
        choices = self.choices(label)
        return choices.pop() if len(choices) == 1 else None

    def shown(self, label: str) -> str | None:
        """Return the listed value that the field begins with. It is for showing, and makes no pass."""
        named = {values.named(field.value, FIELDS[label][1]) for field in self.found.get(label, ())}
        return named.pop() if len(named) == 1 else None

    @property
    def status(self) -> str | None:
        return self.choice(STATUS)

    @property
    def is_fix(self) -> bool:
        return BUG in self.work_types


def work_type(value: str) -> int | None:
    words = fields.bare(value).lower()
    if number := re.match(r"(?:type |#)?([1-7])(?!\d|\.\.|\s*\|)", words):
        return int(number[1])
    return next((n for n, label in enumerate(WORK_TYPES, 1) if re.match(rf"(?:new )?{label.split()[-1]}", words)), None)


def work_type_value(number: int) -> str:
    return f"{number} — {WORK_TYPES[number - 1]}"


@functools.lru_cache(maxsize=16)  # A command reads its ledger again after each edit.
def parse(text: str) -> Session:
    found, gates, entries, *rest = cache.remember(f"session\0{text}", lambda: _parse(text))
    by_label = {label: [Field(*field) for field in repeats] for label, repeats in found.items()}
    return Session(
        by_label, tuple(map(verification.Gate._make, gates)), tuple(map(EvidenceEntry._make, entries)), *rest
    )


def _parse(text: str) -> tuple[Any, ...]:
    """Return the parts of a `Session` in built-in types, which is all that the cache keeps."""
    from . import session_reader

    blocks = markdown.blocks(text, with_heads=True)
    read = session_reader.read(text, blocks, {key: FIELDS[label][1] for key, label in LABELS.items()})
    found = {label: [field for field in read if field.label == key] for key, label in LABELS.items()}
    return (
        {label: list(map(tuple, repeats)) for label, repeats in found.items() if repeats},
        [tuple(gate) for field in found[VERIFICATION] for gate in verification.read(field)],
        evidence.entries(blocks, {field.line for field in read}),
        any(re.match(evidence.STAMP + r"ship, \d+ files? pinned", block.text) for block in blocks),
        any(re.match(r"(?i)(?!\[ \] )\W*complete[^|]*$", field.value) for field in found[STATUS]),
        _spine(found[SPINE][0].value) if found[SPINE] else None,
        _plan(found[PLAN][0].value) if found[PLAN] else None,
        frozenset(number for field in found[WORK_TYPE] if (number := work_type(field.value))),
        tuple(lessons.later(blocks)),
    )


def _spine(value: str) -> str | None:
    before_note = re.split(r"\s*[(—–,;]|\s-\s", fields.bare(value).lower())[0]
    name = re.sub(r"[\s_]+", "-", before_note.strip(" ."))
    if name in ("n/a", "no-spine"):
        return "none"
    return name if re.fullmatch(r"[\w/.-]+", name) else None


def _plan(value: str) -> str | None:
    quoted = re.match(r"`([^`]+)`|\[[^\]]*\]\(<?([^)>]+)>?\)|\"([^\"]+)\"", value.strip("*"))
    path = quoted[quoted.lastindex or 0] if quoted else re.split(r"\s+(?:\(|[—–]|-\s)", value)[0].strip("* ")
    if re.fullmatch(r"(?i)(?:none|n/a|tbd|pending|-|<.*>)?\.?", path):
        return None
    return path.replace("\\", "/").removeprefix("./").rstrip("/")
