"""The objection to an agent that stops on a false completion."""

from ledgergate.judge.standing import assess
from ledgergate.ledger import reader
from ledgergate.report import findings as report
from ledgergate.rules.rule import ERROR
from ledgergate.sessions import current as resolution
from ledgergate.sessions.workspace import Workspace


def false_completion(workspace: Workspace) -> str | None:
    """What is wrong, if the current session says that it is completed and is not."""
    found = resolution.for_command(workspace)
    for home in filter(None, [found.home, *map(workspace.home, found.candidates)]):
        if reader.read_session(home).claims_completion:
            errors = [finding for finding in assess(workspace, home).findings if finding.severity == ERROR]
            if errors:
                title = f"session {home.id} says that it is completed, and it is not"
                advice = ["Mend these, or set its status back to active."]
                return report.render(title, report.runnable(workspace, errors), advice, lambda colour, text: text)
    return None
