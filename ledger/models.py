"""Model selectors, reduced to the model underneath."""

import itertools
import re
from collections.abc import Iterable, Iterator

from ledgergate.ledger import fields
from ledgergate.ledger.session import Session

_FAILOVER = "Last failover"
_LONGEST = 300
_UNRECORDED = r"(?:n/?a|none|unknown|unrecorded|not \w+|pending|tbd|unset|unavailable)\b|<|&lt;|\W*$"
_EFFORT = r"latest|(?:non?-)?(?:thinking|reasoning)|none|off|minimal|low|medium|(?:x-?|extra-)?high|\d+[km]"
_SPEED = r"fast|lightning|highspeed"
_DATE = r"20\d{6}|20\d\d-\d\d-\d\d|(?:0[1-9]|1[0-2])-?[0-3]\d"
# After a colon or `@` these choose a route or a price. After a hyphen, `max` is part of names such as qwen3-max.
_ROUTE = r"max|free|nitro|floor|online|exacto|extended|beta|default|00\d"
_SUFFIX = rf"(?:[-:@](?:{_EFFORT}|{_SPEED}|{_DATE})|[:@](?:{_ROUTE})|-v\d:\d|-\d:0|\[[\w=,-]+\])$"
_FAMILIES = ("opus", "sonnet", "haiku")
_ARROW = r"->|→|=>"


def underlying(selector: str) -> str | None:
    """None where no model is recorded."""
    name = fields.bare(selector[:_LONGEST]).lower()
    if name == "n/a" or re.match(_UNRECORDED, name):
        return None
    name = re.sub(r"[\s_]+", "-", re.split(r"[(—–,;]|\s-\s", name)[0].strip(" .")).rpartition("/")[2]
    while (shorter := re.sub(_SUFFIX, "", name)) != name:
        name = shorter
    name = re.sub(r"^(?:[a-z-]+[.:])+(?=[a-z])", "", name).replace(".", "-")
    return _as_claude(name) or name.removeprefix("cursor-").removeprefix("claude-") or None


def _as_claude(name: str) -> str | None:
    """`FAMILY-VERSION`, from either order. Claude has no `max` model, and its `v2` is a cloud's revision."""
    parts = [part for part in name.split("-") if not re.fullmatch(f"cursor|anthropic|claude|max|v[12]|{_EFFORT}", part)]
    names, version = [part for part in parts if not part.isdigit()], [part for part in parts if part.isdigit()]
    if len(names) != 1 or not (names[0] in _FAMILIES or "claude" in name):
        return None
    return "-".join(names + (version[:1] if version[1:] == ["0"] else version))


def same(one: str, other: str) -> bool:
    """Whether two selectors or underlying names may be one model. A bare `opus` may be any version of Opus."""
    first, second = underlying(one), underlying(other)
    if first is None or second is None:
        return False
    return _spaced(first) == _spaced(second) or any(
        alias in _FAMILIES and name.startswith(f"{alias}-") for alias, name in ((first, second), (second, first))
    )


def _spaced(name: str) -> str:
    """`gpt5` is `gpt-5`."""
    return re.sub(r"(?<=[a-z])(?=\d)", "-", name)


def is_among(model: str, others: Iterable[str]) -> bool:
    return any(same(model, other) for other in others)


def of_stage(session: Session, label: str) -> set[str]:
    """The underlying models that worked at a stage: those that its field names, and those that took over from them."""
    worked = {name for field in session.found.get(label, ()) for name in _named(field.value)}
    if not label.startswith("Stage "):  # A backup model is a choice, which a failover does not change.
        return worked
    for field in session.found.get(_FAILOVER, ()):
        for failed, activated, stage in _failovers(field.value):
            is_ours = label.lower() == f"stage {stage} model" if stage else is_among(failed, worked)
            if is_ours:
                worked.add(activated)
    return worked


def _unescaped(value: str) -> str:
    """The commands write `-->` so that it ends no comment."""
    return value.replace("--&gt;", "->").replace("-->", "->")


def _named(value: str) -> list[str]:
    """Words after a comma are a note unless they look like a selector, as in `alpha-1, high effort`."""
    listed = re.split(r"[—–]|\s-\s", re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", _unescaped(value)))[0]
    first, *others = re.split(rf"{_ARROW}|[,;+]|\s(?:and|then|&)\s", listed)
    if underlying(first) is None and not re.search(_ARROW, listed):
        return []
    return [name for part in (first, *filter(_is_selector, others)) if (name := underlying(part))]


def _is_selector(part: str) -> bool:
    name = underlying(part) or ""
    is_note = re.match(r"\d|(?:round|pass|try|attempt|effort|temperature|context|see|since|from|at|on|via)\b", name)
    is_word = " " not in part.strip() and not re.fullmatch(f"{_EFFORT}|{_SPEED}|max", name)
    return not is_note and (is_word or bool(re.search(r"\d", name)) or name in _FAMILIES)


def _failovers(value: str) -> Iterator[tuple[str, str, str | None]]:
    """The failed model, the activated one, and the stage's letter where one is given."""
    for record in fields.bare(_unescaped(value)).lower().split(";"):
        stage = re.search(r"\(stage ([a-d])\)", record)
        chain = [underlying(re.split(r"\s(?:at|on|@)\s", part.strip())[0]) for part in re.split(_ARROW, record)]
        for failed, activated in itertools.pairwise(chain):
            if activated:
                yield failed or "", activated, stage[1] if stage else None
