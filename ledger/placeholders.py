"""Words that only hold the place of real ones, as in a fix line, an example or a template."""

import re

from ledgergate.ledger import fields

_GAP = r"\.\s?\.\s?\.|…|<[^<>]*>|\{\{?[^{}]*\}\}?|\[[^\[\]]*\]$|_{3,}|\?{3,}"
_STAND_INS = (
    r"(?:tbd|tba|todo|fixme|wip|x{3,}|placeholder|lorem ipsum.*|t|m|text|title|name|reason|lessons?|evidence|reviewer"
    r"|model|(?:test_)?command|why|what the next session should know"
    r"|(?:your|the|a|some|insert|real) (?:real )?(?:words|text|name|reason|lesson|evidence)(?: goes)?(?: here)?)"
)
_EMPTY_ANSWERS = r"none|nothing|nobody|no ?one|n/?a|null|no (?:lessons?|reason)|none recorded"
# What is left of "Checked that ..." and its like, once the gap is taken out.
_LEAD_INS = r"(?:(?:i|we|checked|verified|tested|saw|ran|learned|learnt|lesson|reason|because|that|it|the|by)\b\W*)*"


def is_placeholder(text: str) -> bool:
    words = fields.bare(text.replace("\\", "").replace("&lt;", "<")).lower()
    rest, gaps = re.subn(_GAP, " ", words)
    rest = " ".join(rest.split()).strip(" .:;,!?-—–()")
    if not re.search(r"[^\W_]", rest):
        return True
    return bool(re.fullmatch(_STAND_INS, rest) or (gaps and re.fullmatch(_LEAD_INS, rest)))


def says_nothing(text: str) -> bool:
    """For a lesson, a reason or a name, where "none" is no answer either."""
    return is_placeholder(text) or bool(re.fullmatch(_EMPTY_ANSWERS, fields.bare(text).lower().strip(" .!")))
