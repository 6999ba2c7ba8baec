"""A reviewer's findings as text."""

from ..ledger import inline
from ..ledger.rounds import Round
from .terminal import Paint, printable


def in_full(given: Round, paint: Paint) -> str:
    """Each line of the reviewer's starts with a bar, so that none can pass for one of ours, such as a `fix:`."""
    lines = _quoted(given.summary, "  ")
    for remark in given.findings:
        lines.append("  " + paint("red" if remark.blocks else "yellow", printable(remark.headline)))
        lines += _quoted(remark.body, "    ")
    return "".join(f"{line}\n" for line in lines)


def headlines(given: Round, most: int, width: int) -> list[str]:
    lines = [inline.shorten(printable(remark.headline), width) for remark in given.findings[:most]]
    return [*lines, f"and {len(given.findings) - most} more"] if len(given.findings) > most else lines


def _quoted(words: str, indent: str) -> list[str]:
    return [f"{indent}| {printable(line.expandtabs(4))}" for line in words.splitlines() if line.strip()]
