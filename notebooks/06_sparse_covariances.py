# %% [markdown]
# # Sparse covariances and Σss
#
# The thesis {cite:p}`ruan2022` leaves a puzzle open. The covariance $\Cov{ss} = S\T S$ of the
# states in [TSCCA](05_lexical_framework.ipynb) cannot have a negative eigenvalue, and yet it does.
# This chapter reproduces the puzzle on a few hundred tokens, finds its two causes and repairs it.
# Then it asks whether the repaired model beats [OSCCA](05_lexical_framework.ipynb).

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_tokens = 419  # the length of the thesis's example; keep it small, as the matrices are dense
window = 2
n_components = 20
epsilon = 1e-8

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import TSCCA
from cca_embed.chapters import glue, load_corpus, show, table
from cca_embed.counts import lexical_matrices

text = load_corpus(corpus)
passage = list(text.tokens.head(n_tokens).lines())
matrices = lexical_matrices(passage, window, alphabetical=False)
W, L, R, C = (matrix.toarray().astype(float) for matrix in matrices[1:])
k = n_components

glue("name", text.name)
glue("n", len(W))
glue("v", W.shape[1])

# %% [markdown]
# ## Mostly zeros
#
# We take the first {glue:text}`n` tokens of {glue:text}`name`, which hold {glue:text}`v` different
# words. With a window of $h$ words on each side, $L$ and $R$ are the $n \times vh$ context matrices
# of {doc}`05_lexical_framework`, and $C = [L, R]$. Table 4.2 of the thesis counts the non-zero
# entries of their covariances, for another text of 419 tokens and 219 words.

# %%
rows = {}
for name, X in {"Σcc": C, "Σll": L, "Σrr": R}.items():
    filled = X.T @ X > 0
    off_diagonal = filled[~np.eye(len(filled), dtype=bool)]
    rows[name, "live"] = 100 * np.array(
        [filled.mean(), filled.diagonal().mean(), off_diagonal.mean()]
    )

# %% tags=["hide-input"]
rows["Σcc", "thesis"] = 0.66, 94.98, 0.55
rows["Σll", "thesis"] = 0.60, 96.80, 0.38
rows["Σrr", "thesis"] = 0.59, 93.15, 0.38
sparsity = pd.DataFrame(rows, ["overall", "on the diagonal", "off it"]).T.sort_index()
table(sparsity, f"Per cent of entries that are not zero, on {text.name} and in the thesis.")

Scc = C.T @ C
glue("discarded", 1 - np.count_nonzero(Scc.diagonal()) / np.count_nonzero(Scc), ".0%")
glue("size", len(Scc))
glue("rank", np.linalg.matrix_rank(C))

figure, axes = plt.subplots(1, 2, figsize=(7, 3.7))
inverse = np.linalg.inv(Scc + np.eye(len(Scc)))
for panel, matrix, title in zip(axes, (Scc, inverse), ("Σcc", "(Σcc + I)⁻¹"), strict=True):
    panel.imshow(
        1.0 * (abs(matrix) > 1e-9), cmap="Blues", vmin=0, vmax=0.3, interpolation_stage="data"
    )
    panel.set(title=title, xlabel="context")
    panel.grid(False)
axes[0].set_ylabel("context")
glue("inverse_filled", np.mean(abs(inverse) > 1e-9), ".0%")
show(figure, "The non-zero entries of the context covariance, and of its regularised inverse.")

# %% [markdown]
# CCA needs $\Cov{cc}^{-1/2}$, and there are two obstacles. The matrix has {glue:text}`size` rows
# but rank {glue:text}`rank`, so it has no inverse. And once it is given one, the inverse fills in:
# {glue:text}`inverse_filled` of its entries are not zero. With a real vocabulary it would not fit
# in memory.
#
# Both {cite:t}`dhillon2015` and the thesis therefore keep only the diagonal. Here that discards
# {glue:text}`discarded` of the non-zero entries.
#
# ## Two ways to add ε
#
# The diagonal still has zeros, for a word that never stands at some position. Dhillon's code puts
# $\epsilon$ in their place. The thesis adds $\epsilon I$, which is a ridge ({prf:ref}`thm-ridge`).

# %%
diagonal, Swc, word_scale = Scc.diagonal(), W.T @ C, W.sum(axis=0)[:, None] ** -0.5
print("zeros on the diagonal:", np.sum(diagonal == 0))

largest_gaps = {}
for ridge in (epsilon, 1e-4, 1):
    replaced = word_scale * Swc / np.sqrt(np.where(diagonal > 0, diagonal, ridge))
    added = word_scale * Swc / np.sqrt(diagonal + ridge)
    largest_gaps[f"ε = {ridge:g}"] = f"{abs(replaced - added).max():.1e}"
table(
    pd.DataFrame({"largest difference": largest_gaps}),
    f"How far the two ways of adding ε differ in OSCCA's matrix, live on {text.name}.",
)

# %% [markdown]
# With a small $\epsilon$ the choice cannot matter. A context that never occurs has a column of
# zeros in $\Cov{wc}$, whatever divides it. Every other diagonal entry is at least 1, so it changes
# by a share of at most $\epsilon$.
#
# ## The puzzle
#
# TSCCA's first step finds $\Cov{ll}^{-1/2} \Cov{lr} \Cov{rr}^{-1/2} = U \Lambda V\T$ and keeps $k$
# terms. The states are the $n \times 2k$ matrix $S = [L \Phi_l, R \Phi_r]$, with
# $\Phi_l = \Cov{ll}^{-1/2} U$ and $\Phi_r = \Cov{rr}^{-1/2} V$. Multiplying out, the thesis gets
#
# $$
# \Cov{ss} = S\T S = \begin{pmatrix} I & \Lambda \\ \Lambda & I \end{pmatrix} .
# $$ (eq-sparse-assumed)
#
# The package's `"published"` variant builds this $2k \times 2k$ matrix.

# %%
published = TSCCA(k, window=window, min_count=1, epsilon=epsilon, variant="published")
assumed, sigma = published.fit(passage).state_covariance_, published.singular_values_
eigenvalues = np.linalg.eigvalsh(assumed)
print(f"singular values from {sigma[0]:.2f} down to {sigma[-1]:.2f}")
print(f"{np.sum(eigenvalues < 0)} of {2 * k} eigenvalues are negative")

# %% [markdown]
# A Gram matrix has $x\T S\T S x = \norm{Sx}^2 \ge 0$, so any negative eigenvalue is a
# contradiction.
#
# The thesis traces it as far as the Schur complement ({prf:ref}`thm-schur`). The matrix
# {eq}`eq-sparse-assumed` is positive definite exactly when $I - \Lambda^2$ is, so every singular
# value above 1 spoils it. More exactly, its eigenvalues are $1 \pm \sigma_i$, for the entries
# $\sigma_1 \ge \sigma_2 \ge \cdots$ of $\Lambda$ ({prf:ref}`thm-sigma-ss`).

# %%
schur = assumed[k:, k:] - assumed[k:, :k] @ np.linalg.solve(assumed[:k, :k], assumed[:k, k:])
print(np.allclose(schur, np.diag(1 - sigma**2), atol=1e-4))
print(np.allclose(eigenvalues, np.sort(np.r_[1 - sigma, 1 + sigma]), atol=1e-4))

# %% [markdown]
# The thesis tries two ways round. Adding $\epsilon I$ works once $\epsilon > \sigma_1 - 1$, which
# is no longer a small change. Its equation 4.6, from Dhillon's code, instead takes the SVD
# $\Cov{ss} = U_s \Lambda_s V_s\T$ and uses $K = U_s \Lambda_s^{-1/2} V_s\T$ as the inverse square
# root. If that were one, $K \Cov{ss} K$ would be $I$.

# %%
Us, values, Vst = np.linalg.svd(assumed)
K = Us / np.sqrt(values) @ Vst
found, times = np.unique(np.linalg.eigvalsh(K @ assumed @ K).round(3), return_counts=True)
table(
    pd.DataFrame({"eigenvalue": found, "how many": times}),
    f"The eigenvalues of K Σss K under equation 4.6, live on {text.name}. All should be 1.",
    index=False,
)

# %% [markdown]
# It gets the sizes right and keeps the signs. The result is real, but it is no inverse square root.
#
# ## The cause
#
# The singular values should be correlations, which never pass 1. So the first step is not a CCA. It
# takes two shortcuts: diagonals in place of $\Cov{ll}$ and $\Cov{rr}$, and square roots of the
# counts. We switch each on alone. Square roots are tried at $h = 1$, where $\Cov{ll}$ is diagonal
# anyway.

# %%
from cca_embed.linalg import inverse_sqrt

exact = inverse_sqrt(L.T @ L) @ (L.T @ R) @ inverse_sqrt(R.T @ R)
top = {"neither: exact CCA": np.linalg.norm(exact, 2)}
for label, h, roots in [
    ("neither: h = 1", 1, False),
    ("square roots alone: h = 1", 1, True),
    ("the diagonal alone", window, False),
    ("both", window, True),
]:
    model = TSCCA(k, window=h, square_root=roots, min_count=1, variant="published")
    top[label] = model.fit(passage).singular_values_[0]
table(pd.DataFrame({"σ₁": top}), f"The top singular value by shortcut, live on {text.name}.")

# %% [markdown]
# Either shortcut is enough. The diagonal forgets that neighbouring positions are correlated, so it
# counts the same evidence up to $h$ times. Square roots break the link between a table and its
# margins, because $\sqrt{a} + \sqrt{b} > \sqrt{a + b}$. {prf:ref}`thm-diagonal-bound` says how far
# each can go.
#
# The step that fails in {eq}`eq-sparse-assumed` is $\Phi_l\T \Cov{ll} \Phi_l = I$. That holds for
# the stand-in that the first step used, but $S\T S$ contains the true $\Cov{ll}$. So the two
# matrices are simply different.

# %%
S = np.hstack([L @ published.left_projection_, R @ published.right_projection_])
gram = S.T @ S

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(7, 3.5))
limit = np.quantile(abs(gram), 0.98)
for panel, matrix, title in zip(axes, (assumed, gram), ("assumed", "SᵗS"), strict=True):
    image = panel.imshow(matrix, cmap="RdBu", vmin=-limit, vmax=limit)
    panel.set(title=title, xlabel="state")
    panel.grid(False)
axes[0].set_ylabel("state")
figure.colorbar(image, ax=axes, shrink=0.8, extend="both")
show(figure, "The block matrix that the thesis assumes, and the Gram matrix of the same states.")

# %% [markdown]
# ## The repair
#
# Keep both shortcuts, since they only choose $\Phi_l$ and $\Phi_r$. Then use the true $S\T S$,
# which is positive semi-definite for any choice ({prf:ref}`thm-repair`).
#
# $S$ has a row for each token, so it is too large to hold. But let $\Phi_a$ be the $v \times k$
# block of weights for the position $a$, and let the $v \times v$ matrix $N_d$ count the pairs of
# words at distance $d$, with $N_0 = \Cov{ww}$. Each $k \times k$ block of the Gram matrix is then
#
# $$
# \sum_{a, b} \Phi_a\T N_{b - a} \Phi_b ,
# $$ (eq-sparse-repair)
#
# where $a$ and $b$ each run over the left or the right positions. This is exact when $S$ also has
# rows for the $h$ empty places off each end of a line. We check it by adding those rows.

# %%
repaired = TSCCA(k, window=window, min_count=1, epsilon=epsilon).fit(passage)
lines = np.split(W, np.cumsum([len(line) for line in passage])[:-1])
padded = np.vstack([np.pad(line, [(window, window), (0, 0)]) for line in lines])
left, right = (
    np.hstack([np.roll(padded, side * d, axis=0) for d in range(1, window + 1)]) for side in (1, -1)
)
S = np.hstack([left @ repaired.left_projection_, right @ repaired.right_projection_])
print(np.allclose(S.T @ S, repaired.state_covariance_, atol=1e-3))

# %% tags=["hide-input"]
figure, axes = plt.subplots()
for label, matrix in [("assumed", assumed), ("repaired", repaired.state_covariance_)]:
    axes.plot(range(1, 2 * k + 1), np.linalg.eigvalsh(matrix)[::-1], "o-", ms=3, label=label)
axes.axhline(0, color="black", linewidth=0.8)
axes.set(xlabel="rank of the eigenvalue", ylabel="eigenvalue of Σss")
axes.legend()
show(figure, "The repaired covariance has no eigenvalue below zero.")

# %% [markdown]
# ## Does TSCCA now beat OSCCA?
#
# {cite:t}`dhillon2015` designed TSCCA for rare words and small samples. A rare word's row has only
# $2k$ numbers to estimate, not $2vh$. The recorded experiment draws random lines from the study
# corpus, trains at $k = 100$, and scores four [similarity benchmarks](11_evaluation.ipynb). A pair
# is *rare* if one of its words occurs at most ten times in the sample.
#
# We also tried to improve the model, using half of each benchmark. Ridges on $\Cov{ss}$ did not
# help. Three things did: three times as many states; raw counts in the second step, which makes it
# an exact CCA; and weighting each dimension by its correlation, without the first. Together they
# are `variant="small-sample"`. For fairness, OSCCA got the best such weighting too, as
# `oscca-reweighted`. The variant `large-epsilon` adds $\sigma_1 I$ to the block matrix. All the
# figures below are from the other half of the pairs.

# %% tags=["hide-input"]
from cca_embed.datasets import recorded

study = recorded("rare_words").query("half == 'test'")
means = study.groupby(["pairs", "model", "tokens"])[["score", "lead", "margin"]].mean()
scores = means.score["all"].unstack().rename_axis(index=None, columns=None)
caption = "Recorded: the similarity scores of OSCCA and TSCCA on all pairs, by tokens of text."
table(scores.rename(columns="{:,}".format), caption, digits=1)
repair = scores.loc["tscca-repaired"] - scores.loc["tscca-published"]
glue("repair_range", f"{repair.min():+.1f} to {repair.max():+.1f}".replace("-", "−"))

figure, axes = plt.subplots(1, 2, figsize=(7, 3.3), sharey=True)
for panel, pairs in zip(axes, ("all", "rare"), strict=True):
    for nudge, name in [(0.9, "published"), (1, "repaired"), (1.1, "small-sample")]:
        own = means.loc[pairs, f"tscca-{name}"]
        panel.errorbar(own.index * nudge, own.lead, own.margin, fmt="o-", ms=4, lw=1, label=name)
    panel.axhline(0, color="black", linewidth=0.8)
    panel.set(title=f"{pairs} pairs", xscale="log", xlabel="tokens")
axes[0].set_ylabel("TSCCA's score minus OSCCA's")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
show(
    figure,
    "Recorded: TSCCA's leads over plain OSCCA on all pairs and on rare pairs, "
    "with paired 95% intervals, averaged over the samples.",
)

largest = study.tokens.max()
for key, (pairs, name, size) in {
    "small_all": ("all", "small-sample", 250_000),
    "small_rare": ("rare", "small-sample", 250_000),
    "small_large": ("all", "small-sample", largest),
    "repaired_large": ("all", "repaired", largest),
}.items():
    row = means.loc[pairs, f"tscca-{name}", size]
    glue(key, f"{row.lead:+.1f} ± {row.margin:.1f}".replace("-", "−"))

# %% [markdown]
# On all pairs, the repair alone stays behind OSCCA at every size, though within the intervals. On
# the largest sample its lead is {glue:text}`repaired_large`. Against the published form it moves
# the score by {glue:text}`repair_range` here. {doc}`11_evaluation` has a sharper test, on the whole
# corpus and whole benchmarks at $k = 200$. There the repair gains on MEN, the largest of them, and
# closes part of the gap to OSCCA.
#
# The small-sample variant is ahead on the two smallest sizes. At 250,000 tokens it leads by
# {glue:text}`small_all` on all pairs and {glue:text}`small_rare` on rare ones. Those intervals
# include zero, so this is a hint and no more. With more text it falls behind, to
# {glue:text}`small_large`. {doc}`12_downstream` tests the same claim on part-of-speech tags, as
# Dhillon et al. did.

# %% [markdown]
# ## Running it
#
# `--method tscca` is the repaired model, and `--set` chooses another variant:
#
# ```console
# $ cca-embed sample > sample.txt
# $ cca-embed train sample.txt -o tscca.npz --method tscca --set variant=published
# ```
#
# [The manual](../book/manual/training.md) covers training.
# In a clone, `python -m study rare_words` repeats the recorded runs.
#
# ## Summary
#
# - The context covariances are sparse, but they are singular and their inverses are dense. The
#   models keep only the diagonal. How $\epsilon$ is added to it makes no difference.
# - The diagonal and the square roots each push the first step's singular values past 1.
# - The block matrix {eq}`eq-sparse-assumed` is then no longer $S\T S$, and is indefinite.
# - The true $S\T S$ comes from the pair counts by {eq}`eq-sparse-repair`, and is never indefinite.
# - In the recorded study, no form of TSCCA is shown to beat OSCCA on rare words or small samples.
#
# ## Exercise
#
# Without square roots, {prf:ref}`thm-diagonal-bound` says that $\sigma_1 \le h$. How close does the
# passage come for $h$ from 1 to 5? What does that mean for the $\epsilon$ that would be needed?

# %% tags=["solution"]
for h in range(1, 6):
    model = TSCCA(2, window=h, square_root=False, min_count=1, variant="published").fit(passage)
    print(f"h = {h}: σ₁ = {model.singular_values_[0]:.2f}")
# Only the windows cut short by a line end keep σ₁ below h. So ε must be nearly h - 1, and from
# h = 3 on it can outweigh the identity blocks that it is meant to perturb.
