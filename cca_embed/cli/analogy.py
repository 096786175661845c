"""``cca-embed analogy``"""

from typing import Annotated

import typer

from cca_embed.cli import queries
from cca_embed.cli.console import show_csv, show_json, typed
from cca_embed.cli.guard import Force, guard_result
from cca_embed.runtime.spreadsheet import write_rows

COLUMNS = ("a", "b", "c", "rank", "word", "score", "count", "from_subwords")


def analogy(
    model: queries.Model,
    a: Annotated[str, typer.Argument(metavar="A", help="As in: france")],
    b: Annotated[str, typer.Argument(metavar="B", help="As in: paris")],
    c: Annotated[str, typer.Argument(metavar="C", help="As in: italy")],
    top: Annotated[
        int, typer.Option("-n", "--top", min=1, metavar="N", help="Answers to list.")
    ] = 10,
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="3cosadd, 3cosmul, or thesis (3cosadd on vectors not normalised)."
        ),
    ] = "3cosadd",
    from_spelling: queries.FromSpelling = False,
    json: queries.Json = False,
    csv: queries.Csv = False,
    output: queries.TableFile = None,
    encoding: queries.Encoding = None,
    force: Force = False,
) -> None:
    """Answer "A is to B as C is to what?"."""
    queries.check_formats(json, csv, output)
    guard_result(output, [model], force, "analogy", COLUMNS)
    embeddings = queries.load(model, encoding, from_spelling)
    a, b, c = words = [typed(word) for word in (a, b, c)]
    found = embeddings.analogy(a, b, c, top, method=method)
    ranking = [(word, score, embeddings.count(word)) for word, score in found]
    unseen = [word not in embeddings for word in words]

    table: list[tuple[object, ...]] = [COLUMNS]
    table += (
        (a, b, c, rank, word, round(score, 6), count, any(unseen))
        for rank, (word, score, count) in enumerate(ranking, 1)
    )
    if output:
        write_rows(table, output)
    if csv:
        show_csv(table)
    elif json:
        answers = [{"word": w, "score": round(score, 6), "count": n} for w, score, n in ranking]
        show_json({"query": words, "from_subwords": unseen, "answers": answers})
    else:
        a, b, c = (queries.label(embeddings, word) for word in words)
        queries.show_ranking(f"{a} is to {b} as {c} is to", ranking)
