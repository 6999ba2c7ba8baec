"""`ledgergate hook agent start|guard|stop|model HARNESS`. Whatever goes wrong here, the agent carries on."""

import json
import os
import sys

from ...repo import seen
from . import answers, watch
from .answers import HookAnswer
from .event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...sessions.workspace import Workspace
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
            answer = {"guard": _guard, "start": _start, "stop": _stop, "model": watch.model}[moment](event)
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
        watch.edits(event, [os.path.join(event.folder, os.path.expanduser(path)) for path in event.edited])
        return None
    from . import commands

    calls = commands.every(event.command, event.command_folder, event.variables)
    if denial := _for_skipping_hooks(event, calls) or _for_hooks_left_off(event, calls):
        return answers.denial(event, denial)
    watch.command(event, calls)
    for call in (call for call in calls if call.program == "ledgergate"):
        from . import guard

        if (kept := guard.for_the_user(call)) and _workspace(event.folder_of(call.folder)).config.reviewers:
            return _question(event, kept)
    return None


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


def _workspace(folder: str) -> "Workspace":
    from ...repo.git import foreign_environment
    from ...repo.repository import Repository
    from ...sessions.workspace import Workspace

    return Workspace(Repository(folder, foreign_environment()), staged=False)


def _start(event: Event) -> HookAnswer:
    import contextlib

    from ...install import doctor
    from ...repo.errors import LedgergateError
    from ...report import brief

    workspace = _workspace(event.folder)
    with contextlib.suppress(OSError, LedgergateError):
        seen.make_room(workspace.repo.common_dir)
    return answers.brief(event, brief.write(workspace, doctor.gap(workspace.repo, event.has_hooks_off)))


def _stop(event: Event) -> HookAnswer | None:
    watch.stop(event)
    if not event.may_be_objected_to:
        return None
    from ...judge.doors import working_tree
    from ...report import findings, terminal

    workspace = _workspace(event.folder)
    if not (found := next(working_tree.false_completions(workspace), None)):
        return None
    name, faults = found
    title = f"session {name} says that it is completed, and it is not"
    advice = ["Mend these, or set its status back to active."]
    return answers.objection(event, findings.render(workspace, faults, terminal.plain, title, advice))
