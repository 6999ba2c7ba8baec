"""The real programs, installed from npm. Each runs in a network namespace where only a scripted model answers."""

import json

import pytest
from programs.machine import PACKAGES, Machine

import npm_tools
from sandbox import COMMIT


class Project(Machine):
    """A repository with an open session and a change, whose reviewer is the program `name`."""

    def __init__(self, name, folder, installed, namespace):
        super().__init__(name, folder, installed, namespace)
        self.configure()
        self.ledger = self.start()
        self.write("lib.py", "new\n")

    def configure(self, model=""):
        chosen = f", model: {model}" if model else ""
        self.write(".ledgergate.yaml", f"reviewers: [{{use: {self.name}, timeout: 120{chosen}}}]\n")
        self.run(f"{COMMIT.replace('-A', '.ledgergate.yaml')} && git push -q")

    def says(self, answer):
        """The reply by which this program's model gives that answer."""
        return {"tool": ["StructuredOutput", answer]} if self.name == "claude" else {"text": json.dumps(answer)}

    def review(self, *replies, status, **variables):
        return self.run(self.beside_model(["ledgergate", "review", "run"], replies), status, **variables)


@pytest.fixture(scope="session")
def namespace():
    return npm_tools.namespace()


@pytest.fixture(scope="session")
def installed(namespace):
    return npm_tools.install("programs", PACKAGES)


@pytest.fixture(params=["claude", "codex", "gemini", "pi"])
def project(request, tmp_path, installed, namespace):
    return Project(request.param, tmp_path, installed, namespace)
