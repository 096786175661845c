# %% [markdown]
# # One word, several senses
#
# A word has one vector, whether a bank lends money or borders a river. {cite:t}`dhillon2015` say
# that CCA can also give each *token* a vector, which tells the senses apart. The thesis
# {cite:p}`ruan2022` had no way to test that. We plot the uses of a word, and then test it twice.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
word = "bank"
n_components = 50
seed = 0

# %% [markdown]
# ## The half that we threw away
#
# For $v$ words, $h$ places on each side and $k$ dimensions, [OSCCA](05_lexical_framework.ipynb)
# finds two projections: $\Phi_w$, which is $v \times k$, and $\Phi_c$, which is $2vh \times k$. So
# far we have kept only the first. For a token whose word is marked by the row $w$ and whose
# contexts are marked by the row $c$, the context-specific vector joins both:
#
# $$
# [\, w \Phi_w, \; c \, \Phi_c \,] \in \R^{2k} .
# $$ (eq-senses-token)
#
# The first half says what the word is. The second says what kind of word its surroundings lead us
# to expect. [TSCCA](05_lexical_framework.ipynb) keeps the left and right contexts $l$ and $r$
# apart, as $[w \Phi_w, l \Phi_l, r \Phi_r]$. A model stores these projections when
# `contextual=True`.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from cca_embed import SmoothedCCA
from cca_embed.chapters import glue, literal, load_corpus, show, table
from cca_embed.datasets import recorded
from cca_embed.evaluation import pseudo_words, score_senses

text = load_corpus(corpus)
(word,) = text.pick(word)
model = SmoothedCCA(n_components, contextual=True, random_state=seed)
embeddings = model.fit(text.tokens).embeddings_.lenient()  # no warning for unseen context words

h = model.window
uses = [  # the words within reach of each use, and its place among them
    (line[max(0, i - h) : i + h + 1], min(i, h))
    for line in text.tokens.lines()
    for i, token in enumerate(line)
    if token == word
][:300]
vectors = np.array([embeddings.embed_tokens(line).vectors[i] for line, i in uses])
own, contexts = np.hsplit(vectors, 2)
print("the word's half varies:   ", not np.allclose(own, own[0]))
print("the context's half varies:", not np.allclose(contexts, contexts[0]))

# %% [markdown]
# That is {eq}`eq-senses-token` for the [default model](13_default_model.ipynb), whose context is a
# wide bag and the two words on each side. `embed_tokens` gives each half unit length. The first, or
# *static*, half is the same for every use, so it cannot tell senses apart. We cluster the other
# half into three groups.

# %%
groups = KMeans(3, n_init=10, random_state=seed).fit(contexts)
plane = PCA(2, svd_solver="full").fit_transform(contexts)

# %% tags=["hide-input", "near-ties", "tolerance-5"]
glue("word", word)
glue("n_uses", len(uses))
figure, axes = plt.subplots(figsize=(6, 3.8))
examples = []
for number, group in enumerate(pd.Series(groups.labels_).drop_duplicates(), 1):
    members, centre = np.flatnonzero(groups.labels_ == group), groups.cluster_centers_[group]
    typical = members[np.argsort(-contexts[members] @ centre, kind="stable")]
    shown = (" ".join(line[max(0, i - 4) : i + 5]) for line, i in (uses[j] for j in typical))
    examples += [(number, len(members), phrase) for phrase in list(dict.fromkeys(shown))[:3]]
    axes.scatter(*plane[members].T, s=14, marker="os^"[number - 1], label=f"group {number}")
axes.set(xlabel="first principal component", ylabel="second principal component")
figure.legend(title=literal(word), loc="outside right upper")
show(figure, f"Live, on {text.name}: each point is the context of one use of the word.")
table(
    pd.DataFrame(examples, columns=["Group", "Uses", "Typical use"]),
    f"Live, on {text.name}: the uses nearest to the centre of each group.",
    index=False,
)

# %% [markdown]
# These are {glue:text}`n_uses` uses of "{glue:text}`word`". Read the groups before trusting them.
# Clustering returns three groups whether the word has one sense or five, and it may split them by
# topic or by grammar. To measure anything, we need senses whose answers we know.
#
# ## Two words made one
#
# We can manufacture them. Pick two words of nearly equal frequency, and replace both throughout the
# text by one *pseudo-word*. It has two senses, and we know which one each use has. The model is
# trained on the altered text and never sees the answers.

# %%
merged, splits = pseudo_words(text.tokens, n_pairs=20, n_examples=10, random_state=seed)
print("\n".join(split.train[0].words[split.train[0].position] for split in splits[:3]))
report = score_senses(model.fit(merged).embeddings_, splits, "pseudo-words")

# %% [markdown]
# For each pseudo-word, a logistic regression learns from early uses of each sense and is tested on
# later ones. A static vector must score 50%, so beating it proves little. The harder test is
# against what anyone could do with static vectors alone: add the mean of the neighbours' vectors
# over the model's window, or set the four nearest side by side in order.

# %% tags=["hide-input", "tolerance-2"]
live = pd.DataFrame(report.scores).set_index("model")[["score", "low", "high"]].rename_axis(None)
live.columns = ["Accuracy", "From", "To"]
table(live, f"Live, on {text.name}: accuracy on pseudo-words, with 95% intervals.", digits=1)

# %% [markdown]
# ## At full size
#
# The recorded study merges 100 pairs, with 25 uses of each sense to learn from and 25 to test on.
# It adds a natural task: tagging the words of the UD English EWT treebank that take a second part
# of speech at least a tenth of the time, such as "that" or "work". One classifier serves all of
# those words. Every model has 50 dimensions.

# %% tags=["hide-input"]
rows = recorded("polysemy")
names = {"oscca": "OSCCA", "tscca": "TSCCA", "smoothed-cca": "Default"}
glue("study_corpus", rows.corpus[0])
titles = {"pseudo-words": "pseudo-words", "ambiguous-tags": "ambiguous words"}
for task, title in titles.items():
    part = rows[rows.benchmark == task]
    scores = part[part.other.isna()].pivot(index="model", columns="method", values="score")
    scores = scores.loc[live.index[::-1], list(names)]
    for features in ("static", "contextual", "neighbours in order", "mean of neighbours"):
        for method in names:
            glue(f"{task}_{method}_{features.split()[0]}", scores[method][features], ".1f")
    caption = f"Recorded on {rows.corpus[0]}: accuracy on {part.total.iloc[0]:,} uses of {title}."
    table(scores.rename(columns=names).rename_axis(index=None, columns=None), caption, digits=1)

gaps = rows[(rows.model == "contextual") & rows.other.notna() & (rows.other != "static")]
figure, panels = plt.subplots(1, 2, figsize=(6.6, 2.8), sharey=True)
for axes, (task, part) in zip(panels, gaps.groupby("benchmark", sort=False), strict=True):
    for shift, (other, dots) in zip((-0.12, 0.12), part.groupby("other"), strict=True):
        dots = dots.set_index("method").loc[list(names)]
        errors = [dots.score - dots.low, dots.high - dots.score]
        axes.errorbar(dots.score, np.arange(3) + shift, xerr=errors, fmt="o", label=f"over {other}")
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set_title(titles[task])
    axes.set(xlabel="gain in accuracy", yticks=range(3), yticklabels=names.values())
panels[0].invert_yaxis()
figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
show(
    figure,
    "Recorded: what context-specific vectors gain over the neighbours' static vectors, "
    "with 95% intervals.",
)

# %% [markdown]
# On {glue:text}`study_corpus` the claim holds for these two tasks, which stand in for a
# dictionary's senses. The default model's token vectors tell merged words apart
# {glue:text}`pseudo-words_smoothed-cca_contextual`% of the time, against 50% for a static vector.
# On ambiguous tags, OSCCA's rise from {glue:text}`ambiguous-tags_oscca_static`% to
# {glue:text}`ambiguous-tags_oscca_contextual`%.
#
# But most of the credit goes to the context, and little to CCA's projection of it. The static
# vectors of the four nearest words, in order, do better on tags
# ({glue:text}`ambiguous-tags_oscca_neighbours`% for OSCCA). On pseudo-words only the default's wide
# context beats them ({glue:text}`pseudo-words_smoothed-cca_neighbours`%). They take $5k$ numbers to
# do so. Against the mean of the neighbours, which takes $2k$, the projection wins clearly on tags
# and is level or ahead on pseudo-words.
#
# ## Running it
#
# ```console
# $ cca-embed sample > sample.txt
# $ cca-embed train sample.txt -o tokens.npz --set contextual=true
# ```
#
# `Embeddings.load("tokens.npz").embed_tokens(text)` then gives the vectors. To group a word's uses
# in your own corpus and follow them over time, see [Senses](../book/manual/senses.md).
# [The manual](../book/manual/training.md) covers training. In a clone, `python -m study polysemy`
# repeats the recorded runs, on the text that the variable `CCA_EMBED_STUDY_TEXT` names.
#
# ## Summary
#
# - CCA's second projection gives each token a vector for its context, with no further training.
# - Pseudo-words supply senses whose answers are known, in any language.
# - In the recorded study, token vectors beat static ones by a wide margin on both tasks.
# - They are a compact summary of the context. A classifier with room for the neighbours' own
#   vectors does better on tags, and nearly as well on pseudo-words.
#
# ## Exercise
#
# The context half lives in the same $k$ dimensions as the words. Which words are nearest to the
# centre of each group of uses? How should they be read?

# %% tags=["solution", "near-ties"]
for number, group in enumerate(pd.Series(groups.labels_).drop_duplicates(), 1):
    nearest = embeddings.most_similar(groups.cluster_centers_[group], 4)
    print(number, *(neighbour for neighbour, _ in nearest))
# They are words that would suit the same surroundings, which makes them labels for the groups.
# They need not be synonyms of the word.
