"""Markdown, with its tables and front matter."""

import re

from .draft import Draft
from .markup import Walker, parse_html, simplify
from .plain import line_locator

_SIGNS = re.compile(r"^#{1,6} \S|^```|\]\(https?://|^\|? ?:?-{3,}:? ?\||\*\*\w[^*\n]{0,200}\*\*", re.MULTILINE)
_TAG = re.compile(
    r"</?(?:a|b|i|u|s|em|strong|br|sup|sub|span|img|kbd|code|small|mark|p|div|font|script|style)\b|<!--", re.IGNORECASE
)


def looks_like_markdown(text: str) -> bool:
    return bool(_SIGNS.search(text))


def read_markdown(text: str, draft: Draft, *, located: bool = True) -> None:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(footnote_plugin)
    tokens = parser.parse(text.replace("\0", ""))
    for token in tokens:
        if token.type == "front_matter":
            _front_matter(token.content, draft)
        elif token.map and located and token.type != "inline":
            token.attrSet("data-delvegraph-locator", line_locator(token.map[0] + 1, token.map[1]))
        for child in token.children or []:
            if child.type == "html_inline" and not _TAG.match(child.content):
                child.type = "text"  # as in List<String>
    root = parse_html(f"<body>{parser.renderer.render(tokens, parser.options, {})}")
    for code in root.xpath("//pre/code[@data-delvegraph-locator]"):
        code.getparent().attrib.update(code.attrib)
    for element in root.xpath("//a[@class='footnote-backref'] | //s | //del"):
        element.drop_tree()
    simplify(root)
    Walker(draft).walk(root.body)


def _front_matter(text: str, draft: Draft) -> None:
    import yaml

    try:
        fields = yaml.load(text, yaml.BaseLoader)  # builds only strings, lists and mappings
    except yaml.YAMLError:
        fields = None
    if not isinstance(fields, dict):  # prose between two rules
        draft.paragraph(text)
        return
    draft.title, draft.published, draft.doi = (
        value if isinstance(value := fields.get(name), str) else "" for name in ("title", "date", "doi")
    )
    if isinstance(status := fields.get("status"), str):  # as text, so that a report can cite it
        draft.paragraph(f"Status: {status}")
    authors = fields.get("authors") or fields.get("author")
    draft.authors = [name for name in (authors if isinstance(authors, list) else [authors]) if isinstance(name, str)]
