"""The subnet managers' files."""

import json
from collections.abc import Iterator
from functools import partial

from fabricgen.opensm.model import Partition, SubnetConfig
from fabricgen.opensm.ufm import requests_for
from fabricgen.rendering.output import EXECUTABLE, Output
from fabricgen.rendering.templates import fill
from fabricgen.site.model import Site

_SHARED_FILES = ("partitions.conf", "qos-policy.conf", "root-guids.conf", "node-name-map")
_UFM_TEMPLATES = (
    "ufm/partitions.conf.user_ext",
    "ufm/opensm-options.conf",
    "opensm/qos-policy.conf",
    "opensm/root-guids.conf",
)


def subnet_files(site: Site) -> Iterator[Output]:
    for name, subnet in site.subnets.items():
        # With no full member, nobody can use a partition, and OpenSM logs errors about it.
        partitions = [partition for partition in subnet.config.partitions if partition.full]
        if subnet.config.software == "ufm":
            yield from _ufm_files(f"ufm/{name}", subnet.config, partitions)
        else:
            yield from _opensm_files(name, subnet.config, partitions)


def _opensm_files(name: str, config: SubnetConfig, partitions: list[Partition]) -> Iterator[Output]:
    folder = f"opensm/{name}"
    for file in _SHARED_FILES:
        text = partial(fill, f"opensm/{file}", config=config, partitions=partitions)
        yield Output(f"{folder}/{file}", text)
    installer = partial(fill, "opensm/install.sh", name=name, config=config)
    yield Output(f"{folder}/install.sh", installer, EXECUTABLE)
    for manager in config.managers:
        text = partial(fill, "opensm/opensm.conf", config=config, manager=manager)
        yield Output(f"{folder}/{manager.host}/opensm.conf", text)


def _ufm_files(folder: str, config: SubnetConfig, partitions: list[Partition]) -> Iterator[Output]:
    """UFM writes partitions.conf itself, and copies its files to its own standby."""
    for template in _UFM_TEMPLATES:
        text = partial(fill, template, config=config, partitions=partitions)
        yield Output(f"{folder}/{template.partition('/')[2]}", text)
    yield Output(f"{folder}/install.sh", partial(fill, "ufm/install.sh", config=config), EXECUTABLE)
    calls = []
    for partition in partitions:
        for request in requests_for(partition):
            file = f"{partition.name}/{request.name}.json"
            calls.append(f"{request.method} {request.path} {file}\n")
            yield Output(f"{folder}/rest/{file}", partial(_as_json, request.body))
    if calls:
        yield Output(f"{folder}/rest/requests.txt", partial("".join, calls))


def _as_json(body: object) -> str:
    return json.dumps(body, indent=2) + "\n"
