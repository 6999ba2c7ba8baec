"""`ledgergate hook agent start|guard|edited|stop|model HARNESS`. Whatever goes wrong here, the agent carries on."""

import json
import os
import sys

from ...repo import seen
from . import answers, watch
from .answers import HookAnswer
from .event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .commands import ProgramCall

# A command with none of these words can't skip a hook, so the guard's rules are not loaded.
_MAY_SKIP_HOOKS = ("git", "hook", "husky", "skip", "install", "ledgergate")


def main(argv: list[str]) -> int:
    harness, answer = "".join(argv[1:2]), None
    try:
        if not os.environ.get("LEDGERGATE_REVIEWING"):  # An objection at its stop would make a reviewer answer twice.
            moment, harness = argv
            event = Event(json.loads(sys.stdin.buffer.read()), harness)
            harness = event.harness
            moments = {"guard": _guard, "edited": _edited, "start": _start, "stop": _stop, "model": watch.model}
            answer = moments[moment](event)
    except Exception as error:
        if os.environ.get("LEDGERGATE_DEBUG"):
            raise
        if argv[:1] != ["guard"] and type(error).__name__ != "NotARepository":
            sys.stderr.write(f"ledgergate: the agent hook did nothing: {error}\n")
    answer = answer or answers.nothing(harness)
    sys.stdout.buffer.write(answer.out.encode(errors="backslashreplace"))
    sys.stderr.write(answer.err)
    return answer.status


def _guard(event: Event) -> HookAnswer | None:
    if event.is_edit:
        watch.edits(event)
        return _edited(event) if event.takes_context_before_edit else None
    from . import commands

    calls = commands.every(event.command, event.command_folder, event.variables)
    if denial := _for_skipping_hooks(event, calls) or _for_hooks_left_off(event, calls):
        return answers.denial(event, denial)
    watch.command(event, calls)
    for call in (call for call in calls if call.program == "ledgergate"):
        from . import guard

        if (kept := guard.for_the_user(call)) and _has_reviewers(event.folder_of(call.folder)):
            return _question(event, kept)
    return None


def _has_reviewers(folder: str) -> bool:
    from . import opening

    return bool(opening.workspace(folder).config.reviewers)


def _for_skipping_hooks(event: Event, calls: "list[ProgramCall]") -> str | None:
    text = " ".join([event.command, *event.variables, os.path.basename(event.command_folder.rstrip(os.sep))]).lower()
    if not any(word in text for word in _MAY_SKIP_HOOKS):
        return None
    from . import guard

    reason = guard.objection_by_words(event.command) if event.is_powershell else None
    if not (reason := reason or guard.objection(calls, event.command_folder)):
        return None
    from ...ledger import secrets
    from ...report import program

    return secrets.mask(
        f"ledgergate: denied: {reason}.\n"
        f"  fix: run it with the hooks on. If they refuse, `{program.as_typed()} status` says what is missing.\n"
        '  To save unfinished work, start the commit\'s subject with "wip:", or add the trailer "Checkpoint: yes".\n'
    )


def _for_hooks_left_off(event: Event, calls: "list[ProgramCall]") -> str | None:
    if not (event.has_hooks_off and any(word in event.command for word in ("commit", "merge", "push"))):
        return None
    from ...report import program
    from . import hooks_off

    for call in calls:
        if hooks_off.is_ungated(call, event.folder_of(call.folder)):
            fix = f"run it as `{program.as_typed()} git {call.arguments[0]} ...`, in the repository's folder"
            return f"ledgergate: denied: this shell turns git's hooks off.\n  fix: {fix}.\n"
    return None


def _question(event: Event, kept: str) -> HookAnswer:
    from ...report import program

    fix = f"get a review with `{program.as_typed()} finish`, or ask the user to run this in their own terminal"
    refusal = f"ledgergate: denied: {kept}, so it is the user's to run.\n  fix: {fix}.\n"
    return answers.question(event, f"ledgergate: {kept}, so only the user may let it run.", refusal)


def _start(event: Event) -> HookAnswer:
    import contextlib

    from ...install import doctor
    from ...repo.errors import LedgergateError
    from ...report import brief
    from . import opening

    workspace = opening.workspace(event.folder)
    with contextlib.suppress(OSError, LedgergateError):
        seen.make_room(workspace.repo.common_dir)
    if event.given.get("source") != "resume":  # After a compaction, the model has lost the lessons that it was given.
        seen.forget(workspace.repo.common_dir, event.reader)
    return answers.brief(event, brief.write(workspace, doctor.gap(workspace.repo, event.has_hooks_off)))


def _edited(event: Event) -> HookAnswer | None:
    from . import teaching

    return teaching.at_edit(event) if event.is_edit else None


def _stop(event: Event) -> HookAnswer | None:
    from . import stop

    watch.stop(event)
    return stop.answer(event)
