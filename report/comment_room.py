"""How much of a report there is room for, and what was left out for lack of it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from . import comment_text

TICK, CROSS, WARN = "✅", "❌", "⚠️"
_T = TypeVar("_T")


class Room(NamedTuple):
    width: int = 2000  # characters of a text that is in view
    body: int = 5000  # characters of a finding's explanation
    folded: int = 500  # items of a list in a fold; with none, there are no folds
    whole: bool = True  # whether a session has all of its lines, or only those that need an eye
    quiet: int = 10_000  # sessions that need no eye
    items: int = 10_000  # of a list that needs one


def ever_less() -> Iterator[Room]:
    """Detail goes first, and what needs a reviewer's eye last. The last one is small whatever there is to tell."""
    yield (room := Room())
    for change in (
        {"body": 1000, "width": 1000},
        {"body": 300, "width": 500, "folded": 100},
        {"body": 0},
        {"folded": 20, "width": 300},
        {"folded": 0},
        {"whole": False},
        {"quiet": 100},
        {"quiet": 0},
        {"width": 120},
        *({"items": items} for items in (400, 300, 200, 140, 100, 70, 50, 30, 20, 10, 5, 2)),
        {"items": 1, "width": 40},
    ):
        yield (room := room._replace(**change))  # type: ignore[arg-type]


class Writer:
    """Writes users' text within a room, and notes each kind of thing that it leaves out."""

    def __init__(self, room: Room):
        self.room = room
        self.left_out: dict[str, None] = {}

    def leaves_out(self, what: str) -> None:
        self.left_out[what] = None

    def prose(self, text: str) -> str:
        return comment_text.prose(self._cut(text, self.room.width))

    def code(self, text: str) -> str:
        return comment_text.code(self._cut(text, self.room.width))

    def quote(self, text: str, indent: str) -> list[str]:
        """A finding's explanation, under its item."""
        if text and not self.room.body:
            self.leaves_out("the findings' explanations")
            return []
        lines = comment_text.lines(self._cut(text, self.room.body))
        return [f"{indent}> {line}  " for line in lines[:-1]] + [f"{indent}> {line}" for line in lines[-1:]]

    def names(self, names: Sequence[str], most: int) -> str:
        """A few paths or ids on one line."""
        shown = names[: min(most, self.room.items)]
        more = f" and {len(names) - len(shown)} more" if len(names) > len(shown) else ""
        return ", ".join(map(self.code, shown)) + more

    def listed(self, items: Sequence[_T], write: Callable[[_T], list[str]], most: int, what: str) -> list[str]:
        """The lines of the first items, and one that counts the rest."""
        lines = [line for item in items[:most] for line in write(item)]
        if len(items) <= most:
            return lines
        self.leaves_out(what)
        indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())] if lines else ""
        return [*lines, f"{indent}- and {len(items) - most} more"]

    def fold(self, title: str, write: Callable[[], list[str]]) -> list[str]:
        """`title` has no text of a user's, since Markdown is not read there."""
        if not self.room.folded:
            self.leaves_out("the folded details")
            return []
        return ["", "<details>", f"<summary>{title}</summary>", "", *write(), "", "</details>"]

    def _cut(self, text: str, width: int) -> str:
        if len(text) <= width:
            return text
        self.leaves_out("the ends of long texts")
        return text[: width - 1].rstrip() + "…"
