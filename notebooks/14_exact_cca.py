# %% [markdown]
# # What the diagonal costs
#
# [OSCCA](05_lexical_framework.ipynb) whitens the contexts with the diagonal of their covariance
# $\Cov{cc}$, because the whole matrix is too large to invert. The thesis {cite:p}`ruan2022` closes
# by asking what that loses. We solve the exact problem without inverting anything, and compare the
# two with everything else held fixed.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 20
n_tokens = 200_000  # how much of the text the larger fits read
seed = 0

# %% [markdown]
# ## What the diagonal leaves out
#
# As in {doc}`05_lexical_framework`, the rows of $W$ and $C$ mark the word and the contexts of each
# of $n$ tokens, for $v$ words and $h$ places on each side. $\Cov{cc} = C\T C$ is $2vh \times 2vh$.
# Its diagonal counts each context. The rest counts how often two contexts stand around the same
# token, such as "one" two places to the left and "of" one place to the left. We start small enough
# for dense algebra: 100 words, and $h = 2$.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import ExactCCA
from cca_embed.chapters import glue, load_corpus, show, show_differences, show_scores, table
from cca_embed.counts import lexical_matrices
from cca_embed.linalg import CCA

text = load_corpus(corpus)
small = text.tokens.head(20_000)
_, W, _, _, C = lexical_matrices(small, window=2, max_vocab=100, alphabetical=False)
known = W.sum(axis=1) > 0  # a token outside the vocabulary has nothing to teach
W, C = W[known], C[known]
cc = (C.T @ C).toarray()  # 400 by 400


def spectrum(matrix):
    scale = np.maximum(matrix.diagonal(), 1) ** -0.5
    return np.linalg.eigvalsh(scale[:, None] * matrix * scale)[::-1]


# %% tags=["hide-input"]
glue("largest", spectrum(cc)[0], ".1f")
glue("smallest", spectrum(cc)[-1], "z.2f")
glue("smallest_root", spectrum(np.sqrt(cc))[-1], "z.1f")
figure, axes = plt.subplots(figsize=(6, 3.2))
axes.plot(spectrum(cc), label="raw counts")
axes.plot(spectrum(np.sqrt(cc)), label="square roots of the counts")
axes.axhline(1, color="grey", linestyle=":", label="what the diagonal assumes")
axes.set(xlabel="rank", ylabel="eigenvalue")
axes.set_ylim(top=4)
axes.legend()
show(figure, f"Live, on {text.name}: eigenvalues of the scaled context covariance, up to 4.")

# %% [markdown]
# If the diagonal were the whole story, every eigenvalue would be 1. For raw counts they run from
# {glue:text}`smallest` to {glue:text}`largest`.
#
# The obvious plan is to keep OSCCA's square roots and put the rest of the matrix back. The second
# curve shows why it fails: the smallest eigenvalue is then {glue:text}`smallest_root`. A matrix
# with a negative eigenvalue is not a covariance, and has no inverse square root.
#
# What we may do is weight the tokens. For any diagonal $D \ge 0$ of size $n \times n$,
#
# $$
# \begin{aligned}
# \Cov{ww} &= W\T D W , \\
# \Cov{wc} &= W\T D C , \\
# \Cov{cc} &= C\T D C
# \end{aligned}
# $$ (eq-exact-weights)
#
# are true covariances. `ExactCCA` divides each token by the mean count of the $2h$ pairs that it
# forms with its contexts. Like the square root, this stops set phrases from taking the leading
# dimensions. With `weighting="uniform"`, $D = I$.
#
# ## Solving without an inverse
#
# With a ridge $\epsilon$, a canonical pair of weights $\phi_w$ and $\phi_c$, of correlation $\rho$,
# satisfies
#
# $$
# \begin{aligned}
# \Cov{wc} \, \phi_c &= \rho \, (\Cov{ww} + \epsilon I) \, \phi_w , \\
# \Cov{cw} \, \phi_w &= \rho \, (\Cov{cc} + \epsilon I) \, \phi_c .
# \end{aligned}
# $$ (eq-exact-pair)
#
# Testing a guess takes only sparse products. The solver keeps a few dozen guesses for each view. In
# each round it adds their residuals in {eq}`eq-exact-pair`, scaled by the diagonal, and their last
# steps. Dense CCA between those two small bases then gives better guesses. The diagonal still
# helps, but it now affects only how fast we arrive.

# %%
raw = {"weighting": "uniform", "ridge": 1, "max_vocab": 100, "min_count": 1, "random_state": seed}
exact = ExactCCA(5, **raw).fit(small)
dense = CCA(5, ridge=1 / W.shape[0], center=False).fit(W, C)  # CCA divides its sums by n
np.allclose(exact.correlations_, dense.correlations_, atol=1e-4)

# %% [markdown]
# The iteration agrees with the dense solution. Now we change one thing, the whitening, and measure
# the variates $W \phi_w$ and $C \phi_c$ that each version gives. As in OSCCA, they are not
# centred.

# %%
diagonal = ExactCCA(5, whitening="diagonal", **raw).fit(small)


def measured(model):
    x, y = W @ model.embeddings_.vectors, C @ model.context_projection_
    return (x * y).sum(axis=0) / np.linalg.norm(x, axis=0) / np.linalg.norm(y, axis=0)


# %% tags=["hide-input"]
columns = {
    (name, kind): values
    for name, model in {"exact": exact, "diagonal": diagonal}.items()
    for kind, values in {"reported": model.correlations_, "measured": measured(model)}.items()
}
caption = f"Live, on {text.name}: five correlations under each whitening, reported and measured."
table(pd.DataFrame(columns, index=range(1, 6)), caption)

# %% [markdown]
# The exact values are correlations, a little shrunk by the ridge. The diagonal's are not, and can
# pass 1 ({prf:ref}`thm-diagonal-bound`): two contexts that tend to come together are counted as two
# pieces of evidence. The measured columns are much closer than the reported ones.
#
# ## Do the vectors change?
#
# We fit both versions with the default weights and the whole vocabulary. The cosines of the
# principal angles between the two sets of vectors say how much of one lies in the span of the
# other.

# %%
head = text.tokens.head(n_tokens)
full, short = (
    ExactCCA(n_components, whitening=whitening, random_state=seed).fit(head).embeddings_
    for whitening in ("full", "diagonal")
)
first, second = (np.linalg.qr(model.vectors).Q for model in (full, short))
cosines = np.linalg.svd(first.T @ second, compute_uv=False)
glue("overlap", np.mean(cosines**2), ".2f")
glue("k", n_components)

# %% [markdown]
# Over {glue:text}`k` dimensions the mean squared cosine is {glue:text}`overlap`, where 1 would mean
# the same span. Whether the difference matters is a question for the five benchmarks of
# {doc}`11_evaluation`: MEN, SimLex-999, WordSim-353 and Rare Words on similarity, and Google's
# analogies.
#
# ## At full size

# %% tags=["hide-input"]
figures = show_scores(
    {
        "exact-raw": "Raw counts, exact",
        "diagonal-raw": "Raw counts, diagonal",
        "exact": "Weighted, exact",
        "diagonal": "Weighted, diagonal",
        "oscca": "OSCCA",
    }
)
show_differences(
    {
        "Exact less diagonal, raw counts": ("exact-raw", "diagonal-raw"),
        "Exact less diagonal, weighted": ("exact", "diagonal"),
    }
)

# %% [markdown]
# On {glue:text}`study_corpus` ({glue:text}`study_tokens` tokens), the diagonal costs nothing that
# these benchmarks can see. With weighted tokens the exact model's mean is {glue:text}`exact_mean`
# and the diagonal's {glue:text}`diagonal_mean`. With raw counts and a ridge of 100 they are
# {glue:text}`exact-raw_mean` and {glue:text}`diagonal-raw_mean`. Every interval that excludes zero
# favours the diagonal.
#
# A likely reason is that full whitening discounts contexts that come together, as being redundant.
# That is right for predicting the word, but such agreement may be just what marks a broad class of
# words.
#
# The weights and the ridge matter far more than the whitening. Both weighted models beat OSCCA's
# {glue:text}`oscca_mean`, although they take no square root. Their weights and ridge were chosen
# on MEN and Rare Words with another corpus, and those two benchmarks are where their lead is clear.
#
# The exact fit took {glue:text}`exact_seconds` processor seconds and {glue:text}`exact_gigabytes`
# GB, and OSCCA {glue:text}`oscca_seconds` seconds.
#
# ## Running it
#
# ```console
# $ cca-embed sample > sample.txt
# $ cca-embed train sample.txt -o exact.npz --method exact-cca
# $ cca-embed train sample.txt -o diagonal.npz --method exact-cca --set whitening=diagonal
# ```
#
# The text and its covariances stay in memory, which suits millions of tokens and not billions.
# `cca_embed.linalg.iterative_cca` is the solver, for any two views.
# [The manual](../book/manual/training.md) covers training.
# In a clone, `python -m study open_questions` repeats the recorded runs, on the text that the
# variable `CCA_EMBED_STUDY_TEXT` names.
#
# ## Summary
#
# - Square roots of counts can make $\Cov{cc}$ indefinite. Weights on the tokens cannot.
# - Exact CCA needs only products with the sparse covariances, and matches dense CCA.
# - Diagonal whitening reports values above 1, but in the recorded study its vectors are no worse.
# - How the counts are weighted matters much more than how the contexts are whitened.
#
# ## Exercise
#
# The ridge is added to sums, so it matters most for rare words. Fit the small problem with ridges
# of 0, 10 and 100. What happens to the first correlation, and why is it so high without one?

# %% tags=["solution"]
for ridge in (0, 10, 100):
    model = ExactCCA(5, **raw | {"ridge": ridge}).fit(small)
    print(f"ridge {ridge:>3}: {model.correlations_[0]:.2f}")
# The views are not centred, so the first pair is close to a constant on both sides. It falls
# short of 1 only where a token's contexts are all outside the vocabulary. The ridge adds
# variance to each view and none to what they share, so the correlation falls.
