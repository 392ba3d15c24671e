"""Every file of a Site."""

from itertools import chain

from fabricgen.render.air import air_files
from fabricgen.render.ansible.files import ansible_files
from fabricgen.render.cabling import cabling_files
from fabricgen.render.hosts import host_files
from fabricgen.render.output import Output
from fabricgen.render.schedulers import scheduler_files
from fabricgen.render.subnets import subnet_files
from fabricgen.render.switches import switch_files
from fabricgen.site.model import Site

_RENDERERS = (
    switch_files,
    host_files,
    subnet_files,
    cabling_files,
    air_files,
    scheduler_files,
    ansible_files,
)


def site_files(site: Site) -> list[Output]:
    return list(chain.from_iterable(renderer(site) for renderer in _RENDERERS))
