"""``cca-embed scrape``"""

from pathlib import Path
from typing import Annotated

import typer

from cca_embed.cli.console import show, typed
from cca_embed.cli.guard import Force
from cca_embed.runtime.errors import InputError


def scrape(
    url: Annotated[
        str,
        typer.Argument(metavar="URL", help="A section page, a sitemap, or an RSS or Atom feed."),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "-o", "--output", metavar="FILE", help="The JSON Lines file to create or add to."
        ),
    ],
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Stop after adding N articles.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="The first day to keep.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="The last day to keep.")
    ] = None,
    pattern: Annotated[
        str | None,
        typer.Option(metavar="REGEX", help="Fetch only articles whose address contains this."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="Count this host as part of the site. Repeatable."),
    ] = None,
    delay: Annotated[
        float,
        typer.Option(metavar="SECONDS", help="Between requests, unless robots.txt asks for more."),
    ] = 1.0,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The longest that one request may take.")
    ] = 30.0,
    retries: Annotated[
        int, typer.Option(metavar="N", help="Further tries after a time-out, 429 or server error.")
    ] = 2,
    force: Force = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="List every address and what became of it.")
    ] = False,
) -> None:
    """Collect the articles of a news site or blog.

    Obeys robots.txt and stays on the site. Run it again to add only what is new. The exit status
    is 0 even if some pages failed, and 1 if no article was found.
    """
    from cca_embed.scrape import scrape as crawl

    report = crawl(
        typed(url),
        output,
        limit=limit,
        since=since,
        until=until,
        pattern=pattern and typed(pattern),
        allow_hosts=allow_host or (),
        delay=delay,
        timeout=timeout,
        retries=retries,
        force=force,
    )
    for page in report.pages if verbose else ():
        show(f"{page.status:<8}{page.url}  {page.reason}".rstrip())
    show(str(report))
    if report.advice:
        raise InputError(report.advice)
