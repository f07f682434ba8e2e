"""Signs that a claim is firmer than its source. They call for a surer judge, and decide nothing. English only."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from delvegraph.text import fold, overlap, terms


def _words(text: str) -> re.Pattern[str]:
    """Whole words, apart by commas. A star stands for any ending."""
    words = (re.escape(word.strip()).replace(r"\*", r"\w*") for word in text.split(","))
    return re.compile(rf"\b(?:{'|'.join(words)})\b")


class _Kind(NamedTuple):
    plain: re.Pattern[str]
    """Words that leave no doubt."""
    loose: re.Pattern[str]
    """Further words that may do the same work on the other side."""


_HEDGE = "may, might, could, possibly, perhaps, probably, likely, sometimes, often, usually, typically, in some"
_HEDGE += ", appears to, appear to, seem*, suggest*, potentially, reportedly, allegedly, thought to, believed to"
_PLAN = "plan to, plans to, planned, plan is, propos*, intend*, aims to, aimed to, hope*, expect*, scheduled, slated"
_PLAN += ", would, will, should, recommend*, is to be, was to, were to, set to, due to be"
_SPEAKER = "argue*, claim*, believe*, predict*, contend*, allege*, assert*, insist*, proponents, opponents, critics"
_SAYS = "according, say*, said, stat*, writ*, wrote, told, report*, view*, think*, thought, consider*, declar*"
_SAYS += ", found, find*, suggest*, maintain*, note*, describ*, call*, warn*, accus*, estimat*, conclu*, expect*, hold*"
_PAST = "previously, formerly, originally, initially, earlier, no longer, used to be, rejected, abandoned, withdrawn"
_PAST += ", replaced, superseded, deprecated, obsolete*, removed, repealed, changed from, updated from, was considered"
_CONDITION = "if, unless, provided that, as long as, except, only when, only where"
_CAUSE = "because, due to, therefore, thus, as a result, led to, leads to, leading to, caus*, owing to, thanks to"
_CAUSE += ", resulted in, results in, resulting in, prompt*, driven by, which is why, in response to"
_ALL = "always, invariably, certainly, sure to, every, all, most, whatever, regardless, even if, even where, even when"

_KEPT = (
    _Kind(_words(_HEDGE), _words(f"can, some, tend*, possib*, potential*, at times, generally, {_PLAN}, {_SPEAKER}")),
    _Kind(_words(_PLAN), _words(f"plan*, aim*, must, going to, meant, want*, seek*, sought, call*, {_HEDGE}")),
    _Kind(_words(_SPEAKER), _words(_SAYS)),
    _Kind(
        _words(_PAST), _words("once, former, old*, dropp*, turned down, chang*, updat*, replac*, remov*, until, now")
    ),
    _Kind(_words(_CONDITION), _words("when*, where, provided, only, without, for, in case, once, depend*, can, may")),
)
"""What a source says, and a claim must keep."""
_ADDED = (
    _Kind(_words(_CAUSE), _words("since, so, hence, result*, lead*, led, reason*, why, forc*, enabl*, consequen*")),
    _Kind(_words(_ALL), _words("any, each, never, must, majority, mostly, whole, entire*, both, universal*")),
    _Kind(_words(f"{_SPEAKER}, according to"), _words(_SAYS)),
)
"""What a claim may say only if its source does."""
_GAVE_UP = _words("reject*, consider*, deem*, defer*, declin*, dropp*, decided, idea*, myth*, suggest*, chose*, not")


def shift_in(claim: str, sentences: Sequence[str]) -> str:
    """What a claim drops from the sentences that it draws on, or adds to them; or nothing."""
    said = fold(claim)
    drawn = [each for each in sentences if overlap(claim, each) >= 0.3 or len(sentences) == 1]
    source = " ".join(map(fold, drawn or sentences))
    for kind in _KEPT:
        if (word := kind.plain.search(source)) and not (kind.plain.search(said) or kind.loose.search(said)):
            return f"it drops the source's '{word[0]}'"
    for kind in _ADDED:
        if word := kind.plain.search(said):
            sides = [side for side in (said[: word.start()], said[word.end() :]) if terms(side)]
            saying = [each for each in map(fold, sentences) if kind.plain.search(each) or kind.loose.search(each)]
            if not any(all(overlap(side, each) >= 0.3 for side in sides) for each in saying):
                return f"the source has no '{word[0]}' for this"
    return ""


def keeps_distance(claim: str) -> bool:
    """Whether it tells of something as proposed, argued or given up, and not as so."""
    return any(kind.plain.search(fold(claim)) for kind in _KEPT[1:4]) or bool(_GAVE_UP.search(fold(claim)))
