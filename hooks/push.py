"""The push gate at its two doors: pre-push in a clone, and pre-receive on a server."""

import os

from ledgergate.judge import ranges
from ledgergate.repo import config as configs
from ledgergate.repo import upstream
from ledgergate.repo.config import Config
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import Layered
from ledgergate.report import findings as report
from ledgergate.rules import catalog, review
from ledgergate.rules.rule import ERROR, Finding, has_errors
from ledgergate.sessions.workspace import Workspace

_NOT_BRANCHES = ("refs/notes/", "refs/replace/")


def _tell(here: Workspace | None, ref: str, findings: list[Finding], update: ranges.Update, config: Config) -> bool:
    errors = [finding for finding in findings if finding.severity == ERROR]
    names = list(dict.fromkeys(finding.session for finding in errors if finding.session))
    title = f"push to {ref.removeprefix('refs/heads/')} refused" + (f" for session {', '.join(names)}" if names else "")
    advice = []
    if errors:
        last = errors[-1]
        findings = [
            f._replace(fix=(*f.fix, 'git commit --allow-empty -m "Update the session ledger"'))
            if f is last and here and _is_committed(here, names)
            else f
            for f in findings
        ]
        advice.append("A push is judged by its commits: what is only in the working tree does not count.")
        unfinished = {
            review.REVIEW_PENDING.name,
            review.REVIEW_BLOCKED.name,
            review.REVIEW_STALE.name,
            "lessons-pending",
            "session-open",
        }
        if config.checkpoints != "never" and any(finding.rule in unfinished for finding in errors):
            where = (
                "push to another branch, with a checkpoint on top" if update.protected else "put a checkpoint on top"
            )
            advice.append(f'To share unfinished work, {where}: git commit --allow-empty -m "wip: not finished"')
    report.show(here, title if errors else None, findings, advice)
    return has_errors(findings)


def _is_committed(here: Workspace, names: list[str]) -> bool:
    return not names or any(home and home.tracked for home in map(here.home, names))


def from_clone(here: Workspace, rows: list[list[str]]) -> int:
    repo, refused = here.repo, False
    for _, source, ref, remote_commit in rows:
        tip = repo.commit(source)
        if not tip or ref.startswith(_NOT_BRANCHES):
            continue
        # The config that is pushed counts, or an untracked one.
        config = configs.load(Layered(repo.tree(tip), repo.working), catalog.RULES)
        here.config = config
        known = here.upstream
        tracking = ref.replace("refs/heads/", f"refs/remotes/{os.environ.get('PRE_COMMIT_REMOTE_NAME')}/")
        old = repo.commit(remote_commit) if remote_commit else repo.commit(tracking) if tracking != ref else None
        protected = upstream.is_protected(ref, config.protected, known.defaults)
        # A single-branch clone has no default branch to stop at.
        trusted = known.landing if known.has_remote and not protected else known.tips
        update = ranges.Update(tip, old, protected, trusted)
        refused |= _tell(here, ref, ranges.judge(repo, config, update, here), update, config)
    return int(refused)


def on_server(repo: Repository, rows: list[list[str]]) -> int:
    from ledgergate.install import journal

    refused = False
    default = upstream.server_default(repo)
    base = repo.commit(default) if default else None
    record = journal.record_path(repo)
    # A first push brings a whole past. After it, a push can't date the installation by adding a hook config.
    installed = int(os.stat(record).st_mtime) if base and os.path.exists(record) else float("inf")
    for old, new, ref in rows:
        tip = repo.commit(new) if new.strip("0") else None
        if not tip or ref.startswith(_NOT_BRANCHES):
            continue
        config = ranges.base_config(repo, base, tip)
        known = upstream.of_server(repo, config.protected)
        protected = upstream.is_protected(ref, config.protected, known.defaults)
        update = ranges.Update(tip, repo.commit(old) if old.strip("0") else None, protected, known.tips, installed)
        refused |= _tell(None, ref, ranges.judge(repo, config, update), update, config)
    return int(refused)
