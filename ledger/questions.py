"""The numbered claims on which a reviewer rules: the acceptance criteria, and what the work did to the tests."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..repo import cache
from . import proof as proofs
from .proof import Proof

UNMET, MET, PERSON = RULINGS = ("unmet", "met", "person")  # Of several rulings on one claim, the earliest here stands.
CRITERION, UNCOMPARED, SCRIPT = "criterion", "uncompared", "script"  # with `proof.LOSSES`, the kinds of claim
_MOST_OF_A_KIND, _MOST_NAMES = 20, 50
_CLAIMS = {
    proofs.BROKEN: "The goal calls for editing these old tests of `{}`, which as they were fail on the new code",
    proofs.GONE: "The goal calls for losing these old tests of `{}`, which no longer run",
    proofs.SKIPPED: "The goal calls for skipping these old tests of `{}`, which ran before",
    UNCOMPARED: "No old test of `{}` is weakened by the edits to these files, which could not be measured",
    SCRIPT: "The check `{}` is no weaker for the change to these files, which its command names",
}


class Question(NamedTuple):
    id: str  # `C1` for a criterion, and `T1` for the rest
    text: str
    ruling: str = ""  # empty where nobody ruled
    because: str = ""
    about: str = ""  # for all but a criterion, its kind and a fingerprint of all that it names

    @property
    def kind(self) -> str:
        return self.about.partition(" ")[0] or CRITERION

    @property
    def key(self) -> str:
        """What tells this claim from others, in any round and any release."""
        return self.about or self.text

    @property
    def headline(self) -> str:
        return f"{self.id} {self.ruling or 'not ruled on'}: {self.text}"


def of(criteria: Iterable[str], measured: Mapping[str, Proof], scripts: Mapping[str, Sequence[str]]) -> list[Question]:
    """Return the claims, numbered. The mappings are by the name of a check."""
    claims = [claim for name in sorted(measured) for claim in _of_proof(name, measured[name])]
    claims += (_claim(SCRIPT, name, paths) for name, paths in scripts.items() if paths)
    return with_more((), [*(Question("", text) for text in criteria), *claims])


def with_more(asked: Sequence[Question], claims: Iterable[Question]) -> list[Question]:
    """Return the questions, and after them each claim that they lack, under the next number."""
    found, numbers = {one.key: one for one in asked}, Counter(one.id[:1] for one in asked)
    for claim in claims:
        if claim.key not in found:
            letter = "T" if claim.about else "C"
            numbers[letter] += 1
            found[claim.key] = claim._replace(id=f"{letter}{numbers[letter]}")
    return list(found.values())


def lacking(asked: Iterable[Question], claims: Iterable[Question]) -> list[Question]:
    known = {one.key for one in asked}
    return [claim for claim in claims if claim.key not in known]


def _of_proof(check: str, proof: Proof) -> Iterator[Question]:
    """Yield a claim for the tests of each class or file. Past a limit, one claim has all the rest."""
    for kind, tests in proof.losses.items():
        groups: dict[str, list[str]] = {}
        for test in tests:
            groups.setdefault(test.partition("::")[0], []).append(test)
        lists = list(groups.values())
        rest = [test for group in lists[_MOST_OF_A_KIND:] for test in group]
        yield from (_claim(kind, check, group) for group in (*lists[:_MOST_OF_A_KIND], rest) if group)
    if proof.uncompared:
        yield _claim(UNCOMPARED, check, proof.uncompared)


def _claim(kind: str, check: str, names: Sequence[str]) -> Question:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    mark = cache.fingerprint("\n".join([check, *names])).hex()[:16]
    text = f"{_CLAIMS[kind].format(check)}: {', '.join(names[:_MOST_NAMES])}{more}"
    return Question("", text, about=f"{kind} {mark}")
