"""`exempt`: the bots and the changelog, whose changes need no session."""

import posixpath
import re

from ledgergate.install.project.survey import Choice, Survey, listed
from ledgergate.ledger.layout import is_sample
from ledgergate.repo import inventory

_ACTIONS = "github-actions[bot]"
# The author of each bot's commits, and the files that set it to work.
_CONFIGS = {
    "dependabot[bot]": r"\.github/dependabot\.ya?ml",
    "renovate[bot]": r"(?:\.git(?:hub|lab)/)?renovate\.json[5c]?|\.renovaterc(?:\.json[5c]?)?",
    "semantic-release-bot": r"\.releaserc(?:\.\w+)?|release\.config\.[cm]?[jt]s",
    "release-please[bot]": r"\.github/release-please\.yml",
    _ACTIONS: r"\.?release-please-(?:config|manifest)\.json|\.changeset/config\.json|\.?release-plz\.toml",
}
# Or the words that do, in another tool's file.
_KEYS = (
    ("renovate[bot]", "package.json", r'"renovate"\s*:\s*\{'),
    ("semantic-release-bot", "package.json", '"@semantic-release/git"'),
    ("semantic-release", "pyproject.toml", r"\[tool\.semantic_release"),
    ("pre-commit-ci[bot]", ".pre-commit-config.yaml", "(?m)^ci:"),
)
_RELEASE_ACTION = r"uses:.*(?:release-please-action|changesets/action|release-plz)"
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
    known = {*_CONFIGS, *(name for name, _, _ in _KEYS)} - {_ACTIONS}
    bots = dict.fromkeys(known.intersection(inventory.authors(survey.repo)), "the history")
    bots |= {name: path for name, path, words in _KEYS if re.search(words, survey.text(path))}
    bots |= {name: paths[0] for name, pattern in _CONFIGS.items() if (paths := survey.matching(pattern))}
    workflows = {path: survey.text(path) for path in survey.matching(r"\.github/workflows/[^/]+\.ya?ml")}
    if releasing := [path for path, text in workflows.items() if re.search(_RELEASE_ACTION, text)]:
        bots[_ACTIONS] = releasing[0]
    if any(re.search(_CODING_AGENT, text) for text in workflows.values()):
        bots.pop(_ACTIONS, None)  # Every workflow commits under that one name, also one that runs a coding agent.
    return bots


def _paths(survey: Survey) -> list[str]:
    """A bare name stands for that file in any folder. Further down, a `news.md` or `history` may be anything."""
    named = [path for path in survey.matching(rf"(?i)(?:docs?/)?{_CHANGELOG}") if "." in path or not path.islower()]
    anywhere = {posixpath.basename(path) for path in survey.matching(r"(?:.*/)?CHANGELOG\.md") if not is_sample(path)}
    return sorted(anywhere | {path if "/" in path else f"/{path}" for path in named if path not in anywhere})
