"""Short answers from a model that fails the exam. Each kind of reply here was seen from a 3B."""

import pytest

from delvegraph.tools import Entailment
from tests.support.scorers import WordEntailer
from tests.support.world import CHAIN, COMPARISON, DOUBLE, LOOKUP, UNANSWERABLE, message_in, passages_in, world_of
from tests.trust.kit import calls, library, model, planning, ran, run_with

FOUNDER = "Ines Marlow founded Harlow Mill."
HOUSED = "The building has housed the Eskby Textile Museum since 1981."


def small(*replies, **others):
    """It writes these in turn, and the last from then on."""
    left = list(replies)

    def write(request):
        reply = left.pop(0) if left[1:] else left[0]
        return reply(request) if callable(reply) else reply

    return model(Verdicts={"verdicts": []}, Writer=write, **others)


def by_question(answers):
    return lambda request: answers.get(message_in(request), "The passages do not say.")


@pytest.mark.parametrize(
    "reply",
    [
        "Its founder is not stated in the passages. Harlow Mill closed in 1967.",
        f"{HOUSED} Who founded the Eskby Textile Museum is not mentioned in the passages.",
        f"{HOUSED} The museum was founded by Tomas Quist in 1999.",
        "Ada Quist built the Selden Head lighthouse.",
    ],
)
def test_true_sentences_beside_the_point_are_no_answer(reply):
    result = ran(UNANSWERABLE, small(reply))

    assert result.answer is None and result.gaps


@pytest.mark.parametrize(
    "reply",
    [
        f"Answer: {FOUNDER}",
        f"Message: {LOOKUP}\n\nThe passages state that {FOUNDER}",
        f"The message assumes that a man did, but {FOUNDER}",
    ],
)
def test_what_it_says_of_its_prompt_is_left_off(reply):
    result = ran(LOOKUP, small(reply))

    assert (result.answer, result.status) == (FOUNDER, "complete")


def test_a_denial_is_heard_though_it_began_by_declining():
    docs = library(race_md="# Fell race\n\nNo runner finished the fell race of 1950.")
    reply = "The winner is not mentioned in the passages. However, the passages state that no runner finished the race."

    result = ran("Which runner finished the fell race of 1950?", small(reply), docs=[docs], search=[])

    assert result.answer == "No runner finished the race."


def test_a_true_sentence_after_a_dropped_one_stays_unless_it_points_back():
    result = ran(LOOKUP, small(f"{FOUNDER} It had 9,999 looms. However, Harlow Mill closed in 1967."))

    assert result.answer == f"{FOUNDER} However, Harlow Mill closed in 1967."


def test_a_sentence_that_fails_only_by_its_flourish_is_judged_without_it():
    said = "Ines Marlow founded Harlow Mill in 1871 with 40 looms"

    assert ran(LOOKUP, small(f"{said}, which made her 9,999 pounds.")).answer == f"{said}."


def test_after_a_refused_opening_it_tries_again_on_the_closest_sentences():
    with world_of(small("Harlow Mill was founded by a guild of 9,999 weavers.", FOUNDER)) as world:
        result = world.run(LOOKUP)

    first, second = (" ".join(passages_in(each).values()) for each in calls(world, None))
    assert result.answer == FOUNDER and [each.check for each in result.rejected] == ["specific_figure_unsupported"]
    assert "Marlow founded Harlow Mill" in second and 2 * len(second) < len(first)


def test_a_bare_explanation_is_given_its_grounds_once():
    why, grounds = "Cheap imported cloth took away orders of Harlow Mill.", "The mill lost its last buyer in 1966."
    docs = library(mill_md=f"# Harlow Mill\n\n{why} {grounds}")

    result = ran("Why did Harlow Mill lose its orders?", small(why, f"{why} {grounds}"), docs=[docs], search=[])

    assert result.answer == f"{why} {grounds}"


def test_each_question_of_a_message_has_a_call_of_its_own_and_a_gap_of_its_own():
    result = ran(DOUBLE, small(by_question({LOOKUP: FOUNDER})))

    assert result.answer == FOUNDER
    assert [each.task for each in result.gaps] == ["Who built the Selden Head lighthouse?"]


@pytest.mark.parametrize(
    ("question", "dale", "opening"),
    [
        (COMPARISON, "in 1858", "The answer is Dale Mill: 1858 is earlier than 1871."),
        ("Which is newer, Dale Mill or Harlow Mill?", "in 1858", "The answer is Harlow Mill: 1871 is later than 1858."),
        (COMPARISON, "by Tomas Reyl", "Harlow Mill was founded in 1871."),
    ],
)
def test_code_compares_two_dates(question, dale, opening):
    answers = {
        "When was Harlow Mill founded?": "Harlow Mill was founded in 1871.",
        "When was Dale Mill founded?": f"Dale Mill was founded {dale}.",
    }

    result = ran(question, small(by_question(answers), Plan=planning(*answers)))

    assert result.claims[0].text == opening
    assert len({span.source for span in result.claims[0].evidence}) == 1 + (result.claims[0].support == "derived")


def test_a_chain_is_followed_by_the_names_in_the_nearest_sentence():
    with world_of(small("The passages do not say.", "Port Selden had 14,300 inhabitants.")) as world:
        search = world.web.routes["/search"]
        world.web.routes["/search"] = lambda request: {
            "results": [
                each
                for each in search(request)["results"]
                if each["title"] != "Port Selden" or "Port Selden" in request.params["q"]
            ]
        }
        result = world.run(CHAIN)

    assert result.answer == "Port Selden had 14,300 inhabitants."


def test_it_is_not_shown_what_was_replaced_and_a_lapsed_source_is_called_so():
    docs = library(
        old_txt="Title: Parking rule 1\nStatus: Superseded\nSuperseded-By: 2\n\nA parking permit costs 30 euros.",
        new_txt="Title: Parking rule 2\nStatus: Final\n\nA parking permit costs 45 euros.",
        idea_txt="Title: Roof garden\nStatus: Rejected\n\nThe roof garden opens at noon.",
    )
    fee, noon = "A parking permit costs 45 euros.", "The roof garden opens at noon."

    with world_of(small(fee, noon)) as world:
        permit = world.run("How much does a parking permit cost?", docs=[docs], search=[])
        garden = world.run("When does the roof garden open?", docs=[docs], search=[])

    assert permit.answer == fee and "30 euros" not in calls(world, None)[0].prompt
    assert garden.answer == f"“Roof garden”: not in force (Status: Rejected). {noon}"


def test_a_replaced_source_is_shown_when_the_question_names_it():
    docs = library(old_txt="Title: Parking\nStatus: Superseded\nSuperseded-By: 2\n\nA parking permit costs 30 euros.")
    (docs / "new.txt").write_text("Title: Parking 2\n\nA parking permit costs 45 euros.")

    result = ran("What does a permit cost in old.txt?", small("A permit costs 30 euros."), docs=[docs], search=[])

    assert result.answer == "“Parking”: not in force (Status: Superseded). A permit costs 30 euros."


def test_a_stop_keeps_the_part_that_was_answered():
    result = ran(DOUBLE, small(by_question({LOOKUP: FOUNDER})), max_calls=2)

    assert (result.status, result.answer) == ("stopped", FOUNDER)
    assert [each.task for each in result.gaps] == ["Who built the Selden Head lighthouse?"]


def test_a_question_that_its_plan_left_out_is_still_asked():
    built = "Ada Quist built the Selden Head lighthouse."
    answers = by_question({LOOKUP: FOUNDER, "Also, who built the Selden Head lighthouse?": built})

    assert ran(DOUBLE, small(answers, Plan=planning(LOOKUP))).answer == f"{FOUNDER} {built}"


def test_a_plan_with_no_task_is_not_believed_in_its_length_or_breadth():
    with world_of(small(FOUNDER, Plan=planning(tasks=[], broad=True, words=594))) as world:
        result = world.run(LOOKUP)

    assert result.answer == FOUNDER and ["594" in each.prompt for each in calls(world, None)] == [False]


def test_a_guess_that_splices_two_unrelated_sources_is_no_answer():
    docs = library(
        tarn_md="# Tarnby\n\nTarnby is a village in the county of Aldshire.",
        reyl_md="# Tomas Reyl\n\nTomas Reyl was the first sheriff of Westmark.",
    )
    replies = small("Tarnby had 9,999 sheriffs.", "The first sheriff of the county of Tarnby was Tomas Reyl.")

    assert ran("Who was the first sheriff of the county of Tarnby?", replies, docs=[docs], search=[]).answer is None


def test_a_passage_copied_with_its_label_is_left_out():
    docs = library(notes_md=f"# Harlow Mill\n\n{FOUNDER} Harlow Mill closed in 1967.")

    result = ran(LOOKUP, small(f"{FOUNDER}\n\nHarlow Mill (notes.md) closed in 1967."), docs=[docs], search=[])

    assert result.answer == FOUNDER


@pytest.mark.parametrize(("strictness", "kept"), [("balanced", False), ("lenient", True)])
def test_a_sentence_that_the_local_judges_only_just_pass_is_refused(strictness, kept):
    class Unsure(WordEntailer):
        def _one(self, evidence, claim):
            return Entailment(min(0.3, super()._one(evidence, claim).entailed), 0.1)

    with world_of(small(FOUNDER)) as world:
        result = run_with(world, LOOKUP, Unsure(), strictness=strictness)

    assert (result.answer == FOUNDER) == kept
    assert kept or "strays" in result.rejected[0].reason
