"""The index of lessons, in SQLite. Each row has its origin, a ledger, a document or a commit, and goes with that."""

import json
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from . import words
from .model import Facts, Lesson

_TABLES = {
    "lessons": ("id", "path", "text", "age"),
    "named": ("name", "lesson", "width"),
    "changed": ("path", "session"),
    "documents": ("session", "path"),
    "retired": ("id",),
    "renames": ("new", "old"),
}
_SCHEMA = (
    "CREATE TABLE stamps (kind, origin, stamp, PRIMARY KEY (kind, origin)) WITHOUT ROWID",
    *(f"CREATE TABLE {table} (origin, {', '.join(columns)})" for table, columns in _TABLES.items()),
    *(f"CREATE INDEX {table}_by_origin ON {table} (origin)" for table in _TABLES),
    *(f"CREATE INDEX {table}_by_key ON {table} ({columns[0]})" for table, columns in _TABLES.items()),
    "CREATE INDEX changed_by_session ON changed (session)",
    "CREATE VIRTUAL TABLE words USING fts5(title, lesson, rest, tokenize = 'porter unicode61 remove_diacritics 2')",
    # A ledger's own list of its files comes first. A commit may be a squash of several sessions.
    """CREATE VIEW files AS SELECT session, path FROM changed AS one
       WHERE origin = session OR NOT EXISTS (SELECT 1 FROM changed WHERE origin = one.session)""",
)
_FORMER_NAMES = """
    WITH RECURSIVE names (path) AS (
        SELECT value FROM json_each(?) UNION SELECT old FROM names JOIN renames ON new = path
    ) SELECT path FROM names
"""
# A lesson's width is the number of files that it shares its claim with.
_ABOUT = """
    WITH sessions AS (
        SELECT session, (SELECT count(DISTINCT path) FROM files WHERE session = hit.session) AS width
        FROM (SELECT DISTINCT session FROM files WHERE path IN (SELECT value FROM json_each(:paths))) AS hit
    ), found (lesson, width) AS (
        SELECT lesson, width FROM named WHERE name IN (SELECT value FROM json_each(:names))
        UNION ALL SELECT lessons.rowid, width FROM sessions CROSS JOIN lessons ON lessons.origin = session
        UNION ALL SELECT lessons.rowid, width FROM sessions CROSS JOIN documents USING (session)
            CROSS JOIN lessons ON lessons.id = documents.path
    ) SELECT id, path, text FROM found CROSS JOIN lessons ON lessons.rowid = lesson
    GROUP BY lesson ORDER BY min(width), age DESC, id
"""


def _key(text: str) -> str:
    """Return a path or an id as SQLite can hold it, and the same however its accents are composed."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def _listed(texts: Iterable[str]) -> str:
    return json.dumps(list(map(_key, texts)), ensure_ascii=False)


class Index:
    def __init__(self, connection: sqlite3.Connection):
        self._run = connection.execute
        if not self._run("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _SCHEMA:
                self._run(statement)

    def stamps(self, kind: str) -> dict[str, str]:
        return dict(self._run("SELECT origin, stamp FROM stamps WHERE kind = ?", [kind]))

    def set_stamp(self, kind: str, origin: str, stamp: str) -> None:
        self._run("REPLACE INTO stamps VALUES (?, ?, ?)", [kind, _key(origin), stamp])

    def update(self, kind: str, stamps: Mapping[str, str], read: Callable[[str], Facts]) -> None:
        """Have the index hold just these origins of a kind. Only one with another stamp than before is read."""
        if (known := self.stamps(kind)) == stamps:
            return
        for origin in known.keys() - set(map(_key, stamps)):
            self.remove(origin)
            self._run("DELETE FROM stamps WHERE kind = ? AND origin = ?", [kind, origin])
        for origin, stamp in stamps.items():
            if known.get(_key(origin)) != stamp:
                self.put(origin, read(origin))
                self.set_stamp(kind, origin, stamp)

    def remove(self, origin: str) -> None:
        self._run("DELETE FROM words WHERE rowid IN (SELECT rowid FROM lessons WHERE origin = ?)", [_key(origin)])
        for table in _TABLES:
            self._run(f"DELETE FROM {table} WHERE origin = ?", [_key(origin)])

    def put(self, origin: str, facts: Facts) -> None:
        def add(table: str, *values: object) -> int | None:
            row = [_key(value) if isinstance(value, str) else value for value in (origin, *values)]
            return self._run(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row).lastrowid

        self.remove(origin)
        for lesson, title, rest, names, age in facts.lessons:
            number = add("lessons", *lesson, age)
            texts = map(words.searchable, (title, lesson.text, rest))
            self._run("INSERT INTO words (rowid, title, lesson, rest) VALUES (?, ?, ?, ?)", [number, *texts])
            width = sum("." in name or "/" in name for name in names) or 1  # The others are seldom files.
            for name in names:
                add("named", name, number, width)
        for session in facts.sessions:
            for path in facts.changed:
                add("changed", path, session)
            for path in facts.documents:
                add("documents", session, path)
        for name in facts.retired:
            add("retired", name)
        for old, new in facts.renames:
            add("renames", new, old)

    def documents(self) -> list[str]:
        """Return the paths of the workflow's documents that a ledger links to."""
        return [path for (path,) in self._run("SELECT DISTINCT path FROM documents WHERE origin = session")]

    def is_empty(self) -> bool:
        return not self._run("SELECT 1 FROM lessons").fetchone()

    def has(self, lesson: str) -> bool:
        """Whether there is a lesson of that id, retired or not."""
        return bool(self._run("SELECT 1 FROM lessons WHERE id = ?", [_key(lesson)]).fetchone())

    def newest(self) -> list[Lesson]:
        return self._offered(self._run("SELECT id, path, text FROM lessons ORDER BY age DESC, id"))

    def about(self, paths: Collection[str], is_file: Callable[[str], bool]) -> list[Lesson]:
        """Return the lessons of these files under any of their names, the narrowest first and then the newest.

        A lesson that names `price.py` means the one at the root if that `is_file`, and else any of that name.
        """
        every = [path for (path,) in self._run(_FORMER_NAMES, [_listed(paths)])]
        ends = {path.split("/", depth)[-1] for path in every for depth in range(1, path.count("/") + 1)}
        used = self._run(
            "SELECT DISTINCT name FROM named WHERE name IN (SELECT value FROM json_each(?))", [_listed(ends)]
        )
        names = [*every, *(end for (end,) in used if not is_file(end))]
        return self._offered(self._run(_ABOUT, {"paths": _listed(every), "names": _listed(names)}))

    def matching(self, query: str, is_goal: bool) -> list[Lesson]:
        """Return the lessons with enough of the words, best first. A goal is held only to the lesson's own."""
        terms, columns = words.terms(query, is_goal), "{title lesson}: " if is_goal else ""
        matches, scores = Counter[int](), defaultdict[int, float](float)
        for term in terms:
            for number, score in self._run(
                "SELECT rowid, bm25(words, 2, 3, 1) FROM words WHERE words MATCH ?", [columns + term]
            ):
                matches[number] += 1
                scores[number] += score  # FTS5 gives a better match a lower number.
        needed = words.needed(len(terms), is_goal)
        best = sorted((one for one in matches if matches[one] >= needed), key=lambda one: (-matches[one], scores[one]))
        rows = "SELECT lessons.id, lessons.path, text FROM json_each(?) CROSS JOIN lessons ON lessons.rowid = value"
        return self._offered(self._run(rows, [json.dumps(best)]))

    def _offered(self, rows: Iterable[tuple[str, str, str]]) -> list[Lesson]:
        retired = {name for (name,) in self._run("SELECT id FROM retired")}
        return [Lesson(*row) for row in rows if row[0].lower() not in retired]
