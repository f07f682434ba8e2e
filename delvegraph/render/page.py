"""report.html: one page that holds its own style and script, and may load nothing else."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Protocol, get_args

from delvegraph.state import Audit, AuditedSentence, Claim, Event, Evidence, Result, Support
from delvegraph.text import clean, language_of

from .blocks import (
    Block,
    Heading,
    Items,
    Sentence,
    lines_of,
    link_to,
    one_line,
    starts_right_to_left,
    typeset,
    words_of,
)
from .citations import Citations, title_of
from .draft import drafted
from .labels import base_language, is_right_to_left, labels_for
from .layout import audit_blocks, citations_for, is_unanswered, report_blocks, routine_notes, source_blocks, text_blocks
from .paths import is_local, public_address, without_file_urls, without_folders
from .queries import Query, ShownRow, query_of, shown_rows

if TYPE_CHECKING:
    from jinja2 import Template

_VERDICTS = get_args(AuditedSentence.model_fields["verdict"].annotation)


@dataclass(frozen=True)
class Passage:
    """A quote in its surroundings, and where it is from."""

    span: Evidence
    title: str
    link: str | None
    facts: list[str]
    warnings: list[str]
    query: Query | None = None
    rows: list[ShownRow | None] = field(default_factory=list)


@dataclass(frozen=True)
class Card:
    """What the page shows beside one sentence."""

    number: int
    kind: str
    facts: list[str]
    passages: list[Passage]


class Surround(Protocol):
    """What an app sets into a report that it shows inside its own page. Each gives HTML that is marked as safe."""

    def above(self, headings: list[str]) -> str: ...
    def below(self) -> str: ...
    def heading(self, text: str) -> str: ...
    def gap(self, place: int) -> str: ...
    def source(self, id_: str) -> str: ...
    def picture(self, span: Evidence) -> str: ...
    def passage(self, span: Evidence) -> str: ...


@dataclass(frozen=True)
class Turn:
    """A report in parts, for a page that shows several beside one panel. They are HTML that is marked as safe."""

    text: str
    cards: str
    language: str
    direction: str
    kinds: list[str]
    legend: Callable[[list[str]], str]


def report_html(result: Result) -> str:
    """The text of `report.html`."""
    return str(
        _page(report_blocks(result, bars=True), citations_for(result), result.language, get_args(Support), result, None)
    )


def turn_html(result: Result, surround: Surround, prefix: str) -> Turn:
    """`prefix` keeps its ids apart from those of the other turns."""
    blocks, language = report_blocks(result, commands=False, bars=True), result.language
    page = _page(blocks, citations_for(result), language, get_args(Support), result, surround, prefix)
    direction = "rtl" if is_right_to_left(language) else "ltr"
    return Turn(page.text, page.panel, base_language(language), direction, page.shown, page.legend)


def draft_html(event: Event) -> str:
    """A `draft` event's text and sources, marked as safe. Its sentences open no evidence yet."""
    result = drafted(event)
    cites = citations_for(result)
    page = _page([Heading("", level=1)], cites, result.language, (), None, None)
    html: str = page.draft([*text_blocks(result, cites, []), *source_blocks(cites)])
    return html


def legend_html(turns: Sequence[Turn]) -> str:
    """For the kinds of sentence that these turns have, in the last one's language. Empty if they have none."""
    kinds = [kind for kind in get_args(Support) if any(kind in turn.kinds for turn in turns)]
    return turns[-1].legend(kinds) if kinds else ""


def audit_html(audit: Audit, surround: Surround | None = None) -> str:
    """The same page, for the verdicts on someone else's report."""
    language = language_of(" ".join(sentence.text for sentence in audit.sentences[:40]))
    cites = Citations(audit.sources, labels_for(language))
    return str(_page(audit_blocks(audit, cites), cites, language, _VERDICTS, None, surround))


def _page(
    blocks: list[Block],
    cites: Citations,
    language: str,
    kinds: tuple[str, ...],
    result: Result | None,
    surround: Surround | None,
    prefix: str = "",
) -> Any:
    """The template's module: the page as a string, and its parts as attributes."""
    sentences = [item for line in lines_of(blocks) for item in line if isinstance(item, Sentence)]
    cards = {id(sentence): _card(number, sentence.claim, cites) for number, sentence in enumerate(sentences, 1)}
    counts = Counter({id(each.claim): cards[id(each)].kind for each in sentences}.values())  # a chart repeats some
    listed = (at - 1 for at, block in enumerate(blocks) if isinstance(block, Items) and block.role == "sources")
    closing = next(listed, len(blocks))  # coverage goes before the heading and list of sources
    values = {
        "prefix": prefix,
        "app": surround,
        "headings": [block.text for block in blocks[1:] if block.kind == "heading"],
        "source_ids": list(cites.sources),
        "title": blocks[0],
        "body": blocks[1:closing],
        "sources": blocks[closing:],
        "cards": cards.values(),
        "card_of": lambda sentence: cards.get(id(sentence)),
        "typeset": typeset,
        "direction_of": lambda line: "rtl" if starts_right_to_left(words_of(line)) else "ltr",
        "words_of": words_of,
        "without_folders": without_folders,
        "routine": routine_notes(result) if result and surround else [],
        "unanswered": result and is_unanswered(result),
        "counts": {kind: counts[kind] for kind in kinds if counts[kind]},
        "result": result,
        "widest": max([1, *(task.kept + task.rejected for task in (result.coverage if result else []))]),
        "labels": cites.labels,
        "language": base_language(language),
        "direction": "rtl" if is_right_to_left(language) else "ltr",
    }
    return _template().make_module(values)


def _card(number: int, claim: Claim | AuditedSentence, cites: Citations) -> Card:
    passages = []
    for span in dict.fromkeys(claim.evidence):
        own = [each for each in claim.evidence if each.source == span.source]
        if not (query := query_of(cites.sources.get(span.source))):
            passages.append(_passage(span, cites))
        elif span is own[0]:  # a query is shown once, however many of its rows are cited
            passages.append(replace(_passage(span, cites), query=query, rows=shown_rows(query, own)))
    if isinstance(claim, Claim):
        return Card(number, claim.support, [cites.labels["independent"].format(claim.independent_sources)], passages)
    facts = [
        without_folders(claim.reason),
        *map(without_file_urls, claim.citations),
        cites.labels["line"].format(claim.line),
    ]
    return Card(number, claim.verdict, list(filter(None, map(one_line, facts))), passages)


def _passage(span: Evidence, cites: Citations) -> Passage:
    labels, source = cites.labels, cites.sources.get(span.source)
    if source is None:
        return Passage(span, labels["unlisted"], None, [], [])
    site = re.match(r"https?://(?:[^/?#]*@)?([^/?#]+)", link_to(source.url) or "", re.IGNORECASE)
    facts = [
        site[1] if site else public_address(source.url) if is_local(source.url) else "",
        f"§ {one_line(span.heading)}" if span.heading else "",
        cites.locator(span),
        labels["published"].format(source.published[:10])
        if source.published
        else ""
        if source.private
        else labels["no_date"],
        labels["fetched"].format(source.fetched[:10]) if source.fetched else "",
    ]
    return Passage(span, title_of(source), link_to(source.url), list(filter(None, facts)), cites.warnings(source))


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined

    def asset(name: str) -> str:
        return files(__package__).joinpath(name).read_text(encoding="utf-8")

    def allowed(code: str) -> str:
        return f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"

    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: clean(value) if type(value) is str else value,  # what is marked safe stays so
    )
    style, script = asset("page.css"), asset("page.js")
    policy = (
        f"default-src 'none'; style-src {allowed(style)}; script-src {allowed(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return environment.from_string(asset("page.html"), {"style": style, "script": script, "policy": policy})
