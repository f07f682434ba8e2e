"""Which new sentences matter to a report. Advertisements, date stamps and what it already says do not."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from delvegraph.checks import elsewhere, figures
from delvegraph.research.reading.notes import says_something
from delvegraph.research.reading.passages import sentences_of
from delvegraph.research.reading.ranking import by_keywords
from delvegraph.research.reading.standing import DENIES
from delvegraph.state import Claim, Document, Passage
from delvegraph.text import language_of, overlap, terms
from delvegraph.tools import Ranks
from delvegraph.verify.attribution import leans, orders_in
from delvegraph.verify.verifier import Verifier

CANDIDATES = 60
MOST = 8
BEARS = -2
"""The ranker's logit from which a sentence may bear on a question."""
SLACK = 2
"""In logits: how far below the report's own weaker sentences a new one may rank."""
_SAID = 0.7


@dataclass(frozen=True)
class News:
    sentences: Sequence[Passage]
    documents: Mapping[str, Document]
    ranker: Ranks
    verifier: Verifier

    def bearing_on(self, question: str, least: float = BEARS) -> list[Passage]:
        """Best first."""
        pool = [
            each for each in by_keywords(self.sentences, [question])[:CANDIDATES] if each.rank and says_something(each)
        ]
        pool = [each for each in pool if not elsewhere(question, [each], self.documents)]
        scored = sorted(zip(self._scores(question, pool), pool, strict=True), key=lambda pair: -pair[0])
        return self._statements([each for score, each in scored if score >= least][: 2 * MOST])

    def worth_adding(self, question: str, claims: Sequence[Claim]) -> list[Passage]:
        """What ranks with the sentences that the report already has, and says something else."""
        spans = [Passage(**dict(span)) for claim in claims for span in claim.evidence[:1]] if self.sentences else []
        own = [each for span in spans for each in sentences_of(span, self.documents[span.source])[:1]]
        scores = sorted(self._scores(question, own))
        said, added = [claim.text for claim in claims], list[Passage]()
        for sentence in self.bearing_on(question, scores[len(scores) // 4] - SLACK if scores else BEARS):
            nearest = sorted(said, key=lambda text: -overlap(sentence.quote, text))[:3]
            known = all(any(figure.text in text for text in nearest) for figure in figures(sentence.quote))
            repeats = known and overlap(sentence.quote, " ".join(nearest)) >= _SAID
            if not repeats and not self.verifier.check(sentence.quote, " ".join(nearest)).supported:
                added.append(sentence)
                said.append(sentence.quote)
        return added[:MOST]

    def denying(self, claim: Claim) -> Passage | None:
        """A sentence that says the same but for one figure or a word or two, and cannot be true along with it."""
        words, given = re.sub(r"\d[\d.,]*", "", claim.text), {each.text for each in figures(claim.text)}
        for each in self.sentences if len(terms(words)) > 2 else []:
            shared = max(overlap(words, each.quote), overlap(re.sub(r"\d[\d.,]*", "", each.quote), words))
            alike = (
                shared >= 0.6 and len({one.text for one in figures(each.quote)} - given) <= 1 and says_something(each)
            )
            denies = alike and self.verifier.stance(each.quote, claim.text.rstrip(".")).contradicted > DENIES
            if denies and not elsewhere(words, [each], self.documents):
                return next(iter(self._statements([each])), None)
        return None

    def _scores(self, question: str, sentences: Sequence[Passage]) -> list[float]:
        """A title would lift whatever stands on the right page, so only a sentence that needs it gets it."""
        texts = [f"{each.title}. {each.quote}" if leans(each.quote, 3) else each.quote for each in sentences]
        return self.ranker.score(question, texts, multilingual=language_of(question) != "en") if texts else []

    def _statements(self, sentences: list[Passage]) -> list[Passage]:
        others = orders_in(sentences, self.documents, self.verifier) | self.verifier.furniture(
            [s.quote for s in sentences]
        )
        return [each for each in sentences if each.quote not in others]
