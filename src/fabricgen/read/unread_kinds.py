"""Names the files of kinds that lint knows and does not read."""

from fabricgen.read.backups import failure_of
from fabricgen.read.cabling import dot
from fabricgen.read.lookalikes import lookalike
from fabricgen.read.nvue.screen import as_shown
from fabricgen.read.nvue.sections import is_of_several
from fabricgen.read.nvue.transcript import prompts_in
from fabricgen.read.other_configs import config_kind
from fabricgen.read.source import Source


def kind_of(source: Source) -> str | None:
    """A noun phrase, such as `an FRR config`, for a file that no reader takes."""
    if "\0" in source.text:
        return None
    if kind := lookalike(source):
        return kind
    if dot.is_graph(source):
        return "a Graphviz drawing with no ports"
    return config_kind(source) or _by_form(source)


def _by_form(source: Source) -> str | None:
    text, suffix = source.text, source.path.suffix.lower()
    if is_of_several(source.text):
        return "a list of several switches' commands that cannot be told apart"
    if text.startswith("#!"):
        return "a shell script"
    if failure_of(source):
        return None
    if "nv " in text and prompts_in(as_shown(source).lines):
        return "a terminal log with no `nv config show`"
    return "another program's JSON" if suffix == ".json" and text.lstrip()[0] in "[{" else None
