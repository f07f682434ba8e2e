"""Another name for `delvegraph.apps.cli`, which released programs import."""

from delvegraph.apps.cli import app, main

__all__ = ["app", "main"]
