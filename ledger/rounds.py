"""The rounds of a session's review, as `pins.json` keeps them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..repo import cache
from . import questions
from .proof import Proof
from .questions import UNMET, Question

SHIP, BLOCK = "ship", "block"
CODE, PLAN = "code", "plan"
MAIN_AGENT = "main"
MOST_ROUNDS = 5  # without a ship; then a person decides


class Remark(NamedTuple):
    """One finding of a reviewer's, as opposed to a finding of a rule."""

    priority: int  # from 0, the worst, to 3
    title: str
    body: str = ""
    path: str = ""
    line: int = 0

    @property
    def blocks(self) -> bool:
        return self.priority < 2

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.path and self.line else self.path

    @property
    def headline(self) -> str:
        return f"P{self.priority} {self.title}" + (f" ({self.place})" if self.place else "")


class Round(NamedTuple):
    verdict: str
    content: str  # a fingerprint of what was reviewed
    stage: str = CODE
    reviewer: str = ""  # the key of the configured reviewer that was run; empty for a typed verdict
    model: str = ""
    by: str = ""  # the name that a typed verdict gave
    summary: str = ""
    findings: tuple[Remark, ...] = ()
    reply: str = ""  # the builder's answer to the round before
    is_repeat: bool = False  # of an earlier round, whose content the work has come back to
    agent: str = ""  # who was seen to type the verdict, with `model`: a kind of subagent, or MAIN_AGENT
    # The rest is for a block, which is known by it in any ledger.
    id: str = ""
    files: tuple[str, ...] = ()  # the paths that `content` is of
    origin: str = ""  # the session in which it was given, if it was carried into this ledger
    questions: tuple[Question, ...] | None = None  # with their rulings; None where the stored round does not say
    shown: tuple[str, ...] = ()  # the files that the reviewer read, if that was only what changed since a ship

    @property
    def identity(self) -> object:
        """What tells this round from others, in any ledger that it was carried into."""
        return self.id or self._replace(is_repeat=False, origin="")

    @property
    def is_by_a_person(self) -> bool:
        return bool(self.by) and not self.agent

    @property
    def was_run(self) -> bool:
        return bool(self.reviewer)

    @property
    def is_the_builders_own(self) -> bool:
        """Whether the main agent was seen to type the verdict, and named no reviewer."""
        return self.agent == MAIN_AGENT and not self.model

    @property
    def author(self) -> str:
        return self.by or self.model or self.reviewer.partition(":")[0]

    @property
    def reason(self) -> str:
        """The reason for a block, in one line."""
        more = f", and {len(self.findings) - 1} more" if len(self.findings) > 1 else ""
        if self.unmet and not any(remark.blocks for remark in self.findings):
            return self.unmet[0].headline
        return self.findings[0].headline + more if self.findings else self.summary

    @property
    def unmet(self) -> list[Question]:
        return [one for one in self.questions or () if one.ruling == UNMET]


def of_stage(rounds: Sequence[Round], stage: str) -> list[Round]:
    return [one for one in rounds if one.stage == stage]


def last(rounds: Sequence[Round], stage: str = CODE) -> Round | None:
    return next(reversed(of_stage(rounds, stage)), None)


def content_of(versions: Mapping[str, object]) -> str:
    """Return the fingerprint of some files, given each one's entry or text."""
    plain = {path: tuple(one) if isinstance(one, tuple) else one for path, one in versions.items()}
    return cache.fingerprint(repr(plain)).hex()[:32]


def standing_blocks(rounds: Iterable[Round]) -> list[Round]:
    """Return the blocks of the code that no later ship has lifted. Only a person's ship lifts a person's block."""
    standing: list[Round] = []
    for one in rounds:
        if one.stage == CODE and one.verdict == BLOCK:
            standing.append(one)
        elif one.stage == CODE:
            standing = [block for block in standing if block.is_by_a_person and not one.is_by_a_person]
    return standing


def never_lifted(copies: Iterable[Sequence[Round]]) -> list[Round]:
    """Return the blocks that stand in every one of these lists that has them."""
    standing: dict[object, Round] = {}
    lifted: set[object] = set()
    for copy in copies:
        own = {block.identity: block for block in standing_blocks(copy)}
        lifted.update(one.identity for one in copy if one.verdict == BLOCK and one.identity not in own)
        standing = own | standing
    return [block for identity, block in standing.items() if identity not in lifted]


def persons_block(rounds: Iterable[Round]) -> Round | None:
    return next((block for block in reversed(standing_blocks(rounds)) if block.is_by_a_person), None)


def unasked(given: Round, criteria: Iterable[str], proofs: Mapping[str, Proof]) -> list[Question]:
    """Return the claims that a round lacks. One that was stored before questions were asked holds for any criteria."""
    claims = questions.of(() if given.questions is None else criteria, proofs, {})
    return questions.lacking(given.questions or (), claims)


def open_findings(rounds: Sequence[Round]) -> list[Remark]:
    """Return the lesser findings that no reviewer has seen mended: none has read their file since and left them out."""
    found: dict[tuple[str, str], Remark] = {}
    for one in of_stage(rounds, CODE):
        if one.was_run and not one.is_repeat:
            found = {key: remark for key, remark in found.items() if one.shown and remark.path not in one.shown}
            found |= {(remark.title, remark.path): remark for remark in one.findings if not remark.blocks}
    return list(found.values())


def are_used_up(rounds: Sequence[Round], stage: str = CODE) -> bool:
    """Return whether MOST_ROUNDS reviews in a row were blocks. A verdict that was only recorded again is no round."""
    blocks = 0
    for one in of_stage(rounds, stage):
        if one.verdict == SHIP and not one.is_repeat:
            blocks = 0
        elif one.was_run and not one.is_repeat:
            blocks += 1
    return blocks >= MOST_ROUNDS


def to_record(one: Round) -> dict[str, Any]:
    record = _without_defaults(one)
    for key in record.keys() & {"findings", "questions"}:
        record[key] = list(map(_without_defaults, record[key]))
    return record


def _without_defaults(one: Round | Remark | Question) -> dict[str, Any]:
    defaults = one._field_defaults
    return {key: value for key, value in one._asdict().items() if key not in defaults or value != defaults[key]}


def from_record(record: Any) -> Round:
    """Return a stored round. A damaged one raises TypeError, KeyError or AttributeError."""
    remarks = tuple(Remark(**_known(row, Remark(0, "")._asdict())) for row in record.get("findings", []))
    paths = {key: tuple(map(str, record.get(key, []))) for key in ("files", "shown")}
    given = Round(**_known({**record, "findings": remarks, **paths, "questions": None}, Round("", "")._asdict()))
    if "questions" not in record:
        return given
    example = Question("", "")._asdict()
    return given._replace(questions=tuple(Question(**_known(row, example)) for row in record["questions"]))


def _known(record: dict[str, Any], examples: dict[str, Any]) -> dict[str, Any]:
    """Return the values of the keys that `examples` has, if they are of its types. Later versions may add keys."""
    values = {key: value for key, value in record.items() if key in examples}
    if any(type(value) is not type(examples[key]) for key, value in values.items()):
        raise TypeError(record)
    return values
