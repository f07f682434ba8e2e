import re
import shlex
import socket
import sys
from pathlib import Path

import pytest

from tests.support.world import COMPARISON, LOOKUP, UNANSWERABLE, world_of

ANSWER = "Ines Marlow founded Harlow Mill."
DALE = "Who founded Dale Mill?"


def test_a_piped_run_tells_its_progress_in_plain_lines_and_ends_with_the_answer_and_its_files(cli, world):
    ended = cli("run", LOOKUP, *world.flags(), "--out", "here")

    assert ended.status == 0
    assert ended.out.splitlines()[0] == f"{ANSWER} [1]"
    assert world.web.url_of("Harlow Mill") in ended.out
    assert all(
        str(Path("here", name)) in ended.out and Path("here", name).exists() for name in ("report.md", "report.html")
    )
    for line in (f"  1. {LOOKUP}", "Writing."):
        assert line in ended.err.splitlines()
    assert f"[1] Has passages: {LOOKUP} (" in ended.err and len(ended.err.splitlines()) <= 7
    assert re.search(r"Complete: 3 model calls, [\d,]+ tokens, .* s in the model and .* s outside it", ended.err)
    assert ANSWER not in ended.err and ended.out.count(ANSWER) == 1
    assert "\x1b" not in ended.out + ended.err


def test_quiet_with_json_prints_the_result_and_nothing_else(cli):
    ended = cli("run", LOOKUP, "--example", "--model", "none", "--quiet", "--json")

    assert (ended.json["question"], ended.err) == (LOOKUP, "")


def test_quiet_still_says_that_ollama_is_missing_and_the_best_quote_stands_in_for_an_answer(cli, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{deaf.getsockname()[1]}")
        ended = cli("run", LOOKUP, "--example", "--quiet")

    first, second = ended.err.splitlines()
    assert "no Ollama" in first and "ollama pull" in second
    assert "quotes only" in ended.out.splitlines()[0]
    assert any(line[0:2] == "> " and "Ines Marlow founded Harlow Mill in" in line for line in ended.out.splitlines())


def test_a_gap_is_named_at_the_end(cli, world):
    ended = cli("run", UNANSWERABLE, *world.flags(), "--quiet")

    assert ended.out.startswith("> **No ")
    assert f"## Gaps\n\n- **{UNANSWERABLE}" in ended.out


def test_no_evidence_is_status_3(cli):
    with world_of(pages={}) as world:
        assert cli("run", LOOKUP, *world.flags()).status == 3


def test_a_spent_budget_is_status_4_with_a_command_that_finishes_the_run(cli, world):
    stopped = cli("run", LOOKUP, *world.flags(), "--max-calls", "0", "--quiet")
    resumed = cli(*stopped.err.rpartition("delvegraph ")[2].split())

    assert (stopped.status, resumed.status) == (4, 0)
    assert ANSWER in resumed.out


def test_a_follow_up_on_a_shortened_id_uses_the_evidence_in_hand(cli, world):
    first = world.run(LOOKUP)
    searched = len(world.web.queries)

    ended = cli("ask", first.run_id[:4], "When was Harlow Mill founded?", "--json")

    assert "1871" in ended.json["answer"]
    assert len(world.web.queries) == searched


@pytest.mark.parametrize("typed", ["\n", "\ufeffY\r\n", "what?\n9 Nine\n-1\n+ ?\nyes"])
def test_a_plan_is_approved_from_piped_input_and_a_reply_that_makes_no_sense_changes_nothing(cli, world, typed):
    ended = cli("run", LOOKUP, *world.flags(), "--review", "--json", typed=typed)

    assert ended.json["answer"] == ANSWER


def test_tasks_are_replaced_dropped_and_added(cli, world):
    typed = f"1 {DALE}\n-2\n+ {LOOKUP}\ny\n"

    ended = cli("run", COMPARISON, *world.flags(), "--review", "--json", typed=typed)

    assert [each["task"] for each in ended.json["coverage"]] == [DALE, LOOKUP]


def test_a_plan_is_edited_in_the_users_editor(cli, world, monkeypatch):
    script = f"import pathlib, sys; pathlib.Path(sys.argv[1]).write_text({DALE!r}, 'utf-8-sig')"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-S", "-c", script]))

    ended = cli("run", LOOKUP, *world.flags(), "--review", "--json", typed="e\ny\n")

    assert [each["task"] for each in ended.json["coverage"]] == [DALE]


@pytest.mark.parametrize("typed", ["", "n\n"])
def test_a_plan_that_is_not_approved_leaves_the_run_paused_and_resumable(cli, world, typed):
    paused = cli("run", LOOKUP, *world.flags(), "--review", typed=typed)
    (run,) = cli("runs", "--json").json

    assert (paused.status, paused.out, run["status"], world.web.queries) == (4, "", "review", [])
    assert f"delvegraph resume {run['run_id']}" in paused.err
    assert f"delvegraph resume {run['run_id']}" in cli("show", run["run_id"]).out
    assert ANSWER in cli("resume", run["run_id"], typed="y\n").out


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["run", LOOKUP, "--depth", "bottomless"], "'deep'"),
        (["run", LOOKUP, "--context", "many"], "--context"),
        (["run", LOOKUP, "--max-minutes", "-1"], "max_minutes"),
        (["run", LOOKUP, "--modle", "x"], "--model"),
        (["run", "who", "founded", "it"], "in quotes"),
        (["run", LOOKUP, "--docs", "no\nwhere\x1b[2J"], "--docs"),
        (["run"], "question"),
        (["export", "abc", "--to", "rtf"], "'docx'"),
        (["show", "abc"], "delvegraph runs"),
        (["verify", "missing.md"], "missing.md"),
        (["rnu"], "'run'"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(cli, arguments, named):
    ended = cli(*arguments)

    assert (ended.status, ended.out, ended.err.count("\n")) == (2, "", 1)
    assert ended.err.startswith("delvegraph: ") and named in ended.err and "\x1b" not in ended.err
