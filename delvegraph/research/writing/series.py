"""Finding, among a report's checked sentences, the figures that form a series."""

import re
from collections import defaultdict
from collections.abc import Sequence

from delvegraph.checks import figures
from delvegraph.state import Chart, Claim, Point

from .drafting import year_in

LEAST = 3


def charts_of(claims: Sequence[Claim]) -> list[Chart]:
    """A table's column in one unit, or one source's count of one thing in several years. Any doubt means no chart."""
    series: dict[tuple[str, str, str], list[tuple[Claim, Point]]] = defaultdict(list)
    for claim in (each for each in claims if each.evidence and not each.conflict):
        label = claim.row or year_in(claim.text)
        amounts = [each for each in figures(claim.text) if not each.is_year and each.text not in label]
        for amount in (each for each in amounts if label and each.bound == "exact" and each.value >= 0):
            counted = amount.unit or "".join(re.findall(r"^ ([^\W\d]{4,})", claim.text[amount.end :]))
            point = Point(label=label, value=amount.value, figure=amount.text, claim=claim.id)
            if counted and claim.column and label != year_in(claim.text):
                series[f"{claim.column} ({counted})", counted, ""].append((claim, point))
            elif counted and not amount.unit:  # a bare unit does not say what was measured
                series[counted.capitalize(), counted, claim.evidence[0].source].append((claim, point))
    charts = []
    for (caption, _, source), found in series.items():
        points = list({(point.label, point.value): point for _, point in found}.values())
        if LEAST <= len(points) == len({point.label for point in points}):
            points.sort(key=lambda point: point.label if source else "")
            charts.append(Chart(caption=caption, section=found[-1][0].section, points=points))
    return charts
