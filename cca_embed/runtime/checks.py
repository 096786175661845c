"""Checks on parameters, with messages that give the allowed range."""

import math
import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias, get_args

from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    from numpy.random import Generator, RandomState

Seed: TypeAlias = "int | Generator | RandomState | None"


@dataclass(frozen=True)
class Between:
    """The range of a number, both ends included."""

    low: float
    high: float = math.inf


Allowed: TypeAlias = Mapping[str, Between | Collection[object]]


def check_fields(instance: Any) -> None:
    """Check a dataclass against the ``_allowed`` tables of its class and of that class's bases.

    A field's type says whether a number must be whole and whether it may be ``None``. A field of
    type ``bool`` needs no entry.
    """
    allowed: dict[str, Between | Collection[object]] = {}
    for base in reversed(type(instance).__mro__):
        allowed |= vars(base).get("_allowed", {})
    for field in fields(instance):
        value, types = getattr(instance, field.name), get_args(field.type) or (field.type,)
        rule = allowed.get(field.name, (False, True) if field.type is bool else None)
        if rule is None or (value is None and type(None) in types):
            continue
        if isinstance(rule, Between):
            check = check_integer if int in types else check_number
            check(field.name, value, rule.low, rule.high)
        else:
            check_choice(field.name, value, rule)


def check_integer(name: str, value: object, low: float, high: float = math.inf) -> None:
    """Require a whole number from ``low`` to ``high``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise _refusal(name, f"a whole number {_span(low, high)}", value)


def check_number(name: str, value: object, low: float, high: float = math.inf) -> None:
    """Require a finite number from ``low`` to ``high``."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        raise _refusal(name, f"a number {_span(low, high)}", value)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Require one of ``choices``."""
    if value not in list(choices):
        raise _refusal(name, f"one of {', '.join(map(str, choices))}", value)


def resolve_seed(random_state: Seed) -> int:
    """A seed from scikit-learn's forms: a number, a NumPy generator, or ``None`` for a new one."""
    if random_state is None:
        return secrets.randbits(32)
    if hasattr(random_state, "bytes"):
        return int.from_bytes(random_state.bytes(4), "little")
    check_integer("random_state", random_state, 0, 2**32 - 1)
    return int(random_state)


def _refusal(name: str, allowed: str, value: object) -> InputError:
    subject = f"`{name}`" if name.isidentifier() else name
    return InputError(f"{subject} must be {allowed}, not {value!r}.")


def _span(low: float, high: float) -> str:
    return f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
