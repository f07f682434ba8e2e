import re

from delvegraph.state import Problem

from ..view import RunView, check, lacking

_ATTRIBUTION = re.compile(
    r"\([A-Z][^()\d]{1,60}(?:,| et al\.?) \d{4}[a-z]?\)|\[\d+(?:[,;–-][^][]{0,40})?\]|\b[Nn]otes? \d+"
)


@check("grounding", "repair", "mend", unmet="They referred to a work that was never read.")
def non_url_citation(run: RunView) -> list[Problem]:
    """An attribution such as "(Smith, 2020)" resolves to no stored source."""
    return lacking(run, lambda claim, source: [mark for mark in _ATTRIBUTION.findall(claim) if mark not in source])
