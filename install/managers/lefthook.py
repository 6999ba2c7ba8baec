"""lefthook. Our commands are in a file of their own, which its config names under `extends`."""

import os
import re
import textwrap
from functools import partial
from typing import Any

from ...repo import text, toml
from ...repo.errors import LedgergateError
from ...repo.repository import Repository
from .. import calls, json_text, marked, scripts, yaml_text
from ..journal import Journal

NAME = "lefthook"
OWN_CONFIG = ".lefthook-ledgergate.yml"


def find(repo: Repository, name: str = NAME) -> str | None:
    ends, starts = ("yml", "yaml", "toml", "json", "jsonc"), ("", ".", ".config/")
    paths = (os.path.join(repo.root, f"{start}{name}.{end}") for end in ends for start in starts)
    return next(filter(os.path.exists, paths), None)


def calls_us(path: str, stage: str) -> bool:
    own = os.path.join(os.path.dirname(path).removesuffix(f"{os.sep}.config"), OWN_CONFIG)
    is_named = re.search(rf"(?m)^[^#\n]*{OWN_CONFIG}", text.normalize(scripts.read(path)))
    return bool(is_named) and f"{stage}:" in scripts.read(own)


def install(journal: Journal, path: str) -> None:
    if OWN_CONFIG not in scripts.read(path):
        journal.edit(path, partial(_extended, path=path))
    if not os.path.exists(own := os.path.join(journal.repo.root, OWN_CONFIG)):
        journal.write(own, f"---\n{scripts.SIGNATURE}\n{''.join(map(_hook, calls.HOOKS))}".encode())


def remove(journal: Journal, path: str) -> None:
    journal.take_out(path, marked.strip)
    if scripts.owner(own := os.path.join(journal.repo.root, OWN_CONFIG)) == "ledgergate":
        journal.replace(own, None)


def require_unskipped(repo: Repository, stage: str) -> None:
    """Raise if any of its configs can switch off the whole hook, or our command in it."""
    for path in filter(None, (find(repo), os.path.join(repo.root, OWN_CONFIG), find(repo, f"{NAME}-local"))):
        source, shown = scripts.read(path), repo.relative(path) or path
        if not re.search(r"skip|only|exclude|-local", source + shown):  # Parsing is slow, and `status` asks.
            continue
        try:
            hook = _mapping(_parsed(text.decode(os.fsencode(source)), path), stage)
        except LedgergateError as error:
            raise error.at(shown) from None
        ours = _mapping(_mapping(hook, "commands"), "ledgergate")
        keys = [
            key for key in ("skip", "only") if (hook.get(key) or ours.get(key)) not in (None, False, "false", "", [])
        ]
        keys += ["exclude_tags"] if "ledgergate" in str(hook.get("exclude_tags")) else []
        keys += ["commands.ledgergate"] if ours and shown != OWN_CONFIG else []
        if keys:
            fix = f"take `{keys[0]}` out there, or set it on your own commands alone"
            raise LedgergateError(f"`{keys[0]}` under `{stage}` in {shown} can turn it off", fix=fix)


def _mapping(parent: Any, key: str) -> dict[str, Any]:
    found = parent.get(key) if isinstance(parent, dict) else None
    return found if isinstance(found, dict) else {}


def _parsed(source: str, path: str) -> Any:
    if path.endswith((".json", ".jsonc")):
        return json_text.load(source, allows_comments=True)
    return toml.load(source) if path.endswith(".toml") else yaml_text.load(source)


def _extended(source: str, path: str) -> str:
    if path.endswith((".yml", ".yaml")):
        return yaml_text.put(source, ["extends"], [OWN_CONFIG], is_marked=True)
    config = _parsed(source, path)
    if not isinstance(config, dict) or "extends" in config:
        raise LedgergateError("this config can't be extended", line=1, fix=f'add "{OWN_CONFIG}" to its `extends`')
    if path.endswith(".toml"):
        return text.insert_lines(source, 0, marked.block(f'extends = ["{OWN_CONFIG}"]'))
    return json_text.rewritten(source, {**config, "extends": [OWN_CONFIG]})


def _hook(stage: str) -> str:
    """Return our command at a stage. It first runs the clone's own script, whose place lefthook takes.

    Without `{files}` of its own, a command is skipped when nothing is staged or when a push has no new files.
    """
    start = {"pre-commit": calls.ONLY_IN_A_COMMIT, "commit-msg": "", "pre-push": "refs=$(cat)\n"}[stage]
    arguments = {"pre-commit": "", "commit-msg": ' --direct "{1}"', "pre-push": " --direct"}[stage]
    given = 'echo "$refs" | ' if stage == "pre-push" else ""
    script = f"{start}kept=$(git rev-parse --git-common-dir)/{scripts.KEPT}\n"
    script += f'[ ! -x "$kept/{stage}" ] || {given}"$kept/{stage}" {{0}} ||\n  exit\n'
    script += calls.if_installed(f"  {given}git ledgergate hook {calls.HOOKS[stage]}{arguments} # {{files}}\n", stage)
    keys = f"run: |\n{textwrap.indent(script, '  ')}files: echo {OWN_CONFIG}\n"
    keys += "use_stdin: true\n" if given else ""
    return f"{stage}:\n  commands:\n    ledgergate:\n{textwrap.indent(keys, ' ' * 6)}"
