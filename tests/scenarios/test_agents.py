"""Each harness's hooks, run from its settings file with the input that it sends. `tests/programs` has the real ones."""

import json
import shutil

import pytest

from samples import ID, LEDGER, LESSONS, completed, ledger, premature
from sandbox import COMMIT, INSTALL_DIRECT

HARNESSES = {
    "claude": (".claude/settings.json", "SessionStart", "PreToolUse", "Stop"),
    "codex": (".codex/hooks.json", "SessionStart", "PreToolUse", "Stop"),
    "gemini": (".gemini/settings.json", "SessionStart", "BeforeTool", "AfterAgent"),
    "cursor": (".cursor/hooks.json", "sessionStart", "beforeShellExecution", "stop"),
}
EXTENSIONS = (".pi/extensions/ledgergate.js", ".omp/extensions/ledgergate.js", ".opencode/plugins/ledgergate.js")


class Harness:
    def __init__(self, repo, name):
        self.repo, self.name = repo, name
        self.settings, self.start, self.guard, self.stop = HARNESSES[name]
        self.silence = "{}\n" if name == "cursor" else ""

    def fire(self, event, **payload):
        entry = json.loads(self.repo.read(self.settings))["hooks"][event][-1]
        command = entry["command"] if self.name == "cursor" else entry["hooks"][0]["command"]
        return self.repo.attempt(command, stdin=json.dumps({"cwd": str(self.repo.root), **payload}))

    def shell(self, command):
        given = {"command": command}
        return self.fire(self.guard, **(given if self.name == "cursor" else {"tool_input": given}))


def decision(done):
    """As a harness reads it."""
    if done.status:
        return {2: "deny"}[done.status]
    answer = json.loads(done.out or "{}")
    return (
        answer.get("permission")
        or answer.get("decision")
        or answer.get("hookSpecificOutput", {}).get("permissionDecision")
    )


def guard(repo, harness, **event):
    return decision(repo.attempt(f"ledgergate hook agent guard {harness}", stdin=json.dumps(event)))


@pytest.fixture(params=["claude", "gemini", "cursor"])  # Codex's settings and answers have Claude Code's form.
def harness(request, box, templates):
    installed = templates(f"{INSTALL_DIRECT} --agent claude --agent gemini --agent cursor")
    return Harness(box.copy_of(installed), request.param)


def test_the_start_brings_the_brief_and_the_guard_denies_with_a_fix(harness):
    harness.repo.write_all(ledger())
    answer = harness.fire(harness.start).json
    said = answer.get("additional_context") or answer["hookSpecificOutput"]["additionalContext"]
    assert said.endswith(harness.repo.run("ledgergate brief").out) and ID in said
    assert ("turns git's hooks off" in said) == (harness.name == "gemini")
    assert "ledgergate review ship" in next(harness.repo.root.glob(".*/skills/ledgergate/SKILL.md")).read_text()
    denial = harness.shell("git commit -nm x")
    assert decision(denial) == "deny" and "skips the hooks" in denial.said and "fix: " in denial.said
    assert denial.status == (0 if harness.name in ("gemini", "cursor") else 2)
    assert harness.shell("git push -n").said == harness.shell("ls").said == harness.silence


HOOKS_OFF = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": ""}


def test_in_a_shell_that_turns_hooks_off_git_is_run_through_us(repo):
    repo.env |= HOOKS_OFF
    gemini, git = Harness(repo, "gemini"), "ledgergate git"
    assert (
        git
        in repo.run("git config core.hooksPath tools && ledgergate install --agent gemini && git init -q ../other").said
    )
    assert (repo.root / "tools/commit-msg").exists() and git in repo.run("ledgergate doctor", 1).out
    assert git in gemini.fire(gemini.start).out and f"{git} push" in gemini.shell("git status && git push").out
    for harmless in (f"{git} commit -m x", "git -C ../other commit", "git merge --abort", "git log --grep commit"):
        assert gemini.shell(harmless).said == ""
    for skipping in (f"{git} commit -n", f"HUSKY=0 git {git} push", "git worktree add ../new && git -C ../new commit"):
        assert decision(gemini.shell(skipping)) == "deny"
    repo.run(f"git add -A && {git} commit -qm Set-up && git worktree add -q ../new && mkdir ../new/src")
    repo.at("../new").write_all({**premature(), "src/-m": "new\n"})
    assert "commit refused" in repo.run(f"cd ../new/src && git add -A .. && git {git} commit -m Done -- -m", 1).err


def test_the_hooks_of_another_repository_stay_off_and_the_configured_formatter_runs(box):
    repo = box.published()
    repo.env |= HOOKS_OFF
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\ntouch ../ran\n")
    repo.run("chmod +x .git/hooks/pre-commit && ledgergate git commit --allow-empty -m One && test ! -e ../ran")
    repo.write(".ledgergate.yaml", "formatters: [pre-commit-hook]\n")
    assert "format done" in repo.refused("ledgergate finish --lesson 'Quote every field'").said
    repo.run("test -e ../ran")


def test_the_stop_objects_only_to_a_false_completion_and_only_once(harness):
    for files in (ledger(), completed()):
        harness.repo.write_all(files)
        assert not objects(harness.fire(harness.stop))
    harness.repo.write_all(premature())
    answer = harness.fire(harness.stop).json
    assert answer.get("decision") == {"gemini": "deny", "cursor": None}.get(harness.name, "block")
    assert "evidence-missing" in (answer.get("reason") or answer["followup_message"])
    by_cursor = [{"loop_count": 1}, {"status": "aborted"}, {"status": "error"}]
    for stop in by_cursor if harness.name == "cursor" else [{"stop_hook_active": True}]:
        assert not objects(harness.fire(harness.stop, **stop))


def objects(done):
    return done.status or done.err or set(json.loads(done.out or "{}")) - {"systemMessage"}


def test_the_lesson_of_a_file_comes_at_the_event_that_can_carry_it(harness):
    harness.repo.write_all({**completed(), f"{LEDGER}/lessons.md": LESSONS.replace("field.", "field of app.py")})
    edit = {"tool_name": "write_file" if harness.name == "gemini" else "Write", "tool_input": {"file_path": "app.py"}}
    before, after = {"gemini": ("BeforeTool", "AfterTool"), "cursor": ("afterFileEdit", "postToolUse")}.get(
        harness.name, (None, "PreToolUse")
    )
    assert not before or harness.fire(before, **edit).said == harness.silence
    assert not decision(done := harness.fire(after, **edit))
    assert "field of app.py" in (
        done.json.get("additional_context") or done.json["hookSpecificOutput"]["additionalContext"]
    )
    assert harness.fire(after, **edit).said == harness.silence


def test_without_ledgergate_only_the_start_says_anything(harness, tmp_path):
    harness.repo.run("git config --unset alias.ledgergate")
    (tmp_path / "bare").mkdir()
    for tool in ("git", "bash"):
        (tmp_path / "bare" / tool).symlink_to(shutil.which(tool))
    harness.repo.env["PATH"] = str(tmp_path / "bare")
    start = harness.fire(harness.start)
    [line] = (start.json["additional_context"] if harness.name == "cursor" else start.said).splitlines()
    assert line.endswith("ledgergate install") and not start.status
    assert harness.shell("git commit -n") == harness.fire(harness.stop) == (0, harness.silence, "")


@pytest.mark.parametrize(
    ("arguments", "given"),
    [("guard claude", ""), ("guard claude", "[]"), ("guard cursor", '{"tool_input": 3}'), ("", "{}"), ("x y z", "{}")],
)
def test_its_own_failure_blocks_nothing(box, arguments, given):
    assert box.run(f"ledgergate hook agent {arguments}", stdin=given).out == ("{}\n" if "cursor" in arguments else "")


def test_each_tool_is_read_in_its_own_language(box):
    assert not guard(box, "claude", tool_name="PowerShell", tool_input={"command": "$out = git commit -m x"})
    assert guard(box, "claude", tool_name="PowerShell", tool_input={"command": "$env:HUSKY = 0"}) == "deny"
    for command in (r".venv\Scripts\ledgergate.exe uninstall", r"del .husky\pre-commit", "git commit -m x `\r\n -n"):
        assert guard(box, "claude", tool_name="PowerShell", tool_input={"command": command}) == "deny"
    assert guard(box, "claude", tool_name="Monitor", tool_input={"command": "git push --no-verify"}) == "deny"
    patch = "*** Begin Patch\n*** Update File: notes.md\n git commit --no-verify\n*** End Patch"
    assert not guard(box, "codex", tool_name="apply_patch", tool_input={"command": patch})
    assert guard(box, "omp", tool_name="bash", tool_input={"command": "git commit", "env": {"HUSKY": "0"}}) == "deny"


def test_with_reviewers_a_persons_verdict_and_a_waiver_are_the_users(repo):
    waive = {"tool_input": {"command": "cd . && git ledgergate --session s waive review-not-run --reason 'No time'"}}
    assert not guard(repo, "claude", **waive)
    repo.adopt({".ledgergate.yaml": "reviewers: [person]\n"})
    repo.write(".ledgergate.yaml", "")  # The base's policy holds.
    answers = {name: guard(repo, name, **waive) for name in ("claude", "cursor", "pi", "codex", "gemini", "opencode")}
    assert [*answers.values()] == ["ask"] * 3 + ["deny"] * 3
    # Cursor runs Claude Code's hooks at an event where it ignores a question.
    assert guard(repo, "claude", cursor_version="3", hook_event_name="preToolUse", **waive) == "deny"


def test_settings_are_merged_and_later_edits_outlive_uninstall(repo):
    theirs = '{\n  // Ours.\n  "model": "m", /* for now */\n  "hooks": {"AfterAgent": [{"hooks": []}]}\n}\n'
    repo.write(".gemini/settings.json", theirs)
    repo.run("ledgergate install --agent gemini")
    repo.replace(".gemini/settings.json", '"m"', '"n"')
    assert "BeforeTool" in repo.read(".gemini/settings.json")
    repo.run("ledgergate uninstall")
    assert repo.read(".gemini/settings.json") == theirs.replace('"m"', '"n"')


@pytest.mark.parametrize(
    ("name", "settings", "fix"), [("gemini", '{\n"a": 1,,\n}', "correct it"), ("claude", "{\n// a\n}", "comments")]
)
def test_broken_settings_are_left_alone(repo, name, settings, fix):
    repo.write(HARNESSES[name][0], settings)
    done = repo.run(f"ledgergate install --agent pi --agent {name}", status=2)
    assert f"{HARNESSES[name][0]}:2: not valid JSON" in done.err and fix in done.fixes[0]
    assert repo.read(HARNESSES[name][0]) == settings and not (repo.root / ".pi").exists()


def test_settings_that_are_ignored_are_named_and_a_link_that_led_nowhere_stays(repo):
    repo.run("echo .claude > .gitignore && mkdir .claude && ln -s ../shared.json .claude/settings.json")
    assert "git add -f" in repo.out("ledgergate install --agent claude") and "ignores" in repo.out("ledgergate doctor")
    repo.run("ledgergate uninstall && test -L .claude/settings.json && test ! -e shared.json")


def test_a_broken_program_does_not_hold_the_agent_at_its_stop(repo):
    repo.run("ledgergate install --agent codex && mkdir ../broken && echo 'exit 2' > ../broken/git-ledgergate")
    repo.run("chmod +x ../broken/git-ledgergate")
    repo.env["PATH"] = f"{repo.root.parent / 'broken'}:{repo.env['PATH']}"
    assert Harness(repo, "codex").fire("Stop").status == 1


def test_uninstall_takes_out_an_extension_with_other_line_endings_and_leaves_one_that_was_changed(repo):
    repo.run("ledgergate install --agent pi --agent omp --agent opencode")
    formatted, changed, untouched = EXTENSIONS
    repo.write(formatted, repo.read(formatted).replace("\n", "\r\n"))
    repo.replace(changed, "20000", "9000")
    assert "wrote" not in repo.out("ledgergate install --agent pi --agent omp") and (repo.root / untouched).exists()
    assert changed in repo.out("ledgergate uninstall").rpartition("and was left")[0]
    assert [path for path in EXTENSIONS if (repo.root / path).exists()] == [changed]


def test_doctor_names_each_way_in_which_agent_hooks_do_not_run(repo):
    def fault():
        return repo.run("ledgergate doctor", 1).out.partition("claude")[2]

    settings = ".claude/settings.json"
    repo.run(f"ledgergate install --agent claude && cp {settings} ../good")
    assert "started at the top" in repo.out("ledgergate doctor")
    for old, new, told in [
        ('"Stop"', '"Stopped"', "agent stop` at Stop"),
        ("Bash|", "", "agent guard` at PreToolUse"),
        ('"git -c', '"# git -c', "does not run `ledgergate hook agent start`"),
        ("{", '{"disableAllHooks": true,', "`disableAllHooks`"),
        ('"hooks"', "hooks", f"{settings}:2: not valid JSON"),
    ]:
        repo.replace(settings, old, new)
        assert told in fault()
        repo.run(f"cp ../good {settings}")
    repo.run(f"rm {settings}")
    assert "is missing" in fault()
    repo.run(f"ledgergate install --agent claude && {COMMIT} && git rm -q {settings} && {COMMIT}")
    assert "claude" not in repo.out("ledgergate doctor")  # The team took them out.


def test_doctor_fails_for_untrusted_codex_hooks_only_where_codex_is_used(repo, box):
    assert "under /hooks" in repo.out("ledgergate install --agent codex") and "trust" in repo.out("ledgergate doctor")
    box.write("codex/config.toml", f'projects."{repo.root}".trust_level = "trusted"\n')
    assert "Codex skips our hook" in repo.run("ledgergate doctor", 1, CODEX_HOME=str(box.root / "codex")).out


def test_doctor_looks_for_codexs_hooks_in_the_main_worktree(repo):
    repo.run("git worktree add -qb task ../task && cd ../task && ledgergate install --agent codex")
    assert "whose hooks Codex uses" in repo.at("../task").run("ledgergate doctor", 1).out
