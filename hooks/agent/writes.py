"""The files that a shell command plainly changes. What a script or a generator writes can't be told from its line."""

import re

from .commands import Call

_CHANGE_THEIR_ARGUMENTS = {"tee", "mv", "rm", "touch"}
_CMDLETS = {"set-content", "add-content", "out-file", "new-item", "remove-item", "move-item"}
_INTERPRETERS = ("python", "node", "ruby", "perl")
_PATCHED = r"(?m)^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b/)(.+?)\s*$"
# A script's ways to write a file. The group is the path: in quotes, or a variable.
_PATH = r"""(['"][^'"\n]+['"]|\w+)"""
_WRITES = (
    rf"""{_PATH}\)?\.write_(?:text|bytes)\(""",
    rf"""open\({_PATH},\s*(?:mode=)?['"][wa]""",
    rf"(?:(?:write|append)File(?:Sync)?|File\.write)\({_PATH}",
)


def in_patch(patch: str) -> list[str]:
    """In git's format, or in that of the `apply_patch` tool."""
    return re.findall(_PATCHED, patch)


def of(call: Call) -> list[str]:
    """With some words that are no paths. They match no file of the work, and so do no harm."""
    return [*call.written, *_by_program(call)]


def edits_in_place(call: Call) -> bool:
    return call.program in ("sed", "perl") and any(re.match(r"-[0a-zE]*i|--in-place", word) for word in call.arguments)


def _by_program(call: Call) -> list[str]:
    program, arguments, given = call.program, call.arguments, call.input
    operands = [word for word in arguments if not word.startswith("-")]
    if program == "git" and operands[:1] in (["mv"], ["rm"], ["apply"]) and "--cached" not in arguments:
        program, operands = operands[0], operands[1:]
    if edits_in_place(call) or program in _CHANGE_THEIR_ARGUMENTS or program in _CMDLETS:
        return operands
    if program in ("cp", "copy-item"):
        return operands[-1:]
    if program in ("apply", "apply_patch", "patch"):
        return in_patch("\n".join([*operands, *given]))
    return _in_script("\n".join([*operands, *given])) if program.startswith(_INTERPRETERS) else []


def _in_script(script: str) -> list[str]:
    targets = {target for way in _WRITES for target in re.findall(rf"(?<!\w){way}", script)}
    assigned = re.findall(r"""\b(\w+)\s*=\s*(?:[\w.]*Path\()?['"]([^'"\n]+)""", script)
    quoted = [target[1:-1] for target in targets if not target[0].isalnum()]
    return [*quoted, *(path for variable, path in assigned if variable in targets)]
