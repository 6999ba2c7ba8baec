"""The config that `init` would write: the user's own, with the flags applied and what is missing added."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ledgergate.install.project import branches, checks, exemptions, formatters, reviewers, workflow, writer
from ledgergate.install.project.survey import Choice, Survey, listed
from ledgergate.ledger import layout
from ledgergate.repo import config, declared, files, text, yaml
from ledgergate.repo.errors import LedgergateError
from ledgergate.rules.catalog import RULES

_HEADER = "---\n# What work must pass before it lands. `ledgergate finish` takes it there.\n"
_KEPT = f"kept as {config.NAME} has it"


class Draft:
    def __init__(self, survey: Survey, named_checks: Mapping[str, str], named_reviewers: Sequence[Any]):
        """Nothing is written yet. `choices` tells what became of each key."""
        self._survey = survey
        self._own = config.load(survey.repo.working, RULES)
        self._path = os.path.join(survey.repo.root, config.NAME)
        self._old = files.read_bytes(self._path) or b""
        self._document = yaml.load(text.decode(self._old))[0] or {}
        self._new = self._old if self._old.strip() else _HEADER.encode()
        self.choices: dict[str, Choice] = {}
        self._ledgers = self._own.sessions_dir or layout.DEFAULT_FOLDER
        # Read in any case: a broken config would stop the install half way.
        in_hooks = formatters.find(survey, self._ledgers)
        self._settle("formatters", lambda: in_hooks)
        self._checks(named_checks)
        self._reviewers(named_reviewers)
        self._settle("checkpoints", lambda: workflow.find(survey, self._own.plan_dirs))
        self._settle("protected", lambda: branches.find(survey), depends_on_clone=True)
        self._settle("require_session", self._require_session)
        self._settle("exempt", lambda: exemptions.find(survey))

    def save(self) -> bool:
        """Whether the file changed."""
        if self._new != self._old:
            files.write_atomic(self._path, self._new)
        return self._new != self._old

    def _edit(self, change: Callable[..., str], *arguments: Any) -> None:
        try:
            self._new = text.edit(self._new, lambda old: change(old, *arguments))
        except LedgergateError as error:
            raise error.at(config.NAME) from None

    def _settle(self, key: str, find: Callable[[], Choice], depends_on_clone: bool = False) -> None:
        if key in self._document:
            self.choices[key] = Choice(None, _KEPT)
            return
        choice = self.choices[key] = find()
        if choice.value is not None and depends_on_clone and self._survey.is_adopted:
            advice = f"This clone suggests `{key}: [{', '.join(choice.value)}]`. Add that if it suits the team."
            self.choices[key] = Choice(None, "left unset, as the team has it", [advice])
        elif choice.value is not None:
            self._edit(writer.put, (key,), choice.value, choice.comment)

    def _checks(self, named: Mapping[str, str]) -> None:
        if not named:
            self._settle("checks", lambda: checks.find(self._survey))
            return
        before, old = Choice(None, _KEPT if self._own.checks else ""), self._document.get("checks")
        if old is None and not any(name.lower().startswith("test") for name in named):
            before = checks.find(self._survey)
            found = before.value or {}
            if rest := {name: check for name, check in found.items() if check not in named.values()}:
                self._edit(writer.put, ("checks",), rest, before.comment)
            before = before if rest else Choice(None, "")
        spelled = {name.lower(): name for name in old} if isinstance(old, dict) else {}
        for name, command in named.items():
            key, known = spelled.get(name.lower(), name), self._own.checks.get(name.lower())
            if not known or known.run != command:
                path = ("checks", key, "run") if known and old and isinstance(old[key], dict) else ("checks", key)
                self._edit(writer.put, path, command, checks.COMMENT)
        lines = [f"{name}: {command} (from --check)" for name, command in named.items()]
        others = "" if before.reason == _KEPT else before.reason
        self.choices["checks"] = Choice(named, "\n".join(filter(None, [others, *lines])), before.advice)

    def _reviewers(self, named: Sequence[Any]) -> None:
        known = list(self._own.reviewers)
        if not named:
            self._settle("reviewers", reviewers.find, depends_on_clone=True)
            programs = [one.use for one in known if one.use != declared.PERSON]
            if programs and declared.COMMAND not in programs and not set(programs) & set(reviewers.installed()):
                advice = f"None of them is on PATH. Install one and log in before `finish`: {listed(programs)}"
                self.choices["reviewers"] = Choice(None, _KEPT, [advice])
            return
        for entry in named:
            new = reviewers.as_declared(entry)
            if not any(one.key == new.key and new.model in ("", one.model) for one in known):
                self._edit(writer.append, "reviewers", entry, reviewers.COMMENT)
                known.append(new)
        reason = f"{listed(map(reviewers.name_of, named))} (from --reviewer)"
        reason += f", beside those in {config.NAME}" if self._own.reviewers else ""
        self.choices["reviewers"] = Choice(named, reason, reviewers.advice_on(self._survey, named))

    def _require_session(self) -> Choice:
        folder, advice = self._ledgers, []
        if self._survey.is_ignored(f"{folder}/id/{layout.SESSION}"):
            advice.append(f"Git ignores {folder}. Have it track the ledgers, or CI will refuse their work.")
        return Choice(True, "on: work that skips `finish` is refused", advice, "Refuse work that skips `finish`.")
