"""Opening a session: its id, and the first state of its ledger."""

import itertools
import time
from collections.abc import Mapping

from ..ledger import decisions, layout, pins, session, session_edit
from ..ledger.reader import LedgerLocation
from ..repo import files
from ..repo.snapshot import Folder, join
from .editor import Editor
from .slug import slug
from .workspace import Workspace, disk_path


def open_session(
    workspace: Workspace, title: str, plan_text: str, fields: Mapping[str, str], found: pins.FoundPlan | None, tag: str
) -> Editor:
    """Write a new ledger, with `tag` at the end of its id. The caller holds the lock, and stages it."""
    location = _new_location(workspace, "-".join(filter(None, [slug(title), tag])))
    editor = Editor(workspace, location)
    # A folder is no session until it has session.md, so that comes last. Files already there are someone's text.
    for name, content in ((layout.PLAN, plan_text), (layout.DECISIONS, decisions.EMPTY)):
        if not files.read_bytes(disk_path(location, name)):
            editor.put(disk_path(location, name), content.encode())
    is_fix = session.work_type(fields.get(session.WORK_TYPE, "")) == session.BUG
    editor.put_pins(pins.Pins(pins.Start(workspace.repo.head, time.time()), found=found, was_fix=is_fix))
    editor.put(disk_path(location, layout.SESSION), session_edit.new(fields).encode())
    return editor


def _new_location(workspace: Workspace, words: str) -> LedgerLocation:
    """Return a location whose id no branch or worktree has, so that no merge meets two sessions of one id."""
    repo = workspace.repo
    first = f"{time.strftime('%Y-%m-%d')}-{words}"
    names = (first if number == 1 else f"{first}-{number}" for number in itertools.count(1))
    others = [other.working for other in repo.other_worktrees()]
    branches = {ref.commit for ref in repo.refs.values()}

    def is_taken(name: str) -> bool:
        path = workspace.paths.in_ledger(name, layout.SESSION)
        is_on_a_branch = any(repo.objects.get(f"{commit}:{path}") for commit in branches)
        is_in_a_worktree = repo.index.mode(path) or any(other.mode(path) for other in others)
        return bool(workspace.locate(name) or is_on_a_branch or is_in_a_worktree)

    name = next(name for name in names if not is_taken(name))
    if workspace.outside:
        return LedgerLocation(name, Folder(workspace.outside), name, join(workspace.outside, name), tracked=False)
    prefix = join(workspace.paths.folder, name)
    return LedgerLocation(name, repo.working, prefix, prefix, tracked=False)
