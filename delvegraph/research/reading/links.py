"""Following a chain: finding what a question only describes, and asking again with its name."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from delvegraph.checks import names
from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.state import Assignment, Document, Finding, Passage, Update, digest
from delvegraph.text import fold, overlap, terms
from delvegraph.tools import RESEARCH_SHARE, Model
from delvegraph.verify.attribution import plain

from .analysis import by_source
from .passages import sentences_of

LEADS = 4


def next_step(state: Assignment, model: Model) -> str:
    """A simpler question on the way, or the same in other words."""
    try:
        prompt = render("reflect", question=state.entry.asked)
        return model.fill("analyzer", replies.NextStep, prompt, 80, task=state.task.id, share=RESEARCH_SHARE).next
    except BadReply:
        return ""


def is_step(following: str, asked: str) -> bool:
    """Whether it is a much simpler question on the same subject, rather than the same in other words."""
    subject = max(names(asked), key=len, default="")
    return (
        bool(terms(following))
        and overlap(asked, following) < 0.65
        and (not subject or overlap(subject, following) > 0.5)
    )


def link_in_passages(state: Assignment, documents: Mapping[str, Document], model: Model) -> Finding | None:
    """The sentence that may name what the question describes. A model that cannot split a question can point at it."""
    asked, best, name = state.entry.asked, state.passages[:3], ""
    known = " ".join([asked, *(link.answer for link in state.links)])
    with suppress(BadReply):
        prompt = render("link", by_source(best[:2], documents), question=asked)
        name = model.fill("analyzer", replies.Link, prompt, 40, task=state.task.id, share=RESEARCH_SHARE).name.strip()
    if terms(name) and (overlap(name, known) > 0.5 or not any(map(str.isalpha, name))):
        return None  # it points at nothing new, so this is no chain

    def named_in(each: Passage) -> bool:
        return bool(terms(name)) and fold(name) in fold(f"{each.title} {each.quote}")

    def worth(each: Passage) -> float:
        return overlap(asked, f"{each.title} {each.quote}") + overlap(each.title, known) + 0.5 * named_in(each)

    sentences = [each for passage in best for each in sentences_of(passage, documents[passage.source])]
    used = {link.text for link in state.links}
    naming = [each for each in sentences if each.quote not in used and (named_in(each) or _new(each.quote, known))]
    if (sentence := max(naming, key=worth, default=None)) is None or (state.via and not named_in(sentence)):
        return None
    return Finding(
        id=digest(state.task.id, sentence.quote),
        task=state.task.id,
        text=sentence.quote,
        support="quoted",
        spans=[plain(sentence)],
        role="link",
        answer=name * named_in(sentence),
        private=documents[sentence.source].source.private,
    )


def _new(text: str, known: str) -> list[str]:
    return [name for name in names(text) if overlap(name, known) < 0.5]


def leads(link: Finding, asked: str) -> list[str]:
    """The names to follow from a link. One that was only pointed at may be wrong, so its neighbours count too."""
    return list(dict.fromkeys(filter(None, [link.answer, *_new("" if link.asked else link.text, asked)])))[:LEADS]


def still_open(asked: str, links: Sequence[Finding], documents: Mapping[str, Document]) -> str:
    """The words of a question that its links have not dealt with."""
    titles = [documents[each.source].source.title for link in links for each in link.spans if each.source in documents]
    said = " ".join([*titles, *(link.text for link in links)])
    return " ".join(word for word in asked.split() if not terms(word) or overlap(word, said) < 1)


def followed(state: Assignment, documents: Mapping[str, Document]) -> tuple[list[str], dict[str, Document]]:
    """What is left to ask beyond a link, and of which sources: those on its names, and those that hold one."""
    link = state.via[-1]
    found, rest = leads(link, state.entry.asked), still_open(state.entry.asked, state.via, documents)
    titled = {
        id_: each for id_, each in documents.items() if any(overlap(name, each.source.title) == 1 for name in found)
    }
    holding = {
        id_: each
        for id_, each in documents.items()
        if any(name in each.text for name in found[: 1 if titled else LEADS])
        and not (titled and id_ == link.spans[0].source)  # it would crowd out the pages that it leads to
    }
    return [f"{link.answer} {rest}".strip()], titled if _has_page(link.answer, titled) else titled | holding


def _has_page(name: str, documents: Mapping[str, Document]) -> bool:
    return bool(name) and any(fold(name) == fold(each.source.title) for each in documents.values())


def beyond(link: Finding, state: Assignment, documents: Mapping[str, Document], model: Model) -> Update:
    """On from a link. A verified one's name goes into the question, if the model can word that without adding to it."""
    asked, settled = state.entry.asked, f"{link.text} {link.asked} {link.answer}"
    rest = still_open(asked, [*state.via, link], documents).strip("?")
    update = {"step": "", "private": state.private or link.private}
    with suppress(BadReply):
        if link.asked:
            prompt = render("substitute", question=asked, fact=link.text, found=link.answer)
            new = model.fill(
                "analyzer", replies.Rewritten, prompt, 120, task=state.task.id, share=RESEARCH_SHARE
            ).question
            named = overlap(link.answer, new) >= 0.5 and len(terms(new)) > len(terms(link.answer))
            replaced = not names(link.asked) or overlap(max(names(link.asked), key=len), new) < 1
            whole = all(overlap(name, f"{new} {settled}") >= 0.5 for name in names(asked))
            if named and replaced and whole and overlap(new, f"{asked} {settled}") > 0.7 and overlap(rest, new) >= 0.4:
                entry = state.entry.model_copy(update={"asked": new, "strikes": 0, "settled": len(state.links)})
                return {**update, "entry": entry, "queries": [new, link.answer]}
    entry = state.entry.model_copy(update={"strikes": 0 if link.asked else 1})
    return {
        **update,
        "entry": entry,
        "queries": [*filter(None, [link.answer]), *(f"{name} {rest}" for name in leads(link, asked))],
    }
