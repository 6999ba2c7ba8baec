"""OpenSpec: a change's folder, open or archived."""

import posixpath
import re

from ledgergate.adapters.document import RISKS, Document
from ledgergate.adapters.model import NativePlan, Project
from ledgergate.ledger import inline
from ledgergate.ledger.markdown import HEADING

LABEL = "OpenSpec"
_CHANGES = "openspec/changes"
_CHANGE = rf"(?:.*/)?{_CHANGES}/(?:archive/)?[^/]+"


def is_planning(project: Project, path: str) -> bool:
    return path.startswith("openspec/")


def claims(project: Project, path: str) -> bool:
    return bool(re.match(_CHANGE, path))


def find(project: Project) -> list[str]:
    paths = [*project.children(_CHANGES), *project.children(f"{_CHANGES}/archive")]
    return [path for path in paths if project.is_dir(path) and path != f"{_CHANGES}/archive"]


def read(project: Project, path: str) -> NativePlan:
    found = re.match(_CHANGE, path)
    folder = found[0] if found else path if project.is_dir(path) else posixpath.dirname(path)
    proposal, tasks, design = (
        Document.open(project, f"{folder}/{name}.md") for name in ("proposal", "tasks", "design")
    )
    specs = [Document.open(project, spec) for spec in project.walk(f"{folder}/specs") if spec.endswith(".md")]
    headings = (block.text for spec in specs for block in spec.blocks if block.kind == HEADING)
    scenarios = (re.match(r"(?i)\W*scenario\W*:\s*(.+)", heading) for heading in headings)
    return NativePlan(
        proposal.title or posixpath.basename(folder),
        proposal.paragraph("why") or proposal.lead(),
        [inline.plain(scenario[1]) for scenario in scenarios if scenario],
        design.items(RISKS) or proposal.items(RISKS),
        tasks.checklist(r"\d+(?:\.\d+)+[a-z]?"),
        *tasks.boxes,
        link=f"{folder}/proposal.md" if proposal.blocks else folder,
    )
