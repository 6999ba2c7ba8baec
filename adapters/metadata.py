"""Telling what a document says from what is said about it: its date, status, author, links and notes to agents."""

import re

from ledgergate.adapters.vocabulary import GOAL
from ledgergate.ledger.markdown import HEAD, HEADING, QUOTE, ROW, TEXT, Block

_FIELD = r"[^\w*`\[]{0,4}([*_]{0,2})([^\W\d_][^:：*`\n.。,，]{0,32}?)[*_]{0,2} ?[:：](?!//)[*_]{0,2}\s*(.*)"
_KEYS = (
    r"(?:\w+ )?(?:date|status|authors?|owners?|branch|version|created|updated|reviewers?|issues?|tickets?|spec|id)"
    r"|(?:related|linked|source|parent|design|depends|supersede[sd]|see|based|builds|follows|reviewed|approved)\b.*"
    r"|type|priority|origin|tags|pr|epic|repo(?:sitory)?|project|feature|topic|plan|phase|milestone|audience|effort"
    r"|estimate.*|participants|references?|input|deepened(?: on)?|tech stack|architecture|prerequisites?|note|worktree"
    "|datum|autor(?:in)?|stand|statut|auteur|branche|fecha|estado|rama|data|stato|autore|дата|статус|автор|ветка|версия"
    "|(?:创建|更新)?(?:日期|时间)|状态|狀態|作者|分支|版本|关联.*|相关.*|日付|作成[日者]|更新日|ステータス|ブランチ|関連.*"
    "|날짜|작성[일자]|상태|브랜치|관련.*"
)
_DATE = r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?日?|\d\d?[./]\d\d?[./]\d{4}"
_LINK = r"!?\[[^\[\]]*\]\([^()]*\)"
_REFERENCE = rf"{_DATE}|{_LINK}|https?://\S+|`[^`]*[/.][^`]*`|#\d+|</?[a-z][^<>]*>"
_FOR_AGENTS = (
    r"(?i)required sub-skill|superpowers:[a-z]|^\W*for (?:agentic workers|claude|codex|(?:ai )?agents)\b"
    r"|^\W*\[(?:!\w+\]|toc\]|\[?_toc_)|this template is filled in|^\W*steps use checkbox"
)
_WRAPPED = 60  # A line this long may go on in the next.


def field(line: str) -> tuple[str, str] | None:
    """The key, in lower case, and the value of a line such as `**Key:** value`."""
    found = re.match(_FIELD, line[:400])
    return (found[2].strip().lower(), found[3].strip()) if found else None


def is_known_field(line: str) -> bool:
    pair = field(line.strip())
    return bool(pair and re.fullmatch(_KEYS, pair[0]))


def without(blocks: list[Block], *, is_header: bool = False) -> list[Block]:
    """The blocks less their metadata. In a document's header, every short field is metadata, whatever its key."""
    kept: list[Block] = []
    dropped: Block | None = None
    for block in blocks:
        if block.kind == HEADING:
            text = block.text
        elif (dropped and block.level > dropped.level) or (is_header and block.kind in (HEAD, ROW)):
            continue
        else:
            text = "" if re.search(_FOR_AGENTS, block.text[:400]) and block.kind == QUOTE else _prose(block, is_header)
        # The list under a field is that field's value.
        dropped = block if not text and (block.kind != TEXT or block.text.rstrip("*_").endswith((":", "："))) else None
        if text:
            kept.append(block._replace(text=text))
    return kept


def _prose(block: Block, is_header: bool) -> str:
    lines = block.text.split("\n")[:100]
    flags = [_is_metadata(line.strip(), is_header) for line in lines]
    if not any(flags):
        return block.text
    kept, is_dropped, previous = [], False, ""
    for line, flag in zip(lines, flags, strict=True):
        pair = field(line.strip())
        if kept and not pair:
            is_dropped = False
        elif pair:  # A field among metadata is more of it.
            is_dropped = flag or not (kept or re.fullmatch(GOAL, pair[0]))
        else:
            is_dropped = flag or (is_dropped and (len(previous) > _WRAPPED or line[:1].islower()))
        if not is_dropped:
            kept.append(line)
        previous = line
    return "\n".join(kept)


def _is_metadata(line: str, is_header: bool) -> bool:
    line = line[:400]
    if re.search(_FOR_AGENTS, line) and (is_header or line.startswith(("*", "["))):
        return True
    pair = field(line)
    if pair and re.fullmatch(GOAL, pair[0]):
        return False
    if pair and re.fullmatch(_KEYS, pair[0]):
        return True
    said, references = re.subn(_REFERENCE, "", pair[1] if pair else line)
    size = _size(said)
    if not is_header:
        return bool(references) and not size
    is_sentence = said.rstrip("*_ ").endswith((".", "。", "!", ":", "："))
    if pair:
        is_bold = line.lstrip("> ").startswith(("**", "__"))
        return bool(pair[1]) and (size <= 2 or (not is_sentence and (size <= 6 or is_bold)))
    return (bool(references) and size <= (2 if is_sentence else 5)) or not size


def _size(text: str) -> int:
    """About how many words. Chinese and Japanese have one for every two characters."""
    return len(re.findall(r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\W_\u3040-\u30ff\u4e00-\u9fff]+", text))
