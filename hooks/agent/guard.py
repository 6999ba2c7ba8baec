"""Whether a shell command would skip or disable the hooks. It stops habits, not a determined adversary."""

import re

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
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"}
_RUNS_HOOKS = {"commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert"}
_GIT_VALUES = ("-C", "--git-dir", "--work-tree", "--namespace")
_LONG_VALUES = (
    "--message --file --author --date --template --reuse-message --reedit-message --fixup --squash --cleanup --trailer "
    "--pathspec-from-file --push-option --repo --receive-pack --strategy --strategy-option --onto"
)
_SETTINGS = ("core.hookspath", "alias.ledgergate")
_HOOK_FILE = r"(?:^|/)(?:\.git/hooks|\.husky(?:/_)?)(?:/(?:\*|h|(?:pre-commit|commit-msg|pre-push)(?:\.legacy|\*)?)?)?$"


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


def _git(arguments: list[str], variables: dict[str, str], depth: int) -> str | None:
    settings, words = {}, iter(arguments)
    for word in words:
        if word in _GIT_VALUES:
            next(words, None)
        elif word == "-c" or word.startswith("--config-env"):
            key, _, value = (word.partition("=")[2] or next(words, "")).partition("=")
            settings[key.lower()] = value
        elif not word.startswith("-"):
            break
    else:
        return None
    rest = list(words)
    if (alias := settings.get(f"alias.{word}")) and depth < 5:
        if alias.startswith("!"):
            return objection(" ".join([alias[1:], *rest]), depth + 1)
        return _git([*alias.split(), *rest], variables, depth + 1)
    if word == "config":
        return _changes_setting(rest)
    if word == "ledgergate":
        return _other_program(word, rest)
    if word not in _RUNS_HOOKS:
        return None
    if changed := next((key for key in _SETTINGS if key in settings), None):
        return f"`-c {changed}` points git away from its hooks"
    switches = (_switch(name, value) for name, value in variables.items())
    return next(filter(None, switches), None) or _skips_by_option(word, rest, depth)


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
            at += word in options
        elif word not in _KEYWORDS:
            break
        at += 1
    return words[at:]


def objection(script: str, depth: int = 0, inherited: dict[str, str] | None = None) -> str | None:
    """Why the script must not run, or None."""
    assigned = dict(inherited or {})
    for command in shell.split(script) if depth < 10 else ():
        variables = dict(assigned)
        words = _unwrap(command.words, variables)
        name, arguments = _program(words[0]) if words else "", words[1:]
        reason = _overwrites(command.written)
        if not words:
            assigned = variables
        elif name in ("export", "declare", "typeset", "set") or name.startswith("$env:"):
            # These outlive the command, in a harness that keeps its shell.
            stated = ["".join(words)[len("$env:") :]] if name.startswith("$env:") else arguments
            pairs = (word.partition("=") for word in stated)
            switches = (_switch(key, value if equals else assigned.get(key, "")) for key, equals, value in pairs)
            reason = reason or next(filter(None, switches), None)
        elif name == "unset":
            assigned = {key: value for key, value in assigned.items() if key not in arguments}
        elif name == "git":
            reason = reason or _git(arguments, variables, depth)
        elif name in _SHELLS or name == "eval":
            flag = next(
                (n for n, word in enumerate(arguments) if re.fullmatch(r"(?i)-[a-z]*c|-command|/c", word)), None
            )
            if name == "eval" or (flag is not None and name in ("pwsh", "powershell", "cmd")):
                inner = [" ".join(arguments[0 if flag is None else flag + 1 :])]
            else:
                inner = command.input if flag is None else [word for word in arguments[flag + 1 :] if word != "--"][:1]
            reason = reason or next(filter(None, (objection(text, depth + 1, variables) for text in inner)), None)
        else:
            reason = reason or _other_program(name, arguments)
        if reason:
            return reason
    return None
