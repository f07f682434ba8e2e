"""Finding the files under the paths that the user named."""

import errno
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from stat import S_ISDIR
from typing import NamedTuple
from urllib.parse import quote_from_bytes, urlsplit
from urllib.request import url2pathname

from delvegraph.errors import UsageError
from delvegraph.state import is_result_file
from delvegraph.text import clean

from .references import Entry

_PASSED_OVER = frozenset({"CVS", "_darcs", "__pycache__", "__MACOSX", "node_modules", "Thumbs.db", "desktop.ini"})
_LEADS_OUT = "a link that leads out of the library, to {}; give that to --docs too"
_OUR_REPORT = re.compile(r"report\.(?:md|html|pdf|docx)|findings\.md|result\.json|references\.bib|table\.csv")
_NEEDS_QUOTING = re.compile(r"[^A-Za-z0-9_.~ -]").search


class File(NamedTuple):
    """It holds no Path, since 100,000 of those take a second to make."""

    location: str
    url: str
    name: str
    """As shown to the user: from the folder that they named."""
    size: int
    stamp: str
    """Changes whenever the file does."""
    problem: str = ""
    entry: Entry | None = None
    """Its record in a reference manager. With a fragment in `url`, that record is all there is."""

    @property
    def path(self) -> Path:
        return Path(self.location)


class _Folder(NamedTuple):
    """Its plain files. The rest are what a file's own name is added to."""

    names: tuple[str, ...]
    stamps: tuple[str, ...]
    location: str
    real: str
    url: str
    name: str


Walk = list[_Folder | tuple[str, File]]
"""All that was seen of some paths: folders, and single files by their real paths. If it is the same, so are they."""


def find_files(paths: Sequence[Path], home: Path) -> list[File]:
    return files_in(walk(paths, home))


def walk(paths: Sequence[Path], home: Path) -> Walk:
    """Our own home and earlier reports are left out: they are no sources."""
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises in a folder that may not be entered
            raise UsageError(f"There is no file or folder {shown(str(path))}. Check the path given as --docs.")
    roots = [path.resolve() for path in paths]
    seen = {str(home.resolve())} - {str(root) for root in roots}
    return [found for root in roots for found in _walk(root, roots, seen)]


def files_in(walked: Walk) -> list[File]:
    """Each file once, in a stable order."""
    files: dict[str, File] = {}
    for found in walked:
        if not isinstance(found, _Folder):
            files.setdefault(*found)
            continue
        names, stamps, location, real, url, above = found
        for name, stamp in zip(names, stamps, strict=True):
            size = int(stamp.partition(" ")[0])
            files.setdefault(real + name, File(location + name, url + _in_url(name), shown(above + name), size, stamp))
    return list(files.values())


def path_of(url: str) -> Path:
    """The file that a `file:` address names."""
    return Path(url2pathname(urlsplit(url).path))


def names_of(name: str) -> list[str]:
    """The innermost folders of a file's name, and the name itself without its ending."""
    return [*Path(name).parts[-4:-1], Path(name).stem]


def shown(name: str) -> str:
    return " ".join((name if name.isprintable() else clean(name)).split())


def _in_url(name: str) -> str:
    """A name as it stands in a `file:` address."""
    return quote_from_bytes(os.fsencode(name)) if _NEEDS_QUOTING(name) else name.replace(" ", "%20")


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _walk(root: Path, roots: list[Path], seen: set[str]) -> Iterator[_Folder | tuple[str, File]]:
    base = root if root.is_dir() else root.parent
    # Links wait until the end, so that a file is known by its own name where it has one here.
    pending, links, prefix = [(str(root), str(root))], list[str](), len(str(base).rstrip(os.sep)) + 1
    while pending or links:
        path, real = pending.pop() if pending else (links[-1], os.path.realpath(links.pop()))
        if real in seen or (path != real and Path(real) in root.parents):  # a loop, or a way out and back in
            continue
        seen.add(real)
        file = File(path, (own := Path(path)).as_uri(), shown(path[prefix:] or own.name), 0, "")
        try:
            if path != real and not any(map(Path(real).is_relative_to, roots)):  # a download could point at any file
                yield real, file._replace(problem=_LEADS_OUT.format(shown(real)))
            elif not S_ISDIR((status := own.stat()).st_mode):
                yield real, file._replace(size=status.st_size, stamp=stamp_of(status))
            else:
                above, inside = (f"{each.rstrip(os.sep)}{os.sep}" for each in (path, real))
                stamps, others = _entries(path)
                yield _Folder(
                    (*stamps,), (*stamps.values(),), above, inside, f"{file.url.rstrip('/')}/", above[prefix:]
                )
                links += [above + name for name in sorted(others, reverse=True) if others[name]]
                pending += [(above + name, inside + name) for name in sorted(others, reverse=True) if not others[name]]
        except OSError as error:
            if error.errno != errno.ELOOP:
                yield real, file._replace(problem=f"cannot be opened: {error.strerror}")


def _entries(folder: str) -> tuple[dict[str, str], dict[str, bool]]:
    """By name: the stamps of its plain files, in order, and whether each other entry is a link."""
    with os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing}
    if "result.json" in entries and is_result_file(Path(folder, "result.json")):
        entries = {name: entry for name, entry in entries.items() if not _OUR_REPORT.fullmatch(name)}
    stamps, others = {}, {}
    for name in sorted(entries.keys() - _PASSED_OVER):
        if name.startswith((".", "~$")):
            continue
        try:
            if (entry := entries[name]).is_file(follow_symlinks=False):
                # Not the entry's own `stat`, which on Windows is out of date for a file that is still open.
                stamps[name] = stamp_of(os.stat(entry.path))  # noqa: PTH116
            else:
                others[name] = entry.is_symlink()
        except OSError:  # it is named when its own turn comes
            others[name] = False
    return stamps, others
