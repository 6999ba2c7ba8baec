"""Every simple command that a script would run, followed through wrappers and into inner scripts."""

import binascii
import os
import re
from collections.abc import Iterator

from . import powershell, shell

_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{", "}"}
_BLOCKS = {"if", "while", "until", "for", "case"}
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
_POSIX_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish"}
# Options of PowerShell itself that take a value, as they may be abbreviated.
_POWERSHELL_VALUES = r"-(?:ex\w*|ep|w\w*|o\w*|inp\w*|if|config\w*|settings\w*|v|version)"
_CMD_TOKEN = r'(?P<end>[&|()\n])|\d?>&\d|(?P<redirect>\d?>>?|<)|(?P<word>(?:"[^"\n]*"?|\^.|[^\s"&|()<>])+)'
_GIT_VALUES = ("-C", "--git-dir", "--work-tree", "--namespace")
_DEPTH = 10
EXPORTS = ("export", "declare", "typeset", "set")


class Call:
    """One simple command. PowerShell's `$env:NAME = value` is given as its equal, `set-item env:NAME value`."""

    def __init__(self, words: list[str], variables: dict[str, str], command: shell.Command, folder: str):
        self.program = _program(words[0]) if words else ""  # in lower case, without folder or `.exe`
        self.arguments = words[1:]
        self.variables = variables  # those that the script has set for this command
        self.written = command.written  # targets of redirections
        self.input = command.input  # here-documents, and the words of a command piped into it
        self.end, self.is_in_block = command.end, bool(_BLOCKS.intersection(command.words[:1]))
        self.folder = folder  # where it runs, as the script's `cd`s lead there from its start

    def expanded(self, path: str) -> str:
        """With `~` and the script's own variables. What only running it would tell keeps its `$`."""
        known = {"HOME": "~", **self.variables, "PWD": "."}
        return os.path.expanduser(re.sub(r"\$\{?(\w+)\}?", lambda found: known.get(found[1], found[0]), path))


def every(
    script: str, is_powershell: bool = False, *, depth: int = 0, inherited: dict[str, str] | None = None
) -> Iterator[Call]:
    """In the order in which they start: a shell comes before the commands that it is given to run."""
    yield from _walk((powershell.split if is_powershell else shell.split)(script), dict(inherited or {}), depth, "")


def _walk(commands: list[shell.Command], assigned: dict[str, str], depth: int, start: str) -> Iterator[Call]:
    """`assigned` holds the variables of the shell that runs the commands, and changes as they run."""
    if depth >= _DEPTH:
        return
    folders: dict[tuple[int, ...], str] = {(): start}  # A `cd` ends with its subshell.
    for command in commands:
        around = (command.subshell[:length] for length in range(len(command.subshell), -1, -1))
        variables, folder = dict(assigned), next(folders[subshell] for subshell in around if subshell in folders)
        words = _unwrap(command.words, variables)
        if not words:
            assigned.update(variables)
        elif words[0].lower().startswith("$env:") and "=" in (assignment := "".join(words)):
            name, _, value = assignment[1:].partition("=")
            words = ["set-item", name, value]
        call = Call(words, variables, command, folder)
        if words or call.written:
            yield call
        _assign(call, assigned)
        folders[command.subshell] = _folder_after(call)
        is_same_shell = call.program in ("iex", "invoke-expression")
        yield from _walk(_inner_commands(call), assigned if is_same_shell else dict(variables), depth + 1, folder)


def _folder_after(call: Call) -> str:
    if call.program in ("popd", "pop-location") or (call.program == "cd" and call.arguments == ["-"]):
        return os.sep + shell.UNKNOWN
    if call.program in ("cd", "pushd", "set-location", "push-location"):
        return os.path.join(call.folder, call.expanded(call.arguments[-1] if call.arguments else "~"))
    return call.folder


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


def _assign(call: Call, assigned: dict[str, str]) -> None:
    """Records what the command does to the variables of its shell."""
    changes = powershell_variables(call)
    if call.program in EXPORTS:
        changes = {name: value for name, equals, value in (word.partition("=") for word in call.arguments) if equals}
    elif call.program == "unset":
        changes = dict.fromkeys(call.arguments, "")
    for name, value in changes.items():
        if value:
            assigned[name] = value
        else:
            assigned.pop(name, None)


def powershell_variables(call: Call) -> dict[str, str]:
    """The environment variables that a PowerShell command sets, or clears to "". Windows ignores a name's case."""
    cmdlet = powershell.ALIASES.get(call.program, call.program)
    if re.fullmatch(r"\[(?:system\.)?environment\]::setenvironmentvariable", cmdlet) and call.arguments:
        return {call.arguments[0].upper(): "".join(call.arguments[1:2])}
    if cmdlet in ("set-item", "new-item", "set-content"):
        bound = powershell.parameters(call.arguments, "path", "value")
        paths = ["".join(bound.get("path", []) + bound.get("name", []))]
    elif cmdlet in ("remove-item", "clear-item"):
        bound = powershell.parameters(call.arguments, "path")
        paths = bound.get("path", [])
    else:
        return {}
    names = (path[len("env:") :].lstrip("/\\").upper() for path in paths if path.lower().startswith("env:"))
    return dict.fromkeys(names, " ".join(bound.get("value", [])))


def _inner_commands(call: Call) -> list[shell.Command]:
    """What a shell or its like is given to run, read in that one's language."""
    name, arguments = powershell.ALIASES.get(call.program, call.program), call.arguments
    if name == "ledgergate" and "--" in arguments:  # `verify` runs the rest.
        return [shell.Command(arguments[arguments.index("--") + 1 :])]
    if name == "find" and "-exec" in arguments:
        return [shell.Command(arguments[arguments.index("-exec") + 1 :])]
    if name == "eval":
        return shell.split(" ".join(arguments))
    if name in _POSIX_SHELLS:
        return [command for script in _posix_scripts(call) for command in shell.split(script)]
    if name in ("pwsh", "powershell"):
        return powershell.split(_powershell_script(call))
    if name == "invoke-expression":
        return powershell.split("\n".join(powershell.parameters(arguments, "command").get("command", call.input)))
    if name == "start-process":
        bound = powershell.parameters(arguments, "path", "argumentlist")
        # It joins the list with spaces and quotes nothing, so the program splits the line anew.
        words = powershell.windows_words(" ".join(bound.get("argumentlist", [])))
        return [shell.Command([*bound.get("path", []), *words])]
    return _split_cmd(_cmd_script(call)) if name == "cmd" else []


def _posix_scripts(call: Call) -> list[str]:
    """The one word after `-c`, as the others are that script's arguments. Else the shell's input."""
    flag = next((n for n, word in enumerate(call.arguments) if re.fullmatch(r"(?i)-[a-z]*c|-command", word)), None)
    return call.input if flag is None else [word for word in call.arguments[flag + 1 :] if word != "--"][:1]


def _powershell_script(call: Call) -> str:
    words = iter(call.arguments)
    for word in words:
        option = re.sub(r"^(?:--|/)", "-", word.lower())
        if not option.startswith("-"):
            # Windows PowerShell takes the rest as a command, and pwsh takes it as a file.
            return " ".join([word, *words]) if call.program == "powershell" else ""
        if option == "-":
            break
        if "-command".startswith(option) or option in ("-cwa", "-commandwithargs"):
            if (script := " ".join(words)) != "-":
                return script
        elif "-encodedcommand".startswith(option) or option == "-ec":
            try:
                return binascii.a2b_base64(next(words, "")).decode("utf-16-le")
            except ValueError:
                return ""
        elif "-file".startswith(option):
            if next(words, "") != "-":
                return ""
        elif re.fullmatch(_POWERSHELL_VALUES, option):
            next(words, None)
    return "\n".join(call.input)


def _cmd_script(call: Call) -> str:
    """The words after `/c`, which Git Bash spells `//c`. Else the input."""
    flag = next((n for n, word in enumerate(call.arguments) if re.fullmatch(r"(?i)//?[ck]", word)), None)
    if flag is None:
        return "\n".join(call.input)
    words = call.arguments[flag + 1 :]
    return words[0] if len(words) == 1 else " ".join(f'"{word}"' if " " in word else word for word in words)


def _split_cmd(script: str) -> list[shell.Command]:
    """cmd.exe groups with double quotes only, and escapes with `^`."""
    commands, redirect = [shell.Command()], ""
    for token in re.finditer(_CMD_TOKEN, script):
        if token["end"]:
            commands.append(shell.Command())
        elif token["word"] and redirect != "<":
            word = re.sub(r'"([^"]*)"?|\^(.)', r"\1\2", token["word"])
            (commands[-1].written if redirect else commands[-1].words).append(word)
        redirect = token["redirect"] or ""
    return commands


def split_git(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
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
