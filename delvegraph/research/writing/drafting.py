"""From findings and a model's sentences to the claims of a draft: their sections, spans and order."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from delvegraph.checks import figures, names, premise, printable
from delvegraph.render import labels_for
from delvegraph.state import LEAD, Claim, Document, Finding, Span, State, digest
from delvegraph.text import language_of, overlap, terms
from delvegraph.verify.attribution import before, evidence_of, in_order, leans

from .conclusions import conclusion_of

EVIDENCE = "Evidence"
"""The section for what stands behind an answer, or comes closest to one."""
WIDE = 2
"""The scale from which a model is trusted to choose its notes, order them and draw them together."""
JOINED = 4
"""The most findings that one sentence may rest on."""


def may_print(text: str, state: State) -> bool:
    """A model's heading or task is no checked sentence, so it may hold only the user's words and the sources'."""
    quotes = (span.quote for finding in state.findings for span in finding.spans)
    known = "\n".join([state.asked, state.earlier, *state.typed, *state.collection.values(), *quotes])
    return printable(text, known, state.language)


def as_claim(finding: Finding, state: State) -> Claim:
    """A finding as it stands. An answer opens the report, unless it is a cell or one side of an undecided pair."""
    about = finding.model_dump(include={"id", "task", "text", "support", "score", "conflict"})
    return Claim(**about, **_place(finding, state), evidence=evidence_of(finding.spans))


def _place(finding: Finding, state: State) -> dict[str, Any]:
    task, labels = state.task(finding.task), labels_for(state.language)
    if task and task.kind == "facet" and finding.role == "note":
        sections = state.outline.sections if state.outline else []
        if state.outline and finding.id in state.outline.timeline:
            return {"section": labels["timeline"], "row": year_in(finding.text), "column": labels["evidence"]}
        return {"section": next((each.heading for each in sections if finding.id in each.findings), labels["findings"])}
    if task is None or finding.role == "note" or not state.answer_of(task.id):
        return {"section": EVIDENCE}
    if task.column:
        number = [each for each in state.tasks if each.subject == task.subject].index(task) + 1
        column = task.column if may_print(task.column, state) else f"{labels['findings']} {number}"
        return {"section": labels["comparison"], "row": task.subject, "column": column}
    return {"section": LEAD if not task.subject or conclusion_of(state, task.part) else EVIDENCE}


def year_in(text: str) -> str:
    """Its one year, if it has just one."""
    years = {figure.text for figure in figures(text) if figure.is_year}
    return years.pop() if len(years) == 1 else ""


def note_for(finding: Finding, documents: Mapping[str, Document], *, whole: bool = False) -> str:
    """A title tells the model what "it" means. Given one needlessly, or a file name, a small one retells that."""
    span, source = finding.spans[0], documents[finding.spans[0].source].source
    named = "." in source.title and unquote(source.url).endswith(f"/{source.title}")
    title = re.sub(r" ?\(\S+\)$", "", source.title)[:70] * (not named or source.kind != "library")
    text = " ".join(finding.text.replace('"', "'").split())  # a bare double quote would end the reply's JSON string
    if whole and (part := documents[span.source].part_at(span.start)):
        under = " > ".join(name for name in [*part.above, part.heading][-2:] if name not in source.title)
        return f"[{', '.join(filter(None, [title, (source.published or '')[:4], source.status, under]))}] {text}"
    label = ", ".join(filter(None, [title, source.status]))
    return f"[{label}] {text}" if label and (source.status or leans(text)) else text


def attributed(
    text: str, notes: Sequence[Finding], place: int, like: Claim, documents: Mapping[str, Document]
) -> Claim:
    """A written sentence, citing the notes that it draws on. `place` breaks ties, and decides across languages."""
    foreign = language_of(text) != language_of(notes[0].text)
    shared = [overlap(text, note.text) + (0.4 if foreign else 0.05) * (n == place) for n, note in enumerate(notes)]
    used = [notes[shared.index(max(shared))]]
    while len(used) < JOINED and not foreign:
        missing = set(terms(text)) - set(terms(" ".join(note_for(note, documents, whole=True) for note in used)))
        gains = [len(missing & set(terms(note.text))) for note in notes]
        specific = any(term[0].isdigit() or term in terms(" ".join(names(text))) for term in missing)
        if max(gains) < (1 if specific else 2 if len(missing) > len(set(terms(text))) / 3 else 3):
            break
        used.append(notes[gains.index(max(gains))])
    spans = [span for note in used for span in note.spans]
    for note in (note for note in used if leans(note.text) and overlap(text, note.text) < 1):
        spans += filter(None, [before(note.spans[0], documents[note.spans[0].source])])
    spans += [line for note in used for line in _front_matter(text, spans, documents[note.spans[0].source])]
    changes = {"id": digest(like.section, text), "text": text, "support": "verified", "task": used[0].task}
    bases = {"basis": used[0].id, "bases": [note.id for note in used], "conflict": None, "row": None, "column": None}
    return like.model_copy(update={**changes, **bases, "evidence": evidence_of(in_order(spans))})


def widened(claim: Claim, findings: Sequence[Finding], documents: Mapping[str, Document]) -> Claim:
    """With the further notes of its own sources that hold what its spans lack."""
    cited = {span.source for span in claim.evidence}
    others = [span for each in findings for span in each.spans if span.source in cited]
    spans: list[Span] = list(claim.evidence)
    for _ in range(2):
        missing = set(terms(claim.text)) - set(terms(" ".join(premise(spans, documents))))
        best = max(others, key=lambda span: len(missing & set(terms(span.quote))), default=None)
        spans += [best] if best and missing & set(terms(best.quote)) else []
    return claim.model_copy(update={"evidence": evidence_of(in_order(spans))})


def _front_matter(text: str, spans: Sequence[Span], document: Document) -> list[Span]:
    """The lines of a source's header with its year or status, where a sentence gives what its quotes do not."""
    source, quoted = document.source, " ".join(span.quote for span in spans)
    facts = [(source.published or "")[:4], *(source.status or "").split()[-1:]]
    wanted = [each for each in facts if each and overlap(each, text) > overlap(each, quoted)]
    lines = list(re.finditer(r"^.{4,60}$", document.text[:1500], re.MULTILINE))
    found = (next((line for line in lines if each in line[0]), None) for each in wanted)
    return [Span(source=source.id, quote=line[0], start=line.start(), end=line.end()) for line in found if line]


def arranged(claims: Sequence[Claim], state: State) -> list[Claim]:
    """The lead, the table, then the outline's sections. A section's quotes come after its prose."""
    labels, outline = labels_for(state.language), state.outline
    place = {id_: n for n, id_ in enumerate(outline.chosen if outline else [])}
    headings = [each.heading for each in outline.sections] if outline else []
    order = [LEAD, labels["comparison"], *headings, labels["findings"], labels["timeline"], EVIDENCE]

    def key(claim: Claim) -> tuple[int, bool, int]:
        section = order.index(claim.section) if claim.section in order else len(order)
        if claim.section in headings:
            return section, claim.support == "quoted", 0
        return section, bool(claim.bases), place.get(claim.id, 0)

    return _in_paragraphs(sorted(claims, key=key), headings)


def _in_paragraphs(claims: list[Claim], headings: Sequence[str]) -> list[Claim]:
    """Up to five sentences each, and the quotes of a section in one of their own."""
    numbered = []
    for claim in claims:
        own = [each for each in claims if (each.section, each.support) == (claim.section, claim.support)]
        prose = sum(each.section == claim.section and each.support != "quoted" for each in claims)
        count, first = -(-len(own) // 5), -(-prose // 5) * (claim.support == "quoted")
        number = first + own.index(claim) * count // len(own) if claim.section in headings else 0
        numbered.append(claim.model_copy(update={"paragraph": number}))
    return numbered


def quote_of(finding: Finding, state: State) -> Claim:
    """The source's own words in a finding's place: the span that holds most of it."""
    span = max(finding.spans, key=lambda each: overlap(finding.text, each.quote))
    claim = as_claim(finding, state)
    changes = {"text": span.quote, "support": "quoted", "score": 1, "evidence": evidence_of([span])}
    return claim.model_copy(update={**changes, "section": EVIDENCE if claim.section == LEAD else claim.section})


def with_quotes(state: State) -> list[Claim]:
    """The draft, with the findings that the builder did not write up as they stand."""
    left = [each for each in state.outlined() if state.draft is None or each.id in state.unwritten]
    return arranged([*(state.draft or []), *(as_claim(each, state) for each in left)], state)
