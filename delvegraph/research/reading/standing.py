"""What code says about an answer: that its sources differ, or that one of them is no longer in force."""

from collections.abc import Sequence

from delvegraph.render import labels_for
from delvegraph.state import Finding, Span

from .evidence import Evidence


def remark(label: str, spans: Sequence[Span], evidence: Evidence, *details: str) -> Finding:
    return evidence.finding(labels_for(evidence.state.language)[label].format(*details), spans, "derived")


def with_standing(answer: list[Finding], evidence: Evidence) -> list[Finding]:
    """An answer from a lapsed source opens by saying so. Otherwise the best such source is named at its end."""
    cited = [span.source for finding in answer for span in finding.spans]
    if evidence.state.task.subject:
        return answer
    if opening := _lapse(cited[0], evidence):
        return [*opening, *answer]
    others = [*cited, *(each.source for each in evidence.state.shown[:3])]
    return [*answer, *[line for id_ in others for line in _lapse(id_, evidence)][:1]]


def lapsed_subject(evidence: Evidence) -> list[Finding]:
    """Where the best passages all come from one lapsed source, what was asked about is not in force."""
    best = evidence.state.passages[:5]
    if (
        evidence.state.links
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
