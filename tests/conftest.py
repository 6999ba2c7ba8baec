import functools
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from samples import POLICY
from sandbox import COMMIT, INSTALL_DIRECT, LAYERS, PROJECT, Sandbox

_PACKAGED = (
    *LAYERS,
    "failure.py",
    *("__init__.py", "__main__.py", "py.typed", "pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"),
)
_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=150, derandomize=True, **_COMMON)
settings.register_profile("long", max_examples=5000, print_blob=True, **_COMMON)
settings.load_profile("long" if os.environ.get("LEDGERGATE_LONG") else "quick")


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    """Sandboxes that are set up once, and copied for each test."""

    @functools.cache
    def made(script):
        box = Sandbox(tmp_path_factory.mktemp("template"))
        box.published().run(script)
        return box

    return made


@pytest.fixture
def repo(box, templates):
    """A clone of a bare remote, on main, with the hooks installed."""
    return box.copy_of(templates(INSTALL_DIRECT))


@pytest.fixture
def team(box, templates):
    """Like `repo`, and the remote has the server hook."""
    return box.copy_of(templates(f"{INSTALL_DIRECT} && cd ../remote.git && ledgergate install --server"))


@pytest.fixture
def policed(team):
    """Like `team`, on a branch. Its main has a declared check and a reviewer."""
    team.adopt(POLICY)
    return team


@pytest.fixture
def feature(repo):
    repo.run("git switch -qc feature")
    return repo


@pytest.fixture
def managed(box, templates):
    """Like `repo`, with the hooks under the real pre-commit."""
    return box.copy_of(templates(f"ledgergate install && pre-commit install && {COMMIT} && git push -q"))


@pytest.fixture(scope="session")
def published_hooks(tmp_path_factory):
    """This project as a git repository for `repo:`, and a pre-commit cache that has built its environment."""
    box = Sandbox(tmp_path_factory.mktemp("source"))
    source = box.empty("ledgergate")
    for name in _PACKAGED:
        if (PROJECT / name).is_dir():
            shutil.copytree(PROJECT / name, source.root / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(PROJECT / name, source.root)
    source.run(COMMIT)
    config = (
        f"repos:\n  - repo: {source.root}\n    rev: {source.out('git rev-parse HEAD')}\n    hooks:\n"
        "      - id: ledgergate-sync\n      - id: ledgergate-commit\n      - id: ledgergate-push\n"
    )
    user, cache = box.empty("user"), str(box.root / "cache")
    user.write(".pre-commit-config.yaml", config)
    # pip finds its index through the real home; git still reads only the sandbox's config.
    own = {"HOME": os.path.expanduser("~"), "GIT_CONFIG_GLOBAL": f"{box.env['HOME']}/.gitconfig"}
    user.run("pre-commit install-hooks", PRE_COMMIT_HOME=cache, **own)
    return config, cache


@pytest.fixture
def repo_entry(box, published_hooks):
    """Like `repo`, with only a `repo:` entry and `pre-commit install`. ledgergate is not on PATH."""
    config, box.env["PRE_COMMIT_HOME"] = published_hooks
    clone = box.published()
    clone.write(".pre-commit-config.yaml", config)
    clone.run(f"pre-commit install -t pre-commit -t commit-msg -t pre-push && {COMMIT} && git push -q")
    clone.env["PATH"] = box.system_path()
    return clone


@pytest.fixture(params=["managed", pytest.param("repo_entry", marks=pytest.mark.xdist_group("repo_entry"))])
def either_install(request):
    return request.getfixturevalue(request.param)
