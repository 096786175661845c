# %% [markdown]
# # Randomized SVD
#
# CCA is an SVD, and for text the matrix has tens of thousands of rows. We want only its first few
# hundred singular vectors. The method of {cite:t}`halko2011` finds them from a handful of matrix
# products. We build it, measure it against the best possible answer, and time it on real counts.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 50  # the rank sought in the count matrix
n_seeds = 3
seed = 0

# %% [markdown]
# ## The best possible answer
#
# We start with Example 3.12 of the thesis {cite:p}`ruan2022`. Its matrix $A$ is $300 \times 200$.
# Three entries in ten are uniform between 0 and 1, and the rest are zero. The target rank is
# $k = 180$.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed.chapters import glue, load_corpus, show, table
from cca_embed.linalg import randomized_svd

rng = np.random.default_rng(seed)
A = rng.random((300, 200)) * (rng.random((300, 200)) < 0.3)
k = 180

# %% [markdown]
# Let $\sigma_1 \ge \sigma_2 \ge \cdots$ be the singular values of $A$, and let the Frobenius norm
# $\norm{\cdot}_F$ be the root of the sum of a matrix's squared entries. Cut the SVD of $A$ off
# after $k$ terms, and call the result $A_k$. No matrix of rank $k$ is closer to $A$
# ({prf:ref}`thm-eckart-young`), and what it leaves out is known exactly:
#
# $$
# \norm{A - A_k}_F = \sqrt{\sigma_{k+1}^2 + \sigma_{k+2}^2 + \cdots} .
# $$ (eq-rsvd-optimum)

# %%
U, sigma, Vt = np.linalg.svd(A, full_matrices=False)
optimum = np.linalg.norm(sigma[k:])
print(f"the error of A_k:   {np.linalg.norm(A - U[:, :k] * sigma[:k] @ Vt[:k]):.3f}")
print(f"from the spectrum:  {optimum:.3f}")

# %% [markdown]
# That is the floor. An approximate method should be judged by its distance from this error, not
# from zero.
#
# ## A sketch of the range
#
# Multiply $A$ by a random vector. The result is a mixture of the left singular vectors, each
# weighted by its singular value, so it leans towards the ones that we want. Take $k$ such products,
# as the columns of the *sketch* $AG$, where $G$ is Gaussian, and let $Q$ be an orthonormal basis of
# them. The hope is that
#
# $$
# A \approx Q Q\T A .
# $$ (eq-rsvd-range)

# %%
G = rng.normal(size=(200, k))
Q = np.linalg.qr(A @ G).Q  # 300 by 180
naive = np.linalg.norm(A - Q @ Q.T @ A)
print(f"the error of the sketch: {naive:.3f}")
glue("naive_ratio", naive / optimum, ".1f")

# %% [markdown]
# This is the thesis's Algorithm 1, the range finder. Its error is {glue:text}`naive_ratio` times
# the optimum. There are two remedies.
#
# **Oversampling** draws $k + p$ vectors, so that a few unlucky ones do no harm. The small matrix
# $B = Q\T A$ then has $k + p$ rows. We take its exact SVD $\tilde U \Lambda V\T$, set
# $U = Q \tilde U$, and keep the best $k$ terms.
#
# **Power iteration** (Algorithm 2) sketches a matrix with the same singular vectors and a steeper
# spectrum:
#
# $$
# (A A\T)^q A = U \Lambda^{2q + 1} V\T .
# $$ (eq-rsvd-power)
#
# We never form it. We multiply the sketch by $A\T$ and $A$ in turn, $q$ times.

# %%
Q = np.linalg.qr(A @ rng.normal(size=(200, k + 10))).Q
for _ in range(5):
    Q = np.linalg.qr(A @ np.linalg.qr(A.T @ Q).Q).Q
small, s, Vt = np.linalg.svd(Q.T @ A, full_matrices=False)
print(f"p = 10, q = 5: {np.linalg.norm(A - Q @ small[:, :k] * s[:k] @ Vt[:k]):.3f}")

# %% [markdown]
# Those four lines are the whole method. `randomized_svd` does the same, on threads and for sparse
# matrices too.
#
# ## Example 3.12
#
# Now we vary $p$ and $q$ as the thesis does, and average the error over several seeds.


# %%
def error(p, q):
    runs = (
        randomized_svd(A, k, oversampling=p, power_iterations=q, random_state=state)
        for state in range(n_seeds)
    )
    return np.mean([np.linalg.norm(A - U * s @ Vt) for U, s, Vt in runs])


ps = [0, 2, 4, 6, 10, 15, 20, 25]
by_p = pd.DataFrame({f"q = {q}": {p: error(p, q) for p in ps} for q in (0, 5)})
by_q = pd.Series({q: error(10, q) for q in (0, 1, 2, 3, 5, 10, 20)}, name="p = 10")

# %% tags=["hide-input"]
glue("excess_p6", by_p.loc[6, "q = 5"] / optimum - 1, ".1%")
glue("excess_q3", by_q[3] / optimum - 1, ".1%")
glue("floor_share", optimum / np.linalg.norm(A), ".0%")

figure, (left, right) = plt.subplots(1, 2, figsize=(6.6, 3.2), sharey=True)
by_p.plot(ax=left, marker="o", xlabel="oversampling p", ylabel="Frobenius error")
by_q.plot(ax=right, marker="o", color="C2", xlabel="power iterations q")
for axes in (left, right):
    axes.axhline(optimum, color="C7", linestyle="--", label="optimum", zorder=0)
    axes.legend()
right.set_xticks([0, 5, 10, 15, 20])
show(figure, "The errors of Example 3.12, with the optimum that they approach.")

# %% [markdown]
# The curves have the shapes that the thesis reports, and the floor explains them.
#
# - Without power iteration, the error stops falling at $p = 20$. That says nothing about larger
#   problems. It is where $k + p$ reaches the 200 columns of $A$, so the sketch holds the whole
#   range.
# - With $q = 5$, a small $p$ is enough: at $p = 6$ the error is {glue:text}`excess_p6` above the
#   optimum. With $p = 10$ and $q = 3$, it is {glue:text}`excess_q3` above.
# - The thesis remarks that a sizeable error remains. It is {glue:text}`floor_share` of
#   $\norm{A}_F$, and it is the price of rank 180. An exact SVD pays it too.
#
# ## A real count matrix
#
# The example keeps nine tenths of its spectrum. A word model keeps about a hundredth. Here is the
# $v \times 4v$ matrix $\Omega$ that One Step CCA (OSCCA) factorises for a vocabulary of $v$ words,
# which {doc}`05_lexical_framework` derives. For now, it is a table of which words stand near which,
# square-rooted and rescaled.

# %%
from scipy import sparse
from scipy.sparse.linalg import svds

from cca_embed.counts import Context, count

text = load_corpus(corpus, min_words=max(500, 2 * n_components))
counts = count(text.tokens, Context.positional(2), min_count=5, max_vocab=10_000)
N = counts.weighted()
rows, columns = counts.frequencies**-0.25, np.maximum(N.sum(axis=0), 1) ** -0.25
Omega = sparse.csr_array(N.sqrt() * rows[:, None] * columns, dtype=np.float32)
print(f"{Omega.shape[0]:,} by {Omega.shape[1]:,}, with {Omega.nnz:,} non-zero entries")

# %% [markdown]
# For the exact singular values we use SciPy's `svds`, a Lanczos method that iterates until it
# converges.

# %%
exact = np.sort(svds(Omega, n_components, v0=np.ones(Omega.shape[0], np.float32))[1])[::-1]
spectra = {
    q: randomized_svd(Omega, n_components, power_iterations=q, random_state=seed).s
    for q in (0, 1, 2, 5)
}

# %% tags=["hide-input"]
figure, axes = plt.subplots()
ranks = np.arange(1, n_components + 1)
axes.plot(ranks, exact, color="black", linewidth=3, label="exact")
for q, s in reversed(spectra.items()):
    axes.plot(ranks, s, label=f"q = {q}")
axes.set(xlabel="rank", ylabel="singular value", yscale="log")
axes.yaxis.set_major_formatter("{x:g}")
axes.set_yticks([1, 2, 5, 10, 20])
axes.tick_params(which="minor", labelleft=False)
axes.legend(ncols=2)
show(figure, f"The spectrum of the count matrix of {text.name}, and its estimates with p = 10.")

# %% [markdown]
# After a few large values the spectrum is nearly flat. That is the hard case: thousands of unwanted
# directions, each a little weaker than the wanted ones, drown them in a plain sketch.
#
# The estimates $\hat\sigma_i$ never exceed the true values. By Pythagoras, the squared error of the
# approximation is $\norm{\Omega}_F^2 - \sum_{i \le k} \hat\sigma_i^2$. So we can compare it with
# the optimum in two ways: by what it misses, or by what it captures.

# %%
total = np.sum(Omega.data.astype(float) ** 2)
captured = pd.Series({q: np.sum(s**2) for q, s in spectra.items()}).rename_axis("q")
quality = {
    "error / optimum": np.sqrt((total - captured) / (total - np.sum(exact**2))),
    "captured / optimum": captured / np.sum(exact**2),
}
caption = f"Live, on {text.name}: two measures of the randomized SVD against the exact one."
table(pd.DataFrame(quality).reset_index(), caption, digits=3, index=False)

# %% [markdown]
# The error ratio is a poor guide. Most of a count matrix lies outside any small subspace, so even a
# bad one has an error near the optimum. The captured share tells them apart. Here is that share at
# full size, with $k = 200$.

# %% tags=["hide-input"]
from cca_embed.datasets import recorded

study = recorded("svd_accuracy")
grid = study.pivot(index="oversampling", columns="power_iterations", values="captured")
glue("study_words", int(study["words"].iloc[0]))
for name, (p, q) in {"thesis": (50, 5), "wide": (200, 0), "once": (0, 1)}.items():
    glue(f"study_{name}", grid.loc[p, q], ".1%")
frame = pd.DataFrame(grid.values, [f"p = {p}" for p in grid.index], [f"q = {q}" for q in grid])
table(frame, "Recorded, on the study corpus: the share of the optimum captured.", digits=3)

# %% [markdown]
# On the study's {glue:text}`study_words` words, power iteration matters far more than oversampling.
# Doubling the sketch without iterating captures {glue:text}`study_wide` of the optimum. One
# iteration without oversampling, at about the same cost, captures {glue:text}`study_once`. The
# thesis's $p = 50$ and $q = 5$ capture {glue:text}`study_thesis`. Whether the last few per cent
# make better word vectors is a separate question, for {doc}`10_tuning`.
#
# ## Time
#
# A dense SVD of a $v \times 4v$ matrix takes on the order of $v^3$ operations. The randomized one
# takes $2q + 2$ sparse products, each proportional to $k + p$ times the number of non-zero entries,
# and some dense work that is linear in $v$. We time four solvers on growing corners of $\Omega$.

# %% tags=["nbval-ignore-output"]
import time

from sklearn.utils.extmath import randomized_svd as sklearn_svd
from threadpoolctl import threadpool_limits

solvers = {
    "dense (NumPy)": lambda M: np.linalg.svd(M.toarray(), full_matrices=False),
    "Lanczos (SciPy)": lambda M: svds(M, n_components),
    "randomized (scikit-learn)": lambda M: sklearn_svd(M, n_components, n_iter=5, random_state=0),
    "randomized (cca-embed)": lambda M: randomized_svd(M, n_components, n_jobs=1),
}
v = Omega.shape[0]
seconds = {name: {} for name in solvers}
for size in sorted({min(v, max(size, 2 * n_components)) for size in (200, 400, 800, 3000, v)}):
    corner = Omega[:size][:, np.arange(4 * v) % v < size]
    for name, solve in solvers.items():
        if size <= 800 or not name.startswith("dense"):
            with threadpool_limits(1):
                start = time.process_time()
                solve(corner)
                seconds[name][size] = time.process_time() - start

# %% tags=["hide-input", "nbval-ignore-output"]
figure, axes = plt.subplots()
pd.DataFrame(seconds).plot(ax=axes, marker="o", loglog=True)
axes.set(xlabel="words", ylabel="processor seconds")
show(
    figure,
    "Four solvers' times against the number of words, with p = 10 and q = 5. "
    "One run on one thread, on the machine that built this page.",
)
at_full_size = pd.Series({name: times[v] for name, times in seconds.items() if v in times})
table(at_full_size.to_frame("seconds"), "The times for the whole matrix.")

# %% [markdown]
# The dense solver is out of reach after a few thousand words. Lanczos is exact, and a fair choice
# at this size. But it multiplies by one vector at a time, where the randomized method takes a whole
# block in each pass over the matrix, and it cannot trade accuracy for time as simply as by lowering
# $q$. {doc}`18_performance` has the times of whole training runs.
#
# ## Running it
#
# `--oversampling` and `--power-iterations` set $p$ and $q$ for any method that takes an SVD:
#
# ```console
# $ cca-embed sample > sample.txt
# $ cca-embed train sample.txt -o q1.npz --method oscca --power-iterations 1
# ```
#
# [The manual](../book/manual/training.md) covers training.
# In a clone, `python -m study svd_accuracy` repeats the recorded runs.
#
# ## Summary
#
# - The truncated SVD is the best approximation of its rank, so {eq}`eq-rsvd-optimum` is the
#   yardstick.
# - A randomized SVD sketches the range with $k + p$ random vectors, sharpens it with $q$ power
#   iterations, and solves a small exact SVD.
# - Count matrices have flat spectra. They need power iteration more than oversampling.
# - The method touches the matrix only through products, so a sparse matrix stays sparse.
#
# ## Exercise
#
# By {eq}`eq-rsvd-power`, the QR factorisations inside the loop change nothing in exact arithmetic.
# Leave them out, and orthonormalise once at the end. What happens to the error on $A$ as $q$ grows?

# %% tags=["solution"]
Y = A @ rng.normal(size=(200, k))
for q in range(1, 13):
    Y = A @ (A.T @ Y)
    if q in (2, 12):
        Q = np.linalg.qr(Y).Q
        ratio = np.linalg.norm(A - Q @ Q.T @ A) / optimum
        print(f"q = {q:2}: within 20% of the optimum: {ratio < 1.2}")

print(f"sigma_1 / sigma_k is {sigma[0] / sigma[k - 1]:.0f}")
# The error falls and then rises. Each column of Y holds its k-th direction with a
# weight (sigma_1 / sigma_k) ** (2q + 1) times smaller than its first. Once that
# factor passes 1e16, rounding has erased the direction.
