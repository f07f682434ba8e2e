"""The commands that research: run, resume and ask."""

from typing import Annotated, Any

from typer import Argument

from .options import RUN, Example, Json, Out, Quiet, RunId, with_example, with_flags

Question = Annotated[str, Argument(help="What to find out, in any language.", show_default=False)]


@with_flags(**RUN)
def run(
    question: Question,
    flags: dict[str, Any],
    example: Example = False,
    out: Out = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Research a question and write a cited report."""
    from delvegraph import runner
    from delvegraph.graph import Toolbox, new_run_id
    from delvegraph.settings import load_settings

    from .terminal import Terminal, default_folder

    settings, run_id = load_settings(**with_example(flags, example)), new_run_id()
    folder = out or default_folder(question, run_id)
    with runner.open_storage(settings) as storage, Terminal(quiet) as terminal:
        box = Toolbox(settings, run_id=run_id, brake=terminal.brake)
        terminal.limit(settings)
        result = runner.start(question, box, storage, out=folder, listen=terminal.show, review=terminal.review)
    terminal.finish(result, folder, json)


@with_flags(**RUN)
def resume(run_id: RunId, flags: dict[str, Any], out: Out = None, json: Json = False, quiet: Quiet = False) -> None:
    """Finish a stopped, paused or killed run.

    It needs no other flag; one that is given replaces the stored setting.
    """
    from delvegraph import runner
    from delvegraph.graph import Toolbox
    from delvegraph.settings import load_settings

    from .terminal import Terminal, folder_of

    settings = load_settings(**flags)
    changes = {name: getattr(settings, name) for name in flags}
    with runner.open_storage(settings) as storage, Terminal(quiet) as terminal:
        folder = out or folder_of(runner.record_of(storage, run_id))
        box = Toolbox(settings, brake=terminal.brake)
        terminal.limit(runner.settings_of(storage, run_id, **flags), counts=False)
        result = runner.resume(
            run_id, box, storage, changes=changes, out=folder, listen=terminal.show, review=terminal.review
        )
    terminal.finish(result, folder, json)


@with_flags(**RUN)
def ask(
    run_id: RunId, question: Question, flags: dict[str, Any], out: Out = None, json: Json = False, quiet: Quiet = False
) -> None:
    """Ask a follow-up on a run.

    It uses the run's evidence first, and searches only for what is missing.
    """
    from delvegraph import runner
    from delvegraph.graph import Toolbox, new_run_id
    from delvegraph.settings import load_settings

    from .terminal import Terminal, default_folder

    with runner.open_storage(load_settings(**flags)) as storage, Terminal(quiet) as terminal:
        earlier = runner.result_of(storage, run_id).run_id
        box = Toolbox(runner.settings_of(storage, earlier, **flags), run_id=new_run_id(), brake=terminal.brake)
        folder = out or default_folder(question, box.run_id)
        terminal.limit(box.settings)
        result = runner.start(
            question, box, storage, out=folder, follows=earlier, listen=terminal.show, review=terminal.review
        )
    terminal.finish(result, folder, json)
