"""One change is one session, with a small ledger that says nothing false and no lesson that was invented."""

import re

import pytest

from ledgergate.ledger import plan_file
from ledgergate.ledger.session import FIELDS
from samples import POLICY, SPINES
from sandbox import CHECKPOINT, COMMIT, SESSIONS

FINISH = "ledgergate finish --lesson 'Quote every field'"
ABANDON = "ledgergate abandon --lesson 'The rows change too often'"


def fields(repo):
    return dict(re.findall(r"(?m)^- ([A-Z][\w -]+): (.*)", repo.out(f"cat {SESSIONS}/*/session.md")))


def sessions(repo):
    return len(repo.run("ledgergate list --json").json)


def lessons(repo, path="app.py"):
    return [one["text"] for one in repo.run(f"ledgergate lessons --for {path} --json").json]


def test_one_line_of_work_leaves_a_whole_ledger_of_at_most_90(policed):
    policed.run(f"echo new >> app.py && {FINISH}")
    files = {name.rpartition("/")[2]: content.decode() for name, (content, _) in policed.files(SESSIONS).items()}
    assert sum(text.count("\n") for text in files.values()) <= 90
    assert files.keys() >= {"session.md", "plan.md", "decisions.md", "lessons.md"} and "Read it." in files["session.md"]
    assert list(fields(policed)) == list(FIELDS) and not plan_file.missing_parts(files["plan.md"])
    assert policed.out("ledgergate check") == "No findings."


def test_the_fields_follow_the_status(repo):
    def state():
        now = fields(repo)
        return now["Current phase"], now["Commit"], now["Verification"].partition(";")[0]

    repo.run("ledgergate start Export && echo new > app.py && ledgergate evidence 'Opened the file'")
    assert fields(repo)["Work type"] == "2 — new feature (assumed)"
    repo.run("ledgergate review ship && ledgergate finish --no-lesson --type 2")
    assert state() == ("commit", "offered", "tests=not run") and fields(repo)["Work type"] == "2 — new feature"
    repo.run("ledgergate review block")
    assert state() == ("build", "not-ready", "tests=not run")
    repo.run(ABANDON)
    assert state() == ("lessons", "skipped", "tests=not run")


def test_a_criterion_that_is_typed_into_its_line_reaches_the_reviewer(policed):
    folder = policed.start()
    policed.replace(f"{folder}/plan.md", "evidence: None recorded.", "evidence: It opens")
    policed.run(f"echo new >> app.py && {FINISH}")
    assert (request := policed.requests()[-1])["acceptance"] == ["It opens"] and request["risks"] == []


def test_a_typo_needs_no_lesson_and_offers_none(policed):
    policed.run("echo new >> app.py")
    assert "--no-lesson" in policed.refused("ledgergate finish", "lessons-pending").said
    policed.run(f"ledgergate finish --no-lesson && {COMMIT}")
    assert policed.run("ledgergate report --format json").json["sessions"][0]["lesson"] is None
    assert policed.run("ledgergate lessons --json").json == lessons(policed) == []
    policed.lands()


@pytest.mark.parametrize("fault", ["BROKEN", "BUG"])
@pytest.mark.parametrize("before", ["true", f"echo first >> lib.py && ledgergate finish --no-lesson && {COMMIT}"])
def test_a_failed_check_or_a_block_calls_for_a_lesson_in_a_follow_up_too(policed, before, fault):
    policed.run(before)
    policed.run(f"echo {fault} >> app.py && ledgergate finish --no-lesson", 1)
    policed.run(f"{CHECKPOINT} && echo mended > app.py")
    for command in ("finish", "close"):
        refusal = policed.refused(f"ledgergate {command} --no-lesson", "lessons-pending")
        assert "--no-lesson" not in refusal.said
    policed.run(f"{refusal.honest_fixes[-1]} && {COMMIT}")
    assert lessons(policed) == ["Real words"] and sessions(policed) == 1
    policed.lands()


@pytest.mark.parametrize("spine", ["", "superpowers"])
def test_a_follow_up_stays_in_its_session_with_its_criteria_and_findings(policed, spine):
    policed.write_all({**SPINES[spine].files, **SPINES[spine].second} if spine else {})
    folder = policed.start("Export" if spine else "Export --accept 'A spreadsheet opens the file.'")
    policed.run(f"echo NIT >> app.py && {FINISH} && {COMMIT} && git push -q origin HEAD")
    written = policed.read(f"{folder}/lessons.md")
    for _ in range(2):
        said = policed.out(
            "echo more >> lib.py && ledgergate finish --lesson 'Excel needs a mark' --lesson 'It is a BOM'"
        )
        assert "is a follow-up" in said
    request = policed.requests()[-1]
    assert request["acceptance"] == ["A spreadsheet opens the file."]
    assert [one["title"] for one in request["previous_findings"]] == ["Name the constant"]
    assert sessions(policed) == 1 and policed.read(f"{folder}/lessons.md") == written
    assert lessons(policed) == ["Excel needs a mark It is a BOM", "Quote every field"]
    policed.run(COMMIT)
    policed.lands()


@pytest.mark.parametrize(
    ("between", "options", "count"),
    [
        ("git push -q origin HEAD:main", "", 2),
        ("true", "--title Other", 2),
        ("git switch -qc stacked", "", 2),
        ("git branch -m renamed", "", 1),
        ("rm .git/ledgergate/state.json", "", 1),
    ],
)
def test_what_opens_another_session(policed, between, options, count):
    policed.run(f"echo one >> app.py && {FINISH} && {COMMIT} && {between}")
    policed.run(f"echo two >> app.py && ledgergate finish --no-lesson {options} && {COMMIT}")
    assert sessions(policed) == count
    policed.lands()


def test_a_follow_up_brings_the_index_of_the_plan_up_to_date(policed):
    plan = SPINES["superpowers"]
    policed.write_all({**plan.files, **plan.second, "app.py": "new\n"})
    policed.run(f"{FINISH} && {COMMIT} && echo BUG >> app.py")
    policed.append(plan.path, "\n### Task 3: Sort\n\n- [x] **Step 1: By date**\n")
    assert "give them all again" in policed.run("ledgergate finish --lesson 'Sort by date'", 1).err
    policed.run(f"echo mended > app.py && ledgergate finish && {COMMIT} && echo more >> app.py")
    policed.append(plan.path, "\n### Task 4: Zip\n\n- [x] **Step 1: Pack**\n")
    assert "4 of 4 tasks" in policed.out(f"ledgergate finish && cat {SESSIONS}/*/plan.md")


@pytest.mark.parametrize("way", ["rebase", "merge --no-edit"])
def test_a_follow_up_may_take_back_a_file_that_the_base_has_changed_too(policed, box, way):
    policed.run(f"echo new >> app.py && echo new >> lib.py && {FINISH} && {COMMIT}")
    box.upstream_commit("sed -i 1s/line/LINE/ app.py")
    policed.run(f"git fetch -q && git {way} origin/main && git checkout origin/main app.py")
    policed.run(f"ledgergate finish && {COMMIT}")
    assert "-new" in (diff := policed.requests()[-1]["diff"]) and "LINE" not in diff
    policed.lands()


def test_work_that_was_moved_off_main_keeps_its_session(policed):
    policed.run(f"git switch -qC main && echo one >> app.py && {FINISH} && {COMMIT} && git switch -qc request")
    policed.run(f"echo two >> app.py && ledgergate finish && {COMMIT}")
    assert sessions(policed) == 1


def test_an_abandoned_attempt_leaves_its_lesson_and_its_work_as_it_is(policed):
    policed.run("echo BUG >> app.py && ledgergate finish --no-lesson", 1)
    step = policed.out(f"{ABANDON} && {ABANDON}").rpartition("Next: ")[2]
    assert sessions(policed) == 1 and policed.read("app.py").endswith("BUG\n")
    policed.run(f"{step} && git reset -q --hard")
    policed.lands()
    assert lessons(policed) == ["The rows change too often"] and lessons(policed, "lib.py") == []
    assert policed.out("ledgergate brief").startswith("No session is live")
    assert "Next: ledgergate start" in (status := policed.out("ledgergate status")) and "error" not in status


@pytest.mark.parametrize(
    "steps",
    [
        f"{ABANDON} && {COMMIT}",
        f"ledgergate start Cache && {CHECKPOINT} && {ABANDON} && {COMMIT}",
        f"{FINISH} && {COMMIT} && {ABANDON} && {COMMIT}",
        f"{ABANDON} && git commit -qm Lesson && echo more >> app.py && {COMMIT}",
        f"{ABANDON} && git commit -qm Lesson && git push -q origin HEAD:main && {COMMIT}",
    ],
)
def test_abandoning_clears_none_of_the_work(policed, steps):
    policed.run(f"echo cached >> app.py && {steps}")
    policed.is_stopped("session-open")


@pytest.mark.parametrize("trying", ["echo slow >> lib.py", "echo BROKEN >> app.py; ledgergate finish || true"])
def test_abandoning_a_follow_up_leaves_the_finished_work_standing(policed, trying):
    policed.run(f"echo new >> app.py && {FINISH} && {COMMIT} && {trying}")
    policed.run(policed.out(ABANDON).rpartition("Next: ")[2])
    policed.refused(COMMIT)
    policed.run(f"git reset -q --hard && ledgergate finish && {COMMIT} --allow-empty")
    assert sessions(policed) == 1 and "The rows change too often" in lessons(policed, re.search(r"\w+\.py", trying)[0])
    policed.lands()


def test_a_finished_session_whose_work_is_all_taken_back_is_abandoned_as_a_whole(policed):
    policed.run(f"echo new >> app.py && {FINISH} && {COMMIT} && git checkout origin/main app.py && {ABANDON}")
    assert fields(policed)["Status"] == "superseded"


def test_other_work_goes_on_after_an_abandoned_attempt(policed):
    policed.run(f"echo cached >> app.py && {ABANDON} && git commit -qm Lesson && git checkout app.py")
    policed.run(f"echo other >> app.py && {COMMIT} && echo more >> lib.py && {FINISH} && {COMMIT}")
    policed.lands()
    assert "has landed" in policed.run(f"{ABANDON} --session $(ls {SESSIONS} | tail -1)", 2).err


def test_an_attempt_that_was_taken_back_already_belongs_to_the_files_that_its_lesson_names(policed):
    policed.run("ledgergate abandon --lesson 'lib.py is too hot to lock'")
    assert lessons(policed, "lib.py") == ["lib.py is too hot to lock"]


def test_a_commit_that_passes_only_as_a_checkpoint_says_so(team):
    team.adopt({**POLICY, ".ledgergate.yaml": POLICY[".ledgergate.yaml"] + "checkpoints: build\n"})
    team.start()
    assert team.run(COMMIT).err == ""
    [line] = team.run(f"echo new >> app.py && {COMMIT}").err.splitlines()
    assert "only a checkpoint" in line
    assert team.run(f"echo more >> app.py && {FINISH} 2>&1 && {CHECKPOINT}").err == ""
