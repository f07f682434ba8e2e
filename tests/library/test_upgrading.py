"""Indexes in the formats of earlier releases keep their vectors."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from delvegraph.tools import Library, forget_missing, search_terms

from .test_library import FILES, Topics, titles, write

WORDS = """create virtual table words using fts5(body, label, tokenize="ascii tokenchars '.'")"""


def test_format_4_is_neither_read_nor_embedded_again(tmp_path):
    docs, home = write(tmp_path / "docs", FILES), tmp_path / "home"
    queries = ("medic", "whale oil", "海", "deep", "clinic 1902")
    (library := Library([docs], home, Topics())).embed()
    before = [library.search(each) for each in queries]
    with closing(sqlite3.connect(home / "library.sqlite", isolation_level=None)) as old:
        for table in ("segments", "postings", "signs", "exports", "revision", "erasures"):
            old.execute(f"drop table {table}")
        old.executescript(
            f"{WORDS}; create virtual table occurrences using fts5vocab(words, instance); pragma user_version = 4"
        )
        query = "select passages.id, text, title from passages join files on files.id = passages.id >> 24"
        for id_, *texts in old.execute(query).fetchall():
            row = (id_, *(" ".join(search_terms(each)) for each in texts))
            old.execute("insert into words (rowid, body, label) values (?, ?, ?)", row)

    library = Library([docs], home, embedder := Topics())

    assert (library.refresh().reread, library.embed(), embedder.seen) == (0, 0, [])
    assert all(before) and [library.search(each) for each in queries] == before


@pytest.mark.parametrize(("version", "more"), [(1, ""), (3, ", unread text not null default ''")])
def test_formats_1_and_3_are_read_again_and_keep_the_vectors_of_passages_that_are_cut_the_same(tmp_path, version, more):
    docs, home = write(tmp_path / "docs", FILES), tmp_path / "home"
    home.mkdir()
    with closing(sqlite3.connect(home / "library.sqlite", isolation_level=None)) as old:
        old.executescript(f"""pragma user_version = {version}; {WORDS};
            create table files (id integer primary key autoincrement, url text unique not null, stamp text not null,
                read_at real not null, source text, title text, language text, problem text not null{more});
            create table documents (id integer primary key, packed blob not null);
            create table passages (id integer primary key, text text not null);
            create table vectors (serial integer primary key autoincrement, id integer not null, model text not null,
                vector blob not null, unique (id, model))""")
        held = {"lamp.txt": FILES["lamp.txt"], "deep/doctor.md": "Cut in another way.", "gone.txt": "Brindlemoor."}
        for id_, (name, text) in enumerate(held.items(), 1):
            columns = "id, url, stamp, read_at, title, problem"
            old.execute(
                f"insert into files ({columns}) values (?, ?, '1 2 3', 0, ?, '')", (id_, (docs / name).as_uri(), name)
            )
            old.execute("insert into passages values (?, ?)", (id_ << 24, text))
            old.execute(
                "insert into vectors values (null, ?, 'given', ?)", (id_ << 24, np.array([0, 1], "<f2").tobytes())
            )

    forget_missing(home)
    (library := Library([docs], home, embedder := Topics())).embed()

    assert len(embedder.seen) == 2 and not any("whale" in each for each in embedder.seen)
    assert (titles(library, "fuel"), titles(library, "medic")) == (["lamp.txt"], ["Clinic"])
    assert b"Brindlemoor" not in (home / "library.sqlite").read_bytes()
