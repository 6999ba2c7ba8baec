"""Installing where `core.hooksPath` is set, by husky or by hand. pre-commit refuses to."""

import functools
import os
import re
import shlex

from ledgergate.install import calls, marked, scripts
from ledgergate.install.journal import Journal
from ledgergate.repo import hook_files, text
from ledgergate.repo.repository import Repository

_SHELL = r"#!\s*\S*?(?:/|\benv\s+(?:-S\s+)?)(?:ba|da|z|k|a)?sh\b"
_GIT_HOOKS = (
    "applypatch-msg pre-applypatch post-applypatch pre-merge-commit prepare-commit-msg post-commit pre-rebase "
    "post-checkout post-merge post-rewrite pre-auto-gc sendemail-validate"
)


def is_husky(folder: str) -> bool:
    """Since version 9, git runs generated scripts in `_`, which run the user's in the folder above."""
    return os.path.basename(folder) == "_"


def user_script(folder: str, stage: str) -> str:
    return os.path.join(os.path.dirname(folder) if is_husky(folder) else folder, stage)


def calls_us(script: str) -> bool:
    return bool(re.search(r"(?m)^[^#\n]*git ledgergate hook", script))


def _call(stage: str) -> str:
    """Git's input to pre-push is passed on to the user's lines too."""
    call = f'git ledgergate hook {scripts.HOOKS[stage]} --direct "$@" || exit'
    if stage != "pre-push":
        return f"  {call}\n"
    return f"""\
  ledgergate_refs=$(cat)
  if [ -n "$ledgergate_refs" ]; then
    printf '%s\\n' "$ledgergate_refs" | {call}
    exec <<LEDGERGATE_REFS
$ledgergate_refs
LEDGERGATE_REFS
  fi
"""


def _brought_up_to_date(script: str, stage: str) -> str:
    """Released lines call the program without asking whether it is there. If the user edited them, the edit stays."""
    lines = marked.inside(script)
    if calls.HAS_ALIAS in lines or not calls_us(lines):
        return script
    is_as_released = lines.split() == _call(stage).split()
    return marked.refilled(script, calls.if_installed(_call(stage) if is_as_released else lines, stage))


def committed_scripts(repo: Repository) -> list[str]:
    """Those with our lines. In a new clone, nothing in git's config leads to them yet."""
    paths = (os.path.join(repo.root, path) for path in hook_files.tracked(repo, scripts.HOOKS))
    return [path for path in paths if not os.path.islink(path) and calls_us(marked.inside(scripts.read(path)))]


def bring_up_to_date(journal: Journal) -> None:
    for path in committed_scripts(journal.repo):
        journal.edit(path, functools.partial(_brought_up_to_date, stage=os.path.basename(path)))


def _with_our_lines(script: str, stage: str) -> str:
    """At the top, since the user's lines may end in `exit` or `exec`. Husky 8 decides first whether to run at all."""
    if calls_us(marked.inside(script)):
        return _brought_up_to_date(script, stage)
    script = marked.strip(script) or "#!/bin/sh\n"
    lines = text.split_lines(script)
    after = max(
        (n for n, line in enumerate(lines[:10], 1) if "_/husky.sh" in line or (n == 1 and line.startswith("#!"))),
        default=0,
    )
    return text.insert_lines(script, after, marked.block(calls.if_installed(_call(stage), stage)))


def install_inside(journal: Journal, folder: str) -> None:
    """The folder is the repository's, and may be committed."""
    for stage in scripts.HOOKS:
        path = user_script(folder, stage)
        script = scripts.read(path)
        is_shell = re.match(_SHELL, script) or (not script.startswith("#!") and "\0" not in script)
        runs_now = is_husky(folder) or os.access(path, os.X_OK) or marked.BEGIN in script
        # Behind a link there is often one script for every hook.
        if os.path.lexists(path) and (os.path.islink(path) or not (is_shell and runs_now)):
            scripts.keep(journal, path, stage)
            call = f'"$(dirname "$0")/../{scripts.KEPT}/{stage}"'
            journal.write(path, scripts.forwarder(call), executable=True)
        needs_bit = not (is_husky(folder) and os.path.exists(path))
        journal.edit(path, functools.partial(_with_our_lines, stage=stage), needs_bit)


def override_folder(repo: Repository) -> str:
    return os.path.join(repo.common_dir, "ledgergate", "hooks")


def install_over(journal: Journal, shared: str) -> None:
    """A folder that other repositories use too is left alone. This one gets its own, which forwards to it."""
    folder = override_folder(journal.repo)
    for stage in scripts.HOOKS:
        script = scripts.shim(stage, shlex.quote(os.path.join(shared, stage)))
        journal.write(os.path.join(folder, stage), script, executable=True)
    present = os.listdir(shared) if os.path.isdir(shared) else []
    for name in {*_GIT_HOOKS.split(), *(name for name in present if re.fullmatch(r"[a-z0-9-]+", name))} - {
        *scripts.HOOKS
    }:
        script = scripts.forwarder(shlex.quote(os.path.join(shared, name)))
        journal.write(os.path.join(folder, name), script, executable=True)
    journal.write(os.path.join(folder, ".forwards-to"), os.fsencode(shared))
    journal.configure("core.hooksPath", folder)
