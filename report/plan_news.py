"""What a user should hear once: that a plan was adopted, or that a ledger came back."""

from collections.abc import Iterator

from ..adapters import registry
from ..adapters.model import NativePlan
from ..sessions.refresh import Refresh
from .terminal import printable


def named(plan: NativePlan) -> str:
    return printable(f"Plan: {plan.path} ({registry.reader(plan.spine).label})")


def recovered(name: str) -> str:
    return printable(f"The worktree of the session {name} is gone, so its ledger is back here as it left.")


def lines(done: Refresh) -> Iterator[str]:
    if done.adopted:
        yield named(done.adopted)
