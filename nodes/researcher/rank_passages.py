"""Cutting a researcher's sources into passages, and ranking those for what it is asking now."""

from collections.abc import Mapping

from delvegraph.checks import AN_ORDER, on_subject, strays
from delvegraph.errors import ScorerUnavailable
from delvegraph.research.reading.links import followed
from delvegraph.research.reading.passages import openings, passages_of, sentences_of
from delvegraph.research.reading.ranking import by_keywords, current_first, reranked, spread_of
from delvegraph.research.roles import Read
from delvegraph.state import Assignment, Document, Passage, Stopped, Update
from delvegraph.text import overlap
from delvegraph.tools import Ranks
from delvegraph.verify.attribution import orders_in
from delvegraph.verify.verifier import Verifier

CANDIDATES = 40
SCREENED = 8
"""Once an order has misled the model, it is shown so many passages, and each is first searched for orders."""


def rank_passages(state: Assignment, *, read: Read, ranker: Ranks, verifier: Verifier | None = None) -> Update:
    task, entry, asking = state.task, state.entry, [state.asking]
    wanted = [id_ for id_ in [*entry.sources, *state.in_hand] if id_ not in state.unwanted]
    documents = {id_: each for id_, each in read(wanted).items() if not each.source.stub}
    if task.only and (task.column or not entry.strikes):
        documents = {id_: each for id_, each in documents.items() if each.source.url in task.only}
    elif state.via and state.wants_phrase:
        asking, documents = followed(state, documents)
    elif task.kind == "fact":
        named = on_subject(state.asking, documents)  # a name may be mistaken, so the best hit stays too
        documents = named and {id_: documents[id_] for id_ in [*list(documents)[:1], *named]}
    cut = {id_: passages_of(document) for id_, document in documents.items()}
    pool = [each for id_, own in cut.items() for each in own if not strays(each, documents[id_], state.excluded)]
    misled = any(each.reason == AN_ORDER for each in state.rejected)
    # A refused answer often has the right terms.
    drafts = [each.text for each in state.rejected[-1:] if not (state.step or misled)]
    wordings = [*asking, *state.queries, *drafts]
    matched = current_first(by_keywords(pool, list(dict.fromkeys(wordings)), state.hints), documents)
    leading = list(dict.fromkeys(each.source for each in matched))[: 2 if task.kind == "fact" else 4]
    summaries = {(each.source, each.start) for id_ in leading for each in openings(cut[id_])}
    count = CANDIDATES * 2 if task.is_request else CANDIDATES
    short = {id_ for id_, own in cut.items() if len(own) <= 3 and task.is_request}  # perhaps found by meaning alone
    candidates = [
        each
        for n, each in enumerate(matched)
        if n < count or each.source in short or (each.source, each.start) in summaries
    ]
    as_typed = not (state.step or state.links) and overlap(task.question, state.asking) < 0.75
    try:
        passages = reranked(candidates, [*asking, *[task.question] * as_typed], documents, ranker, summaries)
        if verifier and misled:
            passages = [part for each in passages[:SCREENED] for part in _stated(each, documents, verifier)]
    except ScorerUnavailable as error:
        return {"passages": matched[:12], "stopped": Stopped.by(error)}
    spread = entry.spread if entry.tries else spread_of(passages)
    return {"passages": current_first(passages, documents), "entry": entry.model_copy(update={"spread": spread})}


def _stated(passage: Passage, documents: Mapping[str, Document], verifier: Verifier) -> list[Passage]:
    sentences = sentences_of(passage, documents[passage.source])
    orders = orders_in(sentences, documents, verifier)
    return [each for each in sentences if each.quote not in orders] if orders else [passage]
