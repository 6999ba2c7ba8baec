"""Under the real prettier and mdformat, the commits of a session go in on the first try."""

import pytest

from ledgergate.ledger import pins
from ledgergate.ledger.proof import Proof
from ledgergate.ledger.questions import Question
from ledgergate.ledger.rounds import Remark, Round
from samples import CHECKS, POLICY, REVIEWERS, SUPERPOWERS, SUPERPOWERS_PATH
from sandbox import COMMIT, UNHOOKED

HOOK = "  - {{repo: local, hooks: [{{id: format, name: format, language: system, entry: {0}, types_or: {1}}}]}}\n"
FORMATTERS = {
    "prettier": ("prettier --write", "[markdown, json]"),
    "mdformat": ("mdformat", "[markdown]"),
}
AWKWARD = "Match `*.csv` in <dir> & keep [ids], __init__, snake_case, a --> b and https://example.com/a_b " * 2


def formatted(repo, tools, entry, types):
    repo.env["PATH"] = f"{tools}:{repo.env['PATH']}"
    repo.append(".pre-commit-config.yaml", HOOK.format(entry, types))
    repo.write_all({**POLICY, ".ledgergate.yaml": f"{CHECKS}{REVIEWERS}checkpoints: build\n"})
    repo.run(f"git add -A && {UNHOOKED} commit -qm Format && {UNHOOKED} push -q")
    return repo


def write_plan(repo, entry):
    repo.write(SUPERPOWERS_PATH, SUPERPOWERS.replace("Orders download as CSV.", AWKWARD.strip()))
    repo.run(f"{entry} {SUPERPOWERS_PATH}")


def tick(repo):
    repo.replace(SUPERPOWERS_PATH, "[ ]", "[x]")


@pytest.mark.parametrize("name", FORMATTERS)
def test_no_commit_of_a_session_needs_a_second_try(managed, tools, name):
    repo = formatted(managed, tools, *FORMATTERS[name])
    folder = repo.start("'CSV export' --accept 'It opens'")
    assert "format" in repo.run(COMMIT).said
    write_plan(repo, FORMATTERS[name][0])
    repo.run(COMMIT)
    for done in (1, 2):
        tick(repo)
        repo.write("app.py", f"part {done} NIT\n")
        assert f"{done} of 2 tasks done" in repo.out(f"{COMMIT} && git show HEAD:{folder}/plan.md")
    repo.run("ledgergate decide 'Stream rows' --reason 'They are many' --consequence 'No total'")
    repo.run(f"ledgergate finish --lesson 'Quote every field' && {COMMIT} && git push")
    assert repo.out("git status --porcelain") == ""


@pytest.mark.parametrize(
    ("entry", "tries"), [("prettier --write --prose-wrap always", 1), ("mdformat --wrap 50", 2)], ids=list(FORMATTERS)
)
def test_a_formatter_that_wraps_is_not_fought(managed, tools, entry, tries):
    repo = formatted(managed, tools, entry, "[markdown]")
    write_plan(repo, entry)
    repo.start()
    repo.run(f"{COMMIT} || {{ {COMMIT}; }}")
    tick(repo)
    assert next(number for number in (1, 2) if not repo.attempt(COMMIT).status) == tries
    repo.run("ledgergate sync --check && echo new > app.py")
    repo.run("ledgergate finish --lesson 'Quote every field' --defer 'The button comes later'")
    repo.run(f"{COMMIT} || {{ {COMMIT}; }} && git push")


def test_prettier_leaves_pins_as_they_are_wherever_a_line_is_full(box, tools):
    for size in range(1, 75):
        words, remark = "x" * size, Remark(2, "y" * (size // 3))
        given = Round(
            "block", "c", findings=(remark,) * (size % 3), files=(words, "é"), questions=(Question("C1", words),)
        )
        run = pins.Run("true", "", 0, {words: pins.Pin(None, None, None)}, proof=Proof(fail_first=(words,)))
        stored = pins.Pins(
            runs={"tests": run}, rounds=(given,), seen={"Stage B model": (words,)}, commits=("c",) * size
        )
        box.write(f"pins/{size}.json", pins.dump(stored))
    box.run("prettier --check pins", PATH=f"{tools}:{box.env['PATH']}")


def test_mdformat_without_its_front_matter_plugin_costs_one_more_try(managed, tools):
    repo = formatted(managed, tools, "mdformat --no-extensions", "[markdown]")
    repo.write("app.py", "new\n")
    repo.run("ledgergate finish --lesson 'Quote every field'")
    assert repo.attempt(COMMIT).status
    repo.run(f"{COMMIT} && git push")
