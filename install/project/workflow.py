"""`checkpoints`, from the workflow that the project uses."""

from ...adapters import usage
from ...adapters.model import Project
from .survey import Choice, Survey, listed


def find(survey: Survey, plan_dirs: tuple[str, ...]) -> Choice:
    used = usage.of(Project(survey.files, plan_dirs), survey.paths)
    if building := [one for one in used if one.commits_as_it_builds]:
        comment = f"{building[0].label} commits as it builds. Such commits pass, except to a protected branch."
        return Choice("build", f"build, for the commits after each task of {_named(building)}", comment=comment)
    found = f"{_named(used)} makes no commits of its own" if used else "no workflow was found"
    advice = "If your agent commits after each task: `ledgergate install --checkpoints build`"
    return Choice(None, f"{found}, so unfinished work is committed as `wip: ...`", [advice])


def _named(used: list[usage.Usage]) -> str:
    return listed(f"{one.label} (from {one.sign})" for one in used)
