"""What the switch's release would refuse."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.lint.rule import Fault, rule
from fabricgen.lint.traffic import Network
from fabricgen.nvue.check import Kind, explain
from fabricgen.positions import culprit
from fabricgen.site.model import RELEASE


def _refused(network: Network, kind: Kind) -> Iterator[Fault]:
    explained: dict[object, tuple[str, str]] = {}
    for switch, view in network.switches():
        for refusal in (refusal for refusal in view.refusals if refusal.kind == kind):
            origins, path = switch.origins, refusal.path
            is_about_key = kind != "invalid" or refusal.value is None
            origin = origins.keys.get(path) if is_about_key else None
            claimed = [claim.origin for claim in origins.claims if claim.touches(path)]
            origin = origin or culprit(*claimed, origins.of(RELEASE))
            # One raw line can stand for many ports, and has one explanation.
            key = origin, switch.release, path[-1]
            if key not in explained:
                explained[key] = explain(refusal, switch.release)
            message, hint = explained[key]
            yield Fault(origin, (switch.name,), f"{message}.", hint)


@rule("nvue-literal-secret", Severity.ERROR, waivable=False)
def literal_secret(network: Network) -> Iterator[Fault]:
    """A raw tree holds a password, key or SNMP community.

    It would be written to files that are committed.
    """
    return _refused(network, "secret")


@rule("nvue-unknown-key", Severity.ERROR)
def unknown_key(network: Network) -> Iterator[Fault]:
    """The release has no such path.

    The switch refuses the whole configuration. Maintenance releases add a few paths that the
    schema lacks: waive the rule for those, and they are written as they stand.
    """
    return _refused(network, "unknown")


@rule("nvue-invalid-value", Severity.ERROR)
def invalid_value(network: Network) -> Iterator[Fault]:
    """The release does not accept a value.

    The switch refuses the whole configuration.
    """
    return _refused(network, "invalid")


@rule("nvue-undefined-name", Severity.ERROR)
def undefined_name(network: Network) -> Iterator[Fault]:
    """A VRF, peer group, route map or prefix list is used and not defined.

    The apply fails, or the policy that needs it lets no route through.
    """
    for switch, view in network.switches():
        for kind, name, source, table in view.routing.undefined_references():
            origin = switch.origins.of(source, (*table, name))
            message = f"{switch.name} has no {kind} `{name}`."
            yield Fault(origin, (switch.name,), message, f"define it under `{' '.join(table)}`")
