"""Guides, templates, source code and other programs' data, which only quote or resemble configs."""

import re

from fabricgen.read.lookalikes import contents, guides, names, templates
from fabricgen.read.lookalikes.sample import Sample
from fabricgen.read.source import Source

_HOSTNAME = re.compile(r"""(?:\bsystem hostname|^ +hostname:) +["']?\w""", re.MULTILINE)


def lookalike(source: Source) -> str | None:
    """What the file is, if no reader may have it.

    A name can mislead, as in the backup `leaf1.example.pl`. So it counts for nothing against a
    file that is NVUE from end to end, if that is a whole config or the user asked for it.
    """
    sample = Sample(source)
    by_name = names.kind_of(source)
    if by_name and not (
        sample.is_plain_nvue and (source.is_named or _HOSTNAME.search(source.text))
    ):
        return by_name
    if source.text.startswith("# Written by fabricgen"):
        return None
    return contents.kind_of(sample) or templates.kind_of(sample) or guides.kind_of(sample)
