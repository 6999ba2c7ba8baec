"""The parts of the docs that are made from the code. Running this file rewrites them."""

import argparse
import html
import re
import tempfile

from ledgergate.cli.main import build_parser
from ledgergate.rules.catalog import RULES
from samples import POLICY, ledger
from sandbox import COMMIT, PROJECT, Sandbox

NOTICE = "<!-- Made from the code by `tox -e docs`. -->\n"
COLOURS = {r"error\[.*?\]": "#ff7b72", r"  fix:": "#79c0ff", r"  note:.*": "#8b949e", r"\$ .*": "#7ee787"}


def rules():
    sections = (
        f"## {rule.name}\n\n{rule.summary} By default {'an error' if rule.severity == 'error' else 'a warning'}"
        f"{'' if rule.waivable else ', and never waived'}.\n\n{rule.explanation}\n"
        for rule in RULES.values()
    )
    lead = "`ledgergate explain RULE` prints these. [Config](config.md) changes a rule's severity."
    return "\n".join([f"{NOTICE}# Rules\n\n{lead}\n", *sections])


def _argument(action):
    words = list(action.option_strings)
    if action.nargs != 0:
        words.append(action.metavar or " or ".join(action.choices or [action.dest.upper()]))
    required = " (required)" if action.required and action.option_strings else ""
    return f"| `{' '.join(words)}` | {action.help}{required} |\n"


def commands():
    top = build_parser()
    parsers = next(action for action in top._actions if isinstance(action, argparse._SubParsersAction)).choices
    head = "| Argument | Meaning |\n|---|---|\n"
    shared = [action for action in top._actions if action.dest in ("session", "dir")]
    text = f"{NOTICE}# Commands\n\n{top.epilog.splitlines()[-1].capitalize()}. Commands on a ledger also take:\n\n"
    text += head + "".join(map(_argument, shared))
    for name, parser in parsers.items():
        own = "".join(_argument(action) for action in parser._actions if action.dest not in ("help", "session", "dir"))
        examples = "\n".join(line.strip() for line in parser.epilog.splitlines()[1:])
        text += f"\n## {name}\n\n{parser.description}\n\n```text\n{examples}\n```\n"
        if own:
            text += f"\n{head}{own}"
    return text


def json_keys():
    """The keys that reference/json.md lists, by the first cell of their row. Tests hold them to what is printed."""
    tables = re.findall(
        r"(?m)^\| Of \| Keys \|\n.*\n((?:\|.*\n)+)", (PROJECT / "docs/reference/json.md").read_text("utf-8")
    )
    rows = re.findall(r"(?m)^\| (.*?) \| (.*) \|$", "".join(tables))
    return {of.replace("`", ""): re.findall(r"\w+", keys) for of, keys in rows}


def _refusal():
    with tempfile.TemporaryDirectory() as folder:
        repo = Sandbox(folder).published()
        repo.install_direct()
        repo.adopt(POLICY)
        repo.write_all({**ledger(), "src/export.py": "reviewed\n"})
        repo.run("ledgergate finish --lesson 'Quote every field' && echo later >> src/export.py")
        return repo.refused(COMMIT).err


def picture():
    lines = ['$ git commit -m "Export orders as CSV"', *_refusal().splitlines()]
    rows = []
    for number, line in enumerate(map(html.escape, lines)):
        for pattern, colour in COLOURS.items():
            line = re.sub(f"^{pattern}", rf'<tspan fill="{colour}">\g<0></tspan>', line)
        rows.append(f'<text x="16" y="{28 + 20 * number}" xml:space="preserve">{line}</text>\n')
    size = f'width="{32 + round(8.5 * max(map(len, lines)))}" height="{24 + 20 * len(lines)}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="monospace" font-size="14" fill="#e6edf3">\n'
        f'<rect {size} rx="8" fill="#0d1117"/>\n{"".join(rows)}</svg>\n'
    )


MADE = {"reference/rules.md": rules, "reference/commands.md": commands, "refusal.svg": picture}

if __name__ == "__main__":
    for name, make in MADE.items():
        (PROJECT / "docs" / name).write_text(make(), encoding="utf-8")
