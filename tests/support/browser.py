"""Headless Chromium, kept off the network."""

from contextlib import contextmanager

from tests.support.programs import program

_FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=_FLAGS)
