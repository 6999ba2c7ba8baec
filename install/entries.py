"""Our entries in a pre-commit config: writing them, bringing released ones up to date, and telling them from others."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from ledgergate.install import calls, marked, scripts
from ledgergate.repo import text as texts
from ledgergate.repo.errors import LedgergateError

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
_STAGES = {f"ledgergate-{name}": stage for stage, name in scripts.HOOKS.items()}


def command(stage: str) -> str:
    name = scripts.HOOKS[stage]
    script = calls.ONLY_IN_A_COMMIT if stage == "pre-commit" else ""
    script += _HAS_PASSED.format(name=name) if stage != "pre-push" else ""
    script += calls.if_installed(f'  git ledgergate hook {name} "$@"\n', stage)
    return f"sh -c '\n{script.rstrip()}' sh\n"


def _entry(stage: str, step: str) -> str:
    name = scripts.HOOKS[stage]
    keys = [f"name: ledgergate {_NAMES[name]}", "entry: |", textwrap.indent(command(stage).rstrip(), step)]
    keys += ["verbose: true"] if stage == "pre-commit" else []  # A manager hides what a passing hook says.
    keys += ["language: system", f"stages: [{stage}]", "always_run: true"]
    keys += ["pass_filenames: false"] if stage != "commit-msg" else []
    return f"- id: ledgergate-{name}\n" + textwrap.indent("\n".join(keys), "  ") + "\n"


def added(config: str, stages: list[str]) -> str:
    """Indented as the file's own list is."""
    first_item = re.search(r"(?m)^( *)- +repo:", config)
    step = first_item[1] if first_item else "  "
    hooks = textwrap.indent("".join(_entry(stage, step or "  ") for stage in stages), f"  {step}")
    return marked.add_to_list(config or _NEW_CONFIG, "repos", f"- repo: local\n  hooks:\n{hooks}")


def removed(config: str) -> str:
    """Our `repo: local` goes whole, unless the user has put a hook of their own in it."""
    from ruamel.yaml import YAML

    theirs = [hook for hook in hooks_in(marked.document(config)) if hook.get("id") not in _STAGES]
    if _has_just(stripped := marked.strip(config), theirs):
        return stripped
    lines = texts.split_lines(config)
    for hook in reversed(list(_hook_nodes(YAML(typ="base", pure=True).compose(config)))):
        if _child(hook, "id", "").value in _STAGES:
            written = config[hook.start_mark.index : hook.value[-1][1].end_mark.index].rstrip()
            del lines[hook.start_mark.line : hook.start_mark.line + written.count("\n") + 1]
    kept = "".join(line for line in lines if line.strip() not in (marked.BEGIN, marked.END))
    if not _has_just(kept, theirs):
        fix = "remove the hooks whose id starts with `ledgergate-` and the two marker comments, and run this again"
        raise LedgergateError("our hooks in the pre-commit config can't be taken out without yours", fix=fix)
    return kept


def _has_just(config: str, hooks: list[dict[str, Any]]) -> bool:
    try:
        read = marked.document(config)
        left = [hook for hook in hooks_in(read) if hook.get("id") not in _STAGES]
    except LedgergateError:
        return False
    return left == hooks and all("repo" in source for source in read.get("repos") or [])


def brought_up_to_date(config: str) -> str:
    """Only an `entry` that is still as released is replaced, wherever a formatter has put it. Other keys stay."""
    from ruamel.yaml import YAML

    marked.document(config)  # It says what is wrong with a file that can't be read.
    changed = config
    for hook in reversed(list(_hook_nodes(YAML(typ="base", pure=True).compose(config)))):
        stage, entry = _STAGES.get(str(_child(hook, "id", "").value)), _child(hook, "entry", "")
        if stage and str(entry.value).split() == ["git", "ledgergate", "hook", scripts.HOOKS[stage]]:
            changed = _if_sound(_with_command(changed, hook, stage), changed, stage)
    return changed


def _child(mapping: Any, key: str, default: Any) -> Any:
    from ruamel.yaml.nodes import ScalarNode

    pairs = mapping.value if mapping and mapping.id == "mapping" else ()
    return next((value for name, value in pairs if name.value == key), ScalarNode("", default))


def _hook_nodes(document: Any) -> Iterator[Any]:
    for source in _items(document, "repos"):
        yield from _items(source, "hooks")


def _items(mapping: Any, key: str) -> list[Any]:
    found = _child(mapping, key, "")
    return list(found.value) if found.id == "sequence" else []


def _with_command(config: str, hook: Any, stage: str) -> str:
    key, value = next(pair for pair in hook.value if pair[0].value == "entry")
    start: int = key.start_mark.index
    end = start + len(config[start : value.end_mark.index].rstrip())
    needs_verbose = stage == "pre-commit" and not _child(hook, "verbose", "").value
    if hook.flow_style:
        new = f'"entry": {json.dumps(command(stage))}' + (', "verbose": true' if needs_verbose else "")
        return config[:start] + new + config[end:]
    comment = re.split(r"[\r\n]", config[end:], maxsplit=1)[0]
    lines = [f"entry: |{comment}", *(f"  {line}" for line in command(stage).splitlines())]
    lines += ["verbose: true"] if needs_verbose else []
    new = f"{texts.line_ending(config)}{' ' * key.start_mark.column}".join(lines)
    return config[:start] + new + config[end + len(comment) :]


def _if_sound(changed: str, before: str, stage: str) -> str:
    """An entry that is shared through an anchor can't be replaced in place. It still works as it is."""
    try:
        hooks = hooks_in(marked.document(changed))
    except LedgergateError:
        return before
    return changed if any(hook.get("entry") == command(stage) for hook in hooks) else before


def hooks_in(config: dict[str, Any]) -> list[dict[str, Any]]:
    repos = config.get("repos") or []
    if not isinstance(repos, list) or not all(
        isinstance(r, dict) and isinstance(r.get("hooks", []), list) for r in repos
    ):
        raise LedgergateError("`repos` must be a list of repositories, each with a list of hooks", line=1)
    return [hook for source in repos for hook in source.get("hooks", []) if isinstance(hook, dict)]


def missing(config: dict[str, Any]) -> list[str]:
    """The stages that the config has no entry of ours for."""
    present = [hook.get("id") for hook in hooks_in(config)]
    return [stage for name, stage in _STAGES.items() if name not in present]


def has_only_ours(config: dict[str, Any], stage: str) -> bool:
    """Whether the config itself shows that no other hook runs at a stage. Another repository's may name its own."""
    for source in config.get("repos") or []:
        default = config.get("default_stages") if source.get("repo") == "local" else None
        for hook in hooks_in({"repos": [source]}):
            stages = hook.get("stages") or default
            names = (stage, stage.removeprefix("pre-"))  # its older name too
            is_elsewhere = isinstance(stages, list) and stages and not any(name in stages for name in names)
            if not is_elsewhere and (hook.get("entry") != command(stage) or hook.get("args")):
                return False
    return True
