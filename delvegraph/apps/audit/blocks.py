"""A Markdown file as a flat list of text blocks, in which links and footnote marks are kept as tokens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

LINK = re.compile("\ue000(?P<target>[^\ue001]*)\ue001(?P<words>[^\ue002]*)\ue002")
"""A link inside a block's text. The three private characters are taken out of the report first."""


@dataclass(frozen=True)
class Block:
    """A heading, a paragraph or a table's row."""

    text: str
    line: int
    heading: int = 0
    """A heading's level."""
    number: str = ""
    """The number of its list item, or `^` and the label of its footnote."""
    quoted: bool = False
    cells: list[tuple[str, str]] = field(default_factory=list)
    """A row's cells, each after its column's name."""


class _Parser(MarkdownIt):
    """Nothing is rendered, so every target is kept as it was written."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


def link(target: str, words: str = "") -> str:
    return f"\ue000{target}\ue001{words}\ue002"


def plain(text: str) -> str:
    """A block's text as a reader sees it."""
    return " ".join(LINK.sub(r"\g<words>", text).split())


def read_blocks(markdown: str) -> tuple[list[Block], dict[str, str]]:
    """The blocks, without code, and the `[label]: target` definitions."""
    parser = _Parser("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    found: dict[str, Any] = {}
    tree = SyntaxTreeNode(parser.parse(re.sub("[\ue000-\ue002]", "", markdown), found))
    definitions = {label.lower(): entry["href"] for label, entry in found.get("references", {}).items()}
    return list(_blocks(tree, Block("", 1))), definitions


def _blocks(node: SyntaxTreeNode, within: Block) -> Iterator[Block]:
    for child in node.children:
        here = replace(within, line=child.map[0] + 1 if child.map else within.line)
        if child.type in ("heading", "paragraph"):
            yield replace(here, text=_inline(child), heading=int(child.tag[1]) if child.type == "heading" else 0)
        elif child.type == "html_block" and not re.match(r"\s*<(?:!|script|style|pre)", child.content):
            yield replace(here, text=re.sub(r"<[^<>]*>", _tag, child.content))
        elif child.type == "table":
            yield from _rows(child, here)
        elif child.type == "footnote_reference":
            yield from _blocks(child, replace(here, number=f"^{child.meta['label']}"))
        elif child.type == "list_item" and child.info:
            counted = int(node.attrs.get("start", 1)) + node.children.index(child)
            all_alike = len({item.info for item in node.children}) == 1  # "1. 1. 1." is shown as 1, 2, 3
            yield from _blocks(child, replace(here, number=str(counted) if all_alike else child.info))
        else:
            yield from _blocks(child, replace(here, quoted=here.quoted or child.type == "blockquote"))


def _rows(table: SyntaxTreeNode, within: Block) -> Iterator[Block]:
    header, *rows = [row for part in table.children for row in part.children]
    columns = [_inline(cell) for cell in header.children]
    for row in rows:
        cells = [_inline(cell) for cell in row.children]
        line = row.map[0] + 1 if row.map else within.line
        yield replace(within, text=" ".join(cells), line=line, cells=list(zip(columns, cells, strict=False)))


def _tag(tag: re.Match[str]) -> str:
    href = re.match(r"<a\s[^>]*?href=[\"']([^\"']+)", tag[0])
    return link(href[1]) if href else " " if re.match(r"</?(?:br|p|li|td|div)\b", tag[0]) else ""


def _inline(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text" | "code_inline":
            return node.content
        case "softbreak" | "hardbreak":
            return "\n"
        case "footnote_ref":
            return f"[^{node.meta['label']}]"
        case "html_inline":
            return re.sub(r"<.*>", _tag, node.content, flags=re.DOTALL)
        case "image" | "s":
            return ""
    words = "".join(map(_inline, node.children))
    return link(str(node.attrs["href"]), plain(words)) if node.type == "link" else words
