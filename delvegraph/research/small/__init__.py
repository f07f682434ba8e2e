"""A short answer from a model that failed the exam. It cannot say what it lacks, so code has to tell."""

from .answering import Answerer

__all__ = ["Answerer"]
