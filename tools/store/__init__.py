"""Where evidence, model calls and results are kept."""

from .archive import FREE, RATIONED, Archive
from .catalog import Catalog, Listed
from .keys import without_keys, without_login
from .protocol import CACHE, EvidenceStore
from .sqlite import SqliteStore, sqlite_errors

__all__ = [
    "CACHE",
    "FREE",
    "RATIONED",
    "Archive",
    "Catalog",
    "EvidenceStore",
    "Listed",
    "SqliteStore",
    "sqlite_errors",
    "without_keys",
    "without_login",
]
