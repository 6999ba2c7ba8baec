"""What the hooks note of a command, and which notes belong to a session."""

import pytest

from ledgergate.hooks.agent import building, commands, main, watch
from ledgergate.hooks.agent.event import Event
from ledgergate.repo import seen


@pytest.fixture
def root(tmp_path):
    (tmp_path / "work/.git/ledgergate").mkdir(parents=True)
    return tmp_path / "work"


def tell(root, command, **about):
    main._guard(Event({"cwd": str(root), "model": "alpha-1", "tool_input": {"command": command}, **about}, "claude"))


def notes(root):
    return seen.of_session(f"{root}/.git", str(root))


@pytest.mark.parametrize(
    "command",
    [
        "./generate",
        "pytest -q 2>&1 | tail",
        "npm run test",
        "ls&make",
        "ls||make",
        "cat $(./generate)",
        "cat <(./generate)",
        "cat steps | sh",
        "bash generate.sh",
        "bash -lc 'ls; make'",
        "cat > a.py <<'EOF'\nx\nEOF",
        "git diff > ../diff.txt",
        "{ cat a; } 2>>b",
        "echo x | tee a.py",
        "sed -Ei.bak s/x/y/ a.py",
        "sed --in-place s/x/y/ a.py",
        "find . -name '*.py' -delete",
        "find . -exec cat {} +",
        "sort -uo a a",
        "uniq a b",
        "ls | xargs rm",
        "git apply fix.diff",
        "git checkout main -- a.py",
        "git diff --output=a.py",
        "ledgergate brief > a.md",
        "ledgergate verify -- true && make",
    ],
)
def test_a_command_that_makes_a_builder(command):
    assert any(map(building.counts, commands.every(command)))


@pytest.mark.parametrize(
    "command",
    [
        "cat a.py 2>/dev/null | head -5",
        "cd src && grep -rnE 'a|b; make > c' . 2>&1 | sort | uniq -c",
        "sed -n 1,9p a.py",
        "find . -name '*.py' | xargs wc -l",
        'for f in *.py; do cat "$f"; done',
        "bash -lc 'rg rows'",
        "git -C src --no-pager diff $(git merge-base main HEAD)",
        "git switch -c topic && git add -A && git commit -m \"$(cat <<'EOF'\nMake it\nEOF\n)\" && git push",
        "ledgergate verify -- sh -c 'pytest > log' && uv run ledgergate review ship",
        "git ledgergate status; ledgergate git commit -m Work",
    ],
)
def test_a_command_that_makes_none(command):
    assert not any(map(building.counts, commands.every(command)))


@pytest.mark.parametrize("command", ["make && make install", "cd .. && ./generate work"])
def test_a_line_is_noted_once_where_the_agent_works(root, command):
    tell(root, command)
    assert [note.kind for note in notes(root)] == [seen.COMMAND]


def test_gemini_names_its_model_before_each_request(root):
    for conversation, model in (("one", "gamma-3"), ("other", "beta-2")):
        watch.model(Event({"cwd": str(root), "session_id": conversation, "llm_request": {"model": model}}, "gemini"))
    tell(root, "make", model=None, session_id="one")
    assert (notes(root)[-1].kind, notes(root)[-1].model) == (seen.COMMAND, "gamma-3")


def test_a_session_has_the_notes_of_its_worktree_and_of_its_subagents_since_the_last_close(root):
    def edit(model, worktree, conversation):
        seen.add(f"{root}/.git", kind=seen.EDIT, model=model, worktree=str(worktree), conversation=conversation)

    edit("earlier", root, "one")
    seen.end_session(f"{root}/.git", str(root))
    edit("closed elsewhere", "/task", "one")
    seen.end_session(f"{root}/.git", "/task")
    edit("subagent", "/task", "one")
    edit("stranger", "/task", "two")
    edit("main", root, "one")
    assert [note.model for note in notes(root)] == ["subagent", "main"]
