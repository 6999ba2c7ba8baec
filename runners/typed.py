"""Keeping a typed command to be run again, and whether a command can hide a failure."""

import itertools
import json
import os
import re
import shlex

from ..ledger import secrets
from ..repo import declared, files
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from . import masking

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
_ALWAYS_SUCCEED = ("true", ":", "echo", "printf")
_CHECK_NOTHING = (*_ALWAYS_SUCCEED, "cd", "set", "export", ".", "source", "[", "[[", "if", "for", "while", "fi", "done")
_KEYWORDS = ("then", "else", "do", "{", "(")


def masked(command: list[str]) -> str:
    return secrets.mask(shlex.join(masking.arguments(command)))


def keep(repo: Repository, session: str, gate: str, command: list[str]) -> None:
    """Store a command that has a secret in the git directory, if that can be written. The ledger has it masked."""
    if not repo.read_only and (shown := masked(command)) != shlex.join(command):
        files.write_atomic(_path(repo, _name(session, gate, shown)), json.dumps(command).encode(), mode=0o600)


def recall(repo: Repository, session: str, gate: str, shown: str) -> list[str]:
    """Return a command as it was typed, given the form that the ledger shows."""
    fix = f"ledgergate verify --gate {gate} -- COMMAND"
    try:
        if secrets.MASK not in shown:
            return shlex.split(shown)
        return list(map(str, json.loads(files.read_bytes(_path(repo, _name(session, gate, shown))) or b"")))
    except (ValueError, TypeError):
        message = f"the recorded command is masked or damaged, and this clone lacks it as typed: {shown}"
        raise LedgergateError(message, fix=fix) from None


def _name(session: str, gate: str, shown: str) -> str:
    return declared.fingerprint(f"{session}\0{gate}\0{shown}")


def _path(repo: Repository, name: str) -> str:
    return os.path.join(repo.common_dir, "ledgergate", "commands", name)


def hidden_failure(command: list[str]) -> str | None:
    """Return how a script for `sh -c` can exit 0 though a part of it fails, or None."""
    shell = next((at for at, word in enumerate(command) if os.path.basename(word) in _SHELLS), len(command))
    flag = next((at for at in range(shell + 1, len(command) - 1) if re.fullmatch(r"-\w*c\w*", command[at])), None)
    if flag is None:
        return None
    words = _words(command[flag + 1])
    # A shell that the script starts has none of its options.
    if inner := hidden_failure([word.strip("'\"") for word in words]):
        return inner
    if {"|", "|&"} & set(words) and "pipefail" not in (*command, *words):
        return "its pipeline gives only the last stage's status; put `set -o pipefail` first"
    options = [*command[shell + 1 : flag + 1], *(words[1:2] if words[:1] == ["set"] else ())]
    stops_at_failure = any(re.fullmatch(r"-\w*e\w*", option) for option in options)
    if any(word == "exit" and status != "0" for word, status in itertools.pairwise(words)):
        return None  # It looks after its own status.
    return _ending_that_hides(words, stops_at_failure) or _passed_over(words, stops_at_failure)


def _passed_over(words: list[str], stops_at_failure: bool) -> str | None:
    """Return how a script goes on after a failed statement: without `-e`, or after a failure before `&&`."""
    statements = [list(group) for is_end, group in itertools.groupby(words, lambda word: word == ";") if not is_end]
    for statement in statements[:-1]:
        command = next((word for word in statement if word not in _KEYWORDS and "=" not in word), "true")
        if command in _CHECK_NOTHING or "||" in statement or "$?" in " ".join(words):
            continue
        if "&&" in statement:
            return f"it goes on if `{command}` fails before its `&&`; give each command a line of its own"
        if not stops_at_failure:
            return f"it goes on if `{command}` fails; put `set -e` first"
    return None


def _ending_that_hides(words: list[str], stops_at_failure: bool) -> str | None:
    """Return how a script's last command, such as `|| true`, hides a failure."""
    if words[-1:] == ["&"]:
        return "it does not wait for its last command"
    last = max((at for at, word in enumerate(words[:-1]) if word in ("||", ";", "&&")), default=None)
    if last is None or words[last] == "&&":
        return None
    # Under `-e`, an earlier statement can still fail, and the last may only tidy up.
    after_options = words[3:] if words[0] == "set" else words[1:]
    if stops_at_failure and (words[last] == ";" or ";" in after_options):
        return None
    ending = words[last + 1 :]
    is_sure_to_pass = ending[0] in _ALWAYS_SUCCEED or ending[:2] == ["exit", "0"]
    return f"`{words[last]} {ending[0]}` at its end hides a failure" if is_sure_to_pass else None


def _words(script: str) -> list[str]:
    """Return a script's words and operators, with `;` for the end of a line. Empty if its quotes are not closed."""
    lexer = shlex.shlex(re.sub(r"(?<![\\&|\s;])\s*\n\s*", " ;\n", script.strip()), punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:
        return []
