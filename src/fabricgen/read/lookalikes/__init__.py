"""Guides, templates, source code and other programs' data, which only quote or resemble configs."""

import re

from fabricgen.read.hosts import containers
from fabricgen.read.lookalikes import contents, guides, names, templates
from fabricgen.read.lookalikes.sample import GUIDE, Sample
from fabricgen.read.nvue.excerpts import GREETING, configs_in
from fabricgen.read.nvue.screen import as_shown
from fabricgen.read.source import Source

_NEARLY_ALL = 0.85
_HOSTNAME = re.compile(r"""(?:\bsystem hostname|^ +hostname:) +["']?\w""", re.MULTILINE)


def lookalike(source: Source) -> str | None:
    """What the file is, if no reader may have it.

    A name can mislead, as in the backup `leaf1.example.pl`. So it counts for nothing against a
    file that is NVUE from end to end, if that is a whole config or the user asked for it.
    """
    if containers.is_dockerfile(source) or containers.is_manifest(source):
        return None  # Only the variables of NCCL and UCX are read from these.
    sample = Sample(as_shown(source))
    if sample.has_prompts and _is_nearly_all_shown(sample, source):
        return None
    by_name = names.kind_of(source)
    if by_name and not (
        sample.is_plain_nvue
        and (source.is_named or _HOSTNAME.search(source.text) or names.is_domain_name(source))
    ):
        return by_name
    if source.text.startswith("# Written by fabricgen"):
        return None
    if sample.has_prompts and configs_in(source):
        # A terminal may have shown anything beside the config, but a guide quotes prompts too.
        is_recorded = sample.source is not source or GREETING.match(source.text)
        return None if is_recorded else guides.kind_of(sample)
    return contents.kind_of(sample) or templates.kind_of(sample) or guides.kind_of(sample)


def _is_nearly_all_shown(sample: Sample, source: Source) -> bool:
    """A whole config with a title and a fence round it is a log, even in Markdown."""
    if "nv config show" not in sample.opening or names.kind_of(source) != GUIDE:
        return False
    whole = (each for each in configs_in(source) if _HOSTNAME.search(each.text))
    return sum(len(Sample(each).lines) for each in whole) >= _NEARLY_ALL * len(sample.lines)
