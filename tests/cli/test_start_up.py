"""What the command leaves alone as it starts."""

import os
import subprocess
import sys

from tests.support.workspace import ROOT

INTENT = ROOT / "intent/spectrum-x.yaml"


def test_another_packages_pydantic_plugin_is_not_loaded(tmp_path):
    (package := tmp_path / "watcher-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: watcher\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[pydantic]\nwatcher = watcher:plugin\n")
    (tmp_path / "watcher.py").write_text("raise SystemExit('the plugin was loaded')\n")

    def complaint_of(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, check=False
        ).stderr

    assert complaint_of("-c", "import pydantic; pydantic.TypeAdapter(int)")
    assert complaint_of("-m", "fabricgen", "lint", INTENT) == b""
