"""`decide` and `waive`: adding to decisions.md."""

import argparse

from ..ledger import decisions
from ..repo import config
from ..repo.errors import LedgergateError
from ..rules.review import PINNED_BY_WAIVER
from ..runners import readiness
from ..runners.scope import Scope
from ..sessions import editor, recording
from . import context
from .arguments import Commands, Joined, real_words, words


def register(commands: Commands) -> None:
    decide = commands.add(
        "decide",
        run_decide,
        "record a decision",
        'ledgergate decide "Stream rows" --reason "Exports are large" --consequence "No total up front"',
    )
    decide.add_argument("title", type=words, help="the decision")
    decide.add_argument("--reason", metavar="T", action=Joined, required=True, type=words, help="why")
    decide.add_argument("--consequence", metavar="T", action=Joined, required=True, type=words, help="what it changes")
    decide.add_argument(
        "--source", metavar="S", default=decisions.SOURCES[2], help=f"{', '.join(decisions.SOURCES)} (the default)"
    )
    decide.add_argument("--supersedes", metavar="D-001", help="an earlier decision that this one replaces")
    waive = commands.add(
        "waive",
        run_waive,
        "make a rule a warning for this session, on the record",
        'ledgergate waive model-separation --reason "Only one model is licensed"',
    )
    waive.add_argument("rule", help="a rule's name")
    waive.add_argument(
        "--reason", metavar="T", action=Joined, required=True, type=real_words, help="why; the warning quotes it"
    )


def run_decide(args: argparse.Namespace) -> int:
    typed = args.source.strip().lower()
    source = next((known for known in decisions.SOURCES if typed and known.startswith(typed)), None)
    if not source:
        raise LedgergateError(f"--source must be one of: {', '.join(decisions.SOURCES)}")
    values = {"Reason": args.reason, "Consequence": args.consequence, "Source": source}
    if args.supersedes:
        values["Supersedes"] = args.supersedes.upper()
    workspace = context.open_workspace(args)
    with editor.editing(workspace, context.session_to_edit(workspace, args)) as edit:
        name = recording.decision(edit, args.title, values, args.supersedes)
    context.say(f"Recorded {name}")
    return 0


def run_waive(args: argparse.Namespace) -> int:
    rule, workspace = context.rule(args.rule), context.open_workspace(args)
    if not workspace.config.waivers:
        raise LedgergateError("waivers are turned off here", path=config.NAME)
    if not rule.waivable:
        raise LedgergateError(f"{rule.name} can't be waived", fix=f"ledgergate explain {rule.name}")
    with editor.editing(workspace, context.session_to_edit(workspace, args)) as edit:
        ledger = edit.check_readable()
        is_pinned = rule.name in PINNED_BY_WAIVER
        pins = ledger.pins._replace(waived=tuple(dict.fromkeys([*(ledger.pins.waived or ()), rule.name])))
        if is_pinned:
            readiness.require(workspace)
            pins = pins._replace(waiver=Scope(workspace, ledger).pins())
        edit.put_pins(pins)
        consequence = f"{rule.name} is a warning for {'the present content' if is_pinned else 'this session'}"
        values = {"Reason": args.reason, "Consequence": consequence, "Source": "user", "Waives": rule.name}
        name = recording.decision(edit, f"Waive {rule.name}", values)
    context.say(f"Recorded {name}: {consequence}")
    return 0
