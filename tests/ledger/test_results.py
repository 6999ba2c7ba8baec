"""The wordings here were written and labelled by a model."""

import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.ledger import fields, runner_output, session
from ledgergate.ledger.evidence import Entry
from ledgergate.ledger.verification import Gate
from samples import session as sample


def lines(text):
    return text.strip().split("\n")


PASSES = lines("""
passed
PASS
`passed`
**Passed.**
ok
✅
✔️ 48 passed
green
all green
all good
done
browser passed
browser-verified
desktop and verified
verified manually
142 passed (includes error handling)
# pass 12 # fail 0
all 12 pass (red-green TDD)
12 passed, 0 failed
12/12
12 of 12 passing
100% passing
1,204 passed
===== 31 passed, 2 skipped, 1 xfailed, 3 warnings in 0.42s =====
Tests: 2 skipped, 40 passed, 42 total
Test Files 3 passed (3) Tests 19 passed (19)
ok  example.test/orders  0.012s
test result: ok. 9 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out
27 examples, 0 failures
27 examples, 0 failures, 2 pending
14 passing (32ms)
Tests run: 8, Failures: 0, Errors: 0, Skipped: 0
Passed! - Failed: 0, Passed: 17, Skipped: 0, Total: 17
Ran 6 tests in 0.01s OK
OK (skipped=1, expected failures=1)
100% tests passed, 0 tests failed out of 5
pass 12 fail 0
10 runs, 31 assertions, 0 failures, 0 errors, 0 skips
exit 0
passed (exit=0, failures=0)
pytest -q exited with code 0
no failures
none failed
passed with no errors or failures
passed without errors
nothing failed, everything passes
failed before the fix, passes now
passed (failed before the fix)
failed at first, now green
red, then green
red -> green
2 failed initially; fixed; 14 passed
2 failed, both fixed, all pass
passed (fixed 2 failing tests)
the 3 previously failing tests now pass
the failing test passes
no longer failing
passed before and after the refactor
passed on the first run
passed on retry
failed login tests pass
passed (covers failed logins and timeouts)
passed (covers errors, timeouts and retries)
9 passed including the error cases
passed: test_failed_upload, test_error_page
error-path tests pass
passed (--fail-fast)
passed with 91% coverage
passed, coverage: 91%
passed with CI=1
passed locally
passed but slow
unit passed, e2e skipped
passed (e2e not run)
11/12 passed, 1 skipped
passed, 2 expected failures
passed, no regressions
passed (will add more later)
passed (was failing)
passed (the new test fails on main, passes here)
passed (asserts that the upload fails when the disk is full)
passed (partial refunds)
8 passed (timeout=30s)
12 ✅ 0 ❌
vitest 64/64, playwright 9/9
all passing, including the two that were broken
0 vulnerabilities
no findings
clean (2 low findings accepted)
no high or critical findings
passed (1 critical finding fixed)
""")
FAILURES = lines("""
# tests 13 # pass 12 # fail 1
failed
FAIL
✗
❌ see the log
red
not passed
not_passed
not passing
did not pass
didn't pass
doesn't pass yet
not all tests pass
no tests pass
not ok
not green
exit 1
exit code 137
rc=2
non-zero exit
2 failed
two failures
3 tests failing
3 tests failing intermittently
1 failing auth test
passed except 2 failures
passed with errors
passed (2 failed)
passed; one test still fails
11/12
11/12 passed
passed 11 of 12
0/12 passed
95% passing
1 failed, 9 passed
9 passed and 1 failed
2 failed, 10 pass now
10 passed, 1 error in 0.3s
40 passed, 2 failed (pre-existing)
40 passed, 2 unrelated failures
40 passed, 2 were already failing before my change
Tests: 1 failed, 40 passed, 41 total
test result: FAILED. 8 passed; 1 failed; 0 ignored
--- FAIL: TestExport (0.00s)
27 examples, 1 failure
14 passing, 1 failing
Tests run: 8, Failures: 0, Errors: 2
Failed: 1, Passed: 17
FAILED (failures=1)
FAILED tests/test_export.py::test_rows
pass 11 fail 1
timed out
10 passed, then timed out before finishing
crashed
ImportError
error
does not compile
passed before the refactor, fails now
passed, then failed
lint failed, the tests pass now
3 failed, 2 fixed, the rest pass
2 failed, will be fixed; 10 passed
2 failures not fixed
pending (2 failing)
browser failed
jest 63/64
passed (checks are failing)
12 passed, 1 cancelled
12✅ 1❌
passed (1 critical finding open)
2 high severity vulnerabilities
""")
NOT_RUN = lines("""
pending
skipped
N/A
off
none
unavailable
not run
not yet run
not verified
not applicable
not needed
wasn't run
not run (docs only)
no tests
no automated tests for this package
n/a (no UI)
n/a — nothing can fail
skipped (the emulator crashed)
skipped: no browser
browser unavailable
browser pending
could not run
in progress
will run later
⏳
-
""")
UNCLEAR = lines("""
all pass but one
to be passed
should pass
expected to pass
will pass
probably passes
mostly passing
most tests pass
almost green
passed?
passed (I think)
passed (not run)
passed (not re-run after the last edit)
passed, pending CI
passes if the database is up
passed except the slow ones
passed apart from one
all but one pass
passed but not on Windows
passed earlier
passed before the refactor
failed before the fix
no new failures
0 passed
0 passed; 0 failed; 57 filtered out
passed (0 tests)
passed (no tests ran)
12 skipped
12 tests, 11 passed
flaky
partial
38 pass, 2 don't
passes locally but CI disagrees
green once the server is restarted
passed with the assertion commented out
only 3 pass
tests were passing
failed, fixed, not rerun
everything but the export test passes
written
see the log
run on a clean checkout
passed/failed
~~passed~~
<state>
3 vulnerabilities
""")


def answer(gates):
    if any(gate.failed for gate in gates):
        return "failed"
    if any(gate.is_unclear for gate in gates):
        return "unclear"
    return "passed" if gates[0].passed else "not run"


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        *((state, "passed") for state in PASSES),
        *((state, "failed") for state in FAILURES),
        *((state, "not run") for state in [*NOT_RUN, ""]),
        *((state, "unclear") for state in UNCLEAR),
    ],
)
def test_a_state(state, expected):
    assert answer([Gate("tests", state, 1)]) == expected
    assert answer(session.parse(sample(Verification=f"tests={state}; UI=n/a")).gates) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2 failed; UI=n/a", [("tests", "failed"), ("ui", "not run")]),
        ("3 tests failing, lint: clean", [("tests", "failed"), ("lint", "passed")]),
        ("✗; UI=n/a", [("tests", "failed"), ("ui", "not run")]),
        ("looked at it; UI=n/a", [("tests", "unclear"), ("ui", "not run")]),
        ("unit tests=passed; DAP=used", [("tests", "passed"), ("dap", "not run")]),
        ("browser UI=passed", [("ui", "passed")]),
        ("Tests run: 8, Failures: 2", [("tests", "failed")]),
        ("tests=passed\n  - against the staging data", [("tests", "passed")]),
        ("see below\n  - tests: passed", [("tests", "passed")]),
        ("tests=passed\n  - 2 failed on Windows", [("tests", "passed"), ("tests", "failed")]),
        ("\n  - [x] tests: passed\n  - [ ] security: passed", [("tests", "passed"), ("security", "unclear")]),
    ],
)
def test_the_gates_of_a_field(value, expected):
    assert [(gate.name, answer([gate])) for gate in session.parse(sample(Verification=value)).gates] == expected


SHIPS = lines("""
ship (2 nits fixed)
ship — no blockers
ship (P1 fixed and re-reviewed)
ship (no P0/P1)
ship (0 blockers, 3 minor issues)
ship; 2 blockers found, both fixed
ship (P1 and P2 resolved)
ship (fixed the critical bug)
ship — 2 nits remain
ship (2 P2s deferred to a follow-up)
ship (non-blocking comments only)
ship (reviewed by vendor/beta-2, high confidence)
ship (reviewer found no issues)
ship (no review comments)
ship (no changes needed)
ship (requested changes made)
ship (after 2 rounds)
ship (round 1 blocked, all addressed)
ship — error handling looks right
ship ✅ (approved)
✅ ship
""")
NOT_SHIPS = lines("""
ship (not reviewed)
ship (not actually reviewed)
ship (no review)
ship (without review)
ship (unreviewed)
ship (self-reviewed)
ship (reviewed by me)
ship (review skipped)
ship (review not done)
ship (reviewer unavailable)
ship (reviewer timed out)
ship (needs review)
ship, subject to fixing the P1
ship, as long as CI is green
ship — conditional on the migration
ship, after the migration is checked
ship (after fixing the P1)
ship; fix the race first
ship; 2 blockers remain
ship (1 P1 open)
ship (P1 not fixed)
ship (P1 to be fixed)
ship (1 P1, 2 nits fixed)
ship (one critical issue outstanding)
ship (changes requested)
ship (tests failing)
ship (probably)
ship (tentative)
ship (looks fine, but do not merge)
ship (the reviewer said block)
ship (withdrawn)
ship (own assessment)
ship (no answer, going ahead anyway)
""")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((value, "ship") for value in SHIPS),
        *((value, None) for value in [*NOT_SHIPS, "block | ship", "blocker-free"]),
        *((f"block{note}", "block") for note in (" (pending a fix)", " until the P1 is fixed", ", or not", "?")),
        ("❌ block", "block"),
    ],
)
def test_a_verdict(value, expected):
    assert fields.choice(value, session.FIELDS[session.VERDICT][1]) == expected


@pytest.mark.parametrize(
    ("output", "no_tests", "failures"),
    [
        ("collected 0 items\n\n==== no tests ran in 0.01s ====", True, False),
        ("=== 4 deselected in 0.02s ===", True, False),
        ("3 skipped, 1 warning in 0.02s", True, False),
        ("\x1b[32m=== 4 passed, 2 deselected in 0.02s ===\x1b[0m", False, False),
        ("=== 1 failed, 3 passed in 0.02s ===", False, True),
        ("3 passed, 1 error in 0.02s", False, True),
        ("3 passed, 1 xfailed in 0.02s", False, False),
        ("=== 1 failed in 0.1s ===\n=== no tests ran in 0.1s ===\n=== 9 passed in 1.2s ===", False, False),
        ("Ran 0 tests in 0.000s\n\nOK", True, False),
        ("Ran 3 tests in 0.000s\n\nFAILED (errors=1)", False, True),
        ("test result: ok. 0 passed; 0 failed; 0 ignored; 8 filtered out", True, False),
        ("test result: ok. 2 passed; 0 failed\ntest result: ok. 0 passed; 0 failed", False, False),
        ("test result: FAILED. 0 passed; 1 failed; 0 ignored", False, True),
        ("?   \texample.test/a\t[no test files]\nok  \texample.test/b\t0.002s [no tests to run]", True, False),
        ("?   \texample.test/a\t[no test files]\nok  \texample.test/b\t(cached)", False, False),
        ("--- FAIL: TestRows (0.00s)\nFAIL\nFAIL\texample.test/b\t0.002s", False, True),
        ("No tests found, exiting with code 0", True, False),
        ("Tests:       5 skipped, 5 total", True, False),
        ("Tests:       1 failed, 2 skipped, 5 passed, 8 total", False, True),
        ("No test files found, exiting with code 0", True, False),
        (" Test Files  1 failed | 1 passed (2)\n      Tests  3 passed (3)", False, True),
        ("  0 passing (1ms)", True, False),
        ("  0 passing (1ms)\n  2 failing\n\n  1) rows", False, True),
        ("ℹ tests 0\nℹ pass 0\nℹ fail 0", True, False),
        ("# tests 3\n# pass 2\n# fail 1", False, True),
        ("No examples found.\n\n0 examples, 0 failures", True, False),
        ("4 examples, 1 failure", False, True),
        ("[INFO] No tests to run.", True, False),
        ("[INFO] No tests to run.\n[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0", False, False),
        ("[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0", False, True),
        ("No test matches the given testcase filter `Rows`", True, False),
        ("Failed!  - Failed:     1, Passed:     3, Skipped:     0, Total:     4", False, True),
        ("test_says_no_tests_ran PASSED\nlog: 3 failed logins", False, False),
        ("", False, False),
    ],
)
def test_a_runners_output(output, no_tests, failures):
    assert (runner_output.reports_no_tests(output), runner_output.reports_failures(output)) == (no_tests, failures)


@given(st.lists(st.sampled_from(" ".join(PASSES + FAILURES + UNCLEAR + NOT_SHIPS).split()), max_size=8).map(" ".join))
def test_no_words_before_it_hide_a_counted_failure(words):
    assert Gate("tests", f"{words}. 2 tests still fail.", 1).failed


@pytest.mark.parametrize(
    "piece", [" ", "a", "1", "1,", "a-", "not ", "failed ", "2 failed, ", "(", "[", "*", "<", "a="]
)
def test_a_long_line_is_read_quickly(piece):
    line = "x" + piece * (4000 // len(piece)) + "x"
    start = time.process_time()
    assert answer(session.parse(sample(Verification=line)).gates)
    assert Entry(line, 1).shows_acceptance in (True, False)
    assert fields.choice(f"ship ({line}", ["ship"]) in ("ship", None)
    assert not runner_output.reports_no_tests(line * 16) and not runner_output.reports_failures(f"{line}\n" * 16)
    assert time.process_time() - start < 1


def test_what_the_commands_write_does_not_load_the_reader():
    program = """
import sys
from ledgergate.ledger import session, session_edit
read = session.parse(session_edit.set_gate(session_edit.new({"Review verdict": "ship"}), "tests", "passed"))
assert read.choice("Review verdict") and not any(gate.failed or gate.is_unclear for gate in read.gates)
assert not {"ledgergate.ledger.results", "ledgergate.ledger.clauses"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
