"""Opening what a report cites: web pages, and files in the report's own folder."""

import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote
from urllib.request import url2pathname

from delvegraph.errors import SourceSkipped
from delvegraph.settings import Settings
from delvegraph.state import Document
from delvegraph.tools import Fetcher, read_file

_AT_ONCE = 4


def open_sources(targets: Iterable[str], folder: Path, settings: Settings) -> dict[str, Document | str]:
    """For each target, its document or the reason why there is none. A page cited at several anchors is read once."""
    fetcher = Fetcher(settings)

    def attempt(address: str) -> Document | str:
        try:
            document = fetcher.fetch(address) if re.match(r"(?i)https?://", address) else _read(address, folder)
        except SourceSkipped as error:
            return str(error)
        return f"it is only a stub ({document.source.stub})" if document.source.stub else document

    addresses = {target: target.partition("#")[0] for target in targets}
    distinct = list(dict.fromkeys(addresses.values()))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        opened = dict(zip(distinct, pool.map(attempt, distinct), strict=True))
    return {target: opened[address] for target, address in addresses.items()}


def _read(address: str, folder: Path) -> Document:
    if address.startswith("[") and address.endswith("]"):
        raise SourceSkipped("the report gives no link or file for it")
    if address.lower().startswith("file:"):
        name = url2pathname(re.sub(r"(?i)^file:(?://(?:localhost)?)?", "", address))
    elif re.match(r"[a-zA-Z][a-zA-Z+.-]+:", address):
        raise SourceSkipped("only http, https and files beside the report are opened")
    else:
        name = unquote(address).replace("\\", "/")
    try:
        path = (folder / name).resolve()  # follows symbolic links, so that none leads out
        if not path.is_relative_to(folder.resolve()):
            raise SourceSkipped("it is outside the report's folder")
        if not path.is_file():
            raise SourceSkipped("there is no such file beside the report")
    except (OSError, ValueError, RuntimeError):
        raise SourceSkipped("it is no usable file name") from None
    return read_file(path)
