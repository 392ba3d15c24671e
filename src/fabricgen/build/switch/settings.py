"""The `switches` settings of one switch: the site's, with its overrides laid over them."""

from collections.abc import Iterable
from typing import Any

from fabricgen.intent.switches import SwitchSettings
from fabricgen.plan.overrides import Ranked
from fabricgen.positions import Origin


class Layers:
    """Sections merge key by key. For a value or a list, the last layer that gives it wins."""

    def __init__(self, site_wide: SwitchSettings, overrides: Iterable[Ranked]) -> None:
        self._layers = [(site_wide, 1), *((each.override, each.rank) for each in overrides)]

    def _giving(self, path: tuple[str, ...]) -> list[tuple[Any, Origin]]:
        found = []
        for layer, rank in self._layers:
            node: Any = layer
            for key in path:
                # Read first: a key that is missing or misspelt ends the step, with no more said.
                below = node.get(key) if isinstance(node, dict) else getattr(node, key)
                if not (key in node if isinstance(node, dict) else node.gives(key)):
                    break
                node = below
            else:
                found.append((node, Origin(layer.at(*path), rank)))
        return found

    def get(self, *path: str) -> Any:
        """The value, or None if no layer gives it."""
        return found[-1][0] if (found := self._giving(path)) else None

    def origin(self, *path: str) -> Origin:
        return found[-1][1] if (found := self._giving(path)) else Origin(self._layers[0][0].at())

    def names(self, *path: str) -> list[str]:
        """The keys of a table, from all layers."""
        return list(dict.fromkeys(name for table, _ in self._giving(path) for name in table))
