"""Reports: their outline, sentences on several sources, tables, length, and the graph's way through them."""

import pytest
from langgraph.graph.state import CompiledStateGraph

from delvegraph.graph import assemble
from delvegraph.render import report_markdown
from delvegraph.text import word_count
from tests.support.world import SURVEY, SURVEY_PLAN, honest, toolbox, world_of
from tests.trust.kit import FOUNDED, GREW, library, model, ran, swapping

from .test_messages import asking

APART = {"Harlow Mill": FOUNDED, "County trades": GREW}
JOINED = "Harlow Mill had 40 looms in 1871 and ran 260 looms by 1890."


def visited(reply, question=SURVEY, limit=25, **flags):
    with world_of(reply) as world:
        graph = assemble(toolbox(**world.settings(**flags)))
        updates = list(graph.stream({"question": question}, {"recursion_limit": limit}, stream_mode="updates"))
    return [name for update in updates for name in update], updates[-1]["publish"]


def test_a_report_has_its_own_title_and_headings_and_numbered_paragraphs(world):
    result = world.run(SURVEY)

    assert report_markdown(result).startswith(f"# Harlow Mill\n\n*{SURVEY}*")
    assert list(dict.fromkeys(claim.section for claim in result.claims)) == ["Answer", "Looms", "Cloth"]
    assert all(claim.paragraph is not None and claim.bases for claim in result.claims)


def test_a_sentence_may_rest_on_two_sources_and_cites_both():
    [claim] = ran(SURVEY, model(Section={"sentences": [JOINED]}), APART).claims

    assert (claim.text, claim.support, len({span.source for span in claim.evidence})) == (JOINED, "verified", 2)


def test_a_cause_that_joins_two_true_facts_is_refused():
    invented = "Harlow Mill ran 260 looms by 1890 because Ines Marlow founded it in 1871."

    result = ran(SURVEY, model(Section={"sentences": [invented]}), APART)

    assert "because" not in report_markdown(result)
    assert "260" in report_markdown(result) and "1871" in report_markdown(result)


def test_a_length_that_the_user_asks_for_is_kept():
    plan = {**SURVEY_PLAN, "length": "in 45 words"}

    result = ran(f"{SURVEY[:-1]}, in 45 words.", model(Survey=plan, Length={"words": 45}))

    assert 20 < sum(word_count(claim.text) for claim in result.claims) <= 45


def test_each_document_gets_a_row_and_one_that_gives_nothing_is_named():
    folder = library(
        a_md=f"# Harlow Mill\n\n{FOUNDED}",
        b_md="# Dale Mill\n\nTomas Reyl founded Dale Mill.",
        c_md="# Weather\n\nIt rained all day.",
    )
    question = "For each of these files, say who founded the mill."

    def account(request):
        return {"answer": next((line for line in request.prompt.split("\n")[:-2] if " founded " in line), "unknown")}

    reply = model(
        Asks=asking(question, "report"),
        Survey={**SURVEY_PLAN, "searches": [], "table": "documents"},
        TablePlan={"subjects": [], "columns": [{"heading": "Founder", "ask": "Who founded the mill in X?"}]},
        Account=account,
    )
    result = ran(question, reply, docs=[folder], search=[])

    cells = {(claim.row, claim.column): claim.text for claim in result.claims if claim.row}
    assert cells == {("Harlow Mill", "Founder"): FOUNDED, ("Dale Mill", "Founder"): "Tomas Reyl founded Dale Mill."}
    assert "Weather: Founder" in [gap.task for gap in result.gaps]


def test_an_open_question_whose_evidence_lies_in_many_sources_grows_into_a_report():
    uses = ("army blankets", "winter coats", "fishing sails", "school uniforms", "stair carpets", "stage curtains")
    pages = {f"{use.split()[1]}_md": f"Harlow Mill cloth was used for {use}." for use in uses}
    question = "What was Harlow Mill cloth used for?"
    reply = model(Asks=asking(question, "list"), Account={"answer": "Harlow Mill cloth was used for fishing sails."})

    result = ran(question, reply, docs=[library(**pages)], search=[])

    assert all(use in report_markdown(result) for use in uses)
    assert len(result.coverage) > 1


def test_the_normal_path_is_straight_and_the_graph_is_langgraphs_own():
    names, _ = visited(honest)

    assert [name for name in names if name != "researcher"] == [
        *("intake", "planner", "ledger", "ledger", "completion_checks", "findings_writer", "builder", "lead"),
        *("completion_checks", "grounding_checks", "publish"),
    ]
    assert type(assemble(toolbox())) is CompiledStateGraph


@pytest.mark.parametrize(
    ("reply", "flags", "node"),
    [
        (model(Section=""), {}, "salvage_empty"),
        (model(Section="Harlow Mill ran 260 looms by 1890."), {}, "salvage_prose"),
        (honest, {"max_calls": 4}, "salvage_stop"),
    ],
)
def test_each_salvage_path_is_a_node_of_its_own(reply, flags, node):
    names, published = visited(reply, **flags)

    assert {name for name in names if name.startswith("salvage")} == {node}
    assert published["result"]["stopped_by"] == ("calls" if flags else None)
    assert "260" in published["report"]


def test_a_deep_run_full_of_faults_finishes_within_a_hosts_recursion_limit():
    _, published = visited(model(Section=swapping("260", '777 "fine" Zorblat')), depth="deep", limit=20)

    assert "260" in published["report"] and "777 " not in published["report"]


def test_coverage_does_not_call_the_request_unanswered_when_its_facets_took_its_notes():
    result = ran(SURVEY, honest, docs=[library(mill_md=f"{FOUNDED} Harlow Mill cloth was a grey twill.")], search=[])

    assert result.claims and all(each.answered for each in result.coverage if each.task == SURVEY)
