"""Every check, in the one order that decides a verdict."""

from collections.abc import Sequence

from delvegraph.state import Tier, Verdict, digest

from .completion import COMPLETION
from .grounding import GROUNDING
from .view import Check, RunView

BANK: tuple[Check, ...] = (*COMPLETION, *GROUNDING)

TIERS: dict[Tier, tuple[Check, ...]] = {"completion": COMPLETION, "grounding": GROUNDING}

GATE = tuple(check for check in GROUNDING if check.directive == "mend")
"""The checks that judge each sentence by itself. Nothing that fails one is published."""

TRIMS = tuple(check for check in GROUNDING if check.directive == "drop")
"""The checks that find sound sentences to be too many."""


def firing(run: RunView, checks: Sequence[Check] = BANK) -> list[Verdict]:
    """A verdict from each check that fires, in order."""
    seen = digest(run.state.model_dump_json(include={"tasks", "ledger", "outline", "draft"}))
    return [
        Verdict(
            check=check.name, tier=check.tier, fix=check.fix, directive=check.directive, problems=problems, seen=seen
        )
        for check in checks
        if run.settings.on(check.name) and (problems := check.find(run))
    ]
