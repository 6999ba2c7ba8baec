"""OpenSpec: a change's folder, open or archived. Its tasks are counted as OpenSpec's own tool counts them."""

import posixpath
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from ..ledger import inline
from ..ledger.layout import is_sample
from ..ledger.markdown import HEADING, TEXT
from .document import Document
from .model import NativePlan, Project, Task, remember
from .outline import task_title

LABEL = "OpenSpec"
_CHANGES = "openspec/changes"
_CHANGE = rf"(?P<subproject>(?:.*/)?){_CHANGES}/(?P<archive>archive/)?[^/]+"
_IN_A_SUBPROJECT = r"(.*)/openspec/(?:changes/|specs/|project\.md$|AGENTS\.md$)"
_SETTINGS = ".openspec.yaml"
_LIST_MARKER = r"\s*(?:[-*+]|\d{1,9}[.)])\s*"
_BOX = r"\[(?:\s+\]|(?:\s*(?P<mark>[^\]\s])\s*)?\](?![(\[]))"  # One that is not blank may be a link instead.
_TASK = rf"{_LIST_MARKER}{_BOX}(?P<title>.*)"
_TASK_ID = r"\d+(?:\.\d+)+[a-z]?"
_SCENARIO_WORD = "scenario|cenário|escenario|scénario|szenario|сценарий|场景|場景|シナリオ|시나리오"
_SCENARIO = rf"(?i)\W*(?:{_SCENARIO_WORD})[ \d.*]*[:：](.+)"
_STEP = r"(?i)\W{0,4}(?:given|when)\b"
_REQUIREMENT = r"(?:requirement|req|fr)\b.*"
_TITLE_LABEL = r"(?i)^(?:openspec )?(?:change proposal|proposal|change|提案|变更)\s*(?:[:：—–]|- |$)\s*"
_TEMPLATE_HEADINGS = ("why", "what changes")
_WHY = r"why\b.*|intent|motivation|为什么|為什麼|なぜ|왜|por qu[eéê]|pourquoi|warum|зачем|почему"


def is_planning(project: Project, path: str) -> bool:
    found = re.match(_IN_A_SUBPROJECT, path)
    return path.startswith("openspec/") or bool(found and not is_sample(found[1]))


def is_planning_data(project: Project, path: str) -> bool:
    found = re.fullmatch(rf"{_CHANGE}/{re.escape(_SETTINGS)}", path)
    return bool(found and not is_sample(found["subproject"].rstrip("/")))


def claims(project: Project, path: str) -> bool:
    return bool(re.match(_CHANGE, path))


def find(project: Project) -> list[str]:
    paths = [*project.children(_CHANGES), *project.children(f"{_CHANGES}/archive")]
    return [path for path in paths if project.is_dir(path) and path != f"{_CHANGES}/archive"]


def plan_of(project: Project, path: str) -> str | None:
    found = re.match(_CHANGE, path)
    if not found or found[0].endswith("/archive") or is_sample(found["subproject"].rstrip("/")):
        return None
    return found[0] if found[0] != path or project.is_dir(path) else None


def read(project: Project, path: str) -> NativePlan:
    found = re.match(_CHANGE, path)
    folder = found[0] if found else project.folder_of(path)
    task_files = _task_files(project, f"{found['subproject'] if found else ''}openspec", folder)
    texts = {file: project.peek(file) for file in project.walk(folder) if file.endswith(".md") or file in task_files}
    return remember((__name__, folder, task_files, texts), lambda: _parse(project, folder, task_files))


def _parse(project: Project, folder: str, task_files: list[str]) -> NativePlan:
    proposal, design = (Document.open(project, f"{folder}/{name}.md") for name in ("proposal", "design"))
    tasks = _tasks("\n".join(map(project.text, task_files)))
    title = re.sub(_TITLE_LABEL, "", proposal.title)
    return NativePlan(
        title if title and title.lower() not in _TEMPLATE_HEADINGS else posixpath.basename(folder),
        proposal.goal(_WHY) or design.goal(),
        next(filter(None, _acceptance(project, folder, proposal, design)), []),
        design.risks() or proposal.risks(),
        tasks,
        len(tasks),
        sum(task.done for task in tasks),
        link=f"{folder}/proposal.md" if proposal.blocks else folder,
        unread=[part for file in task_files for part in Document.open(project, file).unread_items(tasks, _TASK_ID)],
    )


def _acceptance(project: Project, folder: str, proposal: Document, design: Document) -> Iterator[list[str]]:
    """Yield the criteria from each place that may have them, the best place first."""
    paths = (path for path in project.walk(f"{folder}/specs") if path.endswith(".md"))
    specs = [_without_removed(Document.open(project, path)) for path in paths]
    yield [name for spec in specs for name in _scenarios(spec)]
    yield proposal.acceptance() or proposal.measures()
    yield design.acceptance()
    yield Document.open(project, f"{folder}/tasks.md").acceptance()
    requirements = (spec.under(n) for spec in specs for n in spec.positions(_REQUIREMENT))
    yield [criterion for requirement in requirements for criterion in requirement.acceptance()]


def _without_removed(spec: Document) -> Document:
    removed = {n for n in spec.positions("removed.*") if spec.blocks[n].level <= 2}
    return spec.without_sections_at(removed)


def _scenarios(spec: Document) -> Iterator[str]:
    """Yield the headings and bold lines that are called a scenario, or whose text opens with Given or When."""
    for block, following in zip_longest(spec.blocks, spec.blocks[1:]):
        line = block.text.partition("\n")[0]
        is_bold = block.kind == TEXT and line.startswith("**")
        if (block.kind == HEADING or is_bold) and (found := re.match(_SCENARIO, line)):
            yield from filter(None, [inline.plain(found[1].replace("**", "").strip())])
        elif block.kind == HEADING and block.level > 3 and following and re.match(_STEP, following.text):
            yield inline.plain(line)


def _tasks(text: str) -> list[Task]:
    """Return a task for each line with a checkbox. OpenSpec goes by lines, whatever Markdown makes of them."""
    tasks = []
    matches = (re.match(_TASK, line) for line in text.split("\n"))
    for count, line in enumerate(filter(None, matches), 1):
        title = line["title"].strip()
        numbered = re.match(rf"[*_`]*({_TASK_ID})\b", title)
        tasks.append(Task(numbered[1] if numbered else str(count), task_title(title), line["mark"] in ("x", "X")))
    return tasks


def _task_files(project: Project, top: str, folder: str) -> list[str]:
    """Return the files that the change's schema tracks, or else `tasks.md`."""
    choosers = (f"{folder}/{_SETTINGS}", f"{top}/config.yaml", f"{top}/config.yml")
    name = next(filter(None, (project.settings(path).get("schema") for path in choosers)), "spec-driven")
    glob = _tracked(project.settings(f"{top}/schemas/{name}/schema.yaml"))
    pattern = re.escape(f"{folder}/") + _as_pattern(posixpath.normpath(glob))
    found = [path for path in project.walk(folder) if re.fullmatch(pattern, path) and "/." not in path[len(folder) :]]
    return found or [f"{folder}/tasks.md"]


def _as_pattern(glob: str) -> str:
    """Translate one of OpenSpec's globs, in which `*` stays within a name and `{a,b}` is either."""
    marks = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    if re.fullmatch(r"[^{}]*(?:\{[^{}]*\}[^{}]*)+", glob):
        marks |= {"{": "(?:", ",": "|", "}": ")"}
    return re.sub(r"\*\*/|\*\*|.", lambda found: marks.get(found[0], re.escape(found[0])), glob)


def _tracked(schema: dict[str, Any]) -> str:
    """Return the glob of the files in which a schema keeps its tasks."""
    apply, artifacts = schema.get("apply"), schema.get("artifacts")
    tracks = apply.get("tracks") if isinstance(apply, dict) else None
    key, wanted = ("id", "tasks") if tracks in (None, "", "null", "~") else ("generates", tracks)
    for artifact in artifacts if isinstance(artifacts, list) else ():
        if isinstance(artifact, dict) and artifact.get(key) == wanted:
            return str(artifact.get("generates", ""))
    return ""
