"""The figures, tables and sentences of the noise notebook, in the page's order.

`by_epsilon` and `by_noise` are rows of `experiment.reducts`: with one share of wrong labels and
every ε, and with every share and two values of ε. `means` holds the smallest reduct's mean size
and accuracy in `by_epsilon`, with a row for each ε in rising order.
"""

import pandas as pd
from matplotlib.figure import Figure

import roughkit as rk
from roughkit.experiments import Run, counted, curves, say
from roughkit.measures import Measure

from studies.noise.experiment import CLOSE, gain_by_noise, where_to_start, with_per_cent_wrong

AXES = {
    "size": "attributes in the reduct",
    "cost": "test cost of the reduct",
    "accuracy": "accuracy on new rows (%)",
}
HARM = 0.5  # points of accuracy; the conclusion warns of each loss that is at least this large


def _against_epsilon(by_epsilon: pd.DataFrame, column: str, methods: list[str]) -> Figure:
    rows = by_epsilon[by_epsilon["method"].isin(methods)]
    return curves(
        rows, x="epsilon", y=column, hue="method", panel="dataset", xlabel="ε", ylabel=AXES[column]
    )


def _against_noise(rows: pd.DataFrame, column: str, ylabel: str, log: str = "") -> Figure:
    """A curve for each value of `method`, against the per cent of wrong labels."""
    return curves(
        with_per_cent_wrong(rows),
        x="wrong",
        y=column,
        hue="method",
        panel="dataset",
        xlabel="wrong training labels (%)",
        ylabel=ylabel,
        log=log,
    )


def show_accuracy(run: Run, by_epsilon: pd.DataFrame, means: pd.DataFrame) -> None:
    accuracy = means["accuracy"]
    caption = (
        f"Accuracy with {100 * run.parameters.held_noise:g}% of the labels wrong; "
        "higher is better. Averaged over the tables, the smallest reduct does best at "
        f"ε = {accuracy.idxmax():g}, with {accuracy.max():.1f}%."
    )
    figure = _against_epsilon(by_epsilon, "accuracy", ["forward", "smallest"])
    run.figure("accuracy_against_epsilon", figure, caption, main=True)


def show_size_and_cost(run: Run, by_epsilon: pd.DataFrame, means: pd.DataFrame) -> None:
    size = means["size"]
    caption = (
        "The smallest reduct shrinks as ε rises, "
        f"from {size.iloc[0]:.1f} attributes on average to {size.iloc[-1]:.1f}."
    )
    figure = _against_epsilon(by_epsilon, "size", ["forward", "smallest"])
    run.figure("size_against_epsilon", figure, caption)

    caption = "The reduct's test cost, with random costs where a table has none; lower is better."
    figure = _against_epsilon(by_epsilon, "cost", ["forward", "cost_sensitive", "cheapest"])
    run.figure("cost_against_epsilon", figure, caption, folded="Cost as ε rises")


def show_means(run: Run, by_epsilon: pd.DataFrame, means: pd.DataFrame, measure: Measure) -> None:
    """Show `means`, say how they were measured, and recommend an ε."""
    run.table("by_epsilon", means.rename(columns=AXES).rename_axis("ε"))
    say(
        f"These are means for the smallest reduct, over {counted(len(run.tables), 'table')} and",
        f"{counted(run.parameters.repeats, 'round')} of {by_epsilon['fold'].nunique()} folds.",
        f"The measure is {getattr(measure, '__name__', measure)},",
        f"the binning is {run.parameters.binning}, and a missing cell counts as a value.",
        f"We recommend ε = {where_to_start(means['accuracy']):g}:",
        f"it is the smallest whose accuracy is within {counted(CLOSE, 'point')} of the best.",
    )


def show_growing_noise(run: Run, by_noise: pd.DataFrame, epsilon: float) -> None:
    """Show the smallest reduct at this ε beside the one at ε = 0."""
    rows = by_noise[by_noise["method"] == "smallest"]
    rows = rows.assign(method=[f"smallest reduct at ε = {value:g}" for value in rows["epsilon"]])
    gain = gain_by_noise(by_noise, epsilon)
    caption = (
        "Higher is better. "
        f"The approximate reduct compares best with {gain.idxmax():g}% of the labels wrong, "
        f"where it changes accuracy by {gain.max():+.1f} points on average."
    )
    figure = _against_noise(rows, "accuracy", AXES["accuracy"])
    run.figure("accuracy_against_noise", figure, caption)

    caption = "The smallest reduct's size."
    figure = _against_noise(rows, "size", AXES["size"])
    run.figure("size_against_noise", figure, caption, folded="Size as the noise grows")


def show_learners(run: Run, learnt: pd.DataFrame) -> None:
    """Show the rows of `experiment.learners`. The captions speak of the greatest noise."""
    most_noise = learnt["label_noise"].max()
    noisiest = learnt[learnt["label_noise"] == most_noise].groupby("method")
    rules = noisiest["rules"].mean()
    accuracy = noisiest["accuracy"].mean()
    opening = f"With {100 * most_noise:g}% of the labels wrong"

    caption = (
        f"{opening}, an exact reduct needs {rules['reduct']:.0f} rules on average, "
        f"and a list of short rules has {rules['short']:.0f}."
    )
    figure = _against_noise(learnt, "rules", "rules, log scale", log="y")
    run.figure("rules_against_noise", figure, caption)

    caption = (
        f"{opening}, short rules are right {accuracy['short']:.1f}% of the time on average, "
        f"and the rules of an exact reduct {accuracy['reduct']:.1f}%."
    )
    figure = _against_noise(learnt, "accuracy", AXES["accuracy"])
    run.figure("rule_accuracy_against_noise", figure, caption)


def summary(means: pd.DataFrame, held_noise: float) -> str:
    """The sentences that open the page."""
    size = means["size"]
    accuracy = means["accuracy"]
    lowest = means.index[0]
    highest = means.index[-1]
    start = where_to_start(accuracy)
    return (
        f"With {100 * held_noise:g}% of the labels wrong, a reduct at ε = {lowest:g} needs "
        f"{size[lowest]:.1f} attributes on average, "
        f"and its rules are right {accuracy[lowest]:.1f}% of the time. "
        f"Raising ε drops attributes: at ε = {highest:g} it needs only {size[highest]:.1f}, "
        f"and is right {accuracy[highest]:.1f}% of the time. "
        f"Start with ε = {start:g}: it needs {size[start]:.1f}, "
        f"and is right {accuracy[start]:.1f}% of the time."
    )


def say_advice(
    means: pd.DataFrame, held_noise: float, by_noise: pd.DataFrame, epsilon: float, unproven: int
) -> None:
    """Recommend an ε, and warn of each share of noise at which `epsilon` did harm."""
    accuracy = means["accuracy"]
    lowest = means.index[0]
    start = where_to_start(accuracy)
    sentences = [
        f"If about {100 * held_noise:g}% of your labels may be wrong,",
        f"start the exact search with ε = {start:g}.",
        f"Here that changes accuracy by {accuracy[start] - accuracy[lowest]:+.1f} points",
        f"against ε = {lowest:g}.",
    ]
    for wrong, gain in gain_by_noise(by_noise, epsilon).items():
        if gain <= -HARM:
            sentences.append(
                f"With {wrong:g}% wrong, ε = {epsilon:g} lowers accuracy by {-gain:.1f} points."
            )
    sentences.append(
        "We chose ε after seeing the test rows, so expect a little less on your own table."
    )
    if unproven:
        sentences.append(f"Time ran out before a proof in {unproven} of the exact searches.")
    say(*sentences)


def say_calls(by_epsilon: pd.DataFrame, measure: Measure) -> None:
    """Give each search the ε that its own accuracy recommends."""
    for method, name, function in [
        ("smallest", "the exact search", "optimal_reduct"),
        ("forward", "forward selection", "forward_reduct"),
    ]:
        rows = by_epsilon[by_epsilon["method"] == method]
        accuracy = rows.groupby("epsilon")["accuracy"].mean()
        start = where_to_start(accuracy)
        say(
            f"For {name}, start with ε = {start:g}.",
            f"Its reduct's rules were then right {accuracy[start]:.1f}% of the time.",
        )
        print(call_of(function, measure, start))


def call_of(function: str, measure: Measure, epsilon: float) -> str:
    """The Python code of a search on the reader's table."""
    if isinstance(measure, str):
        written = f'"{measure}"'
    elif isinstance(measure, rk.Ziarko):
        written = f"rk.Ziarko({measure.beta:g})"
    else:
        written = getattr(measure, "__name__", "measure")
    return f"rk.{function}(table, measure={written}, epsilon={epsilon:g})"
