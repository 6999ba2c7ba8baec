"""One look at the working tree gives what asking git each question gives."""

import pytest

from ledgergate.repo import cache, content, edits
from ledgergate.repo.repository import Repository
from ledgergate.repo.rows import Rows

CHANGES = (
    "echo new > app.py && chmod +x lib.py && mkdir -p deep/er && echo 1 > 'deep/er/a b' && echo 2 > $'odd\\n\\xff'",
    "git add -A && echo newer > app.py && git rm -q --cached lib.py && echo 3 > deep/er/c && touch deep/er/a*",
    "git add -A && git commit -qm One && rm app.py && mkdir app.py && echo 4 > app.py/in && ln -sf nowhere lib.py",
    "git add -A && rm -r deep && echo 5 > deep && git init -q nested && echo '*.log' > .gitignore && touch x.log",
    "rm -rf .gitignore nested && git config core.autocrlf true && printf 'a\\r\\n' > app.py/in",
    "git config core.fileMode false && chmod +x app.py/in && git add -N x.log",
    "git add -A && git commit -qm Two && echo 6 > deep && git stash -q && echo 7 > deep && git commit -qam Three"
    " && ! git stash pop",
    "git reset -q --hard && echo 8 > app.py/more && echo damaged > .git/ledgergate/index",
)


def answers(repo):
    untracked = content.untracked(repo)
    return (
        untracked,
        content.edited_paths(repo),
        content.working_changes(repo),
        content.working_changes(repo, untracked),
    )


@pytest.fixture(autouse=True)
def every_index_is_large(monkeypatch):
    monkeypatch.setattr(edits, "_LARGE_INDEX_BYTES", 0)
    yield
    cache.use_folder(None)


def test_one_look_is_as_good_as_many(box):
    clone = box.published()
    for change in CHANGES:
        clone.run(change)
        index = (clone.root / ".git/index").read_bytes()
        expected = answers(Repository(str(clone.root), clone.env))
        for _ in range(2):
            with edits.looking_once(repo := Repository(str(clone.root), clone.env)):
                assert answers(repo) == expected, change
        assert (clone.root / ".git/index").read_bytes() == index
        assert sorted(path.name for path in (clone.root / ".git/ledgergate").iterdir()) == ["cache", "index"]


def test_a_name_is_found_in_a_large_folder_only_where_an_entry_has_it():
    entries = {b"a 40000 inner": b"1" * 20, b"id": b"\0" + b"40000 hidden\0".ljust(19, b"2"), b"inner": b"3" * 20}
    entries |= {b"session-%d" % number: b"%20d" % number for number in range(1000)}
    data = b"".join(b"40000 %s\0%s" % entry for entry in entries.items())
    for name in (b"a 40000 inner", b"inner", b"hidden", b"40000 inner", b"session-999", b"session-1000"):
        assert Rows(data, 20).get(name) == ((b"40000", entries[name]) if name in entries else None)
    assert list(Rows(data, 20).names()) == list(entries)
    assert Rows(data, 20).unlike(Rows(data.replace(b"3" * 20, b"4" * 20), 20)) == [b"inner"]
