"""OpenSpec: a change's folder, open or archived. Its tasks are counted as OpenSpec's own tool counts them."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Any

from ..ledger import inline
from ..ledger.layout import is_sample
from ..ledger.markdown import HEADING, TEXT
from ..repo import yaml
from ..repo.errors import LedgergateError
from .document import Document, task_title
from .model import NativePlan, Project, Task

LABEL = "OpenSpec"
_CHANGES = "openspec/changes"
_CHANGE = rf"(?P<subproject>(?:.*/)?){_CHANGES}/(?P<archive>archive/)?[^/]+"
_IN_A_SUBPROJECT = r"(.*)/openspec/(?:changes/|specs/|project\.md$|AGENTS\.md$)"
_SETTINGS = ".openspec.yaml"
_LIST_MARKER = r"\s*(?:[-*+]|\d{1,9}[.)])\s*"
_BOX = r"\[(?:\s+\]|(?:\s*(?P<mark>[^\]\s])\s*)?\](?![(\[]))"  # One that is not blank may be a link instead.
_TASK = rf"{_LIST_MARKER}{_BOX}(?P<title>.*)"
_TASK_ID = r"[*_`]*(\d+(?:\.\d+)+[a-z]?)\b"
_SCENARIO_WORD = "scenario|cenário|escenario|scénario|szenario|сценарий|场景|場景|シナリオ|시나리오"
_SCENARIO = rf"(?i)\W*(?:{_SCENARIO_WORD})[ \d.*]*[:：](.+)"
_STEP = r"(?i)\W{0,4}(?:given|when)\b"
_REQUIREMENT = r"(?:requirement|req|fr)\b.*"
_TITLE_LABEL = r"(?i)^(?:openspec )?(?:change proposal|proposal|change|提案|变更)\s*(?:[:：—–]|- |$)\s*"
_TEMPLATE_HEADINGS = ("why", "what changes")
_WHY = r"why\b.*|intent|motivation|为什么|為什麼|なぜ|왜|por qu[eéê]|pourquoi|warum|зачем|почему"
_ALTERNATIVES = r"\{([^{}]*,[^{}]*)\}"
_MOST_GLOBS = 64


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
    folder = found[0] if found else path if project.is_dir(path) else posixpath.dirname(path)
    proposal, design = (Document.open(project, f"{folder}/{name}.md") for name in ("proposal", "design"))
    task_files = _task_files(project, f"{found['subproject'] if found else ''}openspec", folder)
    tasks = _tasks([line for file in task_files for line in _task_lines(project, file).values()])
    return NativePlan(
        _title(proposal) or posixpath.basename(folder),
        proposal.goal(_WHY) or design.goal(),
        next(filter(None, _acceptance(project, folder, proposal, design)), []),
        design.risks() or proposal.risks(),
        tasks,
        len(tasks),
        sum(task.done for task in tasks),
        warnings=[warning for file in task_files for warning in _hidden_boxes(project, file)],
        link=f"{folder}/proposal.md" if proposal.blocks else folder,
    )


def _title(proposal: Document) -> str:
    title = re.sub(_TITLE_LABEL, "", proposal.title)
    return "" if title.lower() in _TEMPLATE_HEADINGS else title


def _acceptance(project: Project, folder: str, proposal: Document, design: Document) -> Iterator[list[str]]:
    """Its sources, the best first."""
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
    return spec.without_sections_at(removed.__contains__)


def _scenarios(spec: Document) -> Iterator[str]:
    """Headings and bold lines that are called so, and any lowest heading whose text opens with Given or When."""
    for block, following in zip_longest(spec.blocks, spec.blocks[1:]):
        line = block.text.partition("\n")[0]
        is_bold = block.kind == TEXT and line.startswith("**")
        if (block.kind == HEADING or is_bold) and (found := re.match(_SCENARIO, line)):
            yield from filter(None, [inline.plain(found[1].replace("**", "").strip())])
        elif block.kind == HEADING and block.level > 3 and following and re.match(_STEP, following.text):
            yield inline.plain(line)


def _task_lines(project: Project, path: str) -> dict[int, re.Match[str]]:
    """By their number. The tool goes by lines, whatever Markdown makes of them."""
    lines = enumerate(project.text(path).split("\n"), 1)
    return {number: found for number, line in lines if (found := re.match(_TASK, line))}


def _tasks(lines: list[re.Match[str]]) -> list[Task]:
    tasks = []
    for count, line in enumerate(lines, 1):
        title = line["title"].strip()
        numbered = re.match(_TASK_ID, title)
        tasks.append(Task(numbered[1] if numbered else str(count), task_title(title), line["mark"] in ("x", "X")))
    return tasks


def _hidden_boxes(project: Project, path: str) -> Iterator[str]:
    blocks = Document.open(project, path).blocks
    shown = {block.line + offset for block in blocks for offset in range(block.text.count("\n") + 1)}
    lines = _task_lines(project, path)
    if hidden := [number for number, line in lines.items() if number not in shown and re.search(r"\w", line["title"])]:
        yield (
            f"{posixpath.basename(path)} has checkboxes in code or comments, the first on line {hidden[0]}: "
            f"OpenSpec counts {len(lines)} tasks there, and a reader sees {len(lines) - len(hidden)}"
        )


def _task_files(project: Project, top: str, folder: str) -> list[str]:
    """Those that the change's schema tracks, else `tasks.md`."""
    named = (_settings(project, path).get("schema") for path in (f"{folder}/{_SETTINGS}", *_config_files(top)))
    name = next(filter(None, named), "spec-driven")
    pattern = _tracked(_settings(project, f"{top}/schemas/{name}/schema.yaml"))
    globs = [posixpath.normpath(glob).split("/") for glob in _expanded(pattern)] if pattern else []
    paths = project.walk(folder) if globs else []
    found = [path for path in paths if any(_matches(path[len(folder) + 1 :].split("/"), glob) for glob in globs)]
    return found or [f"{folder}/tasks.md"]


def _config_files(top: str) -> tuple[str, str]:
    return f"{top}/config.yaml", f"{top}/config.yml"


def _settings(project: Project, path: str) -> dict[str, Any]:
    try:
        settings = yaml.load(project.text(path))[0] if project.is_file(path) else None
    except LedgergateError:
        return {}
    return settings if isinstance(settings, dict) else {}


def _tracked(schema: dict[str, Any]) -> str:
    apply, artifacts = schema.get("apply"), schema.get("artifacts")
    tracks = apply.get("tracks") if isinstance(apply, dict) else None
    key, wanted = ("id", "tasks") if tracks in (None, "", "null", "~") else ("generates", tracks)
    for artifact in artifacts if isinstance(artifacts, list) else ():
        if isinstance(artifact, dict) and artifact.get(key) == wanted:
            return str(artifact.get("generates", ""))
    return ""


def _expanded(pattern: str) -> list[str]:
    """`{a,b}.md` is `a.md` and `b.md`."""
    globs = [pattern]
    for _ in range(pattern.count("{")):
        found = [(glob, re.search(_ALTERNATIVES, glob)) for glob in globs[:_MOST_GLOBS]]
        globs = [glob for glob, braces in found if not braces]
        globs += [glob.replace(braces[0], part, 1) for glob, braces in found if braces for part in braces[1].split(",")]
    return globs


def _matches(parts: list[str], glob: list[str]) -> bool:
    """`*` stays within one name, `**` spans folders, and neither matches a name that starts with a dot."""
    reached = {0}  # how many of the path's parts the glob so far can have matched
    for wanted in glob:
        if wanted == "**":
            spans = ((start, end) for start in reached for end in range(start, len(parts) + 1))
            reached = {end for start, end in spans if not any(part.startswith(".") for part in parts[start:end])}
        else:
            visible = (n for n in reached if n < len(parts) and (wanted.startswith(".") or parts[n][0] != "."))
            reached = {n + 1 for n in visible if fnmatchcase(parts[n], wanted)}
    return len(parts) in reached
