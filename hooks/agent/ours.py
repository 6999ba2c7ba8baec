"""ledgergate's own commands, where they stand in a shell command."""

from ...repo import seen
from . import commands
from .commands import Call


def arguments(call: Call) -> list[str]:
    """Empty for any other program, and for a call that only asks for help."""
    words = [call.program.removeprefix("git-"), *call.arguments]
    if call.program == "git":
        words = commands.split_git(call.arguments)[1]
    own = words[1 : words.index("--") if "--" in words else None]
    return words[1:] if words[:1] == ["ledgergate"] and not {"-h", "--help"} & set(own) else []


def for_the_user(words: list[str]) -> str | None:
    """What the command does, if that is to clear a gate on somebody's word."""
    action = seen.action_of(words)
    if action == "waive":
        return "`waive` sets a rule aside"
    # `--b` is the shortest way to write the option.
    if action == "review ship" and any(word.partition("=")[0] in ("--by", "--b") for word in words):
        return "`review ship --by` says that a person has reviewed the work"
    return None
