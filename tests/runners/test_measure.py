"""A proof from the results of runs, in memory: the four lists, and which runs are needed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.runners.proof import compare, measure, probe
from ledgergate.runners.proof.compare import Trial
from ledgergate.runners.proof.junit import FAILED, PASSED, SKIPPED, Case
from ledgergate.runners.proof.measure import NEW, OLD, Unknown
from samples import TOKEN

BASE, OLD_ON_NEW, NEW_ON_OLD, CONTROL = (OLD, OLD), (OLD, NEW), (NEW, OLD), (NEW, NEW)


def results(words):
    """`a.x` passes, `a.x!` fails and `a.x~` is skipped. `.a!` says that the file `a` could not be loaded."""
    kinds = {"!": FAILED, "~": SKIPPED}
    return {Case(*word.rstrip("!~").split(".", 1)): kinds.get(word[-1], PASSED) for word in words.split()}


class Lab:
    def __init__(self, runs, tests=("tests/a.py",), changes_code=True, loads_own_code=True, kept=None):
        self.runs, self.changes_code, self.loads_own_code, self.kept = runs, changes_code, loads_own_code, kept
        self.old_test_files, self.new_test_files = list(tests), list(tests)
        self.asked = []

    def base(self):
        return Trial(self.kept) if self.kept else self.run(OLD, OLD)

    def keep(self, found):
        self.kept = found

    def run(self, tests, code):
        self.asked.append((tests, code))
        if (words := self.runs[tests, code]) is None:
            raise Unknown("it did not end")
        return Trial(results(words), int(not words or "!" in words))

    def unknown(self, why):
        return Unknown(why)

    def require_own_code(self, unspoiled):
        self.asked.append("probe")
        if not self.loads_own_code:
            raise Unknown("it leaks")


def lists(proof):
    found = {key: getattr(proof, key) for key in ("fail_first", "broken", "gone", "skipped")}
    return {key: " ".join(tests).replace("::", ".") for key, tests in found.items() if tests}


# The base's run, its tests on the new code, the new tests on its code, the tip, and what follows.
TABLE = {
    "a new test proves it": ("a.x", "a.x", "a.x a.y!", "a.x a.y", {"fail_first": "a.y"}),
    "a new test proves nothing": ("a.x", "a.x", "a.x a.y", "a.x a.y", {}),
    "a value is bent": ("a.x", "a.x!", "a.x!", "a.x", {"fail_first": "a.x", "broken": "a.x"}),
    "an assertion is loosened": ("a.x", "a.x!", "a.x", "a.x", {"broken": "a.x"}),
    "a test is deleted": ("a.x a.y", "a.x a.y!", "a.x", "a.x", {"broken": "a.y", "gone": "a.y"}),
    "a test is skipped": ("a.x a.y", "a.x a.y", "a.x a.y~", "a.x a.y~", {"skipped": "a.y"}),
    "one was skipped before": ("a.x a.y~ a.z~", "a.x a.y~ a.z~", "a.x a.y~", "a.x a.y~", {}),
    "a test moves": ("a.x a.y", "a.x a.y", "a.x b.y", "a.x b.y", {}),
    "it moves, and is skipped": ("a.x a.y", "a.x a.y", "a.x b.y~", "a.x b.y~", {"skipped": "a.y"}),
    "it moves, and is bent": ("a.y", "a.y!", "b.y", "b.y", {"broken": "a.y"}),
    "an old one has its name": ("a.x b.x", "a.x b.x", "b.x", "b.x", {"gone": "a.x"}),
    "two go, and one comes": ("a.x b.x", "a.x b.x", "c.x", "c.x", {"gone": "b.x"}),
    "a red test is mended": ("a.x!", "a.x", "a.x! a.y", "a.x a.y", {"fail_first": "a.x"}),
    "a red test is loosened": ("a.x! a.y", "a.x! a.y", "a.x a.y", "a.x a.y", {"broken": "a.x"}),
    "a red test is deleted": ("a.x! a.y", "a.x! a.y", "a.y", "a.y", {"gone": "a.x"}),
    "a file can't be loaded": ("b.x", "b.x", ".a! b.x", "a.y a.z b.x", {"fail_first": "a.y a.z"}),
    "nothing can be compiled": ("a.x b.x", "a.x b.x", "", "a.x a.y b.x", {"fail_first": "a.y"}),
    "nor is a file named": ("p.x", "p.x", "", "p.x p.y", {"fail_first": "p.y"}),
    "the old tests can't be loaded": ("a.x b.x", ".a! b.x", "a.x b.x", "a.x b.x", {"broken": "a.x"}),
    "one fails, and others are left out": ("p.x q.x", "q.x!", "p.x q.x", "p.x q.x", {"broken": "p.x q.x"}),
    "the runner stops at a failure": ("p.x q.x", "p.x!", "p.x q.x", "p.x q.x", {"broken": "p.x"}),
    "a file loads at last": (".a! b.x", "a.x b.x", ".a! b.x", "a.x b.x", {"fail_first": "a.x"}),
    "it loads, and is bent": (".a! b.x", "a.x! b.x", ".a! b.x", "a.x b.x", {"fail_first": "a.x", "broken": "a.x"}),
    "it loads, less one": (".a! b.x", "a.x a.y b.x", ".a! b.x", "a.x b.x", {"fail_first": "a.x", "gone": "a.y"}),
    "one is deselected, and a new one has its name": ("a.x c.y", "a.x", "a.x a.y", "a.x a.y", {"gone": "c.y"}),
    "an id is random": ("a.x[1]", "a.x[2]", "a.x[3]", "a.x[4]", {}),
    "a parameter is replaced": ("a.x[1]", "a.x[1]", "a.x[2]", "a.x[2]", {"gone": "a.x[1]"}),
    "parameters come from the code": ("a.x[1]", "a.x[1] a.x[2]", "a.x[1]", "a.x[1] a.x[2]", {}),
}


@pytest.mark.parametrize(("base", "old_on_new", "new_on_old", "tip", "expected"), TABLE.values(), ids=TABLE)
def test_the_lists(base, old_on_new, new_on_old, tip, expected):
    lab = Lab({BASE: base, OLD_ON_NEW: old_on_new, NEW_ON_OLD: new_on_old, CONTROL: tip})
    proof = measure.proof(lab, results(tip), of_fix=True)
    assert (proof.state, lists(proof), proof.uncompared) == ("known", expected, ())
    assert len(lab.asked) <= 4


def test_work_that_changes_no_test_needs_only_the_bases_run_and_a_fix_the_probe():
    lab = Lab({BASE: "a.x a.y"}, tests=())
    assert lists(measure.proof(lab, results("a.x"), of_fix=False)) == {"gone": "a.y"}  # deselected in a config
    assert lab.asked == [BASE]
    measure.proof(lab, results("a.x"), of_fix=True)
    assert lab.asked == [BASE, "probe"]


def test_work_that_changes_only_tests_needs_only_the_bases_run():
    lab = Lab({BASE: "a.x"}, changes_code=False)
    assert measure.proof(lab, results("a.x a.y"), of_fix=True).state == "known" and lab.asked == [BASE]


@pytest.mark.parametrize(("control", "expected"), [("a.x a.y", {"fail_first": "a.x"}), ("a.x! a.y", {})])
def test_an_old_failure_proves_a_fix_only_if_a_copy_can_pass_it(control, expected):
    lab = Lab({BASE: "a.x! a.y", CONTROL: control}, tests=())
    assert lists(measure.proof(lab, results("a.x a.y"), of_fix=True)) == expected
    assert bool(lab.kept) == (not expected)  # A real failure may be a flaky one, and is not kept.


def test_a_red_test_that_is_bent_to_new_code_is_told_from_one_that_no_copy_passes():
    runs = dict.fromkeys((BASE, OLD_ON_NEW, NEW_ON_OLD), "a.x! a.y")
    bent = measure.proof(Lab({**runs, CONTROL: "a.x a.y"}), results("a.x a.y"), of_fix=False)
    unfit = measure.proof(Lab({**runs, CONTROL: "a.x! a.y"}), results("a.x a.y"), of_fix=False)
    assert lists(bent) == {"fail_first": "a.x", "broken": "a.x"}
    assert (lists(unfit), unfit.uncompared) == ({}, ("tests/a.py",))


UNKNOWN = {
    "leaks": (Lab({BASE: "a.x", OLD_ON_NEW: "a.x", NEW_ON_OLD: "a.x a.y"}, loads_own_code=False), "it leaks"),
    "hangs": (Lab({BASE: "a.x", OLD_ON_NEW: "a.x", NEW_ON_OLD: None}), "did not end"),
    "only an import is new": (Lab({BASE: "a.x a.y", OLD_ON_NEW: "a.x a.y", NEW_ON_OLD: ".a!"}), "no new test fails"),
    "a test in the source": (Lab({BASE: "a.x"}, tests=()), "a::y, which can't be tried on the old code"),
    "no copy passes it": (Lab({BASE: "", NEW_ON_OLD: "a.x! a.y!", CONTROL: "a.x! a.y!"}), "even with the change"),
}


@pytest.mark.parametrize(("lab", "why"), UNKNOWN.values(), ids=UNKNOWN)
def test_what_cannot_be_shown_is_unknown(lab, why):
    proof = measure.proof(lab, results("a.x a.y"), of_fix=True)
    assert proof.state == "unknown" and why in proof.reason and not proof.fail_first


def test_an_unknown_proof_keeps_what_was_found_and_names_what_was_not():
    hangs = measure.proof(
        Lab({BASE: "a.x a.y a.z", OLD_ON_NEW: "a.x! a.y a.z", NEW_ON_OLD: None}), results("a.x a.y"), False
    )
    assert (hangs.state, lists(hangs)) == ("unknown", {"broken": "a.x", "gone": "a.z"})
    assert measure.proof(Lab({BASE: None}), results("a.x"), of_fix=False).uncompared == ("tests/a.py",)


def test_tests_that_leave_the_listed_files_prove_nothing_and_are_asked_about():
    lab = Lab({BASE: "a.x", OLD_ON_NEW: "moved.x", NEW_ON_OLD: ""})
    lab.new_test_files = []
    proof = measure.proof(lab, results("moved.x"), of_fix=True)
    assert "`tests` lacks the file" in proof.reason and proof.uncompared == ("tests/a.py",)


def test_a_file_that_loads_only_once_it_is_edited_is_asked_about():
    lab = Lab({**dict.fromkeys((BASE, OLD_ON_NEW, NEW_ON_OLD), ".a! b.x"), CONTROL: "a.x b.x"})
    assert measure.proof(lab, results("a.x b.x"), of_fix=True).uncompared == ("tests/a.py",)


def test_a_secret_in_a_tests_name_is_masked():
    proof = measure.proof(Lab({BASE: f"a.x a.y[{TOKEN}]"}, tests=()), results("a.x"), of_fix=False)
    assert proof.gone == ("a::y[[redacted]]",)


RESULTS = st.dictionaries(
    st.builds(Case, st.sampled_from("abc"), st.sampled_from("xyz")), st.sampled_from([PASSED, SKIPPED])
)


@given(RESULTS, RESULTS)
def test_whenever_fewer_tests_of_a_name_run_one_is_told_of(base, tip):
    gone, skipped = compare.lost(base, tip)
    for name in "xyz":
        before, after = (sum(test.name == name for test in compare.having(one, PASSED)) for one in (base, tip))
        assert sum(test.name == name for test in gone | skipped) >= before - after
    assert compare.lost(base, base) == (set(), set())


@pytest.mark.parametrize(
    ("changed", "spoiled"),
    [
        (["src/shop/new.py", "README.md"], "src/shop/price.py"),
        (["src/fast.c"], "src/fast.c"),
        (["tool.py"], "tool.py"),
        (["pyproject.toml"], "src/shop/price.py src/fast.c tool.py"),
    ],
)
def test_the_probe_spoils_code_near_the_change_and_never_a_runners_settings(changed, spoiled):
    paths = ["src/shop/price.py", "src/fast.c", "tool.py", "conftest.py", "vitest.config.ts", "pyproject.toml"]
    assert probe.targets(paths, changed) == spoiled.split()
