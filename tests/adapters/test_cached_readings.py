"""A reading from the cache is the one that the files would give now."""

import pytest

from ledgergate import Project
from ledgergate.adapters import registry
from ledgergate.repo import cache
from samples import GSD, GSD_PHASE, SPINES, SUPERPOWERS, SUPERPOWERS_PATH, Files

SPEC = "docs/superpowers/specs/2026-03-02-csv-export-design.md"
ARCHIVED = ".planning/milestones/v1-phases/02-export"
OTHERS = [
    ("gsd", GSD_PHASE, {**GSD, f"{GSD_PHASE}/02-VERIFICATION.md": "---\nstatus: gaps_found\n---\n"}),
    ("gsd", ARCHIVED, {f"{ARCHIVED}/PLAN.md": "", ".planning/milestones/v1-ROADMAP.md": GSD[".planning/ROADMAP.md"]}),
    ("superpowers", SUPERPOWERS_PATH, {SUPERPOWERS_PATH: SUPERPOWERS, SPEC: "## Risks\n\n- Slow\n"}),
    (
        "superpowers",
        SUPERPOWERS_PATH,
        {SUPERPOWERS_PATH: SUPERPOWERS, ".superpowers/sdd/progress.md": "Task 1: complete"},
    ),
    ("none", "design.md", {"design.md": "- [x] Rows\n"}),
]


@pytest.mark.parametrize(
    ("spine", "path", "files"),
    [*((name, one.path, {**one.files, **one.first}) for name, one in SPINES.items()), *OTHERS],
)
def test_a_change_to_any_file_shows_at_once(tmp_path, spine, path, files):
    states = [files, *({**files, name: "Other words.\n"} for name in files), files]

    def readings():
        return [registry.get(spine).read(Project(Files(state)), path) for state in states]

    uncached = readings()
    cache.use_folder(str(tmp_path))
    try:
        assert readings() == uncached
    finally:
        cache.use_folder(None)
