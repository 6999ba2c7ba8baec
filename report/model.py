"""The report of a range: what `report --format json` prints, and what its Markdown is written from.

docs/reference/json.md gives each key's meaning.
"""

from collections.abc import Collection, Iterator
from typing import Any

from ..judge.doors.push import JudgedRef
from ..ledger import layout, secrets
from ..repo.commits import Commit
from ..repo.snapshot import Change
from ..rules.facts import LEDGER_REMOVED, LEDGER_UNKNOWN, NO_SESSION
from ..rules.rule import errors
from ..runners import scope
from . import formats, model_policy, model_session
from .formats import Json
from .judged import Judged

_LISTS = (
    *("findings", "policy", "scripts", "unreviewed", "sessions"),
    *("touched", "removed", "without_ledger", "stacked_on", "planning_documents"),
)


def of(ref: JudgedRef | None, **about: Any) -> Json:
    """Return the report, with secrets masked. `about` are the keys that only the command knows."""
    report = {"verdict": "pass", **about, "commits": 0, **{key: [] for key in _LISTS}}
    if ref:
        judged = Judged(ref)
        report["verdict"] = "refuse" if errors(ref.verdict.findings) else "pass"
        report["findings"] = formats.records(None, ref.verdict.findings)
        report["stacked_on"] = list(judged.sessions)
        if judged.commits:
            report |= _of_commits(judged)
    return secrets.throughout(report)


def _of_commits(judged: Judged) -> Json:
    repo, commits, tip = judged.repo, judged.commits, judged.commits[-1].oid
    # A range has several starts once it has merged other branches. What is as one of them has it is not its change.
    own = {commit.oid for commit in commits}
    parents = (oid for commit in commits for oid in commit.parents if oid not in own)
    starts: list[str | None] = [*repo.independent(parents)] or [None]
    diffs = [{change.path: change for change in repo.diff(start, tip)} for start in starts]
    changed = {path: change for path, change in diffs[0].items() if all(path in diff for diff in diffs)}
    named = {name for commit in commits for name in commit.message.sessions}
    names = _sessions_of(judged)
    return {
        "commits": len(commits),
        "policy": model_policy.changed_keys(repo, starts, tip, changed),
        "scripts": model_policy.changed_scripts(judged.config, changed),
        "unreviewed": [*reversed(list(_unreviewed(judged, changed)))],
        **_sessions(judged, names, changed),
        "removed": [name for name in names if judged.is_present.get(name) is False],
        "without_ledger": [name for name in names if name in named and name not in judged.is_present],
        "stacked_on": [name for name in judged.sessions if name not in names],
        "planning_documents": sorted(filter(judged.paths.is_planning, changed)),
    }


def _sessions_of(judged: Judged) -> dict[str, None]:
    """Return the ids of the sessions that own a commit or whose ledger one changes, oldest first."""
    each = ([*reversed(judged.owners(commit)), *judged.paths.touched(commit.changes)] for commit in judged.commits)
    return dict.fromkeys(name for names in each for name in names)


def _sessions(judged: Judged, names: Collection[str], changed: dict[str, Change]) -> Json:
    """Return in full the sessions that have work at the tip or began in the range, and name those only edited."""
    added = {change.path for commit in judged.commits for change in commit.changes if not change.old}
    checks, tip = judged.config.checks, judged.verdict.proposal.commits[-1].oid
    trees = {name: scope.tree_of(judged.repo, judged.paths, check, tip) for name, check in checks.items()}
    sessions, touched = [], []
    for facts in (judged.sessions[name] for name in names if name in judged.sessions):
        ledger = facts.ledger
        if facts.work or ledger.location.path(layout.SESSION) in added:
            is_removed = not judged.is_present[ledger.id]
            sessions.append(model_session.of(facts, is_removed, changed, trees))
        elif facts.changes_ledger:
            touched.append(ledger.id)
    return {"sessions": sessions, "touched": touched}


def _unreviewed(judged: Judged, changed: Collection[str]) -> Iterator[Json]:
    """Yield each commit's files that reach the tip with no review, the newest commit first."""
    uncovered = judged.uncovered()
    edited = {change.path for commit in judged.commits for change in commit.changes}
    for commit in reversed(judged.commits):
        owners = judged.owners(commit)
        paths = [change.path for change in commit.changes]
        if len(commit.parents) > 1 and uncovered.get(owners):
            # A merge that takes one side's file whole drops the other's change, and shows no change of its own.
            sides = judged.repo.diff(commit.parents[0], commit.parents[1])
            paths += [side.path for side in sides if side.path in changed and side.path not in edited]
            edited.update(paths)
        by_reason: dict[str, list[str]] = {}
        for path in paths:
            if path in uncovered.get(owners, ()):
                by_reason.setdefault(_reason(judged, commit, path), []).append(path)
            elif path in changed and judged.paths.is_exempt(path):
                by_reason.setdefault("path", []).append(path)
        for reason, files in by_reason.items():
            yield {
                "commit": commit.oid,
                "subject": commit.message.subject,
                "author": commit.author_name,
                "email": commit.author_email.lower(),
                "files": files,
                "reason": reason,
                "exempt": reason not in (NO_SESSION, LEDGER_REMOVED, LEDGER_UNKNOWN),
                "session": owners[0] if owners else None,
            }
        for known in uncovered.values():  # Earlier commits know a renamed file by its old name.
            known.update([old for edit in commit.edits if edit.path in known for old, _ in edit.before])


def _reason(judged: Judged, commit: Commit, path: str) -> str:
    if owners := judged.owners(commit):
        return LEDGER_REMOVED if owners[0] in judged.is_present else LEDGER_UNKNOWN
    return judged.exemption(commit, path) or (NO_SESSION if judged.config.require_session else "not required")
