"""The web app: pages and a JSON API over the runner and the store that the command line uses."""

from .server import create_app, run_server

__all__ = ["create_app", "run_server"]
