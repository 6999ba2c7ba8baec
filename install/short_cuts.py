"""Lines in pre-commit's own scripts, which are bash, that leave it unstarted where it would run only our script.

`pre-commit install` writes its scripts anew. The hooks are then slower again, and judge the same.
"""

import re

_OPENING = "# Added by `ledgergate install`."
FOR_PUSH = f"""\
{_OPENING} For a push of only new refs that bring no commits, pre-commit would start git
# once for each ref, and then run nothing but the script beside this one.
refs=$(cat)
if [ -n "$refs" ]; then
    exec <<<"$refs"
    if [ -x "$0.legacy" ] && ! grep -qv ' 00*$' <<<"$refs" &&
        [ -z "$(cut -d' ' -f2 <<<"$refs" | git rev-list -1 --stdin --not --remotes="$1" 2>&1)" ]; then
        exec "$0.legacy" "$@"
    fi
fi
"""


def for_commit(config: str, blob: str) -> str:
    """`blob` is the config in which our entry was found to be alone. With any other, pre-commit runs."""
    return f"""\
{_OPENING} With this very config, pre-commit would run nothing but the script beside this one.
if [ -x "$0.legacy" ] && grep -q '^# Written by .ledgergate install' "$0.legacy" &&
    [ "$(git hash-object --no-filters {config} 2>&1)" = {blob} ] &&
    git diff --quiet --no-ext-diff -- {config}; then
    exec "$0.legacy" "$@"
fi
"""


def put(script: str, lines: str) -> str:
    """In place of an earlier short cut. With no lines, that is only taken out."""
    script = re.sub(rf"(?ms)^{re.escape(_OPENING)}.*?^fi\n\n", "", script)
    return script.replace("\nHERE=", f"\n{lines}\nHERE=", 1) if lines else script
