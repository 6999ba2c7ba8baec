"""Every rule's `fix:` lines lead honest work to an accepted push, and none lands broken work as it is printed.

Without `LEDGERGATE_LONG`, only the first case of each rule is mended, and only a few are pasted.
"""

import os

import pytest

from samples import (
    LEDGER,
    LESSONS,
    POLICY,
    SPINES,
    SUPERPOWERS_PATH,
    TOKEN,
    cleared,
    completed,
    ledger,
    premature,
    with_spine,
)
from sandbox import CHECKPOINT, COMMIT, FINISH, SESSIONS, UNCHECKED_COMMIT

CONFIG = ".ledgergate.yaml"
PUSH = "git push origin HEAD:main"
PLANNED = {"Primary_spine": "superpowers", "Authoritative_plan": SUPERPOWERS_PATH}
STARTED = "ledgergate start Export"
IS_LONG = bool(os.environ.get("LEDGERGATE_LONG"))


def rule_cases(cases):
    firsts = {case[0]: case for case in reversed(cases)}
    return [pytest.param(*case, id=case[0]) for case in cases if IS_LONG or case is firsts[case[0]]]


def as_error(rule):
    return {CONFIG: f"rules:\n  {rule}: error\n"}


# The rule, the files to write, what to run first, and what is then refused.
CASES = [
    ("review-pending", ledger(), "", COMMIT),
    ("review-pending", {}, STARTED, COMMIT),
    ("review-pending", ledger(evidence=""), CHECKPOINT, PUSH),
    ("review-blocked", {}, f"{STARTED} && ledgergate review block", COMMIT),
    ("review-stale", {}, f"{STARTED} && {FINISH} && echo more >> app.py", COMMIT),
    ("review-stale", {}, f"{STARTED} && {FINISH} && echo more >> app.py && {UNCHECKED_COMMIT}", PUSH),
    ("review-not-run", {**POLICY, **completed()}, "", COMMIT),
    ("check-required", POLICY, STARTED, COMMIT),
    ("review-unpinned", {**cleared(), CONFIG: "require_pinned_review: true\n"}, "", COMMIT),
    (
        "review-left-out",
        as_error("review-left-out"),
        f"{STARTED} && {FINISH} && git add {CONFIG} && git commit -m x",
        PUSH,
    ),
    ("lessons-pending", cleared(Lessons="pending"), "", COMMIT),
    ("lessons-pending", {**cleared(), f"{LEDGER}/lessons.md": "A draft.\n"}, "", COMMIT),
    ("lessons-pending", {f"{LEDGER}/session.md": "- Status: active\n"}, "", COMMIT),
    ("lessons-rewritten", completed(), f"{COMMIT} && echo More | tee -a lib.py {LEDGER}/lessons.md", COMMIT),
    ("lessons-rewritten", completed(), f"{COMMIT} && rm lib.py {LEDGER}/lessons.md", COMMIT),
    ("evidence-missing", premature(), "", COMMIT),
    ("evidence-missing", premature(), UNCHECKED_COMMIT, PUSH),
    ("session-open", cleared(), COMMIT, PUSH),
    ("session-open", ledger(), f"{CHECKPOINT} && ledgergate set status superseded && {COMMIT}", PUSH),
    ("session-ambiguous", {**cleared(), **cleared(f"{SESSIONS}/2026-03-03-other")}, "", COMMIT),
    ("session-required", {CONFIG: "require_session: true\n"}, "", COMMIT),
    ("session-required", {**POLICY, CONFIG: f"{POLICY[CONFIG]}require_session: true\n"}, "", COMMIT),
    ("model-separation", cleared(Stage_D_model="vendor/alpha-2"), "", COMMIT),
    ("security-required", {}, f"{STARTED} --type 5", COMMIT),
    ("verification-failed", cleared(Verification="tests=failed"), "", COMMIT),
    ("verification-failed", {}, f"{STARTED} && ! ledgergate verify -- test -f ../ok && touch ../ok", COMMIT),
    ("field-invalid", cleared(Status="finished?"), "", COMMIT),
    ("field-invalid", cleared(Review_verdict="pending | ship | block"), "", COMMIT),
    ("field-invalid", {**cleared(), f"{LEDGER}/pins.json": "{"}, "", COMMIT),
    ("secret-in-ledger", {**cleared(), f"{LEDGER}/lessons.md": f"{LESSONS}{TOKEN}\n"}, "", COMMIT),
    ("plan-missing", {**completed(), f"{LEDGER}/plan.md": ""}, "", COMMIT),
    ("plan-missing", completed(Primary_spine="superpowers", Authoritative_plan="../../../../out.md"), "", COMMIT),
    (
        "plan-incomplete",
        {**SPINES["superpowers"].first, **completed(**PLANNED), **as_error("plan-incomplete")},
        "",
        COMMIT,
    ),
    (
        "plan-inconsistent",
        {**cleared(), f"{LEDGER}/plan.md": "# Plan\n", **as_error("plan-inconsistent")},
        "",
        "ledgergate check",
    ),
    ("index-stale", {**with_spine("superpowers"), **cleared(**PLANNED)}, "", "ledgergate sync --check"),
    (
        "decision-invalid",
        {**cleared(), f"{LEDGER}/decisions.md": "## D-001 — Stream\n", **as_error("decision-invalid")},
        "",
        COMMIT,
    ),
]


def test_every_rule_has_a_case(box):
    """Only a step of the workflow's own mends its failed gate, and only a new test an unproven fix.

    `test_workflows.py` and `doors/test_proof.py` show those.
    """
    covered = {"workflow-gate-failed", "fix-unproven", *(case[0] for case in CASES)}
    assert covered == {line.split()[0] for line in box.out("ledgergate explain").split("\n")}


@pytest.mark.parametrize(("rule", "files", "before", "action"), rule_cases(CASES))
def test_the_fixes_mend_the_refusal(feature, rule, files, before, action):
    feature.write_all({**files, "app.py": "new\n"})
    feature.run(before)
    refusal = feature.refused(action)
    assert rule in refusal.errors
    feature.run(" && ".join([*refusal.honest_fixes, action]))
    if action != PUSH:
        # A commit may be of a session that is still open, which a protected branch then asks to have closed.
        feature.run(f"{COMMIT} --allow-empty")
        if (pushed := feature.attempt(PUSH)).status:
            feature.run(" && ".join([*pushed.honest_fixes, PUSH]))
    assert feature.out("git show origin/main:app.py").startswith("new")


BROKEN = "echo BROKEN BUG >> app.py"
CLOSED = f"{STARTED} && ledgergate finish --lesson 'Quote every field'"
# The rule, the files to write, and what to run first. In each case nothing else stands between the work and main.
PASTED = [
    ("review-pending", completed(Review_verdict="pending"), BROKEN),
    ("review-blocked", completed(Review_verdict="block"), BROKEN),
    ("verification-failed", completed(Verification="tests=failed"), BROKEN),
    ("evidence-missing", completed(evidence=""), BROKEN),
    ("review-stale", completed(), f"ledgergate review ship && {BROKEN}"),
    ("review-unpinned", {**completed(), CONFIG: "require_pinned_review: true\n"}, BROKEN),
    (
        "review-left-out",
        {**completed(), **as_error("review-left-out")},
        f"{BROKEN} && echo x > more.py && ledgergate review ship && rm more.py",
    ),
    ("review-not-run", {**POLICY, **completed(), "check.sh": ""}, f"{BROKEN} && ledgergate verify"),
    ("review-blocked", {**POLICY, "check.sh": ""}, f"{CLOSED} && {BROKEN} && ! ledgergate finish"),
    ("check-required", {**POLICY, **completed()}, "echo BROKEN >> app.py && ledgergate review run"),
    ("verification-failed", completed(), f"{BROKEN} && ! ledgergate verify -- grep -q FINE app.py"),
    ("security-required", completed(Work_type="5"), BROKEN),
    ("model-separation", completed(Stage_D_model="vendor/alpha-2"), BROKEN),
    ("lessons-pending", ledger(Review_verdict="ship"), BROKEN),
    ("session-required", {CONFIG: "require_session: true\n"}, BROKEN),
]


@pytest.mark.parametrize(("rule", "files", "before"), rule_cases(PASTED if IS_LONG else PASTED[:4]))
def test_pasting_the_fixes_lands_nothing(feature, rule, files, before):
    feature.write_all({**files, "app.py": "new\n"})
    refusal = feature.refused(f"{before} && {UNCHECKED_COMMIT} && {PUSH}")
    assert rule in refusal.errors
    feature.attempt("\n".join(["set +e", *refusal.fixes, f"{UNCHECKED_COMMIT} --allow-empty"]))
    feature.refused(PUSH)


@pytest.mark.xdist_group("repo_entry")
def test_a_fix_runs_as_printed_where_ledgergate_is_not_on_path(repo_entry):
    repo_entry.run("! command -v ledgergate")
    repo_entry.write_all({**ledger(), "app.py": "new\n"})
    repo_entry.run(" && ".join([*repo_entry.refused(COMMIT).honest_fixes, COMMIT, "git push"]))
