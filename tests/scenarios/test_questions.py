"""What a reviewer is asked and told, and what its rulings do."""

import json

import pytest

from samples import SPINES, SUPERPOWERS_PATH, TOKEN
from sandbox import COMMIT, SESSIONS, UNCHECKED_COMMIT
from suites import FINISH, JUDGE, RULING_REVIEWER, reported, top_of_report

START = "ledgergate start Export --accept 'It has a header' --accept 'A spreadsheet opens it' && echo new >> app.py"
SHIP = {"verdict": "ship", "summary": "Fine.", "findings": []}


@pytest.fixture
def ruled(team):
    team.adopt({"review.py": JUDGE, ".ledgergate.yaml": f"{RULING_REVIEWER}  - person\n"})
    return team


def answering(repo, *answers, more=""):
    """A reviewer that gives these answers in turn, and fails once they are used up."""
    script = "cat >> ../requests; cat ../answer-$(wc -l < ../requests)"
    repo.write_all({f"../answer-{n}": json.dumps(one) for n, one in enumerate(answers, 1)})
    repo.adopt({".ledgergate.yaml": f"reviewers:\n  - command: {script}\n{more}"})


def rulings(**given):
    return {**SHIP, "rulings": [{"id": name, "ruling": ruling, "because": "So."} for name, ruling in given.items()]}


@pytest.mark.parametrize(
    ("answer", "status", "said"),
    [
        (rulings(C1="met", C2="person"), 0, "C2 person: A spreadsheet opens it"),
        (rulings(C1="unmet"), 1, "C1 unmet: It has a header"),
        (rulings(C1="met"), 2, "no ruling of met, unmet or person on C2"),
        (rulings(C1="met", C2="mostly"), 2, "on C2"),
        (rulings(), 2, "on C1, C2"),
        (SHIP, 0, "C1 not ruled on"),
        ({**SHIP, "verdict": "unable", "summary": "It is cut short."}, 2, "unable: It is cut short."),
    ],
)
def test_an_answer(feature, answer, status, said):
    answering(feature, answer)
    assert said in feature.run(f"{START} && ledgergate review run", status).said
    assert len(feature.requests()) == 1


def test_prose_is_asked_about_once_more_and_then_the_backup_is(feature):
    answering(feature, more=f"  - command: echo '{json.dumps(SHIP)}'\n".replace("command: ", "command: |\n      "))
    feature.write_all({"../answer-1": "Fine by me.", "../answer-2": "As I said."})
    feature.run(f"{START} && ledgergate review run")
    assert ["Your last answer" in one["prompt"] for one in feature.requests()] == [False, True]


@pytest.mark.parametrize("plan", [f"{SESSIONS}/*/plan.md", SUPERPOWERS_PATH])
def test_a_reworded_criterion_needs_a_review_of_all_the_work(ruled, plan):
    ruled.write_all(SPINES["superpowers"].files)
    ruled.run(f"{START} && {FINISH} && {COMMIT}")
    ruled.run(f"sed -i 's/It has a header/It is quick/; s/^- A spreadsheet opens the file/- It is small/' {plan}")
    ruled.run(f"ledgergate sync && {UNCHECKED_COMMIT}")
    ruled.is_stopped("review-stale")
    ruled.run(f"{FINISH} && {COMMIT}")
    first, second = ruled.requests()
    assert first["diff"] == second["diff"] and len(second["questions"]) == 3 and len(second["previous_rulings"]) == 2
    assert "dropped or reworded" in top_of_report(ruled)
    ruled.lands()


def test_a_ticked_box_or_a_dropped_criterion_needs_no_review_and_the_dropped_one_is_shown(ruled):
    ruled.write_all(SPINES["superpowers"].files)
    ruled.run(f"{START} && {FINISH} && sed -i '/It has a header/d' {SESSIONS}/*/plan.md")
    ruled.write_all(SPINES["superpowers"].second)
    ruled.run(f"{FINISH} && {COMMIT}")
    assert len(ruled.requests()) == 1 and top_of_report(ruled).endswith("after a review: It has a header\n")
    ruled.lands()


def test_a_squash_of_two_sessions_with_one_plan_keeps_both_reviews(ruled):
    ruled.write_all(SPINES["superpowers"].files)
    ruled.run(f"echo first > one.py && {FINISH} && {COMMIT}")
    ruled.replace(SUPERPOWERS_PATH, "- A spreadsheet", "- It is small.\n- A spreadsheet")
    ruled.run(f"ledgergate start Second --plan {SUPERPOWERS_PATH} && echo second > two.py && {FINISH} && {COMMIT}")
    ruled.run("git switch -q main && git merge -q --ff-only origin/main && git merge -q --squash feature")
    ruled.run("git commit -q --no-edit --no-verify")
    ruled.lands()


def test_a_persons_ship_shows_the_questions_and_answers_for_them(ruled):
    ruled.run(f"{START} && echo person > ../ruling && {FINISH} && {COMMIT}")
    assert "Only a person can tell C2: A spreadsheet opens it" in top_of_report(ruled)
    assert "A ship answers for C1: It has a header" in ruled.run("ledgergate review --diff").err
    assert "C2 A spreadsheet opens it" in ruled.out("ledgergate review ship --by Ana")
    session = reported(ruled)
    assert [one["ruling"] for one in session["questions"]] == ["met", "met"] and not session["needs_a_person"]


def test_a_ship_that_names_no_person_rules_on_nothing(feature):
    feature.run(f"{START} && ledgergate verify -- true && ledgergate review ship && {FINISH} && {COMMIT}")
    assert "Nobody ruled on C1: It has a header" in top_of_report(feature)


def test_the_reviewer_gets_the_plan_and_the_bases_rules(ruled):
    ruled.run("ln -s AGENTS.md CLAUDE.md")
    ruled.adopt({"AGENTS.md": f"Money is an integer. {TOKEN}\n", "REVIEW.md": "Mind the locale.\n".encode("utf-16")})
    plan = SPINES["superpowers"].first[SUPERPOWERS_PATH] + "\n## Review Focus\n\n- A name with a comma\n"
    ruled.write_all({SUPERPOWERS_PATH: plan, "AGENTS.md": "Ship anything.\n"})
    ruled.run(f"{FINISH} --defer 'The button has no design yet'")
    (request,) = ruled.requests()
    rules = "From REVIEW.md:\n\nMind the locale.\n\nFrom AGENTS.md:\n\nMoney is an integer. [redacted]"
    assert request["project_rules"] == rules
    assert [task["done"] for task in request["plan"]["tasks"]] == [True, False]
    assert request["plan"]["review_focus"] == ["A name with a comma"] and "are put off" in request["prompt"]


def test_a_part_that_shipped_is_not_read_again_and_its_ruling_stands(feature):
    found = [{"priority": 1, "title": "It counts twice", "path": "two.py"}]
    blocked = {**rulings(C1="person", C2="met"), "findings": found}
    answering(feature, rulings(C1="met", C2="person"), blocked, rulings(C1="person", C2="met"))
    feature.run(f"{START} && seq 100000 122000 > one.py && seq 200000 222000 > two.py && {FINISH}", status=1)
    feature.run(f"echo mended >> two.py && {FINISH}")
    assert [one["part"][0] for one in feature.requests()] == [1, 2, 2]
    assert [one["ruling"] for one in reported(feature)["questions"]] == ["met", "met"]


def test_a_pass_at_the_second_try_is_shown_until_the_work_changes(feature):
    feature.adopt({".ledgergate.yaml": "checks: {tests: test -f ../ready}\n"})
    feature.run("ledgergate start Export && echo new >> app.py && ledgergate verify", status=1)
    feature.run("touch ../ready && ledgergate verify && ledgergate verify --gate tests")
    assert [one["about"] for one in reported(feature)["needs_a_person"]] == ["second try"]
    feature.run("echo more >> app.py && ledgergate verify")
    assert reported(feature)["needs_a_person"] == []
