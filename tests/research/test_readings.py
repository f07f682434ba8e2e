"""A name that belongs to several things."""

import pytest

from delvegraph import runner
from tests.support.world import LOOKUP, toolbox, world_of
from tests.trust.kit import answering, model, texts

WHERE_BORN = "Where was Ada Quist born?"
TWO_PEOPLE = {
    "Ada Quist (engineer)": "Ada Quist was an engineer of lighthouses. Ada Quist was born in Port Selden.",
    "Ada Quist (painter)": "Ada Quist is a painter of river scenes. Ada Quist was born in Thornwick.",
}


def birthplace(request):
    town = "Port Selden" if "Port Selden" in request.prompt else "Thornwick"
    return answering({request.prompt.rpartition("Question: ")[2].strip(): (town, f"Ada Quist was born in {town}.")})(
        request
    )


def run(question, pages=TWO_PEOPLE, choose=None):
    with world_of(model(Answer=birthplace), pages) as world:
        box = toolbox(**world.settings())
        with runner.open_storage(box.settings) as storage:
            return runner.start(question, box, storage, choose=choose)


def readings_noted(result):
    return [note for note in result.notes if "several readings" in note]


def test_an_unattended_run_says_which_reading_it_took_and_does_not_mix_them():
    result = run(WHERE_BORN)

    (note,) = readings_noted(result)
    assert "engineer" in note.partition("Left out")[0] and "painter" in note.partition("Left out")[2]
    assert texts(result) == ["Ada Quist was born in Port Selden."]


def test_an_attended_run_asks_once_and_answers_for_the_choice():
    offered = []

    result = run(
        WHERE_BORN, choose=lambda choices: offered.append(choices) or next(c for c in choices if "painter" in c)
    )

    assert ([len(each) for each in offered], result.answer) == ([2], "Ada Quist was born in Thornwick.")


def test_people_are_also_told_apart_by_their_years():
    pages = {
        "Lighthouse builders": "Ada Quist (1790-1861) was an engineer. Ada Quist was born in Port Selden.",
        "River art": "Ada Quist (born 1975) is a painter of river scenes. Ada Quist was born in Thornwick.",
    }

    assert readings_noted(run(WHERE_BORN, pages))


@pytest.mark.parametrize(
    ("question", "pages"),
    [
        ("Where was the engineer Ada Quist born?", TWO_PEOPLE),
        (
            LOOKUP,
            {"Harlow Mill": "Harlow Mill is a mill of 1871.", "Harlow Mill | Guide": "Harlow Mill is a mill of 1873."},
        ),
    ],
)
def test_nobody_is_asked_where_the_question_or_the_sources_mean_one_thing(question, pages):
    assert not readings_noted(run(question, pages, choose=pytest.fail))
