"""An account of the experiment for a paper, written from what was run."""

import inspect
import re
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

import roughkit as rk
from roughkit.experiments import Method, counted

import baselines
from studies.evaluate.entries import BASELINES, Entry, listed, shown
from studies.evaluate.experiment import Experiment
from studies.evaluate.sources import cite
from studies.evaluate.tables import Tests
from studies.evaluate.units import INNER_FOLDS, METRICS

SEARCHES = {
    "all": "every attribute",
    "forward": f"forward selection {cite('chouchoulas2001')}",
    "genetic": f"a variant of genetic search {cite('wroblewski1995')} that has tournaments of two, uniform crossover "
    "and one mutated bit on average, and prunes and keeps the best set",
    "ant_colony": f"a variant of ant colony search {cite('jensen2003')} that draws attributes by pheromone times "
    "squared gain, and loses a third of the pheromone in each round",
    "optimal": f"an exact search for a cheapest reduct {cite('roughkit')}",
    "decomposition": f"reduction by table decomposition {cite('liu')}",
    "whole_table": f"a reconstruction of the baseline of table decomposition {cite('liu')}",
    "greedy": f"a reconstruction of greedy selection by significance {cite('ju')}",
    "backtracking": f"a reconstruction of backtracking for a cheapest reduct {cite('ju')}",
    "cost_sensitive": f"cost-sensitive greedy selection {cite('ju')}",
    "relieff": f"ReliefF's weights from nearest hits and misses {cite('kononenko1994')}",
    "mrmr": f"minimum redundancy and maximum relevance {cite('peng2005')}",
    "fcbf": f"the fast correlation-based filter {cite('yu2003')}",
}
RELATIONS = {
    "Neighbourhood": f"the neighbourhood relation {cite('hu2008')} in the p-norm",
    "FuzzySimilarity": f"the fuzzy similarity relation {cite('jensen2009')}",
    "VariablePrecisionTolerance": f"a reconstruction of variable precision tolerance {cite('ju')}",
}
BINS = {
    "quantile": "three bins of equal frequency",
    "uniform": "three bins of equal width",
    "mdl": f"the intervals of the entropy method {cite('fayyad1993')}",
    "discernibility": f"the intervals of the discernibility heuristic {cite('nguyen2006')}",
    "none": "its values, unbinned",
}
UCI = r"uci\.edu|10\.24432"  # its address, or the start of its DOIs
SYMBOLS = {"epsilon": "ε", "alpha": "α", "thetas": "θ", "t_norm": "t-norm"}
UNSAID = ["table", "relation", "seed", "time_limit"]  # the protocol says these elsewhere
MEANINGS = {
    "balanced_accuracy": "Balanced accuracy is the mean recall of the classes.",
    "f1": "Macro F1 is the mean F1 score of the classes.",
    "kappa": "Cohen's kappa is given in per cent.",
}


def protocol(experiment: Experiment, tests: Tests) -> list[str]:
    """Paragraphs of plain text, with marked citations."""
    parts = [
        _data(experiment),
        _methods(experiment),
        _scores(experiment),
        _statistics(experiment, tests),
    ]
    return [" ".join(filter(None, sentences)) for sentences in parts if sentences]


def _data(experiment: Experiment) -> list[str]:
    p, tables, twins = experiment.p, experiment.run.tables, experiment.splits["twins"]
    bundled = [name for name in p.datasets if isinstance(name, str) and name in rk.datasets.names()]
    uci = [name for name in bundled if re.search(UCI, rk.datasets.info(name)["source"])]
    origin = f" from the UCI repository {cite('uci')}" if len(uci) == len(tables) else ""
    sentences = [f"We used {counted(len(tables), 'data set')}{origin}: {listed(tables)}."]
    if uci and not origin:
        sentences.append(f"The UCI repository {cite('uci')} supplied {listed(uci)}.")
    if dropped := [
        f"{listed(table.left_out)} in {name}" for name, table in tables.items() if table.left_out
    ]:
        sentences.append(f"Identifier columns were left out: {'; '.join(dropped)}.")
    designs: dict[str, list[str]] = {}
    for name in tables:
        designs.setdefault(_design(experiment, name), []).append(name)
    ways = [
        f"{design} for {listed(names)}" if len(designs) > 1 else design
        for design, names in designs.items()
    ]
    rounds = {1: "once", 2: "twice"}.get(p.repeats, f"{p.repeats} times")
    sentences += [
        f"Scores came from {'; '.join(ways)}. This was run {rounds}, with seed {p.seed} and the same folds for every "
        "method. Bins, scales, imputation and the choice of attributes came from the training rows alone."
    ]
    if binned := [name for name, table in tables.items() if table.cuts]:
        sentences.append(f"However, {listed(binned)} had been binned before the rows were split.")
    if p.group_duplicates:
        sentences.append("In cross-validation, rows with equal attributes were kept in one fold.")
    if twins.any():
        shares = listed(f"{share:.1f}% in {name}" for name, share in twins[twins > 0].items())
        return [
            *sentences,
            f"The share of test rows with a twin, a training row with equal attributes, was {shares}.",
        ]
    return [*sentences, "No test row had a twin, that is, a training row with equal attributes."]


def _design(experiment: Experiment, name: str) -> str:
    if name in experiment.run.test_tables:
        return "a separate test set"
    if experiment.p.folds == "loo":
        return "leave-one-out cross-validation"
    return f"stratified {experiment.splits['folds'][name]}-fold cross-validation"


def _methods(experiment: Experiment) -> list[str]:
    p, entries = experiment.p, experiment.entries
    labels = listed(f"“{entry.method.label}”" for entry in entries)
    sentences = [
        f"We compared {len(entries)} methods: {labels}."
        if len(entries) > 1
        else f"We evaluated {labels}."
    ]
    sentences += [sentence for entry in entries for sentence in describe(entry, experiment)]
    if any("ε" in sentence for sentence in sentences):
        sentences.append(
            "The option ε is the share that a set may give up of what all attributes gain by the measure."
        )
    if any(table.numeric for table in experiment.run.tables.values()):
        sentences.append(
            f"By default, a method that needs categories saw each numeric attribute as {BINS[p.binning]}."
        )
    if any(entry.method.grid for entry in entries):
        sentences.append(
            f"Options were tuned by {INNER_FOLDS}-fold cross-validation inside each training fold, for the "
            f"{METRICS[experiment.metric]} of the first classifier, with ties going to fewer attributes. The time of a "
            f"tuned method covers all its calls: {INNER_FOLDS} for each setting, and one with the setting chosen."
        )
    software = (
        f"roughkit {rk.__version__} {cite('roughkit')} with scikit-learn {version('scikit-learn')}"
    )
    return [
        *sentences,
        f"Each call was allowed {p.time_limit:g} s. The software was {software} {cite('pedregosa2011')}.",
    ]


def describe(entry: Entry, experiment: Experiment) -> list[str]:
    """What an entry of `methods` runs, with its settings. A user's own function goes by its label alone."""
    method, variant = entry.method, entry.method.variants()[0]
    library = getattr(method.function, "__module__", "").startswith("sklearn.")
    text = SEARCHES.get(entry.known_as, f"scikit-learn's {entry.name}" if library else "")
    options = _defaults(entry.known_as)
    if method.relation is not None:
        relation = variant.goal()["relation"]
        text += f"{' under ' if text else ''}{_relation(relation, method.relation)}"
        if type(relation).__name__ in RELATIONS:
            options |= {
                name: getattr(relation, name)
                for name in inspect.signature(type(relation)).parameters
            }
    options |= {name: value for name, value in method.options.items() if name == "measure"}
    if inspect.isfunction(
        measure := method.options.get("measure")
    ):  # a partial is shown with its arguments
        taken = inspect.signature(measure).parameters.values()
        options |= {own.name: own.default for own in taken if own.default is not own.empty}
    details = [
        _option(name, value)
        for name, value in (options | method.options).items()
        if name not in method.grid
    ]
    uses = ", with ".join(filter(None, [text, listed(details) if details else ""]))
    facts = [f"uses {uses}"] if uses else []
    if method.binning not in (None, experiment.p.binning):
        facts.append(
            "sees numbers unbinned"
            if method.binning == "none"
            else f"sees numbers as {BINS[method.binning]}"
        )
    if method.size:
        facts.append(_size(method, experiment.first))
    sentences = [f"“{method.label}” {facts[0]}."] if facts else []
    if len(facts) > 1:
        sentences.append(f"It {listed(facts[1:])}.")
    if method.grid:
        tuned = listed(
            f"{_word(name)} over {{{', '.join(map(_value, values))}}}"
            for name, values in method.grid.items()
        )
        sentences.append(f"For “{method.label}”, we tuned {tuned}.")
    return sentences


def _defaults(known_as: str) -> dict[str, Any]:
    if known_as not in [*BASELINES, *rk.METHODS]:
        return {}
    function = (
        getattr(baselines, known_as) if known_as in BASELINES else rk.METHODS[known_as].function
    )
    defaults = {
        name: parameter.default
        for name, parameter in inspect.signature(function).parameters.items()
    }
    return {
        name: value
        for name, value in defaults.items()
        if name not in UNSAID and value not in (None, ())
    }


def _relation(relation: Any, given: Any) -> str:
    """`given` is the relation itself, or the class or function that built it."""
    kind = type(relation).__name__
    if kind == "Pairwise":
        name = shown(relation.alike if given is relation else given).replace("<lambda>", "")
        return f"the {name or 'given'} similarity on each attribute, joined by {relation.combine}"
    return RELATIONS.get(kind, f"the {re.sub('(?<=[a-z])(?=[A-Z])', ' ', kind).lower()} relation")


def _option(name: str, value: Any) -> str:
    if name == "measure":
        return (
            f"the measure {_value(value)}"
            if isinstance(value, partial)
            else f"the {_value(value)} measure"
        )
    if name == "prune":
        return "pruning" if value else "no pruning"
    return f"{_word(name)} = {_value(value)}"


def _word(option: str) -> str:
    return SYMBOLS.get(option, option.replace("_", " "))


def _value(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return f"({', '.join(map(_value, value))})"
    return f"{value:g}" if isinstance(value, float) else str(shown(value))


def _size(method: Method, first: str) -> str:
    if method.size == "match":
        return f"keeps as many attributes as “{first}” chose in the same fold"
    return f"keeps at most {counted(int(method.size or 0), 'attribute')}"


def _scores(experiment: Experiment) -> list[str]:
    p, titles = experiment.p, list(experiment.titles.values())
    sentences = [
        f"The chosen attributes were scored with {counted(len(titles), 'classifier')}: {listed(titles)}.",
        *(
            f"The classifier {name} was {shown(m)}."
            for name, m in experiment.classifiers.items()
            if hasattr(m, "fit")
        ),
        "Other settings were defaults. Classifiers saw the original values. For those of scikit-learn, numbers "
        "were scaled to [0, 1] with the median for a missing one, and categories were coded one-hot. With no attribute "
        "chosen, the largest class was predicted. Each score was computed from all test predictions of one round.",
        "Means and standard deviations run over the rounds." if p.repeats > 1 else "",
        *(MEANINGS.get(metric, "") for metric in p.metrics),
    ]
    if any(p.label_noise):
        sentences.append(
            f"Label noise gave {_shares(p.label_noise)} of the training rows another class at random."
        )
    if any(p.attribute_noise):
        sentences.append(
            f"Attribute noise changed each known training cell with a chance of {_shares(p.attribute_noise)}, to "
            "another category or to a number drawn uniformly from the column's range."
        )
    if any([*p.label_noise, *p.attribute_noise]):
        sentences.append(
            f"Test rows were never changed. Unless stated otherwise, results are with {experiment.base}."
        )
    return sentences


def _shares(shares: list[float]) -> str:
    return listed(f"{100 * share:g}%" for share in shares if share).replace(" and ", " or ")


def _statistics(experiment: Experiment, tests: Tests) -> list[str]:
    methods, p = max(len(test.ranks) for test in tests.values()), experiment.p
    if not methods:
        return []
    wilcoxon = "Wilcoxon's exact two-sided signed-rank test, without zero differences"
    sentences = [
        f"As is usual {cite('demsar2006')}, the data sets were the blocks of every test, on "
        f"{METRICS[experiment.metric]} as printed and at the {100 * p.level:g}% level. Each classifier and share of "
        "noise was tested apart, with no correction across them."
    ]
    if methods == 2:
        return [*sentences, f"The two methods were compared by {wilcoxon}."]
    deciding = (
        "Nemenyi's test"
        if p.test == "nemenyi"
        else f"{wilcoxon}, with Holm's correction for all pairs"
    )
    return [
        *sentences,
        "Friedman's test, with its p-value from permutations, asked whether the methods differ at all; we also give "
        f"Iman and Davenport's F. Only if they did could a pair count as different, as decided by {deciding}.",
    ]
