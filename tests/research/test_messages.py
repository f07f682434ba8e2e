"""A question is a message: it may greet, list, paste, link and name files."""

import pytest

from delvegraph.errors import UsageError
from delvegraph.text.message import addresses_in, items_of, named_files
from tests.support.world import LOOKUP, PAGES, world_of
from tests.trust.kit import FOUNDED, calls, citing, library, model, planning, ran, with_and_without_a_judge

FOUNDER = "Ines Marlow founded Harlow Mill."
FILES = {
    "file:///d/q3-review.pdf": "Quarterly review",
    "file:///d/review.pdf": "Review",
    "file:///d/valve_7.md": "Valve",
    "file:///d/manual_v2.md": "Pump manual",
    "file:///d/manual_v3.md": "Pump manual",
}


WRITER = citing("Ines Marlow founded Harlow Mill [?].")


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ("Summarise q3-review.pdf.", ["q3-review.pdf"]),
        ("According to v3 of the manual, how often is it oiled?", ["manual_v3.md"]),
        ("Laut Version 2.0 vom Manual: wie oft?", ["manual_v2.md"]),
        ("How often are the 3 pumps oiled?", []),
        ("What does the manual say?", []),
        ("Is valve 7 open?", []),
    ],
)
def test_a_message_picks_its_files_by_name_or_by_edition(message, named):
    names = {url: url.removeprefix("file:///") for url in FILES}

    assert named_files(message, names, FILES) == [f"file:///d/{name}" for name in named]


def test_a_named_edition_is_the_only_one_read():
    folder = library(manual_v2_md="The pump is oiled every 30 days.", manual_v3_md="The pump is oiled every 90 days.")
    question = "According to v2 of the manual, the pump is oiled every how many days?"

    with world_of() as world:
        world.run(question, docs=[folder], search=[])

    shown = calls(world, None)[0].prompt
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


@with_and_without_a_judge
@pytest.mark.parametrize("message", [f"Hi Ada Quist! {LOOKUP}", "who fonded Harlwo Mill?"])
def test_a_greeting_or_a_slip_of_the_keyboard_costs_no_answer(message, flags):
    assert ran(message, model(Plan=planning(LOOKUP, request=LOOKUP), Writer=WRITER), **flags).answer == FOUNDER


def test_an_item_that_the_planner_passes_over_is_answered_or_named_as_a_gap():
    reply = model(Plan=planning(LOOKUP))

    result = ran(f"{LOOKUP} Who built the Selden Head lighthouse? Who painted the town hall?", reply)

    assert result.answer == f"{FOUNDER} Ada Quist built the Selden Head lighthouse."
    assert (result.status, [gap.task for gap in result.gaps]) == ("partial", ["Who painted the town hall?"])


def test_an_address_in_the_message_is_read_and_not_searched_for(world):
    world.web.routes["/search"] = {"results": []}

    result = world.run(f"{world.web.url_of('Harlow Mill')} {LOOKUP}")

    assert result.answer == FOUNDER
    assert not any("127.0.0.1" in query for query in world.web.queries)


@pytest.mark.parametrize(("is_a_text", "answer"), [(True, FOUNDER), (False, None)])
def test_a_pasted_text_is_a_source_and_mere_background_is_not(is_a_text, answer):
    pasted = " ".join(PAGES["Harlow Mill"].split())

    result = ran(f"{pasted} {LOOKUP}", model(Plan=planning(LOOKUP, pasted=is_a_text), Writer=WRITER), pages={})

    assert result.answer == answer
    assert [source.title for source in result.sources] == ["Your message"] * is_a_text


@pytest.mark.parametrize("layout", ["{question}\n\n{text}", "{text}\n\n{question}"])
def test_a_long_pasted_text_is_searched_like_a_file_and_is_in_no_prompt_whole(layout):
    days = [f"On day {number} the weavers mended the shed and swept the yard." for number in range(600)]
    text = "\n\n".join([*days[:300], FOUNDED, *days[300:]])

    with world_of(model(Writer=WRITER), pages={}, window=8192) as world:
        result = world.run(layout.format(question=LOOKUP, text=text))

    assert (result.answer, [source.title for source in result.sources]) == (FOUNDER, ["Your message"])
    assert max(request.tokens for request in world.model.requests) <= 6000


@pytest.mark.parametrize(("message", "error"), [("word " * 20_001, "the limit is 100,000"), (" ?\n", "empty")], ids=len)
def test_a_message_past_the_limit_or_without_a_word_is_refused_before_any_call(world, message, error):
    with pytest.raises(UsageError, match=error):
        world.run(message)

    assert world.model.requests == world.web.requests == []
