"""The files of ansible/. `group_vars` and `host_vars` are never written: they are the user's."""

from collections.abc import Iterator
from functools import partial

from fabricgen.change.waves import waves
from fabricgen.render.ansible.inventory import inventory_groups
from fabricgen.render.output import Output
from fabricgen.render.templates import fill
from fabricgen.site.model import Site


def ansible_files(site: Site) -> Iterator[Output]:
    yield _filled("ansible.cfg")
    yield _filled("inventory.yml", groups=inventory_groups(site, waves(site)))


def _filled(path: str, **values: object) -> Output:
    return Output(f"ansible/{path}", partial(fill, f"ansible/{path}", **values))
