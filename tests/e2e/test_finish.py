"""`finish`: from changed files to a closed session."""

import os
import pty
import subprocess

from samples import CHECKS, POLICY
from sandbox import COMMIT, SESSIONS

FINISH = "ledgergate finish --lesson 'Quote every field'"


def sessions(repo):
    return sorted(path.name[11:] for path in (repo.root / SESSIONS).glob("*"))


def test_it_stops_at_the_first_fault_and_skips_what_holds(policed):
    assert "Nothing to finish" in policed.out(FINISH) and not sessions(policed)
    policed.refused(f"echo BROKEN > app.py && {FINISH}", "check-required")
    assert not policed.requests()
    policed.run(f"echo BUG > app.py && {FINISH}", 1)
    assert policed.refused("echo fine > app.py && ledgergate finish").fixes == ['ledgergate finish --lesson "..."']
    policed.run(f"{FINISH} && {COMMIT}")
    assert (sessions(policed), len(policed.requests()), policed.read("../runs")) == (["feature"], 2, "run\n" * 3)
    status = policed.run("ledgergate status --json").json
    assert (status["review"]["how"], status["review"]["by"], status["gates"][0]["how"]) == (
        "run",
        "vendor/beta-1",
        "run",
    )
    policed.lands()


def test_later_work_gets_a_session_of_its_own(policed):
    policed.run(f"echo one >> app.py && {FINISH} && {COMMIT}")
    policed.run(f"echo two >> app.py && ledgergate finish --lesson 'Stream the rows' --title Rows && {COMMIT}")
    policed.run(f"git push -q origin HEAD:main && git switch -qC main && echo three >> lib.py && {FINISH} && {COMMIT}")
    assert sessions(policed) == ["change-lib-py", "feature", "rows"] and "+one" not in policed.requests()[1]["diff"]
    policed.lands()


def test_without_a_reviewer_it_stops_for_one(team):
    team.adopt({**POLICY, ".ledgergate.yaml": CHECKS})
    refusal = team.refused(f"echo x >> app.py && {FINISH}", "review-pending")
    team.run(" && ".join([*refusal.honest_fixes, FINISH]))


def test_under_checkpoints_build_the_mend_of_a_block_is_a_checkpoint(policed):
    policed.append(".ledgergate.yaml", "checkpoints: build\n")
    policed.run(f"echo BUG >> app.py && ! {FINISH} && echo fine > app.py && {COMMIT}")
    policed.is_stopped("review-blocked")


def test_a_terminal_shows_what_is_running_and_for_how_long(policed):
    policed.write("check.sh", "until test -f ../seen; do sleep 0.05; done; echo finished\n")
    reading, writing = pty.openpty()
    environment, shown = {**policed.env, "TERM": "xterm"}, b""
    command = ["ledgergate", "finish", "--lesson", "Wait"]
    with subprocess.Popen(command, cwd=policed.root, env=environment, stdout=writing, stderr=writing) as child:
        os.close(writing)
        while b"Closed" not in shown:
            shown += os.read(reading, 1 << 16)
            if b"tests is running, 1 s" in shown:
                policed.write("../seen", "")
    os.close(reading)
    assert child.returncode == 0 and b"tests: sh check.sh" in shown and b"\r\x1b[Kfinished" in shown
