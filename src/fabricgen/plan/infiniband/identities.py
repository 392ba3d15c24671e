"""Matches the rows of a subnet's GUID files with its devices."""

from pathlib import Path

from fabricgen.findings import Mistake
from fabricgen.intent.infiniband import Infiniband
from fabricgen.names import as_ranges
from fabricgen.plan.context import Planning
from fabricgen.plan.infiniband.guids import RULE, GuidRow, read_guids
from fabricgen.plan.rails.fabric import RailPlan
from fabricgen.wording import closest, counted, listed, quoted

Identity = tuple[str, int | None]  # A host and its rail, or a switch and None.


def read_guid_files(fabric: Infiniband, planning: Planning) -> dict[Identity, GuidRow]:
    """Later files win; within one file, nothing may be said twice."""

    def read_file(numbered_name: tuple[int, str]) -> dict[Identity, GuidRow]:
        index, name = numbered_name
        position = fabric.at("guids", index)
        path = Path(position.file).parent / name
        try:
            text = planning.files.read_text(path)
        except (OSError, ValueError) as error:
            message = f"{quoted(name)} cannot be read: {getattr(error, 'strerror', error)}"
            hint = "give a path from this file's folder"
            raise Mistake(RULE, message, hint, position) from None
        rows: dict[Identity, GuidRow] = {}
        for row in read_guids(text, str(path), planning.report):
            if (first := rows.setdefault((row.device, row.rail), row)) is not row:
                message = f"{_describe(row)} is already on line {first.guid_position.line}"
                planning.report.error(RULE, message, "keep one of the rows", row.device_position)
        return rows

    rows: dict[Identity, GuidRow] = {}
    for file_rows in planning.report.each(enumerate(fabric.guids), read_file):
        rows.update(file_rows)
    owners: dict[int, GuidRow] = {}
    for row in rows.values():
        if (first := owners.setdefault(row.guid, row)) is not row:
            message = f"{_describe(row)} has the GUID of {_describe(first)} ({first.guid_position})"
            planning.report.error(RULE, message, "every port has its own", row.guid_position)
    return rows


def _describe(row: GuidRow) -> str:
    return row.device if row.rail is None else f"{row.device} rail {row.rail}"


def match_guids(
    fabric: Infiniband, rails: RailPlan, rows: dict[Identity, GuidRow], planning: Planning
) -> dict[Identity, int]:
    report = planning.report
    wanted: dict[Identity, None] = dict.fromkeys((name, None) for name in rails.switches.values())
    for host, attachment in rails.hosts.items():
        wanted.update(dict.fromkeys((host, rail) for rail in range(attachment.nics.count)))
    switches = set(rails.switches.values())
    strangers = []
    for identity, row in rows.items():
        if identity in wanted:
            continue
        if row.device in switches:
            message = f"{row.device} is a switch, which has no rails"
            report.error(RULE, message, "leave its rail empty", row.device_position)
        elif row.device in rails.hosts:
            count = rails.hosts[row.device].nics.count
            message = f"{row.device} has {counted(count, 'rail')}, and this row is for none of them"
            report.error(RULE, message, f"give a rail from 0 to {count - 1}", row.device_position)
        elif row.device not in planning.inventory.group_of:
            strangers.append(row)
    missing = list(dict.fromkeys(device for device, rail in wanted if (device, rail) not in rows))
    if strangers:
        names = list(dict.fromkeys(row.device for row in strangers))
        match = closest(names[0], missing)
        message = f"the fabric `{rails.name}` has no {listed(as_ranges(names), 'or')}"
        hint = f"did you mean `{match}`?" if match else "remove the rows of devices that are gone"
        report.warning("intent-unused", message, hint, strangers[0].device_position, names)
    if missing:
        _warn_of_missing(fabric, rails, missing, planning)
    return {identity: row.guid for identity, row in rows.items() if identity in wanted}


def _warn_of_missing(
    fabric: Infiniband, rails: RailPlan, missing: list[str], planning: Planning
) -> None:
    effects = []
    if any(device in rails.hosts for device in missing):
        effects.append("a port with no GUID joins no tenant")
    if set(missing) & set(root_switches(rails)):
        effects.append("OpenSM has to guess the root switches")
    planning.report.warning(
        "intent-guid-missing",
        f"GUIDs are missing for {listed(as_ranges(missing))}, so"
        f" {' and '.join(effects) or 'tools cannot show those names'}",
        "add them to a file of `device,rail,guid` rows under `guids`",
        fabric.at("guids"),
        missing,
    )


def root_switches(rails: RailPlan) -> list[str]:
    top = "core" if rails.shape.units_per_pod else "spine"
    return [name for switch, name in rails.switches.items() if switch.role == top]
