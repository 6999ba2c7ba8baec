"""Findings as SARIF 2.1.0, with each property that GitHub's code scanning requires."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .. import __version__
from ..repo import cache, config
from ..rules.catalog import RULES
from ..rules.rule import Finding, Rule
from . import formats


def log(findings: Sequence[Finding]) -> dict[str, Any]:
    seen: Counter[str] = Counter()
    results = []
    for finding in findings:
        identity = _identity(finding)
        seen[identity] += 1
        results.append(_result(finding, f"{identity}:{seen[identity]}"))
    driver = {"name": "ledgergate", "version": __version__, "rules": [_rule(rule) for rule in RULES.values()]}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": f"{rule.summary} {rule.explanation}"},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, fingerprint: str) -> dict[str, Any]:
    # Code scanning shows no result without a place, so one that is about no file stands at the config.
    line = finding.line or 1
    place = {
        "artifactLocation": {"uri": _uri(finding.path or config.NAME)},
        "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2},
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": {"text": formats.full_text(finding)},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }


def _uri(path: str) -> str:
    # Only a ledger that is kept outside the repository has an absolute path.
    return Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))


def _identity(finding: Finding) -> str:
    """Return a fingerprint with no line number and no count, so that an alert stays the same while work goes on."""
    words = re.sub(r"^\d+ files? ", "", finding.message)
    return cache.fingerprint(ascii((finding.rule, finding.session, finding.path, words))).hex()[:16]
