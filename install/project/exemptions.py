"""`exempt`: the bots and the changelog, whose changes need no session."""

import posixpath

from ...ledger.layout import is_sample
from ...repo import inventory
from .survey import Choice, Survey, listed

_ACTIONS, _WORKFLOW = "github-actions[bot]", r"\.github/workflows/[^/]+\.ya?ml"
# The author of a bot's commits, the files that set it to work, and the words that they must have.
_BOTS = (
    ("dependabot[bot]", r"\.github/dependabot\.ya?ml", ""),
    ("renovate[bot]", r"(?:\.git(?:hub|lab)/)?renovate\.json[5c]?|\.renovaterc(?:\.json[5c]?)?", ""),
    ("renovate[bot]", r"package\.json", r'"renovate"\s*:\s*\{'),
    ("semantic-release-bot", r"\.releaserc(?:\.\w+)?|release\.config\.[cm]?[jt]s", ""),
    ("semantic-release-bot", r"package\.json", '"@semantic-release/git"'),
    ("semantic-release", r"pyproject\.toml", r"\[tool\.semantic_release"),
    ("pre-commit-ci[bot]", r"\.pre-commit-config\.yaml", "(?m)^ci:"),
    ("release-please[bot]", r"\.github/release-please\.yml", ""),
    (_ACTIONS, _WORKFLOW, r"uses:.*(?:release-please-action|changesets/action|release-plz)"),
)
_CODING_AGENT = (
    r"(?im)^[\s-]*(?:uses|run):.*(?:copilot|claude|anthropic|devin|cursor|codex|openai|chatgpt|gemini|jules|sweep"
    r"|openhands|opencode|aider|amazon-q|kiro|codegen|coderabbit|droid|agent|\bai\b)"
)
_CHANGELOG = r"(?:change_?log|changes|history|news|release[-_]?notes|releases)(?:\.(?:md|markdown|rst|txt|adoc))?"


def find(survey: Survey) -> Choice:
    bots, paths = _bots(survey), _paths(survey)
    value = {key: items for key, items in (("authors", sorted(bots)), ("paths", paths)) if items} | {"reverts": True}
    parts = [*(f"{name} (from {source})" for name, source in sorted(bots.items())), *paths, "true reverts"]
    advice = [] if bots else ["No dependency or release bot was found. When you get one, list it in `exempt.authors`."]
    return Choice(value, listed(parts, 20), advice, "These changes need no session.")


def _bots(survey: Survey) -> dict[str, str]:
    """Those that only bump and release, each with what shows it."""
    known = {name for name, _, _ in _BOTS} - {_ACTIONS}
    bots = dict.fromkeys(known.intersection(inventory.authors(survey.repo)), "the history")
    for name, pattern, words in _BOTS:
        if found := survey.matching(pattern, words):
            bots[name] = found[0]
    if survey.matching(_WORKFLOW, _CODING_AGENT):
        bots.pop(_ACTIONS, None)  # Every workflow commits under that one name, also one that runs a coding agent.
    return bots


def _paths(survey: Survey) -> list[str]:
    """A bare name stands for that file in any folder. Further down, a `news.md` or `history` may be anything."""
    named = [path for path in survey.matching(rf"(?i)(?:docs?/)?{_CHANGELOG}") if "." in path or not path.islower()]
    anywhere = {posixpath.basename(path) for path in survey.matching(r"(?:.*/)?CHANGELOG\.md") if not is_sample(path)}
    return sorted(anywhere | {path if "/" in path else f"/{path}" for path in named if path not in anywhere})
