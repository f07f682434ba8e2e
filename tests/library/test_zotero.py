import sqlite3
from contextlib import closing

import pytest

from delvegraph.tools import Library
from delvegraph.tools.library.zotero import zotero_entries


def entries(folder, *items, feeds=()):
    """Of a database that holds these items, each a type and its fields."""
    values = [(item, name, value) for item, (_, fields) in enumerate(items) for name, value in fields.items()]
    tables = {
        "itemTypes (itemTypeID, typeName)": [(item, kind) for item, (kind, _) in enumerate(items)],
        "items (itemID, itemTypeID, key)": [(item, item, f"KEY{item}") for item in range(len(items))],
        "fields (fieldID, fieldName)": [(n, name) for n, (_, name, _) in enumerate(values)],
        "itemDataValues (valueID, value)": [(n, value) for n, (_, _, value) in enumerate(values)],
        "itemData (itemID, fieldID, valueID)": [(item, n, n) for n, (item, _, _) in enumerate(values)],
        "feedItems (itemID, guid)": [(item, "a guid") for item in feeds],
        "deletedItems (itemID)": [],
        "creators (creatorID, firstName, lastName)": [],
        "creatorTypes (creatorTypeID, creatorType)": [],
        "itemCreators (itemID, creatorID, creatorTypeID, orderIndex)": [],
        "itemAttachments (itemID, parentItemID, path)": [],
    }
    with closing(sqlite3.connect(folder / "zotero.sqlite")) as database:
        for table, rows in tables.items():
            database.execute(f"create table {table}")
            database.executemany(f"insert into {table} values (?{',?' * table.count(',')})", rows)
        database.commit()
    return zotero_entries(folder)


def test_the_entries_of_news_feeds_are_not_the_users_library(tmp_path):
    items = [("journalArticle", {"title": title}) for title in ("Saved", "Only announced")]

    assert [entry.title for entry in entries(tmp_path, *items, feeds=[1])] == ["Saved"]


def test_a_change_that_is_only_in_the_log_of_an_open_zotero_is_seen(tmp_path):
    (folder := tmp_path / "Zotero").mkdir()
    entries(folder, ("book", {"title": "Weirs", "abstractNote": "They hold water."}))
    with closing(sqlite3.connect(folder / "zotero.sqlite", isolation_level=None)) as zotero:
        zotero.execute("pragma journal_mode = wal")
        for title in ("Locks", "Sluices"):
            zotero.execute("update itemDataValues set value = ? where valueID = 0", (title,))

            assert [*Library([folder], tmp_path / "home").titles().values()] == [title]


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("case", ("caseName", "dateDecided", "publisher")),
        ("statute", ("nameOfAct", "dateEnacted", "publisher")),
        ("patent", ("title", "issueDate", "publisher")),
        ("thesis", ("title", "date", "university")),
        ("report", ("title", "date", "institution")),
    ],
)
def test_a_type_keeps_the_fields_that_it_names_its_own_way(tmp_path, kind, names):
    values = ("On weirs", "2019-03-04", "River Board")

    (entry,) = entries(tmp_path, (kind, dict(zip(names, values, strict=True))))

    assert (entry.title, entry.date, entry.details["publisher"]) == values
