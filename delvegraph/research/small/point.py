"""Whether true sentences answer the question, and where to look if they do not."""

from collections.abc import Mapping, Sequence

from delvegraph.checks import names
from delvegraph.state import Claim, Document, Passage, Place
from delvegraph.text import fold, language_of, overlap, sentences, terms
from delvegraph.tools import QUERY_MARK

COVERED = 0.6
"""The share of a question's terms that an answer and its passages must hold."""
COVERED_IN_DOUBT = 0.75
"""The same, where the model's first answer was refused. It pads an invention with true facts that answer nothing."""
LEADS = 2


def on_the_point(
    questions: Sequence[str],
    claims: Sequence[Claim],
    shown: Sequence[Passage],
    documents: Mapping[str, Document],
    *,
    doubted: bool,
) -> bool:
    """One wording of the question will do. A passage that leads to a cited one, as a link of a chain, counts too."""
    cited = [each for each in shown if any(Place.of(each).meets(span) for one in claims for span in one.evidence)]
    sources = [documents[span.source].source for claim in claims for span in claim.evidence]
    if any(QUERY_MARK in each.url or each.language != language_of(questions[0]) for each in sources):
        return True  # words cannot tell
    said = " ".join([*(claim.text for claim in claims), *map(_whole, cited)])
    links = [each for each in shown if each.source not in {one.source for one in cited} and _linked(each, cited, said)]
    held = set(terms(" ".join([said, *map(_whole, links), *(each.published or "" for each in sources)])))

    def covered(question: str) -> bool:
        asked = set(terms(question))
        undated = any(term.isdigit() and len(term) == 4 for term in asked - held)
        return not undated and len(asked & held) >= len(asked) * (COVERED_IN_DOUBT if doubted else COVERED)

    return bool(claims) and any(map(covered, questions))


def _whole(passage: Passage) -> str:
    return f"{passage.title} {passage.heading} {passage.quote}"


def _linked(passage: Passage, cited: Sequence[Passage], said: str) -> bool:
    named = [(passage.title, said), *((each.title, passage.quote) for each in cited)]
    return any(terms(title) and fold(title.partition(" (")[0]) in fold(text) for title, text in named)


def leads_from(question: str, shown: Sequence[Passage]) -> tuple[list[Place], list[str]]:
    """The passage nearest to a question, and a search for each new name there, with what is still open."""
    said = [(each, text) for each in shown for text in sentences(each.quote) if _new(text, question)]
    if not said:
        return [], []
    passage, text = max(said, key=lambda pair: overlap(question, f"{pair[0].title} {pair[1]}"))
    rest = " ".join(word for word in question.split() if overlap(word, f"{passage.title} {text}") < 1)
    return [Place.of(passage)], [f"{name} {rest}".strip(" ?") for name in _new(text, question)[:LEADS]]


def _new(text: str, question: str) -> list[str]:
    """Longer names first: a single capitalised word is often a nationality."""
    return sorted((name for name in names(text) if overlap(name, question) < 0.5), key=lambda name: " " not in name)
