"""Findings as text."""

from collections.abc import Sequence

from ..rules.rule import Finding
from ..sessions.workspace import Workspace
from . import fixes
from .fixes import Shell
from .terminal import Paint, at_most, printable

_MOST_FILES = 20


def render(
    workspace: Workspace | None,
    findings: Sequence[Finding],
    paint: Paint,
    title: str | None = None,
    advice: Sequence[str] = (),
) -> str:
    """Return the title, the findings and the advice. With a workspace, the fixes are written to run there."""
    shell = fixes.shell_in(workspace if findings else None)
    body = [line for finding in fixes.without_repeats(findings) for line in _lines(finding, shell, paint)]
    parts = [[paint("bold", f"ledgergate: {printable(title)}")] if title else [], body, advice]
    return "\n".join("\n".join(part) + "\n" for part in parts if part)


def _lines(finding: Finding, shell: Shell, paint: Paint) -> list[str]:
    label = paint("red" if finding.is_error else "yellow", f"{finding.severity}[{finding.rule}]")
    lines = [f"{label}: {printable(finding.message)}", *(f"  {printable(place)}" for place in _places(finding))]
    if finding.hint and finding.fix:
        lines.append(paint("dim", f"  note: {printable(shell.sentence(finding.hint, finding.session))}"))
    return lines + [f"  {paint('cyan', 'fix:')} {printable(step)}" for step in shell.lines(finding)]


def _places(finding: Finding) -> list[str]:
    files = at_most(_MOST_FILES, finding.files)
    if finding.line:
        return [f"{finding.path}:{finding.line}", *files]
    return files or ([finding.path] if finding.path else [])
