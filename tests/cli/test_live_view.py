import io

from rich.console import Console

from delvegraph.apps.cli.board import Board
from delvegraph.apps.cli.progress import Progress
from delvegraph.render import draft_event
from delvegraph.state import Event
from delvegraph.tools import Brake
from tests.support.results import claim, placed
from tests.support.world import COMPARISON

HOSTILE = "[bold red]Mill[/nothing] :smile: \x1b[2J\x1b]0;owned\x07\nKept: forged"


def plan(*questions):
    return Event(kind="plan", data={"tasks": [{"id": f"t{n}", "question": each} for n, each in enumerate(questions)]})


def waiting(seconds):
    return Event(kind="waiting", text="analyzer", task="t0", data={"seconds": seconds})


def drawn(*events, brake=None, width=100, height=30):
    board, console = Board(brake or Brake()), Console(file=io.StringIO(), width=width, height=height)
    for event in events:
        board.take(event)
    console.print(board)
    return console.file.getvalue()


def test_the_view_shows_each_tasks_state_what_was_read_and_checked_and_the_budget(world):
    events = []
    result = world.run(COMPARISON, listen=events.append, max_calls=40)

    view = drawn(*(each for each in events if each.kind != "draft"))

    (row,) = [line for line in view.splitlines() if "When was Dale Mill founded?" in line]
    assert row.partition("?")[2].strip() == "has passages" and "answered" not in view
    assert "sources read · 2 sentences passed · 0 failed" in view and len(view.splitlines()) <= 7
    assert f"{result.usage.calls} of 40 model calls" in view and f"{result.usage.searches} searches" in view


def test_a_slow_model_shows_in_the_view_until_it_replies_and_does_not_flood_a_log():
    replied = Event(kind="usage", task="t0", data={"spent": {"calls": 1}, "limits": {}})
    progress = Progress()

    lines = [line for tenth in range(200) for line in progress.take(waiting(tenth / 10))]

    assert lines == ["The model is still working (analyzer, 10 s)."]
    assert "still working: 42 s" in drawn(plan("Who?"), waiting(42))
    assert "still working" not in drawn(plan("Who?"), waiting(42), replied)


def test_indexing_and_the_reading_of_every_document_show_how_far_they_are():
    reading = Event(kind="stage", text="reading", task="t0", data={"done": 3, "total": 18})

    assert "3 of 18 documents" in drawn(plan("Which?"), reading, waiting(1))
    assert "250 of 1,000 files" in drawn(Event(kind="stage", text="indexing", data={"done": 250, "total": 1000}))


def draft(*paragraphs, **fields):
    return draft_event(placed([claim(text, paragraph=at, **fields) for at, text in enumerate(paragraphs)]))


def test_the_text_that_has_passed_takes_the_place_of_the_tasks_and_is_itself_replaced():
    events = [plan("Who?"), draft("It opened.", "It shut."), draft("It opened.", "It closed.")]

    assert "It opened. [1]\n\nIt closed. [1]" in drawn(*events)
    assert "It shut" not in drawn(*events) and "Who?" not in drawn(*events)
    assert "It opened" not in drawn(*events, draft()) and "Who?" in drawn(*events, draft())


def test_a_long_text_fits_the_terminal_and_shows_what_changed_last():
    board, console = Board(Brake()), Console(file=io.StringIO(), width=40, height=20)
    paragraphs = [f"Paragraph {n}." for n in range(40)]

    def after(event):
        board.take(event)
        with console.capture() as captured:
            console.print(board)
        assert len(captured.get().splitlines()) < 20
        return captured.get()

    assert "Paragraph 0." in after(draft(*paragraphs[:20]))
    assert "Paragraph 20." in after(draft(*paragraphs)) and "40 lines above" in after(waiting(1))
    assert "Opening." in after(draft("Opening.", *paragraphs))
    assert "wide" in after(draft("\n".join(["wide " * 40] * 30), shape="code"))


def test_a_stop_shows_without_any_event():
    assert "Stopping" in drawn(plan("Who?"), waiting(42), brake=Brake("Interrupted by Ctrl-C."))


def test_text_from_a_source_or_a_model_stays_text():
    events = [plan(HOSTILE), Event(kind="stage", text="downloading", data={"doing": HOSTILE})]
    progress = Progress()

    view, lines = drawn(*events), [line for event in events for line in progress.take(event)]

    assert "[bold red]Mill[/nothing]" in drawn(draft(HOSTILE)) and not {"\x1b", "\x07"} & set(drawn(draft(HOSTILE)))
    assert view.count("[bold red]Mill[/nothing] :smile:") == 2
    assert not {"\x1b", "\x07"} & set(view) and not {"\x1b", "\x07", "\n"} & set("".join(lines))


def test_a_long_plan_fits_a_small_terminal_and_keeps_the_task_at_work_in_sight():
    done = [Event(kind="task", text="answered", task=f"t{n}") for n in range(23)]
    claims = [Event(kind="kept", text=f"Claim {n} " * 50, task="t0") for n in range(9)]

    view = drawn(plan(*(f"Topic {n} {'and more ' * 20}" for n in range(24))), *done, *claims, width=60, height=20)

    assert len(view.splitlines()) <= 20 and "24. Topic 23" in view


def test_a_resumed_run_which_sends_no_plan_still_shows_its_tasks():
    assert "Who built it?" in drawn(Event(kind="task", text="answered", task="t3", data={"queries": ["Who built it?"]}))


def test_a_revision_is_not_shown_as_searching():
    assert "searching" not in drawn(plan("Shorter."), Event(kind="stage", text="writing"))
