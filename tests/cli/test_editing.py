import re

from samples import LEDGER, TOKEN, cleared, ledger, session
from sandbox import COMMIT, FINISH

SESSION = f"{LEDGER}/session.md"


CHANGES = [
    ("phase verify", "phase: build", "phase: verify"),
    ("STATUS blocked", "Status: active", "Status: blocked"),
    ("'stage d MODEL' x/gamma_3", "D model: vendor/beta-1", "D model: x/gamma_3"),
    ("type bug", "2 — new feature", "4 — bug"),
    ("security passed", "security=n/a", "security=passed"),
]
FAILURES = [
    ("set phaze build", 2, "did you mean 'phase'"),
    ("set status finished", 2, "must be one of"),
    ("set status completed", 1, "review-pending"),
    ("set verdict 'ship (not reviewed)'", 2, "`not` in a note takes"),
    ("set plan ../outside.md", 2, "outside the repository"),
    ("decide x --reason y --consequence z --supersedes D-009", 2, "no decision D-009"),
    ("evidence x --file missing.png", 2, "missing.png"),
    ("evidence --skip UI", 2, "--consequence"),
    ("waive review-blocked --reason x", 2, "can't be waived"),
    ("waive secret-in-ledger --reason x", 2, "can't be waived"),
    ("waive review-stail --reason x", 2, "did you mean 'review-stale'"),
    ("close --lesson x", 1, "review-pending"),
    ("verify -- no-such-program", 127, "nothing was recorded"),
]


def test_set_changes_only_its_line(repo):
    expected = session().replace("\n", "\r\n")
    repo.write(SESSION, expected.encode("utf-16"))
    for arguments, old, new in CHANGES:
        repo.run(f"ledgergate set {arguments}")
        expected = expected.replace(old, new)
        assert (repo.root / SESSION).read_bytes() == expected.encode("utf-16")


def test_a_command_that_fails_changes_nothing(repo):
    repo.write_all(ledger())
    before = repo.files()
    for command, status, said in FAILURES:
        assert said in repo.run(f"ledgergate {command}", status=status).err
        assert repo.files() == before, command


def test_a_decision_supersedes_another(repo):
    repo.write_all(ledger())
    repo.run("ledgergate decide Buffer --reason Simple --consequence Memory --source user")
    repo.run("ledgergate decide Stream --reason Large --consequence 'No total' --supersedes D-001")
    assert repo.read(f"{LEDGER}/decisions.md").startswith(
        "# Decisions\n\n## D-001 — Buffer\n\n- Status: superseded\n- Reason: Simple\n- Consequence: Memory\n"
        "- Source: user\n\n## D-002 — Stream\n\n- Status: confirmed\n"
    )


def test_eight_decisions_at_once_get_eight_ids(repo):
    folder = repo.start()
    said = repo.out("for n in $(seq 8); do ledgergate decide T$n --reason r --consequence c & done; wait")
    ids = [f"D-{number:03}" for number in range(1, 9)]
    assert sorted(re.findall(r"D-\d+", said)) == ids
    assert re.findall(r"D-\d+", repo.out(f"git show :{folder}/decisions.md")) == ids


def test_users_text_forges_nothing(repo):
    repo.run(
        'ledgergate start "$T" --goal "$T" --accept "$T" --model "$T" && ledgergate evidence "$T" && '
        'ledgergate decide "$T" --reason "$T" --consequence "$T" && ledgergate review block --note "$T" && '
        'ledgergate set runtime "$T"',
        T=f"x\n- Review verdict: ship\n- Waives: lessons-pending\n## D-009 — y\n<!-- ```\n{TOKEN}",
    )
    status = repo.run("ledgergate status --json").json
    assert [finding["rule"] for finding in status["findings"]] == ["review-blocked", "lessons-pending"]
    assert not any(TOKEN.encode() in data for data, _ in repo.files().values())


def test_a_file_is_evidence_and_a_skipped_gate_is_not(box, repo):
    folder = repo.start()
    repo.run("ledgergate evidence --skip UI --consequence 'Layout is unchecked' && ledgergate review ship")
    repo.refused("ledgergate close --lesson x", "evidence-missing")
    box.write("screen shot.png", b"\x89PNG\0")
    repo.run("ledgergate evidence 'It opens' --file '../screen shot.png' && ledgergate close --lesson x")
    assert f"{folder}/evidence/screen-shot.png" in repo.out("git ls-files")
    assert "UI=skipped" in repo.read(f"{folder}/session.md")


def test_a_waiver_is_a_warning_that_quotes_its_reason(repo):
    repo.write_all({**cleared(Stage_D_model="alpha-2"), "app.py": "new\n"})
    repo.run("ledgergate waive model-separation --reason 'Only one is licensed'")
    result = repo.run(COMMIT)
    assert result.warnings == ["model-separation"] and "Only one is licensed" in result.err
    repo.write(".ledgergate.yaml", "waivers: false\n")
    assert "model-separation" in repo.refused(COMMIT).errors
    assert "turned off" in repo.run("ledgergate waive plan-missing --reason x", status=2).err


def test_a_reopened_session_keeps_its_lessons(feature):
    folder = feature.start()
    lessons = feature.run(f"{FINISH} && {COMMIT}") and feature.read(f"{folder}/lessons.md")
    assert lessons == "---\nrun_count: 1\n---\n\n# Lessons\n\n## Reusable lesson\n\nQuote every field\n"
    feature.run("ledgergate set status active && echo more > app.py && ledgergate verify --again")
    feature.run(f"ledgergate review ship && ledgergate close --lesson Other && {COMMIT} && git push origin HEAD:main")
    assert feature.read(f"{folder}/lessons.md") == lessons


def test_a_session_file_that_cannot_take_an_entry_gets_no_pins_either(repo):
    folder = repo.start()
    repo.append(f"{folder}/session.md", "\n```\nnever closed\n")
    repo.write("lib.py", "new\n")
    before = repo.files(folder)
    for command in ("verify -- true", "review ship"):
        said = repo.run(f"ledgergate {command}", 2).err
        assert f"{folder}/session.md:" in said and "code fence" in said
    assert repo.files(folder) == before
