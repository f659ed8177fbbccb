"""A tree's picture is legible, and drawing it changes nothing else."""

from io import BytesIO
from itertools import combinations, product

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

import roughkit as rk

TYPE_3 = {"pdf.fonttype": 3, "ps.fonttype": 3}


@pytest.fixture(autouse=True)
def default_fonts():
    """Matplotlib's own font type, whatever an earlier test has set. No figure stays open."""
    with plt.rc_context(TYPE_3):
        yield
    plt.close("all")


@pytest.fixture
def tree():
    return rk.trees.grow_tree(rk.datasets.load("weather"), "information_gain")


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


@pytest.mark.parametrize("own_axes", [False, True])
def test_drawing_and_saving_leave_the_global_settings_alone(tree, own_axes, tmp_path):
    _, ax = plt.subplots()
    before = dict(plt.rcParams)
    figure = tree.plot(ax=ax if own_axes else None)
    assert dict(plt.rcParams) == before
    figure.savefig(tmp_path / "tree.pdf")
    assert dict(plt.rcParams) == before


@pytest.mark.parametrize(
    ("name", "true_type"), [("tree.pdf", b"/FontFile2"), ("tree.eps", b"/FontType 42")]
)
def test_a_saved_tree_has_true_type_fonts(tree, name, true_type, tmp_path):
    tree.plot().savefig(tmp_path / name)
    assert true_type in (tmp_path / name).read_bytes()


def test_a_page_of_a_longer_pdf_is_written_as_any_figure_would_be(tree):
    """Such a file embeds its fonts when it is closed, so a page must not choose their type."""

    def written(save):
        file = BytesIO()
        with PdfPages(file, metadata={"CreationDate": None}) as pages:
            save(tree.plot(), pages, format="pdf")
        return file.getvalue()

    assert written(type(tree.plot()).savefig) == written(Figure.savefig)


@pytest.mark.parametrize("height", [None, 2.5])
def test_the_boxes_of_a_drawn_tree_never_overlap(height):
    frame = rk.datasets.load("zoo").to_frame()
    frame["type"] = frame["type"].astype(str) + " of a long and wordy kind"
    tree = rk.trees.grow_tree(rk.DecisionTable.from_frame(frame), "gain_ratio")
    ax = None
    if height is not None:
        _, ax = plt.subplots(figsize=(14, height))
    figure = tree.plot(ax=ax)
    figure.canvas.draw()
    patches = [text.get_bbox_patch() for text in figure.axes[0].texts]
    boxes = [patch.get_window_extent() for patch in patches if patch]
    assert len(boxes) > 9
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("depth", [0, 1, 2, 3])
@pytest.mark.parametrize("kind", ["kind", "a long and wordy kind of a class"])
def test_every_label_is_clear_of_the_others_and_inside_the_figure(depth, kind):
    rows = list(product(["is absent", "is present"], repeat=3))
    frame = pd.DataFrame(rows, columns=list("abc"))
    frame["d"] = [f"{kind} {row.count('is absent') % 2}" for row in rows]
    tree = rk.trees.grow_tree(rk.DecisionTable.from_frame(frame), "compatibility", prune=False)
    assert tree.n_leaves == 8
    figure = tree.plot(max_depth=depth)
    figure.canvas.draw()
    labels = [text.get_window_extent() for text in figure.axes[0].texts]
    assert not any(a.overlaps(b) for a, b in combinations(labels, 2))
    assert all(figure.bbox.contains(*corner) for label in labels for corner in label.corners())


@pytest.mark.filterwarnings("error")
def test_saving_twice_brings_in_no_layout_engine(tree):
    with plt.rc_context({"figure.constrained_layout.use": True}):
        figure = tree.plot()
        first, second = BytesIO(), BytesIO()
        figure.savefig(first, format="png")
        figure.savefig(second, format="png")
    assert first.getvalue() == second.getvalue()


def test_a_notebook_shows_a_tree_once(tree, monkeypatch):
    monkeypatch.setattr(plt, "get_backend", lambda: "inline")
    open_before = plt.get_fignums()
    figure = tree.plot()
    assert figure.axes
    assert plt.get_fignums() == open_before


def test_branches_show_their_intervals():
    frame = pd.DataFrame({"x": [0.5, 1.5, 2.5, None], "d": list("abcd")})
    table = rk.discretize(rk.DecisionTable.from_frame(frame), cuts={"x": [1, 2]})
    figure = rk.trees.grow_tree(table, "gain_ratio", prune=False).plot()
    assert {"is missing", "≤ 1", "> 1, ≤ 2", "> 2"} <= set(texts(figure))


def test_only_a_picture_that_is_cut_off_says_so(tree):
    assert "…" not in "".join(texts(tree.plot()))
    top = texts(tree.plot(max_depth=1))
    assert "no (5, 2 wrong) …" in top
    assert top[-1].startswith("The top of a tree of 5 leaves")


def test_a_negative_depth_is_refused(tree):
    with pytest.raises(ValueError, match="max_depth must be a whole number of at least 0"):
        tree.plot(max_depth=-1)
