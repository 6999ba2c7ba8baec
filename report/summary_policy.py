"""How a range changes the policy: each key of the config, and the scripts that the checks and reviewers run."""

from collections.abc import Iterator
from typing import NamedTuple

from ..judge.survey import Survey
from ..repo import config as configs
from ..repo import declared
from ..repo.config import Config
from ..repo.declared import Reviewer
from ..repo.errors import LedgergateError
from ..repo.snapshot import Snapshot
from ..rules.catalog import RULES

Value = str | bool | tuple[str, ...] | None  # None: the key is not set, and has no default


class KeyChange(NamedTuple):
    key: str  # such as `checks.tests` or `rules.plan-incomplete`
    before: Value
    after: Value


class ScriptChange(NamedTuple):
    path: str
    key: str  # of the command that names it


def keys(survey: Survey) -> list[KeyChange]:
    """The checks come first. A key that is as a merged branch has it is that branch's change."""
    if not survey.changes(configs.NAME):
        return []
    earlier, after = [_flat(_read(tree)) for tree in survey.before], _flat(_read(survey.proposal.files))
    names = sorted(dict.fromkeys([*earlier[0], *after]), key=lambda name: not name.startswith("checks."))
    changed = (name for name in names if all(before.get(name) != after.get(name) for before in earlier))
    return [KeyChange(name, earlier[0].get(name), after.get(name)) for name in changed]


def scripts(survey: Survey) -> Iterator[ScriptChange]:
    """An edit of a file that a command names changes what it proves, as an edit of the command would."""
    config = survey.proposal.config
    commands = [(f"checks.{name}", check.run) for name, check in config.checks.items()]
    for key, command in [*commands, *(("reviewers", one.command) for one in config.reviewers)]:
        for path in dict.fromkeys(declared.named_paths(command)):
            if survey.before[0].entry(path) and survey.changes(path):
                yield ScriptChange(path, key)


def _read(files: Snapshot) -> Config:
    """A broken one counts for nothing, as it does for the judge."""
    try:
        return configs.load(files, RULES)
    except LedgergateError:
        return Config()


def _flat(config: Config) -> dict[str, Value]:
    values = config._asdict()
    for name, check in values.pop("checks").items():
        values |= {f"checks.{name}": check.run, f"checks.{name}.paths": check.paths or None}
    values |= {f"rules.{name}": severity for name, severity in values.pop("rules").items()}
    exempt = values.pop("exempt")
    values |= {"exempt.authors": exempt.authors, "exempt.paths": exempt.paths, "exempt.reverts": exempt.reverts}
    return values | {"reviewers": tuple(map(_reviewer, config.reviewers))}


def _reviewer(one: Reviewer) -> str:
    timeout = f"timeout {one.timeout:g}s" if one.timeout != Reviewer("").timeout else ""
    options = ", ".join(filter(None, [one.model, timeout]))
    return (one.command or one.use) + (f" ({options})" if options else "")
