"""The answer as it is written, and what the run cost."""

import threading
from collections import Counter

import pytest

from delvegraph.render import draft_event, draft_html, report_markdown
from delvegraph.tools.model import in_flight
from tests.support.judge import lines_of
from tests.support.model_server import Fault
from tests.support.results import claim, result
from tests.support.world import LOOKUP, SURVEY, honest, section_in, world_of
from tests.trust.kit import CLOTH, FOUNDED, GREW, WEAK, calls, citing, model, repairing

from .test_reports import PARTS, by_section, in_sections, section

FLOOD = "A flood on the river Aune wrecked the weaving shed."


def cited(text):
    return citing(text.replace(".", " [?]."))


def watched(reply, question=LOOKUP, **flags):
    """The world, the result, and in their order the text of each draft and the role of each call that ended."""
    events = []
    with world_of(reply) as world:
        ended = world.run(question, listen=events.append, **flags)
    return world, ended, [each.text for each in events if each.kind in ("draft", "usage")]


def judged(world):
    return Counter(line["text"] for each in calls(world, "Verdicts") for line in lines_of(each, "sentence"))


def test_an_everyday_answer_is_told_after_its_three_calls_and_the_last_draft_is_the_report():
    _, ended, told = watched(honest)

    assert told[:3] == ["planner", "builder", "judge"] and ended.usage.calls == 3
    assert told[3].startswith("Ines Marlow founded Harlow Mill. [1]\n\n## Sources") and told[3:] == [told[3]] * 2
    assert told[-1] in report_markdown(ended)


def test_a_paragraph_waits_for_its_repair_and_the_others_do_not():
    def repair(request):
        return repairing(cited(f"{GREW} {FLOOD}")(request))

    _, _, told = watched(model(Writer=cited(f"{FOUNDED}\n\n{GREW} It cost 7,777 crowns."), Repairs=repair))

    assert FOUNDED in told[3] and GREW not in told[3] and told[4] == "repair"
    assert all(each in told[-1] for each in (FOUNDED, GREW, FLOOD)) and "7,777" not in "".join(told)


def test_a_step_that_waits_keeps_its_number_and_a_row_waits_whole():
    steps = f"1. {FOUNDED[:-1]} [?].\n2. It cost 7,777 crowns [?].\n3. {GREW[:-1]} [?]."
    table = "| Mill | Founded | Looms |\n| --- | --- | --- |\n| Harlow Mill | 1871 [?] | 7,777 [?] |"

    _, _, told = watched(model(Writer=citing(f"{steps}\n\n{table}")))

    assert f"\n2. …\n3. {GREW}" in told[3] and "|" not in told[3]


def test_quotes_and_padding_that_the_last_gate_takes_back_are_never_told():
    padded = cited("Zorblat Quux painted the murals.\n\nHarlow Mill ran 260 looms.")

    assert not any(watched(honest, model="none")[2])
    assert "260" not in "".join(watched(model(Writer=padded), "Who painted the murals of Harlow Mill?", **WEAK)[2])


@pytest.mark.parametrize("flags", [{}, {"parallel_calls": 4}, WEAK], ids=["one slot", "four slots", "no judge"])
def test_a_section_is_told_before_the_last_is_written_and_no_sentence_is_judged_twice(flags):
    seen, in_time = threading.Event(), []

    def writer(request):
        in_time.extend([] if section_in(request) else [seen.wait(60)])
        return section(request)

    def listen(event):
        if event.kind == "draft" and f"## Looms\n\n{PARTS['Looms']}" in event.text:
            seen.set()

    with world_of(in_sections(Writer=writer)) as world:
        ended = world.run(SURVEY, listen=listen, **flags)

    assert in_time == [True] and ended.status == "complete" and bool(ended.judge) == (flags is not WEAK)
    assert len(calls(world, "Verdicts")) == 3 * (flags is not WEAK) and set(judged(world).values()) <= {1}


def test_a_section_that_is_written_again_is_replaced_and_only_its_new_sentences_are_judged():
    change = "Tell of the flood, not the growth."

    def writer(request):
        return cited(f"{FOUNDED}\n\n{FLOOD}")(request) if change in request.prompt else section(request)

    world, _, told = watched(in_sections(Writer=writer, Review={"faults": [{"part": 2, "change": change}]}), SURVEY)

    before, after = told[told.index("peer_reviewer") - 1], told[told.index("peer_reviewer") + 3]
    assert GREW in before and GREW not in after and all(each in after for each in (FOUNDED, FLOOD, CLOTH))
    assert (judged(world)[FOUNDED], judged(world)[FLOOD], max(judged(world).values())) == (1, 1, 1)


def test_judging_early_does_not_spend_the_calls_that_writing_needs():
    world, _, _ = watched(in_sections(), SURVEY)
    needed = len(calls(world)) - len(calls(world, "Verdicts")) - len(calls(world, "Review"))

    _, ended, _ = watched(in_sections(), SURVEY, max_calls=needed)

    assert list(by_section(ended)) == ["Answer", "Looms", "Cloth"]


def test_a_draft_stays_text_on_a_page():
    html = draft_html(draft_event(result([claim("It is <img src=x> and `<b>`.")])))

    assert "&lt;img src=x&gt;" in html and "<img" not in html and "<b>" not in html


@pytest.mark.parametrize(("reply", "question"), [(honest, LOOKUP), (in_sections(), SURVEY)], ids=["answer", "report"])
def test_a_writers_server_error_is_a_stop_and_its_resume_asks_only_what_is_lacking(reply, question):
    def failing(request):
        fails = not request.schema and (question == LOOKUP or section_in(request) == "Looms")
        return Fault("boom", status=500) if fails else reply(request)

    with world_of(failing) as world:
        stopped = world.run(question)
        again = world.resume(stopped.run_id)
        world.model.reply = reply
        ended = world.resume(stopped.run_id)

    assert (stopped.status, stopped.stopped_by, again.status) == ("stopped", "model", "stopped")
    assert "HTTP 500" in stopped.stopped and (CLOTH in by_section(stopped).values()) == (question == SURVEY)
    assert ended.status == "complete" and len(calls(world, "Plan")) == 1


def test_calls_that_overlap_count_once(monkeypatch):
    watch, moments = in_flight.Stopwatch(), iter([10, 12, 15, 17, 30, 31, 31])
    monkeypatch.setattr(in_flight, "time", type("Time", (), {"monotonic": lambda: next(moments)}))

    with watch, watch:
        pass

    with watch:
        assert watch.seconds() == 7 + 1


def test_a_resumed_run_adds_to_the_time_that_it_had_spent():
    with world_of(model(Plan=lambda request: Fault(honest(request), delay=0.5))) as world:
        stopped = world.run(LOOKUP, max_calls=1)
        first, whole = stopped.usage, world.resume(stopped.run_id, max_calls=9).usage

    assert 0.5 <= first.seconds_in_model < whole.seconds_in_model
    assert 0 < first.seconds_outside_model < whole.seconds_outside_model
