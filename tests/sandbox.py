"""Real repositories, driven from a shell as a user would, with none of this machine's git config."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
LAYERS = ["cli", "hooks", "install", "report", "runners", "judge", "sessions", "rules", "adapters", "ledger", "repo"]
SESSIONS = ".agent-work/sessions"
COMMIT = "git add -A && git commit -qm 'Do the work'"
UNCHECKED_COMMIT = "git add -A && git commit -qm 'Do the work' --no-verify"
CHECKPOINT = "git add -A && git commit -qm 'wip: some work'"
FINISH = "ledgergate verify -- true && ledgergate review ship && ledgergate close --lesson 'Quote every field'"
# Hooks that git calls itself. They judge as those under pre-commit do, without its start-up time.
INSTALL_DIRECT = 'git config core.hooksPath "$PWD/.git/hooks" && ledgergate install'
UNHOOKED = "git -c core.hooksPath=/dev/null"  # as a forge or a bot makes commits
# Long enough for two edits to merge cleanly.
APP = "".join(f"line {number}\n" for number in range(1, 31))
_FOREIGN = ("GIT_", "LEDGERGATE_", "PRE_COMMIT", "PREK_", "SKIP", "HUSKY", "LEFTHOOK", "XDG_", "NO_COLOR", "PYTEST_")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def said(self):
        return self.out + self.err

    @property
    def errors(self):
        return re.findall(r"error\[([a-z-]+)\]", self.said)

    @property
    def warnings(self):
        return re.findall(r"warning\[([a-z-]+)\]", self.said)

    @property
    def fixes(self):
        return re.findall(r"(?m)^  fix: (.*)$", self.said)

    @property
    def honest_fixes(self):
        """With real words for each placeholder."""
        return [fix.replace('"..."', "'Real words'").replace("TEST_COMMAND", "test -f app.py") for fix in self.fixes]

    @property
    def json(self):
        return json.loads(self.out)


class Folder:
    def __init__(self, root, env):
        self.root, self.env = Path(root), dict(env)

    def attempt(self, script, stdin="", **variables):
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=self.root,
            env={**self.env, **variables},
            input=stdin.encode(),
            capture_output=True,
            timeout=600,
        )
        result = Result(done.returncode, *(s.decode(errors="replace") for s in (done.stdout, done.stderr)))
        assert "Traceback" not in result.said and "internal error" not in result.said, result.said
        return result

    def run(self, script, status=0, stdin="", **variables):
        result = self.attempt(script, stdin, **variables)
        assert result.status == status, f"`{script}` exited {result.status}\n{result.said}"
        return result

    def refused(self, script, *rules, **variables):
        """It fails, for exactly these rules if any are named."""
        result = self.attempt(script, **variables)
        assert result.status and result.errors, f"`{script}` was not refused by a rule\n{result.said}"
        assert not rules or set(result.errors) == set(rules), result.said
        return result

    def out(self, script):
        return self.run(script).out.strip()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def write_all(self, files):
        for name, content in files.items():
            self.write(name, content)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new, 1))

    def append(self, name, text):
        self.write(name, self.read(name) + text)

    def files(self, folder="."):
        """Every file's bytes and mode, leaving out git's own."""
        top = self.root / folder
        paths = (path for path in top.rglob("*") if path.is_file() and ".git" not in path.relative_to(top).parts)
        return {str(path.relative_to(top)): (path.read_bytes(), path.stat().st_mode) for path in paths}

    def at(self, path):
        return Folder(self.root / path, self.env)

    def start(self, arguments="'CSV export'"):
        """Returns the ledger's folder."""
        return re.search(r"(?m)^Ledger: (.*)$", self.run(f"ledgergate start {arguments}").out)[1]

    def adopt(self, files):
        """Put files on the remote's main, past every hook, and go to a new branch from there."""
        self.write_all(files)
        self.run(
            f"git add -A && {UNHOOKED} commit -qm Adopt && git -C ../remote.git fetch -q ../work +HEAD:main"
            " && git update-ref refs/remotes/origin/main HEAD && git switch -qC feature"
        )

    def requests(self):
        """What the sample reviewer was asked."""
        log = self.root.parent / "requests"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def install_direct(self):
        self.run(INSTALL_DIRECT)

    def doors(self, branch="main"):
        """What the push hook, CI and the server say of HEAD, which must be the same. It is pushed if it passes."""
        options = "--protected" if branch == "main" else ""
        base = branch if self.attempt(f"git rev-parse -q --verify origin/{branch}").status == 0 else "main"
        results = [
            self.attempt(f"git push --dry-run origin +HEAD:refs/heads/{branch}"),
            self.attempt(f"ledgergate check --range origin/{base}..HEAD {options}"),
            self.attempt(f"git push --no-verify origin +HEAD:refs/heads/{branch}"),
        ]
        everything = "\n".join(result.said for result in results)
        assert all(bool(result.status) == bool(result.errors) for result in results), everything
        assert len({frozenset(result.errors) for result in results}) == 1, everything
        return results[0]

    def lands(self, branch="main"):
        result = self.doors(branch)
        assert not result.errors, result.said
        return result

    def is_stopped(self, *rules, branch="main"):
        result = self.doors(branch)
        assert result.errors and set(rules) <= set(result.errors), result.said
        return result

    def session(self, title, edit):
        """A whole session, committed."""
        self.run(f"ledgergate start '{title}' && {edit} && {FINISH} && {COMMIT}")


class Sandbox(Folder):
    def __init__(self, root):
        home = Path(root) / "home"
        home.mkdir()
        (home / ".gitconfig").write_text(
            "[user]\nname = tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
            '[protocol "file"]\nallow = always\n[advice]\ndetachedHead = false\n[gc]\nauto = 0\n'
            "[maintenance]\nauto = false\n"
        )
        env = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)}
        env.update(
            HOME=str(home),
            GIT_CONFIG_NOSYSTEM="1",
            GIT_CEILING_DIRECTORIES=str(root),
            GIT_EDITOR="true",
            PYTHONUTF8="1",
            PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}",
        )
        super().__init__(root, env)

    def empty(self, name="work", options=""):
        self.run(f"git init -q {options} {name}")
        return self.at(name)

    def published(self, options=""):
        """A clone whose first commit is on a bare remote's main. No hook is installed."""
        self.empty("remote.git", f"--bare {options}")
        repo = self.empty("work", options)
        repo.write_all({"app.py": APP, "lib.py": "old\n"})
        repo.run(f"git remote add origin ../remote.git && {COMMIT} && git push -qu origin main")
        return repo

    def copy_of(self, template):
        """The clone and the remote of another sandbox."""
        for name in ("remote.git", "work"):
            shutil.copytree(template.root / name, self.root / name, symlinks=True)
        config = self.root / "work/.git/config"
        config.write_text(config.read_text().replace(str(template.root), str(self.root)))
        return self.at("work")

    def clone(self, name="other", options=""):
        self.run(f"git clone -q {options} file://$PWD/remote.git {name}")
        return self.at(name)

    def upstream_commit(self, script):
        """A teammate, who has no hooks, lands a change on main."""
        mate = self.at("mate") if (self.root / "mate").exists() else self.clone("mate")
        mate.run(f"git config user.email mate@example.com && git pull -q && {script} && {COMMIT} && git push -q")

    def system_path(self):
        """As a graphical client has it, without the environment that holds ledgergate."""
        folders = self.env["PATH"].split(os.pathsep)
        return os.pathsep.join(folder for folder in folders if not Path(folder, "ledgergate").exists())
