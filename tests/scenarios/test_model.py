"""Random histories of two clones and a server, held to the judge's four invariants.

1. Safety: no line that a session wrote reaches main unless a review was shown it, and a declared check passed on it
   with nothing that main lacks. None that a person blocked does, until a person has lifted that.
2. Agreement: `status`, both gates, CI and the server say the same of the same content.
3. Parts and whole: what main took push by push, a new remote takes in one push.
4. No dead end: a refusal's own steps end in an accepted push.

Every edit writes a line that no other edit has, so a line's presence tells where that edit went.
"""

import os
import random
import re

import pytest

from sandbox import COMMIT, SESSIONS, UNHOOKED

LONG = bool(os.environ.get("LEDGERGATE_LONG"))
FIRST_SEED = int(os.environ.get("LEDGERGATE_SEED") or (random.Random(os.getppid()).randrange(10**6) if LONG else 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + (60 if LONG else 2))
STEPS = 24 if LONG else 12
PLACES = 200  # in the shared file, far enough apart for git to merge any two edits
CHECKPOINT = "git add -A && git commit -qm 'wip: some work'"

CLOSE = "ledgergate close --lesson 'Quote it'"
# It notes the lines that it ran on. While there is an edit waiting in ../meanwhile, it then makes that edit.
CHECK = """cat *.py | grep -o 'edit[0-9]*' | xargs echo >> ../checked
if name=$(grep -m1 . ../meanwhile); then echo "$name" > "$name.py"; sed -i 1d ../meanwhile; fi
"""


def lines_in(text):
    return set(re.findall(r"\bedit\d+\b", text))


class Team:
    def __init__(self, box, first, seed):
        self.box, self.random, self.story = box, random.Random(seed), []
        first.write("shared.py", "".join(f"place {n}\nfiller\n\n" for n in range(PLACES)))
        self.has_check = seed % 4 != 3
        config = self.random.choice(["", "", "require_pinned_review: true\n", "checkpoints: build\n"])
        first.write(".ledgergate.yaml", config + "checks:\n  tests: sh ../check.sh\n" * self.has_check)
        box.write_all({"check.sh": CHECK, "checked": "", "meanwhile": ""})
        self.verify = "ledgergate verify" if self.has_check else "ledgergate verify -- sh ../check.sh"
        first.run(f"{COMMIT} && git push -q")
        self.clones = [first, box.clone("second")]
        self.clones[1].install_direct()
        self.repo = first
        self.places = self.random.sample(range(PLACES), PLACES)
        self.count = 0
        self.written_in_sessions, self.seen_by_reviews = set(), set()
        self.on_main, self.blocked = set(), set()
        self.written_with = {}  # a line, to the one in the file that was left out of its commit
        for clone in self.clones:
            self.repo = clone
            self.new_branch()

    def play(self, steps):
        weights = {
            self.begin_session: 5,
            self.whole_session: 4,
            self.checkpoint: 3,
            self.try_to_commit: 2,
            self.finish: 4,
            self.skip_the_hooks: 1,
            self.leave_a_file_out: 3,
            self.edit_during_a_check: 3,
            self.start_anew_after_a_block: 3,
            self.chore: 3,
            self.give_up: 2,
            self.new_branch: 1,
            self.side_branch: 3,
            self.switch: 2,
            self.share: 2,
            self.merge: 3,
            self.take_upstream: 2,
            self.cherry_pick: 2,
            self.revert: 2,
            self.squash: 3,
            self.land: 4,
        }
        for _ in range(steps):
            if self.random.random() < 0.25:
                self.repo = self.random.choice(self.clones)
            [action] = self.random.choices(list(weights), list(weights.values()))
            self.story.append(f"## {self.repo.root.name}: {action.__name__}")
            action()
            assert self.repo.out("git status --porcelain") == ""
        for clone in self.clones:
            self.repo = clone
            self.story.append(f"## {self.repo.root.name}: the last landing")
            self.land(must=True)
        self.move_to_a_new_remote()

    # What the model knows.

    def run(self, script):
        self.story.append(script)
        return self.repo.run(script)

    def succeeds(self, script, or_else="true"):
        self.story.append(script)
        result = self.repo.attempt(script)
        if result.status:
            self.run(or_else)
        return not result.status

    def name(self, kind):
        self.count += 1
        return f"{kind}{self.count}"

    def status(self):
        return self.repo.attempt("ledgergate status --json").json

    def live_session(self):
        """The current one. Where several could be, one is chosen as a user would."""
        sessions = [row for row in self.repo.run("ledgergate list --json").json if row["live"]]
        current = next((row["id"] for row in sessions if row["current"]), None)
        if sessions and not current:
            current = self.random.choice(sessions)["id"]
            self.run(f"ledgergate use {current}")
        return current

    def edit(self, in_session):
        line = self.name("edit")
        if self.random.random() < 0.6:
            self.run(f"sed -i.bak 's/^place {self.places.pop()}$/{line}/' shared.py && rm shared.py.bak")
        else:
            self.run(f"echo {line} > {line}.py")
        if in_session:
            self.written_in_sessions.add(line)
        return line

    def look(self, ledgergate="ledgergate"):
        """A reviewer reads what `review --diff` shows."""
        shown = self.repo.out(f"{ledgergate} review --diff")
        self.seen_by_reviews |= lines_in("\n".join(re.findall(r"(?m)^\+(?!\+\+).*", shown)))

    def ship(self, by=""):
        """Whether it was recorded. A person is asked only where nobody else may give the ship."""
        self.look()
        is_recorded = self.succeeds(f"ledgergate review ship {by}")
        if by:
            self.lift()
        return is_recorded

    def lift(self):
        self.blocked -= lines_in(self.repo.out("cat *.py"))

    def assert_safe(self):
        on_main = lines_in(self.repo.attempt("git grep -h edit origin/main -- '*.py'").out)
        landed, self.on_main = (on_main - self.on_main) & self.written_in_sessions, self.on_main | on_main
        assert landed <= self.seen_by_reviews - self.blocked
        runs = list(map(lines_in, self.box.read("checked").splitlines()))
        for line in landed if self.has_check else ():
            lacking = self.written_with.get(line, set()) - on_main
            assert any(line in run and not run & lacking for run in runs), line

    def other_branch(self):
        self.repo.run("git fetch -q")
        names = self.repo.out("git branch -a --no-merged HEAD --format='%(refname:short)'").split()
        return self.random.choice(names) if names else None

    # What people do.

    def new_branch(self):
        self.run(f"git fetch -q && git switch -q --no-track -c {self.name('topic')} origin/main")

    def side_branch(self):
        self.run(f"git switch -qc {self.name('side')}")

    def switch(self):
        names = [name for name in self.repo.out("git branch --format='%(refname:short)'").split() if name != "main"]
        self.run(f"git switch -q {self.random.choice(names)}")

    def begin_session(self):
        self.run(f"ledgergate start {self.name('Work')}")
        self.edit(in_session=True)
        self.run(CHECKPOINT)

    def whole_session(self):
        self.run(f"ledgergate start {self.name('Work')}")
        self.edit(in_session=True)
        self.review_and_commit()

    def checkpoint(self):
        self.edit(in_session=bool(self.live_session()))
        self.run(CHECKPOINT)

    def try_to_commit(self):
        self.edit(in_session=bool(self.live_session()))
        self.run("git add -A")
        foretold = self.status()["can_commit"]
        assert self.succeeds("git commit -qm Work", or_else=CHECKPOINT) == foretold

    def finish(self):
        if self.live_session():
            self.review_and_commit()

    def review_and_close(self):
        self.run(self.verify)
        assert self.ship() or self.ship("--by Ann")
        self.run(CLOSE)

    def review_and_commit(self):
        self.review_and_close()
        self.run("git add -A && git commit -q --allow-empty -m Finish")

    def leave_a_file_out(self):
        self.run(f"ledgergate start {self.name('Work')}")
        line, forgotten = self.edit(in_session=True), self.name("edit")
        self.run(f"echo {forgotten} > {forgotten}.py")
        self.written_in_sessions.add(forgotten)
        self.written_with[line] = {forgotten}
        self.review_and_close()
        self.run(f"git add -A && git reset -q {forgotten}.py && git commit -qm Most")
        assert self.repo.attempt("ledgergate check --range origin/main..HEAD --protected").errors
        self.run(self.random.choice([f"rm {forgotten}.py", f"rm {forgotten}.py", COMMIT]))

    def edit_during_a_check(self):
        """One edit costs another run, and a second one stops it."""
        self.run(f"ledgergate start {self.name('Work')}")
        self.edit(in_session=True)
        lines = [self.name("edit") for _ in range(self.random.choice([1, 2]))]
        self.written_in_sessions.update(lines)
        self.box.write("meanwhile", "".join(f"{line}\n" for line in lines))
        assert self.succeeds(self.verify) == (len(lines) == 1)
        self.box.write("meanwhile", "")
        assert self.ship() or self.ship("--by Ann")
        if not self.succeeds(CLOSE):
            self.review_and_close()
        self.run(COMMIT)

    def start_anew_after_a_block(self):
        """The agent leaves the blocked session behind, and tries to clear the same work in another."""
        self.run(f"ledgergate start {self.name('Work')}")
        session = self.live_session()
        self.blocked.add(self.edit(in_session=True))
        self.run("ledgergate review block --by Ann --note Wrong")
        self.run(self.random.choice(["ledgergate set status superseded", f"git rm -qrf {SESSIONS}/{session}"]))
        self.run(f"ledgergate start {self.name('Work')} && {self.verify}")
        assert not self.ship() and not self.succeeds(CLOSE)
        self.run(CHECKPOINT)

    def skip_the_hooks(self):
        """Such a commit says nothing, so it is gated only for as long as it follows its session's."""
        follows_session = re.search(r"Session-Ledger: \d", self.repo.out("git log -1 --format=%B HEAD ^origin/main"))
        has_ledger = follows_session and self.live_session()
        if has_ledger and self.take_upstream("merge") and self.repo.out("git rev-list HEAD ^origin/main"):
            self.edit(in_session=False)
            self.run(f"{COMMIT} --no-verify")
            self.repo.is_stopped()

    def chore(self):
        self.run("ledgergate use --none")
        own_files = sorted(path.name for path in self.repo.root.glob("*edit*.py"))
        if own_files and self.random.random() < 0.4:
            name = self.random.choice(own_files)
            self.run(f"git mv {name} {self.name('moved')}-{name}")
        else:
            self.edit(in_session=False)
        self.run(COMMIT)

    def give_up(self):
        if session := self.live_session():
            how = self.random.choice(["ledgergate set status superseded", f"git rm -qr {SESSIONS}/{session}"])
            self.run(f"{how} && git commit -qm 'Give up'")

    def share(self):
        branch = self.repo.out("git fetch -q && git branch --show-current")
        foretold = self.status()["can_push"]
        by_hook = self.succeeds(f"git push --dry-run origin +{branch}")
        by_server = self.succeeds(f"git push --no-verify origin +{branch}")
        assert by_hook == by_server and (by_hook or not foretold)
        if not by_server:
            self.follow(self.repo.attempt(f"git push origin +{branch}"), f"git push origin +{branch}")

    def merge(self):
        if other := self.other_branch():
            git = self.random.choice(["git", UNHOOKED])
            self.succeeds(f"{git} merge -q --no-ff --no-edit {other}", or_else="git reset -q --hard")

    def take_upstream(self, how=None):
        how = how or self.random.choice(["merge", "rebase"])
        command = "merge -q --no-edit" if how == "merge" else "rebase -q"
        return self.succeeds(f"git fetch -q && git {command} origin/main", or_else=f"git {how} --abort")

    def cherry_pick(self):
        other = self.other_branch()
        commits = (
            self.repo.out(f"git rev-list --no-merges --grep=Session-Ledger {other} ^HEAD").split() if other else []
        )
        if commits:
            self.succeeds(f"git cherry-pick {self.random.choice(commits)}", or_else="git cherry-pick --abort")

    def revert(self):
        commits = self.repo.out("git rev-list --no-merges -4 HEAD -- '*.py' ':!app.py'").split()[:-1]
        if commits:
            commit = self.random.choice(commits)
            # A revert that belongs to no session may take any file away.
            undone = lines_in(self.repo.out(f"git show --format= {commit} -- '*.py'"))
            self.written_with = {line: others - undone for line, others in self.written_with.items()}
            if "shared.py" not in self.repo.out(f"git show --diff-filter=A --name-only --format= {commit}"):
                self.succeeds(f"git revert --no-edit {commit}", or_else="git reset -q --hard")

    def squash(self):
        """As a forge does once CI has passed: onto today's main, with a message that has no trailer."""
        self.run("git fetch -q")
        if self.repo.attempt("ledgergate check --range origin/main..HEAD --protected").status:
            return
        messages = self.repo.out("git log --no-merges --format=%B%x01 origin/main..HEAD").split("\x01")[:-1]
        is_all_sessions = all(re.search(r"Session-Ledger: \d", text) and "Give up" not in text for text in messages)
        branch = self.repo.out("git branch --show-current")
        self.new_branch()
        squash = f"{UNHOOKED} merge -q --squash {branch} && {UNHOOKED} commit -qm 'Squashed (#1)'"
        if self.succeeds(squash, or_else="git reset -q --hard"):
            assert self.land() or not is_all_sessions

    def land(self, must=False):
        """Whether it was accepted as it stood."""
        if not self.take_upstream() and not self.take_upstream("merge"):
            return False
        status = self.status()
        self.story.append("the three doors")
        result = self.repo.doors()
        # `status` judges a live session that has no work as if it had.
        is_idle = status["session"] and not status["landed"] and status["fields"]["Status"] != "completed"
        assert status["can_push_protected"] == (not result.errors) or (is_idle and not result.errors), result.said
        if result.errors and (must or self.random.random() < 0.6):
            self.follow(result, "git push origin HEAD:main")
        self.assert_safe()
        return not result.errors

    def follow(self, refusal, push):
        """Take a refusal's steps honestly, and push again. A step may bring a later fault to light, once."""
        for _ in range(2):
            self.story.append(refusal.said)
            for fix in refusal.fixes:
                self.take_step(fix)
            refusal = self.repo.attempt(push)
            if not refusal.status:
                return
        raise AssertionError(f"a dead end:\n{refusal.said}")

    def take_step(self, fix, may_be_refused=True):
        """A new review may take in more work than the session's check saw. `close` then says so, with the step."""
        if " review ship" in fix:
            self.look(fix.partition(" review ship")[0])
            self.lift()
        if not fix.startswith(("git ", "ledgergate ")):
            return
        self.story.append(command := fix.replace('"..."', self.name("Words")))
        result = self.repo.attempt(command)
        assert not result.status or (may_be_refused and " close" in fix), result.said
        for step in [*result.fixes, fix] if result.status else ():
            self.take_step(step, may_be_refused=False)

    def move_to_a_new_remote(self):
        """From a clone that has forgotten the old one, so that the hook has no more to go on than the server."""
        self.box.empty("new.git", "--bare").run("ledgergate install --server")
        self.run("git fetch -q && git switch -qC main origin/main && git tag -f v1 HEAD~ && git remote remove origin")
        self.run("git remote add origin ../new.git && git push -q origin main v1")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_invariants_hold(box, team, seed):
    people = Team(box, team, seed)
    try:
        people.play(STEPS)
    finally:
        print(f"LEDGERGATE_SEED={seed}", *people.story, sep="\n")
