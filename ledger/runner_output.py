"""What a test runner's own output says of a run."""

import re
from collections import Counter

_LONGEST_LINE = 300
_COUNTED = r"\b(\d{1,9}) (passed|failed|skipped|ignored|passing|failing)\b"
_SOME = r"[1-9]\d*"
# A summary line of each runner, with `{n}` in place of the number of tests that ran.
_RAN = (
    r"(?:\d+ [a-z]+, )*{n} (?:passed|failed|passing|failing|pass|fail|xfailed|xpassed)\b",  # pytest, mocha, bun
    r"ran {n} tests? in ",  # unittest
    r"test result: \w+\. (?:0 passed; (?=[1-9]))?{n} (?:passed|failed)",  # cargo
    r"summary \[[^\]]*\] {n} tests? run",  # nextest
    r"tests:? (?:\d+ [a-z]+(?:,| \|) )*{n} (?:passed|failed)",  # jest, vitest, pest
    r"[#ℹ] (?:pass|fail) {n}$",  # node:test
    r"1\.\.{n}(?: #.*)?$",  # TAP
    r"(?:\d+ doctests?, )?{n} (?:examples?|specs?|runs|tests?), \d+ (?:failures?|assertions?)",  # rspec and its like
    r"(?:\[\w+\] )?tests run: {n},",  # maven
    r"\w+! - failed: \d+, passed: {n},|(?:total tests|test summary: total): {n}\b",  # dotnet
    r"ok \({n} tests?",  # phpunit
    r"\d+% tests passed, \d+ tests failed out of {n}$",  # ctest
    r"executed {n} tests?, ",  # XCTest
    r"\[ passed \] {n} tests?",  # googletest
)
_GO_RAN = r"ok \S+ (?:[\d.]+s|\(cached\))(?!.*no tests to run)|--- (?:pass|fail): "
_NONE_RAN = (
    r"no tests ran\b|collected 0 items|(?:\d+ (?:skipped|deselected|warnings?),? )+in [\d.]+s",  # pytest
    r"(?:\?|ok) \S+ .*\[no (?:test files|tests to run)\]|testing: warning: no tests to run",  # go
    r"(?:\[\w+\] |error: )?no (?:tests?|test files|specs|examples) (?:were )?(?:found|to run|executed)",
    r"tests:? (?:no tests|0 total|(?:\d+ (?:skipped|todo)(?:,| \|)? )+(?:\d+ total|\(\d+\)))$",  # jest, vitest
    r"no test (?:is available|matches)|(?:\[\w+\] )?tests are skipped|> task \S*:test no-source",  # dotnet, maven
)
# Only the last such line of a runner counts: an earlier one may be of a first try, or printed by a test.
_LAST_SUMMARIES = (
    (r"(?:\d+ [a-z]+,? )+in [\d.]+ ?s", rf"\b{_SOME} (?:failed|errors?)\b"),  # pytest
    (r"ok(?: \(.*\))?$|failed \((?:failures|errors)=", r"^failed"),  # unittest
    (r"tests:? \d+ (?:failed|passed|skipped)", rf"\b{_SOME} failed"),  # jest, vitest
    (r"test (?:suites:|files) \d+ (?:failed|passed)", rf"\b{_SOME} failed"),
    (r"\d+ passing \(|\d+ failing$", rf"^{_SOME} failing"),  # mocha
    (r"[#ℹ] fail \d+$|\d+ fail$", rf"\b{_SOME}\b"),  # node:test, bun
    (r"\d+ (?:examples?|specs?|runs|tests?), \d+ (?:failures?|assertions?)", rf"\b{_SOME} (?:failure|error)"),
    (r"(?:\[\w+\] )?tests run: \d+, failures: |tests: \d+, assertions: ", rf"(?:failures|errors): {_SOME}"),
    (r"\d+% tests passed, |\d+ tests completed, ", rf"\b{_SOME} (?:tests )?failed"),  # ctest, gradle
)
# cargo, go and dotnet close each suite with a line of its own.
_FAILED_SUITE = rf"test result: failed\. |fail \S+ (?:[\d.]+s|\[(?:build|setup) failed\])$|failed! - failed: {_SOME},"


def reports_no_tests(output: str) -> bool:
    """Whether some runner says that no test ran, and none says that any did."""
    lines = _lines(output)
    if any(line.startswith("# pass ") for line in lines):  # A plan of TAP's counts the skipped tests too.
        lines = [line for line in lines if not line.startswith("1..")]
    some = "|".join([*(summary.replace("{n}", _SOME) for summary in _RAN), _GO_RAN])
    none = "|".join([*(summary.replace("{n}", "0") for summary in _RAN), *_NONE_RAN])
    return any(re.match(none, line) for line in lines) and not any(re.match(some, line) for line in lines)


def reports_failures(output: str) -> bool:
    """Whether a runner's closing summary counts failed tests."""
    lines = _lines(output)
    for summary, failures in _LAST_SUMMARIES:
        last = next((line for line in reversed(lines) if re.match(summary, line)), "")
        if re.search(failures, last):
            return True
    return any(re.match(_FAILED_SUITE, line) for line in lines)


def counts(output: str) -> str:
    """Return the numbers of a runner's closing summary, as in `31 passed, 2 skipped`. Empty if it has none."""
    lines = _lines(output)
    suites = [line for line in lines if line.startswith("test result: ")]  # cargo closes each suite with one.
    summaries = suites or [line for line in lines if re.search(_COUNTED, line)][-1:]
    numbers: Counter[str] = Counter()
    for number, kind in re.findall(_COUNTED, " ".join(summaries)):
        numbers[kind] += int(number)
    ran = re.findall(r"(?m)^ran (\d{1,9} tests?) in ", "\n".join(lines))  # unittest
    return ", ".join(f"{number} {kind}" for kind, number in numbers.items() if number) or "".join(ran[-1:])


def _lines(output: str) -> list[str]:
    """Return the lines in lower case, without colours, padding or pytest's rules."""
    plain = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", output).lower()
    return [" ".join(line.split()).strip("= ")[:_LONGEST_LINE] for line in plain.splitlines()]
