"""One sweep for every notebook: units of work run here, in local processes or on a Dask cluster."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import product
from typing import Any

import joblib
import numpy as np
import pandas as pd
from cloudpickle import dumps
from tqdm import tqdm

from ..._checks import name_of, one_of
from ...table import DecisionTable
from .cache import Cache, kit_digest
from .modules import send_by_value
from .workers import ask, end_workers

Rows = list[dict[str, Any]]
Units = Sequence[Mapping[str, Any]]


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
    return [
        {"dataset": name, "table": table, **point}
        for name, table in tables.items()
        for point in points
    ]


def rng_for(seed: int, *key: Any) -> np.random.Generator:
    """A unit's own generator. It depends on the seed and the unit's key, never on its place or its worker.

    Parameters
    ----------
    seed : int
        The run's seed, at least 0.
    *key : texts and numbers
        What tells this unit from the others, such as its table's name and its repeat.
    """
    with np.printoptions(legacy="1.25"):  # NumPy's numbers then read as Python's
        return np.random.default_rng([seed, *hashlib.sha256(repr(key).encode()).digest()[:16]])


def draw_costs(
    table: DecisionTable,
    dataset: str,
    draw: int,
    seed: int,
    cost_range: Sequence[int],
    distribution: str = "uniform",
) -> DecisionTable:
    """The table with a random whole cost for each attribute.

    Parameters
    ----------
    table : DecisionTable
    dataset, draw, seed : str, int, int
        The table's name, the number of the draw and the run's seed. The same three give the same costs.
    cost_range : two whole numbers
        The least and the greatest cost.
    distribution : {"uniform", "normal", "pareto"}
        "normal" has its mean in the middle of the range, and three deviations to each end, where it is clipped.
        "pareto" is the bounded Pareto distribution of shape 2: most tests are cheap, and a few are expensive.
    """
    (low, high), count = cost_range, len(table.attributes)
    rng = rng_for(seed, "costs", dataset, draw)
    if one_of("cost distribution", distribution, ["uniform", "normal", "pareto"]) == "uniform":
        costs: np.ndarray = rng.integers(low, high + 1, count)
    elif distribution == "normal":
        costs = rng.normal((low + high) / 2, (high - low) / 6, count).round()
    else:
        start = max(low, 1)  # Pareto's density has no value at 0
        beyond = (start / (start + high + 1 - low)) ** 2
        costs = low - start + np.floor(start / np.sqrt(1 - rng.random(count) * (1 - beyond)))
    return table.with_costs(costs.clip(low, high))


def excess(cost: float, least: float) -> float:
    """Per cent above the least cost.

    Parameters
    ----------
    cost, least : float
        The cost of an answer, and that of the optimum.
    """
    return 0.0 if cost <= least * (1 + 1e-12) else 100 * (cost - least) / least if least else np.inf


def timed(function: Callable[[], Any], at_least: float = 0.0) -> tuple[float, Any]:
    """The seconds of one call, and its result.

    Parameters
    ----------
    function : callable
        It takes no arguments.
    at_least : float
        Call it again until so many seconds have passed, and give the median.
    """
    seconds: list[float] = []
    while not seconds or sum(seconds) < at_least:
        began = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - began)
    return float(np.median(seconds)), result


def every_second(tick: Callable[[], Any]) -> ExitStack:
    """A context in which a thread calls `tick`, to show that a slow step is alive.

    Parameters
    ----------
    tick : function of no arguments
        Called once a second, such as the `update` of a progress bar.
    """

    def ticking() -> None:
        while not stop.wait(1):
            tick()

    stop, context = threading.Event(), ExitStack()
    threading.Thread(target=ticking, daemon=True).start()
    context.callback(stop.set)
    return context


def sweep(
    function: Callable[..., Rows],
    units: Units,
    cache: Cache | None = None,
    n_jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Call `function(**unit)` for each unit, and stack the rows that it returns, in the units' order.

    A unit's plain values lead its rows, and a row with `seconds` says in `cached` whether it came from the cache.
    Threads do no work here: each waits for one of our workers, on this machine or behind a worker of Dask's.
    """

    def execute(call: Callable[[], Rows]) -> Rows:
        if client:
            return client.submit(ask, dumps(call), pure=False).result()
        return call() if threads.n_jobs == 1 else ask(dumps(call))

    def rows_of(unit: Mapping[str, Any]) -> Rows:
        call = partial(function, **unit)
        rows, cached = cache.recall(call, execute) if cache else (execute(call), False)
        bar.update()
        lead = {
            key: value
            for key, value in unit.items()
            if isinstance(value, str | int | float | np.generic)
        }
        return [lead | row | ({"cached": cached} if "seconds" in row else {}) for row in rows]

    bar = tqdm(
        desc=name_of(function),
        total=len(units),
        leave=False,
        delay=2,
        mininterval=1,
        miniters=0,
        smoothing=0,
    )
    with bar, every_second(partial(bar.update, 0)) as context:
        context.callback(
            end_workers, idle=False
        )  # after an error or an interrupt, some are still busy
        if client := scheduler and context.enter_context(connect(scheduler)):
            context.callback(client.run, end_workers, busy=False)  # those may be another run's
            n_jobs = 2 * sum(client.nthreads().values())
            send_by_value(context)
        threads = joblib.Parallel(
            n_jobs if len(units) > 1 else 1, backend="threading", pre_dispatch="n_jobs"
        )
        done = threads(map(joblib.delayed(rows_of), units))
    return pd.DataFrame(row for rows in done for row in rows).drop(
        columns="cacheable", errors="ignore"
    )


def connect(scheduler: str) -> Any:
    """A client of that Dask cluster, once it has a worker with this version of the kit."""
    try:
        from distributed import Client

        client = Client(scheduler, timeout=3, set_as_default=False)
        client.wait_for_workers(1, timeout=30)
    except ImportError:
        raise ValueError("scheduler needs Dask; install roughkit with its cluster extra") from None
    except (OSError, ValueError):
        raise ValueError(
            f"no Dask scheduler with workers answers at {scheduler}; check it, or leave it out"
        ) from None
    if set(client.run(kit_digest, on_error="return").values()) != {kit_digest()}:
        raise ValueError(
            f"the workers at {scheduler} lack this version of roughkit or its libraries; install it"
        )
    return client
