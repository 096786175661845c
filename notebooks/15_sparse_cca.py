# %% [markdown]
# # Sparse CCA
#
# Every dimension of [OSCCA](05_lexical_framework.ipynb) draws on every context. The thesis
# {cite:p}`ruan2022` suggests the sparse CCA of {cite:t}`mai2019`, which needs no assumption about
# the covariances and sets most weights to zero. We watch it recover directions that plain CCA
# loses, read its dimensions, and ask what the sparsity costs.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 8
penalty = 0.01  # the lasso's lambda for the contexts
seed = 0

# %% [markdown]
# ## Too many features
#
# We plant one canonical pair, of correlation 0.9, in two views of 150 features. It uses three
# features of each. Neighbouring features correlate, so those next to the three look useful too.
# There are 200 rows to learn from and 2,000 to test on.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import Lasso

from cca_embed import SparseCCA
from cca_embed.chapters import glue, load_corpus, show, show_differences, show_scores, table
from cca_embed.datasets import recorded
from cca_embed.linalg import CCA, Covariances, penalized_cca

m, n = 150, 200
within = 0.5 ** np.abs(np.subtract.outer(range(m), range(m)))
planted = np.isin(range(m), [20, 70, 120]) / np.sqrt(3)
between = 0.9 * np.outer(within @ planted, within @ planted)
root = np.linalg.cholesky(np.block([[within, between], [between, within]]))
rows = np.random.default_rng(seed).standard_normal((n + 2000, 2 * m)) @ root.T
rows = (rows - rows[:n].mean(axis=0)) / rows[:n].std(axis=0)
X, Y, new_X, new_Y = rows[:n, :m], rows[:n, m:], rows[n:, :m], rows[n:, m:]


def held_out(a, b):
    return np.corrcoef(new_X @ a[:, 0], new_Y @ b[:, 0])[0, 1]


plain = CCA(1, ridge=0.01).fit(X, Y)
glue("plain_train", plain.correlations_[0])
glue("plain_test", held_out(plain.x_weights_, plain.y_weights_), "z.2f")

# %% [markdown]
# Plain CCA reports {glue:text}`plain_train`, and on new rows achieves {glue:text}`plain_test`. With
# 300 weights and 200 rows, it can fit anything.
#
# ## Two lassos in turn
#
# As in {doc}`03_cca`, the views $X_a$ and $X_b$ have $n$ rows, and the weights $\phi_a$ and
# $\phi_b$ give variates of correlation $\rho$. For a fixed $\phi_b$, the best $\phi_a$ is the
# least-squares regression of $X_b \phi_b$ on $X_a$, rescaled. Mai and Zhang put a lasso in its
# place, whose penalty $\lambda$ on the sum of the absolute weights sets many of them to zero:
#
# $$
# \begin{aligned}
# \tilde\phi_a = \argmin_\beta \; &\frac{1}{2n} \norm{X_b \phi_b - X_a \beta}^2 \\
# &+ \lambda \norm{\beta}_1 .
# \end{aligned}
# $$ (eq-sparse-lasso)
#
# They rescale $\tilde\phi_a$ so that its variate has unit variance, swap the views, and repeat
# until nothing moves. The regression sees all of $\Cov{aa}$, and never inverts it. To find a
# further pair, the finished one is deflated away:
#
# $$
# \Cov{ab} \leftarrow \Cov{ab} - \rho \, \Cov{aa} \phi_a \phi_b\T \Cov{bb} .
# $$ (eq-sparse-deflate)

# %%
covariances = Covariances(X.T @ X / n, X.T @ Y / n, Y.T @ Y / n)
a, rho, b, _ = penalized_cca(covariances, 1, penalties=(0.15, 0.15), tolerance=1e-8)
glue("sparse_train", rho[0])
glue("sparse_test", held_out(a, b), "z.2f")
print("features in use:", np.flatnonzero(a), np.flatnonzero(b))

# %% tags=["hide-input"]
figure, panels = plt.subplots(2, figsize=(6, 3.6), sharex=True)
for axes, name, weights in zip(panels, ["plain", "sparse"], [plain.x_weights_, a], strict=True):
    axes.bar(range(m), weights[:, 0], width=1)
    axes.plot(np.flatnonzero(planted), planted[planted > 0], "o", color="C1", label="planted")
    axes.set_ylabel(f"{name} weight")
panels[1].set_xlabel("feature of the first view")
panels[1].legend(loc="center right", frameon=True)
show(figure, "The weights that plain and sparse CCA find, and the three that were planted.")

# %% [markdown]
# The sparse pair reports {glue:text}`sparse_train` and achieves {glue:text}`sparse_test`. We can
# check that it solves {eq}`eq-sparse-lasso` with scikit-learn's lasso.

# %%
beta = Lasso(0.15, tol=1e-10).fit(X, Y @ b[:, 0]).coef_
np.allclose(beta / np.std(X @ beta), a[:, 0], atol=1e-5)

# %% [markdown]
# ## Reading a dimension
#
# `SparseCCA` runs this on the weighted covariances of {doc}`14_exact_cca`, centred. By default only
# the contexts are penalised, because a word whose weights were all zero would have no vector. Each
# dimension is then a list of contexts. We write a context with a blank where the word stands, and a
# dot for any word between.

# %%
text = load_corpus(corpus)
head = text.tokens.head(200_000)
model = SparseCCA(n_components, penalty=penalty, random_state=seed).fit(head)
used = [model.top_contexts(dimension, None) for dimension in range(n_components)]


# %% tags=["hide-input", "tolerance-3"]
def show_dimensions(dimensions, sizes, caption):
    def frame(offset, word):
        return " ".join([word, *"·" * (abs(offset) - 1), "_"][:: -1 if offset > 0 else 1])

    def side(contexts, sign):
        return " | ".join(frame(offset, word) for offset, word, x in contexts if x * sign > 0)

    columns = {
        "Contexts": sizes,
        "Raise it": [side(contexts, 1) for contexts in dimensions],
        "Lower it": [side(contexts, -1) for contexts in dimensions],
    }
    table(pd.DataFrame(columns), caption)


glue("n_contexts", model.context_projection_.shape[0])
show_dimensions(
    [contexts[:5] for contexts in used],
    [len(contexts) for contexts in used],
    f"Live, on {text.name}: how many contexts each dimension uses, and its five strongest.",
)

# %% [markdown]
# There were {glue:text}`n_contexts` contexts to choose from. Here is the same table at full size.

# %% tags=["hide-input"]
contexts = recorded("sparse_contexts")
groups = [group for _, group in contexts[contexts.dimension < 8].groupby("dimension")]
show_dimensions(
    [group[["offset", "word", "weight"]].head(5).to_numpy() for group in groups],
    [group.contexts.iloc[0] for group in groups],
    f"Recorded on {contexts.corpus[0]}: the first eight of 50 dimensions.",
)

# %% [markdown]
# The recorded dimensions are mostly grammar. One is raised by "to", "can" and "would" just before
# the word, and so picks out verbs. Another is raised by a following "s" or "was", and picks out
# names. (A possessive s is a word of its own there.) The sign of a dimension means nothing.
#
# ## What the sparsity costs

# %% tags=["hide-input"]
figures = show_scores(
    {
        "exact": "No penalty (exact CCA)",
        "sparse": "λ = 0.001",
        "sparser": "λ = 0.004",
        "oscca": "OSCCA",
    }
)
glue("all_contexts", 4 * int(figures.n_words["sparse"]))
for name in ("sparse", "sparser"):
    glue(f"{name}_contexts", round(figures.median_contexts[name]))
show_differences(
    {"λ = 0.001 less none": ("sparse", "exact"), "λ = 0.004 less none": ("sparser", "exact")}
)

# %% [markdown]
# On {glue:text}`study_corpus` there are {glue:text}`all_contexts` contexts. At the default penalty
# the median dimension uses {glue:text}`sparse_contexts` of them, and the mean score on the
# benchmarks of {doc}`11_evaluation` falls from {glue:text}`exact_mean` to {glue:text}`sparse_mean`.
# At the higher penalty it uses {glue:text}`sparser_contexts`, and the mean is
# {glue:text}`sparser_mean`. Every interval lies below zero. (The baseline is not centred, so it
# spends one of its dimensions on the constant.)
#
# The planted directions really were sparse. Those of words do not seem to be: many contexts each
# say a little, and the lasso discards exactly those. The default fit took
# {glue:text}`sparse_seconds` processor seconds and {glue:text}`sparse_gigabytes` GB.
#
# ## Running it
#
# ```console
# $ cca-embed sample > sample.txt
# $ cca-embed train sample.txt -o sparse.npz --method sparse-cca --dim 10 --set penalty=0.004
# ```
#
# `top_contexts` belongs to the fitted estimator, and is not saved with the vectors.
# [The manual](../book/manual/training.md) covers training.
# In a clone, `python -m study open_questions` repeats the recorded runs, on the text that the
# variable `CCA_EMBED_STUDY_TEXT` names.
#
# ## Summary
#
# - Sparse CCA alternates two lasso regressions, and deflates to find each further pair.
# - It uses the full covariances, as the thesis hoped, and inverts nothing.
# - Where the true directions are sparse and rows are few, it finds what plain CCA cannot.
# - On words it gives dimensions that can be read. In the recorded study, they make worse vectors.
#
# ## Exercise
#
# On the planted data, try $\lambda$ = 0.02, 0.15 and 0.4. How many features does the first view
# use, and what is the correlation on new rows?

# %% tags=["solution"]
for lam in (0.02, 0.15, 0.4):
    a, _, b, _ = penalized_cca(covariances, 1, penalties=(lam, lam), tolerance=1e-6)
    print(f"{lam:.2f}: {np.count_nonzero(a):>2} features, {held_out(a, b):.2f} held out")
# A small penalty lets in features that only fit the noise. A large one shrinks the true weights
# unevenly, and in the end drops them. Choose it on held-out rows.
