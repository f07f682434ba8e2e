"""Overviews from a model that fails the exam. Each kind of reply here was seen from a 3B."""

import pytest

from delvegraph.research.markdown import markdown_of
from tests.support.world import passages_in, world_of
from tests.trust.kit import calls, library, model, planning, texts

QUESTION = "Describe the weaving mills of the Aune valley."
OPENING = "Harlow Mill was the largest of the weaving mills of the Aune valley."
POINTS = {
    "Harlow": "Harlow Mill sold overcoat twill to the coast guard from the Aune valley.",
    "Dale": "Dale Mill drove its weaving looms with a wheel on the Aune.",
    "Fenby": "Fenby Mill dyed silk ribbons for other weaving mills.",
}
FILES = {f"{name.lower()}_md": f"# {name}\n\n{point}" for name, point in POINTS.items()}
FILES["harlow_md"] += f" {OPENING}"


def is_for_one_passage(request):
    return "Begin: The passage states that" in request.prompt


def overview(opening=OPENING, question=QUESTION, plan=None, flags=None, **said):
    """Each passage's point is its own sentence, unless `said` has replies for its title: in turn, and then the last."""

    def write(request):
        if not is_for_one_passage(request):
            return opening
        (title,) = (text.split()[0] for text in passages_in(request).values())
        own = said.get(title, [f"The passage states that {POINTS.get(title)}"])
        return own.pop(0) if own[1:] else own[0]

    docs = library(**FILES, soup_md="# Soup\n\nLeek soup needs an hour.")
    events = []
    with world_of(model(Verdicts={"verdicts": []}, Writer=write, Plan=planning(**plan or {}))) as world:
        result = world.run(question, docs=[docs], search=[], listen=events.append, **flags or {})
    return result, calls(world, None), events


def items(result):
    return {claim.text for claim in result.claims if claim.shape == "item"}


def test_an_opening_is_followed_by_the_point_of_each_passage_that_bears_on_the_question():
    result, written, _ = overview()

    assert (texts(result)[0], items(result), result.status) == (OPENING, set(POINTS.values()), "complete")
    assert [len(passages_in(each)) for each in written[1:]] == [1, 1, 1]
    assert not any("soup" in each.prompt for each in written[1:])


def test_each_point_is_shown_as_it_comes():
    _, _, events = overview()

    drafts = [each.text for each in events if each.kind == "draft"]
    assert [sum(point in draft for point in POINTS.values()) for draft in drafts[:3]] == [1, 2, 3]


@pytest.mark.parametrize(
    "reply",
    [
        "We dyed silk ribbons for other weaving mills.",
        "It dyed silk ribbons for other weaving mills.",
        "The passage does not mention the Aune valley.",
        OPENING,
    ],
)
def test_a_point_that_cannot_stand_alone_or_is_already_made_is_left_out(reply):
    result, _, _ = overview(Fenby=[reply])

    assert items(result) == {POINTS["Harlow"], POINTS["Dale"]}


@pytest.mark.parametrize(
    "reply",
    [
        "However, {}.",
        "{}. It presents silk ribbons for other weaving mills that Fenby Mill dyed.",
        "This passage mentions that {}, and that Fenby Mill had 9,999 vats.",
        "The passage states that {}, highlighting 9,999 colours, thereby earning 8,888 crowns.",
    ],
)
def test_a_point_is_kept_without_what_the_model_adds_around_it(reply):
    result, _, _ = overview(Fenby=[reply.format(POINTS["Fenby"][:-1])])

    assert items(result) == set(POINTS.values())


def test_a_passage_that_was_bent_to_the_question_is_asked_for_its_bare_fact():
    result, _, _ = overview(Harlow=["Harlow Mill led the 9,999 mills of the valley.", POINTS["Harlow"]])

    assert POINTS["Harlow"] in items(result)


def test_a_point_that_sums_up_two_sentences_is_asked_for_again_from_one():
    fused = "Harlow Mill was the largest of the weaving mills and sold overcoat twill."

    result, written, _ = overview(question="Describe the valley's mills.", Harlow=[fused, POINTS["Harlow"]])

    assert POINTS["Harlow"] in items(result) and fused not in texts(result)
    assert sum(POINTS["Harlow"] in each.prompt and OPENING not in each.prompt for each in written) == 1


def test_the_points_stand_though_the_opening_is_refused():
    result, _, _ = overview("The valley had 9,999 mills.")

    assert set(texts(result)) == set(POINTS.values())


def test_a_passage_with_no_usable_reply_is_named_as_a_gap():
    result, _, _ = overview(Dale=['{"point": "wheels"}'])

    assert items(result) == {POINTS["Harlow"], POINTS["Fenby"]}
    assert [gap.reason for gap in result.gaps] == ["The model gave no usable text for some passages."]


def test_a_stop_keeps_the_points_that_were_made():
    result, _, _ = overview(flags={"max_calls": 3})

    assert (result.status, texts(result)[0], len(items(result))) == ("stopped", OPENING, 1)


def test_the_list_ends_at_the_length_that_was_asked_for():
    result, _, _ = overview(plan={"words": 28})

    assert len(items(result)) == 1 and len(markdown_of(result.claims).split()) <= 28


@pytest.mark.parametrize(("form", "gaps"), [("a table", 1), ("a short list", 0), ("a memo", 0)])
def test_a_form_that_it_cannot_keep_to_is_a_gap_if_the_message_asks_for_it(form, gaps):
    result, _, _ = overview(question=f"{QUESTION[:-1]} in a table or short list.", plan={"form": form})

    assert items(result) and sum("form" in gap.reason for gap in result.gaps) == gaps
