import json

import jsonschema
import pytest
import yaml
from ruamel.yaml import YAML

from fabricgen.linting.catalog import RULES, example_of
from tests.support.workspace import EXAMPLES, ROOT, example, run
from tests.test_docs import GUIDE_INTENTS

SCHEMA = json.loads(run("schema").stdout)


def test_it_is_a_schema_with_a_description_on_every_key():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    for model in (SCHEMA, *SCHEMA["$defs"].values()):
        assert all(entry["description"] for entry in model["properties"].values())


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_accepts_the_examples_and_refuses_a_misspelt_key(name):
    validate = jsonschema.Draft202012Validator(SCHEMA).validate
    validate(yaml.safe_load(example(name)))
    with pytest.raises(jsonschema.ValidationError):
        validate(yaml.safe_load(example(name).replace("platform", "platfrom")))


def accepted_intents():
    """Every passing example of a rule, every intent in the manual, and the shorthands."""
    for each in map(example_of, RULES.values()):
        if each.intent and not each.file:
            text = example(each.intent)
            yield text.replace(each.replaces, each.passes) if each.replaces else text + each.passes
    for text in GUIDE_INTENTS.values():
        yield text if "version:" in text else example("spectrum-x") + text
    yield from (path.read_text() for path in (ROOT / "intent").glob("*.yaml"))


SHORTHANDS = """
version: 1
name: 2024
hosts:
  gpu: {names: ["gpu[001:004]", gpu9], rails: {count: 2, nic: BlueField-3, speed: 400Gbps}}
fabrics:
  compute:
    type: Spectrum-X
    release: 5.10
    platform: sn5600
    hosts: [gpu]
    bfd: yes
    adaptive_routing: off
    max_hosts: "8"
    roce: {mode: LOSSLESS, ecn: {min: 150000}}
    pools: {asns: 65000-65100}
switches: {ntp: [192.0.2.1], users: }
overrides:
tenants: {red: {id: 7, hosts: gpu9}}
"""


def test_it_accepts_what_the_tool_accepts_as_an_editor_reads_it(workspace):
    validator, reader = jsonschema.Draft202012Validator(SCHEMA), YAML(typ="safe")

    assert not workspace.compile(SHORTHANDS).has_errors
    for text in {SHORTHANDS, *accepted_intents()}:
        intent = json.loads(json.dumps(reader.load(text)))
        assert [f"{list(e.path)} {e.message[:200]}" for e in validator.iter_errors(intent)] == []
