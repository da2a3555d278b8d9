"""Fixtures for pages in headless Chromium, which is found on PATH."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from .programs import TIMEOUT

QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# How many pixels of a canvas have about the colour of one of the style sheet's variables.
COUNT_PIXELS = """(canvas, name) => {
  const wanted = colourOf(name).match(/\\w\\w/g).map((pair) => parseInt(pair, 16));
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let i = 0; i < data.length; i += 4) {
    count += data[i + 3] > 0 && wanted.every((part, j) => Math.abs(data[i + j] - part) < 12);
  }
  return count;
}"""


# Playwright runs an event loop on this thread, so it must be gone before any test of asyncio.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    expect.set_options(timeout=TIMEOUT * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)


@pytest.fixture
def page(browser):
    """A test fails if its page throws, breaks its security policy, or asks for anything off its own site."""
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.set_default_timeout(TIMEOUT * 1000)
    faults = []
    sites = set()
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
    page.on("request", lambda request: sites.add(request.url.split("/")[2]))
    yield page
    page.close()
    assert not faults, faults
    assert len(sites) <= 1, sites


def card(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def pixels(page, title, colour):
    """Counts a colour's pixels in the chart of the card with this title."""
    return card(page, title).locator("canvas").first.evaluate(COUNT_PIXELS, colour)
