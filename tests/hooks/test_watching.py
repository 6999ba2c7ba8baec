"""What a shell command is taken to change, and which of ledgergate's commands are the user's."""

import pytest

from ledgergate.hooks.agent import commands, ours, writes


@pytest.mark.parametrize(
    ("script", "changes_it"),
    [
        ("cat > a.py <<'EOF'\nx\nEOF", True),
        ("echo x | tee -a a.py", True),
        ("sed -i.bak 's/x/y/' a.py", True),
        ("perl -0pi -e 's/x/y/' a.py", True),
        ("git mv b.py a.py", True),
        ("cp b.py a.py", True),
        ("git apply <<'EOF'\n--- a/a.py\n+++ b/a.py\nEOF", True),
        ("apply_patch '*** Begin Patch\n*** Update File: a.py\n*** End Patch'", True),
        ("python3 - <<'EOF'\nPath('a.py').write_text('x')\nEOF", True),
        ("python3 - <<'EOF'\np = 'a.py'\ns = open(p).read()\nopen(p, 'w').write(s)\nEOF", True),
        ("node -e \"fs.writeFileSync('a.py', '')\"", True),
        ("pwsh -c 'Set-Content a.py x'", True),
        ("cp a.py /tmp/b.py", False),
        ("sed -n 1,9p a.py", False),
        ("perl -Mstrict -c a.py", False),
        ("git diff a.py > review.diff", False),
        ("git rm --cached a.py", False),
        ("python3 -c \"print(open('a.py').read())\"", False),
        ("python3 -c \"open('out.txt', 'w').write(open('a.py').read())\"", False),
        ("grep 'x > a.py' a.py", False),
    ],
)
def test_the_files_that_a_command_changes(script, changes_it):
    assert any("a.py" in writes.of(call) for call in commands.every(script)) == changes_it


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
    assert any(ours.for_the_user(ours.arguments(call)) for call in commands.every(script)) == is_kept
