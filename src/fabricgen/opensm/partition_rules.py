"""The rules of a partitions.conf, and what OpenSM takes their words to mean."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from ipaddress import IPv6Address
from typing import Literal, NamedTuple, TypeVar

from fabricgen.opensm.model import RATES, code_in_force
from fabricgen.opensm.raw_file import C_SPACE, Misreading, Number, RawFile, RawWord, leading_number
from fabricgen.values.quantities import GIGABIT

Membership = Literal["full", "both", "limited"]
Choice = TypeVar("Choice", bound=str)

# Each in the order in which OpenSM tries them.
MEMBERSHIPS: tuple[Membership, ...] = ("full", "both", "limited")
KEYWORDS = ("NONE", "ALL", "ALL_CAS", "ALL_SWITCHES", "ALL_ROUTERS", "SELF")
GROUP_FLAGS = ("mtu", "rate", "scope", "Q_Key", "TClass", "sl", "FlowLabel")
FLAGS = (*GROUP_FLAGS, "ipoib", "defmember", "indx0")

HIGHEST_SL = 15
_DEFAULT_CODES = {"mtu": 4, "rate": 3}
_IP_SIGNATURES = (b"\x40\x1b", b"\x60\x1b")


def expand(text: str, choices: Iterable[Choice]) -> Choice | None:
    """OpenSM takes any prefix, even an empty one, for the first word that starts with it."""
    return next((choice for choice in choices if choice.startswith(text)), None)


class NameValue(NamedTuple):
    """`name` or `name=value`."""

    name: RawWord
    value: RawWord | None

    @property
    def flag(self) -> str | None:
        """The flag that it is taken for. Only `indx0` has to be spelt out."""
        return "indx0" if self.name.text == "indx0" else expand(self.name.text, FLAGS[:-1])

    @property
    def last_word(self) -> RawWord:
        return self.value or self.name


class MemberEntry(NamedTuple):
    """One item in a list of members."""

    name: RawWord
    value: RawWord | None
    target: int | str  # A port's GUID, or a keyword.
    membership: Membership

    @property
    def names_one_port(self) -> bool:
        return isinstance(self.target, int) or self.target == "SELF"

    @property
    def is_plain(self) -> bool:
        """Whether its membership, if it has one, is a word that OpenSM knows."""
        return not self.value or bool(self.value.text and expand(self.value.text, MEMBERSHIPS))


class MulticastGroup(NamedTuple):
    """An `mgid=` line."""

    word: RawWord
    address: IPv6Address | None  # None if it is no multicast address.
    flags: list[NameValue]

    @property
    def is_broadcast(self) -> bool:
        return self.address == IPv6Address("ff12:401b:ffff::ffff:ffff")

    @property
    def ip_pkey(self) -> int | None:
        """The PKey within the address, if the group is for IP."""
        raw = self.address.packed if self.address else b""
        return int.from_bytes(raw[4:6]) if raw[2:4] in _IP_SIGNATURES else None


def code_in(flags: Iterable[NameValue], name: str, otherwise: Number) -> Number:
    """The `mtu` or `rate` that some flags give: the last one, as far as it is a number."""
    words = [pair.value for pair in flags if pair.value and pair.flag == name]
    return Number(leading_number(words[-1].text)[0], words[-1]) if words else otherwise


def service_level(word: RawWord | None) -> int | None:
    """None for a value that OpenSM skips."""
    value, rest = leading_number(word.text) if word and word.text else (0, "?")
    value &= 0xFFFF_FFFF
    return value if value <= HIGHEST_SL and rest[:1] in C_SPACE else None


@dataclass(slots=True, eq=False, repr=False)
class Statement:
    """One rule, from its name to its `;`."""

    start: RawWord
    name: str
    key: RawWord | None
    written_key: int  # Before it is cut to 15 bits.
    flags: list[NameValue]
    entries: list[MemberEntry] = field(default_factory=list)
    groups: list[MulticastGroup] = field(default_factory=list)

    def flag(self, name: str) -> NameValue | None:
        return next((pair for pair in reversed(self.flags) if pair.flag == name), None)

    def code(self, name: str) -> Number:
        return code_in(self.flags, name, Number(_DEFAULT_CODES[name], None))

    @property
    def speed(self) -> int:
        """The rate of its groups in Mb/s, or 0 if they follow the ports."""
        return int(RATES.get(code_in_force(self.code("rate").value) or 0, 0) * GIGABIT)

    @property
    def sl(self) -> Number:
        words = (pair.value for pair in reversed(self.flags) if pair.flag == "sl")
        valid = (Number(sl, word) for word in words if (sl := service_level(word)) is not None)
        return next(valid, Number(0, None))

    @property
    def default_membership(self) -> Membership:
        words = (pair.value for pair in reversed(self.flags) if pair.flag == "defmember")
        meant = (expand(word.text, MEMBERSHIPS) for word in words if word)
        return next(filter(None, meant), "limited")


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class PartitionFile:
    raw: RawFile
    # For a rejected file, these are the rules that OpenSM would read once it is corrected.
    statements: list[Statement]
    problems: list[Misreading]  # OpenSM may still accept the file, but only by luck.
    is_accepted: bool
    # OpenSM reads memory that the file never filled, so the verdict may differ from run to run.
    is_unpredictable: bool
    cuts: list[RawWord]  # Where lines are too long.
