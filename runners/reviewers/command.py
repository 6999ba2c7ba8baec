"""Any command as a reviewer: one JSON object on its standard input, and one on its standard output."""

import contextlib
import json
import os
import re
import shlex

from ledgergate.ledger.rounds import BLOCK
from ledgergate.repo import declared, files
from ledgergate.repo.snapshot import FOLDER, LINK, Snapshot, Tree
from ledgergate.runners import process
from ledgergate.runners.reviewers import answer
from ledgergate.runners.reviewers.answer import Answer, CouldNotReview
from ledgergate.runners.reviewers.call import Call, failure


def ask(call: Call, script: str) -> Answer:
    done = call.run(process.in_shell(script), json.dumps({"prompt": call.prompt, **call.request}) + "\n")
    if not done.status:
        return answer.from_text(done.out)
    # A command may exit 1 to say that it blocks, as a linter does. A ship from one that fails is none.
    with contextlib.suppress(CouldNotReview):
        if (given := answer.from_text(done.out)).verdict == BLOCK:
            return given
    raise failure(done)


def as_in_base(script: str, base: Tree, working: Snapshot, scratch: str) -> str:
    """With the base's copy in place of each file that it names and the work has changed, so none reviews itself."""
    for number, path in enumerate(dict.fromkeys(declared.named_paths(script))):
        mode = base.mode(path)
        if mode in (None, FOLDER, LINK) or (data := base.content(path)) is None:
            continue
        if not working.mode(path) or working.mode(path) == FOLDER or working.content(path) != data:
            copy = os.path.join(scratch, str(number), os.path.basename(path))
            files.write_atomic(copy, data, mode=0o700, lasting=False)
            named = rf"(?<![\w./@+-])(?:\./)?{re.escape(path)}(?![\w./@+-])"
            script = re.sub(named, shlex.quote(copy).replace("\\", r"\\"), script)
    return script
