"""Which folders the index holds, and taking files out of it without a trace."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from .index import Index
from .walking import path_of


def indexed_folders(home: Path) -> dict[Path, int]:
    """The outermost folders that hold an indexed file, each with the number of such files in and below it."""
    files = set(map(path_of, _urls(Index(home), "files")))
    folders = {file.parent for file in files}
    outermost = {each: next(up for up in [*reversed(each.parents), each] if up in folders) for each in folders}
    return dict(sorted(Counter(outermost[file.parent] for file in files).items()))


def forget_files(home: Path, paths: Sequence[Path], keep: Sequence[Path] = ()) -> int:
    """Take out the files in and below `paths`, but for those in and below `keep`. Returns how many they were."""
    index = Index(home)
    unwanted, wanted = ({path.expanduser().resolve() for path in each} for each in (paths, keep))
    inside, spared = (tuple(f"{path.as_uri().rstrip('/')}/" for path in each) for each in (unwanted, wanted))

    def chosen(table: str) -> list[str]:
        places = {url: f"{url.partition('#')[0]}/" for url in _urls(index, table)}
        return [url for url, place in places.items() if place.startswith(inside) and not place.startswith(spared)]

    urls = chosen("files")
    if index.path.exists():  # also with no file to take out: scraps of an edited file may still be there
        index.forget(urls + chosen("exports"), at_once=True)
    return len({url.partition("#")[0] for url in urls})


def forget_missing(home: Path) -> None:
    """Take out the files that no longer exist, whichever library they were in."""
    if not (index := Index(home)).path.exists():
        return
    listed = _names_by_folder(home, index.revision())
    doubtful = {folder: rest for folder, names in listed.items() if (rest := names - _plain_names(folder))}
    urls = _urls(index, "files") + _urls(index, "exports") if doubtful else []
    places = ((url, *_split(url)) for url in urls)
    index.forget([url for url, folder, name in places if name in doubtful.get(folder, ()) and _is_gone(url)])


@lru_cache(maxsize=4)
def _names_by_folder(home: Path, revision: int) -> dict[str, set[str]]:
    folders, index = defaultdict(set), Index(home)
    for folder, name in map(_split, _urls(index, "files") + _urls(index, "exports")):
        folders[folder].add(name)
    return folders


def _split(url: str) -> tuple[str, str]:
    folder, _, name = url.partition("#")[0].rpartition("/")
    return folder, unquote(name) if "%" in name else name


def _urls(index: Index, table: str) -> list[str]:
    if not index.path.exists():
        return []
    with index.open() as database:
        return [url for (url,) in database.execute(f"SELECT url FROM {table}")]


def _plain_names(folder: str) -> set[str]:
    """Of all but links. Listing a folder is many times quicker than asking after each of its files."""
    try:
        with os.scandir(path_of(f"{folder}/")) as entries:
            return {entry.name for entry in entries if not entry.is_symlink()}
    except OSError:
        return set()


def _is_gone(url: str) -> bool:
    try:
        path_of(url).stat()
    except OSError as error:  # one that may not be opened just now is still there
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
