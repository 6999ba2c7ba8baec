"""Whether a command makes a builder of the model that runs it. Every command does that is not listed here."""

import re

from .commands import ProgramCall

_READERS = {
    *("basename", "cat", "cmp", "cut", "diff", "dirname", "du", "echo", "find", "grep", "head", "jq", "ls", "nl"),
    *("printf", "pwd", "realpath", "rg", "sed", "sort", "stat", "tail", "tr", "uniq", "wc", "which"),
    *("", "[", "[[", "cd", "done", "fi", "for", "true"),  # the shell's own; an assignment has no program
    *("get-childitem", "get-content", "select-object", "select-string"),  # PowerShell's
}
_GIT_READERS = {"blame", "cat-file", "diff", "grep", "log", "ls-files", "ls-tree", "merge-base", "rev-list"}
_GIT_READERS |= {"rev-parse", "show", "status"}
_GIT_RECORDERS = {"add", "branch", "commit", "push", "switch"}
# The arguments with which a reader writes a file, or runs another program.
_WRITING = {
    "find": r"-(?:exec|ok|delete|fprint|fls)",
    "sed": r"-[a-zA-Z]*[iI]|--i",
    "sort": r"-[a-zA-Z]*o|--o",
    "uniq": r"[^-]",
}


def counts(call: ProgramCall) -> bool:
    if call.is_run_by_ledgergate:
        return False
    if any(path != "/dev/null" for path in call.written):
        return True
    if call.program == "git":
        has_output = any(word.partition("=")[0] == "--output" for word in call.arguments)
        return has_output or "".join(call.arguments[:1]) not in _GIT_READERS | _GIT_RECORDERS
    if call.program in _WRITING:
        return any(re.match(_WRITING[call.program], word) for word in call.arguments)
    # The commands of `sh -c SCRIPT` are calls of their own.
    return not (call.program in _READERS or call.program == "ledgergate" or call.is_shell_with_script)
