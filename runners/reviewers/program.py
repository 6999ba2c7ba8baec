"""What the four agent programs share: where they start, and how their stream of events becomes an answer."""

import contextlib
import json
from typing import Any, NamedTuple

from ...ledger.rounds import BLOCK
from ..process import Captured
from .answer import Answer, CouldNotReview, excerpt, from_text
from .call import Call, failure

COMPACTED = "the model's context is too small, and it answered from a summary of the diff"


class Message(NamedTuple):
    """One thing that the model said. A call of a tool is an empty one, so what came before it is not the last."""

    text: str
    model: str


def outside(call: Call) -> Call:
    """Starts the program in the scratch folder, where it finds none of the repository's settings."""
    return call._replace(root=call.scratch)


def located_prompt(call: Call) -> str:
    """Its first line also keeps a leading `/` from being taken for a command."""
    return f"The repository is at {call.root}. Use absolute paths to read its files.\n\n{call.prompt}"


def model_option(call: Call) -> list[str]:
    return ["--model", call.model] if call.model else []


def events(done: Captured) -> list[dict[str, Any]]:
    """The lines of its output that are JSON objects."""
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


def settle(done: Captured, messages: list[Message], error: str, has_ended: bool) -> Answer:
    """A ship must be the last message of a run that ended well. A block stands whatever went wrong after it.

    A later ship replaces only a block without findings: a model that is held to a schema announces its work so.
    """
    blocks = []
    for message in messages:
        with contextlib.suppress(CouldNotReview):
            if (answer := _answer(message)).verdict == BLOCK:
                blocks.append(answer)
    if reasoned := [block for block in blocks if block.findings]:
        return reasoned[-1]
    try:
        if done.status:
            raise failure(done, error)
        if error:
            raise CouldNotReview(f"it failed: {excerpt(error)}")
        if not has_ended:
            said = excerpt(done.err or done.out)
            raise CouldNotReview("it stopped without a result" + (f": {said}" if said else ""))
        return _answer(messages[-1] if messages else Message("", ""))
    except CouldNotReview:
        if blocks:
            return blocks[-1]
        raise


def _answer(message: Message) -> Answer:
    return from_text(message.text)._replace(model=excerpt(message.model))
