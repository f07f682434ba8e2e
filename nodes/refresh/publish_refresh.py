"""The end of a refresh: a result like any other, which opens with what changed."""

from delvegraph.render import with_references
from delvegraph.research.refreshing.earlier import earlier_of
from delvegraph.research.report import answer_of
from delvegraph.research.roles import Read, Spent
from delvegraph.settings import Settings
from delvegraph.state import Claim, Refresh, Result, Update
from delvegraph.tools import Archive, keep_cited_pages

from ..publish import finished, sources_of, trail_notes


def publish_refresh(state: Refresh, *, settings: Settings, archive: Archive, read: Read, usage: Spent) -> Update:
    """One that was stopped has compared nothing, and so is the earlier report, marked as stopped."""
    earlier, old = earlier_of(archive)
    draft = Result.model_validate(state.result) if state.result else old.model_copy(update={"changes": None})
    ids = [span.source for claim in [*draft.claims, *draft.findings] for span in claim.evidence]
    documents = read(ids) if state.result else {each.source.id: each for each in earlier.documents()}

    sources = sources_of([*draft.claims, *draft.findings], documents)

    def exact(claims: list[Claim]) -> list[Claim]:
        return [
            finished(claim, sources, documents)
            for claim in claims
            if all(documents[span.source].text[span.start : span.end] == span.quote for span in claim.evidence)
        ]

    claims, findings, trail = exact(draft.claims), exact(draft.findings), archive.trail()
    findings += [each for each in claims if old.findings and each.id not in {c.id for c in [*old.claims, *findings]}]
    cited = {span.source for claim in claims for span in claim.evidence}
    unchanged, open_ = {claim.id for claim in claims}, {gap.task for gap in draft.gaps}
    moved = open_ ^ {gap.task for gap in old.gaps}
    status = "stopped" if state.stopped else "no_evidence" if not claims else "partial" if draft.gaps else "complete"
    changes = {
        "run_id": state.run_id,
        "status": status,
        "answer": answer_of(draft.model_copy(update={"claims": claims}).body),
        "claims": claims,
        "findings": findings,
        "sources": [each for each in sources.values() if each.id in cited],
        "other_sources": [each for each in sources.values() if each.id not in cited],
        "charts": [chart for chart in old.charts if all(point.claim in unchanged for point in chart.points)],
        "coverage": [
            each.model_copy(update={"answered": each.task not in open_}) if each.task in moved else each
            for each in old.coverage
        ],
        "notes": [f"This brings run {old.run_id} up to date.", *state.notes, *trail_notes(trail)],
        "routine": state.routine,
        "trail": trail,
        "usage": usage(),
        "rejected": [],
        "verdicts": [],
        "references": [],
        "stopped": state.stopped and state.stopped.message,
        "stopped_by": state.stopped and state.stopped.kind,
    }
    keep_cited_pages(archive, claims)
    archive.finish(result := with_references(draft.model_copy(update=changes), settings.csl))
    return {"result": result}
