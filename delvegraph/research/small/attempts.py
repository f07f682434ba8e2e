"""One call of a small model, and what of its reply passes the gate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from delvegraph.checks import RunView
from delvegraph.state import Claim, Passage, Place, Rejection
from delvegraph.text import overlap
from delvegraph.tools import Model
from delvegraph.verify.verifier import Verifier

from ..gating import failures, ruled, without
from ..plan import conversation
from ..writing import brief_of, write

_OF_THE_PROMPT = re.compile(r"\bthe (?:passages?|message)\b|^Message:", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:not|no|none)\b|n't\b", re.IGNORECASE)
_TAIL = re.compile(r"(?<=.{40}), (?:which|who|as shown|as it|[a-z]{3,}ing (?:that|the|it|a|an|for|to)) .*\.$")
"""It ends a true sentence with a flourish of its own. The sentence is then judged without it."""


@dataclass(frozen=True)
class Attempt:
    shown: list[Passage]
    kept: list[Claim] = field(default_factory=list)
    refused: list[Rejection] = field(default_factory=list)
    lost_opening: str = ""
    declined: bool = False


def attempt(run: RunView, model: Model, verifier: Verifier, shown: list[Passage], question: str, job: str) -> Attempt:
    """With a `question`, on that part of the message alone. Raises Stop or BadReply."""
    state = run.state
    if not shown:
        return Attempt([], declined=True)
    told = {"brief": brief_of(state, run.settings, question), "job": job, "context": conversation(state, 1000)}
    claims = write(model, shown, run.documents, "", state.brief.words, small=True, **told).claims
    own_word = any(_OF_THE_PROMPT.search(each.quote) for each in shown)
    aside = [each for each in claims if _OF_THE_PROMPT.search(each.text) and not own_word]
    lacks = [each for each in aside if _DENIAL.search(each.text) and "passage" in each.text]
    brief = state.brief.model_copy(update={"request": question} if question else {})
    declined = not claims or claims[0] in lacks or any(overlap(brief.request, each.text) > 0.6 for each in lacks)
    # Having declined, it goes on to guess. Only a denial is heard then, since the question may be mistaken.
    draft = [each for each in claims if each not in aside and (not declined or _DENIAL.search(each.text))]
    alone = {"brief": brief, "shown": {"": [*map(Place.of, shown)]}, "rejected": [], "judged": {}}
    run = replace(run, state=state.model_copy(update=alone))
    judged, failed = _gated(run, draft, verifier)
    if heads := {id_: head for id_, each in failed.items() if (head := _TAIL.sub(".", each.text)) != each.text}:
        draft = [each.model_copy(update={"text": heads.get(each.id, each.text)}) for each in draft]
        judged, failed = _gated(run, draft, verifier)
    kept = without(judged, failed)
    opening = next((each for each in judged if each.support != "framing"), None)
    lost = opening.text if opening and opening not in kept else ""
    return Attempt(shown, kept * any(each.support != "framing" for each in kept), [*failed.values()], lost, declined)


def _gated(run: RunView, draft: Sequence[Claim], verifier: Verifier) -> tuple[list[Claim], dict[str, Rejection]]:
    run = replace(run, state=ruled(run.with_draft(draft), verifier, None))
    return run.claims, failures(run)
