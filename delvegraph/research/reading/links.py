"""Which sources are about the question's subject, and which are one named step away from those."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from delvegraph.checks import mentions, names
from delvegraph.research.planning.question import keywords
from delvegraph.research.roles import Read
from delvegraph.state import Assignment, Document, Hop, Passage, Update
from delvegraph.text import fold, language_of, overlap, terms

HOPS = 6


def on_subject(question: str, documents: Mapping[str, Document]) -> set[str]:
    """The sources that hold most of the question's names, or its rarest; none, if a name is nowhere."""
    language = language_of(question)
    holders = {
        name: {
            id_
            for id_, document in documents.items()
            if document.source.language != language or _names(f"{document.source.title}\n{document.text}", name)
        }
        for name in names(question)
    }
    held = {name: ids for name, ids in holders.items() if ids}
    if any(len(terms(name)) > 1 for name in holders.keys() - held.keys()):
        return set()
    if not held:
        return set(documents)
    counts = Counter(id_ for ids in held.values() for id_ in ids)
    return min(held.values(), key=len) | {id_ for id_, count in counts.items() if count == max(counts.values())}


def titled_for(question: str, documents: Mapping[str, Document]) -> set[str]:
    """The sources named after a topic of the question. They serve a facet even if they lack one of its names."""
    topics = set(terms(question)) - set(terms(" ".join(names(question))))
    return {id_ for id_, document in documents.items() if topics & set(terms(document.source.title)[:2])}


def _names(text: str, name: str) -> bool:
    """In one paragraph, so that a long page does not name "Day Center" by holding both words somewhere."""
    return mentions(text, name) and any(mentions(line, name) for line in text.split("\n"))


def follow_names(state: Assignment, *, read: Read) -> Update:
    """Turn each name in the best passages into a search for what the question asks beyond them."""
    question = state.task.english or state.task.question
    titled = [
        each for each in state.passages if any(mentions(each.title, name) for name in names(question) if " " in name)
    ]
    links = list({each.quote: each for each in [*titled[:2], *state.passages[:3]]}.values())[:3]
    documents = read(each.source for each in links)
    hops: dict[str, Hop] = {}
    for link in links:
        said = set(terms(f"{link.title} {link.quote}")) | set(terms(" ".join(names(question))))
        rest = [word for word in keywords(question).split() if not set(terms(word)) <= said]
        private = documents[link.source].source.kind in ("library", "retriever")
        for name in _new_names(link, question):
            hops.setdefault(name, Hop(name=name, query=" ".join([name, *rest]), link=link, private=private))
    return {"hops": list(hops.values())[:HOPS]}


def _new_names(passage: Passage, question: str) -> list[str]:
    new = [name for name in names(passage.quote) if terms(name) and overlap(name, f"{question} {passage.title}") < 0.6]
    return [
        name for name in new if " " in name or not re.search(r"(?:an|ish|ese|ench)$", name)
    ]  # "Danish" is no bridge


def names_it(passage: Passage, name: str) -> bool:
    return fold(name) in fold(f"{passage.title} {passage.quote}")


def beyond(question: str, link: Passage, name: str) -> str:
    """What is left to ask once a link is known: the name stands where the words that the link answers stood."""
    said = set(terms(f"{link.title} {link.quote}")) | set(terms(" ".join(names(question))))
    words: list[str] = []
    for word in question.rstrip("? ").split():
        if not terms(word) or not set(terms(word)) <= said:
            words.append(word)
        elif name not in words:
            words.append(name)
    last = max((n for n, word in enumerate(words) if terms(word)), default=0)
    closing = words[-1:] if words[last + 1 :] and words[-1] in ("who", "whom", "where", "when", "what") else []
    return " ".join([*words[: last + 1], *closing]) + "?"


def with_name(statement: str, question: str, name: str) -> str:
    """The statement with a bridge's name where it repeats the question's description, as in "the city where X died"."""
    described = re.search(r"\b(?:the|an?) \w+ (?:\w+ )?(?:where|which|who|that) [^,?]+", question)
    return statement.replace(described[0].strip(), name) if described else statement


def link_to(anchor: Passage, passages: Sequence[Passage], question: str) -> tuple[Passage, str] | None:
    """A passage of another source that names the question's subject and also a name of the anchor's; and that name."""
    wanted = names(question)
    for link in sorted(
        passages, key=lambda each: -sum(mentions(f"{each.title} {each.quote}", name) for name in wanted)
    ):
        about = not wanted or any(mentions(f"{link.title} {link.quote}", name) for name in wanted)
        shared = [name for name in _new_names(link, question) if names_it(anchor, name)]
        if link.source != anchor.source and about and shared:
            return link, max(shared, key=lambda name: (overlap(name, anchor.title), len(name)))
    return None
