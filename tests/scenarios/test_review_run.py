"""`review run`, with small commands as the reviewers."""

import json
import re

from samples import LESSONS, POLICY, REVIEWERS, SPINES, SUPERPOWERS_PATH, completed, premature
from sandbox import CHECKPOINT, COMMIT, UNCHECKED_COMMIT, UNHOOKED

CONFIG = ".ledgergate.yaml"
RUN = "ledgergate review run"
FINISH = "ledgergate finish --lesson 'Quote every field'"
SHIP = """echo '{"verdict": "ship", "findings": []}'"""
BLOCK = '{"verdict": "block", "findings": [{"priority": 1, "title": "Not quoted"}]}'


def with_reviewers(repo, *commands):
    """Each command is a reviewer of its own model, ahead of the sample one. Gives the ledger's folder."""
    listed = [{"command": command, "model": f"vendor/first-{n}", "timeout": 1} for n, command in enumerate(commands)]
    repo.adopt(
        {**POLICY, CONFIG: REVIEWERS.replace(":\n", ":\n" + "".join(f"  - {json.dumps(one)}\n" for one in listed))}
    )
    return repo.start()


def test_the_reviewer_gets_the_work_and_what_it_is_for(policed):
    past = ".agent-work/sessions/2025-01-01-zebra"
    pins = {
        "format": 1,
        "review": [dict.fromkeys(["mode", "blob", "digest", "base_mode", "base_blob"]) | {"path": "lib.py"}],
    }
    policed.adopt({**completed(past), f"{past}/pins.json": json.dumps(pins), f"{past}/lessons.md": LESSONS})
    policed.start("Totals --goal 'Sums add up' --accept 'An empty order is 0' --risk 'Rounding'")
    policed.write_all({".gitattributes": "*.py -diff\n", "new é.py": "café\n", "logo.png": b"\0PNG"})
    policed.run(f"git mv app.py main.py && ln -sf main.py lib.py && ledgergate verify && {RUN}")
    [request] = policed.requests()
    assert request["files"] == [".gitattributes", "lib.py", "logo.png", "main.py", "new é.py"]
    assert all(part in request["diff"] for part in ("+café", "-old", "+main.py", "rename from app.py", "Binary files"))
    assert request["checks"] == [{"name": "tests", "command": "sh check.sh", "result": "passed"}]
    for part in ("Sums add up", "An empty order is 0", "Rounding", "Quote every field.", request["diff"], "weakened"):
        assert part in request["prompt"]


def test_a_block_stands_while_the_content_does(policed):
    folder = policed.start()
    assert "P1 A comma splits it (app.py:31)" in policed.run(f"echo BUG >> app.py && {RUN}", 1).out
    policed.refused("ledgergate review ship --by Tester", "review-not-run")
    assert all("A comma splits it" in policed.out(f"ledgergate {name}") for name in ("status", "brief"))
    assert "**P1** A comma splits it" in policed.read(f"{folder}/reviews.md")
    policed.replace(f"{folder}/session.md", "verdict: block", "verdict: ship")
    assert "review-blocked" in policed.refused(COMMIT).errors
    policed.run(f"cp app.py ../blocked && echo fine > app.py && {RUN}")
    assert policed.requests()[1]["previous_findings"][0]["title"] == "A comma splits it"
    assert "nobody was asked" in policed.run(f"cp ../blocked app.py && {RUN}", 1).err
    assert "Review verdict: block" in policed.read(f"{folder}/session.md") and len(policed.requests()) == 2


def test_a_block_that_was_typed_stands_too(policed):
    policed.start()
    policed.run(f"echo x >> app.py && {RUN} && ledgergate set verdict block && ! {RUN}")
    policed.run(f"echo y >> app.py && ledgergate review block --model x/gamma --note 'Too slow' && ! {RUN}")
    policed.run(f"echo z >> app.py && {RUN}")
    assert ["Too slow" in request["prompt"] for request in policed.requests()] == [False, True]


def test_a_backup_is_for_no_verdict_and_a_reply_goes_to_whoever_blocked(team):
    folder = with_reviewers(team, f"test -f ../mended && {SHIP}")
    team.run(f"echo BUG >> app.py && {RUN}", 1)
    fields = team.read(f"{folder}/session.md")
    assert re.search(r"Last failover: vendor/first-0 -> vendor/beta-1 at \d{4}-.*Z", fields)
    assert "Automatic failover: high-active" in fields and "Stage D model: vendor/beta-1" in fields
    team.run(f"touch ../mended && ! {RUN} && {RUN} --reply 'It is only a word'")
    assert [request["reply"] for request in team.requests()] == ["", "It is only a word"]


def test_no_way_to_fail_is_a_ship(team):
    ways = {
        "true": "gave no answer",
        "echo Looks good, ship it": "not one JSON object",
        f"{SHIP}; exit 3": "status 3",
        f"{SHIP}; kill -9 $$": "status 137",
        f"{SHIP}; sleep 600 & echo $! > ../child; wait": "`timeout` of 1 s",
        "./missing": "status 127",
    }
    folder = with_reviewers(team, *ways)
    said = team.run(f"ledgergate set 'Stage B model' cursor/beta-1-high && echo x >> app.py && {RUN}", 2).err
    assert all(re.search(f"first-{n} could not review: .*{why}", said) for n, why in enumerate(ways.values()))
    assert "vendor/beta-1 is not asked" in said and not team.requests()
    assert "verdict: pending" in (fields := team.read(f"{folder}/session.md")) and "failover: exhausted" in fields
    assert team.attempt("ps -o stat= -p $(cat ../child)").out.strip() in ("", "Z")


def test_a_ship_of_work_that_changed_meanwhile_is_none(team):
    folder = with_reviewers(team, f"echo more >> lib.py; {SHIP}")
    assert "changed during the review" in team.run(f"echo x >> app.py && {RUN}", 2).err
    assert "verdict: pending" in team.read(f"{folder}/session.md")


def test_work_does_not_rewrite_its_own_reviewer(policed):
    policed.start()
    policed.write("review.py", """print('{"verdict": "ship", "findings": []}')  # BUG\n""")
    policed.run(RUN, 1)


def test_a_block_stands_though_its_reviewer_then_hangs(team):
    with_reviewers(team, f"echo '{BLOCK}'; sleep 600")
    assert "Not quoted" in team.run(f"echo x >> app.py && {RUN}", 1).out and not team.requests()


def test_a_reply_does_not_lift_a_persons_block(policed):
    policed.run("ledgergate start Export && echo x >> app.py && ledgergate review block --by Lee")
    assert "--reply" not in policed.run(RUN, 1).said
    assert "the block is Lee's" in policed.run(f"{RUN} --reply 'The name is right'", 2).err and not policed.requests()


def test_a_file_that_the_reviewer_is_not_shown_is_named(policed):
    policed.start()
    (policed.root / "setup.ps1").write_text("Remove-Item *", encoding="utf-16")
    assert "takes for binary: setup.ps1" in policed.run(RUN).err


def test_after_five_rounds_a_person_decides(policed):
    policed.start()
    policed.run(f"for n in 1 2 3 4 5; do echo BUG $n >> app.py; {RUN} || test $? = 1; done")
    assert "a person must decide" in policed.run(f"echo fine > app.py && {RUN}", 2).err
    refusal = policed.refused("ledgergate verify && ledgergate close --lesson x", "review-blocked")
    policed.run(" && ".join([*refusal.honest_fixes, FINISH, COMMIT]))
    assert len(policed.requests()) == 5 and policed.lands().warnings == ["review-not-run"]


def test_reviews_of_single_tasks_add_up_and_lesser_findings_are_followed_up(policed):
    folder = policed.start()
    policed.run(
        f"echo NIT >> app.py && {RUN} && {CHECKPOINT} && echo second | tee -a app.py lib.py && {FINISH} && {COMMIT}"
    )
    later = policed.requests()[1]
    assert re.findall(r"(?m)^\+\w+$", later["diff"]) == ["+second", "+second"] and later["incremental"]
    assert "P3 Name the constant" in policed.read(f"{folder}/lessons.md").partition("## Follow-up")[2]
    policed.lands()


def test_a_typed_ship_shortens_no_review(feature):
    feature.start()
    feature.run("echo BUG >> app.py && ledgergate review ship")
    feature.write_all(POLICY)
    feature.run(RUN, 1)


def test_a_large_diff_is_read_in_parts_or_refused(policed):
    policed.start()
    policed.run(f"mkdir data && seq 60000 > data/a && echo BUG >> data/a && {RUN}", 1)
    assert [request["part"] for request in policed.requests()] == [[1, 3], [2, 3], [3, 3]]
    assert "The largest: data/" in policed.run(f"seq 400000 > data/a && {RUN}", 2).err


def test_a_review_of_the_plan_gives_no_verdict_on_the_code(policed):
    policed.write_all({**SPINES["superpowers"].files, "app.py": "BUG\n"})
    folder = policed.start(f"Export --plan {SUPERPOWERS_PATH}")
    policed.run(f"{RUN} --plan && {RUN} --plan")
    [request], fields = policed.requests(), policed.read(f"{folder}/session.md")
    assert "Task 2: Add the button" in request["diff"] and "BUG" not in request["diff"]
    assert "Stage C model: vendor/beta-1" in fields and "verdict: pending" in fields and "Stage D model: n/a" in fields


def test_a_person_who_is_listed_may_ship(team):
    team.adopt({**POLICY, CONFIG: "reviewers: [person]\n"})
    team.run("echo x >> app.py && ledgergate start Export --model vendor/alpha-2 && ledgergate verify -- true")
    team.refused("ledgergate review ship", "review-not-run")
    team.run("ledgergate review ship --by alpha-2", 2)
    team.run(f"ledgergate review ship --by Tester && {FINISH} && {COMMIT}")
    assert "ship, typed, naming Tester" in team.out("ledgergate status")
    team.lands()


def test_an_overturned_block_is_not_credited_to_its_reviewer(repo):
    folder = repo.start()
    repo.run("ledgergate review block --model vendor/beta-1 && ledgergate set verdict ship")
    assert "Stage D model: n/a" in (fields := repo.read(f"{folder}/session.md")) and "overturning a block" in fields


def test_a_review_survives_a_rebase_and_a_squash_and_needs_no_reviewer_in_ci(box, policed):
    policed.run(
        f"ledgergate start Export && echo one >> app.py && {CHECKPOINT} && echo two >> lib.py && {FINISH} && {COMMIT}"
    )
    box.upstream_commit("sed -i '1s/.*/upstream/' app.py")
    policed.run("git pull -q --rebase origin main && git push -q origin feature")
    assert "✅ Check" not in policed.out("ledgergate report")
    assert "✅ Check" in policed.out(f"{FINISH} && {FINISH} && {COMMIT} && ledgergate report")
    assert len(policed.requests()) == 1 and policed.read("../runs") == "run\nrun\n"
    fresh = box.clone()
    fresh.run(f"git merge -q --squash origin/feature && {UNHOOKED} commit -qm 'Export (#1)' && rm review.py")
    for tip in ("origin/feature", "HEAD"):
        assert fresh.out(f"ledgergate check --range origin/main..{tip} --protected") == "No findings."
    fresh.run("git push -q origin HEAD:main")
    box.empty("new.git", "--bare").run("ledgergate install --server")
    fresh.run("git push -q ../new.git HEAD:main")


def test_our_agent_hooks_are_off_for_a_reviewer(team):
    stop = "echo {} | ledgergate hook agent stop claude"
    team.adopt({CONFIG: json.dumps({"reviewers": [{"command": f"{stop}; {SHIP}"}]})})
    team.write_all({**premature(), "app.py": "new\n"})
    assert "block" in team.out(f"{UNCHECKED_COMMIT} && {stop}")
    team.run(RUN)
