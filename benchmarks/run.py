"""Measure the hooks beside their peers, and print a table, for docs/performance.md. Run it with `tox -e bench`."""

import argparse
import json
import os
import platform
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator
from importlib.metadata import version
from operator import sub
from pathlib import Path
from statistics import median

import archives
import histories
import proofs
import scenes
from timing import Failed, Job, git_processes, interleaved, medians, once, own_peak_megabytes, peak_megabytes

_BOTH_STAGES = ("pre-commit", "commit-msg")


class Table:
    def __init__(self, root: Path, rounds: int):
        self.root, self.rounds = root, rounds
        self.hooks: dict[str, Job] = {}  # whose memory is measured

    def commit_msg(self) -> Iterator[str]:
        repo = scenes.cleared(scenes.published(self.root, "message"))
        jobs = {"cold": scenes.hook(repo, "commit", cold=True), "warm": scenes.hook(repo, "commit")}
        self.hooks["commit-msg"] = jobs["cold"]
        jobs["gitlint"] = jobs["warm"]._replace(command=["gitlint", "--msg-filename", ".git/message"])
        took = medians(jobs, self.rounds)
        yield row("commit-msg hook, cleared and pinned", "`gitlint`", took["warm"], took["gitlint"], 0.55)
        yield row("the same, cache deleted", "`gitlint`", took["cold"], took["gitlint"], 1.25)

    def finishes(self, few: int = 3, many: int = 2000) -> Iterator[str]:
        repos = (archives.with_closed_sessions(self.root, f"landed-{n}", n, config=scenes.POLICY) for n in (few, many))
        jobs = dict(zip(("few", "many"), map(scenes.finishing_anew, repos), strict=True))
        took = medians(jobs, self.rounds)
        yield row(f"`finish`, {many:,} landed sessions", f"{few} landed sessions", took["many"], took["few"], 1.5)
        count = max(map(git_processes, jobs.values()))
        yield f"| git processes in one `finish` | | {count} | | | 40 | {'met' if count <= 40 else 'MISSED'} |"

    def lessons(self, few: int = 20, many: int = 2000) -> Iterator[str]:
        counts = (few, many // 10, many)
        repos = [archives.with_closed_sessions(self.root, f"taught-{count}", count) for count in counts]
        for work, job in (("`lessons --for`", archives.asking), ("agent hook, a first edit", archives.first_edit)):
            took = medians({"few": job(repos[0]), "many": job(repos[2])}, self.rounds)
            yield row(f"{work}, {many:,} sessions", f"{few} sessions", took["many"], took["few"], 1.5)
            took = medians({"few": job(repos[1], True), "many": job(repos[2], True)}, min(self.rounds, 5))
            yield row("the same, cache deleted", f"{counts[1]} sessions", took["many"], took["few"], 10)

    def proof(self, seconds: int = 10) -> Iterator[str]:
        took = medians(proofs.slow(self.root, seconds), min(self.rounds, 3))
        for name, work, target in (
            ("proved", "a new test fails first", 3.3),
            ("unproved", "a new test does not", 3.3),
            ("code", "no test changed", 1.2),
        ):
            yield row(f"`finish` with proof, {work}", f"the suite of {seconds} s", took[name], took["suite"], target)

    def results(self, few: int = 5000, many: int = 50_000) -> Iterator[str]:
        jobs = {"few": proofs.large(self.root, few), "many": proofs.large(self.root, many)}
        took = medians(jobs, min(self.rounds, 3))
        yield row(f"`finish`, {many:,} tests and half of them lost", f"{few:,} tests", took["many"], took["few"], 10)
        scenes.sh(jobs["many"].folder, "rm -r .git/ledgergate/cache")
        yield memory_row(f"peak memory (`finish`, {many:,} tests)", peak_megabytes(jobs["many"]), 200)

    def policy(self) -> Iterator[str]:
        took = medians(scenes.finishing(scenes.published(self.root, "finish", config=scenes.POLICY)), self.rounds)
        yield row("`finish`, with commands that take no time", "`status`", took["finish"], took["status"], 3)
        sides = {"under": (scenes.POLICY, shlex.join(scenes.FINISH_UNDER_POLICY)), "without": ("", scenes.FINISH)}
        repos = {
            side: scenes.cleared(scenes.published(self.root, f"policy-{side}", config=config), finish)
            for side, (config, finish) in sides.items()
        }
        for name, title in (("sync", "sync"), ("commit", "commit-msg"), ("push", "push")):
            for repo in repos.values() if name == "push" else ():
                scenes.sh(repo, "git commit -qm Export")
            took = medians({side: scenes.hook(repo, name) for side, repo in repos.items()}, self.rounds)
            yield row(f"{title} hook under a policy", "with no config", took["under"], took["without"], 1.1)

    def idle(self) -> Iterator[str]:
        repo = scenes.published(self.root, "idle")
        scenes.sh(repo, "echo x > new.py && git add -A && git commit -qm x")
        jobs = {f"{name} hook, no ledger": scenes.hook(repo, name) for name in ("sync", "commit", "push")}
        for name, tool, arguments in (
            ("a command of no interest", "Bash", {"command": "pytest -q 2>&1 | tail"}),
            ("a git command", "Bash", {"command": "git add -A && git commit -m 'Add x'"}),
            ("a further edit of a file", "Edit", {"file_path": str(repo / "app.py")}),
        ):
            given = json.dumps({"cwd": str(repo), "model": "m-1", "tool_name": tool, "tool_input": arguments})
            jobs[f"agent guard, {name}"] = Job(repo, ["ledgergate", "hook", "agent", "guard", "claude"], given)
        # As a harness calls it: through the line in its settings, which asks git whether ledgergate is here.
        scenes.sh(repo, "ledgergate install --agent claude")
        entry = json.loads((repo / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
        direct = jobs["agent guard, a command of no interest"]
        jobs["agent guard, no interest, by its settings' line"] = direct._replace(command=shlex.split(entry["command"]))
        self.hooks.update(jobs)
        took = medians({**jobs, "python": Job(repo, [sys.executable, "-c", "pass"])}, self.rounds, shuffled=True)
        yield from (
            row(name, "`python -c pass`", took[name], took["python"], 2 if "no interest" in name else 3)
            for name in jobs
        )

    def commits(self) -> Iterator[str]:
        repo = scenes.cleared(scenes.published(self.root, "commit"))
        cases = [
            ("after `ledgergate install`", "ours", (), 1.3),
            ("the same, with a hook of the user's at pre-commit", "ours", ("pre-commit",), 1.3),
            ("the same, with one at commit-msg too", "ours", _BOTH_STAGES, 1.3),
            ("config entries alone", "entries", (), 1.5),
        ]
        for work, kind, theirs, target in cases:
            jobs = {"ours": scenes.commit(repo, kind, theirs), "idle": scenes.commit(repo, "idle", theirs)}
            took = medians(jobs, self.rounds)
            peer = "two hooks that run `true`" + (", and the user's" if theirs else "")
            yield row(f"`git commit`, {work}", peer, took["ours"], took["idle"], target)

    def shares(self) -> Iterator[str]:
        """With a hook of the user's at each stage, so that pre-commit runs on both sides."""
        sizes = {"50 files": {}, "2,000 closed sessions": {"sessions": 2000}, "100,000 files": {"files": 100_000}}
        jobs = {}
        for number, (size, options) in enumerate(sizes.items()):
            repo = scenes.cleared(scenes.published(self.root, f"share-{number}", **options))
            self.hooks.update({f"{name} hook, {size}": scenes.hook(repo, name) for name in ("sync", "commit")})
            jobs.update({f"{size} {kind}": scenes.commit(repo, kind, _BOTH_STAGES) for kind in ("ours", "idle")})
        times = interleaved(jobs, self.rounds)
        for job in jobs.values():
            job.prepare()  # Memory is measured with the commit still to be made.
        share = {size: median(map(sub, times[f"{size} ours"], times[f"{size} idle"])) for size in sizes}
        for size in [*sizes][1:]:
            yield row(f"our share, {size}", "our share, 50 files", share[size], share["50 files"], 2)

    def pushes(self) -> Iterator[str]:
        repos = {n: scenes.with_commits(scenes.published(self.root, f"push-{n}"), n) for n in (10, 1000, 10_000)}
        jobs = {f"push hook, {count:,} commits": scenes.hook(repo, "push") for count, repo in repos.items()}
        self.hooks.update(jobs)
        (_, few), *larger = medians(jobs, self.rounds).items()
        for (name, took), target in zip(larger, (3, 20), strict=True):
            yield row(name, "10 commits", took, few, target)
        counts = [git_processes(job) for job in jobs.values()]
        yield row("git processes, 10,000 commits", "10 commits", counts[-1], counts[0], 1, unit="")

    def plans(self) -> Iterator[str]:
        sizes = {"sync hook, 100 kB plan": 100_000, "sync hook, 1 MB plan": 1_000_000}
        jobs = {name: scenes.ticking(scenes.published(self.root, f"plan-{size}"), size) for name, size in sizes.items()}
        self.hooks.update(jobs)
        small, large = medians(jobs, self.rounds).values()
        yield row("sync hook, 1 MB plan", "100 kB plan", large, small, 12)

    def long_lines(self) -> Iterator[str]:
        sizes = {"short": 10_000, "long": 100_000}
        jobs = {name: scenes.long_lines(scenes.published(self.root, name), size) for name, size in sizes.items()}
        short, long = medians(jobs, min(self.rounds, 5)).values()
        yield row("`plan`, lines of 100 kB", "lines of 10 kB", long, short, 10)

    def discovery(self) -> Iterator[str]:
        sizes = {"50 files": 50, "100,000 files": 100_000}
        found = {
            size: scenes.searching(scenes.published(self.root, f"search-{n}", files=n)) for size, n in sizes.items()
        }
        for name in found["50 files"]:
            small, large = medians({size: jobs[name] for size, jobs in found.items()}, self.rounds).values()
            yield row(f"sync hook, {name}, 100,000 files", "50 files", large, small, 2)

    def tags(self, few: int = 20, many: int = 2000) -> Iterator[str]:
        yield from self._growth("push hook", "tags", histories.pushed_tags, few, many, target=5)

    def server_tags(self, few: int = 20, many: int = 2000) -> Iterator[str]:
        yield from self._growth("server hook", "tags", histories.received_tags, few, many, target=5)

    def merges(self, few: int = 100, many: int = 1000) -> Iterator[str]:
        yield from self._growth("push hook", "merged sessions", histories.merged_sessions, few, many, target=12)

    def closed(self, few: int = 2000, many: int = 20_000) -> Iterator[str]:
        states = (archives.closed_sessions(self.root, count) for count in (few, many))
        for (state, small), (_, large) in zip(*states, strict=True):
            for name in ("list", "brief"):
                jobs = {"few": Job(small, ["ledgergate", name]), "many": Job(large, ["ledgergate", name])}
                took = medians(jobs, self.rounds)
                work = f"`{name}`, {many:,} closed sessions, {state}"
                yield row(work, f"{few:,} closed sessions", took["many"], took["few"], 3)

    def list_all(self, few: int = 20, many: int = 200) -> Iterator[str]:
        took = medians({str(count): archives.stacked(self.root, count) for count in (few, many)}, self.rounds)
        yield row(f"`list --all`, {many} sessions on a branch", f"{few} sessions", took[str(many)], took[str(few)], 10)
        yield from self._growth("`list --all`", "branches", archives.branches, few, many, target=10)

    def _growth(
        self, hook: str, things: str, scene: Callable[[Path, int], Job], few: int, many: int, target: float
    ) -> Iterator[str]:
        jobs = {"few": scene(self.root, few), "many": scene(self.root, many)}
        took = medians(jobs, min(self.rounds, 5))
        work, peer = f"{hook}, {many:,} {things}", f"{few:,} {things}"
        yield row(work, peer, took["many"], took["few"], target)
        yield row(f"git processes, {work}", peer, git_processes(jobs["many"]), git_processes(jobs["few"]), 1, unit="")

    def binary(self, megabytes: int = 200) -> Iterator[str]:
        peer = scenes.changed_binary(self.root, megabytes)
        jobs = {
            name: peer._replace(command=["ledgergate", *name.split()]) for name in ("review ship", "verify -- true")
        }
        took = medians({**jobs, "git": peer}, min(self.rounds, 3))
        for name, job in jobs.items():
            work = f"`{name}`, {megabytes} MB binary"
            yield row(work, "`git hash-object -w`", took[name], took["git"], 3)
            yield memory_row(f"peak memory without git ({work})", own_peak_megabytes(job))

    def many_files(self, count: int = 50_000) -> Iterator[str]:
        repo, pins = scenes.all_changed(self.root, count)
        times = {"`review ship`": once(Job(repo, ["ledgergate", "review", "ship"]))}
        reviewed = pins.stat().st_size
        scenes.check_and_commit(repo)
        times["push hook"] = once(scenes.hook(repo, "push"))
        work = f"`pins.json`, {count:,} changed files, a review and four checks"
        yield row(work, "the review alone", pins.stat().st_size / 1000, reviewed / 1000, 1.2, unit=" kB")
        yield from (f"| {name}, {count:,} changed files | | {took:.0f} ms | | | | |" for name, took in times.items())

    def memory(self) -> Iterator[str]:
        if self.hooks:
            peak, name = max((peak_megabytes(job), name) for name, job in self.hooks.items())
            yield memory_row(f"peak memory ({name})", peak)


def row(work: str, peer: str, ours: float, theirs: float, target: float, unit: str = " ms") -> str:
    verdict = "met" if ours / theirs <= target else "MISSED"
    return f"| {work} | {peer} | {ours:.0f}{unit} | {theirs:.0f}{unit} | {ours / theirs:.2f} | {target} | {verdict} |"


def memory_row(work: str, peak: float, most: int = 100) -> str:
    return f"| {work} | | {peak:.0f} MB | | | {most} MB | {'met' if peak < most else 'MISSED'} |"


def main() -> int:
    parts = (
        "commit_msg",
        "finishes",
        "lessons",
        "proof",
        "results",
        "policy",
        "idle",
        "commits",
        "shares",
        "pushes",
        "plans",
        "long_lines",
        "discovery",
        "tags",
        "server_tags",
        "merges",
        "closed",
        "list_all",
        "binary",
        "many_files",
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=31)
    parser.add_argument("--only", choices=parts, action="append")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "gitconfig").write_text(
            "[user]\nname = bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
        )
        os.environ.update(
            GIT_CONFIG_GLOBAL=str(root / "gitconfig"),
            GIT_CONFIG_NOSYSTEM="1",
            PRE_COMMIT_HOME=str(root / "cache"),
            PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        )
        packages = ("pre-commit", "gitlint-core")
        peers = ", ".join(f"{name} {version(name)}" for name in packages)
        machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
        print(f"{machine}, Python {platform.python_version()}, {scenes.sh(root, 'git --version')}, {peers}.\n")
        print("| Work | Compared with | Ours | Theirs | Ratio | At most | Target |\n|---|---|--:|--:|--:|--:|---|")
        table = Table(root, args.rounds)
        status = 0
        for part in (*(args.only or parts), "memory"):
            try:
                for line in getattr(table, part)():
                    print(line, flush=True)
            except Failed as failure:
                print(f"| `{part}`: a command failed | | | | | | MISSED |", flush=True)
                print(failure, file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
