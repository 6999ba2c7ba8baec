"""The repositories that are measured."""

import itertools
import json
import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from timing import Failed, Job

PLAN = "docs/superpowers/plans/export.md"
MESSAGE = "feat: export orders as CSV\n\nShop owners asked for a file that a spreadsheet opens.\n"
FINISH = "ledgergate verify -- true && ledgergate review ship && ledgergate close --lesson 'Quote every field'"
_ANSWER = json.dumps({"verdict": "ship", "findings": []})
# Each command takes no time, so that what is measured is our own share.
POLICY = json.dumps(
    {"formatters": ["true"], "checks": {"tests": "true"}, "reviewers": [{"command": f"echo '{_ANSWER}'"}]}
)
FINISH_UNDER_POLICY = ["ledgergate", "finish", "--lesson", "Quote every field"]
_TASK = """
### Task {0}: Export part {0}

**Files:** modify `src/part_{0}.py`, and test it in `tests/test_part_{0}.py`.

- [ ] **Step 1: Write the failing test**

```python
def test_part_{0}():
    rows = export(orders({0}))
    assert rows[0] == ["id", "total", "customer"]
```

- [ ] **Step 2: Make it pass**, quoting every field and keeping the order of the columns as it is.
"""


def sh(folder: Path, script: str, stdin: str = "") -> str:
    done = subprocess.run(["sh", "-ec", script], cwd=folder, input=stdin, capture_output=True, text=True)
    if done.returncode:
        raise Failed(f"`{script}` failed in {folder}:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _plan(size: int) -> str:
    tasks = "".join(_TASK.format(number + 1) for number in range(size // len(_TASK)))
    return f"# Export Implementation Plan\n\n**Goal:** Orders download as CSV.\n{tasks}"


def _config(entry: str | None, theirs: tuple[str, ...]) -> str:
    """`entry` runs at both stages of a commit. At each stage in `theirs`, so does an idle hook of the user's."""
    rows = [(f"theirs-{stage}", "true", stage) for stage in theirs]
    if entry:
        rows += [
            (f"ledgergate-{name}", entry.format(name), stage)
            for name, stage in (("sync", "pre-commit"), ("commit", "commit-msg"))
        ]
    hooks = "".join(
        f"  - {{id: {name}, name: {name}, entry: '{command}', language: system, stages: [{stage}],"
        f" always_run: true, pass_filenames: {stage == 'commit-msg'}}}\n"
        for name, command, stage in rows
    )
    return f"repos:\n- repo: local\n  hooks:\n{hooks}" if rows else ""


def published(root: Path, name: str, files: int = 50, sessions: int = 0, config: str = "") -> Path:
    """On a branch of a clone whose main, with its files and closed sessions, is on the remote."""
    repo = root / name
    for number in range(files):
        _write(repo / f"src/{number // 100}/{number}.py", f"value = {number % 1000}\n")
    if config:
        _write(repo / ".ledgergate.yaml", config)
    sh(repo, "git init -q")
    if sessions:
        sh(repo, f"git add -A && git commit -qm Begin && ledgergate start Past && {FINISH}")
        first = next((repo / ".agent-work/sessions").iterdir())
        for number in range(1, sessions):
            copy = shutil.copytree(first, first.with_name(f"2025-01-01-past-{number}"))
            _write(copy / "session.md", (first / "session.md").read_text() + f"\nNote {number}.\n")
    sh(repo, f"git init -q --bare ../{name}.git && git remote add origin ../{name}.git")
    sh(repo, "git add -A && git commit -qm Main && git push -q origin main && git switch -qc feature")
    return repo


def _open_session(repo: Path, plan_bytes: int = 10_000) -> None:
    _write(repo / PLAN, _plan(plan_bytes))
    sh(repo, f"ledgergate start Export --plan {PLAN} && git add -A && git commit -qnm Plan")


def changed(repo: Path) -> Path:
    """An open session, with three changed files and a ticked plan."""
    _open_session(repo)
    for number in range(3):
        _write(repo / f"src/0/{number}.py", "value = None\n")
    _write(repo / PLAN, (repo / PLAN).read_text().replace("[ ]", "[x]"))
    return repo


def cleared(repo: Path, finish: str = FINISH) -> Path:
    """Staged: those changes, and a ledger that is verified, reviewed and closed."""
    sh(changed(repo), f"{finish} && git add -A && git tag ready")
    return repo


def finishing(repo: Path) -> dict[str, Job]:
    """`finish` and `status`, each on the changes of an open session."""

    def reopen() -> None:
        sh(repo, "git restore --source=HEAD --staged --worktree .agent-work")

    changed(repo)
    commands = {"finish": FINISH_UNDER_POLICY, "status": ["ledgergate", "status"]}
    return {name: Job(repo, command, prepare=reopen) for name, command in commands.items()}


def finishing_anew(repo: Path) -> Job:
    """`finish` of three changed files, with no session yet."""

    def begin() -> None:
        sh(repo, "git reset -q --hard && git clean -qfd && rm -f .git/ledgergate/state.json")
        for number in range(3):
            _write(repo / f"src/0/{number}.py", "value = None\n")

    return Job(repo, FINISH_UNDER_POLICY, prepare=begin)


def hook(repo: Path, name: str, cold: bool = False) -> Job:
    def prepare() -> None:
        _write(repo / ".git/message", MESSAGE)
        if cold:
            shutil.rmtree(repo / ".git/ledgergate/cache", ignore_errors=True)

    head = sh(repo, "git rev-parse HEAD")
    pushed = f"refs/heads/feature {head} refs/heads/main {sh(repo, 'git rev-parse main')}\n"
    return Job(repo, ["ledgergate", "hook", name, "--direct", ".git/message"], pushed * (name == "push"), prepare)


def commit(repo: Path, kind: str, theirs: tuple[str, ...] = ()) -> Job:
    """The same `git commit` under pre-commit. `kind` is `ours` (after `install`), `entries` (alone) or `idle`."""
    entry = {"idle": "true", "entries": "ledgergate hook {}", "ours": None}[kind]
    config, folder = repo / ".pre-commit-config.yaml", Path(tempfile.mkdtemp(prefix="hooks-", dir=repo / ".git"))
    _write(repo / ".git/info/exclude", f"{config.name}\n")
    _write(config, _config(entry, theirs))
    sh(repo, "pre-commit install -t pre-commit -t commit-msg" if entry else "ledgergate install")
    for stage in () if entry else theirs:
        sh(repo, f"pre-commit install -t {stage}")
    sh(repo, "git update-ref HEAD ready && git commit -qm Export")  # An entry's first run puts our scripts in place.
    (repo / ".git/hooks").replace(folder)
    installed = config.read_text()

    def prepare() -> None:
        _write(config, installed)
        sh(repo, "git update-ref HEAD ready")

    return Job(repo, ["git", "-c", f"core.hooksPath={folder}", "commit", "-qm", MESSAGE], prepare=prepare)


def with_commits(repo: Path, count: int) -> Path:
    """`count` commits of one session: checkpoints over 50 files, and the commit that completes it."""
    _open_session(repo)
    session = next((repo / ".agent-work/sessions").iterdir()).name
    stream = ["reset refs/heads/feature\nfrom refs/heads/feature^0\n"]
    for number in range(count - 2):
        stream.append(
            f"commit refs/heads/feature\ncommitter bench <bench@example.com> now\n"
            f"data <<END\nwip: step {number}\n\nSession-Ledger: {session}\nEND\n"
            f"M 100644 inline src/0/{number % 50}.py\ndata <<END\nstep = {number}\nEND\n"
        )
    sh(repo, "git fast-import --quiet --date-format=now && git reset -q --hard", "".join(stream))
    sh(repo, f"{FINISH} && git commit -qm Export")
    return repo


def ticking(repo: Path, plan_bytes: int) -> Job:
    """The sync hook, on a plan that has changed since the last run, so that no cache has it."""
    _open_session(repo, plan_bytes)
    counter = itertools.count(1)

    def tick() -> None:
        _write(repo / PLAN, _plan(plan_bytes).replace("[ ]", "[x]", next(counter)))
        sh(repo, "git add -A")

    return hook(repo, "sync")._replace(prepare=tick)


def long_lines(repo: Path, size: int) -> Job:
    """`plan`, with no cache, on a GSD phase whose lines repeat what a pattern could stumble over."""
    pieces = (" ", "1-", "*", "<objective>", "<details>", "Phase 1.", "[", "result", "-PLAN")
    lines = (piece * (size // len(piece)) for piece in pieces)
    text = "".join(f"### Phase 2: {line}\n\n- **Phase 2{line}\n\nPhase: {line}\n\n" for line in lines)
    phase = (f"phases/02-export/02-{name}" for name in ("01-PLAN", "01-SUMMARY", "UAT", "REVIEW"))
    for name in ("STATE", "ROADMAP", *phase):
        _write(repo / f".planning/{name}.md", text)
    forget = partial(shutil.rmtree, repo / ".git/ledgergate/cache", ignore_errors=True)
    return Job(repo, ["ledgergate", "plan", ".planning/phases/02-export"], prepare=forget)


def searching(repo: Path) -> dict[str, Job]:
    """The sync hook in a session that has no plan yet: with none to find, and with one that has just been staged."""
    sh(repo, "ledgergate start Downloads && git commit -qm Start")

    def stage(plan: str) -> None:
        sh(repo, "git restore --source=HEAD --staged --worktree .agent-work")
        sh(repo, f"git rm -qf --ignore-unmatch services/api/{PLAN}")
        _write(repo / "src/0/0.py", "value = None\n")
        if plan:
            _write(repo / "services/api" / PLAN, plan)
        sh(repo, f"git add src/0/0.py {'services' if plan else ''}")

    plans = {"no plan to find": "", "a plan to adopt": _plan(10_000)}
    return {name: hook(repo, "sync")._replace(prepare=partial(stage, plan)) for name, plan in plans.items()}


def changed_binary(root: Path, megabytes: int) -> Job:
    """`git hash-object -w` of a tracked file, in an open session. Before each run it gets bytes that git lacks."""
    repo = root / "binary"

    def fill() -> None:
        with (repo / "data.bin").open("wb") as file:
            file.writelines(os.urandom(1_000_000) for _ in range(megabytes))

    def renew() -> None:
        sh(repo, "git prune --expire=now")
        fill()

    repo.mkdir()
    fill()
    sh(published(root, repo.name), "ledgergate start Export")
    return Job(repo, ["git", "hash-object", "-w", "data.bin"], prepare=renew)


def all_changed(root: Path, count: int) -> tuple[Path, Path]:
    """A clone with the hooks, whose open session has changed each of `count` files; and that session's pins."""
    repo = published(root, "many-files", files=count)
    sh(repo, 'git config core.hooksPath "$PWD/.git/hooks" && ledgergate install && ledgergate start Export')
    for number in range(count):
        _write(repo / f"src/{number // 100}/{number}.py", f"exported = {number}\n")
    return repo, next((repo / ".agent-work/sessions").iterdir()) / "pins.json"


def check_and_commit(repo: Path) -> None:
    for gate in "abcd":
        sh(repo, f"ledgergate verify --gate {gate} -- true")
    sh(repo, "ledgergate close --lesson 'Quote every field' && git add -A && git commit -qm Export")
    if "Session-Ledger:" not in sh(repo, "git log -1 --format=%B"):
        raise Failed(f"the commit hook did not add its trailer in {repo}")
