"""One call of a small model, and what of its reply passes the gate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from delvegraph.checks import RunView
from delvegraph.state import Claim, Passage, Place, Rejection
from delvegraph.text import overlap, sentences, terms
from delvegraph.tools import Model
from delvegraph.verify.verifier import Verifier

from ..evidence import cited_among
from ..gating import failures, ruled, without
from ..plan import conversation
from ..writing import TELLS, brief_of, write
from .point import linked

_OF_THE_PROMPT = re.compile(rf"\bth(?:e|is) (?:passages?|message)\b|^Message:|^(?:\w+, )?{TELLS} ", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:not|no|none)\b|n't\b", re.IGNORECASE)
_TAIL = re.compile(
    r"(?<=.{40}), (?:which|who|as shown|as it|thereby|while|(?!including|according|during)(?:\w+ly )?[a-z]{3,}ing) "
    r"(?!.*, (?:is|are|was|were|has|have|can|may|\w+s (?:the|an?|that)) )(?=.*\.$)"
)
"""A flourish of its own at the end of a true sentence, which is then judged without it. No main verb comes after it."""
CLOSE = 0.75
"""The score that a sentence needs from the English judges."""
ONE_SENTENCE = 0.8
"""In an overview, the share of a sentence's own terms that one sentence of its source must hold."""


@dataclass(frozen=True)
class Attempt:
    shown: list[Passage]
    kept: list[Claim] = field(default_factory=list)
    refused: list[Rejection] = field(default_factory=list)
    lost_opening: str = ""
    declined: bool = False
    lacking: str = ""
    """For the reader, what the text is short of."""


def attempt(run: RunView, model: Model, verifier: Verifier, shown: list[Passage], question: str, job: str) -> Attempt:
    """With a `question`, on that part of the message alone. Raises Stop or BadReply."""
    state = run.state
    if state.brief.broad:  # the form and the length are those of the whole text
        state = state.model_copy(update={"brief": state.brief.model_copy(update={"form": "", "words": 0})})
    if not shown:
        return Attempt([], declined=True)
    told = {"brief": brief_of(state, run.settings, question), "job": job, "context": conversation(state, 1000)}
    claims = write(model, shown, run.documents, "", state.brief.words, small=True, **told).claims
    own_word = any(_OF_THE_PROMPT.search(each.quote) for each in shown)
    aside = [each for each in claims if _OF_THE_PROMPT.search(each.text) and not own_word]
    lacks = [each for each in aside if _DENIAL.search(each.text) and "passage" in each.text]
    brief = state.brief.model_copy(update={"request": question} if question else {})
    declined = not claims or claims[0] in lacks or any(overlap(brief.request, each.text) > 0.6 for each in lacks)
    labels = [f"({name}" for each in shown if (name := run.documents[each.source].source.name)]
    aside += [each for each in claims if any(label in each.text for label in labels)]  # a copied passage, with its head
    # Having declined, it goes on to guess. Only a denial is heard then, since the question may be mistaken.
    draft = [each for each in claims if each not in aside and (not declined or _DENIAL.search(each.text))]
    alone = {"brief": brief, "rejected": [], "judged": {}}
    run = replace(run, state=state.model_copy(update=alone))
    judged, failed = _gated(run, draft, shown, verifier)
    while heads := {id_: head for id_, each in failed.items() if (head := _head(each.text))}:
        cut = [each.model_copy(update={"text": heads[each.id]}) for each in draft if each.id in heads]
        again, still = _gated(run, cut, shown, verifier)
        judged = [next((one for one in again if one.id == each.id), each) for each in judged]
        failed = {id_: each for id_, each in failed.items() if id_ not in heads} | still
    kept = without(judged, failed)
    opening = next((each for each in judged if each.support != "framing"), None)
    lost = opening.text if opening and opening not in kept else ""
    return Attempt(shown, kept * any(each.support != "framing" for each in kept), [*failed.values()], lost, declined)


def _head(sentence: str) -> str:
    """Without its last trailing clause, if it has one."""
    heads = (f"{sentence[: tail.start()]}." for tail in reversed(list(_TAIL.finditer(sentence))))
    return next((head for head in heads if head.count("(") == head.count(")")), "")


def _gated(
    run: RunView, draft: Sequence[Claim], shown: Sequence[Passage], verifier: Verifier
) -> tuple[list[Claim], dict[str, Rejection]]:
    """The local judges pass too many of this writer's own mixtures, so it is held to more than others."""
    claims, failed = _ruled(run, draft, shown, verifier)
    if run.settings.strictness == "lenient":
        return claims, failed
    for at, claim in enumerate(claims):
        if claim.id not in failed and (alone := _main_source(claim, shown)):
            uncited = claim.model_copy(update={"evidence": []})
            (claims[at],), refused = _ruled(run, [uncited], alone, verifier)
            failed |= refused
        strays = 0 < claims[at].score < CLOSE or (run.state.brief.broad and _is_fused(claims[at], run))
        if claim.id not in failed and strays and run.state.language == "en":
            reason = "it strays too far from the source's words"
            failed[claim.id] = Rejection(text=claim.text, check="nli_unsupported", reason=reason)
    return claims, failed


def _is_fused(claim: Claim, run: RunView) -> bool:
    """Where it sums up several sentences, it gives one's facts to another's subject, and the judges do not notice."""
    own = set(terms(claim.text)) - set(terms(run.state.brief.request))
    sources = [(run.documents[span.source].source, span.quote) for span in claim.evidence]
    said = [
        f"{source.title} {each}" for source, quote in sources if source.language == "en" for each in sentences(quote)
    ]
    return bool(said) and all(len(own & set(terms(each))) < ONE_SENTENCE * len(own) for each in said)


def _ruled(
    run: RunView, draft: Sequence[Claim], shown: Sequence[Passage], verifier: Verifier
) -> tuple[list[Claim], dict[str, Rejection]]:
    state = run.state.model_copy(update={"draft": list(draft), "shown": {"": [*map(Place.of, shown)]}})
    run = replace(run, state=ruled(replace(run, state=state), verifier, None))
    return run.claims, failures(run)


def _main_source(claim: Claim, shown: Sequence[Passage]) -> list[Passage]:
    """Where a sentence joins sources of which none names another, the passages of the one that must back it alone."""
    cited = cited_among(shown, [claim])
    pairs = [(one, other) for one, other in combinations(cited, 2) if one.source != other.source]
    if not pairs or any(linked(one, [other], other.quote) for one, other in pairs):
        return []
    main = max(cited, key=lambda each: overlap(claim.text, each.quote)).source
    return [each for each in shown if each.source == main]
