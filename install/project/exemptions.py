"""`exempt`: the bots and the changelog, whose changes need no session."""

import posixpath
import re

from ledgergate.install.project.survey import Choice, Survey, listed, table
from ledgergate.ledger.layout import is_sample
from ledgergate.repo import inventory

_PRE_COMMIT = ".pre-commit-config.yaml"
_ACTIONS = "github-actions[bot]"
# The author of each bot's commits, and the files that set it to work.
_CONFIGS = {
    "dependabot[bot]": r"\.github/dependabot\.ya?ml",
    "renovate[bot]": r"(?:\.git(?:hub|lab)/)?renovate\.json[5c]?|\.renovaterc(?:\.json[5c]?)?",
    "semantic-release-bot": r"\.releaserc(?:\.\w+)?|release\.config\.[cm]?[jt]s",
    "release-please[bot]": r"\.github/release-please\.yml",
    _ACTIONS: r"\.?release-please-(?:config|manifest)\.json|\.changeset/config\.json|\.?release-plz\.toml",
}
_RELEASE_ACTION = r"uses:.*(?:release-please-action|changesets/action|release-plz)"
_BOT = r"(?i).*(?:\[bot\]|[-_ ]bot)|dependabot|renovate(?:bot)?|semantic-release|scala[- ]steward"
_UPKEEP = r"(?i)depend|renovate|depfu|greenkeeper|pyup|snyk|steward|pre-commit-ci|release|changeset"
_CODING_AGENT = (
    r"(?i)copilot|claude|anthropic|devin|cursor|codex|openai|chatgpt|gemini|jules|sweep|openhands|opencode|aider"
    r"|amazon-q|kiro|codegen|coderabbit|droid|agent|\bai\b"
)
_CHANGELOG = r"(?i)(?:change_?log|changes|history|news|release[-_]?notes|releases)(?:\.(?:md|markdown|rst|txt|adoc))?"


def find(survey: Survey) -> Choice:
    bots, left_out = _bots(survey)
    paths = _paths(survey)
    value = {key: items for key, items in (("authors", sorted(bots)), ("paths", paths)) if items} | {"reverts": True}
    parts = [*(f"{name} (from {source})" for name, source in sorted(bots.items())), *paths, "true reverts"]
    advice = [] if bots else ["No dependency or release bot was found. When you get one, list it in `exempt.authors`."]
    if left_out:
        advice.append(f"Not exempt: {listed(left_out)}. Add one to `exempt.authors` only if it writes no code.")
    return Choice(value, listed(parts, 20), advice, "These changes need no session.")


def _bots(survey: Survey) -> tuple[dict[str, str], list[str]]:
    """Those that only bump and release, each with what shows it. And the other bots in the history."""
    seen = [name for name in inventory.authors(survey.repo) if re.fullmatch(_BOT, name)]
    bots = {name: "the history" for name in seen if re.search(_UPKEEP, name)} | _configured(survey)
    workflows = {path: survey.peek(path) for path in survey.matching(r"\.github/workflows/[^/]+\.ya?ml")}
    if releasing := [path for path, text in workflows.items() if re.search(_RELEASE_ACTION, text)]:
        bots.setdefault(_ACTIONS, releasing[0])
    steps = [step for text in workflows.values() for step in re.findall(r"(?m)^[\s-]*(?:uses|run):.*", text)]
    # Every workflow commits under that one name, also one that runs a coding agent.
    refused = {_ACTIONS} if any(re.search(_CODING_AGENT, step) for step in steps) else set()
    refused.update(name for name in bots if re.search(_CODING_AGENT, name) or re.search(r"[*?]", name))
    kept = {name: source for name, source in bots.items() if name not in refused}
    return kept, sorted({*seen, *bots}.difference(kept))


def _configured(survey: Survey) -> dict[str, str]:
    bots = {name: paths[0] for name, pattern in _CONFIGS.items() if (paths := survey.matching(pattern))}
    package = survey.peek("package.json")
    if re.search(r'"renovate"\s*:\s*\{', package):
        bots.setdefault("renovate[bot]", "package.json")
    if '"@semantic-release/git"' in package:
        bots.setdefault("semantic-release-bot", "package.json")
    if "[tool.semantic_release" in survey.peek("pyproject.toml"):
        bots["semantic-release"] = "pyproject.toml"
    if table(survey.yaml(_PRE_COMMIT), "ci"):
        bots["pre-commit-ci[bot]"] = _PRE_COMMIT
    return bots


def _paths(survey: Survey) -> list[str]:
    """A bare name stands for that file in any folder. Further down, a `news.md` or `history` may be anything."""
    found = set()
    for path in survey.paths:
        folder, name = posixpath.split(path)
        is_changelog = re.fullmatch(_CHANGELOG, name) and ("." in name or not name.islower())
        if is_changelog and name.startswith("CHANGELOG.") and not is_sample(folder):
            found.add(name)
        elif is_changelog and folder in ("", "doc", "docs"):
            found.add(path if folder else f"/{name}")
    return sorted(found)
