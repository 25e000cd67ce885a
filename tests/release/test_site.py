import re
import shutil
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urldefrag

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

import wavelib as wl

TOC = yaml.safe_load((Path(__file__).parents[2] / "book" / "_toc.yml").read_text())
PAGES = ["index", "genindex", *(page["file"] for part in TOC["parts"] for page in part["chapters"])]
CHAPTER = "notebooks/regression/estimator"
PROSE = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    copy.querySelectorAll("pre, code, mjx-container, script").forEach(node => node.remove());
    return copy.textContent;
}"""
# MathJax shows an undefined macro as red text, not as an error.
BAD_MATH = "mjx-merror, mjx-container [style*='color: red'], mjx-container [mathcolor=red]"
CLIPPED = """() => [...document.querySelectorAll("article *")].filter(node => {
    if (node.closest("mjx-assistive-mml") || node.getBoundingClientRect().right <= innerWidth + 1)
        return false;
    for (let up = node.parentElement; up.tagName != "ARTICLE"; up = up.parentElement)
        if (["auto", "scroll"].includes(getComputedStyle(up).overflowX)) return false;
    return true;
}).map(node => node.outerHTML.slice(0, 100))"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    assert shutil.which("chromium"), "these checks need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, address):
    """Open a page, and fail the test on any outside request, missing file or script error."""
    page, faults = browser.new_page(), []

    def block(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(address), block)
    page.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
    page.on("pageerror", lambda error: faults.append(str(error)))

    def open_page(name, query=""):
        page.goto(f"{address}{name}.html{query}")
        page.evaluate("window.MathJax?.startup?.promise.then(() => true)")
        return page

    yield open_page
    page.close()
    assert not faults


@cache
def anchors(file):
    return set(re.findall(r'\bid="([^"]+)"', file.read_text(encoding="utf-8")))


@pytest.mark.parametrize("name", PAGES)
def test_page_is_whole(name, visit, site, address):
    page = visit(name)
    assert page.locator(BAD_MATH).all_text_contents() == []
    assert page.locator("article .math:not(:has(mjx-container))").count() == 0
    assert not re.findall(r"\\[a-zA-Z(\[]+|\$|:::|\{(?:cite|index)|@VERSION@", page.evaluate(PROSE))
    assert f"wavelib {wl.__version__}" in page.locator(".edition").inner_text()
    for image in page.locator("article img").all():
        assert image.evaluate("image => image.naturalWidth") > 0
        assert " " in image.get_attribute("alt")
    for link in set(page.evaluate("[...document.links].map(link => link.href)")):
        if link.startswith(address):
            path, anchor = urldefrag(unquote(link.removeprefix(address)))
            assert (site / path).is_file(), link
            assert not anchor or anchor in anchors(site / path), link

    page.set_viewport_size({"width": 360, "height": 740})
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(CLIPPED) == []


def test_search_finds_bahadur(visit):
    results = visit("search", "?q=Bahadur").locator("#search-results")
    expect(results.locator("a[href*='regression/bahadur.html']").first).to_be_visible()


def test_a_solution_unfolds(visit):
    solution = visit(CHAPTER).locator(".tag_solution").first
    expect(solution.locator("pre").first).to_be_hidden()
    solution.get_by_text("Show the solution").click()
    expect(solution.locator("pre").first).to_contain_text("assert")
    expect(solution.locator("pre").first).to_be_visible()


def test_figures_keep_their_white_ground_in_the_dark_theme(visit):
    page = visit(CHAPTER)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    corner = """image => {
        const canvas = document.createElement("canvas").getContext("2d");
        canvas.drawImage(image, 0, 0);
        return [...canvas.getImageData(0, 0, 1, 1).data];
    }"""
    assert page.locator("article figure img").first.evaluate(corner) == [255] * 4


def test_the_pdf_is_linked_just_when_it_was_built(visit, site):
    links = visit(CHAPTER).locator("a[href$='wavelib.pdf']").count()
    assert links == (site.parent / "wavelib.pdf").exists()
