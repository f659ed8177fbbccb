"""The experiment section of a paper on feature selection."""

from studies.evaluate.page import Page

__all__ = ["Page"]
