"""Which files of an output folder are ours to replace. A hidden file there lists the digests of what we wrote."""

import json
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from delvegraph.errors import UsageError
from delvegraph.state import is_result_file

from .blocks import one_line

LEDGER = ".delvegraph"
OUTPUTS = ("report.md", "findings.md", "result.json", "report.html", "references.bib", "table.csv")


def check_replaceable(folder: Path, names: Iterable[str] = OUTPUTS) -> None:
    """Refuse a folder in which a run would overwrite someone else's file, or one of ours that has been edited."""
    written = _written(folder)
    for path in (folder / name for name in names):
        if (digest := _digest_of(path)) and digest not in written:
            raise UsageError(
                one_line(f"{path} was not written by delvegraph, or has been edited, and would be replaced.")
                + " Move it, or choose another folder with --out."
            )


def ledger_with(folder: Path, contents: Iterable[bytes]) -> bytes:
    """It is written first and keeps the older digests, so a run that is killed half-way still owns every file."""
    return json.dumps(sorted(_written(folder) | {sha256(content).hexdigest() for content in contents})).encode()


def remove_if_ours(path: Path) -> None:
    """An earlier run's file would pass for part of this one's."""
    if _digest_of(path) in _written(path.parent):
        with suppress(OSError):
            path.unlink()


def _written(folder: Path) -> set[str]:
    with suppress(OSError, ValueError, TypeError):
        return set(json.loads((folder / LEDGER).read_bytes()))
    if is_result_file(folder / "result.json"):  # release 0.1.0 kept no list
        return {_digest_of(folder / name) for name in (*OUTPUTS[:5], "report.pdf", "report.docx")}
    return set()


def _digest_of(path: Path) -> str:
    try:
        return sha256(path.read_bytes()).hexdigest()
    except OSError:
        return ""
