"""`.gitattributes`: a pull request folds the files of a ledger that only the program writes."""

from ...ledger import layout, pins
from ...repo import content
from . import git_files
from .survey import Choice, Survey, listed

NAME = ".gitattributes"
_MACHINES_FILES = (pins.NAME, layout.REVIEWS)


def settle(survey: Survey, ledgers: str) -> Choice:
    """Mark those files `linguist-generated`, unless the project has said either way."""
    samples = {f"{ledgers}/id/{name}": name for name in _MACHINES_FILES}
    unmarked = [samples[path] for path in content.without_generated_mark(survey.repo, list(samples))]
    if not unmarked:
        return Choice(None, "needs no change")
    lines = [f"{_pattern(ledgers, name)} linguist-generated" for name in unmarked]
    if obstacle := git_files.add_lines(survey, NAME, lines):
        return obstacle
    return Choice(lines, f"now folds each ledger's {listed(unmarked)} in a pull request")


def _pattern(ledgers: str, name: str) -> str:
    # A pattern ends at its first space, so a wildcard stands for one.
    return f"/{content.literal_pattern(ledgers).replace(' ', '?')}/*/{name}"
