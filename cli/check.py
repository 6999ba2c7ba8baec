"""`check` and `explain`: the rules on demand, for CI above all."""

import argparse
import os
import sys
import textwrap
from typing import TYPE_CHECKING

from ..judge.doors import working_tree
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..report import findings as finding_text
from ..report import formats, sarif, terminal
from ..rules import catalog
from ..rules.rule import Finding, count, errors
from ..sessions.workspace import Workspace
from . import context
from .arguments import Commands

if TYPE_CHECKING:
    from ..judge.doors.push import JudgedRef


def register(commands: Commands) -> None:
    check = commands.add(
        "check",
        run_check,
        "check every ledger in the tree, or judge a range of commits as a push",
        "ledgergate check",
        "ledgergate check --range origin/main..HEAD --protected --format github",
        "ledgergate check --range origin/main..HEAD --protected --run",
    )
    check.add_argument("--range", metavar="A..B", help="judge these commits, with the config that A has")
    check.add_argument("--protected", action="store_true", help="the range is bound for a protected ref")
    check.add_argument(
        "--as-configured", action="store_true", help="it is, unless the config leaves its branch unprotected"
    )
    check.add_argument("--to", metavar="BRANCH", help="the branch that it is bound for, where A does not name that")
    check.add_argument(
        "--run", action="store_true", dest="rerun", help="also run the checks and the proof at B, and so B's code"
    )
    check.add_argument("--format", choices=("text", "json", "github", "sarif"), default="text", help="by default text")
    explain = commands.add(
        "explain",
        run_explain,
        "say what a rule is for and how to meet it",
        "ledgergate explain review-stale",
        place=False,
    )
    explain.add_argument("rule", nargs="?", help="a rule's name; without one, all are listed")


def run_check(args: argparse.Namespace) -> int:
    if args.range:
        return _check_range(Repository(os.getcwd()), args)
    of_range = {
        "--protected": args.protected,
        "--as-configured": args.as_configured,
        "--to": args.to,
        "--run": args.rerun,
    }
    if given := [flag for flag, value in of_range.items() if value]:
        raise LedgergateError(f"{given[0]} needs --range")
    workspace = context.open_workspace(args)
    findings = working_tree.audit(workspace, context.session(workspace, args) if args.session else None)
    _print(workspace, findings, args.format)
    return int(bool(errors(findings)))


def _check_range(repo: Repository, args: argparse.Namespace) -> int:
    from ..report import model, passed
    from . import ranges

    span = ranges.typed(repo, args.range, args.to)
    is_protected = args.protected or (args.as_configured and ranges.is_bound_for_protected(repo, span))
    ref = ranges.judged(repo, span, is_protected)
    findings = ref.verdict.findings if ref else []
    if args.rerun and ref:
        findings = _with_fresh_run(ref, findings)
    # On the branch itself, a step must name its session where that is not the current one.
    is_on_branch = findings and args.format == "text" and repo.working_branch and span.tip == repo.head
    _print(context.open_workspace(args) if is_on_branch else None, findings, args.format)
    if not errors(findings) and args.format in ("text", "github"):
        sys.stdout.flush()
        report = model.of(ref, landed_on=ranges.landed_on(repo, span, ref))
        print(passed.line(report), file=sys.stderr)  # Scripts read the standard output.
    return int(bool(errors(findings)))


def _with_fresh_run(ref: "JudgedRef", recorded: list[Finding]) -> list[Finding]:
    from ..runners import rerun
    from .progress import Progress

    if not ref.origin.config.checks:
        context.complain("the config declares no checks, so --run has none to run")
    told = {(finding.rule, finding.session, finding.message) for finding in recorded}
    fresh = rerun.findings(ref, Progress(None, is_aside=True))
    return catalog.in_order([*recorded, *(one for one in fresh if (one.rule, one.session, one.message) not in told)])


def _print(workspace: Workspace | None, findings: list[Finding], form: str) -> None:
    if form == "json":
        context.print_json({"findings": formats.records(workspace, findings)})
    elif form == "sarif":
        context.print_json(sarif.log(findings))
    elif form == "github":
        print(formats.github(findings), end="")
    else:
        faults = len(errors(findings))
        counts = f"{count(faults, 'error')}, {count(len(findings) - faults, 'warning')}"
        summary = counts if findings else "No findings."
        print(finding_text.render(workspace, findings, terminal.painter(sys.stdout), advice=[summary]), end="")


def run_explain(args: argparse.Namespace) -> int:
    if not args.rule:
        context.say(*(f"{rule.name:<21}{rule.summary}" for rule in catalog.RULES.values()))
        return 0
    rule = context.rule(args.rule)
    waiver = f"`ledgergate waive {rule.name} --reason TEXT` waives it for a session."
    parts = [f"{rule.name} ({rule.severity} by default)", rule.summary, textwrap.fill(rule.explanation, 100)]
    print(*parts, waiver if rule.waivable else "It can't be waived.", sep="\n\n")
    return 0
