"""One sweep for every notebook: units of work run here, in local processes or on a cluster."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
from cloudpickle import dumps

from ..._checks import name_of
from ...table import DecisionTable
from .cache import Cache, Call, Outcome, Rows, package_digest
from .modules import send_by_value
from .progress import progress
from .workers import ask, end_workers

if TYPE_CHECKING:
    from distributed import Client

Unit = Mapping[str, Any]  # the arguments of one call


class Executor(NamedTuple):
    """Where units run: `execute` does one call, and so many of them may be under way at once."""

    execute: Callable[[Call], Rows]
    at_once: int


def grid(tables: Mapping[str, DecisionTable], **axes: Iterable[Any]) -> Rows:
    """A unit for each table and each combination of the axes' values.

    Parameters
    ----------
    tables : mapping of names to DecisionTables
        Such as `run.tables`. A unit gets the name as `dataset`, and the table as `table`.
    **axes : lists, ranges or arrays
        The values of each further argument, such as `repeat=range(5)`.
    """
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    units = []
    for name, table in tables.items():
        units += [{"dataset": name, "table": table, **point} for point in points]
    return units


def sweep(
    function: Callable[..., Rows],
    units: Sequence[Unit],
    cache: Cache | None = None,
    n_jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Call `function(**unit)` for each unit, and stack the returned rows in the units' order."""
    if len(units) < 2:
        n_jobs = 1
    place = _on_cluster(scheduler) if scheduler else _on_this_machine(n_jobs)
    with progress(name_of(function), len(units)) as count_one, place as executor:

        def rows_of(unit: Unit) -> Rows:
            call = partial(function, **unit)
            if cache:
                outcome = cache.recall(call, executor.execute)
            else:
                outcome = Outcome(executor.execute(call), cached=False)
            count_one()
            return _labelled(outcome, unit)

        # These threads do no work: each waits for one worker process.
        threads = joblib.Parallel(executor.at_once, backend="threading", pre_dispatch="n_jobs")
        rows_by_unit = threads(joblib.delayed(rows_of)(unit) for unit in units)
    frame = pd.DataFrame([row for rows in rows_by_unit for row in rows])
    return frame.drop(columns="cacheable", errors="ignore")


def _labelled(outcome: Outcome, unit: Unit) -> Rows:
    """A unit's texts and numbers lead its rows. A row with a time says whether it was cached."""
    plain = str | int | float | np.generic
    labels = {name: value for name, value in unit.items() if isinstance(value, plain)}
    rows = []
    for row in outcome.rows:
        rows.append(labels | row)
        if "seconds" in row:
            rows[-1]["cached"] = outcome.cached
    return rows


@contextmanager
def _on_this_machine(n_jobs: int) -> Iterator[Executor]:
    try:
        if n_jobs == 1:
            yield Executor(lambda call: call(), at_once=1)
        else:
            yield Executor(lambda call: ask(dumps(call)), at_once=n_jobs)
    finally:
        end_workers(idle=False)  # after an error or an interrupt, some are still busy


@contextmanager
def _on_cluster(scheduler: str) -> Iterator[Executor]:
    """Each of Dask's workers hands its unit to one of ours, which can be timed out and ended."""
    with connect(scheduler) as client, ExitStack() as context:
        context.callback(client.run, end_workers, busy=False)  # busy ones may be another run's
        send_by_value(context)

        def execute(call: Call) -> Rows:
            return client.submit(ask, dumps(call), pure=False).result()

        threads = sum(client.nthreads().values())
        yield Executor(execute, at_once=2 * threads)  # so that each has its next unit waiting


def connect(scheduler: str) -> "Client":
    """A client of that Dask cluster, once it has a worker with this version of the kit."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("scheduler needs Dask; install roughkit with its cluster extra") from None
    try:
        client = Client(scheduler, timeout=3, set_as_default=False)
        client.wait_for_workers(1, timeout=30)
    except (OSError, ValueError):
        raise ValueError(
            f"no Dask scheduler with workers answers at {scheduler}; check it, or leave it out"
        ) from None
    digests = client.run(package_digest, on_error="return")
    if set(digests.values()) != {package_digest()}:
        raise ValueError(
            f"the workers at {scheduler} lack this version of roughkit or its libraries; install it"
        )
    return client
