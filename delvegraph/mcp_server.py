"""Another name for `delvegraph.apps.mcp_server`, which released programs import."""

from delvegraph.apps.mcp_server import *  # noqa: F403
