"""Kinds of wrong answer that a 3B model gave, each with the right result."""

from dataclasses import dataclass

from delvegraph import runner
from delvegraph.tools import Entailment, Reading
from tests.support.scorers import WordEntailer
from tests.support.world import PAGES, SURVEY, honest, toolbox, world_of


@dataclass
class Pointing:
    """A second reader that points at the same words wherever they occur."""

    words: str
    margin: float

    def read(self, question, text):
        return Reading(self.words, self.margin) if self.words in text else Reading("", -10)


class Doubtful(WordEntailer):
    """Unsure whether a text answers a question."""

    def _one(self, evidence, claim):
        return Entailment(0.3, 0) if "?" in claim else super()._one(evidence, claim)


def answered(question, answer, statement, pages=PAGES, reader=None, entailer=None):
    def reply(request):
        return {"answer": answer, "statement": statement} if request.schema == "Answer" else honest(request)

    with world_of(reply, pages) as world:
        box = toolbox(**world.settings(style="answer"))
        box.reader, box.entailer = reader or box.reader, entailer or box.entailer
        with runner.open_storage(box.settings) as storage:
            return runner.start(question, box, storage), [request.schema for request in world.model.requests]


def test_a_true_statement_that_answers_another_question_is_no_answer():
    result, _ = answered("When did Harlow Mill stop making cloth?", "1950", "Orders fell after 1950.")

    assert result.answer is None
    assert result.rejected[0].reason == "it answers another question"


def test_a_reworded_answer_is_kept_when_the_second_reader_agrees():
    asked = ("When did Harlow Mill shut down for good?", "1967", "Harlow Mill closed in 1967.")

    assert answered(*asked, entailer=Doubtful())[0].answer is None
    assert answered(*asked, entailer=Doubtful(), reader=Pointing("1967", 3))[0].answer == "Harlow Mill closed in 1967."


def test_a_sure_second_reader_overrules_a_neighbouring_year():
    pages = {"Aune Mission": "The Aune Mission was founded in 1879.\nIn 1880 the Aune Mission was founded anew."}

    result, _ = answered(
        "When was the Aune Mission founded?",
        "1880",
        "The Aune Mission was founded in 1880.",
        pages,
        Pointing("1879", 10),
    )

    assert "1880" not in (result.answer or "")


def test_a_season_written_short_is_the_same_period():
    pages = {"Eskby Rovers": "Tomas Reyl captained Eskby Rovers in the 2003–04 season."}
    question = "Who captained Eskby Rovers in the 2003-2004 season?"

    result, _ = answered(question, "Tomas Reyl", "Tomas Reyl captained Eskby Rovers in the 2003–04 season.", pages)

    assert "Tomas Reyl" in result.answer


def test_the_model_is_not_asked_about_a_name_that_no_source_holds():
    result, schemas = answered(
        "Who founded Quarry Bank Works?", "Ines Marlow", "Ines Marlow founded Quarry Bank Works."
    )

    assert (result.answer, schemas) == (None, ["Asks", "NextStep"])


def test_two_sides_without_a_verdict_are_no_answer():
    pages = {**PAGES, "Dale Mill": "Tomas Reyl founded Dale Mill in 1871."}

    def reply(request):
        if request.schema == "Answer" and request.prompt.endswith("Dale Mill founded?"):
            return {"answer": "1871", "statement": "Dale Mill was founded in 1871."}
        return honest(request)

    with world_of(reply, pages) as world:
        result = world.run("Which was founded first, Harlow Mill or Dale Mill?")

    assert (result.answer, result.status) == (None, "partial")
    assert [claim.text[-5:] for claim in result.claims] == ["1871.", "1871."]


def test_a_recast_sentence_that_is_cut_short_is_not_published():
    def reply(request):
        said = honest(request)
        if request.schema == "Section":
            return {"sentences": [" ".join(sentence.split()[:-2]) for sentence in said["sentences"]]}
        return said

    with world_of(reply) as world:
        result = world.run(SURVEY)

    assert result.claims
    assert all(claim.text.endswith(".") for claim in result.claims)


def test_a_miscopied_figure_is_taken_from_the_statement():
    question, statement = "How many inhabitants had Port Selden?", "Port Selden had 14,300 inhabitants."

    assert answered(question, "14030", statement)[0].answer == statement
