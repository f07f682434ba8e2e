"""Another name for `delvegraph.apps.train`, which released programs import."""

from delvegraph.apps.train import *  # noqa: F403
