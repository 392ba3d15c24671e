"""Existing configs, linted from memory."""

import tempfile
import textwrap
from pathlib import Path

from fabricgen.findings import Report
from fabricgen.network.model import Network
from fabricgen.nvue.tree import merged, nested
from fabricgen.read.nvue.file import read_nvue
from fabricgen.read.source import Source
from fabricgen.rendering.site_files import site_files
from fabricgen.stages.examining import read_configs
from tests.support.workspace import Workspace


def texts_of(*files):
    return {file.name: file.read_text() for file in files}


def rendered_texts(intent):
    with tempfile.TemporaryDirectory() as folder:
        return {
            output.path: output.text()
            for output in site_files(Network(Workspace(folder).site(intent)))
        }


def lint_texts(texts, **options):
    """`texts` are by file name."""
    sources = [Source(Path(name), text, text.encode()) for name, text in texts.items()]
    return read_configs(sources, **options)


def lint_one(text, name="leaf1.nv", **options):
    return lint_texts({name: textwrap.dedent(text).lstrip("\n")}, **options)


def places(compiled):
    return [(each.rule, each.position.file, each.position.line) for each in compiled.findings]


def from_commands(text, release):
    """All that these `nv set` commands say, even `up` beside `down`. Each must be understood."""
    report = Report()
    file = read_nvue(Source.of(Path("switch.nv"), text.encode()), release, report)
    assert report.findings == []
    return merged(*(nested(path, value) for path, value, _ in file.settings))


def switch_text(name, number, *more, mtu=9216):
    """A small config, whose loopback ends in `number`."""
    lines = [f"system hostname {name}", f"interface swp1-2 link mtu {mtu}", *more]
    lines += [f"interface lo ip address 10.0.0.{number}/32"] * bool(number)
    return "".join(f"nv set {line}\n" for line in lines)
