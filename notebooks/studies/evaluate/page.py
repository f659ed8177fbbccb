"""The page of `evaluate`, a function for each section. The modules named evaluate_* do the work.

entries: what `methods` and `classifiers` mean.  units: one method in one round of folds.  experiment: which units run.
tables, figures, findings, protocol, sources: what a reader gets.  paper: section.tex and appendix.tex.
"""

from functools import cached_property
from typing import Any

from roughkit.experiments import say

from studies.evaluate import figures, findings, sources, tables
from studies.evaluate.entries import listed
from studies.evaluate.experiment import Experiment, Noise
from studies.evaluate.paper import APPENDIX, Paper, ref
from studies.evaluate.protocol import protocol
from studies.evaluate.units import METRICS


class Page:
    """Runs the experiment. Each method then shows one section, and adds it to the paper."""

    def __init__(self, run: Any) -> None:
        experiment = Experiment(run)
        self.experiment, self.paper, self.word = experiment, Paper(run), METRICS[experiment.metric]
        self.whiskers = (
            " Whiskers are a standard error over the rounds." if experiment.p.repeats > 1 else ""
        )
        experiment.record()
        self.failures, self.means = tables.failures(experiment.runs), tables.means(experiment)
        self.summary = tables.summary(experiment, self.means)

    @cached_property
    def tests(self) -> tables.Tests:
        return tables.tests(self.experiment)

    def overall(self) -> None:
        experiment, summary = self.experiment, self.summary
        for caution in findings.cautions(experiment):
            say(caution)
        if len(self.failures):
            say(
                "Some folds failed. Such a method has a dash for that data set, and no mean over the data sets."
            )
            self.paper.write(
                "Results", "A dash marks a method that failed in some fold of a data set."
            )
        self.paper.run.table("failures", self.failures, rows=60 if len(self.failures) else 0)
        if summary.empty:
            return
        say(self._standing(experiment.classifier))
        part, sizes = "Attributes and time", findings.sizes(experiment, summary)
        self.paper.write(
            part, f"{ref('fig:accuracy_against_size')} and {ref('tab:summary')} set the scores against the number of "
            "attributes kept.", sizes,
        )  # fmt: skip
        self.paper.figure(
            "accuracy_against_size", figures.against_size(experiment, self.means),
            f"the mean {self.word} against the mean number of attributes",
            f"Higher and further left is better.{self.whiskers}", part=part, unfolded=True, main=True,
        )  # fmt: skip
        self.paper.table(
            "summary", summary, "the means over all data sets and classifiers", "The best scores are in bold.",
            part=part, unfolded=True, bold=tables.best(summary.iloc[:, 1:].T).T,
        )  # fmt: skip
        say(sizes)

    def _standing(self, classifier: str, where: str = "") -> str:
        experiment = self.experiment
        standing = findings.standing(
            experiment.first, tables.tested(experiment, classifier, experiment.base)
        )
        return f"{findings.leaders(experiment, classifier, where)} {standing}".strip()

    def by_dataset(self) -> None:
        experiment = self.experiment
        for metric in experiment.p.metrics:
            for name in experiment.classifiers:
                part = "Results" if metric == experiment.metric else APPENDIX
                if part != APPENDIX:
                    self.paper.write(
                        part, self._standing(name, f" ({ref(f'tab:{metric}_{name}')})")
                    )
                first = (metric, name) == (experiment.metric, experiment.classifier)
                self._scores(
                    f"{metric}_{name}", name, metric, experiment.base, part, unfolded=first
                )

    def _scores(
        self, file: str, name: str, metric: str, noise: Noise, part: str, unfolded: bool = False
    ) -> None:
        cells, bold = tables.scores(tables.rounds_of(self.experiment, name, noise), metric)
        notes = "The best scores are in bold."
        if self.experiment.p.repeats > 1:
            notes = f"Cells give the mean ± standard deviation over the rounds. {notes}"
        if len(cells) > 1 and len(cells.columns) > 1:
            notes += f" The last row counts how often {self.experiment.first} wins, ties and loses against each method."
            if cells.iloc[:-1].isna().any(axis=None):
                notes += " Ranks leave out what failed."
        what = f"the {METRICS[metric]} (%) {self._case(name, noise)}"
        self.paper.table(
            file, cells, what, notes, part=part, unfolded=unfolded, bold=bold, rows=len(cells)
        )

    def _case(self, classifier: str, noise: Noise) -> str:
        under = "" if noise == self.experiment.base else f" under {noise}"
        return f"with the {self.experiment.titles[classifier]} classifier{under}"

    def differences(self) -> None:
        experiment, tests = self.experiment, self.tests
        lead = tests[experiment.classifier, experiment.base]
        say(
            f"This answer is for the scores {self._case(experiment.classifier, experiment.base)}.",
            lead.text,
            lead.advice,
        )
        written = sources.as_latex(findings.answers(experiment, tests))
        if not any(test.ranks for test in tests.values()):
            self.paper.run.text("tests.tex", written)
            return
        self.paper.include("Statistical tests", "tests.tex", written)
        name, part, overall = (
            experiment.classifier,
            "Statistical tests",
            tables.test_summary(experiment, tests),
        )
        guide = (
            f"{ref('tab:friedman')} has the statistics behind these answers."
            if len(overall)
            else ""
        )
        if lead.ranks:
            guide += f" For the {experiment.titles[name]} classifier, {ref(f'fig:critical_difference_{name}')} "
            guide += "orders the methods by mean rank"
            versus = f", and {ref(f'tab:against_first_{name}')} compares {experiment.first} with each of the others."
            guide += versus if len(lead.against_first) and experiment.first in lead.ranks else "."
        self.paper.write(part, guide.strip())
        if len(overall):
            self.paper.table(
                "friedman", overall, "Friedman's test for each classifier and share of noise",
                "F is Iman and Davenport's, and p is from permutations. A pair can count as different only where p is "
                "significant.", part=part, unfolded=True,
            )  # fmt: skip
        self._test(name, name, experiment.base, first=True)
        for name in list(experiment.classifiers)[1:]:
            self._test(name, name, experiment.base)

    def _test(self, file: str, classifier: str, noise: Noise, first: bool = False) -> None:
        experiment, test = self.experiment, self.tests[classifier, noise]
        if not test.ranks:
            return
        case, part = self._case(classifier, noise), "Statistical tests" if first else APPENDIX
        decided = findings.decided_by(test, experiment.p.level)
        power = findings.power(
            test, tables.tested(experiment, classifier, noise), experiment.p.level
        )
        self.paper.figure(
            f"critical_difference_{file}", figures.diagram(experiment, test), f"the methods' mean ranks {case}",
            f"A black bar joins methods, each at a dot, that were not found to differ. {decided} {power}",
            part=part, unfolded=first,
        )  # fmt: skip
        rows = 60 if noise == experiment.base else 0
        if len(test.against_first) and experiment.first in test.ranks:
            self.paper.table(
                f"against_first_{file}", tables.against_first(test), f"{experiment.first} against each method {case}",
                f"R+ above R− and a positive z favour {experiment.first}. Holm p is corrected for all "
                f"{len(test.pairs)} pairs in Wilcoxon's test. In the test of mean ranks, given for reference, "
                f"Holm p and Bonferroni–Dunn's (B–D) p are corrected for these rows. {decided} {power}",
                part=part, rows=rows,
            )  # fmt: skip
        self.paper.table(
            f"rank_test_{file}", test.pairs, f"the test of each pair {case}",
            f"R+, R− and both p-values are Wilcoxon's. {decided} {power}", rows=rows,
        )  # fmt: skip
        ranks = tables.ranks(tables.tested(experiment, classifier, noise))
        what = f"the ranks by {self.word} {case}"
        self.paper.table(
            f"ranks_{file}", tables.printed(ranks, 2), what, bold=tables.best(-ranks), rows=rows
        )

    def noise(self) -> None:
        experiment = self.experiment
        if not experiment.noises:
            say(
                "This run has one share of noise. Give label_noise or attribute_noise several, such as [0, 0.1, 0.2]."
            )
        for kind, file in [("label_noise", "noise"), ("attribute_noise", "attribute_noise")]:
            if len(getattr(experiment.p, kind)) > 1 and len(self.means):
                where = f" ({ref('tab:summary')})"
                self.paper.write(
                    "Noise", findings.under_noise(experiment, self.summary, kind, where),
                    f"{ref(f'fig:accuracy_against_{file}')} has the scores of each classifier.",
                )  # fmt: skip
                say(findings.under_noise(experiment, self.summary, kind))
                self.paper.figure(
                    f"accuracy_against_{file}", figures.against_noise(experiment, self.means, kind),
                    f"the mean {self.word} against {kind.replace('_', ' ')}", self.whiskers.strip(),
                    part="Noise", unfolded=True,
                )  # fmt: skip
        name = experiment.classifier
        answers = [
            f"With {noise}, {findings.about_first(experiment, self.tests[name, noise])}"
            for noise in experiment.noises.values()
            if self.tests[name, noise].ranks
        ]
        if answers:
            say(
                f"The tests that follow are for the {experiment.titles[name]} classifier.", *answers
            )
        for file, noise in experiment.noises.items():
            self._scores(f"{file}_{name}", name, experiment.metric, noise, APPENDIX)
            self._test(f"{file}_{name}", name, noise)

    def attributes(self) -> None:
        experiment, selections, part = (
            self.experiment,
            self.experiment.selections,
            "Attributes and time",
        )
        counts, case = experiment.along_counts(), self._case(experiment.classifier, experiment.base)
        drawn = figures.against_count(experiment, counts) if len(counts) else []
        names = [
            "accuracy_against_count" + (f"_{page + 1}" if page else "")
            for page in range(len(drawn))
        ]
        guide = f"The number of attributes kept for each data set is in {ref('tab:size')}"
        if drawn:
            where = listed(ref(f"fig:{name}") for name in names)
            guide += f", and the {self.word} as they are added one by one is in {where}"
        self.paper.write(part, f"{guide}.")
        sizes = tables.with_means(tables.by_dataset(selections, "size")).round(1)
        self.paper.table("size", sizes, "the mean number of attributes kept", part=part)
        for name, figure in zip(names, drawn, strict=True):
            self.paper.figure(
                name, figure, f"the {self.word} of each method's first attributes {case}",
                "A ranking may be followed beyond the number kept, and a fold with a smaller set uses all of it. "
                "Long axes are logarithmic.",
                part=part, unfolded=name == names[0],
            )  # fmt: skip
        self.paper.table(
            "stability", tables.with_means(tables.stability(selections)).round(2), "each method's stability",
            "It is the mean Jaccard index between the sets of two folds: 1 if all are equal, and 0 if none overlap.",
        )  # fmt: skip
        for place, label in self._choosers().items():
            if len(chosen := tables.attributes(selections[selections["method"] == label])):
                first = place == min(self._choosers())
                what = (
                    f"the attributes that {label} chose most often, with their shares of the folds"
                )
                self.paper.table(
                    "attributes" if first else f"attributes_{place}",
                    chosen,
                    what,
                    rows=60 if first else 0,
                )

    def _choosers(self) -> dict[int, str]:
        """The methods' labels by their place, but for `all`."""
        entries = enumerate(self.experiment.entries, 1)
        return {place: entry.method.label for place, entry in entries if entry.known_as != "all"}

    def tuning(self) -> None:
        experiment, metric = self.experiment, self.experiment.metric
        if len(tuned := tables.tuned(experiment.selections)):
            self.paper.table("tuned", tuned, "the settings that tuning chose")
        notes = f"Scores are {self._case(experiment.classifier, experiment.base)}. Tuning saw none of them."
        for place, label, options, rounds in experiment.along_grids():
            for option in options:
                name, what = (
                    f"grid_{place}_{option}",
                    f"the results of {label} with {option} held fixed",
                )
                self.paper.figure(
                    name, figures.along_option(rounds, options[option], metric), what, notes
                )
                if option == options.columns[0]:
                    self.paper.table(
                        name,
                        tables.grid(rounds, metric),
                        f"the results of each setting of {label}",
                        notes,
                    )
                else:  # the same table, under each option's name
                    self.paper.run.table(name, tables.grid(rounds, metric), rows=0)
            if len(options.columns) == 2:
                what = f"the mean results of {label} for each {' and '.join(options)}"
                name = f"grid_{place}_{'_'.join(options)}"
                self.paper.figure(name, figures.heat_map(rounds, options, metric), what, notes)

    def time(self) -> None:
        selections = self.experiment.selections
        if cached := selections["cached"].sum():
            say(f"{cached} of these {len(selections)} timings were measured in an earlier run.")
        selections = selections.assign(ms=1000 * selections["seconds"])
        if len(
            timed := selections[
                selections["ms"].notna() & selections["method"].isin(self._choosers().values())
            ]
        ):
            fastest, part = timed.groupby("method")["ms"].median().idxmin(), "Attributes and time"
            self.paper.write(
                part,
                f"By median time, {fastest} is the fastest to choose ({ref('fig:runtime_bars')}).",
            )
            self.paper.figure(
                "runtime_bars", figures.runtimes(timed), "the time to choose attributes in one fold",
                "Bars are medians over all folds and data sets, and whiskers span the range.", part=part, unfolded=True,
            )  # fmt: skip
        means = tables.with_means(tables.by_dataset(selections, "ms")).round(1)
        self.paper.table(
            "time",
            means,
            "the mean milliseconds to choose attributes in one fold",
            timings=means.columns,
        )

    def protocol(self) -> None:
        paragraphs = protocol(self.experiment, self.tests)
        for paragraph in paragraphs:
            say(sources.as_text(paragraph))
        self.paper.write(
            "Protocol",
            f"{ref('tab:datasets')} describes the data on which the methods were compared.",
        )
        self.paper.table(
            "datasets", tables.datasets(self.experiment), "the data sets", part="Protocol"
        )
        self.paper.include("Protocol", "protocol.tex", sources.as_latex(paragraphs))
        self.paper.run.text("references.bib", sources.bibliography(paragraphs))

    def answer(self) -> str:
        experiment = self.experiment
        name, case = experiment.classifier, (experiment.classifier, experiment.base)
        tested = findings.about_first(experiment, self.tests[case])
        power = findings.power(
            self.tests[case], tables.tested(experiment, *case), experiment.p.level
        )
        return " ".join(
            filter(
                None,
                [findings.leaders(experiment, name), tested, power, findings.failed(self.failures)],
            )
        )

    def conclusion(self) -> None:
        say(*(findings.leaders(self.experiment, name) for name in self.experiment.classifiers))
        say(findings.evidence(self.experiment, self.tests))
        self.paper.save()
