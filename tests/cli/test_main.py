import re

import pytest

from ledgergate import __version__
from ledgergate.cli import main


def test_version_and_help(box):
    assert box.out("ledgergate --version") == box.out("python -m ledgergate --version") == f"ledgergate {__version__}"
    assert "examples:\n  ledgergate verify\n" in box.out("ledgergate verify --help")
    assert "usage:" in box.run("ledgergate", status=2).err


@pytest.mark.parametrize("module", main.MODULES)
def test_each_command_is_listed_under_its_module(module):
    listed = re.findall(r"(?m)^    (\w+)", main.build_parser([module]).format_help())
    assert listed == [*main.MODULES[module], "completion"]


def test_bash_completes_commands_and_choices(box):
    def offered(words, position):
        ask = f"COMP_WORDS=(ledgergate {words}); COMP_CWORD={position}; _shtab_ledgergate; echo ${{COMPREPLY[*]}}"
        return box.out(f'set +e; eval "$(ledgergate completion bash)"; {ask}')

    assert offered("rev", 1) == "review"
    assert offered("review s", 2) == "ship"


@pytest.mark.parametrize("command", ["status", "start x", "install", "doctor", "check", "hook sync"])
def test_outside_a_repository(box, command):
    assert "not a git repository" in box.run(f"ledgergate {command}", status=2).err


def test_the_demo_shows_a_bent_test_that_is_caught_and_the_mend(box):
    result = box.run("ledgergate demo")
    steps = ["commit refused", "review-not-run", "tests failed", "T1 unmet", "answered ship"]
    steps += ["1 of 1 tasks done", "✅ Proof of `tests`: 1 test fails", "main -> main"]
    assert sorted(steps, key=result.out.index) == steps
    assert result.out.splitlines()[-1].startswith('- "Quote a field that has a comma')
