"""What a running switch has that an intent leaves alone."""

from fabricgen.nvue.tree import Path, Tree, get, leaves, merged, nested, subtree

# An intent takes over a key below one of these only by setting something in it.
_BY_KEY = (("system",), ("service",), ("system", "aaa"), ("system", "aaa", "user"))
_WHOLE = (("interface", "eth0"), ("vrf", "mgmt"))


def with_unmanaged(intended: Tree, running: Tree) -> Tree:
    """The intended tree, with the users, management access and services that it does not name."""
    paths: list[Path] = [(*part, key) for part in _BY_KEY for key in subtree(running, *part)]
    paths += (path for path in _WHOLE if get(running, *path) is not None)
    left = (path for path in paths if get(intended, *path) is None and "dhcp-relay" not in path)
    kept = [nested(path, get(running, *path)) for path in left]
    system = leaves({key: running[key] for key in ("system", "service") if key in running})
    kept += (nested(path, value) for path, value in system if _is_factory(path))
    return merged(*kept, intended)


def _is_factory(path: Path) -> bool:
    """A patch leaves the first user, and the factory's time servers beside the intent's."""
    return path[2:4] == ("user", "cumulus") or any("cumulusnetworks.pool" in key for key in path)
