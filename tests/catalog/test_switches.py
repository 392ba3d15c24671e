import pytest

from fabricgen.catalog.switches import ETHERNET

# The most logical ports that NVIDIA's port guide gives for each model.
LOGICAL_PORTS = {
    **dict.fromkeys(["SN2201", "SN2201_M", "SN2410", "SN2700"], 64),
    "SN3420": 96,
    **dict.fromkeys(["SN3700C", "SN3700", "SN4600C", "SN4600", "SN4700"], 128),
    **dict.fromkeys(["SN5400", "SN5600", "SN5600D", "SN5610"], 256),
    **dict.fromkeys(["SN5640", "SN6600_LD"], 512),
}


@pytest.mark.parametrize("name", LOGICAL_PORTS)
def test_the_breakouts_add_up_to_the_published_port_count(name):
    platform = ETHERNET[name]

    assert max(len(platform.ports_at(speed)) for speed in platform.speeds) == LOGICAL_PORTS[name]
