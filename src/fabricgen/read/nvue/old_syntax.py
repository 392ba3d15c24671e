"""Puts settings from before the oldest schema into that schema's words."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from fabricgen.findings import Invalid
from fabricgen.findings.positions import Position
from fabricgen.nvue.tree import Path
from fabricgen.read.nvue.command_form import setting_in
from fabricgen.read.nvue.settings import WrittenSetting
from fabricgen.read.nvue.unread import UnreadLog
from fabricgen.values.releases import MINORS, Release

OLDEST = Release(MINORS[0])
FIRST_WITH_NVUE = Release(4, major=4)

# Each pattern's group is what was renamed.
_RENAMED_IN_5_0 = {
    r"(platform hostname value)": "system hostname",
    r"(platform) config": "system",
    r"vrf \S+ router bgp (peer)": "neighbor",
    r"vrf \S+ router bgp address-family \S+ (static-network)": "network",
    r"router (nexthop-group)": "nexthop group",
    r"evpn (evi)": "vni",
}
_BY_PROTOCOL = "tcp or udp"
_RENAMED_LATER = {
    r"service dhcp-relay \S+ (giaddress-interface)": "gateway-interface",
    r"service dhcp-relay6 \S+ interface upstream \S+ (address)": "server-address",
    r"service dhcp-relay6 \S+ interface downstream \S+ (address)": "link-address",
    r"(?:vrf \S+ )?router pim timers (keep-alive)": "keepalive",
    r"(?:vrf \S+ )?router pim timers (rp-keep-alive)": "rp-keepalive",
    r"vrf \S+ router pim address-family (ipv4-unicast)": "ipv4",
    r"acl \S+ rule \S+ match (ip) (?:source|dest)-port": _BY_PROTOCOL,
}
_EARLY, _LATER = (
    [(re.compile(rf"{old}(?= |$)"), new) for old, new in table.items()]
    for table in (_RENAMED_IN_5_0, _RENAMED_LATER)
)
_WITH_PORTS = {"tcp": "tcp", "6": "tcp", "udp": "udp", "17": "udp"}
_SPLIT_WITH_SPEED = re.compile(r"([1248]x)\d+G")
_SETS_HOSTNAME = re.compile(r"platform hostname value |^ +platform:\n +hostname:\n +value:", re.M)


def release_shown_by(text: str) -> Release | None:
    return FIRST_WITH_NVUE if "platform" in text and _SETS_HOSTNAME.search(text) else None


def has_old_name(setting: WrittenSetting) -> bool:
    """One that the releases from 5.0 on had, which a file that names none may be for."""
    return any(old.match(" ".join(setting.path)) for old, _ in _LATER)


def renamed(settings: list[WrittenSetting], is_stated: bool) -> Iterator[WrittenSetting]:
    patterns = [*_EARLY, *_LATER] if is_stated else _LATER
    protocols = {
        path[:4]: _WITH_PORTS.get(str(value))
        for path, value, _ in settings
        if path[4:] == ("match", "ip", "protocol")
    }
    for setting in settings:
        text = " ".join(setting.path)
        matches = ((found, new) for old, new in patterns if (found := old.match(text)))
        if (match := next(matches, None)) and match[1] == _BY_PROTOCOL:
            protocol = protocols.get(setting.path[:4])
            match = (match[0], f"ip {protocol}") if protocol else None
        if not match:
            yield setting
            continue
        first, old, new = (
            text.count(" ", 0, match[0].start(1)),
            match[0][1].split(),
            match[1].split(),
        )
        words = (*setting.path[:first], *new, *setting.path[first + len(old) :])
        words += () if setting.value in (None, {}) else (str(setting.value),)
        locate = partial(_locate, setting, first, len(old) - len(new))
        own = [setting]
        with suppress(Invalid):
            keys, value = setting_in(words, OLDEST, setting.value is None)
            own = [WrittenSetting(path, value, locate) for path in keys.paths()]
        yield from own


def _locate(setting: WrittenSetting, first: int, shift: int, index: int) -> Position:
    own = index if index <= first else max(index + shift, first)
    return setting.locate(min(own, len(setting.path)))


def without_speeds(
    settings: list[WrittenSetting], log: UnreadLog | None
) -> Iterator[WrittenSetting]:
    """`4x25G` has become `4x`. With a `log`, nothing says that the file is that old."""
    for setting in settings:
        path, value = setting.path, setting.value
        written = value if isinstance(value, str) else path[-1]
        split = path[2:4] == ("link", "breakout") and _SPLIT_WITH_SPEED.fullmatch(written)
        if not split or len(path) != 4 + (written is not value):
            yield setting
            continue
        if log:
            message = f"Only releases before {OLDEST} take a breakout with a speed."
            hint = f"write `{split[1]}`, or name the release with --release"
            log.report.warning("nvue-syntax", message, hint, setting.position)
        own: Path = (*path[:4], split[1])
        yield WrittenSetting(own, None if value is None else {}, setting.locate)
