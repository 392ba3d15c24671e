"""OpenSM's files."""

from collections.abc import Iterator
from functools import partial

from fabricgen.render.output import EXECUTABLE, Output
from fabricgen.render.templates import fill
from fabricgen.site.model import Site

_SHARED_FILES = ("partitions.conf", "qos-policy.conf", "root-guids.conf", "node-name-map")


def subnet_files(site: Site) -> Iterator[Output]:
    for name, subnet in site.subnets.items():
        config, folder = subnet.config, f"opensm/{name}"
        # With no full member, nobody can use a partition, and OpenSM logs errors about it.
        partitions = [partition for partition in config.partitions if partition.full]
        for file in _SHARED_FILES:
            text = partial(fill, f"opensm/{file}", config=config, partitions=partitions)
            yield Output(f"{folder}/{file}", text)
        installer = partial(fill, "opensm/install.sh", config=config)
        yield Output(f"{folder}/install.sh", installer, EXECUTABLE)
        for manager in config.managers:
            text = partial(fill, "opensm/opensm.conf", config=config, manager=manager)
            yield Output(f"{folder}/{manager.host}/opensm.conf", text)
