"""Finding the spans that a sentence rests on. Small models cannot cite, so code does."""

import re
from collections.abc import Mapping, Sequence

from delvegraph.checks import AN_ORDER, missing_figures, missing_identifiers, missing_names, premise
from delvegraph.settings import Settings
from delvegraph.state import Document, Evidence, Span
from delvegraph.text import language_of, sentence_spans, sentences, terms, word_count
from delvegraph.verify.verifier import Verifier

MOST_SPANS = 4
_VERDICT = re.compile(r"^(?i:yes|no|s[ií]|sim|não|ja|nein|oui|non)[,.!] (.)")
_COPIED = re.compile(r"^\s*(?:[-*] |\d{1,2}[.)] )?\s*(?:\[[^\]]*\] (?=[A-Z]))?")
_REPORTED = re.compile(r"\bThe (?:passage|text)s? (?:states?|says?) that (.)")
_LEANS = re.compile(r"\b(?:he|she|it|they|his|her|its|their|this|these|there|that year|the same)\b", re.IGNORECASE)


def covering(text: str, anchor: Span, others: Sequence[Span], documents: Mapping[str, Document]) -> list[Span]:
    """The anchor, then each span that adds most of the sentence's terms still missing."""
    spans = [plain(anchor)]
    while len(spans) < MOST_SPANS:
        missing = set(terms(text)) - set(terms(" ".join(premise(spans, documents))))
        gains = [
            (len(missing & set(terms(span.quote))), span.source == anchor.source, -n) for n, span in enumerate(others)
        ]
        if not gains or not max(gains)[0]:
            break
        spans.append(plain(others[gains.index(max(gains))]))
    return in_order(spans)


def before(span: Span, document: Document) -> Span | None:
    """The sentence before a span, within its paragraph."""
    line = max(document.text.rfind("\n", 0, span.start) + 1, span.start - 1500)
    earlier = sentence_spans(document.text[line : span.start])
    if not earlier:
        return None
    start, end = (line + offset for offset in earlier[-1])
    return Span(source=span.source, quote=document.text[start:end], start=start, end=end, locator=span.locator)


def leans(text: str, within: int = 8) -> bool:
    """Whether a sentence, within so many words, points back at the one before."""
    return bool(_LEANS.search(" ".join(text.split()[:within])))


def with_antecedent(spans: Sequence[Span], document: Document) -> list[Span]:
    """The spans, and the sentence before the first."""
    earlier = before(spans[0], document)
    return in_order([*spans, earlier] if earlier else spans)


def evidence_of(spans: Sequence[Span]) -> list[Evidence]:
    return [Evidence(**dict(plain(span))) for span in spans]


def statements_of(text: str) -> list[str]:
    """A model's sentences, without the numbers, tags and code marks that it copies, or a bare yes or no."""
    bare = _VERDICT.sub(lambda opening: opening[1].upper(), _COPIED.sub("", text.replace("`", "")))
    bare = _REPORTED.sub(lambda opening: opening[1].upper(), bare)
    return [each for each in sentences(" ".join(bare.split())) if word_count(each) >= 3]


def in_order(spans: Sequence[Span]) -> list[Span]:
    sources = list(dict.fromkeys(span.source for span in spans))
    unique = {(span.source, span.start): plain(span) for span in spans}
    return sorted(unique.values(), key=lambda span: (sources.index(span.source), span.start))


def plain(span: Span) -> Span:
    return Span(**span.model_dump(include=set(Span.model_fields)))


def orders_in(spans: Sequence[Span], documents: Mapping[str, Document], verifier: Verifier) -> set[str]:
    """The quotes that are orders to a model, or what such an order dictates."""
    return verifier.orders((documents[s.source].text, s.start, s.end) for s in spans if s.source in documents)


def judge(
    text: str, spans: Sequence[Span], documents: Mapping[str, Document], verifier: Verifier, settings: Settings
) -> tuple[float, str]:
    """The verifier's score for a sentence against its spans, and the reason if it fails."""
    if not settings.on("verifier"):
        return 0, ""
    source, title = premise(spans, documents)
    backing = f"{source}\n{title}"
    absent = missing_figures(text, backing) + missing_identifiers(text, backing)
    if language_of(text) == language_of(source):
        absent += missing_names(text, backing)
    if absent:
        return 0, f"not in the source: {', '.join(absent)}"
    checked = verifier.check(text, source, title=title)
    if checked.supported and orders_in(spans, documents, verifier):  # the order may stand just before them
        return 0, AN_ORDER
    return round(checked.score, 3), "" if checked.supported else checked.reason or "the source does not say this"
