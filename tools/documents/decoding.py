"""Bytes to text, by the rules that browsers follow."""


def decode_text(data: bytes, charset: str = "") -> str:
    """The text of a file in UTF-8, UTF-16 or a legacy encoding, without its byte-order mark."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(f"text/plain; charset={charset}" if charset else None, data)[1]
