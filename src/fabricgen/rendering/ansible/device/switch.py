"""Brings a switch to its rendered configuration, or back to the one that it had.

Three records are kept on it. `switch` is what was last applied and confirmed. While a change is
under way, `change` is what it sets and how to undo it, and `status` is how far it has come.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import Any

from . import bgp
from .nv import Nv
from .removal import USERS, Step, removable, removals, steps_ahead
from .secrecy import digest, entries, is_shared, texts_in
from .system import Device, Failure, Record, run
from .trees import Keys, Tree, expanded, from_leaves, get, leaves, subtree

_FACTORY_NAME = "cumulus"  # Of both the switch and its account.
_MESSAGE = "fabricgen"


class Change:
    """The difference between the switch as it is now and the module's options."""

    def __init__(self, device: Device, options: dict[str, Any]) -> None:
        self._device, self._options = device, options
        self._nv = Nv(device, texts_in(options.get("secrets") or {}))
        if pending := self._nv.set_aside():
            device.warnings.append(f"a pending revision is detached, and not applied:\n{pending}")
        self._applied, self._release = self._nv.applied()
        self._name = get(self._applied, "system", "hostname") or _FACTORY_NAME
        self._wanted = expanded(options["tree"])
        self._places = sorted(tuple(place) for place in options["places"])
        self._record, self._unfinished = device.recall("switch"), device.recall("change")
        self._accounts = {_FACTORY_NAME, os.environ.get("SUDO_USER", _FACTORY_NAME)}
        self._secrets = self._own_secrets()
        self._unset = self._removals(self._applied)

    def _own_secrets(self) -> list[Keys]:
        record, unfinished = self._record, self._unfinished
        kept, claimed = (
            entries(self._applied, map(tuple, each.get("places", ())))
            for each in (record, unfinished)
        )
        own = {path for path in kept if digest(path) in record["secrets"]}
        own.update(path for path in claimed if digest(path) not in unfinished["others"])
        return sorted(own)

    def _removals(self, applied: Tree) -> list[Keys]:
        trees = (each.get("tree", {}) for each in (self._record, self._unfinished))
        owned = [*(path for tree in trees for path, _ in leaves(tree)), *self._secrets]
        wanted = from_leaves([*leaves(self._wanted), *((p, "kept") for p in self._places)])
        return list(removals(applied, removable(owned, wanted, self._accounts), wanted))

    @property
    def _secrets_differ(self) -> bool:
        shown = digest([get(self._applied, *path) for path in self._secrets])
        last = self._record.get("fingerprint"), self._record.get("shown")
        is_doubtful = bool(self._unfinished) or last != (self._options["fingerprint"], shown)
        return bool(self._places) and is_doubtful

    @property
    def _netq_differs(self) -> bool:
        return self._options["netq"] not in (None, self._record.get("netq"))

    def check(self) -> None:
        """Refuse a switch that the files are not meant for."""
        options, names = self._options, (_FACTORY_NAME, get(self._wanted, "system", "hostname"))
        if self._name not in names and not options["rename"]:
            raise Failure(
                f"the switch at {options['address']} calls itself {self._name}. If that is the"
                " right one, set fabricgen_rename=true"
            )
        rendered = re.search(r"^#.*Cumulus Linux (\d+\.\d+)", options["patch"], re.MULTILINE)
        if rendered and self._release not in (None, rendered[1]):
            raise Failure(
                f"this switch runs Cumulus Linux {self._release}, and its files are for"
                f" {rendered[1]}: give it its `release` in an override, and render again"
            )
        lost = (path[-1].partition("/")[0] for path in self._unset if "eth0" in path)
        if options["address"] in lost and not options["moves"]:
            raise Failure(
                f"this change removes {options['address']}, by which Ansible reaches the switch:"
                " give that as fabricgen_old_address, and leave ansible_host to the inventory"
            )

    def preview(self) -> str:
        """Stage the change, and set it aside again. Empty if there is nothing to do."""
        self._warn()
        try:
            self._nv.unset(self._unset)
            self._nv.patch(self._options["patch"])
            lines = self._nv.diff().splitlines()
        finally:
            self._nv.set_aside()
        if steps := steps_ahead(self._applied, self._wanted, self._unset):
            lines.append(f"# Breakouts or ASNs change, so this takes {len(steps) + 1} applies.")
        if self._secrets_differ:
            lines += (f"# Sets the secret at {' '.join(place)}." for place in self._places)
        if self._netq_differs:
            lines.append("# Sets up the NetQ agent.")
        if self._unfinished:
            lines.append("# Finishes a change that was cut short, and checks it.")
        return "\n".join(lines)

    def _warn(self) -> None:
        warn = self._device.warnings.append
        if not self._record and self._name != _FACTORY_NAME:
            warn("there is no record of a run, so what an older intent set may stay")
        elif self._record.get("release", self._release) != self._release:
            warn("the release has changed, so a setting that it renamed is not removed")
        for name in self._accounts - set(subtree(self._wanted, *USERS)):
            if name in subtree(self._record, "tree", *USERS):
                warn(f"the account {name} has left the intent, and stays since it is a way in")

    def apply(self) -> None:
        """Apply and check. Until `accept`, the switch can be taken back by `roll_back`."""
        nv, options = self._nv, self._options
        self._begin()
        steps = steps_ahead(self._applied, self._wanted, self._unset)
        self._take(steps)
        nv.unset(self._removals(nv.applied()[0]) if steps else self._unset)
        if self._secrets_differ:
            nv.unset(list(self._stale_secrets()))
        nv.patch(options["patch"])
        if self._secrets_differ:
            nv.set(options["secrets"])
        if self._secrets_differ or nv.diff():
            nv.apply(_MESSAGE)
        nv.set_aside()
        if options["check_bgp"]:
            limits = {key: options[f"bgp_{key}"] for key in ("may_lose", "settle", "timeout")}
            bgp.await_return(self._device.recall("change")["sessions"], nv.applied()[0], **limits)

    def _take(self, steps: list[Step]) -> None:
        for step in steps:
            self._nv.unset(step.unset)
            self._nv.set(step.tree)
            self._nv.apply(_MESSAGE)

    def _begin(self) -> None:
        """After a run that was cut short, its starting point is still the one to go back to."""
        earlier = self._unfinished
        sessions = bgp.established(self._applied) if self._options["check_bgp"] else {}
        places = sorted({*self._places, *map(tuple, earlier.get("places", ()))})
        others = (p for p in entries(self._applied, places) if p not in self._secrets)
        journal = {
            "backup": earlier.get("backup") or self._nv.backup(),
            "before": earlier.get("before", self._applied),
            "sessions": {**sessions, **earlier.get("sessions", {})},
            "tree": from_leaves([*leaves(earlier.get("tree", {})), *leaves(self._wanted)]),
            "places": places,
            "others": [digest(path) for path in others if is_shared(path[:-1])],
        }
        self._device.keep("change", journal)

    def _stale_secrets(self) -> list[Keys]:
        """A secret that is a key, as SNMP's are, would stay valid beside the new one."""
        stale: list[Keys] = []
        for place in (place for place in self._places if subtree(self._applied, *place)):
            found = entries(self._applied, [place])
            own = [path for path in found if path in self._secrets or not is_shared(place)]
            stale += [place] if own == found else own
        return stale

    def roll_back(self) -> bool:
        """False if nothing had been applied."""
        journal = self._device.recall("change")
        self._nv.set_aside()
        if journal:
            now, before = self._nv.applied()[0], journal["before"]
            # The way back takes as many applies. If one is refused, the last may still work.
            with suppress(Failure):
                self._take(steps_ahead(now, before, list(removals(now, now, before))))
            self._nv.restore(journal["backup"])
            self._device.forget("change")
        return bool(journal)

    def accept(self) -> None:
        self._nv.save()
        self._device.keep("switch", self._new_record(self._nv.applied()[0]))
        self._device.forget("change")

    def adopt(self) -> None:
        """Take on the settings that the switch has already, so that they can be removed later."""
        if (record := self._new_record(self._applied)) != self._record:
            self._device.keep("switch", record)

    def _new_record(self, applied: Tree) -> Record:
        own = []
        for place in self._places:
            found, before = entries(applied, [place]), entries(self._applied, [place])
            ours = [path for path in found if path in self._secrets or path not in before]
            if not ours and len(found) > 1:
                self._device.warnings.append(
                    f"it is not clear which entry of {' '.join(place)} is the intent's:"
                    " when that secret changes, unset the old one by hand"
                )
            own += ours or (found if len(found) == 1 else [])
        return {
            "release": self._release,
            "tree": self._wanted,
            "places": list(map(list, self._places)),
            "secrets": list(map(digest, own)),
            "shown": digest([get(applied, *path) for path in sorted(own)]),
            "fingerprint": self._options["fingerprint"],
            "netq": self._record.get("netq"),
        }

    def set_up_netq(self) -> None:
        if self._netq_differs:
            run("sh", "-c", self._options["netq"])
            record = self._device.recall("switch")
            self._device.keep("switch", {**record, "netq": self._options["netq"]})
