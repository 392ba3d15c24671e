"""All that one run found, checked and left out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fabricgen.cli.formats.long_lists import shortened
from fabricgen.findings import Finding, Severity, Skipped
from fabricgen.findings.phrases import counted, listed, printable

if TYPE_CHECKING:
    from fabricgen.read.sites.files import CheckedSite
    from fabricgen.stages.compiling import Compiled

_MOST_SITES = 20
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
    sites: list["CheckedSite"] = field(default_factory=list)  # Of existing configs.

    @classmethod
    def of(cls, *sites: "Compiled", is_strict: bool = False) -> "Results":
        from fabricgen.stages.several_sites import counts_of, sites_of, skipped_in

        results = cls(is_strict, skipped=[*skipped_in(sites)], sites=[*sites_of(sites)])
        for compiled in sites:
            results.findings += compiled.findings
            for key, count in counts_of(compiled.site).items() if compiled.site else ():
                results.checked[key] = results.checked.get(key, 0) + count
        return results

    def is_failure(self, finding: Finding) -> bool:
        is_warning = finding.severity is Severity.WARNING
        return finding.severity is Severity.ERROR or (is_warning and self.is_strict)

    def fails(self) -> bool:
        return any(map(self.is_failure, self.findings))

    def left_out(self) -> Iterator[Skipped]:
        """What was skipped, and what the baseline holds back."""
        yield from shortened(self.skipped, len(self.sites) > 1)
        if self.held_back:
            yield Skipped(counted(self.held_back, "known finding"), "held back by the baseline")

    def grouping(self) -> Iterator[str]:
        """How the files were grouped, unless they are plainly one site."""
        for site in self.sites[:_MOST_SITES]:
            guess = f" It is a guess that {listed(site.guessed_from)} are one network."
            if len(self.sites) > 1 or site.guessed_from:
                line = f"Site {site.name}: {_in_words(site.checked)}."
                yield printable(line + guess * bool(site.guessed_from))
        if rest := self.sites[_MOST_SITES:]:
            yield f"And {counted(len(rest), 'more site')}, which --format json lists."

    def summary(self) -> str:
        counts = Counter(finding.severity for finding in self.findings)
        found = (counted(counts[s], "note" if s == "info" else s) for s in Severity if counts[s])
        verdict = ", ".join(found) or ("no new findings" if self.held_back else "no findings")
        if checked := _in_words(self.checked):
            several = f" in {len(self.sites):,} sites" * (len(self.sites) > 1)
            sentences = [f"Checked {checked}{several}: {verdict}."]
        else:
            sentences = [f"Found {verdict}." if self.findings else "Nothing was checked."]
        if self.held_back is not None:
            sentences.append(f"The baseline holds back {counted(self.held_back, 'finding')}.")
        return " ".join([*sentences, *self.remarks])


def _in_words(checked: dict[str, int]) -> str:
    return ", ".join(
        counted(count, (_NOUNS | _NOUNS_IF_ANY)[key]) for key, count in checked.items() if count
    )
