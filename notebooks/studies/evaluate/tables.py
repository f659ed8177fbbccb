"""The tables of `evaluate`, as papers print them."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from roughkit.experiments import RankTest, rank_methods

from studies.evaluate.experiment import ROUND, Experiment, Noise
from studies.evaluate.units import METRICS

LINE = 72  # letters of attribute names that fit a printed line beside a data set's name
Tests = Mapping[tuple[str, Noise], RankTest]  # by classifier and noise


def datasets(experiment: Experiment) -> pd.DataFrame:
    rows = {}
    for name, table in experiment.run.tables.items():
        sizes, tests = Counter(table.decision_codes), experiment.run.test_tables
        rows[name] = {
            "rows": len(table),
            **({"given test rows": len(tests.get(name, ()))} if tests else {}),
            "attributes": len(table.attributes),
            "numeric attributes": len(table.numeric),
            "missing cells": int((table.codes < 0).sum()),
            "classes": len(sizes),
            "rows in the smallest class": min(sizes.values()),
            "test rows with a twin (%)": round(experiment.splits["twins"][name], 1),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("data set")


def failures(runs: pd.DataFrame) -> pd.DataFrame:
    """The folds that gave no score, by method and cause."""
    failed = (
        runs[runs["status"] != "ok"].fillna({"note": ""}).drop_duplicates([*ROUND, "fold", "note"])
    )
    groups = failed.groupby(["method", "status", "note"], sort=False)["dataset"]
    return groups.agg(
        **{"folds": "size", "data sets": lambda names: ", ".join(names.unique())}
    ).reset_index()


def by_dataset(rows: pd.DataFrame, column: str, statistic: str = "mean") -> pd.DataFrame:
    """A statistic by data set and method; empty where any value is, so that all cover the same rows."""
    groups = rows[column].astype(float).groupby([rows["dataset"], rows["method"]])
    return _wide(groups.agg(statistic).where(groups.count() == groups.size()), rows)


def _wide(values: pd.Series, rows: pd.DataFrame) -> pd.DataFrame:
    wide = values.unstack().reindex(index=rows["dataset"].unique(), columns=rows["method"].unique())
    return wide.rename_axis(index="data set", columns=None)


def with_means(values: pd.DataFrame) -> pd.DataFrame:
    """Add a row of means. A method with a gap gets none, since it would cover other data sets."""
    if len(values) == 1:
        return values
    return pd.concat([values, values.mean(skipna=False).to_frame("Mean").T]).rename_axis("data set")


def best(values: pd.DataFrame) -> pd.DataFrame:
    return values.eq(values.max(axis=1), axis=0)


def printed(values: pd.DataFrame, decimals: int) -> pd.DataFrame:
    """The same decimals in every column."""
    return values.map(f"{{:z.{decimals}f}}".format, na_action="ignore").astype(object)


def rounds_of(experiment: Experiment, classifier: str, noise: Noise) -> pd.DataFrame:
    return noise.of(experiment.rounds[experiment.rounds["classifier"] == classifier])


def scores(rounds: pd.DataFrame, metric: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mean ± deviation over the rounds, then means, mean ranks and the first method's record; and the best cells."""
    own = by_dataset(rounds, metric)
    means, deviations = with_means(own).round(1), by_dataset(rounds, metric, "std")
    cells = printed(means, 1)
    cells.iloc[: len(own)] += deviations.map(
        lambda value: "" if np.isnan(value) else f" ± {value:.1f}"
    ).astype(object)
    if min(own.shape) > 1:
        cells.loc["Mean rank"] = printed(ranks(own.round(1)), 2).iloc[-1]
        cells.loc["Win/tie/loss"] = records(own.round(1))
    return cells, best(means)


def records(scores: pd.DataFrame) -> pd.Series:
    """How often the first method wins, ties and loses against each other one."""
    leads = scores.iloc[:, 1:].rsub(scores.iloc[:, 0], axis=0)
    texts = {
        name: f"{(lead > 0).sum()}/{(lead == 0).sum()}/{(lead < 0).sum()}"
        for name, lead in leads.items()
    }
    return pd.Series(texts, dtype=object)


def tested(experiment: Experiment, classifier: str, noise: Noise) -> pd.DataFrame:
    """The scores as they are printed, so that a reader can check every rank and test."""
    return by_dataset(rounds_of(experiment, classifier, noise), experiment.metric).round(1)


def tests(experiment: Experiment) -> Tests:
    how = {"highest_first": True, "level": experiment.p.level, "test": experiment.p.test}
    return {
        (name, noise): rank_methods(tested(experiment, name, noise), **how)
        for name in experiment.classifiers
        for noise in [experiment.base, *experiment.noises.values()]
    }


def test_summary(experiment: Experiment, tests: Tests) -> pd.DataFrame:
    rows = [
        {
            "classifier": experiment.titles[name],
            "noise": str(noise).removesuffix(" noise").replace("no", "none"),
        }
        | {key: test.overall[key] for key in ("χ²", "F", "critical F")}
        | {
            "p": test.overall["p"],
            "pairs that differ": f"{test.pairs['differ'].sum()} of {len(test.pairs)}",
        }
        for (name, noise), test in tests.items()
        if len(test.ranks) > 2
    ]
    return pd.DataFrame(rows)


def ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """Over the data sets and methods that `rank_methods` tests."""
    return with_means(scores.dropna(axis=1, how="all").dropna().rank(axis=1, ascending=False))


def against_first(test: RankTest) -> pd.DataFrame:
    """Both kinds of test of the first method against each other one, from the first one's side."""
    [first] = set(test.ranks) - set(test.against_first.index)
    turned = test.pairs.rename(
        columns={"method": "against", "against": "method", "R+": "R−", "R−": "R+"}
    )
    pairs = pd.concat([test.pairs, turned])
    own = pairs[pairs["method"] == first].set_index("against").loc[test.against_first.index]
    parts = {
        "Wilcoxon's test": own[["R+", "R−", "p", "Holm p"]],
        "Test of mean ranks": test.against_first.rename(columns={"Bonferroni–Dunn p": "B–D p"}),
    }
    return pd.concat(parts, axis=1)


def means(experiment: Experiment) -> pd.DataFrame:
    """Means over the data sets for each round. A method that failed anywhere is left out."""
    rounds = experiment.rounds
    whole = rounds[~rounds["method"].isin(rounds["method"][rounds["accuracy"].isna()])]
    keys = ["method", "classifier", *Noise._fields, "repeat"]
    return whole.groupby(keys, sort=False)[[*METRICS, "size"]].mean().reset_index()


def heading(metric: str, noise: Noise) -> str:
    return f"{METRICS[metric]} at {noise} (%)"


def summary(experiment: Experiment, means: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, over all data sets and classifiers."""
    base, metric = experiment.base.of(means).groupby("method", sort=False), experiment.metric
    columns = {"attributes kept": base["size"].mean()}
    columns |= {f"{METRICS[name]} (%)": base[name].mean() for name in experiment.p.metrics}
    for noise in experiment.noises.values():
        columns[heading(metric, noise)] = noise.of(means).groupby("method")[metric].mean()
    return pd.DataFrame(columns, pd.Index(means["method"].unique(), name="method")).round(1)


def stability(selections: pd.DataFrame) -> pd.DataFrame:
    return _wide(selections.groupby(["dataset", "method"])["chosen"].apply(jaccard), selections)


def jaccard(chosen: pd.Series) -> float:
    """The mean Jaccard index between the sets chosen in different folds. Two empty sets are alike."""
    if chosen.isna().any() or len(chosen) < 2:
        return np.nan
    members = (
        pd.DataFrame([dict.fromkeys(names, 1.0) for names in chosen], range(len(chosen)))
        .fillna(0)
        .to_numpy()
    )
    pairs = np.triu_indices(len(chosen), 1)
    both, sizes = (members @ members.T)[pairs], members.sum(axis=1)
    either = sizes[pairs[0]] + sizes[pairs[1]] - both
    return float(np.divide(both, either, out=np.ones(len(both)), where=either > 0).mean())


def attributes(selections: pd.DataFrame) -> pd.DataFrame:
    """For one method, the attributes chosen most often: as many as fit a line."""
    texts = (
        selections.dropna(subset="size")
        .groupby("dataset", sort=False)["chosen"]
        .apply(_most_chosen)
    )
    return texts.rename_axis("data set").to_frame("attributes")


def _most_chosen(chosen: Any) -> str:
    counts = Counter(chain(*chosen)).most_common()
    texts = [f"{name} ({100 * count / len(chosen):.0f}%)" for name, count in counts]
    fit = max(1, int(np.searchsorted(np.cumsum([len(text) + 2 for text in texts]), LINE)))
    more = f" and {len(texts) - fit} more" if len(texts) > fit else ""
    return ", ".join(texts[:fit]) + more or "none"


def tuned(selections: pd.DataFrame) -> pd.DataFrame:
    """In how many folds the tuning chose each setting."""
    counts = (
        selections.dropna(subset="tuned").groupby(["method", "dataset", "tuned"], sort=False).size()
    )
    return (
        counts.rename("folds").rename_axis(["method", "data set", "setting chosen"]).reset_index()
    )


def grid(rounds: pd.DataFrame, metric: str) -> pd.DataFrame:
    found = rounds.groupby(["dataset", "setting"], sort=False)[["size", metric]].mean().round(1)
    return found.rename_axis(["data set", "setting"]).set_axis(
        ["attributes kept", f"{METRICS[metric]} (%)"], axis=1
    )
