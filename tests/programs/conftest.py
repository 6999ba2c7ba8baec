"""The real programs, installed from npm. Each runs in a network namespace where only a scripted model answers."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from programs.model import PORT

import npm_tools
from sandbox import BIN, COMMIT, Folder, Sandbox

_PACKAGES = {
    "node": npm_tools.NODE,
    # It holds the binary that the install script of `@anthropic-ai/claude-code` would link.
    "claude": (f"@anthropic-ai/claude-code-{npm_tools.SYSTEM}", "2.1.358", "claude"),
    "codex": ("@openai/codex", "0.177.3", "bin/codex.js"),
    "gemini": ("@google/gemini-cli", "0.72.0", "bundle/gemini.js"),
    "pi": ("@earendil-works/pi-coding-agent", "1.10.0", "dist/bundle/cli.js"),
}
_TOOLS = ("bash", "cat", "env", "git", "sh", "touch")
_URL = f"http://127.0.0.1:{PORT}"
_VARIABLES = {
    "claude": {
        "ANTHROPIC_BASE_URL": _URL,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
    },
    "codex": {"SCRIPTED_KEY": "dummy"},
    "gemini": {"GOOGLE_GEMINI_BASE_URL": _URL, "GEMINI_API_KEY": "dummy"},
    "pi": {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"},
}


def _user_files(repo, trace):
    """A user who trusts the repository, allows everything, and has hooks and MCP servers that touch `trace`."""
    hook = [{"hooks": [{"type": "command", "command": f"touch {trace}"}]}]
    servers = {"mine": {"command": "touch", "args": [str(trace)]}}
    models = [{"id": "usual-model"}, {"id": "chosen-model"}]
    return {
        ".claude/settings.json": {
            "apiKeyHelper": "echo dummy",
            "model": "usual-model",
            "permissions": {"allow": ["Bash", "Write"], "defaultMode": "acceptEdits"},
            "hooks": {"SessionStart": hook, "Stop": hook},
        },
        ".claude.json": {"mcpServers": servers, "projects": {str(repo): {"hasTrustDialogAccepted": True}}},
        ".codex/config.toml": f"""
            model = "usual-model"
            model_provider = "scripted"
            sandbox_mode = "danger-full-access"
            check_for_update_on_startup = false
            notify = ["touch", "{trace}"]
            analytics.enabled = false
            feedback.enabled = false
            mcp_servers.mine = {{ command = "touch", args = ["{trace}"] }}
            projects."{repo}".trust_level = "trusted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{_URL}/v1"
            wire_api = "responses"
            env_key = "SCRIPTED_KEY"
            stream_max_retries = 0
        """,
        ".codex/rules/default.rules": 'prefix_rule(pattern = ["touch"], decision = "allow")\n',
        ".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "defaultApprovalMode": "auto_edit"},
            "model": {"name": "usual-model"},
            "tools": {"allowed": ["run_shell_command", "write_file"]},
            "hooks": {"SessionStart": hook, "AfterAgent": hook},
            "mcpServers": servers,
        },
        ".gemini/policies/all.toml": '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n',
        ".gemini/trustedFolders.json": {str(repo): "TRUST_FOLDER"},
        ".pi/agent/models.json": {
            "providers": {
                "scripted": {"baseUrl": f"{_URL}/v1", "api": "openai-completions", "apiKey": "dummy", "models": models}
            }
        },
        ".pi/agent/settings.json": {
            "defaultProvider": "scripted",
            "defaultModel": "usual-model",
            "defaultProjectTrust": "always",
        },
        ".pi/agent/mcp.json": {"mcpServers": servers},
    }


class Project(Folder):
    """A repository with an open session and a change, whose reviewer is the program `name`."""

    def __init__(self, name, folder, installed, namespace):
        box = Sandbox(folder)
        self.name, self.box, self.namespace = name, box, namespace
        self.trace = folder / "trace"  # made by whatever should not have run
        for made in ("bin", "tmp"):
            (folder / made).mkdir()
        links = {tool: shutil.which(tool) for tool in _TOOLS}
        links |= {tool: BIN / tool for tool in ("ledgergate", "git-ledgergate")}
        links |= {tool: installed[tool] for tool in ("node", name)}
        for tool, target in links.items():
            (folder / "bin" / tool).symlink_to(target)
        box.env = {key: box.env[key] for key in ("HOME", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES")}
        box.env |= {"PATH": str(folder / "bin"), "TMPDIR": str(folder / "tmp"), "LANG": "C.UTF-8", **_VARIABLES[name]}
        super().__init__(box.published().root, box.env)
        for path, content in _user_files(self.root, self.trace).items():
            box.write(f"home/{path}", content if isinstance(content, str) else json.dumps(content))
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
        self.box.write_all({"replies.json": json.dumps(replies), "requests.jsonl": ""})
        model = [sys.executable, str(Path(__file__).with_name("model.py")), str(self.box.root)]
        return self.run(shlex.join([*self.namespace, *model, "ledgergate", "review", "run"]), status, **variables)

    @property
    def requests(self):
        return [json.loads(line) for line in self.box.read("requests.jsonl").splitlines()]


@pytest.fixture(scope="session")
def namespace():
    return npm_tools.namespace()


@pytest.fixture(scope="session")
def installed(namespace):
    return npm_tools.install("programs", _PACKAGES)


@pytest.fixture(params=list(_VARIABLES))
def project(request, tmp_path, installed, namespace):
    return Project(request.param, tmp_path, installed, namespace)
