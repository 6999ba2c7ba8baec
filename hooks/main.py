"""`ledgergate hook NAME`, as git and hook managers call it.

`--direct` comes from the scripts that `install` writes. It says that no manager has hidden unstaged changes,
and that git's own input is on stdin.
"""

import os
import sys

from .. import failure
from ..repo import probe
from . import handover

NAMES = ("sync", "commit", "push")
_USAGE = "usage: ledgergate hook sync | commit MESSAGE_FILE | push | receive | merge FILES | agent EVENT HARNESS\n"


def main(argv: list[str]) -> int:
    if argv[:1] == ["receive"]:
        return failure.handled(_receive)
    if argv[:1] == ["merge"] and len(argv) == 4:
        from . import merge

        return merge.run(argv[1:])
    return _git_hook(argv)


def _is_skipped(name: str) -> bool:
    """Whether `SKIP` names this hook, as a manager allows. The agent guard, CI and the server answer for it."""
    skipped = f"{os.environ.get('SKIP', '')},{os.environ.get('PREK_SKIP', '')}".replace(" ", "").split(",")
    return f"ledgergate-{name}" in skipped


def _is_lint_job(name: str, direct: bool) -> bool:
    """Whether this is `pre-commit run` by hand or in CI. Git names the index to the hooks of every commit."""
    return name == "sync" and not direct and "PRE_COMMIT" in os.environ and "GIT_INDEX_FILE" not in os.environ


def _git_hook(argv: list[str]) -> int:
    direct = "--direct" in argv[:2]
    name, *arguments = [word for position, word in enumerate(argv) if word != "--direct" or position > 1] or [""]
    if name not in NAMES or (name == "commit" and not arguments):
        sys.stderr.write(_USAGE)
        return 2
    git_dir = probe.git_dir()
    if _is_lint_job(name, direct):
        return 0
    first_run = handover.take(git_dir, name) if git_dir and not direct else None
    is_unhooked = False
    if not direct and "PRE_COMMIT" in os.environ and not (first_run and first_run[1]):
        from . import entry

        is_unhooked = entry.put_scripts_in_place(name)
    if first_run:
        return first_run[0]
    status = failure.handled(lambda: _run(name, arguments, direct, git_dir))
    if name == "push" and is_unhooked and not status:
        status = failure.handled(entry.of_untold_refs)
    if git_dir and direct and any(variable.endswith("_RUNNING_LEGACY") for variable in os.environ):
        handover.leave(git_dir, name, status)
    return status


def _pushed(direct: bool) -> list[list[str]]:
    """Return git's rows: local ref, local commit, remote ref, remote commit. A manager passes on part of one."""
    if direct or "PRE_COMMIT_REMOTE_BRANCH" not in os.environ:
        return [
            line.rsplit(" ", 3) for line in os.fsdecode(sys.stdin.buffer.read()).split("\n") if line.count(" ") >= 3
        ]
    source, ref = os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD"), os.environ["PRE_COMMIT_REMOTE_BRANCH"]
    tracking = ref.replace("refs/heads/", f"refs/remotes/{os.environ.get('PRE_COMMIT_REMOTE_NAME')}/")
    return [[source, os.environ.get("PRE_COMMIT_TO_REF") or source, ref, tracking if tracking != ref else ""]]


def _run(name: str, arguments: list[str], direct: bool, git_dir: str | None) -> int:
    pushed = _pushed(direct) if name == "push" else []
    status = 0 if _is_skipped(name) else _judge(name, arguments, direct, git_dir, pushed)
    # Only a script that git's own arguments reach can stand in the place of Git LFS's.
    return _upload(git_dir, arguments, pushed) if pushed and direct and len(arguments) == 2 and not status else status


def _upload(git_dir: str | None, remote: list[str], pushed: list[list[str]]) -> int:
    from ..repo import lfs

    if not git_dir or not lfs.is_in_use(".", git_dir):
        return 0
    from ..install import large_files

    return large_files.upload_if_left_to_us(remote, pushed)


def _judge(name: str, arguments: list[str], direct: bool, git_dir: str | None, pushed: list[list[str]]) -> int:
    rows = [row for row in pushed if row[1].strip("0")]
    pushing, replaced = [row[1] for row in rows], [row[3] for row in rows if row[3].strip("0")]
    if (name == "push" and not rows) or not probe.may_have_ledgers(git_dir, pushing, replaced):
        return 0
    from ..repo.repository import Repository

    repo = Repository(os.getcwd())
    if name != "push":
        repo.read_ahead()
    from ..sessions.workspace import Workspace

    workspace = Workspace(repo, staged=name != "push")
    if name == "sync":
        from . import sync

        return sync.run(workspace, direct)
    if name == "commit":
        from ..repo import history, message

        # Git works while Python imports the judge.
        if repo.head and workspace.base.branches:
            history.read_ahead(repo, [repo.head, *repo.merge_heads], workspace.base.commits)
        message.read_ahead(repo.git, arguments[0])
        from . import commit

        return commit.run(workspace, arguments[0], direct)
    from . import push

    remote = next(iter(arguments), os.environ.get("PRE_COMMIT_REMOTE_NAME"))
    return push.from_clone(workspace, rows, remote)


def _receive() -> int:
    from ..repo.repository import Repository
    from . import push

    return push.on_server(
        Repository(os.getcwd()), [line.split() for line in os.fsdecode(sys.stdin.buffer.read()).split("\n") if line]
    )
