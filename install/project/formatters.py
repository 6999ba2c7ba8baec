"""`formatters`, from the config of whatever manages the pre-commit hook."""

import re
from collections.abc import Iterator
from typing import Any

from ledgergate.install import marked
from ledgergate.install.project.survey import Choice, Survey, listed, table
from ledgergate.repo.errors import LedgergateError
from ledgergate.runners import commit_hook

_LEFTHOOK = r"(?:\.|\.config/)?lefthook\.(?:ya?ml|toml|json)"
_LINT_STAGED = r"(?:.*/)?(?:\.lintstagedrc(?:\.\w+)?|lint-staged\.config\.\w+)"
_FORMATTERS = (
    r"\b(?:ruff[- ]format|black|isort|yapf|autopep8|pyupgrade|prettier|biome|dprint|eslint(?=.*--fix)|gofmt|gofumpt"
    r"|goimports|rustfmt|cargo fmt|clang-format|shfmt|mdformat|pretty-quick|trailing-whitespace|end-of-file-fixer)\b"
)
# Any other step may rewrite a file, for all we know.
_ONLY_READS = (
    r"check-[\w-]+|detect-[\w-]+|no-commit-to-branch|debug-statements|name-tests-test|forbid-[\w-]+"
    r"|(?:(?:npx|(?:uv|poetry|pdm) run|python3? -m) )?"
    r"(?:flake8|pylint|mypy|pyright|bandit|pytest|tsc|jest|vitest|shellcheck|yamllint|actionlint|gitleaks|commitlint)"
    r"(?: [^;&|\n]*)?|(?:npm|pnpm|yarn|bun|cargo|go|make)(?: run)? (?:test|vet)(?: [^;&|\n]*)?"
)
# With their usual settings, these refuse a ledger or rewrite it: its hashes look like secrets, and its lines are long.
_REFUSING_LEDGERS = r"detect-secrets|markdownlint|pymarkdown|rumdl|mdformat|pretty-format-json"
Steps = Iterator[tuple[str, str]]  # the name of each, and what it runs


def find(survey: Survey, ledgers: str) -> Choice:
    choice = _formatters(survey)
    return choice._replace(advice=[*choice.advice, *_about_ledgers(survey, ledgers)])


def _about_ledgers(survey: Survey, ledgers: str) -> Iterator[str]:
    top = ledgers.partition("/")[0]
    for source, steps in _configs(survey):
        tools = dict.fromkeys(re.findall(_REFUSING_LEDGERS, " ".join(f"{name} {run}" for name, run in steps)))
        if tools and top.lstrip(".") not in survey.peek(source):
            pattern = "^" + top.replace(".", r"\.") + "/"
            how = f", as with `exclude: {pattern}` in {source}" if source.startswith(".pre-commit") else ""
            yield f"Have {listed(tools)} leave out {top}/{how}. A commit of a ledger is refused otherwise."


def _formatters(survey: Survey) -> Choice:
    for source, steps in _configs(survey):
        writing = [(name, run) for name, run in steps if not re.fullmatch(_ONLY_READS, run.strip())]
        if names := [name for name, run in writing if "ledgergate" not in f"{name} {run}"]:
            found = f"{listed(names)} (from {source})"
            comment = f"`finish` first runs the commit hook on your edits: {found}."
            return Choice([commit_hook.NAME], f"the commit hook, for {found}", comment=comment)
    advice = "If you use one, list its command under `formatters`, so that it runs before the review."
    return Choice(None, "none was found in a config of pre-commit, prek, lefthook or husky", [advice])


def _configs(survey: Survey) -> list[tuple[str, list[tuple[str, str]]]]:
    found = [(path, _of_husky(survey, path)) for path in survey.matching(r"(?:[^/]+/)?\.husky/pre-commit")]
    found += [(path, _of_lefthook(table(_read(survey, path), "pre-commit"))) for path in survey.matching(_LEFTHOOK)]
    for path in survey.matching(r"\.pre-commit-config\.ya?ml|prek\.toml"):
        found.append((path, _of_pre_commit(_read(survey, path), path)))
    if re.search(r'"(?:simple-git-hooks|lint-staged)"\s*:\s*\{', survey.peek("package.json")):
        found.append(("package.json", _of_lint_staged(survey)))
    return [(path, list(steps)) for path, steps in found]


def _read(survey: Survey, path: str) -> dict[str, Any]:
    return {"toml": survey.toml, "json": survey.json}.get(path.rpartition(".")[2], survey.yaml)(path)


def _of_pre_commit(config: dict[str, Any], path: str) -> Steps:
    repos = config.get("repos") or []
    lists = (
        [one.get("hooks", []) if isinstance(one, dict) else None for one in repos]
        if isinstance(repos, list)
        else [None]
    )
    if not all(isinstance(hooks, list) for hooks in lists):
        raise LedgergateError("`repos` must be a list of repositories, each with a list of hooks", path=path)
    for hook in (table(hook) for hooks in lists for hook in hooks or ()):
        stages = hook.get("stages") or config.get("default_stages") or ["pre-commit"]
        if isinstance(stages, list) and ("pre-commit" in stages or "commit" in stages):
            yield str(hook.get("id")), str(hook.get("entry") or hook.get("id"))


def _of_lefthook(group: dict[str, Any]) -> Steps:
    jobs = group.get("jobs")
    unnamed = [("", job) for job in jobs] if isinstance(jobs, list) else []
    for name, job in (*table(group, "commands").items(), *table(group, "scripts").items(), *unnamed):
        if inner := table(job, "group"):
            yield from _of_lefthook(inner)
        elif run := str(table(job).get("run") or table(job).get("script") or name):
            yield str(name or table(job).get("name") or _tool(run)), run


def _of_husky(survey: Survey, path: str) -> Steps:
    for line in map(str.strip, marked.strip(survey.text(path)).split("\n")):
        if "lint-staged" in line and not line.startswith("#"):
            yield from _of_lint_staged(survey)
        elif line and not line.startswith(("#", ". ", "set ", "export ", "echo ", "cd ")):
            yield _tool(line), line


def _of_lint_staged(survey: Survey) -> Steps:
    """Its config may be a program, so only the names of well-known formatters are looked for."""
    texts = [str(table(survey.json("package.json"), "lint-staged")), *map(survey.peek, survey.matching(_LINT_STAGED))]
    for name in re.findall(_FORMATTERS, "\n".join(texts)) or ["lint-staged"]:
        yield name, name


def _tool(command: str) -> str:
    known = re.search(_FORMATTERS, command)
    return known[0] if known else " ".join(command.split()[:3])
