"""What is kept between runs about old sessions never outlives a change to them."""

import json
import shutil

import pytest

from ledgergate.repo import cache
from ledgergate.repo.repository import Repository
from ledgergate.sessions import archive, inventory, liveness
from ledgergate.sessions.recall import library
from ledgergate.sessions.workspace import Workspace
from sandbox import SESSIONS, UNHOOKED

SAVE = f"git add -A && {UNHOOKED} commit -qm"
FIELDS = "# Auto Mode Session\n\n- Status: {}\n- Review verdict: ship\n- Lessons: complete\n"
LESSON = "---\nrun_count: 1\n---\n\n## Reusable lesson\n\nMind the {}.\n"


def ledger(name, status="completed", word="commas"):
    return {
        f"{SESSIONS}/{name}/session.md": FIELDS.format(status),
        f"{SESSIONS}/{name}/lessons.md": LESSON.format(word),
    }


@pytest.fixture(autouse=True)
def no_cache_afterwards():
    yield
    cache.use_folder(None)


def opened(repo):
    return Workspace(Repository(str(repo.root), repo.env), staged=False)


def state(repo):
    """The live sessions and those with a lesson on zebras. The first must be as reading each ledger has them."""
    for _ in range(2):
        workspace = opened(repo)
        found = inventory.take(workspace)
        each = {one.id: one for one in workspace.locations()}
        assert found.summaries == {name: archive.summary_of(one) for name, one in each.items()}
        assert set(found.live) == {name for name, one in each.items() if liveness.is_live(workspace, one)}
        assert [found.paths[name] for name in found.summaries] == [one.shown for one in each.values()]
    return "".join(sorted(found.live)), "".join(
        sorted((lesson.id for lesson in library.search(workspace, "zebra", None)), reverse=True)
    )


def test_a_listing_and_a_search_follow_every_change(box):
    repo = box.published()
    repo.adopt({**ledger("a"), **ledger("b"), **ledger("c", word="zebras")})
    assert state(repo) == ("", "c")
    # Neither the size nor the time of these files changes.
    repo.run(f"cd {SESSIONS} && cp -p a/session.md ~/s && cp -p b/lessons.md ~/l")
    repo.write_all({**ledger("a", "active   "), f"{SESSIONS}/b/lessons.md": LESSON.format("zebras")})
    repo.run(f"cd {SESSIONS} && touch -r ~/s a/session.md && touch -r ~/l b/lessons.md && git add --renormalize b")
    assert state(repo) == ("a", "cb")
    repo.write_all({**ledger("d"), f"{SESSIONS}/b/pins.json": '{"format": 1}'})
    repo.run(f"git add -A && git rm -q {SESSIONS}/c/session.md")
    assert state(repo) == ("abd", "b")
    repo.run(f"git restore -SW {SESSIONS}/c && {SAVE} More && git switch -q main")
    assert state(repo) == ("", "c")
    repo.run("git switch -q feature")
    assert state(repo) == ("abd", "cb")
    repo.run("git -C ../remote.git fetch -q ../work feature:main && git fetch -q")
    assert state(repo) == ("a", "cb")
    repo.run(f"cd {SESSIONS} && ln -sf ../a/session.md b/session.md && ln -s c e && touch -t 202001010000 c/session.md")
    assert state(repo) == ("ab", "ecb")
    repo.write_all(ledger("a", "superseded"))
    assert state(repo) == ("", "ecb")
    repo.run("git reset -q --hard && git clean -qfd && git sparse-checkout set --no-cone '/*' '!c/' '!a/'")
    assert state(repo) == ("a", "cb")

    folder = repo.root / ".git/ledgergate/cache"
    for entry in folder.iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"completed", b"active   ").replace(b"SQLite", b"horses"))
    assert state(repo) == ("a", "cb")
    shutil.rmtree(folder)
    folder.write_text("Nothing can be written below a file.")
    assert state(repo) == ("a", "cb")


def test_ledgers_in_no_commit_land_by_their_trailers(box):
    repo = box.published()
    repo.write(".git/info/exclude", ".agent-work/\n")
    repo.write_all({path: text for name in "abcdef" for path, text in ledger(name).items()})
    repo.run(f"touch -d '3 days ago' {SESSIONS}/[de]/session.md && touch -d tomorrow {SESSIONS}/[abcf]/session.md")
    for subject, name in (("Done", "a"), ("wip", "b"), ("Done", "c"), ("Done", "d")):
        repo.run(f"git commit -q --allow-empty -m {subject} -m 'Session-Ledger: {name}'")
    repo.run("git push -q && git commit -q --allow-empty -m More -m 'Session-Ledger: c'")
    assert state(repo)[0] == "bcf"
    repo.run("git push -q")
    assert state(repo)[0] == "bf"
    repo.run(f"touch -d tomorrow {SESSIONS}/e/session.md")
    assert state(repo)[0] == "bef"


@pytest.mark.parametrize("ignored", [False, True])
def test_the_open_session_is_found_among_hundreds(box, ignored):
    repo = box.empty()
    repo.write(".git/info/exclude", ".agent-work/\n" * ignored)
    repo.write_all({path: text for number in range(210) for path, text in ledger(f"old-{number}").items()})
    repo.run(f"touch -d yesterday {SESSIONS}/*/session.md app.py && {SAVE} Past")
    assert liveness.own_live(opened(repo)) == []
    repo.write_all(ledger("old-7", "active"))
    repo.run(f"touch -d yesterday {SESSIONS}/old-7/session.md && {SAVE} Again --allow-empty")
    assert [one.id for one in liveness.own_live(opened(repo))] == ["old-7"]
    token = "ghp_" + "a1B2" * 9
    repo.write_all(ledger(token))
    assert all(token not in repo.out("ledgergate list") for _ in range(2))
    printed = repo.out("ledgergate list --json")
    assert printed == json.dumps(json.loads(printed), indent=2) and len(json.loads(printed)) == 211
