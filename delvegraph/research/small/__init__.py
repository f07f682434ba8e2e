"""A short answer from a model that failed the exam. It cannot say what it lacks, so code has to tell."""

from .answering import Answerer
from .querying import is_beyond, misfits

__all__ = ["Answerer", "is_beyond", "misfits"]
