"""The rules of a robots.txt file (RFC 9309)."""

import re

from protego import Protego

from cca_embed.scrape.client import PRODUCT

_RECORD = re.compile(r"\s*(user-agent|allow|disallow)\s*:\s*([^#]*)", re.IGNORECASE)
_AGENT = re.compile(r"[\w-]+|\*(?!\S)|")


class Robots:
    """Allows an address only if both Protego's reading of the file and the RFC's do.

    Protego forgives misspellings, which is what their authors want. But it also ends a group at a
    line that it does not know, takes the group of ``cca`` for ours, and reads ``/index.html`` as
    ``/``. Each of those can open a path that the RFC closes.
    """

    def __init__(self, text: str) -> None:
        lenient = Protego.parse(text)
        self._readings = lenient, Protego.parse(_by_the_rfc(text))
        self.sitemaps = list(lenient.sitemaps)
        rate = lenient.request_rate(PRODUCT)
        self.delay = max(
            lenient.crawl_delay(PRODUCT) or 0, rate.seconds / rate.requests if rate else 0
        )

    def allows(self, url: str) -> bool:
        """Tell whether this crawler may fetch the address."""
        return all(reading.can_fetch(url, PRODUCT) for reading in self._readings)


def _by_the_rfc(text: str) -> str:
    """The file's three kinds of record alone, in a form that leaves Protego nothing to guess."""
    lines = []
    for record in filter(None, map(_RECORD.match, re.split(r"[\r\n]", text))):
        field, value = record[1].lower(), record[2].strip()
        if field == "user-agent":
            agent = _AGENT.findall(value.lower())[0]
            value = agent if agent in (PRODUCT, "*") else "another"
        elif field == "allow" and value.endswith("/index.html"):
            value += "*"
        lines.append(f"{field}: {value}")
    return "\n".join(lines)
