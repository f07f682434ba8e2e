"""The document analyzer: reads a few ranked passages of prose, never a page, a table or code."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel, Field

from delvegraph.errors import BadReply
from delvegraph.prompts import render
from delvegraph.research.reading.links import names_it
from delvegraph.research.reading.salience import most_telling
from delvegraph.settings import Role, Settings
from delvegraph.state import Assignment, Passage, Proposal, Update, digest
from delvegraph.tools import RESEARCH_SHARE, Model

SHOWN = 5
"""Passages in one prompt at an 8k window. A larger window shows more."""
IRRELEVANT = -6
"""The ranker's score below which a passage is not worth a call."""
BEHIND = 9
"""Nor is one that ranks this far behind the best."""


class Answer(BaseModel):
    answer: str
    statement: str


class KeyTerms(BaseModel):
    terms: list[str] = Field(max_length=12)


def document_analyzer(state: Assignment, *, settings: Settings, model: Model) -> Update:
    prose = [passage for passage in state.passages if passage.kind == "prose"]
    if state.task.kind == "fact":
        return propose(state, prose, settings, model, "analyzer")
    expected: list[str] = []
    if settings.on("key_terms") and len(prose) > 12:
        with suppress(BadReply):
            prompt = render("key_terms", question=state.task.english or state.task.question)
            expected = model.fill("analyzer", KeyTerms, prompt, 130, task=state.task.id, share=RESEARCH_SHARE).terms
    return {"passages": most_telling(prose, state.task, expected) or state.passages}


def propose(state: Assignment, ranked: Sequence[Passage], settings: Settings, model: Model, role: Role) -> Update:
    """Ask for the answer."""
    shown = _to_show(state, ranked, min(SHOWN * max(1, settings.context // 8192), 24))
    if not shown or not model or state.astray:
        return {}
    prompt = render("analyzer", _grouped(shown), question=state.task.question)
    entry = state.entry.model_copy(update={"read": [*state.entry.read, *(digest(each.quote) for each in shown)]})
    try:
        reply = model.fill(role, Answer, prompt, 160, task=state.task.id)
    except BadReply as bad:
        reply = Answer(answer="", statement=bad.text[:400])
    return {"entry": entry, "proposal": Proposal(**dict(reply)), "shown": shown}


def _to_show(state: Assignment, ranked: Sequence[Passage], room: int) -> list[Passage]:
    """The best passages not yet read, each with the passage that links it to the question, if it needs one."""
    floor = max((each.rank for each in ranked), default=0) - BEHIND
    worthy = [each for n, each in enumerate(ranked) if each.rank > IRRELEVANT and (n < 3 or each.rank > floor)]
    unread = [each for each in worthy if digest(each.quote) not in state.entry.read]
    if state.hops:  # the first source would otherwise fill the prompt, and it only holds the link
        first = {hop.link.source for hop in state.hops}
        unread = [each for each in unread if each.source in first][:2] + [
            each for each in unread if each.source not in first
        ]
    shown = unread[:room]
    if len(shown) == 1:  # a lone sentence often only sets up the next
        shown += [each for each in ranked if each.source == shown[0].source and 0 <= each.start - shown[0].end < 3]
    links = [
        hop.link
        for hop in state.hops or []
        if any(each.source != hop.link.source and names_it(each, hop.name) for each in shown)
    ]
    return list({(each.source, each.start): each for each in [*links[:2], *shown]}.values()) if shown else []


def _grouped(shown: Sequence[Passage]) -> list[str]:
    """One item a source, best source first, with its passages in their own order."""
    items = []
    for source in dict.fromkeys(passage.source for passage in shown):
        own = sorted((passage for passage in shown if passage.source == source), key=lambda passage: passage.start)
        items.append(f"[{own[0].title[:100]}] {' '.join(passage.quote for passage in own)}")
    return items
