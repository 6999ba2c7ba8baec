"""What `init` finds, in process, on real repositories."""

import json
import os
import re
import shutil

import pytest

from ledgergate.install.project import (
    branches,
    checks,
    exemptions,
    formatters,
    harnesses,
    ignoring,
    reviewers,
    workflow,
)
from ledgergate.install.project.survey import Survey
from ledgergate.repo import config, globs
from ledgergate.repo.repository import Repository
from samples import SPINES, Files

TEST = {"tests/test_app.py": "def test_it():\n    assert 1\n"}
CASE = "import unittest\n\nclass It(unittest.TestCase):\n    def test_it(self): ...\n"
PYTEST = "PYTHONPATH=. pytest -q"
GO = {"go.mod": "module x\n", "x_test.go": ""}
RUST = {"Cargo.toml": "[package]\n", "src/lib.rs": "#[test]\nfn it() {}\n"}
JAVA = {"src/test/java/AppTest.java": ""}


def node(script, more="", name="test", folder=""):
    return {f"{folder}package.json": f'{{{more}"scripts": {{"{name}": "{script}"}}}}', f"{folder}a.test.js": ""}


@pytest.fixture
def project(box, monkeypatch):
    """Makes a survey of these files, on a machine that has git and these programs."""
    repo, git = box.empty(), shutil.which("git")

    def survey(files, programs=("pytest", "uv", "poetry"), script=""):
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
        ({**TEST, "src/app/__init__.py": ""}, "PYTHONPATH=src pytest -q"),
        ({**TEST, ".venv/pyvenv.cfg": ""}, f'PATH="$PWD/.venv/bin:$PATH" {PYTEST}'),
        ({**TEST, "pyproject.toml": "not = TOML = pytest"}, PYTEST),
        ({"shop/test_it.py": CASE, "manage.py": ""}, "PYTHONPATH=. python3 manage.py test"),
        ({"shop/tests.py": CASE, "manage.py": ""}, "PYTHONPATH=. python3 manage.py test"),
        ({**TEST, "pyproject.toml": 'dev = ["pytest"]', "uv.lock": ""}, "PYTHONPATH=. uv run pytest -q"),
        (
            {**TEST, "pyproject.toml": '[project.optional-dependencies]\ntest = ["pytest"]', "uv.lock": ""},
            "PYTHONPATH=. uv run --all-extras pytest -q",
        ),
        ({**TEST, "pyproject.toml": "[tool.poetry]\npytest = '*'"}, "PYTHONPATH=. poetry run pytest -q"),
        ({**TEST, "pyproject.toml": "", "pdm.lock": ""}, PYTEST),
        (node("jest"), "npm test"),
        ({**node("jest"), "yarn.lock": ""}, "yarn test"),
        (node("vitest", '"packageManager": "pnpm@9.0.0", '), "pnpm test"),
        ({**node("vitest run"), "bun.lock": ""}, "bun run test"),
        (node("jest --watchAll=false"), "npm test"),
        (node("react-scripts test"), "CI=true npm test"),
        (GO, "go test ./..."),
        (RUST, "cargo test --workspace"),
        ({**JAVA, "pom.xml": "<project/>"}, "mvn -B test"),
        ({"pom.xml": "", "mvnw": "", "core/pom.xml": "", "core/src/test/java/A.java": ""}, "bash mvnw -B test"),
        ({**JAVA, "build.gradle": ""}, "gradle test"),
        ({"settings.gradle.kts": "", "gradlew": "", "app/src/test/kotlin/A.kt": ""}, "bash gradlew test"),
        ({"Makefile": ".PHONY: all test\ntest: app\n\t./app --self-test\n"}, "make test"),
        ({"Makefile": "test:\n\t./test/run\n", "test/run": ""}, "make -B test"),
        ({**GO, "Makefile": "test:\n\tdocker compose run app\n"}, "go test ./..."),
        # The root's suite is the project's, whatever lies below it.
        ({**node("turbo test"), **node("jest", folder="p/a/")}, "npm test"),
        ({**GO, "tests/fixtures/package.json": "{", **node("jest", folder="web/")}, "go test ./..."),
        ({**node("jest"), "setup.cfg": "", "e2e/app/setup.py": "", "e2e/app/test_it.py": ""}, "npm test"),
        ({**node("prettier .", name="format"), **node("jest", folder="web/")}, "cd web && npm test"),
        ({**node("jest", folder="apps/web/"), "pnpm-lock.yaml": ""}, "cd apps/web && pnpm test"),
        (
            {**node("jest", folder="-a/"), **node("jest", folder="-a/b/"), **node("jest", folder="docs/")},
            "cd ./-a && npm test",
        ),
    ],
)
def test_the_test_command(project, files, command):
    assert commands(checks.find(project(files))) == {"tests": command}


def commands(choice):
    """Each check's command, without what only makes it write JUnit XML."""
    runs = {name: check if isinstance(check, str) else check["run"] for name, check in choice.value.items()}
    return {
        name: re.sub(r"( --)? --(junitxml|reporter)=.*|cleanTest | --continue", "", run) for name, run in runs.items()
    }


@pytest.mark.parametrize(
    ("files", "writes", "tests", "code"),
    [
        ({**TEST, "shop/test_it.py": ""}, "--junitxml=", "tests/data.csv shop/test_new.py conftest.py", "shop/it.py"),
        (node("tsc && vitest run"), "npm test -- --reporter=", "src/b.test.ts __snapshots__/a.snap", "src/b.ts"),
        (node("vitest", folder="web/"), "cd web && npm test -- ", "web/a.test.js web/x/b.test.js", "api/c.test.js"),
        (
            {**JAVA, "pom.xml": ""},
            "**/target/surefire-reports/",
            "src/test/A.java a/src/test/A.java",
            "src/main/A.java",
        ),
        ({**JAVA, "build.gradle": ""}, "gradle cleanTest test", "app/src/test/A.kt", "app/src/main/test/A.kt"),
        (GO, "gotestsum --junitfile", "x_test.go a/testdata/in", "x.go"),
        (RUST, "cargo nextest run", "tests/it.rs", "src/lib.rs"),
    ],
)
def test_a_suite_where_its_runner_writes_junit_xml(project, files, writes, tests, code):
    value = checks.find(project(files, programs=("pytest", "gotestsum", "cargo-nextest"))).value
    check = config.load(Files({config.NAME: json.dumps({"checks": value})}), ()).checks["tests"]
    assert writes in check.run + check.suite.junit
    assert [path for path in (*tests.split(), code) if globs.matches(path, check.suite.tests)] == tests.split()


@pytest.mark.parametrize("files", [GO, RUST, node("jest"), node("vitest run && eslint .")])
def test_a_plain_check_where_none_is_known_to(project, files):
    choice = checks.find(project(files))
    assert isinstance(choice.value["tests"], str) and "not measured" in choice.reason


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({}, "tests=COMMAND"),
        ({"pyproject.toml": "[tool.pytest.ini_options]\n", "examples/test_a.py": ""}, "no test file"),
        ({"setup.py": "", "Makefile": "test:\n\tpytest\n"}, "no test file"),
        ({"setup.py": "", "tests/test_app.py": CASE}, "pytest is not here"),
        (node('echo \\"Error: no test specified\\" && exit 1'), "runs no test"),
        (node("jest || true"), "hides a failure"),
        (node("nodemon --exec mocha"), "never end"),
        (node("jest --watch"), "never end"),
        ({"package.json": '{"scripts": {"test": "eslint . && jest"}}'}, "no test file"),
        ({**node("jest"), "package.json": '{\n"a" 1}'}, "package.json:2: not valid JSON"),
        ({**RUST, "src/lib.rs": ""}, "no test yet"),
        ({"pom.xml": ""}, "no test file"),
        ({"Makefile": "test:\n\t@echo TODO\n\t-./run"}, "can't fail"),
        ({"tests/fixtures/app/go.mod": "", "tests/fixtures/app/a_test.go": ""}, "tests=COMMAND"),
        ({name: text for n in range(7) for name, text in node("jest", folder=f"p/{n}/").items()}, "one of 7 projects"),
    ],
)
def test_where_it_is_unsure_it_writes_nothing_and_says_which_check_to_give(project, files, why):
    choice = checks.find(project(files, programs=()))
    assert choice.value is None and why in choice.advice[0] and "ledgergate init --check " in choice.advice[0]


def test_each_project_gets_its_check_where_the_root_has_none(project):
    api = {"api/setup.py": "", "api/test_api.py": CASE, **node("jest", folder="api/")}
    assert commands(checks.find(project({"pyproject.toml": "", **api, **node("jest", folder="my web/")}))) == {
        "tests-api": f"cd api && {PYTEST}",
        "tests-api_2": "cd api && npm test",
        "tests-my-web": "cd 'my web' && npm test",
    }


def test_a_file_that_cannot_be_read_costs_only_its_own_finding(project):
    choice = checks.find(project({**GO, **TEST, "package.json": b"{\0", "a.test.js": ""}))
    assert commands(choice) == {"tests-python": PYTEST, "tests-go": "go test ./..."}
    assert any("package.json:1" in line for line in choice.advice)


@pytest.mark.parametrize(
    ("ignored", "still"),
    [
        (".agent-work/\n.claude/\n", [".agent-work/notes", ".claude/settings.local.json", ".claude/skills/mine/a"]),
        (".*\n", [".env", ".agent-work/notes", ".claude/settings.local.json"]),
        (".claude/*\n!.claude/commands/\n.agent-work/**\n", [".claude/settings.local.json", ".agent-work/notes"]),
        ("plan.md\n", ["plan.md"]),
        ("*.json\nsessions\n", ["a.json", "app/sessions"]),
    ],
)
def test_git_sees_what_is_shared_and_nothing_more(project, ignored, still):
    shared, ledgers = [".claude/settings.json", ".claude/skills/ledgergate/SKILL.md"], ".agent-work/sessions"
    survey = project({".gitignore": ignored, **dict.fromkeys(shared, "")})
    commands = survey.is_ignored(".claude/commands/a.md")
    assert not ignoring.settle(survey, shared, ledgers, []).advice
    seen = [*shared, *(f"{ledgers}/2026-01-05-a/{name}" for name in ("plan.md", "pins.json", "evidence/a.txt"))]
    assert list(filter(survey.is_ignored, [*seen, *still])) == still
    assert survey.is_ignored(".claude/commands/a.md") == commands
    assert ignoring.settle(survey, shared, ledgers, []).value is None


def test_a_linked_ignore_file_is_not_written_through(box, project):
    survey = project({}, script="echo mine > ../mine && ln -sf ../mine .gitignore")
    assert "link" in ignoring.settle(survey, [], None, ["node_modules/"]).reason and box.read("mine") == "mine\n"


def test_what_the_tests_write_is_ignored_beside_its_marker_alone(project):
    survey = project({"build.gradle": "", "app/build.gradle": "", "build/own.sh": ""}, script="git add -A")
    assert ignoring.settle(survey, [], None, checks.output(survey)).value == [".gradle/", "/app/build/"]


@pytest.mark.parametrize("name", SPINES)
def test_the_workflow_decides_the_checkpoints(project, name):
    choice = workflow.find(project({f"app/{path}": text for path, text in SPINES[name].files.items()}), ())
    assert choice.value == (None if name == "openspec" else "build") and "(from app/" in choice.reason


def test_a_sample_is_no_workflow(project):
    files = {f"tests/data/{path}": text for spine in SPINES.values() for path, text in spine.files.items()}
    assert "no workflow" in workflow.find(project(files), ()).reason


@pytest.mark.parametrize(
    ("files", "has_hook"),
    [
        ({".pre-commit-config.yaml": "repos: [{repo: x, hooks: [{id: black}]}]"}, True),
        ({".pre-commit-config.yaml": "repos:\n- hooks:\n  - id: ledgergate-sync\n  # - id: black\n"}, False),
        ({"prek.toml": '[[repos]]\nhooks = [{\n  id = "ruff-format",\n}]'}, True),
        ({"lefthook.yml": "pre-commit: {jobs: [{run: gofmt -w .}]}"}, True),
        ({"lefthook.yml": "pre-push: {jobs: [{run: go test}]}"}, False),
        ({".husky/pre-commit": "npx lint-staged\n"}, True),
        ({".husky/pre-commit": "#!/bin/sh\n"}, False),
        ({"package.json": '{"simple-git-hooks": {"pre-commit": "npx lint-staged"}}'}, True),
    ],
)
def test_the_formatters(project, files, has_hook):
    assert formatters.find(project(files), "ledgers").value == (["pre-commit-hook"] if has_hook else None)


@pytest.mark.parametrize(
    ("shared", "own", "protected"),
    [
        ("main feature", "dev release-notes", None),
        ("main dev develop release/1", "", ["main", "de[v]", "develop", "release/*", "refs/tags/*"]),
        ("main master 2.x release-2.1", "", ["main", "2.[x]", "maste[r]", "release-[0-9]*", "refs/tags/*"]),
    ],
)
def test_the_integration_branches(project, shared, own, protected):
    script = f"""git commit -qm A --allow-empty && git remote add origin nowhere
        for name in {shared}; do git update-ref refs/remotes/origin/$name HEAD; done
        for name in {own}; do git branch $name; done"""
    assert branches.find(project({}, script=script)).value == protected


def test_a_branch_that_is_only_checked_out_is_not_taken_for_the_default(project):
    script = """git switch -qc feature && git commit -qm A --allow-empty && git remote add origin nowhere
        for name in feature next; do git update-ref refs/remotes/origin/$name HEAD; done"""
    choice = branches.find(project({}, script=script))
    assert choice.value is None and "set-head" in choice.advice[0]


def test_a_single_branch_clone_is_known_by_the_projects_own_remote(project):
    script = """git switch -qc feature && git commit -qm A --allow-empty && git remote add origin fork
        git remote add -t feature upstream nowhere && git update-ref refs/remotes/upstream/feature HEAD"""
    choice = branches.find(project({}, script=script))
    assert choice.value is None and "set-head upstream" in choice.advice[0]


def test_the_exemptions(project):
    names = (
        ".github/dependabot.yml",
        "NEWS.md",
        "a/CHANGELOG.md",
        "docs/changes.rst",
        "a/news.md",
        "history.py",
        "a/yarn.lock",
        "a.lock",
    )
    files = {**dict.fromkeys(names, ""), ".pre-commit-config.yaml": "ci: {autofix_prs: true}\n"}
    authors = "'renovate[bot]' 'Copilot' 'claude[bot]' 'github-actions[bot]' 'Talbot'"
    script = f'for name in {authors}; do git commit -qm A --allow-empty --author "$name <a@example.com>"; done'
    choice = exemptions.find(project(files, script=script))
    assert choice.value == {
        "authors": ["dependabot[bot]", "pre-commit-ci[bot]", "renovate[bot]"],
        "paths": ["/NEWS.md", "/docs/changes.rst", "CHANGELOG.md"],
        "reverts": True,
    }


def test_an_installed_program_reviews_and_only_a_used_harness_gets_files(project):
    choice = harnesses.find(project({"CLAUDE.md": ""}, ["gemini", "codex"]), ["cursor"])
    assert choice.value == ["cursor", "claude"] and "--agent gemini" in " ".join(choice.advice)
    assert reviewers.find().value == ["codex", "gemini", "person"]
