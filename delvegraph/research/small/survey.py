"""An overview from a small model. Shown several passages it mixes them, so it gives the point of one at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from delvegraph.checks import RunView
from delvegraph.errors import BadReply
from delvegraph.state import Brief, Claim, Passage
from delvegraph.text import language_of, overlap, word_count
from delvegraph.tools import Embeds, Model, Ranks, sentences_of
from delvegraph.verify.verifier import Verifier

from ..gating import POINTS_BACK
from .attempts import Attempt, attempt
from .joining import joined, not_yet_said
from .point import Point

_BEGIN = "Begin: The passage states that"
"""That is taken off again. It gets a plain statement, where the model would write "we show" or only name a topic."""
_POINT = (
    "Say in one or two short sentences what this passage states that bears on the message. Name the specific things,"
    f" in the passage's own words, and draw no conclusion. {_BEGIN}"
)
_CLOSER = f"Give this passage's main fact in one short sentence. Use only words that stand in the passage. {_BEGIN}"
WORDS_A_PASSAGE = 50
"""One passage is read for so many words that the text may have."""
NEAR = 1 / 3
"""Of the best one's nearness to the question, the share that a passage needs, and then its point."""
_LOGITS = 50
"""So much of the ranker's score weighs as a cosine of 1."""
_LISTS = re.compile(r"report|overview|summary|list|brief|survey|review|points", re.IGNORECASE)
_AS_AUTHOR = re.compile(
    r"^(?:We|Our|I|The authors|It (?:investigates|proposes|presents|explores|introduces)) "
    r"|\b(?:[Tt]he present|[Tt]his) (?:paper|article|work|study)\b"
)
_LINK = re.compile(r"^(?:However|Additionally|Also|Furthermore|Moreover|In addition), (.)")


def unmet_form(brief: Brief) -> str:
    """Such a model ignores a form that is asked for, and its plan may name one that was not."""
    asked = brief.broad and brief.form and overlap(brief.form, brief.message) >= 0.5 and not _LISTS.search(brief.form)
    return "This model cannot keep to the form that was asked for, so its points are listed." * bool(asked)


@dataclass(frozen=True)
class Surveyor:
    run: RunView
    model: Model
    verifier: Verifier
    ranker: Ranks
    embedder: Embeds | None

    def grow(self, opening: Attempt, passages: Sequence[Passage]) -> Iterator[Attempt]:
        """The opening with a list under it, after each passage that is read. Raises Stop."""
        brief, text, points = self.run.state.brief, opening, list[tuple[float, list[Claim]]]()
        limit = brief.words or self.run.settings.word_limit()
        for passage in self._worth_reading(passages, max(3, limit // WORDS_A_PASSAGE)):
            note = self._note(passage)
            if new := _as_item(not_yet_said(note.kept[:2], text.kept)):
                points.append((self._nearness([" ".join(each.text for each in new)])[0], new))
            text = Attempt(
                list(dict.fromkeys([*text.shown, passage])),
                _listed(opening.kept, points, limit),
                [*text.refused, *note.refused],
                lacking=text.lacking or note.lacking,
            )
            point = Point([brief.request], text.shown, self.run.documents, self.ranker)
            yield text if opening.kept or point.met_by(text.kept, doubted=False) else replace(text, kept=[])

    def _note(self, passage: Passage) -> Attempt:
        """A refused point still shows what matters, so it is asked for again from the one sentence most like it."""
        ask = partial(attempt, self.run, self.model, self.verifier, question="")
        try:
            note = ask([passage], job=_POINT)
            if note.refused and not (note.kept or note.declined):
                own = sentences_of(passage, self.run.documents[passage.source])
                nearest = max(own, key=lambda each: overlap(note.refused[0].text, each.quote), default=passage)
                note = replace(ask([nearest], job=_CLOSER), refused=note.refused)
        except BadReply:
            return Attempt([passage], lacking="The model gave no usable text for some passages.")
        return replace(note, kept=[]) if note.declined else note

    def _worth_reading(self, passages: Sequence[Passage], count: int) -> list[Passage]:
        """Two of a source before any third. A search always fills its list, and the model finds a point in anything."""
        distinct = list({(each.source, each.start): each for each in passages}.values())
        turn = {each: sum(one.source == each.source for one in distinct[:at]) for at, each in enumerate(distinct)}
        varied = sorted(distinct, key=lambda each: turn[each] // 2)[: 2 * count]
        near = self._nearness([f"{each.title}. {each.quote}" for each in varied])
        return [each for each, own in zip(varied, near, strict=True) if own >= NEAR * max(near)][:count]

    def _nearness(self, texts: Sequence[str]) -> list[float]:
        """The ranker alone scores all but a direct answer as unrelated."""
        question = self.run.state.brief.request
        languages = [each.source.language for each in self.run.documents.values()]
        foreign = language_of(question) != "en" or 2 * languages.count("en") < len(languages)
        if self.embedder:
            asked, *own = self.embedder.vectors([question, *texts], multilingual=foreign)
            alike = [float(each @ asked) for each in own]
        else:
            alike = [overlap(question, each) for each in texts]
        scores = self.ranker.score(question, texts, multilingual=foreign)
        return [max(0, share + score / _LOGITS) for share, score in zip(alike, scores, strict=True)]


def _as_item(claims: Sequence[Claim]) -> list[Claim]:
    """It must read alone: no word leans on a sentence that is gone, or speaks as the source's author."""
    item: list[Claim] = []
    for claim in (each for each in claims if each.support != "framing" and each.shape in ("prose", "item", "step")):
        text = claim.text if item else _LINK.sub(lambda found: found[1].upper(), claim.text)
        if not (_AS_AUTHOR.search(text) or (not item and POINTS_BACK.match(text))):
            item.append(claim.model_copy(update={"text": text, "shape": "item", "depth": 0, "paragraph": 0}))
    return item


def _listed(opening: list[Claim], points: Sequence[tuple[float, list[Claim]]], limit: int) -> list[Claim]:
    """The nearest first, as many as there is room for."""
    best = max((near for near, _ in points), default=0)
    texts = [opening, *(own for near, own in sorted(points, key=lambda each: -each[0]) if near >= NEAR * best)]
    totals = accumulate(sum(word_count(each.text) for each in own) for own in texts)
    return joined([own for at, (own, total) in enumerate(zip(texts, totals, strict=True)) if total <= limit or at < 2])
