"""Whether a shell command would skip or disable the hooks. It stops habits, not a determined adversary."""

import re
from collections.abc import Iterable

from . import commands, powershell
from .aim import Aim

_RUNS_HOOKS = {"commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert"}
_LONG_VALUES = (
    "--message --file --author --date --template --reuse-message --reedit-message --fixup --squash --cleanup --trailer "
    "--pathspec-from-file --push-option --repo --receive-pack --strategy --strategy-option --onto"
)
_SETTINGS = ("core.hookspath", "alias.ledgergate")
_HOOK_FILE = r"(?:^|/)(?:\.git/hooks|\.husky(?:/_)?)(?:/(?:\*|h|(?:pre-commit|commit-msg|pre-push)(?:\.legacy|\*)?)?)?$"
# Cmdlets that change files, and the parameters that their unnamed arguments fill.
_FILE_CMDLETS = {
    **dict.fromkeys(("remove-item", "clear-content", "new-item", "tee-object"), ("path",)),
    **dict.fromkeys(("move-item", "copy-item"), ("path", "destination")),
    **dict.fromkeys(("set-content", "add-content"), ("path", "value")),
    "rename-item": ("path", "newname"),
    "out-file": ("path", "encoding"),
}


def _first(reasons: Iterable[str | None]) -> str | None:
    return next(filter(None, reasons), None)


def _switch(name: str, value: str) -> str | None:
    if name in ("SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE") and "ledgergate" in value:
        return f"{name}={value} skips the hooks"
    if (name in ("HUSKY", "LEFTHOOK") and value.lower() in ("0", "false")) or (
        name in ("HUSKY_SKIP_HOOKS", "SKIP_SIMPLE_GIT_HOOKS") and value == "1"
    ):
        return f"{name}={value} turns the hooks off"
    if name.startswith("GIT_CONFIG_") and any(setting in value.lower() for setting in _SETTINGS):
        return f"{name} points git away from its hooks"
    return None


def _skips_by_option(subcommand: str, arguments: list[str], depth: int) -> str | None:
    found, words = None, iter(arguments)
    for word in words:
        if word == "--":
            break
        if word in _LONG_VALUES.split():
            next(words, None)
        elif subcommand == "rebase" and word in ("-x", "--exec"):
            found = found or objection(next(words, ""), depth + 1)
        elif len(word) >= len("--no-v") and "--no-verify".startswith(word):
            found = f"`git {subcommand} {word}` skips the hooks"
        elif word == "--verify":
            found = None
        elif re.match(r"-[a-zA-Z]", word):
            takes_value = {"commit": "mFCct", "push": "o"}.get(subcommand, "mFsX")
            flags, value = re.split(f"(?<=[{takes_value}Su])|$", word[1:], maxsplit=1)
            if "n" in flags and subcommand in ("commit", "am"):
                found = f"`-n` in `git {subcommand}` skips the hooks"
            if flags[-1] in takes_value and not value:
                next(words, None)
    return found


def _changes_setting(arguments: list[str]) -> str | None:
    lowered = [word.lower() for word in arguments]
    position = next((n for n, word in enumerate(lowered) if word in _SETTINGS), None)
    if position is None or any(word.startswith("--get") or word == "get" for word in lowered[:position]):
        return None
    is_write = any(not word.startswith("-") for word in lowered[position + 1 :]) or any(
        "unset" in word for word in lowered
    )
    return f"changing {arguments[position]} turns the hooks off" if is_write else None


def _git(arguments: list[str], variables: dict[str, str], depth: int) -> str | None:
    """The objection to a git command, after expanding an alias that its own line defines."""
    settings, words = commands.split_git(arguments)
    if not words:
        return None
    subcommand, *rest = words
    if (alias := settings.get(f"alias.{subcommand}")) and depth < 5:
        if alias.startswith("!"):
            return objection(" ".join([alias[1:], *rest]), depth + 1)
        return _git([*alias.split(), *rest], variables, depth + 1)
    if subcommand == "config":
        return _changes_setting(rest)
    if subcommand == "ledgergate":
        return _ours(rest, variables, depth)
    if subcommand not in _RUNS_HOOKS:
        return None
    return _skips_by_setting(settings, variables) or _skips_by_option(subcommand, rest, depth)


def _ours(arguments: list[str], variables: dict[str, str], depth: int) -> str | None:
    if arguments[:1] == ["git"]:
        return _git(arguments[1:], variables, depth)
    return _other_program("ledgergate", arguments)


def _skips_by_setting(settings: dict[str, str], variables: dict[str, str]) -> str | None:
    """Whether a `-c` setting or a variable keeps this one git command from running the hooks."""
    for key in _SETTINGS:
        if key in settings:
            return f"`-c {key}` points git away from its hooks"
    return _first(_switch(name, value) for name, value in variables.items())


def _other_program(name: str, arguments: list[str]) -> str | None:
    if {"-h", "--help"} & set(arguments):
        return None
    if name in ("pre-commit", "pre_commit", "prek", "lefthook", "husky", "ledgergate") and arguments[:1] == [
        "uninstall"
    ]:
        return f"`{name} uninstall` removes the hooks"
    if (
        name in ("pre-commit", "pre_commit", "prek")
        and arguments[:1] == ["install"]
        and {"-f", "--overwrite", "--force"} & set(arguments)
    ):
        return f"`{name} install -f` deletes the hook that sees every ref of a push"
    return None


def _changed_files(name: str, arguments: list[str], piped: list[str]) -> list[str]:
    """The paths that a program deletes, moves, overwrites or makes unfit to run."""
    if {"-h", "--help"} & set(arguments):
        return []
    if (cmdlet := powershell.ALIASES.get(name, name)) in _FILE_CMDLETS:
        return _changed_by_cmdlet(cmdlet, arguments, piped)
    if re.fullmatch(r"\[(?:system\.)?io\.(?:file|directory)\]::(?:delete|move|(?:write|append)all\w+)", name):
        return arguments[:1]
    is_disabling = name in ("unlink", "truncate")
    is_disabling |= name == "chmod" and any(
        re.fullmatch(r"[ugoa]*-[rw]*x\w*|0?[0246][0-7]{2}", word) for word in arguments
    )
    is_disabling |= name == "sed" and any(word.startswith(("-i", "--in-place")) for word in arguments)
    return arguments if is_disabling else arguments[-1:] if name == "ln" else []


def _changed_by_cmdlet(cmdlet: str, arguments: list[str], piped: list[str]) -> list[str]:
    """Also for rm, mv, cp and tee, which take their paths in the same order as the cmdlets that they stand for."""
    bound = powershell.parameters(arguments, *_FILE_CMDLETS[cmdlet])
    if "whatif" in bound or "directory" in "".join(bound.get("itemtype", [])).lower():
        return []
    if cmdlet == "copy-item":
        return bound.get("destination", [])[-1:]
    # Paths may come down a pipe, as from `Get-ChildItem PATH`. A second word there may narrow them to harmless ones.
    listed = [word for word in piped if not word.startswith("-")]
    is_listed = len(listed) == 1 and not cmdlet.startswith("tee")
    paths = bound.get("path", listed if is_listed else [])
    if children := bound.get("filter") or bound.get("name"):
        paths = [f"{path.rstrip('*')}/{children[0]}" for path in paths]
    return paths + bound.get("destination", [])


def _hook_files(call: commands.Call) -> list[str]:
    """Those that the command changes."""
    paths = (*call.written, *_changed_files(call.program, call.arguments, call.input))
    return [path for path in paths if re.search(_HOOK_FILE, re.sub(r"[/\\]+", "/", f"{call.folder}/{path}".lower()))]


def _exports_switch(stated: list[str], assigned: dict[str, str]) -> str | None:
    """An export outlives its command, in a harness that keeps its shell. A bare name exports its earlier value."""
    pairs = (word.partition("=") for word in stated)
    return _first(_switch(key, value if equals else assigned.get(key, "")) for key, equals, value in pairs)


def _call_objection(call: commands.Call, depth: int) -> str | None:
    if call.program in commands.EXPORTS:
        return _exports_switch(call.arguments, call.variables)
    if call.program == "git":
        return _git(call.arguments, call.variables, depth)
    if call.program == "ledgergate":
        return _ours(call.arguments, call.variables, depth)
    return _other_program(call.program, call.arguments)


def objection(
    script: str,
    depth: int = 0,
    inherited: dict[str, str] | None = None,
    *,
    is_powershell: bool = False,
    folder: str | None = None,
) -> str | None:
    """Why the script must not run, or None. Given the `folder` that it starts in, other repositories are let be."""
    # PowerShell cannot set a variable for one command, so a script may set a switch if it clears it again.
    left_set: dict[str, str] = {}
    aim = Aim(folder or "")
    for call in commands.every(script, is_powershell, depth=depth, inherited=inherited):
        aim.follow(call)
        if files := [path for path in _hook_files(call) if not (folder and aim.is_elsewhere(call, path))]:
            return f"changing {files[0]} disables the hooks"
        if (reason := _call_objection(call, depth)) and not (folder and aim.is_elsewhere(call)):
            return reason
        left_set |= commands.powershell_variables(call)
    return _first(_switch(name, value) for name, value in left_set.items())
