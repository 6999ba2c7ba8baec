"""Splitting a PowerShell script into simple commands, and reading the arguments of a cmdlet."""

import re

from .shell import DEPTH, UNKNOWN, Command

# Patterns are compiled on first use, so that a POSIX command does not pay for them.
_SINGLE, _DOUBLE = "'‘’‚‛", '"“”„'
_COMMENT = r"`\r?\n|<#.*?(?:#>|\Z)|#[^\r\n]*"
_GAP = rf"(?:[^\S\r\n]|{_COMMENT})+"
_GAP_OR_LINES = rf"(?:\s|{_COMMENT})+"
_WORD_END = r"[\s;|&(){},]|\Z"
_VARIABLE = r"\$(?:\{(?P<braced>[^}]*)\}?|(?P<name>\w+(?::\w+)?))"
# An optional type, a variable or several, and then `=`, `+=` or the `in` of a loop.
_ASSIGNMENT = (
    r"(?:\[[\w.]+(?:\[\])?\] *)?\$(?P<name>[\w:.]+|\{[\w:]+\})(?:, *\$\w+)*(?:[ \t]*(?P<operator>\+?=)|[ \t]+in\b)"
)
# What may stand before a statement: a keyword, a function's name, or the call of a block.
_PREAMBLE = (
    r"(?:if|elseif|else|foreach|for|while|do|until|switch|try|catch|finally|return|param|begin|process|end)"
    r"(?=[\s({])|function\s+[\w:-]+|[&.]\s*(?=\{)"
)
_EXPRESSION = rf"[$@(\[{{!,+\-{_SINGLE}{_DOUBLE}]|\d+(?![\w\\/-])"
_ESCAPES = {"0": "\0", "a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_LONGEST_VARIABLE = 300  # A longer value is forgotten, or `$a = "$a$a"` could double it without end.

ALIASES = {
    **dict.fromkeys(("rm", "ri", "del", "erase", "rd", "rmdir"), "remove-item"),
    **dict.fromkeys(("mv", "mi", "move"), "move-item"),
    **dict.fromkeys(("cp", "cpi", "copy"), "copy-item"),
    **dict.fromkeys(("ren", "rni"), "rename-item"),
    **dict.fromkeys(("start", "saps"), "start-process"),
    "ac": "add-content",
    "clc": "clear-content",
    "cli": "clear-item",
    "iex": "invoke-expression",
    "ni": "new-item",
    "sc": "set-content",
    "si": "set-item",
    "tee": "tee-object",
}
_SWITCHES = "whatif wait nonewwindow passthru usenewenvironment loaduserprofile verbose"
_PARAMETERS = (
    "path literalpath filepath destination newname name value itemtype type encoding filter include exclude width "
    "inputobject command argumentlist args workingdirectory windowstyle verb erroraction errorvariable warningaction "
    "redirectstandardinput redirectstandardoutput redirectstandarderror"
)
_SYNONYMS = {
    "literalpath": "path",
    "filepath": "path",
    "args": "argumentlist",
    "type": "itemtype",
    "include": "filter",
    "ea": "erroraction",
}


class _Array(list[str]):
    """The values of `@(...)`. Even if there is only one, `+` adds an item to it and no text."""


class _Scanner:
    """Its methods return values: the strings that a piece of script stands for, with UNKNOWN for a computed one."""

    def __init__(self, script: str):
        self.script, self.at, self.depth = script, 0, 0
        self.found: list[Command] = []
        self.variables = {"null": [""], "true": ["True"], "false": ["False"]}

    def _sees(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern, re.IGNORECASE | re.DOTALL).match(self.script, self.at)

    def _take(self, pattern: str) -> re.Match[str] | None:
        if match := self._sees(pattern):
            self.at = match.end()
        return match

    def statements(self, is_table: bool = False) -> list[str]:
        values: list[str] = []
        while self.at < len(self.script):
            if self._take(r"[)}]"):
                if self.depth:
                    break
            elif not (self._take(_GAP_OR_LINES) or self._take(r"[;|]|&&")):
                if is_table:
                    self._take(r"\w+[ \t]*=\s*")
                values += self._statement()
        return values

    def _bracketed(self, is_table: bool = False) -> list[str]:
        """Reads on from an opening bracket, and past the closing one."""
        if self.depth >= DEPTH:
            return [UNKNOWN]
        self.depth += 1
        values = self.statements(is_table)
        self.depth -= 1
        return values

    def _statement(self) -> list[str]:
        assignment = None
        while match := self._take(_ASSIGNMENT) or self._take(_PREAMBLE):
            assignment = match if match.lastgroup else assignment
            self._take(_GAP_OR_LINES)
        values = self._pipeline()
        if not assignment:
            return values
        name = assignment["name"].strip("{}").lower()
        if assignment["operator"] == "+=":
            values = _evaluate([self.variables.get(name, [""]), ["+"], values])
        if name.startswith("env:"):
            self.found.append(Command([f"${assignment['name'].strip('{}')}", "=", " ".join(values)]))
        elif name != "null":
            self.variables[name] = values if len(" ".join(values)) <= _LONGEST_VARIABLE else [UNKNOWN]
        return []

    def _pipeline(self) -> list[str]:
        piped: list[str] = []
        while True:
            command = Command()
            command.input = piped
            if self._take(r"&(?!&)|\.(?=[\s$('\"])") or not self._sees(_EXPRESSION):
                command.words = self._arguments(command)
                values, piped = _output(command.words), command.words[1:] or piped
            else:
                values = piped = self._expression(command)
            self.found.append(command)
            if not self._take(r"\s*\|(?!\|)"):
                return values
            self._take(_GAP_OR_LINES)

    def _reaches_word(self, command: Command) -> bool:
        """Passes over gaps and redirections. False at the end of the command."""
        while True:
            self._take(_GAP)
            if self._take(r"[1-6*]?>&[12]"):
                continue
            if not self._take(r"[1-6*]?>>?"):
                return not self._sees(r"[\r\n;|&)}]|\Z")
            self._take(_GAP)
            command.written += filter(None, self._word())

    def _arguments(self, command: Command) -> list[str]:
        words: list[str] = []
        while self._reaches_word(command):
            if verbatim := self._take(r'--%(?=\s)((?:"[^"\r\n]*"?|&(?!&)|[^"|&\r\n])*)'):
                words += windows_words(verbatim[1])
            elif self._take(","):
                self._take(_GAP_OR_LINES)
            else:
                # A cmdlet takes `a,b` as a list, and any other program takes it as one word.
                is_cmdlet = bool(words) and _is_cmdlet(words[0])
                words += self._word(ends_at_comma=is_cmdlet)
        return words

    def _expression(self, command: Command) -> list[str]:
        """A list such as `'a', 'b' + 'c'`. An item with any other operator is unknown."""
        items: list[list[list[str]]] = [[]]
        while self._reaches_word(command):
            if self._take(r"\{"):
                self._bracketed()
                return [UNKNOWN]  # The next statement may follow a block at once.
            if method := self._take(r"(\[[\w.]+\]::\w+)\("):
                self.found.append(Command([method[1], *self._bracketed()]))
                items[-1].append([UNKNOWN])
            elif operator := self._take("[,+]"):
                self._take(_GAP_OR_LINES)
                if operator[0] == ",":
                    items.append([])
                else:
                    items[-1].append(["+"])
            else:
                items[-1].append(self._word())
        values = [_evaluate(item) for item in items if item]
        return values[0] if len(values) == 1 else [value for item in values for value in item]

    def _word(self, ends_at_comma: bool = True) -> list[str]:
        """One argument or operand. An array makes several words of it."""
        start = self.at
        if opening := self._take(r"@?\{"):
            self._bracketed(is_table=opening[0] == "@{")
            return [UNKNOWN]
        values: list[str]
        if self._take(r"@\("):
            values = _Array(self._bracketed())
        elif self._take(r"\$?\("):
            values = self._bracketed()
        elif splat := self._take(r"@(\w+)"):
            values = self.variables.get(splat[1].lower(), [splat[0]])
        elif (text := self._here_string()) is not None or (text := self._string()) is not None:
            values = [text]
        elif variable := self._take(_VARIABLE):
            values = self._variable(variable)
            if not self._sees(rf"{_WORD_END}|[>+\[]|\.\w"):
                self.at = start
                return [self._bare_word(ends_at_comma)]
        else:
            return [self._bare_word(ends_at_comma)]
        while member := self._take(r"\.\w+\(?|\[[\w$-]*\]"):
            values = [UNKNOWN]
            if member[0].endswith("("):
                self._bracketed()
        return values

    def _variable(self, match: re.Match[str]) -> list[str]:
        return self.variables.get((match["name"] or match["braced"]).lower(), [match[0]])

    def _bare_word(self, ends_at_comma: bool) -> str:
        pieces = []
        while not self._sees(rf"{_WORD_END}|`\r?\n") or (not ends_at_comma and self._sees(",")):
            text = self._string()
            pieces.append(self._piece() if text is None else text)
        return "".join(pieces)

    def _piece(self) -> str:
        """The next escape, substitution, variable or plain text, where those are expanded."""
        if escape := self._take("`(.?)"):
            return _ESCAPES.get(escape[1], escape[1])
        if self._take(r"\$\("):
            return " ".join(self._bracketed())
        if variable := self._take(_VARIABLE):
            return " ".join(self._variable(variable))
        plain = self._take(r"[\w./\\-]+|.")
        return plain[0] if plain else ""

    def _string(self) -> str | None:
        if literal := self._take(rf"[{_SINGLE}]((?:[^{_SINGLE}]+|[{_SINGLE}]{{2}})*)[{_SINGLE}]?"):
            return re.sub(rf"[{_SINGLE}]([{_SINGLE}])", r"\1", literal[1])
        if not self._take(f"[{_DOUBLE}]"):
            return None
        pieces = []
        while not self._take(rf"[{_DOUBLE}](?![{_DOUBLE}])|\Z"):
            doubled = self._take(f"[{_DOUBLE}](.)")
            pieces.append(doubled[1] if doubled else self._piece())
        return "".join(pieces)

    def _here_string(self) -> str | None:
        """It ends only at a quote and `@` that start a line."""
        opening = self._take(rf"@([{_SINGLE}{_DOUBLE}])[ \t]*(?=\r?\n)")
        if not opening:
            return None
        if opening[1] in _SINGLE:
            body = self._take(rf"(.*?)(?:\r?\n[{_SINGLE}]@|\Z)")
            text = body[1] if body else ""
        else:
            pieces = []
            while not self._take(rf"\r?\n[{_DOUBLE}]@|\Z"):
                pieces.append(self._piece())
            text = "".join(pieces)
        return text.partition("\n")[2]


def _is_cmdlet(name: str) -> bool:
    return bool(re.match(r"[A-Za-z]{1,20}-\w", name)) or name[:20].lower() in ALIASES


def _evaluate(terms: list[list[str]]) -> list[str]:
    """The value of one operand, or of several with `+` between them."""
    operands, operators = terms[::2], terms[1::2]
    if any(operator != ["+"] for operator in operators):
        return [UNKNOWN]
    values = [value for operand in operands for value in operand]
    is_array = isinstance(operands[0], _Array) or len(operands[0]) != 1
    return _Array(values) if is_array else ["".join(values)]


def _output(words: list[str]) -> list[str]:
    """What a command prints. Only a path that is put together from its parts is known."""
    if words and words[0].lower() == "join-path":
        return ["/".join(word for word in words[1:] if not word.startswith("-"))]
    return [UNKNOWN]


def split(script: str) -> list[Command]:
    """In the order in which they run. Those in brackets come before the command that holds them.

    `$env:NAME = value` is a command of those three words, and `[Type]::Method(a, b)` is one with two arguments.
    """
    scanner = _Scanner(script)
    scanner.statements()
    return [command for command in scanner.found if command.words or command.written]


def windows_words(line: str) -> list[str]:
    """The words that a Windows program makes of its command line, where only double quotes group."""
    words = re.findall(r'(?:\\"|"(?:\\"|[^"])*"?|[^\s"])+', line)
    return [re.sub(r'\\(")|"', r"\1", word) for word in words]


def _parameter(option: str) -> str | None:
    """The known parameter that an option names. One or two letters are more likely a POSIX option, as in `rm -f`."""
    name = option[1:].lower()
    known = [*_PARAMETERS.split(), *_SWITCHES.split()]
    name = next((full for full in known if len(name) > 2 and full.startswith(name)), name)
    return _SYNONYMS.get(name, name if name in known else None)


def parameters(arguments: list[str], *positions: str) -> dict[str, list[str]]:
    """A cmdlet's arguments by lower-case parameter. Unnamed ones fill those `positions` that no name has taken."""
    bound: dict[str, list[str]] = {}
    unnamed: list[tuple[str, str]] = []  # each with the parameter of the word before it, if that was named
    latest, awaits_value = "", False
    for word in arguments:
        option, _, attached = word.partition(":")
        if awaits_value:
            bound[latest].append(word)
            awaits_value = False
        elif word.startswith("-") and (name := _parameter(option)):
            bound[name] = [attached] if attached else []
            if name not in _SWITCHES.split():
                latest, awaits_value = name, not attached
        elif not word.startswith("-") or "argumentlist" in positions:
            unnamed.append((latest, word))
            latest = ""
    free = [name for name in positions if name not in bound]
    target = positions[0]
    for before, word in unnamed:
        # With no position free, the word continues a list, as in `-Path a, b`.
        target = free.pop(0) if free else before or target
        bound.setdefault(target, []).append(word)
    return bound
