import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.hooks.agent import commands, guard

DENIED = r"""
git commit -nm x
git commit -anm x
git commit -m x --no-verify
git commit --no-veri -m x
git push --no-verify origin main
git merge --no-verify feature
git -C a commit -n
/usr/bin/git commit "--no-verify"
git -c core.hooksPath=/dev/null push
git -c core.hookspath= commit -m x
git config core.hooksPath /dev/null
git config --unset core.hooksPath
cd a && SKIP=ledgergate-commit git commit
SKIP=mypy,ledgergate-push git push
export SKIP=ledgergate-commit; git commit
PREK_SKIP=ledgergate-sync git commit
HUSKY=0 git commit -m x
env LEFTHOOK=0 git push
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git push
bash -c 'git push --no-verify'
sh -ec "cd a; git commit -n"
eval git push --no-verify
echo $(git commit -n)
echo 'git push --no-verify' | sh
if true; then sudo -u x git commit -n; fi
git rebase -x 'git commit --amend -n' main
rm .git/hooks/pre-push
chmod -x .git/hooks/commit-msg
echo > .husky/pre-commit
cp -f empty .git/hooks/pre-commit
mv -f .git/hooks/pre-commit /tmp
echo | tee -a log .git/hooks/pre-push
pwsh -c '$env:SKIP = "ledgergate-commit"; git commit'
powershell.exe -Command 'Remove-Item .git\hooks\pre-push'
HUSKY=0 git ledgergate git push
cmd //c "git commit -n"
pre-commit uninstall
uv run ledgergate uninstall
"""
PASSED = r"""
git push -n
git commit -m "never use --no-verify"
git commit -m --no-verify
git commit -m -n
git commit -mn
git commit -uno -m x
git commit --no-edit
git commit --no-verbose
git commit -- -n
git merge -n feature
git merge --no-verify-signatures feature
git cherry-pick -n abc
SKIP=mypy git commit
SKIP=ledgergate-commit echo hello; git commit
HUSKY=0 npm ci
git log -n 3
git log --grep=--no-verify
git config core.hooksPath
git config --get core.hooksPath
echo git commit --no-verify
grep -rn 'git push --no-verify' docs
git commit -m x # not --no-verify
cat .git/hooks/pre-commit
chmod +x .git/hooks/pre-commit
cp -p .git/hooks/pre-commit backup
cat .git/hooks/pre-commit | tee
pre-commit install
pwsh -c 'git commit -m x; Get-ChildItem'
git commit -m x && tail -n 3 log
"""
QUOTED = "git commit -m \"$(cat <<'EOF'\nDon't use\ngit commit --no-verify\nEOF\n)\""


def objection(script, folder="/nowhere"):
    return guard.objection(commands.every(script, folder), folder)


@pytest.mark.parametrize("command", [*DENIED.strip().split("\n"), f"{QUOTED} -n", "git commit \\\n  -n"])
def test_denied(command):
    assert objection(command)


@pytest.mark.parametrize("command", [*PASSED.strip().split("\n"), QUOTED])
def test_passed(command):
    assert objection(command) is None


@given(st.lists(st.sampled_from([*"'\"`\\()|&;<>$#= \n\r\f", "git", "log", "-c", "sh", "<<", "$(", "-n"])).map("".join))
def test_no_text_without_a_commit_or_push_is_denied(script):
    assert objection(script) is None


@pytest.mark.parametrize(
    ("script", "is_kept"),
    [
        ("ledgergate review ship --by Dev", True),
        ("uv run ledgergate review --by=Dev ship", True),
        ("git -C app ledgergate --dir=x review ship --b Dev", True),
        ("bash -c '.venv/bin/git-ledgergate waive review-not-run --reason x'", True),
        ("python -m ledgergate waive stale --reason x", True),
        ("ledgergate verify -- ledgergate waive stale --reason x", True),
        ("ledgergate review block --by Dev", False),
        ("ledgergate review ship --model beta-2", False),
        ("ledgergate waive --help", False),
        ("ledgergate explain waive", False),
        ("git commit -m 'Explain ledgergate waive'", False),
    ],
)
def test_the_commands_that_are_kept_for_the_user(script, is_kept):
    assert any(guard.for_the_user(call) for call in commands.every(script)) == is_kept


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("git -C ../plain commit -n", False),
        ("cd ../plain && git commit --no-verify && git config core.hooksPath x", False),
        ("git --git-dir=../plain/.git commit -n && rm ../plain/.git/hooks/pre-commit", False),
        ("(cd ../plain && git status); git commit -n", True),
        ("x=$(cd ../plain && pwd); bash -c 'cd ../plain'; git commit -n", True),
        ("cd ../plain && cd - && git commit -n", True),
        ("cd ../plain && git -C ../work commit -n", True),
        ("cd ../plain && GIT_DIR=../work/.git git commit -n", True),
        ("cd ../plain && rm ../work/.git/hooks/pre-push", True),
        ("cd ../plain && git config --global core.hooksPath x", True),
        ("cd ../plain && export HUSKY=0", True),
        ("test -d none && cd ../plain; git commit -n", True),
        ("if test -d none\nthen\ncd ../plain\nfi\ngit commit -n", True),
        ("cd ../plain & git commit -n", True),
        ("git clone . ../new && cd ../new && ledgergate install && git push --no-verify", True),
        ("cd .git/hooks && rm pre-push", True),
        ("cd $SOMEWHERE && git commit -n", True),
        ("git init -q && git commit -n", True),
        ("git worktree add ../new && cd ../new && git commit -n", True),
    ],
)
def test_a_repository_without_ledgergate_is_let_be(tmp_path, command, is_denied):
    for folder in ("plain/.git/hooks", "work/.git/hooks", "work/.agent-work/sessions"):
        (tmp_path / folder).mkdir(parents=True)
    assert bool(objection(command, str(tmp_path / "work"))) == is_denied
