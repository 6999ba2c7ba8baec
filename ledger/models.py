"""Model selectors, reduced to the model underneath."""

import re

from ledgergate.ledger import fields

_UNRECORDED = r"(?:n/?a|none|unknown|unrecorded|not \w+|pending|tbd|unset|unavailable)\b|<|\W*$"
_EFFORT = r"latest|thinking|reasoning|none|off|minimal|low|medium|high|xhigh|\d+[km]"
_SUFFIX = rf"(?:[-:@](?:{_EFFORT}|20\d{{6}}|20\d\d-\d\d-\d\d|(?:0[1-9]|1[0-2])-?[0-3]\d)|:max|-v\d:\d|\[\w+\])$"


def underlying(selector: str) -> str | None:
    """None where no model is recorded."""
    name = fields.bare(selector[:300]).lower()
    if name == "n/a" or re.match(_UNRECORDED, name):
        return None
    name = re.sub(r"[\s_]+", "-", re.split(r"\s*[(—–,;]|\s+-\s", name)[0].strip()).rpartition("/")[2]
    while (shorter := re.sub(_SUFFIX, "", name)) != name:
        name = shorter
    name = re.sub(r"^(?:[a-z-]+[.:])+(?=[a-z])", "", name)
    return name.replace(".", "-").removeprefix("claude-") or None
