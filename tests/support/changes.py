"""Small sites, compared in memory."""

from dataclasses import replace
from pathlib import Path

from fabricgen.change.comparison import compare
from fabricgen.change.grouping import group_changes
from fabricgen.findings.positions import Origin, Position
from fabricgen.network.model import Network
from fabricgen.read.reader import read_site
from fabricgen.read.source import Source
from fabricgen.site.model import Site
from fabricgen.site.origins import Origins
from fabricgen.values.releases import Release

NOWHERE = Origins(Origin(Position("test"), 0))


def read(texts, minor=16):
    """`texts` are by file name."""
    sources = [Source(Path(name), text, text.encode()) for name, text in texts.items()]
    return read_site(sources, minor and Release(minor)).site


def as_commands(settings):
    return "".join(f"nv set {line}\n" for line in settings.split(";") if line)


def config(settings, minor=16):
    """A site with the one switch `a`. Semicolons separate its settings."""
    return read({"a.nv": as_commands(f"system hostname a;{settings}")}, minor)


def switch(settings="", is_read=True, **facts):
    """The same, with other facts about the switch. One that is not read is an intent's."""
    own = replace(config(settings).switches["a"], **{"is_release_stated": True, **facts})
    return Site(is_read=is_read, switches={"a": own})


def compared(old, new):
    return compare(old, new, Network(new))


def lines(changes):
    return [f"{group.effect}: {group.what}" for group in group_changes(changes, in_full=True)]


def shown(old, new):
    return lines(compared(old, new).changes)
