import re
import signal
import subprocess

import pytest

from samples import TOKEN
from sandbox import COMMIT


def test_it_exits_as_the_command_did_and_records_it(repo):
    folder = repo.start()
    result = repo.run("ledgergate verify -- sh -c 'echo out; echo err >&2; exit 3'", status=3)
    assert result.out == "out\n" and result.err.startswith("err\n")
    assert re.search(r"verify tests: `sh -c .*` failed, exit 3, \d+\.\d s", repo.read(f"{folder}/session.md"))
    assert {"out", "err"} <= set(repo.read(f"{folder}/evidence/verify-tests-1.txt").split("\n"))


def test_output_comes_while_the_command_runs(repo):
    repo.start()
    command = ["ledgergate", "verify", "--", "sh", "-c", "echo first; read answer"]
    with subprocess.Popen(command, cwd=repo.root, env=repo.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"first\n"
        child.communicate(b"go\n")
    assert child.returncode == 0


def test_the_tail_is_bounded_and_masked(repo):
    folder = repo.start()
    repo.run(f"ledgergate verify -- sh -c 'seq 200000; echo {TOKEN} $DB_PASSWORD'", DB_PASSWORD="plain words")
    tail = repo.read(f"{folder}/evidence/verify-tests-1.txt")
    assert len(tail) < 5000 and "200000\n[redacted] [redacted]\n" in tail
    assert not any(TOKEN.encode() in data for data, _ in repo.files().values())


def test_a_failure_blocks_until_that_gate_passes(repo):
    repo.start()
    repo.write("app.py", "new\n")
    repo.run("! ledgergate verify --gate UI -- false && ledgergate verify -- true && ledgergate review ship")
    repo.run("ledgergate set ui passed && ledgergate evidence --skip UI --consequence None")
    repo.refused("ledgergate close --lesson x", "verification-failed")
    repo.run(f"ledgergate verify --gate UI -- true && ledgergate close --lesson x && {COMMIT}")


def test_a_file_edited_during_the_run_was_not_tested(repo):
    repo.start()
    repo.run("ledgergate verify -- sh -c 'echo x >> app.py' && ledgergate review ship")
    assert "app.py" in repo.refused("ledgergate close --lesson x", "evidence-missing").err


def test_again_runs_what_was_typed_and_never_its_masked_form(repo):
    repo.start()
    repo.run("ledgergate verify -- sh -c 'test $0 = $API_TOKEN' a-plain-value", API_TOKEN="a-plain-value")
    repo.run("ledgergate verify --again", API_TOKEN="a-plain-value")
    assert not any(b"a-plain-value" in data for data, _ in repo.files().values())
    assert "lacks it as typed" in repo.run("rm -r .git/ledgergate/commands && ledgergate verify --again", 2).err


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_ends_the_command_and_its_children(repo, number):
    folder = repo.start()
    command = ["ledgergate", "verify", "--", "sh", "-c", "sleep 600 & echo $!; wait"]
    with subprocess.Popen(
        command,
        cwd=repo.root,
        env=repo.env,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as child:
        sleeper = int(child.stdout.readline())
        child.send_signal(number)
    assert child.returncode == 128 + number and "tests=pending" in repo.read(f"{folder}/session.md")
    assert repo.attempt(f"ps -o stat= -p {sleeper}").out.strip() in ("", "Z")


@pytest.mark.parametrize(
    ("command", "doubt"), [("echo 'Ran 0 tests in 0.000s'", "no test ran"), ("sh -c 'false | cat'", "its pipeline")]
)
def test_a_pass_that_may_mean_nothing_gets_a_warning(repo, command, doubt):
    repo.start()
    result = repo.run(f"ledgergate verify -- {command}")
    assert result.warnings == ["evidence-missing"] and doubt in result.err
