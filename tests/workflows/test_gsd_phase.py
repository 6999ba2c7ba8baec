"""A phase with a parallel wave, from its plan to the push, through GSD's own commands and the real pre-commit."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from samples import CHECKS, GSD, GSD_PHASE, POLICY, REVIEWERS
from sandbox import COMMIT, UNHOOKED

TRACKING = ".planning/ROADMAP.md .planning/STATE.md"
PLANS = ("02-01", "02-02", "02-03")


def gsd(folder, arguments):
    return folder.run(f"gsd-tools query {arguments}").json


def commit(folder, subject, paths):
    answer = gsd(folder, f"commit '{subject}' --files {paths}")
    assert answer["committed"], answer


def plan(name):
    front = f"---\nphase: 02-export\nplan: '{name[3:]}'\nwave: 1\nfiles_modified: [part{name}.py]\n---\n"
    return f"{front}\n<objective>\nBuild part {name}\n</objective>\n"


def carry_out(tree, name):
    tree.write(f"part{name}.py", "new\n")
    assert not tree.run(f"git add part{name}.py && git commit -qm 'feat({name}): build it'").warnings
    tree.write(f"{GSD_PHASE}/{name}-SUMMARY.md", "---\nstatus: complete\n---\n\n# Built\n")
    commit(tree, f"docs({name}): complete the plan", f"{GSD_PHASE}/{name}-SUMMARY.md")


def run_wave(repo):
    manifest, base = repo.root.parent / "wave.json", repo.out("git rev-parse HEAD")
    manifest.write_text(json.dumps({"orchestrator_root": str(repo.root), "worktrees": []}))
    trees = [repo.at(f".claude/worktrees/agent-{name}") for name in PLANS]
    for tree in trees:
        where = f"--path {tree.root} --branch worktree-{tree.root.name} --base {base} --root {repo.root}"
        gsd(repo, f"worktree.create --manifest {manifest} --agent-id {tree.root.name} {where}")
    with ThreadPoolExecutor(len(trees)) as pool:
        list(pool.map(carry_out, trees, PLANS))
    merged = gsd(repo, f"worktree.cleanup-wave --manifest {manifest}")
    assert [entry["status"] for entry in merged["result"]["entries"]] == ["merged_removed"] * len(PLANS), merged


@pytest.mark.parametrize("start", ["before the plan", "after the plan"])
def test_a_phase_runs_from_plan_to_push(managed, tools, start):
    repo = managed
    repo.env |= {"PATH": f"{tools}:{repo.env['PATH']}", "GIT_CONFIG_GLOBAL": f"{repo.env['HOME']}/.gitconfig"}
    project = {name: text for name, text in GSD.items() if "/phases/" not in name}
    repo.write_all({**project, **POLICY, ".ledgergate.yaml": f"{CHECKS}{REVIEWERS}checkpoints: build\n"})
    repo.run(f"git add -A && {UNHOOKED} commit -qm Project && {UNHOOKED} push -q")
    repo.run("cd ../remote.git && ledgergate install --server")

    folder = repo.start("Downloads") if start == "before the plan" else None
    repo.write_all({f"{GSD_PHASE}/{name}-PLAN.md": plan(name) for name in PLANS})
    gsd(repo, "state.planned-phase --phase 2 --name Export --plans 3")
    commit(repo, "docs(02): create phase plan", f"{GSD_PHASE}/*-PLAN.md {TRACKING}")
    folder = folder or repo.start("Downloads")
    assert "0 of 3 tasks done" in repo.read(f"{folder}/plan.md")

    gsd(repo, "state.begin-phase --phase 2 --name Export --plans 3")
    run_wave(repo)
    gsd(repo, "roadmap.update-plan-progress 2")
    commit(repo, "docs(phase-2): update tracking after wave 1", TRACKING)
    assert "**Progress:** 3 of 3 tasks done" in repo.out(f"git show HEAD:{folder}/plan.md")
    [theirs] = gsd(repo, "progress")["phases"]
    assert (theirs["plans"], theirs["summaries"]) == (3, 3)

    repo.write(f"{GSD_PHASE}/02-VERIFICATION.md", "---\nphase: 02-export\nstatus: passed\n---\n\n# Verification\n")
    assert gsd(repo, "phase.complete 2")["completed_phase"] == "2"
    commit(repo, "docs(phase-2): complete phase execution", f"{TRACKING} {GSD_PHASE}/02-VERIFICATION.md")
    assert not repo.run(f"ledgergate finish --lesson 'Quote every field' && {COMMIT}").warnings
    assert repo.requests()[-1]["files"] == [f"part{name}.py" for name in PLANS]
    assert "Phase 2: Export" in repo.read(f"{folder}/plan.md") and not repo.lands().warnings
