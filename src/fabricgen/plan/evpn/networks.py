"""Tenants' networks: their numbers, references to them, and the addresses in them."""

from collections.abc import Iterable

from fabricgen.addresses import Prefix, format_address
from fabricgen.findings import AlreadyReported, Mistake, Report
from fabricgen.intent import tenants
from fabricgen.plan.evpn.host_keys import carried_over
from fabricgen.plan.ledger import Choices, Demand, Ledger, address_of
from fabricgen.plan.model import Network
from fabricgen.plan.pools import subnet_too_small, usable
from fabricgen.plan.tenancy import VNIS_PER_TENANT, Tenancy
from fabricgen.positions import Origin, Position
from fabricgen.wording import counted, listed, quoted, suggest

RESERVED_VLANS = range(3725, 4000)


class Networks:
    def __init__(self, tenancy: Tenancy, report: Report) -> None:
        self._tenancy = tenancy
        # By `tenant/name`. None stands for a network with a mistake in it.
        self._networks: dict[str, Network | None] = {}
        self._is_complete = False
        with report.step():
            for tenant, name in self._names(report):
                self._networks[f"{tenant}/{name}"] = None
                with report.step():
                    self._networks[f"{tenant}/{name}"] = self._define(tenant, name)

    def _names(self, report: Report) -> list[tuple[str, str]]:
        names: list[tuple[str, str]] = []
        with report.step():
            report.each(
                self._tenancy.tenants.items(),
                lambda item: names.extend((item[0], name) for name in item[1].networks),
            )
            self._is_complete = True
        return names

    def _define(self, tenant_name: str, name: str) -> Network:
        tenant = self._tenancy.tenants[tenant_name]
        wishes = tenant.networks[name]
        if wishes.vlan in RESERVED_VLANS:
            message = f"Cumulus Linux keeps VLANs 3725 to 3999 for itself, {wishes.vlan} among them"
            raise Mistake("intent-unsupported", message, "use another VLAN", wishes.at("vlan"))
        vni = wishes.vni or tenant.id * VNIS_PER_TENANT + wishes.vlan
        return Network(
            name=f"{tenant_name}/{name}",
            vlan=wishes.vlan,
            vni=vni,
            route_target=f"{tenant.id}:{vni}",
            vrf=self._tenancy.vrf(tenant_name) if wishes.subnet else None,
            subnet=wishes.subnet,
            gateway=_gateway(wishes),
            static=wishes.static,
            position=wishes.at("vlan"),
            vni_origin=Origin(wishes.at("vni"), 1) if wishes.vni else Origin(wishes.at("vlan")),
            subnet_origin=Origin(wishes.at("subnet"), 1),
        )

    def all(self) -> list[Network]:
        return [self._get(name) for name in self._networks]

    def _get(self, name: str) -> Network:
        if (network := self._networks[name]) is None:
            raise AlreadyReported
        return network

    def candidates(self, reference: str, position: Position) -> list[str]:
        """The networks that `tenant/name` or a bare name could mean."""
        found = [name for name in self._networks if reference in (name, name.partition("/")[2])]
        if found:
            return found
        if not self._is_complete:
            raise AlreadyReported
        names = [name if "/" in reference else name.partition("/")[2] for name in self._networks]
        hint = suggest(reference, dict.fromkeys(names), "add it to a tenant's `networks`")
        message = f"no network is named {quoted(reference)}"
        raise Mistake("intent-unknown-reference", message, hint, position)

    def find(self, reference: str, host: str | None, position: Position) -> Network:
        """The only network so called, else the one in the host's tenant."""
        found = self.candidates(reference, position)
        if len(found) == 1:
            return self._get(found[0])
        own = f"{self._tenancy.tenant_of(host)}/{reference}" if host else None
        if own in found:
            return self._get(own)
        whose = f"{host} is in none of their tenants" if host else "these ports have no hosts"
        raise Mistake(
            "intent-unknown-reference",
            f"`{reference}` could be {listed(found, 'or')}, and {whose}",
            f"write it in full, like {found[0]}",
            position,
        )

    def assign_addresses(
        self, network: Network, leaves: list[str], hosts: list[str], ledger: Ledger
    ) -> dict[str, int]:
        """Hosts count up through `static`, and leaves down from the top of the subnet."""
        subnet, static = network.subnet, network.static or range(0)
        if subnet is None or network.gateway is None:
            return {}
        tenant, _, name = network.name.partition("/")
        wishes = self._tenancy.tenants[tenant].networks[name]
        hosts = hosts if static else []
        top = range(subnet.last - 1, max(static.stop - 1, subnet.first), -1)
        demands = [
            Demand(
                hosts,
                Choices.addresses(static),
                "address",
                "static",
                wishes.at("static"),
                lambda: _too_few_static(wishes, static, len(hosts)),
            ),
            Demand(
                leaves,
                Choices.addresses(top),
                "address",
                "subnet",
                wishes.at("subnet"),
                lambda: _no_room_for_leaves(wishes, subnet, static, len(leaves)),
            ),
        ]
        table = f"addresses {network.name}@{network.vni}"
        held = carried_over(
            ledger.held_by("addresses", network.name, network.vni, self._networks), hosts
        )
        labels = ledger.allocate(table, demands, held, [format_address(network.gateway)])
        return {owner: address_of(label) for owner, label in labels.items()}


def _gateway(wishes: tenants.Network) -> int | None:
    subnet, static = wishes.subnet, wishes.static
    if subnet is None:
        if key := next(filter(wishes.gives, ("gateway", "static")), None):
            message = f"`{key}` needs a `subnet`"
            raise Mistake("intent-missing-key", message, "add one, or remove this", wishes.at(key))
        return None
    room = usable(subnet)
    if len(room) < 2:
        raise subnet_too_small("subnet", subnet, 8, "a gateway and a leaf", wishes.at("subnet"))
    gateway = wishes.gateway or room[0]
    hint = f"use addresses from {format_address(room[0])} to {format_address(room[-1])}"
    ends: dict[str, Iterable[int]] = {"gateway": [gateway]}
    ends["static"] = (static[0], static[-1]) if static else ()
    for key, addresses in ends.items():
        if any(address not in room for address in addresses):
            raise Mistake(
                "intent-conflict", f"`{key}` is not within {subnet}", hint, wishes.at(key)
            )
    if static and gateway in static:
        message = f"`static` includes the gateway, {format_address(gateway)}"
        raise Mistake("intent-conflict", message, "leave it out of the range", wishes.at("static"))
    return gateway


def _too_few_static(wishes: tenants.Network, static: range, needed: int) -> Mistake:
    return Mistake(
        "intent-pool-too-small",
        f"`static` holds {counted(len(static), 'address')}, and it must hold {needed}",
        f"extend it to at least {format_address(static.start + needed - 1)}",
        wishes.at("static"),
    )


def _no_room_for_leaves(
    wishes: tenants.Network, subnet: Prefix, static: range, leaves: int
) -> Mistake:
    need = f"the gateway, the hosts and an address at the top for each of {counted(leaves, 'leaf')}"
    last_static = subnet.last - 1 - leaves - ((wishes.gateway or 0) >= static.stop)
    if not static or last_static < static.start:
        needed = max(max(static.stop - subnet.first, 2) + leaves + 1, subnet.size + 1)
        return subnet_too_small("subnet", subnet, needed, need, wishes.at("subnet"))
    return Mistake(
        "intent-pool-too-small",
        f"{subnet} must have room for {need}, and `static` reaches too high",
        f"end `static` at {format_address(last_static)}, or use a larger subnet",
        wishes.at("static"),
    )
