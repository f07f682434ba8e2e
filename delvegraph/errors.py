"""The errors that delvegraph raises on purpose. Each message is one line: the cause, then the remedy."""

from typing import Literal

BudgetName = Literal["minutes", "calls", "tokens", "searches", "fetches"]
StopKind = BudgetName | Literal["interrupted", "model", "scorer", "not_approved"]


class DelvegraphError(Exception):
    """A failure that the user can act on."""


class UsageError(DelvegraphError, ValueError):
    """The question, a setting or an input file cannot be used as given."""


class StoreError(DelvegraphError):
    """The database cannot be read or written."""


class SourceSkipped(DelvegraphError):
    """One page or file cannot be read. The message is the reason; the run goes on without it."""


class BadReply(DelvegraphError):
    """The model gave nothing usable within its retries. The role falls back to code."""

    def __init__(self, reason: str, text: str = "") -> None:
        super().__init__(reason)
        self.text = text
        """What the model said instead, without its reasoning. Prose can be recovered from it."""


class Stop(DelvegraphError):
    """The run cannot go on for now: a spent budget, a signal, a dead server. It is salvaged and can be resumed."""

    kind: StopKind = "interrupted"


class BudgetSpent(Stop):
    """One of the limits that the user set is reached."""

    def __init__(self, message: str, kind: BudgetName) -> None:
        super().__init__(message)
        self.kind = kind


class ModelUnavailable(Stop):
    """The model's server is down, out of quota, or does not have the model."""

    kind = "model"


class ScorerUnavailable(Stop):
    """The verifier's or ranker's weights failed to load or to run."""

    kind = "scorer"


class RunBusy(DelvegraphError):
    """Another process owns the run."""


class AwaitingReview(DelvegraphError):
    """The run is paused until someone approves its plan. It can be resumed."""
