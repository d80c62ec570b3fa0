import pytest
from mutator.reports.html import FILENAME, render

from tests.reports.browser.drivers import launched_chromium


@pytest.fixture(scope="module")
def browser():
    with launched_chromium() as browser:
        yield browser


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a matrix's report, which must then log no error and ask for nothing but itself."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
    path = tmp_path / FILENAME
    errors, requests = [], set()
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda message: errors.append(message.text))
    context.on("request", lambda request: requests.add(request.url.partition("#")[0]))

    def visit(matrix, link="", size=None):
        path.write_text(render(matrix), encoding="utf-8")
        page = context.new_page()
        if size:
            page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        page.goto(path.as_uri() + link)
        return page

    yield visit
    context.close()
    assert errors == []
    assert requests <= {path.as_uri()}
