"""A real Ollama with a tiny model. Import the fixture into a test module or a conftest.py."""

import os
import socket
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import httpx
import pytest

TOOLS = Path(__file__).parents[2] / ".ci" / "tools"
MODEL = "smollm2-135m"


class RealOllama(NamedTuple):
    url: str
    model: str


@pytest.fixture
def tiny_gguf(tmp_path):
    """The same model, as the file that Ollama made of it."""
    for blob in TOOLS.glob("ollama-models/blobs/*"):
        with blob.open("rb") as file:
            if file.read(4) == b"GGUF":
                (tmp_path / "tiny.gguf").symlink_to(blob)
                return tmp_path / "tiny.gguf"
    pytest.skip("needs a GGUF file in .ci/tools/. Run .ci/ollama to make one.")


@pytest.fixture(scope="session")
def real_ollama(tmp_path_factory):
    """The Ollama that `.ci/ollama` installs, on a free loopback port."""
    program, models = TOOLS / "ollama" / "bin" / "ollama", TOOLS / "ollama-models"
    for path, what in ((program, "Ollama"), (models / f"{MODEL}.ready", "SmolLM2-135M-Instruct")):
        if not path.exists():
            pytest.skip(f"needs a real Ollama: {what} is not in .ci/tools/. Run .ci/ollama to install it.")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{free.getsockname()[1]}"
    home = tmp_path_factory.mktemp("ollama")
    variables = {"OLLAMA_HOST": host, "OLLAMA_MODELS": str(models), "OLLAMA_NO_CLOUD": "1", "HOME": str(home)}
    with (home / "log").open("w") as log:
        server = subprocess.Popen([program, "serve"], env=os.environ | variables, stdout=log, stderr=log)
    try:
        _wait_for(server, f"http://{host}", home / "log")
        yield RealOllama(f"http://{host}", MODEL)
    finally:
        server.terminate()
        server.wait(30)


def _wait_for(server, url, log):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        try:
            httpx.get(f"{url}/api/version", trust_env=False)
        except httpx.TransportError:
            time.sleep(0.2)
        else:
            return
    pytest.fail(f"Ollama did not start:\n{log.read_text()[-2000:]}")
