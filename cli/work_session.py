"""The session of the work at hand, for `finish` and `abandon`. Until it has landed, a follow-up stays in it."""

import argparse
import os
import re

from ..ledger.reader import Ledger, LedgerLocation
from ..repo.errors import LedgergateError
from ..sessions import current, unrecorded
from ..sessions.editor import Editor
from ..sessions.slug import slug
from ..sessions.workspace import Workspace
from . import context, start


def find_or_open(workspace: Workspace, args: argparse.Namespace) -> LedgerLocation | None:
    """Return the session, opening one if need be. Return None if there is no work that needs one."""
    if not (args.title or any(current.for_command(workspace, args.session))):
        context.fetch_ledger(workspace, args)
    if any(current.for_command(workspace, args.session)):
        location = context.session(workspace, args)
        if not _is_other_work(workspace, Editor(workspace, location).check_readable(), args):
            return context.session_up_to_date(workspace, args)
    if not (paths := unrecorded.work(workspace)):
        return None
    if title := args.title or unrecorded.title_of_branch(workspace):
        return start.open_plain(workspace, args, title)
    return open_with_tag(workspace, args, unrecorded.title_of_files(paths))


def open_with_tag(workspace: Workspace, args: argparse.Namespace, title: str) -> LedgerLocation:
    """Open a session under a title that two people may well be given on one day. Their ids must differ."""
    return start.open_plain(workspace, args, title, os.urandom(2).hex())


def _has_title(ledger: Ledger, title: str) -> bool:
    return bool(re.fullmatch(rf"[\d-]{{11}}{re.escape(slug(title))}(?:-\d{{1,2}})?", ledger.id))


def _is_other_work(workspace: Workspace, ledger: Ledger, args: argparse.Namespace) -> bool:
    """Whether the current session is over, has another title or is busy elsewhere, so that this work needs its own."""
    has_other_title = args.title and not _has_title(ledger, args.title)
    if args.session or current.named_in_environment():
        if has_other_title:
            raise LedgergateError(f"--title opens a session, and {ledger.id} is named", fix="leave out one of the two")
        return False
    if has_other_title:
        return True
    if unrecorded.is_over(workspace, ledger) or workspace.is_in_sibling(ledger.location):
        return True
    if unrecorded.is_main_worktrees(workspace, ledger) and (
        args.title or unrecorded.is_busy_in_main(workspace, ledger)
    ):
        return True
    return unrecorded.is_stacked_on(workspace, ledger)
