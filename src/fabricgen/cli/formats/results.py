"""All that one run found, checked and left out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fabricgen.findings import Finding, Severity, Skipped
from fabricgen.findings.phrases import counted

if TYPE_CHECKING:
    from fabricgen.stages.compiling import Compiled

_NOUNS = {"switches": "switch", "hosts": "host", "cables": "cable", "subnets": "subnet"}
_NOUNS_IF_ANY = {"jobs": "job"}


@dataclass(slots=True, eq=False, repr=False)
class Results:
    is_strict: bool = False  # A warning fails the run too.
    findings: list[Finding] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    checked: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_NOUNS, 0))
    held_back: int | None = None  # By the baseline, if there is one.
    remarks: list[str] = field(default_factory=list)  # Sentences that end the summary.

    @classmethod
    def of(cls, *sites: "Compiled", is_strict: bool = False) -> "Results":
        results = cls(is_strict)
        for compiled in sites:
            results.findings += compiled.findings
            results.skipped += compiled.skipped
            if site := compiled.site:
                infiniband = sum(len(subnet.config.switches) for subnet in site.subnets.values())
                results.checked["switches"] += len(site.switches) + infiniband
                results.checked["hosts"] += len(site.hosts)
                results.checked["cables"] += len(site.cables)
                results.checked["subnets"] += len(site.subnets)
                if site.jobs:
                    results.checked["jobs"] = results.checked.get("jobs", 0) + len(site.jobs)
        return results

    def is_failure(self, finding: Finding) -> bool:
        is_warning = finding.severity is Severity.WARNING
        return finding.severity is Severity.ERROR or (is_warning and self.is_strict)

    def fails(self) -> bool:
        return any(map(self.is_failure, self.findings))

    def left_out(self) -> Iterator[Skipped]:
        """What was skipped, and what the baseline holds back."""
        yield from dict.fromkeys(self.skipped)
        if self.held_back:
            yield Skipped(counted(self.held_back, "known finding"), "held back by the baseline")

    def summary(self) -> str:
        counts = Counter(finding.severity for finding in self.findings)
        found = (counted(counts[s], "note" if s == "info" else s) for s in Severity if counts[s])
        verdict = ", ".join(found) or ("no new findings" if self.held_back else "no findings")
        checked = ", ".join(
            counted(n, (_NOUNS | _NOUNS_IF_ANY)[key]) for key, n in self.checked.items() if n
        )
        sentences = [f"Checked {checked}: {verdict}." if checked else f"Found {verdict}."]
        if self.held_back is not None:
            sentences.append(f"The baseline holds back {counted(self.held_back, 'finding')}.")
        return " ".join([*sentences, *self.remarks])
