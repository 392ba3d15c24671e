"""What a file's name and folder say that it is."""

import re

from fabricgen.read.cabling import table
from fabricgen.read.lookalikes.sample import CODE, GUIDE, TEMPLATE
from fabricgen.read.sites.paths import is_device_name, unmarked
from fabricgen.read.source import Source

ANSIBLE_TASKS, ANSIBLE_VARIABLES = "an Ansible playbook", "a file of Ansible variables"
DIFF, WEB_PAGE = "a diff", "a web page"

_SUFFIXES = {
    GUIDE: "md markdown mdx rst adoc asciidoc org tex texi pod wiki rmd qmd rtf",
    WEB_PAGE: "html htm xhtml",
    "a notebook": "ipynb",
    TEMPLATE: "j2 jinja jinja2 tmpl tpl template gotmpl tftpl erb epp mako mustache hbs ejs in",
    CODE: "py pyi pyx go js mjs cjs jsx ts tsx vue rb rs c h cc cpp cxx hpp cu cuh java kt scala cs"
    " php pl pm lua tcl exp ps1 tf tfvars hcl nix pp groovy mk cmake bats robot feature proto yang"
    " jsonnet libsonnet cue sql swift dockerfile",
    DIFF: "diff rej",
    "another program's data": "xml svg drawio toml tfstate jsonl ndjson snap sls textfsm",
}
_BY_SUFFIX = {f".{suffix}": kind for kind, each in _SUFFIXES.items() for suffix in each.split()}
_COPY = re.compile(r"(?:\.(?:bak|old|orig|save|txt)|~)+$")
_IN_A_DOMAIN = re.compile(r"([a-z][\w-]*)(?:\.[\w-]+)+\.(?:org|wiki|cc|in|md|pl|pm|py|rs|tf)")
_RECIPE = re.compile(r"(?:docker|container|vagrant|jenkins|(?:gnu)?make|just|rake)file(?:\..*)?")
_READ_ME = re.compile(r"(?:read_?me|changelog|changes|howto|contributing)(?:[._-][a-z]{2})?")
_IN_A_ROLE = {
    **dict.fromkeys(("tasks", "handlers"), ANSIBLE_TASKS),
    **dict.fromkeys(("vars", "defaults"), ANSIBLE_VARIABLES),
}


def is_domain_name(source: Source) -> bool:
    """Whether its suffix is a top-level domain, as in leaf01.example.org but not leaf01.nv.in."""
    found = _IN_A_DOMAIN.fullmatch(name := _COPY.sub("", source.path.name.lower()))
    return bool(found and is_device_name(found[1]) and unmarked(name) == name)


def kind_of(source: Source) -> str | None:
    name = _COPY.sub("", source.path.name.lower())
    suffix = name[name.rfind(".") :] if "." in name else ""
    if kind := _BY_SUFFIX.get(suffix):
        return kind
    if suffix in (".csv", ".tsv"):
        return None if table.recognises(source) else "a table that is no cable list"
    if _RECIPE.fullmatch(name):
        return CODE
    if _READ_ME.fullmatch(name):
        return GUIDE
    if suffix not in (".yml", ".yaml", ".json", ""):
        return None
    folders = source.path.absolute().parts[-4:-1]
    if not {"host_vars", "group_vars"}.isdisjoint(folders[-2:]):
        return ANSIBLE_VARIABLES
    return _IN_A_ROLE.get(folders[-1]) if folders[0] == "roles" else None
