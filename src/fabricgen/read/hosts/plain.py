"""Files of one setting to a line: nccl.conf, ucx.conf, sysctl files and udev rules."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fabricgen.findings import Finding, Fix, Severity
from fabricgen.findings.positions import Position
from fabricgen.host.names import STOCK_RULE
from fabricgen.host.variables import NCCL_LISTS
from fabricgen.read.hosts.masking import own_value
from fabricgen.read.hosts.notes import (
    HOST,
    SYSCTL_KEY,
    DeviceName,
    HostFileKind,
    Notes,
    number_in,
    pci_or_rdma,
    variable,
)
from fabricgen.read.hosts.scripts import is_script
from fabricgen.read.source import SiteReading, Source

_VARIABLE = re.compile(r"(\s*(?:export\s+)?)((?:NCCL|UCX)_\w+)(\s*)=\s*(.*?)(?:\s+#.*)?\s*")
_ANY_LINE = re.compile(r"\s*(?:[#;].*|\[.*\]|(?:export\s+)?\w+\s*=.*)?")
_FOR_A_SHELL = re.compile(r"""#SBATCH|\s*(?:export\s+)?\w+=(?:.*[$`]|[^\s"']*(?<!,)\s+[^\s#])""")
_SYSCTL = re.compile(rf"^[ \t-]*{SYSCTL_KEY}[ \t\xa0]*=[ \t\xa0]*(\d+)", re.MULTILINE)
_UDEV_RULE = re.compile(r'^(?:ACTION|SUBSYSTEM|KERNELS)\s*==\s*"', re.MULTILINE)
_UDEV_PCI = re.compile(r'KERNELS=="([0-9a-fA-F:.]+)"')
_UDEV_NAME = re.compile(r'\bNAME:?="([\w.-]+)"|NAME_FIXED ([\w.-]+)')
_UDEV_NETDEV = re.compile(r'SUBSYSTEM=="net".*\b(?:KERNEL|NAME)=="([\w.-]+)"')
_UDEV_FUNCTIONS = re.compile(r'ATTR\{device/sriov_numvfs\}="(\d+)"')
_RDMA_RENAME = re.compile(r"rdma_rename +(?:%k|\$kernel) +NAME_FIXED")
_STOCK_POLICY = re.compile(r"NAME_(?:FALLBACK|PCI|GUID|ONBOARD)")
_UCX_LONGEST = 199
_UCX_REMARK = re.compile(r"(?:^|\s)[;#].*")
_UCX_SETTING = re.compile(r"\s*(export\s+)?(UCX_\w+)\s*[=:]\s*(.*)")
_UCX_CONDITION = re.compile(r"\s*(?:CPU|Sys|Product) \w+\s*=")


def _program_of(source: Source) -> str:
    found = re.search(r"(nccl|ucx)\.conf", source.path.name)
    if source.text.startswith("#!"):
        return ""
    # In a folder such as environment.d or ld.so.conf.d, another program reads it.
    return found[1] if found and source.path.parent.suffix != ".d" else ""


def is_variables(source: Source) -> bool:
    if _program_of(source):
        return source.path.suffix != ".j2"
    if "NCCL_" not in source.text and "UCX_" not in source.text:
        return False
    lines = [line[:2000] for line in source.lines]
    if not (all(map(_ANY_LINE.fullmatch, lines)) and any(map(_VARIABLE.fullmatch, lines))):
        return False
    # It takes a shell to expand a value, or to run `NAME=value command`.
    return not (any(map(_FOR_A_SHELL.match, lines)) and is_script(source))


def read_variables(source: Source, reading: SiteReading) -> Iterator[Notes]:
    notes = Notes(source, HostFileKind.CONFIG, reading, has_commands=True)
    program = _program_of(source)
    is_nccl_conf, lines = program == "nccl", dict[str, int]()
    conditional = _conditional_lines(source.lines) if program == "ucx" else set()
    if conditional:
        reading.skip(f"some sections of {source.path}", "they hold only on certain hardware")
    misread = _refuse_misread_lines(notes) if program == "ucx" else set()
    for number, line in enumerate(source.lines, 1):
        if number in conditional or number in misread:
            continue
        if not (found := _VARIABLE.fullmatch(line[:2000])):
            if not _ANY_LINE.fullmatch(line[:2000]):
                position = notes.at(number, 1, len(line))
                notes.skip_line("it is not NAME=value", "correct it", position)
            continue
        before, name, after, text = found.groups()
        # NCCL takes all that precedes the `=` for the name, and all that follows for the value.
        is_quoted = text.startswith(("'", '"'))
        if is_nccl_conf and (before or after or is_quoted):
            old, new = line[: found.end(4)], name + "=" + text.strip("'\"")
            message = f"NCCL does not read this as {name}: its file is not a shell script."
            hint = "write NAME=value, with no `export`, spaces or quotes"
            _refuse_shell_syntax(message, hint, notes.at(number, 1, len(old)), Fix(old, new), notes)
        elif is_nccl_conf and name in lines:
            if not any(fact[1:3] == (f"env {name}", own_value(text)) for fact in notes.facts):
                message = f"NCCL ignores this {name}, and keeps that of line {lines[name]}."
                notes.refuse(message, "keep one of the two", notes.at(number, 1, len(name)))
        elif "$" in text:
            notes.skip_line("its value is not known", "give the value", notes.at(number))
            notes.add(HOST, f"env {name}", None, notes.at(number))
        else:
            lines[name], text = number, text.strip("'\"")
            if is_nccl_conf and name in NCCL_LISTS:
                text = line[:2000].partition("=")[2]  # With any comment, and any space at its end.
            position = notes.at(number, found.start(4) + 1 + is_quoted, len(text))
            notes.facts.append(variable(name, text, position))
            if is_nccl_conf and name in NCCL_LISTS and f"{line}\r".encode() in source.data:
                message = "NCCL takes this line's carriage return for a part of the last name."
                hint = "save the file with Unix line ends"
                reading.report.warning("host-variable-misread", message, hint, position)
    is_exported = bool(re.search(r"^\s*export\s", source.text, re.MULTILINE))
    if "\nFABRICGEN_UCX=" in source.text:
        program = "ucx"
    if program := program or ("nccl" if "NCCL_" in source.text and not is_exported else ""):
        notes.add(HOST, f"file {program}", True, notes.at(1))
    yield notes


def _refuse_shell_syntax(message: str, hint: str, at: Position, fix: Fix, notes: Notes) -> None:
    """Only its place proves that the library reads a file whose every line suits a shell."""
    path, text = notes.source.path, notes.source.text
    safe = fix if own_value(fix.new) == fix.new else None
    is_in_place = path.name == ".nccl.conf" or "etc" in path.absolute().parts[-3:-1]
    if is_in_place or re.search(r"^[ \t]*\w+[ \t]*=", text, re.MULTILINE):
        notes.refuse(message, hint, at, safe)
    else:
        hint += "; or, if a shell sources this file, give it a name that ends in .sh"
        finding = Finding("host-invalid-setting", Severity.WARNING, message, hint, at, (), safe)
        notes.reading.report.add(replace(finding, is_doubtful=True))


def is_sysctl(source: Source) -> bool:
    is_prose = source.path.suffix.lower() not in ("", ".conf", ".txt", ".out", ".bak")
    return not is_prose and "ipv4" in source.text and bool(_SYSCTL.search(source.text))


def read_sysctl(source: Source, reading: SiteReading) -> Iterator[Notes]:
    notes = Notes(source, HostFileKind.CONFIG, reading)
    for found in _SYSCTL.finditer(source.text):
        position = notes.at_offset(found.start(3), len(found[3]))
        notes.add(HOST, f"sysctl {found[1]}.{found[2]}", number_in(found[3]), position)
    yield notes


def is_udev(source: Source) -> bool:
    is_rule = source.path.suffix in (".rules", ".txt", "") and _UDEV_RULE.search(source.text)
    return bool(is_rule) or source.path.name == STOCK_RULE  # An empty one turns that rule off.


def read_udev(source: Source, reading: SiteReading) -> Iterator[Notes]:
    notes = Notes(source, HostFileKind.CONFIG, reading, runs_at_boot=True)
    file = source.path.name
    # udev takes its files in the order of their names, and the first to rename a device wins.
    is_late = file.endswith(".rules") and file[0].isdigit() and file > STOCK_RULE
    for number, line in enumerate(source.lines, 1):
        if line.lstrip().startswith("#"):
            continue
        notes.starts += f"{line}\n"
        if is_late and (rename := _RDMA_RENAME.search(line)):
            position = notes.at(number, rename.start() + 1, len(rename[0]))
            notes.add(HOST, "late rename", True, position)
            is_late = False  # One finding is enough for the file.
        if (count := _UDEV_FUNCTIONS.search(line)) and (netdev := _UDEV_NETDEV.search(line)):
            position = notes.at(number, count.start(1) + 1, len(count[1]))
            notes.add(DeviceName("netdev", netdev[1]), "functions", number_in(count[1]), position)
        if (pci := _UDEV_PCI.search(line)) and (name := _UDEV_NAME.search(line)):
            device = DeviceName("netdev", name[1]) if name[1] else DeviceName("rdma", name[2])
            notes.aliases.append((pci_or_rdma(pci[1]), device))
    if file == STOCK_RULE and not _STOCK_POLICY.search(notes.starts):
        notes.add(HOST, "keeps kernel names", True, notes.at(1))
    yield notes


def _conditional_lines(lines: list[str]) -> set[int]:
    """The lines that apply only to some hardware, such as those after `CPU model=Grace`."""
    numbers, is_conditional = set(), False
    for number, line in enumerate(lines, 1):
        if line.startswith("["):
            is_conditional = False
        elif is_conditional := is_conditional or bool(_UCX_CONDITION.match(line)):
            numbers.add(number)
    return numbers


def _refuse_misread_lines(notes: Notes) -> set[int]:
    """Reports the lines that UCX does not read as they were meant, and gives their numbers."""
    numbers, follows_a_setting = set(), False
    for number, line in enumerate(notes.source.lines, 1):
        if not (text := _UCX_REMARK.sub("", line).rstrip()):
            continue
        found = _UCX_SETTING.match(text)
        if follows_a_setting and text[0].isspace():
            message = "UCX takes this indented line for a new value of the setting above it."
            hint = "write each setting on one line, with no indent"
            notes.refuse(message, hint, notes.at(number, 1, len(text)))
        elif found and (found[1] or found[3].startswith(("'", '"'))):
            message = f"UCX misreads this {found[2]}: its file is not a shell script."
            hint = "write NAME=value, with no `export` or quotes"
            fix = Fix(text, found[2] + "=" + found[3].strip("'\""))
            _refuse_shell_syntax(message, hint, notes.at(number, 1, len(text)), fix, notes)
        elif found and len(text) > _UCX_LONGEST:
            _refuse_cut(found[2], text, number, notes)
        else:
            follows_a_setting = not text.lstrip().startswith("[")
            continue
        follows_a_setting = True
        numbers.add(number)
    return numbers


def _refuse_cut(name: str, setting: str, number: int, notes: Notes) -> None:
    whole = setting[: _UCX_LONGEST + 1].count(",")
    devices = f"{whole} of these {setting.count(',') + 1} devices"
    left = devices if name == "UCX_NET_DEVICES" else "a part"
    message = f"UCX cuts this line at {_UCX_LONGEST} characters, so it gets only {left}."
    position = notes.at(number, _UCX_LONGEST + 1, len(setting) - _UCX_LONGEST)
    notes.refuse(message, f"set {name} in the environment, where it may be longer", position)
