"""Pushes of many tags and of many merged sessions, built with `git fast-import`."""

import hashlib
import json
import shutil
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

from scenes import FINISH, published, sh
from timing import Failed, Job

SESSIONS = ".agent-work/sessions"
_ABSENT = "0" * 40


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def commit(ref: str, mark: int, when: int, message: str, parents: list[str], files: Mapping[str, str]) -> str:
    return (
        f"commit {ref}\nmark :{mark}\ncommitter bench <bench@example.com> {when} +0000\n{_data(message)}"
        + "".join(f"{word} {parent}\n" for word, parent in zip(("from", "merge"), parents, strict=False))
        + "".join(f"M 100644 inline {path}\n{_data(text)}" for path, text in files.items())
    )


def _push_hook(repo: Path, lines: str) -> Job:
    return Job(repo, ["ledgergate", "hook", "push", "--direct", "origin", f"../{repo.name}.git"], lines)


def _tagged(root: Path, name: str, count: int) -> tuple[Path, list[list[str]]]:
    """A clone and its tags, each as ref and object. Each is of its own landed commit, and every other is annotated."""
    repo = published(root, name, sessions=1)
    parent, now, stream = sh(repo, "git rev-parse main"), int(time.time()), []
    for mark in range(1, count + 1):
        files = {f"src/0/{mark % 50}.py": f"release = {mark}\n"}
        stream.append(commit("refs/heads/main", mark, now + mark, f"Release {mark}\n", [parent], files))
        parent = f":{mark}"
        if mark % 2:
            stream.append(f"reset refs/tags/v{mark}\nfrom {parent}\n")
        else:
            tagger = f"tagger bench <bench@example.com> {now + mark} +0000"
            stream.append(f"tag v{mark}\nfrom {parent}\n{tagger}\n{_data(f'Version {mark}')}")
    sh(repo, "git fast-import --quiet && git switch -q main && git push -q origin main", "".join(stream))
    listed = sh(repo, "git for-each-ref --format='%(refname) %(objectname)' refs/tags")
    return repo, [line.split() for line in listed.splitlines()]


def pushed_tags(root: Path, count: int) -> Job:
    repo, tags = _tagged(root, f"tags-{count}", count)
    return _push_hook(repo, "".join(f"{ref} {oid} {ref} {_ABSENT}\n" for ref, oid in tags))


def received_tags(root: Path, count: int) -> Job:
    """The server has the tags' objects and not yet their refs, as when git runs pre-receive."""
    repo, tags = _tagged(root, f"server-tags-{count}", count)
    server = root / f"{repo.name}.git"
    sh(repo, f"echo ^main | git pack-objects -q --revs --all ../{server.name}/objects/pack/pack")
    sh(server, "ledgergate install --server")
    return Job(server, ["ledgergate", "hook", "receive"], "".join(f"{_ABSENT} {oid} {ref}\n" for ref, oid in tags))


def _blob_id(text: str) -> str:
    return hashlib.sha1(f"blob {len(text.encode())}\0{text}".encode()).hexdigest()


def pins(start: str, when: int, path: str, old: str, new: str) -> str:
    """In format 1: a review and a test run that saw the one line of `path` change."""
    pin = {
        "path": path,
        "mode": "100644",
        "blob": _blob_id(new),
        "digest": hashlib.sha256(f"-{old}+{new}".removesuffix("\n").encode()).hexdigest(),
        "base_mode": "100644",
        "base_blob": _blob_id(old),
    }
    run = {"command": "true", "folder": "", "exit": 0, "files": [pin]}
    return json.dumps({"format": 1, "start": {"commit": start, "time": when}, "review": [pin], "runs": {"tests": run}})


def completed_ledger(root: Path, name: str) -> dict[str, str]:
    """The files that the commands write for a session."""
    repo = published(root, name)
    sh(repo, f"ledgergate start Export && echo 'value = None' > src/0/0.py && {FINISH}")
    folder = next((repo / SESSIONS).iterdir())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def merged_sessions(root: Path, count: int) -> Job:
    """One push to main of `count` sessions. Each is a commit that forks from the merge of the one before it."""
    repo = published(root, f"merges-{count}", files=count)
    template = completed_ledger(root, f"ledger-{count}")
    base = tip = sh(repo, "git rev-parse main")
    now, parent = int(time.time()), base
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=repo, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as importer:
        assert importer.stdin and importer.stdout
        for number in range(count):
            session, side, merge = f"2025-01-01-export-{number}", 2 * number + 1, 2 * number + 2
            path, new = f"src/{number // 100}/{number}.py", f"exported = {number}\n"
            ledger = {name: f"{text}\nNote {number}.\n" for name, text in template.items()}
            ledger["pins.json"] = pins(tip, now + side, path, (repo / path).read_text(), new)
            files = {path: new, **{f"{SESSIONS}/{session}/{name}": text for name, text in ledger.items()}}
            message = f"Export part {number}\n\nSession-Ledger: {session}\n"
            importer.stdin.write(
                commit("refs/heads/side", side, now + side, message, [parent], files)
                + commit("refs/heads/main", merge, now + merge, f"Merge {session}\n", [parent, f":{side}"], files)
                + f"\nget-mark :{merge}\n"  # The next session's pins name the commit that it starts from.
            )
            importer.stdin.flush()
            parent, tip = f":{merge}", importer.stdout.readline().strip()
            if not tip:
                break
    if importer.returncode:
        raise Failed(f"{command} exited {importer.returncode} in {repo}")
    sh(repo, "git switch -q main && git branch -qd side")

    def forget() -> None:
        shutil.rmtree(repo / ".git/ledgergate/cache", ignore_errors=True)

    return _push_hook(repo, f"refs/heads/main {tip} refs/heads/main {base}\n")._replace(prepare=forget)
