"""A process that parses files for its parent, one at a time. It is started as a script and holds no state."""

import json
import os
import queue
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import IO, Any


def send(stream: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        stream.write(len(message).to_bytes(8))
        stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    size = stream.read(8)
    if len(size) < 8 or len(message := stream.read(int.from_bytes(size))) < int.from_bytes(size):
        raise EOFError
    return message


def _bind(lifeline: int, memory: int) -> None:
    """Limit memory, and have the kernel end this process when the parent's end of `lifeline` closes."""
    if sys.platform == "linux":
        import fcntl
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(
            resource.RLIMIT_DATA, (memory if hard == resource.RLIM_INFINITY else min(memory, hard), hard)
        )
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # SIGIO needs no Python code to run, so it also ends a parser that is stuck while it holds the GIL.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _listen(stream: IO[bytes], requests: "queue.Queue[tuple[bytes, bytes]]") -> None:
    try:
        while True:
            requests.put((receive(stream), receive(stream)))
    finally:
        os._exit(0)


def _answer(function: Callable[..., Any], data: bytes, arguments: list[str]) -> tuple[bytes, bytes]:
    from delvegraph.errors import SourceSkipped

    try:
        return b"ok", function(data, *arguments).model_dump_json().encode()
    except SourceSkipped as error:
        return b"skipped", str(error).encode(errors="replace")
    except MemoryError:
        return b"memory", b""
    except ImportError as error:
        return b"skipped", f"its reader is not installed ({error.name}); install delvegraph again".encode()
    except RecursionError:
        return b"skipped", b"damaged: it is nested too deeply"
    except Exception as error:  # noqa: BLE001 - converters raise anything at all on a damaged file
        return b"skipped", f"damaged: it cannot be parsed ({type(error).__name__}: {error})".encode(errors="replace")


def main(target: str, lifeline: str, memory: str) -> None:
    _bind(int(lifeline), int(memory))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a converter prints must not mix with the replies
    # On Windows, loading numpy would wait for ever behind a pending read of standard input.
    asked = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests: queue.Queue[tuple[bytes, bytes]] = queue.Queue()
    threading.Thread(target=_listen, args=(asked, requests), daemon=True).start()
    # The package's own __init__ would import the model clients and the database, which a parser has no use for.
    if spec := find_spec("delvegraph.tools"):
        sys.modules[spec.name] = module_from_spec(spec)
    module, _, name = target.partition(":")
    function = getattr(import_module(module), name)
    listener = import_module("delvegraph.tools.documents.heartbeat").LISTENER
    listener.set(lambda doing: send(replies, b"working", doing.encode()))
    sys.setrecursionlimit(5000)
    while True:
        arguments, data = requests.get()
        send(replies, *_answer(function, data, json.loads(arguments)))


if __name__ == "__main__":
    main(*sys.argv[1:])
