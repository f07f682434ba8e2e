"""Answers of several sentences, and what is said of sources that are no longer in force."""

import pytest

from delvegraph.render import report_markdown
from tests.trust.kit import answering, library, model, ran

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
