"""What code says about an answer: that its sources differ, or that one of them is no longer in force."""

from collections.abc import Sequence

from delvegraph.render import labels_for
from delvegraph.state import Finding, Span
from delvegraph.text import overlap

from .evidence import Evidence

DENIES = 0.97
"""The verifier's probability from which one sentence counts as denying another."""


def remark(label: str, spans: Sequence[Span], evidence: Evidence, *details: str) -> Finding:
    return evidence.finding(labels_for(evidence.state.language)[label].format(*details), spans, "derived")


def with_standing(answer: list[Finding], evidence: Evidence) -> list[Finding]:
    """An answer from a lapsed source opens by saying so. Otherwise the best such source is named at its end."""
    cited = [span.source for finding in answer for span in finding.spans]
    if evidence.state.task.subject:
        return answer
    if opening := _lapse(cited[0], evidence):
        return [*opening, *answer]
    others = [*cited, *(each.source for each in evidence.state.passages[:2])]
    return [*answer, *[line for id_ in others for line in _lapse(id_, evidence)][:1]]


def may_be_replaced(finding: Finding, evidence: Evidence) -> str:
    """An answer from a lapsed source is refused once, while sources that are in force have not had their turn."""
    state, lapsed = evidence.state, {id_ for id_, each in evidence.documents.items() if each.source.outdated}
    others = any(each.source not in lapsed for each in state.passages[:6])
    refused = finding.spans[0].source in lapsed and others and not (state.rejected or state.task.only)
    return "its source is not in force" if refused and evidence.settings.on("reflection") else ""


def disputed(answer: list[Finding], evidence: Evidence) -> list[Finding]:
    """Both sides, if another source denies the answer. A newer source then comes first, and an older one is ignored."""
    first, state = answer[0], evidence.state
    undecided = bool(state.proposal and state.proposal.verdict == "unclear")
    own = evidence.documents[first.spans[0].source].source
    others = [each for each in state.shown if each.source not in {span.source for span in first.spans}]
    for sentence in evidence.best_sentences(others)[:4]:
        source = evidence.documents[sentence.source].source
        age = (source.published or "", own.published or "")
        newer, undated = all(age) and age[0] > age[1], not all(age) and undecided
        alike = overlap(state.asking, sentence.quote) >= 0.5 and not evidence.beside_the_point([sentence])
        counts = (newer or undated) and alike and not source.outdated
        if counts and evidence.verifier.stance(sentence.quote, first.text.rstrip(".")).contradicted > DENIES:
            rival = evidence.quoted(sentence, asked="")
            opening = remark("differ", [sentence, first.spans[0]], evidence)
            sides = [rival, first] if newer else [first, rival]
            return [opening, *(side.model_copy(update={"conflict": first.id}) for side in sides), *answer[1:]]
    return []


def lapsed_subject(evidence: Evidence) -> list[Finding]:
    """Where the best passages all come from one lapsed source, what was asked about is not in force."""
    best = evidence.state.passages[:5]
    if (
        evidence.state.entry.settled
        or len({each.source for each in best}) > 1
        or evidence.state.task.subject
        or evidence.beside_the_point(best)
    ):
        return []
    opening = _lapse(best[0].source, evidence)
    return opening and [*opening, evidence.quoted(evidence.best_sentences(best[:1])[0])]


def _lapse(id_: str, evidence: Evidence) -> list[Finding]:
    document = evidence.documents[id_]
    line, title = document.source.status or "", document.source.title
    if not line or (start := document.text.find(line)) < 0:
        return []
    span = Span(source=id_, quote=line, start=start, end=start + len(line))
    return [remark("lapsed", [span], evidence, title, ": ".join(line.split("\n")))]
