"""What git's trees hold, by `git ls-tree`. A tree's id stands for its content, so each is listed only once."""

from . import cache
from .git import Git, split_z

Listing = dict[str, str]  # each name in a folder, with its mode, type and id as git prints them


class Listings:
    def __init__(self, git: Git):
        self._git = git
        self._known: dict[str, Listing] = {}
        self.processes = 0  # that were started so far

    def of(self, tree: str) -> Listing:
        if tree not in self._known:
            self._known[tree] = cache.remember(f"tree\0{tree}", lambda: dict(self._rows(tree)))
        return self._known[tree]

    def read_all_below(self, tree: str) -> None:
        """List a tree and every folder in it, in one process."""
        folders: dict[str, Listing] = {"": {}}
        self._known[tree] = folders[""]
        for path, row in self._rows(tree, "-r", "-t"):
            parent, _, name = path.rpartition("/")
            folders[parent][name] = row
            if " tree " in row:
                self._known[row.rpartition(" ")[2]] = folders[path] = {}

    def _rows(self, tree: str, *options: str) -> list[tuple[str, str]]:
        self.processes += 1
        rows = (row.partition("\t") for row in split_z(self._git.run("ls-tree", "-z", "--full-tree", *options, tree)))
        return [(path, described) for described, _, path in rows]
