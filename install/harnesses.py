"""The agent harnesses that we can hook into, and where each looks for hooks and skills."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

_SHARED_SKILLS = ".agents/skills"
_AT_TOP = "loads our hooks only when it is started at the top of the working tree"
_TRUSTED = f"{_AT_TOP}, and once the folder is trusted"


class Hook(NamedTuple):
    moment: str  # as `ledgergate hook agent` takes it
    tools: str = ""  # the pattern of the tools that it is for


class Harness(NamedTuple):
    file: str  # its settings, or our extension
    skills: str
    hooks: Mapping[str, Hook] = MappingProxyType({})  # by event, for a harness that runs commands
    extension: str = ""  # the source in `extensions/`, for one that loads JavaScript
    timeout: int = 30
    is_flat: bool = False  # an event lists its commands, with no groups between
    allows_comments: bool = False
    condition: str = ""  # what it takes for it to load our hooks, which no file here tells


HARNESSES = {
    "claude": Harness(
        ".claude/settings.json",
        ".claude/skills",
        {
            "SessionStart": Hook("start"),
            "PreToolUse": Hook("guard", "Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit"),
            "Stop": Hook("stop"),
        },
        condition=f"Claude Code {_AT_TOP}",
    ),
    "codex": Harness(
        ".codex/hooks.json",
        _SHARED_SKILLS,
        {"SessionStart": Hook("start"), "PreToolUse": Hook("guard", "Bash|apply_patch"), "Stop": Hook("stop")},
        condition="Codex skips our hooks in silence until you trust the folder, and each of them under /hooks",
    ),
    "gemini": Harness(
        ".gemini/settings.json",
        ".gemini/skills",
        {
            "SessionStart": Hook("start"),
            "BeforeTool": Hook("guard", "^(run_shell_command|write_file|replace)$"),
            "AfterTool": Hook("edited", "^(write_file|replace)$"),
            "AfterAgent": Hook("stop"),
            "BeforeModel": Hook("model"),
        },
        timeout=30_000,
        allows_comments=True,
        condition=f"Gemini {_TRUSTED}",
    ),
    "cursor": Harness(
        ".cursor/hooks.json",
        ".cursor/skills",
        {
            "sessionStart": Hook("start"),
            "beforeShellExecution": Hook("guard"),
            "stop": Hook("stop"),
            "afterFileEdit": Hook("guard"),
            "postToolUse": Hook("edited", "Write"),
        },
        is_flat=True,
    ),
    "pi": Harness(".pi/extensions/ledgergate.js", _SHARED_SKILLS, extension="pi.js", condition=f"Pi {_TRUSTED}"),
    "omp": Harness(".omp/extensions/ledgergate.js", _SHARED_SKILLS, extension="pi.js", condition=f"Oh My Pi {_AT_TOP}"),
    "opencode": Harness(".opencode/plugins/ledgergate.js", _SHARED_SKILLS, extension="opencode.js"),
}


def conditions(names: Iterable[str]) -> list[str]:
    return [f"{HARNESSES[name].condition}." for name in names if HARNESSES[name].condition]
