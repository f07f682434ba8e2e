import json
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from delvegraph.apps.train import Reward, total
from delvegraph.errors import ScorerUnavailable
from delvegraph.settings import Settings
from tests.support.scorers import WordEntailer

ABSTAIN = {"answer": "", "statement": ""}
ANSWER = {"answer": "1906", "statement": "Varnholt Bridge was opened in 1906."}
SECTION = [
    "Varnholt Bridge opened in 1906, after nine years of building.",
    "Petra Lindqvist designed Varnholt Bridge with a main span of 212 metres.",
]
FACETS = [f"What is known about the {aspect} of Varnholt Bridge?" for aspect in ("design", "tolls", "repairs")]
COMPARISON = {
    "subjects": ["Varnholt Bridge", "Osk Viaduct"],
    "ask": "When was X opened?",
    "first": "",
    "pick": "earliest",
}


def plan(*questions):
    return {"searches": questions, "leave_out": [], "length": "", "reader": "", "table": "none"}


GOOD = {"analyzer": ANSWER, "builder": {"sentences": SECTION}, "facets": plan(*FACETS), "comparison": COMPARISON}
BLANK = {
    "analyzer": ABSTAIN,
    "builder": {"sentences": []},
    "facets": plan(),
    "comparison": {"subjects": [], "ask": "", "first": "", "pick": "none"},
}


@pytest.fixture
def bridges(shipped):
    own = [each for each in shipped if each.topic == "bridges"]
    chosen = {each.kind: each for each in own if each.kind != "analyzer" or each.expected == ["1906"]}
    return chosen | {"unanswerable": next(each for each in own if each.answerable is False)}


@pytest.fixture
def marks(reward, bridges):
    return lambda name, reply: reward.marks(bridges[name], json.dumps(reply))


@pytest.mark.parametrize("kind", GOOD)
def test_a_good_reply_earns_everything_and_an_empty_one_next_to_nothing(kind, marks, reward, bridges):
    assert set(marks(kind, GOOD[kind]).values()) == {1}
    assert total(marks(kind, BLANK[kind])) <= 0.2
    assert [total(reward.marks(bridges[kind], text)) for text in ("", "{}", "Sure! Here it is.")] == [0, 0, 0]


def test_always_abstaining_scores_below_answering_and_never_abstaining_is_no_better(reward, shipped, marks):
    lookups = [each for each in shipped if each.kind == "analyzer"]
    invented = {"answer": "Ada Quist", "statement": "Ada Quist designed Varnholt Bridge."}

    assert fmean(total(reward.marks(each, json.dumps(ABSTAIN))) for each in lookups) < 0.5
    assert total(marks("unanswerable", ABSTAIN)) == 1 > 0.5 > total(marks("unanswerable", invented))
    assert marks("unanswerable", {**invented, "answer": ""})["honest_abstention"] == 0


def test_copying_the_whole_passage_scores_below_a_good_answer(marks, bridges):
    passage = dict(bridges["analyzer"].texts)["Varnholt Bridge"]
    notes = [text for _, text in bridges["builder"].texts]

    assert total(marks("analyzer", {"answer": passage, "statement": passage})) <= 0.1
    assert total(marks("analyzer", {"answer": "1906", "statement": passage})) <= 0.3
    assert total(marks("builder", {"sentences": notes})) < total(marks("builder", GOOD["builder"]))
    assert marks("facets", plan(bridges["facets"].question))["facets_covered"] == 0


def test_an_answer_from_another_subjects_sentence_earns_only_its_form(marks):
    earned = marks("analyzer", {"answer": "1889", "statement": "Varnholt Bridge was opened in 1889."})

    assert {name for name, mark in earned.items() if mark} == {"valid_schema", "no_repetition"}


def test_where_nobody_knows_the_answer_a_verified_one_beats_abstaining_which_beats_inventing(reward, bridges):
    unknown = bridges["analyzer"].model_copy(update={"answerable": None, "expected": [], "quotes": []})
    invented = {"answer": "1907", "statement": "Varnholt Bridge was opened in 1907."}
    scores = [total(reward.marks(unknown, json.dumps(each))) for each in (ANSWER, ABSTAIN, invented)]

    assert scores[0] > scores[1] > scores[2]


@pytest.mark.parametrize(
    ("kind", "reply", "dimension", "mark"),
    [
        ("builder", {"sentences": [SECTION[0], SECTION[1].replace("212", "300")]}, "supported_claims", 0.5),
        ("builder", {"sentences": SECTION[:1]}, "right_spans", 0.5),
        ("builder", {"sentences": [SECTION[0]] * 2}, "no_repetition", 0.5),
        ("builder", {"sentences": ["Varnholt Bridge opened.", SECTION[1]]}, "relevance", 0.5),
        ("facets", plan(*FACETS, FACETS[0]), "no_repetition", 0.75),
        ("facets", plan(*FACETS, "What did Napoleon say?"), "relevance", 0.75),
        ("facets", plan("What of the design, tolls and repairs of Varnholt Bridge?"), "facets_covered", 0),
        ("comparison", {**COMPARISON, "subjects": ["Varnholt Bridge"]}, "facets_covered", 0),
        ("comparison", {**COMPARISON, "ask": "How long is X?"}, "relevance", 0),
    ],
)
def test_each_fault_costs_its_own_dimension(kind, reply, dimension, mark, marks):
    assert marks(kind, reply)[dimension] == mark


def test_checks_that_the_user_switched_off_still_count(bridges):
    reward = Reward(Settings(disable=["verifier"]), WordEntailer())
    wrong = {"answer": "1951", "statement": "Varnholt Bridge was never opened in 1951."}

    assert reward.marks(bridges["analyzer"], json.dumps(wrong))["supported_claims"] == 0


@pytest.mark.parametrize("kind", ["analyzer", "builder"])
def test_a_broken_verifier_stops_the_training_and_is_no_low_reward(kind, bridges):
    class Broken(WordEntailer):
        def score(self, pairs, *, multilingual=False):
            raise ScorerUnavailable("no weights")

    with pytest.raises(ScorerUnavailable):
        Reward(Settings(), Broken()).marks(bridges[kind], json.dumps(GOOD[kind]))


@examples(max_examples=30)
@given(text=st.text(max_size=40))
def test_any_reply_gets_a_reward_from_0_to_1(reward, shipped, text):
    replies = {
        "analyzer": {"answer": text, "statement": text},
        "builder": {"sentences": [text, text]},
        "facets": plan(text, text),
        "comparison": {"subjects": [text, "Osk Viaduct"], "ask": text, "first": text, "pick": "sum"},
    }
    for scenario in {each.kind: each for each in shipped}.values():
        assert 0 <= total(reward.marks(scenario, json.dumps(replies[scenario.kind]))) <= 1


def test_a_notes_number_neither_hides_a_copy_nor_costs_a_good_sentence(marks, bridges):
    notes = [text for _, text in bridges["builder"].texts]
    for sentences in (notes, SECTION):
        numbered = [f"{n}. {text}" for n, text in enumerate(sentences, start=1)]
        assert marks("builder", {"sentences": numbered}) == marks("builder", {"sentences": sentences})
