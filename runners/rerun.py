"""`check --range --run`: the base's checks and the proof, done again at the tip. Nothing is recorded."""

import contextlib
import os
from collections.abc import Iterator, Mapping

from ..judge.doors.push import JudgedRef
from ..ledger.proof import Proof
from ..repo import edits
from ..repo.commits import parents_outside
from ..repo.errors import LedgergateError
from ..rules import checks as rules
from ..rules import rerun
from ..rules.rule import Finding
from . import checks, execution, process
from .proof import measure, scratch
from .watcher import Watcher


def findings(ref: JudgedRef, watcher: Watcher) -> list[Finding]:
    """Run each check that the range makes due, and return what that shows beyond the ledgers' own records."""
    repo, paths, config = ref.origin.repo, ref.origin.paths, ref.origin.config
    if repo.bare:
        raise LedgergateError("--run needs a working tree", fix="run it in a clone")
    commits = ref.verdict.proposal.commits
    tip, start = commits[-1].oid, next(iter(repo.independent(parents_outside(commits))), None)
    changes = paths.work(repo.diff(start, tip))
    work, sessions = [change.path for change in changes], [one for one in ref.verdict.facts.sessions if one.work]
    copier, failures, proofs = scratch.Copier(repo, paths, tip, changes), dict[str, str](), dict[str, Proof]()
    is_fix = any(facts.ledger.session.is_fix for facts in sessions)
    waiving = next((facts.ledger for facts in sessions if facts.waives(rules.CHECK_REQUIRED.name)), None)
    for name, check in config.checks.items():
        scripts, suite = rules.commands(check, work, waiving, config), rules.suite_of(check, work, waiving, config)
        if not (scripts and check.among(work)):
            continue
        with _place_of(copier, tip, watcher) as (root, environment):
            command = execution.Command(process.in_shell(scripts[0]), root, scripts[0], check.timeout)
            watcher.begin(name, command.shown)
            ran = execution.once(command, suite, watcher, environment)
        watcher.end(ran.passed, f"{name} {'passed' if ran.passed else 'failed'} ({ran.summary})")
        if not ran.passed:
            failures[name] = ran.doubt or f"it exits {ran.status}"
        elif suite:
            proofs[name] = measure.proof(scratch.ScratchLab(copier, name, command, suite, watcher), ran.results, is_fix)
            checks.tell_of_proof(name, proofs[name], watcher)
    return rerun.findings(config, sessions, work, failures, proofs)


@contextlib.contextmanager
def _place_of(copier: scratch.Copier, tip: str, watcher: Watcher) -> Iterator[tuple[str, Mapping[str, str]]]:
    """Yield a folder that has the tip's work, and the environment for it: the working tree, or else a scratch copy."""
    repo, paths = copier.repo, copier.paths
    if repo.head == tip and not any(map(paths.is_work, edits.outside(repo, paths.folder).paths)):
        yield repo.root, os.environ
        return
    watcher.note("the working tree is not the tip, so the check runs on a scratch copy of that")
    with process.signals_as_exits(), scratch.folder() as folder:
        yield copier.make(folder, copier.files)
