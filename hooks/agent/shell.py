"""Splitting a shell script into simple commands. `shlex` knows neither here-documents nor substitutions."""

import re

# Longest first. The guard splits every command, and to compile a pattern would take longer than the splitting.
_BLANKS = (" ", "\t", "\\\n", "\\\r\n")
_REDIRECTS = ("<<<", "<<-", "&>>", ">>&", ">>|", "<<", "&>", ">>", ">&", ">|", "<&", "<>", ">", "<")
_ENDS = ("\r\n", "&&", "||", "|&", "\n", ";", "(", ")", "|", "&")
DEPTH = 20  # how far substitutions are followed into one another
UNKNOWN = "$()"  # stands in a word for what only running the script would tell


class SimpleCommand:
    def __init__(self, words: list[str] | None = None) -> None:
        self.words = words or []
        self.written: list[str] = []  # targets of `>`
        self.input: list[str] = []  # here-documents, and the words of a command piped into it
        self.end = ""  # what follows it, such as `&&`
        self.subshell: tuple[int, ...] = ()  # where each of the brackets and substitutions around it opens


class _Scanner:
    def __init__(self, script: str, found: list[SimpleCommand], depth: int, subshell: tuple[int, ...] = ()):
        self.script, self.found, self.depth, self.subshell, self.at = script, found, depth, subshell, 0

    def commands(self, inside_brackets: bool = False) -> None:
        command, redirect, brackets = SimpleCommand(), "", 0
        documents: list[tuple[SimpleCommand, str, bool]] = []
        while self.at < len(self.script):
            if self.script[self.at] == "#":
                self.at += len(self.script[self.at :].partition("\n")[0])
            elif self._take(_BLANKS):
                continue
            elif operator := self._take(_REDIRECTS):
                redirect = operator
            elif end := self._take(_ENDS):
                command.end, redirect = end, ""  # `<(` begins a command, and names no file.
                self._add(command)
                if end in ("(", ")"):
                    self.subshell = (*self.subshell, self.at) if end == "(" else self.subshell[:-1]
                piped, command = command, SimpleCommand()
                if end in ("|", "|&"):
                    command.input = [*piped.words[1:], *piped.input]
                brackets += {"(": 1, ")": -1}.get(end, 0)
                if inside_brackets and brackets < 0:
                    return
                while end.endswith("\n") and documents:
                    self._document(*documents.pop(0))
            else:
                start, word = self.at, self._word()
                if self.script[start : self.at].isdigit() and self.script.startswith(("<", ">"), self.at):
                    continue  # the `2` of `2>`
                if redirect == "<<<":
                    command.input.append(word)
                elif "<<" in redirect:
                    documents.append((command, word, self.script[start : self.at] == word))
                elif "<" not in redirect and not redirect.endswith("&"):  # `2>&1` names no file.
                    (command.written if redirect else command.words).append(word)
                redirect = ""
        self._add(command)

    def _take(self, tokens: tuple[str, ...]) -> str:
        """Move past the first of the tokens that comes next, and return it, or "" if none does."""
        found = next((token for token in tokens if self.script.startswith(token, self.at)), "")
        self.at += len(found)
        return found

    def _add(self, command: SimpleCommand) -> None:
        command.subshell = self.subshell
        self.found.append(command)

    def _document(self, command: SimpleCommand, delimiter: str, expands: bool) -> None:
        end = re.compile(rf"(?m)^\t*{re.escape(delimiter)}(?:\r?$|(?=\)))").search(self.script, self.at)
        body = self.script[self.at : end.start() if end else None]
        self.at = end.end() if end else len(self.script)
        command.input.append(body)
        if expands and self.depth < DEPTH:
            _Scanner(body, self.found, self.depth + 1, self.subshell)._quoted("")

    def _until(self, closing: str) -> str:
        end = self.script.find(closing, self.at + 1)
        end = len(self.script) if end < 0 else end
        inside, self.at = self.script[self.at + 1 : end], end + 1
        return inside

    def _substitution(self) -> bool:
        if self.depth >= DEPTH:
            return False
        if self.script[self.at] == "`":
            _Scanner(self._until("`"), self.found, self.depth + 1, (*self.subshell, self.at)).commands()
        elif self.script.startswith("$(", self.at):
            self.at, self.depth, self.subshell = self.at + 2, self.depth + 1, (*self.subshell, self.at)
            self.commands(inside_brackets=True)
            self.depth -= 1
        else:
            return False
        return True

    def _quoted(self, closing: str) -> str:
        pieces = []
        while self.at < len(self.script) and self.script[self.at] != closing:
            if self.script[self.at] == "\\" and self.script[self.at + 1 : self.at + 2] in ('"', "\\", "$", "`"):
                self.at += 1
            elif self._substitution():
                pieces.append(UNKNOWN)
                continue
            pieces.append(self.script[self.at])
            self.at += 1
        self.at += 1
        return "".join(pieces)

    def _word(self) -> str:
        pieces = []
        while self.at < len(self.script) and self.script[self.at] not in " \t\n;&|()<>":
            character = self.script[self.at]
            if character == "'":
                pieces.append(self._until("'"))
            elif character == '"':
                self.at += 1
                pieces.append(self._quoted('"'))
            elif character == "\\":
                pieces.append(self.script[self.at + 1 : self.at + 2].strip("\n"))
                self.at += 2
            elif self._substitution():
                pieces.append(UNKNOWN)
            else:
                is_quote_mark = character == "\r" or self.script.startswith(("$'", '$"'), self.at)
                pieces.append("" if is_quote_mark else character)
                self.at += 1
        return "".join(pieces)


def split(script: str) -> list[SimpleCommand]:
    """Return a script's commands as they run: those in a substitution come before the command that holds it."""
    found: list[SimpleCommand] = []
    _Scanner(script, found, 0).commands()
    return [command for command in found if command.words or command.written]
