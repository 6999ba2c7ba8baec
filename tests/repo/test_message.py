import pytest

from ledgergate.repo import message


@pytest.mark.parametrize(
    ("body", "session", "checkpoint"),
    [
        ("Add x\n\nSession-Ledger: a\n", "a", False),
        ("wip\r\n\r\nsession-ledger:a\r\nCheckpoint: yes\r\n", "a", True),
        ("Add x\n\nCheckpoint: yes\n\nFinish x\n\nSession-Ledger: a", "a", False),
        ("Squashed\n\n    Two\n\n    Session-Ledger: b\n\n    One\n\n    Session-Ledger: a", "b", False),
        ("Drop the wip flag\n\nCheckpoint: no", None, False),
        ("Fix\n\nCheckpoint: yes\n\n#12 is why\n\nCo-authored-by: A <a@example.com>", None, True),
        ("Fix\n\nCheckpoint: yes\n\n#12 is why\nand more", None, False),
        ('Revert "wip: x"', None, False),
    ],
)
def test_parse(body, session, checkpoint):
    assert (message.parse(body).session, message.parse(body).checkpoint) == (session, checkpoint)


def test_a_trailer_goes_above_the_comments_and_the_diff():
    below = "\n# A comment\n# ------------------------ >8 ------------------------\n+Session-Ledger: b\n"
    assert (
        message.Draft(f"fix: x\n{below}", "#", edited=True).with_trailers(["A: b"], False) == f"fix: x\n\nA: b\n{below}"
    )
