"""Following a chain: finding what a question only describes, and asking again with its name."""

from collections.abc import Mapping
from contextlib import suppress

from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.state import Assignment, Document, Finding, Update, digest
from delvegraph.text import fold, overlap, terms
from delvegraph.tools import RESEARCH_SHARE, Model
from delvegraph.verify.attribution import plain

from .analysis import by_source
from .passages import sentences_of


def next_step(state: Assignment, model: Model) -> str:
    """A simpler question on the way, or the same in other words."""
    try:
        prompt = render("reflect", question=state.entry.asked)
        return model.fill("analyzer", replies.NextStep, prompt, 80, task=state.task.id, share=RESEARCH_SHARE).next
    except BadReply:
        return ""


def link_in_passages(state: Assignment, documents: Mapping[str, Document], model: Model) -> Finding | None:
    """A model that cannot split a question can often point at the missing name. The source is then quoted."""
    asked, best = state.entry.asked, state.passages[:2]
    try:
        prompt = render("link", by_source(best, documents), question=asked)
        name = model.fill("analyzer", replies.Link, prompt, 40, task=state.task.id, share=RESEARCH_SHARE).name.strip()
    except BadReply:
        return None
    sentences = [each for passage in best for each in sentences_of(passage, documents[passage.source])]
    naming = [each for each in sentences if fold(name) in fold(f"{each.title} {each.quote}")]
    if not naming or overlap(name, asked) > 0.5:
        return None
    sentence = max(naming, key=lambda each: overlap(asked, each.quote) + (fold(name) in fold(each.quote)))
    return Finding(
        id=digest(state.task.id, sentence.quote),
        task=state.task.id,
        text=sentence.quote,
        support="quoted",
        spans=[plain(sentence)],
        role="link",
        answer=name,
        private=documents[sentence.source].source.private,
    )


def beyond(link: Finding, state: Assignment, model: Model) -> Update:
    """The question with a link's name in it. It may lose what the link has settled, and gain nothing else."""
    asked, settled = state.entry.asked, f"{link.text} {link.asked} {link.answer}"
    with suppress(BadReply):
        prompt = render("substitute", question=asked, fact=link.text, found=link.answer)
        new = model.fill("analyzer", replies.Rewritten, prompt, 120, task=state.task.id, share=RESEARCH_SHARE).question
        named = overlap(link.answer, new) >= 0.5 and len(terms(new)) > len(terms(link.answer))
        if named and overlap(new, f"{asked} {settled}") > 0.7 and overlap(asked, f"{new} {settled}") >= 0.2:
            asked = new
    return {
        "step": "",
        "entry": state.entry.model_copy(update={"asked": asked, "strikes": 0 if asked != state.entry.asked else 1}),
        "queries": [asked, link.answer],
        "private": state.private or link.private,
    }
