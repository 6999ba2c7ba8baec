"""`exempt`: the bots and the changelog, whose changes need no session."""

from ...repo import inventory
from .survey import Choice, Survey, listed

# The author of a bot's commits, the files that set it to work, and the words that they must have.
# `github-actions[bot]` is not here: every workflow commits under that name, also one that runs a coding agent.
_BOTS = (
    ("dependabot[bot]", r"\.github/dependabot\.ya?ml", ""),
    ("renovate[bot]", r"(?:\.git(?:hub|lab)/)?renovate\.json[5c]?|\.renovaterc(?:\.json[5c]?)?", ""),
    ("renovate[bot]", r"package\.json", r'"renovate"\s*:\s*\{'),
    ("semantic-release-bot", r"\.releaserc(?:\.\w+)?|release\.config\.[cm]?[jt]s", ""),
    ("semantic-release-bot", r"package\.json", '"@semantic-release/git"'),
    ("semantic-release", r"pyproject\.toml", r"\[tool\.semantic_release"),
    ("pre-commit-ci[bot]", r"\.pre-commit-config\.yaml", "(?m)^ci:"),
    ("release-please[bot]", r"\.github/release-please\.yml", ""),
)
_CHANGELOG = r"(?:change_?log|changes|history|news|release[-_]?notes|releases)(?:\.(?:md|markdown|rst|txt|adoc))?"


def find(survey: Survey) -> Choice:
    authors = inventory.authors(survey.repo)
    bots = {name: "the history" for name, _, _ in _BOTS if name in authors}
    bots |= {name: found[0] for name, pattern, words in _BOTS if (found := survey.matching(pattern, words))}
    paths = _changelogs(survey)
    value = {key: items for key, items in (("authors", sorted(bots)), ("paths", paths)) if items} | {"reverts": True}
    parts = [*(f"{name} (from {source})" for name, source in sorted(bots.items())), *paths, "true reverts"]
    advice = ["List any other dependency or release bot in `exempt.authors`."]
    return Choice(value, listed(parts, 20), advice, "These changes need no session.")


def _changelogs(survey: Survey) -> list[str]:
    """Return patterns as in .gitignore, where only a name without a slash is found in any folder."""
    anywhere = ["CHANGELOG.md"] if survey.matching(r"(?:.*/)?CHANGELOG\.md") else []
    # A bare `history` or `news` may be a program.
    named = [path for path in survey.matching(rf"(?i)(?:docs?/)?{_CHANGELOG}") if "." in path or not path.islower()]
    return [*(f"/{path}" for path in named if not path.endswith("CHANGELOG.md")), *anywhere]
