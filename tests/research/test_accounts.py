"""Answers of several sentences, and what is said of sources that are no longer in force."""

import pytest

from delvegraph.render import report_markdown
from delvegraph.tools import Entailment
from tests.support.scorers import WordEntailer
from tests.support.world import world_of
from tests.trust.kit import answering, library, model, ran, run_with

from .test_messages import asking

WHY = "Why did Harlow Mill lose its orders?"
CAUSE = "Cheap imported cloth took away most of the mill's orders after 1950."
OLD = "Title: Leave policy\nStatus: Superseded\nDate: 2019-03-01\n\nStaff get 20 days of leave a year.\n"
NEW = "Title: Leave policy 2024\nStatus: Active\nDate: 2024-03-01\n\nStaff get 25 days of leave a year.\n"
DAYS = "How many days of leave a year do staff get?"


def told(question, account, wants="explanation", **replies):
    return ran(question, model(Asks=asking(question, wants), Account={"answer": account}, **replies))


def test_a_sentence_that_fails_gives_way_to_the_words_that_it_retells():
    result = told(WHY, "Cheap imported cloth took away most orders after 1930.")

    assert (result.claims[0].text, result.claims[0].support) == (CAUSE, "quoted")
    assert "1930" not in report_markdown(result)


@pytest.mark.parametrize("account", ["unknown", "The passages do not mention why the orders were lost."])
def test_a_model_that_finds_no_reason_gives_no_answer(account):
    result = told(WHY, account)

    assert (result.answer, [gap.task for gap in result.gaps]) == (None, [WHY])


@pytest.mark.parametrize(("verdict", "opening"), [("yes", "Yes. Ines"), ("no", "Ines"), ("unclear", "Ines")])
def test_a_verdict_opens_the_answer_unless_the_verifier_reads_the_opposite(verdict, opening):
    question, account = "Did Ines Marlow found Harlow Mill?", "Yes, Ines Marlow founded Harlow Mill in 1871."

    assert told(question, account, "yes_no", Ruling={"verdict": verdict}).answer.startswith(opening)


def test_a_bare_yes_is_no_answer():
    assert told("Did Harlow Mill make paper?", "yes", "yes_no", Ruling={"verdict": "yes"}).answer is None


def test_what_holds_now_comes_first_and_the_replaced_source_is_named():
    reply = model(Answer=answering({DAYS: ("25", "Staff get 25 days of leave a year.")}))

    result = ran(DAYS, reply, docs=[library(old_txt=OLD, new_txt=NEW)], search=[])

    assert result.answer == "Staff get 25 days of leave a year. Leave policy is not in force (Status: Superseded)."


def test_a_lapsed_source_is_never_cited_as_current():
    reply = model(Answer=answering({DAYS: ("20", "Staff get 20 days of leave a year.")}))

    result = ran(DAYS, reply, docs=[library(old_txt=OLD)], search=[])

    assert result.answer.startswith("Leave policy is not in force (Status: Superseded).")
    assert "a year. [1, line 5, not in force]" in report_markdown(result)


def test_a_sentence_about_the_prompt_is_never_printed():
    result = told(WHY, f"The passage states that {CAUSE.lower()}")

    assert (result.claims[0].text, result.claims[0].support) == (CAUSE, "verified")


def test_an_account_that_opens_by_declining_is_no_answer():
    assert told(WHY, f"The passages do not say why Harlow Mill lost its orders. {CAUSE}").answer is None


def test_an_aside_does_not_stand_in_for_a_refused_answer():
    assert told(WHY, "Moths ruined the stock in the attic. Ines Marlow founded Harlow Mill in 1871.").answer is None


def test_a_quote_on_another_matter_does_not_stand_in_for_an_invented_reason():
    question = "Why did the weavers strike against night shifts at Harlow Mill?"

    result = told(question, "They struck as cheap imported cloth took away most orders after 1930.")

    assert result.answer is None


def test_the_named_successor_is_read_though_it_uses_other_words():
    old = "Rule: 7\nTitle: Leave\nSuperseded-By: 12\n\nStaff get 20 days of leave a year.\n"
    new = "Rule: 12\nTitle: Time off\n\nEmployees may take 25 days off.\n"
    other = "Staff get a cake a year, and leave it in the kitchen.\n"
    shown = []

    def reading(request):
        shown.append(request.prompt)
        return {"answer": "", "statement": ""}

    ran(DAYS, model(Answer=reading), docs=[library(old_txt=old, new_txt=new, cake_txt=other)], search=[])

    assert shown[0].startswith("# Rule 12: Time off")


def test_a_passage_is_shown_without_quotes_that_would_end_the_reply():
    shown = []

    def reading(request):
        shown.append(request.prompt.partition("Question: ")[0])
        return {"answer": "unknown"}

    pages = {"Harlow Mill": 'Harlow Mill lost its orders for "Eskby Grey" after 1950.'}
    ran(WHY, model(Asks=asking(WHY, "explanation"), Account=reading), pages)

    assert "'Eskby Grey'" in shown[0]


class Unsure(WordEntailer):
    def _one(self, evidence, claim):
        return Entailment(super()._one(evidence, claim).entailed * 0.12, 0.001)


def test_a_loosely_backed_sentence_gives_way_to_all_the_words_behind_it():
    account = "Imported cloth took away most orders and a flood wrecked the old weaving shed."

    with world_of(model(Asks=asking(WHY, "explanation"), Account={"answer": account})) as world:
        result = run_with(world, WHY, Unsure())

    assert [each.reason for each in result.rejected] == ["it strays too far from the source's words"]
    assert result.answer.startswith(f"{CAUSE} A flood on the river Aune")


def test_an_opening_call_is_no_subject():
    question = "Oops, who founded the mill with 40 looms?"
    reply = model(Answer=answering({question: ("Ines Marlow", "Ines Marlow founded the mill with 40 looms.")}))

    assert ran(question, reply).answer.startswith("Ines Marlow")
