"""The words of a title, as they stand in a session's id."""

import unicodedata

from ..ledger import secrets
from ..repo import cache

_SLUG_LENGTH = 48


def slug(title: str) -> str:
    """Return the title's words in their own script, joined by hyphens. Latin letters lose their accents."""
    title = secrets.mask(title)
    characters = map(_for_slug, unicodedata.normalize("NFKC", title).lower().replace("'", ""))
    words = "-".join("".join(characters).split())
    if len(words) > _SLUG_LENGTH:
        words = words[: _SLUG_LENGTH + 1].rsplit("-", 1)[0][:_SLUG_LENGTH]
    return words or f"session-{cache.fingerprint(title).hex()[:6]}"


def _for_slug(character: str) -> str:
    """Return a letter, digit or mark as a slug has it, or else a space. In many scripts a mark is a vowel."""
    plain = unicodedata.normalize("NFD", character)[0]
    if plain.isascii() and plain.isalnum():
        return plain
    is_word = unicodedata.category(character)[0] in "LNM" and "VARIATION" not in unicodedata.name(character, "")
    return character if is_word else " "
