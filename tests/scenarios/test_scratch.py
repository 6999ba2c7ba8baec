"""Scratch copies in the projects that people have, and what a suite's results must be."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sandbox import COMMIT, UNCHECKED_COMMIT
from suites import (
    FINISH,
    IDLE_TEST,
    MEND,
    PRICE,
    PROVE,
    PYTEST,
    TEST_PRICE,
    config,
    reported,
    runs,
    shop,
    top_of_report,
)

RERUN = "ledgergate check --range origin/main..feature --protected --run"
FINDER = """import importlib.util, sys

class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, "{}/src/shop/__init__.py") if name == "shop" else None

sys.meta_path.append(Finder)
"""


def environment(repo, folder, files):
    """A virtual environment that has pytest, and these files where an editable install would put them."""
    repo.run(f"python -m venv --without-pip {folder}")
    packages = next((repo.root / folder).glob("lib/*/site-packages"))
    for name, text in {"tools.pth": str(Path(pytest.__file__).parents[1]), **files}.items():
        (packages / name).write_text(text)
    del repo.env["PYTHONPATH"]


@pytest.mark.parametrize("folder", [".venv", "../elsewhere"])
@pytest.mark.parametrize("means", ["a path", "a finder"])
def test_an_editable_install_leads_into_the_copy(feature, folder, means):
    # A command that sets PYTHONPATH takes our hook away, which only an environment of the project's own gets anyway.
    python = "PYTHONPATH=. .venv/bin/python" if folder == ".venv" else f"{feature.root}/{folder}/bin/python"
    repo = shop(feature, PYTEST.replace("python", python))
    by_finder = {"shop.pth": "import shop_finder", "shop_finder.py": FINDER.format(repo.root)}
    environment(repo, folder, {"shop.pth": f"{repo.root}/src"} if means == "a path" else by_finder)
    repo.refused(f"{MEND} && {IDLE_TEST} && {FINISH} --type 4", "fix-unproven")
    repo.write_all({"src/shop/refund.py": "", "tests/test_refund.py": "import shop.refund\ndef test_it(): ...\n"})
    repo.run(f"{PROVE} && {FINISH}")
    assert reported(repo)["proof"][0]["fail_first"] == ["tests.test_price::test_refund", "tests.test_refund::test_it"]


def test_what_a_run_writes_among_ignored_files_stays_in_the_copy(feature):
    writes = f"cp {PRICE} local/built.py; cp {PRICE} $(echo .venv/lib/*/site-packages)/installed.py"
    writes += f"; mkdir -p node_modules/.cache; cp {PRICE} node_modules/.cache/built"
    reads = f"cmp node_modules/@own/shop/price.py {PRICE}; test -f node_modules/left/index.js; test -f local/data"
    repo = shop(feature, f"{writes}; {reads}; git describe --always; {PYTEST}")
    repo.run("echo node_modules >> .git/info/exclude; python -m venv --without-pip .venv")
    repo.write_all({"local/data": "", "node_modules/left/index.js": ""})
    repo.run(f"mkdir node_modules/@own; ln -s ../../src/shop node_modules/@own; {MEND} && {PROVE} && {FINISH}")
    written = "local/built.py .venv/lib/*/site-packages/installed.py node_modules/.cache/built"
    repo.run(f"for file in {written}; do cmp $file {PRICE}; done")
    assert reported(repo)["proof"][0]["fail_first"] == ["tests.test_price::test_refund"]


def test_a_test_that_no_copy_can_pass_proves_no_fix(feature):
    at_home = f"import os\ndef test_place():\n    assert os.getcwd() == {str(feature.root)!r}\n"
    repo = shop(feature, **{"tests/test_place.py": at_home})
    repo.refused(f"{MEND} && {FINISH} --type 4", "fix-unproven")
    runs(repo)
    repo.refused(f"echo >> {PRICE} && {FINISH}", "fix-unproven")
    assert runs(repo) == 1


def test_code_that_was_built_from_the_change_does_not_pass_for_the_old(feature):
    repo = shop(feature, f"export PYTHONPATH=dist; {PYTEST} --tb=no")
    repo.run(f"echo dist >> .git/info/exclude; {MEND} && {PROVE} && cp -r src dist && {FINISH} --type 4")
    assert reported(repo)["proof"][0]["reason"].endswith("; the copy lacks dist")
    assert "It is a bug fix, and no test is known to fail" in top_of_report(repo)


def test_a_type_that_is_changed_before_any_run_is_shown(feature):
    shop(feature).run(f"ledgergate start Refunds --type 4 && {MEND} && {FINISH} --type 3 && {COMMIT}")
    assert "It was called a bug fix" in top_of_report(feature)


def test_an_old_failure_proves_the_fix_that_mends_it(feature):
    red = "from shop import price\ndef test_refund():\n    assert price.total(-1) == 0\n"
    repo = shop(feature, **{"tests/test_red.py": red})
    repo.run(f"{MEND} && {FINISH} --type 4")
    assert reported(repo)["proof"][0]["fail_first"] == ["tests.test_red::test_refund"]


def test_a_submodule_and_a_linked_worktree(box, feature):
    box.empty("rates").run(f"echo 10 > rate && {COMMIT}")
    feature.run("git submodule -q add ../rates rates")
    repo = shop(feature, f"test -f rates/rate; {PYTEST}")
    repo.run("git worktree add -q ../linked -b linked && git -C ../linked submodule -q update --init")
    linked = repo.at("../linked")
    linked.env["PYTHONPATH"] = str(linked.root / "src")
    linked.run(f"{MEND} && {PROVE} && {FINISH} --type 4")
    assert reported(linked)["proof"][0]["fail_first"] == ["tests.test_price::test_refund"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_a_scratch_run_leaves_nothing(feature, number):
    repo = shop(
        feature, f'[ "$PWD" = {feature.root} ] || {{ echo $$ > {feature.root}/../pid; exec sleep 60; }}; {PYTEST}'
    )
    repo.run(f"{MEND} && ledgergate start Refunds")
    before, pid = repo.files(".agent-work"), repo.root.parent / "pid"
    # A test's worker may have been started with SIGINT ignored.
    start = f"import os, signal; signal.signal({int(number)}, signal.SIG_DFL); os.execlp('ledgergate', 'x', 'verify')"
    with subprocess.Popen(
        [sys.executable, "-c", start], cwd=repo.root, env=repo.env, stderr=subprocess.PIPE
    ) as running:
        while not (pid.exists() and pid.read_text()):
            assert running.poll() is None
            time.sleep(0.05)
        running.send_signal(number)
        assert b"Traceback" not in running.communicate()[1] and running.returncode
    assert repo.out('ls "$TMPDIR"') == "" and repo.files(".agent-work") == before
    assert repo.attempt(f"kill -0 {pid.read_text()}").status


@pytest.mark.parametrize(
    ("xml", "why"),
    [
        (None, "it wrote no JUnit XML"),
        ("<testsuite><testcase name='x'/>", "cut short"),
        ("<testsuite/>", "no test ran"),
        ("<testcase name='x'><skipped/></testcase>", "no test ran"),
        ("<testsuite><testcase name='x'/><testcase name='y'><error/></testcase></testsuite>", "reports failures"),
    ],
)
def test_results_that_are_no_pass_though_the_command_exits_0(feature, xml, why):
    repo = shop(feature, f'echo "{xml}" > "$LEDGERGATE_JUNIT"' if xml else "test -f app.py")
    assert why in repo.refused(f"{MEND} && {FINISH}", "check-required").said


def test_a_branch_cannot_stop_the_measuring_but_for_a_change_of_the_config_alone(feature):
    repo = shop(feature, "test -f app.py")  # It writes no XML, so nobody can meet it.
    repo.write(".ledgergate.yaml", config("test -f app.py").replace("    tests: [tests/]\n", ""))
    repo.refused(f"{MEND} && {FINISH}", "check-required")
    repo.run(f"git checkout {PRICE} && {FINISH} && {COMMIT}")
    assert "`checks.tests.tests`: `tests` → not set" in repo.run("ledgergate report").out


def test_a_fix_that_gets_another_type_is_shown_and_a_waiver_lets_it_pass(team):
    repo = shop(team)
    repo.run(f"{MEND} && {FINISH}")
    assert "not measured for a bug fix" in repo.refused(f"ledgergate set type bug && {COMMIT}", "fix-unproven").err
    repo.refused(FINISH, "fix-unproven")
    repo.run(f"{FINISH} --type 3 && {COMMIT}")
    assert "It was called a bug fix" in top_of_report(repo)
    repo.run(f"ledgergate waive fix-unproven --reason 'It shows only on a phone' && {FINISH} --type 4 && {COMMIT}")
    assert repo.run(RERUN).warnings == ["fix-unproven"] == repo.lands().warnings


def test_ci_runs_the_tip_whatever_is_checked_out(feature):
    repo = shop(feature)
    repo.run(f"sed -i 's/== 20/== 21/' {TEST_PRICE} && {UNCHECKED_COMMIT} && git switch -q --detach origin/main")
    repo.run(RERUN.removesuffix("--run"))
    assert "assert 20 == 21" in repo.refused(RERUN, "check-required").err
    assert repo.out("git status --porcelain") == "" == repo.out('ls "$TMPDIR"')
