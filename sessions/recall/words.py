"""Anyone's text as words for SQLite's full-text search, and the names of files in it."""

import re
import unicodedata
from itertools import pairwise

from ...ledger import inline

_MOST_TERMS = 100
_MOST_NEEDED = 3
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, where a space does not end each word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_COMMON = """
    a about after again all also always an and any are as at be because been before being both but by can cannot could
    did do does each else even every for from had has have how i if in into is it its just may me more most must my
    never no not now of off on once one only or other our out over own same should so some such than that the their
    them then there these they this those to too under until up us very was we were what when where which while who why
    will with without would yet you your
"""
_COMMON_IN_GOALS = "add adds change changes file files fix fixes get make new update use"
_PUNCTUATION = "\"'`*_.-/\\#<>=+~|&%$@^“”‘’«»…—–"


def searchable(text: str) -> str:
    """Return a text as it is indexed. In a script without spaces, each letter is a word."""
    if text.isascii():
        return text
    return re.sub(f"[{_UNSPACED}]", r" \g<0> ", unicodedata.normalize("NFKC", inline.one_line(text)))


def terms(query: str, is_goal: bool) -> list[str]:
    """Return the telling words of any text, each as a phrase in FTS5's syntax. Without spaces, two letters are one."""
    text, found = unicodedata.normalize("NFKC", inline.one_line(query)).lower(), list[str]()
    if not text.isascii():
        for run in re.findall(f"[{_UNSPACED}]+", text):
            letters = list(filter(str.isalnum, run))
            found += [" ".join(pair) for pair in pairwise(letters)] or letters
        text = re.sub(f"[{_UNSPACED}]", " ", text)
    common = {*_COMMON.split(), *(_COMMON_IN_GOALS.split() if is_goal else ())}
    for piece in re.split(r"[\s,;:!?()\[\]{}\"。、]+", text):
        word = re.sub(r"['’]s$|.*n['’]t$", "", piece.strip(_PUNCTUATION)[:200])
        if word not in common and any(map(str.isalnum, word)):
            found.append(word)
    return [f'"{word}"' for word in dict.fromkeys(found)][:_MOST_TERMS]


def needed(count: int, is_goal: bool) -> int:
    """Return how many of that many terms a lesson must have: half, or three. For a goal, one is never enough."""
    return max(2 if is_goal else 1, min(_MOST_NEEDED, (count + 1) // 2))


def names(text: str) -> set[str]:
    """Return what may be the path of a file, or its end: code, and words such as `src/price.py` or `Makefile`."""
    code = re.findall(r"`([^`\n]{1,200})`", text)
    plain = text.replace("\\_", "_").replace("\\", "/")
    words = (word.rstrip(".") for word in re.findall(r"[\w.@+/-]+", f"{plain} {searchable(plain)}"))
    likely = (word for word in words if "." in word or "/" in word or re.fullmatch(r"[A-Z]\w+file", word))
    return {re.sub(r"^(?:\.{0,2}/)+", "", name) for name in (*code, *likely)} - {""}
