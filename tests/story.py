"""A history in memory, from which a proposal for the judge is made with no git and no disk."""

import difflib
import hashlib
from itertools import pairwise

from ledgergate.judge.likeness import Comparisons, Likeness
from ledgergate.judge.proposal import Proposal
from ledgergate.judge.verdict import judge
from ledgergate.ledger import reader, rounds
from ledgergate.ledger import session as session_file
from ledgergate.ledger.pins import Pin, Pins, Run
from ledgergate.ledger.rounds import Round
from ledgergate.repo import message
from ledgergate.repo.commits import DELTA_RANGE, Commit, Edit, made_by_author
from ledgergate.repo.config import Config
from ledgergate.repo.declared import fingerprint
from ledgergate.repo.snapshot import FILE, Entry
from ledgergate.rules.facts import SessionFacts
from ledgergate.rules.occasions import COMMIT, PROTECTED_PUSH, PUSH
from samples import Files, cleared, completed, ledger

FOLDER = "sessions"
APP = "".join(f"line {number}\n" for number in range(1, 31))


def _hash(value):
    return hashlib.sha1(repr(value).encode()).hexdigest()


def _lines(text):
    return (text or "").split("\n")


class Story:
    """`files` are the working tree. Each step returns the story, so that steps can be chained."""

    def __init__(self, base=None, **config):
        self.config = Config(**config)
        self.base = {"app.py": APP, "lib.py": "old\n", **(base or {})}
        self.files, self.head = dict(self.base), "base"
        self.commits, self.trees, self.contents, self.facts = [], {"base": dict(self.base)}, {}, {}

    # What people do.

    def write(self, path, text="new\n"):
        self.files[path] = text
        return self

    def change(self, line, text):
        return self.write("app.py", self.files["app.py"].replace(f"line {line}\n", f"{text}\n"))

    def delete(self, prefix):
        self.files = {path: content for path, content in self.files.items() if not path.startswith(prefix)}
        return self

    def open(self, name, **fields):
        self.files |= ledger(f"{FOLDER}/{name}", **fields)
        return self

    def type_ship(self, name, is_completed=True):
        self.files |= (completed if is_completed else cleared)(f"{FOLDER}/{name}")
        return self

    def review(self, name, since="base", is_completed=True):
        """Pin the work since a commit, with a ship."""
        self.type_ship(name, is_completed)
        return self._pin(name, review=self.pins(since))

    def check(self, name, since="base", command="pytest"):
        return self._pin(name, runs={"tests": Run(command, "", 0, self.pins(since), fingerprint(command))})

    def block(self, name, by=""):
        work = sorted(self.pins("base"))
        content = rounds.content_of({path: self.entry(self.files[path]) for path in work})
        self.open(name, Review_verdict="block")
        return self._pin(name, rounds=(Round("block", content, by=by, id="1", files=tuple(work)),))

    def take_in(self, name, marks=()):
        return self._pin(name, commits=marks or tuple(commit.mark for commit in self.commits))

    def commit(self, subject="Work", *sessions, author="Ann", merging=None, is_automatic=False):
        parents = (self.head, *filter(None, [merging]))
        edits = []
        for path in sorted({*self.files, *self.trees[self.head]}):
            before = tuple((path, self.entry(self.trees[parent].get(path))) for parent in parents)
            if (path, new := self.entry(self.files.get(path))) not in before:
                edits.append(Edit(path, new, before, is_automatic))
        stated = message.parse(f"{subject}\n\n" + "".join(f"Session-Ledger: {name}\n" for name in sessions))
        self.head = f"c{len(self.trees)}"
        self.trees[self.head] = dict(self.files)
        self.commits.append(Commit(self.head, parents, stated, edits, made_by_author(edits), author, "a@example.com"))
        return self

    def switch(self, commit):
        self.head, self.files = commit, dict(self.trees[commit])
        return self

    def squash(self, *sessions):
        self.commits, self.head = [], "base"
        return self.commit("Squashed", *sessions)

    def rebase(self, line, text):
        """Replay the commits on a base in which someone has changed a line."""

        def moved(files):
            return {**files, "app.py": files["app.py"].replace(f"line {line}\n", f"{text}\n")}

        earlier, self.commits, self.head = self.commits, [], "base"
        self.trees["base"] = self.base = moved(self.base)
        for commit in earlier:
            self.files = moved(self.trees[commit.oid])
            self.commit(commit.message.subject, *commit.message.sessions)
        return self

    def knowing(self, **facts):
        """Add facts that a door would have found in git."""
        self.facts |= facts
        return self

    # What a door makes of it.

    def entry(self, content):
        if content is None:
            return None
        self.contents[entry := Entry(FILE, _hash(content))] = content
        return entry

    def pins(self, since):
        old, found = self.trees[since], {}
        for path in sorted(path for path in {*old, *self.files} if not path.startswith(FOLDER)):
            before, after = self.entry(old.get(path)), self.entry(self.files.get(path))
            if before != after:
                digest, is_stacked = (
                    self.digest(before, after) if before and after else None,
                    old.get(path) != self.base.get(path),
                )
                found[path] = Pin(after, before, digest, None, self.delta(before, after), is_stacked)
        return found

    def digest(self, before, after):
        diff = difflib.unified_diff(_lines(self.contents[before]), _lines(self.contents[after]), n=0)
        return _hash([line for line in diff if not line.startswith("@@")])

    def delta(self, before, after):
        old, new = (
            sum(int(_hash(pair), 16) for pair in pairwise(_lines(self.contents.get(one)))) for one in (before, after)
        )
        return (new - old) % DELTA_RANGE

    def proposal(self):
        trees = [*self.trees.values(), self.files]
        names = {path.split("/")[1] for tree in trees for path in tree if path.startswith(FOLDER)}
        present = {name for name in names if f"{FOLDER}/{name}/session.md" in self.files}
        last_seen = {path: text for commit in self.commits for path, text in self.trees[commit.oid].items()}
        paths = {path for tree in self.trees.values() for path in tree}
        stored = [one for one in self.contents.values() if isinstance(one, Pins)]
        paths.update(*(pinned for one in stored for pinned in one.sets.values()))
        gone = (name for name in names - present if f"{FOLDER}/{name}/session.md" in last_seen)
        return Proposal(
            self.config,
            FOLDER,
            self.commits,
            work={path for path in paths if not path.startswith(FOLDER)},
            tip={path: self.entry(self.files.get(path)) for path in paths},
            base={path: (self.entry(self.base.get(path)),) for path in paths},
            sessions={name: self._session(self.files, name) for name in sorted(present)},
            removed={name: self._session(last_seen, name) for name in gone},
            fields={one: session_file.parse(text) for one, text in self.contents.items() if "Status" in str(text)},
            pins={one: pins for one, pins in self.contents.items() if isinstance(pins, Pins)},
        )._replace(**self.facts)

    def verdict(self, occasion):
        proposal = self.proposal()._replace(is_one_commit=occasion == COMMIT)
        texts = [entry for entry, text in self.contents.items() if isinstance(text, str) and "Status" not in text]
        pairs = [(before, after) for before in (None, *texts) for after in (None, *texts)]
        digests = {pair: [self.digest(*pair)] for pair in pairs if all(pair)}
        return judge(proposal, occasion, Likeness(Comparisons(digests, {pair: self.delta(*pair) for pair in pairs})))

    def refusals(self):
        """The rules that refuse its last commit, a push to any branch, and a push to a protected one."""
        found = (self.verdict(occasion).findings for occasion in (COMMIT, PUSH, PROTECTED_PUSH))
        return tuple(" ".join(dict.fromkeys(one.rule for one in findings if one.is_error)) for findings in found)

    def _pin(self, name, **changed):
        path = f"{FOLDER}/{name}/pins.json"
        return self.write(path, self.files.get(path, Pins())._replace(**changed))

    def _session(self, files, name):
        prefix = f"{FOLDER}/{name}"
        texts = Files({path: text for path, text in files.items() if isinstance(text, str)})
        found = reader.read(reader.LedgerLocation(name, texts, prefix, prefix, tracked=True))
        found = found._replace(pins=files.get(f"{prefix}/pins.json", Pins()))
        return SessionFacts(found, self.config, written_evidence=True)
