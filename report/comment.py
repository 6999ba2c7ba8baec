"""A report as Markdown that fits a comment on GitHub. What needs a look is never in a fold."""

from ..rules.rule import ERROR, count
from . import comment_session
from .comment_text import CROSS, FEW, FOLD, MANY, WARN, code, fold, names, prose
from .formats import Json

# GitHub takes 65,536 characters. These are bytes, and leave room for a marker or a heading of the poster's.
LIMIT = 65_000
_LEFT_OUT = "\n*Left out to fit a comment: {}.* `ledgergate report --format json` has it all.\n"
_WHY_UNREVIEWED = {
    "not required": "No session, and none is required",
    "path": "Exempt by path",
    "author": "Exempt by author",
    "revert": "Exempt as an exact revert",
    "before adoption": "Exempt as ledgergate's set-up, or from before it",
    "no session": "No session, and not exempt",
    "ledger removed": "Its session's ledger is removed",
    "ledger unknown": "Its session's ledger is in no commit",
}
_OTHER_LEDGERS = {
    "without_ledger": f"{WARN} Named by commits, and in none of them, so not judged",
    "removed": f"{WARN} Removed",
    "touched": "Edited, with no work of theirs here",
    "stacked_on": "Judged too, since this branch is stacked on them",
}


def write(report: Json) -> str:
    """Return the Markdown. To fit, it loses its folds, then each session's lines that need no look, then its end."""
    sessions, findings = report["sessions"], report["findings"]
    top = _top(report)
    others = [f"- {what}: {names(report[key])}" for key, what in _OTHER_LEDGERS.items() if report[key]]
    bottom = _section("Other ledgers", others)
    whole = [*top, *(line for session in sessions for line in comment_session.whole(session, findings)), *bottom]
    for text in (_joined(whole), _unfolded(whole) + _LEFT_OUT.format("the folded details")):
        if len(text.encode()) <= LIMIT:
            return text
    in_short = sorted((comment_session.short(session, findings) for session in sessions), key=len, reverse=True)
    short = _unfolded([*top, *bottom, *_section("Sessions", [line for lines in in_short for line in lines])]).encode()
    note = _LEFT_OUT.format("the folded details, and each session's lines that need no look")
    if len(short) + len(note) > LIMIT:
        note = _LEFT_OUT.format("the details, and **all that came after this line**")
        short = short[: short.rindex(b"\n", 0, LIMIT - len(note)) + 1]
    return short.decode() + note


def _joined(lines: list[str]) -> str:
    return "\n".join(lines) + "\n"


def _unfolded(lines: list[str]) -> str:
    return _joined([line for line in lines if not line.startswith(FOLD)])


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", f"### {title}", "", *lines] if lines else []


def _top(report: Json) -> list[str]:
    """Return the verdict, and the sections that come before the sessions."""
    shown = {session["id"] for session in report["sessions"]}
    errors = [one for one in report["findings"] if one["severity"] == ERROR]
    warnings = [one for one in report["findings"] if one["severity"] != ERROR and one["session"] not in shown]
    policy = [
        f"- {WARN} {code(one['key'])}: {_setting(one['before'])} → {_setting(one['after'])}" for one in report["policy"]
    ]
    scripts = [f"- {WARN} {code(one['path'])} is changed, and {code(one['key'])} runs it" for one in report["scripts"]]
    return [
        *_heading(report),
        *_section("What blocks it", [_finding(CROSS, one, shown) for one in errors]),
        *_section("Needs a person", _for_a_person(report["sessions"])),
        *_section("Warnings", [_finding(WARN, one, shown) for one in warnings]),
        *_section("Changes of policy", policy + scripts),
        *_section("Changed without review", _unreviewed(report)),
    ]


def _heading(report: Json) -> list[str]:
    unnamed = "a protected branch" if report["protected"] else "an unprotected branch"
    target = code(report["to"]) if report["to"] else unnamed
    if report["commits"] or report["findings"]:
        is_pass = report["verdict"] == "pass"
        verdict = f"may be merged into {target}" if is_pass else f"refused, and can't go into {target}"
        sessions = count(len(report["sessions"]), "session") if report["sessions"] else "no session"
        about = [f"{count(report['commits'], 'commit')} up to {report['tip'][:10]}, with {sessions}."]
        if not report["protected"]:
            about.append("That branch is judged as not protected, so unfinished work may go there.")
    else:
        verdict, about = "nothing to report", ["The range has no commit that the base lacks."]
    if report["landed_on"]:
        about.append(f"{WARN} Commits that are on {names(report['landed_on'])} already are not judged again.")
    if report["uncommitted"]:
        about.append("Uncommitted work is left out.")
    return [f"## ledgergate: {verdict}", "", " ".join(about)]


def _for_a_person(sessions: list[Json]) -> list[str]:
    lines = []
    for session in sessions:
        whose = f" ({code(session['id'])})" if len(sessions) > 1 else ""
        for one in session["needs_a_person"]:
            what = " ".join(filter(None, [prose(one["text"] or ""), names(one["names"])]))
            lines.append(f"- {WARN} {prose(one['words'])}{whose}" + (f": {what}" if what else ""))
            lines += (f"  > {prose(reason)}" for reason in one["because"][:1])
    return lines


def _finding(mark: str, finding: Json, shown: set[str]) -> str:
    session, path = finding["session"], finding["path"]
    whose = f" in {code(session)}" if session and {session} != shown else ""
    line = f"- {mark} `{finding['rule']}`{whose}: {prose(finding['message'])}"
    if finding["files"]:
        return f"{line} ({names(finding['files'])})"
    # A field of session.md is no place that a reviewer needs, unless the fault is in its text.
    if not path or (path.endswith("/session.md") and finding["rule"] not in ("field-invalid", "secret-in-ledger")):
        return line
    place = f"{path}:{finding['line'] or 1}"
    return f"{line} ({code(place)})"


def _setting(value: str | bool | tuple[str, ...] | None) -> str:
    if isinstance(value, tuple):
        return names(value, MANY) or "none"
    return "not set" if value is None else code(str(value).lower() if isinstance(value, bool) else value)


def _unreviewed(report: Json) -> list[str]:
    """Return a line for each reason and author. A fold has each commit and file, where those lines do not."""
    work = report["unreviewed"]
    groups: dict[tuple[str, str], list[Json]] = {}
    for one in sorted(work, key=lambda one: one["exempt"]):
        session = f", {code(one['session'])}" if one["session"] and not one["exempt"] else ""
        groups.setdefault((_WHY_UNREVIEWED[one["reason"]] + session, one["author"]), []).append(one)
    lines = []
    for (why, author), group in groups.items():
        files = list(dict.fromkeys(path for one in group for path in one["files"]))
        commits = _commit(group[0]) if len(group) == 1 else f"{len(group)} commits"
        lines.append(f"- {WARN} {why}: {names(files)}, by {code(author)} in {commits}")
    own_plans = {session["plan"]["path"] for session in report["sessions"] if session["plan"]}
    if documents := [path for path in report["planning_documents"] if path not in own_plans]:
        lines.append(f"- Planning documents, which need none: {names(documents)}")
    if len(groups) < len(work) or any(len(one["files"]) > FEW for one in work):
        each = [f"- {_commit(one)}, by {code(one['author'])}: {names(one['files'], MANY)}" for one in work]
        lines.append(fold("Each commit", each))
    return lines


def _commit(unreviewed: Json) -> str:
    return f"{unreviewed['commit'][:10]} {prose(unreviewed['subject'])}"
