"""The words of a title, as they stand in a session's id."""

import unicodedata

from ..ledger import secrets

_SLUG_LENGTH = 48


def slug(title: str) -> str:
    """The title's words in their own script, joined by hyphens. Latin letters lose their accents."""
    title = secrets.mask(title)
    characters = map(_for_slug, unicodedata.normalize("NFKC", title).lower().replace("'", ""))
    words = "-".join("".join(characters).split())
    if len(words) > _SLUG_LENGTH:
        words = words[: _SLUG_LENGTH + 1].rsplit("-", 1)[0][:_SLUG_LENGTH]
    if words:
        return words
    import hashlib  # It is slow to load, and a hook may come here.

    return f"session-{hashlib.sha256(title.encode(errors='surrogatepass')).hexdigest()[:6]}"


def _for_slug(character: str) -> str:
    """In many scripts a mark is a vowel, so marks are kept with the letters and digits."""
    plain = unicodedata.normalize("NFD", character)[0]
    if plain.isascii() and plain.isalnum():
        return plain
    is_word = unicodedata.category(character)[0] in "LNM" and "VARIATION" not in unicodedata.name(character, "")
    return character if is_word else " "
