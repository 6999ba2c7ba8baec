"""What a harness tells a hook, in one shape. Our own extensions use Claude Code's keys."""

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EDIT_TOOLS = {"edit", "multiedit", "notebookedit", "write", "write_file", "replace", "apply_patch", "patch", "delete"}
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
_FOLDER_KEYS = ("workdir", "dir_path", "working_directory", "cwd")
# On Windows these run every command with PowerShell, whatever they call the tool.
_USE_THE_SYSTEMS_SHELL = ("codex", "gemini", "cursor")


def _first_text(given: "dict[str, Any]", keys: "tuple[str, ...]") -> str:
    return next((value for key in keys if isinstance(value := given.get(key), str) and value), "")


class Event:
    def __init__(self, given: "dict[str, Any]", harness: str):
        self.given = given
        self.harness = "cursor" if "cursor_version" in given else harness  # Cursor runs Claude Code's hooks too.
        self.name = _first_text(given, ("hook_event_name",))
        self.folder: str = given.get("cwd") or (given.get("workspace_roots") or [os.getcwd()])[0]
        self.conversation = _first_text(given, ("session_id", "conversation_id"))
        self.model = _first_text(given.get("llm_request") or given, ("model",))
        # A main agent that was started as one kind of agent has a type too, and no id.
        self.agent = (_first_text(given, ("agent_type",)) or "subagent") if given.get("agent_id") else ""
        self._tool = _first_text(given, ("tool_name",)).lower()
        self._input: dict[str, Any] = given.get("tool_input") or given

    @property
    def is_edit(self) -> bool:
        return self._tool in _EDIT_TOOLS or self.name == "afterFileEdit"

    @property
    def edited(self) -> "list[str]":
        """The paths that an edit tool is given, by name or in a patch, each as a whole path."""
        named = [*filter(None, [_first_text(self._input, _PATH_KEYS)]), *self._input.get("paths", ())]
        patch = _first_text(self._input, ("command", "patchText", "input"))
        paths = named or re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", patch)
        return [os.path.join(self.folder, os.path.expanduser(path)) for path in paths]

    @property
    def reader(self) -> str:
        """Who reads what a hook adds. A subagent has a context of its own."""
        return f"{self.conversation} {self.given.get('agent_id') or ''}"

    @property
    def takes_context_before_edit(self) -> bool:
        """Whether the guard's answer can add to what the model reads. Elsewhere, a hook after the edit does."""
        return self.harness not in ("gemini", "cursor")

    @property
    def command(self) -> str:
        command = self._input.get("command") or ""
        if isinstance(command, list):
            import shlex

            return shlex.join(command)
        if self.is_powershell:  # Its paths and its continued lines, as a POSIX shell writes them.
            return re.sub(r"`\r?\n", " ", str(command).replace("\\", "/"))
        return str(command)

    @property
    def command_folder(self) -> str:
        return os.path.join(self.folder, _first_text(self._input, _FOLDER_KEYS))

    def folder_of(self, guess: str) -> str:
        """Return the folder of a command, or the agent's own if that can't be told or is yet to be made."""
        return guess if os.path.isdir(guess) else self.folder

    @property
    def variables(self) -> "dict[str, str]":
        """The variables that Oh My Pi's shell tool is given beside the command."""
        return {name: str(value) for name, value in (self._input.get("env") or {}).items()}

    @property
    def is_powershell(self) -> bool:
        return self._tool == "powershell" or (os.name == "nt" and self.harness in _USE_THE_SYSTEMS_SHELL)

    @property
    def has_hooks_off(self) -> bool:
        """Whether the harness's shell turns git's hooks off."""
        return self.harness == "gemini"

    @property
    def may_be_objected_to(self) -> bool:
        """Whether the agent stopped of itself, and not after an objection."""
        is_again = self.given.get("stop_hook_active") or self.given.get("loop_count")
        return not is_again and self.given.get("status", "completed") == "completed"
