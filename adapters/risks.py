"""The risks in a section that may also hold dependencies, assumptions and mitigations."""

import re
from collections.abc import Iterator

from ..ledger.markdown import HEAD, HEADING, ITEM, ROW, TEXT, Block
from . import metadata
from .vocabulary import NEED_WORD, REMEDY_WORD, RISK_LABEL, RISK_WORD, RISKS

_OTHER = f"{NEED_WORD}|{REMEDY_WORD}"
_OTHER_NAME = (
    rf"(?:{_OTHER})\w*(?: strateg\w+| plan| ?\d+)?$|^(?:depends|assumes|requires|blocked by|research insights|next$)"
)
_DETAIL = r"impact|likelihood|probability|severity|owner|status|detection|level|影响|概率|影響"
_RANK = r"(?:very )?(?:high|medium|med|moderate|low|critical|major|minor|[高中低])(?:[ -](?:priority|impact|severity))?"
_ONLY_RANK = rf"(?i)\W*{_RANK}(?: risk)?\W*$"
_BOLD_OPENING = r"(?:\*\*|__)([^*\n]{1,120}?)(?:\*\*|__)(?: ?[(（][^()（）\n]{0,120}[)）])?[:：.]?\s*"
_NEXT_FIELD = r"\n(?=\*\*[^*\n]{1,30}(?:[:：]\*\*|\*\*[:：]))"
_NUMBER = r"\W*[A-Za-z]{0,4}-?\d+\W*"
_PREFIX = rf"{RISK_WORD}(?: ?#?\d+)?(?: ?[—–(（-].*)?|risk-\d+"
_NONE = r"(?i)\W*(?:none|n/a)(?: \w+ed)?\W{0,3}(?:$|[.—–(-])"
_NO_RISK = r"(?i)\W*no (?:\w+ ){0,3}(?:risks?|dependenc\w+|prerequisites)\b"
_ELSEWHERE = r"(?i)\W*(?:see|tracked in|listed in) "
_OPENS_WITH_NEED = rf"\W*(?:{NEED_WORD})"
_STATES_NEED = (
    r"\b(?:depends on|relies on|must (?:be )?(?:merge|land|ship|available|installed|running|configured)|is required"
    r"|already (?:exists?|\w+ed\b|in\b|present|available))"
)
_HEDGE = r"\b(?:risk|may|might|could|can\b|if|unless|break|fail)"
_REMARK_COLUMN = "notes?|details?|description|comments?"
_SUBJECT_COLUMN = "item|area|component|dependency"
_REMEDY_TAIL = rf"(?is)(?<=[\s.。;；→—])[*_]{{0,2}}(?:{REMEDY_WORD})\w{{0,9}}(?: by)?[*_]{{0,2}} ?[:：].*"


def in_section(heading: str, blocks: list[Block]) -> list[str]:
    """Return each risk in a section, as inline Markdown."""
    # In a mixed section, what stands above the group that is named as risks is dependencies.
    groups = [group for group in _groups(blocks) if not _is_other(group[0])]
    is_mixed = bool(re.search(NEED_WORD, heading))
    first = next((n for n, (name, _) in enumerate(groups) if is_mixed and re.search(RISK_WORD, name.lower())), 0)
    groups = [group for n, group in enumerate(groups) if n >= first or _describes_risks(*group)]
    found: list[str] = []
    for name, body in groups:
        is_named = bool(name) or any(map(_is_risk_label, body))
        found += _entries(_lifted(body), is_mixed and not is_named) if _is_category(name, body) else [name]
    return among(found)


def among(entries: list[str]) -> list[str]:
    """Return the entries that are risks, each without the mitigation at its end."""
    return [re.sub(_REMEDY_TAIL, "", text[:2000]).rstrip(" \n;→—–-") for text in entries if _is_risk(text)]


def _is_risk(text: str) -> bool:
    """Whether an entry says more than that there is no risk, how high it is, or where to look."""
    if re.match(_NO_RISK, text[:200]):
        return bool(re.search(_HEDGE, text[:400].lower().partition(". ")[2]))
    return not any(re.match(pattern, text[:200]) for pattern in (_NONE, _ONLY_RANK, _ELSEWHERE))


def _describes_risks(name: str, body: list[Block]) -> bool:
    """Whether a group is a table with no heading, or has a mitigation."""
    return any(re.search(REMEDY_WORD, _key(block)) if name else block.kind == HEAD for block in body)


def _plain(name: str) -> str:
    return re.sub(r"^[\W\d_]+|[\W_]+$", "", name[:200].lower())


def _is_other(name: str) -> bool:
    """Whether a name is that of a dependency or a mitigation. A long one that mentions either describes a risk."""
    words = re.split("[:：(（]|(?<=dependency) on ", _plain(name))[0].rstrip("* ")
    if re.search(RISK_WORD, words) or metadata.word_count(words) > 4:
        return False
    return bool(re.search(_OTHER_NAME, words))


def _is_category(name: str, body: list[Block]) -> bool:
    """Whether a group holds several risks, as `Technical risks` does. Otherwise its name is the risk."""
    words = _plain(name)
    if not name or re.fullmatch(_RANK, words):
        return True
    if re.match(rf"{RISK_WORD} ?(?:#?\d|[a-z]?\s*[:：—–])", words):
        return False
    has_entries = any(block.kind in (ITEM, ROW) for block in body)
    if has_entries and re.fullmatch(rf".*(?:{RISK_WORD}|concerns|issues)", words):
        return True
    keys = [_key(block) for block in body]
    if any(re.fullmatch(RISK_WORD, key) for key in keys) or re.fullmatch(RISKS, words):
        return True
    is_list = bool(body) and body[0].kind in (ITEM, HEAD, ROW)
    return is_list and len(words.split()) <= 2 and not any(_is_detail(block) for block in body if block.level <= 1)


def _groups(blocks: list[Block]) -> list[tuple[str, list[Block]]]:
    """Group the blocks by the subheading, or the label on a line of its own, that they stand under."""
    groups: list[tuple[str, list[Block]]] = [("", [])]
    skipped = 0  # the level of a heading that holds no risks
    for block in _by_field(blocks):
        is_paragraph = block.kind == TEXT and not block.level
        if block.kind == HEADING and not (skipped and block.level > skipped):
            skipped = block.level if _is_other(block.text) else 0
            groups.append((block.text, []))
        elif skipped:
            continue
        elif is_paragraph and (label := _label(block.text)):
            groups.append((label, []))
        elif is_paragraph and _is_prefixed(block) and (not groups[-1][0] or _is_other(groups[-1][0])):
            groups.append(("risks", [block]))
        else:
            groups[-1][1].append(block)
    return groups


def _by_field(blocks: list[Block]) -> Iterator[Block]:
    """Yield the blocks, with a paragraph split at each line that opens with a bold label."""
    for block in blocks:
        texts = re.split(_NEXT_FIELD, block.text, maxsplit=20) if block.kind == TEXT else [block.text]
        yield from (block._replace(text=text) for text in texts)


def _label(text: str) -> str:
    """Return the name in a line such as `**Risks**` or `Dependencies:`. Empty for any other text."""
    pair = metadata.field(text) if "\n" not in text else None
    if pair and not pair[1] and re.search(f"{RISK_WORD}|{_OTHER}", pair[0]):
        return pair[0] if _is_other(pair[0]) or len(pair[0].split()) <= 3 else ""
    found = re.fullmatch(_BOLD_OPENING, text)
    return found[1].rstrip(":：") if found else ""


def _is_risk_label(block: Block) -> bool:
    return block.kind == ITEM and bool(re.fullmatch(RISK_LABEL, _plain(block.text)))


def _lifted(blocks: list[Block]) -> list[Block]:
    """Put the items under a bare `Risks:` item in its place, and join any other bare label to its first item."""
    found: list[Block] = []
    is_lifted = False
    for block in blocks:
        if block.level <= 1:
            is_lifted = _is_risk_label(block)
            if not is_lifted:
                found.append(block)
        elif is_lifted:
            found.append(block._replace(level=block.level - 1))
        elif found and found[-1].text.rstrip("*").endswith((":", "：")) and not _is_detail(block):
            found[-1] = found[-1]._replace(text=f"{found[-1].text} {block.body}")
        else:
            found.append(block)
    return found


def _key(block: Block) -> str:
    """Return the label that an item or a paragraph opens with, in lower case."""
    if pair := metadata.field(block.body):
        return re.split(" ?[→—;]", pair[0])[0]
    found = re.match(rf"{_BOLD_OPENING}|(\w+) [—–-] ", block.body)
    return _plain(found[1] or found[2]) if found else ""


def _is_prefixed(block: Block) -> bool:
    return bool(re.fullmatch(_PREFIX, _key(block)))


def _is_detail(block: Block) -> bool:
    """Whether a block is labelled as a mitigation, a dependency or a remark on a risk."""
    key = _key(block)
    if re.fullmatch(_DETAIL, key):
        return True
    return _is_other(key) and bool(re.match(_OTHER, key) or re.search(REMEDY_WORD, key))


def _is_need(block: Block) -> bool:
    """Whether an entry that stands among both is a dependency, and not a risk."""
    text, key = block.body[:400].lower(), _key(block)
    if re.search(RISK_WORD, key):
        return False
    if _is_other(key) or re.match(_OPENS_WITH_NEED, text):
        return True
    return bool(re.search(_STATES_NEED, text)) and not re.search(_HEDGE, text)


def _entries(blocks: list[Block], is_mixed: bool) -> list[str]:
    """Return a table's rows, a list's top items, or paragraphs. `is_mixed` says that dependencies are among them."""
    texts = [block for block in blocks if block.kind == TEXT and not block.level and not _is_detail(block)]
    items = [block for block in blocks if block.kind == ITEM and block.level == 1 and not _is_detail(block)]
    rows = _rows(blocks, is_mixed)
    first = next((block.kind for block in blocks if block.kind in (ITEM, ROW)), None)
    if rows and (first == ROW or is_mixed or not items):
        return rows
    prefixed = [block for block in (*texts, *items) if _is_prefixed(block)]
    if prefixed and (is_mixed or prefixed[0].kind == TEXT):
        hedged = [block for block in items if re.search(_HEDGE, block.body[:400].lower()) and not _is_need(block)]
        kept = {*prefixed, *(hedged if prefixed[0].kind == ITEM else ())}
        return [block.body for block in blocks if block in kept]
    found = items or [block for block in texts if not block.text.endswith((":", "："))]
    return [block.body for block in found if not (is_mixed and _is_need(block))]


def _rows(blocks: list[Block], is_mixed: bool) -> list[str]:
    """Return the risks in tables, without rows of dependencies and columns of mitigations."""
    found: list[str] = []
    head: list[str] = []
    for block in blocks:
        cells = block.text.split("\t")
        if block.kind == HEAD:
            head = [_plain(cell) for cell in cells]
        elif block.kind == ROW:
            columns = [(head[n] if n < len(head) else "", cell) for n, cell in enumerate(cells) if cell]
            columns = [column for column in columns if not re.fullmatch(_NUMBER, column[1])] or columns
            if not columns or _is_no_risk(columns) or (is_mixed and not _may_be_a_risk(head, block)):
                continue
            start = next((n for n, (name, _) in enumerate(columns) if re.fullmatch(RISK_WORD, name)), 0)
            kept = [cell for name, cell in columns[start + 1 :] if not re.search(REMEDY_WORD, name) and _is_risk(cell)]
            subject = [cell for name, cell in columns[:start] if re.fullmatch(_SUBJECT_COLUMN, name)]
            found.append(" — ".join([*subject, columns[start][1], *kept]))
    return found


def _may_be_a_risk(head: list[str], row: Block) -> bool:
    """Whether a row among dependencies speaks of a risk. A table of mere remarks is read as a list is."""
    if re.search(f"{RISK_WORD}|{REMEDY_WORD}|impact|likelihood|severity|concern", " ".join([*head, row.text.lower()])):
        return True
    return bool(head) and bool(re.fullmatch(_REMARK_COLUMN, head[-1])) and "status" not in head and not _is_need(row)


def _is_no_risk(columns: list[tuple[str, str]]) -> bool:
    if _is_other(columns[0][0]) and not any(re.fullmatch(RISK_WORD, name) for name, _ in columns):
        return True
    if _is_other(_key(Block(TEXT, columns[0][1], 0, 0))):
        return True
    return any(re.fullmatch(rf"(?:{NEED_WORD})\w*", _plain(cell)) for _, cell in columns[:3])
