"""Which passages a writer is shown, and which are quoted where nothing can be written."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest

from delvegraph.state import Claim, Document, Evidence, Finding, Passage, Place, Span, State, digest
from delvegraph.text import fold, language_of, overlap
from delvegraph.tools import Model, passage_at

from .retrieval import shown_all

INSTRUCTIONS = 900
"""Tokens for a writer's prompt without its passages."""


def budget(model: Model, reply: int, *, broad: bool, beside: int = 0, later: bool = False) -> int:
    """Tokens of passages. More than a question needs costs time, and buries its answer."""
    room = model.room("builder", reply) - INSTRUCTIONS - beside
    wanted = max(3400, 0.65 * room) if broad else max(2000, 0.27 * room) * (1.3 if later else 1)
    return max(200, int(min(room, wanted)))


def best_first(findings: Sequence[Finding]) -> list[Finding]:
    """The best of each task and round in turn, the newest round first."""
    lists: dict[tuple[int, str], list[Finding]] = {}
    for each in sorted(findings, key=lambda each: -each.round):
        lists.setdefault((each.round, each.task), []).append(each)
    return [each for each in chain.from_iterable(zip_longest(*lists.values())) if each]


def findings_from(passages: Iterable[Span | Place], task: str, round_: int = 0) -> list[Finding]:
    places = dict.fromkeys(map(Place.of, passages))
    return [Finding(id=digest(task, each.model_dump_json()), task=task, round=round_, **dict(each)) for each in places]


def passages_at(places: Iterable[Place], documents: Mapping[str, Document]) -> list[Passage]:
    return [passage_at(documents[each.source], each.start, each.end) for each in places if each.source in documents]


def cited_among(passages: Iterable[Passage], claims: Iterable[Claim]) -> list[Passage]:
    spans = [span for claim in claims for span in claim.evidence]
    return [each for each in passages if any(map(Place.of(each).meets, spans))]


def listed(passages: Sequence[Passage], documents: Mapping[str, Document]) -> list[str]:
    return [f"[{number}] {text}\n" for number, text in enumerate(shown_all(passages, documents), 1)]


def evidence_of(spans: Iterable[Span]) -> list[Evidence]:
    return [Evidence(**span.model_dump(include=set(Span.model_fields))) for span in spans]


def closest(state: State, documents: Mapping[str, Document], count: int, section: str) -> list[Claim]:
    """So many passages of each task as quotes, each once. None shares far fewer of the task's words than the best."""
    quotes: dict[str, Claim] = {}
    for task in state.tasks:
        found = sorted(state.findings_of(task.id), key=lambda each: not any(map(each.meets, state.pinned)))
        near = {each: _nearness(task.question, each, documents) for each in passages_at(found[:count], documents)}
        for each in (one for one, share in near.items() if share > max(0.25, 0.7 * max(near.values()))):
            quote = Claim(
                id=digest(each.quote),
                text=each.quote,
                task=task.id,
                section=section,
                paragraph=len(quotes),
                shape="code" if each.kind == "code" else "prose",
                support="quoted",
                score=1,
                evidence=evidence_of([each]),
            )
            quotes.setdefault(fold(each.quote), quote)
    return list(quotes.values())


def _nearness(question: str, passage: Passage, documents: Mapping[str, Document]) -> float:
    source = documents[passage.source].source
    shared = overlap(question, f"{source.name} {source.title} {passage.heading} {passage.quote}")
    return shared if language_of(question) == source.language else 1
