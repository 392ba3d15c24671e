"""The lab's side of `uses` and `allow`, without booting it."""

import json

from fabricgen.lab.slicing import SizeLimit
from fabricgen.lab.translate.switch import translate
from fabricgen.values.addresses import format_address
from tests.build.test_sharing import holds
from tests.lab.test_design import designed
from tests.support.border import with_overrides
from tests.support.sharing import sharing


def test_the_routing_model_expects_what_the_lab_does_of_each_call(workspace):
    calls = designed(workspace, sharing(), SizeLimit(10, 64)).job.calls
    items = [
        {
            "from": format_address(call.source.address),
            "to": format_address(call.target.address),
            "port": f"{call.protocol}/{call.port}",
            "reach": call.outcome == "answered",
        }
        for call in calls
        if call.outcome != "unanswered" and "swp" not in call.source.nodes[0]
    ]

    assert {call.outcome for call in calls} == {"dropped", "unanswered", "answered"}
    holds(workspace, sharing(rest=f"expect: {json.dumps(items)}\n"))


def test_an_acl_becomes_filters_in_the_order_of_its_rules(workspace):
    found = translate(workspace.site(sharing()).switches["u1"])
    lines = [line for line in found.node.tc if "vlan110" in line and " protocol ip " in line]

    assert found.unmodelled == []
    assert any(line.endswith("ip_proto tcp dst_port 8000-8100 action pass") for line in lines)
    assert any(line.endswith("tcp_flags 0x10/0x10 action pass") for line in lines)
    assert lines[-1].endswith("flower dst_ip 10.9.0.0/24 action drop")


def test_a_match_that_is_not_translated_is_named(workspace):
    rule = "{acl: {from-vlan110-ipv4: {rule: {'1': {match: {ip: {ttl: 1}}, action: {deny: {}}}}}}}"
    text = sharing(rest=with_overrides(f"{{match: u1, nvue: {rule}}}"))

    assert translate(workspace.site(text).switches["u1"]).unmodelled == [
        "acl from-vlan110-ipv4 rule 1 match ip ttl"
    ]
