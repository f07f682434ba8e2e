"""Reading pages and files into plain, located text, and computing on their tables."""

from .arithmetic import Computed, Operation, compute
from .decoding import decode_text
from .pdf_picture import page_picture
from .pool import ParserPool
from .reading import read_document, read_file, text_document

__all__ = [
    "Computed",
    "Operation",
    "ParserPool",
    "compute",
    "decode_text",
    "page_picture",
    "read_document",
    "read_file",
    "text_document",
]
