"""Another name for `delvegraph.apps.batch`, which released programs import."""

from delvegraph.apps.batch import *  # noqa: F403
