"""What `init` finds, in process, on real repositories."""

import os
import shutil

import pytest

from ledgergate.install.project import branches, checks, exemptions, formatters, harnesses, reviewers, workflow
from ledgergate.install.project.survey import Survey
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from samples import SPINES

TEST = {"tests/test_app.py": "def test_it():\n    assert 1\n"}
CASE = "import unittest\n\nclass It(unittest.TestCase):\n    def test_it(self): ...\n"
BUILT = '[build-system]\nbuild-backend = "hatchling.build"\n'
PYTEST = "PYTHONPATH=. pytest -q"
GO = {"go.mod": "module x\n", "x_test.go": ""}
RUST = {"Cargo.toml": "[package]\n", "src/lib.rs": "#[test]\nfn it() {}\n"}
TOX = {**TEST, "tox.ini": "[testenv]\ndeps = pytest\ncommands = pytest\n"}


def node(script, more="", name="test", folder=""):
    return {f"{folder}package.json": f'{{{more}"scripts": {{"{name}": "{script}"}}}}', f"{folder}a.test.js": ""}


@pytest.fixture
def project(box, monkeypatch):
    """Makes a survey of these files, on a machine that has git and these programs."""
    repo, git = box.empty(), shutil.which("git")

    def survey(files, programs=("pytest", "make"), script=""):
        repo.write_all({".gitignore": "__pycache__\n.venv\n", **files})
        repo.run(script)
        box.write_all({f"bin/{name}": "" for name in programs})
        box.run(f"mkdir -p bin && chmod -R +x bin && ln -sf {git} bin/git")
        monkeypatch.setattr(os, "environ", {**box.env, "PATH": str(box.root / "bin")})
        return Survey(Repository(str(repo.root)), is_adopted=False)

    return survey


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (TEST, PYTEST),
        ({**TEST, ".gitignore": ""}, f"PYTHONDONTWRITEBYTECODE=1 {PYTEST}"),
        ({**TEST, "src/app/__init__.py": ""}, "PYTHONPATH=src pytest -q"),
        ({**TEST, "pytest.ini": "[pytest]\npythonpath = lib\n"}, "pytest -q"),
        ({**TEST, "examples/test_other.py": ""}, f"{PYTEST} tests"),
        ({"tests.py": TEST["tests/test_app.py"]}, f"{PYTEST} tests.py"),
        ({**TEST, ".venv/pyvenv.cfg": ""}, f'PATH="$PWD/.venv/bin:$PATH" {PYTEST}'),
        ({"tests/test_app.py": CASE}, "python3 -m unittest discover -s tests"),
        ({"tests/test_app.py": CASE, "tests/__init__.py": ""}, "python3 -m unittest"),
        ({"shop/tests.py": CASE, "manage.py": ""}, "python3 manage.py test"),
        ({**TEST, "pyproject.toml": BUILT}, PYTEST),
        (
            {**TEST, "pyproject.toml": f'{BUILT}[dependency-groups]\ndev = ["pytest"]', "uv.lock": ""},
            "uv run pytest -q",
        ),
        (
            {**TEST, "pyproject.toml": f'{BUILT}[project.optional-dependencies]\ntest = ["pytest"]', "uv.lock": ""},
            "uv run --extra test pytest -q",
        ),
        ({**TEST, "pyproject.toml": "[project]", "uv.lock": ""}, "PYTHONPATH=. uv run --with pytest pytest -q"),
        ({**TEST, "pyproject.toml": f"{BUILT}[tool.poetry]"}, "poetry run pytest -q"),
        ({**TEST, "pyproject.toml": BUILT, "pdm.lock": ""}, "pdm run pytest -q"),
        ({**TEST, "pyproject.toml": "[tool.pdm.build]"}, PYTEST),
        ({**TEST, "pyproject.toml": '[tool.hatch.envs.default.scripts]\ntest = "pytest"'}, "hatch run test"),
        ({**TEST, "hatch.toml": "[envs.hatch-test]"}, "hatch test"),
        (TOX, PYTEST),
        ({"app/__init__.py": "", "app/setup.py": "", "app/test_app.py": CASE}, "python3 -m unittest"),
        (node("jest"), "npm test"),
        ({**node("jest"), "yarn.lock": ""}, "yarn test"),
        (node("vitest", '"packageManager": "pnpm@9.0.0", '), "CI=true pnpm test"),
        ({**node("vitest run"), "bun.lock": ""}, "bun run test"),
        ({**node("tsc", name="build"), "bun.lock": ""}, "bun test"),
        (node("jest --watchAll --silent"), "npx --no -- jest --silent"),
        (node("jest --watchAll=false"), "npm test"),
        (node("node --test --watch"), "node --test"),
        (node('jest --watch", "test:ci": "jest'), "npm run test:ci"),
        (node("ng test"), "npm test -- --watch=false"),
        ({**node("turbo test", '"workspaces": ["p/*"], '), **node("jest", folder="p/a/")}, "npm test"),
        (GO, "go test ./..."),
        (RUST, "cargo test"),
        ({**RUST, "Cargo.toml": "[workspace]", "a/Cargo.toml": ""}, "cargo test --workspace"),
        ({"Makefile": "check: app\n\t./app --self-test\n"}, "make check"),
        ({"Makefile": "test:\n\t./test/run\n", "test/run": ""}, "make -B test"),
        ({**TEST, "Makefile": "RUN = pytest\ntest: unit\nunit:\n\t@$(RUN) -x\n"}, "make test"),
        ({**TEST, "Makefile": "test:\n\t-pytest\n"}, PYTEST),
        ({**TEST, "Makefile": "test:\n\tpython -m pytest\n"}, PYTEST),
        ({**GO, "Makefile": "test:\n\tdocker compose run app\n"}, "go test ./..."),
        ({**GO, "tests/fixtures/package.json": "{", "examples/a/go.mod": ""}, "go test ./..."),
    ],
)
def test_the_test_command(project, files, command):
    assert checks.find(project(files)).value == {"tests": command}


@pytest.mark.parametrize(("files", "command"), [({}, "tox -e py"), ({"app.egg-info/SOURCES.txt": ""}, PYTEST)])
def test_tox_is_chosen_unless_it_would_rewrite_the_work(project, files, command):
    assert checks.find(project({**TOX, **files}, ["tox"])).value == {"tests": command}


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({}, "--check tests=COMMAND"),
        ({"pyproject.toml": "[tool.pytest.ini_options]\n"}, "no Python test"),
        ({"setup.py": "", "Makefile": "test:\n\tpytest\n"}, "no Python test"),
        (node('echo \\"Error: no test specified\\" && exit 1'), "runs no test"),
        (node("jest || true"), "hides a failure"),
        (node("nodemon --exec mocha"), "never ends"),
        (node('npm run unit", "unit": "tsc && jest --watch'), "never ends"),
        ({"package.json": '{"scripts": {"test": "eslint . && jest"}}'}, "no test file"),
        ({"Makefile": "test:\n\t@echo TODO\n"}, "runs no test"),
    ],
)
def test_no_check_is_declared_that_cannot_pass_or_cannot_fail(project, files, why):
    choice = checks.find(project(files))
    assert choice.value is None and why in " ".join(choice.advice)


def test_each_project_of_a_mix_gets_its_check(project):
    files = {**GO, **TEST, **node("jest", folder="my web/"), "api/setup.py": "", "api/test_api.py": CASE}
    assert checks.find(project(files)).value == {
        "tests-python": f"{PYTEST} tests",
        "tests-go": "go test ./...",
        "tests-api": "cd api && python3 -m unittest",
        "tests-my-web": "cd 'my web' && npm test",
    }


@pytest.mark.parametrize(("name", "text"), [("pyproject.toml", "[a]\nb =\n"), ("package.json", '{\n"a" 1}')])
def test_a_broken_file_is_named_with_its_line(project, name, text):
    with pytest.raises(LedgergateError, match=f"{name}:2: not valid"):
        checks.find(project({name: text}))


@pytest.mark.parametrize("name", SPINES)
def test_the_workflow_decides_the_checkpoints(project, name):
    choice = workflow.find(project({f"app/{path}": text for path, text in SPINES[name].files.items()}), ())
    assert choice.value == (None if name == "openspec" else "build") and "(from app/" in choice.reason


def test_a_sample_is_no_workflow(project):
    files = {f"tests/data/{path}": text for spine in SPINES.values() for path, text in spine.files.items()}
    assert "no workflow" in workflow.find(project(files), ()).reason


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({".pre-commit-config.yaml": "repos: [{repo: x, hooks: [{id: mypy}, {id: black}]}]"}, "for black ("),
        ({".pre-commit-config.yaml": "repos: [{repo: x, hooks: [{id: mypy}, {id: a, stages: [manual]}]}]"}, "none"),
        ({"prek.toml": '[[repos]]\nhooks = [{id = "ruff-format"}]'}, "for ruff-format ("),
        ({"lefthook.yml": "pre-commit: {jobs: [{group: {jobs: [{run: gofmt -w .}]}}]}"}, "for gofmt ("),
        ({".husky/pre-commit": "npx lint-staged\n", ".lintstagedrc": '{"*": "prettier -w"}'}, "for prettier ("),
        ({".husky/pre-commit": "npm test\n"}, "none"),
    ],
)
def test_the_formatters(project, files, named):
    choice = formatters.find(project(files), "ledgers")
    assert named in choice.reason and choice.value == (None if named == "none" else ["pre-commit-hook"])


@pytest.mark.parametrize(
    ("shared", "own", "protected"),
    [
        ("main feature", "dev release-notes", None),
        ("main dev release/1", "develop", ["main", "dev", "develop", "release/*", "refs/tags/*"]),
        ("master 2.x release-2.1", "", ["master", "main", "2.x", "release-[0-9]*", "refs/tags/*"]),
    ],
)
def test_the_integration_branches(project, shared, own, protected):
    script = f"""git commit -qm A --allow-empty && git remote add origin nowhere
        for name in {shared}; do git update-ref refs/remotes/origin/$name HEAD; done
        for name in {own}; do git branch $name; done"""
    assert branches.find(project({}, script=script)).value == protected


def test_the_exemptions(project):
    authors = "'Renovate Bot' 'acme-release[bot]' 'Copilot' 'claude[bot]' 'cursor-release[bot]' '*release-bot' 'Talbot'"
    script = f'for name in {authors}; do git commit -qm A --allow-empty --author "$name <a@example.com>"; done'
    names = (".github/dependabot.yml", "NEWS.md", "a/CHANGELOG.md", "a/news.md", "history.py", "a/yarn.lock", "a.lock")
    files = {**dict.fromkeys(names, ""), ".pre-commit-config.yaml": "ci: {autofix_prs: true}\n"}
    choice = exemptions.find(project(files, script=script))
    assert choice.value == {
        "authors": ["Renovate Bot", "acme-release[bot]", "dependabot[bot]", "pre-commit-ci[bot]"],
        "paths": ["/NEWS.md", "CHANGELOG.md"],
        "reverts": True,
    }
    assert "claude[bot]" in choice.advice[0]


@pytest.mark.parametrize(("step", "authors"), [("run: make", ["github-actions[bot]"]), ("uses: openai/codex", None)])
def test_the_workflows_account_is_exempt_only_where_no_agent_commits_under_it(project, step, authors):
    files = {".github/workflows/a.yml": f"steps:\n  - uses: changesets/action@v1\n  - {step}\n"}
    assert exemptions.find(project(files)).value.get("authors") == authors


def test_an_installed_program_reviews_and_only_a_used_harness_gets_files(project):
    choice = harnesses.find(project({"CLAUDE.md": ""}, ["gemini", "codex"]), ["cursor"])
    assert choice.value == ["cursor", "claude"] and "--agent gemini" in " ".join(choice.advice)
    assert reviewers.find().value == ["codex", "gemini", "person"]


@pytest.mark.parametrize(
    "tie",
    [
        {"pyproject.toml": "[tool.uv.workspace]\nmembers = ['a', 'b']\n"},
        {"b/pyproject.toml": "[tool.poetry.dependencies]\na = {path = '../a'}\n"},
        {"b/requirements.txt": "-e ../a\n"},
    ],
)
def test_a_project_that_uses_a_sibling_is_checked_at_every_change(project, tie):
    files = {"a/pyproject.toml": "", "a/test_a.py": CASE, "b/pyproject.toml": "", "b/test_b.py": CASE, **tie}
    assert checks.find(project(files)).value["tests-b"].startswith("cd b && ")


def test_a_test_target_may_be_in_an_included_file(project):
    files = {"Makefile": "include rules.mk missing.mk\n", "rules.mk": "test:\n\t./run\n"}
    assert checks.find(project(files)).value == {"tests": "make test"}
