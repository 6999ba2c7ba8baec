"""`check` and `explain`: the rules on demand, for CI above all."""

import argparse
import os
import sys
import textwrap

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands
from ledgergate.judge import gather, ranges, standing
from ledgergate.ledger import reader
from ledgergate.repo import upstream
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.report import findings as report
from ledgergate.report import formats
from ledgergate.rules import catalog, records, verdicts
from ledgergate.rules.rule import ERROR, Finding, count, has_errors
from ledgergate.sessions import liveness, plans
from ledgergate.sessions.workspace import Workspace


def register(commands: Commands) -> None:
    check = commands.add(
        "check",
        run_check,
        "check every ledger in the tree, or judge a range of commits as a push",
        "ledgergate check",
        "ledgergate check --range origin/main..HEAD --protected --format github",
    )
    check.add_argument("--range", metavar="A..B", help="judge these commits, with the config that A has")
    check.add_argument("--protected", action="store_true", help="the range is bound for a protected ref")
    check.add_argument("--format", choices=("text", "json", "github", "sarif"), default="text", help="by default text")
    explain = commands.add(
        "explain",
        run_explain,
        "say what a rule is for and how to meet it",
        "ledgergate explain review-stale",
        place=False,
    )
    explain.add_argument("rule", nargs="?", help="a rule's name; without one, all are listed")


def _tree_findings(workspace: Workspace, only: str | None) -> list[Finding]:
    """An open session is not at fault for being open."""
    repo, config, findings = workspace.repo, workspace.config, []
    for home in (home for home in workspace.homes() if only in (None, home.id)):
        ledger = reader.read(home)
        claims = ledger.session.claims_completion
        if claims and home.id == workspace.selected and liveness.is_live(workspace, home):
            facts = gather.for_working_tree(workspace, ledger)
        else:
            plan = plans.locate(repo, config, ledger, workspace.files, None) if claims else None
            facts = gather.without_work(repo, config, ledger, workspace.files, plan)
        found = [
            *records.unreadable(facts),
            *standing.file_findings(workspace, ledger),
            *standing.plan_findings(workspace, ledger),
        ]
        findings += [
            *catalog.settle(found, config, facts),
            *verdicts.of_upkeep(facts),
            *(verdicts.to_complete(facts) if claims else ()),
        ]
    return catalog.in_order(findings)


def _range_findings(repo: Repository, span: str, protected: bool) -> list[Finding]:
    if repo.shallow_commits:
        fix = "git fetch --unshallow (GitHub Actions: fetch-depth: 0; GitLab: GIT_DEPTH: 0)"
        raise LedgergateError("this clone is shallow, so the range can't be judged; deepen it", fix=fix)
    first, dots, second = span.replace("...", "..").partition("..")
    if not dots or not first:
        raise LedgergateError(f"--range must be A..B, not {span}")
    # CI gives zeros as the start of a new branch.
    base, tip = (None if set(name) == {"0"} else _commit(repo, name) for name in (first, second or "HEAD"))
    if not tip:
        return []
    landing = (upstream.of_server if repo.bare else upstream.of_clone)(repo, None).landing
    behind = [known for known in landing if not repo.contains(known, tip)]
    is_base_landed = base and (not behind or any(repo.contains(known, base) for known in landing))
    trusted = [base] if protected and base else [*behind, *([base] if base and is_base_landed else [])]
    config = ranges.base_config(repo, base or next(iter(behind), None), tip)
    return ranges.judge(repo, config, ranges.Update(tip, base, protected, tuple(trusted)))


def _commit(repo: Repository, name: str) -> str:
    if not (found := repo.commit(name)):
        raise LedgergateError(f"there is no commit {name} in this clone", fix="correct the range, or fetch that commit")
    return found


def run_check(args: argparse.Namespace) -> int:
    if args.protected and not args.range:
        raise LedgergateError("--protected needs --range")
    if args.range:
        findings = _range_findings(Repository(os.getcwd()), args.range, args.protected)
    else:
        workspace = context.open_workspace(args)
        findings = _tree_findings(workspace, context.current(workspace, args).id if args.session else None)
        findings = report.runnable(workspace, findings) if args.format in ("text", "json") else findings
    if args.format == "json":
        context.print_json({"findings": formats.records(findings)})
    elif args.format == "sarif":
        context.print_json(formats.sarif(findings))
    elif args.format == "github":
        print(formats.github(findings), end="")
    else:
        errors = sum(finding.severity == ERROR for finding in findings)
        summary = (
            f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}" if findings else "No findings."
        )
        print(report.render(None, findings, [summary], report.painter(sys.stdout)), end="")
    return int(has_errors(findings))


def run_explain(args: argparse.Namespace) -> int:
    if not args.rule:
        context.say(*(f"{rule.name:<21}{rule.summary}" for rule in catalog.RULES.values()))
        return 0
    rule = context.rule(args.rule)
    waiver = (
        f"`ledgergate waive {rule.name} --reason TEXT` waives it for a session."
        if rule.waivable
        else "It can't be waived."
    )
    print(
        f"{rule.name} ({rule.severity} by default)",
        rule.summary,
        textwrap.fill(rule.explanation, 100),
        waiver,
        sep="\n\n",
    )
    return 0
