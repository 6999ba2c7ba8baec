"""Trailers, as git really cleans a message up."""

import pytest

from sandbox import COMMIT, FINISH

OURS = "Session-Ledger: {}\nCheckpoint: yes"
LINTER = "#!/bin/sh\nhead -1 \"$1\" | grep -qE '^(feat|chore): '\n"
TYPED, EDITED = "-m Fix -m '#12 is why'", "-m Fix -m 'As in\n#12' --edit"
# git's cleanup mode, the options of the commit, and whether git keeps the line that starts with `#`.
WAYS = [
    ("default", TYPED, True),
    ("default", EDITED, False),
    ("strip", TYPED, False),
    ("whitespace", EDITED, True),
    ("verbatim", TYPED, True),
    ("scissors", EDITED, True),
    ("scissors", "-m Fix --signoff --edit --verbose", False),
]


@pytest.fixture
def building(feature):
    feature.write(".ledgergate.yaml", "checkpoints: build\n")
    feature.name = feature.start().rpartition("/")[2]
    return feature


def commit(repo, options, settings=""):
    repo.run(f"echo more >> export.py && git add -A && git {settings} commit -q {options}")
    return repo.out("git log -1 --format=%B")


def test_trailers_end_the_message_that_git_would_have_made(building):
    for mode, way, keeps_hash_line in WAYS:
        message = commit(building, way, f"-c commit.cleanup={mode}")
        assert message.endswith(OURS.format(building.name)) and ("#12" in message) == keeps_hash_line, (mode, message)
        assert building.out("git log -1 --format='%(trailers:key=Checkpoint)'") == "Checkpoint: yes"


def test_a_cleanup_flag_leaves_them_readable(building):
    for mode in ("verbatim", "strip"):
        commit(building, f"-m Fix -m '#12 is why' --cleanup={mode}" + (" --edit" if mode == "verbatim" else ""))
    building.run("git push -q origin feature")


def test_a_message_that_is_empty_or_an_unfilled_template_still_aborts(building):
    head = building.out("git rev-parse HEAD")
    building.run("git add -A && git -c commit.cleanup=strip commit -m '#12 only'", status=1)
    building.run("GIT_EDITOR=: git commit", status=1)
    building.write("../template", "feat: SUBJECT\n\n# Fill this in.\n")
    building.run("git -c commit.template=../template commit --signoff", status=1)
    assert building.out("git rev-parse HEAD") == head
    building.run("git -c commit.template=../template commit", GIT_EDITOR="sed -i s/SUBJECT/rows/")
    assert building.out("git log -1 --format=%B") == f"feat: rows\n\n{OURS.format(building.name)}"


def test_a_typed_checkpoint_stays_one(feature):
    feature.start()
    for typed in ("-m 'Half\nCheckpoint: yes'", "-m 'Checkpoint: yes' -m 'Co-authored-by: A <a@example.com>'"):
        assert commit(feature, f"-m 'feat: half' {typed}").endswith("\nCheckpoint: yes")
    feature.run("git push -q origin feature")


def test_the_ways_on_pass_a_linter_of_messages(feature):
    feature.write(".git/hooks/commit-msg", LINTER)
    feature.run("chmod +x .git/hooks/commit-msg && ledgergate install && ledgergate start Export && echo 1 > export.py")
    offered = '--trailer "Checkpoint: yes"'
    assert offered in feature.refused(COMMIT.replace("Do the work", "feat: half")).err
    feature.run(f"git commit -qm 'feat: half' {offered} && git push -q origin feature && {FINISH}")
    refusal = feature.refused("git push origin HEAD:main")
    assert offered in refusal.err
    feature.run(f"git add -A && {refusal.fixes[-1]} && git push -q origin HEAD:main")
