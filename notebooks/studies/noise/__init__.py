"""Approximate reducts and short rules, when some training labels are wrong.

`experiment` holds the units of work, `example` the invented patients, and `page` what is shown.
"""

from studies.noise.experiment import learners, reducts

__all__ = ["learners", "reducts"]
