"""Whether true sentences answer the question, and where to look if they do not."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from delvegraph.checks import names
from delvegraph.state import Claim, Document, Passage, Place
from delvegraph.text import fold, language_of, overlap, sentences, terms
from delvegraph.tools import Ranks

from ..evidence import cited_among

COVERED = 0.5
"""The share of a question's terms that an answer and its passages must hold."""
COVERED_IN_DOUBT = 0.85
"""The same for one fact, where a sentence was refused: it pads an invention with true facts that answer nothing."""
UNRELATED = -5
"""The ranker's score under which an answer is on another subject."""
LEADS = 2
_ONE_FACT = re.compile(
    r"\b(?:who|whom|when|where|which|how (?:many|much)|what (?:year|was|is the name))\b", re.IGNORECASE
)


def wants_one_fact(question: str) -> bool:
    """English only."""
    return bool(_ONE_FACT.search(question))


@dataclass(frozen=True)
class Point:
    wordings: Sequence[str]
    """Of the question. One will do."""
    shown: Sequence[Passage]
    documents: Mapping[str, Document]
    ranker: Ranks

    def met_by(self, claims: Sequence[Claim], *, doubted: bool) -> bool:
        """A passage that leads to a cited one, as a link of a chain, counts as part of the answer."""
        spans = [span for claim in claims for span in claim.evidence]
        sources = [self.documents[span.source].source for span in spans]
        language = language_of(self.wordings[0])
        if not spans or any(each.is_query or each.language != language for each in sources):
            return bool(spans)  # words cannot tell
        cited = cited_among(self.shown, claims)
        labels = [*(f"{each.title} {each.heading}" for each in cited), *(f"{s.name} {s.published}" for s in sources)]
        text = " ".join(claim.text for claim in claims)
        said = " ".join([text, *(span.quote for span in spans), *labels])
        others = [each for each in self.shown if each.source not in {one.source for one in cited}]
        links = [_whole(each) for each in others if linked(each, cited, said)]
        near = " ".join([said, *links])
        around = " ".join([near, *map(_whole, cited)])

        def meets(question: str) -> bool:
            """Its names and years must be in the answer itself. Without doubt, its other words may stand around."""
            strict = doubted and wants_one_fact(question)
            subjects = [*names(question), *re.findall(r"\b\d{4}\b", question)]
            return (
                all(_share(each, near) >= 0.5 for each in subjects)
                and _share(question, near if strict else around) >= (COVERED_IN_DOUBT if strict else COVERED)
                and bool(links or self.ranker.score(question, [text], multilingual=language != "en")[0] > UNRELATED)
            )

        return any(map(meets, self.wordings))


def _share(text: str, other: str) -> float:
    """As `overlap`, allowing for a slip in spelling."""
    asked, held = set(terms(text)), set(terms(other))
    slips = [term for term in asked - held if term.isalpha() and get_close_matches(term, held, 1, 0.85)]
    return (len(asked & held) + len(slips)) / len(asked) if asked else 1


def _whole(passage: Passage) -> str:
    return f"{passage.title} {passage.heading} {passage.quote}"


def linked(passage: Passage, cited: Sequence[Passage], said: str) -> bool:
    """What is said names its source, or it names a cited one."""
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
