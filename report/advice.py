"""The warnings of `doctor` about the config and the ledgers."""

from collections.abc import Iterator

from ..ledger import layout, reader, session
from ..repo import config, file_kinds
from ..repo.inventory import tracked
from ..sessions import inventory
from ..sessions.workspace import Workspace


def exempt_lock_files(workspace: Workspace) -> Iterator[str]:
    exempt = workspace.own_config.exempt
    paths = tracked(workspace.repo) if exempt.paths else []
    matched = (path for path in filter(file_kinds.is_lock_file, paths) if exempt.has_path(path))
    if names := sorted({*matched, *(path.lstrip("/") for path in filter(file_kinds.is_lock_file, exempt.paths))}):
        yield (
            f"`exempt.paths` has lock files, so a broken one lands unchecked: {', '.join(names)}. "
            f"Take them out of {config.NAME}; a bump by a listed bot still needs no session."
        )


def unread_values(workspace: Workspace) -> Iterator[str]:
    """Name each value of a live session that is not on the list of typed values."""
    for location in inventory.take(workspace).live.values():
        fields = reader.read_session(location)
        labels = (session.STATUS, session.VERDICT, session.LESSONS)
        unread = [(fields.line(label), fields.value(label)) for label in labels if None in fields.choices(label)]
        unread += [(gate.line, f"{gate.name}={gate.state}") for gate in fields.gates if gate.is_unclear]
        for line, value in unread:
            yield f"{location.shown}/{layout.SESSION}:{line}: `{value}` is not read; `status` gives the forms."
