# %% [markdown]
# # Quick start
#
# A word embedding gives each word a list of numbers, such that words used alike get similar lists.
# In this chapter you train one, ask it some questions, draw it, explore it and save it. The rest of
# the book explains why it works.
#
# Download {download}`the project's source <../book/cca-embed.tar.gz>` and install it:
#
# ```console
# $ pip install cca-embed.tar.gz
# ```

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 100  # the length of each vector
queries = ["war", "music", "river", "three"]

# %% [markdown]
# ## Some text
#
# Unless you name a text of your own, the book uses its embedded sample: an excerpt of English
# Wikipedia and a few hundred Australian news stories. Both come with gensim, so nothing is
# downloaded.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed.chapters import glue, load_corpus, show, table

text = load_corpus(corpus, min_words=2 * n_components)
print(f"{len(text.lines):,} lines, with {text.n_tokens:,} tokens")

# %% [markdown]
# ## Train
#
# `fit` takes a list of strings, as here, or the path of a file or folder. There are no epochs and
# no learning rate. The model counts which words stand near which, and factorises the table of
# counts.

# %%
from cca_embed import SmoothedCCA

embeddings = SmoothedCCA(n_components).fit(text.lines).embeddings_
embeddings

# %% tags=["remove-cell"]
glue("name", text.name)
glue("n_tokens", embeddings.metadata["n_tokens"])
glue("v", len(embeddings))
glue("k", embeddings.dim)

# %% [markdown]
# From the {glue:text}`n_tokens` tokens of {glue:text}`name`, it kept the {glue:text}`v` words that
# occur at least five times. Each now has {glue:text}`k` numbers. Here are the first few of one.

# %% tags=["tolerance-0.05"]
words = text.pick(*queries)  # with stand-ins for any that your text lacks
print(words[0], " ".join(f"{x:.2f}" for x in embeddings[words[0]][:8]), "...")

# %% [markdown]
# ## Neighbours
#
# No single number means anything. The meaning is in the angles between vectors, which we measure by
# their cosine:
#
# $$
# \cos(x, y) = \frac{x\T y}{\norm{x} \, \norm{y}} .
# $$ (eq-start-cosine)
#
# `most_similar` ranks the whole vocabulary by that cosine.

# %% tags=["near-ties"]
nearest = {word: embeddings.most_similar(word, 6) for word in words}
cells = {word: [f"{w} {c:.2f}" for w, c in found] for word, found in nearest.items()}
table(pd.DataFrame(cells), "The six nearest words, with their cosines.", index=False)

# %% [markdown]
# Nobody told the model what these words mean. It saw only the company that they keep, and how they
# are spelt. A line of NumPy confirms that the scores are {eq}`eq-start-cosine`.

# %%
neighbour, cosine = nearest[words[0]][0]
x, y = embeddings[words[0]], embeddings[neighbour]
print(np.isclose(x @ y / (np.linalg.norm(x) * np.linalg.norm(y)), cosine))

# %% [markdown]
# ## A word that it never saw
#
# The [default model](13_default_model.ipynb) also learns what the beginnings and endings of words
# tend to mean. So it can place a typing mistake, or a word too rare to have been kept. Such a
# vector is only a guess from spelling, so a query refuses the word, unless you ask through
# `lenient()`.

# %% tags=["near-ties"]
(word,) = text.pick("government")
typo = word[:-2] + word[-2:][::-1]  # the last two letters, swapped
print(f"{typo} is in the vocabulary: {typo in embeddings}")
guessing = embeddings.lenient()
if guessing.get(typo) is not None:  # it needs at least one familiar fragment
    print("its neighbours:", *(w for w, _ in guessing.most_similar(typo, 4)))

# %% [markdown]
# ## A map
#
# We cannot look at {glue:text}`k` dimensions, but we can lay a few words out on a plane so that
# similar ones stay close.

# %%
from cca_embed.plotting import word_map

figure, axes = plt.subplots(figsize=(6.4, 5))
word_map(embeddings, words, neighbors=6, ax=axes)
show(figure, "Each query, in bold, among its neighbours. The axes have no meaning.")

# %% [markdown]
# A map like this flatters any model, because it shows only words that were chosen for being close.
# {doc}`11_evaluation` measures quality properly, against human judgements.
#
# ## Look around
#
# `explore` puts the whole model into one web page. The one below is live: search for a word, pick
# a neighbour to move on, or zoom into the map. On so little text, common words fare much better
# than rare ones, and most analogies fail.

# %% tags=["live", "nbval-ignore-output"]
from cca_embed.analysis import explore

page = explore(embeddings, title=f"Words of {text.name}", max_words=10_000)
page

# %% [markdown]
# `page.save("words.html")` writes it as a file that works offline, and that you can send to someone
# who does not program. Given the text too, it quotes passages and compares groups: see
# {doc}`../book/manual/explorer`.
#
# ## Save and reuse
#
# The suffix picks the format. `.npz` keeps the whole model. `.bin` and `.vec` are word2vec's
# formats, which most other tools read. Here gensim reads one back.

# %%
import tempfile
from pathlib import Path

from gensim.models import KeyedVectors

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "vectors.bin")
    embeddings.save(path)
    theirs = KeyedVectors.load_word2vec_format(path, binary=True)

print(theirs.most_similar(words[0])[0][0] == neighbour)

# %% [markdown]
# You can do all of this without Python:
#
# ```console
# $ cca-embed train articles/ -o news.npz
# $ cca-embed neighbors news.npz river
# $ cca-embed plot news.npz war music river -o map.png
# $ cca-embed explore news.npz --corpus articles/ -o news.html
# $ cca-embed export news.npz -o news.bin
# ```
#
# ## The same result every time
#
# The factorisation uses random numbers, but from a fixed seed, and the work is divided in a way
# that ignores the number of threads. Train again on three threads, and every bit is the same.

# %%
again = SmoothedCCA(n_components, n_jobs=3).fit(text.lines).embeddings_
print(again.vectors.tobytes() == embeddings.vectors.tobytes())

# %% [markdown]
# ## Summary
#
# - `SmoothedCCA().fit(text).embeddings_` turns text into word vectors.
# - Words are compared by the cosine of their vectors.
# - Fragments of words give vectors to words outside the vocabulary.
# - The result is repeatable. Other tools can read it, and other people can explore it.
#
# To use the package, go on to {doc}`../book/manual/training`. To understand it, turn the page.
#
# ## Exercise
#
# How much of the table of neighbours is owed to spelling? Train with `subwords=False`, and see
# which neighbours remain.

# %% tags=["solution", "near-ties", "tolerance-2"]
plain = SmoothedCCA(n_components, subwords=False).fit(text.tokens).embeddings_
cells = {word: [w for w, _ in plain.most_similar(word, 6)] for word in words}
table(pd.DataFrame(cells), "The nearest words by context alone.", index=False)

kept = sum(w in cells[word] for word in words for w, _ in nearest[word])
print(f"{kept} of the {6 * len(words)} neighbours are the same.")
# Spelling counts for most where a word is rare, so try rarer queries too.
