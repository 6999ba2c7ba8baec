"""Rules about the review: its verdict, and the content that it saw."""

from collections.abc import Collection, Iterator

from ..ledger import inline, layout, pins, rounds
from ..ledger.reader import Ledger
from ..ledger.rounds import Round
from ..ledger.session import VERDICT
from ..repo import policy
from ..repo.config import Config
from ..repo.declared import PERSON, Reviewer
from . import fix
from .facts import Coverage, SessionFacts
from .fix import Fix
from .rule import ERROR, WARNING, Finding, Rule, count

REVIEW_PENDING = Rule(
    "review-pending",
    ERROR,
    "The work has no `ship` verdict.",
    "Work is committed after its review. `ledgergate review run` asks a configured reviewer. With none, have it "
    "reviewed, and record the verdict with `ledgergate review ship --by NAME`, or write `Review verdict: ship`. To "
    "save unfinished work, make a checkpoint: start the subject with `wip:`, or add the trailer `Checkpoint: yes`.",
)
REVIEW_BLOCKED = Rule(
    "review-blocked",
    ERROR,
    "The review's verdict is `block`.",
    "A `block` belongs to the content, so a new session, a merge of the ledger or an edit of the verdict does not lose "
    "it. Mend what the review found and review again. If a finding is wrong, answer it with `ledgergate review run "
    "--reply TEXT`. A person's block is lifted only by a person, with `ledgergate review ship --by NAME`. After five "
    "rounds without a `ship`, a person decides.",
    waivable=False,
)
REVIEW_STALE = Rule(
    "review-stale",
    ERROR,
    "A work file is not as the review saw it, or the review was not asked about a claim.",
    "A recorded `ship` pins each changed work file. One that differs from its pin, or has none, was not "
    "reviewed; white space and the file's mode count. `ledgergate review --diff` shows what changed since. Staging, "
    "splitting into commits, rewording, squashing, and a clean rebase or merge of upstream keep the pins. A `ship` "
    "written by hand covers its session's work up to the last commit that changed `session.md`, until it lands. "
    "A completed session's review is also stale if a criterion was added or reworded since, or a test was found "
    "broken, lost or skipped.",
)
REVIEW_NOT_RUN = Rule(
    "review-not-run",
    ERROR,
    "`reviewers` are set, and the `ship` is from none of them.",
    "With `reviewers` in the config, a `ship` must come from `ledgergate review run`. Where `person` is listed, it may "
    "also be recorded with `ledgergate review ship --by NAME`. A session that has landed is not asked for one.",
)
REVIEW_UNPINNED = Rule(
    "review-unpinned",
    ERROR,
    "The verdict was written by hand, and `require_pinned_review` is on.",
    "A hand-written `ship` does not say which content was reviewed. Record it with `ledgergate review ship`.",
)
REVIEW_LEFT_OUT = Rule(
    "review-left-out",
    ERROR,
    "A reviewed file is not in the push.",
    "The review saw a change that the pushed commits lack, most often a new file that was never added. Commit it, or "
    "if it is a stray file, ignore or delete it and review again.",
)
PINNED_BY_WAIVER = (
    REVIEW_PENDING.name,
    REVIEW_STALE.name,
    REVIEW_UNPINNED.name,
    REVIEW_NOT_RUN.name,
    REVIEW_LEFT_OUT.name,
)
RUN = fix.ledgergate("review", "run")
SHIP_BY = fix.ledgergate("review", "ship", "--by", fix.WORDS)


def runnable(config: Config, work: Collection[str] = ()) -> list[Reviewer]:
    """Return the reviewers that may be asked, in order."""
    allowed = (one for one in config.reviewers if not one.is_proposed or policy.is_all_of(work))
    return [one for one in allowed if one.use != PERSON]


def takes_a_person(config: Config, work: Collection[str] = ()) -> bool:
    return any(one.use == PERSON and (not one.is_proposed or policy.is_all_of(work)) for one in config.reviewers)


def is_earned(given: Round | None, config: Config, work: Collection[str]) -> bool:
    """Whether a round is a `ship` that the config's reviewers accept."""
    if not given or given.verdict != rounds.SHIP:
        return False
    if given.was_run:
        return given.reviewer in {one.key for one in runnable(config, work)}
    return bool(given.by) and takes_a_person(config, work)


def steps(config: Config, ledger: Ledger | None = None) -> tuple[Fix, ...]:
    """Return the steps that lead to a `ship`."""
    if ledger and rounds.persons_block(ledger.pins.rounds):
        return _steps_past_a_person(config)
    if runnable(config) and not (ledger and rounds.are_used_up(ledger.pins.rounds)):
        return (RUN,)
    return steps_for_a_person(config)


def _steps_past_a_person(config: Config) -> tuple[Fix, ...]:
    """Return the steps after a person's block. A person who is no reviewer only lifts it."""
    return (SHIP_BY, RUN) if runnable(config) and not takes_a_person(config) else (SHIP_BY,)


def steps_for_a_person(config: Config) -> tuple[Fix, ...]:
    if not config.reviewers or takes_a_person(config):
        return (SHIP_BY,)
    if config.waivers:
        return (fix.ledgergate("waive", REVIEW_NOT_RUN.name, "--reason", fix.WORDS), SHIP_BY)
    return (fix.by_hand("list `person` under `reviewers` in a change of its own, or go on in a new session"),)


def _steps(facts: SessionFacts) -> tuple[Fix, ...]:
    return steps(facts.config, facts.ledger)


def staging_step(coverage: Coverage) -> tuple[Fix, ...]:
    unstaged = sorted(set(coverage.unstaged).intersection(coverage.stale))
    return (fix.git("add", paths=unstaged),) if unstaged else ()


def _stale(facts: SessionFacts, coverage: Coverage, since: str) -> Finding:
    staging = staging_step(coverage)
    if staging:
        hint = "what is staged is not the working copy, and a review is of the working copy"
    elif facts.landed:
        hint = "this session has landed; if the work is not its own, commit it apart from the change to its ledger"
    elif facts.ledger.pins.review is None and not facts.config.reviewers:
        hint = "a ship written by hand ends at the last commit that changed session.md; review the later work first"
    elif _steps(facts) == (RUN,):
        hint = "only what changed since is reviewed"
    else:
        hint = "review it again first; `ledgergate review --diff` shows what changed"
    message = f"{count(len(coverage.stale), 'file')} changed after the {since}"
    return REVIEW_STALE.at(coverage.stale[0], None, message, *staging, *_steps(facts), files=coverage.stale, hint=hint)


def _left_out(facts: SessionFacts) -> Finding:
    paths = facts.review.left_out
    message = f"the push leaves out {count(len(paths), 'reviewed file')}"
    if waiting := sorted(set(facts.review.unstaged).intersection(paths)):
        remedy: tuple[Fix, ...] = (fix.git("add", paths=waiting),)
        hint = "if they are stray, ignore or delete them instead"
    else:
        # A new review may take in more than the checks saw.
        remedy = (fix.ledgergate("verify"), *_steps(facts)) if facts.config.checks else _steps(facts)
        hint = "if the work is whole without them, have it reviewed as it is"
    return REVIEW_LEFT_OUT.at(paths[0], None, message, *remedy, files=paths, hint=hint)


def check(facts: SessionFacts) -> Iterator[Finding]:
    fields = facts.ledger.session
    blocks = [*rounds.standing_blocks(facts.ledger.pins.rounds), *(facts.lost_blocks if facts.work else ())]
    if blocks or "block" in fields.choices(VERDICT):
        yield _blocked(facts, blocks)
    elif fields.choice(VERDICT) == "ship":
        yield from _of_ship(facts)
    else:
        message = "the review verdict is " + ("pending" if fields.choice(VERDICT) else "not ship")
        hint = "" if _steps(facts) == (RUN,) else "have a person or another model review the work, and name them"
        yield REVIEW_PENDING.at(*facts.field(VERDICT), message, *_steps(facts), hint=hint)
        if facts.waives(REVIEW_PENDING.name) and facts.waiver and facts.waiver.stale:
            yield _stale(facts, facts.waiver, "waiver")


def _blocked(facts: SessionFacts, blocks: list[Round]) -> Finding:
    """Return the finding for a block. `blocks` is empty where the verdict was only written by hand."""
    given = max(reversed(blocks), key=lambda block: block.is_by_a_person, default=None)
    message = "the review verdict is block"
    if "block" not in facts.ledger.session.choices(VERDICT):
        where = f" in {given.origin}" if given and given.origin not in ("", facts.ledger.id) else ""
        message = f"this work was blocked{where}, and no review has lifted that"
    if given and given.reason:
        message += f": {inline.shorten(inline.one_line(given.reason), 160)}"
    if given and given.is_by_a_person:
        hint = f"the block is {given.by}'s, and only a person can lift it; mend what they found, and ask them"
        return REVIEW_BLOCKED.at(*facts.field(VERDICT), message, *_steps_past_a_person(facts.config), hint=hint)
    if rounds.are_used_up(facts.ledger.pins.rounds):
        hint = f"{rounds.MOST_ROUNDS} rounds gave no ship, so stop and ask a person; these steps are for them"
    elif _steps(facts) == (RUN,):
        hint = "mend what the review found first, or answer it with `ledgergate review run --reply TEXT`"
    else:
        hint = "mend what the review found, and have it reviewed again first"
    return REVIEW_BLOCKED.at(*facts.field(VERDICT), message, *_steps(facts), hint=hint)


def not_run(facts: SessionFacts, given: Round | None) -> Iterator[Finding]:
    """Yield a finding if `given`, the round that the `ship` rests on, is from no listed reviewer."""
    if not facts.config.reviewers or is_earned(given, facts.config, facts.work):
        return
    if given and given.verdict == rounds.SHIP and given.was_run:
        message = "the ship is from a reviewer that the config does not list"
    elif takes_a_person(facts.config):
        message = "the ship was typed, and names no person who gave it"
    else:
        message = "the ship was typed, and here it must come from a reviewer that was run"
    yield REVIEW_NOT_RUN.at(*facts.field(VERDICT), message, *_steps(facts))


def was_run(ledger: Ledger) -> bool:
    """Whether the verdict is a `ship` that a reviewer gave when it was run."""
    given = rounds.last(ledger.pins.rounds)
    is_shipped = ledger.session.choice(VERDICT) == "ship" and ledger.pins.review is not None
    return bool(is_shipped and given and given.was_run and given.verdict == rounds.SHIP)


def _of_ship(facts: SessionFacts) -> Iterator[Finding]:
    ledger = facts.ledger
    is_pinned = ledger.pins.review is not None
    if not is_pinned and ledger.session.says_pinned and facts.work:
        message = "the review was pinned, and its pins are gone"
        yield REVIEW_STALE.at(ledger.shown(pins.NAME), 1, message, *_steps(facts), files=facts.work)
        return
    if facts.work:
        yield from not_run(facts, rounds.last(ledger.pins.rounds) if is_pinned else None)
    if not is_pinned and facts.config.require_pinned_review:
        yield REVIEW_UNPINNED.at(*facts.field(VERDICT), "the verdict is not pinned to any content", *_steps(facts))
    if facts.review.stale:
        yield _stale(facts, facts.review, "review")
    if facts.review.left_out:
        yield _left_out(facts)


def unasked(facts: SessionFacts) -> Iterator[Finding]:
    """Yield a finding if a criterion, or a measured change to the tests, came after the ship."""
    ledger = facts.ledger
    given = rounds.last(ledger.pins.rounds)
    if not (facts.work and given and given.verdict == rounds.SHIP == ledger.session.choice(VERDICT)):
        return
    if (new := rounds.unasked(given, facts.criteria, ledger.pins.proofs)) and not facts.review.stale:
        message = f"the review was not asked about {count(len(new), 'claim')}: {inline.shorten(new[0].text, 160)}"
        place = ledger.shown(pins.NAME if new[0].about else layout.PLAN)
        yield REVIEW_STALE.at(place, 1, message, *_steps(facts))


def untracked(paths: tuple[str, ...], config: Config) -> Finding:
    message = f"no review saw {count(len(paths), 'untracked file')}, so a commit that adds one is refused"
    hint = "if they are stray, ignore or delete them instead"
    return REVIEW_STALE.at(paths[0], None, message, *steps(config), files=paths, hint=hint, severity=WARNING)


def waiver_holds(facts: SessionFacts, finding: Finding) -> bool:
    """Whether a waiver covers the finding. That of a review rule covers only the content that it pinned."""
    if finding.rule not in PINNED_BY_WAIVER:
        return True
    if facts.waiver is None:
        return not (facts.config.require_pinned_review or facts.config.reviewers)
    if finding.rule == REVIEW_PENDING.name:
        return True  # `check` reports what changed since as stale.
    return not set(facts.waiver.stale).intersection(finding.files or facts.waiver.stale)
