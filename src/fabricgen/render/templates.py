"""The Jinja templates of text files. They lay values out, and decide nothing."""

import re
from functools import cache
from pathlib import Path

from jinja2 import FileSystemLoader, StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from fabricgen.addresses import format_address
from fabricgen.opensm.model import FULL_MEMBER_BIT
from fabricgen.render.output import BANNER

_PACKAGE = Path(__file__).resolve().parents[1]
# Inside the package once it is installed, and beside `src/` in a checkout.
_FOLDER = (
    _PACKAGE / "templates"
    if (_PACKAGE / "templates").is_dir()
    else _PACKAGE.parents[1] / "templates"
)


@cache
def _environment() -> SandboxedEnvironment:
    environment = SandboxedEnvironment(
        loader=FileSystemLoader(_FOLDER),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals["banner"] = BANNER
    environment.filters.update(
        address=format_address,
        guid=lambda guid: f"{guid:#018x}",
        full_member=lambda pkey: pkey | FULL_MEMBER_BIT,
        object_name=lambda name: re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-"),
    )
    return environment


def fill(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.j2").render(values)
