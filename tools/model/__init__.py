"""The model layer: a schema in, a validated value or a named failure out, whatever the server does."""

from .backend import ModelMissing, ServerDown, ServerInfo
from .client import ModelClient
from .finding import models_at_hand, served_models
from .tokens import count_tokens

__all__ = ["ModelClient", "ModelMissing", "ServerDown", "ServerInfo", "count_tokens", "models_at_hand", "served_models"]
