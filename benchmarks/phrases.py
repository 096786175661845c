"""Time finding and joining phrases beside gensim's ``Phrases``, and compare the two lists.

python -m benchmarks.phrases CORPUS [--unit auto] [--threads 2] [--repeats 3]

Both start from the same tokens in memory. gensim makes one round, with its English connector words,
at its defaults; to compare the lists it also makes one with our score, threshold and minimum count.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

from benchmarks.record import corpus_name, record
from cca_embed import SmoothedCCA
from cca_embed.runtime.threads import use_threads
from cca_embed.text import find_phrases, join_phrases, tokenize
from cca_embed.text.phrases.finding import THRESHOLD, default_min_count


def seconds(job: Callable[[], object], repeats: int) -> float:
    """The shortest of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return round(min(times), 2)


def gensim_phrases(lines: list[list[str]], **options: object) -> set[str]:
    """Learn phrases and join them, as its manual advises. Returns those that were joined."""
    frozen = Phrases(lines, connector_words=ENGLISH_CONNECTOR_WORDS, **options).freeze()
    joined = {word for line in lines for word in frozen[line]}
    return {phrase.replace("_", " ") for phrase in joined.intersection(frozen.phrasegrams)}


def main() -> None:
    """Record one row for the corpus."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--unit", default="auto")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    def train(phrases: bool) -> float:
        model = SmoothedCCA(phrases=phrases, unit=options.unit, n_jobs=options.threads)
        return seconds(lambda: model.fit(options.corpus), options.repeats)

    with use_threads(options.threads):
        tokens = tokenize(options.corpus, unit=options.unit)
        ours = set(join_phrases(tokens, find_phrases(tokens)).phrases)  # this also compiles
        our_time = seconds(lambda: join_phrases(tokens, find_phrases(tokens)), options.repeats)
    lines, theirs = list(tokens.lines()), set()
    their_time = seconds(lambda: theirs.update(gensim_phrases(lines)), options.repeats)
    least = default_min_count(tokens.n_tokens)
    matched = gensim_phrases(lines, scoring="npmi", threshold=THRESHOLD, min_count=least)
    without, with_phrases = train(False), train(True)
    row = {
        "corpus": corpus_name(options.corpus),
        "threads": options.threads,
        "seconds": our_time,
        "gensim_seconds": their_time,
        "speedup": round(their_time / our_time, 1),
        "phrases": len(ours),
        "gensim_phrases": len(theirs),
        "shared": len(ours & theirs),
        "gensim_npmi_phrases": len(matched),
        "shared_npmi": len(ours & matched),
        "train_seconds": without,
        "train_seconds_with_phrases": with_phrases,
        "added_share": round(with_phrases / without - 1, 2),
    }
    record("phrases", [row], ["corpus", "threads"])


if __name__ == "__main__":
    main()
