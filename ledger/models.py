"""Model selectors, reduced to the model underneath."""

import itertools
import re
from collections.abc import Iterable, Iterator

from . import fields
from .session import Session

_FAILOVER = "Last failover"
_LONGEST = 300
_UNRECORDED = r"(?:n/?a|none|unknown|unrecorded|not \w+|pending|tbd|unset|unavailable)\b|<|&lt;|\W*$"
_EFFORT = r"latest|(?:non?-)?(?:thinking|reasoning)|none|off|minimal|low|medium|(?:x-?|extra-)?high|max|\d+[km]"
_SPEED = r"fast|lightning|highspeed"
_DATE = r"20\d{6}|20\d\d-\d\d-\d\d|(?:0[1-9]|1[0-2])-?[0-3]\d"
# After a colon or `@` these choose a route or a price.
_ROUTE = r"free|nitro|floor|online|exacto|extended|beta|default|00\d"
_SUFFIX = rf"(?:[-:@](?:{_EFFORT}|{_SPEED}|{_DATE})|[:@](?:{_ROUTE})|-v\d:\d|-\d:0|\[[\w=,-]+\])$"
_ARROW = r"->|→|=>"


def underlying(selector: str) -> str | None:
    """Return a selector's model without its host, effort, date or route, or None if it names no model."""
    name = fields.bare(selector[:_LONGEST]).lower()
    if re.match(_UNRECORDED, name):
        return None
    name = re.sub(r"[\s_]+", "-", re.split(r"[(—–,;]|\s-\s", name)[0].strip(" .")).rpartition("/")[2]
    while (shorter := re.sub(_SUFFIX, "", name)) != name:
        name = shorter
    return re.sub(r"^(?:[a-z-]+[.:])+(?=[a-z])", "", name).replace(".", "-") or None


def same(one: str, other: str) -> bool:
    """Return whether two selectors may be one model.

    Hosts put words before a model's name, and spell its version before or after its size. So the versions must agree,
    where both have one, and the words of one name must end the other's.
    """
    first, second = underlying(one), underlying(other)
    if first is None or second is None:
        return False
    (shorter, version), (longer, other_version) = sorted(map(_parts, (first, second)), key=lambda parts: len(parts[0]))
    versions_agree = version == other_version or not (version and other_version)
    return first == second or (bool(shorter) and versions_agree and longer[-len(shorter) :] == shorter)


def _parts(name: str) -> tuple[list[str], list[str]]:
    """Return a name's words, from the last one before its version on, and that version."""
    words: list[str] = []
    version: list[str] = []
    # `gpt5` is `gpt-5`, and `v3` is a version, or after one only a host's revision of it.
    for part in re.findall(r"\bv\d+\b|\d[^\W_]*|[^\W\d_]+", name):
        if not (part[0].isdigit() or part[1:].isdigit()):
            words.append(part)
        elif not version:
            words, version = words[-1:], [part.removeprefix("v")]
        elif part != "0" and part[0] != "v":
            version.append(part)
    return words, version


def is_among(model: str, others: Iterable[str]) -> bool:
    return any(same(model, other) for other in others)


def of_stage(session: Session, label: str) -> set[str]:
    """Return the underlying models of a stage: those that its field names, and those that took over from them."""
    worked = {name for field in session.found.get(label, ()) for name in _named(field.value)}
    if not label.startswith("Stage "):  # A backup model is a choice, which a failover does not change.
        return worked
    for field in session.found.get(_FAILOVER, ()):
        for failed, activated, stage in _failovers(field.value):
            is_ours = label.lower() == f"stage {stage} model" if stage else is_among(failed, worked)
            if is_ours:
                worked.add(activated)
    return worked


def stages_of_code(session: Session) -> tuple[str, str]:
    """Return the fields of the builder and of its reviewer. A work type that builds nothing has no stages B and D."""
    has_builder = session.value("Stage B model").strip("`").lower() not in ("", "n/a")
    builds_nothing = session.work_types and not session.work_types & {2, 3, 4} and not has_builder
    return ("Stage A model", "Stage C model") if builds_nothing else ("Stage B model", "Stage D model")


def _unescaped(value: str) -> str:
    """Return a value with `->` for each long arrow. The commands write `--&gt;`, which ends no comment."""
    return value.replace("--&gt;", "->").replace("-->", "->")


def _named(value: str) -> list[str]:
    """Return the underlying models that a field lists. In `alpha-1, high effort`, the second part is a note."""
    if value == "n/a":
        return []
    listed = re.split(r"[—–]|\s-\s", re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", _unescaped(value)))[0]
    first, *others = re.split(rf"{_ARROW}|[,;+]|\s(?:and|then|&)\s", listed)
    if underlying(first) is None and not re.search(_ARROW, listed):
        return []
    return [name for part in (first, *filter(_is_selector, others)) if (name := underlying(part))]


def _is_selector(part: str) -> bool:
    name = underlying(part) or ""
    is_note = re.match(r"\d|(?:round|pass|try|attempt|effort|temperature|context|see|since|from|at|on|via)\b", name)
    is_word = " " not in part.strip() and not re.fullmatch(f"{_EFFORT}|{_SPEED}", name)
    return not is_note and (is_word or bool(re.search(r"\d", name)))


def _failovers(value: str) -> Iterator[tuple[str, str, str | None]]:
    """Yield the failed model, the activated one, and the stage's letter where one is given."""
    for record in fields.bare(_unescaped(value)).lower().split(";"):
        if ">" not in record and "→" not in record:
            continue
        stage = re.search(r"\(stage ([a-d])\)", record)
        chain = [underlying(re.split(r"\s(?:at|on|@)\s", part.strip())[0]) for part in re.split(_ARROW, record)]
        for failed, activated in itertools.pairwise(chain):
            if activated:
                yield failed or "", activated, stage[1] if stage else None
