"""The commands of one apply. What is hidden in them comes from the environment."""

import shlex
from collections.abc import Iterable
from functools import reduce

from fabricgen.change.hidden import Hidden, Variable
from fabricgen.change.unmanaged import FIRST_USER
from fabricgen.findings.masking import has_secret_keys
from fabricgen.findings.phrases import printable
from fabricgen.nvue.commands import to_commands
from fabricgen.nvue.delta import unsets_and_sets
from fabricgen.nvue.schema import SchemaNode, schema_of
from fabricgen.nvue.tree import Path, Tree, get, leaves, merged, nested, replaced, subtree, without
from fabricgen.values.releases import Release

_FIRST_PASSWORDS = ((*FIRST_USER, "hashed-password"), (*FIRST_USER, "password"))
_MISSING = "export it first; nothing was changed"
_PASSWORD_STAYS = "# The user cumulus keeps its password, so that there is a way in.\n"


def commands(old: Tree, new: Tree, release: Release) -> tuple[str, list[Variable]]:
    """The text, and the variables that it uses."""
    schema = schema_of(release.minor)
    gone, sets = unsets_and_sets(old, new, schema)
    unsets = list(
        dict.fromkeys(_safe_to_unset(_as_in(old, path), old, new, schema) for path in gone)
    )
    emptied = (path for path in unsets if path not in gone and get(new, *path))
    wanted = merged(
        *(nested(_as_in(new, each.path), each.new) for each in sets),
        *(nested(path, get(new, *path)) for path in emptied),
    )
    for path, value in list(leaves(wanted)):
        if isinstance(value, Hidden) and not value.variable:
            wanted = replaced(wanted, path, value.plain)
    secrets = {
        path: words
        for path, value in leaves(wanted)
        if _variables(words := (*path, *_words(value)))
    }
    kept = () if any(get(new, *path) for path in _FIRST_PASSWORDS) else _FIRST_PASSWORDS
    note = _PASSWORD_STAYS * any(path in unsets for path in kept)
    unsets = [path for path in unsets if path not in kept]
    lines = [
        note,
        *(_line("unset", path) for path in unsets),
        to_commands(reduce(without, secrets, wanted)),
        *(_line("set", words) for words in secrets.values()),
    ]
    return "".join(lines), [v for words in (*unsets, *secrets.values()) for v in _variables(words)]


def guards(variables: Iterable[Variable]) -> str:
    """Lines that end the script if a variable is missing or empty, even without `bash -e`."""
    return "".join(
        f'# {printable(meaning)}\n: "${{{name}:?{_MISSING}}}"\n'
        for name, meaning, _ in dict.fromkeys(variables)
    )


def has_guards(script: str) -> bool:
    return f":?{_MISSING}" in script


def _words(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value == {} else [value]


def _variables(words: Iterable[object]) -> list[Variable]:
    return [word.variable for word in words if isinstance(word, Hidden) and word.variable]


def _line(verb: str, words: Iterable[object]) -> str:
    def written(word: object) -> str:
        found = _variables([word])
        return f'"${found[0].name}"' if found else shlex.quote(str(word))

    return f"nv {verb} {' '.join(map(written, words))}\n"


def _is_named(word: str) -> bool:
    return any(variable.is_named for variable in _variables([word]))


def _as_in(tree: Tree, path: Path) -> Path:
    """Hidden keys of two trees can read alike, and yet come from different variables."""
    return tuple(
        next(own for own in subtree(tree, *path[:index]) if own == key)
        if isinstance(key, Hidden)
        else key
        for index, key in enumerate(path)
    )


def _safe_to_unset(path: Path, old: Tree, new: Tree, schema: SchemaNode) -> Path:
    """Unsetting a mistyped secret key revokes nothing, so its whole table is unset and set again.

    Only between intents are communities unset singly: the switch may have other people's too.
    """
    # A name that an intent keeps secret is unset like any other name.
    hidden = (n for n, key in enumerate(path) if isinstance(key, Hidden))
    unsure = (n for n in hidden if has_secret_keys(path[n - 1]) or not _is_named(path[n]))
    index = next(unsure, None)
    if index is None:
        return path
    table = path[:index]
    if (node := schema.at(table)) and node.fields is not None:
        return path  # A stray key's parent is no table, and may be as much as all of `system`.
    keys = [*subtree(old, *table), *subtree(new, *table)]
    are_named = all(variable.is_named for variable in _variables(keys))
    return path if are_named and table[-1].startswith("readonly-community") else table
