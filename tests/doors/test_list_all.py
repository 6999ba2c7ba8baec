"""`list --all`, as a team lead would read it."""

import re

from ledgergate.report import listing
from ledgergate.rules.catalog import RULES
from samples import POLICY
from sandbox import COMMIT, FINISH, SESSIONS, UNHOOKED

SAVE = f"git add -A && {UNHOOKED} commit -qm"


def typed(repo, name, status="active", verdict="pending", folder=SESSIONS):
    """A ledger that is written by hand, and a file of work."""
    fields = f"- Status: {status}\n- Work type: 2\n- Primary spine: none\n- Verification: tests=passed\n"
    repo.write_all(
        {
            f"{folder}/{name}/session.md": f"# Auto Mode Session\n\n{fields}- Review verdict: {verdict}\n"
            f"- Lessons: complete\n\n## Evidence\n\n- Opened the export in a spreadsheet\n",
            f"{folder}/{name}/plan.md": "# Plan\n\nGoal: export.\n",
            f"{folder}/{name}/lessons.md": "---\nrun_count: 1\n---\n\n## Reusable lesson\n\nQuote fields.\n",
            f"{name}.py": f"{status}\n",
        }
    )


def branch(repo, name, start, session, *state, by="tester", **where):
    repo.run(f"git switch -qC {name} {start}")
    typed(repo, session, *state, **where)
    repo.run(f"{SAVE} {name}", GIT_AUTHOR_NAME=by)


def listed(repo):
    """Each row's id without its date, its branches, and what is said of it."""
    rows = repo.run("ledgergate list --all --json").json
    return sorted((re.sub(r"^[\d-]{11}", "", row["id"]), " ".join(row["branches"]), row["standing"]) for row in rows)


def test_each_session_is_one_line_on_its_own_branch(box):
    repo, done = box.published(), ("completed", "ship")
    branch(repo, "main", "main", "old", *done, by="Ann")
    branch(repo, "squashed", "main", "squashed", *done)
    repo.run(f"git switch -q main && git merge -q --squash squashed && {SAVE} Squash && git push -q")
    branch(repo, "lower", "main", "lower")
    branch(repo, "upper", "lower", "upper", *done)
    branch(repo, "ready", "main", "ready", *done)
    branch(repo, "ahead", "main", "ahead")
    branch(repo, "one", "main", "twin", by="Ann")
    branch(repo, "two", "main", "twin", by="Bob")
    branch(repo, "dropped", "main", "dropped", "superseded")
    repo.run(f"git rm -q dropped.py && {SAVE} Undo && git switch -q --orphan gh-pages && touch a.html && {SAVE} Site")
    repo.run("git push -q origin --all && git remote set-head origin main && git branch -qD one")
    repo.run("git remote add my/fork ../remote.git && git fetch -q my/fork ready")
    branch(repo, "ahead", "ahead", "ahead", *done)
    repo.run("git switch -q ready")
    before = repo.out("git for-each-ref; git status --porcelain")
    assert listed(repo) == [
        ("ahead", "ahead", "ready to merge"),
        ("ahead", "origin/ahead", "review pending"),
        ("dropped", "dropped origin/dropped", "superseded"),
        ("lower", "lower origin/lower", "review pending"),
        ("old", "origin/main", "landed"),
        ("ready", "ready my/fork/ready origin/ready", "ready to merge"),
        ("squashed", "origin/main", "landed"),
        ("twin", "origin/one", "review pending"),
        ("twin", "two origin/two", "review pending"),
        ("upper", "upper origin/upper", "waits for lower"),
    ]
    lines = [line.split(None, 5) for line in repo.out("ledgergate list --all").replace("*", "").splitlines()]
    assert lines[0] == ["SESSION", "STATUS", "BRANCH", "AUTHOR", "AGE", "BLOCKED BY"]
    assert ["twin", "active", "origin/one", "Ann", "now", "review pending"] in lines
    assert ["old", "completed", "origin/main", "Ann", "now", "landed"] in lines[-3:]
    assert ["ready", "completed", "ready", "tester", "now", "ready to merge"] in lines[:-3]
    rows = repo.run("ledgergate list --all --json").json
    assert [row["id"] for row in rows if row["current"]] == ["ready"]
    for row in rows:  # It is the verdict of the other doors.
        if row["live"]:
            found = repo.attempt(f"ledgergate check --protected --range origin/main..{row['branch']}")
            assert row["ready"] == (found.status == 0) and set(row["blockers"]) <= set(found.errors)
    assert repo.out("git for-each-ref; git status --porcelain") == before

    assert ("upper", "upper", "waits for lower") in listed(box.at("remote.git"))
    shallow = listed(box.clone("shallow", "--depth 1 --no-single-branch"))
    assert ("ready", "origin/ready", "this clone is too shallow to tell") in shallow
    assert [row for row in shallow if row[0] == "old"] == [("old", "origin/main", "landed")]
    assert ("lower", "origin/lower", "review pending") in listed(box.clone("single", "--single-branch -b lower"))


def test_the_policy_is_the_bases_and_a_broken_branch_stops_nothing(box):
    repo, folder = box.published(), "notes/log"
    repo.adopt({**POLICY, ".ledgergate.yaml": f"sessions_dir: {folder}\n{POLICY['.ledgergate.yaml']}"})
    repo.write(".ledgergate.yaml", f"sessions_dir: {folder}\n")
    branch(repo, "loosened", "feature", "loosened", "completed", "ship", folder=folder)
    branch(repo, "garbled", "feature", "garbled", folder=folder)
    repo.run(f"printf '\\0' > {folder}/garbled/session.md && {SAVE} Garble")
    branch(repo, "odd", "feature", "odd\x1b[2J\nname", by="Eve\x1b[2J", folder=folder)
    repo.run("git switch -qc broken feature && echo 'checks: [' > .ledgergate.yaml")
    branch(repo, "broken", "HEAD", "broken", "completed", "ship", folder=folder)
    found = {name: words for name, _, words in listed(repo)}
    assert found["loosened"] == "a check has not passed, no listed reviewer shipped it"
    assert (found["broken"], found["garbled"]) == (".ledgergate.yaml can't be read", "ledger can't be read")
    result = repo.run("ledgergate list --all")
    assert "only commits are listed" in result.err and ".ledgergate.yaml" in result.err
    assert len(result.out.splitlines()) == 5 and "\x1b" not in result.out and "odd\\x1b[2J\\x0aname" in result.out


def test_a_session_from_its_start_to_after_its_squash(box, feature):
    repo = feature
    name = repo.start("Export").removeprefix(f"{SESSIONS}/")
    pending = "review pending, lessons pending"
    assert listed(repo) == [("export", "feature", f"ledger not committed, {pending}")]
    repo.run(f"{COMMIT} && git branch early")
    assert listed(repo) == [("export", "early feature", pending)]
    repo.run(f"echo 1 > export.py && {FINISH}")
    assert listed(repo) == [("export", "early", pending), ("export", "feature", "ledger not committed")]
    repo.run(f"{COMMIT} && git switch -q main && git merge -q --squash feature && {SAVE} Squash && git push -q")
    assert listed(repo) == [("export", "origin/main", "landed")]
    repo.run("git switch -q feature && echo 2 > export.py && git commit -qam 'wip: more'", LEDGERGATE_SESSION=name)
    assert [row[:2] for row in listed(repo)] == [("export", "feature")]
    assert "changed since its review" in listed(repo)[0][2]


def test_ledgers_that_git_ignores_and_other_worktrees(box, feature):
    repo = feature
    repo.write(".git/info/exclude", ".agent-work/\n")
    repo.run("git worktree add -qb side ../side && git worktree add -qb gone ../gone && rm -r ../gone")
    box.at("side").start("Import")
    repo.start("Export")
    repo.run("echo 1 > export.py && git add -A && git commit -qm 'wip: rows' && git push -q origin feature")
    pending = "review pending, lessons pending"
    importing = ("import", "side", f"ledger not committed, {pending}")
    assert listed(repo) == listed(box.at("side")) == [("export", "feature origin/feature", pending), importing]
    assert listed(box.clone()) == [("export", "origin/feature", "work that no session's review covers")]
    repo.run(f"echo 2 > export.py && {FINISH} && {COMMIT} && git push -q origin HEAD:main")
    assert listed(repo) == [("export", "origin/main", "landed"), importing]


def test_each_rule_that_a_push_can_break_has_plain_words():
    assert set(listing.WORDS) == set(RULES) - {"session-ambiguous"}
    assert [listing.age(seconds) for seconds in (-5, 61, 7200, 3 * 86400, 10**8)] == ["now", "1min", "2h", "3d", "3y"]


def test_new_work_shows_on_a_branch_that_was_squashed_and_so_does_its_uncommitted_review(team):
    team.run("git switch -qc one")
    team.session("One", "echo 1 > one.py")
    team.run(f"git switch -q main && git merge -q --squash one && {SAVE} Squash && git push -q && git switch -q one")
    team.run(f"echo late >> one.py && {SAVE} Late")
    assert ("one", "one", "no evidence, changed since its review") in listed(team)
    team.run("ledgergate verify -- true && ledgergate review ship")
    assert ("one", "one", "ledger not committed") in listed(team)


def test_an_ignored_ledger_is_judged_on_its_own_branch_wherever_head_is(team):
    team.write(".git/info/exclude", ".agent-work/\n")
    for name in ("one", "two"):
        team.run(f"git switch -qc {name} origin/main")
        team.session(name, f"echo 1 > {name}.py")
    team.run(f"echo late >> two.py && {SAVE} Late && git switch -q main && git merge -q one")
    team.run(f"ledgergate use $(ls {SESSIONS} | head -1)")
    stale = ("two", "two", "no evidence, changed since its review")
    assert stale in listed(team)
    team.run("git push -q")
    team.session("three", "sleep 1 && echo 1 > three.py")
    team.run("git push -q")
    assert stale in listed(team)


def test_wide_characters_keep_the_columns_in_line(box):
    repo = box.published()
    branch(repo, "日本語", "main", "wide")
    branch(repo, "narrow", "main", "thin")
    rows = repo.out("ledgergate list --all").replace("日本語", "narrow").split("\n")[1:]
    assert len({row.index("tester") for row in rows}) == 1
