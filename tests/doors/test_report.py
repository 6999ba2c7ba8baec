"""`report`, as the reviewer of a pull request gets it."""

import json
import re

from samples import CHECKS, ID, POLICY, REVIEWERS, SPINES, TOKEN, completed, ledger, with_spine
from sandbox import COMMIT, PROJECT, SESSIONS
from suites import MEND, PROVE, PYTEST, TEST_PRICE, shop

RANGE = "--range origin/main..HEAD"
FINISH = "ledgergate finish --lesson 'Quote every field'"
MANUAL = (PROJECT / "docs/ci-and-teams.md").read_text(encoding="utf-8")

RULINGS = [
    {"id": "C1", "ruling": "met", "because": "test_refund shows it."},
    {"id": "C2", "ruling": "person", "because": "Print the receipt of a return."},
    {"id": "T1", "ruling": "met", "because": "Tax is no longer this module's."},
]
RULED = {"verdict": "ship", "summary": "Read it.", "findings": [], "rulings": RULINGS}


def report(repo, options=RANGE):
    return repo.run(f"ledgergate report {options}").out


def facts(repo, options=RANGE):
    return repo.run(f"ledgergate report {options} --format json").json


def in_view(markdown):
    return re.sub(r"(?s)<details>.*?</details>", "", markdown)


def timeless(text):
    return re.sub(r"\b[0-9a-f]{10}\b|\d{4}-\d\d-\d\d", "", text)


def policed(box, config=""):
    """With no hooks, since only what is committed counts."""
    repo = box.published()
    repo.adopt({**POLICY, ".ledgergate.yaml": CHECKS + REVIEWERS + config})
    return repo


def test_the_manuals_example_is_the_same_in_any_clone(box):
    repo = shop(box.published(), "sh test.sh", **{"test.sh": PYTEST, "review.py": f"print({json.dumps(RULED)!r})"})
    repo.start(
        "'Charge nothing for a return' --type 4 --accept 'A return costs nothing' --accept 'The receipt looks right'"
    )
    repo.run(f"{MEND} && {PROVE} && sed -i '/def test_tax/,+1d' {TEST_PRICE}")
    repo.run(f"ledgergate finish --lesson 'A count can be negative' && {COMMIT} && git push -q origin feature")
    written = report(repo, "")
    assert timeless(written) == timeless(re.search(r"(?s)```markdown\n(.*?)```", MANUAL)[1])
    ci = box.clone()
    ci.run("git switch -q --detach origin/feature && git branch -qD main")
    assert report(ci) == written == report(box.at("remote.git"), "--range main..feature")
    passed = ci.run(f"ledgergate check {RANGE} --protected")
    assert passed.out == "No findings.\n" and "charge-nothing-for-a-return, ship by vendor/beta-1 (run)" in passed.err
    repo.run(f"sed -i s/ship/block/ {SESSIONS}/*/session.md && echo 'broken: [' > .ledgergate.yaml")
    assert report(repo, "") == written.replace("session.\n", "session. Uncommitted work is left out.\n", 1)
    assert "nothing to report" in report(ci, "--range HEAD..HEAD")
    shallow = box.clone("shallow", "--depth 1")
    assert "git fetch --unshallow" in shallow.run("ledgergate report", status=2).err


def test_its_findings_are_those_of_check_and_it_shows_a_change_of_policy(box):
    repo = policed(box, "exempt: {paths: [NEWS]}\n")
    repo.run("git push -q origin HEAD:topic")
    repo.write_all({**ledger(), "app.py": "new\n", "NEWS": "Export\n", "check.sh": "true\n"})
    repo.replace(".ledgergate.yaml", "sh check.sh", f"echo {TOKEN}\ntrailer: false")
    repo.run("git add -A && git commit -qm 'wip: some work'")
    written, told = report(repo), facts(repo)
    checked = repo.run(f"ledgergate check {RANGE} --protected --format json", status=1)
    assert told["findings"] == checked.json["findings"] and TOKEN not in f"{written}{told}"
    assert written.startswith("## ledgergate: refused") and "✅" not in written
    for words in (
        "`checks.tests`: `sh check.sh` → `echo [redacted]`",
        "`trailer`: `true` → `false`",
        "`check.sh` is changed, and `checks.tests` runs it",
        "Exempt by path: `NEWS`",
    ):
        assert words in in_view(written)
    assert [facts(repo, options)["verdict"] for options in ("--to topic", "--to topic --protected")] == [
        "pass",
        "refuse",
    ]


def test_work_that_no_session_covers(box):
    repo = policed(box, "require_session: true\nexempt: {authors: ['bump[bot]'], reverts: true}\n")
    box.upstream_commit("echo wrong > lib.py")
    repo.run("git pull -q origin main")
    repo.run("git revert --no-edit origin/main")
    unowned = "git add -A && git commit -qm 'Do more' -m 'Session-Ledger: none'"
    repo.run(f"echo 2 > deps.txt && {unowned} --author 'bump[bot] <bot@example.com>'")
    repo.run(f"echo x > gone.py && echo loose > old.py && {unowned} && rm gone.py && git mv old.py new.py && {unowned}")
    repo.run("echo y > local.py && git add -A && git commit -qm Local -m 'Session-Ledger: ignored'")
    told = facts(repo)
    assert [(one["files"], one["author"], one["reason"], one["exempt"]) for one in told["unreviewed"]] == [
        (["lib.py"], "tester", "revert", True),
        (["deps.txt"], "bump[bot]", "author", True),
        (["old.py"], "tester", "no session", False),
        (["new.py"], "tester", "no session", False),
        (["local.py"], "tester", "ledger unknown", False),
    ]
    assert told["without_ledger"] == ["ignored"]
    assert "No session, and not exempt: `old.py`, `new.py`, by `tester` in 2 commits" in in_view(report(repo))


def test_ledgers_of_every_kind(box):
    repo, landed, removed = box.published(), f"{SESSIONS}/2026-01-01-landed", f"{SESSIONS}/2026-03-01-removed"
    repo.adopt(completed(landed))

    def commit(files, name="Do the work"):
        repo.write_all(files)
        repo.run(f"git add -A && git commit -qm '{name}'")

    commit({"plain.py": "no session\n"})
    commit({**completed(f"{SESSIONS}/2026-02-01-lower"), "lower.py": "1\n"})
    repo.run("git push -q origin HEAD:lower && git remote set-head origin main")
    commit({**completed(removed), "kept.py": "1\n"})
    repo.run(f"git rm -rq {removed}")
    commit({f"{landed}/evidence/note.txt": "Seen again.\n"})
    commit({**ledger(f"{SESSIONS}/2026-03-03-old", Status="superseded"), "spike.py": "1\n"})
    commit({f"{SESSIONS}/2026-03-04-broken/session.md": "<<<<<<< ours\n=======\n>>>>>>> theirs\n", "half.py": "1\n"})
    commit({**with_spine("gsd"), "app.py": "new\n"})
    told = facts(repo, "--range origin/lower..HEAD")
    sessions = {one["id"][11:]: one for one in told["sessions"]}
    assert {name: (one["status"], one["removed"]) for name, one in sessions.items()} == {
        "removed": ("completed", True),
        "old": ("superseded", False),
        "broken": ("unreadable", False),
        "csv-export": ("active", False),
    }
    assert (told["touched"], told["removed"]) == (["2026-01-01-landed"], ["2026-03-01-removed"])
    assert (told["stacked_on"], told["unreviewed"], told["commits"]) == (["2026-02-01-lower"], [], 5)
    assert (sessions["csv-export"]["id"], sessions["csv-export"]["plan"]["tasks_total"]) == (ID, 2)
    written = report(repo)
    assert "2026-03-04-broken/session.md:1" in written and "✅" not in written and "(run)" not in written
    assert "No session, and none is required: `plain.py`" in written


def test_a_workflows_lesson_and_a_plan_that_git_ignores(box):
    repo = box.published()
    repo.run("git switch -qc feature")
    repo.write_all({**SPINES["superpowers"].files, **SPINES["superpowers"].first, ".gitignore": "superpowers\n"})
    repo.start(f"Rows --plan {SPINES['superpowers'].path} --accept 'Rows are quoted'")
    repo.write("docs/solutions/commas.md", "# Commas split fields\n\n## Solution\n\nQuote every field.\n")
    repo.run(f"ledgergate verify -- true && ledgergate review ship && ledgergate close --defer Later && {COMMIT}")
    (session,) = facts(repo)["sessions"]
    assert (session["goal"], session["plan"]["progress"]) == ("Orders download as CSV.", "1 of 2 tasks done")
    assert session["acceptance"] == ["A spreadsheet opens the file.", "Rows are quoted"]
    assert (session["lesson"], session["lesson_links"]) == ("Commas split fields", ["docs/solutions/commas.md"])


def test_nothing_that_the_range_changes_goes_untold(box):
    repo = policed(box, "require_session: true\nexempt: {reverts: true}\n")
    before = repo.out("git rev-parse HEAD")
    repo.write_all({**completed(), "lib.py": "new\n"})
    repo.run(f"{COMMIT} && git push -q origin HEAD:main && git revert --no-edit HEAD")
    repo.write("docs/plans/tiers.md", "Three tiers.\n")
    repo.run(COMMIT)
    told = facts(repo)
    assert (told["verdict"], told["planning_documents"], len(told["removed"])) == ("pass", ["docs/plans/tiers.md"], 1)
    assert "tiers.md" in in_view(report(repo))
    repo.run(f"git switch -q --detach {before} && git commit -q --allow-empty -m Old")
    repo.run("git merge -q -s ours --no-edit origin/main")
    assert [(one["files"], one["exempt"]) for one in facts(repo)["unreviewed"]] == [(["lib.py"], False)]


def test_under_git_flow_the_base_is_develop_before_main_has_a_config(box):
    repo = box.published()
    repo.write_all({**POLICY, ".ledgergate.yaml": CHECKS + REVIEWERS + "protected: [main, develop]\n"})
    repo.run(f"git switch -qc develop && {COMMIT} && git push -q origin develop && git switch -qc feature")
    repo.run(f"echo 1 > one.py && {COMMIT}")
    assert "may be merged into `develop`\n\n1 commit " in report(repo, "")
