"""Spec Kit: a feature's folder, with `spec.md`, `plan.md` and `tasks.md`."""

import json
import posixpath
import re

from ledgergate.adapters.document import RISKS, Document, words
from ledgergate.adapters.model import NativePlan, Project
from ledgergate.ledger import inline
from ledgergate.ledger.markdown import HEADING

LABEL = "Spec Kit"
_FEATURE = r"(?:.*/)?specs/\d{3,}-[^/]+"
_PARTS = ("plan.md", "spec.md", "tasks.md")


def is_planning(project: Project, path: str) -> bool:
    found = re.match(_FEATURE + "/", path)
    return path == ".specify/feature.json" or bool(
        found and (path.endswith(".md") or project.is_file(f"{found[0]}spec.md"))
    )


def _folder(project: Project, path: str) -> str:
    return path if project.is_dir(path) else posixpath.dirname(path)


def claims(project: Project, path: str) -> bool:
    folder = _folder(project, path)
    return bool(re.fullmatch(_FEATURE, folder)) and any(project.is_file(f"{folder}/{name}") for name in _PARTS)


def find(project: Project) -> list[str]:
    return [path for path in project.children("specs") if project.is_dir(path) and claims(project, path)]


def current(project: Project) -> str | None:
    try:
        named = json.loads(project.peek(".specify/feature.json")).values()
    except (ValueError, AttributeError, RecursionError):
        return None
    names = {posixpath.basename(str(value).replace("\\", "/").rstrip("/")) for value in named}
    return next((path for path in find(project) if posixpath.basename(path) in names), None)


def read(project: Project, path: str) -> NativePlan:
    folder = _folder(project, path)
    plan, spec, tasks = (Document.open(project, f"{folder}/{name}") for name in _PARTS)
    listed = _task_list(tasks)
    phase = _current_phase(listed)
    number = re.search(r"\d+(?:\.\d+)*", phase)
    return NativePlan(
        _title(spec, plan) or posixpath.basename(folder),
        plan.paragraph("summary") or spec.paragraph("summary|overview") or spec.labelled("input"),
        _success_criteria(spec),
        plan.items(RISKS) or spec.items(RISKS),
        listed.checklist(r"T\d+[a-z]?"),
        *tasks.boxes,
        phase=number[0] if number else None,
        phase_name=phase,
        link=next((f"{folder}/{name}" for name in _PARTS if project.is_file(f"{folder}/{name}")), folder),
    )


def _title(spec: Document, plan: Document) -> str:
    return re.sub(r"(?i)^(?:feature specification|implementation plan):\s*", "", spec.title or plan.title)


def _success_criteria(spec: Document) -> list[str]:
    """Those numbered like `SC-001`, wherever they stand; else the items under their heading."""
    numbered = [words(block.body) for block in spec.blocks if re.match(r"\W*SC-\d+", block.body)]
    return numbered or spec.items("success criteria")


def _task_list(tasks: Document) -> Document:
    """The headings and the tasks numbered like `T001`. Where no checkbox has such a number, the whole file."""
    numbered = Document([block for block in tasks.blocks if block.kind == HEADING or re.match(r"\W*T\d+", block.body)])
    return numbered if numbered.boxes[0] else tasks


def _current_phase(tasks: Document) -> str:
    """The heading of the phase that has the first open task, or of the last phase if none is open."""
    phase = ""
    for block in tasks.blocks:
        if block.kind == HEADING and re.match(r"(?i)\W*phase\s+\d", block.text):
            phase = inline.plain(block.text)
        elif block.box is False:
            break
    return phase
