"""Writes docs/topology.png: the hall example's Spectrum-X fabric, as its report draws it."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.support.browser import chromium  # noqa: E402


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        report = Path(folder, "hall.html")
        command = "-m", "fabricgen", "report", ROOT / "intent/hall.yaml", "-o", report
        subprocess.run([sys.executable, *command], check=True)
        page = browser.new_page(viewport={"width": 1080, "height": 900})
        page.goto(report.as_uri())
        page.locator("#fabric-spx > .card").screenshot(path=ROOT / "docs/topology.png")


if __name__ == "__main__":
    main()
