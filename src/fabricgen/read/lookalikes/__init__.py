"""Guides, templates, source code and other programs' data, which only quote or resemble configs."""

import re

from fabricgen.read.hosts import containers
from fabricgen.read.lookalikes import contents, guides, names, templates
from fabricgen.read.lookalikes.sample import Sample
from fabricgen.read.nvue.excerpts import GREETING, configs_in
from fabricgen.read.nvue.screen import as_shown
from fabricgen.read.source import Source

_HOSTNAME = re.compile(r"""(?:\bsystem hostname|^ +hostname:) +["']?\w""", re.MULTILINE)


def lookalike(source: Source) -> str | None:
    """What the file is, if no reader may have it.

    A name can mislead, as in the backup `leaf1.example.pl`. So it counts for nothing against a
    file that is NVUE from end to end, if that is a whole config or the user asked for it.
    """
    if containers.is_dockerfile(source) or containers.is_manifest(source):
        return None  # Only the variables of NCCL and UCX are read from these.
    sample = Sample(as_shown(source))
    by_name = names.kind_of(source)
    if by_name and not (
        sample.is_plain_nvue and (source.is_named or _HOSTNAME.search(source.text))
    ):
        return by_name
    if source.text.startswith("# Written by fabricgen"):
        return None
    if sample.has_prompts and configs_in(source):
        # A terminal may have shown anything beside the config, but a guide quotes prompts too.
        is_recorded = sample.source is not source or GREETING.match(source.text)
        return None if is_recorded else guides.kind_of(sample)
    return contents.kind_of(sample) or templates.kind_of(sample) or guides.kind_of(sample)
