"""Putting a draft through the gate, and taking out what failed so that the rest still reads."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import groupby, pairwise
from typing import TypeVar

from delvegraph.checks import GATE, RunView, coined, firing, missing_figures, missing_identifiers, printable
from delvegraph.settings import Settings
from delvegraph.state import Claim, Document, Rejection, Span, State, Support
from delvegraph.text import word_count
from delvegraph.verify.gate import Ruling, Unit, rule
from delvegraph.verify.judge import Judge
from delvegraph.verify.verifier import Verifier

from .evidence import evidence_of, passages_at
from .roles import Read

T = TypeVar("T")
R = TypeVar("R")

SUPPORT: dict[str, Support] = {"supported": "verified", "conclusion": "derived", "framing": "framing"}
POINTS_BACK = re.compile(r"(?:It|Its|He|She|His|Her|They|Their|This|These|That|Those|So|Therefore)\b")
_LABEL = 8
"""Words. A heading or a row's name of this length at most can be only a label."""


def view_of(state: State, settings: Settings, read: Read) -> RunView:
    places = [*state.findings, *state.pinned, *(each for own in state.shown.values() for each in own)]
    cited = [span.source for claim in state.draft or [] for span in claim.evidence]
    return RunView(state, settings, read([*(each.source for each in places), *cited]))


def side_by_side(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The model's client holds calls to what its server takes."""
    with ThreadPoolExecutor(8) as pool:
        return [each.result() for each in [pool.submit(copy_context().run, work, item) for item in items]]


def premises(state: State) -> str:
    """What the user has said of their own case."""
    return "\n".join([*(asked[:1000] for asked, _ in state.thread), state.brief.message])


def may_show(text: str, known: str, state: State) -> bool:
    """Whether a model's label or question, which no source can back, may be printed."""
    return (state.capable and not _invents(text, known)) or printable(text, known, state.language)


def _invents(text: str, known: str) -> bool:
    return any(new(text, known) for new in (missing_figures, missing_identifiers, coined))


def ruled(run: RunView, verifier: Verifier, judge: Judge | None) -> State:
    """With a ruling on each claim that had none, and the exact spans for evidence. Raises Stop."""
    state = run.state
    verifier = verifier.alone() if state.capable else verifier

    def section(claims: list[Claim]) -> list[tuple[Claim, tuple[str, str]]]:
        shown = passages_at(state.shown.get(claims[0].section, []), run.documents)
        known = "\n".join([premises(state), *(f"{each.title}\n{each.heading}\n{each.quote}" for each in shown)])
        open_ = [at for at, each in enumerate(claims) if each.support != "quoted" and each.seal not in state.judged]
        labels = [at for at in open_ if not judge and _is_label(claims[at]) and may_show(claims[at].text, known, state)]
        asked = [at for at in open_ if at not in labels]
        units = [unit_of(claims, at, run.documents) for at in asked]
        rulings = dict.fromkeys(labels, Ruling("framing", [], 1))
        rulings |= zip(
            asked, rule(units, shown, run.documents, premises(state), verifier, judge) if units else [], strict=True
        )
        return [
            _under(rulings[at], _headed(claim, known, state))
            if at in rulings
            else (claim, state.judged.get(claim.seal, ("", "")))
            for at, claim in enumerate(claims)
        ]

    sections = [list(own) for _, own in groupby(run.claims, key=lambda claim: claim.section)]
    pairs = [pair for own in (side_by_side(section, sections) if judge else map(section, sections)) for pair in own]
    update = {"draft": [claim for claim, _ in pairs], "judged": {claim.seal: said for claim, said in pairs}}
    return state.model_copy(update={**update, "judge": judge.name if judge else state.judge})


def _is_label(claim: Claim) -> bool:
    if claim.shape == "heading" or names_row(claim):
        return word_count(claim.text) <= _LABEL
    return claim.text.endswith(":") and word_count(claim.text) <= _LABEL and not re.search(r"\d", claim.text)


def names_row(claim: Claim) -> bool:
    return bool(claim.columns) and claim.column == claim.columns[0] and claim.text == claim.row


def _headed(claim: Claim, known: str, state: State) -> Claim:
    """A column's heading is judged with its cells, and must not outlast them. The first may have none."""
    if not claim.columns:
        return claim
    first = claim.columns[0] * may_show(claim.columns[0], known, state)
    columns = [first, *(each for each in claim.columns[1:] if each == claim.column or not _invents(each, known))]
    return claim.model_copy(update={"columns": columns, "column": first if names_row(claim) else claim.column})


def unit_of(claims: Sequence[Claim], at: int, documents: Mapping[str, Document]) -> Unit:
    claim, earlier = claims[at], claims[:at][::-1]
    cited = [
        Span(
            source=span.source, quote=documents[span.source].text[span.start : span.end], start=span.start, end=span.end
        )
        for span in claim.evidence
        if span.source in documents
    ]
    if claim.columns:
        where = claim.column if names_row(claim) else f"{claim.row} — {claim.column}"
        return Unit(claim.text, cited, where or "", kind="cell")
    if claim.shape == "heading":
        return Unit(claim.text, cited, kind="heading")
    above = (each for each in earlier if each.shape in ("prose", "heading") or each.depth < claim.depth)
    lead = next(above, None) if claim.shape in ("step", "item") else None
    leads = lead and (lead.text.endswith((":", "：")) or lead.shape != "prose")
    before = earlier[0].text if earlier and earlier[0].shape != "code" and not (leads and earlier[0] is lead) else ""
    lead_in = lead.text if lead and leads else ""
    return Unit(claim.text, cited, lead_in, before, "code" if claim.shape == "code" else "sentence")


def _under(ruling: Ruling, claim: Claim) -> tuple[Claim, tuple[str, str]]:
    changes = {"support": SUPPORT.get(ruling.verdict, "verified"), "score": ruling.score}
    said = (ruling.check or "nli_unsupported", ruling.reason) if ruling.verdict == "refused" else ("", "")
    return claim.model_copy(update={**changes, "evidence": evidence_of(ruling.spans)}), said


def failures(run: RunView) -> dict[str, Rejection]:
    """By id, each claim that may not be printed, under the first check that it fails."""
    claims = {claim.id: claim for claim in run.claims}
    return {
        each.target: Rejection(text=claim.text, check=verdict.check, reason=each.detail, task=claim.task)
        for verdict in reversed(firing(run, GATE))
        for each in verdict.problems
        if (claim := claims[each.target])
    }


def without(claims: Sequence[Claim], failed: Collection[str]) -> list[Claim]:
    """And without what is left hanging: a sentence that points back at one, a lead-in to nothing, a nameless row."""
    nameless = {(each.section, each.paragraph) for each in claims if each.id in failed and names_row(each)}
    left: list[Claim] = []
    lost: Claim | None = None
    unled = False
    for claim in claims:
        listed = claim.shape in ("step", "item")
        hangs = bool(lost and lost.block == claim.block and POINTS_BACK.match(claim.text))
        hangs = hangs or (unled and listed and not claim.text.endswith((".", "。")))  # it would join another list
        lost = claim if claim.id in failed or hangs or (claim.section, claim.paragraph) in nameless else None
        unled = unled if listed else bool(lost) and (claim.shape == "heading" or claim.text.endswith((":", "：")))
        left += [] if lost else [claim]
    kept: list[Claim] = []
    follower = {id(one): other for one, other in pairwise(claims)}
    for claim in reversed(left):
        after = kept[-1] if kept else None
        if claim.shape == "heading":
            idle = not after or (after.shape == "heading" and after.depth <= claim.depth)
        elif names_row(claim):
            idle = not after or (after.section, after.paragraph) != (claim.section, claim.paragraph)
        else:
            leads_on = after and (after.shape not in ("prose", "heading") or after is follower.get(id(claim)))
            idle = claim.text.endswith((":", "：")) and claim.shape == "prose" and not leads_on
        kept += [] if idle and claim.support == "framing" else [claim]
    return kept[::-1]
