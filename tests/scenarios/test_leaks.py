"""What reaches a reviewer, a ledger and a report, and what must not."""

import json

from samples import CHECKS, POLICY, REVIEWERS
from sandbox import COMMIT

FINISH = "ledgergate finish --lesson 'Quote every field'"
IN_ENV, IN_OUTPUT = "horse battery staple", "correct-admin-login"
# Put together here, so that no scanner takes this file for a leak.
CHANGED, DELETED, REMOVED = "ghp_" + "cH4nGeD1" * 5, "sk-" + "dE1eTeD2" * 5, "ghp_" + "rEm0vEd3" * 5
KEY_LINES = [f"MIIkeyMarker{n:02}" + "Ab3/" * 12 for n in range(12)]
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
KEY = "\n".join([BEGIN, *KEY_LINES, "c2hvcnQ=", END, ""])


def test_no_marker_is_in_a_request_a_ledger_or_a_report(team):
    old = {"conf.py": f"{DELETED}\nkept\ntoken = 'none'\n", "gone.py": f"{REMOVED}\n", "old.txt": f"{KEY}after\n"}
    team.adopt({**POLICY, **old, "check.sh": 'echo "logging in with $LOGIN"\n'})
    team.env["LOGIN"] = IN_OUTPUT
    team.write_all({"conf.py": f"kept\ntoken = '{CHANGED}'\n", "old.txt": f"{KEY}later\n", "new.txt": KEY})
    team.write_all({"account.js": json.dumps({"key": KEY}), ".env": f"DB_PASSWORD={IN_ENV}\n", "id_rsa": KEY})
    team.run("rm gone.py")

    stopped = team.run(FINISH, 2)
    assert ".env, id_rsa" in stopped.err and "git add" not in stopped.said and not team.requests()
    team.run(f"echo .env > .gitignore && git add id_rsa && {FINISH} && {COMMIT}")

    (request,) = team.requests()
    assert {"conf.py", "gone.py", "id_rsa", "new.txt", "old.txt", "account.js"} <= set(request["files"])
    assert "+token = '[redacted 2]'" in request["diff"] and "+later" in request["diff"]
    ledgers = b"".join(data for data, _ in team.files(".agent-work").values()).decode()
    reports = team.out("ledgergate report && ledgergate report --format json")
    markers = (IN_ENV, IN_OUTPUT, CHANGED, DELETED, REMOVED, "keyMarker", "c2hvcnQ")
    assert [one for one in markers if one in json.dumps(request) + ledgers + reports] == []


def test_no_command_takes_in_an_untracked_store_of_secrets(policed):
    policed.start()
    policed.write_all({"api/.env.local": "A=1\n", ".env.example": "A=\n"})
    for command in ("verify", "review run", "review ship --by Ann", "waive review-stale --reason Yes"):
        assert "secrets: api/.env.local\n" in policed.run(f"ledgergate {command}", 2).err


def test_an_attached_log_is_masked_and_keeps_its_other_bytes(box, repo):
    folder = repo.start()
    for encoding in ("cp1252", "utf-16"):
        box.write(f"{encoding}.log", f"café {CHANGED}\r\n".encode(encoding))
        repo.run(f"ledgergate evidence 'It logs in' --file ../{encoding}.log")
        assert repo.files(f"{folder}/evidence")[f"{encoding}.log"][0] == "café [redacted]\r\n".encode(encoding)


def test_bulk_is_named_with_its_size_and_only_the_base_says_what_is_generated(team):
    config = f"{CHECKS}{REVIEWERS}exempt:\n  paths: [NEWS]\n"
    team.adopt({**POLICY, ".ledgergate.yaml": config, ".gitattributes": "*.gen linguist-generated\n", "old.py": "m\n"})
    team.write_all({"a/client.gen": "BUG\n", "uv.lock": "BUG!\n", "NEWS": "BUG\n", "own.py": "mine\n"})
    team.run(f"echo 'own.py linguist-generated' >> .gitattributes && rm lib.py && mv old.py new.py && {FINISH}")
    (request,) = team.requests()
    for words in ("a generated file of 4 bytes", "a lock file of 5 bytes", "a deleted file of 4 bytes", "+mine"):
        assert words in request["diff"]
    assert "rename to new.py" in request["diff"] and request["exempt_files"] == ["NEWS"]
    team.run(COMMIT)
    team.lands()


def test_a_submodules_change_is_shown_once_it_is_committed_there(box, policed):
    box.empty("lib").run(f"echo 1 > inner.py && {COMMIT}")
    policed.run("git submodule -q add ../lib lib")
    policed.adopt({})
    assert "a commit would lack: lib" in policed.run(f"echo BUG >> lib/inner.py && {FINISH}", 2).err
    policed.run(f"git -C lib commit -qam Two && {FINISH}", 1)
    assert "+++ b/lib/inner.py" in policed.requests()[0]["diff"]


def test_a_reviewer_that_floods_is_ended(team):
    team.adopt({".ledgergate.yaml": "reviewers:\n  - {command: yes still thinking, model: x/beta}\n"})
    assert "printed more than 16 MiB" in team.run(f"echo x >> app.py && {FINISH}", 2).err


def test_a_files_name_stays_text(policed):
    name = "::error::forged\n::error::forged##[error]forged\x1b[2Kb\u202e"
    policed.run(f"echo x >> app.py && {FINISH} && {COMMIT}")
    policed.write(name, "late\n")
    policed.run(f"{COMMIT} --no-verify")
    judged = "--range origin/main..HEAD --protected"
    commands = [f"check {judged} --format {form}" for form in ("text", "json", "sarif", "github")]
    for command in (*commands, f"report {judged}", f"report {judged} --format json", "status", "finish"):
        said = policed.attempt(f"ledgergate {command}").said
        lines = [line for line in said.split("\n") if not line.startswith("::error file=")]
        assert said and not any(mark in said for mark in ("##[", "\x1b", "\u202e")), said
        assert not any(line.lstrip().startswith("::") for line in lines), said
