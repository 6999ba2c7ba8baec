"""`ledgergate hook agent start|guard|stop HARNESS`. Exit status 2 blocks the agent, so only a denial uses it."""

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ledgergate.sessions.workspace import Workspace

_HINTS = ("git", "hook", "husky", "skip", "install")


def main(argv: list[str]) -> int:
    if os.environ.get("LEDGERGATE_REVIEWING"):  # An objection at its stop would make a reviewer answer twice.
        return 0
    try:
        moment, harness = argv
        event = json.loads(sys.stdin.buffer.read())
        return {"guard": _guard, "start": _start, "stop": _stop}[moment](event, harness)
    except Exception as error:
        if os.environ.get("LEDGERGATE_DEBUG"):
            raise
        if argv[:1] != ["guard"] and type(error).__name__ != "NotARepository":
            sys.stderr.write(f"ledgergate: the agent hook did nothing: {error}\n")
        return 0


def _guard(event: "dict[str, Any]", harness: str) -> int:
    command = event.get("command") or event["tool_input"]["command"]
    if isinstance(command, list):
        import shlex

        command = shlex.join(command)
    if not any(hint in command.lower() for hint in _HINTS):
        return 0
    from ledgergate.hooks.agent import guard

    if not (reason := guard.objection(command)):
        return 0  # Never "allow": that would skip the user's own permission prompt.
    from ledgergate.ledger import secrets
    from ledgergate.report import program

    text = secrets.mask(
        f"ledgergate: denied: {reason}.\n"
        f"  fix: run it with the hooks on. If they refuse, `{program.as_typed()} status` says what is missing.\n"
        '  To save unfinished work, start the commit\'s subject with "wip:", or add the trailer "Checkpoint: yes".\n'
    )
    if harness == "cursor":
        print(json.dumps({"permission": "deny", "user_message": text, "agent_message": text}))
    sys.stderr.write(text)
    return 2


def _workspace(event: "dict[str, Any]") -> "Workspace":
    from ledgergate.repo.git import foreign_environment
    from ledgergate.repo.repository import Repository
    from ledgergate.sessions.workspace import Workspace

    folder = event.get("cwd") or (event.get("workspace_roots") or [os.getcwd()])[0]
    return Workspace(Repository(folder, foreign_environment()), staged=False)


def _start(event: "dict[str, Any]", harness: str) -> int:
    from ledgergate.install import doctor
    from ledgergate.report import brief

    workspace = _workspace(event)
    text = brief.write(workspace, doctor.gap(workspace.repo))
    nested = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}
    print(json.dumps({"additional_context": text} if harness == "cursor" else nested))
    return 0


def _stop(event: "dict[str, Any]", harness: str) -> int:
    if event.get("stop_hook_active") or event.get("loop_count"):
        return 0
    from ledgergate.judge import working_tree
    from ledgergate.report import findings, terminal

    workspace = _workspace(event)
    if found := next(working_tree.false_completions(workspace), None):
        name, faults = found
        title = f"session {name} says that it is completed, and it is not"
        advice = ["Mend these, or set its status back to active."]
        reason = findings.render(workspace, faults, terminal.plain, title, advice)
        decision = {"decision": "deny" if harness == "gemini" else "block", "reason": reason}
        print(json.dumps({"followup_message": reason} if harness == "cursor" else decision))
    return 0
