"""Entries of the evidence index, and which of them show that the work was accepted."""

import re
from typing import NamedTuple

from ledgergate.ledger import fields

STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d UTC — "
RUN_OUTPUT = r"verify-[\w-]+-\d+\.txt"
_PLACEHOLDER = (
    r"(?:\W*|<.*>|\[[^\]]*\]|none\b.{0,30}|n/?a\b.*|nothing(?: \w+){0,3}|no evidence.*|no entries.*|empty|not yet.*"
    r"|(?:tbd|tba|todo|placeholder|to be \w+|to follow|coming soon|will \w+)\b.*|pending.*"
    r"|(?:append|add|record|list) .*evidence.*|evidence (?:goes|will|to) .*)\W*"
)
# A word is a gate's state only where a clause ends with it: "failed logins are locked out" is no failure.
_ENDS = r"(?=\s*(?:$|[^\w\s]|(?:because|due|as|since|with|on|in|at|for|here|yet|again)\b))"
_SKIPPED = (
    r"\b(?:skip(?:ped)?|unavailable|not (?:yet )?(?:run|ran|available|done|verified|tested|applicable)|untested"
    rf"|unverified|(?:did|could) ?n[o']t (?:be )?run|pending|tbd|todo|n/a){_ENDS}"
    r"|^skipped\b|[:=]\s*(?:none|blocked)\W*$"
)
_FAILED = rf"\b(?:fail(?:ed|ing|s)?|failures?|broken){_ENDS}|\bexit(?: code| status)?:? [1-9]|❌"
_FAILED += r"|^failed (?:to\b|\d|(?:test|check|run|gate|build)s?\b)"
_CLEAN_TREE = r"(?:(?:the|is|was|shows|git|status|working|(?:work)?tree|directory|clean|nothing to commit)\b\W*)+"
_PASSED = r"(?<!not )\b(?:pass(?:ed|es|ing)?|green|ok|succeeded|fixed)\b"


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
        entry = re.sub(rf"^(?:{STAMP}|\d{{4}}-\d\d-\d\d\S*\W+)", "", self.text)
        if re.fullmatch(r"\s*(?:\[[ ]\].*|[\w *]+:\W*|[\w ]+[:=]\s*<[^>]*>)", entry):
            return False
        words = fields.bare(re.sub(r"\]\([^)]*\)", " link", entry).replace("\\", "")).lower().lstrip("(")
        if re.fullmatch(_PLACEHOLDER, words) or re.fullmatch(_CLEAN_TREE, words):
            return False
        words = re.sub(
            r"\b(?:0|no|zero|none) (?:\w+ )?fail\w*|\bfail\w*[=:] ?0\b|\b\d+ (?:skipped|pending|todo)\b", "", words
        )
        if (skipped := re.search(_SKIPPED, words)) and not re.search(_PASSED, words[: skipped.start()]):
            return False
        failures = list(re.finditer(_FAILED, words))
        if not failures:
            return True
        # "Failed before the fix, passes now" tells of a pass; "1 failed, 9 passed" does not.
        return bool(re.search(_PASSED, re.sub(r"^\W*\d+ passed", "", words[failures[-1].end() :])))
