import json

from tests.support.programs import third_party
from tests.support.workspace import ROOT


def shape(value):
    """Each path of keys, with the type of what it holds. A node's name is no key."""
    if isinstance(value, list):
        return set().union(*map(shape, value))
    if not isinstance(value, dict):
        return {(type(value),)}
    named = "nodes" in value and {"nodes": list(value["nodes"].values())}
    return {(key, *rest) for key, own in {**value, **(named or {})}.items() for rest in shape(own)}


def test_it_has_the_form_of_nvidias_own_and_every_ethernet_cable():
    ours = json.loads((ROOT / "rendered/hall/air/topology.json").read_text())
    theirs = third_party("corpus/nvue/nvidia-era/2-4-3-200/ERA-243-topology.json")
    ends = [(end["node"], end["interface"]) for link in ours["content"]["links"] for end in link]

    assert shape(ours) <= shape(json.loads(theirs.read_text()))
    assert {node for node, _ in ends} == set(ours["content"]["nodes"])
    assert len(set(ends)) == 2 * (ROOT / "rendered/hall/cabling/topology.dot").read_text().count(
        "--"
    )
