"""Questions that are worked out over a table's rows."""

import pytest

from delvegraph.render import report_markdown
from tests.support.world import world_of
from tests.trust.kit import calls, citing, library, model, planning, printed

ROWS = [(town, 7 + number) for number in range(100) for town in ("Eskby", "Thornwick", "Selden")[: 1 + number % 3]]
TOTALS = {town: sum(looms for own, looms in ROWS if own == town) for town, _ in ROWS}
QUESTION = "How many looms has each town?"
GROUPED = "SELECT town, sum(looms) AS looms FROM mills GROUP BY 1 ORDER BY 1"
TABLE = "| Town | Looms |\n|---|---|\n" + "\n".join(f"| {town} | {looms} [?] |" for town, looms in TOTALS.items())


def queried(*queries, text=TABLE, computed=True, **flags):
    """A run whose data analyzer gives these queries in turn."""

    def analyzer(_):
        return {"queries": [queries[min(len(calls(world, "Queries")), len(queries)) - 1]]}

    folder = library(mills_csv="town,looms\n" + "\n".join(f"{town},{looms}" for town, looms in ROWS))
    with world_of(model(Plan=planning(computed=computed), Queries=analyzer, Writer=citing(text))) as world:
        return world, world.run(QUESTION, docs=[folder], search=[], **flags)


def cells(result):
    return {claim.row: int(claim.text) for claim in result.claims if claim.column == "Looms"}


@pytest.mark.parametrize("computed", [True, False], ids=["planned", "a long table is met"])
def test_the_query_and_its_rows_are_the_evidence_and_a_series_gets_a_chart(computed):
    _, result = queried(GROUPED, computed=computed)

    assert (result.status, cells(result)) == ("complete", TOTALS)
    assert [{point.label: point.value for point in chart.points} for chart in result.charts] == [TOTALS]
    assert GROUPED in report_markdown(result)


def test_a_query_that_fails_is_sent_back_with_the_engines_reason():
    world, result = queried("SELECT sum(spindles) FROM mills", GROUPED)

    assert calls(world, "Queries")[1].prompt.count("spindles") >= 2
    assert cells(result) == TOTALS


def test_queries_that_keep_failing_end_and_no_few_rows_are_offered_for_a_sum():
    world, result = queried(*(f"SELECT spindles{number} FROM mills" for number in range(20)))

    assert (result.answer, [gap.task for gap in result.gaps]) == (None, [QUESTION])
    assert calls(world, None) == [] and len(calls(world, "Queries")) <= 9


def test_a_figure_that_the_rows_do_not_have_is_not_printed():
    _, result = queried(GROUPED, text=TABLE.replace(str(TOTALS["Selden"]), "7777"))

    assert list(cells(result)) == ["Eskby", "Thornwick"] and "7777" not in printed(result)
