"""What ``senses`` costs for a word with about 100,000 uses or more, given a model, beside training.

python -m benchmarks.senses [--repeats N]
"""

import argparse

from benchmarks.measure import cca_embed, measure, median_cost
from benchmarks.record import SCRATCH, record
from cca_embed.datasets import speeches

WORDS = {"sotu": "of", "un": "that"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=1, metavar="N")
    repeats, rows = parser.parse_args().repeats, []
    SCRATCH.mkdir(exist_ok=True)
    for name, word in WORDS.items():
        text, model = SCRATCH / f"{name}.jsonl", SCRATCH / f"{name}.npz"
        speeches(name).to_json(text, orient="records", lines=True, force_ascii=False)
        train = cca_embed("train", text, "-o", model)
        senses = cca_embed(
            "senses", text, "--word", word, "--by", "year", "--bins", 20, "--embeddings", model
        )
        if not rows:  # the first runs compile the kernels
            measure(train)
            measure(senses)
        training, cost = median_cost(train, repeats), median_cost(senses, repeats)
        ratio = round(cost.seconds / training.seconds, 2)
        rows.append({"corpus": name, "word": word, **cost._asdict(), "ratio": ratio})
    record("bench_senses", rows, ["corpus"])


if __name__ == "__main__":
    main()
