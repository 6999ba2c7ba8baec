"""A user's machine with one agent program on it, which can reach only the scripted model."""

import json
import shlex
import shutil
import sys
from pathlib import Path

from programs.model import PORT

import npm_tools
from sandbox import BIN, Folder, Sandbox

PACKAGES = {
    "node": npm_tools.NODE,
    # It holds the binary that the install script of `@anthropic-ai/claude-code` would link.
    "claude": (f"@anthropic-ai/claude-code-{npm_tools.SYSTEM}", "2.1.358", "claude"),
    "codex": ("@openai/codex", "0.177.3", "bin/codex.js"),
    "gemini": ("@google/gemini-cli", "0.72.0", "bundle/gemini.js"),
    "pi": ("@earendil-works/pi-coding-agent", "1.10.0", "dist/bundle/cli.js"),
    "opencode": (f"opencode-{npm_tools.SYSTEM}", "1.19.5", "bin/opencode"),
    # The newest release whose dependencies were all published. It runs on Bun.
    "omp": ("@oh-my-pi/pi-coding-agent", "18.2.3", "dist/cli.js"),
    "bun": (f"@oven/bun-{npm_tools.SYSTEM.replace('arm64', 'aarch64')}", "1.5.0", "bin/bun"),
}
_TOOLS = ("bash", "cat", "env", "git", "sh", "test", "touch")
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
    "omp": {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"},
    "opencode": {
        f"OPENCODE_DISABLE_{what}": "1" for what in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    }
    # Before it loads a plugin, it tries to fetch the package of its plugin API.
    | {"npm_config_fetch_retries": "0"},
}


def _user_files(repo, trace):
    """A user who trusts the repository, allows everything, and has hooks and MCP servers that touch `trace`."""
    hook = [{"hooks": [{"type": "command", "command": f"touch {trace}"}]}]
    servers = {"mine": {"command": "touch", "args": [str(trace)]}}
    models = [{"id": "usual-model"}, {"id": "chosen-model"}]
    provider = {"baseUrl": f"{_URL}/v1", "api": "openai-completions", "apiKey": "dummy", "models": models}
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
        ".pi/agent/models.json": {"providers": {"scripted": provider}},
        ".pi/agent/settings.json": {
            "defaultProvider": "scripted",
            "defaultModel": "usual-model",
            "defaultProjectTrust": "always",
        },
        ".pi/agent/mcp.json": {"mcpServers": servers},
        ".omp/agent/models.yml": {"providers": {"scripted": provider}},
        ".omp/agent/config.yml": {"modelRoles": {"default": "scripted/usual-model"}},
        ".config/opencode/opencode.json": {
            "model": "scripted/usual-model",
            "provider": {
                "scripted": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": f"{_URL}/v1", "apiKey": "dummy"},
                    "models": {model["id"]: {} for model in models},
                }
            },
        },
    }


class Machine(Folder):
    """A clone, with a PATH, a HOME and an environment that have nothing of the real machine's."""

    def __init__(self, name, folder, installed, namespace):
        box = Sandbox(folder)
        self.name, self.box, self.namespace = name, box, namespace
        self.trace = folder / "trace"  # made by whatever should not have run
        for made in ("bin", "tmp"):
            (folder / made).mkdir()
        links = {tool: shutil.which(tool) for tool in _TOOLS}
        links |= {tool: BIN / tool for tool in ("ledgergate", "git-ledgergate")}
        links |= {tool: installed[tool] for tool in ("node", "bun", name)}
        for tool, target in links.items():
            (folder / "bin" / tool).symlink_to(target)
        box.env = {key: box.env[key] for key in ("HOME", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES")}
        box.env |= {"PATH": str(folder / "bin"), "TMPDIR": str(folder / "tmp"), "LANG": "C.UTF-8", **_VARIABLES[name]}
        super().__init__(box.published().root, box.env)
        for path, content in _user_files(self.root, self.trace).items():
            box.write(f"home/{path}", content if isinstance(content, str) else json.dumps(content))

    def beside_model(self, command, replies):
        """The shell line that runs a command while the scripted model gives these replies."""
        self.box.write_all({"replies.json": json.dumps(replies), "requests.jsonl": ""})
        model = [sys.executable, str(Path(__file__).with_name("model.py")), str(self.box.root)]
        return shlex.join([*self.namespace, *model, *command])

    @property
    def requests(self):
        return [json.loads(line) for line in self.box.read("requests.jsonl").splitlines()]

    def was_sent(self, words):
        return any(words in text for text in texts(self.requests))


def texts(value):
    """Every string in a request."""
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in texts(item)]
    return [value] if isinstance(value, str) else []
