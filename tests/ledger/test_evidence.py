import pytest

from ledgergate.ledger import reader
from ledgergate.repo.snapshot import Folder
from samples import session


def has_evidence(box, entry, files=()):
    box.write_all({"s/session.md": session(evidence=entry), **dict(files)})
    files = Folder(str(box.root))
    return reader.has_written_evidence(reader.read(reader.LedgerLocation("s", files, "s", "s", False)), files)


@pytest.mark.parametrize(
    "entry",
    [
        "- pytest: 12 passed, 0 failed, 2 skipped",
        "Opened the export in a spreadsheet.",
        "- UI: skipped\n- tests: passed",
        "- Opened it",
        "- Got an empty list instead of an exception",
        "- The dry run listed 14 files and changed none",
        "- tests: ✅",
        "- The command exits 2 on a bad flag, as expected",
        "- The most recent order is on top",
        "- The <title> has the order's number",
        "- Checked that the file opens",
        "- Ran the migration and counted 120 rows",
        "| Gate | Result |\n|---|---|\n| tests | passed |",
    ],
)
def test_an_entry_that_counts(box, entry):
    assert has_evidence(box, entry)


@pytest.mark.parametrize(
    "entry",
    [
        *("- TBD", "- None yet.", "_(none)_", "- <evidence goes here>", "- ...", "- [ ] run the tests"),
        *("- UI: skipped, no browser", "- tests not run", "- pytest: 1 failed, 9 passed", "- pytest exit 1"),
        *("- [log](evidence/missing.log)", "- see evidence/missing.log", "<!-- - tests passed -->"),
        *("- The tests did not pass", "- pytest timed out", "- pytest: 3 errors", "- No errors", "- tests: ❌"),
        *("- Checked that ...", "- I will run the tests", "- Need to check it in a browser", "- It should work"),
        *("- The export still needs to be tested", "- Couldn't start the app"),
        *("- The export does not open", "- Opened the page and got an error", "- It crashes on invalid input"),
        *("- Skipped lint. Consequence: it looks ok", "- The new test fails, as expected", "- The tests are flaky"),
        *("- git status is clean", "- Working tree clean", "- Clean git tree"),
    ],
)
def test_an_entry_that_does_not(box, entry):
    assert not has_evidence(box, entry)


@pytest.mark.parametrize(
    ("entry", "name", "content", "counts"),
    [
        ("", "run.log", "12 passed", True),
        ("", "run.log", " \n", False),
        ("", ".gitkeep", "keep", False),
        ("- tests failed: [log](evidence/run.log)", "run.log", "1 failed", False),
    ],
)
def test_a_file(box, entry, name, content, counts):
    assert has_evidence(box, entry, {f"s/evidence/{name}": content}) == counts
