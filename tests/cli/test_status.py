import os
import pty
import re
import subprocess

import pytest

from samples import ID, LEDGER, LESSONS, SPINES, SUPERPOWERS, SUPERPOWERS_PATH, cleared, completed, ledger, with_spine
from sandbox import SESSIONS


@pytest.fixture
def halfway(repo):
    repo.write_all({**with_spine("superpowers"), **SPINES["superpowers"].first})
    return repo


def on_terminal(repo, command, **variables):
    reading, writing = pty.openpty()
    subprocess.run(command.split(), cwd=repo.root, env={**repo.env, "TERM": "xterm", **variables}, stdout=writing)
    shown = os.read(reading, 1 << 16).decode()
    os.close(reading), os.close(writing)
    return shown


def test_status_has_a_checklist_a_bar_and_the_next_command(halfway):
    said = halfway.out("ledgergate status")
    for part in (ID, "██████████░░░░░░░░░░ 1/2", "✗ Review", "✓ Evidence", "Next: ledgergate review ship"):
        assert part in said
    assert "█████░░░░░ 1/2" in halfway.out("ledgergate list")


@pytest.mark.parametrize("command", ["ledgergate status", "ledgergate list"])
def test_colour_is_for_terminals_only(halfway, command):
    assert "\x1b[" in on_terminal(halfway, command)
    assert "\x1b[" not in on_terminal(halfway, command, NO_COLOR="1") + halfway.out(command)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, (None, True, True)),
        (ledger(), (ID, False, False)),
        (cleared(), (ID, True, False)),
        (completed(), (ID, True, True)),
    ],
)
def test_status_as_json(repo, files, expected):
    repo.write_all(files)
    status = repo.run("ledgergate status --json").json
    assert (status["session"], status["can_commit"], status["can_push"]) == expected
    assert all({"rule", "severity", "message", "path", "line", "fix"} <= set(found) for found in status["findings"])


def test_the_brief_is_short_however_long_the_plan(halfway):
    halfway.write(SUPERPOWERS_PATH, SUPERPOWERS.replace("as CSV.", "as CSV. " * 900).replace("rows", "rows " * 900))
    halfway.replace(
        SUPERPOWERS_PATH, "- A spreadsheet", "".join(f"- It opens in {n} {'way ' * 50}\n" for n in range(40)) + "-"
    )
    past = f"{SESSIONS}/2026-01-01-past"
    halfway.write_all({**completed(past), f"{past}/lessons.md": LESSONS.replace("field.", "CSV order. " * 900)})
    said = halfway.out(f"ledgergate brief --session {ID}")
    assert len(said) < 2000
    for part in ("Goal: Orders", "Phase: build", "Next task: Task 1", "review-pending", "Quote every CSV", "It opens"):
        assert part in said


def test_lessons_searches_sessions_and_solutions(repo):
    repo.write_all(completed())
    repo.write("docs/solutions/db/locks.md", "---\ntitle: Retrying deadlocks\n---\n## Solution\n\nBack off.\n")
    assert repo.out("ledgergate lessons deadlock retries").startswith(
        "docs/solutions/db/locks.md\n  Retrying deadlocks: Back off."
    )
    assert repo.out("ledgergate lessons quoting") == f"{ID}\n  Quote every field.\n  {LEDGER}/lessons.md"
    assert repo.out("ledgergate lessons zebra") == "No lessons were found."


def test_only_what_was_recorded_is_ticked_and_it_says_how(repo):
    def ticked():
        return dict(re.findall(r"(?m)^  ✓ ([A-Z]\w+) +(.*)", repo.out("ledgergate status")))

    repo.run("ledgergate start Export && echo x >> app.py")
    assert list(ticked()) == ["Ledger", "Plan"]
    repo.run("ledgergate verify -- true && ledgergate set ui passed && ledgergate review ship")
    rows = ticked()
    assert rows["Verification"] == "tests passed (run), ui passed (typed)" and "Models" not in rows
    assert (rows["Evidence"], rows["Review"]) == ("run: tests", "ship, typed, 1 file pinned")
    repo.run("echo y >> app.py")
    assert list(ticked()) == ["Ledger", "Plan"]
