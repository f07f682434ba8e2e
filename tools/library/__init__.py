"""The private library: the user's files, indexed for search."""

from .library import Indexed, Library
from .meaning import Embedder
from .walking import path_of

__all__ = ["Embedder", "Indexed", "Library", "path_of"]
