"""Another name for `delvegraph.apps.audit`, which released programs import."""

from delvegraph.apps.audit import *  # noqa: F403
