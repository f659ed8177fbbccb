"""No slip in a claim's rule may be published as a verdict."""

import numpy as np
import pandas as pd
import pytest

from roughkit.experiments import Finding, claim, resample
from roughkit.experiments.report.claims import verdict_table

RESAMPLED = resample(pd.DataFrame({"repeat": range(15), "method": "a", "seconds": 1.0}), "method")[
    "a"
]
SLIPS = [
    *(pd.Series(answers) for answers in ([False, True, True], [True], [True] * 1001, [])),
    *(
        [False, True],
        np.array([False, True]),
        pd.DataFrame([[True]]),
        (x for x in [False]),
        [True].count,
    ),
    *(np.nan, pd.NA, None, "no", 0.3, 2, RESAMPLED, (RESAMPLED > 0)[:3], (RESAMPLED > 0).shift()),
]


@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: type(slip).__name__)
@pytest.mark.parametrize("name", ["holds", "weaker_holds", "undecided"])
def test_only_a_truth_value_decides(name, slip):
    with pytest.raises(ValueError, match=f"^{name} must be True or False"):
        claim("M1", "It works")(lambda: Finding("", **{"holds": False, name: slip}))()


def test_resamples_decide_and_ids_are_distinct():
    first, second = (
        claim(id, "It works")(lambda: Finding("", RESAMPLED > 0))() for id in ("M1", "M2")
    )
    assert verdict_table([first, second])["verdict"].tolist() == ["reproduced"] * 2
    with pytest.raises(ValueError, match="two claims have the id 'M1'"):
        verdict_table([first, second, first])
