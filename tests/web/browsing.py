"""Chromium at two sizes. Set DRILLS_SCREENSHOTS to a folder to keep a picture of each screen that is checked."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Chromium heeds only the last list of features, so the first two lines repeat those that Playwright needs turned off.
UNWANTED = """AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades LensOverlay MediaRouter
    PaintHolding OptimizationHints NetworkTimeServiceQuerying AimEnabled PreconnectToSearch
    RenderDocument InitialWebUI WebUIReloadButton WebUIOmniboxPopup WebUIOmniboxAimPopup"""
# Its own toolbar, an emulated GPU and a new frame for each page take a third of the time.
LEAN = ["--disable-gpu", "--disable-software-rasterizer", f"--disable-features={','.join(UNWANTED.split())}"]
DEVICES = {
    "phone": {"viewport": {"width": 360, "height": 720}, "is_mobile": True, "has_touch": True, "color_scheme": "dark"},
    "desktop": {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"},
}

expect.set_options(timeout=30_000)


class Tab:
    def __init__(self, page, device, origin):
        self.page, self.device, self.faults = page, device, []
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and self.faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith((origin, "data:")) or self.faults.append(sent.url))

    def control(self, name, within=None):
        """A button or a link."""
        place = self.page.locator(within) if within else self.page
        return place.get_by_role("button", name=name).or_(place.get_by_role("link", name=name)).first

    def press(self, name, within=None):
        """One that leads to another page."""
        with self.page.expect_event("load"):
            self.control(name, within).click()

    def key(self, key):
        with self.page.expect_event("load"):
            self.page.keyboard.press(key)

    def unfold(self, name, within="main"):
        self.page.locator(within).locator("summary", has_text=name).first.click()

    def box(self, label, within="main"):
        return self.page.locator(within).get_by_label(label).locator("visible=true").first

    def says(self, text, within="main"):
        expect(self.page.locator(within).first).to_contain_text(text, use_inner_text=True)

    def download(self, name):
        with self.page.expect_download() as started:
            self.control(name).click()
        return Path(started.value.path()).read_bytes()

    def check(self, screen):
        """It fits the screen, axe finds nothing serious, and no script has failed or left the machine."""
        self.page.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")
        if folder := os.environ.get("DRILLS_SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{screen}-{self.device}.png", full_page=True)
        width = self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= DEVICES[self.device]["viewport"]["width"], screen
        violations = Axe().run(self.page).response["violations"]
        serious = [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")]
        assert (serious, self.faults) == ([], []), screen


@contextmanager
def tab_at(browser, device, link):
    context = browser.new_context(**DEVICES[device])
    try:
        tab = Tab(context.new_page(), device, link.partition("/link/")[0])
        tab.page.goto(link)
        yield tab
        assert tab.faults == []
    finally:
        context.close()
