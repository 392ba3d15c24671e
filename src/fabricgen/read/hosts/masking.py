"""Keeps the secrets in hosts' and jobs' files out of quoted lines, and out of variables' values."""

import re
from dataclasses import replace
from functools import lru_cache

from fabricgen.findings.positions import Position

_LONGEST = 1000
# The rest of a line is masked after any of these words, since it may hold a secret.
_SECRET = re.compile(
    r"(?:token|passw|passphrase|sshpass|psk|secret|credential|bearer|auth|api.?key|\bpass\b)[\w-]*"
    r"|\b(?:curl|wget|ipmitool|login)\b|(?<!\bp)[-_]key(?![a-z])|://",
    re.IGNORECASE,
)
# Where a value has run on into the next variable, a comment or the next line.
_RUNS_ON = re.compile(r"""[\s,;]["']?\w+=|\s#|\n""")
_TOOL = (
    r"(?:mlnx_qos|cma_roce_\w+|m(?:lx|st)(?:config|reg)|doca_spcx_cc|dcb|ethtool|ifconfig|sysctl"
    r"|ip(?= +(?:-\w+ +)*(?:a|addr|address|l|link|r|route|rule) ))"
)
_KEYWORD = (
    r"export|declare|local|env|ENV|RUN|sudo|echo|tee|for|in|do|done|if|then|else|fi|ssh|bash|sh"
    r"|s(?:run|batch)|mpi(?:run|exec)|torchrun|python3?|docker|podman|run|name:|value:"
    r"|environment:|env:|command:|args:|#SBATCH|#PBS|-[a-zA-Z]?|-np|-genv|[^\w\s]{1,2}"
)
_SHOWN = re.compile(
    rf"""(?<![^\s"'\[{{(,;=/])(?:{_TOOL}\ (?:[^;&|#`()<>"']|"[^"\s]*"|'[^'\s]*')*(?<!\$)"""
    r"""|(?:-[xe]|(?:SINGULARITY|APPTAINER)ENV_)?(?:NCCL|UCX)_\w+"""
    r"""(?:(?:\ ?=\ ?|:\ )["']?[\w^=:,.${}*/+-]*)?)"""
    r"""|(?<![^\s"'\[{(,;])(?:(?:Environment|ExecStart\w*|--export|--env)=(?:ALL\b)?"""
    rf"""|(?:{_KEYWORD}|--[a-z][a-z_-]*|\d{{1,3}})(?![^\s"'\]}}),;]))"""
    r"""|(?<![^\s"'>])/(?:sys|proc|etc)/[\w${}/.*:-]*|["'\[\]{},;\\]"""
)
_PLAIN_VALUE = re.compile(r"[=^]*[\w:,./+-]+")
_ITS_NAME = re.compile(r"""\w{1,80}=(?:\$\{\w{1,80}:?[-=])?["'(]?$""")


def masked(position: Position) -> Position:
    """For a file of network settings or a tool's output, where a key announces each secret."""
    text = _after_secret(position.text)
    return position if text == position.text else replace(position, text=text)


def masked_command(line: str, column: int, width: int) -> str:
    """Any word of a command may be a secret, so only those that lint reads are shown."""
    text, start = _known_words(line[:_LONGEST]), column - 1
    end = min(start + width, len(text))
    if "*" not in text[:end] or not _PLAIN_VALUE.fullmatch(line, start, end):
        return text
    # A script's own variable, which a setting takes its value from.
    if name := _ITS_NAME.search(line, max(start - 200, 0), start):
        start = name.start()
    return text[:start] + line[start:end] + text[end:]


def own_value(text: str) -> str:
    """A variable's value, with stars for whatever it has swallowed."""
    found = _RUNS_ON.search(text)
    return text[: found.end()] + _stars(text[found.end() :]) if found else text


def _stars(text: str) -> str:
    return re.sub(r"\S", "*", text)


@lru_cache(maxsize=16)  # One long line can hold thousands of values.
def _after_secret(text: str) -> str:
    if re.search(r"\bsudo\s+-S", text):  # A password is piped into it.
        start = text.index("sudo")
        text = _stars(text[:start]) + text[start:]
    if found := _SECRET.search(text):
        return text[: found.end()] + _stars(text[found.end() :])
    return text


@lru_cache(maxsize=256)
def _known_words(line: str) -> str:
    text = list(_stars(line))
    for found in _SHOWN.finditer(line):
        is_variable = "NCCL_" in found[0] or "UCX_" in found[0]
        text[slice(*found.span())] = _after_secret(own_value(found[0]) if is_variable else found[0])
    return "".join(text)
