"""Four of NVIDIA's designs as intents, which have to render the vendor's settings and no others."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from ruamel.yaml import YAML

from fabricgen.change.normalizing import normalized
from fabricgen.nvue.tree import leaves
from fabricgen.stages.compiling import compile_intent
from tests.support.changes import read
from tests.support.programs import third_party
from tests.support.workspace import run, slow_but

HERE = Path(__file__).parent
# Each intent's name, with the vendor's folder and the release that the intent names.
DESIGNS = {
    "evpn-symmetric": ("cumulus-reference/evpn-symmetric", 9),
    "evpn-mh": ("cumulus-reference/evpn-mh", 9),
    "2-8-5-200": ("nvidia-era/2-8-5-200/yaml", 13),
    "2-4-5-800-plane1": ("nvidia-era/2-4-5-800-plane1", 16),
}
SECRETS = {"hashed-password", "secret"}


class Design(NamedTuple):
    intent: Path
    folder: Path  # The vendor's, which may have a cable list too.
    configs: Path  # Its configs alone.
    switches: dict


def with_banners(text, switches):
    """The vendor's prose is not kept here. It differs between switches only in their names."""
    banners = {
        json.dumps(switch.tree["system"]["message"]).replace(name, "{name}")
        for name, switch in switches.items()
    }
    if len(banners) == 1:
        banners = {"*": banners.pop()}
    else:
        banners = {n: json.dumps(each.tree["system"]["message"]) for n, each in switches.items()}
    return text + "".join(
        f'  - {{match: "{names}", fill: true, nvue: {{system: {{message: {banner}}}}}}}\n'
        for names, banner in banners.items()
    )


@pytest.fixture(scope="module", params=slow_but(list(DESIGNS), "evpn-mh", "2-4-5-800-plane1"))
def design(request, tmp_path_factory):
    name, own = request.param, tmp_path_factory.mktemp("design")
    folder, minor = third_party(f"corpus/nvue/{DESIGNS[name][0]}"), DESIGNS[name][1]
    shutil.copytree(folder, own / "configs", ignore=shutil.ignore_patterns("*.dot"))
    for file in HERE.glob("*.yaml"):
        shutil.copy(file, own)
    texts = {file.name: file.read_text() for file in (own / "configs").iterdir()}
    switches = read(texts, None if minor == 9 else minor).switches
    intent = own / f"{name}.yaml"
    intent.write_text(with_banners(intent.read_text(), switches))
    return Design(intent, folder, own / "configs", switches)


def changes(old, new):
    return json.loads(run("diff", "--all", "--format", "json", old, new).stdout)["changes"]


def test_diff_shows_no_change_either_way(design):
    assert changes(design.configs, design.intent) == []
    assert changes(design.intent, design.configs) == []


def settings(switch, release):
    found = leaves(normalized(switch, release, is_read=True))
    return {path: None if path[-1] in SECRETS else value for path, value in found}


def test_no_setting_is_left_alone_as_unmanaged(design):
    compiled = compile_intent(design.intent)

    assert not compiled.has_errors
    assert compiled.site.switches.keys() == design.switches.keys()
    for name, ours in compiled.site.switches.items():
        assert settings(ours, ours.release) == settings(design.switches[name], ours.release)


def test_every_planned_cable_is_in_the_vendors_topology(design):
    """That also has cables to servers and simulated devices, and some that no switch uses."""
    if not any(design.folder.glob("*.dot")):
        pytest.skip("the folder has no topology")
    found = changes(design.folder, design.intent)

    assert found != []
    assert [each for each in found if "remove far end" not in json.dumps(each)] == []


def values_in(node):
    """An alias counts as all that it stands for."""
    below = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return sum(map(values_in, below)) or 1


def test_few_values_are_raw(design):
    load = YAML(typ="safe").load
    files = [load(design.intent)]
    files += (load(design.intent.with_name(name)) for name in files[0]["include"])
    raw = sum(values_in(o["nvue"]) for each in files for o in each["overrides"] if "nvue" in o)
    theirs = sum(len(list(leaves(switch.tree))) for switch in design.switches.values())

    assert 0 < raw <= theirs / 6
    assert values_in(files) <= theirs / 3
