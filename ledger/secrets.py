"""Credentials, known by their issuers' formats or by the name they are assigned to.

Nothing is judged by entropy alone, so hashes and model selectors are never secrets.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar, cast

_T = TypeVar("_T")
MASK = "[redacted]"
_NAMES = r"(?i:passw(?:or)?d|[_-]pass|secret|token|(?:api|access|private|secret|account)[_ -]?key)"
# What code puts between a name and its quoted value: a bracket, a type, a line's end, or a default's comma.
_TO_QUOTE = r"[\"'\]]{0,2}(?:: ?[\w\[\]&| ]{1,40})? {0,20}(?::=|=>|[:=,])[\s(]{0,40}[bru]?"

# Between the lines of a key, also where it stands in a string or a comment.
_GAP = r"(?:[\s\"'`,;#>*.]|\\[nr]?|\+(?=\s)|//(?=\s)){1,200}"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*"
# Each pattern is compiled and run only when one of its lower-case hints is in the text.
_FORMATS: tuple[tuple[str, tuple[str, ...], str], ...] = (
    (
        "private key",
        ("private key",),
        rf"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:{_GAP}(?:{_KEY_HEADER}|[A-Za-z0-9+/=]{{16,}}))*"
        rf"(?:(?:{_GAP}[A-Za-z0-9+/=]{{1,15}})?(?:{_GAP})?-----END [A-Z0-9 ]*-----)?",
    ),
    ("AWS access key", ("akia", "asia", "abia", "acca"), r"\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"\bgh[pousr]_[A-Za-z0-9]{30,}"),
    ("GitHub token", ("github_pat_",), r"\bgithub_pat_\w{40,}"),
    ("GitLab token", ("glpat-", "gldt-", "glrt-", "glptt-"), r"\bgl(?:pat|dt|rt|ptt)-[\w-]{20,}"),
    ("Anthropic key", ("sk-ant-",), r"\bsk-ant-[a-z]+\d*-[\w-]{20,}"),
    ("API key", ("sk-",), r"(?<![\w-])sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|[A-Za-z0-9]{32,})"),
    ("Slack token", ("xox", "xapp-"), r"\b(?:xox[abeoprs]|xapp)-\d+-[A-Za-z0-9-]{10,}"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/T\w+/B\w+/(?P<value>\w{16,})"),
    ("Stripe key", ("k_live_",), r"\b[rs]k_live_[A-Za-z0-9]{20,}"),
    ("Google API key", ("aiza",), r"\bAIza[\w-]{35}"),
    ("npm token", ("npm_",), r"\bnpm_[A-Za-z0-9]{36}"),
    ("PyPI token", ("pypi-age",), r"\bpypi-AgE[\w-]{50,}"),
    ("Hugging Face token", ("hf_",), r"\bhf_[A-Za-z0-9]{34,}"),
    ("SendGrid key", ("sg.",), r"\bSG\.[\w-]{22}\.[\w-]{43}"),
    ("JSON web token", ("eyj",), r"(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}"),
    ("password in a URL", ("://",), r"://[^\s:/@]{0,100}:(?P<value>[^\s:/@]{4,200})@"),
    ("authorization header", ("bearer ", "basic "), r"(?i:\bbearer|authorization: basic) (?P<value>[\w.~+/=-]{20,})"),
    *(
        ("assigned credential", ("passw", "_pass", "-pass", "secret", "token", "key"), _NAMES + rest)
        for rest in (
            r"(?:>|[\"'`*]{0,2}[ \t]?[:=][ \t*]{0,3}[\"'`]?)(?P<value>[\w+/=!@#$%^&~-]{12,})(?![\w(]|\.\w)",
            _TO_QUOTE + r"[\"'](?P<value>[^\s\"']{12,200})[\"']",
        )
    ),
    (
        "password in a command",
        ("curl ",),
        r"\bcurl .{0,300}?(?<!\S)(?:-u ?|--user[ =])[\"']?[^\s:]*:(?P<value>[^\s\"']{4,})",
    ),
    (
        "password in a command",
        ("mysql", "mariadb"),
        r"\b(?:mysql|mariadb)\S* .{0,300}?(?<!\S)-p(?P<value>[^\s\"']{8,})",
    ),
)
_STAND_IN = (
    r"(?i)^[\[<{$%*]|redacted|x{6}|\*{3}|^(?:your|my|dummy|fake|example|changeme|placeholder)"
    r"|^(?:pass(?:word)?|secret|postgres|test)$"
)


class Match(NamedTuple):
    kind: str
    start: int
    end: int


def _is_real(kind: str, value: str) -> bool:
    """Return whether a matched value is a secret, and not a stand-in or a word."""
    if kind == "private key":
        return True
    if re.search(_STAND_IN, value):
        return False
    if kind not in ("assigned credential", "authorization header"):
        return True
    # Words, names of variables, paths and model selectors are short runs between separators.
    runs = re.findall(r"[^\s_/-]{10,}", value)
    mixed = any(re.search(r"\d", run) and re.search(r"[A-Za-z]", run) for run in runs)
    return mixed or (len(value) >= 32 and bool(runs) and not value.islower() and not value.isupper())


def _scan(text: str) -> Iterator[Match]:
    lowered = text.lower()
    for kind, hints, pattern in _FORMATS:
        if any(hint in lowered for hint in hints):
            for found in re.finditer(pattern, text):
                start, end = found.span("value" if "value" in found.re.groupindex else 0)
                if _is_real(kind, text[start:end]):
                    yield Match(kind, start, end)


def find(text: str) -> list[Match]:
    found: list[Match] = []
    for secret in sorted(_scan(text), key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(secret.end, found[-1].end))
        else:
            found.append(secret)
    return found


def mask(text: str, stand_in: Callable[[str], str] = lambda secret: MASK) -> str:
    pieces, position = [], 0
    for secret in find(text):
        pieces += [text[position : secret.start], stand_in(text[secret.start : secret.end])]
        position = secret.end
    return "".join(pieces) + text[position:]


def throughout(value: _T, masking: Callable[[str], str] = mask) -> _T:
    """Return a value with every text in it masked. Do so before any is cut: half a secret is not recognized."""
    if isinstance(value, str):
        return cast(_T, masking(value))
    if isinstance(value, dict):
        return cast(_T, {key: throughout(item, masking) for key, item in value.items()})
    if isinstance(value, list | tuple):
        make = getattr(value, "_make", type(value))
        return cast(_T, make(throughout(item, masking) for item in value))
    return value
