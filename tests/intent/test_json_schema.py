import json

import jsonschema
import pytest
import yaml

from tests.support.workspace import EXAMPLES, example, run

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
