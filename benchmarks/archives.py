"""Clones with thousands of closed sessions, and with hundreds of branches, built with `git fast-import`."""

import json
import os
import random
import shutil
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from histories import SESSIONS, commit, completed_ledger, pins
from scenes import changed, published, sh
from timing import Failed, Job

_VERBS = ("export", "import", "retry", "cache", "index", "merge", "filter", "archive", "validate", "schedule")
_THINGS = ("orders", "invoices", "users", "threads", "images", "reports", "tokens", "carts", "refunds", "labels")
_PER_COMMIT = 100


def _words(chance: random.Random, count: int) -> str:
    """Some of 5,000 words, a few of them common and most of them rare, as in prose."""
    return " ".join(f"term{int(5000 ** chance.random())}" for _ in range(count))


def _sessions(root: Path, name: str, count: int, start: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The id and the files of each closed session. No two have the same `session.md`, plan, pins or lessons."""
    template, chance = completed_ledger(root, f"{name}-ledger"), random.Random(0)
    for number in range(count):
        title = f"{chance.choice(_VERBS)} {chance.choice(_THINGS)} {number}"
        session = f"{date(2020, 1, 1) + timedelta(days=number // 10)}-{title.replace(' ', '-')}"
        ledger = {file: text.replace("Export", title) for file, text in template.items()}
        ledger["session.md"] += f"\nNote: {_words(chance, 8)}.\n"
        ledger["lessons.md"] = template["lessons.md"].replace("Quote every field", f"To {title}, {_words(chance, 30)}")
        path, new = f"src/0/{number % 50}.py", f"exported = {number}\n"
        ledger["pins.json"] = pins(start, number, path, f"value = {number % 50}\n", new)
        yield session, {f"{SESSIONS}/{session}/{file}": text for file, text in ledger.items()}


def with_closed_sessions(root: Path, name: str, count: int, ignored: bool = False, config: str = "") -> Path:
    """On a branch of a clone whose main has that many closed sessions, and is on the remote."""
    repo = published(root, name, config=config)
    base, now = sh(repo, "git rev-parse main"), int(time.time())
    sessions, stream = list(_sessions(root, name, count, base)), []
    for mark, first in enumerate(range(0, count, _PER_COMMIT), 1):
        part = sessions[first : first + _PER_COMMIT]
        message = "Land some work\n\n" + "".join(f"Session-Ledger: {session}\n" for session, _ in part)
        files = {path: text for _, ledger in part for path, text in ledger.items()}
        stream.append(commit("refs/heads/main", mark, now, message, [] if first else [base], {} if ignored else files))
        for path, text in files.items() if ignored else ():
            (repo / path).parent.mkdir(parents=True, exist_ok=True)
            (repo / path).write_text(text)
            os.utime(repo / path, (now - 60, now - 60))
    (repo / ".git/info/exclude").write_text(f"{SESSIONS}\n" * ignored)
    sh(repo, "git fast-import --quiet && git update-ref refs/remotes/origin/main main", "".join(stream))
    sh(repo, "git repack -qadf && git merge -q --ff-only main")
    time.sleep(1.1)  # Git reads each file again that is no older than its index.
    sh(repo, "git status --short")
    return repo


def closed_sessions(root: Path, count: int) -> Iterator[tuple[str, Path]]:
    """A clone in each state that is measured, with words for it. Each is good until the next is asked for."""
    repo = with_closed_sessions(root, f"closed-{count}", count)
    yield "none open", repo
    yield "one open", changed(repo)
    sh(repo, "git remote remove origin")
    yield "one open, no remote", repo
    shutil.rmtree(repo)
    repo = with_closed_sessions(root, f"ignored-{count}", count, ignored=True)
    yield "one open, all ignored", changed(repo)
    shutil.rmtree(repo)


def asking(repo: Path, cold: bool = False) -> Job:
    """`lessons --for` a file that one session in fifty has changed."""

    def prepare() -> None:
        (repo / ".git/ledgergate/seen.jsonl").unlink(missing_ok=True)
        if cold:
            shutil.rmtree(repo / ".git/ledgergate/cache", ignore_errors=True)

    job = Job(repo, ["ledgergate", "lessons", "--for", "src/0/7.py"], prepare=prepare)
    if "term" not in sh(repo, " ".join(job.command)):
        raise Failed(f"no lesson was found in {repo}")
    return job


def first_edit(repo: Path, cold: bool = False) -> Job:
    """The agent's hook, which has not seen an edit of that file before."""
    event = {"cwd": str(repo), "model": "m-1", "tool_name": "Edit", "tool_input": {"file_path": "src/0/7.py"}}
    job = asking(repo, cold)._replace(
        command=["ledgergate", "hook", "agent", "guard", "claude"], stdin=json.dumps(event)
    )
    job.prepare()
    if "term" not in sh(repo, " ".join(job.command), job.stdin):
        raise Failed(f"the hook gave no lesson in {repo}")
    return job


def stacked(root: Path, count: int) -> Job:
    """`list --all` with that many completed sessions on one fetched branch, each a commit that adds a file."""
    repo = published(root, f"stacked-{count}")
    base, now, stream = sh(repo, "git rev-parse main"), int(time.time()), []
    for number, (session, files) in enumerate(_sessions(root, repo.name, count, base)):
        files = {path: text for path, text in files.items() if not path.endswith("pins.json")}
        files[f"part_{number}.py"] = f"exported = {number}\n"
        message = f"Part {number}\n\nSession-Ledger: {session}\n"
        stream.append(commit("refs/remotes/origin/develop", number + 1, now, message, [] if number else [base], files))
    sh(repo, "git fast-import --quiet", "".join(stream))
    return Job(repo, ["ledgergate", "list", "--all"])


def branches(root: Path, count: int) -> Job:
    """`list --all` with that many fetched branches. Each has a session of its own, and every other is completed."""
    repo = published(root, f"branches-{count}")
    base, now, stream = sh(repo, "git rev-parse main"), int(time.time()), []
    stream.append(commit("refs/remotes/origin/main", count + 1, now, "Go on\n", [base], {"NEWS": "More.\n"}))
    for number, (session, files) in enumerate(_sessions(root, repo.name, count, base)):
        if number % 2:
            fields = f"{SESSIONS}/{session}/session.md"
            files = {fields: files[fields].replace("completed", "active").replace(": ship", ": pending")}
        files[f"src/0/{number % 50}.py"] = f"exported = {number}\n"
        message = f"Part {number}\n\nSession-Ledger: {session}\n"
        stream.append(commit(f"refs/remotes/origin/part-{number}", number + 1, now, message, [base], files))
    sh(repo, "git fast-import --quiet", "".join(stream))
    return Job(repo, ["ledgergate", "list", "--all"])
