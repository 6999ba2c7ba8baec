import shlex

import pytest

from ledgergate.runners import process, typed

HIDING = ["sh -c 'pytest | tail -3'", "env CI=1 /bin/bash -lc 'pytest 2>&1|tee log'", "sh -c 'pytest || true'"]
HIDING += ["bash -c 'pytest; echo done'", "sh -ec 'pytest || exit 0'"]
HIDING += ["sh -c 'pytest; ruff check'", "sh -c 'for t in a b; do CI=1 sh $t; done'"]
PLAIN = ["sh -c 'cd web; CI=1; pytest'", "sh -c 'pytest; a=$?; rm out; test $a = 0'"]
PLAIN += ["pytest -k 'a|b' -c setup.cfg", "sh -c 'grep \"a|b\" file'", "sh -c 'set -o pipefail; pytest | tail'"]
PLAIN += ["bash -o pipefail -c 'pytest | tail'", "sh -c 'pytest && echo done'", "sh -c 'set -e; pytest; echo done'"]
PLAIN += ["sh -c 'pytest || exit 1'", 'sh -c "echo \'unclosed"', "sh test.sh"]


@pytest.mark.parametrize("command", [*HIDING, *PLAIN])
def test_a_command_that_can_hide_a_failure(command):
    assert bool(typed.hidden_failure(shlex.split(command))) == (command in HIDING)


@pytest.mark.parametrize(
    ("script", "hides"),
    [
        *(("pytest || true", True), ("sh -c 'pytest | tail'", True), ("pytest | tail", False)),
        *(("pytest && echo ok\nruff check", True), ("pytest &", True), ("serve &\npytest", False)),
        *(("[ -f env ] && . env\ncd web && npm ci\npytest", False), ("pytest &&\n  ruff check", False)),
        ("if grep -q a b && grep -q c d; then\n  pytest\nfi\nruff check", False),
        ("grep -r TODO src && exit 1 || true", False),
        *(("pytest; rm -f out || true", False), ("pytest\nrm -f out || true", False), ("pytest\necho done", False)),
    ],
)
def test_a_declared_command_that_can(script, hides):
    assert bool(typed.hidden_failure(process.in_shell(script))) == hides
