"""Three ways to select attributes from raw numbers: bins, neighbourhoods and fuzzy similarity.

`experiment` holds the units of work, `regions` the picture of iris, and `page` what is shown.
"""

from studies.numeric.experiment import held_out, reducts

__all__ = ["held_out", "reducts"]
