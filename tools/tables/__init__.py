"""Read-only SQL over the tables of documents."""

from .catalog import columns_of, file_of
from .columns import Column
from .engine import Tables
from .results import NO_VALUE
from .statements import QueryFailed

__all__ = ["NO_VALUE", "Column", "QueryFailed", "Tables", "columns_of", "file_of"]
