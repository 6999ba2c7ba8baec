"""The Markdown of a report, as a parser reads it: users' text stays text, and the whole fits a comment."""

import re
from html.parser import HTMLParser

import mistune
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.ledger.rounds import Remark
from ledgergate.report import comment, comment_text, summary_words, terminal
from ledgergate.report.summary import Summary, Unreviewed
from ledgergate.report.summary_checks import Check, Skip
from ledgergate.report.summary_policy import KeyChange, ScriptChange
from ledgergate.report.summary_review import Overturn, Review, Round
from ledgergate.report.summary_session import Decision, Plan, Record, Session, Waiver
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


def session(name="2026-03-02-export", text="words", **changed):
    """One that has every part, with `text` wherever a user can write."""
    remark = Remark(1, text, text, text, 3)
    whole = Session(
        *(name, f"sessions/{name}", "completed", False, text, f"{text}.", [text, text]),
        Plan(text, text, 2, 1, text),
        [Check(text, text, "passed", "run", True, 0), Check(text, None, "passed", "typed", False, note=text)],
        [Skip(text, text)],
        Review("ship", "run", text, True, (), text, "seen", text),
        [
            Round("code", 1, "block", "run", text, text, (remark,), None, False, text),
            Round("code", 2, "ship", "run", text, text, (), text, False, None),
        ],
        [Overturn("code", 1, "reply", text, text, True)],
        [Waiver(text, "D-001", text, True)],
        [Record(text, "open", text)],
        *([text], [Decision("D-002", text, text, "confirmed")], text, [text], [text], (text,)),
    )
    return whole._replace(**changed)


def quiet(number):
    review = Review("ship", "run", "vendor/beta-1", True, (), None, None, None)
    check = Check("tests", "pytest -q", "passed", "run", True, 0)
    nothing = {key: [] for key in ("skipped", "overturned", "waivers", "records")}
    return session(f"2026-03-02-session-{number}", "Orders download. " * 5, review=review, checks=[check], **nothing)


def told(sessions, text="words", times=1):
    finding = {"rule": "review-stale", "severity": "error", "message": text, "path": text, "line": 1, "session": None}
    return Summary(
        *("refuse", text, True, "a" * 40, False, 3),
        findings=[{**finding, "files": [text] * times}] * times,
        policy=[KeyChange(text, text, (text,) * times)] * times,
        scripts=[ScriptChange(text, text)] * times,
        unreviewed=[Unreviewed("b" * 40, text, f"{text}{n}", "", (text,), "path", True, None) for n in range(times)],
        sessions=sessions,
        **dict.fromkeys(("touched", "removed", "without_ledger", "stacked_on"), [text] * times),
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
    assert summary_words.plain(text).startswith("a_b " * 177 + "[redacted] ") and text.endswith("end")
    assert summary_words.plain(text).count("word") == 100 and summary_words.plain(text).endswith(" end")


def fitted(summary):
    written = comment.write(summary)
    assert len(written.encode()) < GITHUB_LIMIT and "Left out to fit a comment" in written.splitlines()[-1]
    return Page(written)


def test_huge_findings_lose_their_explanations_first():
    findings = tuple(Remark(1, f"Fault {number}.", "界" * 4000) for number in range(100))
    page = fitted(told([session(rounds=[Round("code", 1, "block", "run", "m", "", findings, None, False, None)])]))
    assert all(remark.title in page.text for remark in findings) and "Lesson" in page.in_view


def test_of_300_sessions_the_one_that_needs_a_look_stays_in_view():
    sessions = [*map(quiet, range(299)), session(waivers=[Waiver("check-required", "D-001", "No time", True)])]
    page = fitted(told(sessions))
    assert "No time" in page.in_view and all(one.id in page.in_view for one in sessions)


def test_it_fits_whatever_there_is_to_tell():
    text = "\U000e0041<b>`" * 30
    page = fitted(told([session(f"{text}{number}", text) for number in range(40)], text, times=40))
    assert page.in_view.startswith("ledgergate: refused") and re.search(r"and \d+ more", page.in_view)
