"""What one plan says of itself, apart from what its tasks say."""

import re
import textwrap
from typing import Any

from ...ledger import inline, markdown
from ..document import Document
from ..vocabulary import AIM, TASK_WORD
from . import front_matter

_TASK_HEADING = rf"(?m)^#{{2,6}} [^\w\n]{{0,9}}(?i:(?:{TASK_WORD}|step)[ #-]{{0,3}}[A-Z]?\d|T\d|tasks$)"
_NUMBERED_HEADING = r"(?m)^#{2,6} [^\d\n]{0,20}\d"
_TASK_TAG = r"(?m)^[ \t]*<tasks?[ >]"
_OTHER_TAG = r"(?m)^<(?!plan>)\w+>"
_END_OF_OBJECTIVE = r"\n[ \t]*\n|\n[ \t*]*(?:Purpose|Output)\**:"
_BOLD_TITLE = r"\A(\*\*[^*\n]+[^*:：]\*\*)\n\n(?=\w)"  # which says little without the paragraph below it
_ATTRIBUTES = r"(?: [^<>]{0,200})?"
_ELEMENT = rf"(?m)^[ \t]{{0,20}}<(\w{{1,30}}){_ATTRIBUTES}>([^<]*)</\1>"
_TRUTHS = r"(?:observable )?truths"
_OPENS_A_LIST = r"(?:\s|#.*\n)*[-\[]"
_MUST_HAVES = r"must[-_ ]?haves?"
_LONGEST_UNCLOSED = 4000


def goal(text: str, path: str) -> str:
    own = _without_task_tags(text)
    above = _above_the_tasks(own, "objective")
    if objective := _tag(above, "objective|goal") or _tag(above, "purpose|objetivo|objectif"):
        return _opening(objective, path)
    document = _apart_from_tasks(own, path)
    return (
        document.labelled(AIM)
        or document.paragraph(AIM)
        or inline.plain(front_matter.entry(text, "objective|goal").text)
        or inline.plain(front_matter.entry(text, "description|summary|task").text)
        or document.stated_goal("outcome")
        or document.labelled("task")
        or inline.plain(_tag(above, "description"))
        or _apart_from_tasks(re.split(_OTHER_TAG, own, maxsplit=1)[0], path).goal()
        or inline.plain(front_matter.entry(text, "title|name").text)
        or next((inline.plain(block.text) for block in document.blocks[:1] if block.kind == markdown.HEADING), "")
        or document.title
        or (inline.plain(_tag(text, "name|title")) if text.count("</task>") == 1 else "")
    )


def acceptance(text: str, path: str) -> list[str]:
    must_haves = front_matter.entry_anywhere(text, _MUST_HAVES)
    for entry in (must_haves.child("truths"), front_matter.entry_anywhere(text, "truths"), must_haves):
        if found := _truths(entry):
            return found
    own = _without_task_tags(text)
    document = _apart_from_tasks(own, path)
    return (
        _listed_in(own, "success_criteria", path)
        or document.acceptance(_TRUTHS)
        or document.listed_after(_TRUTHS)
        or document.items(_MUST_HAVES)
        or document.listed_after(_MUST_HAVES)
        or [inline.plain(truth.strip()) for name, truth in re.findall(_ELEMENT, own) if name == "truth"]
        or _listed_in(own, "truths", path)
        or _listed_in(own, _MUST_HAVES, path)
        or _listed_in(_above_the_tasks(own, "acceptance_criteria"), "acceptance_criteria", path)
    )


def _listed_in(text: str, tag: str, path: str) -> list[str]:
    """Return what a tag lists, as Markdown or as one element for each item."""
    inside = _tag(text, tag)
    elements = [inline.plain(said.strip()) for _, said in re.findall(_ELEMENT, inside)]
    return elements if inside.startswith("<") and elements else Document.parse(inside, path).entries()


def _truths(entry: front_matter.FrontValue) -> list[str]:
    truths = entry.value if re.match(_OPENS_A_LIST, entry.source) else None
    return [*filter(None, map(_truth, truths))] if isinstance(truths, list) else []


def _truth(item: Any) -> str:
    """Return one of `must_haves.truths` as text. To YAML, a sentence with a colon in it is a mapping."""
    if isinstance(item, dict):
        named = next((item[key] for key in ("statement", "truth", "text", "description") if key in item), None)
        item = named or "; ".join(f"{key}: {value}" for key, value in item.items() if isinstance(value, str))
    return inline.one_line(item) if isinstance(item, str) else ""


def _tag(text: str, name: str) -> str:
    """Return the text in a tag. The tags are not well-formed XML, so it is cut out and not parsed."""
    opening = re.search(rf"(?<!`)<({name}){_ATTRIBUTES}>", text)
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


def _above_the_tasks(text: str, tag: str) -> str:
    """Return the text above the first task. If the tag recurs, each numbered section is a task."""
    return re.split(_NUMBERED_HEADING if text.count(f"<{tag}>") > 1 else _TASK_HEADING, text, maxsplit=1)[0]


def _apart_from_tasks(text: str, path: str) -> Document:
    """Return the plan without its tasks. Numbered sections that each have a goal are tasks too."""
    whole = Document.parse(text, path).overall.without("tasks", r"t\d.*")
    headings = (n for n, block in enumerate(whole.blocks) if block.kind == markdown.HEADING and block.level > 1)
    sections = {n: whole.under(n) for n in headings if re.search(r"\d", whole.blocks[n].text)}
    tasks = {n for n, section in sections.items() if section.labelled(AIM) or section.positions(AIM)}
    return whole.without_sections_at(tasks) if len(tasks) > 1 else whole


def _without_task_tags(text: str) -> str:
    body = markdown.split_front_matter(text)[1]
    first = re.search(_TASK_TAG, body)
    if not first:
        return body
    last = body.rfind("</task", first.start())
    after = body[last:].partition(">")[2] if last >= 0 else body[first.end() :]
    return body[: first.start()] + "\n" * body.count("\n", first.start(), max(last, 0)) + after
