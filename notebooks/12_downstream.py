# %% [markdown]
# # Downstream tasks
#
# Similarity and analogy judge vectors by their geometry. This chapter asks whether they help a
# learner to tag words, find names and parse sentences. The poster {cite:p}`poster` compares six
# methods in this way, and the thesis {cite:p}`ruan2022` leaves it as future work.
#
# These tasks need annotated text, and the embedded sample has none. So we work through the metrics
# and the parser's moves on one sentence, read the scores from the recorded study, and run the
# small-sample experiment live with labels that any English text supplies.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 50  # dimensions in the live small-sample experiment
n_splits = 5  # its random splits of the word types
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import OSCCA, PCA, TSCCA
from cca_embed.chapters import glue, load_corpus, show, table
from cca_embed.datasets import recorded
from cca_embed.evaluation.downstream import Configurations, Sentence, metrics, small_sample_curve

text = load_corpus(corpus)

# %% [markdown]
# ## What counts as right
#
# A part-of-speech tagger is scored by the share of words with the right tag. Try the same for named
# entities, where `B-` begins a name, `I-` continues it and `O` marks any other word. The guess
# below cuts one name short.

# %%
words = ("The", "World", "Bank", "opened", "an", "office", "in", "Lima")
true_tags = Sentence(words, ("O", "B-ORG", "I-ORG", "O", "O", "O", "O", "B-LOC"))
guess = Sentence(words, ("O", "B-ORG", "O", "O", "O", "O", "O", "B-LOC"))
silence = Sentence(words, ("O",) * len(words))

for name, answer in [("the guess", guess), ("no names at all", silence)]:
    accuracy = np.divide(*metrics.accuracy(true_tags, answer))
    f1 = np.divide(*metrics.entity_f1(true_tags, answer))
    print(f"{name:16} word accuracy {accuracy:.1%}, entity F1 {f1:.1%}")

# %% [markdown]
# Word accuracy rewards a system that finds nothing, because most words are not names. So entities
# are scored whole. If $A$ is the set of true entities and $B$ the set of predicted ones, each a
# span with a type, then
#
# $$
# F_1 = \frac{2\,|A \cap B|}{|A| + |B|}.
# $$ (eq-downstream-f1)
#
# The guess has one of its two entities right, and {eq}`eq-downstream-f1` gives $2/(2+2)$.
#
# A dependency parser gives each word a *head*, the word that it depends on, and names the relation.
# Heads are positions counted from 1, and 0 is the root.

# %%
heads = (3, 3, 4, 0, 6, 4, 8, 4)
relations = ("det", "compound", "nsubj", "root", "det", "obj", "case", "obl")
tree = Sentence(words, heads=heads, relations=relations)

# Two mistakes: "World" has the wrong relation, and "Lima" hangs from "office".
parsed = Sentence(words, heads=(*heads[:7], 6), relations=("det", "amod", *relations[2:]))
print("UAS: {} of {}".format(*metrics.unlabelled_attachment(tree, parsed)))
print("LAS: {} of {}".format(*metrics.labelled_attachment(tree, parsed)))

# %% tags=["hide-input"]
figure, axes = plt.subplots(figsize=(6.4, 2.4))
angles = np.linspace(0, np.pi, 60)
for child, (word, head, relation) in enumerate(zip(words, heads, relations, strict=True), 1):
    if head:
        start, height = head + 0.1 * np.sign(child - head), abs(child - head) ** 0.8
        x = (start + child) / 2 + (start - child) / 2 * np.cos(angles)
        axes.plot(x, height * np.sin(angles), color="C0", linewidth=1.2)
    else:
        start, height = child, 3.2
        axes.plot([child, child], [height, 0], color="C0", linewidth=1.2)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    place = (start + child) / 2, height
    axes.text(*place, relation, ha="center", va="center", size=8.5, bbox=backing)
    axes.plot(child, 0, "v", color="C0")
    axes.text(child, -0.25, word, ha="center", va="top")
axes.set(xlim=(0.6, 8.4), ylim=(-0.7, 3.5))
axes.axis("off")
show(figure, "The sentence's true tree. Each arrow runs from a head to a word that depends on it.")

# %% [markdown]
# The unlabelled attachment score (UAS) counts right heads. The labelled one (LAS) also wants the
# right relation, so it loses a word to each mistake.
#
# ## From a classifier to a tree
#
# If each word chose its head alone, the choices could form a cycle. The arc-standard system
# {cite:p}`nivre2004` rules that out. It keeps a stack of words and has three moves. *Shift* pushes
# the next word. *Left* hangs the second word of the stack from the top one, *right* does the
# reverse, and either removes the word that has found its head. These moves build the tree above.

# %%
state = Configurations(np.array([len(words)]), n_relations=len(relations))
spelled = ["", *words]  # number 0 is an empty slot
print(f"{'top of the stack':26}{'next':8}move")
for active, (move,), (label,) in state.oracle(np.array(heads), np.arange(len(words))):
    top, second, third, ahead = (spelled[i] for i in state.describe(active)[0][0, :4])
    action = ["shift", f"left {relations[label]}", f"right {relations[label]}"][move]
    print(f"{' '.join([third, second, top]).strip():26}{ahead:8}{action}")

# %% [markdown]
# Each word is pushed once and removed once, so any legal sequence ends in a tree after two moves a
# word. Parsing is now classification: given the vectors of the words near the top of the stack,
# choose the next move {cite:p}`chen2014`. Tagging is classification too, from the vectors of a word
# and its two neighbours on each side {cite:p}`collobert2011`.
#
# One small network does all three jobs. The vectors are frozen and standardised, and beside them it
# sees only capitals and whether a word has a vector. There are no suffix features or name lists,
# and the parser gets no tags. So the scores rank vectors, and are well below those of a full tagger
# or parser.
#
# The network projects each of a few words through a shared rectified layer, joins the results, and
# applies a rectified hidden layer and a softmax. Adam trains it for a fixed number of passes. Its
# sizes were chosen on the development sets with CBOW vectors, and are the same for every model. The
# parser reads three words of the stack, three ahead and four children. Its trees have no crossing
# arcs, so those are lifted for training {cite:p}`nivre2005` and left as they are for scoring.
#
# One command runs the three tasks on any vectors ([manual](../book/manual/evaluation.md)):
#
# ```console
# $ cca-embed evaluate ours.npz theirs.bin --downstream
# ```
#
# ## The poster's scores
#
# The poster trained 50-dimensional vectors on 11 billion words. It tagged and parsed the Wall
# Street Journal and found entities in CoNLL-2003. Its own method is
# [Principal Word Embeddings](07_principal_word_embeddings.ipynb) (PWE), and {doc}`08_competitors`
# describes the others, Hellinger PCA (HPCA) among them. In the tables, POS is the tagging of parts
# of speech, and NER the finding of named entities.

# %% tags=["hide-input"]
NAMES = {
    "random vectors": "Random vectors",
    "random-indexing": "Random Indexing",
    "hpca": "HPCA",
    "cbow": "CBOW",
    "skipgram": "Skip-gram",
    "glove": "GloVe",
    "pwe": "PWE",
    "pca": "PCA",
    "oscca": "OSCCA",
    "tscca": "TSCCA",
    "ppmi-svd": "PPMI-SVD",
    "fasttext": "fastText",
    "smoothed-cca": "SmoothedCCA",
}
TASKS = ["POS", "NER", "UAS", "LAS"]
poster = pd.DataFrame(
    {
        "Similarity": [0.2, 0.2, 0.5, 0.6, 0.5, 0.5],
        "POS": [95.4, 96.3, 96.3, 96.4, 95.2, 96.0],
        "NER": [93.6, 96.2, 96.2, 97.2, 97.4, 96.4],
        "UAS": [90.5, 90.7, 92.1, 92.1, 91.9, 91.9],
        "LAS": [88.2, 88.6, 90.1, 90.0, 89.9, 89.9],
    },
    index=["Random Indexing", "HPCA", "CBOW", "Skip-gram", "GloVe", "PWE"],
)
table(poster, "Six methods' scores, quoted from the poster.", digits=1)

# %% [markdown]
# The table has no intervals and no floor, so it cannot tell us how much of a score is due to the
# vectors. It does not say which entity metric it uses.
#
# ## The recorded scores
#
# The poster's test sets are licensed, so the study uses UD English EWT {cite:p}`silveira2014` and
# WikiGold {cite:p}`balasuriya2009`. Each method was trained at its defaults, with 200 dimensions,
# on the study corpus, which is over two thousand times smaller than the poster's. Compare the order
# of the methods in the two tables, and not their numbers. We add
# [OSCCA and TSCCA](05_lexical_framework.ipynb), and the [default model](13_default_model.ipynb),
# `SmoothedCCA`. TSCCA is the [repaired form](06_sparse_covariances.ipynb), and PWE the stronger
# form of {doc}`07_principal_word_embeddings`, not the poster's exact one.
#
# Punctuation is scored, which published parsing scores often leave out, and relations are compared
# without their subtypes. WikiGold has no official split, so its articles are dealt in turn into
# five groups. One is for development, and each of the others is scored by a learner trained on the
# rest.
#
# The floor gives each word that the training set repeats a random vector. The network can then
# memorise words, but cannot see that two of them are alike.

# %% tags=["hide-input"]
results = recorded("downstream").replace({"model": NAMES})
results["benchmark"] = results["benchmark"].str.upper()
results["coverage"] = 100 * results["covered"] / results["total"]
wide = results.pivot(index="model", columns="benchmark").reindex(NAMES.values()).dropna()
wide = wide.rename_axis(index=None, columns=[None, None])
score, low, high = (wide[part][TASKS] for part in ("score", "low", "high"))

comparison = recorded("comparison").replace({"model": NAMES})
similarities = comparison.query("benchmark in ['men', 'simlex999', 'wordsim353', 'rare-words']")
similarity = similarities.groupby("model")["score"].mean().reindex(score.index)
table(
    pd.concat(
        [similarity.rename("Similarity"), score, wide["coverage"]["POS"].rename("Covered")], axis=1
    ),
    "Recorded: each method on tagging, entities and parsing. "
    "Similarity is the mean Spearman correlation, times 100, on four benchmarks. "
    "Covered is the percentage of EWT's test words that had a vector.",
    digits=1,
)

# %% tags=["hide-input"]
figure, panels = plt.subplots(2, 2, figsize=(6.4, 6.6), sharey=True)
trained = score.index.drop("Random vectors")
for axes, task in zip(panels.flat, TASKS, strict=True):
    axes.axvspan(low[task]["Random vectors"], high[task]["Random vectors"], color="C7", alpha=0.3)
    axes.hlines(trained, low[task][trained], high[task][trained])
    axes.plot(score[task][trained], trained, "o")
    axes.set_xlabel(f"{task} (%)")
    axes.grid(axis="y", alpha=0.3)
panels[0, 0].invert_yaxis()
show(
    figure,
    "Recorded: each method's four scores, with 95% bootstrap intervals over the test sentences. "
    "The grey band is the interval of random vectors.",
)

# %% tags=["hide-input"]
gains = score.loc[trained] - score.loc["Random vectors"]
glue("floor_pos", score["POS"]["Random vectors"], ".1f")
glue("above_floor", int((low.loc[trained] > high.loc["Random vectors"]).all(axis=1).sum()))
glue("n_methods", len(trained))
for task in ("POS", "NER", "LAS"):
    glue(f"gain_{task}", f"{gains[task].min():.1f} to {gains[task].max():.1f}")
for name in ("OSCCA", "SmoothedCCA", "PCA", "PPMI-SVD", "PWE", "CBOW", "Skip-gram", "GloVe"):
    glue(f"las_{name}", score["LAS"][name], ".1f")
for name in ("OSCCA", "SmoothedCCA", "PCA", "PPMI-SVD"):
    glue(f"sim_{name}", similarity[name], ".1f")

# %% [markdown]
# Start with the floor. Random vectors tag {glue:text}`floor_pos`% of words correctly, so most of a
# tagging score comes from the annotated text. Training the vectors adds {glue:text}`gain_POS`
# points to tagging, {glue:text}`gain_LAS` to LAS, and {glue:text}`gain_NER` to entities, where many
# test words are new. {glue:text}`above_floor` of the {glue:text}`n_methods` methods have intervals
# wholly above the floor's on all four scores.
#
# The poster's main point carries over: PWE is about as useful as CBOW, with a LAS of
# {glue:text}`las_PWE` against {glue:text}`las_CBOW`. CBOW is a little ahead on tags and entities.
# The intervals overlap there, but they are not paired, so the gap may still be real. Skip-gram
# parses better than both, at {glue:text}`las_Skip-gram`. The poster's good result for GloVe does
# not carry over: on this small corpus it parses worst, at {glue:text}`las_GloVe`.
#
# Similarity can mislead about syntax. PPMI-SVD beats PCA on similarity, by
# {glue:text}`sim_PPMI-SVD` to {glue:text}`sim_PCA`, and loses on LAS, by {glue:text}`las_PPMI-SVD`
# to {glue:text}`las_PCA`. A likely reason is that PCA, like OSCCA and TSCCA, counts each position
# of the window apart, and word order is what a parser needs. `SmoothedCCA` is far ahead of OSCCA on
# similarity, {glue:text}`sim_SmoothedCCA` to {glue:text}`sim_OSCCA`, yet level with it here:
# {glue:text}`las_SmoothedCCA` against {glue:text}`las_OSCCA`.
#
# Two cautions. Only `SmoothedCCA` gives unseen words a vector in this table. fastText can too, but
# the study keeps only the vectors of its vocabulary, which probably understates it. And each
# learner was trained once, so the intervals leave out the effect of its seed.
#
# ## The poster's times
#
# The poster's second table splits the cost of each method into *scanning* the corpus and
# *reducing* the counts to vectors. word2vec does both at once.

# %% tags=["hide-input"]
times = pd.DataFrame(
    {"Scanning": [7200, 7200, 7200, 7200, np.nan], "Reduction": [180, 480, 8040, 900, 36000]},
    index=["Random Indexing", "HPCA", "GloVe", "PWE", "word2vec"],
    dtype=float,
)
caption = "Training times in seconds, quoted from the poster."
table(times.assign(Sum=times.sum(axis=1)), caption, digits=0)

# %% tags=["hide-input"]
seconds = comparison.groupby("model")[["scanning_seconds", "reduction_seconds"]].first()
seconds = seconds.set_axis(["Scanning", "Reduction"], axis=1).reindex(trained).dropna()
seconds["Sum"] = seconds.sum(axis=1)
table(
    seconds,
    "Recorded processor seconds on the study corpus, summed over threads and starting from tokens.",
    digits=1,
)

# %% tags=["hide-input"]
glue("cbow_over_pwe", seconds["Sum"]["CBOW"] / seconds["Sum"]["PWE"], ".0f")
glue("glove_over_pwe", seconds["Reduction"]["GloVe"] / seconds["Reduction"]["PWE"], ".0f")

# %% [markdown]
# The poster's order of reduction times holds for its four counting methods: Random Indexing, then
# HPCA and PWE, then GloVe, which takes {glue:text}`glove_over_pwe` times as long as PWE. In total
# CBOW takes {glue:text}`cbow_over_pwe` times as long as PWE. Scanning is a large part of the
# poster's sums and a small part of most of ours, which leave out tokenising. That is to be expected
# on a small corpus: scanning grows with the number of tokens, and reduction with the number of
# distinct pairs, which grows more slowly. These times were taken on a busy machine, and the
# default's on a faster one, so read them as
# rough ratios.
#
# ## How little text is enough?
#
# {cite:t}`dhillon2015` expected TSCCA to need less text than OSCCA, and tested that with an
# experiment that the thesis retells in its section 4.4. Fix the vocabulary, so that only the amount
# of evidence changes. Fit each model to more and more unlabelled text. Then train a logistic
# regression from a word type's vector to its tag on 80% of the types, and score it on the rest. No
# test word was seen in training, so memorising is useless.
#
# We have no tags for the live text, but an English word's ending is a rough stand-in for one. These
# three models never look at spelling, so they can learn an ending only from the word's company.

# %%
ENDINGS = ("ing", "ed", "ly", "al", "tion", "s")
endings = [(w, e) for w in text.frequencies for e in ENDINGS if w.endswith(e) and len(w) > 4]
models = {kind.__name__: kind(n_components=n_components) for kind in (PCA, OSCCA, TSCCA)}
sizes = [size for size in (5_000, 10_000, 20_000, 50_000, 100_000) if size <= text.n_tokens]

live = None
if text.benchmarks_apply():
    lines = list(text.tokens.lines())
    live = small_sample_curve(models, lines, endings, sizes, n_splits=n_splits, random_state=seed)

# %% [markdown]
# The recorded run uses real tags: the 17 parts of speech of EWT, whose training set also supplies
# the text. It has 50 dimensions, a window of 2, ten splits and five shuffles of the text.

# %% tags=["hide-input"]
VARIANTS = {"tscca-published": "TSCCA, published", "tscca-small-sample": "TSCCA, small-sample"}
full = recorded("small_sample")
curves = {"Recorded: parts of speech": full} | ({} if live is None else {"Live: endings": live})
labels = NAMES | VARIANTS | {"commonest tag": "Commonest tag"}
curves = {title: curve.replace({"model": labels}) for title, curve in curves.items()}
figure, panels = plt.subplots(1, len(curves), figsize=(6.8, 3.9), squeeze=False)
styles = dict.fromkeys(models, "o-") | {"Random vectors": "C7:", "Commonest tag": "C7--"}
for axes, (title, curve) in zip(panels.flat, curves.items(), strict=True):
    runs = curve.assign(run=curve.get("seed", curve["split"]))
    for name, style in styles.items():
        by_run = runs[runs["model"] == name].pivot_table("accuracy", "tokens", "run")
        thousands = by_run.index / 1000
        axes.plot(thousands, by_run.mean(axis=1), style, label=name)
        if name in models:
            axes.fill_between(thousands, by_run.min(axis=1), by_run.max(axis=1), alpha=0.15)
    axes.set(title=title, xscale="log", xlabel="Thousands of tokens")
    axes.set_xticks(thousands, [f"{size:.0f}" for size in thousands])
    axes.minorticks_off()
panels[0, 0].set_ylabel("Accuracy on unseen types (%)")
figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
show(
    figure,
    "Mean accuracy against the size of the unlabelled text. Bands span the shuffles in the "
    f"recorded run, and the splits in the live run on {text.name}.",
)

# %% tags=["hide-input", "tolerance-1.5"]
for title, curve in curves.items():
    means = curve.pivot_table("accuracy", "model", "tokens", sort=False)
    table(
        means.rename_axis(index=None, columns=None).rename(columns="{:,}".format),
        f"{title}. Mean accuracy (%), by the number of tokens.",
        digits=1,
    )

# %% tags=["hide-input"]
by_shuffle = full.pivot_table("accuracy", ["tokens", "seed"], "model")
lead = (by_shuffle["oscca"] - by_shuffle["tscca"]).groupby("tokens").mean()
glue("lead_small", lead.iloc[0], ".1f")
glue("lead_large", lead.iloc[-1], ".1f")
glue("oscca_wins", int((by_shuffle["oscca"] > by_shuffle["tscca"]).sum()))
glue("n_samples", len(by_shuffle))

# %% [markdown]
# In the recorded run every model beats both floors from the smallest sample on, and PCA has the
# lowest mean at every size, as Dhillon and his co-authors found.
#
# Their other finding does not appear. OSCCA leads TSCCA by {glue:text}`lead_small` points on the
# smallest sample and {glue:text}`lead_large` on the largest, and wins on {glue:text}`oscca_wins` of
# the {glue:text}`n_samples` samples. The table's two other variants of TSCCA, the thesis's form
# and the one that this package offers for small texts, do not overtake it on average either. The
# text and tags differ from theirs, and the dimension and classifier settings are our choice. So
# this shows that TSCCA's advantage is not general, not that their curve is wrong.
#
# ## Whole documents
#
# A classifier of documents needs one vector for each. The plain mean of a document's word vectors
# is ruled by the commonest words. `DocumentVectors` gives those words less weight, subtracts the
# mean document, and partly whitens the result, so that no few directions rule every cosine.
# [The manual](../book/manual/vectors.md) has one recipe for classifying and one for comparing.
#
# The study tries both. R8 is eight topics of Reuters news, with word vectors trained on its
# training stories alone. STS-B is pairs of sentences rated by people, with vectors from four
# million words of Wikipedia. The rival is scikit-learn's TF-IDF with sublinear counts, which knows
# nothing of meaning. `python -m study documents` records the scores, all on the test parts.

# %% tags=["hide-input"]
documents = recorded("documents").query("vectors != 'tuned and tf-idf'")
tests = {
    ("LogisticRegression", "train"): "R8, logistic",
    ("LinearSVC", "train"): "R8, SVM",
    ("cosine", "train"): "STS-B",
    ("cosine", "test"): "STS-B, fitted on test",
}
documents["test"] = [tests[key] for key in zip(documents.scorer, documents.fitted_on, strict=True)]
pooled = documents.pivot_table("score", "test", "vectors", sort=False)
pooled = pooled.rename(columns={"pooled": "default", "tuned": "recipe", "tf-idf": "TF-IDF"})
table(
    pooled.rename_axis(index=None, columns=None),
    "Recorded: accuracy on R8 and Spearman's correlation on STS-B, for the plain mean, "
    "DocumentVectors and TF-IDF. The last row fits on the test sentences, without their ratings.",
    digits=1,
)
margins = ((documents.high - documents.low) / 2).groupby(documents.job).mean()
glue("documents_margin_r8", margins["r8"], ".1f")
glue("documents_margin_stsb", margins["stsb"], ".0f")

# %% [markdown]
# The 95% intervals reach about {glue:text}`documents_margin_r8` points either way on R8, and
# {glue:text}`documents_margin_stsb` on STS-B. So pooling brings word vectors about level with
# TF-IDF, in 200 dense columns, but does not beat it. The default and the recipes were chosen from
# nine settings, by cross-validation on R8's training part and on STS-B's development part. The
# default's weights joined those settings after STS-B's test part had been scored once without them.
#
# ## Summary
#
# - Entities are scored whole, and a parser by its heads (UAS) and labelled heads (LAS). A
#   transition system turns a classifier's choices into a tree.
# - A downstream score means little without the random floor and an interval.
# - In the recorded study a method's similarity score is only a rough guide to its tagging and
#   parsing.
# - On small samples CCA beats PCA, and TSCCA trails OSCCA here.
# - For whole documents, weighted and whitened word vectors are about level with TF-IDF.
#
# ## Exercise
#
# A word's part of speech shows mostly in its nearest neighbours. Does a wider window help OSCCA to
# predict endings, or hurt it? Compare windows of 1, 2 and 5 on the largest live sample.

# %% tags=["solution", "tolerance-1.5"]
# A further position adds evidence, but says less about syntax, and OSCCA weights all positions
# alike. So widening soon hurts. The smallest size is kept because it fixes the vocabulary.
if live is not None:
    windows = {f"window {h}": OSCCA(n_components=n_components, window=h) for h in (1, 2, 5)}
    ends = sorted({sizes[0], sizes[-1]})
    curve = small_sample_curve(windows, lines, endings, ends, n_splits=n_splits, random_state=seed)
    for name, runs in curve[curve["tokens"] == sizes[-1]].groupby("model", sort=False):
        print(f"{name:15}{runs['accuracy'].mean():.1f}")
