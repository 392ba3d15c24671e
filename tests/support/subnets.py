"""Intents and dumps of InfiniBand fabrics that exist already."""

import re
import shutil
from pathlib import Path

from tests.support.workspace import ROOT

DGX_POD = """\
version: 1
name: pod
hosts:
  dgx:
    names:
      - a05-p1-dgx-01-c[01-18],a06-p1-dgx-02-c[01-18],a07-p1-dgx-03-c[01-18],a08-p1-dgx-04-c[01-18]
      - b05-p1-dgx-05-c[01-18],b06-p1-dgx-06-c[01-18],b07-p1-dgx-07-c[01-18],b08-p1-dgx-08-c[01-18]
  managers: {{names: b11-p1-cufm-02}}
fabrics:
  compute:
    type: infiniband
    hosts: [dgx, managers]
    guids: {dump}
    subnet_manager: {{hosts: managers}}
    classes: {{training: {{sl: 1, share: 80}}}}
tenants:
  red:
    id: 1
    hosts: a05-p1-dgx-01-c[01-18],a08-p1-dgx-04-c[01-18]
    infiniband: {{class: training}}
  blue: {{id: 2, hosts: "b08-p1-dgx-08-c[01-18]"}}
"""


def existing(workspace):
    """Put the dump of the `infiniband-existing` example in the workspace."""
    return Path(shutil.copy(ROOT / "intent/infiniband-existing.txt", workspace.folder))


def add_port(root, device, guid, link_layer="InfiniBand"):
    """As the kernel shows an RDMA device's port."""
    port = root / f"sys/class/infiniband/{device}/ports/1"
    (port / "gids").mkdir(parents=True, exist_ok=True)
    (port / "gids/0").write_text(f"fe80:0000:0000:0000:{guid.to_bytes(8).hex(':', 2)}\n")
    (port / "link_layer").write_text(f"{link_layer}\n")


def forget_history(workspace):
    """Make the lock one of a release that recorded no managers and no PKeys."""
    text, count = re.subn(
        r"    (managers .*|pkeys):\n(      .*\n)+", "", workspace.lock.read_text()
    )
    assert count
    workspace.lock.write_text(text)


def files_below(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}
