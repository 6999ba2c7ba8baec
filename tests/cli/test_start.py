import re

import pytest

from ledgergate.ledger import plan_file
from ledgergate.ledger.session import FIELDS
from ledgergate.sessions.slug import slug
from samples import CE, CE_PATH, LESSONS, completed
from sandbox import COMMIT, FINISH, SESSIONS


def test_it_writes_and_stages_the_whole_ledger(repo):
    folder = repo.start("'Export orders: CSV' --type 4 --goal 'Orders download' --accept Opens --risk Commas")
    assert re.fullmatch(rf"{SESSIONS}/\d{{4}}-\d\d-\d\d-export-orders-csv", folder)
    fields = repo.run("ledgergate status --json").json["fields"]
    assert list(fields) == list(FIELDS) and len(fields) == 27 and fields["Work type"] == "4 — bug"
    plan = repo.read(f"{folder}/plan.md")
    assert not plan_file.missing_parts(plan) and "Orders download" in plan and "- Opens" in plan and "- Commas" in plan
    assert {line[:2] for line in repo.out("git status --porcelain").split("\n")} == {"A "}
    assert repo.run("ledgergate check").out == "No findings.\n"


def test_the_same_title_gets_another_id(repo):
    assert repo.start("Export") + "-2" == repo.start("Export")
    assert [row["current"] for row in repo.run("ledgergate list --json").json] == [False, True]


def test_the_spine_comes_from_the_plan(repo):
    repo.write(CE_PATH, CE)
    said = repo.at("docs").out(f"ledgergate start Export --plan ../{CE_PATH}")
    assert "(Compound Engineering)" in said and "checkpoints: build" in said
    assert repo.run("ledgergate status --json").json["fields"]["Skill mode"] == "1"


def test_it_shows_the_lessons_that_have_two_words_of_its_title(repo):
    for number, words in enumerate(
        ["Retry uploads.", "Quote CSV fields.", "CSV needs a BOM.", "In CSV, a quote is doubled.", "Quoting is hard."]
    ):
        folder = f"{SESSIONS}/2026-01-0{number + 1}-past"
        repo.write_all({**completed(folder), f"{folder}/lessons.md": LESSONS.replace("Quote every field.", words)})
    shown = re.findall(r'(?m)^- "(.*)" \(', repo.out("ledgergate start 'Quoting in CSV'"))
    assert shown == ["Quote CSV fields.", "In CSV, a quote is doubled."]


def test_an_ignored_ledger_is_not_staged(repo):
    repo.write(".git/info/exclude", ".agent-work\n")
    repo.run(f"ledgergate start Export && {FINISH}")
    assert repo.out("git status --porcelain") == ""


def test_the_hooks_remember_dir(repo):
    repo.start("Export --dir ../ledgers")
    repo.write("app.py", "new\n")
    repo.refused(COMMIT)
    repo.run(f"{FINISH} && {COMMIT} && git push")
    assert repo.out("git ls-files") == "app.py\nlib.py"


def test_use_takes_a_unique_part_of_an_id(repo):
    repo.run("ledgergate start 'Export orders' && ledgergate start 'Import orders'")
    assert "export-orders" in repo.out("ledgergate use export")
    assert "several sessions match" in repo.run("ledgergate use orders", status=2).err
    assert "did you mean" in repo.run("ledgergate use nonesuch", status=2).err


def test_a_linked_worktree_inherits_the_session(repo):
    folder = repo.start()
    repo.run("git worktree add -q ../linked")
    linked = repo.at("../linked")
    linked.write("app.py", "new\n")
    linked.refused(COMMIT, "review-pending", "lessons-pending")
    linked.run(f"{FINISH} && {COMMIT} && git push origin linked")
    assert "- Status: completed" in linked.out(f"git show HEAD:{folder}/session.md")


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Don't lose the Café's orders!", "dont-lose-the-cafes-orders"),
        ("Экспорт заказов: мой", "экспорт-заказов-мой"),
        ("Fix 修复登录", "fix-修复登录"),
        ("लॉगिन ठीक करें", "लॉगिन-ठीक-करें"),
        ("../..//x", "x"),
        ("word " * 30, "-".join(["word"] * 9)),
    ],
)
def test_a_title_keeps_its_script(title, expected):
    assert slug(title) == expected


def test_titles_without_letters_differ():
    assert len({slug(title) for title in ("🚀", "🐛", "⚠️", "???")}) == 4


def test_an_id_that_another_branch_has_is_not_taken(feature):
    first = feature.start("Экспорт")
    feature.run(f"{COMMIT} && git switch -qc other main")
    assert feature.start("Экспорт") == f"{first}-2"
