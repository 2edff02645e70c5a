from functools import partial

import pytest
from playwright.sync_api import sync_playwright

from tests.web.browsing import CHROMIUM, DEVICES, LEAN, OFFLINE, tab_at


def pytest_generate_tests(metafunc):
    """A module's `USUAL_DEVICE` is the one that its jobs are mostly done on."""
    if "device" in metafunc.fixturenames:
        usual = getattr(metafunc.module, "USUAL_DEVICE", "phone")
        metafunc.parametrize("device", DEVICES if metafunc.config.getoption("thorough") else [usual])


@pytest.fixture(scope="module")
def browser():
    """For one module, since Playwright keeps an event loop running that the terminal's tests cannot share."""
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*OFFLINE, *LEAN])


@pytest.fixture
def visit(browser, device):
    return partial(tab_at, browser, device)
