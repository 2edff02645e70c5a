from functools import partial

import pytest
from playwright.sync_api import sync_playwright

from tests.web.browsing import CHROMIUM, DEVICES, OFFLINE, tab_at


@pytest.fixture(scope="module")
def browser():
    """For one module, since Playwright keeps an event loop running that the terminal's tests cannot share."""
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture(params=DEVICES)
def visit(request, browser):
    return partial(tab_at, browser, request.param)
