"""What a user should hear once: that a plan was adopted or passed over, or that a ledger came back."""

from collections.abc import Iterator

from ..adapters import registry
from ..adapters.model import NativePlan
from ..sessions.refresh import Refresh
from . import program, quoting
from .terminal import printable


def named(plan: NativePlan) -> str:
    return printable(f"Plan: {plan.path} ({registry.reader(plan.spine).label})")


def recovered(name: str) -> str:
    return printable(f"The worktree of the session {name} is gone, so its ledger is back here as it left.")


def lines(done: Refresh) -> Iterator[str]:
    if done.adopted:
        yield named(done.adopted)
    if plan := done.passed_over:
        step = f"{program.as_typed()} set plan {quoting.word(plan.path)}"
        yield printable(f"hint: this branch has a plan, and the session's spine is none. To follow the plan: {step}")
