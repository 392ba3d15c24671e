"""The settings that a switch has, and that are not known because they hold a secret."""

from collections.abc import Callable, Iterator

from fabricgen.findings.masking import has_secret_keys, holds_secrets
from fabricgen.findings.positions import Position
from fabricgen.nvue.secrets import is_placeholder
from fabricgen.nvue.tree import SNIPPETS, Path, Tree, leaves, nested
from fabricgen.nvue.views.unmodelled import foreign_files
from fabricgen.site.model import ANY_KEY, UnreadLine


def secret_lines(secrets: Tree, place_of: Callable[[Path], Position]) -> Iterator[UnreadLine]:
    """Passwords are left out, since nothing rests on what they are."""
    for path, value in leaves(secrets):
        outline = tuple(ANY_KEY if is_placeholder(key) else key for key in path)
        if path[:3] == SNIPPETS:
            for roots in foreign_files(nested(path, value)).values():
                yield from (UnreadLine((root,), place_of(path), is_secret=True) for root in roots)
        elif not any(map(has_secret_keys, path)) and (outline != path or not _is_password(path)):
            known = path[: outline.index(ANY_KEY)] if ANY_KEY in outline else path
            yield UnreadLine(known, place_of(path), outline, is_secret=True)


def _is_password(path: Path) -> bool:
    return holds_secrets(path[-1]) and path[:2] != ("router", "policy")
