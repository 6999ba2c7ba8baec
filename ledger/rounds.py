"""The rounds of a session's review, as `pins.json` keeps them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

SHIP, BLOCK = "ship", "block"
CODE, PLAN = "code", "plan"
MAIN_AGENT = "main"
MOST_ROUNDS = 5  # without a ship; then a person decides


class Remark(NamedTuple):
    """One finding of a reviewer's. The findings of the rules are another thing."""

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

    @property
    def was_run(self) -> bool:
        return bool(self.reviewer)

    @property
    def is_the_builders_own(self) -> bool:
        """It was seen to type the verdict, and named no reviewer."""
        return self.agent == MAIN_AGENT and not self.model

    @property
    def author(self) -> str:
        return self.by or self.model or self.reviewer.partition(":")[0]

    @property
    def reason(self) -> str:
        """For a block, in a line."""
        more = f", and {len(self.findings) - 1} more" if len(self.findings) > 1 else ""
        return self.findings[0].headline + more if self.findings else self.summary


def of_stage(rounds: Sequence[Round], stage: str) -> list[Round]:
    return [one for one in rounds if one.stage == stage]


def last(rounds: Sequence[Round], stage: str = CODE) -> Round | None:
    return next(reversed(of_stage(rounds, stage)), None)


def are_used_up(rounds: Sequence[Round], stage: str = CODE) -> bool:
    """A verdict that was only recorded again, as it stood, is no new round."""
    blocks = 0
    for one in of_stage(rounds, stage):
        if not one.is_repeat:
            blocks = 0 if one.verdict == SHIP else blocks + one.was_run
    return blocks >= MOST_ROUNDS


def to_record(one: Round) -> dict[str, Any]:
    return {**one._asdict(), "findings": [remark._asdict() for remark in one.findings]}


def from_record(record: Any) -> Round:
    """Raises TypeError, KeyError or AttributeError for a damaged one. Keys of later versions are passed over."""
    remarks = tuple(Remark(**_known(row, Remark(0, "")._asdict())) for row in record.get("findings", []))
    return Round(**_known({**record, "findings": remarks}, Round("", "")._asdict()))


def _known(record: dict[str, Any], examples: dict[str, Any]) -> dict[str, Any]:
    values = {key: value for key, value in record.items() if key in examples}
    if any(type(value) is not type(examples[key]) for key, value in values.items()):
        raise TypeError(record)
    return values
