"""What a hook says, as each harness reads it. No answer is "allow", which may skip the user's own prompt."""

import json

from .event import Event

_EXTENSIONS = ("pi", "omp", "opencode")


class HookAnswer:
    def __init__(self, out: object = "", err: str = "", status: int = 0):
        self.out = out if isinstance(out, str) else json.dumps(out) + "\n"
        self.err, self.status = err, status


def nothing(harness: str) -> HookAnswer:
    # Cursor counts silence as a failed hook, and may block the command for it.
    return HookAnswer({} if harness == "cursor" else "")


def brief(event: Event, text: str) -> HookAnswer:
    if event.harness in _EXTENSIONS:
        return HookAnswer(text)
    if event.harness == "cursor":
        return HookAnswer({"additional_context": text})
    return HookAnswer({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}})


def context(event: Event, text: str) -> HookAnswer:
    """Add to what the model reads after an edit. It says nothing of whether the edit may be made."""
    if event.harness in _EXTENSIONS:
        return HookAnswer({"context": text})
    if event.harness == "cursor":
        return HookAnswer({"additional_context": text})
    name = "AfterTool" if event.harness == "gemini" else "PreToolUse"
    return HookAnswer({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})


def notice(event: Event, text: str) -> HookAnswer:
    """Tell the user, and not the model. Cursor has no way to do that at a stop."""
    return nothing(event.harness) if event.harness == "cursor" else HookAnswer({"systemMessage": text})


def denial(event: Event, text: str) -> HookAnswer:
    if event.harness == "cursor":
        return HookAnswer({"permission": "deny", "user_message": text, "agent_message": text})
    if event.harness in ("gemini", *_EXTENSIONS):  # Gemini shows exit status 2 as a failed hook.
        return HookAnswer({"decision": "deny", "reason": text})
    return HookAnswer(err=text, status=2)


def question(event: Event, text: str, refusal: str) -> HookAnswer:
    """Have the harness ask its user, or else deny. Gemini can ask, but when headless it waits without end."""
    if event.harness == "claude":
        asked = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": text}
        return HookAnswer({"hookSpecificOutput": asked})
    if event.harness == "cursor" and event.name != "preToolUse":
        return HookAnswer({"permission": "ask", "user_message": text, "agent_message": text})
    if event.harness in ("pi", "omp"):
        return HookAnswer({"decision": "ask", "systemMessage": text, "reason": refusal})
    return denial(event, refusal)


def objection(event: Event, text: str) -> HookAnswer:
    if event.harness == "cursor":
        return HookAnswer({"followup_message": text})
    return HookAnswer({"decision": "deny" if event.harness == "gemini" else "block", "reason": text})
