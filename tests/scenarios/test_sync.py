"""The index goes into the same commit, and no unstaged text is staged or lost."""

import pytest

from samples import GSD_PHASE, ID, LEDGER, SPINES, SUPERPOWERS, SUPERPOWERS_PATH, completed, ledger, with_spine
from sandbox import CHECKPOINT, COMMIT, FINISH

INDEX = f"{LEDGER}/plan.md"
COMMITTED = f"git show HEAD:{INDEX}"
TICK = SPINES["superpowers"].first
STATUS = "git status --porcelain"


def begin(repo, spine="superpowers", **fields):
    repo.write_all(with_spine(spine, **fields))
    repo.run(COMMIT)
    return repo


def test_a_finished_task_shows_in_that_commit(repo):
    begin(repo, "gsd")
    assert "0 of 2 tasks done" in repo.out(COMMITTED)
    repo.write_all(SPINES["gsd"].first)
    assert repo.run(COMMIT).said == ""
    index = repo.out(COMMITTED)
    assert index.startswith(ledger()[INDEX])
    for fact in ("1 of 2 tasks done", "Orders download as CSV.", "Add the button", "](../../../"):
        assert fact in index.partition("plan-index:begin")[2]
    repo.run("ledgergate sync && ledgergate sync --check")
    assert repo.out(STATUS) == ""


def test_each_way_to_commit_works_on_the_first_try(either_install):
    repo = begin(either_install)
    for number, commit in enumerate(["git commit -a --amend --no-edit", f"git commit -m x -- {SUPERPOWERS_PATH}"]):
        repo.write(SUPERPOWERS_PATH, SUPERPOWERS.replace("Orders download", f"Goal {number}"))
        repo.run(commit)
        assert f"Goal {number}" in repo.out(COMMITTED)
        assert repo.out(STATUS) == ""


def test_a_first_commit(box):
    repo = box.empty()
    repo.run("ledgergate install")
    repo.write_all(with_spine("superpowers"))
    repo.run(CHECKPOINT)
    assert "0 of 2" in repo.out(COMMITTED)
    assert repo.out(STATUS) == ""


def test_a_linked_worktree(repo):
    begin(repo).run("git worktree add -q ../linked")
    linked = repo.at("../linked")
    linked.write_all(TICK)
    linked.run("git commit -am x")
    assert "1 of 2" in linked.out(COMMITTED) and "0 of 2" in repo.read(INDEX)
    assert linked.out(STATUS) == repo.out(STATUS) == ""


def test_only_the_staged_part_of_a_plan_counts(managed):
    repo = begin(managed)
    repo.write_all(TICK)
    repo.run("git add -A")
    repo.write_all(SPINES["superpowers"].second)
    repo.replace(INDEX, "# CSV export", "# My own title")
    repo.run("git commit -m x")
    assert "1 of 2" in repo.out(COMMITTED) and "My own title" not in repo.out(COMMITTED)
    assert "1 of 2" in repo.read(INDEX) and "My own title" in repo.read(INDEX)
    assert repo.read(SUPERPOWERS_PATH).count("[x]") == 2


def test_a_refused_commit_and_then_a_partial_one_lose_no_byte(either_install):
    repo, marker = begin(either_install), "<!-- plan-index:begin -->"
    repo.write_all({**TICK, "app.py": "unstaged work\n"})
    repo.replace(INDEX, marker, f"My unstaged note.\n{marker}")
    repo.append(INDEX, "A note at the end.\n")
    repo.refused("git commit -am x")
    result = repo.attempt(f"git add {SUPERPOWERS_PATH} && git commit -m tick")
    assert repo.read("app.py") == "unstaged work\n" and repo.read(SUPERPOWERS_PATH) == TICK[SUPERPOWERS_PATH]
    assert repo.read(INDEX).endswith("A note at the end.\n")
    assert "My unstaged note." in repo.read(INDEX)
    assert "note" not in repo.out(COMMITTED) + repo.out(f"git show :{INDEX}")
    if result.status:
        assert not (repo.root / ".git/hooks/pre-commit.legacy").exists()
        assert result.errors == ["index-stale"]
        repo.run(f"{result.fixes[0]} && git commit -m tick")
    assert "1 of 2" in repo.out(COMMITTED)


def test_a_commit_of_named_paths_takes_the_staged_ledger_along(box, either_install):
    repo = either_install
    repo.write("app.py", "new\n")
    repo.run(f"ledgergate start 'CSV export' && {FINISH}", PATH=box.env["PATH"])
    repo.run("git commit -m x -- app.py")
    assert repo.out(STATUS) == ""
    repo.run("git push")


def test_a_held_plan_keeps_its_encoding_and_line_ends(repo):
    own = "# Café\r\n\r\nMine.  \r\n".encode("utf-16")
    repo.write_all({**with_spine("superpowers"), INDEX: own})
    repo.run(COMMIT)
    saved = (repo.root / INDEX).read_bytes()
    assert saved.startswith(own) and "0 of 2" in saved.decode("utf-16")
    assert "\n" not in saved.decode("utf-16").replace("\r\n", "")


def test_with_no_spine_the_plan_is_never_rewritten(repo):
    repo.write_all({**ledger(), INDEX: "# Mine\n\nOnly a goal.\n"})
    repo.run(f"{COMMIT} && ledgergate sync")
    assert repo.read(INDEX) == "# Mine\n\nOnly a goal.\n"
    assert "plan-inconsistent" in repo.run("ledgergate status").warnings


def test_a_closed_sessions_index_is_frozen(feature):
    feature.write_all(
        {**with_spine("superpowers"), **completed(Primary_spine="superpowers", Authoritative_plan=SUPERPOWERS_PATH)}
    )
    feature.run(COMMIT)
    feature.write_all(TICK)
    feature.run(COMMIT)
    assert "0 of 2" in feature.out(COMMITTED)


def test_sync_check_reports_a_stale_index(repo):
    begin(repo).write_all(TICK)
    repo.refused("ledgergate sync --check", "index-stale")
    assert "0 of 2" in repo.read(INDEX)


def test_damaged_markers_are_reported_and_left(repo):
    begin(repo).replace(INDEX, "<!-- plan-index:end -->\n", "Mine.\n")
    before = repo.read(INDEX)
    repo.write_all(TICK)
    assert repo.run(COMMIT).warnings == ["index-stale"]
    assert repo.read(INDEX) == before


class TestFindingThePlan:
    def named(self, repo):
        return repo.run("ledgergate status --json").json["fields"]["Authoritative plan"]

    def test_an_unnamed_plan_is_filled_in(self, repo):
        begin(repo, "gsd", Authoritative_plan="none")
        assert f"- Authoritative plan: {GSD_PHASE}\n" in repo.out(f"git show HEAD:{LEDGER}/session.md")
        assert repo.out(STATUS) == ""

    def test_a_rename_is_followed(self, repo):
        begin(repo).run(f"git mv {SUPERPOWERS_PATH} docs/superpowers/plans/renamed.md && {COMMIT}")
        assert self.named(repo) == "docs/superpowers/plans/renamed.md"

    def test_an_archived_openspec_change_is_followed(self, repo):
        archive = "openspec/changes/archive/2026-03-09-csv-export"
        begin(repo, "openspec").run(f"mkdir openspec/changes/archive && git mv {SPINES['openspec'].path} {archive}")
        repo.run(COMMIT)
        assert self.named(repo) == archive

    @pytest.mark.parametrize("path", ["../../../../outside.md", "docs/plans/link.md", "{root}/outside.md"])
    def test_a_path_out_of_the_repository_is_never_read(self, box, repo, path):
        box.write("outside.md", "# Private\n\n**Goal:** Private words.\n")
        path = path.format(root=box.root)
        repo.write_all(ledger(Primary_spine="superpowers", Authoritative_plan=path))
        repo.run("mkdir -p docs/plans && ln -s ../../../outside.md docs/plans/link.md")
        assert "leaves the repository" in repo.run(COMMIT).err
        repo.refused("ledgergate sync", "plan-missing")
        assert "Private" not in repo.read(INDEX) + repo.run(f"ledgergate plan {path}", status=2).said


def test_progress_from_an_ignored_file_outlives_that_file(feature):
    feature.write(".git/info/exclude", ".superpowers/\n")
    begin(feature).write(".superpowers/sdd/progress.md", "Task 1: complete (review clean)\n")
    feature.run(f"echo x > app.py && {CHECKPOINT} && rm -r .superpowers && echo y > app.py && {CHECKPOINT}")
    assert "1 of 2" in feature.out(COMMITTED)


def test_a_plan_with_no_task_done_does_not_refuse(feature):
    begin(feature)
    report = feature.out(f"ledgergate use {ID} && {FINISH} && {COMMIT} && ledgergate report")
    assert "may be merged" in report and "its progress was not kept" in report


@pytest.mark.parametrize("is_removed", [False, True])
def test_open_tasks_refuse_completion_until_they_are_deferred(feature, is_removed):
    begin(feature).write_all(TICK)
    feature.run(f"ledgergate use {ID} && {CHECKPOINT}" + f" && git rm -q {' '.join(TICK)}" * is_removed)
    refusal = feature.refused(FINISH, "plan-incomplete")
    report = feature.out(f"{refusal.honest_fixes[0]} && {COMMIT} && ledgergate report")
    assert "may be merged" in report and "Deferred the plan's open tasks (typed): Real words" in report
