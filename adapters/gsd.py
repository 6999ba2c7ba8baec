"""GSD: the state, the roadmap and the phase plans in `.planning/`, read together."""

import posixpath
import re
from collections.abc import Iterator

from ledgergate.adapters.document import RISKS, Document, stem, task_title
from ledgergate.adapters.model import NativePlan, Project, Task
from ledgergate.ledger import inline, markdown
from ledgergate.ledger.markdown import HEADING, ROW

LABEL = "GSD"
SKILL_MODE = 3
ROOT = ".planning"
_NUMBER = r"\d{1,9}[A-Za-z]?(?:\.\d{1,9})*"
_NOT_A_PLAN = r"(?i)(?:-REVIEWS?|-OUTLINE|-CHECK|\.pre-bounce)\.md$"


def is_planning(project: Project, path: str) -> bool:
    return claims(project, path)


def claims(project: Project, path: str) -> bool:
    return ROOT in path.split("/")


def current(project: Project) -> str | None:
    return ROOT if project.is_dir(ROOT) else None


def find(project: Project) -> list[str]:
    """Whatever `Authoritative plan` may name, so that a move into `milestones/` can be followed."""
    plans = [path for path in project.walk(ROOT) if _is_plan(path)]
    return [*dict.fromkeys(_phase_folder(path) for path in plans), *plans]


def read(project: Project, path: str) -> NativePlan:
    parts = path.split("/")
    end = parts.index(ROOT) + 1 if ROOT in parts else len(parts)
    top = "/".join(parts[:end])
    stream = "/".join(parts[: end + 2]) if parts[end : end + 1] == ["workstreams"] and len(parts) > end + 1 else None
    rest = path.removeprefix(stream or top).strip("/")
    if "/" not in rest:
        return _read_current(project, top, stream or _active(project, top))
    folder = path if project.is_dir(path) else _phase_folder(path)
    number = None if rest.startswith("quick/") else _folder_number(folder)
    if _is_plan(path):
        return _read_one(project, path, number)
    plans = _plans(project, folder)
    if number is None and plans:
        return _read_one(project, plans[0], None)._replace(tasks=_tasks(project, plans), link=plans[0])
    return _read_phase(project, stream or top, number, folder)._replace(link=folder)


def _same(number: str) -> str:
    """`02` and `2` are one phase; `2.1` is not `2.10`."""
    return ".".join(re.sub(r"^0+(?=\d)", "", part) for part in number.upper().split("."))


def _folder_number(folder: str) -> str | None:
    found = re.match(rf"(?i)(?:[a-z]{{1,8}}-)?({_NUMBER})(?:-|$)", posixpath.basename(folder))
    return _same(found[1]) if found else None


def _is_plan(path: str) -> bool:
    return bool(re.search(r"(?:/|-)PLAN\.md$|/plans/PLAN-\d[^/]*\.md$", path)) and not re.search(_NOT_A_PLAN, path)


def _phase_folder(plan: str) -> str:
    return posixpath.dirname(plan).removesuffix("/plans")


def _active(project: Project, top: str) -> str:
    name = project.peek(f"{top}/active-workstream").strip()
    if name and "/" not in name and project.is_dir(f"{top}/workstreams/{name}"):
        return f"{top}/workstreams/{name}"
    streams = [path for path in project.children(f"{top}/workstreams") if project.is_dir(path)]
    return streams[0] if len(streams) == 1 and not project.is_file(f"{top}/STATE.md") else top


def _plans(project: Project, folder: str) -> list[str]:
    paths = filter(_is_plan, [*project.children(folder), *project.children(f"{folder}/plans")])
    superseded = r"(?mi)^status:\s*[\"']?superseded"
    kept = (p for p in paths if not re.search(superseded, markdown.split_front_matter(project.text(p))[0] or ""))
    return sorted(kept, key=lambda path: [part.zfill(9) for part in re.findall(r"\d+", stem(path))])


def _plan_id(path: str) -> str:
    found = re.match(rf"{_NUMBER}-\d+[a-z]?(?=-|$)", stem(path))
    return found[0] if found else re.sub(r"-PLAN$|^PLAN-", "", stem(path))


def _is_done(project: Project, plan: str) -> bool:
    folder, name = posixpath.split(plan)
    twins = {"SUMMARY".join(name.rsplit("PLAN", 1)), f"{_plan_id(plan)}-SUMMARY.md"}
    if numbered := re.match(r"PLAN-(\d+)", name):
        return any(re.match(rf"SUMMARY-{numbered[1]}\b", stem(path)) for path in project.children(folder))
    return any(project.is_file(f"{folder}/{twin}") for twin in twins)


def _tag(text: str, name: str) -> str:
    """The tags are not well-formed XML, so they are cut out as text."""
    start = text.find(f"<{name}>")
    end = text.find(f"</{name}>", start)
    return "" if start < 0 else text[start + len(name) + 2 : end if end > 0 else start + 4000].strip()


def _objective(text: str) -> str:
    return re.split(r"\n\s*\n|\n\W*(?:Purpose|Output)\W*:", _tag(text, "objective"))[0]


def _tasks(project: Project, plans: list[str]) -> list[Task]:
    titles = (task_title(f"{_plan_id(path)} {inline.one_line(_objective(project.text(path)))}") for path in plans)
    return [Task(_plan_id(path), title, _is_done(project, path)) for path, title in zip(plans, titles, strict=True)]


def _read_one(project: Project, path: str, number: str | None) -> NativePlan:
    text = project.text(path)
    document = Document.parse(text, path)
    must = markdown.front_matter(text).get("must_haves")
    truths = must.get("truths") if isinstance(must, dict) else None
    truths = [inline.one_line(truth) for truth in truths if isinstance(truth, str)] if isinstance(truths, list) else []
    return NativePlan(
        f"{posixpath.basename(_phase_folder(path))}: {stem(path)}",
        inline.plain(_objective(text)) or document.labelled("goal|objective") or document.paragraph("objective|goal"),
        truths or Document.parse(_tag(text, "success_criteria"), path).entries() or document.items("success criteria"),
        document.items(RISKS),
        _tasks(project, [path]),
        *document.boxes,
        phase=number,
    )


def _roadmap_section(project: Project, root: str, number: str | None, folder: str) -> tuple[str, Document, Document]:
    """The phase's name, its section, and the roadmap that has it. An archived phase is in its milestone's roadmap."""
    archived = [path for path in project.children(f"{root}/milestones") if path.endswith("-ROADMAP.md")]
    own = [path for path in archived if folder.startswith(path.removesuffix("ROADMAP.md") + "phases/")]
    for path in (*own, f"{root}/ROADMAP.md", *reversed(archived)):
        text = project.text(path)
        # Milestones may each count from 1, and the shipped ones are folded away.
        unfolded = re.sub(r"(?s)<details>(?:(?!<details).)*?</details>", "", text) if "</details>" in text else text
        for source in dict.fromkeys((unfolded, text)):
            roadmap = Document.parse(source, path)
            for position, block in enumerate(roadmap.blocks):
                found = block.kind == HEADING and re.match(
                    rf"(?i)[\W_]*phase\s+({_NUMBER})\**\s*(?:[:—–(-]|$)", block.text
                )
                if found and _same(found[1]) == number:
                    return inline.plain(block.text), roadmap.under(position), roadmap
    return "", Document([]), Document.open(project, f"{root}/ROADMAP.md")


def _read_phase(project: Project, root: str, number: str | None, folder: str) -> NativePlan:
    name, section, roadmap = _roadmap_section(project, root, number, folder)
    tasks = _tasks(project, _plans(project, folder)) if folder else []
    listed = next((b for b in roadmap.blocks if b.box is not None and _names_phase(b.body, number)), None)
    warnings = list(_disagreements(section, tasks, bool(listed and listed.box), number))
    if not name and not listed:
        warnings.append(f"ROADMAP.md has no phase {number}")
    name = name or (inline.plain(listed.body) if listed else f"Phase {number}")
    return NativePlan(
        name,
        section.labelled("goal") or section.paragraph("goal") or section.lead(),
        section.listed_after("success criteria") or section.items("success criteria"),
        section.listed_after("risks?") or section.items(RISKS),
        tasks,
        *section.boxes,
        phase=number,
        phase_name=name,
        warnings=warnings,
    )


def _names_phase(text: str, number: str | None) -> bool:
    found = re.match(rf"(?i)\W*phase\s+({_NUMBER})", text)
    return bool(found and _same(found[1]) == number)


def _disagreements(section: Document, tasks: list[Task], phase_ticked: bool, number: str | None) -> Iterator[str]:
    ticks = {_same(task.id): task.done for task in section.checklist(rf"{_NUMBER}-\d+")}
    for task in tasks:
        if ticks.get(_same(task.id), task.done) != task.done:
            state = (
                "has a summary, but ROADMAP.md leaves it open"
                if task.done
                else "has no summary, but ROADMAP.md ticks it"
            )
            yield f"plan {task.id} {state}"
    if phase_ticked and (left := [task.id for task in tasks if not task.done]):
        yield f"ROADMAP.md ticks phase {number}, but there is no summary for {', '.join(left)}"


def _read_current(project: Project, top: str, root: str) -> NativePlan:
    """The phase that `STATE.md` is at, or the project as a whole while it is at none."""
    text = project.text(f"{root}/STATE.md")
    state = Document.parse(text, f"{root}/STATE.md")
    declared = _phase_number(str(markdown.front_matter(text).get("current_phase", "")))
    position = next(state.sections("current position"), state)
    line = _phase_line(state, position)
    number = _phase_number(line) if line else declared
    about = Document.open(project, f"{top}/PROJECT.md")
    link = _main_file(project, top, root)
    goal = about.paragraph("what this is", "core value", "goal|vision|overview") or about.lead()
    if number is None or _is_placeholder(project, root, number):
        return NativePlan(about.title or "Project", goal, link=link)
    plan = _read_phase(project, root, number, _folder_of_phase(project, root, number))
    return plan._replace(
        title=about.title or plan.title,
        goal=plan.goal or goal,
        risks=plan.risks or _concerns(state),
        warnings=[*plan.warnings, *_stale_counters(position, plan), *_stale_front_matter(declared, number)],
        link=link,
    )


def _phase_line(state: Document, position: Document) -> str:
    """The phase as the state's body gives it: by a label or a row in its position, else by a label anywhere."""
    rows = (block.text.split("\t") for block in position.blocks if block.kind == ROW)
    cells = (row[1].strip("*") for row in rows if row[1:] and re.fullmatch(r"(?i)\W*(?:current )?phase\W*", row[0]))
    return position.labelled("(?:current )?phase") or next(cells, "") or state.labelled("current phase")


def _phase_number(text: str) -> str | None:
    found = re.match(rf"(?i)(?:phase )?({_NUMBER})\b", text)
    return _same(found[1]) if found else None


def _is_placeholder(project: Project, root: str, number: str) -> bool:
    """Phase 0 means that none has begun, unless the roadmap has such a phase."""
    return number == "0" and not _roadmap_section(project, root, "0", "")[0]


def _main_file(project: Project, top: str, root: str) -> str:
    paths = (f"{root}/ROADMAP.md", f"{root}/STATE.md", f"{top}/PROJECT.md")
    return next(filter(project.is_file, paths), root)


def _folder_of_phase(project: Project, root: str, number: str) -> str:
    """The phase's folder, in `phases/` or else in the milestones' archives, last one first. Empty if it has none."""
    archives = [path for path in reversed(project.children(f"{root}/milestones")) if path.endswith("-phases")]
    parents = [f"{root}/phases"]
    # A phase that the roadmap still describes has not been archived: a folder with its number there is an older one.
    if not _is_on_roadmap(project, root, number):
        parents += archives
    folders = (path for parent in parents for path in project.children(parent))
    return next((path for path in folders if _folder_number(path) == number and project.is_dir(path)), "")


def _is_on_roadmap(project: Project, root: str, number: str) -> bool:
    """Whether the phase has a heading below the shipped milestones, which are folded away."""
    unshipped = project.text(f"{root}/ROADMAP.md").rpartition("</details>")[2]
    return any(_names_phase(heading, number) for heading in re.findall(r"(?m)^#+ (.*)", unshipped))


def _concerns(state: Document) -> list[str]:
    return [item for item in state.items("blockers.*|.*concerns") if not re.match(r"(?i)\W*(?:none|no |n/a)", item)]


def _stale_front_matter(declared: str | None, number: str) -> Iterator[str]:
    if declared and declared != number:
        yield f"STATE.md names phase {declared} in its front matter, and phase {number} below it"


def _stale_counters(position: Document, plan: NativePlan) -> Iterator[str]:
    counter = re.match(r"(\d{1,9}) of (\d{1,9})", position.labelled("(?:current )?plan"))
    if (
        counter
        and plan.tasks
        and (int(counter[2]) != len(plan.tasks) or not 0 <= int(counter[1]) - plan.tasks_done <= 1)
    ):
        yield f"STATE.md is at plan {counter[0]}, but {plan.tasks_done} of {len(plan.tasks)} plans have a summary"
