"""jMAF's files give their decision and their preferences."""

from pathlib import Path

import pytest
from test_readers import cells, saved

import roughkit as rk

ISF = """**ATTRIBUTES
+ name: (nominal), description
+ price: (continuous)
+ noise: [quiet, loud]
- colour: (nominal)
+ grade: [bad, good]
+ seats: (integer)
decision: grade

**PREFERENCES
price: cost
noise: cost
colour: none
grade: gain
seats: gain

**EXAMPLES
u 21.5 loud red bad 2
v, ?, quiet, red, good, 4

**END
"""


def test_the_decision_may_come_first():
    table = rk.read_table(Path(__file__).parent / "inputs" / "decision_first.isf")
    assert table.decision == "grade"
    assert len(table) == 24
    assert table.attributes == ("glaze", "stamp", "kiln")
    assert table.orders["glaze"] == ("1", "2", "3")
    assert table.orders["stamp"] == "none"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_roles_and_preferences(line_end, tmp_path):
    table = rk.read_table(saved(tmp_path, ISF.replace("\n", line_end), "t.isf"))
    assert cells(table) == {
        "price": [21.5, None],
        "noise": ["loud", "quiet"],
        "seats": [2, 4],
        "grade": ["bad", "good"],
    }
    assert table.orders == {
        "price": "down",
        "noise": ("loud", "quiet"),
        "grade": ("bad", "good"),
        "seats": "up",
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("decision: grade", "decision: mark", "line 8: 'mark' is not a declared attribute"),
        ("price: cost", "price: less", "line 11: expected .* gain, cost or none"),
        ("(integer)", "(whole)", "line 7: expected"),
        ("21.5 loud", "21.5 shrill", "line 18: 'shrill' is not a declared value of 'noise'"),
        ("bad 2", "bad", "line 18 has 5 values where 6"),
    ],
)
def test_refusals(old, new, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        rk.read_table(saved(tmp_path, ISF.replace(old, new), "t.isf"))
