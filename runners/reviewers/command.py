"""Any command as a reviewer: one JSON object on its standard input, and one on its standard output."""

import contextlib
import json
import os
import re
import shlex
from collections.abc import Iterator

from ...ledger.rounds import BLOCK
from ...repo import declared, files
from ...repo.snapshot import FOLDER, LINK, Folder, Tree
from .. import process
from . import answer
from .answer import Answer, CouldNotReview
from .call import Call, failure

_ROOT = r"(?:\$PWD|\$\{PWD\}|\$\(pwd\)|\$\(git rev-parse --show-toplevel\))/"  # as a shell spells it


def ask(call: Call, script: str) -> Answer:
    done = call.run(process.in_shell(script), json.dumps({"prompt": call.prompt, **call.request}) + "\n")
    if not done.status:
        return answer.from_text(done.out)
    # A command may exit 1 to say that it blocks, as a linter does. A ship from one that fails or hangs is none.
    with contextlib.suppress(CouldNotReview):
        if (given := answer.from_text(done.out)).verdict == BLOCK:
            return given
    raise failure(done)


def as_in_base(script: str, base: Tree, working: Folder, scratch: str) -> str:
    """Return a script that runs the base's copy of each file that the work changed, so that none reviews itself."""
    for path in _run_indirectly(script):
        if _as_it_was(path, base, working) is not None:
            raise CouldNotReview(f"the work changes {path}, which it runs; have its `command` name that path in full")
    for number, path in enumerate(dict.fromkeys(declared.named_paths(re.sub(_ROOT, " ", script)))):
        if (data := _as_it_was(path, base, working)) is not None:
            copy = _among_its_neighbours(path, data, working.root, os.path.join(scratch, str(number)))
            named = rf"(?:{_ROOT}|(?<![\w./@+-])(?:\./)?){re.escape(path)}(?![\w./@+-])"
            script = re.sub(named, shlex.quote(copy).replace("\\", r"\\"), script)
    return script


def _as_it_was(path: str, base: Tree, working: Folder) -> bytes | None:
    """Return the base's content of a file that the work has changed, or None for any other path."""
    if base.mode(path) in (None, FOLDER, LINK):
        return None
    data = base.content(path)
    return data if working.mode(path) in (None, FOLDER) or working.content(path) != data else None


def _run_indirectly(script: str) -> Iterator[str]:
    """Yield the files that `cd FOLDER` or `-m MODULE` may lead to. No copy can be put in their place."""
    for folder, rest in re.findall(r"\bcd +(\S+)(.*)", script, re.DOTALL):
        yield from (f"{top}/{name}" for top in declared.named_paths(folder) for name in declared.named_paths(rest))
    for module in re.findall(r"\bpython[\d.]* (?:-\w+ )*?-m +(\w[\w.]*)", script):
        yield from (module.replace(".", "/") + end for end in (".py", "/__main__.py"))


def _among_its_neighbours(path: str, data: bytes, root: str, folder: str) -> str:
    """Write a file's copy amid links to all around it, which a script may read. Return the copy's path."""
    for name in path.split("/"):
        os.makedirs(folder)
        for other in os.listdir(root) if os.path.isdir(root) else ():
            if other != name:
                with contextlib.suppress(OSError):  # Windows lets few users make links, and most scripts need none.
                    os.symlink(os.path.join(root, other), os.path.join(folder, other))
        root, folder = os.path.join(root, name), os.path.join(folder, name)
    files.write_atomic(folder, data, mode=0o700, lasting=False)
    return folder
