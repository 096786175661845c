"""What the readers have to tell the user, kept short however many files there are."""

import warnings
from collections import defaultdict
from collections.abc import Iterable

from cca_embed.runtime.errors import InputWarning, log

SHOWN = 5


class Notes:
    """Collects messages from any thread, and then gives the first few of each kind in order."""

    def __init__(self) -> None:
        self._messages: defaultdict[tuple[bool, str], list[str]] = defaultdict(list)

    def note(self, kind: str, message: str) -> None:
        """Say how a file was read."""
        self._messages[False, kind].append(message)

    def warn(self, kind: str, message: str) -> None:
        """Say that a file could not be used as it stood."""
        self._messages[True, kind].append(message)

    def publish(self) -> None:
        """Log the notes and issue the warnings."""
        for (is_warning, _), messages in sorted(self._messages.items()):
            shown = sorted(messages)[:SHOWN]
            if len(messages) > SHOWN:
                shown[-1] += f" Likewise for {len(messages) - SHOWN:,} more files."
            for message in shown:
                if is_warning:
                    warnings.warn(message, InputWarning, stacklevel=2)
                else:
                    log.info("%s", message)


def listing(names: Iterable[str], limit: int = 20) -> str:
    """Names from a user's file, quoted so that control codes show as text, and cut short."""
    quoted = [repr(name if len(name) <= 60 else f"{name[:57]}...") for name in names]
    more = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + more if quoted else "none"
