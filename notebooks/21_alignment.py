# %% [markdown]
# # Two models in one space
#
# The coordinates of a word vector mean nothing outside its own model. To compare two models, or to
# translate between two languages, we must first learn a map between their spaces. That is the
# best-known use of CCA on word vectors {cite:p}`faruqui2014`. We derive it beside its simpler
# rival, test both on words that they have not seen, and find out what alignment cannot tell us.
# [The manual](../book/manual/vectors.md) has the short version.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 50

# %% [markdown]
# ## The same word, twice
#
# Deal the lines of the text into two piles, and train the default model ({doc}`13_default_model`)
# on each, in $k = 50$ dimensions. Its use of spelling is off, because that would give a word the
# same help in both. On the command line:
#
# ```console
# $ cca-embed sample > sample.txt
# $ sed -n 'p;n' sample.txt > odd.txt
# $ sed -n 'n;p' sample.txt > even.txt
# $ cca-embed train odd.txt --dim 50 --no-subwords -o odd.npz
# $ cca-embed train even.txt --dim 50 --no-subwords -o even.npz
# ```

# %% tags=["tolerance-0.2"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import SmoothedCCA
from cca_embed.chapters import glue, load_corpus, show, table
from cca_embed.datasets import recorded

text = load_corpus(corpus, min_words=1000)
model = SmoothedCCA(n_components, subwords=False)
source, target = (model.fit(text.lines[first::2]).embeddings_ for first in (0, 1))
shared = [word for word in source.words if word in target]


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


same = (unit(source[shared]) * unit(target[shared])).sum(axis=1)
print(f"{len(shared):,} shared words; mean cosine with itself: {same.mean():.1f}")

# %% [markdown]
# The two texts are alike, and a word is still far from itself. An SVD fixes each axis only up to
# its sign, and where singular values are close, the slightest change in the counts turns the axes.
#
# Both methods below start alike. Scale every vector to unit length, subtract the mean, and scale
# again. Put the vectors of $n$ paired words in the rows of $X$ and $Y$, each $n \times k$. We keep
# every fifth word aside, and ask how often its nearest word in the other model is itself. That is
# *precision at 1*.


# %%
def standardised(embeddings):
    rows = unit(embeddings.vectors.astype(float))
    return unit(rows - rows.mean(axis=0)), np.array([embeddings.index(word) for word in shared])


(ours, our_rows), (theirs, their_rows) = standardised(source), standardised(target)
held = np.arange(len(shared)) % 5 == 0
X, Y = ours[our_rows[~held]], theirs[their_rows[~held]]
n, k = X.shape


def precision(A, B):
    """Of the held-out words, once A has moved the source and B the target."""
    cosines = ours[our_rows[held]] @ A @ unit(theirs @ B).T
    return 100 * np.mean(cosines.argmax(axis=1) == their_rows[held])


scores = {"no alignment": precision(np.eye(k), np.eye(k))}

# %% [markdown]
# ## Procrustes
#
# The simplest map is a rotation: the $k \times k$ orthogonal matrix $W$ that minimises
# $\norm{XW - Y}_F$. A rotation keeps lengths, so this is to maximise $\tr(W\T X\T Y)$. Write the
# SVD $X\T Y = P S Q\T$, where $P$ and $Q$ are orthogonal and $S$ is diagonal. The trace is then
# $\tr(Q\T W\T P \, S)$, and an orthogonal matrix has no entry above 1. So the best choice makes
# $Q\T W\T P$ the identity {cite:p}`schonemann1966`:
#
# $$
# W = P Q\T .
# $$ (eq-alignment-procrustes)

# %%
P, _, Qt = np.linalg.svd(X.T @ Y)
scores["Procrustes"] = precision(P @ Qt, np.eye(k))

# %% [markdown]
# A rotation changes no cosine within the source. That is its virtue, and its limit: a direction
# that only one model has counts as much as one that they share.
#
# ## CCA
#
# CCA whitens both sides first, and then does the same. Let $\Cov{xx}$, $\Cov{yy}$ and $\Cov{xy}$ be
# $X\T X$, $Y\T Y$ and $X\T Y$, each divided by $n$. By {prf:ref}`thm-cca-svd`, one SVD is enough:
#
# $$
# \begin{gathered}
# \Cov{xx}^{-1/2} \, \Cov{xy} \, \Cov{yy}^{-1/2} = U R V\T , \\
# A = \Cov{xx}^{-1/2} U , \quad B = \Cov{yy}^{-1/2} V .
# \end{gathered}
# $$ (eq-alignment-cca)
#
# The $k \times k$ matrices $A$ and $B$ take both models to a new space. The diagonal of $R$ holds
# the canonical correlations $\rho_j$, which say how well the models agree along each of its axes.

# %%
from cca_embed.linalg import CCA

cca = CCA(k, center=False).fit(X, Y)
A, B, rho = cca.x_weights_, cca.y_weights_, cca.correlations_
scores["plain CCA"] = precision(A, B)

figure, axes = plt.subplots()
axes.plot(range(1, k + 1), rho, ".")
axes.set(xlabel="Pair of canonical variates", ylabel="Correlation", ylim=(0, 1))
show(figure, f"How well two halves of {text.name} agree along each axis of the shared space.")

# %% [markdown]
# The last axes are mostly noise, and whitening has given them the same variance as the first. Plain
# CCA lets them into every cosine. The cure is in the figure. Given a word's coordinate on axis
# $j$ in one model, the best linear prediction of that in the other is $\rho_j$ times as large. So
# keep that much of each, for a source word's row $x$ and a target word's row $y$:
#
# $$
# x \mapsto x A R , \qquad y \mapsto y B R .
# $$ (eq-alignment-weighted)
#
# Whitening also magnifies the errors of a covariance, which a ridge limits ({doc}`03_cca`). We add
# half of a coordinate's mean variance, $1/(2k)$, to the diagonals of $\Cov{xx}$ and $\Cov{yy}$.

# %% tags=["tolerance-1"]
scores["weighted CCA"] = precision(A * rho, B * rho)
cca = CCA(k, ridge=0.5 / k, center=False).fit(X, Y)
A, B, rho = cca.x_weights_, cca.y_weights_, cca.correlations_
scores["weighted CCA, with a ridge"] = precision(A * rho, B * rho)
caption = f"Held-out words that find themselves. Live, on {text.name}."
table(pd.Series(scores).to_frame("precision at 1 (%)"), caption, digits=0)

# %% [markdown]
# On the sample, plain CCA is about level with a rotation, and the weights put it ahead. The ridge
# does little with so many pairs for each dimension. It is there for short dictionaries.
#
# ## In the package
#
# `align` does this. It holds out a fifth of the pairs to score a trial map, and then learns the
# final one from all of them. The subwords and context projections of a model move with its vectors.
#
# ```console
# $ cca-embed align odd.npz even.npz -o odd2.npz --target-output even2.npz
# ```

# %% tags=["tolerance-1"]
from cca_embed.analysis import align

result = align(source, target)
print(result.summary())

# %% [markdown]
# CCA moves *both* models, so `result.source` can be compared with `result.target`, and no longer
# with `target`. When the target has to stay as it is, `move_target=False` sends the source through
# the shared space and out on the other side, by $A R^{1/2} B^{-1}$. The command line does that
# unless it is given a file for the target too. The rotation leaves the target alone as well:
#
# ```console
# $ cca-embed align odd.npz even.npz -o odd3.npz
# $ cca-embed align odd.npz even.npz -o odd4.npz --method procrustes
# ```
#
# ## Where it misleads
#
# It is tempting to align two periods, and to call the words that end up far from themselves
# *changed*. Our two piles differ only by chance, so no word has changed. The figure draws the
# held-out pairs of `result.frame`.

# %% tags=["hide-input"]
frame = result.frame
counts = np.minimum(*([e.count(word) for word in frame.source] for e in (source, target)))
figure, axes = plt.subplots()
axes.semilogx(counts, 1 - frame.cosine, ".", alpha=0.4)
axes.set(xlabel="Occurrences in the pile that has fewer", ylabel="Distance from itself")
show(figure, "One minus the cosine of each held-out word with itself, after alignment.")

# %% tags=["remove-cell", "tolerance-15"]
glue("alignment_farthest", int(np.median(counts[np.argsort(frame.cosine)[:20]])))
glue("alignment_nearest", int(np.median(counts[np.argsort(frame.cosine)[-20:]])))

# %% [markdown]
# The twenty words that "changed" most have a median count of {glue:text}`alignment_farthest`, and
# the twenty that changed least one of {glue:text}`alignment_nearest`. A distance after alignment
# mixes change with noise, and has no error bar. To test for change, use `compare`
# ({doc}`20_change`, and [its manual page](../book/manual/comparing.md)), which needs no alignment:
#
# ```console
# $ cca-embed compare odd.txt even.txt --by file
# ```
#
# A second trap is to judge a map by the pairs that it was fitted to. It has $k^2$ free numbers, and
# can bring a few hundred pairs together whatever they are. Here we pair words at random.

# %% tags=["tolerance-4"]
x, y = X[: 2 * k], np.random.default_rng(0).permutation(Y)[: 2 * k]
P, _, Qt = np.linalg.svd(x.T @ y)
fitted = np.mean((x @ P @ Qt @ y.T).argmax(axis=1) == np.arange(2 * k))
print(f"of {2 * k} random pairs, {fitted:.0%} find each other")

# %% [markdown]
# That is why `align` reports only held-out pairs, and refuses a dictionary that is not longer than
# the dimension.
#
# ## Two languages
#
# Two languages share few words, so the pairs come from a dictionary. It can be *grown*
# {cite:p}`artetxe2018`: align, add the pairs of common words that have become each other's nearest,
# and align again. For this step, nearness is the cosine less a penalty for words that are near to
# everything {cite:p}`conneau2018`. `align` takes three such rounds.
#
# The study trains on the English and the German novels of the European Literary Text Collection,
# which are not translations of each other. It learns from the training dictionary of
# {cite:t}`glavas2019`, and scores their test words. For two corpora and a file with a word and its
# translation on each line, the steps are these:
#
# ```console
# $ cca-embed train english/ -o en.npz
# $ cca-embed train german/ -o de.npz
# $ cca-embed align en.npz de.npz --dictionary en-de.tsv -o en2.npz --target-output de2.npz
# ```
#
# `python -m study alignment` runs them in Python for each row below, and scores the test words with
# the result's `tested_on`.

# %% tags=["hide-input"]
novels = recorded("alignment")
names = {"cca": "CCA", "cca-one-way": "CCA, target fixed", "procrustes": "Procrustes"}
vectors = {
    "default": "default",
    "default-100": "default, k = 100",
    "fasttext-100": "fastText, k = 100",
}
shown = novels.replace({"method": names, "vectors": vectors}).pivot_table(
    "at_1", ["vectors", "method", "pairs"], "grown", sort=False
)
shown.columns = ["as given", "grown"]
shown.index = [f"{model}: {method}, {n:,} pairs" for model, method, n in shown.index]
table(shown, "Recorded: precision at 1 from English to German, by cosine, in per cent.", digits=1)

# %% tags=["remove-cell"]
best = novels.query("job == 'default-cca-all' and grown").iloc[0]
glue("alignment_tested", int(best.tested))
glue("alignment_candidates", int(best.candidates))
glue("alignment_margin", (best.high - best.low) / 2, ".1f")
grown = novels.query("grown").set_index("job").at_1
glue("alignment_fasttext", grown["fasttext-100-cca-all"], ".1f")
glue("alignment_same_size", grown["default-100-cca-all"], ".1f")
glue("alignment_at_10", best.at_10, ".0f")
glue("alignment_held_out", best.held_out, ".0f")

# %% [markdown]
# Each of {glue:text}`alignment_tested` English words must pick its one listed translation out of
# {glue:text}`alignment_candidates` German ones, and another inflection counts as wrong. A figure's
# 95% margin is about {glue:text}`alignment_margin` points.
#
# CCA beats Procrustes, and needs both models to move for its full lead. Growing matters little with
# a long dictionary, and rescues a short one: a few hundred common words are then nearly as good as
# thousands. Halving the dimension costs both methods.
#
# fastText {cite:p}`bojanowski2017` is gensim's [skip-gram](08_competitors.ipynb) with subwords,
# untuned, at 100 dimensions and five epochs. Aligned by CCA with a grown dictionary it reaches
# {glue:text}`alignment_fasttext`%, against
# {glue:text}`alignment_same_size`% for the default model at that dimension.
#
# The held-out figure that `align` prints for the first row is {glue:text}`alignment_held_out`%. It
# is higher than the test's because the training dictionary holds the commoner words. A held-out
# score speaks only for words like those of the dictionary.
#
# ## Summary
#
# - Vectors from two models cannot be compared until one space has been mapped to the other.
# - Procrustes rotates, by {eq}`eq-alignment-procrustes`. It keeps each model's own cosines.
# - CCA also learns which directions are shared. It pays only once its variates are weighted by
#   their correlations: {eq}`eq-alignment-weighted`.
# - Judge a map on pairs that it has not seen. Do not read a distance after alignment as change.
#
# ## Exercise
#
# Pretend that the two piles are in different languages, and that your dictionary has only
# $2k$ common words. How many of the other shared words find themselves, with and without growing?

# %% tags=["solution", "tolerance-3"]
pairs = [(word, word) for word in shared]
for grow in (False, True):
    tested = align(source, target, pairs[: 2 * k], grow=grow).tested_on(pairs[2 * k :])
    print(f"grow={grow!s:5} precision at 10: {tested.precision(10):.0%}")
# Growing never sees the spelling. It only needs a first map that is right more often than chance.
