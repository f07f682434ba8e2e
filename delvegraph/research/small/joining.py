"""Making one text of what several calls gave."""

from collections.abc import Sequence

from delvegraph.state import Claim
from delvegraph.text import overlap


def not_yet_said(claims: Sequence[Claim], said: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if overlap(claim.text, " ".join(each.text for each in said)) < 0.75]


def joined(texts: Sequence[Sequence[Claim]]) -> list[Claim]:
    """Prose runs on in one paragraph."""
    text: list[Claim] = []
    for own in filter(None, texts):
        runs_on = bool(text) and text[-1].shape == own[0].shape == "prose" and not text[-1].depth
        shift = (text[-1].paragraph or 0) - (own[0].paragraph or 0) + (not runs_on) if text else 0
        text += [each.model_copy(update={"paragraph": (each.paragraph or 0) + shift}) for each in own]
    return text
