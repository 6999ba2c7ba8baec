"""`lessons.md`, written once at close, and the lessons that come after it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..repo import cache
from ..repo import text as texts
from . import evidence, fields, inline, markdown, secrets

REUSABLE, LATER = "Reusable lesson", "Later lessons"
NO_LESSON = "None at the first close: no check had failed, and no review had blocked."
SECTIONS = ("Outcome and evidence", "What worked", "What failed or surprised", REUSABLE, "Follow-up")
_FRONT_MATTER = "---\nrun_count: 1\n---\n"


class Lessons(NamedTuple):
    run_count: str | None
    sections: dict[str, str]  # lower-case heading to its text
    has_placeholder: bool = False  # where the reusable lesson should be

    @property
    def fault(self) -> str | None:
        if self.run_count != "1":
            return "does not have `run_count: 1` in its front matter"
        if self.has_placeholder:
            return "has a placeholder for its lesson"
        return None if any(self.sections.values()) else "has no text"

    @property
    def lesson(self) -> str:
        """The reusable lesson, or failing that whatever text comes first."""
        headed = [text for title, text in self.sections.items() if re.search(r"reusable|lesson\b", title)]
        return next(filter(None, [*headed, *self.sections.values()]), "")

    @property
    def says_none(self) -> bool:
        return self.lesson.split() == NO_LESSON.split()


def parse(text: str) -> Lessons:
    return Lessons(*cache.remember(f"lessons\0{text}", lambda: _parse(text)))


def _parse(text: str) -> tuple[str | None, dict[str, str], bool]:
    from . import placeholders

    front = markdown.front_matter(text)
    sections: dict[str, list[str]] = {}
    title = ""
    for position, block in enumerate(markdown.blocks(text)):
        if block.kind == markdown.HEADING:
            # mdformat, without its plugin for front matter, makes a heading of it.
            if not (position or front) and re.match(r"(?:\w+: \S+ )*run_count: ", block.text):
                front = dict(re.findall(r"(\w+): (\S+)", block.text))
            title = block.text.lower()
        elif not re.fullmatch(r"(?i)<[^>]*>|(?:tbd|todo)\W*|", fields.bare(block.text)):
            sections.setdefault(title, []).append(block.text)
    count = str(front["run_count"]).strip() if "run_count" in front else None
    joined = {title: " ".join(parts) for title, parts in sections.items()}
    lesson = Lessons(count, joined).lesson
    return count, joined, bool(lesson) and placeholders.is_placeholder(lesson)


def lines(part: str | None) -> list[str]:
    """Return someone's words as lines of Markdown."""
    return [inline.as_text(line) for line in secrets.mask(part or "").split("\n") if line.strip()]


def later(blocks: list[markdown.Block]) -> Iterator[str]:
    """Yield the reusable lessons of a `session.md`: each entry so labelled, and any typed under `Later lessons`."""
    is_inside = False
    for block in blocks:
        entry = " ".join(block.text.split())
        if block.kind == markdown.HEADING:
            is_inside = entry.lower() == LATER.lower()
        elif f"{REUSABLE}: " in entry or is_inside:
            labelled = re.fullmatch(rf"(?:{evidence.STAMP})?{REUSABLE}: (.*)", entry)
            typed = entry if is_inside and not re.match(evidence.STAMP, entry) else ""
            if teaches(words := labelled[1] if labelled else typed):
                yield words


def teaches(words: str) -> bool:
    """Whether words are a lesson, and not a way of saying that there is none."""
    from . import placeholders

    return words.split() != NO_LESSON.split() and not placeholders.says_nothing(words)


def new(parts: list[str | None], links: Sequence[str] = ()) -> str:
    """Return a `lessons.md` with the sections that have words.

    `parts` follow SECTIONS, and `links` to the workflow's own lessons are Markdown.
    """
    body = ""
    for title, part in zip(SECTIONS, parts, strict=True):
        said = lines(part)
        if title == REUSABLE and links:
            said += [*([""] if said else []), *(f"- {link}" for link in links)]
        elif title == REUSABLE and not said:
            said = [NO_LESSON]
        if said:
            body += f"\n## {title}\n\n" + "\n".join(said) + "\n"
    return f"{_FRONT_MATTER}\n# Lessons\n{body}"


def finish(draft: str, parts: list[str | None], links: Sequence[str] = ()) -> str:
    """Return a `lessons.md` with all the text of a draft below the new lessons."""
    front, body = markdown.split_front_matter(texts.normalize(draft))
    own = [line for line in (front or "").split("\n") if line]
    written = new(parts, links)
    if kept := "\n".join([*map(inline.as_text, own), body]).strip():
        written += f"\n## Earlier draft\n\n{kept}\n"
    return written.replace("\n", texts.line_ending(draft))
