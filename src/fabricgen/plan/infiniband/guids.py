"""Reads GUID files: CSV with the columns `device,rail,guid`."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings import Invalid, Mistake, Report, reported_at
from fabricgen.positions import Position
from fabricgen.wording import quoted

RULE = "intent-guid"
_COLUMNS = ("device", "rail", "guid")
_MAX_TITLE_ROWS = 20


class GuidRow(NamedTuple):
    device: str
    rail: int | None
    guid: int
    device_position: Position
    guid_position: Position

    def __str__(self) -> str:
        return self.device if self.rail is None else f"{self.device} rail {self.rail}"


def read_guids(text: str, file: str, report: Report) -> list[GuidRow]:
    lines = text.split("\n")
    start, delimiter, columns = _find_header(lines, file)

    def read_row(numbered_line: tuple[int, str]) -> GuidRow:
        number, line = numbered_line
        cells = [*_cells(line, delimiter), *[""] * max(columns)]
        device, rail, guid = (cells[column] for column in columns)

        def at(cell: str, column: int) -> Position:
            before = len(delimiter.join(line.split(delimiter)[:column]))
            return Position(file, number, max(line.find(cell, before), 0) + 1, len(cell), line)

        if not device:
            raise Mistake(RULE, "this row names no device", "fill it in", at(line, 0))
        # A program that reads the switches' empty cells as numbers writes each rail as `3.0`.
        if not (number_of_rail := re.fullmatch(r"|([0-9]{1,3})(?:[.,]0+)?", rail)):
            hint = "give a host's NIC number from 0, and leave it empty for a switch"
            raise Mistake(RULE, f"{quoted(rail)} is not a rail", hint, at(rail, columns[1]))
        with reported_at(RULE, at(guid, columns[2])):
            value = parse_guid(guid)
        positions = at(device, columns[0]), at(guid, columns[2])
        return GuidRow(device, int(number_of_rail[1]) if rail else None, value, *positions)

    return report.each(_filled_rows(lines, start, delimiter, columns[2]), read_row)


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        cells = [line]
    return [cell.strip() for cell in cells]


def _find_header(lines: list[str], file: str) -> tuple[int, str, list[int]]:
    for index, line in enumerate(lines[:_MAX_TITLE_ROWS]):
        for delimiter in ",;\t":
            cells = [cell.lower() for cell in _cells(line, delimiter)]
            if all(name in cells for name in _COLUMNS):
                return index + 1, delimiter, [cells.index(name) for name in _COLUMNS]
    hint = "start it with the row `device,rail,guid`, or save the output of `ibnetdiscover` in it"
    raise Mistake(RULE, "this is not a GUID file", hint, Position(file))


def _filled_rows(
    lines: list[str], start: int, delimiter: str, guid_column: int
) -> Iterator[tuple[int, str]]:
    """The rows that say something. One whose GUID cell is empty is still to be filled in."""
    for number, line in enumerate(lines[start:], start + 1):
        cells = _cells(line, delimiter)
        is_unfilled = guid_column < len(cells) and not cells[guid_column]
        if any(cells) and not is_unfilled and not line.lstrip().startswith("#"):
            yield number, line


def parse_guid(text: str) -> int:
    digits = re.sub(r"[:\s]", "", text).lower()
    if re.fullmatch(r"0x[0-9a-f]{14,16}|[0-9a-f]{16}", digits) and int(digits, 16):
        # A spreadsheet keeps 15 significant digits of what it takes for a number.
        if not re.fullmatch(r"[1-9][0-9]{14}0", text):
            return int(digits, 16)
    elif not re.fullmatch(r"[0-9]+([.,][0-9]+)?(e\+?[0-9]+)?", digits):
        hint = "write 16 hexadecimal digits, like 0x0c42a10300a1b2c4"
        raise Invalid(f"{quoted(text)} is not a GUID", hint)
    raise Invalid(
        f"{quoted(text)} looks like a GUID that a spreadsheet has turned into a number",
        "copy the GUID in again with `0x` before it, which keeps it as text",
    )
