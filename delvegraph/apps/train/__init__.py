"""Fine-tuning a small model with the production checks as its reward. Only `Training.run` needs the `train` extra."""

from .records import Recipe, Scores
from .reward import Reward, total
from .scenario import Scenario, split
from .shipped import shipped_scenarios
from .stored import stored_scenarios
from .training import Training

__all__ = [
    "Recipe",
    "Reward",
    "Scenario",
    "Scores",
    "Training",
    "shipped_scenarios",
    "split",
    "stored_scenarios",
    "total",
]
