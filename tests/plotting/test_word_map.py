import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from cca_embed.cli import main
from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.subwords import Subwords
from cca_embed.plotting.maps import project, word_map
from cca_embed.runtime.errors import InputError, InputWarning

RNG = np.random.default_rng(0)
WORDS = [f"{stem}{i}" for stem in ("river", "constitution", "art") for i in range(20)]
VECTORS = np.repeat(RNG.normal(size=(3, 16)), 20, axis=0) + 0.3 * RNG.normal(size=(60, 16))
CLUSTERS = Embeddings(WORDS, VECTORS, subwords=Subwords(WORDS, np.ones(60), VECTORS))


def assert_legible(axes, dpi):
    axes.figure.set_dpi(dpi)
    FigureCanvasAgg(axes.figure).draw()
    boxes = [text.get_window_extent() for text in axes.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(axes.figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
    dots = axes.transData.transform(axes.collections[0].get_offsets())
    assert not any(box.count_contains(dots) for box in boxes)


@pytest.mark.parametrize(("projection", "dpi"), [("mds", 150), ("pca", 100)])
def test_labels_overlap_nothing_and_colours_follow_the_groups(projection, dpi):
    axes = word_map(CLUSTERS, WORDS[::20], neighbors=19, projection=projection)
    assert sorted(text.get_text() for text in axes.texts) == sorted(WORDS)
    pairs = {(text.get_text()[0], text.get_color()) for text in axes.texts}
    assert len(pairs) == len({colour for _, colour in pairs}) == 3
    assert_legible(axes, dpi)


@pytest.mark.parametrize("n", [1, 2, 12])
def test_words_on_one_spot(n):
    assert_legible(word_map(Embeddings(WORDS[:n], np.ones((n, 1))), WORDS[:n]), 100)


def test_projections():
    units = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
    plane = project(VECTORS, "pca")
    assert np.abs(plane) == pytest.approx(np.abs(PCA(2).fit_transform(units)))
    errors = [pdist(p) - pdist(VECTORS, "cosine") for p in (project(VECTORS, "mds"), plane)]
    assert np.linalg.norm(errors[0]) < np.linalg.norm(errors[1])


def test_an_unseen_word_is_marked():
    with pytest.raises(InputError, match="from_spelling"):
        word_map(CLUSTERS, "rivers")
    axes = word_map(CLUSTERS, "rivers", neighbors=2, from_spelling=True)
    assert [text.get_text()[:5] for text in axes.texts] == ["river"] * 3
    assert axes.texts[0].get_text() == "rivers (unseen)"


def test_too_many_labels_are_refused():
    with pytest.raises(InputError, match="a map holds 500"):
        word_map(CLUSTERS, WORDS, neighbors=9)
    with pytest.raises(InputError, match="no room"):
        word_map(CLUSTERS, WORDS[:20], ax=Figure(figsize=(0.6, 0.6)).subplots())


def test_letters_that_no_font_has_get_one_warning():
    words = ["a\U00050000", "b\U00050001"]  # not assigned
    with pytest.warns(InputWarning, match="No installed font") as caught:
        word_map(Embeddings(words, np.eye(2)), words)
    assert len(caught) == 1


@pytest.mark.parametrize("suffix", ["svg", "png", "pdf"])
def test_the_command_writes_words_as_text_and_the_same_bytes_twice(tmp_path, suffix):
    words = ["$x$", r"$\frac$", "<b>", "=SUM(A1)", "[red]", "река", "a\x1bb"]
    Embeddings(words, VECTORS[::9]).save(model := tmp_path / "v.bin")
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        assert main(["plot", str(model), "$x$", "--title", r"$\bad$", "-o", str(path)]) == 0
    assert paths[0].read_bytes() == paths[1].read_bytes()
    if suffix == "svg":
        shown = {node.text for node in ElementTree.parse(paths[0]).iterfind(".//{*}text")}
        assert shown == {*words[:-1], r"a\x1bb", r"$\bad$"}


@pytest.mark.parametrize("suffix", ["svg", "png", "pdf"])
def test_invisible_letters_and_odd_vectors_are_drawn(tmp_path, suffix):
    words = ["b", "\ufeffbom", "a\u200db", "\u0301", "\xad", "zero", "x" * 100_000]
    vectors = np.vstack([np.eye(5) * [1, 1e30, 1e-30, 1, 1], np.zeros(5), np.ones(5)])
    Embeddings(words, vectors).save(model := tmp_path / "v.npz")
    figure = tmp_path / f"map.{suffix}"
    assert main(["plot", str(model), "b", "--title", "\ufeffA map", "-o", str(figure)]) == 0
    assert figure.stat().st_size > 1000


def test_the_figure_never_replaces_the_model(tmp_path, capsys):
    CLUSTERS.save(model := tmp_path / "vectors.svg", "word2vec-text")
    before = model.read_bytes()
    assert main(["plot", str(model), "river0", "-o", str(model)]) == 1
    assert "both an input and an output" in capsys.readouterr().err
    assert model.read_bytes() == before
