"""`report`, as the reviewer of a pull request gets it."""

import re

from samples import CHECKS, GSD_PHASE, ID, LEDGER, POLICY, REVIEWERS, SPINES, TOKEN, completed, ledger, with_spine
from sandbox import CHECKPOINT, COMMIT, PROJECT, SESSIONS

RANGE = "--range origin/main..HEAD"
FINISH = "ledgergate finish --lesson 'Quote every field'"
MANUAL = (PROJECT / "docs/report.md").read_text(encoding="utf-8")


def report(repo, options=RANGE):
    return repo.run(f"ledgergate report {options}").out


def facts(repo, options=RANGE):
    return repo.run(f"ledgergate report {options} --format json").json


def in_view(markdown):
    return re.sub(r"(?s)<details>.*?</details>", "", markdown)


def timeless(text):
    return re.sub(r"\b[0-9a-f]{10}\b|\d{4}-\d\d-\d\d", "", text)


def documented_keys():
    rows = re.findall(r"(?m)^\| .*? \| (`.*) \|$", MANUAL.partition("## JSON")[2])
    return [re.findall(r"\w+", row) for row in rows]


def results(session):
    return {check["name"]: (check["result"], check["how"]) for check in session["checks"]}


def policed(box, config=""):
    """With no hooks, since only what is committed counts."""
    repo = box.published()
    repo.adopt({**POLICY, ".ledgergate.yaml": CHECKS + REVIEWERS + config})
    return repo


def test_the_manuals_example_is_the_same_in_any_clone(box):
    repo = policed(box)
    repo.start("'Export orders as CSV' --accept 'A spreadsheet opens the file'")
    repo.run("echo BUG >> app.py && ledgergate review run", status=1)
    repo.run("sed -i s/BUG/quoted/ app.py && ledgergate evidence --skip UI --consequence 'The layout is unchecked'")
    repo.run(f"{FINISH} && {COMMIT} && git push -q origin feature")
    written = report(repo, "")
    box.write("report.md", written)
    assert timeless(written) == timeless(re.search(r"(?s)```markdown\n(.*?)```", MANUAL)[1])
    ci = box.clone()
    ci.run("git switch -q --detach origin/feature && git branch -qD main")
    assert report(ci) == written == report(box.at("remote.git"), "--range main..feature")
    passed = ci.run(f"ledgergate check {RANGE} --protected")
    assert passed.out == "No findings.\n" and "export-orders-as-csv, ship by vendor/beta-1 (run)" in passed.err
    repo.run(f"sed -i s/ship/block/ {SESSIONS}/*/session.md && echo 'broken: [' > .ledgergate.yaml")
    assert report(repo, "") == written.replace("session.\n", "session. Uncommitted work is left out.\n", 1)
    assert "nothing to report" in report(ci, "--range HEAD..HEAD")
    shallow = box.clone("shallow", "--depth 1")
    assert "git fetch --unshallow" in shallow.run("ledgergate report", status=2).err


def test_what_was_overturned_waived_or_failed_over_is_in_view(box):
    repo = box.published()
    reviewers = REVIEWERS.replace(":\n", ":\n  - {command: 'false', model: vendor/gamma-1}\n") + "  - person\n"
    repo.adopt({**POLICY, ".ledgergate.yaml": CHECKS + reviewers + "exempt: {paths: [NEWS]}\n"})
    repo.write_all({**SPINES["superpowers"].files, **SPINES["superpowers"].first, "NEWS": "Export\n"})
    repo.append("check.sh", "true\n")
    repo.append(".ledgergate.yaml", "trailer: false\n")
    folder = repo.start()
    repo.run("ledgergate review run --plan && echo BUG >> app.py && ledgergate review run", status=1)
    repo.run("ledgergate review run --reply 'It is a number'")
    repo.run("ledgergate review block --by Ana --note 'Too slow' && ledgergate review ship --by Ben")
    repo.run("ledgergate waive plan-incomplete --reason 'The button comes later'")
    repo.run("ledgergate decide Stream --reason 'Exports are large' --consequence 'No total'")
    repo.run(f"ledgergate evidence --skip UI --consequence 'No layout check' && {FINISH} && {COMMIT}")
    seen, told = in_view(report(repo)), facts(repo)
    for words in (
        *("Goal: Orders download as CSV.", "A spreadsheet opens the file.", "1 of 2 tasks done (typed)"),
        *(
            "Review of the plan: ship",
            "Review: ship by `Ben` (typed), after 2 blocks",
            "vendor/gamma-1 -> vendor/beta-1",
        ),
        *("Round 1's block was overturned after the builder's reply", "A comma splits it", "The reply: It is a number"),
        *(
            "Round 3's block was overturned by a person, `Ben`",
            "Too slow",
            "Waived `plan-incomplete` (typed): The button comes later",
        ),
        *("`trailer`: `true` → `false`", "`check.sh` is changed, and `checks.tests` runs it", "Exempt by path: `NEWS`"),
    ):
        assert words in seen
    (session,) = told["sessions"]
    assert [(one["by"], one["same_content"]) for one in session["overturned"]] == [("reply", True), ("person", True)]
    lists = ("checks", "skipped", "rounds", "overturned", "waivers", "decisions")
    printed = [told, *(told[key][0] for key in ("policy", "scripts", "unreviewed")), session]
    printed += [session["plan"], session["review"], *(session[key][0] for key in lists)]
    assert documented_keys()[:-1] == list(map(list, printed))

    repo.run(f"ledgergate review block --by Ana && sed -i 's/verdict: block/verdict: ship/' {folder}/session.md")
    repo.run(COMMIT)
    seen = in_view(report(repo))
    assert "Round 5's block was overturned by a typed verdict" in seen and "❌ Review: ship (typed)" in seen
    repo.run("ledgergate waive review-not-run --reason 'Ana is away'")
    assert "only a person can lift it" in repo.run("ledgergate review ship", status=1).said
    repo.run(f"ledgergate review ship --by Ana && ledgergate review block && ledgergate review ship && {COMMIT}")
    assert [one["by"] for one in facts(repo)["sessions"][0]["overturned"]] == ["reply", "person", "person", "waiver"]


def test_its_verdict_is_that_of_check_and_no_edit_makes_anything_look_run(box):
    repo = box.published()
    checks = "checks:\n  tests: sh check.sh\n  lint: 'false'\n  types: 'true'\n  docs: {run: 'true', paths: [docs]}\n"
    repo.adopt({**POLICY, ".ledgergate.yaml": checks + REVIEWERS})
    repo.run("git push -q origin HEAD:topic")
    folder = repo.start()
    repo.run("echo one >> app.py && ledgergate verify --gate tests && ledgergate verify --gate lint", status=1)
    repo.run("echo two >> app.py")
    fields = re.sub(
        r"(?m)^(- Verification:).*",
        r"\1 tests=passed; lint=passed; types=passed (run); e2e=passed",
        repo.read(f"{folder}/session.md"),
    )
    fields = fields.replace("verdict: pending", "verdict: ship").replace("Stage D model: n/a", "Stage D model: beta-1")
    stamp = "- 2026-03-02 10:00 UTC — "
    fields += f"{stamp}verify e2e: `make e2e` passed, exit 0, 1.0 s\n\n## Reviews\n\n{stamp}ship, run by `beta-1`\n"
    repo.write(f"{folder}/session.md", fields)
    repo.replace(".ledgergate.yaml", "'false'", f"echo {TOKEN}")
    repo.run(CHECKPOINT)
    written, told = report(repo), facts(repo)
    assert (
        told["findings"] == repo.run(f"ledgergate check {RANGE} --protected --format json", status=1).json["findings"]
    )
    assert results(told["sessions"][0]) == {
        "tests": ("stale", "run"),
        "lint": ("failed", "run"),
        "types": ("not run", None),
        "docs": ("not due", None),
        "e2e": ("passed", "typed"),
    }
    assert {one["how"] for one in (told["sessions"][0]["review"], *told["sessions"][0]["rounds"])} == {"typed"}
    assert written.startswith("## ledgergate: refused") and "✅" not in written and TOKEN not in f"{written}{told}"
    assert "`checks.lint`: `false` → `echo [redacted]`" in written
    for options, verdict in (("--to topic", "pass"), ("--to topic --protected", "refuse")):
        assert facts(repo, options)["verdict"] == verdict


def test_work_that_no_session_covers(box):
    repo = policed(box, "require_session: true\nexempt: {authors: ['bump[bot]'], reverts: true}\n")
    box.upstream_commit("echo wrong > lib.py")
    repo.run("git pull -q origin main")
    # A ledger knows such a commit by its author and its second, which the commits below must not share.
    repo.run(f"echo taken > taken.py && {COMMIT}", GIT_AUTHOR_DATE="2026-03-02T10:00:00")
    repo.run(f"{FINISH} && {COMMIT} && git revert --no-edit origin/main")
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
    assert told["without_ledger"] == ["ignored"] and told["sessions"][0]["files"] == ["taken.py"]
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
    skipped = {
        "Verification": "tests=passed; UI=skipped",
        "evidence": "- UI skipped: no browser, so the layout is unseen\n- 9 passed\n",
    }
    commit({**with_spine("gsd", Review_verdict="block", **skipped), "app.py": "new\n"})
    commit(completed(Primary_spine="gsd", Authoritative_plan=".planning", **skipped))
    told = facts(repo, "--range origin/lower..HEAD")
    sessions = {one["id"][11:]: one for one in told["sessions"]}
    assert {name: (one["status"], one["removed"]) for name, one in sessions.items()} == {
        "removed": ("completed", True),
        "old": ("superseded", False),
        "broken": ("unreadable", False),
        "csv-export": ("completed", False),
    }
    assert (told["touched"], told["removed"]) == (["2026-01-01-landed"], ["2026-03-01-removed"])
    assert (told["stacked_on"], told["unreviewed"], told["commits"]) == (["2026-02-01-lower"], [], 6)
    typed = sessions["csv-export"]
    assert [(one["by"], one["same_content"]) for one in typed["overturned"]] == [("typed", None)]
    assert typed["skipped"] == [
        {"gate": "ui", "consequence": "UI skipped: no browser, so the layout is unseen", "how": "typed"}
    ]
    assert (typed["id"], typed["path"], typed["plan"]["tasks_total"]) == (ID, LEDGER, 2)
    written = report(repo)
    assert "2026-03-04-broken/session.md:1" in written and "✅" not in written and "(run)" not in written
    assert "No session, and none is required: `plain.py`" in written


def test_a_ledger_of_the_released_version(box):
    repo = box.published()
    for path in (PROJECT / "tests/released/0124429/clone/dot-agent-work").rglob("*csv-export/*.txt"):
        repo.write(f"{LEDGER}/{path.stem}", path.read_bytes())
    repo.run(f"for name in added app; do cp {PROJECT}/tests/released/0124429/clone/$name.py.txt $name.py; done")
    repo.run(COMMIT)
    (session,) = facts(repo)["sessions"]
    assert results(session) == {"tests": ("passed", "run")}
    assert [session["review"][key] for key in ("verdict", "how", "by", "pinned")] == [
        "ship",
        "typed",
        "vendor/model-1",
        True,
    ]
    assert [waiver["rule"] for waiver in session["waivers"]] == ["model-separation", "review-unpinned"]


def test_a_workflows_records_and_lesson_and_a_plan_that_git_ignores(box):
    repo = box.published()
    repo.run("git switch -qc feature")
    repo.write_all({**SPINES["superpowers"].files, **SPINES["superpowers"].first, ".gitignore": "superpowers\n"})
    repo.start(f"Rows --plan {SPINES['superpowers'].path} --accept 'Rows are quoted'")
    repo.write("docs/solutions/commas.md", "# Commas split fields\n\n## Solution\n\nQuote every field.\n")
    repo.run(f"ledgergate verify -- true && ledgergate review ship && ledgergate close --defer Later && {COMMIT}")
    repo.write_all({**with_spine("gsd"), f"{GSD_PHASE}/02-VERIFICATION.md": "---\nstatus: gaps_found\n---\n"})
    repo.run(CHECKPOINT)
    ignored, failed = facts(repo)["sessions"]
    assert (ignored["goal"], ignored["plan"]["progress"]) == ("Orders download as CSV.", "1 of 2 tasks done")
    assert ignored["acceptance"] == ["A spreadsheet opens the file.", "Rows are quoted"]
    assert (ignored["lesson"], ignored["lesson_links"]) == ("Commas split fields", ["docs/solutions/commas.md"])
    (record,) = failed["records"]
    assert (record["outcome"], record["how"]) == ("failed", "typed") and list(record) == documented_keys()[-1]


def test_nothing_that_the_range_changes_goes_untold(box):
    repo = policed(box, "require_session: true\nexempt: {reverts: true}\n")
    before = repo.out("git rev-parse HEAD")
    repo.run(f"echo new > lib.py && {FINISH} && {COMMIT} && git push -q origin HEAD:main && git revert --no-edit HEAD")
    repo.write("docs/plans/tiers.md", "Three tiers.\n")
    repo.run(COMMIT)
    told = facts(repo)
    assert (told["verdict"], told["planning_documents"], len(told["removed"])) == ("pass", ["docs/plans/tiers.md"], 1)
    assert "tiers.md" in in_view(report(repo))
    repo.run(f"git switch -q --detach {before} && git commit -q --allow-empty -m Old")
    repo.run("git merge -q -s ours --no-edit origin/main")
    assert [(one["files"], one["exempt"]) for one in facts(repo)["unreviewed"]] == [(["lib.py"], False)]


def test_a_typed_ship_after_any_edit_leaves_the_block_in_view(box):
    repo = policed(box, "  - person\n")
    repo.run("ledgergate start Export && echo BUG >> app.py && ledgergate review run", status=1)
    repo.run(f"echo >> app.py && ledgergate review ship --by Sam && {COMMIT}")
    assert re.search(r"Round 1 blocked the work.*\n  - \*\*P1", in_view(report(repo)))


def test_checks_and_reviewers_go_by_the_names_that_the_config_gives(box):
    repo = box.published()
    repo.adopt(
        {
            **POLICY,
            ".ledgergate.yaml": "checks: {unit: sh check.sh}\nreviewers: [{command: sh ship.sh}]\n",
            "ship.sh": """cat > /dev/null; echo '{"verdict": "ship", "summary": "Fine.", "findings": []}'""",
        }
    )
    repo.run(f"echo 1 > one.py && {FINISH} && {COMMIT}")
    [session] = facts(repo)["sessions"]
    assert results(session) == {"unit": ("passed", "run")}
    assert session["review"]["by"] == session["rounds"][0]["by"] == "sh ship.sh"


def test_under_git_flow_the_base_is_develop_before_main_has_a_config(box):
    repo = box.published()
    repo.write_all({**POLICY, ".ledgergate.yaml": CHECKS + REVIEWERS + "protected: [main, develop]\n"})
    repo.run(f"git switch -qc develop && {COMMIT} && git push -q origin develop && git switch -qc feature")
    repo.run(f"echo 1 > one.py && {FINISH} && {COMMIT}")
    assert "may be merged into `develop`\n\n1 commit " in report(repo, "")
