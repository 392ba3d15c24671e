"""Fills a secrets template as a deployment would."""

import yaml
from jinja2 import Environment, meta


def names_in(template):
    found = meta.find_undeclared_variables(Environment().parse(template))
    return {name for name in found if name.isupper()}


def filled(template, **secrets):
    """The tree of the patch. Jinja's defaults are the most forgiving that a user could have."""
    (item,) = yaml.load(Environment().from_string(template).render(secrets), yaml.CSafeLoader)
    return item["set"]
