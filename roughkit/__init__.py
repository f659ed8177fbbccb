"""Rough sets: decision tables, relations, reducts, trees and rules."""

from . import datasets
from .binning import discretize
from .table import DecisionTable

__all__ = ["DecisionTable", "datasets", "discretize"]
