"""Limits, and faults of the machine. Each gives a clear error and loses nothing."""

import os
import signal
import subprocess

import pytest

from samples import CE_PATH, LEDGER, SPINES, cleared, completed, ledger, session, with_spine
from sandbox import COMMIT, FINISH

BOMB = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 30))
# Processor time and address space: work without bound is killed, however busy the machine is.
CAPPED = "ulimit -t 10; ulimit -v 524288;"
TOO_MUCH = {
    "size": ("word " * 1_000_000, "limit of 4 MiB"),
    "lines": ("- a\n" * 70_000, "limit of 60000 lines"),
    "deep list": ("".join(f"{'  ' * n}- a\n" for n in range(1000)), "nesting is over the limit"),
    "deep list on a line": ("- " * 100_000 + "a\n", "nesting is over the limit"),
    "deep quote": (">" * 100_000 + " a\n", "nesting is over the limit"),
}


def test_a_ledger_past_a_limit_refuses_work(repo):
    text, said = TOO_MUCH["lines"]
    repo.write_all({**cleared(), f"{LEDGER}/session.md": f"{session()}\n{text}", "app.py": "new\n"})
    refusal = repo.refused(f"{CAPPED} {COMMIT}", "field-invalid")
    assert said in refusal.err and f"{LEDGER}/session.md:" in refusal.err


@pytest.mark.parametrize(
    ("text", "said"),
    [
        *TOO_MUCH.values(),
        (f"---\n{BOMB}---\n", "aliases included"),
        ("---\na: " + "[" * 30_000 + "\n---\n", "nesting is over the limit"),
        ("---\n" + "a: b\n" * 20_000 + "---\n", "limit of 64 KiB"),
    ],
    ids=[*TOO_MUCH, "aliases", "deep YAML", "long YAML"],
)
def test_a_plan_past_a_limit_is_an_error(box, text, said):
    box.write(CE_PATH, text)
    error = box.run(f"{CAPPED} ledgergate plan {CE_PATH}", status=2).err
    assert said in error and f"{CE_PATH}:" in error


def test_another_encoding_refuses_a_live_ledger_and_is_not_edited(repo):
    repo.write_all({**cleared(), "app.py": "new\n", f"{LEDGER}/session.md": session().encode("cp1252")})
    before = repo.files()
    for said in (repo.refused(COMMIT, "field-invalid").err, repo.run("ledgergate set phase verify", 2).err):
        assert f"{LEDGER}/session.md:" in said and "0x97" in said and "save it as UTF-8" in said
    assert repo.files() == before


@pytest.mark.parametrize("encoding", ["cp1252", "utf-32"])
def test_a_landed_ledger_in_another_encoding_stops_nothing(team, encoding):
    team.adopt({name: f"{text}\nCafé\n".encode(encoding) for name, text in completed().items()})
    assert "completed" in team.out("ledgergate list")
    team.run(f"ledgergate lessons field && ledgergate brief && ledgergate start Next && echo x >> app.py && {FINISH}")
    team.run(f"{COMMIT} && git push -q origin HEAD:main")


def test_an_alias_bomb_in_the_config(repo):
    repo.write(".ledgergate.yaml", BOMB)
    assert ".ledgergate.yaml:5: the YAML is over the limit" in repo.run(f"{CAPPED} {COMMIT}", status=1).err


@pytest.mark.parametrize("unit", ["*a **b _a __b ", "![a]([`a``\\", "<!--| a   ("])
def test_inline_marks_are_bounded(repo, unit):
    noise = (unit * 100_000)[:200_000]
    paragraph = f"x {noise[:3000]}\n" * 600
    repo.write(
        CE_PATH, f"# x {noise}\n\n## Overview\n\n{paragraph}\n## Acceptance Criteria\n\n" + f"- x {noise[:900]}\n" * 200
    )
    fields = {"Primary_spine": "compound-engineering", "Authoritative_plan": CE_PATH, "Verification": noise}
    repo.write_all(ledger(evidence=f"- x {noise}\n", **fields))
    repo.run(f"{CAPPED} {COMMIT} && ledgergate status")
    assert "plan-index:end" in repo.read(f"{LEDGER}/plan.md")


@pytest.fixture
def reviewed(repo):
    repo.write_all(SPINES["superpowers"].files)
    repo.ledger = repo.start(f"Export --plan {SPINES['superpowers'].path}")
    repo.run("echo new > app.py && ledgergate verify -- true && ledgergate review ship")
    repo.write_all(SPINES["superpowers"].second)
    return repo


def test_a_full_disk(reviewed):
    before = reviewed.files()
    # A file size limit fails a write partway, as a full disk does.
    result = reviewed.run(f"ulimit -f 1; ledgergate evidence '{'word ' * 400}'", status=2)
    assert "cannot write" in result.err and result.fixes == ["free some disk space and run it again"]
    assert reviewed.files() == before


def test_a_read_only_folder(reviewed):
    before = reviewed.files()
    as_user = "setpriv --bounding-set=-dac_override" if os.geteuid() == 0 else ""
    reviewed.run("chmod -R a-w .agent-work")
    for command in ("start Other", "close --lesson x"):
        assert "--dir" in reviewed.run(f"{as_user} ledgergate {command}", status=2).err
    reviewed.run("chmod -R u+w .agent-work")
    assert reviewed.files() == before


def test_a_held_index_lock(reviewed):
    before = reviewed.files()
    reviewed.write(".git/index.lock", "theirs")
    assert "index.lock exists" in reviewed.run("ledgergate close --lesson x", status=2).err
    assert reviewed.files() == before and reviewed.read(".git/index.lock") == "theirs"


def test_an_interrupt(reviewed):
    before = reviewed.files()
    command = ["ledgergate", "verify", "--", "sh", "-c", "echo begun; exec sleep 60"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background job inherits an ignored SIGINT.
    listen = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, cwd=reviewed.root, env=reviewed.env, **pipes, **listen) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        said = child.communicate()[1].decode()
    assert child.returncode == 130 and said.startswith("ledgergate: interrupted")
    assert reviewed.files() == before


KILLER = """
import os, sys
from ledgergate.__main__ import main
left = int(sys.argv.pop(1))
def count():
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), 9)
def watch(frame, event, function):
    module = os.path.basename(frame.f_code.co_filename)
    if event == "c_call" and module == "files.py" and function.__name__ == "replace":
        count()
    elif event == "call" and module == "staging.py" and frame.f_code.co_name in ("add", "apply"):
        count()
sys.setprofile(watch)
sys.exit(main())
"""


def test_close_can_be_killed_at_each_step_and_then_finished(box, reviewed):
    box.write("killer.py", KILLER)
    before, outcomes = reviewed.files(reviewed.ledger), []
    while not outcomes or outcomes[-1][0]:
        box.run("rm -rf copy && cp -a work copy")
        copy = box.at("copy")
        status = copy.attempt(f"python ../killer.py {len(outcomes) + 1} close --lesson Kept").status
        outcomes.append((status, copy.files(reviewed.ledger)))
        copy.run(f"ledgergate close --lesson Kept && {COMMIT}")
        assert copy.files(reviewed.ledger).keys() == {*before, "lessons.md"}
    after = outcomes[-1][1]
    assert len(outcomes) > 3
    for _, files in outcomes:
        assert all(files.get(name) in (before.get(name), after[name]) for name in after)


def test_the_cache_never_changes_a_verdict(repo):
    repo.write_all({**with_spine("gsd"), "app.py": "new\n"})
    first = repo.refused(COMMIT).said
    for harm in ("for f in cache/*; do echo x >> $f; done", "rm -r cache; touch cache"):
        repo.at(".git/ledgergate").run(harm)
        assert repo.refused(COMMIT).said == first


def test_one_cache_entry_is_never_taken_for_another(repo):
    repo.write_all(cleared())
    repo.run("ledgergate status")
    shipped = next(path for path in (repo.root / ".git/ledgergate/cache").iterdir() if b"ship" in path.read_bytes())
    repo.write_all({**cleared(Review_verdict="block"), "app.py": "new\n"})
    repo.refused(COMMIT)
    for path in shipped.parent.iterdir():
        path.write_bytes(shipped.read_bytes())
    repo.refused(COMMIT, "review-blocked")
