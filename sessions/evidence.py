"""Adding to a ledger's evidence, and keeping secrets out of its files."""

import itertools
import os
import re
from collections.abc import Iterator

from ..ledger import inline, layout, secrets, session, session_edit
from ..repo import files, limits, staging, text
from ..repo.errors import LedgergateError
from ..repo.snapshot import FILE, Folder, OutsideRepository, Snapshot
from . import recording
from .editor import Editor
from .workspace import Workspace, disk_path


def add(editor: Editor, words: str, attachment: str | None) -> bool:
    """Add an entry, and return whether it counts as acceptance evidence."""
    entry = inline.as_text(words)
    if attachment:
        entry += f" ({_attach(editor, attachment)})"
    editor.edit(layout.SESSION, lambda old: session_edit.add_evidence(old, entry))
    return session.parse(session_edit.add_evidence("", entry)).evidence[-1].shows_acceptance


def skip(editor: Editor, gate: str, consequence: str) -> None:
    """Record a skipped gate, and set its typed commands aside. A declared or hand-written failure stays."""
    name, stored = gate.lower(), editor.ledger.pins
    run, standing = stored.runs.get(name), stored.standing_failures(name)
    is_typed_run = bool(run and not run.declared and not run.passed)
    if standing or is_typed_run:
        reason = inline.one_line(secrets.mask(consequence))
        failures = tuple(one._replace(set_aside=reason) if one in standing else one for one in stored.failures)
        runs = {other: one for other, one in stored.runs.items() if other != name or not is_typed_run}
        editor.put_pins(stored._replace(failures=failures, runs=runs))
    has_failed = any(known.failed for known in editor.ledger.session.gates if known.name == name)
    is_checks_own = bool(standing) and name in editor.workspace.config.checks and not is_typed_run
    if not is_checks_own and (standing or is_typed_run or not has_failed):
        recording.set_gate(editor, gate, "skipped")
    entry = f"Skipped {gate}. Consequence: {inline.as_text(consequence)}"
    editor.edit(layout.SESSION, lambda old: session_edit.add_evidence(old, entry))


def files_on_disk(snapshot: Snapshot, folder: str) -> Iterator[tuple[str, str]]:
    """Yield each regular file below a folder: its name there, and its path on disk."""
    if not isinstance(snapshot, Folder):
        return
    try:
        real = snapshot.resolve(folder)
    except OutsideRepository:
        return
    for path in snapshot.files(real):
        if snapshot.mode(path) == FILE:
            yield path.removeprefix(f"{real}/"), os.path.join(snapshot.root, path)


def is_record(workspace: Workspace, path: str) -> bool:
    """Whether a path on disk is a ledger's file, or in the evidence folder."""
    if inside := workspace.repo.relative(path):
        return workspace.paths.is_record(inside)
    return bool(workspace.outside and path.startswith(workspace.outside + os.sep))


def redact(workspace: Workspace, path: str) -> bool:
    """Mask the secrets in a file, stage it if its staged copy has one, and return whether there were any."""
    repo = workspace.repo
    inside, old = repo.relative(path), files.read_bytes(path) or b""
    new = _masked(old, inside or path)
    if new != old:
        files.write_atomic(path, new)
    entry = repo.index.entry(inside) if inside else None
    staged = repo.objects.get(entry.oid, limits.SCANNED_BYTES) if entry else None
    if inside and staged and _has_secret(staged[1] or b""):
        staging.add(repo, [inside])
        return True
    return new != old


def _has_secret(data: bytes) -> bool:
    return any(map(secrets.find, text.readings(data)))


def _masked(data: bytes, path: str) -> bytes:
    if not _has_secret(data):
        return data
    # A log need not be UTF-8. Its other bytes stay as they are.
    masked = secrets.mask(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    if b"\0" in data:
        try:
            masked = text.edit(data, secrets.mask)
        except LedgergateError:
            masked = data
    if _has_secret(masked):
        message = "the file holds a secret, and is not text that can be masked"
        raise LedgergateError(message, path=path, fix="save it as UTF-8, or leave it out of the ledger")
    return masked


def _attach(editor: Editor, source: str) -> str:
    """Copy a masked file into the evidence folder, and return the link to it."""
    if not os.path.isfile(source) or not (data := files.read_bytes(source)):
        raise LedgergateError(f"{source} is not a file, or is empty")
    if len(data) > limits.SCANNED_BYTES:
        raise LedgergateError(f"{source} is over the limit of {limits.SCANNED_BYTES >> 20} MiB", fix="attach a part")
    data, location, workspace = _masked(data, source), editor.location, editor.workspace
    if shared := workspace.config.evidence_dir:
        folder = os.path.join(workspace.repo.root, shared, location.id)
    else:
        folder = disk_path(location, layout.EVIDENCE)
    stem, ending = os.path.splitext(re.sub(r"[^A-Za-z0-9._-]+", "-", os.path.basename(source)).lstrip(".-") or "file")
    names = (f"{stem}{ending}" if number == 1 else f"{stem}-{number}{ending}" for number in itertools.count(1))
    name = next(name for name in names if files.read_bytes(os.path.join(folder, name)) in (None, data))
    editor.put(os.path.join(folder, name), data)
    link = os.path.relpath(os.path.join(folder, name), disk_path(location)).replace(os.sep, "/")
    return f"[{inline.as_text(name)}]({link})"
