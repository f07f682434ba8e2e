"""Writing one section, or the lead, from its own findings alone."""

import re
from collections.abc import Mapping, Sequence

from delvegraph.prompts import render, replies
from delvegraph.state import Claim, Document, Finding, State
from delvegraph.text import language_name, word_count
from delvegraph.tools import Model
from delvegraph.verify.attribution import leans, statements_of

from .drafting import WIDE, as_claim, attributed, note_for

NOTES = 9
"""In one call at an 8k window. Given more, a small model drops some."""
CLOSER = " Stay close to each note's own words."
"""What makes a rebuild another try, rather than the same call again."""
FLOW = (
    " Open with a sentence that draws the notes together. Where sources agree or differ, say so in one sentence."
    " A label in brackets gives a note's source, year and status: name them where they matter."
    " Each sentence is checked alone against the notes, so stay near their words. Skip a note that adds nothing."
)
"""Asked only of a model with a wide window. A small one would then write what its notes do not say."""
_WE = re.compile(r"^((?:[A-Z][\w ]{2,24}, |Here )?)(?:([Ww]e)|[Oo]ur) ")
_CONNECTIVE = re.compile(
    r"^(?:However|Therefore|Thus|Hence|Nevertheless|Conversely|Similarly|Instead|First|Second|Third|Finally|Lastly"
    r"|Further(?:more)?|Moreover|Additionally|In (?:addition|contrast|summary|conclusion)|For (?:example|instance)"
    r"|As a result), (.)"
)
_SIGNPOST = re.compile(r"^(?:This (?i:section|chapter)|(?:Table|Figure|Fig\.|Appendix) [\dA-Z]\w?) \w+s\b")
"""A source's word on its own parts, which a reader would look for in the report."""
_STUDIED = re.compile(
    r"\b(?:show|demonstrat|propos|introduc|present|report|observ|f(?:i|ou)nd|result|experiment|evaluat)"
)


def batches(notes: Sequence[Finding], model: Model) -> list[list[Finding]]:
    """Of about equal size."""
    count = -(-len(notes) // int(NOTES * model.scale("builder")))
    return [list(notes[n * len(notes) // count : (n + 1) * len(notes) // count]) for n in range(count)]


def written(
    heading: str, notes: Sequence[Finding], state: State, model: Model, documents: Mapping[str, Document], closer: bool
) -> list[Claim]:
    """Raises BadReply, or Stop."""
    wide = model.scale("builder") >= WIDE
    prompt = render(
        "builder",
        [f"- {note_for(note, documents, whole=wide)}" for note in notes],
        question=heading,
        language=language_name(state.language),
        advice=(CLOSER if closer else FLOW * wide) + f" Write for: {state.brief.reader}." * bool(state.brief.reader),
    )
    room = min(1800, 120 + 2 * sum(word_count(note.text) for note in notes))
    sentences = model.fill("builder", replies.Section, prompt, room, task=notes[0].task).sentences
    claims = drafted(sentences, notes, state, documents)
    kept: list[Claim] = []
    for claim in claims:
        before = kept[-1] if kept else None
        if (wide and before) or not stranded(claim, before):
            kept.append(claim if (wide and before) or _follows(claim, before) else unlinked(claim))
    return kept


def _follows(claim: Claim, before: Claim | None) -> bool:
    own, earlier = claim.evidence[-1], before.evidence if before else []
    return any(span.source == own.source and abs(span.start - own.start) < 700 for span in earlier)


def unlinked(claim: Claim) -> Claim:
    """Without an opening word that ties it to a sentence which is not there."""
    return claim.model_copy(update={"text": _CONNECTIVE.sub(lambda found: found[1].upper(), claim.text)})


def stranded(claim: Claim, before: Claim | None) -> bool:
    """Whether it opens with a pronoun that now points at another source's sentence, or at nothing in the report."""
    empty = re.match(r"There |It is \w+ (?:to|that) ", claim.text)
    adrift = leans(claim.text, within=1) and not empty and not _follows(claim, before)
    return adrift or bool(_SIGNPOST.match(claim.text))


def _in_the_third_person(text: str) -> str:
    """A source's "we" must not pass for the report's. Further into a sentence, it may mean anyone."""
    if not (opening := _WE.match(text)):
        return text
    rest = re.sub(r"\bus\b", "them", re.sub(r"\bour\b", "their", re.sub(r"\bwe\b", "they", text[opening.end() :])))
    if _STUDIED.search(rest):
        return f"Researchers {rest}" if opening[2] else f"One study's {rest}"
    return f"The authors {rest}" if opening[2] else f"The authors' {rest}"


def drafted(
    texts: Sequence[str], notes: Sequence[Finding], state: State, documents: Mapping[str, Document]
) -> list[Claim]:
    homes = {note.id: as_claim(note, state) for note in notes}
    sentences = [sentence for text in texts for sentence in statements_of(text)]
    sentences = list(map(_in_the_third_person, sentences)) if state.language == "en" else sentences
    claims = [attributed(text, notes, n, homes[notes[0].id], documents) for n, text in enumerate(sentences)]
    return [claim.model_copy(update={"section": homes[claim.basis].section}) for claim in claims]
