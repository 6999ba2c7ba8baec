"""The server hook and `check`, for when the local hooks were skipped."""

import re
import sys

import pytest
from ruamel.yaml import YAML
from sarif_pydantic import Sarif

from samples import LEDGER, TOKEN, cleared, completed, ledger, premature
from sandbox import CHECKPOINT, COMMIT, FINISH, PROJECT, SESSIONS

DESCRIPTIONS = ("shortDescription", "fullDescription")
WORK = {"app.py": "new\n"}
RANGE = "ledgergate check --range origin/main..HEAD"
ALL_OFF = "rules:\n  evidence-missing: off\n  lessons-pending: off\nprotected: []\nsessions_dir: nowhere\n"


@pytest.fixture
def hookless(box):
    """A clone with no hooks, of a remote that has the server hook."""
    repo = box.published()
    box.at("remote.git").run("ledgergate install --server && ledgergate doctor")
    return repo


@pytest.mark.parametrize(
    "loosening", [{}, {".ledgergate.yaml": ALL_OFF}, {".ledgergate.yaml": "plan_dirs: [.agent-work]\n"}]
)
def test_a_premature_completion_is_refused_whatever_config_it_brings(hookless, loosening):
    hookless.write_all({**premature(), **WORK, **loosening})
    hookless.run(COMMIT)
    for script in ("git push --no-verify", "git push --no-verify origin HEAD:refs/heads/x", RANGE):
        hookless.refused(script, "evidence-missing", "lessons-pending")


def test_adding_the_hook_config_afterwards_excuses_nothing(hookless):
    hookless.write_all({**premature(), **WORK})
    hookless.run(f"{COMMIT} && ledgergate install && {COMMIT} --no-verify")
    hookless.refused("git push --no-verify")


def test_nor_does_it_where_ci_had_the_gate_before(box):
    repo = box.published()
    repo.write(".github/workflows/gate.yml", "uses: some/ledgergate@v1\n")
    repo.run(f"{COMMIT} && git push")
    repo.write_all({**premature(), **WORK})
    repo.run(f"{COMMIT} && ledgergate install && {COMMIT} --no-verify")
    repo.refused(RANGE)


def test_the_bases_config_counts(hookless):
    hookless.write(".ledgergate.yaml", "rules:\n  evidence-missing: warning\n")
    hookless.run(f"{COMMIT} && git push")
    hookless.write_all({**completed(evidence=""), **WORK})
    assert hookless.run(f"{COMMIT} && {RANGE} --protected && git push").warnings == ["evidence-missing"] * 2


@pytest.mark.parametrize(
    ("files", "commit", "branch_passes", "main_passes"),
    [
        (completed(), COMMIT, True, True),
        (cleared(), COMMIT, True, False),
        (ledger(), CHECKPOINT, True, False),
        (ledger(), COMMIT, False, False),
    ],
)
def test_they_give_the_push_gates_verdicts(hookless, files, commit, branch_passes, main_passes):
    hookless.write_all({**files, **WORK})
    hookless.run(commit)
    for script in (RANGE, "git push origin HEAD:refs/heads/feature"):
        (hookless.run if branch_passes else hookless.refused)(script)
    for script in (f"{RANGE} --protected", "git push origin HEAD:main"):
        (hookless.run if main_passes else hookless.refused)(script)


def test_a_stale_review_is_refused_and_a_rebased_one_is_not(box, hookless):
    hookless.start()
    hookless.replace("app.py", "line 20\n", "reviewed\n")
    box.upstream_commit("(echo first; cat app.py) > new && mv new app.py")
    hookless.run(f"{FINISH} && {COMMIT} && git pull -q --rebase && echo more >> app.py && {COMMIT}")
    hookless.refused("git push", "review-stale", "evidence-missing")
    hookless.run(f"git reset -q --hard HEAD~ && {RANGE} --protected && git push")


def test_the_servers_own_hook_keeps_its_input_and_comes_back(box):
    repo, server = box.published(), box.at("remote.git")
    server.write("hooks/pre-receive", "#!/bin/sh\ncat > ../seen\n")
    server.run("chmod +x hooks/pre-receive")
    before = server.files("hooks")
    server.run("ledgergate install --server && ledgergate install --server")
    repo.write_all(premature())
    repo.refused(f"{COMMIT} && git push")
    assert "refs/heads/main" in box.read("seen")
    server.run("ledgergate uninstall")
    assert server.files("hooks") == before


def test_a_server_where_bare_repositories_must_be_named(box):
    repo = box.published()
    box.run("git config --global safe.bareRepository explicit && git init -q --bare work/inner.git")
    box.at("remote.git").run("ledgergate install --server && ledgergate doctor")
    repo.write_all(premature())
    repo.refused("git add .agent-work && git commit -qm Done && git push")
    box.at("remote.git").run("ledgergate uninstall && test ! -e hooks/pre-receive")
    assert "GIT_DIR=." in repo.at("inner.git").run("ledgergate doctor", status=2).err


def test_a_shallow_clone_is_told_how_to_deepen(box, hookless):
    hookless.run(f"echo x > app.py && {COMMIT} && git push")
    shallow = box.clone(options="--depth 1")
    assert "git fetch --unshallow" in shallow.run("ledgergate check --range HEAD..HEAD", status=2).err


@pytest.mark.parametrize("span", ["HEAD", "nonesuch..HEAD", "..HEAD"])
def test_a_wrong_range_never_passes(hookless, span):
    assert "ledgergate: error" in hookless.run(f"ledgergate check --range {span}", status=2).err


def test_check_reads_every_ledger_in_each_format(hookless):
    other = f"{SESSIONS}/2026-03-03-a,b"
    hookless.write_all({**premature(), **ledger(other, evidence=f"- {TOKEN}\n"), **ledger(f"{SESSIONS}/2026-03-04-ok")})
    said = {
        name: hookless.run(f"ledgergate check --format {name}", status=1)
        for name in ("text", "json", "github", "sarif")
    }
    rules = ["evidence-missing", "lessons-pending", "secret-in-ledger"]
    assert said["text"].errors == [finding["rule"] for finding in said["json"].json["findings"]] == rules
    assert said["github"].out.startswith(f"::error file={LEDGER}/session.md,line=3,title=evidence-missing::")
    assert "2026-03-03-a%2Cb" in said["github"].out and said["github"].out.count("\n") == 3
    run = Sarif.model_validate(said["sarif"].json).runs[0]
    assert [run.tool.driver.rules[result.rule_index].id for result in run.results] == rules
    assert not any(TOKEN in result.said for result in said.values())


def test_the_sarif_has_what_code_scanning_requires(hookless):
    hookless.write_all({**premature(f"{SESSIONS}/2026-03-03-é #1"), **WORK})
    hookless.run(f"{COMMIT} && echo more > lib.py && git commit -qam More -m 'Session-Ledger: unseen'")
    log = hookless.run(f"{RANGE} --format sarif", status=1).json
    (run,) = log["runs"]
    assert log["$schema"].endswith("sarif-2.1.0.json") and Sarif.model_validate(log)
    for rule in run["tool"]["driver"]["rules"]:
        assert rule["help"]["text"] and all(0 < len(rule[key]["text"]) <= 1024 for key in DESCRIPTIONS)
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert all(list(place["region"]) == ["startLine", "startColumn", "endLine", "endColumn"] for place in places)
    uris = {place["artifactLocation"]["uri"] for place in places}
    assert uris == {f"{SESSIONS}/2026-03-03-%C3%A9%20%231/session.md", ".ledgergate.yaml"}

    def fingerprints(results):
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]

    hookless.replace(f"{SESSIONS}/2026-03-03-é #1/session.md", "\n", "\n\nA line above the fields.\n")
    later = hookless.run(f"{COMMIT} && {RANGE} --format sarif", status=1).json["runs"][0]["results"]
    assert fingerprints(later) == fingerprints(run["results"]) and len(set(fingerprints(later))) == 3


class TestAction:
    """The action's own script, with the variables that GitHub would give it."""

    def run(self, repo, status, **given):
        step = YAML().load(PROJECT / "action.yml")["runs"]["steps"][-1]
        variables = {**dict.fromkeys(step["env"], ""), "PROTECTED": "main master", "DEFAULT_BRANCH": "main"}
        variables |= {"LEDGERGATE": "ledgergate", "REPORT": "../report.md", "GITHUB_STEP_SUMMARY": "../summary.md"}
        repo.write("../summary.md", "")
        return repo.run(step["run"], status, **{**variables, "AFTER": "HEAD", **given})

    @pytest.fixture
    def unfinished(self, box):
        repo = box.published()
        repo.write_all({**ledger(), **WORK})
        repo.run(f"git push -q origin main:topic && {CHECKPOINT}")
        return repo

    def test_a_pull_request_is_protected_by_its_base(self, unfinished):
        assert "title=session-open" in self.run(unfinished, 1, BASE_REF="main").out
        assert "refused" in unfinished.read("../summary.md") == unfinished.read("../report.md")
        assert self.run(unfinished, 0, BASE_REF="topic").out == ""
        assert unfinished.read("../summary.md").startswith("## ledgergate: may be merged into `topic`")

    def test_a_branch_that_the_config_protects_needs_no_input(self, box):
        repo = box.published()
        repo.adopt({".ledgergate.yaml": "protected: [main, develop]\n"})
        repo.write_all({**ledger(), **WORK})
        repo.run(f"git push -q origin HEAD:develop && {CHECKPOINT}")
        self.run(repo, 1, BASE_REF="develop")
        assert repo.read("../summary.md").startswith("## ledgergate: refused")
        repo.run("git push -q origin HEAD:develop")
        assert "on develop already" in self.run(repo, 0, BASE_REF="main").err
        assert "on `develop` already" in repo.read("../summary.md")

    def test_run_runs_the_checks_but_never_where_the_job_has_secrets(self, box):
        repo = box.published()
        repo.adopt({".ledgergate.yaml": "checks: {tests: touch ../ran && test -f local.json}\n"})
        repo.run(f"echo new >> app.py && {COMMIT}")
        self.run(repo, 0, BASE_REF="main", RUN="false", EVENT="pull_request")
        assert "secrets" in self.run(repo, 1, BASE_REF="main", RUN="true", EVENT="pull_request_target").out
        assert "true or false" in self.run(repo, 1, BASE_REF="main", RUN="yes").out
        assert not (box.root / "ran").exists()
        assert "title=check-required" in self.run(repo, 1, BASE_REF="main", RUN="true", EVENT="pull_request").out
        assert repo.read("../summary.md").startswith("> **With the checks run again in CI, this is refused.**")

    def test_a_report_that_fails_changes_no_result(self, unfinished):
        unfinished.write("../broken", '#!/bin/sh\n[ "$1" = check ] || { echo half; exit 2; }\nexec ledgergate "$@"\n')
        unfinished.run("chmod +x ../broken")
        assert "no report" in self.run(unfinished, 0, BASE_REF="topic", LEDGERGATE="../broken").err
        assert unfinished.read("../summary.md") == "" and not (unfinished.root / "../report.md").exists()
        self.run(unfinished, 1, BASE_REF="main", LEDGERGATE="../broken")
        self.run(unfinished, 0, BASE_REF="topic", GITHUB_STEP_SUMMARY="../no/such/folder")

    def test_each_entry_of_a_merge_queue_is_judged_on_those_ahead(self, box):
        repo = box.published()
        queue = {"BASE_REF": "refs/heads/main", "REF": "refs/heads/gh-readonly-queue/main/pr-2"}
        repo.run("git switch -q --detach")
        repo.session("Export", "echo export >> app.py")
        # Squashed on top of that session's commit, a change without a session would seem to be more of its work.
        repo.run(f"echo typo > lib.py && {COMMIT}")
        self.run(repo, 0, QUEUED_ON=repo.out("git rev-parse HEAD~"), **queue)
        assert "lib.py" in repo.read("../summary.md") and "Export" not in repo.read("../summary.md")
        repo.write_all({**ledger(), **WORK})
        repo.run(CHECKPOINT)
        assert "title=session-open" in self.run(repo, 1, QUEUED_ON=repo.out("git rev-parse HEAD~"), **queue).out

    def test_it_installs_where_python_has_the_names_and_folders_of_windows(self, box):
        """A stand-in for Python makes the folders. No Windows runs this."""
        box.write("bin/python3", "#!/bin/sh\nexit 49\n")
        box.write(
            "bin/python",
            f'#!/bin/sh\ncase $3 in venv) mkdir -p "$4/Scripts" && cp "$0" "$4/Scripts" ;;\n'
            f'pip) echo "$0 $*" > pip ;; *) exec "{sys.executable}" "$@" ;; esac\n',
        )
        script = YAML().load(PROJECT / "action.yml")["runs"]["steps"][0]["run"]
        given = {"RUNNER_TEMP": "my temp", "GITHUB_OUTPUT": "output", "GITHUB_ACTION_PATH": "action"}
        box.run(f"chmod +x bin/* && PATH=$PWD/bin:$PATH\n{script}", **given)
        assert box.read("output") == "program=my temp/ledgergate/Scripts/ledgergate\n"
        assert box.read("pip") == "my temp/ledgergate/Scripts/python -I -m pip install --quiet action\n"
        box.run("cp bin/python3 bin/python")
        assert "needs Python 3.10" in box.run(f"PATH=$PWD/bin:$PATH\n{script}", status=1, **given).out

    def test_a_push(self, unfinished):
        before = unfinished.out("git rev-parse HEAD~")
        self.run(unfinished, 1, BEFORE=before, REF="refs/heads/main")
        self.run(unfinished, 1, BEFORE="0" * 40, REF="refs/tags/v1")
        self.run(unfinished, 0, BEFORE="0" * 40, REF="refs/heads/new")

    def test_a_forced_push_is_judged_by_the_commit_that_it_replaced(self, box):
        repo = box.published()
        repo.adopt({".ledgergate.yaml": "require_session: true\n"})
        push = {"BEFORE": repo.out("git rev-parse HEAD"), "REF": "refs/heads/main"}
        repo.run(f"git reset -q --hard HEAD~ && echo 1 > one.py && {COMMIT} && git push -qf origin HEAD:main")
        assert "session-required" in self.run(box.clone("first"), 1, **push).out
        box.at("remote.git").run("git gc -q --prune=now")
        second = box.clone("second")
        for ref in ("refs/heads/main", "refs/heads/develop"):
            assert "that commit is gone" in self.run(second, 1, **{**push, "REF": ref}).out
        repo.adopt({".ledgergate.yaml": "require_session: true\n"})
        self.run(box.clone("third"), 0, **{**push, "REF": "refs/heads/develop", "BEFORE": "1" * 40})

    def test_it_is_told_the_default_branch(self, box):
        repo = box.published()
        repo.adopt({".ledgergate.yaml": "require_session: true\nprotected: [release]\n"})
        repo.run(f"git push -q origin HEAD:release && echo 1 > one.py && {COMMIT} && git push -q origin HEAD:next")
        self.run(repo, 0, BASE_REF="release", DEFAULT_BRANCH="next")
        repo.run("git push -q origin HEAD:master")
        self.run(repo, 1, BASE_REF="release")

    def test_its_python_imports_nothing_of_the_project(self, box):
        """pip is asked for a package that is not there, which takes it as far as its own imports."""
        box.write_all({f"{name}.py": "open('imported', 'w')\n" for name in ("token", "venv", "pip")})
        script = YAML().load(PROJECT / "action.yml")["runs"]["steps"][0]["run"]
        said = box.run(script, status=1, RUNNER_TEMP="temp", GITHUB_OUTPUT="output", GITHUB_ACTION_PATH="./none").err
        assert "./none" in said and not (box.root / "imported").exists()

    def test_no_expression_is_pasted_into_a_script(self):
        steps = YAML().load(PROJECT / "action.yml")["runs"]["steps"]
        assert not any(re.search(r"\$\{\{", step.get("run", "")) for step in steps)
