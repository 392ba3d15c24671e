"""IPv4 addresses as integers, which allocate and compare far faster than objects."""

from socket import inet_aton, inet_ntoa
from typing import NamedTuple


def format_address(address: int) -> str:
    return inet_ntoa(address.to_bytes(4))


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
        return cls(int.from_bytes(inet_aton(address)), int(length or 32))

    @property
    def size(self) -> int:
        return 1 << (32 - self.length)

    @property
    def first(self) -> int:
        return self.address & -self.size

    @property
    def last(self) -> int:
        return self.first + self.size - 1

    @property
    def subnet(self) -> "Prefix":
        return Prefix(self.first, self.length)

    def overlaps(self, other: "Prefix") -> bool:
        return self.first <= other.last and other.first <= self.last

    def __str__(self) -> str:
        return f"{format_address(self.address)}/{self.length}"
