"""From findings and a model's sentences to the claims of a draft: their sections, spans and order."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from delvegraph.research.planning.question import own_words, printable
from delvegraph.research.writing.conclusions import asks_for_order, conclusion_of
from delvegraph.state import LEAD, Claim, Document, Evidence, Finding, Span, State, Task, digest
from delvegraph.text import language_of, overlap, terms
from delvegraph.verify.attribution import before, covering, in_order, leans, plain

EVIDENCE = "Evidence"
"""The section for what stands behind an answer, or comes closest to one."""


def section_of(task: Task, state: State) -> str:
    """A model's heading is printed only if it adds no word of its own."""
    if task.kind == "fact":
        return EVIDENCE
    vocabulary = {term for finding in state.findings for term in terms(finding.text)}
    if task.heading != LEAD and printable(task.heading, f"{state.asked} {state.parts[task.part]}", vocabulary):
        return task.heading.strip(" .:#")
    return own_words(f"{task.heading} {task.question}", state.parts[task.part])


def as_claim(finding: Finding, state: State) -> Claim:
    """A finding as it stands. Answers open the report, unless a conclusion is drawn from them."""
    task = next((each for each in state.tasks if each.id == finding.task), None)
    section = section_of(task, state) if task else LEAD
    cell: dict[str, Any] = {}
    if task and finding.answer and state.settled(task.part):
        if conclusion_of(state, task.part) or asks_for_order(task.compares):
            cell = {"row": task.subject, "column": "Finding"} if task.subject else {}
        elif _on_the_way(task, state):
            section = LEAD
    about = finding.model_dump(include={"id", "task", "text", "support", "score", "conflict"})
    return Claim(**(about | cell), section=section, evidence=evidence_of(finding.spans))


def _on_the_way(task: Task, state: State) -> bool:
    """Whether a task ends in an answer, rather than being a link of a chain that broke."""
    following = [each for each in state.tasks if each.after == task.id]
    return all(state.answer_of(each.id) and _on_the_way(each, state) for each in following)


def evidence_of(spans: Sequence[Span]) -> list[Evidence]:
    return [Evidence(**dict(plain(span))) for span in spans]


def note_for(finding: Finding, documents: Mapping[str, Document]) -> str:
    """A title tells the model what "it" means. A mere file name would only be taken for the subject."""
    source = documents[finding.spans[0].source].source
    named = "." in source.title and unquote(source.url).endswith(f"/{source.title}")
    return finding.text if named and source.kind == "library" else f"[{source.title[:80]}] {finding.text}"


def attributed(
    text: str, notes: Sequence[Finding], place: int, like: Claim, documents: Mapping[str, Document]
) -> Claim:
    """A written sentence, citing the note that it restates. `place` breaks ties, and decides across languages.

    Only the lead may join notes. Elsewhere a name from another note is a mistake, which the two together would pass.
    """
    foreign = language_of(text) != language_of(notes[0].text)
    shared = [overlap(text, note.text) + (0.4 if foreign else 0.1) * (n == place) for n, note in enumerate(notes)]
    note = notes[shared.index(max(shared))]
    if text == note.text and note.support == "quoted":  # copied, not written
        return like.model_copy(
            update={
                "id": note.id,
                "text": text,
                "task": note.task,
                "basis": note.id,
                "evidence": evidence_of(note.spans),
            }
        )
    spans = list(note.spans)
    if like.section == LEAD and not foreign and len(spans) == 1 and overlap(text, note_for(note, documents)) < 0.75:
        others = [span for other in notes for span in other.spans if overlap(span.quote, text) > 0.3]
        spans = covering(text, spans[0], others, documents)[:3]
    if leans(note.text) and (earlier := before(note.spans[0], documents[note.spans[0].source])):
        spans = in_order([*spans, earlier])
    changes = {"id": digest(like.section, text), "text": text, "support": "verified", "evidence": evidence_of(spans)}
    return like.model_copy(update={**changes, "task": note.task, "basis": note.id})


def arranged(claims: Sequence[Claim], state: State) -> list[Claim]:
    """The lead first, with an answer before the links that led to it; then the sections, in the plan's order."""
    place = {id_: n for n, id_ in enumerate(state.outline.chosen if state.outline else [])}
    awaited = {task.after for task in state.tasks}
    sections = [LEAD, *(section_of(task, state) for task in state.tasks)]

    def key(claim: Claim) -> tuple[int, bool, bool, int]:
        section = sections.index(claim.section) if claim.section in sections else len(sections)
        aside = claim.support == "quoted" and claim.section == EVIDENCE
        return section, claim.section == LEAD and claim.task in awaited, aside, place.get(claim.basis or claim.id, 0)

    return sorted(claims, key=key)


def quote_of(finding: Finding, state: State) -> Claim:
    """The source's own words in a finding's place: the span that holds most of it."""
    span = max(finding.spans, key=lambda each: overlap(finding.text, each.quote))
    claim = as_claim(finding, state)
    changes = {
        "text": span.quote,
        "support": "quoted",
        "score": 1,
        "evidence": evidence_of([span]),
        "row": None,
        "column": None,
    }
    return claim.model_copy(update={**changes, "section": EVIDENCE if claim.section == LEAD else claim.section})
