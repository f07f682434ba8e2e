"""Short answers: the plain path, further rounds for what is missing, gaps, and no model at all."""

import pytest

from delvegraph.render import report_markdown
from tests.support.world import CHAIN, COMPARISON, DOUBLE, LOOKUP, PAGES, UNANSWERABLE, honest, is_writer, world_of
from tests.trust.kit import (
    FOUNDED,
    WEAK,
    calls,
    citing,
    fired,
    library,
    model,
    planning,
    ran,
    texts,
    with_and_without_a_judge,
)

FOUNDER = "Ines Marlow founded Harlow Mill."


@pytest.mark.parametrize(("flags", "schemas"), [({}, ["Plan", None, "Verdicts"]), (WEAK, ["Plan", None])])
def test_a_plain_question_is_planned_written_and_judged_and_cites_the_exact_sentence(world, flags, schemas):
    result = world.run(LOOKUP, **flags)

    assert (result.status, result.answer, result.judge) == ("complete", FOUNDER, None if flags else "mock")
    assert [span.quote for span in result.claims[0].evidence] == [FOUNDED]
    assert [request.schema for request in calls(world)] == schemas


def test_each_of_the_planners_wordings_is_searched_and_nothing_twice():
    tasks = [{"question": LOOKUP, "searches": ["Eskby wool founder", "mill owner Marlow", "Harlow Mill: who founded"]}]

    with world_of(model(Plan=planning(tasks=tasks))) as world:
        world.run(LOOKUP)

    pages = [path for path in world.web.requests if path.startswith("/page/")]
    assert world.web.queries == [LOOKUP[:-1], "Eskby wool founder", "mill owner Marlow"]
    assert len(pages) == len(set(pages)) > 1


@with_and_without_a_judge
@pytest.mark.parametrize(("question", "sources"), [(DOUBLE, "Port Selden"), (COMPARISON, "Dale Mill")])
def test_each_part_of_a_question_is_answered(world, question, sources, flags):
    result = world.run(question, **flags)

    assert (result.status, {each.title for each in result.sources}) == ("complete", {"Harlow Mill", sources})
    assert [each.answered for each in result.coverage] == [True, True]


LINKS = {
    "Grey Harbour": "Edda Lorne wrote Grey Harbour.",
    "Lorne": "Lorne married Piet Vask.",
    "Vask": "Vask taught at Tilling College.",
    "Tilling": "Tilling stands on an island.",
}


def follower(request):
    """A writer who notes each link that it sees, and asks for the next."""
    seen = [f"{text[:-1]} [?]." for text in LINKS.values() if text in request.prompt]
    if len(seen) == len(LINKS):
        return citing(" ".join(seen))(request)
    lead = list(LINKS)[len(seen)]
    return citing("\n".join([*(f"FOUND: {each}" for each in seen), f"MISSING: What of {lead}?"]))(request)


@with_and_without_a_judge
def test_a_chain_is_followed_a_round_a_link_and_the_last_writer_sees_every_link(flags):
    with world_of(model(Writer=follower), LINKS) as world:
        result = world.run("Where did the husband of the author of Grey Harbour work?", **flags)

    assert (result.status, texts(result)) == ("complete", list(LINKS.values()))
    assert len(calls(world, None)) == 4


def test_what_the_writer_asks_for_is_searched_and_its_notes_are_not_printed():
    def writer(request):
        return f"{honest(request)}\nFOUND: The town was famous for its herring [1]."

    pages = {"Ines Marlow": PAGES["Ines Marlow"], "Census": "Port Selden had 14,300 inhabitants."}
    with world_of(model(Writer=writer, Plan=planning("Where was Ines Marlow born?")), pages) as world:
        search = world.web.routes["/search"]
        world.web.routes["/search"] = lambda request: {
            "results": search(request)["results"][: None if "Selden" in request.params["q"] else 1]
        }
        result = world.run(CHAIN)

    assert "Port Selden inhabitants" in world.web.queries and "herring" in calls(world, None)[1].prompt
    assert result.status == "complete" and "14,300" in result.answer and "herring" not in result.model_dump_json()


@with_and_without_a_judge
def test_half_an_answer_is_given_and_the_other_half_is_named_with_what_was_tried(world, flags):
    result = world.run(f"{LOOKUP} {UNANSWERABLE}", **flags)

    assert (result.status, result.answer) == ("partial", FOUNDER)
    assert [(gap.task, gap.tried[0]) for gap in result.gaps] == [(UNANSWERABLE, UNANSWERABLE)]
    assert [each.answered for each in result.coverage] == [True, False]


def test_a_half_that_the_writer_passes_over_in_silence_is_asked_for_once_and_is_then_a_gap():
    result = ran(DOUBLE, model(Writer=citing("Ines Marlow founded Harlow Mill [?].")))

    assert fired(result) == ["report_underuses_evidence"]
    assert [gap.task for gap in result.gaps] == ["Who built the Selden Head lighthouse?"]


def test_what_no_source_says_is_a_gap_and_the_nearest_passages_are_no_answer(world):
    result = world.run(UNANSWERABLE)

    assert (result.answer, [gap.task for gap in result.gaps]) == (None, [UNANSWERABLE])
    assert {(claim.section, claim.support) for claim in result.claims} == {("Evidence", "quoted")}


@pytest.mark.parametrize(
    ("flags", "rounds"), [({}, 3), ({"strikes": 2}, 2), ({"depth": "quick"}, 1), ({"disable": ["reflection"]}, 1)]
)
def test_rounds_that_bring_no_step_forward_end(flags, rounds):
    pages = {f"Topic{number}": f"Topic{number} is a subject of its own." for number in range(9)}

    def writer(_):
        return f"MISSING: What is Topic{len(calls(world, None))}?"

    with world_of(model(Writer=writer), pages) as world:
        result = world.run("What is Topic0?", **flags | {"disable": [*flags.get("disable", []), "embeddings"]})

    assert (len(calls(world, None)), result.answer) == (rounds, None)


def test_with_no_model_the_best_passages_are_quoted_each_once(world):
    result = world.run(f"{LOOKUP} When was Harlow Mill founded?", model="none")

    assert world.model.requests == [] and result.model is None
    assert texts(result) == texts(result, "quoted") and " ".join(texts(result)).count(FOUNDED) == 1
    assert result.answer.startswith("> ")


@with_and_without_a_judge
def test_steps_code_and_tables_reach_the_report_as_such(flags):
    manual = (
        "# Loom\n\nOil the shuttle. Tighten the belt.\n\n```sh\nloom start --slow\n```\n\nThe belt costs 40 crowns."
    )
    reply = (
        "1. Oil the shuttle [?].\n2. Tighten the belt [?].\n\n```sh\nloom start --slow\n```\n\n"
        "| Part | Costs |\n|---|---|\n| Belt | 40 crowns [?] |"
    )

    result = ran("How do I start a loom?", model(Writer=citing(reply)), docs=[library(a_md=manual)], search=[], **flags)

    assert result.status == "complete"
    for part in ("2. Tighten", "```sh\nloom start --slow\n```", "| 40 crowns"):
        assert part in report_markdown(result)


def test_a_conclusion_from_the_users_own_case_is_marked_as_one():
    reply = model(Plan=planning(LOOKUP), Writer=citing("So the quilt is younger than Harlow Mill, founded 1871 [?]."))

    result = ran("My quilt dates from 1900. Is it younger than Harlow Mill?", reply)

    assert [claim.support for claim in result.claims] == ["derived"]


def test_an_answer_that_a_small_model_gives_as_a_note_is_still_the_answer():
    reply = "FOUND: Ines Marlow founded Harlow Mill [1].\n\n4. Reflections > 5. Conclusion"

    with world_of(lambda request: reply if is_writer(request) else honest(request)) as world:
        result = world.run(LOOKUP)

    assert (result.answer, result.rejected) == ("Ines Marlow founded Harlow Mill.", [])
