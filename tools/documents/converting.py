"""From bytes of a known format to content."""

from typing import assert_never

from .decoding import decode_text
from .draft import Content, Draft
from .formats import Format
from .markdown import read_markdown
from .packages import read_package
from .pdf import read_pdf
from .plain import read_code, read_text
from .records import read_csv, read_json
from .restructured import read_rst
from .webpage import read_page


def convert(data: bytes, found: Format, content_type: str = "") -> Content:
    draft = Draft()
    match found:
        case "html":
            read_page(data, content_type, draft)
        case "pdf":
            read_pdf(data, draft)
        case "package":
            read_package(data, draft)
        case "markdown":
            read_markdown(decode_text(data), draft)
        case "pasted":
            read_markdown(data.decode(), draft, located=False)
        case "rst":
            read_rst(decode_text(data), draft)
        case "text":
            read_text(decode_text(data), draft)
        case "code":
            read_code(decode_text(data), draft)
        case "csv":
            read_csv(decode_text(data), draft)
        case "json":
            read_json(decode_text(data), draft)
        case _:
            assert_never(found)
    return draft.content()
