"""Queries by a model that fails the exam. Each kind of wrong query here was seen from a 3B."""

import pytest

from delvegraph.render import report_markdown
from delvegraph.research.small import misfits
from delvegraph.tools import Tables, read_file
from tests.support.world import world_of
from tests.trust.kit import calls, library, model, planning, printed

ROWS = [
    (
        f"1890-{1 + at % 12:02}-{1 + at % 28:02}",
        town,
        ("Twill", "Serge")[at % 2],
        ("Sold", "Spoilt", "Stored")[at % 3],
        at,
    )
    for at in range(1, 120)
    for town in ("Eskby", "Thornwick", "Selden")[: 1 + at % 5]
]
BOLTS = "Woven,Town,Cloth,Fate,Yards\n" + "\n".join(",".join(map(str, row)) for row in ROWS)
TOTALS = {town: sum(row[4] for row in ROWS if row[1] == town) for town in ("Eskby", "Selden", "Thornwick")}
PER_TOWN = "SELECT town, sum(yards) AS total_yards FROM bolts GROUP BY town ORDER BY town"
IN_ESKBY = "SELECT sum(yards) AS total_yards FROM bolts WHERE town = 'Eskby'"
SUM = "SELECT sum(yards) FROM bolts WHERE"
TOP = "SELECT {0}, {1} AS n FROM bolts GROUP BY {0} ORDER BY n DESC LIMIT 1"


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("Yards per town", PER_TOWN, PER_TOWN.replace("sum", "avg")),
        ("Highest yards in each town", PER_TOWN.replace("sum", "max"), TOP.format("town", "max(yards)")),
        ("Yards per town", PER_TOWN, "SELECT town, cloth, sum(yards) FROM bolts GROUP BY town, cloth"),
        ("Yards per town", PER_TOWN, PER_TOWN.replace("GROUP", "WHERE cloth = 'Twill' GROUP")),
        ("Median yards of a bolt", "SELECT median(yards) FROM bolts", "SELECT max(yards) AS median_yards FROM bolts"),
        ("Which town wove the most yards?", TOP.format("town", "sum(yards)"), TOP.format("town", "max(yards)")),
        ("Which town wove the most yards?", TOP.format("town", "sum(yards)"), TOP.format("town", "count(*)")),
        ("Which month had the most bolts?", TOP.format("month(woven)", "count(*)"), TOP.format("woven", "count(*)")),
        ("Yards of spoilt bolts", f"{SUM} fate = 'Spoilt'", f"{SUM} fate = 'Stored'"),
        ("Yards in Eskby", IN_ESKBY, IN_ESKBY.replace("sum(yards)", "sum(yards) / sum(yards)")),
        ("Yards per town", PER_TOWN, PER_TOWN.replace("town,", "'Eskby' AS town,")),
        ("Yards without spoilt bolts", f"{SUM} fate <> 'Spoilt'", f"{SUM} fate = 'Spoilt'"),
        ("How many yards of serge in Eskby?", f"{IN_ESKBY} AND cloth = 'Serge'", IN_ESKBY),
        ("How many yards in Eskby?", IN_ESKBY, IN_ESKBY.replace("sum", "count")),
        ("Yards in March", f"{SUM} month(woven) = 3", f"{SUM} woven BETWEEN '1889-03-01' AND '1889-03-31'"),
        ("Yards in March", f"{SUM} woven >= '1890-03-01' AND woven < '1890-04-01'", f"{SUM} month(woven) = 4"),
        ("Yards in Jan", f"{SUM} month(woven) = 1", "SELECT sum(yards) FROM bolts"),
        ("Yards in Q2 1890", f"{SUM} year(woven) = 1890 AND quarter(woven) = 2", f"{SUM} year(woven) = 1890"),
        (
            "Yards in the second quarter",
            f"{SUM} woven BETWEEN '1890-04-01' AND '1890-06-30'",
            f"{SUM} woven BETWEEN '1890-02-01' AND '1890-06-30'",
        ),
        (
            "List the three bolts with the highest yards.",
            "SELECT * FROM bolts ORDER BY yards DESC LIMIT 3",
            "SELECT * FROM bolts WHERE yards IN (SELECT max(yards) FROM bolts LIMIT 3)",
        ),
    ],
)
def test_a_query_fits_only_if_it_asks_what_the_question_does(question, right, wrong):
    with Tables([read_file(library(bolts_csv=BOLTS) / "bolts.csv")]) as tables:
        tables.query(right)

        assert misfits(question, right, tables.columns(), "bolts") == []
        assert misfits(question, wrong, tables.columns(), "bolts")


def asked(question, *queries, plan=("What are the average yards of bolts?",), **files):
    """A run whose model gives these queries in turn, and would write an invention."""

    def analyzer(_):
        return {"sql": queries[min(len(calls(world, "Query")), len(queries)) - 1]}

    replies = {"Plan": planning(*plan, computed=True), "Query": analyzer, "Writer": "Ines Marlow founded Harlow Mill."}
    with world_of(model(Verdicts={"verdicts": []}, **replies)) as world:
        return world, world.run(question, docs=[library(bolts_csv=BOLTS, **files)], search=[])


def test_code_shows_the_figure_with_its_query_and_the_plans_wording_is_not_used():
    world, result = asked("How many yards in Eskby?", IN_ESKBY)

    assert result.answer == f"Total yards: {TOTALS['Eskby']}.\n\n```sql\n{IN_ESKBY}\n```"
    assert (result.status, calls(world, None)) == ("complete", [])
    assert "average yards" not in calls(world, "Query")[0].prompt


def test_a_month_that_the_query_gives_as_a_number_is_still_its_subject():
    _, result = asked("How many yards in March?", f"{SUM} month(woven) = 3")

    assert result.answer.startswith(f"Sum yards: {sum(row[4] for row in ROWS if '-03-' in row[0])}.")


def test_a_condition_on_a_flag_must_be_asked_for():
    with Tables([read_file(library(bolts_csv="Yards,Dyed\n3,Yes\n4,No") / "bolts.csv")]) as tables:
        tables.query(query := f"{SUM} dyed = 'Yes'")

        assert misfits("Yards that were dyed", query, tables.columns(), "") == []
        assert misfits("Yards", query, tables.columns(), "") == ["Do not use dyed."]


def test_a_query_on_a_table_of_which_the_question_names_nothing_does_not_fit():
    assert misfits("What did the dye house spend?", "SELECT sum(yards) FROM bolts", {}, "") == [
        "The question names nothing that this query reads."
    ]


def test_no_rows_come_back_with_the_words_above_a_sheet():
    rows = "\n".join(f"E{at},{at % 9},Spinning and weaving" for at in range(200))

    world, result = asked(
        "Shift hours per crew", "SELECT crew", rota_csv=f"Shift hours per crew\n\nId,Hours,Work\n{rows}"
    )

    assert (result.answer, calls(world, None)) == (None, [])


def test_a_query_that_does_not_fit_is_sent_back_and_rows_become_a_table_with_a_chart():
    world, result = asked("Yards of bolts per town", PER_TOWN.replace("sum", "avg"), PER_TOWN)

    assert "asks for no avg()" in calls(world, "Query")[1].prompt
    assert [{point.label: point.value for point in chart.points} for chart in result.charts] == [TOTALS]
    assert result.status == "complete" and "| Town | Total yards |" in report_markdown(result)


@pytest.mark.parametrize(
    ("question", "query", "tries"),
    [
        ("How many yards of serge in Eskby?", IN_ESKBY, 3),
        ("How many yards in Eskby in 1777?", f"{IN_ESKBY} AND year(woven) = 1777", 3),
        ("How many remnants in Eskby?", IN_ESKBY.replace("sum(yards)", "count(*)"), 3),
        ("How many yards in Eskby on weekdays?", IN_ESKBY, 0),
        ("What percentage of yards was woven in Eskby?", IN_ESKBY, 0),
    ],
)
def test_with_no_fitting_query_no_figure_is_printed_and_the_gap_says_why(question, query, tries):
    world, result = asked(question, query)

    assert result.answer is None and str(TOTALS["Eskby"]) not in printed(result)
    assert [gap.reason for gap in result.gaps] == ["The model wrote no query that could be used."]
    assert (len(calls(world, "Query")), calls(world, None)) == (tries, [])


def test_a_question_on_prose_is_not_queried_though_the_plan_calls_it_computed():
    question, said = "Who founded Harlow Mill?", "Ines Marlow founded Harlow Mill."

    world, result = asked(question, IN_ESKBY, plan=[question], mill_md=f"# Harlow Mill\n\n{said}")

    assert (result.answer, calls(world, "Query")) == (said, [])


def test_a_reason_is_read_from_its_row():
    question, said = "Why was order 7 returned?", "Moths."
    orders = "Order,Reason returned\n" + "\n".join(f"{at},{said if at == 7 else 'Too dear.' * 9}" for at in range(60))

    world, _ = asked(question, IN_ESKBY, plan=[question], orders_csv=orders)

    assert said in calls(world, None)[0].prompt and calls(world, "Query") == []


def test_each_question_of_a_message_has_a_query_of_its_own():
    questions = ["How many yards in Eskby?", "How many yards of serge in Selden?"]

    _, result = asked(" ".join(questions), IN_ESKBY, plan=questions)

    assert str(TOTALS["Eskby"]) in result.answer and [gap.task for gap in result.gaps] == questions[1:]
