"""What git ignores and a suite needs, given to a scratch copy so that nothing it writes reaches the working tree."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...repo import limits

_LEAST_BYTES = 16 * 1024  # that a file counts for, since many small ones are slow to copy
_NOT_COPIED = {"CACHEDIR.TAG", "pyvenv.cfg", ".git"}  # marks of a cache, an environment and a repository
_BUILT = ("build", "dist", "lib", "out", "target")
_SCRIPT_BYTES = 64 * 1024
_HOOK = "ledgergate_scratch"


class Surroundings:
    """The ignored paths of the working tree at `root`, sorted by how a copy gets them."""

    def __init__(self, root: str, ignored: Sequence[str], changed: Sequence[str]):
        """`changed` are the source files that the work changes."""
        self._root, self._ignored = Path(root), ignored
        self._environments = [path for path in ignored if Path(root, path, "pyvenv.cfg").is_file()]
        self._packages = [path for path in ignored if Path(path).name == "node_modules" and Path(root, path).is_dir()]
        # What was built from the change would bring it into a run of the old code.
        folders = {folder for path in changed for folder in Path(path).parents}
        built = [path for path in ignored if Path(path).name in _BUILT and Path(path).parent in folders]
        others = set(ignored).difference(self._environments, self._packages, built)
        sizes = {path: size for path in others if (size := _size(Path(root, path))) is not None}
        self._copied, total = [], 0
        for path in sorted(sizes, key=sizes.__getitem__):
            if (total := total + sizes[path]) <= limits.COPIED_BYTES:
                self._copied.append(path)
        self.left_out = sorted({*sizes, *built}.difference(self._copied))

    def add_to(self, copy: Path, beside: Path, variables: Mapping[str, str]) -> dict[str, str]:
        """Add them to a copy, and return the environment for a run there. `beside` is a folder for our own files."""
        hook = self._write_python_hook(copy, beside)
        for path in sorted((*self._environments, *self._packages, *self._copied)):
            source, target = self._root / path, copy / path
            if os.path.lexists(target) or not target.parent.is_dir():
                continue
            if path in self._environments:
                self._thin_environment(source, target, copy, hook)
            elif path in self._packages:
                self._linked_packages(source, target, copy)
            else:
                self._copy(source, target, copy)
        found = {name: self._in_copy(value, copy) for name, value in variables.items()}
        found["PYTHONPATH"] = os.pathsep.join(filter(None, [str(hook), found.get("PYTHONPATH")]))
        if self._environments or "UV_PROJECT_ENVIRONMENT" in found:
            found["UV_NO_SYNC"] = "1"  # What is installed stays as it is, for every tool alike.
        # These two would otherwise leave an environment for the copy in the user's home.
        return {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "PIPENV_VENV_IN_PROJECT": "1", **found}

    def _in_copy(self, value: str, copy: Path) -> str:
        """Return a path, or a list such as PATH, with the copy's own for each that it has."""

        def moved(path: str) -> str:
            if os.path.isabs(path) and Path(path).is_relative_to(self._root):
                own = copy / Path(path).relative_to(self._root)
                return str(own) if os.path.lexists(own) else path
            return path

        return os.pathsep.join(map(moved, value.split(os.pathsep)))

    def _write_python_hook(self, copy: Path, beside: Path) -> Path:
        folder, kept = beside / "python", [str(self._root / path) for path in self._ignored]
        folder.mkdir()
        source = Path(__file__).with_name("python_hook.py").read_text("utf-8")
        start = f"ToScratch({str(self._root)!a}, {str(copy)!a}, {kept!a}).start()\n"
        (folder / f"{_HOOK}.py").write_text(source + start, "utf-8")
        (folder / "sitecustomize.py").write_text(f"import {_HOOK}\n{_HOOK}.run_hidden_sitecustomize({str(folder)!a})\n")
        return folder

    def _thin_environment(self, source: Path, target: Path, copy: Path, hook: Path) -> None:
        """Make a virtual environment that sees the packages of the real one, and takes any that a run installs."""
        target.mkdir()
        shutil.copy(source / "pyvenv.cfg", target)
        (target / ".gitignore").write_text("*\n")
        for program in (*source.glob("bin/*"), *source.glob("Scripts/*")):
            own = target / program.relative_to(source)
            own.parent.mkdir(exist_ok=True)
            if program.is_symlink():
                self._copy(program, own, copy)
            elif program.is_file() and program.stat().st_size < _SCRIPT_BYTES:
                own.write_bytes(program.read_bytes().replace(bytes(source), bytes(target)))
                shutil.copymode(program, own)
            else:
                own.symlink_to(program)
        for packages in (*source.glob("lib*/*/site-packages"), *source.glob("Lib/site-packages")):
            own = target / packages.relative_to(source)
            own.mkdir(parents=True, exist_ok=True)
            lines = f"site.addsitedir({str(packages)!a}); sys.path.append({str(hook)!a}); import {_HOOK}"
            (own / f"{_HOOK}.pth").write_text(f"import site, sys; {lines}\n")

    def _linked_packages(self, source: Path, target: Path, copy: Path) -> None:
        """Link each installed package. A link that is there already, as to a workspace's own, leads into the copy."""
        target.mkdir()
        for entry in source.iterdir():
            if entry.is_symlink() or not entry.is_dir():
                self._copy(entry, target / entry.name, copy)
            elif entry.name == ".bin" or entry.name.startswith("@"):
                self._linked_packages(entry, target / entry.name, copy)
            elif not re.match(r"\..*(?:cache|vite|te?mp)", entry.name):
                (target / entry.name).symlink_to(entry, target_is_directory=True)

    def _copy(self, source: Path, target: Path, copy: Path) -> None:
        if source.is_symlink():
            leads_to = Path(os.path.normpath(source.parent / source.readlink()))
            is_inside = leads_to.is_relative_to(self._root)
            target.symlink_to(copy / leads_to.relative_to(self._root) if is_inside else leads_to)
        elif source.is_dir():
            target.mkdir()
            for entry in source.iterdir():
                self._copy(entry, target / entry.name, copy)
        elif source.is_file():
            shutil.copy2(source, target)


def _size(path: Path) -> int | None:
    """Return what a copy costs, counting no further than the limit. None for what is never copied."""
    if path.name == "__pycache__" or not (path.is_symlink() or os.access(path, os.R_OK)):
        return None
    total = max(path.lstat().st_size, _LEAST_BYTES)
    for folder, folders, names in () if path.is_symlink() else os.walk(path):
        if _NOT_COPIED.intersection([*folders, *names]):
            return None
        total += sum(max(os.lstat(os.path.join(folder, name)).st_size, _LEAST_BYTES) for name in names)
        if total > limits.COPIED_BYTES:
            break
    return total
