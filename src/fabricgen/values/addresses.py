"""Addresses as integers, which allocate and compare far faster than objects.

An integer of more than 32 bits is IPv6: no address that an interface can have is in ::/96.
"""

from socket import AF_INET6, inet_aton, inet_ntoa, inet_ntop, inet_pton
from typing import NamedTuple

_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
IPV4 = rf"(?:{_OCTET}\.){{3}}{_OCTET}"


def format_address(address: int) -> str:
    if address >> 32:
        return inet_ntop(AF_INET6, address.to_bytes(16))
    return inet_ntoa(address.to_bytes(4))


def usual_spelling(text: str) -> str:
    """An IPv6 address or prefix as a switch prints it. Other text stays as it is."""
    address, slash, length = text.partition("/")
    try:
        return inet_ntop(AF_INET6, inet_pton(AF_INET6, address)) + slash + length
    except (OSError, ValueError):
        return text


def bits_for(count: int) -> int:
    """How many bits it takes to number `count` things."""
    return max(count - 1, 0).bit_length()


class Prefix(NamedTuple):
    """An address with a prefix length: a subnet, or an interface's address within one."""

    address: int
    length: int

    @classmethod
    def parse(cls, text: str) -> "Prefix":
        """Read text that is known to be well formed."""
        address, _, length = text.partition("/")
        if ":" in address:
            return cls(int.from_bytes(inet_pton(AF_INET6, address)), int(length or 128))
        return cls(int.from_bytes(inet_aton(address)), int(length or 32))

    @classmethod
    def of_one(cls, address: int) -> "Prefix":
        return cls(address, 128 if address >> 32 else 32)

    @property
    def version(self) -> int:
        return 6 if self.address >> 32 else 4

    @property
    def size(self) -> int:
        return 1 << ((128 if self.address >> 32 else 32) - self.length)

    @property
    def first(self) -> int:
        return self.address & -self.size

    @property
    def last(self) -> int:
        return self.address | self.size - 1

    @property
    def subnet(self) -> "Prefix":
        return Prefix(self.first, self.length)

    @property
    def for_interfaces(self) -> range:
        """The addresses that interfaces can have: all but the ends, except in a /31 or a /32."""
        ends = int(self.size > 2)
        return range(self.first + ends, self.last + 1 - ends)

    def holds(self, address: int) -> bool:
        return 0 <= address - self.first < self.size

    def overlaps(self, other: "Prefix") -> bool:
        return self.first <= other.last and other.first <= self.last

    def __str__(self) -> str:
        return f"{format_address(self.address)}/{self.length}"
