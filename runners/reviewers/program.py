"""How an agent program's stream of events becomes an answer."""

import contextlib
import json
from typing import Any, NamedTuple

from ...ledger.rounds import BLOCK
from ..process import Captured
from .answer import Answer, CouldNotReview, excerpt, from_text
from .call import failure

COMPACTED = "the model's context is too small, and it answered from a summary of the diff"


class ModelMessage(NamedTuple):
    """One thing that the model said. A call of a tool is an empty one, so what came before it is not the last."""

    text: str
    model: str


def events(done: Captured) -> list[dict[str, Any]]:
    """Return the lines of a program's output that are JSON objects."""
    values = []
    for line in done.out.split("\n"):
        with contextlib.suppress(ValueError, RecursionError):
            values.append(json.loads(line))
    return rows(values)


def rows(value: Any) -> list[dict[str, Any]]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def word(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def settle(done: Captured, messages: list[ModelMessage], error: str, has_ended: bool) -> Answer:
    """Return a run's answer: a block whatever went wrong after it, or a ship that is the last message of a good run.

    A later ship replaces only a block without reasons: a model that is held to a schema announces its work so.
    """
    blocks = []
    for message in messages:
        with contextlib.suppress(CouldNotReview):
            if (answer := _answer(message)).verdict == BLOCK:
                blocks.append(answer)
    if reasoned := [block for block in blocks if block.is_reasoned_block]:
        return reasoned[-1]
    try:
        if done.status:
            raise failure(done, error)
        if error:
            raise CouldNotReview(f"it failed: {excerpt(error)}")
        if not has_ended:
            said = excerpt(done.err or done.out)
            raise CouldNotReview("it stopped without a result" + (f": {said}" if said else ""))
        return _answer(messages[-1] if messages else ModelMessage("", ""))
    except CouldNotReview:
        if blocks:
            return blocks[-1]
        raise


def _answer(message: ModelMessage) -> Answer:
    return from_text(message.text)._replace(model=excerpt(message.model))
