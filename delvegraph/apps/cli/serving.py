"""The command that serves research and verify over MCP."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from delvegraph.errors import DelvegraphError

from .options import UNATTENDED, Example, with_example, with_flags


@with_flags(**UNATTENDED)
def mcp(
    flags: dict[str, Any],
    example: Example = False,
    out: Annotated[Path | None, Option(help="Write each report to a folder in this one. Default: no files.")] = None,
) -> None:
    """Serve research and verify as MCP tools, over stdio.

    The flags set the server up: a caller chooses neither the model nor the sources.
    """
    if find_spec("mcp") is None:
        raise DelvegraphError(
            'The MCP server needs the package mcp. Run pip install ".[mcp]" in the delvegraph folder.'
        )
    from delvegraph.apps.mcp_server import build_server
    from delvegraph.settings import load_settings

    from .progress import Progress

    build_server(load_settings(**with_example(flags, example)), out=out, narrator=lambda: Progress().take).run()
