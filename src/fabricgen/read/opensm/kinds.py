"""Tells OpenSM's files apart, by their content wherever they have any."""

import re
from enum import StrEnum

from fabricgen.opensm.iblinkinfo import is_link_listing
from fabricgen.opensm.ibnetdiscover import is_dump
from fabricgen.opensm.options import option_kinds
from fabricgen.read.opensm.launches import launches_in
from fabricgen.read.source import Source

_SNIFFED = 200_000
_LINES = 60

_POLICY = re.compile(r"(end-)?(qos-(levels?|ulps|match-rules?|setup)|port-groups?)(\s|$)")
_NAME, _KEY, _FLAGS = r"[^:=;,{}\"']*", r"=\s*0x[0-9a-fA-F]{1,5}\s*", r"(,[^:;]*)?"
# A rule shows by its PKey and colon, by its PKey and a flag, or by its first member.
_RULE = re.compile(
    rf"{_NAME}({_KEY}{_FLAGS}:\s*($|;|\w+\s*[=,;])|{_KEY},\s*(ipoib|indx0|defmember)"
    rf"|(=\s*\w+\s*)?{_FLAGS}:\s*(ALL\w*|SELF|0x[0-9a-fA-F]+)\s*(=\s*(full|limi|both)|(,.*)?;))"
)
_OF_A_RULE = re.compile(r"=\s*0x|:.*;|:\s*(ALL|SELF|0x|$)|\bipoib\b")
_GUID = re.compile(r"(0[xX][0-9a-fA-F]{1,16}|[0-9a-f]{16})(\s+[A-Za-z].*)?")
_NAMED_GUID = re.compile(r'0[xX][0-9a-fA-F]{1,16}\s+".*')
_OPTION = re.compile(r"(\w+)[ \t=]+[^\s=:]")
# Other programs have options of these names too.
_COMMON_WORDS = {"guid", "console", "daemon", "log_file", "qos", "reports", "standalone"}


class SubnetFileKind(StrEnum):
    """With the name that such a file usually has."""

    OPTIONS = "opensm.conf"
    PARTITIONS = "partitions.conf"
    POLICY = "qos-policy.conf"
    ROOTS = "root-guids.conf"
    NAMES = "node-name-map"
    INSTALLER = "install.sh"
    DUMP = "ibnetdiscover"
    LAUNCH = "opensm.service"


_MAY_BE_EMPTY = (
    SubnetFileKind.PARTITIONS,
    SubnetFileKind.POLICY,
    SubnetFileKind.ROOTS,
    SubnetFileKind.NAMES,
)


def kind_of(source: Source) -> SubnetFileKind | None:
    text, name = source.text[:_SNIFFED], source.path.name
    if text.startswith("#!") and "\n# Installs this subnet's files on" in text[:500]:
        return SubnetFileKind.INSTALLER
    if launches_in(source):
        return SubnetFileKind.LAUNCH
    if text.startswith("#!"):
        return None
    if source.path.suffix in (".md", ".rst", ".j2", ".erb", ".py"):  # These only quote such files.
        return None
    if is_dump(text) or is_link_listing(text):
        return SubnetFileKind.DUMP
    uncommented = (line.partition("#")[0].strip()[:500] for line in text.split("\n"))
    lines = list(filter(None, uncommented))[:_LINES]
    if not lines:
        return next((kind for kind in _MAY_BE_EMPTY if kind == name), None)
    # A file with the usual name needs less to show for it, so that a broken one is still read.
    if any(map(_POLICY.match, lines if name == SubnetFileKind.POLICY else lines[:2])):
        return SubnetFileKind.POLICY
    has_rule = name == SubnetFileKind.PARTITIONS and any(map(_OF_A_RULE.search, lines))
    if any(map(_RULE.match, lines[:3])) or has_rule:
        return SubnetFileKind.PARTITIONS
    keys = [found[1] for found in map(_OPTION.match, lines) if found and found[1] in option_kinds()]
    has_options = keys or len(lines) < 3 or all(map(_OPTION.match, lines))
    if (name == SubnetFileKind.OPTIONS and has_options) or (
        2 * len(keys) > len(lines) and set(keys) - _COMMON_WORDS
    ):
        return SubnetFileKind.OPTIONS
    if all(map(_NAMED_GUID.fullmatch, lines)) and "root" not in name:
        return SubnetFileKind.NAMES
    guids = sum(bool(_GUID.fullmatch(line) or _NAMED_GUID.fullmatch(line)) for line in lines)
    is_roots = 2 * guids > len(lines) and any(re.match(r"0x\w{12}", line) for line in lines)
    return SubnetFileKind.ROOTS if is_roots or (guids and "root" in name) else None
