"""A question is a message: it may greet, list, paste, link and name files."""

import pytest

from delvegraph.research.planning.message import addresses_in, items_of, named_files, statements_in
from tests.support.world import LOOKUP, PAGES, world_of
from tests.trust.kit import answering, library, model, ran

FOUNDER = "Ines Marlow founded Harlow Mill."
FILES = {
    "file:///d/q3-review.pdf": "Quarterly review",
    "file:///d/review.pdf": "Review",
    "file:///d/manual_v2.md": "Pump manual",
    "file:///d/manual_v3.md": "Pump manual",
}


def asking(question, wants="name"):
    return {"asks": [{"question": question, "wants": wants}]}


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ("Summarise q3-review.pdf.", ["q3-review.pdf"]),
        ("According to v3 of the manual, how often is it oiled?", ["manual_v3.md"]),
        ("Laut Version 2.0 vom Manual: wie oft?", ["manual_v2.md"]),
        ("How often are the 3 pumps oiled?", []),
        ("What does the manual say?", []),
    ],
)
def test_a_message_picks_its_files_by_name_or_by_edition(message, named):
    assert named_files(message, FILES) == [f"file:///d/{name}" for name in named]


def test_a_named_edition_is_the_only_one_read():
    folder = library(manual_v2_md="The pump is oiled every 30 days.", manual_v3_md="The pump is oiled every 90 days.")
    question = "According to v2 of the manual, the pump is oiled every how many days?"

    with world_of() as world:
        world.run(question, docs=[folder], search=[])

    shown = next(request.prompt for request in world.model.requests if request.schema == "Answer")
    assert "30 days" in shown and "90 days" not in shown


def test_the_shape_of_a_message_is_read_without_knowing_its_language():
    assert items_of("Zwei Dinge: 1. Gründer der Mühle 2) Jahr der Schließung") == [
        "Gründer der Mühle",
        "Jahr der Schließung",
    ]
    assert items_of("It closed in 1967. Who ran it in the war?") == ["Who ran it in the war?"]
    assert addresses_in("See (https://a.example/x), and https://a.example/y_(z).") == [
        "https://a.example/x",
        "https://a.example/y_(z)",
    ]
    assert statements_in("I am new here. Who founded it?") == ""


def test_a_greeting_is_not_taken_for_the_subject():
    message = f"Hi Ada Quist! {LOOKUP}"

    assert (
        ran(message, model(Asks=asking(LOOKUP), Answer=answering({message: ("Ines Marlow", FOUNDER)}))).answer
        == FOUNDER
    )


def test_a_misspelt_name_is_seen_through():
    message = "who fonded Harlwo Mill?"

    assert (
        ran(message, model(Asks=asking(LOOKUP), Answer=answering({message: ("Ines Marlow", FOUNDER)}))).answer
        == FOUNDER
    )


def test_an_item_that_the_planner_passes_over_is_answered_or_named_as_a_gap():
    result = ran(f"1. {LOOKUP} 2. Who founded Dale Mill? 3. Who painted the town hall?", model(Asks=asking(LOOKUP)))

    assert FOUNDER in result.answer and "Tomas Reyl founded Dale Mill." in result.answer
    assert (result.status, [gap.task for gap in result.gaps]) == ("partial", ["Who painted the town hall?"])


def test_an_address_in_the_message_is_read_and_not_searched_for(world):
    world.web.routes["/search"] = {"results": []}

    result = world.run(f"{world.web.url_of('Harlow Mill')} {LOOKUP}")

    assert result.answer == FOUNDER
    assert not any("127.0.0.1" in query for query in world.web.queries)


@pytest.mark.parametrize(("is_a_text", "answer"), [(True, FOUNDER), (False, None)])
def test_a_pasted_text_is_a_source_and_mere_background_is_not(is_a_text, answer):
    pasted = " ".join(PAGES["Harlow Mill"].split())

    result = ran(f"{pasted} {LOOKUP}", model(Asks=asking(LOOKUP), Decision={"yes": is_a_text}), pages={})

    assert result.answer == answer
    assert [source.title for source in result.sources] == ["Your message"] * is_a_text


def test_a_denial_of_the_models_own_is_not_printed_as_a_gap():
    question = "Who founded the Eskby Textile Museum? Who closed it?"
    asks = [{"question": each, "wants": "name"} for each in ("Who never founded the Eskby Textile Museum?", question)]

    assert not any("never" in gap.task for gap in ran(question, model(Asks={"asks": asks})).gaps)
