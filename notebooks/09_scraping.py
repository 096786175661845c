# %% [markdown]
# # Scraping and preprocessing
#
# Someone has to collect a corpus, and to decide what counts as a word in it. The thesis
# {cite:p}`ruan2022` gathers 2,019 articles from one section of a newspaper's site and cleans them
# in two ways, *light* and *heavy*. In this chapter you crawl a news site, take both schemes apart
# step by step, and measure what each leaves of a text.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_published = 40000  # words of the corpus to publish on the site and crawl back
n_words = 15  # rows of the frequency table

# %% [markdown]
# ## A site to practise on
#
# `NewsSite` is a real web server on this machine's loopback address, so no request leaves it. It
# publishes a dozen invented stories. The obvious way to read one is to download the page and delete
# the tags.

# %%
import json
import re
import tempfile
import textwrap
from pathlib import Path

import httpx
import matplotlib.pyplot as plt
import pandas as pd

from cca_embed.chapters import glue, load_corpus, show, table
from cca_embed.scrape import NewsSite, scrape

with NewsSite() as site:
    page = httpx.get(site.url + "/news/story-2", trust_env=False)  # no proxy

naive = re.sub(r"<[^>]*>", " ", page.text).split()
print(textwrap.fill(" ".join(naive), 78))

# %% tags=["remove-cell"]
glue("story_share", len(" ".join(site.stories[1].paragraphs).split()) / len(naive), ".0%")

# %% [markdown]
# Only {glue:text}`story_share` of these words are the story. The rest is *boilerplate*: menus, a
# cookie notice, a reader's comment, a footer. It does more harm than random noise would, because it
# repeats on every page. A model that counts neighbours would learn that "cookies" goes with
# "readers" more surely than it learned anything in the news.
#
# The accents are broken too. This page is in Windows-1252, and says so only in its HTML.
#
# ## A crawl
#
# `scrape` starts from a section's address, follows its paging, and has
# [trafilatura](https://trafilatura.readthedocs.io) extract the body of each article. We switch
# off the one-second pause between requests, which only a site of your own excuses.

# %%
scratch = tempfile.TemporaryDirectory()
articles = Path(scratch.name, "articles.jsonl")

with NewsSite() as site:
    report = scrape(site.url + "/news/", articles, delay=0, timeout=3, retries=1)
print(report)

# %% [markdown]
# The site is built to misbehave as real ones do, and no bad page ended the crawl. The server's own
# log shows how often each troublesome address was asked for.

# %% tags=["hide-input"]
rows = [
    (path, site.paths.count(path), f"{status}: {reason}" if reason else status)
    for url, status, reason in report.pages
    if url.startswith(site.url + "/") and (path := url.removeprefix(site.url))
]
trouble = pd.DataFrame(rows, columns=["address", "requests", "outcome"])
trouble = trouble[(trouble.requests != 1) | trouble.outcome.str.contains(":")]
table(trouble, "Every address on the site that was retried, skipped or lost.", index=False)
glue("elsewhere", len(site.elsewhere.paths))

# %% [markdown]
# Two stories arrived at the second try, after the answers 429 (too many requests) and 500 (server
# error). The members' page was never requested, because the site's robots.txt forbids it
# {cite:p}`koster2022`. One link and one redirect lead to a second server, which received
# {glue:text}`elsewhere` requests.
#
# Duplicates matter for the same reason as boilerplate: they count the same pairs of words twice.
# The print version names the original as its *canonical* address. The reprint has an address and a
# headline of its own, and only its text gives it away.
#
# Each line of the file holds the four fields that the thesis keeps. Here is the story that we
# mangled above.

# %%
records = [json.loads(line) for line in articles.read_text("utf-8").splitlines()]
for field, value in records[1].items():
    print(textwrap.fill(value, 78, initial_indent=f"{field:8}", subsequent_indent=" " * 8))

# %% [markdown]
# Since we wrote the site, we can check every article against what was published.

# %%
published = ["\n".join(story.paragraphs) for story in site.stories]
print([record["text"] for record in records] == published)

# %% [markdown]
# A real crawl takes hours and gets interrupted. The file is its only memory: a second run reads it,
# and fetches only what is missing. It need not even start from the same place. Here a site
# publishes part of our corpus; we stop after ten articles of its section, and finish from its
# sitemap.

# %%
text = load_corpus(corpus)
words = " ".join(text.lines).split()[-n_published:]
paragraphs = [" ".join(words[start : start + 200]) for start in range(0, len(words), 200)]
crawled = Path(scratch.name, "crawled.jsonl")

with NewsSite(paragraphs, faults=False) as site:
    scrape(site.url + "/news/", crawled, limit=10, delay=0)
    print(scrape(site.url + "/sitemap.xml", crawled, delay=0))

# %% [markdown]
# On a real site, the same two runs are these commands. The
# {doc}`manual <../book/manual/scraping>` adds feeds, date ranges and the rules of politeness.
#
# ```console
# $ cca-embed scrape https://example.org/news/ -o crawled.jsonl --limit 10
# $ cca-embed scrape https://example.org/sitemap.xml -o crawled.jsonl
# ```
#
# ## Two ways to clean a text
#
# A model sees "Bridge", "bridge," and "bridges" as three unrelated words, each with a part of the
# evidence. Preprocessing merges such variants and removes what carries little meaning. A scheme is
# a list of named steps, so we can watch a sentence pass through the light one.

# %%
from cca_embed.text import get_preprocessor

sentence = "The mayor's Engineers didn't close 12 old bridges (see www.example.org)."
light, heavy = get_preprocessor("light"), get_preprocessor("heavy")

seen = sentence
for n, step in enumerate(light.steps, 1):
    after = " ".join(get_preprocessor(light.steps[:n]).words(sentence))
    if after != seen:
        print(step, textwrap.fill(after, 78, initial_indent="  ", subsequent_indent="  "), sep="\n")
    seen = after

# %% [markdown]
# These are the five steps of the thesis's Table 6.1. The others (splitting sentences, normalising
# Unicode and a final tokeniser) have nothing to do here. Addresses and numbers become placeholders
# because each one is too rare to learn, though the fact that a number stood there is informative.
#
# The order matters. Remove the punctuation first, and nothing is left for the later steps to
# recognise.

# %%
wrong = ["keep-alphanumeric", "replace-urls", "lowercase", "expand-contractions"]
print(*get_preprocessor(wrong).words("It won't be at www.example.org"))
print(*light.words("It won't be at www.example.org"))

# %% [markdown]
# The heavy scheme goes on to replace each word by its *lemma*, or dictionary form. Then it drops
# *stop words* such as "the", and words of fewer than three characters.

# %%
print(*heavy.words(sentence))

# %% [markdown]
# The topic survives, but the sentence now says the opposite: "not" was a stop word. Removal also
# closes the gaps, so a window of a fixed number of words reaches further into the original text.
#
# Heavy has two more steps, which need a whole corpus: it drops words that occur fewer than ten
# times, and sentences left with fewer than two words. We apply the steps one at a time to the file
# that we crawled.

# %%
from cca_embed.text import describe

sizes = {}
for n, step in enumerate(["(split at spaces)", *heavy.steps]):
    found = describe(crawled, preprocess=heavy.steps[:n])
    sizes[step] = {"tokens": found.n_tokens, "types": found.n_types, "lines": found.n_lines}

sizes = pd.DataFrame(sizes).T
table(sizes.map("{:,}".format), f"Live, on part of {text.name}: sizes after each step of heavy.")

# %% tags=["remove-cell"]
for column in ("tokens", "types"):
    lost = -sizes[column].diff()
    glue(f"{column}_step", lost.idxmax())
    glue(f"{column}_lost", int(lost.max()))

# %% [markdown]
# *Tokens* are running words and *types* are distinct ones. The step that removes most tokens is
# {glue:text}`tokens_step` ({glue:text}`tokens_lost`), and the one that removes most types is
# {glue:text}`types_step` ({glue:text}`types_lost`). A fixed threshold of ten is severe on a text
# this small. The lemmas, contractions and stop words are English; for another language, use the
# `default` scheme or list the steps that apply.
#
# ## What is left
#
# Now for the whole corpus, under both schemes.

# %%
statistics = {name: describe(text.lines, preprocess=name) for name in ("light", "heavy")}
top = {name: s.most_frequent(n_words)[["word", "percent"]] for name, s in statistics.items()}
table(pd.concat(top, axis=1), f"Live, on {text.name}: the most frequent words.")

# %% [markdown]
# In English the light list is mostly grammar, and would be much the same for any text. The heavy
# list depends on the subject: general words for an encyclopaedia, but "ukraine" and "russian" in
# the thesis's Table 6.2, just below the placeholder for numbers. That table's light list also has a
# stray "s", which is what removing the apostrophe makes of a possessive, as in our sentence above.
#
# {doc}`Chapter 2 <02_words_as_data>` introduced Zipf's law: the word of rank $r$ occurs about
#
# $$
# f(r) = c \, r^{-s}
# $$ (eq-scraping-zipf)
#
# times. The constant $c$ grows with the size of the text, and the exponent $s$ is near 1. That is a
# straight line on logarithmic axes. Does it survive cleaning?

# %% tags=["hide-input"]
figure, panels = plt.subplots(1, 2, figsize=(7, 3.2), sharex=True, sharey=True)
for axes, (name, found) in zip(panels, statistics.items(), strict=True):
    found.plot_zipf(axes).set_title(name)
    axes.legend(loc="lower left", frameon=False)
    axes.label_outer()
show(figure, f"Live, on {text.name}: frequency against rank under each scheme.")

# %% [markdown]
# Heavy cuts both ends of the curve. Its head has lost the stop words, and its tail ends near ten
# occurrences. The next table gives the maximum-likelihood exponent of {eq}`eq-scraping-zipf`, and
# the *gap*: the largest difference between the observed and fitted shares of tokens up to any rank.

# %% tags=["hide-input"]
from cca_embed.datasets import recorded

study = recorded("preprocessing").set_index("preprocess")
rows = {}
for name, found in statistics.items():
    rows["live", name] = found.n_tokens, found.n_types, found.zipf.exponent, found.zipf.distance
for name in statistics:
    rows["recorded", name] = tuple(study.loc[name, ["tokens", "types", "exponent", "distance"]])
rows["thesis", "light"] = 3_821_794, 32_354, None, None
rows["thesis", "heavy"] = 2_134_423, 11_197, None, None

summary = pd.DataFrame(
    rows.values(), pd.MultiIndex.from_tuples(rows), ["tokens", "types", "exponent", "gap"]
)
for source in ("recorded", "thesis"):
    share = summary.loc[(source, "heavy")] / summary.loc[(source, "light")]
    for column in ("tokens", "types"):
        glue(f"{source}_{column}", share[column], ".0%")
for name in statistics:
    glue(f"{name}_exponent", study.exponent[name])
glue("heavy_words", ", ".join(study.most_frequent["heavy"].split()))
summary[["tokens", "types"]] = summary[["tokens", "types"]].map("{:,.0f}".format)
table(
    summary,
    f"Sizes and Zipf's law under each scheme: live on {text.name}, "
    "recorded on the study corpus, and quoted from the thesis.",
)

# %% [markdown]
# On the study corpus heavy keeps {glue:text}`recorded_tokens` of light's tokens and
# {glue:text}`recorded_types` of its types. The thesis's counts give {glue:text}`thesis_tokens` and
# {glue:text}`thesis_types`, on a corpus that is not public.
#
# The study corpus's most frequent words under heavy are {glue:text}`heavy_words`. The abbreviations
# come from its share of Reuters financial news, a bias that the light list hides.
#
# The thesis finds that both versions follow Zipf's law, except at the two ends. The recorded fits
# qualify that. Light has an exponent of {glue:text}`light_exponent`, but heavy's is
# {glue:text}`heavy_exponent`: it is still a steeply falling curve, and no longer $1/r$. Which
# scheme gives better vectors is a question for {doc}`chapter 11 <11_evaluation>`.
#
# ## From the crawl to a model
#
# A model reads the crawled file as it is, and remembers its preprocessing. Queries go through the
# same steps, so you need not know what became of a word in order to ask about it.

# %%
from cca_embed import SmoothedCCA

embeddings = SmoothedCCA(10, preprocess="heavy").fit(crawled).embeddings_

spellings = [word for word in dict.fromkeys(words) if word.istitle() and word[-1] == "s"]
for word in [word for word in spellings if embeddings.index(word) is not None][:6]:
    print(f"{word} -> {embeddings.words[embeddings.index(word)]}")

# %% [markdown]
# The lemmatiser sees one lower-cased word at a time, so it can mistake a name for a plural. That is
# one more price of the heavy scheme.
#
# These commands do the same from a terminal. Without `--preprocess` you get the default scheme,
# which suits any language; the {doc}`manual <../book/manual/preprocessing>` says when to change it.
#
# ```console
# $ cca-embed train crawled.jsonl -o news.npz --preprocess heavy --dim 10
# $ cca-embed neighbors news.npz Rivers
# ```
#
# ## Summary
#
# - Boilerplate and duplicates repeat, so they distort counts more than their size suggests. A
#   scraper's main work is to leave them out.
# - A crawl meets pages that are slow, broken or forbidden. It should record them, carry on, and be
#   safe to run again.
# - Light preprocessing merges spellings and keeps the grammar. Heavy also merges inflections and
#   drops the commonest and rarest words, negation included.
# - On the study corpus, light text follows Zipf's law with an exponent near 1, and heavy text has a
#   flatter curve.
#
# ## Exercise
#
# Which end of the curve makes heavy's exponent differ from light's? Add `drop-stop-words` to the
# light scheme, then `drop-rare-words` instead, and fit Zipf's law to the crawled file each time.

# %% tags=["solution"]
for extra in ([], ["drop-stop-words"], ["drop-rare-words"]):
    fit = describe(crawled, preprocess=[*light.steps, *extra]).zipf
    print(f"{' + '.join(['light', *extra]):24} {fit.exponent:.2f}")
# In English it is the head. The fit gives each token a vote, and stop words are
# a large share of the tokens. Cutting the tail leaves the other ranks as they were.

# %% tags=["remove-cell"]
scratch.cleanup()
