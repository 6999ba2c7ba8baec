"""Typed text as clauses of plain words, with symbols, counts and set phrases each in one spelling."""

import re
from typing import NamedTuple

from ledgergate.ledger import result_words as vocabulary

_LONGEST = 4000
_COUNTED = (
    r"pass(?:ed|es)?|fail(?:ed|ures?|s)?|errors?|skip(?:ped|s)?|pending|ignored|total|blockers|critical|high|p[01]"
)
# In order. Every repeat is bounded or ends at its first mismatch, so each takes linear time.
_SPELLINGS = (
    (r"(?<=\w )\"[^\"\d]{1,80}\"(?!$)|(?<=\w )'[^'\d]{1,80}'(?!$|\w)", "quotation"),
    (r"\bhttps?://\S+|(?<!\S)(?:-k \S+|--?[a-z][\w=.-]*)|\btimeout ?[=:] ?\d+", " "),
    (r"~~[^~]{1,200}~~|\[ \]|&lt;|<[a-z][^<>]{0,60}>", " unclear "),
    (r"(?<![\w/.])(\d{1,9}) ?[✅✓✔]|[✅✓✔] ?(\d{1,9})(?= ?(?:[,;|❌✗]|/ |$))", r", \1\2 passed,"),
    (r"(?<![\w/.])(\d{1,9}) ?[❌✗✘]|[❌✗✘] ?(\d{1,9})(?= ?(?:[,;|✅✓]|/ |$))", r", \1\2 failed,"),
    (r"[✅✓✔☑🟢👍]|:white_check_mark:|\[x\]", ", ok, "),
    (r"[❌✗✘✕✖🔴⛔🚫👎]|:x:", ", failed, "),
    (r"[⏳⏭]|\bin[ -]progress\b|\bwaiting (?:for|on)\b|\bnot yet(?= ?[.,;()]| ?$)", " pending "),
    (r"\bcan ?not\b|\bcan't\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b|(?<=did|oes)nt\b|\bno longer\b", " not"),
    (r"'ll\b|\b(?:going|plan|planning|intend|about) to\b", " will"),
    (r"\b(?:unable|not able) to\b", "could not"),
    (r"\bnot[-_]|\bnot? (?:yet|actually|really)\b", "not "),
    (r"(?<=[a-z])[-_/](?=(?:passed|verified)\b)", " "),
    (r"\b(?:instead of|rather than)\b", "without"),
    (r"\bre-(?=run|ran)", "re"),
    (r"\btim(?:ed|es|ing)[ -]out\b|\bout of (?:memory|time)\b", "timed-out"),
    (r"\b(?:got|returned|returns|gave) (?:an? )?(?:http )?50\d\b(?! [a-z]+s\b)", "got an error"),
    (r"\b(?:is|are|was|were|looks?) (?:still )?(?:wrong|incorrect)\b", "is broken"),
    (r"\bfalse positives?\b", "dismissed"),
    (r"\bred[-/]green\b|\bexpected fail\w{0,4}(?:[=:] ?\d+)?|\bas it should\b", "intended"),
    (r"\bp0(?:/| or | and )p1\b", "p1"),
    (
        r"\b(?:(?:apart|aside) from|other than|(?:all|everything) but|besides|excluding|ignoring|minus)\b",
        "except",
    ),
    (r"\b(?:but|bar|save)(?: for)? (?=(?:\d{1,9}|one|two|three|a few)(?: tests?)? ?(?:[,;.()]|$))", "except "),
    (r"\b(?:subject to|(?:as|so) long as|on condition)\b", "if"),
    (
        r"\b(?:so far|in theory|(?:expected|supposed|appears?) to|not sure|looks? like|commented out)\b",
        "maybe",
    ),
    (r"\b(pass\w{0,3}|green) (?:on|at) (?:the )?first (?:run|try|attempt)\b", r"\1"),
    (
        r"\b(?:at first|used to|last (?:time|week|night)|(?:first|initial|previous) (?:run|try|attempt|commit))\b",
        "earlier",
    ),
    (r"\bbefore(?= ?[,;.)]| ?$| and (?!after))|\bpre-fix\b|\bon the old code\b", "earlier"),
    (r"\b(?:before|without) (?:the |my |this )?(?:last )?(?:fix|change|patch|refactor|edit|impl)\w*", "earlier"),
    (r"(?<!\d )\b(?:was|were)(?= (?:failing|broken|passing|red|green)\b)", "earlier"),
    (r"\b(?:first|second|one more|another) pass\b(?! ?\d)", "round"),
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"\b(\d{1,9}) (?:out )?of (?:the )?(\d{1,9})\b|\b(\d{1,9}) / (\d{1,9})\b", r"\1\3/\2\4"),
    (r"\b(?:exit(?:ed|s)?|rc|return ?code)(?: with)?(?:[ _-]?(?:code|status))?[ :=]{0,3}(?:0|zero)\b", " passed "),
    (r"\b(?:exit(?:ed|s)?|rc|return ?code)(?: with)?(?:[ _-]?(?:code|status))?[ :=]{0,3}-?\d+", " failed "),
    (r"\bnon-?zero exit\b|\bexit(?:ed|s)? (?:with )?non-?zero\b", "failed"),
    (r"\b(?:tests? run|examples|tests)[:=] ?(\d{1,9})(?= ?[,;]| ?$)", r", \1 tests"),
    (r"[#ℹ] (tests|pass|fail|skipped) (\d{1,9})\b", r", \2 \1,"),
    (r"\b(pass(?:ed)?) (\d{1,9}) (fail(?:ed)?) (\d{1,9})\b", r"\2 \1, \4 \3"),
    (rf"\b({_COUNTED}) ?[:=] ?(\d{{1,9}}|none)(?= ?(?:[,;.)|]|$|\w{{1,12}}[:=]))", r", \2 \1,"),
    (r"\bcollected 0 items\b|\bno test files\b|\bnothing ran\b", "0 tests"),
    (r"\bno test suite\b|^no (?:\w+ )?tests (?:for|exist)\b|\bnothing to (?:test|run|check|verify)\b", "n/a"),
    (r"->|=>|→", " then "),
)
_TOKEN = r"[^\W_]+(?:(?:[-_./'\\]{1,3}|::)[^\W_]+)*%?|\?(?!\w)|[,;:=()\[\]|—–]|[.!](?= |$)|(?<= )-(?= )"
_BREAKS = frozenset(",;:=()[]|—–.!-")
_CONJUNCTIONS = vocabulary.words("and but except then however though although because whereas")


class Clause(NamedTuple):
    opener: str  # the mark or conjunction before it
    words: tuple[str, ...]

    def has(self, kind: frozenset[str]) -> bool:
        return not kind.isdisjoint(self.words)

    def before(self, position: int, reach: int = 8) -> tuple[str, ...]:
        return self.words[max(position - reach, 0) : position]

    def after(self, position: int, reach: int = 8) -> tuple[str, ...]:
        return self.words[position + 1 : position + 1 + reach]


def split(text: str) -> list[Clause]:
    found: list[Clause] = []
    opener, words = "", list[str]()
    for token in [*re.findall(_TOKEN, _respelled(text)), "."]:
        if token not in _BREAKS and token not in _CONJUNCTIONS:
            words.append(vocabulary.NUMBERS.get(token, token))
            continue
        if words:
            found.append(Clause(opener, tuple(words)))
        if words or token in _CONJUNCTIONS:
            opener, words = token, []
    return found


def _respelled(text: str) -> str:
    text = text[:_LONGEST].lower().translate(str.maketrans("’‘“”", "''\"\"", "`*\ufe0f"))
    text = " ".join(text.split())
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text)
    return text


def number(word: str) -> int | None:
    """Also the first number of `11/12`."""
    found = re.fullmatch(r"([0-9]{1,9})(?:/[0-9]{1,9})?", word)
    return int(found[1]) if found else None


def shortfall(word: str) -> int:
    """How many are missing from `11/12`, or from `90%`."""
    if found := re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", word):
        return abs(int(found[2]) - int(found[1]))
    return int(word.endswith("%") and not word.startswith("100"))
