"""The index of lessons, on facts in memory."""

import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.sessions.recall import words
from ledgergate.sessions.recall.index import Index
from ledgergate.sessions.recall.model import Facts, Lesson, Written


def taught(name, text="", changed=(), **more):
    written = Written(Lesson(name, name, text), names=words.names(text), age=name)
    return name, Facts([written], [name], changed, **more)


def index_of(*origins):
    index = Index(sqlite3.connect(":memory:"))
    for origin, facts in origins:
        index.put(origin, facts)
    return index


def about(index, *paths, files=()):
    return [lesson.id for lesson in index.about(paths, files.__contains__)]


def test_the_narrowest_comes_first_and_then_the_newest():
    wide = taught("3-wide", changed=["a", "b", "c"])
    index = index_of(taught("1-old", changed=["a"]), wide, taught("2-new", changed=["a"]), taught("4", changed=["b"]))
    assert about(index, "a") == ["2-new", "1-old", "3-wide"] and about(index, "d") == []
    assert about(index, "b", "c") == ["4", "3-wide"]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("See src/price.py.", "src/price.py"),
        ("As price.py:12 has it", "src/shop/price.py"),
        ("(shop/price.py)", "src/shop/price.py"),
        ("[it](../../src/price.py)", "src/price.py"),
        ("见price.py文件", "price.py"),
        ("`my notes`", "my notes"),
        ("The Makefile's tabs", "Makefile"),
        ("src\\price.py", "src/price.py"),
        ("pkg/\\_\\_init\\_\\_.py", "pkg/__init__.py"),
        ("Mind cafe\u0301.py".replace("e\u0301", "é"), "cafe\u0301.py"),
    ],
)
def test_a_lesson_belongs_to_a_file_that_it_names(text, path):
    index = index_of(taught("one", text))
    assert about(index, path) == ["one"] and about(index, "src/enterprice.py") == []


def test_a_name_that_is_a_whole_path_means_no_other_file():
    index = index_of(taught("one", "Keep README.md short"))
    assert about(index, "docs/README.md", files=["README.md"]) == []


def test_it_follows_renames_even_in_a_circle():
    renames = [(str(n), Facts(renames=[pair])) for n, pair in enumerate([("a.py", "b"), ("b", "c"), ("c", "b")])]
    index = index_of(taught("changed", changed=["a.py"]), taught("named", "Mind a.py"), *renames)
    assert sorted(about(index, "c")) == ["changed", "named"]
    index.remove("0")
    assert about(index, "c") == []


def test_a_squash_tells_the_files_only_of_a_session_that_lists_none():
    squash = ("commit", Facts(sessions=["typed", "pinned"], changed=["a", "b"]))
    index = index_of(taught("typed"), taught("pinned", changed=["a"]), squash)
    assert about(index, "b") == ["typed"]


def test_a_workflows_document_has_the_files_of_its_session():
    document = ("/docs/x.md", Facts([Written(Lesson("docs/x.md", "docs/x.md", "Back off"))]))
    assert about(index_of(document, ("s", Facts([], ["s"], ["a"], ["docs/x.md"]))), "a") == ["docs/x.md"]


def test_a_retired_lesson_is_offered_in_no_way():
    index = index_of(taught("One", "Quote fields", ["a"]), ("other", Facts(retired=["one"])))
    assert about(index, "a") == index.newest() == index.matching("quote", is_goal=False) == [] and index.has("One")


def test_only_what_has_another_stamp_is_read():
    index, read = index_of(), []

    def reading(name):
        read.append(name)
        return taught(name, "Quote fields")[1]

    for stamps in ({"a": "1", "b": "1", "c\udcff": "1"}, {"a": "1", "b": "2", "c\udcff": "1"}, {"b": "2"}):
        index.update("ledger", stamps, reading)
    assert read == ["a", "b", "c\udcff", "b"] and [one.id for one in index.matching("quote", is_goal=False)] == ["b"]


TEXTS = {
    "relay": "The relay drops idle sockets after a minute, so retry_count is 3",
    "log": "Log the status of each request",
    "de": "Die Größe ändert sich",
    "ru": "Сервер закрывает соединение",
    "zh": "金额必须四舍五入到分",
    "ja": "中継サーバーはソケットを切断する",
    "ko": "서버는 소켓을 닫는다",
    "th": "เซิร์ฟเวอร์ปิดการเชื่อมต่อ",
    "hi": "सर्वर कनेक्शन बंद करता है",
}


@pytest.fixture(scope="module")
def library():
    return index_of(*(taught(name, text) for name, text in TEXTS.items()))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("dropping socket", "relay"),
        ("Why is the relay's socket dropped?", "relay"),
        ("retries", "relay"),
        ("retry_count", "relay"),
        ("socket timeout", "relay"),
        ("ANDERT", "de"),
        ("сервер", "ru"),
        ("四舍五入", "zh"),
        ("ｿｹｯﾄ", "ja"),
        ("소켓", "ko"),
        ("เชื่อมต่อ", "th"),
        ("कनेक्शन", "hi"),
        ("after the", None),
        ("a minute of silence for old bridges", None),
        ("入口", None),
        ('NEAR("a" AND * OR ^ -', None),
    ],
)
def test_a_search(library, query, found):
    assert [lesson.id for lesson in library.matching(query, is_goal=False)] == ([found] if found else [])


def test_a_goal_brings_no_lesson_for_one_of_its_words(library):
    assert (
        library.matching("Log out after inactivity", is_goal=True) == library.matching("Add logs", is_goal=True) == []
    )
    assert [one.id for one in library.matching("Log every failed request", is_goal=True)] == ["log"]


@given(st.text(st.characters() | st.sampled_from('"*^:(){}-+ \0\udcff')))
def test_any_text_is_a_query(library, query):
    assert {one.id for one in library.matching(f"{query} zebra", is_goal=False)} <= set(TEXTS)
