"""``cca-embed neighbors``"""

from typing import Annotated

import typer

from cca_embed.cli import queries
from cca_embed.cli.console import show, show_csv, show_json, typed
from cca_embed.cli.guard import Force, guard_result
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.spreadsheet import write_rows

COLUMNS = ("query", "rank", "word", "cosine", "count", "from_subwords")


def neighbors(
    model: queries.Model,
    words: Annotated[
        list[str],
        typer.Argument(metavar="WORD...", help="The words to look up. Put a phrase in quotes."),
    ],
    top: Annotated[
        int, typer.Option("-n", "--top", min=1, metavar="N", help="Neighbours for each word.")
    ] = 10,
    min_count: Annotated[
        int, typer.Option(min=0, metavar="N", help="Leave out neighbours that occur less often.")
    ] = 0,
    hide_forms: queries.HideForms = False,
    from_spelling: queries.FromSpelling = False,
    json: queries.Json = False,
    csv: queries.Csv = False,
    output: queries.TableFile = None,
    encoding: queries.Encoding = None,
    force: Force = False,
) -> None:
    """List the nearest words, with their cosines and their counts in the corpus.

    A word that the corpus lacks is an error, but the other words are still answered.
    """
    from cca_embed.embeddings import UnknownWordError

    queries.check_formats(json, csv, output)
    guard_result(output, [model], force, "neighbors", COLUMNS)
    embeddings = queries.load(model, encoding, from_spelling)
    answers, errors = [], []
    for query in map(typed, words):
        try:
            found = embeddings.most_similar(query, top, min_count=min_count, hide_forms=hide_forms)
            answers.append((query, [(w, cosine, embeddings.count(w)) for w, cosine in found]))
        except UnknownWordError as error:
            errors.append(error)

    table: list[tuple[object, ...]] = [COLUMNS]
    table += (
        (query, rank, word, round(cosine, 6), count, query not in embeddings)
        for query, ranking in answers
        for rank, (word, cosine, count) in enumerate(ranking, 1)
    )
    if answers and output:
        write_rows(table, output)
    if csv:
        show_csv(table)
    elif json:
        show_json(
            [
                {
                    "query": query,
                    "count": embeddings.count(query),
                    "from_subwords": query not in embeddings,
                    "neighbors": [
                        {"word": word, "cosine": round(cosine, 6), "count": count}
                        for word, cosine, count in ranking
                    ],
                }
                for query, ranking in answers
            ]
        )
    else:
        for number, (query, ranking) in enumerate(answers):
            if number:
                show()
            queries.show_ranking(queries.label(embeddings, query), ranking)
    if errors:
        raise InputError("\nError: ".join(map(str, errors)))
