"""The README, the manual and the reference: their examples run, their links lead somewhere, and no key is missing."""

import re
import shlex

import pytest
from ruamel.yaml import YAML

from ledgergate.cli.main import build_parser
from ledgergate.ledger import values
from ledgergate.ledger.rounds import Remark
from ledgergate.repo import config
from ledgergate.repo.config import Config
from ledgergate.rules.catalog import RULES
from references import MADE, json_keys
from samples import GSD_PHASE, LEDGER, POLICY, REVIEWERS, SPINES, Files, ledger, with_spine
from sandbox import CHECKPOINT, COMMIT, PROJECT

PAGES = [
    "README.md",
    "CHANGELOG.md",
    *sorted(str(path.relative_to(PROJECT)) for path in (PROJECT / "docs").rglob("*.md")),
]
WITH_RECORDS = """
from ledgergate import Record

plain_read = read
read = lambda project, path: plain_read(project, path)._replace(
    records=[Record("todo/verdict.md", project.text("todo/verdict.md"), "so it says")]
)
is_planning = lambda project, path: path.startswith("todo/")
lessons = lambda project: ["todo/learned.md"]
"""


def read(page):
    return (PROJECT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", read(page))


def page_with(words):
    return next(page for page in PAGES if page.startswith("docs/") and words in read(page))


@pytest.mark.parametrize("name", MADE)
def test_what_is_made_from_the_code_is_current(name):
    assert read(f"docs/{name}") == MADE[name](), "run `tox -e docs`"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_the_shell_examples_run(box, page):
    repo = box.published()
    for spine in SPINES.values():
        repo.write_all(spine.files)
    repo.write("test_app.py", "def test_it():\n    assert 1 + 1 == 2\n")
    if any("reviewers:" in block for block in blocks(page, "yaml")):
        # The sample reviewer stands in for the programs that the page names.
        assert config.load(Files({config.NAME: blocks(page, "yaml")[0]}), ()).reviewers
        repo.write_all(
            {**POLICY, config.NAME: f"checks: {{tests: pytest -q}}\n{REVIEWERS}", ".gitignore": "__pycache__\n"}
        )
    repo.run(f"{COMMIT} && git push")
    # The README's two set-up commands make an environment. One is `.ci/run`, and the demo has its own test.
    for script in (block for block in blocks(page, "sh") if "venv" not in block):
        assert "refused" not in repo.run(script).err


def test_ci_runs_the_readmes_test_command():
    assert next(block for block in blocks("README.md", "sh") if "tox" in block) in read(".ci/run")


def test_the_readme_shows_the_report_that_the_manual_does():
    quoted = "".join(re.findall(r"(?m)^> ?(.*\n)", read("README.md")))
    assert quoted == blocks("docs/ci-and-teams.md", "markdown")[0]


def test_the_examples_in_the_help_parse():
    examples = re.findall(r"(?m)^ledgergate (.*)$", "".join(blocks("docs/reference/commands.md", "text")))
    assert len(examples) > 20 and all(build_parser().parse_args(shlex.split(line)).run for line in examples)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = (PROJECT / page).parent / path if path else PROJECT / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_config_page_has_every_key_and_a_valid_example():
    page = "docs/reference/config.md"
    assert re.findall(r"(?m)^\| `([a-z_]+)`", read(page)) == list(Config._fields)
    assert config.load(Files({config.NAME: blocks(page, "yaml")[0]}), RULES).checks


def test_the_manual_has_every_typed_value():
    section = read("docs/reference/ledger.md").partition("## Typed values")[2].partition("\n## ")[0]
    listed = [*values.TAKING_BACK, *(state for states in values.STATES.values() for state in states)]
    assert [word for word in listed if f"`{word}`" not in section] == []


def test_the_json_page_has_every_key(box):
    repo = box.published()
    repo.adopt(
        {"check.sh": "", config.NAME: "checks: {tests: {run: sh check.sh, tests: t}}\nexempt: {paths: [NEWS]}\n"}
    )
    repo.write_all({"check.sh": "true\n", "NEWS": "", config.NAME: "trailer: false\n"})
    repo.run(COMMIT)
    repo.write_all({**with_spine("gsd", Verification="UI=skipped"), "app.py": "new\n"})
    repo.write(f"{GSD_PHASE}/02-VERIFICATION.md", "---\nstatus: gaps_found\n---\n")
    repo.write(f"{LEDGER}/decisions.md", "## D-001 — Stream\n")
    repo.run("ledgergate waive plan-incomplete --reason Later")
    repo.run(f"ledgergate review block && ledgergate review ship && {CHECKPOINT}")
    commands = ("status --json", "list --json", "list --all --json", "plan .planning --json", "check --format json")
    status, listed, everywhere, plan, check = (repo.attempt(f"ledgergate {command}").json for command in commands)
    report = repo.run("ledgergate report --format json").json
    (session,) = report["sessions"]
    lists = ("checks", "skipped", "rounds", "overturned", "waivers", "records", "decisions")
    lists += ("needs_a_person", "questions", "proof")
    printed = {
        "status --json": status,
        "its gates": status["gates"][0],
        "its review": status["review"],
        "list --json": listed[0],
        "list --all --json, beside those": [key for key in everywhere[0] if key not in listed[0]],
        "plan PATH --json": plan,
        "lessons --json": repo.run("ledgergate abandon --lesson Slow >&2 && ledgergate lessons --json").json[0],
        "check --format json": check,
        "a finding": report["findings"][0],
        "a reviewer's finding": Remark._fields,
        "the report": report,
        **{key: report[key][0] for key in ("policy", "scripts", "unreviewed", "sessions")},
        **{f"a session's {key}": session[key] for key in ("plan", "review")},
        **{f"a session's {key}": session[key][0] for key in lists},
    }
    assert json_keys() == {of: list(keys) for of, keys in printed.items()}


@pytest.mark.parametrize(("target", "status"), [("main", 1), ("topic", 0)])
def test_the_gitlab_job_judges_a_fork_by_the_target_project(box, feature, target, status):
    feature.write_all({**ledger(), "app.py": "new\n"})
    feature.run(f"git push origin main:topic && {CHECKPOINT} && git clone -q --bare ../remote.git ../fork.git")
    feature.run("git push -q --no-verify ../fork.git HEAD:main && git clone -q ../fork.git ../job")
    script = "\n".join(YAML().load(blocks("docs/ci-and-teams.md", "yaml")[1])["ledgergate"]["script"])
    given = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": target, "CI_MERGE_REQUEST_PROJECT_URL": str(box.root / "remote")}
    for _ in range(2):  # A runner may keep its checkout.
        assert ("session-open" in box.at("job").run(script, status, **given).errors) == bool(status)


def test_the_documented_workflow_runs_when_a_pull_request_gets_another_base():
    types = YAML().load(blocks("docs/ci-and-teams.md", "yaml")[0])["on"]["pull_request"]["types"]
    assert {"opened", "synchronize", "reopened", "edited"} <= set(types)


class TestTheAdapterGuide:
    @pytest.fixture
    def plugged(self, box, repo):
        points = blocks("docs/reference/adapters.md", "toml")[0].replace('"', "").replace("project.entry-points.", "")
        box.write_all(
            {
                "site/todo_spine.py": blocks("docs/reference/adapters.md", "python")[0],
                "site/broken_spine.py": "raise SystemExit('no luck')\n",
                "site/spines-1.dist-info/METADATA": "Name: spines\nVersion: 1\n",
                "site/spines-1.dist-info/entry_points.txt": f"{points}broken = broken_spine\n",
            }
        )
        repo.env["PYTHONPATH"] = str(box.root / "site")
        return repo

    def test_its_example_is_a_working_spine(self, plugged):
        plugged.write("todo/export.txt", "Orders download.\nRows\nButton\n")
        folder = plugged.start("Downloads")
        plugged.replace("todo/export.txt", "Rows", "x Rows")
        index = plugged.out(f"{CHECKPOINT} && git show HEAD:{folder}/plan.md")
        assert "(To-do list)" in index and "1 of 2 tasks done" in index and "Next task:** Button" in index

    def test_it_can_offer_records_and_lessons(self, box, plugged):
        box.append("site/todo_spine.py", WITH_RECORDS)
        plugged.write_all({"todo/export.txt": "Orders download.\nx Rows\n", "todo/verdict.md": "failed"})
        folder = plugged.start("Downloads")
        plugged.write("todo/learned.md", "# Commas\n\nQuote every field.\n")
        plugged.refused("ledgergate review ship && ledgergate close", "workflow-gate-failed", "evidence-missing")
        plugged.write("todo/verdict.md", "passed")
        assert "todo/learned.md)" in plugged.out(f"ledgergate close && cat {folder}/lessons.md")

    def test_a_broken_adapter_stops_no_other(self, plugged):
        assert "the spine broken failed" in plugged.run("ledgergate start Export --spine broken", status=2).err
        plugged.write_all({**with_spine("gsd"), "notes.md": "Work.\n"})
        assert not plugged.run(CHECKPOINT).warnings and "0 of 2" in plugged.read(f"{LEDGER}/plan.md")

    @pytest.mark.parametrize("function", ["read", "find"])
    def test_an_adapter_that_raises_refuses_its_sessions_commits(self, box, plugged, function):
        plugged.write("todo/export.txt", "Orders download.\nRows\n")
        plugged.start("Downloads")
        plugged.run("true" if function == "read" else "rm -r todo")
        box.append("site/todo_spine.py", f"\n{function} = lambda *given: 1 / 0\n")
        assert "ZeroDivisionError" in plugged.refused(CHECKPOINT, "plan-missing").err
        assert "ZeroDivisionError" in plugged.attempt("ledgergate status").said
        plugged.run(f"ledgergate set spine none && {CHECKPOINT}")
