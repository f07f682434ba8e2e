"""Chains are followed a link at a time."""

import pytest

from tests.support.world import CHAIN, LOOKUP, world_of
from tests.trust.kit import answering, model, ran

PAGES = {
    "Grey Harbour": "Ada Quist painted Grey Harbour.",
    "Ada Quist": "Ada Quist was born in Port Selden.",
    "Port Selden": "The river Aune runs through Port Selden.",
    "Aune": "The Aune rises on Thorn Fell.",
}
FORMS = [
    "On which fell does the river through the birthplace of the painter of Grey Harbour rise?",
    "On which fell does the river through the birthplace of Ada Quist rise?",
    "On which fell does the river through Port Selden rise?",
    "On which fell does the Aune rise?",
]
STEPS = ["Who painted Grey Harbour?", "Where was Ada Quist born?", "Which river runs through Port Selden?"]
NAMES = ["Ada Quist", "Port Selden", "Aune", "Thorn Fell"]


def test_four_hops_are_each_verified_within_a_hosts_usual_recursion_limit():
    reply = model(
        NextStep=lambda request: {"next": STEPS[FORMS.index(request.prompt)]},
        Rewritten=lambda request: {"question": FORMS[1 + NAMES.index(request.prompt.rpartition("Name: ")[2])]},
        Answer=answering(dict(zip([*STEPS, FORMS[3]], zip(NAMES, PAGES.values(), strict=True), strict=True))),
    )

    result = ran(FORMS[0], reply, PAGES)

    assert (result.status, result.verdicts, result.claims[0].text) == ("complete", [], PAGES["Aune"])
    assert {claim.text for claim in result.claims if claim.support == "verified"} == set(PAGES.values())


def test_a_rewritten_question_may_not_gain_a_subject_of_the_models_own():
    with world_of(model(Rewritten={"question": "Who founded Dale Mill?"})) as world:
        result = world.run(CHAIN)

    assert result.answer is None and result.gaps
    assert "Who founded Dale Mill?" not in world.web.queries


def test_a_link_that_leads_nowhere_is_evidence_and_no_answer():
    result = ran(CHAIN, pages={"Ines Marlow": "Ines Marlow was born in Port Selden."})

    assert (result.answer, result.claims[0].section) == (None, "Evidence")
    assert result.claims[0].text == "Ines Marlow was born in Port Selden."


@pytest.mark.parametrize("name", ["Harlow Mill", "1871"])
def test_a_known_name_or_a_figure_is_no_link(name):
    with world_of(model(Answer={"answer": "", "statement": ""}, Link={"name": name})) as world:
        result = world.run(LOOKUP)

    assert [request.schema for request in world.model.requests] == ["Asks", "Answer", "NextStep", "Link", "Account"]
    assert result.answer.startswith("Ines Marlow founded Harlow Mill.")


def test_a_rewritten_question_may_not_lose_a_name_that_no_link_dealt_with():
    question = "When did the sister of Zelda found Harlow Mill?"
    dated = ("1871", "Ines Marlow founded Harlow Mill in 1871.")
    reply = model(
        NextStep={"next": LOOKUP},
        Rewritten={"question": "When did the sister Ines Marlow found the mill?"},
        Answer=answering({"When did the sister Ines Marlow found the mill?": dated}),
    )

    assert ran(question, reply).answer is None
