"""A whole ledger, read from any snapshot. A file that can't be read becomes a fact, not an exception."""

import posixpath
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from ..repo import text as texts
from ..repo.config import Config
from ..repo.errors import LedgergateError
from ..repo.snapshot import OutsideRepository, Snapshot, join
from . import conflicts, decisions, evidence, layout, lessons, models, pins, rounds, session
from .decisions import Decision

_T = TypeVar("_T")


class LedgerLocation(NamedTuple):
    """Where one ledger is."""

    id: str
    files: Snapshot
    prefix: str  # its folder within `files`
    shown: str  # its folder as messages name it
    tracked: bool

    def path(self, name: str) -> str:
        return join(self.prefix, name)


class Ledger(NamedTuple):
    location: LedgerLocation
    session: session.Session
    decisions: list[decisions.Decision]
    lessons: lessons.Lessons | None
    pins: pins.Pins
    has_plan: bool
    errors: tuple[LedgergateError, ...]

    @property
    def id(self) -> str:
        return self.location.id

    def shown(self, name: str) -> str:
        return f"{self.location.shown}/{name}"

    @property
    def has_lessons(self) -> bool:
        return self.lessons is not None and self.lessons.fault is None

    @property
    def had_trouble(self) -> bool:
        """Whether a run has ever failed, or a review blocked."""
        has_block = any(one.verdict == rounds.BLOCK for one in self.pins.rounds)
        return has_block or any(entry.is_failed_run for entry in self.session.evidence)

    @property
    def owes_lesson(self) -> bool:
        """Whether it was closed with no lesson, though a run has failed or a review has blocked."""
        return bool(self.lessons and self.lessons.says_none and self.had_trouble and not self.session.later_lessons)

    @property
    def needs_lesson(self) -> bool:
        return self.owes_lesson or not self.has_lessons

    @property
    def is_plan_found(self) -> bool:
        """Whether its plan may be chosen for it: nobody has named one, or changed the spine to none."""
        found = self.pins.found
        if not found or found.plan != self.session.plan:
            return False
        return self.session.spine == "none" if found.any_spine and not found.plan else self.session.spine != "none"

    def models_at(self, label: str) -> set[str]:
        """Return the underlying models of a stage: those in its field, and those that the agent hooks saw there."""
        seen = filter(None, map(models.underlying, self.pins.seen.get(label, ())))
        return models.of_stage(self.session, label).union(seen)

    def waiver(self, rule: str, config: Config) -> Decision | None:
        """Return the decision that waives a rule, if it counts. With `reviewers` set, a typed one does not."""
        if not config.waivers or (config.reviewers and rule not in (self.pins.waived or ())):
            return None
        return next((decision for decision in reversed(self.decisions) if decision.waives == rule), None)

    @property
    def deferral(self) -> Decision | None:
        return next((decision for decision in reversed(self.decisions) if decision.defers), None)


def has_session(files: Snapshot, folder: str) -> bool:
    try:
        return files.mode(join(files.resolve(folder), layout.SESSION)) is not None
    except OutsideRepository:
        return False


def _part(location: LedgerLocation, name: str, parse: Callable[[str], _T], errors: list[LedgergateError]) -> _T | None:
    """Return a parsed file, or None if it is missing or can't be read. The cause is added to `errors`."""
    try:
        text = location.files.text(location.path(name))
        conflicts.refuse(text or "")
        return None if text is None else parse(text)
    except LedgergateError as error:
        error.path = f"{location.shown}/{name}"
        errors.append(error)
        return None


def lossy_text(location: LedgerLocation, name: str) -> str:
    """Return a file's text whatever its encoding, or "". A landed ledger must stay listed, and is not judged again."""
    try:
        return texts.lossy(location.files.read(location.path(name)) or b"")
    except LedgergateError:
        return ""


def read_session(location: LedgerLocation) -> session.Session:
    """Return the fields, to list a session or to see whether it is closed. The judge uses `read`, which has errors."""
    text = lossy_text(location, layout.SESSION)
    try:
        conflicts.refuse(text)
        return session.parse(text)
    except LedgergateError:
        return session.Session({})


def read_pins(location: LedgerLocation) -> pins.Pins:
    return _part(location, pins.NAME, pins.parse, []) or pins.Pins()


def read(location: LedgerLocation) -> Ledger:
    errors: list[LedgergateError] = []
    for name in (layout.PLAN, layout.REVIEWS):  # No gate depends on their text, so only a conflict counts here.
        _part(location, name, str, errors)
    errors = [error for error in errors if isinstance(error, conflicts.Conflict)]
    ledger = Ledger(
        location,
        _part(location, layout.SESSION, session.parse, errors) or session.Session({}),
        _part(location, layout.DECISIONS, decisions.parse, errors) or [],
        _part(location, layout.LESSONS, lessons.parse, errors),
        _part(location, pins.NAME, pins.parse, errors) or pins.Pins(),
        has_content(location.files, location.path(layout.PLAN)),
        tuple(errors),
    )
    if ledger.pins.waived is not None:
        return ledger
    # Stored pins may not list their waivers. What `waive` recorded is then known by its title.
    recorded = (one.waives for one in ledger.decisions if one.waives and one.title == f"Waive {one.waives}")
    return ledger._replace(pins=ledger.pins._replace(waived=tuple(dict.fromkeys(recorded))))


def has_content(files: Snapshot, path: str) -> bool:
    try:
        real = files.resolve(path)
        if files.is_dir(real):
            return any(has_content(files, child) for child in files.files(real) if files.resolve(child) == child)
        data = files.content(real) if files.is_file(real) else b""
    except LedgergateError:
        return False
    return data is None or bool(data.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"))


def any_evidence_file(files: Snapshot, paths: Iterable[str]) -> bool:
    """Return whether any of the files is evidence. An empty one, a hidden one and the output of `verify` are not."""
    own = (path for path in paths if not re.fullmatch(rf"\..*|{evidence.RUN_OUTPUT}", posixpath.basename(path)))
    return any(has_content(files, path) for path in own)


def has_written_evidence(ledger: Ledger, project: Snapshot) -> bool:
    """Return whether an entry or a file of the ledger shows acceptance. Links start at the ledger or at the root."""
    location = ledger.location
    entries = [entry for entry in ledger.session.evidence if not entry.is_run]

    def leads_somewhere(link: str) -> bool:
        from urllib.parse import unquote

        path = re.sub(r":\d+(?:-\d+)?$", "", unquote(link)).replace("\\", "/")
        beside = posixpath.normpath(join(location.shown, path))
        places = ((location.files, location.path(path)), (project, beside), (project, path.lstrip("/")))
        return any(has_content(*place) for place in places)

    if any(entry.shows_acceptance and all(map(leads_somewhere, entry.links)) for entry in entries):
        return True
    # The log of a failed or skipped gate does not become evidence by being in the folder.
    disowned = {location.path(link) for entry in entries if not entry.shows_acceptance for link in entry.links}
    attached = location.files.files(location.path(layout.EVIDENCE))
    return any_evidence_file(location.files, (path for path in attached if path not in disowned))
