"""A report as Markdown that fits a comment on GitHub. What needs a reviewer's eye comes first, and is never folded."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..judge import exemptions, survey
from ..rules import facts
from ..rules.rule import ERROR, count
from . import comment_room
from .comment_room import CROSS, WARN, Writer
from .comment_session import SessionWriter
from .summary import PASS, Summary, Unreviewed
from .summary_policy import KeyChange, Value

# GitHub takes 65,536 characters. These are bytes, and leave room for a marker or a heading of the poster's.
LIMIT = 65_000
_FEW = 8  # paths or ids on a line
_WHY_UNREVIEWED = {
    survey.NOT_REQUIRED: "No session, and none is required",
    survey.PATH: "Exempt by path",
    exemptions.AUTHOR: "Exempt by author",
    exemptions.REVERT: "Exempt as an exact revert",
    exemptions.BEFORE_ADOPTION: "Exempt as ledgergate's set-up, or from before it",
    facts.NO_SESSION: "No session, and not exempt",
    facts.LEDGER_REMOVED: "Its session's ledger is removed",
    facts.LEDGER_UNKNOWN: "Its session's ledger is in no commit",
}


def write(told: Summary) -> str:
    for room in comment_room.ever_less():
        text = _written(told, Writer(room))
        if len(text.encode()) <= LIMIT:
            break
    return text


def _written(told: Summary, out: Writer) -> str:
    sessions = [SessionWriter(out, session, told.findings) for session in told.sessions]
    errors = [finding for finding in told.findings if finding["severity"] == ERROR]
    shown = {session.id for session in told.sessions}
    warnings = [one for one in told.findings if one["severity"] != ERROR and one["session"] not in shown]
    parts = [
        _heading(told, out),
        _section("What blocks it", _findings(told, out, errors, CROSS)),
        _section("Warnings", _findings(told, out, warnings, WARN)),
        _section("Changes of policy", _policy(told, out)),
        _section("Changed without review", _unreviewed(told, out)),
        *([session.whole() for session in sessions] if out.room.whole else [_in_short(sessions, out)]),
        _section("Other ledgers", _other_ledgers(told, out)),
    ]
    if out.left_out:
        rest = "`ledgergate report --format json` has it all."
        parts.append([f"*Left out to fit a comment: {', '.join(out.left_out)}.* {rest}"])
    return "\n\n".join("\n".join(part) for part in parts if part) + "\n"


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"### {title}", "", *lines] if lines else []


def _heading(told: Summary, out: Writer) -> list[str]:
    target = out.code(told.to) if told.to else "a protected branch" if told.protected else "an unprotected branch"
    if not (told.commits or told.findings):
        verdict, about = "nothing to report", ["The range has no commit that the base lacks."]
    else:
        verdict = f"may be merged into {target}" if told.verdict == PASS else f"refused, and can't go into {target}"
        sessions = count(len(told.sessions), "session") if told.sessions else "no session"
        about = [f"{count(told.commits, 'commit')} up to {(told.tip or '')[:10]}, with {sessions}."]
        if not told.protected:
            about.append("That branch is judged as not protected, so unfinished work may go there.")
    if told.landed_on:
        about.append(f"{WARN} Commits that are on {out.names(told.landed_on, _FEW)} already are not judged again.")
    if told.uncommitted:
        about.append("Uncommitted work is left out.")
    return [f"## ledgergate: {verdict}", "", " ".join(about)]


def _findings(told: Summary, out: Writer, findings: Sequence[Mapping[str, Any]], mark: str) -> list[str]:
    only = told.sessions[0].id if len(told.sessions) == 1 else None

    def lines(finding: Mapping[str, Any]) -> list[str]:
        whose = f" in {out.code(finding['session'])}" if finding["session"] not in (None, only) else ""
        return [f"- {mark} `{finding['rule']}`{whose}: {out.prose(finding['message'])}{_place(finding, out)}"]

    return out.listed(findings, lines, out.room.items, "some of the gate's findings")


def _place(finding: Mapping[str, Any], out: Writer) -> str:
    """A field of `session.md` is no place that a reviewer needs, unless that can't be read."""
    if finding["files"]:
        return f" ({out.names(finding['files'], _FEW)})"
    path = finding["path"] or ""
    if not path or (path.endswith("/session.md") and finding["rule"] not in ("field-invalid", "secret-in-ledger")):
        return ""
    return " (" + out.code(f"{path}:{finding['line'] or 1}") + ")"


def _policy(told: Summary, out: Writer) -> list[str]:
    def value(given: Value) -> str:
        if isinstance(given, tuple):
            return out.names(given, out.room.items) or "none"
        return "not set" if given is None else out.code(str(given).lower() if isinstance(given, bool) else given)

    def of_key(change: KeyChange) -> list[str]:
        return [f"- {WARN} {out.code(change.key)}: {value(change.before)} → {value(change.after)}"]

    what = "some changes of policy"
    return out.listed(told.policy, of_key, out.room.items, what) + out.listed(
        told.scripts,
        lambda script: [f"- {WARN} {out.code(script.path)} is changed, and {out.code(script.key)} runs it"],
        out.room.items,
        what,
    )


def _unreviewed(told: Summary, out: Writer) -> list[str]:
    """A line for each author and reason. The fold has each commit and file, where those lines do not."""
    work = told.unreviewed
    groups: dict[tuple[bool, str, str, str | None], list[Unreviewed]] = {}
    for one in sorted(work, key=lambda one: one.exempt):
        groups.setdefault((one.exempt, one.reason, one.author, None if one.exempt else one.session), []).append(one)

    def of_group(group: list[Unreviewed]) -> list[str]:
        first, files = group[0], list(dict.fromkeys(path for one in group for path in one.files))
        why = _WHY_UNREVIEWED[first.reason] + (
            f", {out.code(first.session)}" if first.session and not first.exempt else ""
        )
        commits = f"{first.commit[:10]} {out.prose(first.subject)}" if len(group) == 1 else f"{len(group)} commits"
        return [f"- {WARN} {why}: {out.names(files, _FEW)}, by {out.code(first.author)} in {commits}"]

    def of_commit(one: Unreviewed) -> list[str]:
        if len(one.files) > out.room.folded:
            out.leaves_out("some names of files")
        files = out.names(one.files, out.room.folded)
        return [f"- {one.commit[:10]} {out.prose(one.subject)}, by {out.code(one.author)}: {files}"]

    lines = out.listed(list(groups.values()), of_group, out.room.items, "some of the unreviewed work")
    lines += _planning(told, out)
    if len(groups) < len(work) or any(len(one.files) > _FEW for one in work):
        lines += out.fold("Each commit", lambda: out.listed(work, of_commit, out.room.folded, "some commits"))
    return lines


def _planning(told: Summary, out: Writer) -> list[str]:
    """A session's own plan is named with that session."""
    shown = {session.plan.path for session in told.sessions if session.plan}
    others = [path for path in told.planning_documents if path not in shown]
    return [f"- Planning documents, which need none: {out.names(others, _FEW)}"] if others else []


def _in_short(sessions: list[SessionWriter], out: Writer) -> list[str]:
    """Those with something that the gate's findings above do not tell come first."""
    out.leaves_out("each session's criteria, passed checks and lesson")
    alerting = sorted((one for one in sessions if one.alerts()), key=lambda one: not one.has_exceptions)
    quiet = [one for one in sessions if not one.alerts()]
    lines = out.listed(alerting, SessionWriter.short, out.room.items, "some sessions that need a look")
    lines += [line for one in quiet[: out.room.quiet] for line in one.short()]
    if len(quiet) > out.room.quiet:
        out.leaves_out("the names of sessions with nothing to look into")
        lines.append(f"- {count(len(quiet) - out.room.quiet, 'more session')} with nothing to look into")
    return _section("Sessions", lines)


def _other_ledgers(told: Summary, out: Writer) -> list[str]:
    kinds = {
        f"{WARN} Named by commits, and in none of them, so not judged": told.without_ledger,
        f"{WARN} Removed": told.removed,
        "Edited, with no work of theirs here": told.touched,
        "Judged too, since this branch is stacked on them": told.stacked_on,
    }
    return [f"- {what}: {out.names(names, _FEW)}" for what, names in kinds.items() if names]
