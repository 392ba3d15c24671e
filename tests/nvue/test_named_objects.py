"""Holds the table of named objects against the schema of every release."""

from functools import cache

import pytest

from fabricgen.nvue.dialect import lift
from fabricgen.nvue.named_objects import KINDS, USES
from fabricgen.nvue.patterns import Patterns
from fabricgen.nvue.references import undefined_references
from fabricgen.nvue.schema import schema_of
from fabricgen.nvue.tree import leaves, merged, nested
from fabricgen.values.releases import MINORS, Release

NAME = "swp_unheard_of"
# The last words of the paths that take text or keys, and refer to no object of the config.
NO_REFERENCE = {
    "prose": """
        description remark contact location system-contact system-location system-name full-name
        post-login post-logout pre-login log-prefix name hostname firewall-name program-name
        nas-identifier target-name pool-name label port-id remote-id agent-remoteid-circuitid
        vendor-class-id vendor-class aspath-exp filter:match model nvue-api-version version
    """,
    "addresses and numbers": """
        address source-address gateway network aggregate-route range static listen-range backup
        prefix rdnss static-group neighbor:ipv4 neighbor:ipv6 lladdr translate-ip translate-port
        source-ip dest-ip ip listening-address head-end-replication rp group-range member-address
        server collector destination trap-destination domain-name-server access subnet
        mac mac-address dest-mac source-mac dest-mac-mask source-mac-mask translate-mac static-mac
        anycast-mac fabric-mac system-mac identifier acceptable-master srv6-sid host
        rd rt soo mac-vrf-soo ext-community-rt ext-community-soo route-target both import export
        community large-community as aggregator-as member-as rule:match bgp:peer peers
        conditional-disaggregation interfaces-match
        vlan vni area distance rule virtual-router session ptp port dest-port source-port tcp-port
        udp-port traffic-class tc switch-priority multicast-switch-priority priority-group dscp pcp
        ingress-service-pool egress-service-pool one-minute five-minute fifteen-minute
        mss all-mss-except rate-above memory sample-interval value mask offset property selector
        filter authorization garbage-collection-threshold oid included excluded
    """,
    "words of a fixed set": """
        up down permit deny recent established invalid new related tcp-cwr tcp-ece fragment
        ack all fin none psh rst syn urg inbound outbound control-plane warning-only next-rule exit
        ext-learn is-router delay failed incomplete noarp permanent probe reachable stale onlink
        breakout protocol protocols app counter counter-type stats-type threshold log standard local
        trigger:acl buffer l1 l2 l3 tunnel dropmon component policer trap rib nexthop-tracking
        advertise-origin nhg-per-origin errors-extension egress-policy ingress-policy reboot
        cumulus-bgp-path-mib cumulus-sensor-mib cumulus-status-mib trap-snmp-auth-failures
        authentication-order radius tacacs ldap
        drop-type drop-reason severity metric scope referrals router:bfd do-spx:active-profile
    """,
    "definitions that nothing refers to": """
        channel drop-filter static-host static-binding msdp-mesh-group advance-buffer-config
        egress-queue-mapping traffic-pool hft:profile do-spx:profile repository unit control
        authorized-key trusted-ca-keys snippet user
    """,
    "things outside the config": """
        certificate ca-certificate client-certificate crl crl-file crl-check key
        domain domain-name search dnssl default-url provision-url distribution pool ignore
        command command-path encrypted-folder exclude-user allow-users deny-users principals
        spiffe-id security:group base-dn bind-dn filter:group passwd shadow cn gidnumber memberuid
        uid uidnumber userpassword otlp-destination
    """,
    "ports that need no config": "transceiver service-port uplink downlink interfaces",
    "secrets, and what is kept below them": """
        password hashed-password current-password secret shared-secret md5-key username view
        readonly-community readonly-community-v6 community-password auth-md5 auth-sha encrypt-aes
        encrypt-des engine-id
    """,
    "lifting makes a VRF of it": "dhcp-server-v4 dhcp-server-v6",
    "system-relay-incomplete reports it": "server-group server-group-name",
}


def open_places(node, path=()):
    """The path of each table and each free text, and what to write there."""
    for key, child in (node.fields or {}).items():
        yield from open_places(child, (*path, key))
    if node.entries:
        yield (*path, "1"), {}
        yield from open_places(node.entries, (*path, "1"))
    elif any(form.type == "text" for form in (node.items or node).forms):
        yield path, NAME


@cache
def places_of(minor):
    return dict(open_places(schema_of(minor)))


def is_accounted_for(tree, tables, words):
    found = {match.path for patterns in (USES, tables) for match in patterns.find(tree)}
    for path, value in leaves(tree):
        keys = [key for key in path if key not in ("1", NAME)]
        if path not in found and words.isdisjoint((keys[-1], ":".join(keys[-2:]))):
            return value in ("enabled", "pool", 1)  # Lifting has added it.
    return True


def test_every_key_that_can_hold_a_name_is_accounted_for():
    tables = Patterns((f"{kind.table.replace(' 1 ', ' * ')} *", kind) for kind in KINDS)
    words = set(" ".join(NO_REFERENCE.values()).split())
    newest = {path: (minor, value) for minor in MINORS for path, value in places_of(minor).items()}

    forgotten = [
        " ".join(path)
        for path, (minor, value) in newest.items()
        if not is_accounted_for(lift(nested(path, value), Release(minor)), tables, words)
    ]

    assert forgotten == []


def in_schema(path):
    return any(schema_of(minor).at(path) for minor in MINORS)


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.noun)
def test_each_use_is_in_a_schema_and_needs_its_definition(kind):
    assert in_schema((*kind.table.split(), NAME))
    for use in kind.uses:
        paths = [path for path, _ in Patterns([(use, kind)]).paths() if in_schema(path)]
        assert paths, use
        for *above, last in paths:
            at = tuple("1" if key == "*" else key for key in above)
            tree = nested((*at, NAME), {}) if last == "*" else nested((*at, last), NAME)
            definition = nested((*kind.table.replace("*", "1").split(), NAME), {})

            def missing(tree):
                return [each.kind for each in undefined_references(tree, ()) if each.name == NAME]

            assert missing(tree) == [kind], (at, last)
            assert missing(merged(tree, definition)) == [], (at, last)
