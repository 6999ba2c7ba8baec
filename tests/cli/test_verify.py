import re
import signal
import subprocess

import pytest

from samples import TOKEN
from sandbox import COMMIT, FINISH


def kept_output(repo, folder):
    return repo.read(f".git/ledgergate/output/{folder.rpartition('/')[2]}/tests.txt")


def test_it_exits_as_the_command_did_and_records_it(repo):
    folder = repo.start()
    result = repo.run("ledgergate verify -- sh -c 'echo out; echo err >&2; exit 3'", status=3)
    assert result.out == "out\n" and result.err.startswith("err\n")
    assert re.search(r"verify tests: `sh -c .*` failed, exit 3, \d+\.\d s", repo.read(f"{folder}/session.md"))
    assert {"out", "err"} <= set(kept_output(repo, folder).split("\n"))


def test_output_comes_while_the_command_runs(repo):
    repo.start()
    command = ["ledgergate", "verify", "--", "sh", "-c", "echo first; read answer"]
    with subprocess.Popen(command, cwd=repo.root, env=repo.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"first\n"
        child.communicate(b"go\n")
    assert child.returncode == 0


def test_the_output_stays_under_git_and_the_ledger_has_its_counts(repo):
    folder = repo.start()
    repo.write("../run.sh", f"seq 200000; echo {TOKEN} $DB_PASSWORD; echo 3 passed, 1 skipped in 0.1s")
    repo.run("ledgergate verify -- sh ../run.sh", DB_PASSWORD="plain words")
    assert len(kept := kept_output(repo, folder)) < 70_000 and "200000\n[redacted] [redacted]\n" in kept
    assert "passed, exit 0, 3 passed, 1 skipped, " in repo.read(f"{folder}/session.md")
    assert not any(b"199999" in data for data, _ in repo.files().values())


def test_only_the_same_command_clears_a_failure(repo):
    repo.start()
    repo.run("echo new > app.py && ! ledgergate verify -- test -f ../one && ! ledgergate verify -- test -f ../two")
    repo.run("touch ../two && ledgergate verify -- test -f ../two && ledgergate set tests passed")
    refusal = repo.refused("ledgergate review ship && ledgergate close --lesson x", "verification-failed")
    assert refusal.fixes == ["ledgergate verify -- test -f ../one"]
    repo.run(f"touch ../one && ledgergate verify --again && ledgergate close --lesson x && {COMMIT}")


def test_a_failure_that_is_set_aside_stays_in_the_report(feature):
    feature.start()
    feature.run("echo new > app.py && ! ledgergate verify -- false")
    feature.run("ledgergate evidence --skip tests --consequence 'It was a slip of the hand'")
    report = feature.out(f"{FINISH} && {COMMIT} && ledgergate report")
    assert "may be merged" in report and "`false` failed, and was set aside: It was a slip of the hand" in report


def test_a_run_during_which_the_work_changes_is_repeated_once(repo):
    folder = repo.start()
    stopped = repo.run("ledgergate verify -- sh -c 'echo x >> app.py'", 1)
    assert "app.py changed during the second run too" in stopped.err and repo.read("app.py").endswith("30\nx\nx\n")
    assert "tests=pending" in repo.read(f"{folder}/session.md")
    repo.run("ledgergate verify -- touch built.txt && ledgergate review ship && ledgergate close --lesson x")


def test_again_runs_what_was_typed_and_never_its_masked_form(repo):
    repo.start()
    repo.run("ledgergate verify -- sh -c 'test $0 = $API_TOKEN' a-plain-value", API_TOKEN="a-plain-value")
    repo.run("ledgergate verify --again", API_TOKEN="a-plain-value")
    assert not any(b"a-plain-value" in data for data, _ in repo.files().values())
    assert "lacks it as typed" in repo.run("rm -r .git/ledgergate/commands && ledgergate verify --again", 2).err


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_command_and_its_children(repo, number):
    folder = repo.start()
    command = ["ledgergate", "verify", "--", "sh", "-c", "(sleep 600 & echo $!); sleep 600"]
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


def test_an_exit_of_zero_that_shows_nothing_is_no_pass(repo):
    repo.start()
    for command, doubt in (("echo 'Ran 0 tests in 0.000s'", "no test ran"), ("sh -c 'false | cat'", "its pipeline")):
        assert doubt in repo.refused(f"echo new > app.py && ledgergate verify -- {command}", "verification-failed").err
    repo.run("ledgergate evidence 'Opened it' && ledgergate review ship && ledgergate set tests passed")
    repo.refused("ledgergate close --lesson x", "verification-failed")
    repo.run(f"{FINISH} && {COMMIT}")
