"""Reads the files of cables that an intent names, for the planners, which read no such format."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from fabricgen.findings import Invalid, Report
from fabricgen.findings.phrases import quoted
from fabricgen.findings.positions import Position
from fabricgen.inputs.files import FileSource
from fabricgen.inputs.project import hint_for
from fabricgen.plan.context import CableReader
from fabricgen.read.source import SiteReading, load
from fabricgen.site.listed import ListedCable


def cable_reader(files: FileSource, report: Report, seen: set[str] | None = None) -> CableReader:
    """`seen` gains the identity of each file that is read."""

    @cache  # Several fabrics may name the list of a whole site.
    def read(path: Path) -> Sequence[ListedCable]:
        from fabricgen.read.cabling import listing

        try:
            source = load(path, files)
        except OSError as error:
            hint = hint_for(error, "give a path from this file's folder")
            raise Invalid(f"{quoted(path, 200)} cannot be read: {error.strerror}", hint) from None
        if seen is not None:
            seen.add(files.identity(path))
        reading = SiteReading()
        if is_known := listing.recognises(source):
            listing.read([source], reading)
        report.extend(reading.report)
        if not is_known or (reading.report.findings and not reading.links):
            message = f"no cable can be read from {quoted(path, 200)}"
            raise Invalid(message, "name a topology.dot, a cables.csv, or an Air or clab topology")
        for skipped in reading.skipped:
            message = f"{skipped.what} went unused, since {skipped.reason}"
            report.info("intent-unused", message, "complete or remove them", Position(str(path)))
        return reading.links

    return read
