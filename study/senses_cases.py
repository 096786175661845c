"""Words of the State of the Union addresses, as ``senses --by year --bins 20`` has them."""

from collections.abc import Iterator
from functools import partial

from cca_embed import SmoothedCCA, datasets
from cca_embed.analysis import senses
from cca_embed.analysis.word_senses.inducing import VERSION
from cca_embed.evaluation.store import settings_of
from study import Job

WORDS = {"climate": 3, "power": None, "the": None}  # the number of kinds, if it is fixed


def jobs() -> Iterator[Job]:
    yield Job("sotu", settings_of(SmoothedCCA()) | {"senses": VERSION, "words": WORDS}, _rows)


def _rows() -> Iterator[dict[str, object]]:
    tokens = SmoothedCCA().tokenize(datasets.speeches("sotu"))
    run = partial(senses, tokens, embeddings=SmoothedCCA().fit(tokens).embeddings_)
    for name, k in WORDS.items():
        (word,) = run([name], by="year", bins=20, senses=k, cite="name").records()
        chosen = len(run([name]).words[name].kinds) if k else len(word["senses"])
        change = {f"change_{key}": value for key, value in (word["change"] or {}).items()}
        for kind in word["senses"]:
            use = kind["examples"][0]
            before, after = use["before"].split()[-6:], use["after"].split()[:6]
            about = {
                "word": word["word"],
                "chosen": chosen,
                "sense": kind["sense"],
                "firmness": kind["firmness"],
                "contexts": ", ".join(kind["contexts"][:5]),
                "example": " ".join([*before, use["word"], *after]),
                "source": f"{use['name']}, {use['date']}",
            }
            yield from (about | group | {"p": word["p"]} | change for group in kind["groups"])
