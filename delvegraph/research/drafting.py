"""What the writer of each part of a draft is shown and told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from delvegraph.settings import Settings
from delvegraph.state import Claim, Document, Passage, Place, Section, State
from delvegraph.tools import Model, count_tokens

from .evidence import budget, passages_at
from .markdown import markdown_of, marks_for
from .plan import conversation
from .retrieval import fitted
from .writing import Piece, brief_of, is_small, length_of, reply_tokens, write

OPENING = 130
"""Words."""
_REPORT = (
    "Use at most {words} words, in the form that is asked for. Open with the whole answer in a few sentences, with your"
    " recommendation if one is asked for. Then make the case under short headings: weigh, compare and order every main"
    " point for this reader, with its specifics. Say nothing twice."
)
_OVERVIEW = (
    "Use at most {words} words. Open with a sentence or two that answer, with your recommendation if one is asked for."
    " Then give every main point, the most important first, arranged as the message puts it: one list for up to eight"
    " points, and a few headings for more, or for its separate parts. Give each point a short label in its established"
    " term, and one plain, short sentence. Merge what belongs together, and repeat nothing from the opening. Leave out"
    " incidental figures and cases, explanations of your own, and whatever answers another question. Who or what"
    " something is needs only a paragraph or two of prose, with what defines it and why it matters."
)
_SECTION = (
    "The report has these sections: {headings}. Write only “{heading}”, in about {words} words and without its heading."
    " {point} Weigh the passages against each other, and do not repeat what the report already says."
)
_OPENING = (
    "Write only the report's opening, in at most {words} words and without a heading: the answer to the message, and"
    " your recommendation if one is asked for."
)
_REVISE = (
    "Give your last reply again, changed as the message asks. Keep its terms, its passage numbers, and each requirement"
    " and figure that the reader must act on."
)
_COMPUTED = (
    "Report the queries' results, three rows or more as a table, with thousands separated. Say in plain words which"
    " rows were counted."
)
_MEANINGS = (
    "If the message names something that the passages show to be several different things, add a line for each:"
    " MEANING: which one, with its passage number"
)
_SHORT = (
    "Be as short as the question allows: a few sentences if it has one specific answer, or the steps, list or code that"
    " it asks for. Only an open question about a whole subject gets each main point, in up to 350 words."
)
_LAST = (
    "No more searching is possible. If a link of a chain is only implied, answer, and say which. If the thing asked"
    " for is itself not there, it is still MISSING."
)


@dataclass(frozen=True)
class Drafter:
    state: State
    settings: Settings
    model: Model
    documents: Mapping[str, Document]
    may_ask: bool = False
    """Someone can say which of several things is meant."""
    last_round: bool = False

    def passages(self, section: Section | None, draft: Sequence[Claim]) -> list[Passage]:
        """What was cited before comes first. The opening of a report is written from what its sections cite."""
        state, by_id = self.state, {each.id: each for each in self.state.findings}
        places: list[Place] = [*state.pinned, *state.outlined()]
        if section:
            places = [by_id[id_] for id_ in section.findings if id_ in by_id]
        elif self._sections:
            places = [Place.of(span) for claim in draft for span in claim.evidence] or places
        reply, beside = reply_tokens(self._words(section)), count_tokens(self._context([], section, draft))
        broad = state.brief.broad or state.brief.revises or len(state.tasks) > 3
        tokens = budget(self.model, reply, broad=broad, beside=beside, later=bool(state.shown))
        passages = fitted(passages_at(places, self.documents), self.documents, tokens)
        if state.only_revises and not all(any(each.meets(one) for one in passages) for each in state.pinned):
            return passages_at(state.pinned, self.documents)  # the cited sentences alone take less room
        return passages

    def piece(self, passages: list[Passage], section: Section | None, draft: Sequence[Claim], fault: str) -> Piece:
        state, key, words = self.state, section.heading if section else "", self._words(section)
        small = is_small(state, self.settings)
        if section:
            headings = "; ".join(each.heading for each in self._sections)
            job = [_SECTION.format(headings=headings, heading=key, words=words, point=section.point)]
        elif self._sections:
            job = [_OPENING.format(words=words)]
        elif state.brief.revises:
            job = [_REVISE, f"Use about {words} words." * bool(state.brief.words)]
        elif state.brief.broad:
            job = [(_REPORT if state.brief.form or words > 600 else _OVERVIEW).format(words=words)]
        else:
            job = [f"Use about {words} words." if words else _SHORT, _MEANINGS * self.may_ask, _LAST * self.last_round]
        job += [
            _COMPUTED * any(self.documents[each.source].source.is_query for each in passages),
            "Keep to the passages' own words." * (small or bool(state.rebuilds)),
            fault and f"Change your draft: {fault}",
        ]
        told = {"brief": brief_of(state, self.settings), "job": "\n".join(filter(None, job))}
        context = self._context(passages, section, draft)
        return write(self.model, passages, self.documents, key, words, context=context, small=small, **told)

    @property
    def _sections(self) -> list[Section]:
        return self.state.outline.sections if self.state.outline else []

    def _words(self, section: Section | None) -> int:
        state, words = self.state, length_of(self.state, self.settings)
        if state.brief.revises and not state.brief.words:
            return len(markdown_of(state.earlier).split()) + 200
        if not self._sections:
            return words
        return max(60, (words - OPENING) // len(self._sections)) if section else OPENING

    def _context(self, passages: list[Passage], section: Section | None, draft: Sequence[Claim]) -> str:
        state, key, marks = self.state, section.heading if section else "", marks_for(passages)
        most = self.model.room("builder", 0)  # in characters, and so about a quarter of the window
        sides: dict[str, set[int]] = {}
        for each in (finding for finding in state.findings if finding.conflict):
            sides.setdefault(each.conflict or "", set()).update(n for n, p in enumerate(passages, 1) if each.meets(p))
        parts = {
            "": conversation(state, 0 if state.brief.revises else most // 4),
            "Your last reply:\n": markdown_of(state.earlier, marks),
            "Your notes from earlier searches:\n": "\n".join(state.learned),
            "These passages may disagree: ": "; ".join(str(sorted(own)) for own in sides.values() if len(own) > 1),
            "The report already says:\n": markdown_of([c for c in draft if c.section != key])[-most:],
            "Your draft:\n": markdown_of([c for c in draft if c.section == key], marks),
        }
        return "\n\n".join(f"{title}{text}" for title, text in parts.items() if text)
