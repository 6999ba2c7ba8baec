"""How much a plan's name has to do with a session's."""

import posixpath
import re

DATE = r"\d{4}-\d\d-\d\d"
_KINDS = {"fix", "refactor"}
_FILLER = {"feat", "chore", "docs", "plan", "plans", "design", "spec", "implementation", "requirements", "brainstorm"}
_FILLER |= {"md", "html", "a", "an", "the", "add", "to", "for", "of", "and", "in", "as", "with", "on"}
_FILLER |= {"implement", "execute", "create", "phase"}
_PHASE_STEPS = {"build", "run", "do", "start", "begin", "continue", "resume", "finish", "complete", "verify", "work"}
_PHASE_STEPS |= {"close", "gap", "gaps", "closure", "execution", "verification", "review", "capture", "context", "gsd"}
# As in "Phase 2.1", or the "docs(02)" and "feat(02-01)" of a commit's subject. A session's id has hyphens for both.
_PHASE_IN_TITLE = r"(?:^|-)phase-(\d+(?:-\d+)*)|^(?:docs|feat|plan)-(\d+(?:-\d+)*)"


def _all_words(text: str) -> frozenset[str]:
    return frozenset(word for word in re.findall(r"[^\W_]+", text.lower()) if not word.isdigit()) - _FILLER


def words(path: str) -> frozenset[str]:
    return _all_words(posixpath.basename(path)) - _KINDS


def date(path: str) -> str:
    found = re.search(DATE, posixpath.basename(path))
    return found[0] if found else ""


def _numbers(text: str) -> list[int]:
    return [int(part[:9]) for part in re.findall(r"\d+", text)]


def order(path: str) -> list[int]:
    """Plans are named by their date or their number, so this sorts them as they were made."""
    return _numbers(posixpath.basename(path))


def names_phase(session: str, path: str) -> bool:
    """Whether the session's title names the phase whose number opens the folder's name, and no other subject."""
    own = re.search(r"(?:^|/)phases/(?:[A-Z]\w*-)?(\d+(?:[.-]\d+)*)[^/]*$", path)
    named = [found[1] or found[2] for found in re.finditer(_PHASE_IN_TITLE, re.sub(rf"^{DATE}-", "", session))]
    if not own or _numbers(own[1]) not in map(_numbers, named):
        return False
    subject = words(session) - _PHASE_STEPS
    return not subject or bool(subject & words(path))


def likeness(session: str, path: str) -> tuple[bool, bool, int]:
    """Greater for a closer name, and all false for no likeness. A date alone is none."""
    if names_phase(session, path):
        return True, True, 1000
    wanted, own = words(session), words(path)
    shared = wanted & own
    if not shared or (len(shared) * 2 <= len(wanted | own) and shared not in (wanted, own)):
        return False, False, 0
    return True, date(path) == date(session), len(shared) + (wanted == own)


def closest(session: str, paths: list[str]) -> list[str]:
    best = max((likeness(session, path) for path in paths), default=(False,))
    return [path for path in paths if best[0] and likeness(session, path) == best]


def is_same_work(session: str, path: str) -> bool:
    """Likeness enough where nothing else ties the two. A fix to what a plan built is other work."""
    wanted, own = _all_words(session), _all_words(posixpath.basename(path))
    if (wanted - own) & _KINDS:
        return False
    wanted, own = wanted - _KINDS, own - _KINDS
    return names_phase(session, path) or (bool(wanted) and len(wanted & own) * 3 >= len(wanted | own) * 2)


def is_about(session: str, path: str, title: str) -> bool:
    """Whether most of the session's words are in the plan's name or title."""
    wanted, own = _all_words(session), _all_words(f"{posixpath.basename(path)} {title}")
    return not (wanted - own) & _KINDS and len(wanted & own) * 2 > len(wanted)


def undated_end(path: str) -> str:
    """What a move to an archive leaves of a file's path: its dated name, or else its name and that of its folder."""
    folder, name = posixpath.split(path)
    return name if date(name) else re.sub(rf"^{DATE}-", "", posixpath.basename(folder)) + f"/{name}"
