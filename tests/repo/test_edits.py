"""A look at the working tree gives what `git add -A` would stage."""

import pytest

from ledgergate.repo import cache, edits
from ledgergate.repo.repository import Repository

CHANGES = (
    "echo new > app.py && chmod +x lib.py && mkdir -p deep/er && echo 1 > 'deep/er/a b' && echo 2 > $'odd\\n\\xff'",
    "git add -A && echo newer > app.py && git rm -q --cached lib.py && echo 3 > deep/er/c && touch deep/er/a*",
    "git add -A && git commit -qm One && rm app.py && mkdir app.py && echo 4 > app.py/in && ln -sf nowhere lib.py",
    "git add -A && rm -r deep && echo 5 > deep && echo '*.log' > .gitignore && touch x.log",
    "rm .gitignore && git config core.autocrlf true && printf 'a\\r\\n' > app.py/in",
    "git config core.fileMode false && chmod +x app.py/in && git add -N x.log",
    "git add -A && git commit -qm Two && echo 6 > deep && git stash -q && echo 7 > deep && git commit -qam Three"
    " && ! git stash pop",
    "git reset -q --hard && echo 8 > deep && git add deep && echo 7 > deep",
)


@pytest.fixture(autouse=True)
def no_cache_afterwards():
    yield
    cache.use_folder(None)


@pytest.mark.parametrize("many_ledgers", [0, 200])
def test_it_is_what_git_would_stage_and_the_index_is_not_touched(box, monkeypatch, many_ledgers):
    monkeypatch.setattr(edits, "_MANY_LEDGERS", many_ledgers)
    clone = box.published()
    repo = Repository(str(clone.root), clone.env)
    for number, change in enumerate(CHANGES):
        clone.run(f"{change} && mkdir -p 'led[gers' && echo {number} > 'led[gers/{number}'")
        index = (clone.root / ".git/index").read_bytes()
        clone.run("cp -p .git/index ../copy && GIT_INDEX_FILE=$PWD/../copy git add -A")
        repo.forget_head()
        staged = repo.index_changes(repo.head, repo.git.on_index(str(box.root / "copy")))
        looks = edits.outside(repo, "led[gers"), edits.inside(repo, "led[gers")
        work, ledgers = (edits.changes(repo, look, look.untracked) for look in looks)
        assert work == [one for one in staged if not one.path.startswith("led")], change
        assert ledgers == [one for one in staged if one.path.startswith("led")], change
        assert (clone.root / ".git/index").read_bytes() == index


def test_an_edit_that_keeps_the_size_and_the_time_is_seen_at_the_next_look(box):
    clone = box.published()
    repo, seen = Repository(str(clone.root), clone.env), []
    for text in ("one", "two"):
        clone.run(f"echo {text} > new.py && touch -d 2020-01-01 new.py")
        look = edits.inside(repo, "")
        [change] = edits.changes(repo, look, look.untracked)
        seen.append(repo.blob(change.new, change.path))
    assert seen == [b"one\n", b"two\n"]


def test_a_tree_is_the_same_listed_by_folder_or_all_at_once(box):
    clone = box.published()
    clone.write_all({f"f{number}/sub dir/a\tb.py": f"{number}\n" for number in range(20)})
    clone.run("ln -s app.py link && chmod +x lib.py && git add -A && git commit -qm Many")
    repo = Repository(str(clone.root), clone.env)
    tree = repo.tree(repo.head)
    assert {path: tree.entry(path) for path in tree.files("")} == {c.path: c.new for c in repo.diff(None, repo.head)}
