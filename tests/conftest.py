import os

import pytest
from hypothesis import HealthCheck, settings

from sandbox import COMMIT, Sandbox

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=150, derandomize=True, **_COMMON)
settings.register_profile("long", max_examples=5000, print_blob=True, **_COMMON)
settings.load_profile("long" if os.environ.get("LEDGERGATE_LONG") else "quick")


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture
def repo(box):
    """A clone of a bare remote, on main, with the hooks installed."""
    clone = box.published()
    clone.install_direct()
    return clone


@pytest.fixture
def feature(repo):
    repo.run("git switch -qc feature")
    return repo


@pytest.fixture
def managed(box):
    """Like `repo`, with the hooks under the real pre-commit."""
    clone = box.published()
    clone.run(f"ledgergate install && {COMMIT} && git push -q")
    return clone
