"""The edit test: falsify true sentences in one place each, and count how many the verifier catches."""

import calendar
import random
import re
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from pydantic import ValidationError

from delvegraph.checks import figures, names
from delvegraph.errors import UsageError
from delvegraph.settings import Settings
from delvegraph.state import Record, Result
from delvegraph.text import fold, language_of
from delvegraph.tools import Entails
from delvegraph.verify.verifier import Verifier

Item = tuple[str, str, str]
"""A claim, its source's text and its source's title."""

_MONTHS = list(calendar.month_name)[1:]
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|can|could|will|would|should|(?:has|have|had)(?= (?:been|\w+ed)\b))\b")


class Edit(Record):
    kind: str
    original: str
    edited: str


class EditSummary(Record):
    edits: int
    caught: float
    caught_by_kind: dict[str, float]
    untouched: int
    untouched_passed: float
    missed: list[Edit]


def reported_claims(folder: Path) -> list[Item]:
    """The English sentences of each `result.json` under a folder, with the text around their evidence."""
    items: dict[str, Item] = {}
    for path in sorted(folder.rglob("result.json")):
        try:
            result = Result.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            raise UsageError(f"{path} is not a result of delvegraph. Move it out of the folder.") from None
        titles = {source.id: source.title for source in result.sources}
        for claim in result.claims:
            if claim.evidence and claim.support != "derived" and language_of(claim.text) == "en":
                text = "\n".join(span.before + span.quote + span.after for span in claim.evidence)
                title = "; ".join(dict.fromkeys(titles.get(span.source, "") for span in claim.evidence))
                items[claim.text] = (claim.text, text, title)
    if not items:
        raise UsageError(f"No result.json under {folder} has a claim with evidence. Give the --out folders of runs.")
    return list(items.values())


def _swap_figure(claim: str, _others: list[str], dice: random.Random) -> str | None:
    # Another number after "more than" may leave the sentence true.
    found = [f for f in figures(claim) if not f.is_year and f.bound in ("exact", "about") and re.search(r"\d", f.text)]
    if not found:
        return None
    figure = dice.choice(found)
    digit = re.search(r"[1-9]|0", figure.text)
    assert digit
    at = figure.start + digit.start()
    return claim[:at] + dice.choice([other for other in "123456789" if other != digit[0]]) + claim[at + 1 :]


def _swap_date(claim: str, _others: list[str], dice: random.Random) -> str | None:
    shift = dice.choice([-7, -3, -1, 1, 2, 5])
    years = [(f.start, f.end, str(int(f.value) + shift)) for f in figures(claim) if f.is_year and f.bound == "exact"]
    named = re.finditer(rf"\b(?:{'|'.join(_MONTHS)})(?=,? \d)", claim)
    swaps = years + [(*month.span(), _MONTHS[(_MONTHS.index(month[0]) + shift) % 12]) for month in named]
    if not swaps:
        return None
    start, end, other = dice.choice(swaps)
    return claim[:start] + other + claim[end:]


def _swap_name(claim: str, others: list[str], dice: random.Random) -> str | None:
    own, strangers = names(claim), [name for name in others if fold(name) not in fold(claim)]
    return claim.replace(dice.choice(own), dice.choice(strangers), 1) if own and strangers else None


def _negate(claim: str, _others: list[str], _dice: random.Random) -> str | None:
    verb = _AUXILIARY.search(claim)
    if not verb or re.search(r"\b(?:not|never|no)\b|n't", claim):
        return None
    return f"{claim[: verb.end()]} not{claim[verb.end() :]}"


_EDITS: dict[str, Callable[[str, list[str], random.Random], str | None]] = {
    "figure": _swap_figure,
    "name": _swap_name,
    "date": _swap_date,
    "negation": _negate,
}


def edit_test(
    items: Sequence[Item], settings: Settings, *, count: int = 200, seed: int = 0, entailer: Entails | None = None
) -> EditSummary:
    """Up to `count` edits of true claims, as evenly over the four kinds as the claims allow."""
    dice = random.Random(seed)
    others = sorted({name for claim, _, _ in items for name in names(claim)})
    by_kind = [
        [(kind, item, edited) for item in dice.sample(items, len(items)) if (edited := edit(item[0], others, dice))]
        for kind, edit in _EDITS.items()
    ]
    chosen = [edit for edit in chain.from_iterable(zip_longest(*by_kind)) if edit][:count]
    if not chosen:
        raise UsageError("No claim has a figure, a name, a date or a verb to edit. Give more reports.")
    verifier = Verifier(settings, entailer)
    checks = verifier.check_many([(edited, source, title) for _, (_, source, title), edited in chosen])
    missed = [
        Edit(kind=kind, original=item[0], edited=edited)
        for (kind, item, edited), check in zip(chosen, checks, strict=True)
        if check.supported
    ]
    untouched = verifier.check_many(list(dict.fromkeys(item for _, item, _ in chosen)))
    kinds = [kind for kind, _, _ in chosen]
    return EditSummary(
        edits=len(chosen),
        caught=1 - len(missed) / len(chosen),
        caught_by_kind={k: 1 - sum(e.kind == k for e in missed) / kinds.count(k) for k in dict.fromkeys(kinds)},
        untouched=len(untouched),
        untouched_passed=sum(check.supported for check in untouched) / len(untouched),
        missed=missed,
    )
