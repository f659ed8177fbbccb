"""The ranges of the parameters that only costs.ipynb has. `Run` checks their types."""

from types import SimpleNamespace

MOST_GAIN_DRAWS = 10_000


def check_parameters(p: SimpleNamespace) -> None:
    if not all(0 <= share <= 1 for share in p.blanked):
        raise ValueError(
            f"blanked must hold shares from 0 to 1, such as [0.05, 0.1], not {p.blanked}"
        )
    if not p.error_prices or min(p.error_prices) < 0:
        raise ValueError(
            "error_prices must hold prices of at least 0, such as [100, 1000], "
            f"not {p.error_prices}"
        )
    if not p.lambdas or max(p.lambdas) > 0:
        raise ValueError(f"lambdas must hold values of at most 0, such as [0, -1], not {p.lambdas}")
    if not 1 <= p.gain_draws <= MOST_GAIN_DRAWS:
        raise ValueError(f"gain_draws must be from 1 to {MOST_GAIN_DRAWS:,}, not {p.gain_draws}")
