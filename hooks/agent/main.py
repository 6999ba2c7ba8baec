"""`ledgergate hook agent start|guard|stop|model HARNESS`. Whatever goes wrong here, the agent carries on."""

import json
import os
import sys

from . import answers
from .answers import Answer
from .event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...sessions.workspace import Workspace
    from .commands import Call

# A command with none of these words is not read any further.
_MAY_SKIP_HOOKS = ("git", "hook", "husky", "skip", "install", "ledgergate", "pwsh", "powershell")
_MAY_WRITE = (">", "sed ", "perl ", "tee ", "patch", "mv ", "cp ", "rm ", "touch ", "write", "open(")
_MAY_WRITE_IN_POWERSHELL = ("-content", "-item", "out-file")


def main(argv: list[str]) -> int:
    harness, answer = "".join(argv[1:2]), None
    try:
        if not os.environ.get("LEDGERGATE_REVIEWING"):  # An objection at its stop would make a reviewer answer twice.
            moment, harness = argv
            event = Event(json.loads(sys.stdin.buffer.read()), harness)
            harness = event.harness
            answer = {"guard": _guard, "start": _start, "stop": _stop, "model": _model}[moment](event)
    except Exception as error:
        if os.environ.get("LEDGERGATE_DEBUG"):
            raise
        if argv[:1] != ["guard"] and type(error).__name__ != "NotARepository":
            sys.stderr.write(f"ledgergate: the agent hook did nothing: {error}\n")
    answer = answer or answers.nothing(harness)
    sys.stdout.buffer.write(answer.out.encode(errors="backslashreplace"))
    sys.stderr.write(answer.err)
    return answer.status


def _is_of_interest(event: Event) -> bool:
    text = " ".join([event.command, *event.variables]).lower().replace("2>&1", "").replace(">/dev/null", "")
    return any(word in text for word in (*_MAY_SKIP_HOOKS, *_MAY_WRITE, *_MAY_WRITE_IN_POWERSHELL))


def _guard(event: Event) -> Answer | None:
    if event.is_edit:
        from . import watch

        watch.edit(event)
        return None
    if not _is_of_interest(event):
        return None
    from . import commands, ours, watch

    calls = commands.every(event.command, event.is_powershell)
    steps = [(call, os.path.join(event.command_folder, call.folder)) for call in calls]
    if denial := _for_skipping_hooks(event) or _for_hooks_left_off(event, steps):
        return answers.denial(event, denial)
    watch.commands(event, steps)
    for call, folder in steps:
        kept = ours.for_the_user(ours.arguments(call))
        if kept and _workspace(folder if os.path.isdir(folder) else event.folder).config.reviewers:
            return answers.question(event, *_question(kept))
    return None


def _for_hooks_left_off(event: Event, steps: "list[tuple[Call, str]]") -> str | None:
    if not (event.has_hooks_off and any(word in event.command for word in ("commit", "merge", "push"))):
        return None
    from ...report import program
    from . import hooks_off

    if not (action := hooks_off.first_ungated(steps, event.folder)):
        return None
    fix = f"run it as `{program.as_typed()} git {action} ...`, in the repository's folder"
    return f"ledgergate: denied: this shell turns git's hooks off.\n  fix: {fix}.\n"


def _for_skipping_hooks(event: Event) -> str | None:
    from . import guard

    reason = guard.objection(
        event.command, inherited=event.variables, is_powershell=event.is_powershell, folder=event.command_folder
    )
    if not reason:
        return None
    from ...ledger import secrets
    from ...report import program

    return secrets.mask(
        f"ledgergate: denied: {reason}.\n"
        f"  fix: run it with the hooks on. If they refuse, `{program.as_typed()} status` says what is missing.\n"
        '  To save unfinished work, start the commit\'s subject with "wip:", or add the trailer "Checkpoint: yes".\n'
    )


def _question(kept: str) -> tuple[str, str]:
    """For the user, and for the agent where the user can't be asked."""
    from ...report import program

    return (
        f"ledgergate: {kept}, so only the user may let it run.",
        f"ledgergate: denied: {kept}, so it is the user's to run.\n"
        f"  fix: get a review with `{program.as_typed()} finish`, or ask the user to run this in their own terminal.\n",
    )


def _workspace(folder: str) -> "Workspace":
    from ...repo.git import foreign_environment
    from ...repo.repository import Repository
    from ...sessions.workspace import Workspace

    return Workspace(Repository(folder, foreign_environment()), staged=False)


def _start(event: Event) -> Answer:
    import contextlib

    from ...install import doctor
    from ...repo import seen
    from ...repo.errors import LedgergateError
    from ...report import brief

    workspace = _workspace(event.folder)
    with contextlib.suppress(OSError, LedgergateError):
        seen.make_room(workspace.repo.common_dir)
    return answers.brief(event, brief.write(workspace, doctor.gap(workspace.repo, event.has_hooks_off)))


def _model(event: Event) -> None:
    from . import watch

    watch.model(event)


def _stop(event: Event) -> Answer | None:
    from . import watch

    watch.stop(event)
    if not event.may_be_objected_to:
        return None
    from ...judge import working_tree
    from ...report import findings, terminal

    workspace = _workspace(event.folder)
    if not (found := next(working_tree.false_completions(workspace), None)):
        return None
    name, faults = found
    title = f"session {name} says that it is completed, and it is not"
    advice = ["Mend these, or set its status back to active."]
    return answers.objection(event, findings.render(workspace, faults, terminal.plain, title, advice))
