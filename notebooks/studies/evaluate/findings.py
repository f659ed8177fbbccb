"""What `evaluate` found. Each function works out the facts of a paragraph from the tables.

The words are in templates/findings.jinja, in the macro that has the function's name. A *case* is
a classifier under one noise. `rounds` has a row for each data set, method, case and round, and
`scores` has one case's means, with a row for each data set and a column for each method.
"""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

import pandas as pd

from roughkit.experiments import RankTest

from studies.evaluate import prose, tables
from studies.evaluate.design import Case, Design
from studies.evaluate.rounds import Noise
from studies.evaluate.tables import Tests

MANY_TWINS = 20  # per cent of test rows


class SharedAnswer(NamedTuple):
    """An answer of the tests, and the cases that gave it."""

    text: str
    classifiers: dict[tuple[Noise, ...], list[str]]  # by the noises under which they gave it


def _words(macro: str, /, **facts: Any) -> str:
    return prose.paragraph("findings", macro, **facts)


def _methods_with(values: pd.Series, value: float) -> list[str]:
    """All methods that have this value, so that a tie names each of them."""
    return list(values.index[values == value])


def leaders(design: Design, rounds: pd.DataFrame, classifier: str) -> str:
    """The best mean score with one classifier, and the first method's, as in its table."""
    rows = Case(classifier, design.base_noise).select(rounds)
    scores = tables.by_dataset(rows, design.metric)
    means = tables.with_means(scores).round(1).iloc[-1].dropna()
    return _words(
        "leaders",
        classifier=design.classifier_titles[classifier],
        metric=design.metric_title,
        datasets=len(scores),
        means=means.to_dict(),
        best=_methods_with(means, means.max()),
        first=design.first_method,
        table=f"tab:{design.metric}_{classifier}",
    )


def standing(first: str, scores: pd.DataFrame) -> str:
    """The first method's mean rank, wins and losses, since one data set can carry a mean."""
    ranks = tables.ranks(scores).iloc[-1].dropna()
    if len(scores) < 2 or len(ranks) < 2 or first not in ranks:
        return ""
    ahead = {}
    level = {}
    behind = {}
    for method, record in tables.records(scores[ranks.index]).items():
        if record.wins > record.losses:
            ahead[method] = record
        elif record.wins == record.losses:
            level[method] = record
        else:
            behind[method] = record
    return _words(
        "standing",
        first=first,
        rank=ranks[first],
        place=(ranks < ranks[first]).sum() + 1,
        tied=len(_methods_with(ranks, ranks[first])) > 1,
        methods=len(ranks),
        ahead=ahead,
        level=level,
        behind=behind,
    )


def sizes(design: Design, summary: pd.DataFrame) -> str:
    """How many attributes are kept. A size that was matched to the first method's is no finding."""
    kept = summary[tables.SIZE_HEADING]
    matched = [method.label for method in design.methods if method.size == "match"]
    others = kept.drop([design.first_method, *matched], errors="ignore")
    return _words(
        "sizes",
        first=design.first_method,
        kept=kept.to_dict(),
        matched=matched,
        others=len(others),
        smallest=_methods_with(others, others.min()),
    )


def under_noise(design: Design, summary: pd.DataFrame, kind: str) -> str:
    """The best score at the greatest further share of one kind of noise, and the first method's."""
    noise = design.noise_with(kind, max(design.further_shares(kind)))
    before = summary[tables.metric_heading(design.metric)]
    after = summary[tables.noise_heading(design.metric, noise)]
    return _words(
        "under_noise",
        noise=noise,
        metric=design.metric_title,
        before=before.to_dict(),
        after=after.to_dict(),
        best=_methods_with(after, after.max()),
        first=design.first_method,
    )


def about_first(first: str, test: RankTest) -> str:
    """A test's answer for the first method. If that was not tested, the test's whole answer."""
    if first not in test.ranks:
        return test.text
    return _words(
        "about_first",
        first=first,
        beats=[win.loser for win in test.wins if win.winner == first],
        loses_to=[win.winner for win in test.wins if win.loser == first],
    )


def first_in_all_tests(design: Design, tests: Tests) -> str:
    """The main test's answer for the first method, and then that of all the other tests.

    A difference may show only under noise, or only with another classifier.
    """
    first = design.first_method
    main_test = tests[design.main_case]
    others = [
        test for case, test in tests.items() if case != design.main_case and first in test.ranks
    ]
    if first not in main_test.ranks or not others:
        return about_first(first, main_test)
    wins = [win for test in others for win in test.wins]
    return _words(
        "first_in_all_tests",
        design=design,
        main_answer=about_first(first, main_test),
        others=len(others),
        beats=Counter(win.loser for win in wins if win.winner == first),
        loses_to=Counter(win.winner for win in wins if win.loser == first),
    )


def optimism(design: Design, summary: pd.DataFrame) -> str:
    """What choosing on all rows adds to each method's mean. `summary` has both kinds of rows."""
    scores = summary[tables.metric_heading(design.metric)].unstack().dropna()
    if design.first_method not in scores.index:
        return ""
    gains = (scores[tables.OPTIMISTIC] - scores[tables.HONEST]).round(1)
    return _words(
        "optimism",
        first=design.first_method,
        metric=design.metric_title,
        honest=scores[tables.HONEST][design.first_method],
        optimistic=scores[tables.OPTIMISTIC][design.first_method],
        gains=gains.tolist(),
    )


def decided_by(test: RankTest, level: float) -> str:
    """Which test gave the answer, for every caption of one case."""
    many_methods = len(test.ranks) > 2
    return _words(
        "decided_by",
        stopped_by_friedman=many_methods and test.overall["p"] >= level,
        nemenyi=bool(test.critical_difference),
        holm=many_methods,
    )


def powerless(test: RankTest, scores: pd.DataFrame, level: float) -> str:
    """A warning if even a win on every data set could not be significant. Otherwise it is empty."""
    if not test.ranks:
        return ""
    datasets = len(tables.tested_part(scores))
    pairs = len(test.pairs)
    if test.critical_difference:
        widest_rank_gap = len(test.ranks) - 1
        could_differ = widest_rank_gap > test.critical_difference
    else:
        # The chance that one of two equal methods wins everywhere. Holm multiplies it by the pairs.
        least_p = 2 * 0.5**datasets
        could_differ = pairs * least_p < level
    if could_differ:
        return ""
    nemenyi = bool(test.critical_difference)
    return _words("powerless", datasets=datasets, pairs=pairs, nemenyi=nemenyi)


def _all_powerless(design: Design, rounds: pd.DataFrame, tests: Tests) -> list[str]:
    """The warnings of `powerless` for all cases, each wording once."""
    warnings = []
    for case, test in tests.items():
        scores = tables.printed_scores(rounds, case, design.metric)
        warning = powerless(test, scores, design.parameters.level)
        if warning and warning not in warnings:
            warnings.append(warning)
    return warnings


def evidence(design: Design, rounds: pd.DataFrame, tests: Tests) -> str:
    """In how many cases any methods differ, for the conclusion."""
    made = [test for test in tests.values() if test.ranks]
    return _words(
        "evidence",
        made=len(made),
        significant=sum(1 for test in made if test.wins),
        warnings=_all_powerless(design, rounds, tests),
        advice=tests[design.main_case].advice,
    )


def answers(design: Design, rounds: pd.DataFrame, tests: Tests) -> str:
    """The answers of all tests, for the paper. Cases that agree share a sentence."""
    if not any(test.ranks for test in tests.values()):
        return tests[design.main_case].text
    return _words(
        "answers",
        shared_answers=_shared_answers(design, tests),
        name_noise=bool(design.further_noises),
        warnings=_all_powerless(design, rounds, tests),
    )


def _shared_answers(design: Design, tests: Tests) -> list[SharedAnswer]:
    """Each distinct answer, with its classifiers grouped by the noises under which they gave it."""
    shared = []
    for text in dict.fromkeys(test.finding for test in tests.values()):
        classifiers = defaultdict(list)
        for name, title in design.classifier_titles.items():
            noises = [noise for noise in design.noises if tests[Case(name, noise)].finding == text]
            if noises:
                classifiers[tuple(noises)].append(title)
        shared.append(SharedAnswer(text, classifiers))
    return shared


def failed(failures: pd.DataFrame) -> str:
    """The first cause of failure of each method that has one."""
    return _words("failed", failures=failures.drop_duplicates("method").itertuples())


def cautions(design: Design, splits: pd.DataFrame) -> list[str]:
    """What may make the scores mislead: for the author, and not for the paper."""
    found = []
    many_twins = splits["twins"][splits["twins"] >= MANY_TWINS]
    if len(many_twins):
        found.append(_words("caution_about_twins", twins=many_twins.to_dict()))
    has_numbers = any(table.numeric for table in design.run.tables.values())
    if has_numbers and design.parameters.binning == "none":
        found.append(_words("caution_about_binning"))
    return found
