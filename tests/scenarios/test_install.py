"""Beside every hook manager: theirs keep running, ours refuse and accept, and `uninstall` restores each byte."""

import shutil

import pytest

from ledgergate.install import doctor
from ledgergate.repo.repository import Repository
from samples import completed, ledger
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


def test_ours_refuse_and_accept_while_theirs_keep_running_and_uninstall_restores_every_byte(box, theirs):
    before = everything(theirs)
    theirs.run("ledgergate install --agent claude && ledgergate doctor")
    installed = everything(theirs)
    assert "wrote" not in theirs.out("ledgergate install --agent claude") and everything(theirs) == installed
    theirs.run("ledgergate uninstall")
    assert everything(theirs) == before
    theirs.run(f"ledgergate install && {COMMIT} --allow-empty --no-verify && git push -q --no-verify")
    theirs.env["PATH"] = box.system_path()  # as in a graphical client
    theirs.write_all({**ledger(), "app.py": "new\n"})
    theirs.refused(COMMIT, "review-pending", "lessons-pending")
    theirs.refused("git commit -qnm 'wip: some' && git push origin HEAD:refs/heads/other main")
    box.write("ran", "")
    theirs.write_all(completed())
    theirs.run(f"{COMMIT} && git push origin main")
    assert sorted(box.read("ran").split()) == sorted(theirs.expected)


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

    def test_a_command_that_only_mentions_the_hooks_starts_git_once_at_most(self, managed, tmp_path):
        for starts, change in enumerate(["rm .git/hooks/pre-push.legacy", "git config core.hooksPath .git/hooks"]):
            managed.run(change)
            repo = Repository(str(managed.root), {**managed.env, "GIT_TRACE": str(tmp_path / "trace")})
            assert repo.settings
            (tmp_path / "trace").write_text("")
            doctor.gap(repo)
            assert (tmp_path / "trace").read_text().count("built-in:") == starts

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


@pytest.mark.parametrize("script", ["is-ci || husky", "tsc; husky install .husky"])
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


def test_uninstall_says_how_to_remove_scripts_that_need_the_config(box):
    repo = box.published()
    repo.run("ledgergate install && pre-commit install")
    repo.run(repo.out("ledgergate uninstall").rpartition("To remove them: ")[2])
    repo.run(f"touch new.py && {COMMIT}")
