"""The command that indexes a library before any question is asked of it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from delvegraph.errors import Stop


def index(paths: Annotated[list[Path], Argument(help="Files and folders, as for --docs.", show_default=False)]) -> None:
    """Read and embed all of a library now, so that no question waits for it."""
    from delvegraph.settings import load_settings
    from delvegraph.state import Event
    from delvegraph.tools import Library, Pace

    from .screen import Screen, counted
    from .terminal import EXIT, Terminal

    settings, screen = load_settings(), Screen()
    library = Library(paths, settings.home)
    try:
        with Terminal(quiet=False) as terminal:

            def show(event: Event) -> None:
                if terminal.brake.reason:
                    raise Stop(terminal.brake.reason)
                terminal.show(event)

            reading = Pace(show, "file")
            indexed = library.refresh(reading.progress, reading.doing)
            if settings.on("embeddings"):
                library.embed(Pace(show, "passage").progress, everything=True)
    except Stop as stop:
        Screen(stderr=True).line((str(stop), "yellow"), " The same command goes on from here.")
        raise Exit(EXIT["stopped"]) from None
    for name, cause in indexed.skipped:
        screen.line(f"Skipped {name}: {cause}")
    for name, what in indexed.partly_read:
        screen.line(f"Not read in {name}: {what}.")
    loaded, skipped = counted(indexed.loaded, "file"), len(indexed.skipped)
    screen.line(f"{loaded} indexed, {indexed.reread:,} of them just now. {skipped:,} skipped.")
