"""One person's random edits, stagings and partial commits: no byte is lost, and no unreviewed line lands.

Every edit writes a line that no other edit has, so a line's presence tells where that edit went.
"""

import os
import re
import sys
import tempfile

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from samples import SUPERPOWERS, SUPERPOWERS_PATH
from sandbox import APP, FINISH, Sandbox

LONG = bool(os.environ.get("LEDGERGATE_LONG"))
FILES = st.sampled_from(["app.py", "lib.py", "new.py"])
SKIPPED = st.sampled_from(["", "", "--no-verify"])
LEDGERS = ".agent-work"


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.box = Sandbox(self.folder.name)
        self.repo = self.box.published()
        self.repo.install_direct()
        self.count = 0
        self.reviewed = set()
        self.owned = set()  # lines that the user has, and has not taken back
        self.begin()

    def teardown(self):
        """Every history ends in a push as it stands, and in one after the work is finished."""
        with self.folder:
            if not sys.exc_info()[0]:
                self.commit("-m x", "")
                self.no_byte_is_lost()
                self.commit("-am x", "--no-verify")
                self.push("main")
                self.finish()
                self.take_upstream("rebase")
                self.push("main")

    def begin(self):
        self.count += 1
        self.plan = SUPERPOWERS_PATH.replace("export", f"export-{self.count}")
        self.repo.write(self.plan, SUPERPOWERS)
        self.repo.run(f"git switch -qC topic{self.count} origin/main")
        self.ledger = self.repo.start(f"'Work {self.count}' --plan {self.plan}")
        self.repo.run(f"git add {self.plan} && git commit -qm Begin")
        self.is_cleared = False  # the commit gate passed all of the branch as finished

    def lines(self, revision=""):
        return set(re.findall(r"mine\d+", self.repo.attempt(f"git grep -h -e mine {revision or '--untracked'}").out))

    def is_clean(self):
        return not self.repo.out("git status --porcelain")

    @initialize(is_finished=st.sampled_from([True, True, False]))
    def do_some_work(self, is_finished):
        self.edit("app.py")
        if is_finished:
            self.review()

    @rule(name=FILES)
    def edit(self, name):
        self.count += 1
        self.repo.run(f"echo mine{self.count} >> {name}")
        self.owned.add(f"mine{self.count}")

    @rule()
    def tick_and_take_a_note(self):
        self.count += 1
        self.repo.write(self.plan, self.repo.read(self.plan).replace("[ ]", "[x]", 1))
        self.repo.run(f"git add {self.plan} && echo note{self.count} >> {self.ledger}/plan.md")
        self.owned.add(f"note{self.count}")

    @rule(name=FILES)
    def stage(self, name):
        self.repo.attempt(f"git add {name}")

    @rule()
    def review(self):
        self.repo.run(FINISH)
        self.reviewed |= self.lines()

    @rule(
        how=st.sampled_from(["-m x", "-am x", "-am wip", "-m x -- app.py", "-a --amend --no-edit", "--amend -m y"]),
        skip=SKIPPED,
    )
    def commit(self, how, skip):
        if "amend" not in how or self.repo.out("git rev-list HEAD~ --not origin/main"):
            self.is_cleared &= bool(self.repo.attempt(f"git commit {skip} {how}").status)

    @rule()
    def finish(self):
        self.repo.run("git add -A")
        self.review()
        self.repo.run("git commit --allow-empty -m Finish")
        self.is_cleared = True

    @rule(how=st.sampled_from(["rebase", "merge --no-edit"]))
    def take_upstream(self, how):
        self.count += 1
        self.box.upstream_commit(f"(echo theirs{self.count}; cat app.py) > new && mv new app.py")
        self.repo.run("git fetch -q")
        self.while_stashed(f"git {how} origin/main")

    @rule()
    def cherry_pick(self):
        self.count += 1
        name = f"picked{self.count}"
        side = f"git switch -q --detach origin/main && echo mine{self.count} > {name}.py && git add -A"
        self.while_stashed(
            f"{side} && git commit -qnm pick && git tag {name} && git switch -q - && git cherry-pick {name}"
        )
        self.owned.add(f"mine{self.count}")
        self.is_cleared = False

    @precondition(lambda self: self.owned)
    @rule()
    def revert(self):
        changed = self.repo.out("git show --format= --name-only HEAD")
        if (
            self.is_clean()
            and changed
            and LEDGERS not in changed
            and not self.repo.attempt("git revert --no-edit HEAD").status
        ):
            self.owned -= set(re.findall(r"(?m)^-(mine\d+)", self.repo.out("git show")))
            self.is_cleared = False

    @rule()
    def stash(self):
        self.while_stashed("true")

    def while_stashed(self, script):
        is_dirty = not self.is_clean()
        self.repo.run(f"git stash -qu && {script}" + " && git stash pop -q" * is_dirty)

    @rule(target_ref=st.sampled_from(["main", "shared"]))
    def push(self, target_ref):
        result = self.repo.attempt(f"git push origin {'+' * (target_ref != 'main')}HEAD:refs/heads/{target_ref}")
        assert not (self.is_cleared and result.status), result.said
        assert bool(result.status) == bool(result.errors), result.said
        if target_ref == "main" and not result.status:
            assert self.lines("origin/main") <= self.reviewed
            if "Status: completed" in self.repo.out(f"git show HEAD:{self.ledger}/session.md"):
                self.repo.run("git reset -q --hard && git clean -qfd")
                self.owned = set()
                self.begin()

    @invariant()
    def no_byte_is_lost(self):
        paths = [*self.repo.root.glob("*.py"), self.repo.root / self.ledger / "plan.md"]
        assert self.owned <= {word for path in paths for word in path.read_text().split()}
        assert APP in self.repo.read("app.py")


TestHistories = Histories.TestCase
TestHistories.settings = settings(
    max_examples=60 if LONG else 2, stateful_step_count=20 if LONG else 12, phases=[Phase.generate]
)
