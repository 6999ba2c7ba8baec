"""Each harness's hooks, run from its settings file with the input that its documentation describes."""

import json

import pytest

from samples import ID, completed, ledger, premature

HARNESSES = {
    "claude": (".claude/settings.json", "SessionStart", "PreToolUse", "Stop"),
    "codex": (".codex/hooks.json", "SessionStart", "PreToolUse", "Stop"),
    "gemini": (".gemini/settings.json", "SessionStart", "BeforeTool", "AfterAgent"),
    "cursor": (".cursor/hooks.json", "sessionStart", "beforeShellExecution", "stop"),
}


class Harness:
    def __init__(self, repo, name):
        self.repo, self.name = repo, name
        self.settings, self.start, self.guard, self.stop = HARNESSES[name]

    def fire(self, event, status=0, **payload):
        entry = json.loads(self.repo.read(self.settings))["hooks"][event][-1]
        command = entry["command"] if self.name == "cursor" else entry["hooks"][0]["command"]
        return self.repo.run(command, status, stdin=json.dumps({"cwd": str(self.repo.root), **payload}))

    def shell(self, command, status):
        given = {"command": command}
        return self.fire(self.guard, status, **(given if self.name == "cursor" else {"tool_input": given}))


@pytest.fixture(params=HARNESSES)
def harness(request, repo):
    repo.run(f"ledgergate install --agent {request.param}")
    return Harness(repo, request.param)


def test_the_start_brings_the_brief_and_the_skill_is_there(harness):
    harness.repo.write_all(ledger())
    answer = harness.fire(harness.start).json
    said = answer.get("additional_context") or answer["hookSpecificOutput"]["additionalContext"]
    assert said == harness.repo.run("ledgergate brief").out and ID in said
    assert "ledgergate review ship" in next(harness.repo.root.glob(".*/skills/ledgergate/SKILL.md")).read_text()


def test_the_guard_denies_with_a_fix_and_otherwise_says_nothing(harness):
    assert "skips the hooks" in (denial := harness.shell("git commit -nm x", 2)).err and denial.fixes
    assert harness.shell("git push -n", 0).said == ""


def test_the_stop_objects_only_to_a_false_completion_and_only_once(harness):
    for files in (ledger(), completed()):
        harness.repo.write_all(files)
        assert harness.fire(harness.stop).said == ""
    harness.repo.write_all(premature())
    answer = harness.fire(harness.stop).json
    assert answer.get("decision") == {"gemini": "deny", "cursor": None}.get(harness.name, "block")
    assert "evidence-missing" in (answer.get("reason") or answer["followup_message"])
    again = {"loop_count": 1} if harness.name == "cursor" else {"stop_hook_active": True}
    assert harness.fire(harness.stop, **again).said == ""


@pytest.mark.parametrize(
    ("arguments", "given"),
    [("guard claude", ""), ("guard claude", "[]"), ("guard claude", '{"tool_input": 3}'), ("", "{}"), ("x y z", "{}")],
)
def test_its_own_failure_blocks_nothing(box, arguments, given):
    assert box.run(f"ledgergate hook agent {arguments}", stdin=given).out == ""


def test_settings_are_merged_and_later_edits_outlive_uninstall(repo):
    theirs = {"model": "m", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "theirs"}]}]}}
    repo.write(".claude/settings.json", json.dumps(theirs))
    repo.run("ledgergate install --agent claude")
    assert json.loads(repo.read(".claude/settings.json"))["hooks"]["Stop"][0] == theirs["hooks"]["Stop"][0]
    repo.replace(".claude/settings.json", '"m"', '"n"')
    repo.run("ledgergate uninstall")
    assert json.loads(repo.read(".claude/settings.json")) == {**theirs, "model": "n"}


def test_broken_settings_are_left_alone(repo):
    repo.write(".gemini/settings.json", '{\n"a": 1,,\n}')
    assert ".gemini/settings.json:2: not valid JSON" in repo.run("ledgergate install --agent gemini", status=2).err
    assert repo.read(".gemini/settings.json") == '{\n"a": 1,,\n}'


def test_a_reworded_skill_that_lacks_finish_is_kept_and_named(repo):
    skill = ".claude/skills/ledgergate/SKILL.md"
    repo.run("ledgergate install --agent claude")
    repo.append(skill, "Ask first.\n")
    assert skill not in repo.out("ledgergate install")
    repo.write(skill, "Type `ledgergate review ship`. Ask first.\n")
    assert f"{skill} has your edits" in repo.out("ledgergate install") and "Ask first" in repo.read(skill)
