"""Holding a short answer against the passages. A true statement that answers another question is no answer."""

import re
from contextlib import suppress
from dataclasses import replace

from delvegraph.checks import figures
from delvegraph.errors import ScorerUnavailable
from delvegraph.state import PHRASES, Finding, Passage, Proposal
from delvegraph.text import overlap, terms, word_count
from delvegraph.tools import Reading
from delvegraph.verify.attribution import covering

from .analysis import to_show
from .evidence import Evidence
from .links import leads
from .standing import DENIES, lapsed_subject, remark, with_standing

ANSWERS = 0.5
"""The verifier's probability from which a statement counts as answering its question."""
ALONE = 0.9
"""The same, for a source's sentence that is to stand in for a statement that failed."""
AGREES = 1
"""The second reader's margin from which it counts as having an opinion."""
SURE = 8
"""The margin from which it may contradict the model."""
UNAIDED = 4
"""The margin from which it may answer where there is no model."""
RIVALS = 8
_DATELINE = re.compile(r"^.{0,16}\d{4} (?:\.\.\.|…|—)")
"""When a text was published is no rival to the date that it tells of."""


def fact_of(proposal: Proposal, evidence: Evidence) -> list[Finding]:
    """An answer is kept if its statement is supported, and, judged apart from that, answers the question."""
    statement, answer = proposal.statement.strip(), proposal.answer.strip().rstrip(".")
    if (given := figures(answer)) and not any(holds(each.quote, answer) for each in evidence.shown):
        alike = [each.text for each in figures(statement) if each.is_year == given[0].is_year]
        answer = alike[0] if len(alike) == 1 else answer  # a bare figure is miscopied more often than one in a sentence
    holding = [each for each in evidence.shown if holds(each.quote, answer)]
    holding = holding or [each for each in evidence.shown if holds(each.title, answer)]
    reasons = []
    for anchor in evidence.nearest(f"{evidence.state.asking} {statement}", holding)[:2]:
        finding, reason = _at(anchor, statement, answer, evidence)
        if finding:
            return (
                _as_link(finding, evidence)
                if evidence.state.step
                else with_standing(_with_others(finding, evidence), evidence)
            )
        reasons.append(reason)
    evidence.refuse(statement, reasons[0] if reasons else "the answer is in no passage")
    if finding := _pointed_at(evidence):
        return [finding] if evidence.state.step else with_standing([finding], evidence)
    return [] if evidence.state.step else lapsed_subject(evidence)


def fact_unaided(evidence: Evidence) -> list[Finding]:
    """With no model: the sentence that the reader points at in one of the best sources, if both scorers are sure."""
    state = evidence.state
    shown = to_show(state, evidence.documents)
    for source in list(dict.fromkeys(each.source for each in shown))[:2]:
        own = [each for each in shown if each.source == source][:3]
        if finding := _pointed_at(replace(evidence, state=state.model_copy(update={"shown": own})), UNAIDED):
            return with_standing(_with_others(finding, evidence), evidence)
    return []


def _as_link(finding: Finding, evidence: Evidence) -> list[Finding]:
    """A link that denies what an open question supposes ends the chain: the correction is the answer."""
    state = evidence.state
    plain = state.task.wants not in PHRASES and overlap(state.step, state.entry.asked) == 1
    if plain and evidence.verifier.stance(finding.text, state.entry.asked).contradicted > DENIES:
        both = [remark("mistaken", finding.spans, evidence), finding]
        return [each.model_copy(update={"role": "answer"}) for each in both]
    return [finding]


def holds(text: str, answer: str) -> bool:
    return bool(terms(answer)) and overlap(answer, text) >= 0.75


def _at(anchor: Passage, statement: str, answer: str, evidence: Evidence) -> tuple[Finding | None, str]:
    state = evidence.state
    # The answer may become a query or part of a conclusion, so it keeps only the source's words.
    answer = " ".join(word for word in answer.split() if overlap(word, f"{anchor.title} {anchor.quote}") == 1)
    if not terms(answer) or (overlap(answer, state.asking) == 1 and state.wants != "winner"):
        return None, "it gives no answer"
    if state.wants == "date" and (dated := re.search(rf"{re.escape(answer)},? \d{{4}}\b", anchor.quote)):
        answer, statement = dated[0], statement if dated[0] in statement else statement.replace(answer, dated[0])
    if reason := evidence.beside_the_point([anchor]):
        return None, reason
    if (tied := _tied(anchor, statement, evidence)) is False:
        return None, "nothing ties it to what the question describes"
    second = _second_opinion([each for each in state.shown if each.source == anchor.source], evidence)
    if word_count(answer) > 8 and overlap(statement, answer) > 0.9:  # a whole sentence would pass for any question
        if second.margin <= AGREES or not holds(answer, second.answer):
            return None, "it gives no answer"
        answer = second.answer
    agreed = second.margin > AGREES and _same(second.answer, answer)
    if not agreed and second.margin > SURE and overlap(second.answer, state.asking) < 1:
        return None, "a second reader finds another answer there"
    reason = "it answers another question"
    if holds(statement, answer) and _answers(statement, answer, evidence) > ANSWERS / (5 if agreed else 1):
        spans, score, reason = evidence.backing(statement, anchor)
        if spans:
            return evidence.finding(statement, spans, "verified", score=score, answer=answer), ""
    if _answers(f"{anchor.title}. {anchor.quote}", answer, evidence) > (ANSWERS if agreed or tied else ALONE):
        return evidence.quoted(anchor, answer=answer), ""
    return None, reason


def _tied(anchor: Passage, statement: str, evidence: Evidence) -> bool | None:
    """Whether a statement's sentences name what the last link led to. None where there is no link."""
    state = evidence.state
    if not (led_to := [name for link in state.via[-1:] for name in leads(link, state.asking)]):
        return None
    others = [each for each in evidence.shown if each.quote not in (link.text for link in state.via)]
    if any(holds(each.quote, state.via[-1].answer) for each in others):
        led_to = led_to[:1]  # where the name itself is spoken of, its neighbours no longer count
    own = covering(statement, anchor, [each for each in others if each.source == anchor.source], evidence.documents)
    return any(overlap(name, " ".join([anchor.title, *(each.quote for each in own)])) >= 0.5 for name in led_to)


def _answers(text: str, answer: str, evidence: Evidence) -> float:
    """Beyond a link that the question only describes, the link and the text must answer it together."""
    return evidence.verifier.answers(f"{_chain(evidence)}{text}", evidence.state.asking, answer)


def _chain(evidence: Evidence) -> str:
    return "".join(f"{evidence.documents[each.source].source.title}. {each.quote} " for each in evidence.links)


def _pointed_at(evidence: Evidence, least: float = SURE) -> Finding | None:
    """Where the model fails and both scorers are sure, the source's own sentence is the answer."""
    best = [each for each in evidence.state.shown if each.source == evidence.state.shown[0].source]
    reading = _second_opinion(best, evidence)
    holding = [each for each in evidence.sentences(best) if reading.answer in each.quote]
    if reading.margin <= least or not holding or overlap(reading.answer, evidence.state.asking) == 1:
        return None
    anchor = evidence.nearest(evidence.state.asking, holding)[0]
    sure = _answers(f"{anchor.title}. {anchor.quote}", reading.answer, evidence) > ALONE
    return evidence.quoted(anchor, answer=reading.answer) if sure and not evidence.beside_the_point([anchor]) else None


def _second_opinion(passages: list[Passage], evidence: Evidence) -> Reading:
    text = f"{passages[0].title}: {' '.join(each.quote for each in sorted(passages, key=lambda each: each.start))}"
    english = evidence.documents[passages[0].source].source.language == evidence.state.language == "en"
    with suppress(ScorerUnavailable):  # without it the stricter rule applies, and the run goes on
        if english and evidence.settings.on("second_reader"):
            return evidence.reader.read(evidence.state.asking, _chain(evidence) + text)
    return Reading("", 0)


def _with_others(finding: Finding, evidence: Evidence) -> list[Finding]:
    """Other sources may say the same, or give another answer, which is quoted. The newest then comes first."""
    if evidence.links or not finding.answer:
        return [finding]
    passages, cited = evidence.state.passages, {span.source for span in finding.spans}
    near = [each for each in passages if each.rank > 0.65 * passages[0].rank and each.source not in cited]
    firsts = {each.source: each for each in reversed(near) if not evidence.beside_the_point([each])}
    rivals: list[Finding] = []
    for passage in list(reversed(firsts.values()))[:RIVALS]:
        sentences = evidence.nearest(evidence.state.asking, evidence.sentences([passage]))
        if agreeing := [each for each in sentences if holds(each.quote, finding.answer)]:
            finding = _also_backed(finding, agreeing[0], evidence)
        elif (rival := _rival(finding, passage, sentences, evidence)) and not any(
            _same(rival.answer, each.answer) for each in rivals
        ):
            rivals.append(rival)
    if not rivals:
        return [finding]
    sides = [finding, *rivals]
    sides.sort(key=lambda side: evidence.documents[side.spans[0].source].source.published or "", reverse=True)
    opening = remark("differ", [side.spans[0] for side in sides], evidence)
    return [opening, *(side.model_copy(update={"conflict": finding.id}) for side in sides)]


def _also_backed(finding: Finding, sentence: Passage, evidence: Evidence) -> Finding:
    if finding.support != "verified" or len(finding.spans) >= 3:
        return finding
    spans = evidence.backing(finding.text, sentence)[0]
    backed = spans and evidence.supports(finding.text, finding.spans + spans)
    return finding.model_copy(update={"spans": finding.spans + spans}) if backed else finding


def _rival(finding: Finding, passage: Passage, sentences: list[Passage], evidence: Evidence) -> Finding | None:
    """What a passage has in the answer's place: what the second reader points at, or a like figure."""
    if evidence.documents[passage.source].source.outdated or not sentences:
        return None
    reading = _second_opinion([passage], evidence)
    offers = [reading.answer] * (reading.margin > AGREES and word_count(reading.answer) < 12)
    if _same(finding.answer, evidence.documents[finding.spans[0].source].source.title):
        offers = [passage.title]  # one page is the answer, so another may be too
    elif given := figures(finding.answer):
        kind = (given[-1].is_year, given[-1].unit)
        alike = [each.text for each in figures(sentences[0].quote) if (each.is_year, each.unit) == kind]
        offers = [*(each for each in offers if figures(each)), *alike[:2]]
    for offer in dict.fromkeys(each for each in offers if terms(each) and overlap(each, evidence.state.asking) < 1):
        holding = [each for each in sentences if holds(_DATELINE.sub("", each.quote), offer)]
        new = holding and not _same(offer, finding.answer) and _answers(finding.text, offer, evidence) < ANSWERS
        if new and _answers(f"{passage.title}. {passage.quote}", offer, evidence) > ALONE:
            return evidence.quoted(holding[0], answer=offer)
    return None


def _same(one: str, other: str) -> bool:
    return holds(one, other) or holds(other, one)
