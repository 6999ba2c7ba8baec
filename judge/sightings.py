"""The sessions that a branch has commits of, and which branch each one belongs to."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..ledger import layout, pins, reader
from ..ledger.reader import LedgerLocation
from ..repo.activity import Naming, Step
from ..repo.snapshot import Stored, Tree
from ..sessions import liveness
from .branches import Branches, Tip

OF_THE_BASE = "of the base"  # the identity of a session that the base has too


class Sighting(NamedTuple):
    id: str
    identity: Hashable  # it tells apart two sessions that have one id
    tip: Tip
    location: LedgerLocation | None  # None where its ledger is in no commit
    steps: Sequence[Step]  # its own, oldest first
    later: int  # how many commits the branch has made since
    is_buried: bool  # another session's are among those
    has_landed: bool  # but commits of its own came after its ledger's last change


def on(branches: Branches, tip: Tip, landed: Mapping[str, Naming]) -> Iterator[Sighting]:
    """Those that have landed are left out, also where a squash or a rebase landed them under other commits."""
    own: dict[str, list[int]] = {}
    for at, step in enumerate(tip.steps):
        touched = (layout.session_of(change.path, tip.folder) for change in step.changes)
        for name in {*step.message.sessions, *filter(None, touched)}:
            own.setdefault(name, []).append(at)
    newest = max((positions[-1] for positions in own.values()), default=0)
    tree = branches.repo.tree(tip.commit)
    for name, positions in own.items():
        steps = [tip.steps[at] for at in positions]
        changing = [step for step in steps if any(layout.session_of(c.path, tip.folder) == name for c in step.changes)]
        location = liveness.location_in(tree, tip.folder, name)
        copies = (liveness.location_in(branches.repo.tree(commit), branches.folder, name) for commit in branches.base)
        copy = max(filter(None, copies), key=lambda one: reader.read_session(one).claims_completion, default=None)
        if location:
            identity = _identity(location, copy, changing)
            has_landed = bool(copy and identity == OF_THE_BASE and _is_behind(location, copy, changing))
            if has_landed and steps[-1] in changing and not _goes_on(tip.steps[positions[-1] + 1 :]):
                continue
        else:
            identity, has_landed = _mark(steps[0]), False
            if changing or not layout.is_id(name) or _was_squashed(landed.get(name), steps[-1]):
                continue  # It was removed, renamed or landed.
        later = len(tip.steps) - 1 - positions[-1]
        yield Sighting(name, identity, tip, location, steps, later, positions[-1] < newest, has_landed)


def at_home(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Of the sightings of one session, those on its own branch, and not on one that is stacked on that."""
    on_top = [one for one in sightings if not one.is_buried] or sightings
    commits = [{step.oid for step in one.steps} for one in on_top]
    nearest = [
        one
        for one, own in zip(on_top, commits, strict=True)
        if not any(other.later < one.later and own <= theirs for other, theirs in zip(on_top, commits, strict=True))
    ]
    homes = {branch.name for one in nearest for branch in one.tip.branches}
    narrowed = ((one, [branch for branch in one.tip.branches if branch.name in homes]) for one in sightings)
    return [one._replace(tip=one.tip._replace(branches=branches)) for one, branches in narrowed if branches]


def _goes_on(later: Sequence[Step]) -> bool:
    """A commit that says nothing belongs to the session of the one before it."""
    return bool(later) and not (later[0].message.sessions or later[0].message.says_none)


def _mark(step: Step) -> Hashable:
    """Unlike a commit's id, this outlasts a rebase."""
    return step.author, step.written, step.message.subject


def _identity(location: LedgerLocation, copy: LedgerLocation | None, changing: Sequence[Step]) -> Hashable:
    """`start` records the moment. A ledger that was written by hand is known by the commit that added it."""
    path = location.path(layout.SESSION)
    added = [(step, c.new) for step in changing for c in step.changes if c.path == path and not c.old]
    start = reader.read_pins(location).start
    if copy and (not added or (start and start == reader.read_pins(copy).start) or _is_same(location, copy)):
        return OF_THE_BASE
    return start or tuple((_mark(step), entry) for step, entry in added[:1])


def _is_same(location: LedgerLocation, copy: LedgerLocation) -> bool:
    assert isinstance(location.files, Tree) and isinstance(copy.files, Tree)
    return all(
        location.files.entry(location.path(name)) == copy.files.entry(copy.path(name))
        for name in (layout.SESSION, pins.NAME)
    )


def _is_behind(location: LedgerLocation, copy: LedgerLocation, changing: Sequence[Step]) -> bool:
    """Whether the base has the session closed, and the branch has not gone on from that very ledger."""
    assert isinstance(copy.files, Stored)
    if reader.read_session(copy).status not in ("completed", "superseded"):
        return _is_same(location, copy) and bool(changing) and not changing[0].parents  # A shallow clone's edge.
    if _is_same(location, copy):
        return True
    as_landed = {location.path(name): copy.files.entry(copy.path(name)) for name in (layout.SESSION, pins.NAME)}
    return not any(change.old and change.old == as_landed.get(change.path) for s in changing for change in s.changes)


def _was_squashed(landed: Naming | None, last: Step) -> bool:
    """For a ledger that is in no commit, its trailer in a later commit of the base is the only sign."""
    return bool(landed and landed.committed >= last.committed)
