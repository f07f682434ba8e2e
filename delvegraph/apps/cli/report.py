"""A report's blocks, set for a terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from delvegraph.render.blocks import Block, Excerpt, Grid, Heading, Item, Items, Line, Outline, Paragraph, flatten
from delvegraph.render.blocks import Text as Words

from .screen import place

_WIDEST = 110
_NARROWEST_COLUMN = 14
_STYLES = {"strong": "bold", "aside": "italic", "code": "cyan", "cite": "dim", "sign": "yellow"}
_ROLES = {"notice": "yellow", "subheading": "bold", "closing": "dim"}


def print_blocks(blocks: Sequence[Block], console: Console) -> None:
    for line in lines_of(blocks, console):
        console.print(line, soft_wrap=True)


def lines_of(blocks: Sequence[Block], console: Console) -> Iterator[Text]:
    return _set(blocks, console, min(console.width, _WIDEST), spaced=True)


def _set(blocks: Sequence[Block], console: Console, width: int, *, spaced: bool) -> Iterator[Text]:
    for at, block in enumerate(blocks):
        if spaced and at and not isinstance(blocks[at - 1], Heading):
            yield Text()
        yield from _lines(block, console, max(width, 10))


def _lines(block: Block, console: Console, width: int) -> Iterator[Text]:
    """Code and addresses are not wrapped, so that they can be copied."""
    if isinstance(block, Heading):
        yield from _wrapped(_text(block.line, "bold" if block.level == 1 else "bold cyan"), console, width)
        yield from [Text()] * (block.level == 1)
    elif isinstance(block, Paragraph):
        yield from _wrapped(_text(block.line, _ROLES.get(block.role, "")), console, width)
        addresses = (part for part in flatten(block.line) if part.style in ("address", "file"))
        yield from (Text(" ".join(place(part.text).split()), "dim") for part in addresses)
    elif isinstance(block, Items):
        yield from _lines(Outline([Item([Paragraph(line)]) for line in block.lines], block.numbered), console, width)
    elif isinstance(block, Outline):
        digits = len(str(len(block.items)))
        for number, item in enumerate(block.items, 1):
            marker = f"{number:>{digits}}. {item.box}".rstrip() if block.numbered else item.box or "•"
            lines = _set(item.blocks, console, width - len(marker) - 1, spaced=False)
            yield from (Text(" " * (len(marker) + 1) if at else f"{marker} ") + line for at, line in enumerate(lines))
    elif isinstance(block, Excerpt):
        margin = Text.assemble(("│ ", "dim")) if block.quoted else Text("  ")
        if block.code:
            yield from (margin + Text(line, "cyan") for line in block.text.split("\n"))
        words = _text(block.mark if block.code else [Words(f"{block.text} "), *block.mark])
        yield from (margin + line for line in _wrapped(words, console, width - 2) if line)
    else:
        yield from _grid(block, console, width)


def _text(line: Line, style: str = "") -> Text:
    parts = (part for part in flatten(line) if part.style not in ("address", "file"))
    return Text.assemble(*((part.text, _STYLES.get(part.style, "")) for part in parts), style=style)


def _wrapped(text: Text, console: Console, width: int) -> Iterator[Text]:
    for line in text.wrap(console, width, overflow="fold"):
        line.rstrip()
        yield line


def _grid(grid: Grid, console: Console, width: int) -> Iterator[Text]:
    """A table that the terminal is too narrow for is printed a row at a time."""
    yield from [Text(grid.caption, "bold yellow")] * bool(grid.caption)
    room = width + max(console.width - _WIDEST, 0)
    if room // len(grid.header) >= _NARROWEST_COLUMN:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for name in grid.header:
            table.add_column(_text(name), overflow="fold")
        for row in grid.rows:
            table.add_row(*map(_text, row))
        for line in console.render_lines(table, console.options.update_width(room), pad=False):
            yield Text.assemble(*((segment.text, segment.style or "") for segment in line))
        return
    for number, row in enumerate(grid.rows):
        yield from [Text()] * bool(number)
        for at, (name, cell) in enumerate(zip(grid.header, row, strict=True)):
            named = Text.assemble(_text(name, "dim"), (": " * bool(name), "dim"), _text(cell))
            yield from (Text("  " * bool(at)) + line for line in _wrapped(named, console, width - 2))
