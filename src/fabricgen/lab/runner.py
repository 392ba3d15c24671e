"""Runs a site's fabrics, one after the other."""

import tempfile
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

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


class Part(NamedTuple):
    """The part of a site that a fabric is booted from, and that its routes are computed for."""

    site: Site
    topology: Topology
    compute: Computation


def run_fabrics(parts: Mapping[str, Part], shipped: Shipped, options: Options) -> Outcomes:
    """Raises Missing before anything is booted, if any of the fabrics cannot run here."""

    def prepare(name: str) -> SubnetLab | EthernetLab:
        site, topology, compute = parts[name]
        if name in site.subnets:
            return SubnetLab.prepare(LabSubnet.whole(site, topology, name), shipped, options)
        whole = bootable if site.is_read else LabFabric.whole
        return EthernetLab.prepare(whole(site, topology, name), shipped, compute, options)

    labs = {name: prepare(name) for name in parts}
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
