"""Spec Kit: a feature's folder, with `spec.md`, `plan.md` and `tasks.md`."""

import json
import posixpath
import re

from ..ledger import inline, layout
from ..ledger.markdown import HEADING, ITEM, Block
from ..repo.snapshot import join
from . import places, vocabulary
from .document import Document, words
from .model import NativePlan, Project, remember

LABEL = "Spec Kit"
_FEATURE = r"(?:.*/)?specs/\d{3,}-[^/]+"
_PARTS = ("plan.md", "spec.md", "tasks.md")
_WRITTEN = r"/(?:(?:spec|plan|tasks|research|data-model|quickstart)\.md|checklists/[^/]+\.md|contracts/.+)"
_STATE = r"feature\.json|(?:bugs|assessments)/.+"  # below `.specify`, whose other files steer the agent
_SPEC_MARKS = r"(?m)^# Feature Specification|^\*\*Feature Branch\*\*|\*\*(?:FR|SC)-\d+"
_NUMBER = r"\d{8}-\d{6}(?!\d)|\d{3,}(?=-|$)"  # a time or a count
_TASK_ID = r"T-?\d+(?:[.-]\d+)*[A-Za-z]?\d?"
_TASK = rf"(?:\[[ xX]\])?\W*(?:P\] \W*)?({_TASK_ID})\b"
_PHASE = rf"(?i)\W*(?:{vocabulary.PHASE_WORD})\s*\d"
_TITLE_LABEL = r"(?i)^(?:feature specification|implementation plan)[:：]\s*"
_PLACEHOLDER = r"\[[^\[\]]*\]|\$ARGUMENTS"
_QUOTED_INPUT = r"""(?s)(?:[^"“「:：]{0,40}[:：]\s*)?["“「](.*?)(?:["”」](?: \([^()]{0,200}\))?)?"""
_INPUT = r"(?:user )?(?:input|eingabe|entrada|entrée|输入|輸入|入力|입력|ввод|входные данные)(?: d\w+ \w+)?"
_FIRST_STORY = r"\bP1[)）]"  # its priority, which is written so in every language


def is_planning(project: Project, path: str) -> bool:
    if found := re.match(_FEATURE + "/", path):
        return path.endswith(".md") or project.is_file(f"{found[0]}spec.md")
    subproject = places.owner(path, ".specify")
    if subproject is not None:
        return not layout.is_sample(subproject) and bool(re.fullmatch(_STATE, path.partition(".specify/")[2]))
    return plan_of(project, path) is not None


def is_planning_data(project: Project, path: str) -> bool:
    folder = plan_of(project, path) if path.endswith((".yaml", ".yml")) else None
    return bool(folder) and path.startswith(f"{folder}/contracts/") and project.is_file(f"{folder}/spec.md")


def plan_of(project: Project, path: str) -> str | None:
    if found := re.match(f"({_FEATURE})/", path):
        return found[1] if not _is_sample(found[1]) and _has_parts(project, found[1]) else None
    folders = (folder for folder in places.ancestors(path)[:-1] if re.fullmatch(_WRITTEN, path[len(folder) :]))
    return next((folder for folder in folders if _is_feature_elsewhere(project, folder)), None)


def _is_sample(folder: str) -> bool:
    return layout.is_sample(posixpath.dirname(folder))


def _has_parts(project: Project, folder: str) -> bool:
    return any(project.is_file(f"{folder}/{name}") for name in _PARTS)


def _is_feature_elsewhere(project: Project, folder: str) -> bool:
    """Whether a folder outside `specs/NNN-name` is a feature: the current one, or one with a feature's files."""
    owner = next((above for above in places.ancestors(folder) if project.is_dir(join(above, ".specify"))), None)
    if owner is None or layout.is_sample(owner) or "/.specify/" in f"/{folder}/":
        return False
    if (pointed := current(project.within(owner))) and folder == join(owner, pointed):
        return True
    spec = f"{folder}/spec.md"
    if _is_sample(folder) or not project.is_file(spec):
        return False
    others = ("plan.md", "tasks.md", "checklists/requirements.md")
    has_others = any(project.is_file(f"{folder}/{name}") for name in others)
    return has_others or bool(re.search(_SPEC_MARKS, project.peek(spec)))


def current(project: Project) -> str | None:
    """Return the feature that `.specify/feature.json` names. Older versions have other keys for it."""
    try:
        settings = json.loads(project.peek(".specify/feature.json"))
        values = [settings["feature_directory"]] if "feature_directory" in settings else settings.values()
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None
    for named in (posixpath.normpath(value.replace("\\", "/")) for value in values if isinstance(value, str)):
        parts = named.split("/")
        # An absolute path may be another clone's, so it stands for its longest end that is here.
        ends = ["/".join(parts[n:]) for n in range(1, len(parts))] if re.match(r"/|\w:/", named) else [named]
        for folder in (*ends, f"specs/{named}"):
            if folder not in ("", ".") and _has_parts(project, folder):
                return folder
    return None


def claims(project: Project, path: str) -> bool:
    folder = project.folder_of(path)
    if re.fullmatch(_FEATURE, folder):
        return _has_parts(project, folder)
    return bool(folder) and plan_of(project, f"{folder}/spec.md" if folder == path else path) == folder


def find(project: Project) -> list[str]:
    pointed = current(project)
    parents = dict.fromkeys(("specs", posixpath.dirname(pointed) if pointed else "specs"))
    paths = (path for parent in parents for path in project.children(parent))
    return [path for path in paths if project.is_dir(path) and claims(project, path)]


def for_branch(project: Project, branch: str) -> str | None:
    """Return the feature whose number opens the branch's name, which is how Spec Kit marks it."""
    name = posixpath.basename(branch)
    number = re.match(_NUMBER, name)
    if not number:
        return None
    found = [path for path in find(project) if posixpath.basename(path).startswith(f"{number[0]}-")]
    found = [path for path in found if posixpath.basename(path) == name] or found
    return found[0] if len(found) == 1 else None


def read(project: Project, path: str) -> NativePlan:
    folder = project.folder_of(path)
    paths = [f"{folder}/{name}" for name in _PARTS]
    plan = remember((__name__, folder, [*map(project.text, paths)]), lambda: _parse(project, folder))
    return plan._replace(link=next(filter(project.is_file, paths), folder))


def _parse(project: Project, folder: str) -> NativePlan:
    plan, spec, written = (Document.open(project, f"{folder}/{name}") for name in _PARTS)
    tasks = written.planned()
    listed = _task_list(tasks)
    checklist, phase = listed.checklist(_TASK_ID), _current_phase(listed)
    number = re.search(r"\d+(?:\.\d+)*", phase)
    return NativePlan(
        re.sub(_TITLE_LABEL, "", spec.title or plan.title) or posixpath.basename(folder),
        _goal(plan, spec),
        _success_criteria(spec) or plan.acceptance(),
        plan.risks() or spec.risks(),
        checklist,
        *tasks.boxes,
        phase=number[0] if number else None,
        phase_name=phase,
        unread=tasks.unread_items(checklist, r"T\d+"),
    )


def _goal(plan: Document, spec: Document) -> str:
    """Return the plan's summary, or else the spec's, or else what the user asked for. A template's hint is no goal."""
    asked = spec.labelled(_INPUT)
    quoted = re.fullmatch(_QUOTED_INPUT, asked)
    stories = (n for n, b in enumerate(spec.blocks) if b.kind == HEADING and re.search(_FIRST_STORY, b.text))
    goals = (
        plan.overall.paragraph("summary", vocabulary.SUMMARY, vocabulary.AIM),
        spec.stated_goal("summary|overview"),
        quoted[1] if quoted else asked,
        plan.stated_goal(),
        spec.paragraph("primary user story", "user story 1"),
        next((spec.under(position).lead() for position in stories), ""),
    )
    return next((goal for goal in goals if goal and not re.fullmatch(_PLACEHOLDER, goal)), "")


def _success_criteria(spec: Document) -> list[str]:
    """Return the criteria numbered like `SC-001`, wherever they stand, or else the items under their heading."""
    numbered: dict[str, str] = {}
    section = next(spec.sections("success criteria", vocabulary.ACCEPTANCE), spec)
    for block in (*section.blocks, *spec.blocks):
        if found := re.match(r"\W*(SC-\d+[\w.-]*\w|SC-\d)", block.body):
            numbered.setdefault(found[1], words(block.body.replace("\t", " — ")))
    return list(numbered.values()) or spec.acceptance("success criteria")


def _task_list(tasks: Document) -> Document:
    """Return the headings, and the tasks numbered like `T001` as checkboxes. With no such number, the whole file."""
    numbered = Document([block for block in tasks.blocks if block.kind == HEADING or re.match(_TASK, block.text[:80])])
    if numbered.boxes[0]:
        return numbered
    headed = Document([_as_checkbox(tasks, n) for n, block in enumerate(tasks.blocks) if block.kind == HEADING])
    return headed if headed.boxes[0] else tasks


def _as_checkbox(tasks: Document, position: int) -> Block:
    """Return a heading as a checkbox if it is a task, and otherwise as it is."""
    block = tasks.blocks[position]
    if not re.match(_TASK, block.text[:80]):
        return block
    task = tasks.task_under(position, "")
    return Block(ITEM, f"[{'x' if task.done else ' '}] {task.title}", block.line, 1)


def _current_phase(tasks: Document) -> str:
    """Return the heading of the phase that has the first open task, or else the last task."""
    heading = phase = ""
    for block in tasks.blocks:
        if block.kind == HEADING and re.match(_PHASE, block.text):
            heading = inline.plain(block.text)
        elif block.box is not None:
            phase = heading
            if not block.box:
                break
    return phase
