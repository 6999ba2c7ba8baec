"""Has Python import from a scratch copy whatever it would import from the working tree, however that is installed.

ledgergate never runs this itself. It copies the file beside a scratch copy, for the project's own Python to start with.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any


class ToScratch:
    def __init__(self, root: str, copy: str, kept: list[str]):
        """`kept` are the folders in `root` that are no code of the project's, such as a virtual environment."""
        self._root, self._copy = root + os.sep, copy
        self._kept = tuple(folder + os.sep for folder in (copy, *kept))

    def start(self) -> None:
        sys.meta_path.insert(0, self)
        sys.path[:] = [self._moved(folder) or folder for folder in sys.path]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        later: list[Any] = sys.meta_path[sys.meta_path.index(self) + 1 :]
        found = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec: importlib.machinery.ModuleSpec | None = next(filter(None, found), None)
        if not (spec and spec.has_location and spec.origin):
            return spec
        moved = self._moved(spec.origin)
        if moved and not os.path.exists(moved):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return importlib.util.spec_from_file_location(name, moved) if moved else spec

    def _moved(self, path: str) -> str | None:
        real = os.path.realpath(path) + os.sep
        if not real.startswith(self._root) or real.startswith(self._kept):
            return None
        return os.path.normpath(os.path.join(self._copy, real[len(self._root) :]))


def run_hidden_sitecustomize(own_folder: str) -> None:
    """Run the `sitecustomize` that ours stands in front of, if there is one."""
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [one for one in sys.path if one != own_folder])
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
