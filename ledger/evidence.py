"""Entries of the evidence index, and which of them show that the work was accepted."""

import re
from typing import NamedTuple

from ledgergate.ledger import fields

STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d UTC — "
RUN_OUTPUT = r"verify-[\w-]+-\d+\.txt"
# Words that say that the evidence is still to come.
_NOTHING_YET = (
    r"(?:\[[^\]]*\]|none\b.{0,30}|n/?a\b.*|nothing(?: (?:yet|here|recorded|so far|to \w+))*|no evidence.*|no entries.*"
    r"|empty|not yet.*|(?:tbd|tba|todo|placeholder|to be \w+|to follow|coming soon|next(?: steps?)?:)(?!\w).*"
    r"|(?:(?:i|we) )?(?:will|still need to|need to|plan to|am going to|(?:i|we)'ll) \w.*"
    r"|to (?:do|check|verify|test)\b.*|(?:append|add|record|list) .*evidence.*|evidence (?:goes|will|to) .*)"
)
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
        if self.is_run:
            return False
        from ledgergate.ledger import placeholders, results

        entry = re.sub(rf"^(?:{STAMP}|\d{{4}}-\d\d-\d\d\S*\W+)", "", self.text).strip()
        if re.fullmatch(r"\[[ ]\].*|[\w *]+:[^\w✅✓✔]*|[\w ]+[:=]\s*(?:<|&lt;)[^>]*>", entry):
            return False
        # A link is read as its words, with no brackets that would make it a gap in a template.
        entry = re.sub(r"(?<!\\)\[([^\[\]]*)\]\([^()]*\)", r"\1 link", entry).replace("\\", "")
        words = fields.bare(entry).lower().strip("().!:… ")
        if placeholders.is_placeholder(entry) or re.fullmatch(_NOTHING_YET, words) or re.fullmatch(_CLEAN_TREE, words):
            return False
        # Markup in an observation, as in "the <title> is right", is no gap either.
        entry = re.sub(r"(?:<|&lt;)([^<>]{1,60})>", r"\1", entry)
        return results.read(entry) in (results.PASSED, results.SILENT)
