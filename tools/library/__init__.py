"""The private library: the user's files, cut into passages and indexed for search."""

from .forgetting import forget_files, forget_missing, indexed_folders
from .holdings import Indexed
from .library import Library
from .meaning import RELATED, Embedder, closest, embedded_text, shortlist
from .pace import Pace
from .passages import leads_in, parts_between, passage_at, passages_of, sentences_of
from .searching import LABEL_WEIGHT, best_first, bm25, days_in, fused, identifiers, search_terms, spread
from .segments import signs_of
from .walking import find_files, names_of, path_of

__all__ = [
    "LABEL_WEIGHT",
    "RELATED",
    "Embedder",
    "Indexed",
    "Library",
    "Pace",
    "best_first",
    "bm25",
    "closest",
    "days_in",
    "embedded_text",
    "find_files",
    "forget_files",
    "forget_missing",
    "fused",
    "identifiers",
    "indexed_folders",
    "leads_in",
    "names_of",
    "parts_between",
    "passage_at",
    "passages_of",
    "path_of",
    "search_terms",
    "sentences_of",
    "shortlist",
    "signs_of",
    "spread",
]
