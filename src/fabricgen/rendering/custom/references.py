"""Which templates a template extends, includes or imports."""

import glob
from collections.abc import Iterator

from jinja2 import nodes

ANY = "*"

_REFERRING = (nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)


def references(tree: nodes.Template) -> Iterator[str]:
    """Globs over template names, with `*` for what is only known at run time."""
    for node in tree.find_all(_REFERRING):
        assert isinstance(node, _REFERRING)
        yield from _choices(node.template)


def _choices(name: nodes.Expr) -> Iterator[str]:
    if isinstance(name, nodes.List | nodes.Tuple):
        for item in name.items:
            yield from _choices(item)
    elif isinstance(name, nodes.CondExpr):
        for branch in filter(None, (name.expr1, name.expr2)):
            yield from _choices(branch)
    else:
        pattern = _pattern(name)
        # A glob with no fixed start would excuse every misnamed file.
        yield ANY if pattern.startswith(ANY) else pattern


def _pattern(name: nodes.Expr) -> str:
    if isinstance(name, nodes.Const):
        return glob.escape(str(name.value))
    if isinstance(name, nodes.Concat):
        return "".join(map(_pattern, name.nodes))
    if isinstance(name, nodes.Add):
        return _pattern(name.left) + _pattern(name.right)
    return ANY
