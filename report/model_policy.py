"""The report's `policy` and `scripts`: how a range changes the config, and the files that its commands run."""

from collections.abc import Collection, Mapping, Sequence

from ..repo import config as configs
from ..repo import declared
from ..repo.config import Config
from ..repo.declared import Reviewer
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..repo.snapshot import Change
from ..rules.catalog import RULES
from .formats import Json


def changed_keys(repo: Repository, starts: Sequence[str | None], tip: str, changed: Collection[str]) -> list[Json]:
    """Return the keys that differ from those of every start, the checks first."""
    if configs.NAME not in changed:
        return []
    befores, after = [_settings(repo, start) for start in starts], _settings(repo, tip)
    keys = sorted(befores[0] | after, key=lambda key: not key.startswith("checks."))
    differing = (key for key in keys if all(before.get(key) != after.get(key) for before in befores))
    return [{"key": key, "before": befores[0].get(key), "after": after.get(key)} for key in differing]


def changed_scripts(config: Config, changed: Mapping[str, Change]) -> list[Json]:
    """Return the edited files that the command of a check or of a reviewer names."""
    commands = [(f"checks.{name}", check.run) for name, check in config.checks.items()]
    commands += [("reviewers", reviewer.command) for reviewer in config.reviewers]
    named = dict.fromkeys((path, key) for key, command in commands for path in declared.named_paths(command))
    return [{"path": path, "key": key} for path, key in named if path in changed and changed[path].old]


def _settings(repo: Repository, commit: str | None) -> Json:
    """Return a commit's config by dotted key, such as `checks.tests`. A broken one has the defaults."""
    try:
        settings = configs.load(repo.tree(commit), RULES)._asdict()
    except LedgergateError:
        settings = Config()._asdict()
    for name, check in settings.pop("checks").items():
        settings |= {f"checks.{name}": check.run, f"checks.{name}.paths": check.paths or None}
        if check.suite:
            settings |= {f"checks.{name}.tests": check.suite.tests, f"checks.{name}.junit": check.suite.junit or None}
    settings |= {f"rules.{name}": severity for name, severity in settings.pop("rules").items()}
    exempt = settings.pop("exempt")
    settings |= {"exempt.authors": exempt.authors, "exempt.paths": exempt.paths, "exempt.reverts": exempt.reverts}
    return settings | {"reviewers": tuple(map(_reviewer, settings["reviewers"]))}


def _reviewer(one: Reviewer) -> str:
    timeout = f"timeout {one.timeout:g}s" if one.timeout != Reviewer("").timeout else ""
    options = ", ".join(filter(None, [one.model, timeout]))
    return (one.command or one.use) + (f" ({options})" if options else "")
