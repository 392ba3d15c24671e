"""The part of a file that tells what kind it is."""

import re
from functools import cached_property

from fabricgen.read.nvue.shell import PROMPT
from fabricgen.read.source import Source

GUIDE, TEMPLATE, CODE = "a guide", "a template", "source code"
NV_COMMAND = re.compile(r"\s*(?:sudo\s+)?nv\s+(?:un)?set\s")
NVUE_ITEM = re.compile(r"(?:- +)?(?:set|unset|header):")

_LONGEST, _WIDEST = 100_000, 400
# The lines of a banner, a snippet or a description may hold anything.
_YAML_TEXT = re.compile(
    r"""^( ++)(?:[\w.-]++: [|>]|(?:description|(?:pre|post)-login): ).*+(?:\n(?:\1 .*+|$))*+""",
    re.MULTILINE,
)
_COMMAND_TEXT = re.compile(r"""(nv set [^'"\n]*+)(?<!\bhostname )(?:'[^']*+'|"(?:\\.|[^"\\])*+")""")
_SHELL = re.compile(r"#!.*\b(?:ba|da|k|z|t?c)?sh\b|(?s:.*?)^#(?:SBATCH|PBS|BSUB) ", re.MULTILINE)
_SHELL_SUFFIXES = (".sh", ".bash", ".sbatch", ".slurm")


class Sample:
    def __init__(self, source: Source) -> None:
        self.source, self.opening = source, source.text[:_LONGEST]

    @cached_property
    def lines(self) -> list[str]:
        """Those that are filled, without comments and the free text of settings."""
        text = _COMMAND_TEXT.sub(r"\1text", _YAML_TEXT.sub(r"\1text: text", self.opening))
        lines = (line[:_WIDEST].rstrip() for line in text.split("\n"))
        return [line for line in lines if line and line.lstrip()[0] != "#"]

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def is_shell(self) -> bool:
        is_named_so = self.source.path.suffix.lower() in _SHELL_SUFFIXES
        return is_named_so or bool(_SHELL.match(self.opening[:4000]))

    @cached_property
    def has_prompts(self) -> bool:
        return "@" in self.opening and any(PROMPT.match(line) for line in self.lines if "@" in line)

    @cached_property
    def is_plain_nvue(self) -> bool:
        """Whether it starts as a config does, and hardly a line is of anything else."""
        if "set" not in self.opening or "```" in self.opening:
            return False
        lines = [line for line in self.lines if line != "---"]
        if lines and NVUE_ITEM.match(lines[0]):
            others = sum(line[0] != " " and not NVUE_ITEM.match(line) for line in lines)
        elif lines and NV_COMMAND.match(lines[0]):
            others = sum(not line.startswith(("nv ", "sudo nv ")) for line in lines)
        else:
            return False
        return 20 * others <= len(lines)
