"""`review run`: what is said of a round of review, and its exit status."""

import sys

from ..ledger import inline, layout, questions, rounds
from ..ledger.reader import Ledger, LedgerLocation
from ..report import fixes, terminal
from ..rules import review as rules
from ..runners import review
from ..runners.reviewers.answer import CouldNotReview
from ..sessions.editor import Editor
from ..sessions.workspace import Workspace
from . import context
from .progress import Progress

_QUESTION = 600  # characters that are shown of one


def round_of(workspace: Workspace, location: LedgerLocation, stage: str, reply: str) -> int:
    """Run a round of review. Return 0 for a ship, 1 for a block, and 2 where nobody could review."""
    progress = Progress(workspace)
    try:
        given, is_new = review.run(workspace, location, stage, reply, progress)
    except CouldNotReview as error:
        context.complain(f"could not review: {error}")
        _advise(workspace, location, _after_no_verdict(workspace, Editor(workspace, location).ledger, stage))
        return 2
    if not is_new:
        why = "the work is as it was then" if given.verdict == rounds.BLOCK else "nothing has changed since"
        why = "only a person can lift it" if given.verdict == rounds.BLOCK and given.is_by_a_person else why
        by = f" by {given.author}" if given.author else ""
        progress.end(given.verdict == rounds.SHIP, f"the {given.verdict}{by} stands: {why}, so nobody was asked")
    ledger = Editor(workspace, location).ledger
    if is_new or given.verdict == rounds.BLOCK:
        print(_in_full(given, terminal.painter(sys.stdout)), end="")
    if given.verdict == rounds.SHIP:
        return 0
    _advise(workspace, location, _after_block(workspace, ledger, stage))
    return 1


def _after_block(workspace: Workspace, ledger: Ledger, stage: str) -> list[str]:
    if rounds.are_used_up(ledger.pins.rounds, stage):
        where = ledger.shown(layout.REVIEWS)
        return [f"That makes {rounds.MOST_ROUNDS} rounds without a ship. Stop, and ask a person to read {where}."]
    if stage == rounds.CODE and (given := rounds.persons_block(ledger.pins.rounds)):
        return [f"The block is {given.by}'s. Mend it, and ask them to lift it: `ledgergate review ship --by NAME`"]
    option = " --plan" if stage == rounds.PLAN else ""
    return [
        "Mend what blocks, and run this again.",
        f"If a finding is wrong, say why: `ledgergate review run{option} --reply TEXT`",
    ]


def _after_no_verdict(workspace: Workspace, ledger: Ledger, stage: str) -> list[str]:
    config, shell = workspace.config, fixes.shell_in(workspace)
    if not config.reviewers:
        lead = "List one in .ledgergate.yaml, such as `reviewers: [codex]`."
    elif rules.runnable(config) and not rounds.are_used_up(ledger.pins.rounds, stage):
        lead = "No verdict was recorded. Mend the cause, and run this again."
        if workspace.repo.read_only:
            lead += " This seems to be a sandbox. If it keeps the reviewer from the network, ask to run this outside."
    else:
        lead = "Ask a person."
    if stage == rounds.PLAN:
        return [lead]
    steps = " && ".join(shell.line(step, ledger.id) for step in rules.steps_for_a_person(config))
    return [lead, f"For a person who reviews it instead: {steps}"]


def _advise(workspace: Workspace, location: LedgerLocation, lines: list[str]) -> None:
    sys.stdout.flush()
    shell = fixes.shell_in(workspace)
    for line in lines:
        print(terminal.printable(shell.sentence(line, location.id)), file=sys.stderr)


def _in_full(given: rounds.Round, paint: terminal.Paint) -> str:
    """Return a round's summary, rulings and findings. A bar starts the reviewer's lines, so none passes for ours."""
    lines = _quoted(given.summary, "  ")
    for question in given.questions or ():
        colour = {questions.MET: "dim", questions.UNMET: "red"}.get(question.ruling, "yellow")
        lines.append("  " + paint(colour, terminal.printable(inline.shorten(question.headline, _QUESTION))))
        lines += _quoted(question.because, "    ") if question.ruling != questions.MET else []
    for remark in given.findings:
        lines.append("  " + paint("red" if remark.blocks else "yellow", terminal.printable(remark.headline)))
        lines += _quoted(remark.body, "    ")
    return "".join(f"{line}\n" for line in lines)


def _quoted(words: str, indent: str) -> list[str]:
    return [f"{indent}| {terminal.printable(line.expandtabs(4))}" for line in words.splitlines() if line.strip()]
