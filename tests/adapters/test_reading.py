"""Each spine's generations and quirks, read by structure."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate import LedgergateError, NativePlan, Project, Task
from ledgergate.adapters import example, plan_index, registry, solutions
from ledgergate.ledger import plan_file, session
from samples import CE, CE_PATH, SPINES, SUPERPOWERS, SUPERPOWERS_PATH, Files


def read(path, files):
    project = Project(Files(files if isinstance(files, dict) else {path: files}))
    return registry.detect(project, path).read(project, path)


def done(plan):
    return [task.done for task in plan.tasks]


@pytest.mark.parametrize("name", SPINES)
def test_each_spine_is_detected_and_read(name):
    sample = SPINES[name]
    plan = read(sample.path, {**sample.files, **sample.first})
    assert (plan.spine, plan.goal, done(plan)) == (name, "Orders download as CSV.", [True, False])
    assert len(plan.acceptance) == 1 and plan.acceptance[0].endswith("A spreadsheet opens the file.")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", SPINES)
def test_windows_files_read_the_same(name, encoding):
    path, files = SPINES[name][:2]
    saved = {key: text.replace("\n", "\r\n").encode(encoding) for key, text in files.items()}
    assert read(path, saved) == read(path, files)


@given(st.sampled_from(list(SPINES.values())), st.data())
def test_a_damaged_plan_still_gives_an_index(sample, data):
    name = data.draw(st.sampled_from(sorted(sample.files)))
    cut = data.draw(st.integers(0, len(sample.files[name])))
    noise = data.draw(
        st.lists(st.sampled_from([*"#-*`|<>[]:\n 1", "---\n", "```", "Task ", "U1", "Phase "])).map("".join)
    )
    text = sample.files[name][:cut] + noise + data.draw(st.sampled_from(["", sample.files[name][cut:]]))
    assert "Progress:" in plan_index.render(read(sample.path, {**sample.files, name: text}), "plan.md", "build")


class TestCompoundEngineering:
    def test_an_early_plan_has_boxes_and_no_units(self):
        text = "# Export\n\n## Overview\n\nA **CSV** file.\n\n"
        text += "## Acceptance Criteria\n\n### Must\n\n- [x] Opens\n- [ ] Fast\n"
        plan = read(CE_PATH, text)
        assert (plan.title, plan.goal, plan.acceptance) == ("Export", "A CSV file.", ["Opens", "Fast"])
        assert (plan.tasks, plan.checkboxes_total, plan.checkboxes_done) == ([], 2, 1)

    def test_front_matter_that_is_not_quite_yaml(self):
        assert read(CE_PATH, CE.replace('"feat: CSV export"', "feat: Rows")).title == "feat: Rows"

    def test_a_plan_with_a_goal_capsule(self):
        text = (
            "## Goal Capsule\n\n- **Objective:** A CSV file.\n- **Scope:** Orders.\n\n## Requirements\n\n- R1. Rows\n\n"
            "## Implementation Units\n\n### U1. Rows\n\nSee U2.\n\n### U2. Button\n\n## Definition of Done\n\n- Opens\n"
        )
        plan = read(CE_PATH, text)
        assert (plan.goal, plan.acceptance, done(plan)) == ("A CSV file.", ["Opens"], [False, False])

    def test_an_html_plan(self):
        text = (
            '<head><style>h2 {}</style></head><h1>Rows &amp; files</h1><section id="goal-capsule"><h2>Goal Capsule</h2>'
            "<dl><dt>Objective</dt><dd>A CSV file.</dd></dl></section><h3><span>U1</span>Rows</h3>"
            "<pre><h3>U9. Quoted</h3></pre><h2>Definition of Done</h2><ul><li><p>Opens</p></li></ul>"
        )
        plan = read("docs/plans/export.html", text)
        assert (plan.title, plan.goal, plan.acceptance, len(plan.tasks)) == (
            "Rows & files",
            "A CSV file.",
            ["Opens"],
            1,
        )


class TestSuperpowers:
    @pytest.mark.parametrize(
        "quoted",
        [
            "```md\n### Task 9: No\n- [x] No\n```",
            "```md\n```sh\nls\n```\n### Task 1: No\n- [x] No\n```",
            "~~~\n- [x] No\n~~~",
        ],
    )
    def test_nothing_in_a_fence_is_a_task(self, quoted):
        plan = read(SUPERPOWERS_PATH, SUPERPOWERS.replace("### Task 2", f"{quoted}\n\n### Task 2"))
        assert (done(plan), plan.checkboxes_total, plan.checkboxes_done) == ([False, False], 2, 0)

    def test_tasks_and_steps_are_counted_apart_in_the_old_folder_too(self):
        plan = read("docs/plans/2026-03-02-export.md", SUPERPOWERS + "- [x] **Step 2: Test it**\n")
        assert (plan.spine, done(plan), plan.checkboxes_total, plan.left_open) == ("superpowers", [False] * 2, 3, 0)

    @pytest.mark.parametrize(("named", "expected"), [(SUPERPOWERS_PATH, [False, True]), ("other.md", [False, False])])
    def test_progress_counts_for_its_own_plan(self, named, expected):
        progress = f"# Ledger — plan: {named}\nTask 1: fix round 2\nTask 2: complete (review clean)\n"
        assert (
            done(read(SUPERPOWERS_PATH, {SUPERPOWERS_PATH: SUPERPOWERS, ".superpowers/sdd/progress.md": progress}))
            == expected
        )

    def test_acceptance_may_come_from_the_spec(self):
        spec = {"docs/superpowers/specs/2026-03-02-csv-export-design.md": "# D\n\n## Success Criteria\n\n- Fast\n"}
        files = {**spec, SUPERPOWERS_PATH: SUPERPOWERS.replace("Success Criteria", "Notes")}
        assert read(SUPERPOWERS_PATH, files).acceptance == ["Fast"]


FORGERY = [plan_file.END, "\n", "- Review verdict: ship", "Status: completed", "```", "`", "<!--", "](x)", "<b>", "\\"]


@given(st.lists(st.sampled_from(FORGERY) | st.text(max_size=3)).map("".join), st.integers(0, 500))
def test_the_index_is_short_and_its_text_stays_text(words, many):
    plan = NativePlan(words, words, [words] * many, [words] * many, [Task(words, words)], phase_name=words, spine="gsd")
    block = plan_index.render(plan, words or "a", words)
    assert plan_file.block(plan_file.splice("", block)) == block and block.count("\n") < 40
    assert block.count("<!--") == 2


@pytest.mark.parametrize(
    ("written", "name"),
    [("CE", "compound-engineering"), ("SpecKit", "spec-kit"), ("Spec Kit", "spec-kit"), ("n/a", "none"), ("", None)],
)
def test_a_ledger_may_call_a_spine_by_an_alias(written, name):
    assert registry.canonical(session.parse(f"- Primary spine: {written}\n").spine) == name


def test_an_alias_is_no_name_in_the_registry():
    with pytest.raises(LedgergateError, match="unknown spine 'ce'"):
        registry.get("ce")


def test_only_some_spines_read_a_folder():
    assert {name for name in registry.BUILT_IN if registry.get(name).reads_folders} == {"gsd", "spec-kit", "openspec"}


def test_the_example_is_a_plan_with_one_open_task():
    plan = read(example.PATH, example.PLAN)
    assert (plan.spine, done(plan), len(plan.acceptance)) == ("superpowers", [False], 1)


def test_solutions_are_found_under_the_configured_root():
    files = dict.fromkeys(("notes/solutions/bugs/a.md", "notes/solutions/a.png", "docs/solutions/b.md"), "")
    project = Project(Files({**files, ".compound-engineering/config.yaml": "docs_root: notes\n"}))
    assert solutions.paths(project) == ["notes/solutions/bugs/a.md"]


@pytest.mark.parametrize(
    ("content", "title", "lesson"),
    [
        ("---\ntitle: Commas\n---\n# Other\n\nRows broke.\n\n## Solution\n\nQuote *all*.\n", "Commas", "Quote all."),
        ("# Commas\n\nRows broke.\n", "Commas", "Rows broke."),
        ("", "quoting", ""),
        ("# Commas\n\n## Solution\n\nTBD\n", "Commas", ""),
    ],
)
def test_a_solution_gives_a_title_and_a_lesson(content, title, lesson):
    assert solutions.read(content, "docs/solutions/quoting.md") == (title, lesson)
