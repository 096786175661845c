"""Record what a release promises, for the tests beside this file to hold later ones to.

    python tests/release/record.py CLONE

CLONE is a checkout of the release. Its code writes a new folder here, named after its version.
"""

import importlib
import inspect
import json
import random
import re
import sys
from itertools import accumulate
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
TOPICS = {
    "otter heron beaver kingfisher": "swims dives fishes rests | river stream riverbank pond",
    "baker miller brewer cook": "bakes grinds brews stirs | kitchen bakery mill market",
    "fiddler drummer singer piper": "plays sings hums practises | hall theatre square café",
}
SENTENCE = "The otter swims near the quiet river."
MODELS = {
    "default": ("SmoothedCCA", {}),
    "contextual": ("TSCCA", {"contextual": True}),
    "heavy": ("SmoothedCCA", {"preprocess": "heavy"}),
    "phrases": ("SmoothedCCA", {"unit": "paragraph", "phrase_list": ["quiet river", "at dawn"]}),
}
COUNTS = {
    "counts": [],
    "counts-phrases": ["--unit", "paragraph", "--phrases"],
}
# Each of these depends on a step of the preprocessing that a later default may change.
AWKWARD = [
    "The baker's otter doesn’t stay",
    '<a href="https://example.org/river">pond</a> &amp; mill',
    "cafÃ© 河狸 l'otter",
    "The heron rests by the quiet river at dawn.",
]
ONE_THREAD = {"n_components": 4, "n_jobs": 1}


def text(seed):
    """Invented sentences, with capitals, inflections, a contraction, a number and an accent."""
    rng, lines = random.Random(seed), []
    for _ in range(400):
        subjects, rest = rng.choice(list(TOPICS.items()))
        verbs, places = rest.split("|")
        who, does, where = (rng.choice(words.split()) for words in (subjects, verbs, places))
        size = rng.choice(["old", "young", "quiet", "busy"])
        tail = rng.choice(
            ["", " at dawn", " for 3 hours", f" with two {who}s", " but doesn't stay"]
        )
        near = rng.choice(["near", "in", "by"])
        lines.append(f"The {who} {does} {near} the {size} {where}{tail}.")
    return lines


def varied_text(n_words=1500, n_lines=3000):
    """Made-up words of falling frequency, in topics and word classes of unequal sizes.

    Its leading singular values are distinct, so its vectors are the same on any processor.
    """
    rng = random.Random(0)
    syllables = [c + v for c in "bdgklmnprst" for v in "aeiou"]
    made = ("".join(rng.choices(syllables, k=3)) for _ in range(2 * n_words))
    words = list(dict.fromkeys(made))[:n_words]
    topics = [rng.choices(range(4), [8, 4, 2, 1])[0] for _ in words]
    classes = [rng.choices(range(3), [4, 2, 1])[0] for _ in words]
    weights = {
        (topic, kind): list(
            accumulate(
                (1 + 5 * (t == topic)) * (1 + 20 * (c == kind)) / (rank + 5)
                for rank, (t, c) in enumerate(zip(topics, classes, strict=True))
            )
        )
        for topic in range(4)
        for kind in range(3)
    }
    return [
        " ".join(rng.choices(words, cum_weights=weights[topic, i % 3])[0] for i in range(14))
        for topic in rng.choices(range(4), [4, 3, 2, 1], k=n_lines)
    ]


def reference(clone):
    """The (module, name) pairs of a clone's API reference."""
    pages = [clone / "book" / "api.md", *sorted((clone / "book" / "api").glob("*.md"))]
    text, module = "".join(page.read_text("utf-8") for page in pages), None
    for directive, name in re.findall(r"^\.\. (currentmodule|auto\w+|data):: (\S+)", text, re.M):
        if directive == "currentmodule":
            module = name
        else:
            yield module, name


def arguments(function):
    """Each argument's kind and default, in order."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        [
            p.name,
            p.kind.name,
            None if p.default is p.empty else re.sub(" at 0x.*", "", repr(p.default)),
        ]
        for p in parameters
        if not p.name.startswith("_")
    ]


def surface(module, name):
    """The arguments of a function, or of a class and each of its public members."""
    thing = getattr(importlib.import_module(module), name)
    found = {"": arguments(thing)}
    if inspect.isclass(thing):
        ours = [base for base in thing.__mro__ if base.__module__.startswith("cca_embed")]
        members = {member for base in ours for member in vars(base) if member[0] != "_"}
        found |= {member: arguments(getattr(thing, member)) for member in sorted(members)}
    return found


def flags():
    """How many values each flag of each command takes, and whether it repeats or is required."""
    import typer

    from cca_embed.cli.app import app

    return {
        name: {
            flag: [0 if option.is_flag else option.nargs, option.multiple, option.required]
            for option in command.params
            for flag in (*option.opts, *option.secondary_opts)
            if flag.startswith("-")
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def answers(embeddings):
    """Every kind of query: {name: [words, numbers]}."""
    ranked = {
        "neighbours": embeddings.most_similar("Otters", 5),
        "analogy": embeddings.analogy("otter", "river", "baker", 3),
    }
    found = {name: list(zip(*pairs, strict=True)) for name, pairs in ranked.items()}
    found["vectors"] = embeddings.words, embeddings.vectors
    found["frequencies"] = [], embeddings.frequencies
    found["similarity"] = [], embeddings.similarity("CAFÉ", "theatre")
    found["documents"] = [], embeddings.embed_documents([SENTENCE, "Riverboats don't hum", ""])
    found["awkward"] = [], embeddings.embed_documents(AWKWARD)
    if embeddings.subwords is not None:
        found["unseen"] = [], embeddings["riverside"]
    if embeddings.metadata["parameters"].get("contextual"):
        found["tokens"] = embeddings.embed_tokens(SENTENCE)
    return {
        name: [list(w), np.round(np.array(x, float), 6).tolist()] for name, (w, x) in found.items()
    }


def contents(counts):
    """What a counts file holds, with each word's total and a sum that any moved count changes."""
    matrix = counts.weighted().astype(float)
    return {
        "words": counts.words,
        "frequencies": counts.frequencies.tolist(),
        "n_tokens": counts.n_tokens,
        "unit": counts.unit,
        "phrases": list(counts.phrases),
        "totals": matrix.sum(axis=1).round(2).tolist(),
        "moments": (matrix @ np.arange(matrix.shape[1])).round(2).tolist(),
    }


def cosines(embeddings):
    """Between the commonest words. Unlike the vectors, these ignore signs and rotations."""
    vectors = embeddings.vectors[:12].astype(float)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return (units @ units.T)[np.triu_indices(12, 1)].round(5).tolist()


def write(path, entries):
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def methods():
    """Each method's version, and the cosines that it gives."""
    from cca_embed.models import METHODS, model_class

    models = {method: model_class(method)(**ONE_THREAD).fit(varied_text()) for method in METHODS}
    return {
        method: {"version": getattr(model, "version", 1), "cosines": cosines(model.embeddings_)}
        for method, model in models.items()
    }


def main(clone):
    sys.path.insert(0, str(clone))
    import cca_embed
    from cca_embed.analysis import align
    from cca_embed.cli import main as command
    from cca_embed.counts import Counts

    folder = HERE / cca_embed.__version__
    folder.mkdir()
    names = reference(clone)
    write(folder / "names.json", {f"{m}:{n}": surface(m, n) for m, n in names})
    write(folder / "flags.json", flags())

    corpus, lines = folder / "text.txt", text(0)
    paragraphs = ("\n".join(lines[at : at + 4]) for at in range(0, len(lines), 4))
    corpus.write_text("\n\n".join(paragraphs) + "\n", "utf-8")
    models = {
        name: getattr(cca_embed, method)(6, **options).fit(corpus).embeddings_
        for name, (method, options) in MODELS.items()
    }
    other = cca_embed.SmoothedCCA(6).fit(text(1)).embeddings_
    models["aligned"] = align(models["default"], other).source
    found = {}
    for name, embeddings in models.items():
        embeddings.save(folder / f"{name}.npz")
        loaded = cca_embed.Embeddings.load(folder / f"{name}.npz")
        found[name] = {"metadata": loaded.metadata, "answers": answers(loaded)}
    write(folder / "answers.json", found)
    for name, options in COUNTS.items():
        command(["count", str(corpus), *options, "-o", str(folder / f"{name}.npz")])
    write(folder / "counts.json", {n: contents(Counts.load(folder / f"{n}.npz")) for n in COUNTS})
    write(folder / "methods.json", methods())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
