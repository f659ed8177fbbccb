"""Tables and costs from users' files.

`tables.read_table` takes a file through these steps. No step changes what it is given.

1. `files` picks the format's reader (`text`, `workbooks` or `matlab`), which gives a `grid`: rows
   of cells, each a text or a number.
2. `layout` finds the table's `body` in the grid, between any titles and notes.
3. `header` names the body's columns.
4. `decision` chooses the decision column.
5. `values` says what the cells mean: missing, number or category.
6. `doubts` refuses what can be read, but was probably not meant.

Each guess about a file is one function, in the module of its step.
"""

from .costs import read_costs
from .tables import read_table

__all__ = ["read_costs", "read_table"]
