"""The config that `init` would write: the user's own, with the flags applied and what is missing added."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...ledger import layout
from ...repo import config, files, text
from ...repo.errors import LedgergateError
from ...rules.catalog import RULES
from .. import yaml_text
from . import branches, checks, exemptions, formatters, reviewers, workflow
from .survey import Choice, Survey, listed

_HEADER = "---\n# What work must pass before it lands. `ledgergate finish` takes it there.\n"
KEPT = Choice(None, f"kept as {config.NAME} has it")
_REQUIRED = Choice(True, "on: work that skips `finish` is refused", comment="Refuse work that skips `finish`.")


class ConfigDraft:
    def __init__(self, survey: Survey, named_checks: Mapping[str, str], named_reviewers: Sequence[Any]):
        self._survey, self._own = survey, config.load(survey.repo.working, RULES)
        self._path = os.path.join(survey.repo.root, config.NAME)
        self._old = files.read_bytes(self._path) or b""
        self._keys = yaml_text.load(text.decode(self._old))
        self._new = self._old if self._old.strip() else _HEADER.encode()
        self.choices: dict[str, Choice] = {}  # what became of each key
        self.ledgers = self._own.sessions_dir or layout.DEFAULT_FOLDER
        self._settle("formatters", lambda: formatters.find(survey, self.ledgers))
        self._checks(named_checks)
        self._reviewers(named_reviewers)
        self._settle("checkpoints", lambda: workflow.find(survey, self._own.plan_dirs))
        self._settle("protected", lambda: branches.find(survey), depends_on_clone=True)
        self._settle("require_session", lambda: _REQUIRED)
        self._settle("exempt", lambda: exemptions.find(survey))

    def save(self) -> bool:
        """Write the config, and return whether it changed."""
        if self._new != self._old:
            files.write_atomic(self._path, self._new)
        return self._new != self._old

    def _put(self, path: list[str], value: Any, remark: str) -> None:
        try:
            self._new = text.edit(self._new, lambda old: yaml_text.put(old, path, value, remark))
        except LedgergateError as error:
            raise error.at(config.NAME) from None

    def _settle(self, key: str, find: Callable[[], Choice], depends_on_clone: bool = False) -> None:
        choice = self.choices[key] = KEPT if key in self._keys else find()
        if choice.value is not None and depends_on_clone and self._survey.is_adopted:
            advice = f"This clone suggests `{key}: [{', '.join(choice.value)}]`. Add that if it suits the team."
            self.choices[key] = Choice(None, "left unset, as the team has it", [advice])
        elif choice.value is not None:
            self._put([key], choice.value, choice.comment)

    def _checks(self, named: Mapping[str, str]) -> None:
        if not any(name.lower().startswith("test") for name in named):
            self._settle("checks", lambda: checks.find(self._survey))
        written = self._keys["checks"] if self._own.checks else {}
        for name, command in named.items():
            key = next((key for key in written if key.lower() == name.lower()), name)
            path = ["checks", key, "run"] if isinstance(written.get(key), dict) else ["checks", key]
            if key not in written or self._own.checks[name.lower()].run != command:
                self._put(path, command, checks.COMMENT)
        if named:
            found = self.choices.get("checks", KEPT)
            lines = [found.reason] if found.value else []
            lines += (f"{name}: {command} (from --check)" for name, command in named.items())
            self.choices["checks"] = found._replace(value=named, reason="\n".join(lines))

    def _reviewers(self, named: Sequence[Any]) -> None:
        if not named:
            self._settle("reviewers", reviewers.find, depends_on_clone=True)
            return
        known = list(self._own.reviewers)
        for entry in named:
            new = reviewers.as_declared(entry)
            if not any(one.key == new.key and new.model in ("", one.model) for one in known):
                self._put(["reviewers"], [entry], reviewers.COMMENT)
                known.append(new)
        reason = f"{listed(map(reviewers.name_of, named))} (from --reviewer)"
        reason += f", beside those in {config.NAME}" if self._own.reviewers else ""
        self.choices["reviewers"] = Choice(named, reason, reviewers.advice_on(named))
