"""One file of every ledger of a working tree, looked at without opening those that have not changed."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..ledger import layout, session
from ..ledger.reader import LedgerLocation
from ..ledger.word_index import WordIndex
from ..repo import tables
from ..repo.errors import LedgergateError
from ..repo.snapshot import OutsideRepository
from ..repo.tables import Stamp
from .workspace import Workspace


class Document(NamedTuple):
    terms: Sequence[str] | None  # None if it is not to be found
    notes: Sequence[str] = ()  # whatever else is to be remembered of it


def table_name(workspace: Workspace, kind: str) -> str:
    """Worktrees share the cache, and each has files of its own."""
    return f"{kind}\0{workspace.repo.root}\0{workspace.paths.folder}\0{workspace.outside}"


def _file_stamps(workspace: Workspace, folder: str, file: str) -> dict[str, Stamp]:
    edits = workspace.repo.edits
    return dict(edits.file_stamps(folder, file)) if edits else tables.file_stamps(folder, file)


def look_ahead(workspace: Workspace) -> None:
    """At the ledgers in the usual folder, while git still reads its index. Only that says for sure where they are."""
    if workspace.repo.edits:
        workspace.repo.edits.file_stamps(os.path.join(workspace.repo.root, layout.DEFAULT_FOLDER), layout.SESSION)


def stamps(workspace: Workspace, file: str) -> dict[str, Stamp]:
    """By id, for each ledger that may have the file. `Workspace.locate` tells whether it is a session."""
    assert not workspace.staged  # A hook would read the index, of which a file's stamp says nothing.
    repo, folder = workspace.repo, workspace.paths.folder
    try:
        found = _file_stamps(workspace, os.path.join(repo.root, repo.working.resolve(folder)), file)
    except OutsideRepository:
        found = {}
    if workspace.outside:
        found |= {name: None if name in found else s for name, s in tables.file_stamps(workspace.outside, file).items()}
    is_sparse = repo.settings.get("core.sparsecheckout") == "true"
    if is_sparse or workspace.main:  # These are read from the index, or from the main worktree.
        committed = repo.tree(repo.head).folder_ids(folder) if is_sparse else {}
        staged = set(workspace.paths.touched(repo.staged))
        absent = set(repo.index.names(folder)).difference(found)
        found |= {name: None if name in staged else committed.get(name) for name in sorted(absent)}
    if workspace.selected:
        found.setdefault(workspace.selected, None)
    return found


def index(
    workspace: Workspace, file: str, read: Callable[[LedgerLocation, str], Document]
) -> tuple[WordIndex, dict[str, Sequence[str]]]:
    """The terms and the notes of that file in each ledger, by id. `read` gets the text of those that have changed."""
    table, now = table_name(workspace, f"index of {file}"), stamps(workspace, file)
    before: dict[str, Stamp]
    notes: dict[str, Sequence[str]]
    before, stored, notes = tables.load(table) or ({}, (), {})
    words = WordIndex(*stored)
    if words.is_mostly_removed:
        before, words, notes = {}, WordIndex(), {}
    same = before == now and None not in now.values()
    stale = set() if same else {name for name in {*before, *now} if not now.get(name) or now[name] != before.get(name)}

    def documents() -> Iterator[tuple[str, Sequence[str]]]:
        for name in sorted(stale & now.keys()):
            location = workspace.locate(name)
            try:
                content = location.files.text(location.path(file)) if location else None
            except LedgergateError:
                content = None
            if not location or content is None:
                now[name] = None  # That can be mended without a change to this file.
            elif content:
                document = read(location, content)
                notes.update({name: document.notes} if document.notes else {})
                yield from () if document.terms is None else [(name, document.terms)]

    words.remove(stale)
    notes = {name: noted for name, noted in notes.items() if name not in stale}
    words.add(documents())
    if any(now.get(name) != before.get(name) for name in stale):
        tables.save(table, (now, words.stored, notes))
    return words, notes


def with_words(workspace: Workspace, text: str, names: Iterable[str]) -> set[str]:
    """Those of the ledgers whose `session.md` has each word of a text."""
    word = re.compile(r"[^\W_]+")
    words, _ = index(workspace, layout.SESSION, lambda _, content: Document(list(set(word.findall(content)))))
    return set(names).intersection(*(words.having([one]) for one in word.findall(text)))


def closed_before(workspace: Workspace, root: str, moment: int) -> list[str]:
    """The ledgers in a folder that are plainly closed, and were last written before a moment."""
    found = _file_stamps(workspace, root, layout.SESSION)

    def is_closed(name: str) -> bool | None:
        try:
            with open(os.path.join(root, name, layout.SESSION), "rb") as file:
                return session.surely_closed(file.read(1 << 16))
        except OSError:
            return None

    def compute() -> list[str]:
        limit = moment * 10**9
        old = {name: stamp for name, stamp in found.items() if isinstance(stamp, tuple) and stamp[0] < limit}
        return [name for name, closed in tables.by_stamp(f"closed\0{root}", old, is_closed).items() if closed]

    return tables.latest(f"closed before\0{root}", (moment, tables.digest(found)), compute)
