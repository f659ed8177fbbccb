"""One table of the user's, from its file to its rules.

goals        what a reduct must keep
searches     which methods suit the table, and their reducts
prediction   cross-validation of trees and rules
page         what is shown of the table and its reducts
conclusions  what is shown of the predictions, the tree and the rules
classes      what is shown of each class, and of the attributes that the folds chose
"""

from studies.your_data.prediction import cross_validation
from studies.your_data.searches import reducts

__all__ = ["cross_validation", "reducts"]
