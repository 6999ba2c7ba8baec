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


def find(survey: Survey, ledgers: str) -> Choice:
    configs = {path: sign for pattern, sign in _STEPS.items() for path in survey.matching(pattern)}
    found = [path for path, sign in configs.items() if re.search(sign, marked.strip(survey.text(path)))]
    if not found:
        advice = ["If you use one, list its command under `formatters`, so that it runs before the review."]
        return Choice(None, "none, since the project has no commit hook", advice)
    advice = [f"Have its Markdown and JSON tools and its secret scanner leave out {ledgers}/, or they refuse a ledger."]
    comment = "`finish` first runs the commit hook on your edits."
    return Choice([commit_hook.NAME], f"the commit hook (from {listed(found)})", advice, comment)
