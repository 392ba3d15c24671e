"""Which of the page's colours each tenant gets."""

from collections.abc import Collection
from itertools import cycle

# In the order of the classes `c0` to `c7` in `assets/theme.css`.
_COLOURS = ("blue", "orange", "green", "purple", "teal", "pink", "yellow", "red")


def tenant_colours(tenants: Collection[str]) -> dict[str, int]:
    """A tenant that is named after a colour has it: a blue `red` would mislead everyone."""
    spare = [number for number, colour in enumerate(_COLOURS) if colour not in tenants]
    others = cycle(spare or range(len(_COLOURS)))
    return {name: _COLOURS.index(name) if name in _COLOURS else next(others) for name in tenants}
