"""From OSCCA to the default, one ingredient at a time."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from cca_embed import OSCCA, SmoothedCCA
from cca_embed.evaluation import evaluate
from study import Job, cache
from study.comparison import benchmarks

SEEDS = 1


def steps(seed: int) -> Iterator[tuple[str, Any]]:
    """Each model is the one before it with a single change."""
    yield "OSCCA on raw counts", OSCCA(square_root=False, random_state=seed)
    yield "square roots", OSCCA(random_state=seed)
    default = SmoothedCCA(random_state=seed).get_params()
    counting = {"window": 2, "bag_power": 0.5, "pruning": None, "neighbor_weight": 0, "damping": 0}
    finishing = {"singular_power": 0, "context_weight": 0, "whitening": 0, "subwords": False}
    settings = default | counting | finishing
    yield "a bag, not positions", SmoothedCCA(**settings)
    for name, parameter in [
        ("a wide window", "window"),
        ("pruning", "pruning"),
        ("a lower power", "bag_power"),
        ("positions beside the bag", "neighbor_weight"),
        ("damping", "damping"),
        ("singular values", "singular_power"),
        ("the contexts again", "context_weight"),
        ("whitening", "whitening"),
        ("spelling", "subwords"),
    ]:
        settings[parameter] = default[parameter]
        yield name, SmoothedCCA(**settings)
    yield "five whole passes", SmoothedCCA(**default | {"power_iterations": 5})


def jobs() -> Iterator[Job]:
    for seed in range(SEEDS):
        for number, (name, model) in enumerate(steps(seed)):
            run = partial(_rows, number, name, model)
            yield Job(f"{number}-{seed}", cache.describe(model), run, round=seed)


def _rows(number: int, name: str, model: Any) -> list[dict[str, Any]]:
    report = evaluate({name: model.fit(cache.tokens()).embeddings_}, benchmarks(), n_resamples=0)
    pooled = [s for s in report.sections if s.benchmark.endswith(("/semantic", "/syntactic"))]
    step = {"step": number, "seed": model.random_state}
    return [step | asdict(score) for score in report.scores + pooled]
