"""Files with blanks in them, for a program or a person to fill in."""

import re

from fabricgen.findings.masking import leads_to_secret
from fabricgen.read.cabling import containerlab
from fabricgen.read.lookalikes.sample import NV_COMMAND, NVUE_ITEM, TEMPLATE, Sample
from fabricgen.read.placeholders import PLACEHOLDER

_MOST_BLANK = 0.2  # Of an NVUE file's lines. With fewer, each such line is reported as not read.

# Jinja's and Go's, ERB's, and Mako's.
_CONTROL = re.compile(r"^[ \t]*(?:\{%|\{\{|<%|% (?:for|if) .*:$)", re.MULTILINE)
_TAG = re.compile(r"\{\{-? *[\w.$(\"'].*?\}\}|\{%-? *[a-z]+\b.*?%\}|<%=.*?%>")
_FORMAT_OPTION = re.compile(r"--format|\b(?:docker|podman|kubectl|helm|jq|awk|sed)\b")
_YAML_VALUE = re.compile(r"\s*(?:- |[^\s:]+:(?: |$))")
_ANGLED_VALUE = re.compile(r"\s*(?:export )?[a-zA-Z][\w.]*(?: *= *| )[\"']?(?:0x)?<[^<>]*>[\"']?$")
_OPENSM_FILE = re.compile(r"(?:opensm|partitions|qos-policy).*\.conf")
_HOSTNAME = re.compile(r"\bsystem hostname |^ +hostname: ")
_BLANK_HOSTNAME = re.compile(rf"(?:{_HOSTNAME.pattern})[\"']?(?:[A-Z_]+|\S*XX\S*)[\"']?$", re.M)


def kind_of(sample: Sample) -> str | None:
    if "{{" in sample.opening or "%" in sample.opening:
        tagged = [line for line in sample.lines if _TAG.search(line) and not _is_secret(line)]
        if _CONTROL.search(sample.text) or not all(map(_FORMAT_OPTION.search, tagged)):
            return TEMPLATE
    is_named_so = any("template" in name.lower() for name in sample.source.path.parts[-2:])
    if is_named_so and _BLANK_HOSTNAME.search(sample.text):
        return TEMPLATE
    if containerlab.recognises(sample.source):  # It fills in its own variables.
        return None
    if sample.has_prompts or not re.search(r"[<$@]|__", sample.text):
        return None
    blanks = [line for line in sample.lines if _has_blank(line, sample)]
    commands = list(filter(NV_COMMAND.match, sample.lines))
    if commands or any(map(NVUE_ITEM.match, sample.lines)):
        blanks = list(filter(NV_COMMAND.match, blanks)) if commands else blanks
        is_nameless = any(map(_HOSTNAME.search, blanks))
        if commands and all("$" in line for line in blanks):  # A shell fills these in as it runs.
            most = 1 if is_nameless else max(1, len(commands) / 2)
            return TEMPLATE if len(blanks) > most else None
        are_many = len(blanks) > max(1, _MOST_BLANK * len(commands or sample.lines))
        return TEMPLATE if are_many or is_nameless else None
    # In /etc, a blank that was never filled in is a fault.
    path = sample.source.path
    is_opensms = _OPENSM_FILE.match(path.name) and "etc" not in path.absolute().parts[-3:-1]
    if is_opensms and any(not line.lstrip().startswith("#") for line in blanks):
        return TEMPLATE
    is_setting = (_YAML_VALUE.match(line) or _ANGLED_VALUE.match(line) for line in blanks)
    return TEMPLATE if not sample.is_shell and any(is_setting) else None


def _has_blank(line: str, sample: Sample) -> bool:
    found = PLACEHOLDER.search(line.partition(" #")[0])
    if not found or _is_secret(line):
        return False
    if found[0][0] != "$":
        return True
    name = re.split(r"\W", found[0].lstrip("${"))[0]
    return not any(f"{name}{after}" in sample.text for after in ("=", " in "))


def _is_secret(line: str) -> bool:
    """A config is often kept with blanks in place of its secrets."""
    return any(leads_to_secret(word.rstrip(":")) for word in line.split())
