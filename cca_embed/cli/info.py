"""``cca-embed info``"""

import json as jsonlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from logging import LogRecord
from pathlib import Path
from typing import Any, cast

from cca_embed.cli.console import show, show_json, show_table
from cca_embed.cli.options import Training, with_training
from cca_embed.cli.queries import Json
from cca_embed.runtime.errors import InputError, log

_TRAINING_ONLY = (
    *("method", "n_components", "window", "min_count", "max_vocab", "no_subwords", "settings"),
    *("oversampling", "power_iterations", "random_state", "scheduler"),
)
_VALUES_WIDTH = 56


@with_training("A corpus, a model, a vector file or a counts file.", without=_TRAINING_ONLY)
def info(training: Training, json: Json = False) -> None:
    """Describe a corpus, a model, a vector file or a counts file.

    For a corpus it shows the documents, the tokens, and each field's type, values and missing
    count. Models and vector files are read in full, so this also checks that they are whole.
    """
    facts = _describe(training)
    if json:
        show_json(facts)
    elif facts["kind"] == "corpus":
        _show_corpus(facts)
    else:
        show_table(_rows(facts))


def _describe(training: Training) -> dict[str, Any]:
    """One file is taken for vectors if it opens as such, unless its words are sentences."""
    from cca_embed.embeddings.describe import describe
    from cca_embed.reading.sniffing import NotText
    from cca_embed.text.summary import summarize

    path, given, refusal = Path(training.inputs[0]), training.given, None
    one_file = len(training.inputs) == 1 and path.exists() and not path.is_dir()
    if one_file and given.keys() <= {"encoding", "n_jobs", "memory"}:
        try:
            with _holding_notes() as notes:
                facts: dict[str, Any] = describe(path, cast(str | None, given.get("encoding")))
            words = facts.get("first_words", [])
            if facts["kind"] != "vectors" or sum(w.count(" ") for w in words) < 2 * len(words):
                for note in notes:
                    log.handle(note)
                return facts
        except InputError as error:
            if not path.is_file() or path.suffix.lower() in (".npz", ".bin", ".vec"):
                raise
            refusal = error
    try:
        with training.limits():
            return summarize(training.model.tokenize(training.source))
    except NotText as error:
        raise refusal or error from None


@contextmanager
def _holding_notes() -> Iterator[list[LogRecord]]:
    """Keep back the notes of a reading that may prove wrong."""
    notes: list[LogRecord] = []

    def hold(note: LogRecord) -> bool:
        notes.append(note)
        return False

    log.addFilter(hold)
    try:
        yield notes
    finally:
        log.removeFilter(hold)


def _show_corpus(facts: Mapping[str, Any]) -> None:
    empty = f", {n:,} of them without words" if (n := facts["n_empty_documents"]) else ""
    show_table(
        [
            ("documents", f"{facts['n_documents']:,}{empty}"),
            ("tokens", f"{facts['n_tokens']:,}, a median of {facts['median_length']:,} each"),
            ("words", f"{facts['n_words']:,}, led by {_spell(facts['first_words'][:7])}"),
        ]
    )
    fields = facts["fields"]
    rows = [
        (_spell(f["name"]), f["type"], _spell(f["n_missing"]), _spell(f["n_distinct"]), _values(f))
        for f in fields
    ]
    show()
    show_table([("field", "type", "missing", "distinct", "values"), *rows], right=(2, 3))
    notes = [field["note"] for field in fields if field["note"]]
    for field in (field for field in fields if field["taken_as_missing"]):
        odd = ", ".join(repr(_spell(value)) for value in field["taken_as_missing"])
        notes.append(f"In {field['name']!r}, these count as missing: {odd}.")
    if n := facts["n_fields"] - len(fields):
        notes.append(f"{n:,} more fields are not shown.")
    if notes:
        show("\n" + "\n".join(notes))


def _values(field: Mapping[str, Any]) -> str:
    """The range, or as many of the commonest values as fit."""
    if field["range"]:
        return " to ".join(map(str, dict.fromkeys(field["range"])))
    shown: list[str] = []
    for one in field["commonest"]:
        value = one["value"] if len(one["value"]) <= 40 else one["value"][:37] + "..."
        entry = f"{value} ({one['count']:,})" if one["count"] > 1 else value
        if shown and len(", ".join([*shown, entry])) > _VALUES_WIDTH:
            break
        shown.append(entry)
    return ", ".join(shown + ["..."] * (len(shown) < field["n_distinct"]))


def _rows(facts: Mapping[str, object], indent: str = "") -> Iterator[tuple[str, str]]:
    for name, value in facts.items():
        if isinstance(value, dict) and value:
            yield indent + name, ""
            yield from _rows(value, f"{indent}  ")
        else:
            yield indent + name, _spell(value)


def _spell(value: object) -> str:
    from cca_embed.embeddings.lookup import shortened

    if value is None or value in ([], {}):
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list):
        return ", ".join(map(_spell, value))
    if isinstance(value, dict):
        return jsonlib.dumps(value, ensure_ascii=False)
    return shortened(str(value))
