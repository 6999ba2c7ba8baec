"""A document's metadata, such as its date, status, author, links and notes to agents, which is never its goal."""

import re

from ..ledger.markdown import HEAD, HEADING, ITEM, QUOTE, ROW, TEXT, Block
from .vocabulary import BACKGROUND, GOAL

_FIELD = r"[^\w*`\[]{0,4}([*_]{0,2})([^\W\d_][^:：*`\n.。,，]{0,32}?)[*_]{0,2} ?[:：](?!//)[*_]{0,2}\s*(.*)"
_KEYS = (
    r"(?:\w+ )?(?:date|status|authors?|owners?|branch|created|updated|reviewers?)|deepened(?: on)?|tags"
    "|datum|autor(?:in)?|statut|auteur|branche|fecha|rama|autore|дата|статус|автор|ветка"
    "|(?:创建|更新)?日期|状态|狀態|作者|分支|日付|作成[日者]|更新日|ステータス|ブランチ|날짜|작성[일자]|상태|브랜치"
)
# These may also open a sentence that says something, so below the header they count only with a short value.
_HEADER_KEYS = (
    r"(?:\w+ )?(?:version|issues?|tickets?|spec|id)|estimate.*"
    r"|(?:related|linked|source|parent|design|depends|supersede[sd]|see|based|builds|follows|reviewed|approved)\b.*"
    "|type|priority|origin|pr|epic|(?:target )?repo(?:sitory)?|project|feature|topic|plan|phase"
    "|milestone|audience|effort"
    "|complexity|participants|references?|input|tech stack|architecture|prerequisites?|note|worktree"
    "|stand|estado|data|stato|версия|版本|关联.*|相关.*|関連.*|관련.*"
)
_BOLD_KEY = r"\*\*(\w[\w ]{0,20})\*\* "
_YEAR = r"(?<!\d)20\d\d(?!\d)"
_SENTENCE_ENDS = (".", "。", "!", "?", ":", "：")
_DATE = r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?日?|\d\d?[./]\d\d?[./]\d{4}"
_LINK = r"!?\[[^\[\]]*\]\([^()]*\)"
_REFERENCE = rf"{_DATE}|{_LINK}|https?://\S+|`[^`]*[/.][^`]*`|#\d+|</?[a-z][^<>]*>"
_FOR_AGENTS = (
    r"(?i)required sub-skill|superpowers:[a-z]|^\W*for (?:agentic workers|claude|codex|(?:ai )?agents)\b"
    r"|^\W*\[(?:!\w+\]|toc\]|\[?_toc_)|this template is filled in|^\W*steps use checkbox"
)
# What shows a quote or italics under the title to be a note about the document, and not its subject in one line.
_NOTE = (
    rf"(?i){_DATE}|{_LINK}|\.md\b|#\d|⚠|\bthis (?:doc|plan|spec|design|file|brainstorm|is a)"
    r"|\b(?:draft|supersede|approved|reviewed|generated|brainstormed|written|archived|historical|obsolete)"
    r"|(?:^|\. )(?:read|see)\b"
    "|本文|本计划|草[案稿]|документ|черновик|dokument|entwurf|documento|borrador|rascunho|brouillon|문서"
)
_ITALICS = r"\*[^*]+\*|_[^_]+_"
_WRAPPED = 60  # A line this long may go on in the next.


def field(line: str) -> tuple[str, str] | None:
    """Return the key, in lower case, and the value of a line such as `**Key:** value`."""
    found = re.match(_FIELD, line[:400])
    return (found[2].strip().lower(), found[3].strip()) if found else None


def is_known_field(line: str) -> bool:
    pair = field(line.strip())
    return bool(pair and (re.fullmatch(_KEYS, pair[0]) or re.fullmatch(_HEADER_KEYS, pair[0])))


def without(blocks: list[Block], *, is_header: bool = False) -> list[Block]:
    """Return the blocks without their metadata. In a header, every short or bold field is metadata."""
    kept: list[Block] = []
    dropped: Block | None = None  # the last block, if what is listed under it goes with it
    for block in blocks:
        is_under_dropped = dropped and block.kind != HEADING and block.level > dropped.level
        if is_under_dropped or (is_header and block.kind in (HEAD, ROW)):
            continue
        is_next_field = is_header and dropped and dropped.kind == block.kind == ITEM and _is_other_field(block.text)
        text = "" if is_next_field else _prose(block, is_header)
        is_set_off = block.kind == QUOTE or (block.kind != HEADING and re.fullmatch(_ITALICS, text))
        is_note = is_header and is_set_off and re.search(_NOTE, text[:400].strip("*_"))
        if text and not is_note:
            kept.append(block._replace(text=text))
            dropped = None
        else:
            dropped = block if block.kind != TEXT or block.text.rstrip("*_").endswith((":", "：")) else None
    return kept


def _is_other_field(text: str) -> bool:
    pair = field(text)
    return bool(pair and not re.fullmatch(GOAL, pair[0]))


def _prose(block: Block, is_header: bool) -> str:
    """Return a block's text without its lines of metadata."""
    if block.kind == HEADING:
        return block.text
    if block.kind == HEAD or (block.kind == QUOTE and re.search(_FOR_AGENTS, block.text[:400])):
        return ""
    if block.kind == ROW:
        return "" if _is_metadata(block.text[:400].replace("\t", ": ", 1), False) else block.text
    lines = [line.strip() for line in block.text.split("\n", 100)[:100]]
    flags = [_is_metadata(line[:400], is_header) for line in lines]
    if not any(flags):
        return block.text
    kept: list[str] = []
    is_dropped, previous = False, ""
    for line, flag in zip(lines, flags, strict=True):
        if pair := field(line):  # A field among metadata is more of it.
            is_dropped = flag or not (kept or re.fullmatch(GOAL, pair[0]))
        elif kept:
            is_dropped = False
        else:
            goes_on = is_dropped and (len(previous) > _WRAPPED or line[:1].islower())
            is_subtitle = line.startswith("*") and line.endswith("*")
            is_dropped = flag or goes_on or is_subtitle
        if not is_dropped:
            kept.append(line)
        previous = line
    return "\n".join(kept)


def _is_metadata(line: str, is_header: bool) -> bool:
    if re.search(_FOR_AGENTS, line) and (is_header or line.startswith(("*", "["))):
        return True
    if pair := field(line):
        return _is_metadata_field(*pair, is_header, is_bold=line.startswith(("**", "__")))
    if (bold := re.match(_BOLD_KEY, line)) and is_header and re.fullmatch(_KEYS, bold[1].lower()):
        return True
    said, references = re.subn(_REFERENCE, "", line)
    size = word_count(said)
    if not is_header or not size:
        return not size
    is_sentence = said.rstrip("*_ ").endswith(_SENTENCE_ENDS)
    return bool(references or re.search(_YEAR, said)) and size <= (2 if is_sentence else 5)


def _is_metadata_field(key: str, value: str, is_header: bool, is_bold: bool) -> bool:
    if re.fullmatch(_KEYS, key):
        return True
    said, references = re.subn(_REFERENCE, "", value)
    size = word_count(said)
    if re.fullmatch(GOAL, key):
        return is_header and bool(value and re.fullmatch(BACKGROUND, key)) and is_origin(value)
    if (references and not size) or (size <= 3 and re.search(_YEAR, said)):
        return True
    if re.fullmatch(_HEADER_KEYS, key):
        return is_header or size <= 3
    is_short = size <= 2 or (size <= 6 and not said.endswith(_SENTENCE_ENDS))
    return is_header and bool(value) and (is_bold or is_short)


def is_origin(context: str) -> bool:
    """Whether the text after `Context:` is so short that it only says where the document comes from."""
    return word_count(re.sub(_REFERENCE, "", context[:400])) <= 8


def word_count(text: str) -> int:
    """Return about how many words a text has. Chinese and Japanese have one for every two characters."""
    return len(re.findall(r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\W_\u3040-\u30ff\u4e00-\u9fff]+", text))
