"""One session in a report. Only a run that still holds gets a tick."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..ledger import inline
from ..ledger.rounds import BLOCK, CODE, PLAN, SHIP, Remark
from ..rules.rule import ERROR, count
from . import summary_checks as checks
from . import summary_review as reviews
from .comment_room import CROSS, TICK, WARN, Writer
from .summary_checks import Check
from .summary_review import Overturn, Round
from .summary_session import UNREADABLE, Session
from .summary_words import RUN, TYPED

_FEW = 5  # criteria, findings or files that are in view; the fold has them all
_TITLE = 100
_OVERTURNED_BY = {
    reviews.REPLY: "after the builder's reply (run)",
    reviews.SECOND_REVIEW: "by a second review{} (run)",
    reviews.PERSON: "by a person{} (typed)",
    reviews.WAIVER: "under a waiver{} (typed)",
    TYPED: "by a typed verdict{}",
}
Item = list[str]  # an item of a list, with those nested in it


class SessionWriter:
    def __init__(self, out: Writer, session: Session, findings: Sequence[Mapping[str, Any]]):
        self._out, self._session = out, session
        own = [one for one in findings if one["session"] == session.id]
        self._warnings = [one for one in own if one["severity"] != ERROR]
        self._broken = {one["rule"] for one in own if one["severity"] == ERROR}
        self._bad = CROSS if self._broken else WARN  # A cross is for a session that blocks the merge.

    @property
    def has_exceptions(self) -> bool:
        return bool(self._session.overturned or self._session.waivers or self._session.skipped)

    def whole(self) -> list[str]:
        out, session = self._out, self._session
        files = count(len(session.files), "file") if session.files else "no work of its own at the tip"
        about = [out.code(session.id), self._state, files]
        if session.review.builder:
            about.append(f"built by {out.code(session.review.builder)} ({session.review.builder_how})")
        items = [*self._aims(), *self._results(), *self._lesson()]
        lines = [f"### {self._title}", "", ", ".join(about), "", *self._listed(items)]
        return lines + (out.fold(self._fold_title, self._details) if self._fold_title else [])

    def short(self) -> list[str]:
        out, session = self._out, self._session
        first = f"- {out.code(session.id)}, {self._state}: {self._verdict}"
        return [first, *(f"  {line}" for line in self._listed(self.alerts()))]

    def alerts(self) -> list[Item]:
        """What needs a reviewer's eye."""
        return [item for item in self._results() if item[0].startswith((f"- {WARN}", f"- {CROSS}"))]

    def _listed(self, items: list[Item]) -> list[str]:
        return self._out.listed(items, list, self._out.room.items, "some lines of a session")

    @property
    def _title(self) -> str:
        return self._out.prose(inline.shorten(self._session.title, _TITLE))

    @property
    def _state(self) -> str:
        status = self._session.status
        state = status if status == "completed" else f"**{status}**"
        return f"{state}, **its ledger removed**" if self._session.removed else state

    def _aims(self) -> Iterator[Item]:
        out, session = self._out, self._session
        if session.goal and (session.goal != session.title or len(session.title) > _TITLE):
            yield [f"- Goal: {out.prose(session.goal)}"]
        if len(session.acceptance) == 1:
            yield [f"- Acceptance: {out.prose(session.acceptance[0])}"]
        elif session.acceptance:
            yield ["- Acceptance:", *self._few([out.prose(one) for one in session.acceptance])]
        elif session.status != UNREADABLE:
            yield ["- Acceptance: no criteria recorded"]
        if (plan := session.plan) and (plan.progress or not plan.path.startswith(session.path)):
            progress = f", {out.prose(plan.progress)} ({plan.how})" if plan.progress else ""
            following = f". Next: {out.prose(plan.next_task)}" if plan.next_task else ""
            yield [f"- Plan: {out.code(plan.path.removeprefix(f'{session.path}/'))}{progress}{following}"]

    def _few(self, texts: list[str]) -> list[str]:
        more = [f"and {len(texts) - _FEW} more"] if len(texts) > _FEW else []
        return [f"  - {text}" for text in (*texts[:_FEW], *more)]

    def _results(self) -> Iterator[Item]:
        out, session = self._out, self._session
        yield from ([self._check(check)] for check in session.checks if check.result != checks.SKIPPED)
        if not session.checks and session.files and session.status != UNREADABLE:
            yield [f"- {WARN} No check is recorded"]
        for record in session.records:
            mark = {"passed": "", "failed": self._bad}.get(record.outcome, WARN)
            yield [_line(mark, f"The workflow's {out.code(record.path)}: {out.prose(record.summary)} ({record.how})")]
        if session.plan and session.plan.deferred:
            yield [f"- {WARN} Deferred the plan's open tasks ({TYPED}): {out.prose(session.plan.deferred)}"]
        yield from self._reviews()
        yield from map(self._overturn, session.overturned)
        for skip in session.skipped:
            gate = f" {self._gate(skip.gate)}" if skip.gate else ""
            yield [f"- {WARN} Skipped{gate} ({skip.how}): {out.prose(skip.consequence or 'no consequence recorded')}"]
        yield from self._waivers_and_warnings()

    def _gate(self, name: str) -> str:
        return self._out.code(name.upper() if name in ("ui", "dap") else name)

    def _check(self, check: Check) -> str:
        out = self._out
        name = f"Check {self._gate(check.name)}" + (f": {out.code(check.command)}" if check.command else ":")
        note = f"; {out.prose(check.note)}" if check.note else ""
        if check.how == TYPED:
            mark = self._bad if check.result == checks.FAILED else WARN
            return f"- {mark} {name} {out.prose(check.note or check.result)} (typed)"
        mark, words = {
            checks.PASSED: (TICK, "passed (run)"),
            checks.FAILED: (self._bad, f"failed with exit {check.exit} (run)" if check.exit else "did not pass (run)"),
            checks.STALE: (WARN if check.note else self._bad, "is stale: it passed on older content (run)"),
            checks.NOT_RUN: (self._bad if check.declared else WARN, "was never run"),
            checks.NOT_DUE: ("", "is not due for these files"),
        }[check.result]
        return _line(mark, f"{name} {words}{note}")

    @property
    def _verdict(self) -> str:
        review = self._session.review
        return self._given(review.verdict, review.by, review.how) if review.how else "no verdict"

    def _given(self, verdict: str, by: str | None, how: str) -> str:
        return f"{self._out.prose(verdict)}{f' by {self._out.code(by)}' if by else ''} ({how})"

    def _reviews(self) -> Iterator[Item]:
        out, review = self._out, self._session.review
        of_plan, of_code = ([one for one in self._session.rounds if one.stage == stage] for stage in (PLAN, CODE))
        if of_plan:
            last = of_plan[-1]
            words = f"Review of the plan: {self._given(last.verdict, last.by, last.how)}"
            # It gets no tick, since nothing tells whether the plan has changed since.
            yield [_line(WARN if last.verdict == BLOCK else "", words), *self._open(last)]
        words = f"Review: {self._verdict}"
        if blocks := sum(one.verdict == BLOCK and bool(one.carried_from or not one.repeated) for one in of_code[:-1]):
            words += f", after {count(blocks, 'block')}"
        if review.stale:
            words += f", and stale: {out.names(review.stale, _FEW)} changed since"
        elif review.verdict == SHIP and not review.pinned:
            words += ", tied to no content"
        is_deciding = of_code and of_code[-1].verdict == review.verdict
        yield [_line(self._mark_of_review, words), *(self._open(of_code[-1]) if is_deciding else ())]
        yield from self._block_before_typed_ship(of_code)
        if review.failover:
            yield [f"- {WARN} Failover (typed): {out.prose(review.failover)}"]

    def _block_before_typed_ship(self, of_code: list[Round]) -> Iterator[Item]:
        """Any edit makes the work another, so this is no overturn. Only a typed word says that the faults are gone."""
        run = [one for one in of_code if one.how == RUN]
        told = {one.block for one in self._session.overturned if one.stage == CODE}
        if run and run[-1].verdict == BLOCK and run[-1].number not in told and self._session.review.verdict == SHIP:
            words = f"{_name(run[-1])} blocked the work, and its reviewer was not asked again after the next edit"
            yield [_line(WARN, words), *self._open(run[-1])]

    @property
    def _mark_of_review(self) -> str:
        review = self._session.review
        if review.verdict != SHIP or any(rule.startswith("review-") for rule in self._broken):
            return self._bad
        if review.stale or not (review.pinned and review.by) or self._session.status == "superseded":
            return WARN
        return TICK if review.how == RUN else ""

    def _open(self, given: Round) -> list[str]:
        """The findings of a round that no later one has seen mended."""
        if given.verdict == BLOCK and given.summary and not given.findings:
            return [f"  - {self._out.prose(given.summary)}"]
        return self._few(list(map(self._remark, given.findings)))

    def _remark(self, remark: Remark) -> str:
        place = f" ({self._out.code(remark.place)})" if remark.place else ""
        return f"**P{remark.priority}** {self._out.prose(remark.title)}{place}"

    def _overturn(self, one: Overturn) -> Item:
        out = self._out
        block = next((r for r in self._session.rounds if (r.stage, r.number) == (one.stage, one.block)), None)
        which = f"{_name(block)}'s block" if block else "A block"
        by = f", {out.code(one.name)}" if one.name and not one.reply else ""
        content = "The work was the same" if one.same_content else "No change of the work is recorded"
        lines = [f"- {WARN} {which} was overturned {_OVERTURNED_BY[one.by].format(by)}. {content}."]
        lines += self._open(block) if block else []
        return lines + ([f"  - The reply: {out.prose(one.reply)}"] if one.reply else [])

    def _waivers_and_warnings(self) -> Iterator[Item]:
        """A waived finding is told under its waiver. Warnings that the lines above have told are left out."""
        out, session, waiting = self._out, self._session, list(self._warnings)
        for waiver in session.waivers:
            mark = f" (waived in {waiver.decision}: "
            found = [one["message"].partition(mark)[0] for one in waiting if mark in one["message"]]
            waiting = [one for one in waiting if mark not in one["message"]]
            effect = "" if waiver.counts else ", to no effect"
            first = f"- {WARN} Waived {out.code(waiver.rule)}{effect} ({waiver.how}): {out.prose(waiver.reason)}"
            yield [first, *self._few([f"The finding: {out.prose(message)}" for message in found])]
        told = [record.summary for record in session.records]
        for one in waiting:
            if not any(words and one["message"].endswith(words) for words in told):
                files = f" ({out.names(one['files'], _FEW)})" if one["files"] else ""
                yield [f"- {WARN} `{one['rule']}`: {out.prose(one['message'])}{files}"]

    def _lesson(self) -> Iterator[Item]:
        out, session = self._out, self._session
        links = f" ({out.names(session.lesson_links, _FEW)})" if session.lesson_links else ""
        yield [f"- Lesson: {out.prose(session.lesson or 'none recorded')}{links}"]
        yield from ([f"- Later lesson: {out.prose(lesson)}"] for lesson in session.later_lessons)

    @property
    def _fold_title(self) -> str:
        session = self._session
        numbers = {
            "round": len(session.rounds),
            "finding": sum(len(one.findings) for one in session.rounds if not one.repeated),
            "observation": len(session.evidence),
            "decision": len(session.decisions),
            "file": len(session.files),
        }
        parts = [count(number, noun) for noun, number in numbers.items() if number]
        return ", ".join([*parts, *(["all criteria"] if len(session.acceptance) > _FEW else [])])

    def _details(self) -> list[str]:
        out, session = self._out, self._session

        def under(title: str, texts: Sequence[str]) -> list[str]:
            lines = out.listed(texts, lambda text: [f"  - {out.prose(text)}"], out.room.folded, "some details")
            return [f"- {title}:", *lines] if lines else []

        lines = out.listed(session.rounds, self._round, out.room.folded, "some rounds")
        lines += under("Acceptance", session.acceptance if len(session.acceptance) > _FEW else [])
        lines += under("Observed (typed)", session.evidence)
        lines += under("Decided", [f"{one.id} {one.title} ({one.status}): {one.reason}" for one in session.decisions])
        if len(session.files) > out.room.folded:
            out.leaves_out("some names of files")
        return lines + ([f"- Files: {out.names(session.files, out.room.folded)}"] if session.files else [])

    def _round(self, given: Round) -> list[str]:
        out = self._out
        first = f"- {_name(given)}: {self._given(given.verdict, given.by, given.how)}"
        if given.repeated and not given.carried_from:
            return [f"{first}, as before, since the work is the same"]
        first += f", in {out.code(given.carried_from)}" if given.carried_from else ""
        lines = [first, *out.quote(given.summary, "  ")]
        if given.reply:
            lines.append(f"  - The builder's reply before it (typed): {out.prose(given.reply)}")

        def finding(remark: Remark) -> list[str]:
            return [f"  - {self._remark(remark)}", *out.quote(remark.body, "    ")]

        return lines + out.listed(given.findings, finding, out.room.folded, "some findings")


def _line(mark: str, words: str) -> str:
    return f"- {mark} {words}" if mark else f"- {words}"


def _name(given: Round) -> str:
    return f"{'Plan round' if given.stage == PLAN else 'Round'} {given.number}"
