"""What each section of the notebook shows, and what it adds to the paper.

Nothing is measured here. The notebook passes in these frames:

rounds      a row for each data set, method, noise, round and classifier, with its scores
means       the same, averaged over the data sets
summary     a row for each method, averaged over everything else
selections  a row for each data set, method, round and fold, with the attributes chosen
splits      a row for each data set, with its number of folds and its share of twins

A *case* is a classifier under one noise, and `tests` has the methods' rank test in each case.
The *main case* is the first classifier at the *base noise*, which is the first share of noise.
The words are in templates/: captions.jinja, section.jinja for the paper, page.jinja for the page.
"""

from itertools import product
from typing import Any

import pandas as pd

from roughkit.experiments import RankTest, say

from studies.evaluate import figures, findings, prose, tables
from studies.evaluate.design import NOISE_FILES, Case, Design
from studies.evaluate.entries import known_name
from studies.evaluate.experiment import GridResults
from studies.evaluate.paper import (
    ALL_ROWS,
    APPENDIX,
    ATTRIBUTES,
    NOISE,
    PROTOCOL,
    RESULTS,
    SHOWN_ROWS,
    TESTS,
    Paper,
)
from studies.evaluate.prose import caption
from studies.evaluate.protocol import protocol
from studies.evaluate.scores import METRIC_TITLES
from studies.evaluate.tables import Tests


class Page:
    """Each public method shows one part of the page, and adds its tables and text to the paper."""

    def __init__(self, design: Design, rounds: pd.DataFrame) -> None:
        self.design = design
        self.rounds = rounds
        self.run = design.run
        self.paper = Paper(design.run)

    def cautions(self, splits: pd.DataFrame, failures: pd.DataFrame) -> None:
        """What to know before reading any score: twins, unbinned numbers and failed folds."""
        for text in findings.cautions(self.design, splits):
            say(text)
        if len(failures):
            _remark("failures")
            self.paper.write(RESULTS, _pointer("failures"))
        self.run.table("failures", failures, rows=SHOWN_ROWS if len(failures) else 0)

    def overall(self, means: pd.DataFrame, summary: pd.DataFrame) -> None:
        """Who leads, and each method's score against its number of attributes."""
        if summary.empty:  # every method failed somewhere
            return
        design = self.design
        say(prose.as_text(self._standing(design.first_classifier)))
        sizes = findings.sizes(design, summary)
        self.paper.write(ATTRIBUTES, _pointer("against_size"), sizes)
        self.paper.figure(
            "accuracy_against_size",
            figures.against_size(design, means, summary),
            caption("against_size", design=design),
            part=ATTRIBUTES,
            unfolded=True,
            main=True,
        )
        scores = summary.drop(columns=tables.SIZE_HEADING)
        best = scores == scores.max()
        self.paper.table(
            "summary", summary, caption("summary"), part=ATTRIBUTES, unfolded=True, bold=best
        )
        say(sizes)

    def _standing(self, classifier: str) -> str:
        """Who leads with this classifier, and where the first method stands."""
        design = self.design
        leaders = findings.leaders(design, self.rounds, classifier)
        scores = self._printed_scores(Case(classifier, design.base_noise))
        standing = findings.standing(design.first_method, scores)
        return f"{leaders} {standing}".strip()

    def _printed_scores(self, case: Case) -> pd.DataFrame:
        return tables.printed_scores(self.rounds, case, self.design.metric)

    def differences(self, tests: Tests) -> None:
        """Say which methods differ significantly in each case, and save that as tests.tex.

        Then add each classifier's rank diagram and tables, at the base noise.
        """
        design = self.design
        main_test = tests[design.main_case]
        _remark("main_test", design=design, test=main_test)
        if design.first_method in main_test.ranks and len(tests) > 1:
            say(findings.first_in_all_tests(design, tests))
        answers = findings.answers(design, self.rounds, tests)
        self.run.text("tests.tex", prose.latex_file([answers]))
        if not any(test.ranks for test in tests.values()):
            return
        self.paper.include(TESTS, "tests.tex")

        friedman = tables.friedman(design, tests)
        pointers = []
        if len(friedman):
            pointers.append(_pointer("friedman"))
        if main_test.ranks:
            has_table = self._has_against_first(main_test)
            pointers.append(_pointer("main_test", design=design, has_against_first=has_table))
        self.paper.write(TESTS, *pointers)
        if len(friedman):
            self.paper.table("friedman", friedman, caption("friedman"), part=TESTS, unfolded=True)

        for classifier in design.classifiers:
            case = Case(classifier, design.base_noise)
            self._one_test(classifier, case, tests[case])

    def _has_against_first(self, test: RankTest) -> bool:
        """Whether the first method was tested, and against more than one other."""
        return len(test.against_first) > 0 and self.design.first_method in test.ranks

    def _one_test(self, name: str, case: Case, test: RankTest) -> None:
        """The diagram and the tables of one case's test. Their files' names end in `name`."""
        if not test.ranks:  # there was too little to test
            return
        design = self.design
        scores = self._printed_scores(case)
        level = design.parameters.level
        on_test = f"{findings.decided_by(test, level)} {findings.powerless(test, scores, level)}"
        is_main = case == design.main_case
        part = TESTS if is_main else APPENDIX
        # Under further noise, the tables are saved and printed, but would crowd the page.
        shown_rows = SHOWN_ROWS if case.noise == design.base_noise else 0

        self.paper.figure(
            f"critical_difference_{name}",
            figures.mean_ranks(design, test),
            caption("mean_ranks", design=design, case=case, on_test=on_test),
            part=part,
            unfolded=is_main,
        )
        if self._has_against_first(test):
            pairs = len(test.pairs)
            self.paper.table(
                f"against_first_{name}",
                tables.against_first(test, design.first_method),
                caption("against_first", design=design, case=case, pairs=pairs, on_test=on_test),
                part=part,
                shown_rows=shown_rows,
            )
        self.paper.table(
            f"rank_test_{name}",
            test.pairs,
            caption("pairs", design=design, case=case, on_test=on_test),
            shown_rows=shown_rows,
        )
        ranks = tables.ranks(scores)
        self.paper.table(
            f"ranks_{name}",
            tables.as_text(ranks, 2),
            caption("ranks", design=design, case=case),
            bold=tables.highest_in_row(-ranks),  # the lowest rank is the best
            shown_rows=shown_rows,
        )

    def scores(self, metric: str, classifier: str) -> None:
        """The table of one metric and classifier. Only the first metric's goes in the section."""
        part = APPENDIX
        if metric == self.design.metric:
            part = RESULTS
            self.paper.write(RESULTS, self._standing(classifier))
        case = Case(classifier, self.design.base_noise)
        self._score_table(f"{metric}_{classifier}", case, metric, part)

    def _score_table(self, name: str, case: Case, metric: str, part: str) -> None:
        """Show and save one case's scores, by data set and method."""
        design = self.design
        cells, bold = tables.score_table(case.select(self.rounds), metric)
        # The last row, of wins and losses, has a gap anyway: under the first method.
        has_gaps = cells.iloc[:-1].isna().any(axis=None)
        text = caption(
            "scores",
            design=design,
            case=case,
            metric=METRIC_TITLES[metric],
            has_ranks=len(cells) > 1 and len(cells.columns) > 1,
            has_gaps=has_gaps,
        )
        is_main = case == design.main_case and metric == design.metric
        self.paper.table(
            name, cells, text, part=part, unfolded=is_main, bold=bold, shown_rows=len(cells)
        )

    def noise_curves(self, means: pd.DataFrame, summary: pd.DataFrame) -> None:
        """For each kind of noise that has several shares, how the mean scores fall."""
        design = self.design
        if not design.further_noises:
            _remark("no_further_noise")
        for kind, word in NOISE_FILES.items():
            if means.empty or not design.further_shares(kind):
                continue
            name = f"accuracy_against_{word}"
            finding = findings.under_noise(design, summary, kind)
            say(prose.as_text(finding))
            self.paper.write(NOISE, finding, _pointer("against_noise", figure=name))
            self.paper.figure(
                name,
                figures.against_noise(design, means, kind),
                caption("against_noise", design=design, kind=kind),
                part=NOISE,
                unfolded=True,
            )

    def noise_tests(self, tests: Tests) -> None:
        """The first classifier's scores and tests at each further share of noise."""
        design = self.design
        classifier = design.first_classifier
        answers = {}
        for noise in design.further_noises.values():
            test = tests[Case(classifier, noise)]
            if test.ranks:
                answers[noise] = findings.about_first(design.first_method, test)
        if answers:
            title = design.classifier_titles[classifier]
            _remark("tests_under_noise", classifier=title, answers=answers)

        for noise_name, noise in design.further_noises.items():
            name = f"{noise_name}_{classifier}"
            case = Case(classifier, noise)
            self._score_table(name, case, design.metric, APPENDIX)
            self._one_test(name, case, tests[case])

    def sizes(self, selections: pd.DataFrame, scores_by_count: pd.DataFrame) -> None:
        """How many attributes each method keeps, and its score with the first 1, 2, 3, ..."""
        design = self.design
        curves = {}
        for number, figure in enumerate(figures.against_count(design, scores_by_count), 1):
            ending = "" if number == 1 else f"_{number}"
            curves[f"accuracy_against_count{ending}"] = figure
        pointer = _pointer("against_count", metric=design.metric_title, figures=list(curves))
        self.paper.write(ATTRIBUTES, pointer)

        sizes = tables.with_means(tables.by_dataset(selections, "size")).round(1)
        self.paper.table("size", sizes, caption("size"), part=ATTRIBUTES)
        text = caption("against_count", design=design)
        for place, (name, figure) in enumerate(curves.items()):
            self.paper.figure(name, figure, text, part=ATTRIBUTES, unfolded=place == 0)

    def chosen_attributes(self, selections: pd.DataFrame) -> None:
        """How stable each method's choice is, and which attributes it chose most often."""
        stability = tables.with_means(tables.stability(selections)).round(2)
        self.paper.table("stability", stability, caption("stability"))

        choosers = self._choosers()
        for place, label in choosers.items():
            chosen = tables.most_chosen(selections, label)
            if chosen.empty:  # the method failed everywhere
                continue
            text = caption("most_chosen", method=label)
            short = tables.most_chosen(selections, label, tables.LINE_LETTERS)
            if place == min(choosers):
                self.paper.table("attributes", chosen, text, printed=short)
            else:
                self.paper.table(f"attributes_{place}", chosen, text, shown_rows=0, printed=short)

    def _choosers(self) -> dict[int, str]:
        """The methods' labels by their place from 1, without `all`, which chooses nothing."""
        methods = enumerate(self.design.methods, 1)
        return {place: method.label for place, method in methods if known_name(method) != "all"}

    def tuning(self, selections: pd.DataFrame, grids: list[GridResults]) -> None:
        """What tuning chose, and how each tuned method does when a setting is held fixed."""
        tuned = tables.tuned(selections)
        if len(tuned):
            self.paper.table("tuned", tuned, caption("tuned"))
        for grid in grids:
            self._one_grid(grid)

    def _one_grid(self, grid: GridResults) -> None:
        """A figure for each option, one table of all settings, and for two options a heat map."""
        design = self.design
        options = list(grid.settings.columns)
        for option in options:
            name = f"grid_{grid.place}_{option}"
            self.paper.figure(
                name,
                figures.along_option(grid.rounds, grid.settings[option], design.metric),
                caption("along_option", design=design, method=grid.label, option=option),
            )
            if option == options[0]:
                table = tables.grid(grid.rounds, design.metric)
                self.paper.table(name, table, caption("grid", design=design, method=grid.label))
        if len(options) == 2:
            self.paper.figure(
                f"grid_{grid.place}_{'_'.join(options)}",
                figures.heat_map(grid.rounds, grid.settings, design.metric),
                caption("heat_map", design=design, method=grid.label, options=options),
            )

    def optimistic(self, rounds: pd.DataFrame, failures: pd.DataFrame) -> None:
        """The scores of rounds whose attributes were chosen on all rows, beside the honest ones."""
        design = self.design
        summary = tables.optimistic_summary(design, self.rounds, rounds)
        finding = findings.optimism(design, summary)
        say(prose.as_text(finding), findings.failed(failures))
        self.paper.write(ALL_ROWS, finding, _pointer("optimistic_scores", design=design))
        if finding:
            text = caption("optimistic_summary")
            self.paper.table("optimistic_summary", summary, text, part=ALL_ROWS, unfolded=True)

        for metric, classifier in product(design.parameters.metrics, design.classifiers):
            case = Case(classifier, design.base_noise)
            cells = tables.optimistic_scores(case.select(self.rounds), case.select(rounds), metric)
            self.paper.table(
                f"optimistic_{metric}_{classifier}",
                cells,
                caption(
                    "optimistic_scores", design=design, case=case, metric=METRIC_TITLES[metric]
                ),
                part=ALL_ROWS if metric == design.metric else APPENDIX,
                shown_rows=len(cells),
            )

    def time(self, selections: pd.DataFrame) -> None:
        """How long each method takes to choose its attributes."""
        cached = selections["cached"].sum()
        if cached:
            _remark("cached", count=cached, timings=len(selections))
        selections = selections.assign(ms=1000 * selections["seconds"])

        chooses = selections["method"].isin(self._choosers().values())
        timed = selections[chooses].dropna(subset="ms")
        if len(timed):
            fastest = timed.groupby("method")["ms"].median().idxmin()
            self.paper.write(ATTRIBUTES, _pointer("fastest", method=fastest))
            bars = figures.runtimes(timed)
            text = caption("runtimes")
            self.paper.figure("runtime_bars", bars, text, part=ATTRIBUTES, unfolded=True)
        means = tables.with_means(tables.by_dataset(selections, "ms")).round(1)
        self.paper.table("time", means, caption("time"), timings=means.columns)

    def protocol(self, splits: pd.DataFrame, tests: Tests) -> None:
        """The account of what was run, the table of data sets, and the works cited."""
        paragraphs = protocol(self.design, splits, tests)
        for text in paragraphs:
            say(prose.as_text(text))
        self.run.text("protocol.tex", prose.latex_file(paragraphs))
        self.run.text("references.bib", prose.bibliography(paragraphs))

        self.paper.write(PROTOCOL, _pointer("datasets"))
        datasets = tables.datasets(self.design, splits)
        self.paper.table("datasets", datasets, caption("datasets"), part=PROTOCOL)
        self.paper.include(PROTOCOL, "protocol.tex")

    def conclusion(self, tests: Tests) -> None:
        """Who leads with each classifier, and how much the tests support."""
        design = self.design
        leaders = [findings.leaders(design, self.rounds, name) for name in design.classifiers]
        say(prose.as_text(" ".join(leaders)))
        say(findings.evidence(design, self.rounds, tests))

    def answer(self, tests: Tests, failures: pd.DataFrame) -> str:
        """The run's findings in a few sentences, for the top of the page."""
        design = self.design
        test = tests[design.main_case]
        scores = self._printed_scores(design.main_case)
        sentences = [
            prose.as_text(findings.leaders(design, self.rounds, design.first_classifier)),
            findings.first_in_all_tests(design, tests),
            findings.powerless(test, scores, design.parameters.level),
            findings.failed(failures),
        ]
        return " ".join(sentence for sentence in sentences if sentence)


def _remark(macro: str, /, **facts: Any) -> None:
    """Show a paragraph of templates/page.jinja."""
    say(prose.paragraph("page", macro, **facts))


def _pointer(macro: str, /, **facts: Any) -> str:
    """A sentence of templates/section.jinja, which points the paper's reader to a float."""
    return prose.paragraph("section", macro, **facts)
