"""Every setting, and where it is read from."""

from .fields import (
    BUILTIN,
    DEFAULT_MODEL,
    ECOSYSTEM,
    EXAMPLE_LIBRARY,
    LOCAL,
    MECHANISMS,
    OPTIONAL,
    RETIRED,
    Backend,
    Depth,
    McpServer,
    Role,
    Scholar,
    Settings,
    Strictness,
    Style,
)
from .layers import HARMLESS, LIMITS, each_layer, load_settings, setting_layers
from .reading import folder_files, settings_in

__all__ = [
    "BUILTIN",
    "DEFAULT_MODEL",
    "ECOSYSTEM",
    "EXAMPLE_LIBRARY",
    "HARMLESS",
    "LIMITS",
    "LOCAL",
    "MECHANISMS",
    "OPTIONAL",
    "RETIRED",
    "Backend",
    "Depth",
    "McpServer",
    "Role",
    "Scholar",
    "Settings",
    "Strictness",
    "Style",
    "each_layer",
    "folder_files",
    "load_settings",
    "setting_layers",
    "settings_in",
]
