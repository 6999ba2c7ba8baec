import pytest

from ledgergate.ledger import runner_output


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
        ("1..1\n# tests 1\n# pass 0\n# fail 0\n# skipped 1", True, False),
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


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("a 9 passed b\n=== 1 failed, 31 passed, 2 skipped in 0.1s ===", "1 failed, 31 passed, 2 skipped"),
        ("test result: ok. 2 passed; 0 failed\ntest result: ok. 3 passed; 0 failed", "5 passed"),
        ("Ran 3 tests in 0.000s\n\nOK", "3 tests"),
        ("logged in as admin", ""),
    ],
)
def test_its_counts(output, counts):
    assert runner_output.counts(output) == counts
