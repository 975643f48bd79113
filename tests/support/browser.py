"""A real browser for tests of pages. It reaches files and loopback, and nothing else."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from playwright.sync_api import Page, sync_playwright

from tests.support.prerequisites import ON_WINE, need

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_FLAGS = [
    "--disable-gpu-compositing",  # painting the page through SwiftShader is slower
    # WebGL without a graphics card.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    # Routes do not see the browser's own requests, so no outside name may resolve either.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
]

_PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0}


@dataclass
class Tab:
    page: Page
    errors: list[str] = field(default_factory=list)
    """Console errors, uncaught exceptions, and dialogs such as `alert`."""
    blocked: list[str] = field(default_factory=list)
    """The outside addresses that the page asked for."""


@contextmanager
def chromium():
    """The browser. Only one may be open at a time, so give its fixture module scope at most."""
    need(not ON_WINE, "Wine has no browser")
    names = ("chromium", "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        path = found or playwright.chromium.executable_path
        need(os.access(path, os.X_OK), "Chromium is not installed")
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def firefox():
    """The system's own, driven over WebDriver BiDi."""
    path = need(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox is not installed")
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=path,
            firefox_user_prefs=_PREFERENCES,
            downloads_path=folder,
        )
        browser.downloads = Path(folder)  # it sends no event for a file that the page made
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def open_tab(browser, url=None, *, width=1280, height=800, **options):
    """A tab with storage of its own. `options` go to Playwright's `new_context`."""
    if browser.browser_type.name != "chromium":
        options = {}  # Firefox has no command to emulate media, or to grant the clipboard
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        context.set_default_timeout(60_000)
        tab = Tab(context.new_page())

        def block(route):
            tab.blocked.append(route.request.url)
            route.abort()

        def hear(message):
            if message.type == "error":
                tab.errors.append(message.text)

        def dismiss(dialog):
            tab.errors.append(f"{dialog.type}: {dialog.message}")
            dialog.dismiss()

        context.route(_is_outside, block)
        tab.page.on("console", hear)
        tab.page.on("pageerror", lambda error: tab.errors.append(str(error)))
        tab.page.on("dialog", dismiss)
        if url:
            tab.page.goto(url)
        yield tab


def _is_outside(url):
    parts = urlsplit(url)
    return parts.scheme in ("http", "https") and parts.hostname not in _LOOPBACK
