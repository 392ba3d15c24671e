"""Plans a custom fabric, which has names and cables, and nothing to allocate."""

from fabricgen.findings import Mistake
from fabricgen.findings.phrases import did_you_mean, quoted
from fabricgen.intent.custom import Custom
from fabricgen.plan.cabling.design import End, ends_of
from fabricgen.plan.cabling.listing import Row, distinct, listing_of
from fabricgen.plan.context import Planning
from fabricgen.plan.ledger import Ledger
from fabricgen.plan.management import request_management
from fabricgen.plan.model import PlannedSwitch
from fabricgen.site.listed import ListedEnd
from fabricgen.site.model import MANAGEMENT_PORTS


def plan_custom(name: str, fabric: Custom, planning: Planning, ledger: Ledger) -> None:
    groups, report = fabric.groups.values(), planning.report
    if not groups:
        hint = "add a group, like `oob: {names: oob1, platform: SN2201}`"
        raise Mistake("intent-missing-key", "there is no switch", hint, fabric.at("groups"))
    report.each(groups, lambda g: planning.name_switches(g.names, g.at("names"), "rename it"))
    planning.named_fabrics.add(name)
    for group_name, group in fabric.groups.items():
        stated = {"role": group.role} if group.role else {}
        planning.overrides.enrol(group.names, fabric=name, group=group_name, **stated)
        for switch in group.names:
            role, position = group.role or "leaf", group.at("names")
            planned = PlannedSwitch(switch, name, fabric, role, group.platform, position)
            planning.plan.switches[switch] = planned
            planning.check_release(fabric, group.platform, switch)
            if group.role:
                planning.plan.stated_roles[switch] = group.role
    request_management(None, {n: n for g in groups for n in g.names}, planning, ledger)


def list_custom_cables(fabrics: dict[str, Custom], planning: Planning) -> None:
    """This comes last, since a cable may lead to any device of the intent."""
    plan, rows = planning.plan, list[Row]()
    with planning.report.all_steps():
        for name, fabric in fabrics.items():
            with planning.report.step():
                rows += _own_rows(name, fabric, planning)
    planned = {ends[side]: ends[1 - side] for ends in map(ends_of, plan.cables) for side in (0, 1)}
    rows = distinct(rows, planning)
    planning.report.each(rows, lambda row: _check_free(row, planned))

    def with_role(end: ListedEnd) -> ListedEnd:
        role = plan.stated_roles.get(end.device, end.role)
        if end.device in planning.inventory.group_of:
            role = "host"
        elif end.device in plan.switches.keys() - planning.custom_switches:
            role = plan.switches[end.device].role
        return end._replace(role=role)

    plan.listed = [row.listed._replace(a=with_role(row.a), b=with_role(row.b)) for row in rows]


def _own_rows(name: str, fabric: Custom, planning: Planning) -> list[Row]:
    switches = planning.plan.switches
    own = {switch.name for switch in switches.values() if switch.fabric_name == name}
    listing = listing_of(fabric, planning)
    rows = [row for row in listing.rows if row.a.device in own or row.b.device in own]

    def check(row: Row) -> None:
        if row.a.device not in own and row.b.device not in own:
            a, b = row.a.device, row.b.device
            message = f"neither {quoted(a)} nor {quoted(b)} is a switch of this fabric"
            hint = did_you_mean(a, own, did_you_mean(b, own, "add one of them to a group"))
            raise Mistake("intent-unknown-reference", message, hint, row.position)
        if any(end.device in switches and end.port in MANAGEMENT_PORTS for end in (row.a, row.b)):
            message = "the cables of switches' management ports are no part of a fabric"
            planning.report.warning("intent-unused", message, "remove this", row.position)
            rows.remove(row)

    planning.report.each(() if listing.is_file else listing.rows, check)
    return rows


def _check_free(row: Row, planned: dict[End, End]) -> None:
    for end in (row.a[:2], row.b[:2]):
        if end in planned:
            message = f"{' '.join(end)} is already cabled to {' '.join(planned[end])}"
            hint = "choose a free port, such as one of a downlink with no hosts"
            raise Mistake("intent-conflict", message, hint, row.position)
