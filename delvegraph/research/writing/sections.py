"""Writing one section, or the lead, from its own findings alone."""

from collections.abc import Mapping, Sequence

from delvegraph.prompts import render, replies
from delvegraph.state import Claim, Document, Finding, State
from delvegraph.text import language_name, overlap, word_count
from delvegraph.tools import Model
from delvegraph.verify.attribution import evidence_of, statements_of
from delvegraph.verify.judging import Judge

from .drafting import as_claim, attributed, note_for

NOTES = 8
"""In one call at an 8k window. Given more, a small model drops some."""
CLOSER = " Stay close to each note's own words."
"""What makes a rebuild another try, rather than the same call again."""


def batches(notes: Sequence[Finding], model: Model) -> list[list[Finding]]:
    """Of about equal size."""
    count = -(-len(notes) // int(NOTES * model.scale("builder")))
    return [list(notes[n * len(notes) // count : (n + 1) * len(notes) // count]) for n in range(count)]


def written(
    heading: str, notes: Sequence[Finding], state: State, model: Model, documents: Mapping[str, Document], closer: bool
) -> list[Claim]:
    """Raises BadReply, or Stop."""
    prompt = render(
        "builder",
        [f"- {note_for(note, documents)}" for note in notes],
        question=heading,
        language=language_name(state.language),
        advice=CLOSER * closer + f" Write for: {state.brief.reader}." * bool(state.brief.reader),
    )
    room = min(1800, 60 + 2 * sum(word_count(note.text) for note in notes))
    sentences = model.fill("builder", replies.Section, prompt, room, task=notes[0].task).sentences
    return drafted(sentences, notes, state, documents)


def drafted(
    texts: Sequence[str], notes: Sequence[Finding], state: State, documents: Mapping[str, Document]
) -> list[Claim]:
    homes = {note.id: as_claim(note, state) for note in notes}
    sentences = [sentence for text in texts for sentence in statements_of(text)]
    claims = [attributed(text, notes, n, homes[notes[0].id], documents) for n, text in enumerate(sentences)]
    return [claim.model_copy(update={"section": homes[claim.basis].section}) for claim in claims]


def corroborated(claim: Claim, state: State, judge: Judge) -> Claim:
    """With the words of another source that backs the whole sentence too."""
    cited = {span.source for span in claim.evidence}
    others = [each for each in state.findings if each.support == "quoted" and each.spans[0].source not in cited]
    others = [
        each for each in others if overlap(claim.text, each.text) >= 0.45 and each.spans[0].source in judge.documents
    ]
    for other in sorted(others, key=lambda each: -overlap(claim.text, each.text))[:2]:
        both = evidence_of([*claim.evidence, *other.spans])
        if all(judge.sentence(claim.text, spans)[0] > 0.9 for spans in (other.spans, both)):
            return claim.model_copy(update={"evidence": both})
    return claim
