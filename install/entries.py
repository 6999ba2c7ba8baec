"""Our `repo: local` entries in a pre-commit config. They tell a clone without ledgergate that it lacks it."""

import re
import textwrap
from typing import Any

from ..repo.errors import LedgergateError
from . import calls, marked, yaml_text

_NAMES = {"sync": "plan index", "commit": "commit gate", "push": "push gate"}
# Our hooks bring two more stages, and a hook that names none would run in each of them.
_NEW_CONFIG = """\
---
default_install_hook_types: [pre-commit, commit-msg, pre-push]
default_stages: [pre-commit]
repos:
"""
# hooks/handover.py leaves this file. Taking it here saves starting Python a second time.
_HAS_PASSED = """\
passed=ledgergate-{name}.0.$PPID$GIT_AUTHOR_DATE
rm "${{GIT_DIR:-.git}}/$passed" 2>/dev/null && exit
"""
_STAGES = {f"ledgergate-{name}": stage for stage, name in calls.HOOKS.items()}


def added(config: str) -> str:
    """With those that it lacks, indented as the file's own list is."""
    present = [hook.get("id") for hook in _hooks_in(yaml_text.document(config))]
    first_item = re.search(r"(?m)^( *)- +repo:", config)
    step = first_item[1] if first_item else "  "
    hooks = "".join(_entry(stage, step or "  ") for name, stage in _STAGES.items() if name not in present)
    source = f"- repo: local\n  hooks:\n{textwrap.indent(hooks, f'  {step}')}"
    return yaml_text.add_to_list(config or _NEW_CONFIG, "repos", source) if hooks else config


def removed(config: str) -> str:
    """Our `repo: local` goes whole, unless the user has put a hook of their own in it."""

    def without_ours(repos: Any) -> Any:
        for hooks in (source["hooks"] for source in repos if source.get("repo") == "local"):
            for at in reversed([at for at, hook in enumerate(hooks) if hook.get("id") in _STAGES]):
                del hooks[at]
        return repos

    stripped = marked.strip(config)
    try:
        left = yaml_text.document(stripped)
        if others(left) == others(yaml_text.document(config)) and all("repo" in one for one in left.get("repos") or []):
            return stripped if left.get("repos") else re.sub(r"(?m)^repos:(?! *\[)", "repos: []", stripped)
    except LedgergateError:
        pass
    return yaml_text.change(re.sub(rf"(?m)^ *(?:{marked.BEGIN}|{marked.END})\r?\n", "", config), "repos", without_ours)


def others(config: dict[str, Any]) -> list[dict[str, Any]]:
    """The project's own hooks."""
    return [hook for hook in _hooks_in(config) if str(hook.get("id")) not in _STAGES]


def _hooks_in(config: dict[str, Any]) -> list[dict[str, Any]]:
    repos = config.get("repos") or []
    sources = repos if isinstance(repos, list) else [None]
    if not all(isinstance(one, dict) and isinstance(one.get("hooks", []), list) for one in sources):
        raise LedgergateError("`repos` must be a list of repositories, each with a list of hooks", line=1)
    return [hook for source in repos for hook in source.get("hooks", []) if isinstance(hook, dict)]


def _entry(stage: str, step: str) -> str:
    name = calls.HOOKS[stage]
    script = calls.ONLY_IN_A_COMMIT if stage == "pre-commit" else ""
    script += _HAS_PASSED.format(name=name) if stage != "pre-push" else ""
    script += calls.if_installed(f'  git ledgergate hook {name} "$@"\n', stage)
    keys = [f"name: ledgergate {_NAMES[name]}", "entry: |", textwrap.indent(f"sh -c '\n{script.rstrip()}' sh", step)]
    keys += ["verbose: true"] if stage == "pre-commit" else []  # A manager hides what a passing hook says.
    keys += ["language: system", f"stages: [{stage}]", "always_run: true"]
    keys += ["pass_filenames: false"] if stage != "commit-msg" else []
    return f"- id: ledgergate-{name}\n" + textwrap.indent("\n".join(keys), "  ") + "\n"
