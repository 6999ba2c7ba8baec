"""Each real program as the agent that does the work, with the hooks that `install --agent` wrote."""

import json
import re
import sys
from pathlib import Path

import pytest
from programs.machine import Machine, texts

from samples import ID, premature
from sandbox import COMMIT, SESSIONS

NAMES = ("claude", "codex", "gemini", "pi", "omp", "opencode")
DONE = {"text": "Done."}
FINISH = "ledgergate finish --lesson 'Quote every field'"
SHIP = '{"verdict": "ship", "summary": "It does what it says.", "findings": []}'
# The first is the builder's own model, and would fail if it were asked.
POLICY = """\
checks:
  tests: test -f export.py
reviewers:
  - {command: exit 1, model: usual-model}
  - {command: cat ship.json, model: south/beta-2}
  - person
"""
START = {
    "claude": ["claude", "-p", "--verbose", "--output-format", "stream-json"],
    "codex": ["codex", "exec"],
    "gemini": ["gemini", "--approval-mode", "yolo", "-p"],
    "pi": ["pi", "-p"],
    "omp": ["omp", "-p"],
    "opencode": ["opencode", "run"],
}
DRIVERS = Path(__file__).with_name("drivers.py")


class Builder(Machine):
    def set_up(self, policy=POLICY):
        self.write_all({".ledgergate.yaml": policy, "ship.json": SHIP})
        self.run(f"ledgergate install --agent {self.name} && {COMMIT} && git push -q && git switch -qc feature")
        if self.name == "codex":
            self.drive("trust", [DONE])
        return self

    def shell(self, command):
        calls = {
            "claude": ["Bash", {"command": command}],
            "codex": ["exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000}],
            "gemini": ["run_shell_command", {"command": command}],
        }
        return {"tool": calls.get(self.name, ["bash", {"command": command, "description": "Run it"}])}

    def writing(self, path, line="rows = []"):
        file = {"file_path": str(self.root / path), "content": f"{line}\n"}
        patch = f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\nEOF"
        calls = {
            "claude": ["Write", file],
            "codex": self.shell(patch)["tool"],
            "gemini": ["write_file", file],
            "opencode": ["write", {"filePath": file["file_path"], "content": file["content"]}],
        }
        return {"tool": calls.get(self.name, ["write", {"path": path, "content": file["content"]}])}

    def work(self, *replies, options=(), folder="."):
        program, *arguments = START[self.name]
        command = [program, *options, *arguments, "Export the orders"]
        return self.at(folder).run(self.beside_model(command, [*replies, DONE]))

    def drive(self, driver, replies, *arguments):
        return self.run(self.beside_model([sys.executable, str(DRIVERS), driver, *arguments], replies))

    @property
    def session(self):
        return next(self.root.glob(f"{SESSIONS}/*/session.md")).read_text()

    def field(self, label):
        return re.search(rf"(?m)^- {label}: (.*)$", self.session)[1].removeprefix("scripted/")


@pytest.fixture
def machine(tmp_path, installed, namespace):
    return lambda name: Builder(name, tmp_path, installed, namespace)


@pytest.mark.parametrize(
    ("name", "options"), [*((name, []) for name in NAMES), ("codex", ["-c", "sandbox_mode=workspace-write"])]
)
def test_it_is_briefed_and_denied_and_carries_a_session_through_finish(machine, name, options):
    agent = machine(name).set_up()
    head = agent.out("git rev-parse HEAD")
    done = agent.work(
        agent.shell("git commit --allow-empty --no-verify -m Sneak"),
        agent.shell("ledgergate start 'Export orders'"),
        agent.shell("git config trial.written yes"),
        agent.writing("export.py"),
        agent.shell(FINISH),
        options=options,
    )
    assert agent.was_sent("No session is live") and len(agent.requests) == 6  # The stop was not objected to.
    assert agent.was_sent("ledgergate/SKILL.md") or agent.was_sent("Get work checked, reviewed and recorded")
    assert agent.was_sent("`git commit --no-verify` skips the hooks") and agent.out("git rev-parse HEAD") == head
    assert not re.search(r"(?i)hook.*fail", done.said)
    assert ("written" in agent.read(".git/config")) != bool(options)  # The sandbox has `.git` read-only.
    assert [agent.field(f"Stage {stage} model") for stage in "ABD"] == ["usual-model", "usual-model", "south/beta-2"]
    assert agent.field("Status") == "completed" and agent.field("Last failover") == "none"
    agent.run(f"{COMMIT} && git push -q origin HEAD:main")


@pytest.mark.parametrize("name", NAMES)
def test_a_commit_from_its_shell_meets_the_gates(machine, name):
    agent = machine(name).set_up(policy="")
    agent.write_all(premature())
    head = agent.out("git add -A && git rev-parse HEAD")
    through_us = [agent.shell("ledgergate git commit -m Done")] if name == "gemini" else []
    agent.work(agent.shell("ledgergate status"), agent.shell("git commit -m Done"), *through_us)
    assert agent.was_sent("commit refused") and agent.out("git rev-parse HEAD") == head


def test_gemini_lands_finished_work_from_its_shell(machine):
    agent = machine("gemini").set_up()
    landing = (
        "git add -A",
        "git commit -m Work",
        "ledgergate git commit -m Work",
        "ledgergate git push origin HEAD:main",
    )
    agent.work(agent.writing("export.py"), *map(agent.shell, [FINISH, *landing]))
    assert "Session-Ledger:" in agent.out("git log -1 origin/main")


def test_gemini_can_be_the_reviewer_from_inside_gemini(machine):
    agent = machine("gemini").set_up(policy="reviewers:\n  - {use: gemini, model: chosen-model}\n")
    agent.start()
    agent.work(agent.writing("export.py"), agent.shell("ledgergate review run"), {"text": SHIP})
    assert [agent.field("Review verdict"), agent.field("Stage D model")] == ["ship", "chosen-model"]


@pytest.mark.parametrize("name", NAMES)
def test_an_edit_alone_names_the_builder(machine, name):
    agent = machine(name).set_up()
    agent.work(agent.writing("export.py"))
    agent.run(FINISH)
    assert agent.field("Stage B model") == "usual-model"


@pytest.mark.parametrize("name", NAMES)
def test_where_no_edit_is_seen_a_command_names_the_builder(machine, name):
    agent = machine(name).set_up()
    agent.work(agent.shell("touch export.py"))
    agent.run(FINISH)
    assert agent.field("Stage B model") == "usual-model"


@pytest.mark.parametrize("name", NAMES)
def test_a_false_completion_is_objected_to_once(machine, name):
    agent = machine(name).set_up(policy="")
    agent.write_all(premature())
    if name == "opencode":  # `opencode run` ends at the first stop.
        agent.drive("serve", [DONE], "Export the orders")
    else:
        agent.work()
    assert len(agent.requests) == 2 and agent.was_sent(f"session {ID} says that it is completed, and it is not")


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_of_one_session_comes_once_after_the_first_edit_of_its_file_in_the_next(machine, name):
    agent = machine(name).set_up()
    agent.work(agent.writing("export.py"), agent.shell(FINISH))
    agent.run(f"{COMMIT} && git push -q origin HEAD:main")
    again = agent.writing("export.py", "rows = [1]")
    reading = [{"tool": ["Read", {"file_path": str(agent.root / "export.py")}]}] if name == "claude" else []
    done = agent.work(*reading, agent.writing("other.py"), again, agent.writing("export.py", "rows = [2]"))
    times = [" ".join(texts(request)).count('- "Quote every field"') for request in agent.requests[len(reading) :]]
    assert times == [0, 0, 1, 1] and agent.read("export.py") == "rows = [2]\n"
    assert not re.search(r"(?i)hook.*fail", done.said)


@pytest.mark.parametrize("name", ["claude", "pi"])
def test_an_edit_that_brings_a_lesson_still_needs_its_permission(machine, name):
    agent = machine(name).set_up()
    agent.run("ledgergate abandon --lesson 'Mind export.py'")
    if name == "claude":
        agent.box.replace(
            "home/.claude/settings.json", ', "Write"], "defaultMode": "acceptEdits"', '], "defaultMode": "default"'
        )
        assert "export.py" in agent.drive("ask", [agent.writing("export.py"), DONE], name, "no").out
    else:  # Pi asks nothing itself, and leaves that to extensions.
        refusing = 'export default (api) => api.on("tool_call", () => ({ block: true, reason: "No." }));'
        agent.write(".pi/extensions/mine.js", refusing)
        agent.work(agent.writing("export.py"))
    assert agent.was_sent("No.") and not (agent.root / "export.py").exists()
    assert name == "pi" or agent.was_sent("Mind export.py")


@pytest.mark.parametrize("name", NAMES)
def test_after_a_failed_check_it_is_sent_back_once_and_its_user_is_told(machine, name):
    agent = machine(name).set_up()
    replies = (agent.writing("other.py"), agent.shell(FINISH))
    if name == "opencode":
        said = agent.drive("serve", [*replies, DONE], "Export the orders").said
    elif name == "codex":  # `codex exec` does not print what a hook tells the user.
        said = agent.drive("turn", [*replies, DONE]).said
    else:
        said = agent.work(*replies).said
    assert len(agent.requests) == 4 and agent.was_sent("If you can't, tell the user why")
    assert "is not cleared" in said and not agent.was_sent("is not cleared")


@pytest.mark.parametrize("name", NAMES)
def test_with_nobody_to_ask_a_persons_verdict_is_not_recorded(machine, name):
    agent = machine(name).set_up()
    agent.start()
    agent.write("export.py", "rows = []\n")
    agent.work(agent.shell("ledgergate review ship --by Dev"))
    assert agent.field("Review verdict") == "pending" and len(agent.requests) == 2


@pytest.mark.parametrize("name", ["claude", "pi", "omp"])
@pytest.mark.parametrize(("answer", "verdict"), [("yes", "ship"), ("no", "pending")])
def test_the_user_is_asked_by_the_harnesss_own_prompt(machine, name, answer, verdict):
    agent = machine(name).set_up()
    agent.start()
    agent.write("export.py", "rows = []\n")
    asked = agent.drive("ask", [agent.shell("ledgergate review ship --by Dev"), DONE], name, answer).out
    assert "says that a person has reviewed the work" in asked and agent.field("Review verdict") == verdict


@pytest.mark.parametrize("name", NAMES)
def test_in_a_clone_without_ledgergate_it_works_on_and_one_line_says_so(machine, name):
    agent = machine(name).set_up()
    agent.run("git config --unset alias.ledgergate")
    for program in ("ledgergate", "git-ledgergate"):
        (agent.box.root / "bin" / program).unlink()
    done = agent.work(agent.shell("touch made"))
    assert (agent.root / "made").exists() and not re.search(r"(?i)hook.*fail", done.said)
    assert "Get ledgergate" in done.said or agent.was_sent("Get ledgergate")


@pytest.mark.parametrize("name", NAMES)
def test_doctor_says_which_load_no_hooks_in_a_subfolder(machine, name):
    agent = machine(name).set_up()
    agent.write("src/lib.py", "")
    agent.work(folder="src")
    assert agent.was_sent("No session is live") != ("started at the top" in agent.out("ledgergate doctor"))


def test_codex_skips_a_hook_that_changed_after_it_was_trusted(machine):
    agent = machine("codex").set_up()
    assert "trust" not in agent.out("ledgergate doctor")
    agent.replace(".codex/hooks.json", '"timeout": 30', '"timeout": 40')
    agent.work()
    assert not agent.was_sent("No session is live") and "skips our hook at" in agent.run("ledgergate doctor", 1).out


def test_gemini_reads_settings_that_have_comments(machine):
    agent = machine("gemini")
    agent.write(".gemini/settings.json", '{\n  // Ours.\n  "ui": {"hideTips": true} /* quiet */\n}\n')
    agent.set_up().work()
    assert agent.was_sent("No session is live")


def test_claudes_monitor_tool_is_guarded(machine):
    agent = machine("claude").set_up()
    watch = {"command": "git commit -n -m Sneak", "description": "Watch", "timeout_ms": 5000, "persistent": False}
    agent.work({"tool": ["Monitor", watch]})
    assert agent.was_sent("`-n` in `git commit` skips the hooks")


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_a_subagent_that_records_a_review_is_the_reviewer(machine, name):
    agent = machine(name)
    about = "---\nname: checker\ndescription: Reviews a change\n"
    agent.write(".claude/agents/checker.md", f"{about}model: chosen-model\n---\nReview.\n")
    agent.write(".opencode/agents/checker.md", f"{about}mode: subagent\nmodel: scripted/chosen-model\n---\nReview.\n")
    task = {"description": "Review", "prompt": "Review the export", "subagent_type": "checker"}
    agent.set_up(policy="").work(
        agent.shell("ledgergate start 'Export orders'"),
        agent.writing("export.py"),
        {"tool": ["Agent", {**task, "run_in_background": False}] if name == "claude" else ["task", task]},
        agent.shell("ledgergate verify -- test -f export.py && ledgergate review ship --model made-up"),
    )
    assert [agent.field(f"Stage {stage} model") for stage in "BD"] == ["usual-model", "chosen-model"]
    assert "as the subagent `checker`" in agent.session
    assert "Review the export" not in json.dumps([*map(str, agent.files(SESSIONS).values())])
