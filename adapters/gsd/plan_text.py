"""What one plan says of itself, apart from what its tasks say."""

import re
import textwrap
from typing import Any

from ledgergate.adapters.document import Document
from ledgergate.adapters.gsd import front_matter
from ledgergate.adapters.vocabulary import AIM, TASK_WORD
from ledgergate.ledger import inline, markdown

_TASK_HEADING = rf"(?m)^#{{2,6}} [^\w\n]{{0,9}}(?i:(?:{TASK_WORD})[ #-]{{0,3}}[A-Z]?\d|T\d)"
_TASK_TAG = r"(?m)^[ \t]*<tasks?[ >]"
_OTHER_TAG = r"(?m)^<(?!plan>)\w+>"
_END_OF_OBJECTIVE = r"\n[ \t]*\n|\n[ \t*]*(?:Purpose|Output)\**:"
_BOLD_TITLE = r"\A(\*\*[^*\n]+[^*:：]\*\*)\n\n(?=\w)"  # which says little without the paragraph below it
_TRUTH_TAG = r"<truth(?: [^<>]{0,80})?>([^<]*)</truth>"
_TRUTHS = r"(?:observable )?truths"
_OPENS_A_LIST = r"(?:\s|#.*\n)*[-\[]"
_MUST_HAVES = r"must[-_ ]?haves?"
_LONGEST_UNCLOSED = 4000


def goal(text: str, path: str) -> str:
    own = _without_task_tags(text)
    first_task = re.search(_TASK_HEADING, own)
    if objective := _tag(own[: first_task.start()] if first_task else own, "objective|goal"):
        return _opening(objective, path)
    document = _apart_from_tasks(own, path)
    return (
        document.labelled(AIM)
        or document.paragraph(AIM)
        or inline.plain(front_matter.entry(text, "objective|goal").text)
        or inline.plain(front_matter.entry(text, "description|task").text)
        or document.stated_goal("outcome")
        or document.labelled("task")
        or _apart_from_tasks(re.split(_OTHER_TAG, own, maxsplit=1)[0], path).goal()
        or inline.plain(front_matter.entry(text, "title|name").text)
        or document.title
    )


def acceptance(text: str, path: str) -> list[str]:
    must_haves = front_matter.entry(text, _MUST_HAVES)
    for entry in (must_haves.child("truths"), front_matter.entry_anywhere(text, "truths"), must_haves):
        if found := _truths(entry):
            return found
    own = _without_task_tags(text)
    document = _apart_from_tasks(own, path)
    return (
        Document.parse(_tag(own, "success_criteria"), path).entries()
        or document.acceptance(_TRUTHS)
        or document.listed_after(_TRUTHS)
        or document.items(_MUST_HAVES)
        or [inline.plain(truth.strip()) for truth in re.findall(_TRUTH_TAG, own)]
        or Document.parse(_tag(own, "truths") or _tag(own, _MUST_HAVES), path).entries()
    )


def _truths(entry: front_matter.Entry) -> list[str]:
    truths = entry.value if re.match(_OPENS_A_LIST, entry.source) else None
    return [*filter(None, map(_truth, truths))] if isinstance(truths, list) else []


def _truth(item: Any) -> str:
    """To YAML, a sentence with a colon in it is a mapping."""
    if isinstance(item, dict):
        named = next((item[key] for key in ("statement", "truth", "text", "description") if key in item), None)
        item = named or "; ".join(f"{key}: {value}" for key, value in item.items() if isinstance(value, str))
    return inline.one_line(item) if isinstance(item, str) else ""


def _tag(text: str, name: str) -> str:
    """The tags are not well-formed XML, so they are cut out as text."""
    opening = re.search(rf"(?<!`)<({name})>", text)
    if not opening:
        return ""
    end = text.find(f"</{opening[1]}>", opening.end())
    return textwrap.dedent(text[opening.end() : end if end > 0 else opening.end() + _LONGEST_UNCLOSED]).strip()


def _opening(objective: str, path: str) -> str:
    objective = re.sub(_BOLD_TITLE, r"\1\n", objective)
    first = re.split(_END_OF_OBJECTIVE, objective, maxsplit=1)[0]
    if first.startswith("#") or first.rstrip("* ").endswith(":"):
        return Document.parse(objective, path).lead() or inline.plain(first.lstrip("# "))
    return inline.plain(first)


def _apart_from_tasks(text: str, path: str) -> Document:
    return Document.parse(text, path).overall.without("tasks", r"t\d.*")


def _without_task_tags(text: str) -> str:
    body = markdown.split_front_matter(text)[1]
    first = re.search(_TASK_TAG, body)
    if not first:
        return body
    last = body.rfind("</task", first.start())
    after = body[last:].partition(">")[2] if last >= 0 else body[first.end() :]
    return body[: first.start()] + "\n" * body.count("\n", first.start(), max(last, 0)) + after
