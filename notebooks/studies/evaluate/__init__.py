"""The experiment section of a paper on feature selection. evaluate.ipynb shows the steps.

The experiment:
    entries      what the entries of `methods` and `classifiers` mean here
    design       the run's parameters, checked
    rounds       one round of folds, and its noise
    scores       accuracy and the other metrics
    units        the work of one method in one round
    experiment   which units run, and their rows gathered

What a reader gets:
    tables, figures
    findings, protocol   the facts that the sentences state
    templates/, prose    the sentences themselves, and how they are filled in
    references.bib       the works that they cite
    page                 each section of the notebook
    paper                section.tex and appendix.tex
"""

# Only the units of work: each worker imports this file, and must not wait for Matplotlib.
from studies.evaluate.units import evaluation, first_attributes

__all__ = ["evaluation", "first_attributes"]
