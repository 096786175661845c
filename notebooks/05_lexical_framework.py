# %% [markdown]
# # From text to matrices
#
# CCA needs two tables of numbers with a row for each observation. This chapter turns text into such
# tables, following {cite:t}`dhillon2015` and chapter 4 of the thesis {cite:p}`ruan2022`. We work
# both of their models by hand on five words, and check that the package gives the same vectors.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
sentence = "red rose be red red"
window = 2
n_components = 2
epsilon = 1e-8

# %% [markdown]
# ## A word and its context
#
# An observation is a token: one place in the text. Its first view is the word that stands there.
# Its second is the context: the $h$ words to its left and the $h$ to its right.
#
# With $n$ tokens and $v$ different words, the first view is an $n \times v$ matrix $W$. Row $i$ has
# a single 1, in the column of the word at place $i$.

# %%
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed.chapters import glue, literal, load_corpus, note, show, table

tokens = sentence.split()
words = sorted(set(tokens))
n, v, h, k = len(tokens), len(words), window, n_components

W = np.array([[token == word for word in words] for token in tokens], int)
table(pd.DataFrame(W, tokens, words), "The matrix W: a row for each token.")

# %% [markdown]
# The word one place to the left is the same matrix, shifted down by a row. The left context $L$
# puts the shifts by $1, \dots, h$ side by side, and the right context $R$ shifts the other way.
# Each is $n \times vh$. The whole context is $C = [L, R]$, which is $n \times 2vh$.

# %%
L = np.hstack([np.eye(n, k=-d, dtype=int) @ W for d in range(1, h + 1)])
R = np.hstack([np.eye(n, k=d, dtype=int) @ W for d in range(1, h + 1)])
C = np.hstack([L, R])

# %% tags=["hide-input"]
places = [f"{d} {side}" for side in ("left", "right") for d in range(1, h + 1)]


def draw(matrix, row_names, blocks, caption):
    """A matrix of counts whose columns come in named blocks of v."""
    height, width = matrix.shape
    figure, axes = plt.subplots(figsize=(6.4, min(6.4, 1.3 + 5.3 * height / width)))
    axes.imshow(matrix, cmap="Blues", vmin=0, vmax=1.6 * matrix.max())
    for (i, j), value in np.ndenumerate(matrix):
        axes.text(j, i, value, ha="center", va="center", color="black" if value else "0.7")
    axes.set_xticks(range(width), map(literal, words * len(blocks)), rotation=90)
    axes.set_yticks(range(height), map(literal, row_names))
    above = axes.secondary_xaxis("top")
    above.set_xticks(v * np.arange(len(blocks)) + (v - 1) / 2, blocks)
    for part in (axes, above):
        part.tick_params(length=0)
        part.spines[:].set_visible(False)
    for edge in range(v, width, v):
        axes.axvline(edge - 0.5, color="black", linewidth=1)
    show(figure, caption)


names = ["W", *(f"{place.split()[1][0].upper()}: {place}" for place in places)]
draw(np.hstack([W, C]), tokens, names, "W, L and R side by side. Each row is a token.")

# %% [markdown]
# Read along a row to see a token and its neighbours. A block is empty where the window runs off the
# end of the sentence. The package builds the same matrices, in sparse form.

# %%
from cca_embed.counts import lexical_matrices

built = lexical_matrices([sentence], h, preprocess="none")
print(np.array_equal(built.W.toarray(), W), np.array_equal(built.C.toarray(), C))

# %% [markdown]
# ## Covariances are counts
#
# CCA needs three products. Because the entries are 0 and 1, each one counts something:
#
# $$
# \begin{aligned}
# \Cov{ww} &= W\T W , \\
# \Cov{wc} &= W\T C , \\
# \Cov{cc} &= C\T C .
# \end{aligned}
# $$ (eq-lexical-covariances)
#
# The $v \times v$ matrix $\Cov{ww}$ is diagonal, and holds each word's frequency. The
# $v \times 2vh$ matrix $\Cov{wc}$ says how often each word has each neighbour at each place.

# %%
Sww, Swc, Scc = W.T @ W, W.T @ C, C.T @ C
draw(Swc, words, places, "The word-context counts: the rows of C, summed by word.")

# %% [markdown]
# The $2vh \times 2vh$ matrix $\Cov{cc}$ says how often two neighbours occur in the same window.

# %% tags=["hide-input"]
contexts = [f"{word}, {place}" for place in places for word in words]
draw(Scc, contexts, places, "The context-context counts. Each block on the diagonal is diagonal.")

# %% [markdown]
# None of these shapes involves $n$. However long the text, we can read it once, add to the counts
# and forget it.
#
# ## One Step CCA
#
# One Step CCA (OSCCA) is the CCA of $W$ and $C$. By {prf:ref}`thm-cca-svd`, we need the top $k$
# terms of
#
# $$
# \Omega = \Cov{ww}^{-1/2} \, \Cov{wc} \, \Cov{cc}^{-1/2} \approx U \Lambda V\T .
# $$ (eq-lexical-oscca)
#
# The word vectors are the rows of the $v \times k$ matrix $\Phi_w = \Cov{ww}^{-1/2} U$, which
# Dhillon and colleagues call the *eigenword dictionary*. But the formula fails at once.

# %%
print(f"Scc is {len(Scc)} by {len(Scc)}, with rank {np.linalg.matrix_rank(Scc)}")

# %% [markdown]
# It has no inverse. A pseudo-inverse would let us go on, and `CCA` works that way.

# %%
from cca_embed.linalg import CCA

with warnings.catch_warnings(record=True) as caught:
    print(CCA(k, center=False).fit(W, C).correlations_.round(3))
for warning in caught:
    note(f"CCA warns: {warning.message}")

# %% [markdown]
# The correlations are perfect and worthless. As in {doc}`03_cca`, there are more columns than rows:
# every token has a context of its own, which gives its word away.
#
# The thesis makes two changes.
#
# 1. It keeps only the diagonal of $\Cov{cc}$, and adds a small $\epsilon$. The inverse is then
#    trivial, and $\Omega$ is as sparse as the counts.
# 2. It takes the square root of every count. A count's variance grows with its mean, and a square
#    root evens that out {cite:p}`stratos2015`.
#
# Entry by entry, and leaving out $\epsilon$, the matrix becomes
#
# $$
# \Omega_{wc} = \frac{\sqrt{n(w, c)}}{n(w)^{1/4} \, n(c)^{1/4}} ,
# $$ (eq-lexical-entries)
#
# where $n(w)$ and $n(c)$ are the frequencies of the word and of the context, and $n(w, c)$ counts
# how often they meet.


# %%
def whitener(covariance):
    return np.diag((np.sqrt(np.diag(covariance)) + epsilon) ** -0.5)


U, s, Vt = np.linalg.svd(whitener(Sww) @ np.sqrt(Swc) @ whitener(Scc))
Phi_w = whitener(Sww) @ U[:, :k]
Phi_w *= np.sign(Phi_w[0])  # the sign of a singular vector is arbitrary
table(pd.DataFrame(Phi_w, words, range(1, k + 1)), "The OSCCA vectors, by hand.", digits=3)
print("singular values:", s[:k].round(3))

# %% [markdown]
# Those are word embeddings. Notice the singular values: after the two changes they are no longer
# correlations, and can exceed 1. The package's `OSCCA` reaches the same vectors by counting and a
# randomized SVD.

# %%
from cca_embed import OSCCA

settings = {"window": h, "min_count": 1, "epsilon": epsilon, "preprocess": "none"}
embeddings = OSCCA(k, **settings).fit([sentence]).embeddings_
theirs = np.array([embeddings[word] for word in words])
print(np.allclose(theirs * np.sign(theirs[0]), Phi_w, atol=1e-4))

# %% [markdown]
# ## Two Step CCA
#
# A rare word has a nearly empty row in $\Cov{wc}$, from which OSCCA can learn little. Two Step CCA
# (TSCCA) first shrinks the contexts to a few dense numbers, and only then looks at the words.
#
# **Step one** asks what the left and right contexts have in common. It is the CCA of $L$ and $R$,
# with the same two changes, and gives weights $\Phi_l$ and $\Phi_r$ of shape $vh \times k$.

# %%
Sll, Slr, Srr = L.T @ L, L.T @ R, R.T @ R
U, first_step, Vt = np.linalg.svd(whitener(Sll) @ np.sqrt(Slr) @ whitener(Srr))
Phi_l, Phi_r = whitener(Sll) @ U[:, :k], whitener(Srr) @ Vt[:k].T
print("singular values:", first_step[:k].round(3))

# %% [markdown]
# The context of each place now reduces to a *state*, a row of $2k$ numbers:
#
# $$
# S = [L \Phi_l, \; R \Phi_r] .
# $$ (eq-lexical-states)
#
# Here the package lets the window slide $h$ places off each end of a line. That way $S\T S$ needs
# only the counts of word pairs, and no second pass over the text. We add those empty places too.

# %%
padded = np.pad(W, [(h, h), (0, 0)])
left = np.hstack([np.eye(n + 2 * h, k=-d) @ padded for d in range(1, h + 1)])
right = np.hstack([np.eye(n + 2 * h, k=d) @ padded for d in range(1, h + 1)])
S = np.hstack([left @ Phi_l, right @ Phi_r])

# %% [markdown]
# **Step two** is the CCA of $W$ and $S$. The covariance $\Cov{ss} = S\T S$ is only $2k \times 2k$,
# so we can whiten with all of it. The $v \times 2k$ matrix
# $\Cov{ws} = [W\T L \Phi_l, W\T R \Phi_r]$ is made from counts, which again get their square roots.

# %%
values, vectors = np.linalg.eigh(S.T @ S)
white_s = vectors / np.sqrt(values) @ vectors.T
Sws = np.hstack([np.sqrt(W.T @ L) @ Phi_l, np.sqrt(W.T @ R) @ Phi_r])

Phi_two = whitener(Sww) @ np.linalg.svd(whitener(Sww) @ Sws @ white_s).U[:, :k]
Phi_two *= np.sign(Phi_two[0])
table(pd.DataFrame(Phi_two, words, range(1, k + 1)), "The TSCCA vectors, by hand.", digits=3)

# %% [markdown]
# The package agrees again.

# %%
from cca_embed import TSCCA

embeddings = TSCCA(k, **settings).fit([sentence]).embeddings_
theirs = np.array([embeddings[word] for word in words])
print(np.allclose(theirs * np.sign(theirs[0]), Phi_two, atol=1e-3))

# %% [markdown]
# The thesis does not compute $S\T S$. It uses a closed form, which has the eigenvalues
# $1 \pm \sigma$ for each singular value $\sigma$ of step one ({prf:ref}`thm-sigma-ss`).

# %%
print(f"smallest eigenvalue of the closed form: {1 - first_step[0]:.3f}")
print("S'S has no negative eigenvalue:", values.min() > 0)

# %% [markdown]
# A covariance cannot have a negative eigenvalue. The thesis leaves this puzzle open, and
# {doc}`06_sparse_covariances` solves it.
#
# ## Where did the means go?
#
# A covariance should be centred, and {eq}`eq-lexical-covariances` is not. The thesis argues that
# the missing term, the product of the means, vanishes as the text grows. We can measure it, here
# for a word and the word before it.

# %%
from scipy.sparse.linalg import norm

text = load_corpus(corpus, min_words=40)
big = lexical_matrices(text.tokens, window=1, alphabetical=False)

shares = {}
for size in (text.n_tokens // 100, text.n_tokens // 10, text.n_tokens):
    word, before = big.W[:size], big.L[:size]
    means = np.linalg.norm(word.mean(axis=0)) * np.linalg.norm(before.mean(axis=0))
    shares[f"{size:,}"] = means / norm(word.T @ before / size)
frame = pd.Series(shares, name="norm of the means' term / norm of the term kept")
caption = f"Live, on {text.name}: the size of the means' term as the text grows."
table(frame.rename_axis("tokens").reset_index(), caption, index=False)

# %% [markdown]
# It does not vanish, and it cannot: it tends to the product of the two words' probabilities.
# Leaving it out is harmless for another reason. If every row of both views holds a 1, both can
# express a constant. Uncentred CCA spends its first pair on that constant, with correlation 1. All
# later variates are orthogonal to the constant, which is to say centred ({prf:ref}`thm-means`).

# %%
word, before = big.W[:, :40], big.L[:, :40]  # the 40 commonest words
both = (word.sum(axis=1) > 0) & (before.sum(axis=1) > 0)
for center in (False, True):
    found = CCA(5, center=center).fit(word[both], before[both]).correlations_
    print(f"center={center!s:5}", found.round(3))

# %% [markdown]
# So skipping the centring costs one dimension, and keeps the matrices sparse. The default model
# takes that dimension out ({doc}`13_default_model`).
#
# ## At full size
#
# For real text we never build $W$ or $C$. `count` goes straight to $\Cov{wc}$, and gets exactly the
# same integers. A window stops at the end of a line. A word that is too rare to keep leaves a gap
# in it.

# %%
from cca_embed.counts import Context, count

counts = count(text.tokens, Context.positional(h), min_count=5)
big = lexical_matrices(text.tokens, h, min_count=5, alphabetical=False)
print("entries that differ:", (counts.tocsr() != big.W.T @ big.C).nnz)

# %% tags=["remove-cell"]
matrix = counts.tocsr()
glue("name", text.name)
glue("rows", matrix.shape[0])
glue("columns", matrix.shape[1])
glue("filled", matrix.nnz / np.prod(matrix.shape), ".2%")

# %% [markdown]
# For {glue:text}`name` the matrix has {glue:text}`rows` rows and {glue:text}`columns` columns, and
# {glue:text}`filled` of it is non-zero. The steps that we took by hand now give useful neighbours.

# %%
embeddings = OSCCA(min(50, len(counts.words) // 2), window=h).fit(counts).embeddings_
queries = text.pick("three", "france", "said", "large")
nearest = {word: [w for w, _ in embeddings.most_similar(word, 5)] for word in queries}
table(pd.DataFrame(nearest), f"Nearest words under OSCCA. Live, on {text.name}.", index=False)

# %% [markdown]
# A short window that records position favours words which can replace each other in a sentence.
#
# ## Running it
#
# ```console
# $ cca-embed sample > sample.txt
# $ cca-embed train sample.txt -o oscca.npz --method oscca
# $ cca-embed train sample.txt -o tscca.npz --method tscca
# $ cca-embed neighbors oscca.npz said
# ```
#
# [The manual](../book/manual/training.md) covers training on your own text.
#
# ## Summary
#
# - Each token is an observation, with its word $W$ and its context $C = [L, R]$ as two views.
# - Their covariances are tables of counts, whose shapes depend on the vocabulary and not on the
#   number of tokens.
# - OSCCA is the SVD of the square-rooted counts, scaled by two diagonals: {eq}`eq-lexical-entries`.
# - TSCCA first reduces the contexts to states, by a CCA of left with right.
# - The diagonal and the square root make the problem easy, but it is no longer exactly CCA.
#
# ## Exercise
#
# Two words that always have the same neighbours should get the same vector. Check that for "cat"
# and "dog" in a text of four lines. Then add a line for "dog" alone. What happens to their cosine,
# and does it depend on $k$?

# %% tags=["solution"]
lines = [f"the {animal} {verb} here" for animal in ("cat", "dog") for verb in ("sat", "ran")]
longer = [*lines, "the dog barked here"]
for story, size in [(lines, 4), (longer, 4), (longer, 6)]:
    cosine = OSCCA(size, min_count=1).fit(story).embeddings_.similarity("cat", "dog")
    print(f"{len(story)} lines, k = {size}: cosine {cosine:.2f}")
# Equal rows of counts give equal vectors, though the two words never meet. With the
# extra line, four dimensions have room only for the four kinds of word, so the
# animals stay together. Six can tell them apart. A low rank is what generalises.
