"""Tables and costs from users' files.

`tables.read_table` takes a file through these steps. No step changes what it is given.

1. `files` picks the format's reader (`text`, `workbooks` or `matlab`), which gives a `grid`: rows
   of cells, each a text or a number.
2. `layout` finds the table's `body` in the grid, between any titles and notes.
3. `header` names the body's columns.
4. `decision` chooses the decision column.
5. `values` says what the cells mean: missing, number or category. It leaves parts of that to
   `missing` and `spellings`, and the columns of plain numbers to `plain`.
6. `doubts` refuses what can be read, but was probably not meant.

Each guess about a file is one function, in the module of its step. `new_rows` reads a later
file with fewer guesses, in the terms of a table.
"""

from .costs import read_costs
from .new_rows import NewRows, read_new_rows, read_test_table
from .tables import read_table

__all__ = ["NewRows", "read_costs", "read_new_rows", "read_table", "read_test_table"]
