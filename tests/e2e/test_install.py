"""Beside every hook manager: theirs keep running, ours refuse and accept, and `uninstall` restores each byte."""

import shutil

import pytest

from samples import SPINES, completed, ledger, with_spine
from sandbox import BIN, CHECKPOINT, COMMIT

STAGES = ("pre-commit", "commit-msg", "pre-push")
CONFIG = ".pre-commit-config.yaml"
THEIR_CONFIG = """# The team's hooks.
repos:
-   repo: local   # kept here
    hooks:
    -   id: theirs
        name: theirs
        entry: sh -c 'echo pre-commit >> ../ran'
        language: system
        always_run: true

# The end.
ci: {autofix_prs: false}
"""
LEFTHOOK = "# Ours.\npre-commit:\n  commands:\n    theirs:\n      run: echo pre-commit >> ../ran\n"
# What husky 9 generates does this: it runs the script of the same name in the folder above.
HUSKY_RUNNER = (
    '#!/bin/sh\nown="${0%/_/*}/${0##*/}"\n[ -f "$own" ] && [ "${HUSKY-}" != 0 ] || exit 0\nsh -e "$own" "$@"\n'
)


def scripts(repo, folder):
    for stage in STAGES:
        reads = 'read ref rest && echo "$ref" >> ../ran\n' * (stage == "pre-push")
        repo.write(f"{folder}/{stage}", f'#!/bin/sh\n{reads}basename "$0" >> ../ran\nexit 0\n')
    repo.run(f"chmod +x {folder}/pre-commit {folder}/commit-msg {folder}/pre-push")


def hand_written(repo):
    scripts(repo, ".git/hooks")


def pre_commit(repo):
    repo.write(CONFIG, THEIR_CONFIG)
    repo.run("pre-commit install")


def prek(repo):
    repo.write(CONFIG, THEIR_CONFIG)
    repo.run("prek install")


def lefthook(repo):
    repo.write("lefthook.yml", LEFTHOOK)
    repo.run("lefthook install")


def husky(repo):
    scripts(repo, ".husky")
    repo.write_all({".husky/_/.gitignore": "*\n", **{f".husky/_/{stage}": HUSKY_RUNNER for stage in STAGES}})
    repo.run("chmod +x .husky/_/* && git config core.hooksPath .husky/_")


def custom_path(repo):
    scripts(repo, "tools/hooks")
    repo.run("git config core.hooksPath tools/hooks")


def global_path(repo):
    scripts(repo, "../home/hooks")
    repo.run('git config --global core.hooksPath "$HOME/hooks"')


ALL_THREE = [*STAGES, "refs/heads/main"]
SETUPS = {
    hand_written: ALL_THREE,
    pre_commit: ["pre-commit"],
    prek: ["pre-commit"],
    lefthook: ["pre-commit"],
    husky: ALL_THREE,
    custom_path: ALL_THREE,
    global_path: ALL_THREE,
}


@pytest.fixture(params=SETUPS, ids=lambda setup: setup.__name__)
def theirs(request, box):
    repo = box.published()
    request.param(repo)
    repo.run(f"{COMMIT} --allow-empty --no-verify && git push -q --no-verify")
    repo.expected = SETUPS[request.param]
    return repo


def everything(repo):
    return repo.files(), repo.files(".git/hooks"), repo.files("../home/hooks"), repo.read(".git/config")


def test_ours_refuse_and_accept_while_theirs_keep_running(box, theirs):
    theirs.run(f"ledgergate install && ledgergate doctor && {COMMIT} --allow-empty && git push -q")
    # A graphical client has none of the environment on its PATH.
    theirs.env["PATH"] = box.system_path()
    theirs.write_all({**with_spine("superpowers"), "app.py": "new\n"})
    theirs.refused(COMMIT, "review-pending", "lessons-pending")
    theirs.run(f"{CHECKPOINT} && git push -q origin HEAD:refs/heads/feature")
    assert "0 of 2" in theirs.out("git grep Progress HEAD")
    theirs.refused("git push origin HEAD:refs/heads/other main")
    box.write("ran", "")
    theirs.write_all({**completed(), **SPINES["superpowers"].second})
    theirs.run(f"{COMMIT} && git push origin main")
    assert sorted(box.read("ran").split()) == sorted(theirs.expected)
    assert theirs.out("git status --porcelain") == ""


def test_twice_changes_nothing_and_uninstall_restores_every_byte(theirs):
    before = everything(theirs)
    theirs.run("ledgergate install --agent claude")
    installed = everything(theirs)
    assert "wrote" not in theirs.out("ledgergate install --agent claude")
    assert everything(theirs) == installed != before
    theirs.run("ledgergate uninstall")
    assert everything(theirs) == before
    assert theirs.out("git status --porcelain") == ""
    theirs.write_all({**ledger(), "app.py": "new\n"})
    theirs.run(COMMIT)


def test_a_hook_of_theirs_can_still_refuse(box):
    repo = box.published()
    repo.write(".git/hooks/commit-msg", '#!/bin/sh\n. "$(dirname "$0")/rule.sh"\n')
    repo.write(".git/hooks/rule.sh", "echo 'their rule' >&2; exit 1\n")
    repo.run("chmod +x .git/hooks/commit-msg && ledgergate install")
    assert "their rule" in repo.run(COMMIT, status=1).said


@pytest.mark.parametrize(
    "config",
    [THEIR_CONFIG, THEIR_CONFIG.replace("\n", "\r\n"), "repos: []  # none yet\n", "# Empty.\n", "{repos: []}\n"],
)
def test_the_users_config_keeps_its_text(box, config):
    repo = box.published()
    repo.write(CONFIG, config)
    repo.run("ledgergate install && pre-commit validate-config && ledgergate doctor")
    lines = iter(repo.read(CONFIG).splitlines(keepends=True))
    assert "[]" in config or all(line in lines for line in config.splitlines(keepends=True))
    assert repo.read(CONFIG).count("#") >= config.count("#")


def test_an_edit_made_after_install_outlives_uninstall(box):
    repo = box.published()
    pre_commit(repo)
    repo.run("ledgergate install")
    repo.append(CONFIG, "fail_fast: true\n")
    repo.run("ledgergate uninstall")
    assert repo.read(CONFIG) == THEIR_CONFIG + "fail_fast: true\n"


def test_a_broken_config_is_named_and_left_and_this_clone_is_gated(box):
    repo = box.published()
    repo.write(CONFIG, "repos:\n  - repo: [\n")
    assert f"{CONFIG}:3: not valid YAML" in repo.run("ledgergate install", status=2).err
    assert repo.read(CONFIG) == "repos:\n  - repo: [\n"
    repo.write_all({**ledger(), "app.py": "new\n"})
    repo.refused(COMMIT)


def test_checkpoints_are_written_to_the_config(box):
    repo = box.published()
    repo.write(".ledgergate.yaml", "# Ours.\ncheckpoints: never  # for now\n")
    repo.run("ledgergate install --checkpoints build")
    assert repo.read(".ledgergate.yaml") == "# Ours.\ncheckpoints: build  # for now\n"


def test_both_installs_refuse_and_accept(either_install):
    repo = either_install
    repo.write("lib.py", "no ledger\n")
    assert all(line.endswith("Passed") or line[:2] in ("", "- ") for line in repo.run(COMMIT).said.split("\n"))
    repo.run("git push")
    repo.write_all({**ledger(), "app.py": "new\n"})
    assert repo.refused(COMMIT).errors == ["review-pending", "lessons-pending"]
    repo.run(f"{CHECKPOINT} && git push origin HEAD:refs/heads/feature && git commit --allow-empty -m wip")
    repo.refused("git push")
    repo.write_all(ledger(Status="completed", evidence=""))
    repo.run(f"{COMMIT} --no-verify")
    repo.refused("git push origin HEAD:feature")
    repo.write_all(completed())
    repo.run(f"{COMMIT} && git push")


def test_pre_commit_run_all_files_passes(managed):
    managed.write_all(ledger())
    assert "Passed" in managed.out("pre-commit run --all-files")


class TestDoctor:
    def broken(self, repo):
        return [
            line.split()[0] for line in repo.run("ledgergate doctor", status=1).out.split("\n") if "will not" in line
        ]

    def test_a_plain_pre_commit_install_lacks_two_hooks(self, box):
        repo = box.published()
        repo.write(CONFIG, "repos:\n  - {repo: x, rev: v1, hooks: [{id: ledgergate-sync}, {id: ledgergate-commit}]}\n")
        repo.run("pre-commit install")
        assert self.broken(repo) == ["commit-msg", "pre-push"]
        repo.run("ledgergate install && ledgergate doctor")

    @pytest.mark.parametrize(
        ("harm", "hooks"),
        [
            ("printf 'commit-msg:\\n  commands: {a: {run: ls}}\\n' > lefthook.yml && lefthook install", ["commit-msg"]),
            ("printf '#!/bin/sh\\n' > .git/hooks/pre-push", ["pre-push"]),
            ("chmod -x .git/hooks/commit-msg", ["commit-msg"]),
            ("git config core.hooksPath elsewhere", list(STAGES)),
        ],
    )
    def test_a_hook_that_was_overwritten_or_disabled(self, managed, harm, hooks):
        managed.run(harm)
        assert [name for name in self.broken(managed) if name in STAGES] == hooks
        managed.run(" && ".join([*managed.attempt("ledgergate doctor").fixes, "ledgergate doctor"]))
        managed.write_all({**ledger(), "app.py": "new\n"})
        managed.refused(COMMIT)

    def test_entries_under_prek_alone_do_run(self, box):
        repo = box.published()
        repo.run(f"ledgergate install && {COMMIT} && git push -q")
        clone = box.clone()
        clone.run("prek install && ledgergate doctor")
        clone.write_all({**ledger(), "app.py": "new\n"})
        clone.refused(COMMIT, "review-pending", "lessons-pending")

    def test_a_deleted_environment(self, box):
        repo = box.published()
        (box.root / "env").mkdir()
        shutil.copy(BIN / "ledgergate", box.root / "env")
        repo.run("../env/ledgergate install && ledgergate doctor && rm -r ../env")
        assert self.broken(repo) == list(STAGES)
        assert "environment is gone" in repo.run(COMMIT, status=1, PATH=box.system_path()).said
        repo.run(f"ledgergate install && ledgergate doctor && {COMMIT}")


def test_our_script_stands_alone_until_pre_commit_is_installed_and_no_script_of_its_is_edited(box):
    repo = box.published()
    repo.run("ledgergate install")
    assert repo.run(f"{COMMIT} --allow-empty").said == ""
    repo.append(CONFIG, "  - {repo: local, hooks: [{id: theirs, name: theirs, entry: 'false', language: system}]}\n")
    repo.run("pre-commit install")
    hooks = repo.files(".git/hooks")
    assert "theirs" in repo.run(COMMIT, status=1).said
    repo.run("ledgergate install && ledgergate doctor")
    assert repo.files(".git/hooks") == hooks and "pre-push.legacy" in hooks


@pytest.mark.parametrize(
    ("stages", "top", "started"),
    [
        ("", "", ["pre-commit"]),
        ("", "default_install_hook_types: [pre-commit, pre-push]\n", ["pre-commit", "pre-push"]),
        (", stages: [commit-msg]", "", ["commit-msg"]),
        (", stages: [manual]", "default_install_hook_types: [pre-commit, pre-push]\n", []),
    ],
)
def test_pre_commit_is_set_up_only_where_the_project_has_a_hook(box, stages, top, started):
    repo = box.published()
    repo.write(CONFIG, f"{top}repos:\n  - {{repo: local, hooks: [{{id: a{stages}}}]}}\n")
    repo.run("ledgergate install && ledgergate doctor")
    assert [stage for stage in STAGES if "generated by pre-commit" in repo.read(f".git/hooks/{stage}")] == started


@pytest.mark.xdist_group("repo_entry")
class TestARepoEntryAlone:
    @pytest.fixture
    def unrun(self, repo_entry):
        """As just after `pre-commit install`, with a finished branch and an unfinished one."""
        for name, files in (("one", completed()), ("two", ledger(Status="completed", evidence=""))):
            repo_entry.run(f"git switch -qc {name} main")
            repo_entry.write_all({**files, "app.py": "new\n"})
            repo_entry.run(f"{COMMIT} --no-verify")
        repo_entry.run("rm .git/hooks/*.legacy")
        return repo_entry

    def test_the_second_branch_of_a_push_is_refused_from_the_very_first_run(self, unrun):
        assert "push again" in unrun.run("git push origin one two", status=1).said
        unrun.refused("git push origin one two")
        unrun.run("git push origin one")

    def test_a_first_push_passes_where_all_is_finished(self, unrun):
        unrun.run("git switch -q one && git branch -qD two && git push origin one")

    def test_a_plain_pre_commit_install_gates_the_very_first_commit(self, box, repo_entry):
        clone = box.clone()
        clone.env["PATH"] = repo_entry.env["PATH"]
        clone.write_all({**ledger(), "app.py": "new\n"})
        clone.refused(f"{BIN}/pre-commit install && {COMMIT}", "review-pending", "lessons-pending")
        clone.refused(f"{CHECKPOINT} && git push origin HEAD:refs/heads/other main")

    def test_its_scripts_follow_the_entry_and_outlive_its_environment(self, repo_entry):
        script = repo_entry.read(".git/hooks/pre-push.legacy")
        repo_entry.run("sed -i s/py_env/gone/g .git/hooks/*.legacy")
        repo_entry.write_all({**ledger(), "app.py": "new\n"})
        repo_entry.refused(COMMIT, "review-pending", "lessons-pending")
        assert repo_entry.read(".git/hooks/pre-push.legacy") == script
        repo_entry.write(CONFIG, "repos: []\n")
        repo_entry.run(COMMIT)


class TestLefthook:
    @pytest.mark.parametrize(
        ("name", "text"),
        [
            ("lefthook.yml", "pre-push:\n  skip: [{ref: main}]\n"),
            ("lefthook.yml", "commit-msg:\n  only: [{ref: 'feature/*'}]\n"),
            ("lefthook-local.yml", "commit-msg:\n  skip: true\n"),
            (".lefthook-local.toml", "[pre-push]\nexclude_tags = ['ledgergate']\n"),
            ("lefthook-local.json", '{"pre-push": {"commands": {"ledgergate": {"run": "true"}}}}'),
        ],
    )
    def test_doctor_tells_of_what_turns_our_command_off(self, box, name, text):
        repo = box.published()
        repo.write("lefthook.yml", f"{LEFTHOOK}      skip: [merge]\n")
        repo.run("ledgergate install && lefthook install && ledgergate doctor")
        repo.write(name, (repo.read(name) if name == "lefthook.yml" else "") + text)
        assert name in repo.run("ledgergate doctor", status=1).out and name in repo.out("ledgergate status")

    @pytest.mark.parametrize(
        ("name", "text"),
        [
            ("lefthook.yml", LEFTHOOK.replace("\n", "\r")),
            ("lefthook.toml", "[pre-commit.commands.a]\nrun = 'true'\n"),
            (".config/lefthook.json", '{"pre-commit": {"commands": {"a": {"run": "true"}}}}'),
        ],
    )
    def test_its_other_configs_and_a_script_that_it_displaces(self, box, name, text):
        repo = box.published()
        repo.write_all({name: text, ".git/hooks/commit-msg": "#!/bin/sh\necho my own >&2\n"})
        repo.run("chmod +x .git/hooks/commit-msg && ledgergate install && lefthook install && ledgergate doctor")
        repo.write_all({**ledger(), "app.py": "new\n"})
        assert "my own" in repo.refused(COMMIT).said
        repo.run("ledgergate uninstall")
        assert "my own" in repo.run(COMMIT).said and repo.read(name) == text


@pytest.mark.parametrize(
    ("name", "text"), [(".husky/pre-commit", "true\n"), ("simple-git-hooks.cjs", "module.exports = {}\n")]
)
def test_doctor_tells_of_a_manager_that_will_take_the_hooks_away(managed, name, text):
    managed.write(name, text)
    assert "does not call ledgergate" in managed.run("git add -A && ledgergate doctor", status=1).out


def test_a_moved_clone_forwards_to_the_shared_hooks_again(box):
    global_path(repo := box.published())
    repo.run("ledgergate install && mv ../work ../moved")
    box.at("moved").run(f"ledgergate install && ledgergate doctor && {COMMIT} --allow-empty")
    assert box.read("ran").split() == ["pre-commit", "commit-msg"]


def test_a_tracked_hook_that_is_not_shell_reaches_the_team(box):
    repo = box.published()
    repo.write("tools/pre-commit", "#!/usr/bin/env python\nprint('my own')\n")
    repo.run(f"chmod +x tools/* && git config core.hooksPath tools && {COMMIT} && git push -q")
    said = repo.out("ledgergate init --reviewer person")
    repo.run(said.partition("Next: ")[2].partition("\n")[0] + " && git push -q")
    mate = box.clone()
    assert mate.out("ledgergate install > /dev/null && git status --porcelain") == ""
    assert "my own" in mate.run(f"git config core.hooksPath tools && ledgergate doctor && {COMMIT} --allow-empty").said


def test_simple_git_hooks_is_not_made_to_overwrite_a_hook_that_it_preserved(box):
    hand_written(repo := box.published())
    repo.write("package.json", config := '{"simple-git-hooks": {"preserveUnused": true}}')
    assert "overwrite your own pre-commit hook" in repo.run("ledgergate install", status=2).err
    assert repo.read("package.json") == config


@pytest.mark.parametrize(
    "script", ["husky", "husky install", "husky && tsc", "is-ci || husky", "tsc; husky install .husky"]
)
def test_husky_is_known_by_the_script_that_will_set_it_up(box, script):
    repo = box.published()
    repo.write("package.json", f'{{"scripts": {{"prepare": "{script}"}}}}')
    assert "installed in .husky/." in repo.out("ledgergate install")


def test_a_harnesss_worktrees_are_not_added(managed):
    managed.run("git worktree add -qb side .claude/worktrees/side && git worktree add -qb more .worktrees/more")
    assert managed.out("git status --porcelain") == ""


def test_a_pass_that_was_left_over_passes_no_later_commit(managed):
    stop = "  - {repo: local, hooks: [{id: stop, name: stop, entry: 'true', language: system, stages: [commit-msg]}]}\n"
    managed.append(CONFIG, stop)
    managed.env["GIT_AUTHOR_DATE"] = "2025-01-15T11:00:00Z"
    managed.run(COMMIT, SKIP="ledgergate-commit")
    assert list(managed.root.glob(".git/ledgergate-commit.0.*"))
    managed.write_all({**ledger(), "app.py": "new\n"})
    managed.refused(f"rm .git/hooks/commit-msg.legacy && {COMMIT}")


@pytest.mark.parametrize("order", ["{mine}{end}", "{end}{mine}"])
def test_uninstall_keeps_a_hook_that_the_user_put_among_ours(box, order):
    repo = box.published()
    repo.run("ledgergate install")
    mine, end = (
        "      - id: mine  # kept\n        name: mine\n        entry: 'true'\n        language: system\n",
        "# <<< ledgergate\n",
    )
    repo.replace(CONFIG, end, order.format(mine=mine, end=end))
    repo.run("ledgergate uninstall && pre-commit validate-config " + CONFIG)
    assert repo.read(CONFIG).endswith(f"repos:\n  - repo: local\n    hooks:\n{mine}")


def test_uninstall_says_how_to_remove_scripts_that_need_the_config(box):
    repo = box.published()
    repo.run("ledgergate install && pre-commit install")
    repo.run(repo.out("ledgergate uninstall").rpartition("To remove them: ")[2])
    repo.run(f"touch new.py && {COMMIT}")


def test_a_second_install_hands_over_a_stage_that_the_config_now_asks_for(box):
    repo = box.published()
    repo.write(CONFIG, THEIR_CONFIG)
    repo.run(f"ledgergate install && {COMMIT} && rm ../ran")
    repo.append(CONFIG, "default_install_hook_types: [pre-commit, commit-msg]\n")
    repo.run(f"ledgergate install && {COMMIT}")
    assert repo.read("../ran") == "pre-commit\n" * 2
    repo.run("ledgergate doctor && ledgergate uninstall && test ! -e .git/hooks/commit-msg")
