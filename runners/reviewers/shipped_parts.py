"""A reviewer's ship of one part of a large diff, kept so that the part is not read again while it stays as it is."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ...ledger.rounds import SHIP, Remark
from ...repo import cache
from ...repo.declared import Reviewer
from .answer import Answer, Ruling

_JUDGED_BY = ("diff", "stage", "goal", "questions", "project_rules", "incremental")


def keep(reviewer: Reviewer, request: Mapping[str, Any], given: Answer) -> None:
    rows = ([*map(tuple, given.findings)], [*map(tuple, given.rulings or ())])
    cache.put(_key(reviewer, request), (given.summary, given.model, *rows))


def find(reviewer: Reviewer, requests: Sequence[Mapping[str, Any]]) -> list[Answer | None]:
    """Return the kept ship of each part, or None. No round is made of kept answers alone, so that each is a review."""
    found = [_kept(reviewer, request) for request in requests]
    return [None] * len(found) if all(found) else found


def _kept(reviewer: Reviewer, request: Mapping[str, Any]) -> Answer | None:
    blocked = (row["path"] for row in request["previous_findings"] if Remark(**row).blocks)
    if set(blocked).intersection(request["files"]) or not (found := cache.look_up(_key(reviewer, request))):
        return None
    summary, model, findings, rulings = found[0]
    return Answer(SHIP, summary, tuple(map(Remark._make, findings)), model, tuple(map(Ruling._make, rulings)))


def _key(reviewer: Reviewer, request: Mapping[str, Any]) -> str:
    return f"shipped part\0{reviewer.key}\0{reviewer.model}\0{json.dumps([request[key] for key in _JUDGED_BY])}"
