"""Publishing: the last gate, and what is left becomes the result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from delvegraph.checks import GATE, TRIMS, RunView, firing, met, missing_figures
from delvegraph.errors import Stop
from delvegraph.render import with_query, with_references
from delvegraph.research.collection import refilled
from delvegraph.research.evidence import closest
from delvegraph.research.gaps import UNVERIFIED, gaps_of, known_to, label
from delvegraph.research.gating import failures, ruled, view_of, without
from delvegraph.research.report import answer_of, charts_of, laid_out
from delvegraph.research.roles import Read, Spent
from delvegraph.settings import Settings
from delvegraph.state import (
    EVIDENCE,
    Claim,
    Coverage,
    Document,
    Evidence,
    Gap,
    Result,
    Source,
    State,
    Step,
    Stopped,
    Update,
)
from delvegraph.text import headline, overlap, terms
from delvegraph.tools import Archive, keep_cited_pages, near_duplicate, outdated_copy, sentences_of
from delvegraph.verify.verifier import Verifier

CONTEXT = 280
"""Characters of the source kept on each side of a quote."""
MOST_NOTES = 20


def publish(
    state: State,
    *,
    settings: Settings,
    read: Read,
    verifier: Verifier,
    archive: Archive,
    usage: Spent,
    model_name: str | None,
) -> Update:
    run = _gated(view_of(state, settings, read), verifier)
    state, documents, trail, known = run.state, run.documents, archive.trail(), known_to(run)
    labels = {task.id: label(task, state, known) for task in state.tasks}
    draft = [claim.model_copy(update={"task": claim.task or _task_of(claim, state)}) for claim in run.claims]
    title, body = laid_out(draft, broad=state.brief.broad or state.brief.revises)
    revised = _revised(state, archive)
    passages = [each for each in closest(state, documents, 3, EVIDENCE) if run.written and state.capable]
    sources = sources_of([*body, *passages], documents)
    claims = [finished(each, sources, documents) for each in body if each.support != "framing"]
    findings = [*claims, *(finished(each, sources, documents) for each in passages)]
    cited = {span.source for claim in claims for span in claim.evidence}
    # Whatever fires this late has yielded, or found the attempts spent. A stopped run never gave it a turn.
    gaps = [*gaps_of(run, trail, [] if state.stopped else firing(run), state.dropped), *_inherited(revised)]
    notes = [*state.notes, *_run_notes(settings, archive), *trail_notes(trail)]
    result = Result(
        run_id=state.run_id,
        question=state.asked,
        title=title or (revised.title or headline(revised.question) if revised else None),
        status="stopped" if state.stopped else "no_evidence" if not claims else "partial" if gaps else "complete",
        answer=answer_of(body),
        claims=claims,
        framing=[each for each in body if each.support == "framing"],
        sources=[source for source in sources.values() if source.id in cited],
        other_sources=[source for source in sources.values() if source.id not in cited],
        gaps=gaps,
        trail=trail,
        usage=usage(),
        style=settings.style,
        language=state.language,
        model=model_name,
        scorers=verifier.scorers,
        judge=state.judge if run.written else None,
        stopped=state.stopped.message if state.stopped else None,
        stopped_by=state.stopped.kind if state.stopped else None,
        notes=[*notes, *_file_notes([documents[id_] for id_ in cited])],
        routine=state.routine,
        findings=[each.model_copy(update={"section": labels.get(each.task, "")}) for each in findings],
        charts=charts_of(claims),
        coverage=_coverage(run, claims, labels),
        rejected=state.rejected,
        verdicts=state.verdicts,
        revision=revised is not None,
    )
    result = with_references(_no_poorer(result, archive.result()), settings.csl)
    keep_cited_pages(archive, result.claims)
    archive.finish(result)
    return {"result": result}


def _gated(run: RunView, verifier: Verifier) -> RunView:
    """Only what passes. Where that is nothing, the closest passages are quoted, apart from any answer."""
    state, stopped = run.state, run.state.stopped
    try:
        state = ruled(run, verifier, None)
    except Stop as stop:
        stopped = stopped or Stopped.by(stop)
    failed = failures(run := replace(run, state=state))
    spare = [each.target for verdict in firing(run, TRIMS) for each in verdict.problems]
    claims = without(run.claims, {*failed, *spare})
    if table := next((task for task in state.tasks if task.columns), None):
        state = state.model_copy(update=refilled(table, run.with_draft(claims)))
        claims = state.draft or []
    elif not any(each.support != "framing" for each in claims):
        claims = closest(state, run.documents, 3 if stopped or state.lacking else 2, EVIDENCE)
        claims = without(claims, failures(run.with_draft(claims)))
    quotes = [each for each in claims if each.support == "quoted" and not state.capable]
    try:
        claims = without(claims, _giving_orders(quotes, run.documents, verifier))
    except Stop as stop:
        stopped = stopped or Stopped.by(stop)
    changes = {"draft": claims, "rejected": [*state.rejected, *failed.values()], "dropped": state.dropped + len(failed)}
    return replace(run, state=state.model_copy(update={**changes, "stopped": stopped}))


def _giving_orders(quotes: Sequence[Claim], documents: Mapping[str, Document], verifier: Verifier) -> list[str]:
    spans = [span for claim in quotes for span in claim.evidence]
    said = [each for span in spans for each in sentences_of(span, documents[span.source]) if each.kind == "prose"]
    orders = verifier.orders((documents[each.source].text, each.start, each.end) for each in said) if said else set()
    return [claim.id for claim in quotes if any(order in claim.text for order in orders)]


def _task_of(claim: Claim, state: State) -> str:
    def nearness(task: str) -> float:
        places = [at for at, each in enumerate(state.findings_of(task)) if any(map(each.meets, claim.evidence))]
        return 1 / (2 + places[0]) if places else 0

    return max(state.tasks, key=lambda task: nearness(task.id) + overlap(task.question, claim.text)).id


def _revised(state: State, archive: Archive) -> Result | None:
    record = archive.record()
    return Archive(archive.store, record.follows).result() if record and state.brief.revises else None


def _inherited(earlier: Result | None) -> list[Gap]:
    """What a report lacked, its revision lacks too."""
    return [each for each in earlier.gaps if each.task != UNVERIFIED] if earlier else []


def _no_poorer(result: Result, earlier: Result | None) -> Result:
    """A resume that is cut short loses nothing."""

    def worth(each: Result) -> tuple[int, int]:
        return sum(claim.support != "quoted" for claim in each.claims), len(each.claims)

    if earlier and result.stopped and worth(earlier) > worth(result):
        return earlier.model_copy(
            update={"stopped": result.stopped, "stopped_by": result.stopped_by, "usage": result.usage}
        )
    return result


def _file_notes(documents: Sequence[Document]) -> list[str]:
    changed = [(each.source, how) for each in documents if (how := outdated_copy(each))]
    notes = [f"{source.title} {how} since it was read. It is quoted as it was then." for source, how in changed]
    fetched = [each for each in documents if each.unread and each.source.kind != "library"]  # a library names its own
    return notes + [f"Not read in {each.source.title}: {'; '.join(each.unread)}." for each in fetched]


def sources_of(claims: Sequence[Claim], documents: Mapping[str, Document]) -> dict[str, Source]:
    """In the order of first citation, with later copies of one text marked."""
    cited = [span.source for claim in claims for span in claim.evidence]
    sources = {id_: with_query(documents[id_]) for id_ in cited if id_ in documents}
    openings = {id_: set(terms(documents[id_].text[:10_000])) for id_ in sources}  # far cheaper than whole texts
    for first, later in combinations([id_ for id_, each in sources.items() if each == documents[id_].source][:200], 2):
        alike = 2 * len(openings[first] & openings[later]) > min(len(openings[first]), len(openings[later]))
        if alike and not sources[later].copy_of and near_duplicate(documents[first].text, documents[later].text):
            sources[later] = sources[later].model_copy(update={"copy_of": sources[first].copy_of or first})
    return sources


def finished(claim: Claim, sources: Mapping[str, Source], documents: Mapping[str, Document]) -> Claim:
    """With its evidence in context, and how many sources each have its words. Copies count once."""
    quotes = {
        span.source: " ".join(s.quote for s in claim.evidence if s.source == span.source) for span in claim.evidence
    }
    whole = [
        id_
        for id_, text in quotes.items()
        if overlap(claim.text, text) >= 0.8 and not missing_figures(claim.text, text)
    ]
    count = max(1, len({sources[id_].copy_of or id_ for id_ in whole if id_ in sources}))
    evidence = [_in_context(span, documents[span.source]) for span in claim.evidence if span.source in documents]
    return claim.model_copy(update={"evidence": evidence, "independent_sources": count})


def _in_context(span: Evidence, document: Document) -> Evidence:
    before, after = document.text[max(0, span.start - CONTEXT) : span.start], document.text[span.end :][:CONTEXT]
    heading = "".join(document.headings_at(span.start)[-1:]).replace("`", "")
    return span.model_copy(update={"before": before, "after": after, "heading": heading})


def _coverage(run: RunView, claims: Sequence[Claim], labels: Mapping[str, str]) -> list[Coverage]:
    state = run.state
    homes = {
        each.text: max(state.tasks, key=lambda task: overlap(task.question, each.text)).id for each in state.rejected
    }
    return [
        Coverage(
            task=labels[task.id],
            section=next((claim.section for claim in claims if claim.task == task.id), EVIDENCE),
            answered=met(task, run),
            sources=len(state.entry(task.id).sources),
            kept=sum(claim.task == task.id for claim in claims),
            rejected=list(homes.values()).count(task.id),
        )
        for task in state.tasks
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
