"""A Debian tree with user-mode Linux and FRR, for fabrics that the running kernel cannot carry."""

import os
import platform
import shlex
import shutil
import signal
import subprocess
import tempfile
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from fabricgen.lab.machine import Missing, environment, require, supervised

SET_UP = "fabricgen lab --set-up-guest"

_SUITE = "trixie"
_PACKAGES = "frr,iproute2,kmod,mount,python3,user-mode-linux"
_KERNEL = "usr/bin/linux.uml"
_LIBRARIES = "usr/lib/x86_64-linux-gnu"
_USUAL_LOADER, _OWN_LOADER = "/lib64/ld-linux-x86-64.so.2", "./ld.so"
_INIT = "usr/sbin/fabricgen-init"
_INIT_SCRIPT = """#!/bin/sh
export PATH=/usr/sbin:/usr/bin
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t hostfs -o "hostfs=$WORK" none /mnt && . /mnt/start.sh
sync
echo o >/proc/sysrq-trigger
sleep 60
"""
_START_SCRIPT = """modprobe -a ipv6 veth bridge vxlan vrf 8021q macvlan bonding
modprobe -a sch_ingress cls_flower act_gact
for family in ipv4 ipv6; do
    for n in 1 2 3; do echo 65536 >/proc/sys/net/$family/neigh/default/gc_thresh$n; done
done
cd /mnt && python3 {arguments}
"""


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fabricgen/guest")


@dataclass(frozen=True, slots=True)
class Guest:
    folder: Path

    @property
    def is_ready(self) -> bool:
        return (self.folder / _INIT).exists()

    def set_up(self, mirror: str | None = None) -> None:
        """Download and unpack it. The folder appears only once it is whole."""
        if self.is_ready:
            return
        if self.folder.exists() and any(self.folder.iterdir()):
            raise Missing(f"{self.folder} holds something else: give --guest an empty folder")
        if platform.machine() != "x86_64":
            raise Missing("the guest exists for x86-64 only: use a kernel with VRFs, and FRR 10")
        require({"mmdebstrap": "mmdebstrap", "tar": "tar"})
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder.parent) as scratch:
            archive, tree = Path(scratch, "guest.tar"), Path(scratch, "guest")
            mirrors = filter(None, [mirror or _configured_mirror()])
            options = "--variant=essential", f"--include={_PACKAGES}"
            _succeed("mmdebstrap", *options, _SUITE, archive, *mirrors)
            tree.mkdir()
            # The files become the user's, and none stays setuid.
            plain = "--no-same-owner", "--no-same-permissions", "--exclude=./dev/*"
            _succeed("tar", "-xf", archive, "-C", tree, *plain)
            shutil.rmtree(tree / "usr/lib/modules", ignore_errors=True)
            (tree / "usr/lib/modules").symlink_to("uml/modules")
            _use_own_loader(tree / _KERNEL)
            (tree / _INIT).write_text(_INIT_SCRIPT)
            (tree / _INIT).chmod(0o755)
            tree.rename(self.folder)

    def running(
        self, log: Path, python_arguments: list[str], memory: int
    ) -> AbstractContextManager[subprocess.Popen[bytes]]:
        """Run Python in the log's folder, the only one of this machine that the guest writes to."""
        work, root = log.parent.resolve(), self.folder.resolve()
        for path in (work, root):
            if any(char.isspace() or char in ",\"'" for char in str(path)):
                raise Missing(f"{path}: a kernel's command line cannot hold this path")
        (work / "start.sh").write_text(_START_SCRIPT.format(arguments=shlex.join(python_arguments)))
        (work / _OWN_LOADER).symlink_to(root / _LIBRARIES / Path(_USUAL_LOADER).name)
        command = ["env", f"LD_LIBRARY_PATH={root / _LIBRARIES}"]
        command += [str(root / _KERNEL), f"mem={memory}M", f"uml_dir={work}", f"WORK={work}"]
        command += "root=/dev/root", "rootfstype=hostfs", f"rootflags={root}", "ro"
        command += f"init=/{_INIT}", "con=null", "con0=null,fd:1", "quiet"
        # The guest's memory is a file in TMPDIR. It needs SIGTERM to end its helper processes.
        return supervised(command, log, {"TMPDIR": "/dev/shm", "HOME": str(work)}, signal.SIGTERM)


def _use_own_loader(kernel: Path) -> None:
    """The kernel is a program of this machine, but needs the guest's newer C library.

    It cannot be started through that library's loader, which would move its heap. So it is made
    to name a loader in the folder that it runs in.
    """
    usual = _USUAL_LOADER.encode()
    own = _OWN_LOADER.encode().ljust(len(usual), b"\0")
    kernel.write_bytes(kernel.read_bytes().replace(usual, own, 1))


def _configured_mirror() -> str | None:
    """Where this machine gets Debian from. Without one, mmdebstrap has its own default."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False).stdout.split()
    return next((uri for uri in answer if uri.startswith("http")), None)


def _succeed(*command: str | Path) -> None:
    with subprocess.Popen(command, env={**os.environ, **environment()}, stdout=2) as process:
        try:
            if process.wait():
                raise Missing(f"the guest could not be set up, since {command[0]} failed")
        finally:
            process.terminate()  # Lets mmdebstrap tidy up after an interrupt.
            process.wait()
