"""Cumulus Linux releases."""

import re
from dataclasses import dataclass

from fabricgen.findings import Invalid
from fabricgen.findings.phrases import quoted

MINORS = range(9, 19)


@dataclass(frozen=True, slots=True)
class Release:
    """Cumulus Linux 5.`minor`. Without `patch` it stands for the latest of that series."""

    minor: int
    patch: int | None = None
    major: int = 5  # Only an existing config may say 4.

    @classmethod
    def parse(cls, text: str) -> "Release":
        found = re.fullmatch(r"5\.([0-9]{1,2})(?:\.([0-9]{1,2}))?", text.strip())
        if not found or int(found[1]) not in MINORS:
            raise Invalid(
                f"{quoted(text)} is not a supported Cumulus Linux release",
                f"use one from 5.{MINORS[0]} to 5.{MINORS[-1]}",
            )
        return cls(int(found[1]), int(found[2]) if found[2] else None)

    @classmethod
    def of_configs(cls, text: str) -> "Release":
        """Any release that has NVUE. One with no schema here is read with the nearest."""
        found = re.fullmatch(r"([1-9])\.([0-9]{1,2})(?:\.([0-9]{1,2}))?", text.strip())
        if not found or int(found[1]) > 5:
            hint = f"write it like 5.{MINORS[-1]} or 5.{MINORS[0]}.2"
            raise Invalid(f"{quoted(text)} is not a supported Cumulus Linux release", hint)
        release = cls(int(found[2]), int(found[3]) if found[3] else None, int(found[1]))
        if release.is_before(cls(4, major=4)):
            hint = "only NVUE configs are read, which need 4.4 or later"
            raise Invalid(f"Cumulus Linux {release} has no `nv` commands", hint)
        return release

    def is_before(self, other: "Release") -> bool:
        if (self.major, self.minor) != (other.major, other.minor):
            return (self.major, self.minor) < (other.major, other.minor)
        return self.patch is not None and self.patch < (other.patch or 0)

    def __str__(self) -> str:
        series = f"{self.major}.{self.minor}"
        return series if self.patch is None else f"{series}.{self.patch}"
