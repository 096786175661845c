import pytest

from book.tools.browser import DESKTOP, find_chromium, open_browser


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("needs Chromium")
    with open_browser() as opened:
        yield opened


@pytest.fixture(scope="module")
def tab(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


@pytest.fixture
def visit(tab):
    """Opens a file. No test may cause a script error, a request or the running of a word."""
    faults = []
    watchers = {
        "pageerror": lambda error: faults.append(error.stack),
        "request": lambda asked: asked.is_navigation_request() or faults.append(asked.url),
    }
    for event, watcher in watchers.items():
        tab.on(event, watcher)

    def visit(path, view="", viewport=DESKTOP):
        tab.goto("about:blank")
        tab.set_viewport_size(viewport)
        tab.goto(path.as_uri() + view)
        return tab

    yield visit
    assert not any(frame.evaluate("window.ran") for frame in tab.frames)
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert faults == []
