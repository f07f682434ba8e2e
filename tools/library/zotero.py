"""A Zotero data folder. Zotero locks its database while it is open, so a copy is read."""

import re
import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from delvegraph.errors import SourceSkipped

from .references import Entry

DATABASE = "zotero.sqlite"
_KEPT = "itemID not in (select itemID from deletedItems)"
_ITEMS = f"""select itemID, key, typeName from items join itemTypes using (itemTypeID)
    where {_KEPT} and typeName not in ('note', 'annotation') order by itemID"""
_FIELDS = """select itemID, fieldName, value from itemData join fields using (fieldID)
    join itemDataValues using (valueID)"""
_CREATORS = """select itemID, lastName, firstName, creatorType from itemCreators join creators using (creatorID)
    join creatorTypes using (creatorTypeID) order by orderIndex"""
_FILES = f"""select itemID, parentItemID, key, path from itemAttachments join items using (itemID)
    where {_KEPT} and path is not null"""


def zotero_entries(folder: Path) -> list[Entry]:
    """Its items that are not in the bin."""
    with TemporaryDirectory() as scratch:
        for ending in ("", "-wal", "-journal"):
            if (path := folder / f"{DATABASE}{ending}").is_file():
                shutil.copyfile(path, Path(scratch, path.name))
        try:
            with closing(sqlite3.connect(Path(scratch, DATABASE))) as database:
                return _entries(database)
        except sqlite3.Error as error:
            raise SourceSkipped(f"damaged, or in mid-write ({error}); try again, or export it as BibTeX") from None


def _entries(database: sqlite3.Connection) -> list[Entry]:
    fields: dict[int, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    creators: dict[tuple[int, bool], list[str]] = defaultdict(list)
    files: dict[int, list[str]] = defaultdict(list)
    for item, name, value in database.execute(_FIELDS):
        fields[item][name] = str(value)
    for item, last, first, role in database.execute(_CREATORS):
        creators[item, role == "author"].append(f"{last}, {first or ''}")
    for item, parent, key, path in database.execute(_FILES):
        files[parent or item].append(re.sub("^storage:", f"storage/{key}/", path).removeprefix("attachments:"))
    found = []
    for item, key, kind in database.execute(_ITEMS):
        own = fields[item]
        pinned = re.search(r"(?im)^citation key: *(\S+)", own["extra"])
        details = {"volume": "volume", "issue": "issue", "page": "pages", "publisher": "publisher", "URL": "url"}
        entry = Entry(
            key=own["citationKey"] or (pinned[1] if pinned else key),
            kind=kind,
            title=own["title"] * (kind != "attachment"),
            authors=creators[item, True] or creators[item, False],
            date=own["date"][:10],
            venue=own["publicationTitle"] or own["proceedingsTitle"] or own["bookTitle"],
            doi=own["DOI"],
            abstract=own["abstractNote"],
            details={name: own[known] for name, known in details.items()},
            files=files[item],
        )
        found += [entry] * (kind != "attachment" or bool(entry.files))
    return found
