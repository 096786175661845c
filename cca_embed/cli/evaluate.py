"""``cca-embed evaluate``"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict

import typer

from cca_embed.cli.console import show, show_json, show_table
from cca_embed.cli.options import option
from cca_embed.cli.queries import Json
from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    from cca_embed.evaluation import Report, Score

Files = tuple[Path, Path] | None


class _Rule(TypedDict, total=False):
    method: str
    n_candidates: int


def evaluate(
    models: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="Models or vector files, ours or not.")
    ],
    benchmarks: Annotated[
        list[str] | None,
        option(
            "NAME",
            "By default men, simlex999, wordsim353, rare-words and google-analogies, unless you "
            "name files of your own. Also simverb3500, ap, bless, battig, bats, or a quarter of "
            "it such as bats-encyclopedic. May be repeated.",
            "--benchmark",
        ),
    ] = None,
    pairs: Annotated[
        list[Path] | None, option("FILE", "Your own lines of: word word rating.")
    ] = None,
    questions: Annotated[
        list[Path] | None, option("FILE", "Your own analogies, four words a line.")
    ] = None,
    relations: Annotated[
        list[Path] | None,
        option("PATH", "Your own folder or file of related pairs, as in BATS."),
    ] = None,
    categories: Annotated[
        list[Path] | None, option("FILE", "Your own lines of: word category.")
    ] = None,
    encoding: Annotated[str | None, option("E", "Of your own files, if it cannot be told.")] = None,
    method: Annotated[
        str | None,
        option("NAME", "3cosadd (the default), 3cosmul or thesis.", "--analogy-method"),
    ] = None,
    candidates: Annotated[
        int | None,
        option("N", "Answer analogies from the N most frequent words (30000)."),
    ] = None,
    any_answer: Annotated[
        bool, typer.Option("--any-answer", help="In relations, accept any listed answer.")
    ] = False,
    subwords: Annotated[
        bool, typer.Option("--subwords", help="Also score words known only by subwords.")
    ] = False,
    downstream: Annotated[
        bool, typer.Option("--downstream", help="Add tagging, entities and parsing (minutes).")
    ] = False,
    treebank: Annotated[
        Files, option("TRAIN TEST", "Tag and parse your own CoNLL-U or -X files.")
    ] = None,
    entities: Annotated[
        Files, option("TRAIN TEST", "Find entities in your own CoNLL-2003 files.")
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="For resamples and downstream learners.")
    ] = 0,
    threads: Annotated[int | None, option("N", "By default every core.")] = None,
    json: Json = False,
    details: Annotated[
        bool, typer.Option("--details", help="Add the table's sections and comparisons to --json.")
    ] = False,
) -> None:
    """Score word vectors, with coverage and 95% intervals.

    --json prints a list of model, benchmark, score, low, high, covered and total. With --details,
    a section is called BENCHMARK/SECTION, a comparison BENCHMARK/shared, and a difference has the
    further key other.
    """
    from cca_embed import evaluation
    from cca_embed.evaluation.benchmarks import load_available
    from cca_embed.runtime.threads import use_threads

    for model in models:
        if not Path(model).exists():
            raise InputError(f"Cannot find the model {model}. Check the path.")
    rule = _Rule() if method is None else _Rule(method=method)
    if candidates is not None:
        rule["n_candidates"] = candidates
    if benchmarks or pairs or questions or relations or categories or treebank or entities:
        names, skipped = dict.fromkeys(benchmarks or []), list[str]()
        tests = [evaluation.load_benchmark(name, any_answer=any_answer, **rule) for name in names]
    else:
        tests, skipped = load_available(evaluation.BENCHMARKS, **rule)
    tests += [evaluation.WordPairs.read(path, encoding=encoding) for path in pairs or []]
    for path in questions or []:
        tests.append(evaluation.Analogies.read(path, encoding=encoding, **rule))
    for path in relations or []:
        tests.append(
            evaluation.Relations.read(path, encoding=encoding, any_answer=any_answer, **rule)
        )
    tests += [evaluation.Categories.read(path, encoding=encoding) for path in categories or []]
    if rule and not any(isinstance(test, evaluation.Analogies) for test in tests):
        raise InputError("No analogies are being scored. Drop --analogy-method and --candidates.")
    if any_answer and not any(isinstance(test, evaluation.Relations) for test in tests):
        raise InputError("Only bats and --relations list several answers. Drop --any-answer.")
    tasks = None
    if downstream or treebank or entities:
        from cca_embed.evaluation.downstream import evaluate_downstream, load_tasks

        tasks = load_tasks(treebank=treebank, entities=entities, encoding=encoding)

    with use_threads(threads):
        named = {model: model for model in models}
        report = evaluation.evaluate(named, tests, subwords=subwords, random_state=seed)
        if tasks:
            probed = evaluate_downstream(named, tasks, random_state=seed)
            report.scores.extend(probed.scores)
            report.differences.extend(probed.differences)
    if json:
        show_json([_record(score) for score in _listed(report, details)])
    else:
        _show_report(replace(report, skipped=skipped))


def _listed(report: "Report", details: bool) -> list["Score"]:
    order = list(dict.fromkeys(score.model for score in report.scores))
    scores = sorted(report.scores, key=lambda score: order.index(score.model))
    shared = [*report.shared, *report.differences]
    marked = [replace(score, benchmark=f"{score.benchmark}/shared") for score in shared]
    return [*scores, *report.sections, *marked] if details else scores


def _record(score: "Score") -> dict[str, object]:
    return {k: round(v, 4) if isinstance(v, float) else v for k, v in asdict(score).items()}


def _show_report(report: "Report") -> None:
    blocks: dict[str, list[tuple[str, Score]]] = {}
    for score in report.scores:
        rows = blocks.setdefault(score.model, [])
        rows.append((score.benchmark, score))
        for part in report.sections:
            if part.model == score.model and part.benchmark.startswith(f"{score.benchmark}/"):
                rows.append((f"  {part.benchmark[len(score.benchmark) + 1 :]}", part))
    for number, (model, rows) in enumerate(blocks.items()):
        if number:
            show()
        table = [(label, *_figures(score), _coverage(score)) for label, score in rows]
        show_table([(model, "score", "95% interval", "covered"), *table], right=[1, 2, 3])
    for benchmark, first in {gap.benchmark: gap for gap in report.differences}.items():
        gaps = [gap for gap in report.differences if gap.benchmark == benchmark]
        show()
        show_table(
            [
                (f"{benchmark}, compared on {first.covered:,} items", "score", "95% interval"),
                *(
                    (f"  {s.model}", *_figures(s))
                    for s in report.shared
                    if s.benchmark == benchmark
                ),
                *((f"  {gap.model} minus {gap.other}", *_figures(gap, "+")) for gap in gaps),
            ],
            right=[1, 2],
        )
    if report.skipped:
        show(f"\nSkipped, for want of their data: {', '.join(report.skipped)}")


def _figures(score: "Score", sign: str = "") -> tuple[str, str]:
    value = "none" if score.score is None else f"{score.score:{sign}.1f}"
    return value, "" if score.low is None else f"{score.low:{sign}.1f} to {score.high:{sign}.1f}"


def _coverage(score: "Score") -> str:
    return f"{score.covered:,} of {score.total:,}"
