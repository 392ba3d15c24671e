"""The addresses that a network's `addresses` gives to hosts and leaves."""

from collections.abc import Iterable

from fabricgen.findings import Mistake, Report
from fabricgen.findings.phrases import quoted, suggest
from fabricgen.intent.tenants import TenantVlan
from fabricgen.plan.evpn.host_keys import parse_host_key
from fabricgen.plan.ledger import Fixed
from fabricgen.plan.model import Addressing
from fabricgen.plan.pools import usable
from fabricgen.values.addresses import Prefix, format_address


class PinnedAddresses:
    """Those of one network, on all the fabrics that carry it."""

    def __init__(self, network: str, spec: TenantVlan) -> None:
        self._network = network
        self._spec = spec
        self._members: dict[str, None] = {}  # Every name that a pin could have.
        self._takers: dict[tuple[str, Addressing], str] = {}

    def check(self, name: str, families: tuple[Addressing, ...]) -> None:
        position, versions = self._spec.at("addresses", name), set()
        for address in self._spec.addresses[name]:
            text, version = format_address(address), Prefix.of_one(address).version
            family = next((f for f in families if f.subnet.version == version), None)
            if family is None:
                key = "subnet6" if version == 6 else "subnet"
                message = f"{text} needs a `{key}`"
                raise Mistake("intent-missing-key", message, "add one, or remove this", position)
            if address not in (room := usable(family.subnet)):
                message = f"{text} is not a usable address of {family.subnet}"
                hint = f"use one from {format_address(room[0])} to {format_address(room[-1])}"
            elif address == family.gateway:
                message, hint = f"{text} is the gateway of {self._network}", "choose a free address"
            elif version in versions:
                message, hint = f"this gives two IPv{version} addresses", "give one of each family"
            else:
                versions.add(version)
                continue
            raise Mistake("intent-conflict", message, hint, position)

    def among(self, keys: Iterable[str], family: Addressing) -> dict[str, Fixed]:
        """The pins of one fabric's leaves and host interfaces, by their keys in the lock."""
        pins: dict[str, Fixed] = {}
        for key in keys if self._spec.addresses else ():
            device, interfaces = parse_host_key(key)
            names = [device, *(f"{device}:{each}" for each in interfaces if each)]
            self._members.update(dict.fromkeys(names))
            for name in names:
                for address in filter(family.subnet.holds, self._spec.addresses.get(name, ())):
                    position = self._spec.at("addresses", name)
                    if self._takers.setdefault((name, family), key) != key:
                        message = f"{device} has several interfaces in {self._network}"
                        hint = f"name the one that is meant, like `{names[-1]}`"
                        raise Mistake("intent-conflict", message, hint, position)
                    if key in pins:
                        message = f"line {pins[key].position.line} already pins this interface"
                        raise Mistake("intent-conflict", message, "pin it once", position)
                    pins[key] = Fixed(format_address(address), position)
        return pins

    def report_unknown(self, report: Report) -> None:
        for name in (name for name in self._spec.addresses if name not in self._members):
            message = f"{quoted(name)} is no host or leaf in {self._network}"
            hint = suggest(name, self._members, "put it in the network, or remove this")
            position = self._spec.key_at("addresses", name)
            report.error("intent-unknown-reference", message, hint, position)
