"""A plan's last reading is used again only while all that its adapter looked at is the same."""

import pytest

from ledgergate import Project
from ledgergate.adapters import registry, reuse
from ledgergate.repo import cache
from samples import SPINES, Files


@pytest.fixture(autouse=True)
def folder(tmp_path):
    cache.use_folder(str(tmp_path))
    yield
    cache.use_folder(None)


@pytest.mark.parametrize("name", SPINES)
def test_progress_shows_at_once(name):
    spine, adapter = SPINES[name], registry.get(name)
    states = (spine.files, spine.files, {**spine.files, **spine.first}, spine.files)
    plans = [adapter.read(Project(Files(files)), spine.path) for files in states]
    assert [plan.tasks_done for plan in plans] == [0, 0, 1, 0] and plans[0] == plans[1] == plans[3]


def test_an_unchanged_plan_is_not_read_again():
    spine = SPINES["superpowers"]
    first = registry.get("superpowers").read(Project(Files(spine.files)), spine.path)
    assert reuse.read("superpowers", Project(Files(spine.files)), spine.path, pytest.fail) == first
