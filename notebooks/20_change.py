# %% [markdown]
# # Change and difference
#
# Did "climate" move between 1950 and 2020? Do two parties mean the same by "freedom"? Any two sets
# of texts give a word two different vectors, so the question is always whether they differ by more
# than chance. This chapter builds the answer that `compare` gives, one failure at a time. Then it
# checks that answer where the truth is known, and puts it to two collections of speeches.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 100
n_documents = 300  # the text is cut into this many equal pieces
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import SmoothedCCA
from cca_embed.analysis import compare
from cca_embed.chapters import glue, load_corpus, show, table
from cca_embed.datasets import recorded
from cca_embed.text import tokenize

text, rng = load_corpus(corpus), np.random.default_rng(seed)
stream = np.array([word for line in text.tokens.lines() for word in (*line, "\n")], object)
documents = np.array_split(stream, n_documents)
sides = rng.permutation(len(documents)) % 2
tokens = tokenize(
    pd.DataFrame({"text": map(" ".join, documents), "side": sides}), preprocess="none"
)
model = SmoothedCCA(n_components).fit(tokens)

glue("name", text.name)
glue("n_documents", len(documents))

# %% [markdown]
# ## One space for all groups
#
# We cut {glue:text}`name` into {glue:text}`n_documents` documents and dealt them to two sides at
# random. So no word differs between the sides, and any difference that we find is a fault.
#
# A model for each side would need aligning ({doc}`21_alignment`), and thousands of uses of each
# word. Instead we train one model on everything, and describe each *occurrence* of a word by the
# words around it {cite:p}`rodriguez2023`. With $v_c \in \R^k$ the centred unit vector of a context
# word $c$, which has the count $f_c$ and the probability $p_c$, an occurrence is
#
# $$
# x \propto \sum_{c} \frac{1}{j_c} \cdot \frac{0.01}{0.01 + p_c} \cdot \frac{f_c}{f_c + 10} \, v_c ,
# \qquad \norm{x} = 1 .
# $$ (eq-change-occurrence)
#
# The sum is over ten words on each side, without the word itself, and $c$ stands $j_c$ places away.
# So the nearest words count most: they show how the word is used, and far ones only the subject.
# The other two weights turn down the commonest words, which say little, and the rarest, whose
# vectors are unsure.
#
# For each document $d$ we keep only the sum $S_d \in \R^k$ of a word's occurrences and their number
# $n_d$. The word's *usage* in a group is their mean, $\bar x = \sum_d S_d / \sum_d n_d$.

# %%
ids, size = np.concatenate(list(tokens.blocks())), len(model.embeddings_)
f = tokens.frequencies[:size]
weights = 0.01 / (0.01 + f / tokens.n_tokens) * f / (f + 10)
V = model.embeddings_.vectors / np.linalg.norm(model.embeddings_.vectors, axis=1)[:, None]
V = np.vstack([weights[:, None] * (V - np.average(V, 0, weights * f)), np.zeros(V.shape[1])])
line, reach = np.cumsum(ids < 0), np.r_[-10:0, 1:11]


def sums(word):
    """S and n, a row for each document."""
    at = np.flatnonzero(ids == word)
    near = np.clip(at[:, None] + reach, 0, len(ids) - 1)
    used = (line[near] == line[at, None]) & (ids[near] != word) & (ids[near] < size)
    x = (1 / abs(reach)) @ V[np.where(used, ids[near], -1)]
    length = np.linalg.norm(x, axis=1)
    owner = np.searchsorted(tokens.document_starts, at, "right") - 1
    owns = (owner == np.arange(len(documents))[:, None])[:, length > 0]
    return owns @ (x[length > 0] / length[length > 0, None]), owns.sum(axis=1)


# %% [markdown]
# ## Noise looks like change
#
# The obvious distance is one minus the cosine of the two sides' usages. It fails. If the true usage
# is $\mu$ and the mean's error has the covariance $\Sigma$, then
#
# $$
# \E \norm{\bar x}^2 = \norm{\mu}^2 + \tr \Sigma .
# $$ (eq-change-inflated)
#
# The two sides' errors are independent, so the product $\bar x_A\T \bar x_B$ gains nothing. The
# cosine is therefore too small, and the more so the rarer the word.
#
# The excess comes from each document's product with itself. Leave those out:
#
# $$
# \ell = \frac{\sum_{d \ne e} S_d\T S_e}{\sum_{d \ne e} n_d n_e}
#      = \frac{\norm{\sum_d S_d}^2 - \sum_d \norm{S_d}^2}{(\sum_d n_d)^2 - \sum_d n_d^2} .
# $$ (eq-change-length)
#
# Different documents are independent, so $\E S_d\T S_e = n_d n_e \norm{\mu}^2$, and $\ell$ has no
# bias, however much a document repeats itself. The corrected distance is
#
# $$
# \delta = 1 - \frac{\bar x_A\T \bar x_B + r}{\sqrt{(\ell_A + r)(\ell_B + r)}} , \qquad r = 0.003 .
# $$ (eq-change-distance)
#
# The ridge $r$ is for words such as "and". They go with anything, so their usage is near zero, and
# without it the least drift would turn them round.

# %%
rows, r = {}, 0.003
for word in np.unique(np.geomspace(20, max(21, np.sum(f >= 25)), 170).astype(int)):
    S, n = sums(word)
    halves = [(S[sides == side], n[sides == side]) for side in (0, 1)]
    if min(np.count_nonzero(n) for _, n in halves) >= 3:
        a, b = (S.sum(axis=0) / n.sum() for S, n in halves)
        la, lb = (
            ((S.sum(0) ** 2).sum() - (S**2).sum()) / (n.sum() ** 2 - n @ n) for S, n in halves
        )
        rows[tokens.words[word]] = {
            "count": f[word],
            "plain": 1 - a @ b / np.sqrt((a @ a) * (b @ b)),
            "corrected": 1 - (a @ b + r) / np.sqrt((max(la, 0) + r) * (max(lb, 0) + r)),
        }
words = pd.DataFrame(rows).T
shared = {"words": list(words.index), "embeddings": model.embeddings_, "explain": 0}
by_document = compare(tokens, "side", **shared).frame.set_index("word")
words["reported"] = by_document.distance

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 3, figsize=(7.2, 2.9), sharey=True)
for panel, name in zip(axes, ("plain", "corrected", "reported"), strict=True):
    panel.axhline(0, color="0.6", linewidth=0.8)
    panel.scatter(words["count"], words[name], s=9, alpha=0.6, linewidths=0)
    panel.set(xscale="log", xlabel="count of the word", title=name)
axes[0].set(ylabel="distance", ylim=(-0.6, 1.1))
show(figure, f"Distances between two random halves of {text.name}, live. The truth is 0.")
rare = words[words["count"] <= words["count"].quantile(0.25)]
for name in ("plain", "reported"):
    glue(f"rare_{name}", rare[name].mean())

# %% [markdown]
# For the rarest quarter of these words the plain distance averages {glue:text}`rare_plain`. A
# ranking by it would be a list of rare words.
#
# The correction removes the bias and leaves the variance, so a rare word can still lead by luck.
# `compare` therefore borrows from the hundred words nearest in frequency, in two ways, and reports
# the mean of the two. The first moves $\delta$ towards their median $m$ by the share
# $s^2 / (s^2 + 0.1^2)$, where $s^2$ is the variance that noise alone gives it. That is the
# posterior mean if true distances lie about 0.1 from $m$. The second corrects the plain cosine by
# the factor that is usual among them, since a word's own $\ell$ is the noisiest part of $\delta$.
# The result is kept inside the word's interval, which is never shrunk. The same rare words then
# average {glue:text}`rare_reported`.
#
# ## The document is the unit
#
# To test a difference, shuffle the labels and see how often chance does as well. But shuffle what?
# A document about one subject uses a word in one way, again and again. We run the test twice on the
# same sides: once with documents as the units, and once with snippets of about twenty words.

# %% tags=["tolerance-3"]
by_snippet = compare(tokens.split_documents(20), "side", permutations=99, **shared).frame
glue("false_snippets", np.mean(by_snippet.p.dropna() <= 0.05), ".0%")
glue("false_documents", np.mean(by_document.p.dropna() <= 0.05), ".0%")

# %% [markdown]
# With snippets, {glue:text}`false_snippets` of the words have $p \le 0.05$, though none differs.
# With documents it is {glue:text}`false_documents`.
#
# The same holds one level up. If an author's documents resemble each other, name the author as
# `together`, and they count as one. An author who writes on both sides only swaps with themself.
#
# ## Groups of unequal size and spread
#
# Shuffling tests whether the groups are alike in every way. If a small group has the same usage but
# varies more, shuffled samples are too tame, and the test rejects. The cure is to divide by a
# standard error that is estimated afresh for every shuffle {cite:p}`chung2013`.
#
# Let $G_{de}$ be the product of two documents' sums, with the common usage taken out. Write
# $W_{AB} = \sum n_d n_e$ over the pairs of different documents from $A$ and $B$, and likewise sum
# $G_{de}$ into $Q_{AB}$ and $G_{de}^2$ into $H_{AB}$. Following {cite:t}`chen2010`, we use
#
# $$
# T = \left( \frac{Q_{AA}}{W_{AA}} + \frac{Q_{BB}}{W_{BB}} - \frac{2 Q_{AB}}{W_{AB}} \right)
#     \bigg/ \sqrt{\frac{2 H_{AA}}{W_{AA}^2} + \frac{2 H_{BB}}{W_{BB}^2}
#     + \frac{4 H_{AB}}{W_{AB}^2}} .
# $$ (eq-change-statistic)
#
# The numerator estimates $\norm{\mu_A - \mu_B}^2$ without bias, by the argument for
# {eq}`eq-change-length`. If the usages are equal its terms are uncorrelated, so their squares add
# up to its variance. $G$ is computed once. A shuffle then costs one pass over the pairs of the
# smaller side, since the other sums follow from the totals of $G$'s rows.

# %% tags=["hide-input"]
simulated = recorded("change_simulation")
null = simulated[simulated.angle == 0]
spread = {(1, "all"): "equal", (3, "all"): "3 times", (3, "two"): "3 times in two directions"}
levels = pd.DataFrame(
    {
        "documents": null.small.astype(str) + " and " + null.large.astype(str),
        "smaller group's spread": [
            spread[key] for key in zip(null.spread, null.directions, strict=True)
        ],
        "plain": 100 * null.plain,
        "studentised": 100 * null.rejected,
    }
)
table(
    levels,
    "Recorded: per cent of 2,000 simulated words with p ≤ 0.05, when the usages are equal.",
    digits=1,
    index=False,
)
eras = recorded("change_coverage")
for name, shares in {"simulated": simulated.covered, "eras": eras.covered}.items():
    glue(f"covered_{name}", f"{shares.min():.0%} to {shares.max():.0%}")
glue("scenarios", len(simulated))

# %% [markdown]
# Studentising is exact only in large samples. With ten documents or fewer, whose extra spread lies
# in very few directions, the test still rejects too often, and the interval is too short.
#
# Most words are clearly unchanged, and their test stops once 51 shuffles have matched $T$
# {cite:p}`besag1991`. The opposite case needs more: 999 shuffles cannot give a $p$ below 0.001, and
# among 10,000 words ten reach that by chance. So while that floor holds a false-discovery rate $q$
# above 0.01, the unfinished tests get ten times as many.
#
# ## The interval
#
# The estimate of the cosine $c = 1 - \delta$ has two kinds of error. One is linear in the noise,
# and vanishes as the usages meet. The other is noise times noise, and does not:
#
# $$
# \operatorname{var} \hat c \approx b \, (1 - c^2)
#   + \frac{\tr \Sigma_A \Sigma_B}{\ell_A \ell_B}
#   + \frac{c^2}{2} \left( \frac{\tr \Sigma_A^2}{\ell_A^2}
#   + \frac{\tr \Sigma_B^2}{\ell_B^2} \right) .
# $$ (eq-change-variance)
#
# A jackknife over the documents gives $b$, and pairs of documents give the traces. The interval
# holds every $c$ from which $\hat c$ lies within $t$ standard errors, which is a quadratic
# inequality in $c$. In {glue:text}`scenarios` simulated settings, the 95% intervals cover the truth
# {glue:text}`covered_simulated` of the time. For speeches resampled from two eras, whose distance
# is then known, they cover {glue:text}`covered_eras`.
#
# ## A planted change
#
# Now a change that is real. We deal the documents into four periods, and swap two words in none of
# their uses in the first two, in 40% in the third and in 80% in the fourth. A third word is left
# alone.

# %%
word, other, control = text.pick("water", "war", "city")
periods = rng.permutation(len(documents)) % 4
planted = []
for document, period in zip(documents, periods, strict=True):
    swap = rng.random(len(document)) < (0, 0, 0.4, 0.8)[period]
    swapped = np.where(document == word, other, np.where(document == other, word, document))
    planted.append({"text": " ".join(np.where(swap, swapped, document)), "period": period + 1})
result = compare(
    planted, "period", words=[word, control], model=SmoothedCCA(n_components, preprocess="none")
)

# %% tags=["hide-input", "near-ties"]
show(
    result.plot(plt.subplots(figsize=(6.4, 3.4))[1]).figure,
    f"Live on {text.name}: “{word}” takes over the uses of “{other}” in periods 3 and 4.",
)
for row in result.frame.dropna(subset="p").head(1).itertuples():
    marks = {
        f"period {row.baseline}": row.contexts_baseline,
        f"period {row.group}": row.contexts_group,
    }
    table(
        pd.DataFrame({"context words": {key: ", ".join(found) for key, found in marks.items()}}),
        f"What sets the two ends of the largest difference apart, for “{row.word}”.",
    )

# %% [markdown]
# The dashed line is the *drift*: the median distance of words about as frequent. Here it is near
# zero. Real periods differ as a whole, in style and in subject, and then nearly every frequent word
# differs a little. A word is worth a look when it stands above the drift, not merely above zero.
#
# A large drift would fill every distance. So if $d$ is the difference between the two groups' mean
# occurrences, over all words, the products in {eq}`eq-change-distance` use the metric
# $I - d d\T / (d\T d + 0.005)$. That leaves a small drift alone and caps a large one. The test does
# not use it.
#
# ## Checks on real text
#
# The recorded study deals the 233 State of the Union addresses into two groups at random, 300 times
# for each pair of sizes.

# %% tags=["hide-input"]
dealt = recorded("change_calibration")
bands = {20: "20 to 99", 100: "100 to 999", 1000: "1,000 or more"}
dealt = dealt.assign(speeches=dealt.small.astype(str) + " and " + dealt.large.astype(str))
dealt["share"] = [
    f"{100 * row.rejected:.1f} ± {100 * row.margin:.1f}" for row in dealt.itertuples()
]
shares = dealt.pivot(index="speeches", columns="fewest", values="share")
table(
    shares.loc[dealt.speeches.unique()].rename(columns=bands).rename_axis(columns=None),
    "Recorded: per cent of words with p ≤ 0.05 under random labels, with 95% margins, by the sizes "
    "of the groups and the word's count in all the speeches.",
)

power = recorded("change_power").assign(hits=lambda rows: rows.rejected * rows.tests)
power = power.groupby(["share", "fewest"])[["hits", "tests"]].sum()
figure, panel = plt.subplots()
for (share, rows), marker in zip(power.groupby("share"), "xso^", strict=True):
    counts = rows.index.get_level_values("fewest")
    panel.plot(1.5 * counts, rows.hits / rows.tests, marker=marker, label=f"{share:.0%}")
panel.set_xscale("log")
panel.set_xticks(1.5 * counts, [f"{count}–{2 * count - 1}" for count in counts])
panel.minorticks_off()
panel.set(
    xlabel="uses of the word in the changed group", ylabel="share with p ≤ 0.05", ylim=(0, 1.03)
)
panel.legend(title="uses replaced", loc="center left", bbox_to_anchor=(1, 0.5))
show(figure, "Recorded: power against frequency, for changes planted in half of the speeches.")

# %% [markdown]
# The test keeps its level for rare words and for five speeches against 228. Its power depends on
# how much changed more than on the count: a new use that takes half of a word's occurrences is
# mostly found in a few dozen, and one that takes a quarter needs hundreds.
#
# ## Real changes of sense
#
# Planted changes are cruder than real ones, so we also rank words whose senses people have judged.
#
# - **Genres.** In SemCor {cite:p}`miller1993` people tagged each use of a word with its sense. We
#   split its 370,000 tokens by genre in three ways. The truth, for about 300 words in each, is the
#   Jensen–Shannon divergence of their senses, less what shuffling gives.
# - **Periods.** For 37 English words, people have graded the change of meaning between two periods,
#   and {cite:t}`ehrenworth2023` sampled 150,000 tokens of each.

# %% tags=["hide-input"]
names = {
    "compare": "compare's distance",
    "uncorrected": "Plain cosine distance, in the same space",
    "skipgram-procrustes": "Skip-gram for each side, Procrustes",
    "skipgram-cca": "Skip-gram for each side, CCA",
}
agreement = {}
for truth, name in {"Genres": "change_senses", "Periods": "change_graded"}.items():
    means = recorded(name).groupby("method")[["spearman", "low", "high"]].mean().loc[list(names)]
    agreement[truth] = [f"{r:.2f} ({low:.2f} to {high:.2f})" for r, low, high in means.to_numpy()]
    glue(f"graded_{truth.lower()}", means.spearman["compare"])
table(
    pd.DataFrame(agreement, list(names.values())),
    "Recorded: Spearman's correlation with people's judgements, and its 95% interval over the "
    "words. Each is a mean, of three splits of the genres or of three seeds.",
)

# %% [markdown]
# The two disagree. Between genres `compare` beats both skip-gram models, with
# {glue:text}`graded_genres`. Between periods it does worst, with {glue:text}`graded_periods`, and
# skip-gram is far ahead, though 37 words leave wide intervals. The correction gains nothing in
# either: these words are frequent enough for the plain distance's bias to be no handicap.
#
# Neither set is unseen. The settings were chosen on planted changes, and the weight $1 / j_c$ was
# checked on the genres, where it helps. On the 37 words it hurts, but they are too few to choose
# by. So use `compare` to learn whether and how a word differs, and take its order as only a rough
# ranking by change of *meaning*.
#
# ## Two case studies
#
# ### The United Nations
#
# The first is 3,719 statements in the General Debate, from 1946 to 2022 {cite:p}`baturo2017`.

# %% tags=["hide-input"]
cases = recorded("change_cases").fillna({"contexts_group": "", "contexts_baseline": ""})
paths = cases[cases.case == "paths"].dropna(subset="p").astype({"group": int}).sort_values("group")
figure, panel = plt.subplots()
for shift, ((name, rows), marker) in enumerate(zip(paths.groupby("word"), "os^", strict=True)):
    rows = rows.set_index(rows.group + 0.6 * (shift - 1))[["distance", "low", "high"]]
    rows.loc[1950] = 0.0
    rows = rows.sort_index()
    (drawn,) = panel.plot(rows.distance, marker=marker, label=name)
    panel.vlines(rows.index, rows.low, rows.high, color=drawn.get_color(), linewidth=1)
drift = pd.concat([paths.groupby("group").drift.median(), pd.Series({1950: 0.0})]).sort_index()
panel.plot(drift, "--", color="0.5", linewidth=1.2, label="drift")
panel.set(xlabel="decade", ylabel="distance from the 1950s", ylim=(0, None))
panel.legend(loc="upper left")
show(figure, "Recorded: three words in the General Debate, with 95% intervals.")


def first_three(cells):
    return [", ".join(cell.split(", ")[:3]) for cell in cells]


ranking = cases[cases.case == "ranking"]
table(
    pd.DataFrame(
        {
            "word": ranking.word,
            "distance": ranking.distance,
            "contexts in the 1970s": first_three(ranking.contexts_baseline),
            "contexts in the 2010s": first_three(ranking.contexts_group),
        }
    ),
    "Recorded: the words that differ most between the 1970s and the 2010s.",
    index=False,
)
for case, rows in cases.groupby("case"):
    if case != "paths":
        glue(f"{case}_tests", int(rows.tests.iloc[0]))
        glue(f"{case}_found", int(rows.discoveries.iloc[0]))

# %% [markdown]
# "Climate" keeps to the drift until the 1980s, as a favourable climate for talks, and then leaves
# it for climate change. "Security" and "sovereignty" differ from the 1950s in every decade, but
# since 1990 by less than the usual word does.
#
# Between the 1970s and the 2010s, {glue:text}`ranking_found` of {glue:text}`ranking_tests` words
# have $q \le 0.05$. Over forty years, that a word differs is no news. The ranking has real shifts,
# such as "stabilization" from commodity prices to peacekeeping missions. It also finds numbers,
# because the older records number their paragraphs. Only the contexts tell the two apart.
#
# ### Two parties
#
# The second asks whether Democratic and Republican presidents use words differently, in the State
# of the Union addresses since 1913. With the speech as the unit, {glue:text}`speeches_found` of
# {glue:text}`speeches_tests` words have $q \le 0.05$. But a president repeats himself from year to
# year. With `together="name"` the count is {glue:text}`presidents_found` of
# {glue:text}`presidents_tests`. These speeches do not show that the parties differ, beyond the
# habits and the times of a few men.
#
# ## Where it misleads
#
# - **Usage is not meaning.** A country's name differs between decades because the news does. Read
#   the examples before calling a difference a new sense.
# - **Groups differ in more than their label.** Later decades have more member states, and parties
#   govern in different years. The test says that groups differ, and not why.
# - **Two files are two texts.** With one or two documents on a side the units are blocks of lines.
#   A small $p$ then says that these books differ, not that their authors or centuries do.
# - **A large $p$ is no proof of sameness.** Look at the interval's upper end, and at the power.
# - **The top of a ranking flatters.** Of thousands of words, the first were also lucky. $q$ allows
#   for that, and the intervals do not.
# - **Distances belong to one run.** The space and the drift depend on the corpus, so compare words
#   within a run and never across runs.
#
# ## Summary
#
# - One model serves all groups, and a usage is the mean of a word's contexts in it.
# - The plain distance mostly measures rarity. Products of different documents,
#   {eq}`eq-change-length`, remove that bias.
# - Shuffle documents, or authors, and never occurrences. Studentise, or unequal groups break the
#   test.
# - Judge a word against the drift of the corpus, and by the passages behind it.
#
# ## Exercise
#
# Label the documents by their place in the text, first half against second, and not at random. What
# share of the words has $p \le 0.05$? Is the test broken?

# %% tags=["solution", "tolerance-3"]
in_order = pd.DataFrame({"text": map(" ".join, documents)})
in_order["half"] = 2 * in_order.index // len(in_order)
halves = compare(tokenize(in_order, preprocess="none"), "half", permutations=99, **shared).frame
print(f"{np.mean(halves.p.dropna() <= 0.05):.0%}")
# No. Neighbouring pieces of a text share a subject, so the halves really are about different
# things. The test finds that, and cannot tell it from a change of meaning.
