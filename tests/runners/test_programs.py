"""How each agent program's output is read. Stand-ins print the shapes that `tests/programs` gets from the real ones."""

import importlib
import json

import pytest

from ledgergate.runners.reviewers.answer import CouldNotReview
from ledgergate.runners.reviewers.call import Call
from ledgergate.runners.watcher import Watcher

FINDING = {"priority": 1, "title": "Commas\u2028split", "body": "", "path": "", "line": 0}
SHIP = json.dumps({"verdict": "ship", "summary": "Fine.", "findings": [], "model": "claimed"})
BLOCK = json.dumps({"verdict": "block", "summary": "No.", "findings": [FINDING]}, ensure_ascii=False)
BARE_BLOCK = json.dumps({"verdict": "block", "summary": "I will read it first.", "findings": []})
TOOL = object()
STAND_IN = """#!/bin/sh
copy() { while IFS= read -r line || [ -n "$line" ]; do printf '%s\\n' "$line"; done; }
here=${0%/*}
if [ "$1" = mcp ]; then copy < "$here/servers"; exit; fi
printf '%s\\n' "$@" > "$here/arguments"
copy > "$here/given"
copy < "$here/out"
copy < "$here/err" >&2
exit "$STATUS"
"""
CODEX_LOG = 'INFO codex_exec: Codex initialized with event: SessionConfiguredEvent { thread_name: None, model: "real" }'


def claude(*said, error="", **result):
    for text in said:
        part = {"type": "tool_use", "name": "Read", "input": {}} if text is TOOL else {"type": "text", "text": text}
        yield {"type": "assistant", "message": {"model": "real", "content": [part]}}
    final = error or "".join(text for text in said[-1:] if text is not TOOL)
    yield {"type": "result", "subtype": "success", "is_error": bool(error), "result": final, **result}


def codex(*said, error=""):
    yield {"type": "item.completed", "item": {"type": "error", "message": "Model metadata for `real` not found."}}
    for text in said:
        if text is TOOL:
            yield {"type": "item.started", "item": {"type": "command_execution"}}
        else:
            yield {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
    yield {"type": "turn.failed", "error": {"message": error}} if error else {"type": "turn.completed"}


def gemini(*said, error=""):
    yield {"type": "message", "role": "user", "content": SHIP}
    for text in said:
        if text is TOOL:
            yield {"type": "tool_use", "tool_name": "read_file"}
        else:
            yield from ({"type": "message", "role": "assistant", "content": piece} for piece in (text[:9], text[9:]))
    stats = {"models": {"router": {"total_tokens": 9}, "real": {"total_tokens": 90}, "failed": {"total_tokens": 0}}}
    outcome = {"status": "error", "error": {"message": error}} if error else {"status": "success"}
    yield {"type": "result", "stats": stats, **outcome}


def pi(*said, error="", stop="stop"):
    yield {"type": "message_end", "message": {"role": "user", "content": [{"type": "text", "text": SHIP}]}}
    for text in said:
        part = {"type": "toolCall", "name": "read"} if text is TOOL else {"type": "text", "text": text}
        reply = {"content": [{"type": "thinking", "thinking": "Hm."}, part], "stopReason": stop}
        yield {"type": "message_end", "message": {"role": "assistant", "model": "a", "responseModel": "real", **reply}}
    if error:
        yield {"type": "message_end", "message": {"role": "assistant", "stopReason": "error", "errorMessage": error}}
    yield {"type": "agent_end"}


each_program = pytest.mark.parametrize("program", [claude, codex, gemini, pi])


@pytest.fixture
def ask(tmp_path, monkeypatch):
    def ask(program, events, status=0, err=CODEX_LOG, model="", servers="[]"):
        out = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)
        files = {program.__name__: STAND_IN, "out": f"A notice\n{out}", "err": err, "servers": servers}
        for name, content in files.items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        (tmp_path / program.__name__).chmod(0o755)
        for name, value in {"PATH": tmp_path, "HOME": tmp_path, "CLAUDE_CONFIG_DIR": "", "STATUS": status}.items():
            monkeypatch.setenv(name, str(value))
        (scratch := tmp_path / "scratch").mkdir(exist_ok=True)
        call = Call("/review @this\n", {}, model, str(tmp_path), str(scratch), 30, Watcher())
        return importlib.import_module(f"ledgergate.runners.reviewers.{program.__name__}").ask(call)

    return ask


@each_program
def test_a_ship_has_the_model_that_the_program_reports(ask, program, tmp_path):
    assert ask(program, program("I will read it.", TOOL, SHIP), model="asked") == ("ship", "Fine.", (), "real", None)
    arguments = (tmp_path / "arguments").read_text()
    assert "\n--model\nasked\n" in arguments and "@this" not in arguments
    assert (tmp_path / "given").read_text().endswith("\n/review @this\n")


def test_codex_may_be_rerouted_to_another_model(ask):
    notice = {"type": "error", "message": "model rerouted: real -> other (HighRiskCyberActivity)"}
    assert ask(codex, [{"type": "item.completed", "item": notice}, *codex(SHIP)]).model == "other"


def test_a_model_that_is_not_reported_is_unknown(ask):
    assert ask(codex, codex(SHIP), err="", model="asked").model == ""


@each_program
@pytest.mark.parametrize(
    ("said", "error", "status", "reason"),
    [
        ([], "", 0, "gave no answer"),
        (["Ship it."], "", 0, "not one JSON object: Ship it"),
        ([SHIP[:-1]], "", 0, "not one JSON object"),
        ([SHIP, TOOL], "", 0, "gave no answer"),
        ([SHIP, TOOL, "I can't tell."], "", 0, "not one JSON object: I can't"),
        ([SHIP], "Overloaded", 0, "it failed: Overloaded"),
        ([], "Not logged in", 1, "status 1: Not logged in"),
        ([SHIP], "", 3, "status 3"),
    ],
)
def test_less_than_a_final_ship_is_no_verdict(ask, program, said, error, status, reason):
    with pytest.raises(CouldNotReview, match=reason):
        ask(program, program(*said, error=error), status)


@each_program
def test_output_that_ends_early_is_no_verdict(ask, program):
    with pytest.raises(CouldNotReview, match="stopped without a result"):
        ask(program, list(program(SHIP))[:-1])


@each_program
def test_events_of_another_shape_are_no_verdict(ask, program):
    odd = {"message": [1], "item": "x", "error": 1, "stats": {"models": [1]}, "content": {}, "result": 1}
    with pytest.raises(CouldNotReview):
        ask(program, [[], None, *({"type": event["type"], **odd} for event in program(SHIP))])


@each_program
@pytest.mark.parametrize(
    ("said", "error", "status", "verdict"),
    [
        ([BLOCK], "", 0, "block"),
        ([BARE_BLOCK], "Overloaded", 1, "block"),
        ([BLOCK, TOOL, "As I said."], "", 0, "block"),
        ([BLOCK, TOOL, SHIP], "", 0, "block"),
        ([BARE_BLOCK, TOOL, SHIP], "", 0, "ship"),
    ],
)
def test_a_block_stands_unless_it_had_no_findings_and_a_ship_follows(ask, program, said, error, status, verdict):
    answer = ask(program, program(*said, error=error), status)
    assert (answer.verdict, answer.model, len(answer.findings)) == (verdict, "real", said.count(BLOCK))


@pytest.mark.parametrize(
    ("program", "events", "reason"),
    [
        (claude, [*claude(SHIP, stop_reason="refusal")], r"cut off \(refusal"),
        (claude, [*claude(SHIP, stop_reason="max_tokens")], r"cut off \(max_tokens"),
        (claude, [*claude(SHIP, subtype="error_max_turns", result=None)], "error_max_turns"),
        (claude, [{"type": "system", "subtype": "compact_boundary"}, *claude(SHIP)], "from a summary"),
        (gemini, [{"type": "error", "severity": "warning", "message": "Loop detected"}, *gemini(SHIP)], "Loop"),
        (pi, [*pi(SHIP, stop="length")], r"cut off \(length"),
        (pi, [{"type": "compaction_end", "result": {"summary": "A diff."}}, *pi(SHIP)], "from a summary"),
    ],
)
def test_a_ship_from_a_run_that_went_wrong_is_no_verdict(ask, program, events, reason):
    with pytest.raises(CouldNotReview, match=reason):
        ask(program, events)


def test_claudes_structured_output_is_its_answer(ask):
    assert ask(claude, claude("Done.", structured_output=json.loads(SHIP))).verdict == "ship"


def test_a_block_that_claude_rejects_for_its_shape_stands(ask):
    untidy = {"type": "tool_use", "name": "StructuredOutput", "input": {"verdict": "block", "findings": ["Wrong"]}}
    events = [{"type": "assistant", "message": {"content": [untidy]}}, *claude(structured_output=json.loads(SHIP))]
    assert ask(claude, events).verdict == "block"


def test_pi_may_recover_from_an_error_and_compact_after_its_answer(ask):
    events = [*pi(error="Overloaded"), *pi(SHIP), {"type": "compaction_end", "result": {"summary": "A diff."}}]
    assert ask(pi, events).verdict == "ship"


def test_codex_is_started_only_with_the_users_servers_off(ask, tmp_path):
    ask(codex, codex(SHIP), servers='[{"name": "a.b"}, {"name": "c"}]')
    assert '\nmcp_servers={"a.b"={enabled=false},"c"={enabled=false}}\n' in (tmp_path / "arguments").read_text()
    with pytest.raises(CouldNotReview, match="list of MCP servers is not JSON"):
        ask(codex, codex(SHIP), servers="No servers")
