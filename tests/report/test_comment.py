"""The Markdown of a report, as a parser reads it: users' text stays text, and the whole fits a comment."""

import re
from html.parser import HTMLParser

import mistune
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.report import comment, comment_text, ledger_text, terminal
from samples import TOKEN

GITHUB_LIMIT = 65_536
PIECES = [
    *("`", "```", " ", "a", "_", "__", "*", "~~", "[", "]", "(", "](", "![", "<", ">", "&amp;", "\\", "|", "#", "$"),
    *("</details>", "<!--", "<img src=x>", "\n", "\n\n", "- ", "1. ", "---", "[x] ", "[^1]", "[a]: b", ":tada:"),
    *("@someone", "#12", "GH-3", "https://example.com", "www.example.com", "::error::", "##[error]", "\x1b[2J"),
    *("\u202e", "\udcff"),
]
render = mistune.create_markdown(escape=False, plugins=["table", "strikethrough", "url", "task_lists", "footnotes"])


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.open, self.text, self.outside_code, self.in_view = [], [], "", "", ""
        self.feed(render(markdown))
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags += [tag] if tag not in ("code", "wbr", "br") else []
        self.open += [tag] if tag not in ("wbr", "br") else []

    def handle_startendtag(self, tag, attributes):
        assert tag == "br"

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_comment(self, data):
        raise AssertionError(data)

    def handle_data(self, data):
        self.text += data
        self.outside_code += " " if "code" in self.open else data
        self.in_view += "" if "details" in self.open else data


def record(**keys):
    return keys


def claims(text):
    return [record(id=name, text=text, ruling="met", because=text) for name in ("C1", "T1")]


def given_round(number, verdict, text, findings=()):
    findings = [record(priority=1, title=title, body=body, path=text, line=3) for title, body in findings]
    told = record(stage="code", number=number, verdict=verdict, how="run", by=text, summary=text, findings=findings)
    return told | record(questions=claims(text), reply=text, repeated=False, carried_from=text)


def session(name="2026-03-02-export", text="words", **changed):
    """One that has every part, with `text` wherever a user can write."""
    check = record(name=text, command=text, result="passed", how="run", declared=True, exit=0, note=None, counts=text)
    review = record(verdict="ship", how="run", by=text, pinned=True, stale=[], builder=text, builder_how="seen")
    whole = record(
        **record(id=name, path=f"sessions/{name}", status="completed", removed=False, title=text, goal=f"{text}."),
        **record(acceptance=[text, text], evidence=[text], files=[text]),
        **record(lesson=text, later_lessons=[text], lesson_links=[text]),
        plan=record(path=text, progress=text, next_task=text, deferred=text),
        checks=[check, check | record(command=None, how="typed", note=text)],
        needs_a_person=[record(words=text, text=text, names=[text], because=[text])],
        questions=claims(text),
        proof=[record(check=text, state="known", fail_first=[text], broken=[], gone=[text], skipped=[], summary=text)],
        skipped=[record(gate=text, consequence=text)],
        review=review | record(failover=text),
        rounds=[given_round(1, "block", text, [(text, text)]), given_round(2, "ship", text)],
        overturned=[record(stage="code", block=1, by="person", name=text, reply=text, same_content=True)],
        waivers=[record(rule=text, decision="D-001", reason=text, counts=True)],
        records=[record(path=text, outcome="open", summary=text)],
        decisions=[record(id="D-002", title=text, reason=text, status="confirmed")],
    )
    return whole | changed


def quiet(number):
    whole = session(f"2026-03-02-session-{number}", "Orders download. " * 5)
    nothing = {key: [] for key in ("skipped", "overturned", "waivers", "records", "needs_a_person", "proof")}
    return whole | nothing | record(plan=None, checks=whole["checks"][:1], review=whole["review"] | {"failover": None})


def told(sessions, text="words", times=1):
    finding = record(rule="review-stale", severity="error", message=text, path=text, line=1, session=text)
    work = record(commit="b" * 40, subject=text, files=[text] * times, reason="ledger removed", exempt=False)
    lists = ("touched", "removed", "without_ledger", "stacked_on", "planning_documents", "landed_on")
    return record(
        **record(verdict="refuse", to=text, protected=True, tip="a" * 40, uncommitted=False, commits=3),
        findings=[finding | {"files": [text] * times}, finding | {"files": [], "severity": "warning"}] * times,
        policy=[record(key=text, before=text, after=(text,) * times)] * times,
        scripts=[record(path=text, key=text)] * times,
        unreviewed=[work | record(author=f"{text}{number}", session=text) for number in range(times)],
        sessions=sessions,
        **{key: [f"{text}/"] * times for key in lists},
    )


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
def test_no_text_changes_the_page(pieces):
    text = f"{pieces} z {pieces}"
    written = comment.write(told([session(text=text)], text))
    page = Page(written)
    assert page.tags == PLAIN_PAGE.tags
    assert not re.search(r"@\w|#\d|GH-\d|:tada:|\$", page.outside_code)
    assert not re.search(r"(?m)^\s*::|##\[|<!--|[\x1b\u202e\udcff]", written)
    assert written.count("</details>") == 1
    shown = terminal.printable(" ".join(text.split()))
    assert re.sub(r"[\s`]", "", shown) in re.sub(r"[\s`]", "", page.text)


PLAIN_PAGE = Page(comment.write(told([session()])))


@pytest.mark.parametrize(
    "text",
    [
        "Quote every field (even empty ones), as rows[0] shows: it's 100% sure & 1 < 2.",
        "Call `csv.writer(file, *rest)` in src/order_export.py:12 | not before",
        "Экспорт заказов, 注文のエクスポート",
    ],
)
def test_an_ordinary_sentence_is_left_as_it_is(text):
    assert comment_text.prose(text) == text


@pytest.mark.parametrize("text", ["pytest -q 2>&1 | tee log_*.txt", "pkg/__init__.py", "sort <in >out", "a `b` c"])
def test_a_command_or_a_path_can_be_searched_for(text):
    assert text in comment_text.code(text) and Page(comment_text.code(text)).text == f"{text}\n"


def test_a_long_text_of_a_ledger_is_read_whole_and_without_its_secret():
    text = "a\\_b " * 177 + f"{TOKEN} " + "**word** " * 100 + "end"
    assert ledger_text.plain(text).startswith("a_b " * 177 + "[redacted] ") and text.endswith("end")
    assert ledger_text.plain(text).count("word") == 100 and ledger_text.plain(text).endswith(" end")


def fitted(report):
    written = comment.write(report)
    assert len(written.encode()) <= comment.LIMIT < GITHUB_LIMIT
    assert "Left out to fit a comment" in written.splitlines()[-1]
    return Page(written)


def test_huge_findings_lose_their_explanations_and_keep_their_titles():
    findings = [(f"Fault {number}.", "界" * 4000) for number in range(100)]
    page = fitted(told([session(rounds=[given_round(1, "block", "words", findings)])]))
    assert all(title in page.text for title, _ in findings) and "Lesson" in page.in_view


def test_of_600_sessions_the_one_that_needs_a_look_stays_in_view():
    waiver = record(rule="check-required", decision="D-001", reason="No time", counts=True)
    page = fitted(told([*map(quiet, range(599)), session(waivers=[waiver])]))
    assert "No time" in page.in_view and "all that came after this line" in page.in_view


def test_each_of_200_sessions_is_named():
    sessions = list(map(quiet, range(200)))
    page = fitted(told(sessions))
    assert all(one["id"] in page.in_view for one in sessions) and "all that came after" not in page.in_view


@pytest.mark.parametrize(("length", "times"), [(30, 40), (600, 3)])
def test_it_fits_whatever_there_is_to_tell(length, times):
    text = "\U000e0041<b>`" * length
    page = fitted(told([session(f"{text}{number}", text) for number in range(times)], text, times))
    assert page.in_view.startswith("ledgergate: refused")
