# %% [markdown]
# # Canonical Correlation Analysis
#
# Suppose that you measure the same things in two different ways. What do the two sets of
# measurements have in common? Canonical Correlation Analysis (CCA) is the linear answer
# {cite:p}`hotelling1936`. We derive it twice, check each form against the other, and see where it
# fails. Later the two sets will be a word and its context.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_samples = 1000
noise = 0.5  # its standard deviation, where the shared signal's is 1
seed = 0

# %% [markdown]
# ## What PCA misses
#
# We make two *views* $X_a$ and $X_b$, each $n \times 2$, with a row for each observation. Each view
# holds a noisy copy of one shared signal. At right angles to it, each also has a louder variation
# of its own.

# %%
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import linalg

from cca_embed.chapters import glue, load_corpus, note, show, table
from cca_embed.linalg import CCA

rng = np.random.default_rng(seed)
signal = rng.normal(size=n_samples)


def make_view(angle):
    own, error = rng.normal(size=(2, n_samples))
    turn = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    view = np.column_stack([3 * own, signal + noise * error]) @ turn
    return view - view.mean(axis=0)


Xa, Xb = make_view(0.5), make_view(-0.9)

# %% [markdown]
# The obvious plan is principal component analysis (PCA): to reduce each view to its first principal
# component, the direction in which it varies most {cite:p}`pearson1901`, and to compare the two.

# %%
pca_a, pca_b = (np.linalg.svd(X, full_matrices=False).Vh[0] for X in (Xa, Xb))
by_pca = abs(np.corrcoef(Xa @ pca_a, Xb @ pca_b)[0, 1])
print(f"correlation of the principal components: {by_pca:.2f}")

# %% [markdown]
# PCA looks at one view at a time, so it finds what is loud, not what is shared. CCA looks at both.

# %%
cca = CCA(n_components=1).fit(Xa, Xb)
cca_a, cca_b = cca.x_weights_[:, 0], cca.y_weights_[:, 0]
print(f"correlation of the canonical variates: {cca.correlations_[0]:.2f}")

# %% [markdown]
# The picture shows why.

# %% tags=["hide-input"]
glue("rho", cca.correlations_[0])
glue("expected", 1 / (1 + noise**2))

figure, ((top_a, top_b), bottom) = plt.subplots(2, 2, figsize=(6.4, 6))
dots = {"c": signal, "s": 5, "cmap": "coolwarm", "vmin": -2, "vmax": 2}
for axes, X, name, directions in [
    (top_a, Xa, "a", {"PCA": pca_a, "CCA": cca_a}),
    (top_b, Xb, "b", {"PCA": pca_b, "CCA": cca_b}),
]:
    axes.scatter(*X.T, **dots)
    for method, direction in directions.items():
        tip = 7 * direction / np.linalg.norm(direction) * np.sign(direction[1])
        arrow = {"arrowstyle": "<-", "linewidth": 1.5, "shrinkB": 0}
        axes.annotate(method, (0, 0), tip, arrowprops=arrow, ha="center", weight="bold")
    axes.set(title=f"View {name}", xlim=(-9, 9), ylim=(-9, 9), aspect="equal")
for axes, method, a, b in [(bottom[0], "PCA", pca_a, pca_b), (bottom[1], "CCA", cca_a, cca_b)]:
    axes.scatter(Xa @ a, Xb @ b, **dots)
    axes.set(title=f"Projected by {method}", xlabel="view a", ylabel="view b", box_aspect=1)
show(
    figure,
    "Colour shows the shared signal. Above: PCA points along each cloud, and CCA across it. "
    "Below: only CCA's two projections agree.",
)

# %% [markdown]
# Two copies of a unit signal, each with noise of variance $s^2$, have correlation $1 / (1 + s^2)$.
# That is {glue:text}`expected` here, and CCA found {glue:text}`rho`.
#
# ## The objective
#
# Let $X_a$ be $n \times m_a$ and $X_b$ be $n \times m_b$, with centred columns. Their covariances
# are $\Cov{aa} = X_a\T X_a / n$, $\Cov{bb} = X_b\T X_b / n$ and the $m_a \times m_b$ matrix
# $\Cov{ab} = X_a\T X_b / n$.
#
# Weights $\phi_a$ and $\phi_b$ turn each view into one column, called a *variate*. CCA picks the
# weights whose variates $X_a \phi_a$ and $X_b \phi_b$ are most correlated:
#
# $$
# \rho = \max_{\phi_a, \phi_b}
# \frac{\phi_a\T \Cov{ab} \phi_b}
# {\sqrt{\phi_a\T \Cov{aa} \phi_a} \sqrt{\phi_b\T \Cov{bb} \phi_b}} .
# $$ (eq-cca-objective)
#
# In two dimensions a direction is just an angle, so we can try them all.

# %%
angles = np.linspace(0, np.pi, 360)
directions = np.array([np.cos(angles), np.sin(angles)])
tried = np.corrcoef((Xa @ directions).T, (Xb @ directions).T)[:360, 360:]
print(f"best of {tried.size:,} pairs of directions: {abs(tried).max():.2f}")

# %% [markdown]
# The second pair of weights maximises the same ratio among variates that are uncorrelated with the
# first, and so on, for up to $\min(m_a, m_b)$ pairs.
#
# To test formulas for all the pairs we need a harder problem. These views, $n \times 5$ and
# $n \times 4$, share three signals of known strength. Random matrices then mix their columns.

# %%
planted = np.array([0.9, 0.6, 0.3, 0])
Za = rng.normal(size=(n_samples, 5))
Zb = planted * Za[:, :4] + np.sqrt(1 - planted**2) * rng.normal(size=(n_samples, 4))
Xa, Xb = Za @ rng.normal(size=(5, 5)), Zb @ rng.normal(size=(4, 4))
Xa, Xb = Xa - Xa.mean(axis=0), Xb - Xb.mean(axis=0)

Saa, Sab, Sbb = Xa.T @ Xa / n_samples, Xa.T @ Xb / n_samples, Xb.T @ Xb / n_samples

# %% [markdown]
# ## As an eigenproblem
#
# Scaling a weight vector does not change {eq}`eq-cca-objective`. So fix both variances at 1, and
# maximise the numerator. With multipliers $\lambda$ and $\mu$, and with $\Cov{ba} = \Cov{ab}\T$,
# the Lagrange conditions are
#
# $$
# \begin{aligned}
# \Cov{ab} \phi_b &= \lambda \Cov{aa} \phi_a , \\
# \Cov{ba} \phi_a &= \mu \Cov{bb} \phi_b .
# \end{aligned}
# $$
#
# Multiply the first by $\phi_a\T$ and the second by $\phi_b\T$: both multipliers equal $\rho$. Now
# solve the second for $\phi_b$, and put it in the first:
#
# $$
# \Cov{ab} \Cov{bb}^{-1} \Cov{ba} \, \phi_a = \rho^2 \, \Cov{aa} \, \phi_a .
# $$ (eq-cca-eigen)
#
# This is a symmetric generalised eigenproblem of size $m_a$, which SciPy solves directly.

# %%
squares, vectors = linalg.eigh(Sab @ linalg.solve(Sbb, Sab.T), Saa)
rho_eigen, Phi_eigen = np.sqrt(squares[::-1][:4]), vectors[:, ::-1][:, :4]
print(rho_eigen.round(3))

# %% [markdown]
# ## As an SVD
#
# The second route is a change of variables. The *whitened* view $X_a \Cov{aa}^{-1/2}$ has the
# identity as its covariance: no direction is louder than another. Once both views are whitened, the
# denominator of {eq}`eq-cca-objective` is a product of two lengths, and their cross-covariance is
#
# $$
# \Omega = \Cov{aa}^{-1/2} \, \Cov{ab} \, \Cov{bb}^{-1/2} = U \Lambda V\T .
# $$ (eq-cca-svd)
#
# The last form is its singular value decomposition (SVD): $U$ and $V$ have orthonormal columns, and
# $\Lambda$ is diagonal. The unit vectors $u$ and $v$ that maximise $u\T \Omega v$ are the first
# singular vectors of this $m_a \times m_b$ matrix. So the canonical correlations are its singular
# values, and undoing the change of variables gives the weights, one pair to each column of $\Phi_a$
# and $\Phi_b$ ({prf:ref}`thm-cca-svd`):
#
# $$
# \begin{aligned}
# \Phi_a &= \Cov{aa}^{-1/2} U , \\
# \Phi_b &= \Cov{bb}^{-1/2} V .
# \end{aligned}
# $$ (eq-cca-weights)

# %%
white_a, white_b = linalg.inv(linalg.sqrtm(Saa)), linalg.inv(linalg.sqrtm(Sbb))
U, rho_svd, Vt = np.linalg.svd(white_a @ Sab @ white_b, full_matrices=False)
Phi_a, Phi_b = white_a @ U, white_b @ Vt.T

# %% [markdown]
# ## Do they agree?
#
# A correlation is the cosine of an angle between two centred columns. So the canonical correlations
# are also the cosines of the angles between the two views' column spaces. SciPy computes those by
# another method, which makes an independent check.

# %%
found = {
    "planted": planted,
    "eigenproblem": rho_eigen,
    "SVD": rho_svd,
    "angles": np.cos(linalg.subspace_angles(Xa, Xb))[::-1],
    "cca_embed": CCA(4).fit(Xa, Xb).correlations_,
}
caption = "The four canonical correlations: as planted, and as four computations find them."
table(pd.DataFrame(found, index=[1, 2, 3, 4]), caption, digits=4)

# %% [markdown]
# The four computations agree, and differ from the planted values only by sampling error. The
# weights agree too, up to sign. And the variates are as promised: uncorrelated within a view, and
# correlated across views only in pairs.

# %%
A, B = Xa @ Phi_a, Xb @ Phi_b
print("same weights:  ", np.allclose(abs(Phi_a), abs(Phi_eigen)))
print("within a view: ", np.allclose(A.T @ A / n_samples, np.eye(4)))
print("across views:  ", np.allclose(A.T @ B / n_samples, np.diag(rho_svd)))

# %% [markdown]
# For words we will use the SVD form. It does not square the correlations, which keeps small ones
# accurate, and its first few terms can be found without the rest.
#
# ## Too many columns
#
# The fourth correlation was planted at zero, and came out above it. That bias grows with the number
# of columns. Here are two views of pure noise, 100 rows each.

# %%
with warnings.catch_warnings(record=True) as caught:
    for m in (2, 10, 30, 50):
        first, second = rng.normal(size=(2, 100, m))
        print(f"{m:2} columns: top correlation {CCA(1).fit(first, second).correlations_[0]:.2f}")
for warning in caught:
    note(f"CCA warns: {warning.message}")

# %% [markdown]
# Centred columns of length $n$ lie in a space of dimension $n - 1$. Once $m_a + m_b \ge n$, the two
# column spaces must meet, and the top correlation is a perfect one that means nothing. `CCA` warns
# of that case, but not of the inflated values before it.
#
# The usual cure is a *ridge*: for some $\epsilon > 0$, use $\Cov{aa} + \epsilon I$ and
# $\Cov{bb} + \epsilon I$. We try it on views of 45 columns that do share a signal, training on 100
# rows and testing on 2,000 others.

# %%
shared = rng.normal(size=(2100, 1))
first, second = 0.4 * shared * rng.normal(size=(2, 1, 45)) + rng.normal(size=(2, 2100, 45))

scores = {}
for ridge in np.logspace(-4, 2, 13):
    a, b = CCA(1, ridge=ridge).fit(first[:100], second[:100]).transform(first, second)
    scores[ridge] = {
        "training rows": np.corrcoef(a[:100, 0], b[:100, 0])[0, 1],
        "new rows": np.corrcoef(a[100:, 0], b[100:, 0])[0, 1],
    }
scores = pd.DataFrame(scores).T

# %% tags=["hide-input"]
glue("overfit_train", scores["training rows"].iloc[0])
glue("overfit_test", scores["new rows"].iloc[0])
glue("ridge_test", scores["new rows"].max())

figure, axes = plt.subplots(figsize=(6, 3.2))
scores.plot(ax=axes, logx=True, marker="o")
axes.set(xlabel=r"ridge $\epsilon$", ylabel="correlation of the variates")
show(figure, "A ridge lowers the correlation on the training rows, and raises it on new ones.")

# %% [markdown]
# With almost no ridge, a training correlation of {glue:text}`overfit_train` falls to
# {glue:text}`overfit_test` on new rows. A large one recovers {glue:text}`ridge_test`. Text has tens
# of thousands of columns, most of them rarely used, so this problem will return in
# {doc}`06_sparse_covariances` and {doc}`14_exact_cca`.
#
# ## A first look at words
#
# Let each token of a text be an observation. One view says which of the 60 commonest words it is.
# The other says which of them comes next.

# %%
from cca_embed.counts import lexical_matrices

text = load_corpus(corpus, min_words=60)
matrices = lexical_matrices(text.tokens, window=1, max_vocab=60)
cca = CCA(3).fit(matrices.W, matrices.R)

words = np.array(matrices.words)
rows = {
    f"{rho:.2f}": [", ".join(words[np.argsort(-weights)[:4]]) for weights in (a, b)]
    for rho, a, b in zip(cca.correlations_, cca.x_weights_.T, cca.y_weights_.T, strict=True)
}
frame = pd.DataFrame(rows, index=["these words", "tend to precede these"]).T
table(frame, f"Three canonical pairs in {text.name}: the correlation, and the heaviest words.")

# %% [markdown]
# Each pair links a class of words to a class of successors. Every word has a weight in every pair,
# so its row of $\Phi_a$ is a small word vector. {doc}`05_lexical_framework` does the same with the
# whole vocabulary.
#
# ## Summary
#
# - PCA finds what varies most in one view. CCA finds what two views share.
# - CCA is the eigenproblem {eq}`eq-cca-eigen`, or equally the SVD {eq}`eq-cca-svd` of the
#   cross-covariance of the whitened views.
# - The singular values are correlations, so none can exceed 1.
# - With many columns and few rows, CCA finds correlation in noise. A ridge restrains it.
#
# {cite:t}`uurtio2017` give a longer tutorial.
#
# ## Exercise
#
# Change the units of one column of `Xa`, by multiplying it by 1,000. What happens to the canonical
# correlations? What happens to the first principal component? Does a ridge change your answer?

# %% tags=["solution"]
rescaled = Xa * [1000, 1, 1, 1, 1]
for ridge in (0, 1):
    before, after = (CCA(4, ridge=ridge).fit(X, Xb).correlations_ for X in (Xa, rescaled))
    print(f"ridge {ridge}: correlations unchanged: {np.allclose(before, after)}")
print("first component:", abs(np.linalg.svd(rescaled, full_matrices=False).Vh[0]).round(2))
# Plain CCA depends only on the column spaces, which rescaling leaves alone. PCA now
# sees nothing but the loud column. A ridge is measured in the columns' units, so it
# gives up the invariance.
