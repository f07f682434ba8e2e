"""Publishing: the draft and the findings go through the gate, and what is left becomes the result."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from delvegraph.checks import GATE, RunView, firing
from delvegraph.render import with_references
from delvegraph.research.roles import Read
from delvegraph.research.writing.drafting import EVIDENCE, as_claim
from delvegraph.research.writing.gaps import gaps_of, label, met
from delvegraph.research.writing.gate import gated, refusals, through_gate
from delvegraph.research.writing.series import charts_of
from delvegraph.settings import Settings
from delvegraph.state import LEAD, Claim, Coverage, Document, Evidence, Result, Source, State, Status, Step, Update
from delvegraph.text import terms, without_marks
from delvegraph.tools import Archive, near_duplicate, outdated_copy
from delvegraph.verify.judging import sound, view
from delvegraph.verify.verifier import Verifier

CONTEXT = 280
"""Characters of the source kept on each side of a quote."""
MOST_NOTES = 20


def publish(
    state: State, *, settings: Settings, read: Read, verifier: Verifier, archive: Archive, model_name: str | None
) -> Update:
    drafted, failure = view(state, settings, read, verifier)
    as_found = state.model_copy(update={"draft": [as_claim(each, state) for each in state.findings]})
    found, late_failure = view(as_found, settings, read, verifier, quotes=False)
    report, findings = through_gate(drafted), gated(found).claims
    state = state.model_copy(update={"stopped": state.stopped or failure or late_failure})
    sources = sources_of([*report.claims, *findings], drafted.documents)

    def finished(claim: Claim) -> Claim:
        count = _independent(claim, sources, lambda part: sound(part, state, settings, read, verifier))
        evidence = [
            with_context(span, drafted.documents[span.source]) for span in claim.evidence if drafted.stored(span)
        ]
        return claim.model_copy(update={"evidence": evidence, "independent_sources": count})

    result = _result(state, drafted, report, list(map(finished, report.claims)), archive, model_name)
    cited = {span.source for claim in result.claims for span in claim.evidence}
    labels = {task.id: label(task, state) for task in state.tasks}
    listed = {
        "notes": [*result.notes, *_file_notes([drafted.documents[id_] for id_ in sources])],
        "sources": [source for source in sources.values() if source.id in cited],
        "other_sources": [source for source in sources.values() if source.id not in cited],
        "findings": [finished(each).model_copy(update={"section": labels.get(each.task, LEAD)}) for each in findings],
        "scorers": verifier.scorers,
        "charts": charts_of(result.claims),
        "coverage": _coverage(state, result.claims, labels),
    }
    result = _no_poorer(result.model_copy(update=listed), archive.result())
    result = with_references(result, settings.csl)
    archive.finish(result)
    return {"result": result}


def _result(
    state: State, drafted: RunView, report: RunView, claims: list[Claim], archive: Archive, model_name: str | None
) -> Result:
    trail = archive.trail()
    # Whatever fires this late has yielded, or found the attempts spent. A stopped run never gave it a turn.
    gaps = gaps_of(state, claims, trail, [] if state.stopped else [*firing(drafted, GATE), *firing(report)])
    status: Status = "stopped" if state.stopped else "no_evidence" if not claims else "partial" if gaps else "complete"
    return Result(
        run_id=state.run_id,
        question=state.asked,
        status=status,
        answer=answer_of(claims),
        claims=claims,
        gaps=gaps,
        trail=trail,
        usage=archive.usage(),
        style=report.settings.style,
        language=state.language,
        model=model_name,
        stopped=state.stopped.message if state.stopped else None,
        stopped_by=state.stopped.kind if state.stopped else None,
        title=(state.outline and state.outline.title) or None,
        notes=[*state.notes, *_run_notes(report.settings, archive), *trail_notes(trail)],
        rejected=[*state.rejected, *refusals(drafted)],
        verdicts=state.verdicts,
    )


def _no_poorer(result: Result, earlier: Result | None) -> Result:
    """A resume that is cut short loses nothing."""
    if earlier and result.stopped and len(earlier.findings) > len(result.findings):
        return earlier.model_copy(
            update={"stopped": result.stopped, "stopped_by": result.stopped_by, "usage": result.usage}
        )
    return result


def answer_of(claims: Sequence[Claim]) -> str | None:
    """The lead. A report that has none is answered by its first written sentences."""
    lead = [claim.text for claim in claims if claim.section == LEAD]
    return without_marks(" ".join(lead or [claim.text for claim in claims if claim.bases][:2])) or None


def _file_notes(documents: Sequence[Document]) -> list[str]:
    changed = [(each.source, how) for each in documents if (how := outdated_copy(each))]
    notes = [f"{source.title} {how} since it was read. It is quoted as it was then." for source, how in changed]
    fetched = [each for each in documents if each.unread and each.source.kind != "library"]  # a library names its own
    return notes + [f"Not read in {each.source.title}: {'; '.join(each.unread)}." for each in fetched]


def sources_of(claims: Sequence[Claim], documents: Mapping[str, Document]) -> dict[str, Source]:
    """In the order of first citation, with later copies of one text marked."""
    cited = [span.source for claim in claims for span in claim.evidence]
    sources = {id_: documents[id_].source for id_ in cited if id_ in documents}
    openings = {id_: set(terms(documents[id_].text[:10_000])) for id_ in sources}  # far cheaper than whole texts
    for first, later in combinations(list(sources), 2):
        alike = 2 * len(openings[first] & openings[later]) > min(len(openings[first]), len(openings[later]))
        if alike and not sources[later].copy_of and near_duplicate(documents[first].text, documents[later].text):
            sources[later] = sources[later].model_copy(update={"copy_of": sources[first].copy_of or first})
    return sources


def _independent(claim: Claim, sources: Mapping[str, Source], passes: Callable[[Claim], bool]) -> int:
    """How many sources each back the whole claim. Copies count once, and so do sources that only back it together."""
    cited = {span.source for span in claim.evidence if span.source in sources}
    if claim.support != "verified" or len(cited) < 2:
        return 1
    alone = {id_: [span for span in claim.evidence if span.source == id_] for id_ in cited}
    backers = [id_ for id_, spans in alone.items() if passes(claim.model_copy(update={"evidence": spans}))]
    return max(1, len({sources[id_].copy_of or id_ for id_ in backers}))


def with_context(span: Evidence, document: Document) -> Evidence:
    before, after = document.text[max(0, span.start - CONTEXT) : span.start], document.text[span.end :][:CONTEXT]
    return span.model_copy(update={"before": before, "after": after})


def _coverage(state: State, claims: Sequence[Claim], labels: Mapping[str, str]) -> list[Coverage]:
    return [
        Coverage(
            task=labels[task.id],
            section=next((claim.section for claim in claims if claim.task == task.id), EVIDENCE),
            answered=met(task, state, claims),
            sources=len(state.entry(task.id).sources),
            kept=len(state.findings_of(task.id)),
            rejected=sum(rejection.task == task.id for rejection in state.rejected),
        )
        for task in state.tasks
        if not (task.is_request and claims and not state.findings_of(task.id))  # its facets hold its notes
    ]


def _run_notes(settings: Settings, archive: Archive) -> list[str]:
    notes = []
    if off := [name for name in settings.disable if name == "verifier" or name in {check.name for check in GATE}]:
        notes.append(f"Switched off for this run: {', '.join(off)}. Its sentences are not fully checked.")
    calls = archive.calls()
    if failed := [call for call in calls if call.value is None]:
        notes.append(f"The model {failed[0].model} gave no usable reply to {len(failed)} of {len(calls)} requests.")
    return notes


def trail_notes(trail: Sequence[Step]) -> list[str]:
    """Trouble with search comes first, so that a long list of skipped pages cannot push it out."""
    words = {"blocked": "was blocked or throttled", "failed": "failed"}
    searches = [step for step in trail if step.kind == "search" and step.outcome in words]
    pages = [step for step in trail if step.kind == "fetch" and step.outcome == "skipped" and step.service != "library"]
    notes = list(
        dict.fromkeys(
            [f"Search by {step.service} {words[step.outcome]}: {step.detail}" for step in searches]
            + [f"Skipped {step.target}: {step.detail}" for step in pages]
        )
    )
    more = [f"{len(notes) - MOST_NOTES} more are in the trail of result.json."] if notes[MOST_NOTES:] else []
    return notes[:MOST_NOTES] + more
