"""A `command` reviewer runs the base's copy of a script that the work has changed."""

import pytest

from ledgergate.repo.repository import Repository
from ledgergate.runners.reviewers import command
from ledgergate.runners.reviewers.answer import CouldNotReview
from sandbox import COMMIT


@pytest.fixture
def run(box):
    clone = box.empty()
    clone.write_all({"tools/review": 'cat "$(dirname "$0")/../answer"\n', "tools/review.py": "", "answer": "block"})
    clone.run(COMMIT)
    clone.write_all({"tools/review": "echo ship", "tools/review.py": "print('ship')"})
    repo = Repository(str(clone.root), clone.env)
    return lambda script: clone.out(command.as_in_base(script, repo.tree(repo.head), repo.working, str(box.root)))


@pytest.mark.parametrize("folder", ["", "./", "$PWD/", "$(git rev-parse --show-toplevel)/"])
def test_the_bases_copy_is_run_and_finds_its_neighbours(run, folder):
    assert run(f'sh "{folder}tools/review"') == "block"


@pytest.mark.parametrize("script", ["cd tools && sh ./review", "python -B -m tools.review"])
def test_a_script_that_cannot_be_replaced_is_refused(run, script):
    with pytest.raises(CouldNotReview, match="the work changes tools/review"):
        run(script)
