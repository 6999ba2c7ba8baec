"""Words that only hold the place of real ones, as in a fix line, an example or a template."""

import re

from . import fields

_GAP = r"\.\s?\.\s?\.|…|<[^<>]*>|\{\{?[^{}]*\}\}?|\[[^\[\]]*\]$|_{3,}|\?{3,}"
_METAVARIABLES = ("TEXT", "TITLE", "NAME", "REASON", "LESSON", "REVIEWER", "MODEL", "YOUR_MODEL", "STATE", "COMMAND")
_STAND_INS = (
    r"tbd|tba|todo|fixme|x{3,}|placeholder|lorem ipsum.*|what the next session should know"
    r"|(?:your|insert) (?:words|text|name|reason|lesson|evidence)"
    r"|(?:\w+ ){0,2}(?:words|text|name|reason|lesson) (?:goes )?here"
)
_EMPTY_ANSWERS = r"none|nothing|nobody|no ?one|n/?a|null|no (?:lessons?|reason|evidence)|(?:none|nothing) recorded"
# What is left of "Checked that ..." and its like, once the gap is taken out.
_LEAD_INS = r"(?:(?:i|we|checked|verified|tested|saw|ran|learned|learnt|lesson|reason|because|that|it|the|by)\b\W*)*"


def is_placeholder(text: str) -> bool:
    words = fields.bare(text.replace("\\", "").replace("&lt;", "<"))
    rest, gaps = re.subn(_GAP, " ", words.lower())
    rest = " ".join(rest.split()).strip(" .:;,!?-—–()")
    return words in _METAVARIABLES or bool(re.fullmatch(_STAND_INS, rest) or (gaps and re.fullmatch(_LEAD_INS, rest)))


def says_nothing(text: str) -> bool:
    """Return whether a lesson, a reason or a name is a placeholder, a dash, or a word such as "none"."""
    is_empty = not re.search(r"[^\W_]", text) or re.fullmatch(_EMPTY_ANSWERS, fields.bare(text).lower().strip(" .!"))
    return bool(is_empty) or is_placeholder(text)
