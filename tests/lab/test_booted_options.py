"""The routing options of an EVPN fabric, on real FRR."""

import pytest

from tests.lab.test_booted import AT_REST, ISOLATION, Run
from tests.support.routing_options import OPTIONS, everything, fabric

pytestmark = pytest.mark.lab

CASES = {"all": everything(), "gateways": (*OPTIONS["gateway-pair"], *OPTIONS["auto"])}


@pytest.mark.parametrize("case", CASES)
def test_packets_get_through_and_tenants_stay_apart(workspace, case):
    run = Run(workspace, fabric(*CASES[case]))

    assert run.named("failed") == set()
    assert run.named("passed") >= AT_REST | ISOLATION
