"""Runs a site's fabrics, one after the other."""

import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fabricgen.findings import Invalid
from fabricgen.lab.ethernet.existing import bootable
from fabricgen.lab.ethernet.fabric import LabFabric
from fabricgen.lab.ethernet.run import EthernetLab
from fabricgen.lab.ethernet.scenes import Computation
from fabricgen.lab.infiniband.run import SubnetLab
from fabricgen.lab.infiniband.subnet import LabSubnet
from fabricgen.lab.options import Options
from fabricgen.lab.rig.job import CheckResult
from fabricgen.lab.shipped import Shipped
from fabricgen.network.topology import Topology
from fabricgen.site.model import Site

Outcomes = Generator[tuple[str, CheckResult], None, None]  # Each with its fabric.


def run_fabrics(
    site: Site,
    topology: Topology,
    names: tuple[str, ...],
    shipped: Shipped,
    compute: Computation,
    options: Options,
) -> Outcomes:
    """Raises Missing before anything is booted, if any of the fabrics cannot run here."""

    def whole(name: str) -> LabFabric:
        if site.is_from_files or name in site.custom_fabrics:
            return bootable(site, topology, name)
        return LabFabric.whole(site.planned_part(), topology, name)

    labs = {
        name: SubnetLab.prepare(LabSubnet.whole(site, topology, name), shipped, options)
        if name in site.subnets
        else EthernetLab.prepare(whole(name), shipped, compute, options)
        for name in names
    }
    if options.keep and options.keep.exists() and any(options.keep.iterdir()):
        raise Invalid(f"{options.keep} is not empty", "give --keep a new folder")
    for name, lab in labs.items():
        with _work_folder(options.keep, name) as work, closing(lab.run(work)) as outcomes:
            yield from ((name, outcome) for outcome in outcomes)


@contextmanager
def _work_folder(keep: Path | None, fabric: str) -> Iterator[Path]:
    if keep:
        (keep / fabric).mkdir(parents=True)
        yield (keep / fabric).resolve()
    else:
        with tempfile.TemporaryDirectory(prefix="fabricgen-lab-") as folder:
            yield Path(folder)
