"""What counts as the context of a token."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from cca_embed.runtime.checks import check_choice, check_integer

MAX_WINDOW = 100
MAX_POSITIONS = 20
BAG_POWERS = {"flat": 0, "root": 0.5, "harmonic": 1}
"""For each kind of bag, a word at distance d counts d to minus this power."""
_EXACT_DISTANCES = 16  # a harmonic bag's weights are exact up to here
_ROOT_SCALE = 32


class Channel(NamedTuple):
    """One word-by-word matrix: a bag out to ``reach``, or the position at that signed offset."""

    kind: str
    reach: int

    @property
    def scale(self) -> int:
        """The integer that stands for a weight of 1."""
        if self.kind == "harmonic":
            return math.lcm(*range(1, min(self.reach, _EXACT_DISTANCES) + 1))
        return _ROOT_SCALE if self.kind == "root" else 1

    @property
    def weights(self) -> dict[int, int]:
        """The integer added for a word at each offset: its weight times ``scale``, rounded."""
        if self.kind == "position":
            return {self.reach: 1}
        return {
            offset: round(self.scale / abs(offset) ** BAG_POWERS[self.kind])
            for offset in range(-self.reach, self.reach + 1)
            if offset
        }

    @property
    def mirror(self) -> "Channel":
        """The channel whose matrix is the transpose of this one's."""
        return Channel(self.kind, -self.reach) if self.kind == "position" else self


@dataclass(frozen=True)
class Context:
    """The channels to count. Contexts add: ``Context.bag(10) + Context.positional(2)``."""

    channels: tuple[Channel, ...]

    @classmethod
    def positional(cls, window: int) -> "Context":
        """One channel for each position: 1 to ``window`` on the left, then on the right."""
        check_integer("window", window, 1, MAX_POSITIONS)
        distances = range(1, window + 1)
        return cls(tuple(Channel("position", side * d) for side in (-1, 1) for d in distances))

    @classmethod
    def bag(cls, window: int, weighting: str = "harmonic") -> "Context":
        """One channel for both sides.

        A word at distance d counts 1/d (``"harmonic"``), about 1/√d (``"root"``) or 1 (``"flat"``).
        """
        check_integer("window", window, 1, MAX_WINDOW)
        check_choice("weighting", weighting, list(BAG_POWERS))
        return cls((Channel(weighting, int(window)),))

    @property
    def window(self) -> int:
        """The farthest that any channel looks."""
        return max(abs(channel.reach) for channel in self.channels)

    def __add__(self, other: "Context") -> "Context":
        return Context(tuple(dict.fromkeys(self.channels + other.channels)))

    def __str__(self) -> str:
        parts = [
            f"a {c.kind} bag of window {c.reach}" for c in self.channels if c.kind != "position"
        ]
        if positions := [c.reach for c in self.channels if c.kind == "position"]:
            parts.append(f"positions of window {max(positions)}")
        return " and ".join(parts)
