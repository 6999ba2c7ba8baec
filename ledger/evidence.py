"""Entries of the evidence index, and which of them show that the work was accepted."""

import re
from typing import NamedTuple

from . import fields, values

STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d UTC — "
RUN_OUTPUT = r"verify-[\w-]+-\d+\.txt"  # stored ledgers have these
# The ledger's format says that this is no evidence.
_CLEAN_TREE = r"(?:(?:the|is|was|shows|git|status|working|(?:work)?tree|directory|clean|nothing to commit)\b\W*)+"


class Entry(NamedTuple):
    text: str
    line: int

    @property
    def is_run(self) -> bool:
        """Written by `verify`. Such an entry counts through its pin, not through its words."""
        return bool(re.match(STAMP + r"verify [\w-]+: ", self.text))

    @property
    def links(self) -> list[str]:
        """The local files that it points to."""
        linked = re.findall(r"(?<!\\)\]\(<?([^)>#]*?)(?:#[^)]*)?>?(?: \"[^)]*)?\)", self.text)
        named = re.findall(
            r"(?<![\w/.(-])(?:\./)?(evidence/[^\s`)\]]*\w)", re.sub(r"\[[^\]]*\]\([^)]*\)", "", self.text)
        )
        return [link for link in linked + named if link and not re.match(r"[a-z][a-z+]+:", link)]

    @property
    def shows_acceptance(self) -> bool:
        from . import placeholders

        entry = re.sub(rf"^(?:{STAMP}|\d{{4}}-\d\d-\d\d\S*\W+)", "", self.text).strip()
        is_unfilled = re.fullmatch(r"\[[ ]\].*|[\w *]+:[^\w✅✓✔]*|[\w ]+[:=]\s*(?:<|&lt;)[^>]*>", entry)
        if self.is_run or is_unfilled:
            return False
        # A link is read as its words, with no brackets that would make it a gap in a template.
        entry = re.sub(r"(?<!\\)\[([^\[\]]*)\]\([^()]*\)", r"\1 link", entry).replace("\\", "")
        words = fields.bare(entry).lower().strip("().!:… ")
        is_empty = placeholders.is_placeholder(entry) or placeholders.says_nothing(words)
        return not (is_empty or re.fullmatch(_CLEAN_TREE, words) or values.taking_back(entry))
