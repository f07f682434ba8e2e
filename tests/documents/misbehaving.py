"""A parser that does what its input says."""

import json
import os
import re
import sys
from pathlib import Path
from types import SimpleNamespace

from pydantic import RootModel


def parse(data, note=""):
    if data == b"hang":
        if note:
            Path(note).write_text(str(os.getpid()))
        re.match(r"(a+)+$", "a" * 80 + "b")  # never lets go of the GIL
    if data == b"crash":
        os.abort()
    if data == b"grow":
        bytearray(10**9)
    print("noise")
    return SimpleNamespace(model_dump_json=lambda: json.dumps({"pid": os.getpid(), "modules": list(sys.modules)}))


def standard_input(_):
    return RootModel("nothing" if os.path.samestat(os.fstat(0), os.stat(os.devnull)) else "a pipe")  # noqa: PTH116
