"""Markdown in which text stays text, and which is still pleasant to read as a plain file."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import assert_never

from delvegraph.state import Result

from .blocks import Block, Excerpt, Grid, Heading, Items, Line, Outline, Paragraph, Text, flatten
from .layout import findings_blocks, report_blocks

_ENTITY = r"&(?=[#]?\w+;)"
_DOMAIN = r"(?!js\b)[a-z]{2}|biz|com|edu|gov|net|org|pro|web|xxx|aero|asia|coop|info|museum|name|shop|рф"
_ENDS_A_HOST = rf"\.(?=(?:{_DOMAIN})(?![a-z0-9])|xn--)"
_MARKUP = re.compile(
    rf"""
      (?P<harmless>                                   # [sic], snake_case, 2 * 3
        (?<=\s)\[(?:[^\W\d_][^\W_]*(?:\ [^\W_]+)*|\.\.\.|…)\](?![(\[:])
        | (?<=[^\W_])_+(?=[^\W_]) | (?<=\s)\*(?=\s) )
    | (?P<entity> <(?=[a-z/!?]|$) | {_ENTITY} )
    | [`*_\[\]] | \\(?![^\W_])
    | ^\^                                             # would make a footnote of the brackets around it
    | (?<!\s)~ | ~(?=~)                               # only a tilde that could close a strikethrough
    | \$(?![\d\s]) | (?<!\s)\$(?!\d)                  # a formula, but not a price
    | /(?=/) | (?<=\S)@ | (?<=www)\.                  # addresses, which viewers turn into links
    | (?<=\S){_ENDS_A_HOST}
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PATH = r"(?:(?:[\w.,:;/?#@!$&'*+=%~-]|\([\w%.,-]*\))*(?:[\w/=]|\([\w%.,-]*\)))?"
_ADDRESS = re.compile(
    rf"""(?<![\w.+@/-])( [a-z][a-z0-9+]*://(?=[\w/]){_PATH} | www\.(?=\w){_PATH}
    | [\w/][\w.+/-]*@[\w-]+(?:\.[\w-]+)+
    | [\w/][\w./-]*(?<=\w)\.(?:{_DOMAIN})(?!\.?[\w-])(?:(?=/|:\d){_PATH})? )""",
    re.VERBOSE | re.ASCII,
)
"""What a viewer would make a link of. As code it is no link, and needs no backslashes."""
_TAG = re.compile(r"((?:\b\w+)?</?[A-Za-z][\w:-]*/?>)", re.ASCII)
"""`<b>`, `<name>` or `List<int>`. As code it is text in every dialect, and reads as it was written."""
_OPENS_A_BLOCK = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=>|=+$|#+(?:\s|$)|[-+:](?:[\s|:-]|$)|\|))")


def report_markdown(result: Result) -> str:
    """The text of `report.md`."""
    return as_markdown(report_blocks(result))


def findings_markdown(result: Result) -> str:
    """The text of `findings.md`."""
    return as_markdown(findings_blocks(result))


def _escape(text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        if match["entity"]:  # older Markdown dialects know no backslash before these two
            return "&lt;" if match[0] == "<" else "&amp;"
        return match[0] if match["harmless"] else f"\\{match[0]}"

    return _MARKUP.sub(replace, text)


def _target(link: str) -> str:
    link = re.sub(_ENTITY, "&amp;", link)
    return f"<{link}>" if "(" in link or ")" in link else link


def _fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _set_as_code(text: str, patterns: Sequence[re.Pattern[str]]) -> Iterator[tuple[bool, str]]:
    """The text in pieces, each with whether one of the patterns matches it."""
    for at, piece in enumerate(patterns[0].split(text)):
        yield from _set_as_code(piece, patterns[1:]) if patterns[1:] and not at % 2 else [(bool(at % 2), piece)]


def _words(parts: Sequence[Text]) -> str:
    """Plain words and code. Neighbours of one kind are joined first, since markup can span two of them."""
    pieces: list[tuple[bool, str]] = []
    for code, run in groupby(parts, key=lambda part: part.style in ("code", "file")):
        text = "".join(part.text for part in run)
        pieces += [(True, text)] if code else _set_as_code(text, [_ADDRESS, _TAG])
    written = ""
    for code, alike in groupby((piece for piece in pieces if piece[1]), key=lambda piece: piece[0]):
        text = "".join(each for _, each in alike)
        fence, space = _fence(text, 1), " " * ("`" in text[0] + text[-1])
        written += fence + space + text + space + fence if code else _escape(text)
    return written


def _inline(part: Text) -> str:
    if part.style == "cite" and part.text.startswith("["):
        return "".join(f"[{_words([Text(entry)])}]" for entry in part.text[1:-1].split("]["))
    if part.link:
        return f"[{_words([part])}]({_target(part.link)})"
    mark = {"strong": "**", "aside": "*"}.get(part.style, "")
    return re.sub(r"\S(?:.*\S)?", lambda words: mark + words[0] + mark, _words([part]))  # a space would undo the mark


def _line(line: Line) -> str:
    shown = [part for part in flatten(line) if part.text and part.style != "address"]
    runs = groupby(shown, key=lambda part: part.style in ("plain", "sign", "code", "file") and not part.link)
    return "".join(_words(list(run)) if plain else "".join(map(_inline, run)) for plain, run in runs).strip()


def _opening(line: Line) -> str:
    """A line that starts a block, where `1998.` or `>` would open another."""
    return _OPENS_A_BLOCK.sub(lambda match: f"{match[0]}\\", _line(line))


def _grid(grid: Grid) -> str:
    def row(cells: list[Line]) -> str:
        return "| " + " | ".join(_line(cell).replace("|", "\\|") for cell in cells) + " |"

    lines = [row(grid.header), "|" + " --- |" * len(grid.header), *map(row, grid.rows)]
    return "\n".join([f"**{grid.caption}**", "", *lines] if grid.caption else lines)


def _indented(text: str, first: str, rest: str) -> str:
    lines = enumerate(text.split("\n"))
    return "\n".join((rest if at else first) + line if line else rest.rstrip() for at, line in lines)


def _outline(outline: Outline) -> str:
    loose = any(not isinstance(block, Outline) for item in outline.items for block in item.blocks[1:])
    gap, items = "\n\n" if loose else "\n", []
    for number, item in enumerate(outline.items, 1):
        marker = f"{number}. " if outline.numbered else "- "
        box = {None: "", False: "[ ] ", True: "[x] "}[item.checked]
        items.append(_indented(gap.join(map(_block, item.blocks)), marker + box, " " * len(marker)))
    return gap.join(items)


def _excerpt(excerpt: Excerpt) -> str:
    if excerpt.code:
        fence = _fence(excerpt.text, 3)
        text = f"{fence}{excerpt.syntax}\n{excerpt.text}\n{fence}\n{_line(excerpt.mark)}".rstrip()
    else:
        *lines, last = excerpt.text.split("\n")
        text = "  \n".join([*(_opening([Text(line)]) for line in lines), _opening([Text(f"{last} "), *excerpt.mark])])
    return _indented(text, "> ", "> ") if excerpt.quoted else text


def _heading(level: int, words: str) -> str:
    return "#" * level + " " + re.sub(r"(?<!\S)(?=#+$)", r"\\", words)


def _block(block: Block) -> str:
    match block:
        case Heading():
            return _heading(block.level, _line(block.line))
        case Paragraph(role="subheading"):
            return _heading(3, _line(block.line))
        case Paragraph(role="closing"):
            return f"*{_line(block.line)}*"
        case Paragraph():
            return ("> " if block.role == "notice" else "") + _opening(block.line)
        case Outline():
            return _outline(block)
        case Excerpt():
            return _excerpt(block)
        case Items():
            lines = enumerate(map(_opening, block.lines), 1)
            return "\n".join(f"{number}. {line}" if block.numbered else f"- {line}" for number, line in lines)
        case Grid():
            return _grid(block)
        case _:
            assert_never(block)


def as_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"
