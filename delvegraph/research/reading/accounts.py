"""Holding an answer of several sentences against the passages: reasons, steps, a list, or a yes or no."""

from delvegraph.checks import figures, is_negative
from delvegraph.state import PHRASES, Finding, Proposal
from delvegraph.text import overlap, terms, word_count
from delvegraph.verify.attribution import leans, statements_of

from .evidence import Evidence
from .standing import disputed, lapsed_subject, may_be_replaced, remark, with_standing

DRAWN_ON = 0.6
"""The share of terms from which a sentence that fails is taken to retell a source's, which then stands in."""
PLAIN = 0.85
"""The verifier's probability from which its reading of a sentence counts as plain."""
CLOSE = 0.75
"""The score that a sentence in the model's own words needs. Under it, the source's words say the same more safely."""
WORDS = 110
"""Up to this length, the best sentences of the same sources are added as the grounds of an answer."""


def account_of(proposal: Proposal, evidence: Evidence) -> list[Finding]:
    """Each sentence is verified or gives way to its source's words. Unless the first or most do, there is no answer."""
    state = evidence.state
    written = [each for each in statements_of(proposal.statement) if len(terms(each)) > 1][:6]
    if written and _of_the_prompt(written[0], evidence) and is_negative(written[0]):
        return lapsed_subject(evidence)  # a long way to say "unknown"
    each_kept = [_kept(text, evidence) for text in written]
    kept = [finding for own in each_kept for finding in own]
    standing = sum(map(bool, each_kept))
    if state.task.wants in PHRASES:  # only a sentence on the very point can stand in for the phrase
        kept = kept[:1] if kept and kept[0].text == written[0] and _on_the_point(kept[0], evidence) else []
    elif kept and 2 * standing < len(written) + (not each_kept[0] and not proposal.verdict):
        kept = []
    if not kept:
        return lapsed_subject(evidence)
    spans = [span for finding in kept for span in finding.spans]
    if reason := evidence.beside_the_point(spans) or _astray(kept, evidence) or may_be_replaced(kept[0], evidence):
        evidence.refuse(kept[0].text, reason)
        return []
    told = {span.quote for finding in kept if finding.support == "verified" for span in finding.spans}
    kept = list({each.text: each for each in kept if each.support == "verified" or each.text not in told}.values())
    kept = [finding.model_copy(update={"asked": ""}) for finding in kept]  # the subject was judged for all together
    if evidence.state.task.column:
        return kept[:2]
    if dispute := disputed(kept, evidence):
        return dispute
    grounds = _grounds(kept, evidence)
    told_from_the_start = overlap(kept[0].text, written[0]) > 0.3  # or else it would open with "However"
    body = [*kept, *grounds] if told_from_the_start else [*grounds, *kept]
    return with_standing([*_opening(proposal, body[0], evidence), *body], evidence)


def _kept(text: str, evidence: Evidence) -> list[Finding]:
    """The sentence; or the quotes that loosely back it, ranked by its score; or the one that it retells."""
    if not (nearest := evidence.nearest(text, evidence.shown)):
        return []
    reason = "it speaks of the passages, not of their subject"
    if not _of_the_prompt(text, evidence):
        spans, score, reason = evidence.backing(text, nearest[0])
        held = evidence.state.language == "en" and evidence.settings.strictness != "lenient"
        if spans and not (held and 0 < score < CLOSE):  # the bar was set on the English verifier's scores
            return [evidence.finding(text, spans, "verified", score=score)]
        reason = reason or "it strays too far from the source's words"
        places = {(span.source, span.start) for span in spans if span.source == nearest[0].source}
        if places and not is_negative(text):
            evidence.refuse(text, reason)
            own = sorted(
                (each for each in evidence.shown if (each.source, each.start) in places), key=lambda each: each.start
            )
            return [evidence.quoted(each, rank=score) for each in own]
    evidence.refuse(text, reason)
    news = set(terms(text)) - set(terms(evidence.state.asking))
    retold = max(evidence.shown, key=lambda each: len(news & set(terms(each.quote))))
    shared = len(news & set(terms(retold.quote)))
    drawn = shared >= 3 and (shared >= DRAWN_ON * len(news) or overlap(retold.quote, text) >= DRAWN_ON)
    return [evidence.quoted(retold)] * drawn


def _astray(kept: list[Finding], evidence: Evidence) -> str:
    """Where every sentence failed, the quotes that they retold may be about anything."""
    told = " ".join(f"{evidence.documents[each.spans[0].source].source.title} {each.text}" for each in kept)
    own = any(each.support == "verified" or each.rank for each in kept) or evidence.state.task.only
    return "" if own or overlap(evidence.state.asking, told) >= 0.4 else "it answers another question"


def _of_the_prompt(text: str, evidence: Evidence) -> bool:
    """Whether it uses the prompt's word for the sources, which means nothing to a reader."""
    known = " ".join([evidence.state.asking, *(each.quote for each in evidence.shown)])
    return overlap("passage", text) > overlap("passage", known)


def _on_the_point(finding: Finding, evidence: Evidence) -> bool:
    """It denies what the question supposes, or holds an answer to it."""
    question = evidence.state.asking
    news = " ".join(word for word in finding.text.split() if overlap(word, question) < 1)
    title = evidence.documents[finding.spans[0].source].source.title
    text = f"{title}. {finding.text}" if is_negative(finding.text) else finding.text  # a denial seldom names all
    denies = evidence.verifier.stance(text, question).contradicted > PLAIN
    restates = overlap(question, finding.text) == 1 and bool(figures(news))
    answers = restates or evidence.verifier.answers(finding.text, question, news) > PLAIN
    return overlap(question, text) >= 0.6 and (denies or answers)


def _opening(proposal: Proposal, first: Finding, evidence: Evidence) -> list[Finding]:
    """The model's yes or no, unless the verifier plainly reads the opposite; or that the question is mistaken."""
    question = evidence.state.asking
    stance = evidence.verifier.stance(first.text, question)
    if evidence.state.wants != "yes_no":
        mistaken = first.support == "verified" and stance.contradicted > 0.98 and overlap(question, first.text) >= 0.5
        return [remark("mistaken", first.spans, evidence)] * mistaken
    against = {"yes": stance.contradicted, "no": stance.entailed}.get(proposal.verdict, 1)
    return [remark(proposal.verdict, first.spans, evidence)] if against < PLAIN else []


def _grounds(kept: list[Finding], evidence: Evidence) -> list[Finding]:
    said = " ".join(finding.text for finding in kept)
    sources = {span.source for span in kept[0].spans}
    best = evidence.best_sentences([each for each in evidence.state.shown if each.source in sources])
    grounds: list[Finding] = []
    near = [each for each in best[:4] if each.rank > 0.8 * best[0].rank]
    for sentence in (each for each in near if overlap(evidence.state.asking, each.quote) >= 0.3):
        if leans(sentence.quote, within=2):
            continue
        quote = evidence.quoted(sentence, asked="")
        fits = word_count(said) + word_count(quote.text) / 2 < WORDS and len(grounds) < 2
        if fits and overlap(quote.text, said) < 0.7:
            grounds.append(quote)
            said += f" {quote.text}"
    return grounds
