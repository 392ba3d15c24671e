"""One NVUE file in the other form, or for another release."""

import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Literal

from fabricgen.findings import Finding, Invalid, Report, Severity
from fabricgen.findings.masking import mask_words
from fabricgen.findings.phrases import counted, quoted
from fabricgen.findings.positions import Position
from fabricgen.nvue.check import SchemaRefusal, may_set_secret, public_words, refusals
from fabricgen.nvue.commands import to_commands
from fabricgen.nvue.dialect import convert
from fabricgen.nvue.schema import schema_of
from fabricgen.nvue.translation import (
    NEGOTIATES_SINCE,
    changed_defaults,
    is_said_by_absence,
    translated_unset,
)
from fabricgen.nvue.tree import Path, Tree, get, leaves, merged, nested
from fabricgen.nvue.yaml_form import to_yaml
from fabricgen.read.lookalikes import lookalike
from fabricgen.read.nvue.command_form import is_commands
from fabricgen.read.nvue.excerpts import configs_in
from fabricgen.read.nvue.file import NvueFile, is_nvue, read_nvue
from fabricgen.read.nvue.preamble import HEADER_COMMENT, RELEASE_COMMENT, preamble_of
from fabricgen.read.nvue.settings import WrittenSetting, tree_of
from fabricgen.read.source import Source
from fabricgen.values.releases import Release

Form = Literal["yaml", "commands"]

_STRAY_BYTE = "\N{REPLACEMENT CHARACTER}"
_NUMBER = re.compile(r"0|[1-9][0-9]{0,18}")
_NAMED_RELEASE = re.compile(r"(?<=, Cumulus Linux )5[.\d]+$")


@dataclass(frozen=True, slots=True)
class Converted:
    text: str
    findings: list[Finding]


def convert_config(
    source: Source, form: Form, target: Release | None, written_for: Release | None
) -> Converted:
    """`written_for` is the release of a file that names none. Raises Invalid if it is not NVUE."""
    if not is_nvue(source) or lookalike(replace(source, is_named=True)):
        hint = "give a startup.yaml or `nv set` commands"
        raise Invalid(f"{source.path} is no NVUE config", hint)
    if len(configs := configs_in(source)) > 1:
        raise Invalid(f"{source.path} holds {len(configs)} configs", "put each in its own file")
    preamble, unread = preamble_of(source), Report()
    file = read_nvue(source, written_for, unread)
    conversion = _Conversion(file, target or file.release)
    for finding in unread.findings:
        message = finding.message.replace("was not checked", "is not in the output")
        conversion.report.error(finding.rule, message, finding.hint, finding.position)
    if _STRAY_BYTE in source.text and _STRAY_BYTE.encode() not in source.data:
        line = source.text.count("\n", 0, source.text.index(_STRAY_BYTE)) + 1
        message = "A byte here is not UTF-8, and was replaced."
        conversion.report.error(
            "nvue-syntax", message, "save the file as UTF-8", Position(str(source.path), line)
        )
    items = conversion.items(form)
    header, comments = file.header, preamble.comments
    conversion.count_lost_comments(len(comments))
    named = target or preamble.release
    if target and header:
        header = {**header, "version": f"Cumulus Linux 5.{target.minor}.{target.patch or 0}"}
    if target:
        comments = [_NAMED_RELEASE.sub(str(target), line) for line in comments]
    if named and not header and not any(map(_NAMED_RELEASE.search, comments)):
        comments = [*comments, f"{RELEASE_COMMENT}Cumulus Linux {named}"]
    write = to_yaml if form == "yaml" else _as_commands
    parts = [
        *(_comment(line) for line in comments if form == "commands" or not line.startswith("#!")),
        _header_text(header, form),
        *(write(tree, verb) for verb, tree in items if tree),
        conversion.left_out_text(),
    ]
    findings = sorted(conversion.report.findings, key=lambda finding: finding.position)
    return Converted("".join(parts), findings)


def _comment(line: str) -> str:
    """YAML allows no control character, even in a comment."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", line) + "\n"


def _as_commands(tree: Tree, verb: str) -> str:
    if verb == "set":
        return to_commands(tree)
    return "".join(f"nv unset {shlex.join(path)}\n" for path, _ in leaves(tree))


def _header_text(header: Tree, form: Form) -> str:
    if not header:
        return ""
    # A switch writes its revision as a number, which the reader keeps as it was typed.
    if re.fullmatch(r"[0-9]\.[0-9]", revision := str(header.get("rev-id"))):
        header = {**header, "rev-id": float(revision)}
    return (
        to_yaml(header, "header") if form == "yaml" else f"{HEADER_COMMENT}{json.dumps(header)}\n"
    )


class _Conversion:
    def __init__(self, file: NvueFile, target: Release) -> None:
        self._file, self._source, self._target = file, file.release, target
        self._is_translating = file.release.minor != target.minor
        self._left_out: list[WrittenSetting] = []
        self._reported: set[tuple[str, str, int]] = set()
        self.report = Report()

    def items(self, form: Form) -> list[tuple[str, Tree]]:
        """At most one `set` and one `unset`, in an order that does what the file does."""
        settings = self._file.settings
        unsets = [each for each in settings if each.value is None]
        verbs = [is_unset for is_unset, _ in groupby(each.value is None for each in settings)]
        unsets_last = verbs == [False, True]
        sets = _in_effect(each for each in settings if each.value is not None or not unsets_last)
        if form == "commands":
            sets = [each for each in sets if self._fits_a_command(each)]
        elif is_commands(self._file.source):
            sets = list(map(self._typed, sets))
        if self._is_translating and not self._file.stated and settings:
            message = f"This file names no release, and was read as {self._source}."
            self._say(
                Severity.INFO, "nvue-converted", message, "see --from", self._file.source.at()
            )
        items = [("unset", self._unset_tree(unsets)), ("set", self._set_tree(sets))]
        return items[::-1] if unsets_last else items

    def _typed(self, setting: WrittenSetting) -> WrittenSetting:
        """Where no schema gives a type, digits are most likely a number."""
        is_number = isinstance(setting.value, str) and _NUMBER.fullmatch(setting.value)
        if is_number and not schema_of(self._source.minor).at(setting.path):
            return setting._replace(value=int(setting.value))
        return setting

    def _fits_a_command(self, setting: WrittenSetting) -> bool:
        value = setting.value
        if isinstance(value, list) and (
            not value or any(isinstance(v, dict | list) for v in value)
        ):
            message = f"No command can give {_named(setting)} this list. It is not in the output."
            self._say(Severity.ERROR, "nvue-invalid-value", message, "use YAML", setting.position)
            return False
        return True

    def _set_tree(self, settings: list[WrittenSetting]) -> Tree:
        foreign = _refused(tree_of(settings), self._source)
        settings = [*settings, *self._pins(settings)]
        servers: list[WrittenSetting] = []
        # Leaving one setting out can make the target refuse another that depended on it.
        while True:
            tree = convert(tree_of(settings), self._source, self._target)
            refused = _refused(tree, self._target)
            causes = self._causes(settings, tree, refused) if refused else []
            lacking = [each for each, _ in causes if not _under(each.path, foreign)]
            if not lacking:
                break
            for setting in (each for each in lacking if each not in servers):
                self._leave_out(setting)
            servers = [server for each in lacking for server in _server_of(each)]
            gone = set(map(id, lacking))
            settings = [*servers, *(each for each in settings if id(each) not in gone)]
        for setting, refusal in causes:
            self._warn_of(setting, refusal)
        for path in refused.keys() - {refusal.path for _, refusal in causes}:
            words = quoted(mask_words(" ".join(path)), limit=160)
            message = f"The output has {words}, which Cumulus Linux {self._target} refuses."
            position = self._file.release_position
            self.report.error("nvue-no-equivalent", message, "mend it by hand", position)
        return tree

    def _pins(self, settings: list[WrittenSetting]) -> list[WrittenSetting]:
        pins = changed_defaults(tree_of(settings), self._source, self._target)
        by_path = {each.path: each for each in settings}
        for pin in pins:
            message = (
                f"Since 5.{NEGOTIATES_SINCE}, a speed by itself leaves auto-negotiation on, so"
                " `auto-negotiate` was added to keep the link as it is."
            )
            position = by_path[pin.cause].position
            self._say(Severity.INFO, "nvue-converted", message, "nothing has to change", position)
        return [WrittenSetting(pin.path, pin.value, by_path[pin.cause].locate) for pin in pins]

    def _causes(
        self, settings: list[WrittenSetting], tree: Tree, refused: dict[Path, SchemaRefusal]
    ) -> list[tuple[WrittenSetting, SchemaRefusal]]:
        """For each refusal of the target, the settings of the file that it came from."""
        found = []
        for setting in settings:
            alone = leaves(convert(nested(setting.path, setting.value), self._source, self._target))
            candidates = (*(path for path, _ in alone), setting.path)
            paths = (path for path in candidates if _is_leaf(get(tree, *path)))
            if refusal := next(filter(None, (_under(path, refused) for path in paths)), None):
                found.append((setting, refusal))
        # Where one setting is copied to the places that use it, only its last word and value stay.
        explained = {refusal.path for _, refusal in found}
        for refusal in (each for each in refused.values() if each.path not in explained):
            found += (
                (each, refusal)
                for each in settings
                if each.value == refusal.value and each.path[-1][:5] == refusal.path[-1][:5]
            )
        return found

    def _unset_tree(self, settings: list[WrittenSetting]) -> Tree:
        written, paths = {each.path for each in settings}, []
        for setting in settings:
            if not self._is_translating:
                paths.append(setting.path)
            elif found := translated_unset(setting.path, written, self._source, self._target):
                paths += found
            elif unknown := _refused(nested(setting.path, {}), self._source, "unknown"):
                paths.append(setting.path)
                self._warn_of(setting, *unknown.values())
            else:
                self._leave_out(setting)
        # A node that goes takes all below it along, so the shorter path wins.
        return merged(*(nested(path, None) for path in sorted(paths, key=len, reverse=True)))

    def _leave_out(self, setting: WrittenSetting) -> None:
        self._left_out.append(setting)
        if is_said_by_absence(setting.path, setting.value, self._target):
            severity = Severity.WARNING
            message = f"Cumulus Linux {self._target} says this by having no `ip address dhcp`."
            hint = f"before patching a switch, unset `interface {setting.path[1]} ip address dhcp`"
        else:
            severity = Severity.ERROR
            what = f"{'unsetting ' * (setting.value is None)}{_named(setting)}"
            message = f"Cumulus Linux {self._target} has no equivalent of {what}."
            hint = "it ends the output as a comment; do without it, or replace it by hand"
        self._say(severity, "nvue-no-equivalent", message, hint, setting.position)

    def _warn_of(self, setting: WrittenSetting, refusal: SchemaRefusal) -> None:
        """Report what the file's own release refuses too. A later patch release may accept it."""
        is_unknown = refusal.kind == "unknown"
        what, position = _named(setting), setting.position
        if refusal.is_stray_community or may_set_secret(refusal, self._source):
            what, position = public_words(refusal), replace(position, text="")
        self._say(
            Severity.ERROR if is_unknown and self._is_translating else Severity.WARNING,
            "nvue-unknown-key" if is_unknown else "nvue-invalid-value",
            f"Cumulus Linux {self._source} does not accept {what}.",
            "it is in the output as it was written; check it by hand",
            position,
        )

    def _say(self, severity: Severity, rule: str, message: str, hint: str, at: Position) -> None:
        """Report a line only once, however many ports its range stands for."""
        if (key := (rule, hint, at.line)) not in self._reported:
            self._reported.add(key)
            self.report.add(Finding(rule, severity, message, hint, at))

    def count_lost_comments(self, kept: int) -> None:
        texts = (each.value for each in self._file.settings if isinstance(each.value, str))
        in_values = "\n".join(text for text in texts if "#" in text)
        numbers = [
            number
            for number, line in enumerate(self._file.source.lines, 1)
            if line.lstrip().startswith("#")
            and not line.startswith((HEADER_COMMENT, RELEASE_COMMENT))
            and line.strip(" '\"")[:20] not in in_values
        ][kept:]
        if numbers:
            message = f"The output lacks {counted(len(numbers), 'line')} of comments, from here on."
            position = Position(str(self._file.source.path), numbers[0])
            self._say(Severity.INFO, "nvue-converted", message, "copy those that matter", position)

    def left_out_text(self) -> str:
        commands = "".join(
            _as_commands(nested(each.path, each.value), "unset" if each.value is None else "set")
            for each in self._left_out
        )
        heading = [f"Left out, since Cumulus Linux {self._target} cannot say it:"] * bool(commands)
        return "".join(_comment(f"# {line}") for line in (*heading, *commands.splitlines()))


def _in_effect(settings: Iterable[WrittenSetting]) -> list[WrittenSetting]:
    """The settings that nothing later unsets or replaces."""
    standing: dict[Path, WrittenSetting] = {}
    for setting in settings:
        if setting.value is not None:
            standing.pop(setting.path, None)
            standing[setting.path] = setting
        else:
            length = len(setting.path)
            standing = {p: each for p, each in standing.items() if p[:length] != setting.path}
    return list(standing.values())


def _refused(tree: Tree, release: Release, *kinds: str) -> dict[Path, SchemaRefusal]:
    kinds = kinds or ("unknown", "invalid")
    return {each.path: each for each in refusals(tree, release) if each.kind in kinds}


def _is_leaf(value: Any) -> bool:
    return not value if isinstance(value, dict) else value is not None


def _server_of(setting: WrittenSetting) -> list[WrittenSetting]:
    """A server is still wanted when one of its options has to go."""
    if "server" not in setting.path[:-2]:
        return []
    return [setting._replace(path=setting.path[: setting.path.index("server") + 2], value={})]


def _under(path: Path, refused: dict[Path, SchemaRefusal]) -> SchemaRefusal | None:
    above = (refused.get(path[:length]) for length in range(1, len(path) + 1))
    return next(filter(None, above), None)


def _named(setting: WrittenSetting) -> str:
    """A setting as a message may show it. Long text can hide a secret, so it is left off."""
    value: Any = setting.value
    is_short = isinstance(value, int | str) and re.fullmatch(r"[\w.:/-]{1,40}", str(value))
    words = [*setting.path, *([str(value)] if is_short and not setting.position.is_masked else [])]
    return quoted(mask_words(" ".join(words)), limit=160)
