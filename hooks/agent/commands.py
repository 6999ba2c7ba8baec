"""The simple commands that a script would run, followed through wrappers and into inner scripts."""

import os
import re

from . import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

EXPORTS = ("export", "declare", "typeset", "set")
OTHER_SHELLS = ("pwsh", "powershell", "cmd")
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", *OTHER_SHELLS}
_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{", "}"}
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
_GIT_OPTIONS = ("-C", "-c", "--config-env", "--git-dir", "--work-tree", "--namespace")  # those that take a value
_SCRIPT_OPTION = r"(?i)-[a-z]*c|-command|/+c"
_DEPTH = 10


class ProgramCall:
    """One simple command. Git's own options are taken apart, so its `arguments` begin with the subcommand."""

    def __init__(self, words: list[str], variables: dict[str, str], command: shell.SimpleCommand, folder: str):
        self.program = _program(words[0]) if words else ""  # in lower case, without folder or `.exe`
        self.arguments = words[1:]
        self.variables = variables  # those that the script has set for this command
        self.written, self.input, self.end = command.written, command.input, command.end
        self.folder = folder  # where it runs, from the folder in which the script starts
        self.is_run_by_ledgergate = False  # as what follows `ledgergate verify --` is
        self.git_dir = variables.get("GIT_DIR", "")
        self.settings: list[str] = []  # the keys of `git -c`, in lower case
        if self.program == "git":
            self._take_git_options()

    def _take_git_options(self) -> None:
        while self.arguments and self.arguments[0].startswith("-"):
            option, _, value = self.arguments.pop(0).partition("=")
            if option in _GIT_OPTIONS and not value and self.arguments:
                value = self.arguments.pop(0)
            if option == "-C":
                self.folder = self.path(value)
            elif option == "--git-dir":
                self.git_dir = value
            elif option in ("-c", "--config-env"):
                self.settings.append(value.partition("=")[0].lower())
        if self.arguments[:1] == ["ledgergate"]:
            self.program = self.arguments.pop(0)

    def path(self, word: str) -> str:
        """Return the path that a word names, from where the script starts. What only running it tells keeps its `$`."""
        known = {**os.environ, **self.variables, "PWD": "."}
        expanded = re.sub(r"\$\{?(\w+)\}?", lambda found: known.get(found[1], found[0]), word)
        return os.path.join(self.folder, os.path.expanduser(expanded))

    @property
    def is_shell_with_script(self) -> bool:
        return self.program in _SHELLS and any(re.fullmatch(_SCRIPT_OPTION, word) for word in self.arguments[:1])


def every(script: str, folder: str = "", variables: dict[str, str] | None = None) -> list[ProgramCall]:
    """Return the calls of a script in the order in which they start. A shell comes before those that it is given."""
    return list(_walk(shell.split(script), dict(variables or {}), folder, 0))


def _walk(
    commands: list[shell.SimpleCommand], assigned: dict[str, str], start: str, depth: int
) -> "Iterator[ProgramCall]":
    """Yield each command's call, and those inside it. `assigned`, the shell's variables, changes as they run."""
    if depth >= _DEPTH:
        return
    folders: dict[tuple[int, ...], str] = {(): start}  # A `cd` ends with its subshell.
    for command in commands:
        around = (command.subshell[:length] for length in range(len(command.subshell), -1, -1))
        folder = next(folders[subshell] for subshell in around if subshell in folders)
        variables = dict(assigned)
        call = ProgramCall(_unwrap(command.words, variables), variables, command, folder)
        yield call
        if not call.program:
            assigned.update(variables)
        elif call.program in EXPORTS:
            assigned.update(word.partition("=")[::2] for word in call.arguments if "=" in word)
        elif call.program == "unset":
            assigned.update(dict.fromkeys(call.arguments, ""))
        elif call.program == "popd" or (call.program, call.arguments) == ("cd", ["-"]):
            folders[command.subshell] = os.sep + shell.UNKNOWN
        elif call.program in ("cd", "pushd"):
            folders[command.subshell] = call.path(call.arguments[-1] if call.arguments else "~")
        for inner in _walk(_inner_commands(call), dict(variables), call.folder, depth + 1):
            inner.is_run_by_ledgergate |= call.program == "ledgergate"
            yield inner


def _program(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    return "ledgergate" if name == "git-ledgergate" else name


def _unwrap(words: list[str], variables: dict[str, str]) -> list[str]:
    """Return the command without its wrappers, and move the assignments before it into `variables`."""
    options: tuple[str, ...] | None = None
    at = 0
    while at < len(words):
        word, name, following = words[at], _program(words[at]), "".join(words[at + 1 : at + 2])
        variable, equals, value = word.partition("=")
        if equals and variable.isidentifier():
            variables[variable] = value
        elif name in _WRAPPERS:
            options = _WRAPPERS[name]
        elif (name in _RUNNERS and following in ("run", "exec")) or (name.startswith("python") and following == "-m"):
            at, options = at + 1, ()
        elif options is not None and re.match(r"-|\d", word):
            if word in options:
                at += 1
        elif word not in _KEYWORDS:
            break
        at += 1
    return words[at:]


def _inner_commands(call: ProgramCall) -> list[shell.SimpleCommand]:
    """Return the commands that a shell, or a program such as `find -exec`, is given to run."""
    if call.program == "eval":
        return shell.split(" ".join(call.arguments))
    for at, word in enumerate(call.arguments):
        rest = call.arguments[at + 1 :]
        if (call.program, word) in (("ledgergate", "--"), ("find", "-exec")):
            return [shell.SimpleCommand(rest)]
        is_rebase_step = word in ("-x", "--exec") and call.arguments[0] == "rebase"
        if is_rebase_step or (call.program in _SHELLS and re.fullmatch(_SCRIPT_OPTION, word)):
            return shell.split(next((script for script in rest if script != "--"), ""))
    return shell.split("\n".join(call.input)) if call.program in _SHELLS else []
