"""The agent harnesses that we can hook into, and where each looks for hooks and skills."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

_SHARED_SKILLS = ".agents/skills"


class Hook(NamedTuple):
    moment: str  # as `ledgergate hook agent` takes it
    tools: str = ""  # the pattern of the tools that it is for


class Harness(NamedTuple):
    title: str
    file: str  # its settings, or our extension
    skills: str
    hooks: Mapping[str, Hook] = MappingProxyType({})  # by event, for a harness that runs commands
    extension: str = ""  # the source in `extensions/`, for one that loads JavaScript
    timeout: int = 30
    is_flat: bool = False  # an event lists its commands, with no groups between
    allows_comments: bool = False
    needs_the_top: bool = False  # it loads nothing when it is started in a subfolder
    needs_trust: bool = False  # it loads nothing until the user has trusted the folder


HARNESSES = {
    "claude": Harness(
        "Claude Code",
        ".claude/settings.json",
        ".claude/skills",
        {
            "SessionStart": Hook("start"),
            "PreToolUse": Hook("guard", "Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit"),
            "Stop": Hook("stop"),
        },
        needs_the_top=True,
    ),
    "codex": Harness(
        "Codex",
        ".codex/hooks.json",
        _SHARED_SKILLS,
        {"SessionStart": Hook("start"), "PreToolUse": Hook("guard", "Bash|apply_patch"), "Stop": Hook("stop")},
    ),
    "gemini": Harness(
        "Gemini",
        ".gemini/settings.json",
        ".gemini/skills",
        {
            "SessionStart": Hook("start"),
            "BeforeTool": Hook("guard", "^(run_shell_command|write_file|replace)$"),
            "AfterAgent": Hook("stop"),
            "BeforeModel": Hook("model"),
        },
        timeout=30_000,
        allows_comments=True,
        needs_the_top=True,
        needs_trust=True,
    ),
    "cursor": Harness(
        "Cursor",
        ".cursor/hooks.json",
        ".cursor/skills",
        {
            "sessionStart": Hook("start"),
            "beforeShellExecution": Hook("guard"),
            "stop": Hook("stop"),
            "afterFileEdit": Hook("guard"),
        },
        is_flat=True,
    ),
    "pi": Harness(
        "Pi", ".pi/extensions/ledgergate.js", _SHARED_SKILLS, extension="pi.js", needs_the_top=True, needs_trust=True
    ),
    "omp": Harness("Oh My Pi", ".omp/extensions/ledgergate.js", _SHARED_SKILLS, extension="pi.js", needs_the_top=True),
    "opencode": Harness("opencode", ".opencode/plugins/ledgergate.js", _SHARED_SKILLS, extension="opencode.js"),
}
