"""A library's files, with each reference manager's export replaced by the works that it lists."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from pydantic import TypeAdapter

from delvegraph.errors import SourceSkipped
from delvegraph.state import digest

from .index import Index
from .references import ENDINGS, Entry, entries_in
from .walking import File, find_files, shown, stamp_of
from .zotero import DATABASE, zotero_entries

_ATTACHED = (".pdf", ".epub", ".docx", ".odt")
_SNAPSHOTS = (".html", ".htm")
_EXPORTS = (*ENDINGS, DATABASE)
_ZOTEROS = ("storage", "styles", "translators", "locate", "cache", "better-bibtex")


def may_be_export(name: str) -> bool:
    return name.lower().endswith(_EXPORTS)


def library_files(found: list[File], paths: Sequence[Path], home: Path, index: Index) -> list[File]:
    """Only an export that the user named may lead out of the library: one that was merely found could name any file."""
    likely = [file for file in found if may_be_export(file.url) and not file.problem]
    if not (exports := _listed(likely, index)):
        return found
    files = {file.url: file for file in found}
    named = {path.resolve() for path in paths if not path.resolve().is_relative_to(home.resolve())}
    by_name: dict[str, list[File]] = defaultdict(list)
    for file in found:
        if not file.problem:
            by_name[_composed(file.location.rpartition(os.sep)[2])].append(file)
    for export, entries in exports:
        if isinstance(entries, str):
            files[export.url] = export._replace(problem=entries)
            continue
        if export.path.name == DATABASE:  # its styles, translators and binned files are no sources
            folder = export.location.removesuffix(DATABASE)
            files = {url: file for url, file in files.items() if not _is_zoteros(file.location, folder)}
        files.pop(export.url, None)
        place, trusted = str(export.path.parent), export.path in named
        for entry in entries:
            files |= {file.url: file for file in _files_of(entry, export, place, by_name, trusted)}
    return list(files.values())


def _listed(files: list[File], index: Index) -> list[tuple[File, list[Entry] | str]]:
    """Those that are exports, each with its entries or why it cannot be read. Only a changed file is opened."""
    if not files:
        return []
    stored, form = index.exports([file.url for file in files]), TypeAdapter(list[Entry])
    fresh, found = {}, list[tuple[File, list[Entry] | str]]()
    for file in files:
        stamp, is_zotero = file.stamp, file.location.endswith(f"{os.sep}{DATABASE}")
        for ending in ("-wal", "-journal") * is_zotero:
            with suppress(OSError):
                stamp += f" {stamp_of(Path(file.location + ending).stat())}"
        then, listed = stored.get(file.url, ("", None))
        if then != stamp:
            try:
                entries = zotero_entries(file.path.parent) if is_zotero else entries_in(file.path)
            except (SourceSkipped, OSError) as why:
                found.append((file, str(getattr(why, "strerror", None) or why)))
                continue
            listed = None if entries is None else form.dump_json(list(_with_own_keys(entries))).decode()
            fresh[file.url] = stamp, listed
        if listed:
            found.append((file, form.validate_json(listed)))
    if fresh:
        index.keep_exports(fresh)
    return found


def _with_own_keys(entries: Sequence[Entry]) -> Iterator[Entry]:
    """A key is part of an entry's address, so of two entries with one key the second would replace the first."""
    taken = Counter[str]()
    for entry in {entry.model_dump_json(): entry for entry in entries}.values():
        taken[entry.key] += 1
        yield entry if taken[entry.key] == 1 else entry.model_copy(update={"key": f"{entry.key}-{taken[entry.key]}"})


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _is_zoteros(location: str, folder: str) -> bool:
    top = location[len(folder) :].partition(os.sep)[0] if location.startswith(folder) else ""
    return top in _ZOTEROS or ".sqlite" in top


def _files_of(entry: Entry, export: File, folder: str, by_name: dict[str, list[File]], trusted: bool) -> Iterator[File]:
    mark, found = digest(entry.model_dump_json()), False
    name, url = shown(f"{export.name}: {entry.key}"), f"{export.url}#{quote(entry.key)}"
    wanted = [each for each in entry.files if each.lower().endswith(_ATTACHED)]
    for written in wanted or [each for each in entry.files if each.lower().endswith(_SNAPSHOTS)]:
        if file := _located(written, folder, by_name, trusted):
            found = True
            yield file._replace(stamp=f"{file.stamp} {mark}", entry=entry)
        else:
            where = "missing" if trusted else "missing, or outside the library; give the export itself to --docs"
            yield File(
                export.location,
                f"{url}/{digest(written)}",
                name,
                0,
                mark,
                f"its attachment is {where}: {shown(written)}",
            )
    if not found and (entry.abstract or not wanted):
        yield File(export.location, url, name, len(entry.abstract), mark, entry.problem, entry)


def _located(written: str, folder: str, by_name: dict[str, list[File]], trusted: bool) -> File | None:
    """Where it says, or else the library's one file of that name: an export often comes from another machine."""
    path = re.sub(r"^file:/*(?=/|\w:)", "", written).replace("\\", "/")
    namesakes = by_name.get(_composed(path.rpartition("/")[2]), [])
    if len(namesakes) == 1 and namesakes[0].location in (path, f"{folder}{os.sep}{path.replace('/', os.sep)}"):
        return namesakes[0]  # nearly always, and following links is slow
    for candidate in (Path(folder, path), Path("/", path)):  # Mendeley leaves out the first slash
        with suppress(OSError, ValueError, RuntimeError):
            real = candidate.resolve()
            if own := next((file for file in namesakes if file.path.resolve() == real), None):
                return own
            if trusted and real.is_file():
                return find_files([real], Path(folder))[0]
    return namesakes[0] if len(namesakes) == 1 else None
