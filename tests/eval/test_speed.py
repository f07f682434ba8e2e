"""The speed benchmark's replay of stored runs."""

import pytest

from delvegraph import runner
from delvegraph.eval.benchmarks import speed
from delvegraph.eval.benchmarks.replay import CAPABLE, SMALL, Replay
from delvegraph.graph import Toolbox
from delvegraph.settings import EXAMPLE_LIBRARY, load_settings
from tests.support.scorers import WordEntailer, WordRanker
from tests.support.world import LOOKUP, SURVEY


def answered(question, home, **flags):
    settings = load_settings(docs=[EXAMPLE_LIBRARY], disable=["embeddings"], home=home, **flags)
    with runner.open_storage(settings) as storage:
        return runner.start(question, Toolbox(settings, ranker=WordRanker(), entailer=WordEntailer()), storage)


@pytest.mark.parametrize("question", [LOOKUP, SURVEY])
def test_a_stored_run_is_made_again_without_its_model(question, world, tmp_path):
    first = answered(question, tmp_path / "recorded", **world.model.settings("openai"))
    (run,) = speed.recordings(tmp_path / "recorded", [])

    with Replay() as server:
        server.play(run.calls)
        again = answered(run.question, tmp_path / "again", provider="openai", base_url=server.url, model=run.model)
        server.play(run.calls)
        small = answered(run.question, tmp_path / "again", provider="openai", base_url=server.url, model=SMALL)

    assert [each.text for each in again.claims] == [each.text for each in first.claims] != []
    assert (again.judge, small.judge, server.unheard) == (CAPABLE, None, 0)
    assert run.is_report == (question == SURVEY)


def test_a_home_without_runs_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        speed.main([str(tmp_path)])
    assert "has no finished run" in capsys.readouterr().err
