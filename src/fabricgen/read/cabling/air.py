"""NVIDIA Air's topology JSON."""

import re
from collections.abc import Iterator

from fabricgen.findings import Mistake, Report
from fabricgen.inputs.yaml_reader import YamlList, YamlMap, read_yaml
from fabricgen.read.source import Source, no_cable
from fabricgen.site.listed import ListedCable, ListedEnd

_LINKS = re.compile(r'"links"\s*:\s*\[')
_AIRS_OWN = re.compile(r'"links"\s*:\s*\[\s*\[|"content"\s*:\s*\{\s*"(?:nodes|links|oob)"')


def recognises(source: Source) -> bool:
    """Many programs store a graph as nodes and links, but not with interfaces."""
    text = source.text
    is_graph = text.lstrip().startswith("{") and '"nodes"' in text and bool(_LINKS.search(text))
    return is_graph and bool(_AIRS_OWN.search(text))


def links(source: Source, report: Report) -> Iterator[ListedCable]:
    try:
        # JSON is YAML, but for its tabs, and the YAML reader knows positions.
        document = read_yaml(source.text.replace("\t", " "), str(source.path), Report())
    except Mistake as mistake:
        no_cable(report, "This is not valid JSON", mistake.finding.hint, mistake.finding.position)
        return
    content = document.get("content", document)
    listed = content.get("links") if isinstance(content, YamlMap) else None
    if not isinstance(listed, YamlList):
        no_cable(report, "This has no `content.links`", "export it again", source.at())
        return
    for ends, position in zip(listed, listed.value_positions, strict=True):
        # A word in place of an end, such as `outbound`, is no device.
        cabled = [end for end in ends if not isinstance(end, str)] if isinstance(ends, list) else []
        if not cabled or len(ends) != 2 or not all(map(_is_end, cabled)):
            hint = "give it two ends, each with a `node` and an `interface`"
            no_cable(report, "This is no cable", hint, position)
        elif len(cabled) == 2:
            a, b = (ListedEnd(str(end["node"]), str(end["interface"])) for end in cabled)
            yield ListedCable(a, b, cabled[0].value_positions["interface"])


def _is_end(end: object) -> bool:
    return isinstance(end, YamlMap) and all(end.get(key) for key in ("node", "interface"))
