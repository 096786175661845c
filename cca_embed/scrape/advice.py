"""What to try when a crawl finds nothing."""

from collections import Counter

from cca_embed.scrape import outcomes as reasons
from cca_embed.scrape.outcomes import PageError, ScrapeReport
from cca_embed.scrape.urls import site_of

_ASK = "Ask the site's owner for the text, or choose another source."
_FIXES = {
    reasons.UNMATCHED: "Loosen `pattern`; it is a regular expression, sought in each address.",
    reasons.OUT_OF_RANGE: "Widen `since` and `until`. A sitemap reaches further back than a feed.",
    reasons.UNDATED: "Leave out `since` and `until`, or start from a feed, which gives dates.",
    reasons.FORBIDDEN: _ASK,
    "more than an hour": _ASK,
    "HTTP 401": f"The site wants a login. {_ASK}",
    "HTTP 403": f"The site refuses crawlers. {_ASK}",
    "HTTP 404": "Check the address in a browser.",
    "HTTP 429": "Try again later with a longer `delay`.",
    reasons.TOO_SLOW: "Raise `timeout`.",
    "HTTP 5": "Try again later.",
    "timed out": "Try again later, or raise `timeout`.",
    "certificate": "If you trust its issuer, point SSL_CERT_FILE at the issuer's certificate.",
    "no TLS": "If the site has no https, begin the address with http://.",
    "no connection": "Check the address and your network.",
    "proxy": "Check HTTP_PROXY and HTTPS_PROXY.",
}


def explain_start(url: str, error: PageError) -> str:
    """Say why the first address gave nothing, and the fix."""
    fix = _fix(error.reason) or "Give the address of a section page, a sitemap or a feed."
    if error.target:
        fix = f'To follow it there, add `allow_hosts="{site_of(error.target)}"`.'
    return f"Cannot crawl {url}: {error.reason}. {fix}"


def explain_nothing(report: ScrapeReport, elsewhere: Counter[str], indexes: list[str]) -> str:
    """Return advice from the commonest obstacle, the other sites linked to, and known feeds."""
    obstacles = report.skipped + report.failed
    other = "Start from the site's sitemap or feed, often at /sitemap.xml or /feed."
    if indexes:
        other = f"Start from {' or '.join(list(dict.fromkeys(indexes))[:2])} instead."
    if not obstacles:
        return (
            "Found no links to articles. Those that scripts add are not seen, and those in menus "
            f"count only if `pattern` matches them. {other}"
        )
    # A filter that turned away real articles is the cause, however many stray links there were.
    filters = [r for r in (reasons.OUT_OF_RANGE, reasons.UNDATED) if r in obstacles]
    reason = filters[0] if filters else obstacles.most_common(1)[0][0]
    fix = _fix(reason) or f"Scripts are not run, so text that they add is not seen. {other}"
    if elsewhere and "another site" in reason:
        host = elsewhere.most_common(1)[0][0]
        fix = f'If the articles are there, add `allow_hosts="{host}"`. {other}'
    return f"Found no articles ({obstacles[reason]:,} of the links: {reason}). {fix}"


def _fix(reason: str) -> str | None:
    return next((fix for cause, fix in _FIXES.items() if cause in reason), None)
