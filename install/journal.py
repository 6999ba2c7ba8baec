"""Every change that `install` makes goes through here, so that `uninstall` can restore each byte."""

import base64
import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from typing import Any

from ..repo import files, settings, staging, text
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from . import marked

_STAGED = (".pre-commit-config.yaml", ".pre-commit-config.yml", ".ledgergate.yaml")


def _digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def record_path(repo: Repository) -> str:
    return os.path.join(repo.common_dir, "ledgergate", "install.json")


class Journal:
    def __init__(self, repo: Repository):
        self.repo = repo
        self.changed: list[str] = []
        self._path = record_path(repo)
        try:
            kept = json.loads(files.read_bytes(self._path) or b"{}")
            self._entries: dict[str, Any] = {key: dict(kept.get(key, {})) for key in ("files", "moves", "settings")}
        except (ValueError, TypeError, AttributeError):
            raise LedgergateError("the record of the install is damaged", path=self._path, fix="delete it") from None

    def _key(self, path: str) -> str:
        return os.path.relpath(path, self.repo.common_dir)

    def _place(self, key: str) -> str:
        return os.path.normpath(os.path.join(self.repo.common_dir, key))

    def has_written(self, path: str) -> bool:
        return self._key(path) in self._entries["files"]

    def _save(self) -> None:
        files.write_atomic(self._path, json.dumps({"format": 1, **self._entries}, indent=1).encode())

    def replace(self, path: str, data: bytes | None, mode: int | None = None) -> None:
        """Write or delete a file, unrecorded. A clean tracked config is staged: pre-commit refuses an unstaged one."""
        inside = None if self.repo.bare else self.repo.relative(path)
        is_staged_too = data is not None and inside in _STAGED and settings.matches_index(self.repo, inside)
        if data is None:
            was_made = self._entries["files"].get(self._key(path), {}).get("before", "") is None
            os.unlink(os.path.realpath(path) if was_made else path)  # A link that led nowhere before is the user's.
            with contextlib.suppress(OSError):
                if os.path.basename(os.path.dirname(path)) not in ("hooks", "info"):
                    os.removedirs(os.path.dirname(path))
        else:
            files.write_atomic(path, data, mode)
        if inside and is_staged_too:
            staging.add(self.repo, [inside])
        self.changed.append(inside or path)

    def write(self, path: str, data: bytes, executable: bool = False) -> None:
        """Write a file, through any symbolic link, and record what it was."""
        old = files.read_bytes(path)
        mode = os.stat(path).st_mode if old is not None else None
        if old == data and (not executable or os.access(path, os.X_OK)):
            return
        entry = self._entries["files"].get(self._key(path))
        # If the file was edited since, only our marked lines may be taken out later.
        if not entry or entry["after"] != _digest(old):
            entry = {"before": None if old is None else base64.b64encode(old).decode(), "mode": mode}
        self._entries["files"][self._key(path)] = {**entry, "after": _digest(data)}
        self._save()
        self.replace(path, data, (mode or 0o644) | 0o111 if executable else None)

    def edit(self, path: str, change: Callable[[str], str], executable: bool = False) -> None:
        self.write(path, self.edited(path, change), executable)

    def edited(self, path: str, change: Callable[[str], str]) -> bytes:
        """Return what `edit` would write."""
        try:
            return text.edit(files.read_bytes(path) or b"", change)
        except LedgergateError as error:
            raise (error.at(self.repo.relative(path) or path) if error.line else error) from None

    def take_out(self, path: str, strip: Callable[[str], str]) -> None:
        """Take our marked lines out of a file that can't be restored."""
        old = files.read_bytes(path) if os.path.isfile(path) else None
        if old and marked.BEGIN.encode() in old and (new := self.edited(path, strip)) != old:
            self.replace(path, new)

    def move(self, source: str, target: str) -> None:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.lexists(target):
            os.rename(target, next(old for n in range(1, 1000) if not os.path.lexists(old := f"{target}.old{n}")))
        self._entries["moves"][self._key(target)] = self._key(source)
        self._entries["files"].pop(self._key(source), None)
        self._save()
        os.rename(source, target)
        self.changed.append(self.repo.relative(target) or target)

    def configure(self, key: str, value: str) -> None:
        old = settings.local_value(self.repo, key)
        if old != value:
            self._entries["settings"].setdefault(key, old)
            self._save()
            settings.set_local(self.repo, key, value)

    def restore_files(self) -> None:
        for key, entry in self._entries["files"].items():
            if _digest(files.read_bytes(self._place(key))) == entry["after"]:
                before = None if entry["before"] is None else base64.b64decode(entry["before"])
                self.replace(self._place(key), before, entry["mode"])

    def restore_the_rest(self) -> None:
        for key, origin in self._entries["moves"].items():
            source, home = self._place(key), self._place(origin)
            # A manager that took the place since runs the hook under this other name.
            places = (home.removesuffix(".legacy"), home, f"{home}.legacy")
            target = next((place for place in places if not os.path.lexists(place)), None)
            if target and os.path.lexists(source):
                os.rename(source, target)
                self.changed.append(self.repo.relative(target) or target)
        for key, old in self._entries["settings"].items():
            settings.restore_local(self.repo, key, old)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._path)
