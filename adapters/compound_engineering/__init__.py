"""Compound Engineering: brainstorms, and plans of every generation, in Markdown or HTML.

Most hooks find their plan in the cache, so `reading` is imported late.
"""

import posixpath
import re
from itertools import takewhile

from ...ledger import layout, markdown
from ...repo.snapshot import join
from .. import places
from ..model import NativePlan, Project, remember

LABEL = "Compound Engineering"
SKILL_MODE = 1
READS_FOLDERS = False
_CONFIG = ".compound-engineering"
_PLAN_STEPS = ("plans", "brainstorms")
_MAIN_STEPS = (*_PLAN_STEPS, "solutions")
_OTHER_STEPS = ("ideation", "explainers", "dogfood-reports", "pulse-reports", "feedback-sweep", "personas")
_FORMATS = (".md", ".html")
_NAME = r"[-/](?:feat|fix|refactor|chore)-[^/]*-plan\.|-(?:requirements|brainstorm)\."
_KEYS = r"(?mi)^(?:artifact_contract: *.?ce-|topic:)"
_PLAN_KEYS = r"(?mi)^(?:type: *.?(?:feat|fix|refactor|chore)\b|origin:.*brainstorms/)"
_SOLUTION_KEYS = r"(?mi)^(?:problem_type|applies_when|root_cause|symptoms|module):"
_SECTIONS = "goal capsule|implementation units|problem frame"
_NAMED = r"\(((?:I?U-?)\d[^()]*)\)(?:\s*\(#\d+\))?\s*$"
_REVERT = r'Revert "(.*)"(?:\s*\(#\d+\))?'
_ANY_PLAN = r"(?mi)^ *[-*] \[[ x]\] |^#+ .{0,20}(?:acceptance|success criteria|implementation|what we.re building)"


def _folders(project: Project, *steps: str, subproject: str = "") -> list[str]:
    """Return the folders that these steps of the workflow write to."""
    root = project.settings(join(subproject, _CONFIG, "config.yaml")).get("docs_root")
    root = root if isinstance(root, str) and root.strip() else "docs"
    return [posixpath.normpath(join(subproject, root, step)) for step in steps]


def _owner(project: Project, path: str, steps: tuple[str, ...]) -> str | None:
    """Return the subproject in whose folder for one of these steps a file is: empty for the root, else None."""
    if not any(f"/{step}/" in f"/{path}" for step in steps):
        return None
    owners = reversed(places.ancestors(path))
    return next((sub for sub in owners if places.is_below(path, _folders(project, *steps, subproject=sub))), None)


def is_planning(project: Project, path: str) -> bool:
    subproject = _owner(project, path, _MAIN_STEPS)
    if subproject is not None:
        # A website may have pages and data about its price plans and its solutions.
        if not subproject and path.lower().endswith((".md", ".markdown")):
            return True
        return not layout.is_sample(subproject) and (_is_configured(project, subproject) or _has_sign(project, path))
    folder, name = posixpath.split(path)
    subproject = folder if name == "CONCEPTS.md" else _owner(project, path, _OTHER_STEPS)
    if subproject is None or layout.is_sample(subproject):
        return False
    return places.is_dated(path) or _is_used(project, subproject)


def _is_configured(project: Project, subproject: str) -> bool:
    return project.is_dir(join(subproject, _CONFIG))


def _is_used(project: Project, subproject: str) -> bool:
    """Whether a subproject shows that the workflow is used in it."""
    if _is_configured(project, subproject):
        return True
    main = _folders(project, *_MAIN_STEPS, subproject=subproject)
    if not subproject:
        return any(map(project.is_dir, main))
    return any(_has_sign(project, path) for folder in main for path in project.walk(folder) if path.endswith(_FORMATS))


def _has_sign(project: Project, path: str) -> bool:
    """Whether a file's name or content shows that the workflow wrote it."""
    if places.is_dated(path) or (re.search(_NAME, path) and "/solutions/" not in path):
        return True
    text = project.peek(path)
    front = markdown.split_front_matter(text)[0] or ""
    return bool(re.search(_SOLUTION_KEYS if "/solutions/" in path else _PLAN_KEYS, front)) or _has_marks(text, path)


def _has_marks(text: str, path: str) -> bool:
    """Whether a document has a key or a section that only this workflow writes."""
    if re.search(_KEYS, markdown.split_front_matter(text)[0] or ""):
        return True
    if path.lower().endswith((".html", ".htm")):
        return 'id="goal-capsule"' in text
    # Only a text that has such a line is parsed, to see whether the line is in a code fence.
    if not re.search(rf"(?mi)^#{{2,3}} (?:{_SECTIONS})", text):
        return False
    from ..document import Document

    return any(Document.parse(text, path).sections(f"(?:{_SECTIONS}).*"))


def plan_of(project: Project, path: str) -> str | None:
    if not path.endswith(_FORMATS) or places.is_boilerplate(path):
        return None
    if places.is_below(path, project.plan_dirs):
        return path
    subproject = _owner(project, path, _PLAN_STEPS)
    return None if subproject is None or layout.is_sample(subproject) else path


def find(project: Project) -> list[str]:
    paths = (path for folder in (*_folders(project, *_PLAN_STEPS), *project.plan_dirs) for path in project.walk(folder))
    return [path for path in paths if path.endswith(_FORMATS) and not places.is_boilerplate(path)]


def lessons(project: Project) -> list[str]:
    [folder] = _folders(project, "solutions")
    paths = (path for path in project.walk(folder) if path.endswith(".md"))
    return [path for path in paths if not places.is_boilerplate(path)]


def claims(project: Project, path: str) -> bool:
    if not project.is_file(path):
        return False
    text, is_brainstorm = project.peek(path), _owner(project, path, ("brainstorms",)) is not None
    if re.search(_NAME, path) or is_brainstorm or _has_marks(text, path):
        return True
    if _owner(project, path, _PLAN_STEPS) is None or places.is_boilerplate(path):
        return False
    return is_planning(project, path) or _has_sign(project, path) or bool(re.search(_ANY_PLAN, text))


def read(project: Project, path: str) -> NativePlan:
    text = project.text(path)

    def parse() -> NativePlan:
        from . import reading

        return reading.read(text, path)

    plan = remember((__name__, path, text), parse)
    return _with_commits(project, path, plan) if plan.tasks and not plan.tasks_done else plan


def _with_commits(project: Project, path: str, plan: NativePlan) -> NativePlan:
    """Mark as done the units that a commit's subject names, unless that commit was reverted."""
    standing, undone = set[str](), set[str]()
    for subject in project.subjects(path):
        if revert := re.fullmatch(_REVERT, subject.strip()):
            undone |= _units_named(revert[1])
        else:
            standing |= _units_named(subject)
    # The commits of the first units may have been squashed. One that is missing among later ones was dropped.
    first_units = takewhile(lambda name: name not in standing, (unit.id for unit in plan.tasks))
    done = standing | (project.remembered.intersection(first_units) - undone)
    tasks = [unit._replace(done=unit.id in done) for unit in plan.tasks]
    return plan._replace(tasks=tasks, remember=[unit.id for unit in tasks if unit.done])


def _units_named(subject: str) -> set[str]:
    """Return the units in `Add mute (U3)`, `(U1, U2)` or `(U1-U3)`, perhaps before a pull request's number."""
    found = re.search(_NAMED, subject)
    if not found:
        return set()
    ids = re.sub(r"I?U-?", "U", found[1])
    spans = re.findall(r"U(\d{1,3})\s*(?:-|–|\.\.)\s*U?(\d{1,3})", ids)
    return {*re.findall(r"U\d+(?:\.\d+)?[a-z]?", ids), *(f"U{n}" for a, b in spans for n in range(int(a), int(b) + 1))}
