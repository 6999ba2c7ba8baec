"""Repairing the code fences of a plan that quotes a whole Markdown file, with three backticks inside three."""

import re

_REACH = 200  # fence lines that one quoted file may hold


def repair(text: str) -> str:
    """Lengthen each fence that holds another of its own length, which is what its author meant.

    A fence line with a language can only open, so it shows the nesting. Line numbers stay as they are.
    """
    lines = text.split("\n")
    fences = [(n, m) for n, line in enumerate(lines) if (m := re.match(r"([ \t]*)(`{3,}|~{3,})([^`]*)$", line))]
    position = 0
    while position < len(fences):
        start, opener = fences[position]
        depth, nested, plain_end = 1, False, None
        for later in range(position + 1, min(position + _REACH, len(fences))):
            fence = fences[later][1]
            if not fence[2].startswith(opener[2]) or len(fence[1]) > len(opener[1]) + 3:
                continue
            if fence[3].strip():
                depth, nested = depth + 1, True
                continue
            plain_end = later if plain_end is None else plain_end
            depth -= 1
            if not depth:
                break
        if depth:
            position = (position if plain_end is None else plain_end) + 1
            continue
        if nested:
            for number in (start, fences[later][0]):
                lines[number] = lines[number].replace(opener[2], opener[2] * 3, 1)
        position = later + 1
    return "\n".join(lines)
