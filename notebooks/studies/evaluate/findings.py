"""What `evaluate` found, in sentences that are computed from its tables."""

import pandas as pd

from roughkit.experiments import RankTest, counted

from studies.evaluate import tables
from studies.evaluate.entries import listed
from studies.evaluate.experiment import Experiment, Noise
from studies.evaluate.units import METRICS

MANY_TWINS = 20  # per cent of test rows


def leaders(experiment: Experiment, classifier: str, where: str = "") -> str:
    """The best mean score with one classifier, and the first method's, as in that classifier's table."""
    scores = tables.by_dataset(
        tables.rounds_of(experiment, classifier, experiment.base), experiment.metric
    )
    means, first = tables.with_means(scores).round(1).iloc[-1].dropna(), experiment.first
    start, word = f"With the {experiment.titles[classifier]} classifier", METRICS[experiment.metric]
    if means.empty:
        return f"{start}, no method gave a score in every fold{where}."
    word = f"mean {word}" if len(scores) > 1 else word
    if len(means) == 1:
        return f"{start}, the {word} of {means.index[0]} is {means.iloc[0]:.1f}%{where}."
    text = f"{start}, {_highest(means, word)}{where}."
    if first in means and means[first] < means.max():
        text += f" {first} reaches {means[first]:.1f}%."
    return text


def _highest(scores: pd.Series, word: str) -> str:
    best = scores.index[scores == scores.max()]
    return f"{listed(best)} {'has' if len(best) == 1 else 'share'} the highest {word}, {scores.max():.1f}%"


def standing(first: str, scores: pd.DataFrame) -> str:
    """The first method's mean rank, wins and losses, since one data set can carry a mean."""
    ranks = tables.ranks(scores).iloc[-1].dropna()
    if len(scores) < 2 or len(ranks) < 2 or first not in ranks:
        return ""
    shared = "joint " if (ranks == ranks[first]).sum() > 1 else ""
    place = f"{shared}{_ordinal((ranks < ranks[first]).sum() + 1)} of the {len(ranks)} methods"
    sides: dict[str, list[str]] = {"ahead of": [], "level with": [], "behind": []}
    for name, record in tables.records(scores)[ranks.index.drop(first)].items():
        wins, _, losses = map(int, record.split("/"))
        side = "ahead of" if wins > losses else "behind" if wins < losses else "level with"
        sides[side].append(f"{name} ({wins}–{losses})")
    record = "; ".join(f"{side} {listed(names)}" for side, names in sides.items() if names)
    return f"{first} is {place} by mean rank ({ranks[first]:.2f}). In data sets won and lost, it is {record}."


def _ordinal(place: int) -> str:
    return f"{place}{'th' if 10 < place % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"


def sizes(experiment: Experiment, summary: pd.DataFrame) -> str:
    """How many attributes are kept. A size that was matched to the first method's is no finding."""
    size, first = summary["attributes kept"], experiment.first
    matched = [entry.method.label for entry in experiment.entries if entry.method.size == "match"]
    others = size.drop([first, *matched], errors="ignore")
    text = f"On average, {first} keeps {size[first]:.1f} attributes." if first in size else ""
    if matched:
        text += f" {listed(matched)} {'was' if len(matched) == 1 else 'were'} limited to the number that {first} chose."
    if len(others) > 1:
        fewest = listed(others.index[others == others.min()])
        text += (
            f" Among the other methods, the lowest mean number is {others.min():.1f}, for {fewest}."
        )
    return text.strip()


def about_first(experiment: Experiment, test: RankTest) -> str:
    """A test's answer for the first method."""
    first = experiment.first
    if first not in test.ranks:
        return test.text
    found = test.pairs[test.pairs["differ"]]
    # Wilcoxon's test may favour the method with the worse mean rank.
    turned = (found["R+"] < found["R−"]) & (test.critical_difference is None)
    winners, losers = (
        found["method"].mask(turned, found["against"]),
        found["against"].mask(turned, found["method"]),
    )
    sides = {"better": losers[winners == first], "worse": winners[losers == first]}
    parts = [f"{side} than {listed(names)}" for side, names in sides.items() if len(names)]
    answer = (
        f"is significantly {', and '.join(parts)}"
        if parts
        else "is not significantly better or worse than any other method"
    )
    return f"{first} {answer}."


def is_gated(test: RankTest, level: float) -> bool:
    """Whether Friedman's test gave the answer, so that no test of a pair counts."""
    return len(test.ranks) > 2 and test.overall["p"] >= level


def decided_by(test: RankTest, level: float) -> str:
    """For every caption of one test."""
    if is_gated(test, level):
        return "Friedman's test finds no significant difference, so no pair counts as different."
    holm = " with Holm's correction" if len(test.ranks) > 2 else ""
    deciding = "Nemenyi's test" if test.critical_difference else f"Wilcoxon's test{holm}"
    return f"{deciding} decides which pairs differ."


def power(test: RankTest, scores: pd.DataFrame, level: float) -> str:
    """If even a win on every data set could not be significant, the paper must say so."""
    if not test.ranks:
        return ""
    blocks, pairs = len(scores.dropna(axis=1, how="all").dropna()), len(test.pairs)
    if test.critical_difference:
        name, able = "Nemenyi's test", test.critical_difference < len(test.ranks) - 1
    else:
        name, able = "Wilcoxon's test", pairs * 2 ** (1 - blocks) < level
    among = f" for any of {pairs} pairs" if pairs > 1 else ""
    text = f"With {blocks} data sets, {name} cannot reach significance{among}"
    return "" if able else f"{text}, so this is no evidence that the methods are equal."


def limits(experiment: Experiment, tests: tables.Tests) -> str:
    found = (
        power(test, tables.tested(experiment, *case), experiment.p.level)
        for case, test in tests.items()
    )
    return " ".join(dict.fromkeys(filter(None, found)))


def evidence(experiment: Experiment, tests: tables.Tests) -> str:
    if not (made := [test for test in tests.values() if test.ranks]):
        return f"These differences were not tested, so they may be chance. {next(iter(tests.values())).advice}"
    found = sum(test.pairs["differ"].any() for test in made)
    return (
        f"Some pair of methods differs significantly in {found} of the {counted(len(made), 'test')}, one for each "
        f"classifier and share of noise. {limits(experiment, tests) or 'Any other gap may be chance.'}"
    )


def answers(experiment: Experiment, tests: tables.Tests) -> list[str]:
    """A paragraph with a sentence for each answer, which names the classifiers and noise that gave it."""
    if not any(test.ranks for test in tests.values()):
        return [next(iter(tests.values())).text]
    noises_of: dict[tuple[str, str], list[Noise]] = {}
    for (name, noise), test in tests.items():
        noises_of.setdefault((name, test.text), []).append(noise)
    titles_of: dict[tuple[str, str], list[str]] = {}
    for (name, text), noises in noises_of.items():
        under = listed(f"under {noise}" if any(noise) else "without noise" for noise in noises)
        titles_of.setdefault((f", {under}" if experiment.noises else "", text), []).append(
            experiment.titles[name]
        )
    cases_of: dict[str, list[str]] = {}
    for (under, text), titles in titles_of.items():
        cases_of.setdefault(text, []).append(
            f"the {listed(titles)} classifier{'s' if len(titles) > 1 else ''}{under}"
        )
    sentences = []
    for text, (case, *others) in cases_of.items():
        answer = (
            text.partition("% level, ")[2] or text[0].lower() + text[1:]
        )  # the protocol gives the level
        sentences += [
            f"With {case}, {answer}",
            *(f"The same holds with {other}." for other in others),
        ]
    return [" ".join([*sentences, limits(experiment, tests)]).strip()]


def under_noise(experiment: Experiment, summary: pd.DataFrame, kind: str, where: str = "") -> str:
    """The best score of the summary at the greatest further share of noise, and the first method's."""
    noise, first = (
        experiment.base._replace(**{kind: max(getattr(experiment.p, kind)[1:])}),
        experiment.first,
    )
    before, after = summary.iloc[:, 1], summary[tables.heading(experiment.metric, noise)]
    word = METRICS[experiment.metric]
    start = f"Under {noise}, and averaged over all data sets and classifiers"
    if len(after) == 1:
        return f"{start}, the {word} of {after.index[0]} goes from {before.iloc[0]:.1f}% to {after.iloc[0]:.1f}%{where}."
    own = (
        f" {first} goes from {before[first]:.1f}% to {after[first]:.1f}%." if first in after else ""
    )
    return f"{start}, {_highest(after, word)}{where}.{own}"


def failed(failures: pd.DataFrame) -> str:
    first = failures.drop_duplicates("method")
    return " ".join(
        f"{row.method} failed ({row.status}: {row.note})." for row in first.itertuples()
    )


def cautions(experiment: Experiment) -> list[str]:
    """For the author, and not for the paper."""
    p, found, twins = experiment.p, [], experiment.splits["twins"]
    if len(many := twins[twins >= MANY_TWINS]):
        shares = listed(f"{share:.0f}% in {name}" for name, share in many.items())
        found.append(
            f"Many test rows have a twin, a training row with equal attributes: {shares}. "
            "If twins are copies of one object, the scores are too high; then set group_duplicates to true."
        )
    if p.binning == "none" and any(table.numeric for table in experiment.run.tables.values()):
        found.append(
            "With binning none, a method that needs categories takes each number for a category of its own."
        )
    return found
