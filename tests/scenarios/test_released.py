"""A session that a released version began, in tests/released/, goes on under this one."""

import hashlib
import json
import re
import shlex

import pytest

from sandbox import BIN, COMMIT, PROJECT, SESSIONS, UNCHECKED_COMMIT

FIXTURE = PROJECT / "tests/released"
SESSION = "2025-01-15-csv-export"
PINS = f"{SESSIONS}/{SESSION}/pins.json"
BEGAN = "2025-01-15T11:00:00Z"
CLOSE = "ledgergate close --lesson 'Quote every field'"
LAND = "git push origin HEAD:main"
WAIVED = {"model-separation"}


def stored(part, release="0124429"):
    """A folder of the fixture, under the files' own names and with the placeholders filled."""
    files = {}
    for path in (FIXTURE / release / part).rglob("*.txt"):
        name = re.sub(r"(^|/)dot-", r"\1.", path.relative_to(FIXTURE / release / part).as_posix()).removesuffix(".txt")
        files[name] = path.read_bytes().decode().replace("@BIN@", shlex.quote(str(BIN)))

    def digest(placeholder):
        return hashlib.sha256(files[placeholder[1]].encode()).hexdigest()

    return {name: re.sub(r"@SHA256 (\S+)@", digest, text) for name, text in files.items()}


def unpack(folder, part, release):
    for name, text in stored(part, release).items():
        folder.write(name, text)
        if name.removeprefix(".git/").startswith("hooks"):
            (folder.root / name).chmod(0o755)


def rebuilt(box, release):
    """On a branch, with the work verified and reviewed, and the session not yet closed."""
    server, clone = box.empty("remote.git", "--bare"), box.empty()
    unpack(clone, "main", release)
    clone.run("git add -A && git commit -qm Begin", GIT_AUTHOR_DATE=BEGAN, GIT_COMMITTER_DATE=BEGAN)
    clone.run("git remote add origin ../remote.git && git push -qu origin main && git switch -qc feature")
    unpack(server, "server", release)
    unpack(clone, "clone", release)
    return clone


@pytest.fixture
def with_policy(box):
    clone = rebuilt(box, "090b186")
    clone.run("for n in $(seq 20); do echo $n > part$n.py; done && git add -A")
    (pins,) = (json.loads(path.read_text()) for path in clone.root.glob(f"{SESSIONS}/*/pins.json"))
    assert (pins["format"], pins["start"]["commit"]) == (2, clone.out("git rev-parse HEAD"))
    return clone


@pytest.fixture
def released(box):
    clone = rebuilt(box, "0124429")
    alias = f"!{shlex.quote(str(BIN / 'ledgergate'))}"
    clone.run(f"git config alias.ledgergate {shlex.quote(alias)} && git add -A")
    assert clone.out("git rev-parse HEAD") == json.loads(clone.read(PINS))["start"]["commit"]
    return clone


def findings(repo):
    return {finding["rule"]: finding["severity"] for finding in repo.run("ledgergate status --json").json["findings"]}


def assert_lands(repo):
    pushed = repo.run(LAND)
    assert set(pushed.warnings) == WAIVED, pushed.said
    assert "remote: warning[model-separation]" in pushed.err
    assert "my own hook ran" in pushed.said
    assert repo.out("git -C ../remote.git rev-parse main") == repo.out("git rev-parse HEAD")


def test_status_shows_the_selected_session_and_rewrites_nothing(released):
    before = released.files()
    status = released.run("ledgergate status --json").json
    assert (status["session"], status["fields"]["Review verdict"]) == (SESSION, "ship")
    assert findings(released) == {"lessons-pending": "error", "model-separation": "warning"}
    assert released.files() == before


def test_the_session_that_was_set_aside_stays_aside(released):
    released.run("git reset -q && ledgergate set status superseded && git reset -q")
    commit = "git add app.py && git commit -qm 'Other work' && git log -1 --format=%B"
    assert released.out(commit) == "Other work"


def test_the_session_is_closed_committed_and_landed(released):
    released.run(f"{CLOSE} && {COMMIT}")
    assert f"Session-Ledger: {SESSION}" in released.out("git log -1 --format=%B")
    assert_lands(released)


def test_the_review_holds_after_a_rebase_onto_a_change_to_its_file(box, released):
    released.run(f"{CLOSE} && {COMMIT}")
    box.upstream_commit("sed -i.bak 's/^line 2$/upstream/' app.py && rm app.py.bak")
    released.run("git fetch -q && git rebase -q origin/main")
    assert {"upstream", "reviewed"} <= set(released.read("app.py").split())
    assert_lands(released)


def test_an_edit_after_the_review_is_stale_at_every_gate(released):
    released.run(f"{CLOSE} && echo late >> app.py")
    assert "review-stale" in released.refused(COMMIT).errors
    released.run(UNCHECKED_COMMIT)
    assert "review-stale" in released.refused(LAND).errors
    assert "remote: error[review-stale]" in released.refused(f"{LAND} --no-verify").err


def test_a_new_run_keeps_the_review(released):
    released.run(f"ledgergate verify --gate lint -- true && ledgergate verify --again && {CLOSE}")
    assert findings(released) == {"model-separation": "warning"}
    released.run(COMMIT)
    assert_lands(released)


def test_a_new_run_does_not_renew_the_review(released):
    released.run("echo late >> app.py && ledgergate verify -- true")
    assert findings(released)["review-stale"] == "error"


def test_uninstall_restores_the_users_files(released):
    released.run("ledgergate uninstall")
    own = stored("before")
    assert {name: released.read(name) for name in own} == own
    assert [name for name in released.files(".git/hooks") if not name.endswith(".sample")] == ["pre-push"]
    released.run("test -x .git/hooks/pre-push && test ! -e .git/hooks.before-ledgergate")
    released.run("git config alias.ledgergate", status=1)


def test_the_released_readmes_commands_work_with_no_new_key(team):
    team.write("test_app.py", "def test_it():\n    assert 1 + 1 == 2\n")
    team.run(
        """ledgergate start "Export orders as CSV"
        echo "def export(): ..." > export.py
        ledgergate verify -- pytest
        ledgergate review ship
        ledgergate close --lesson "Quote every field"
        git add -A && git commit -m "Export orders as CSV" && git push"""
    )
    assert team.out("git show origin/main:export.py") == "def export(): ..."


@pytest.mark.parametrize("upgrade", ["ledgergate install", "ledgergate uninstall && ledgergate install"])
def test_the_hooks_hold_after_an_upgrade_and_uninstall_still_restores(released, upgrade):
    released.run(f"{upgrade} && ledgergate doctor")
    assert "wrote" not in released.out("ledgergate install")
    assert ("entry: git ledgergate" in released.read(".pre-commit-config.yaml")) == ("uninstall" not in upgrade)
    assert "lessons-pending" in released.refused(COMMIT).errors
    released.run("ledgergate uninstall")
    own = stored("before")
    assert {name: released.read(name) for name in own} == own


@pytest.mark.parametrize("closing", [CLOSE, "ledgergate finish --lesson 'Quote every field'"])
def test_a_session_under_a_policy_lands_with_its_check_its_review_and_its_waiver(box, with_policy, closing):
    assert findings(with_policy) == {"lessons-pending": "error", "model-separation": "warning"}
    assert "answered" not in with_policy.run(f"{closing} && {COMMIT}").err
    assert "after 1 block" in with_policy.out("ledgergate report")
    box.run("git clone -q remote.git mate && cd mate && sed -i 's/^line 2$/upstream/' app.py && git commit -qam Up")
    with_policy.run("git -C ../remote.git fetch -q ../mate main:main && git pull -q --rebase origin main")
    assert_lands(with_policy)


def test_a_landed_ledger_with_values_that_are_no_longer_read_is_shown_and_not_judged(with_policy):
    name = "2025-06-02-rate-limit"
    row = next(row for row in with_policy.run("ledgergate list --json").json if row["id"] == name)
    assert [row[key] for key in ("status", "verdict", "lessons", "live")] == ["completed", "ship", "complete", False]
    assert "Count by account" in with_policy.out("ledgergate lessons account")
    assert name not in with_policy.out("ledgergate check") + with_policy.out("ledgergate doctor")
    status = with_policy.run(f"ledgergate --session {name} status --json").json
    assert status["landed"] and name not in [finding["session"] for finding in status["findings"]]
    (told,) = with_policy.run("ledgergate report --range 0000000..HEAD --format json").json["sessions"]
    assert (told["status"], told["review"]["verdict"]) == ("completed", "ship")
    assert [check["note"] for check in told["checks"]] == ["typed as: all 12 green", "looked fine"]


def test_doctor_names_the_upgrade_steps(with_policy):
    (ledger,) = with_policy.root.glob(f"{SESSIONS}/*-csv-export/session.md")
    ledger.write_text(ledger.read_text().replace("UI=n/a", "UI=looked fine"))
    said = with_policy.out("ledgergate doctor")
    assert "lands unchecked: package-lock.json" in said and "`ui=looked fine` is not read" in said


def test_uninstall_undoes_an_install_by_init(with_policy):
    with_policy.run("ledgergate uninstall && test ! -e .pre-commit-config.yaml && ! git config alias.ledgergate")
    hooks = {name: data for name, (data, _) in with_policy.files(".git/hooks").items() if not name.endswith(".sample")}
    assert hooks == {"pre-push": stored("before", "090b186")[".git/hooks/pre-push"].encode()}
