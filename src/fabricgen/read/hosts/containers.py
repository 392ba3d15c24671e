"""The variables that a Dockerfile, a compose file or a Kubernetes manifest gives a container."""

import re
from collections.abc import Iterator

import yaml

from fabricgen.read.hosts.launches import NAME, assignments_in
from fabricgen.read.hosts.notes import HostFileKind, Launch, Notes, Variables, variable
from fabricgen.read.source import SiteReading, Source

_DOCKERFILE = re.compile(r"(?:.*\.)?(?:Docker|Container)file(?:[._-][\w.-]+)?", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"^[ \t]*(FROM|ENV|RUN)[ \t](?:.*\\[ \t]*\n(?:[ \t]*#.*\n)*)*.*", re.MULTILINE
)
_SPACED = re.compile(rf"\s*ENV\s+({NAME})\s+[\"']?([^\s\"'$]+)[\"']?\s*")
_MANIFEST = re.compile(r"^(?:apiVersion|services):", re.MULTILINE)
_MENTION = re.compile(NAME)
_DEFAULTED = re.compile(r"\$\{\w+:?-([^${}]+)\}")
_CONF = "/etc/nccl.conf"
_LARGEST = 1 << 20  # Aliases and nesting make a parse of more too slow to try on every file.


def is_dockerfile(source: Source) -> bool:
    is_named = _DOCKERFILE.fullmatch(source.path.name) and source.path.suffix not in (".j2", ".md")
    found = _INSTRUCTION.finditer(source.text) if is_named else ()
    return any(
        _MENTION.search(each[0]) and (each[1] == "ENV" or _CONF in each[0]) for each in found
    )


def read_dockerfile(source: Source, reading: SiteReading) -> Iterator[Notes]:
    notes, stages = Notes(source, HostFileKind.CONFIG, reading, has_commands=True), [Variables()]
    for found in _INSTRUCTION.finditer(source.text):
        if found[1] == "FROM":
            stages.append({})
        for number, line in enumerate(
            found[0].split("\n"), source.index_of_line(found.start()) + 1
        ):
            if spaced := _SPACED.fullmatch(line):
                position = notes.at(number, spaced.start(2) + 1, len(spaced[2]))
                stages[-1][spaced[1]] = variable(spaced[1], spaced[2], position)
            if found[1] == "ENV":
                stages[-1] |= _in_line(line, number, notes)
            elif _CONF in line:  # NCCL takes the environment first, and then the file's first line.
                stages[-1] = _in_line(line.replace("echo", "    "), number, notes) | stages[-1]
    # Whoever runs the image may add more.
    notes.launches += [Launch(each, in_container=True, is_partial=True) for each in stages if each]
    yield notes


def is_manifest(source: Source) -> bool:
    text = source.text
    is_yaml = source.path.suffix in (".yaml", ".yml") and "{{" not in text and len(text) < _LARGEST
    if not (is_yaml and _MENTION.search(text) and _MANIFEST.search(text)):
        return False
    return bool(next(read_manifest(source, SiteReading())).launches)


def read_manifest(source: Source, reading: SiteReading) -> Iterator[Notes]:
    notes = Notes(source, HostFileKind.CONFIG, reading, has_commands=True)
    try:
        nodes = list(yaml.compose_all(source.text, yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError):
        nodes = []
    seen = set[int]()
    for node in nodes:
        if id(node) in seen or isinstance(node, yaml.ScalarNode):
            continue
        seen.add(id(node))
        fields = _fields(node)
        nodes += fields.values() if isinstance(node, yaml.MappingNode) else node.value
        if variables := _variables(fields, notes):
            is_partial = not fields.keys().isdisjoint(("envFrom", "env_file", "<<", "extends"))
            notes.launches.append(Launch(variables, True, is_partial or "data" in fields))
    yield notes


def _fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _variables(container: dict[str, yaml.Node], notes: Notes) -> Variables:
    found: Variables = {}

    def add(name: object, node: yaml.Node, text: object) -> None:
        if isinstance(name, str) and _MENTION.fullmatch(name):
            value = _DEFAULTED.sub(r"\1", text) if isinstance(text, str) else "$"
            start, end = node.start_mark.index, node.end_mark.index
            at = notes.source.text.find(value, start, end)
            position = notes.at_offset(max(at, start), len(value) * (at >= 0))
            is_known = value and not re.search("[$<]", value)
            found[name] = variable(name, value if is_known else None, position)

    for entry in map(_fields, _items(container.get("env"))):
        if name := entry.get("name"):
            add(name.value, entry.get("value", name), "value" in entry and entry["value"].value)
    # A ConfigMap's data is for the containers that name it in `envFrom`.
    for key, node in _fields(container.get("environment") or container.get("data")).items():
        add(key, node, node.value)
    for node in _items(container.get("environment")):
        if isinstance(node, yaml.ScalarNode):
            add(node.value.partition("=")[0], node, node.value.partition("=")[2])
    for node in filter(None, map(container.get, ("command", "args"))):
        last = node.end_mark.line + bool(node.end_mark.column > node.start_mark.column)
        for index in range(node.start_mark.line, max(last, node.start_mark.line + 1)):
            line = "".join(notes.source.lines[index : index + 1])
            found |= _in_line(line, index + 1, notes)
    return found


def _in_line(line: str, number: int, notes: Notes) -> Variables:
    code = re.sub(r"(?:^|\s)#.*|\becho\b.*", "", line[:4000])
    return {name: f for each in assignments_in(code, number, notes) for name, f in each.items()}
