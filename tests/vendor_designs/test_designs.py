"""Four of NVIDIA's designs as intents, which have to render the vendor's settings and no others."""

import json
import re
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
    "2-8-5-200": ("nvidia-era/2-8-5-200", 13),
    "2-4-5-800-plane1": ("nvidia-era/2-4-5-800-plane1", 16),
}
BANNERS = {"before_login": "pre-login", "after_login": "post-login"}
# The cables of the vendor's topology that diff leaves out, and says so.
UNSPOKEN = {"evpn-symmetric": 17, "evpn-mh": 23, "2-8-5-200": 96}
SECRETS = {"hashed-password", "secret"}


class Design(NamedTuple):
    intent: Path
    folder: Path  # The vendor's, whole.
    texts: dict  # Its configs, in one form.
    switches: dict


def with_banners(text, switches):
    """The vendor's prose is not kept here."""
    for name, switch in switches.items():
        message = switch.tree["system"]["message"]
        banners = {key: message[own] for key, own in BANNERS.items() if own in message}
        text += f"  - {{match: {name}, banners: {json.dumps(banners)}}}\n"
    return text


@pytest.fixture(scope="module", params=slow_but(list(DESIGNS), "evpn-mh", "2-4-5-800-plane1"))
def design(request, tmp_path_factory):
    name, own = request.param, tmp_path_factory.mktemp("design")
    folder, minor = third_party(f"corpus/nvue/{DESIGNS[name][0]}"), DESIGNS[name][1]
    for file in (*HERE.glob("*.yaml"), *folder.glob("*.json")):
        shutil.copyfile(file, own / file.name)
    configs = list(folder.rglob("*.yaml")) or folder.glob("*.sh")
    texts = {file.name: file.read_text() for file in configs}
    switches = read(texts, None if minor == 9 else minor).switches
    intent = own / f"{name}.yaml"
    intent.write_text(with_banners(intent.read_text(), switches))
    return Design(intent, folder, texts, switches)


def test_diff_shows_no_change_either_way(design):
    for sides in ((design.folder, design.intent), (design.intent, design.folder)):
        report = json.loads(run("diff", "--all", "--format", "json", *sides).stdout)
        left_out = re.findall(r"(\d+) cables \(such as", json.dumps(report["skipped"]))

        assert report["changes"] == []
        assert sum(map(int, left_out)) == UNSPOKEN.get(design.intent.stem, 0)


def settings(switch, release):
    found = leaves(normalized(switch, release, is_read=True))
    return {path: None if path[-1] in SECRETS else value for path, value in found}


def test_no_setting_is_left_alone_as_unmanaged(design):
    compiled = compile_intent(design.intent)

    assert not compiled.has_errors
    assert compiled.site.switches.keys() == design.switches.keys()
    for name, ours in compiled.site.switches.items():
        assert settings(ours, ours.release) == settings(design.switches[name], ours.release)


def values_in(node):
    """An alias counts as all that it stands for."""
    below = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return sum(map(values_in, below)) or 1


def test_few_values_are_raw(design):
    """Both sides count as they are written: a leaf of YAML or a command is one setting."""
    load = YAML(typ="safe").load
    files = [load(design.intent)]
    files += (load(design.intent.with_name(name)) for name in files[0]["include"])
    raw = sum(values_in(o["nvue"]) for each in files for o in each["overrides"] if "nvue" in o)
    theirs = sum(
        len(re.findall("(?m)^nv set ", text)) or values_in(load(text)[-1]["set"])
        for text in design.texts.values()
    )

    assert 0 < raw <= theirs / 6
    assert values_in(files) <= theirs / 3
