"""How a run ends at the terminal: the report, the cost, and where the files are."""

from pathlib import Path

from delvegraph.state import Result, Usage

from .screen import Screen, counted, duration

COLOURS = {"complete": "green", "running": "cyan", "queued": "dim", "failed": "red", "damaged": "red"}
"""By status. Any other is yellow."""


def print_report(result: Result, screen: Screen, *, whole: bool) -> None:
    """Set for a terminal, and as Markdown in a pipe. A run that just ended has shown its question and notes already."""
    from delvegraph.render import as_markdown, report_blocks

    from .report import print_blocks

    shown = result if whole else result.model_copy(update={"title": None, "notes": []})
    blocks = report_blocks(shown, paths=screen.fancy)[0 if whole else 1 :]
    if screen.fancy:
        print_blocks(blocks, screen.console)
    else:
        screen.write(as_markdown(blocks))


def print_files(folder: Path, screen: Screen) -> None:
    screen.line(("Report:   ", "dim"), (str(folder / "report.md"), "cyan"))
    screen.line(("Evidence: ", "dim"), (str(folder / "report.html"), "cyan"))


def cost_of(usage: Usage) -> str:
    spent = (
        (usage.calls, "model call", ""),
        (usage.prompt_tokens + usage.completion_tokens, "token", ""),
        (usage.searches, "search", "searches"),
        (usage.fetches, "page", ""),
    )
    counts = ", ".join(counted(*each) for each in spent if each[0]) or "no model call and no search"
    inside, outside = usage.seconds_in_model, usage.seconds_outside_model
    if inside:
        return f"{counts}; {duration(inside)} in the model and {duration(outside)} outside it"
    return f"{counts}; {duration(outside)}" if outside else counts
