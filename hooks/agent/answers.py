"""What a hook says, as each harness reads it. No answer is "allow", which may skip the user's own prompt."""

import json

from .event import Event

_EXTENSIONS = ("pi", "omp", "opencode")


class Answer:
    def __init__(self, out: object = "", err: str = "", status: int = 0):
        self.out = out if isinstance(out, str) else json.dumps(out) + "\n"
        self.err, self.status = err, status


def nothing(harness: str) -> Answer:
    """Cursor counts silence as a failed hook, and may block the command for it."""
    return Answer({} if harness == "cursor" else "")


def brief(event: Event, text: str) -> Answer:
    if event.harness in _EXTENSIONS:
        return Answer(text)
    if event.harness == "cursor":
        return Answer({"additional_context": text})
    return Answer({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}})


def denial(event: Event, text: str) -> Answer:
    if event.harness == "cursor":
        return Answer({"permission": "deny", "user_message": text, "agent_message": text})
    if event.harness in ("gemini", *_EXTENSIONS):  # Gemini shows exit status 2 as a failed hook.
        return Answer({"decision": "deny", "reason": text})
    return Answer(err=text, status=2)


def question(event: Event, text: str, refusal: str) -> Answer:
    """The harness's own prompt to the user. Where it has none that a hook can rely on, a denial.

    Gemini has one, but when it runs headless it waits for the answer without end.
    """
    if event.harness == "claude":
        asked = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": text}
        return Answer({"hookSpecificOutput": asked})
    if event.harness == "cursor" and event.name != "preToolUse":
        return Answer({"permission": "ask", "user_message": text, "agent_message": text})
    if event.harness in ("pi", "omp"):
        return Answer({"decision": "ask", "systemMessage": text, "reason": refusal})
    return denial(event, refusal)


def objection(event: Event, text: str) -> Answer:
    if event.harness == "cursor":
        return Answer({"followup_message": text})
    return Answer({"decision": "deny" if event.harness == "gemini" else "block", "reason": text})
