"""The command line. Commands import what they need when they run, so that `--help` loads no heavy library."""

import io
import sys
from typing import Annotated, Any

from typer import Abort, Context, Exit, Option, Typer, TyperException
from typer.main import get_command

from delvegraph.errors import AwaitingReview, DelvegraphError, UsageError

from . import batching, configuring, evaluating, researching, serving, setting_up, stored, training, verifying
from .indexing import index
from .options import Command

__all__ = ["app", "main"]

app = Typer(
    help="Deep research on your own machine, with every sentence checked against a stored source.",
    epilog='Try: delvegraph run "Who founded Harlow Mill?" --example',
    context_settings={"help_option_names": ["--help", "-h"]},
    pretty_exceptions_enable=False,  # they would print local variables, keys among them
)
_SET_UP: list[Command] = [
    setting_up.setup,
    index,
    configuring.config,
    configuring.trust,
    evaluating.doctor,
    training.train,
]
_PANELS: dict[str, list[Command]] = {
    "Research": [researching.run, researching.chat, serving.serve, researching.resume, verifying.verify],
    "From an earlier run": [researching.ask, researching.deeper, researching.reject, researching.refresh],
    "Stored runs": [stored.runs, stored.search, stored.show, stored.export, stored.delete, stored.folders],
    "Many questions, and other apps": [batching.batch, batching.worker, serving.mcp],
    "Set-up": _SET_UP,
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.add_typer(evaluating.eval_app, name="eval", rich_help_panel="Set-up")


@app.callback(invoke_without_command=True)
def _front(ctx: Context, version: Annotated[bool, Option("--version", help="Print the version.")] = False) -> None:
    if version:
        from importlib import metadata

        print(f"delvegraph {metadata.version('delvegraph')}")
        raise Exit
    if ctx.invoked_subcommand is None:
        print(ctx.get_help())
        raise Exit(2)


def main() -> None:
    """Exit status: 0 report written, 1 error or problems found, 2 usage, 3 no evidence, 4 stopped and resumable."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
            stream.reconfigure(errors="replace")
    try:
        status = _with_metavars(get_command(app))(prog_name="delvegraph", standalone_mode=False)
    except TyperException as error:
        status = _complain(_usage_line(error), error.exit_code)
    except DelvegraphError as error:
        status = _complain(
            str(error), 2 if isinstance(error, UsageError) else 4 if isinstance(error, AwaitingReview) else 1
        )
    except Abort:
        status = 1
    try:
        print(end="", flush=True)
    except OSError:  # the reader has left, which Python would otherwise report as it exits
        from .screen import discard

        discard(sys.stdout)
    sys.exit(status or 0)


def _with_metavars(command: Any) -> Any:
    """Typer's help names Python types, and shows even a switch as taking a <bool>."""
    for option in command.get_params(Context(command, help_option_names=["--help", "-h"])):
        if option.param_type_name == "option" and option.metavar is None:
            kind = option.display_type(Context(command)).strip("<>").lower()
            names = (
                name for word, name in {"int": "N", "float": "N", "path": "PATH", "str": "TEXT"}.items() if word in kind
            )
            option.metavar = "" if option.is_flag else next(names, kind)
    for each in getattr(command, "commands", {}).values():
        _with_metavars(each)
    return command


def _usage_line(error: TyperException) -> str:
    message, context = " ".join(error.format_message().split()), getattr(error, "ctx", None)
    if not message or context is None:  # empty: the help has been shown instead
        return message
    quote = " Put a question in quotes." if "extra argument" in message and "question" in context.params else ""
    return f"{message}{'.' * (not message.endswith(('.', '?', '?)')))}{quote} See `{context.command_path} --help`."


def _complain(message: str, status: int) -> int:
    from .screen import Screen

    if message:
        Screen(stderr=True).line(("delvegraph: ", "bold yellow" if status == 4 else "bold red"), message)
    return status
