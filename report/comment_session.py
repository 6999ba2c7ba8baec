"""One session of a report as Markdown. Only a run that still holds gets a tick."""

from collections.abc import Iterator

from ..ledger import inline
from ..ledger.questions import MET, PERSON
from ..ledger.rounds import BLOCK, CODE, PLAN, SHIP, Remark
from ..rules.rule import ERROR, count
from .comment_text import CROSS, MANY, TICK, WARN, code, fold, names, prose, quote
from .formats import Json

_TITLE, _CLAIM, _NAMED = 100, 300, 100  # characters, characters, and tests
_TESTS = {"fail_first": "Fail without the change", "broken": "Broken", "gone": "Gone", "skipped": "Skipped now"}
_OVERTURNED = {
    "reply": "after the builder's reply (run)",
    "second review": "by a second review{} (run)",
    "person": "by a person{} (typed)",
    "waiver": "under a waiver{} (typed)",
    "typed": "by a typed verdict{}",
}


def whole(session: Json, findings: list[Json]) -> list[str]:
    review, files = session["review"], session["files"]
    about = [
        code(session["id"]),
        _state(session),
        count(len(files), "file") if files else "no work of its own at the tip",
    ]
    if review["builder"]:
        about.append(f"built by {code(review['builder'])} ({review['builder_how']})")
    heading = ["", f"### {prose(inline.shorten(session['title'], _TITLE))}", "", ", ".join(about), ""]
    return [*heading, *_aims(session), *_results(session, findings), *_lessons(session), *_details(session)]


def short(session: Json, findings: list[Json]) -> list[str]:
    """Return a line for the session, and under it only the results that need a look."""
    alerts = (item for item in _results(session, findings) if item.startswith((f"- {WARN}", f"- {CROSS}")))
    first = f"- {code(session['id'])}, {_state(session)}: {_verdict(session['review'])}"
    return [first, *("  " + item.replace("\n", "\n  ") for item in alerts)]


def _item(mark: str, words: str, *nested: str) -> str:
    return "\n  - ".join([f"- {mark} {words}" if mark else f"- {words}", *nested])


def _state(session: Json) -> str:
    state = "completed" if session["status"] == "completed" else f"**{session['status']}**"
    return f"{state}, **its ledger removed**" if session["removed"] else state


def _aims(session: Json) -> Iterator[str]:
    goal, plan = session["goal"], session["plan"]
    criteria = [one for one in session["questions"] if one["id"].startswith("C")]
    if goal and (goal != session["title"] or len(goal) > _TITLE):
        yield f"- Goal: {prose(goal)}"
    yield from (_criterion(one, session) for one in criteria)
    if not criteria and session["status"] != "unreadable":
        yield "- Acceptance: no criteria recorded"
    if plan and (plan["progress"] or not plan["path"].startswith(session["path"])):
        progress = f", {prose(plan['progress'])} (typed)" if plan["progress"] else ""
        next_task = f". Next: {prose(plan['next_task'])}" if plan["next_task"] else ""
        yield f"- Plan: {code(plan['path'].removeprefix(session['path'] + '/'))}{progress}{next_task}"


def _criterion(question: Json, session: Json) -> str:
    """Return a criterion's line. Its ruling is worth as much as the review that gave it."""
    review, ruling = session["review"], question["ruling"]
    holds = ruling == MET and review["verdict"] == SHIP
    mark = _mark_of_ship(session) if holds else "" if ruling == MET else WARN
    return _item(mark, f"{_ruling(question)}: {prose(question['text'])}")


def _ruling(question: Json) -> str:
    words = {PERSON: "for a person", None: "not ruled on"}.get(question["ruling"], question["ruling"])
    return prose(f"{question['id']} {words}")


def _proof(proof: Json, session: Json) -> str:
    is_clean = proof["state"] == "known" and not (proof["broken"] or proof["gone"] or proof["skipped"])
    is_current = any(check["name"] == proof["check"] and check["result"] == "passed" for check in session["checks"])
    mark = WARN if not is_clean else TICK if is_current and proof["fail_first"] else ""
    return _item(mark, f"Proof of {_gate(proof['check'])}: {prose(proof['summary'])}")


def _results(session: Json, findings: list[Json]) -> Iterator[str]:
    own = [one for one in findings if one["session"] == session["id"]]
    broken = [one["rule"] for one in own if one["severity"] == ERROR]
    bad = CROSS if broken else WARN  # A cross is for a session that blocks the merge.
    yield from (_check(check, bad) for check in session["checks"] if check["result"] != "skipped")
    yield from (_proof(proof, session) for proof in session["proof"])
    if session["files"] and not session["checks"] and session["status"] != "unreadable":
        yield _item(WARN, "No check is recorded")
    for record in session["records"]:
        mark = {"passed": "", "failed": bad}.get(record["outcome"], WARN)
        yield _item(mark, f"The workflow's {code(record['path'])}: {prose(record['summary'])} (typed)")
    if session["plan"] and session["plan"]["deferred"]:
        yield _item(WARN, f"Deferred the plan's open tasks (typed): {prose(session['plan']['deferred'])}")
    is_refused = session["review"]["verdict"] != SHIP or any(rule.startswith("review-") for rule in broken)
    yield from _reviews(session, bad if is_refused else _mark_of_ship(session))
    yield from (_overturn(session, one) for one in session["overturned"])
    for skip in session["skipped"]:
        consequence = f": {prose(skip['consequence'])}" if skip["consequence"] else ""
        yield _item(WARN, f"Skipped {_gate(skip['gate'])} (typed){consequence}")
    yield from _waivers_and_warnings(session, [one for one in own if one["severity"] != ERROR])


def _gate(name: str) -> str:
    return code(name.upper() if name in ("ui", "dap") else name)


def _check(check: Json, bad: str) -> str:
    result, note = check["result"], check["note"]
    name = f"Check {_gate(check['name'])}:" + (f" {code(check['command'])}" if check["command"] else "")
    if check["how"] == "typed":
        return _item(bad if result == "failed" else WARN, f"{name} {prose(note or result)} (typed)")
    mark, words = {
        "passed": (TICK, "passed (run)"),
        "failed": (bad, f"failed with exit {check['exit']} (run)" if check["exit"] else "did not pass (run)"),
        "stale": (WARN if note else bad, "is stale: it passed on older content (run)"),
        "not run": (bad if check["declared"] else WARN, "was never run"),
        "not due": ("", "is not due for these files"),
    }[result]
    words += f": {prose(check['counts'])}" if check["counts"] and result != "stale" else ""
    return _item(mark, f"{name} {words}; {prose(note)}" if note else f"{name} {words}")


def _verdict(given: Json) -> str:
    """Return the verdict of a review or of a round, with who gave it and how."""
    by = f" by {code(given['by'])}" if given["by"] else ""
    return f"{prose(given['verdict'])}{by} ({given['how']})" if given["how"] else "no verdict"


def _mark_of_ship(session: Json) -> str:
    review = session["review"]
    if review["stale"] or not review["pinned"] or not review["by"] or session["status"] == "superseded":
        return WARN
    return TICK if review["how"] == "run" else ""


def _reviews(session: Json, mark: str) -> Iterator[str]:
    review = session["review"]
    of_plan, of_code = ([one for one in session["rounds"] if one["stage"] == stage] for stage in (PLAN, CODE))
    if of_plan:  # It gets no tick, since nothing tells whether the plan has changed since.
        last = of_plan[-1]
        yield _item(WARN if last["verdict"] == BLOCK else "", f"Review of the plan: {_verdict(last)}", *_faults(last))
    words = f"Review: {_verdict(review)}"
    if blocks := [one for one in of_code[:-1] if one["verdict"] == BLOCK and not _is_repeat(one)]:
        words += f", after {count(len(blocks), 'block')}"
    if review["stale"]:
        words += f", and stale: {names(review['stale'])} changed since"
    elif review["verdict"] == SHIP and not review["pinned"]:
        words += ", tied to no content"
    is_of_last_round = of_code and of_code[-1]["verdict"] == review["verdict"] == BLOCK  # A ship's are at the top.
    yield _item(mark, words, *(_faults(of_code[-1]) if is_of_last_round else ()))
    # After any edit a typed ship overturns nothing, and yet only its word says that the faults are gone.
    overturned = {one["block"] for one in session["overturned"] if one["stage"] == CODE}
    if were_run := [one for one in of_code if one["how"] == "run"]:
        last = were_run[-1]
        if last["verdict"] == BLOCK and review["verdict"] == SHIP and last["number"] not in overturned:
            words = f"{_name(last)} blocked the work, and its reviewer was not asked again after the next edit"
            yield _item(WARN, words, *_faults(last))
    if review["failover"]:
        yield _item(WARN, f"Failover (typed): {prose(review['failover'])}")


def _name(given: Json) -> str:
    return f"{'Plan round' if given['stage'] == PLAN else 'Round'} {given['number']}"


def _is_repeat(given: Json) -> bool:
    return bool(given["repeated"] and not given["carried_from"])


def _faults(given: Json) -> list[str]:
    """Return the headlines of a round's findings, or the summary of a block that has none."""
    if given["verdict"] == BLOCK and given["summary"] and not given["findings"]:
        return [prose(given["summary"])]
    return list(map(_headline, given["findings"]))


def _headline(finding: Json) -> str:
    remark = Remark(**finding)
    return f"**P{remark.priority}** {prose(remark.title)}" + (f" ({code(remark.place)})" if remark.place else "")


def _overturn(session: Json, overturn: Json) -> str:
    numbered = {(one["stage"], one["number"]): one for one in session["rounds"]}
    block = numbered.get((overturn["stage"], overturn["block"]))
    which, nested = (f"{_name(block)}'s block", _faults(block)) if block else ("A block", [])
    if overturn["reply"]:
        nested.append(f"The reply: {prose(overturn['reply'])}")
    how = _OVERTURNED[overturn["by"]].format(f", {code(overturn['name'])}" if overturn["name"] else "")
    content = "The work was the same" if overturn["same_content"] else "No change of the work is recorded"
    return _item(WARN, f"{which} was overturned {how}. {content}.", *nested)


def _waivers_and_warnings(session: Json, warnings: list[Json]) -> Iterator[str]:
    """Yield each waiver with the findings that it waived, and the warnings that no other line tells."""
    for waiver in session["waivers"]:
        mark = f" (waived in {waiver['decision']}: "
        waived = [f"The finding: {prose(one['message'].split(mark)[0])}" for one in warnings if mark in one["message"]]
        warnings = [one for one in warnings if mark not in one["message"]]
        effect = "" if waiver["counts"] else ", to no effect"
        yield _item(WARN, f"Waived {code(waiver['rule'])}{effect} (typed): {prose(waiver['reason'])}", *waived)
    of_records = tuple(record["summary"] for record in session["records"] if record["summary"])
    for one in warnings:
        if not one["message"].endswith(of_records):
            files = f" ({names(one['files'])})" if one["files"] else ""
            yield _item(WARN, f"`{one['rule']}`: {prose(one['message'])}{files}")


def _lessons(session: Json) -> Iterator[str]:
    links = f" ({names(session['lesson_links'])})" if session["lesson_links"] else ""
    if session["lesson"] or not session["later_lessons"]:
        yield f"- Lesson: {prose(session['lesson'] or 'none recorded')}{links}"
    yield from (f"- Later lesson: {prose(lesson)}" for lesson in session["later_lessons"])


def _details(session: Json) -> list[str]:
    """Return the fold with every round, observation, decision and file, if there is any."""
    lines = [line for one in session["rounds"] for line in _round(one)]
    for proof in session["proof"]:
        lists = ((words, proof[key]) for key, words in _TESTS.items())
        lines += (f"- {words}, in {_gate(proof['check'])}: {names(tests, _NAMED)}" for words, tests in lists if tests)
    if session["evidence"]:
        lines.append(_item("", "Observed (typed):", *map(prose, session["evidence"])))
    if decided := [prose("{id} {title} ({status}): {reason}".format_map(one)) for one in session["decisions"]]:
        lines.append(_item("", "Decided:", *decided))
    if session["files"]:
        lines.append(f"- Files: {names(session['files'], MANY)}")
    counts = {
        "round": len(session["rounds"]),
        "finding": sum(len(one["findings"]) for one in session["rounds"] if not _is_repeat(one)),
        "observation": len(session["evidence"]),
        "decision": len(decided),
        "file": len(session["files"]),
    }
    return [fold(", ".join(count(number, noun) for noun, number in counts.items() if number), lines)] if lines else []


def _round(given: Json) -> list[str]:
    first = f"- {_name(given)}: {_verdict(given)}"
    if _is_repeat(given):
        return [f"{first}, as before, since the work is the same"]
    lines = [f"{first}, in {code(given['carried_from'])}" if given["carried_from"] else first]
    lines += quote(given["summary"], "  ")
    if given["reply"]:
        lines.append(f"  - The builder's reply before it (typed): {prose(given['reply'])}")
    for one in given["questions"]:
        if one["ruling"]:
            claim = "" if one["id"].startswith("C") else f": {prose(inline.shorten(one['text'], _CLAIM))}"
            lines += [f"  - **{_ruling(one)}**{claim}", *quote(one["because"] or "", "    ")]
    for finding in given["findings"]:
        lines += [f"  - {_headline(finding)}", *quote(finding["body"], "    ")]
    return lines
