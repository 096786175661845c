"""What testing every word of the UN speeches by decade costs, beside training on them.

python -m benchmarks.comparing [--repeats N]
"""

import argparse

from benchmarks.measure import cca_embed, measure, median_cost
from benchmarks.record import SCRATCH, record
from cca_embed.datasets import speeches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    repeats = parser.parse_args().repeats
    SCRATCH.mkdir(exist_ok=True)
    text = SCRATCH / "un-debates.jsonl"
    rows = speeches("un")
    rows["length"] = rows.text.str.len()
    rows.to_json(text, orient="records", lines=True, force_ascii=False)

    model, compare = SCRATCH / "un.npz", ("compare", text, "--by", "year", "--bins", 10, "--json")
    commands = {
        "train": cca_embed("train", text, "-o", model),
        "compare, every word": cca_embed(*compare),
        "compare, two covariates": cca_embed(*compare, "--adjust", "country", "--adjust", "length"),
        "compare, one word": cca_embed(*compare, "--word", "security", "--embeddings", model),
    }
    measure(cca_embed(*compare, "--word", "security", "--where", "year>=2019"))  # compiles
    costs = {name: median_cost(command, repeats) for name, command in commands.items()}
    table = [
        {
            "command": name,
            **cost._asdict(),
            "ratio": round(cost.seconds / costs["train"].seconds, 2),
        }
        for name, cost in costs.items()
    ]
    record("bench_comparing", table, ["command"])


if __name__ == "__main__":
    main()
