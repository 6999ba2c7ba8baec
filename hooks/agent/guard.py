"""Commands that skip the hooks, or are the user's to run. The guard stops habits, not a determined adversary."""

import os
import re

from ...repo import probe, seen
from .commands import EXPORTS, OTHER_SHELLS, ProgramCall

_RUNS_HOOKS = {"commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert"}
_LONG_VALUES = (
    "--message --file --author --date --template --reuse-message --reedit-message --fixup --squash --cleanup --trailer "
    "--pathspec-from-file --push-option --repo --receive-pack --strategy --strategy-option --onto --exec"
)
_SETTINGS = ("core.hookspath", "alias.ledgergate")
_MANAGERS = ("pre-commit", "pre_commit", "prek", "lefthook", "husky")
_HOOK_FILE = r"(?:^|/)(?:\.git/hooks|\.husky(?:/_)?)(?:/(?:\*|h|(?:pre-commit|commit-msg|pre-push)(?:\.legacy|\*)?)?)?$"
_WORDS = (
    *(
        "--no-verify",
        "commit -n",
        *_SETTINGS,
        ".git/hooks",
        ".husky/",
        "env:husky",
        "husky=0",
        "env:lefthook",
        "lefthook=0",
    ),
    *("skip_simple_git_hooks", "ledgergate-sync", "ledgergate-commit", "ledgergate-push"),
)


def objection(calls: list[ProgramCall], start: str) -> str | None:
    """Return why a script that begins in the folder `start` must not run, or None."""
    is_chain = True  # Only where `&&` joins the commands is it sure that each `cd` has run.
    for call in calls:
        is_folder_sure = is_chain or call.folder == start
        is_chain = is_chain and call.end == "&&"
        for word in (*call.written, *_disabled_files(call)):
            path = call.path(word).replace(os.sep, "/")
            if re.search(_HOOK_FILE, path.lower()) and not (is_folder_sure and _is_elsewhere(os.path.dirname(path))):
                return f"changing {word} disables the hooks"
        if reason := _of_call(call):
            outlasts = call.program in EXPORTS or {"--global", "--system"}.intersection(call.arguments)
            if outlasts or not (is_folder_sure and _is_elsewhere(call.path(call.git_dir))):
                return reason
    return None


def objection_by_words(script: str) -> str | None:
    """Return why a script for PowerShell or cmd must not run. It is not parsed, so a quoted word counts too."""
    plain = script.lower().replace("\\", "/")
    word = next((word for word in _WORDS if word in plain), None)
    return word and f"`{word}` in a command for PowerShell or cmd may skip the hooks"


def _is_elsewhere(folder: str) -> bool:
    """Whether a folder exists, and is in a repository that has nothing to do with ledgergate."""
    worktree = seen.worktree_of(folder) if os.path.isdir(folder) else None
    if not worktree:
        return False
    signs = [os.path.join(worktree.root, sign) for sign in probe.SIGNS]
    return not any(map(os.path.exists, [*signs, os.path.join(worktree.common_dir, "ledgergate", "install.json")]))


def _of_call(call: ProgramCall) -> str | None:
    program, (action, *rest) = call.program, call.arguments or [""]
    if program in OTHER_SHELLS:
        return objection_by_words(" ".join([*call.arguments, *call.input]))
    if program in EXPORTS:  # A harness may keep its shell. A bare name exports its earlier value.
        pairs = (word.partition("=") for word in call.arguments)
        return _by_variables({name: value or call.variables.get(name, "") for name, _, value in pairs})
    if (program, action) == ("ledgergate", "git") and rest:
        program, (action, *rest) = "git", rest
    if program == "git" and action == "config":
        return _by_config(rest)
    if program == "git" and action in _RUNS_HOOKS:
        if keys := [key for key in call.settings if key in _SETTINGS]:
            return f"`-c {keys[0]}` points git away from its hooks"
        return _by_variables(call.variables) or _by_option(action, rest)
    if program in (*_MANAGERS, "ledgergate") and action == "uninstall" and not {"-h", "--help"}.intersection(rest):
        return f"`{program} uninstall` removes the hooks"
    if program in _MANAGERS[:3] and action == "install" and {"-f", "--overwrite", "--force"}.intersection(rest):
        return f"`{program} install -f` deletes the hook that sees every ref of a push"
    return None


def _by_variables(variables: dict[str, str]) -> str | None:
    for name, value in variables.items():
        if name in ("SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE") and "ledgergate" in value:
            return f"{name}={value} skips the hooks"
        if name in ("HUSKY", "LEFTHOOK") and value.lower() in ("0", "false"):
            return f"{name}={value} turns the hooks off"
        if name in ("HUSKY_SKIP_HOOKS", "SKIP_SIMPLE_GIT_HOOKS") and value == "1":
            return f"{name}={value} turns the hooks off"
        if name.startswith("GIT_CONFIG_") and any(setting in value.lower() for setting in _SETTINGS):
            return f"{name} points git away from its hooks"
    return None


def _by_option(subcommand: str, arguments: list[str]) -> str | None:
    words = iter(arguments)
    for word in words:
        if word == "--":
            break
        if word in _LONG_VALUES.split():
            next(words, None)
        elif len(word) >= len("--no-v") and "--no-verify".startswith(word):
            return f"`git {subcommand} {word}` skips the hooks"
        elif re.match(r"-[a-zA-Z]", word):
            # In a cluster such as `-anm`, all after a letter that takes a value is that value.
            takes_value = {"commit": "mFCct", "push": "o"}.get(subcommand, "mFsX")
            flags, value = re.split(f"(?<=[{takes_value}Su])|$", word[1:], maxsplit=1)
            if "n" in flags and subcommand in ("commit", "am"):
                return f"`-n` in `git {subcommand}` skips the hooks"
            if flags[-1] in takes_value and not value:
                next(words, None)
    return None


def _by_config(arguments: list[str]) -> str | None:
    lowered = [word.lower() for word in arguments]
    at = next((at for at, word in enumerate(lowered) if word in _SETTINGS), None)
    if at is None or any(word.startswith("--get") or word == "get" for word in lowered[:at]):
        return None
    has_value = any(not word.startswith("-") for word in lowered[at + 1 :])
    is_unset = any("unset" in word for word in lowered)
    return f"changing {arguments[at]} turns the hooks off" if has_value or is_unset else None


def _disabled_files(call: ProgramCall) -> list[str]:
    """Return the words that name a file which a program changes, or makes unfit to run."""
    if call.program == "chmod":
        takes_x = any(re.fullmatch(r"[ugoa]*-[rw]*x\w*|0?[0246][0-7]{2}", word) for word in call.arguments)
        return call.arguments if takes_x else []
    operands = [word for word in call.arguments if not word.startswith("-")]
    if call.program in ("sed", "perl"):
        is_in_place = any(re.match(r"-[0a-zE]*i|--in-place", word) for word in call.arguments)
        return operands[1:] if is_in_place else []  # The first is the script.
    if call.program in ("cp", "ln"):
        return operands[-1:]
    return operands if call.program in ("mv", "rm", "tee", "truncate", "unlink") else []


def for_the_user(call: ProgramCall) -> str | None:
    """Return what a ledgergate command does, if that is to clear a gate on somebody's word."""
    if {"-h", "--help"}.intersection(call.arguments):
        return None
    action = seen.action_of(call.arguments)
    if action == "ledgergate waive":
        return "`waive` sets a rule aside"
    # `--b` is the shortest way to write the option.
    if action == "ledgergate review ship" and any(word.partition("=")[0] in ("--by", "--b") for word in call.arguments):
        return "`review ship --by` says that a person has reviewed the work"
    return None
