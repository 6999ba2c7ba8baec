"""What GSD's verification, acceptance tests, code review, security audit and self-checks concluded."""

import re
from collections.abc import Iterator

from ..model import Project, Record
from . import code_review, front_matter, reports
from .plans import PhasePlan
from .reports import GsdReport

_PASSED = ("passed", "pass")
_FAILED = ("gaps_found", "failed", "fail")
_RESULT = r"(?mi)^[ \t*-]{0,9}result\**:[^\w\n]{0,9}([a-z]+)"
_GAP_STATUS = r"(?mi)^[ \t]{1,9}status:[^\w\n]{0,3}([a-z]+)"
_ISSUE_COUNT = r"(?mi)^[ \t*-]{0,9}issues\**:[ \t*\"']{0,9}(\d{1,9})"
_SELF_CHECK = r"(?mi)^[# *-]{0,9}self.check\W{1,12}(passed|failed)\b"
_VERIFY_AGAIN = "run GSD's execute-phase again, which verifies anew"
_CLOSE_GAPS = "plan the fixes with GSD's plan-phase --gaps, and carry them out with execute-phase"
_TEST = "go through the tests with GSD's verify-work"


def of_folder(project: Project, folder: str, plans: list[PhasePlan]) -> list[Record]:
    tests = [record for uat in reports.every(project, folder, "UAT") for record in _tests(project, uat, plans)]
    found: list[Record] = []
    if verification := reports.first(project, folder, "VERIFICATION"):
        found += _verification(verification, plans, any(record.outcome == "passed" for record in tests))
    if review := reports.first(project, folder, "REVIEW"):
        found += code_review.records(project, review)
    if audit := reports.first(project, folder, "SECURITY"):
        found += _security(audit)
    return [*found, *tests, *_self_checks(project, plans)]


def _verification(report: GsdReport, plans: list[PhasePlan], is_tested: bool) -> Iterator[Record]:
    status, line = report.status()
    left = ", ".join(plan.id for plan in plans if not plan.is_done)
    if status in _FAILED:
        yield Record(report.path, "failed", "the verification found gaps", _CLOSE_GAPS, line)
    elif status == "human_needed" and not is_tested:
        yield Record(report.path, "open", "the verification needs a person's tests", _TEST, line)
    elif status in (*_PASSED, "human_needed") and left:
        yield Record(report.path, "open", f"the verification does not cover plan {left}", _VERIFY_AGAIN, line)
    elif status in _PASSED:
        yield Record(report.path, "passed", "the verification passed", line=line)
    elif status == "human_needed":
        yield Record(report.path, "passed", "the verification passed with a person's tests", line=line)
    elif status:
        yield Record(report.path, "failed", "the verification has no verdict that GSD knows", _VERIFY_AGAIN, line)


def _tests(project: Project, report: GsdReport, plans: list[PhasePlan]) -> Iterator[Record]:
    status, line = report.status()
    if not status:
        return
    results = {result.lower() for result in re.findall(_RESULT, report.text)}
    counts = re.findall(_ISSUE_COUNT, report.text)
    # The tests' own results come first: after a second try, their sum is often left as it was.
    has_issues = bool(results & {"issue", "issues", *_FAILED}) if results else any(map(int, counts))
    is_over = status in ("complete", "completed", "resolved", *_PASSED)
    if status in ("diagnosed", "issues_found", *_FAILED) or (is_over and has_issues):
        if status == "resolved" or _gaps_are_closed(project, report, plans):
            yield Record(report.path, "open", "the acceptance tests have not seen the fixes", _TEST, line)
        else:
            yield Record(report.path, "failed", "the acceptance tests found issues", _CLOSE_GAPS, line)
    elif has_issues:
        yield Record(report.path, "failed", "the acceptance tests are not finished, and have found issues", _TEST, line)
    elif is_over and not results & {"pending", "blocked"} and results != {"skipped"}:
        yield Record(report.path, "passed", "the acceptance tests passed", line=line)
    else:
        yield Record(report.path, "open", "the acceptance tests are not finished", _TEST, line)


def _gaps_are_closed(project: Project, report: GsdReport, plans: list[PhasePlan]) -> bool:
    fixes = [plan for plan in plans if front_matter.entry(project.text(plan.path), "gap_closure").word == "true"]
    if fixes:
        return all(plan.is_done for plan in fixes)
    gaps = {status.lower() for status in re.findall(_GAP_STATUS, report.text)}
    return bool(gaps) and gaps <= {"resolved", "fixed", "closed"}


def _security(report: GsdReport) -> Iterator[Record]:
    threats = report.entry("threats_open")
    if count := threats.number:
        summary = f"the security audit has {count} open {'threats' if count > 1 else 'threat'}"
        remedy = "mitigate or accept each threat, and run GSD's secure-phase again"
        yield Record(report.path, "failed", summary, remedy, threats.line)


def _self_checks(project: Project, plans: list[PhasePlan]) -> Iterator[Record]:
    for plan in plans:
        text = project.text(plan.summary) if plan.summary else ""
        checks = list(re.finditer(_SELF_CHECK, text))
        if checks and checks[-1][1].lower() == "failed":
            remedy = "supply what the summary lists as missing, and repeat its self-check"
            line = text.count("\n", 0, checks[-1].start()) + 1
            yield Record(plan.summary, "failed", f"the self-check of plan {plan.id} failed", remedy, line)
