# %% [markdown]
# # Deep CCA
#
# CCA looks only at linear functions of each view. The thesis {cite:p}`ruan2022` wonders whether the
# networks of {cite:t}`andrew2013` would find more correlation, and better word vectors with it. We
# build a case where they plainly do, and then try words. This chapter needs the `deep` extra.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 10
epochs = 2  # passes over the text
seed = 0

# %% [markdown]
# ## A correlation that no line can see
#
# Each view is a point in the plane. The two points share their distance from the origin, and each
# has an angle of its own.

# %%
import matplotlib.pyplot as plt
import numpy as np

from cca_embed import DeepCCA
from cca_embed.chapters import glue, load_corpus, show, show_differences, show_scores
from cca_embed.datasets import recorded
from cca_embed.linalg import CCA, neural_cca

rng = np.random.default_rng(seed)
radius = rng.uniform(0.5, 2, (4000, 1))
angles = rng.uniform(0, 2 * np.pi, (2, 4000, 1))
points = radius * np.concatenate([np.cos(angles), np.sin(angles)], axis=2)
points += rng.normal(0, 0.05, points.shape)
(X, Y), (new_X, new_Y) = points[:, :3000], points[:, 3000:]

linear = CCA(1).fit(X, Y).transform(new_X, new_Y)
glue("linear_rings", np.corrcoef(*np.hstack(linear).T)[0, 1], "z.2f")

# %% [markdown]
# On the 1,000 held-out rows, linear CCA's correlation is {glue:text}`linear_rings`. Turning a point
# half-way round flips any linear function of it and leaves the other view as it was, so the true
# value is zero.
#
# ## The total correlation
#
# Deep CCA passes each view through a network with $k$ outputs. Over a batch of rows, let
# $\Cov{aa}$, $\Cov{bb}$ and $\Cov{ab}$ be the $k \times k$ covariances of those outputs, and
# $\epsilon$ a small ridge. Training maximises the sum of their canonical correlations, which are
# the singular values $\sigma_i$ of a matrix $T$, as in {doc}`03_cca`:
#
# $$
# \begin{aligned}
# T = {} &(\Cov{aa} + \epsilon I)^{-1/2} \, \Cov{ab} \\
# &\times (\Cov{bb} + \epsilon I)^{-1/2} , \\
# \text{total} = {} &\sigma_1(T) + \dots + \sigma_k(T) .
# \end{aligned}
# $$ (eq-deep-total)
#
# The whitening inside $T$ is what stops the $k$ outputs from all learning the same thing. It also
# ties the rows of a batch together, so batches must be large. We check the loss against CCA.

# %%
from cca_embed.linalg import total_correlation

by_cca = CCA(2, ridge=1e-3).fit(X, X + Y).correlations_.sum()
np.allclose(total_correlation(X, X + Y, 1e-3), by_cca, atol=1e-4)

# %% [markdown]
# Each of our networks is a linear map plus a ReLU network whose last layer starts at zero. The
# linear map starts at the answer of linear CCA, so whatever training adds is a gain over it.

# %% tags=["tolerance-0.03"]
f, _, g, _ = neural_cca(
    X, Y, 1, hidden=[32], steps=400, batch_size=256, learning_rate=0.01, random_state=seed
)
deep = f(new_X), g(new_Y)
glue("deep_rings", np.corrcoef(*np.hstack(deep).T)[0, 1])

# %% tags=["hide-input"]
figure, panels = plt.subplots(1, 2, figsize=(6.6, 3.2))
for axes, name, (first, second) in zip(panels, ["Linear", "Deep"], [linear, deep], strict=True):
    dots = axes.scatter(first, second, c=radius[3000:], s=5)
    axes.set(title=name, xlabel="variate of the first view")
panels[0].set_ylabel("variate of the second view")
figure.colorbar(dots, label="shared radius")
show(figure, "The first canonical pair on held-out rows, coloured by the radius behind both views.")

# %% [markdown]
# On the same held-out rows the networks reach {glue:text}`deep_rings`. Both have learned the
# radius.
#
# ## Words
#
# There is a reason to expect less from text. A row of the [word view](05_lexical_framework.ipynb)
# $W$ marks one word, and any function of such a row is a table with an entry for each word. So on
# the word side, linear CCA can already express every function. The same holds for each position of
# the context. All that a network can add is interaction between positions: that "a ... of" says
# more than "a" and "of" do apart.
#
# `DeepCCA` keeps the networks small by fixing their first layer. Linear CCA, with the weights of
# {doc}`14_exact_cca` and diagonal whitening, gives each word and each context $2k$ numbers. One
# network reads the token's $2k$, and the other the $4hk$ of its contexts, $h$ on each side. With
# `epochs=0` we get linear CCA between the same inputs, which is the fair baseline.

# %% tags=["tolerance-0.15"]
text = load_corpus(corpus)
head = text.tokens.head(100_000)
options = {"hidden": [64], "batch_size": 512, "learning_rate": 0.003, "random_state": seed}
before, after = (DeepCCA(n_components, epochs=e, **options).fit(head) for e in (0, epochs))
glue("before", before.correlations_.sum())
glue("after", after.correlations_.sum())
glue("k", n_components)

# %% tags=["hide-input"]
figure, axes = plt.subplots(figsize=(6, 3))
axes.plot(after.history_, linewidth=0.5, alpha=0.5, label="one batch")
width = max(1, len(after.history_) // 15)
smooth = np.convolve(after.history_, np.ones(width) / width, "valid")
axes.plot(np.arange(len(smooth)) + width / 2, smooth, label="running mean")
axes.set(xlabel="step", ylabel="total correlation")
axes.legend()
show(figure, f"Live, on {text.name}: the total correlation of each batch during training.")

# %% [markdown]
# Out of a possible {glue:text}`k`, the total goes from {glue:text}`before` to {glue:text}`after`.
# These are training tokens, so any gain is an upper estimate of what new text would show.
#
# ## At full size

# %% tags=["hide-input"]
figures = show_scores({"deep": "Deep", "deep-untrained": "Linear, same inputs", "oscca": "OSCCA"})
show_differences(
    {"Deep less linear": ("deep", "deep-untrained"), "Deep less OSCCA": ("deep", "oscca")}, digits=2
)
gain = recorded("open_questions").query("model == 'deep' and other == 'deep-untrained'")
glue("men_low", gain.set_index("benchmark").low["men"], ".2f")

# %% [markdown]
# On {glue:text}`study_corpus` the networks do find more correlation. On training tokens the total
# rises from {glue:text}`deep-untrained_total` to {glue:text}`deep_total` out of 50. The vectors
# hardly gain: the mean score on the benchmarks of {doc}`11_evaluation` is
# {glue:text}`deep-untrained_mean` before training and {glue:text}`deep_mean` after. Four of the
# five intervals include zero. MEN's starts at {glue:text}`men_low`, and with five tests and one
# seed so narrow a margin could well be chance: no gain is established. Both models beat the
# [OSCCA](05_lexical_framework.ipynb) mean of {glue:text}`oscca_mean`, chiefly through MEN. That is
# no work of the networks: the linear model has the same lead, as did the weighted models of
# {doc}`14_exact_cca`.
#
# Training raised the cost from {glue:text}`deep-untrained_seconds` to {glue:text}`deep_seconds`
# processor seconds, in {glue:text}`deep_gigabytes` GB. This is one small network and half a pass
# over the text. A larger one, or a first layer that is trained too, might do better.
#
# ## Running it
#
# ```console
# $ cca-embed sample > sample.txt
# $ cca-embed train sample.txt -o deep.npz --method deep-cca --set "hidden=[256,256]"
# ```
#
# The saved vectors load without the `deep` extra.
# [The manual](../book/manual/training.md) covers training.
# In a clone, `python -m study open_questions` repeats the recorded runs, on the text that the
# variable `CCA_EMBED_STUDY_TEXT` names.
#
# ## Summary
#
# - Deep CCA trains two networks for the sum of the canonical correlations of their outputs.
# - On planted data it finds held-out correlation where linear CCA finds none.
# - With indicator views, a network can add only interactions between context positions.
# - In the recorded study that raises the correlation, but shows no gain on the benchmarks.
#
# ## Exercise
#
# A network earns its keep when the right features are unknown. Here we know them. Give linear CCA
# the squares of the coordinates in place of the coordinates. How does it compare on held-out rows?

# %% tags=["solution"]
squares = CCA(1).fit(X**2, Y**2).transform(new_X**2, new_Y**2)
print(f"{np.corrcoef(*np.hstack(squares).T)[0, 1]:.2f}")
# The squared radius is a linear function of the squares, so linear CCA finds it. An indicator for
# each word plays the same part in text: it has already made the problem nearly linear.
