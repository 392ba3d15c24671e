"""Shell scripts and systemd units: what their commands would set."""

import re
from collections.abc import Iterator

from fabricgen.findings.positions import Position
from fabricgen.read.hosts.arguments import BadArgument, ToolSetting, check_dashes
from fabricgen.read.hosts.launches import (
    FOR_APPTAINER,
    SETS_A_VARIABLE,
    assignments_in,
    read_variables_of,
)
from fabricgen.read.hosts.notes import HOST, HostFact, HostFileKind, Launch, Notes, Variables
from fabricgen.read.hosts.places import Place, place_of
from fabricgen.read.hosts.shell.values import UNKNOWN
from fabricgen.read.hosts.shell.walk import Call, Run, follow
from fabricgen.read.hosts.tools import TOOLS
from fabricgen.read.source import SiteReading, Source

_SETS_A_NIC = re.compile(
    r"\bmlnx_qos\b.{0,200}\s(?:--(?:pfc|trust|dscp2prio|cable_len|buffer_size|dcbx)|-f\b)"
    r"|\bcma_roce_(?:tos\b.{0,200}\s-t|mode\b.{0,200}\s-m)"
    r"|\bm(?:lx|st)config\b.{0,200}\s(?:set|s)\s"
    r"|\bm(?:lx|st)reg\b.{0,200}\b(?:ROCE_ACCL|PIPG)\b.{0,200}--set"
    r"|\bdcb\s+(?:pfc\s+set|app\s+(?:add|replace))\b"
    r"|(?:>|\btee\b).{0,200}/(?:traffic_class|default_roce_\w+|roce_[rn]p/(?:enable|cnp_dscp))"
)
_OF_INTEREST = re.compile(
    r"\b(?:mlnx_qos|cma_roce_(?:tos|mode)|m(?:lx|st)(?:config|reg)|doca_spcx_cc|ethtool -A)\b"
    r"|\bip\s+(?:link\s.{0,200}\b(?:mtu|pkey)|r(?:oute|ule)\s+(?:add|replace))\b"
    r"|\bifconfig\s.{0,200}\bmtu\b|(?:>|\btee\b).{0,200}/(?:sriov_numvfs|mlx5_num_vfs)\b"
)
_COMMENT = re.compile(r"(?:^|\s)#.*", re.MULTILINE)
_MESSAGE = re.compile(
    r"""\b(?:echo|printf|log\w*|die|warn\w*|info)\s+(?:(?:-\w+\s+)?(["']).*?\1|[^>|;&]*$)"""
)
_SHEBANG = re.compile(r"#!.*?(\b(?:ba|da|k|z)?sh\b|$)", re.MULTILINE)
_SCRIPT_SUFFIXES = ("", ".sh", ".bash", ".local", ".txt", ".bak", ".sbatch")
_JOB_SUFFIXES = (".sh", ".bash", ".sbatch", ".slurm", ".sub", ".pbs", ".job", ".env", ".envrc")
_RECIPES = ("Makefile", "Dockerfile", "Vagrantfile", "README")
_BOOT_HOOK = re.compile(
    r"rc\.local|start-hook|/(?:init\.d|if-up\.d|[\w-]*dispatcher[\w.]*|per-boot|cron[\w.]*)/"
)
_EXEC = re.compile(r"^[ \t]*ExecStart(?:Pre|Post)?[ \t]*=[-@:+!]*((?:.*\\\n)*.*)", re.MULTILINE)
_ENVIRONMENT = re.compile(r"^[ \t]*Environment[ \t]*=(.*)", re.MULTILINE)
_PULLS_IN = re.compile(r"^[ \t]*(?:Wants|Requires|ExecStart\w*)[ \t]*=(?:.*\\\n)*.*", re.MULTILINE)
_INSTALLED = re.compile(r"^[ \t]*(?:Wanted|Required)By[ \t]*=[ \t]*\S", re.MULTILINE)
_WORD = re.compile(r"[^\s;)]*")


def is_script(source: Source) -> bool:
    shebang = _SHEBANG.match(source.text)
    path = source.path
    has_script_name = path.suffix.lower() in _SCRIPT_SUFFIXES and path.name not in _RECIPES
    if (shebang and not shebang[1]) or path.suffix == ".j2":
        return False
    if SETS_A_VARIABLE.search(source.text):
        # A log or a note may show variables too, so only a script's own name will do.
        is_named = (path.suffix or path.name) in _JOB_SUFFIXES or place_of(path) is not Place.JOB
        code = _COMMENT.sub("", source.text.replace("#SBATCH", ""))
        if (shebang or is_named) and SETS_A_VARIABLE.search(code):
            return True
    code = _COMMENT.sub("", source.text) if shebang or has_script_name else ""
    return bool(
        code and (_OF_INTEREST.search(code) or _SETS_A_NIC.search(code) or _is_hook(source))
    )


def is_shell_script(source: Source) -> bool:
    """A script with a shebang. It is tried first, since it may contain a unit or a network file."""
    return source.text.startswith("#!") and is_script(source)


def is_unit(source: Source) -> bool:
    is_prose = source.path.suffix in (".md", ".rst", ".j2", ".yaml", ".yml", ".py")
    return not is_prose and "[Service]" in source.text and bool(_EXEC.search(source.text))


def _is_hook(source: Source) -> bool:
    return bool(_BOOT_HOOK.search(source.path.as_posix()))


def read_script(source: Source, reading: SiteReading) -> Iterator[Notes]:
    notes = Notes(source, HostFileKind.SCRIPT, reading, runs_at_boot=_is_hook(source))
    notes.has_commands, notes.starts = True, _COMMENT.sub("", source.text)
    text = FOR_APPTAINER.sub(lambda found: " " * len(found[0]), source.text)
    read_variables_of(_read_commands(text, notes), notes)
    yield notes


def read_unit(source: Source, reading: SiteReading) -> Iterator[Notes]:
    text = source.text
    notes = Notes(source, HostFileKind.UNIT, reading, runs_at_boot=bool(_INSTALLED.search(text)))
    notes.has_commands, notes.starts = True, "\n".join(_PULLS_IN.findall(text))
    # With all else blanked out, the commands are a script whose offsets are the unit's.
    script = list(re.sub(r"[^\n]", " ", text))
    for found in (*_ENVIRONMENT.finditer(text), *_EXEC.finditer(text)):
        script[slice(*found.span(1))] = re.sub("%([iI])", r"$\1", found[1]).replace("$$", " $")
    _read_commands("".join(script), notes)
    # A unit's variables are for its own commands.
    variables: Variables = {}
    for found in (*_ENVIRONMENT.finditer(text), *_EXEC.finditer(text)):
        for number, line in enumerate(
            found[0].split("\n"), source.index_of_line(found.start()) + 1
        ):
            for each in assignments_in(line, number, notes):
                variables |= each
    in_container = bool(re.search(r"\b(?:docker|podman) run\b", notes.starts))
    notes.launches += [Launch(variables, in_container, "EnvironmentFile" in text)] * bool(variables)
    yield notes


def _read_commands(text: str, notes: Notes) -> Run:
    run = follow(text.replace("\xa0", " "))  # Web pages paste no-break spaces.
    seen = set(run.untaken)
    for call in (call for call in run.calls if call.program in TOOLS):
        seen.update(call.spans[-2:])
        # A function such as `run` may be handed the whole command.
        seen.update(s for s in call.spans if any(word.offset in s for word in call.arguments))
        try:
            check_dashes(call)
            changes = list(TOOLS[call.program](call))
        except BadArgument as refused:
            notes.refuse(refused.message, refused.hint, _word_at(refused.word.offset, notes))
            continue
        for change in changes:
            _note(change, call, notes)
    _report_unreached(text, seen, notes)
    if not run.is_whole:
        notes.reading.skip(f"the rest of {notes.source.path}", "it is too long or deep to follow")
        _may_set(_COMMENT.sub("", text), notes.at(1), notes)
    return run


def _note(change: ToolSetting, call: Call, notes: Notes) -> None:
    device, key, value, word = change
    position = _word_at(word.offset, notes, word.text.rpartition("=")[2])
    if value is None:
        reason = "the script alone does not tell what it sets"
        where = _word_at(call.spans[-1].start, notes)
        notes.skip_line(reason, "give the value in the script, or lint the tool's output", where)
        if key == UNKNOWN and call.program == "mlnx_qos":
            _may_set("dscp2prio", where, notes)
    if UNKNOWN not in key:
        notes.facts.append(HostFact(device, key, value, position, call.branches))


def _may_set(code: str, position: Position, notes: Notes) -> None:
    """Notes what some code that was not followed may set, to judge by its words."""
    for words, key in (("dscp2prio|dscp-prio", "dscp all"), ("traffic_class", "traffic class")):
        if re.search(words, code):
            notes.add(HOST, f"unfollowed {key}", True, position)


def _word_at(offset: int, notes: Notes, value: str = "") -> Position:
    """A word, or just the value that it ends with."""
    word = found[0] if (found := _WORD.match(notes.source.text, offset)) else ""
    if value and word.rstrip("\"'}").endswith(value):
        return notes.at_offset(offset + word.rindex(value), len(value))
    return notes.at_offset(offset, len(word))


def _report_unreached(text: str, seen: set[range], notes: Notes) -> None:
    """Reports NIC commands in an uncalled function or a here-document, or given to ssh or xargs."""
    offset, is_seen = 0, bytearray(len(text) + 1)
    for span in seen:
        is_seen[span.start : span.stop] = b"\1" * len(span)
    for line in text.split("\n"):
        code = _MESSAGE.sub(lambda found: " " * len(found[0]), _COMMENT.sub("", line[:2000]))
        found = _SETS_A_NIC.search(code)
        if found and not is_seen[offset + found.start()]:
            position = notes.at_offset(offset + found.start(), len(found[0]))
            hint = "call the tool directly, or lint its output"
            notes.skip_line("the script does not run it in a way that lint follows", hint, position)
            _may_set(code, position, notes)
        offset += len(line) + 1
