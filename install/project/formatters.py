"""`formatters`: the commit hook, if the project has one of its own. It may rewrite the work after a review."""

import re

from ...runners import commit_hook
from .. import marked
from .survey import Choice, Survey, listed

# A manager's config, and what shows in it that a step is run at a commit.
_STEPS = {
    r"\.pre-commit-config\.ya?ml|prek\.toml": r"""(?m)^[^#\n]*\bid["']? *[:=](?! *["']?ledgergate-)""",
    r"(?:\.|\.config/)?lefthook\.\w+": r"(?m)^[^#\n]*pre-commit",
    r"(?:[^/]+/)?\.husky/pre-commit": r"(?m)^(?!#|\. )\S",
    r"package\.json|\.?simple-git-hooks\.\w+": r"""pre-commit["'] *: *["'`](?!# >>> .*ledgergate\\n")""",
}
# With their usual settings, these refuse a ledger or rewrite it: its hashes look like secrets, and its lines are long.
_REFUSING_LEDGERS = r"detect-secrets|markdownlint|pymarkdown|rumdl|mdformat|pretty-format-json"


def find(survey: Survey, ledgers: str) -> Choice:
    configs = {path: sign for pattern, sign in _STEPS.items() for path in survey.matching(pattern)}
    found = [path for path, sign in configs.items() if re.search(sign, marked.strip(survey.text(path)))]
    if not found:
        advice = ["If you use one, list its command under `formatters`, so that it runs before the review."]
        return Choice(None, "none, since the project has no commit hook", advice)
    top, advice = ledgers.partition("/")[0], []
    for path in (path for path in found if top.lstrip(".") not in survey.text(path)):
        if tools := re.findall(_REFUSING_LEDGERS, survey.text(path)):
            how = ", as with `exclude: ^" + top.replace(".", r"\.") + "/`" if "pre-commit-" in path else ""
            advice.append(f"Have {listed(tools)} leave out {top}/{how}. A commit of a ledger is refused otherwise.")
    comment = "`finish` first runs the commit hook on your edits."
    return Choice([commit_hook.NAME], f"the commit hook (from {listed(found)})", advice, comment)
