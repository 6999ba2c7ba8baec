"""Whether a shell command would skip or disable the hooks. It stops habits, not a determined adversary."""

import re
from collections.abc import Iterable

from ledgergate.hooks.agent import shell

_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{", "}", "&"}
# Programs that run the rest of the line, and their options that take a value.
_WRAPPERS = {
    "env": ("-u", "-C", "--unset", "--chdir"),
    "sudo": ("-u", "-g", "-C", "-D"),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
    "xargs": ("-I", "-n", "-P", "-L", "-d"),
    **dict.fromkeys(("command", "builtin", "exec", "time", "nohup", "stdbuf", "npx", "uvx", "cross-env"), ()),
}
_RUNNERS = {"uv", "poetry", "pipenv", "pipx", "pdm", "hatch", "pnpm", "npm", "bundle"}
_WINDOWS_SHELLS = {"pwsh", "powershell", "cmd"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", *_WINDOWS_SHELLS}
_RUNS_HOOKS = {"commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert"}
_GIT_VALUES = ("-C", "--git-dir", "--work-tree", "--namespace")
_LONG_VALUES = (
    "--message --file --author --date --template --reuse-message --reedit-message --fixup --squash --cleanup --trailer "
    "--pathspec-from-file --push-option --repo --receive-pack --strategy --strategy-option --onto"
)
_SETTINGS = ("core.hookspath", "alias.ledgergate")
_HOOK_FILE = r"(?:^|/)(?:\.git/hooks|\.husky(?:/_)?)(?:/(?:\*|h|(?:pre-commit|commit-msg|pre-push)(?:\.legacy|\*)?)?)?$"


def _first(reasons: Iterable[str | None]) -> str | None:
    return next(filter(None, reasons), None)


def _switch(name: str, value: str) -> str | None:
    if name in ("SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE") and "ledgergate" in value:
        return f"{name}={value} skips the hooks"
    if (name in ("HUSKY", "LEFTHOOK") and value.lower() in ("0", "false")) or (
        name == "HUSKY_SKIP_HOOKS" and value == "1"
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


def _split_git(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """The settings given to git itself, by lower-case key, and the words from its subcommand on."""
    settings, words = {}, iter(arguments)
    for word in words:
        if word in _GIT_VALUES:
            next(words, None)
        elif word == "-c" or word.startswith("--config-env"):
            key, _, value = (word.partition("=")[2] or next(words, "")).partition("=")
            settings[key.lower()] = value
        elif not word.startswith("-"):
            return settings, [word, *words]
    return settings, []


def _git(arguments: list[str], variables: dict[str, str], depth: int) -> str | None:
    """The objection to a git command, after expanding an alias that its own line defines."""
    settings, words = _split_git(arguments)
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
        return _other_program(subcommand, rest)
    if subcommand not in _RUNS_HOOKS:
        return None
    return _skips_by_setting(settings, variables) or _skips_by_option(subcommand, rest, depth)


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
    is_disabling = name in ("rm", "unlink", "mv", "truncate", "tee", "remove-item", "del")
    is_disabling |= name == "chmod" and any(
        re.fullmatch(r"[ugoa]*-[rw]*x\w*|0?[0246][0-7]{2}", word) for word in arguments
    )
    targets = arguments if is_disabling else arguments[-1:] if name in ("cp", "ln") else []
    if name == "sed" and any(word.startswith(("-i", "--in-place")) for word in arguments):
        targets = arguments
    return _overwrites(targets)


def _overwrites(paths: list[str]) -> str | None:
    hit = next((path for path in paths if re.search(_HOOK_FILE, path)), None)
    return f"changing {hit} disables the hooks" if hit else None


def _program(word: str) -> str:
    return re.split(r"[/\\]", word)[-1].lower().removesuffix(".exe")


def _unwrap(words: list[str], variables: dict[str, str]) -> list[str]:
    """The command itself, with the assignments before it moved into `variables`."""
    options: tuple[str, ...] | None = None
    at = 0
    while at < len(words):
        word, name = words[at], _program(words[at])
        if assignment := re.match(r"(?s)(\w+)=(.*)", word):
            variables[assignment[1]] = assignment[2]
        elif name in _WRAPPERS:
            options = _WRAPPERS[name]
        elif (name in _RUNNERS and words[at + 1 : at + 2] in (["run"], ["exec"])) or (
            name.startswith("python") and words[at + 1 : at + 2] == ["-m"]
        ):
            at, options = at + 1, ()
        elif options is not None and re.match(r"-|\d", word):
            if word in options:
                at += 1
        elif word not in _KEYWORDS:
            break
        at += 1
    return words[at:]


def _exports_switch(stated: list[str], assigned: dict[str, str]) -> str | None:
    """An export outlives its command, in a harness that keeps its shell. A bare name exports its earlier value."""
    pairs = (word.partition("=") for word in stated)
    return _first(_switch(key, value if equals else assigned.get(key, "")) for key, equals, value in pairs)


def _inner_scripts(name: str, arguments: list[str], piped: list[str]) -> list[str]:
    """What a shell or `eval` is given to run: its arguments after `-c`, else its input."""
    flag = next((n for n, word in enumerate(arguments) if re.fullmatch(r"(?i)-[a-z]*c|-command|/c", word)), None)
    if flag is None:
        return [" ".join(arguments)] if name == "eval" else piped
    rest = arguments[flag + 1 :]
    if name == "eval" or name in _WINDOWS_SHELLS:
        return [" ".join(rest)]
    # A POSIX shell takes one word as the script, and the others as its arguments.
    return [word for word in rest if word != "--"][:1]


def _command_objection(
    words: list[str], piped: list[str], assigned: dict[str, str], variables: dict[str, str], depth: int
) -> str | None:
    """The objection to one unwrapped command. `variables` adds its own assignments to the script's, `assigned`."""
    name, arguments = _program(words[0]), words[1:]
    if name.startswith("$env:"):
        return _exports_switch(["".join(words)[len("$env:") :]], assigned)
    if name in ("export", "declare", "typeset", "set"):
        return _exports_switch(arguments, assigned)
    if name == "git":
        return _git(arguments, variables, depth)
    if name in _SHELLS or name == "eval":
        return _first(objection(script, depth + 1, variables) for script in _inner_scripts(name, arguments, piped))
    return _other_program(name, arguments)


def objection(script: str, depth: int = 0, inherited: dict[str, str] | None = None) -> str | None:
    """Why the script must not run, or None."""
    if depth >= 10:
        return None
    assigned = dict(inherited or {})
    for command in shell.split(script):
        if reason := _overwrites(command.written):
            return reason
        variables = dict(assigned)
        words = _unwrap(command.words, variables)
        if not words:
            assigned = variables
        elif _program(words[0]) == "unset":
            assigned = {key: value for key, value in assigned.items() if key not in words[1:]}
        elif reason := _command_objection(words, command.input, assigned, variables, depth):
            return reason
    return None
