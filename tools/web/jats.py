"""PubMed Central's XML for an article, as a page that the usual reader takes."""

from html import escape
from xml.etree.ElementTree import Element

_TAGS = {"title": "h2", "label": "b", "list": "ul", "list-item": "li", "strike": "s", "ref": "p", "sec": "section"}
_TAGS |= {name: name for name in ("p", "sup", "table", "thead", "tbody", "tr", "td", "th")}
_SILENT = ("tex-math", "graphic", "object-id")


def page_of(article: Element) -> str | None:
    """None where the publisher allows no more than the abstract."""
    if (body := article.find("body")) is None:
        return None
    title = "".join(map(_html, article.findall("front/article-meta/title-group/article-title")))
    parts = [*article.findall("front/article-meta/abstract"), body, *article.findall("floats-group")]
    return f"<html><body><article><h1>{title}</h1>{''.join(map(_html, parts))}</article></body></html>"


def _html(element: Element) -> str:
    if element.tag in _SILENT:
        return ""
    inner = escape(element.text or "") + "".join(_html(child) + escape(child.tail or "") for child in element)
    spans = "".join(
        f' {name}="{escape(element.get(name, ""))}"' for name in ("colspan", "rowspan") if element.get(name)
    )
    return f"<{name}{spans}>{inner}</{name}>" if (name := _TAGS.get(element.tag)) else inner
