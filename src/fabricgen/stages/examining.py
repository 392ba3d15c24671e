"""Compiles the intents and reads the existing configs that some paths hold."""

from collections.abc import Collection, Sequence
from pathlib import Path

from fabricgen.findings import Invalid, Report, Skipped, SkippedFile
from fabricgen.findings.phrases import listed
from fabricgen.inputs.files import FileSource
from fabricgen.inputs.project import CURE
from fabricgen.linting.linter import Linter
from fabricgen.linting.policy import LintWaiver, Policy
from fabricgen.linting.schemas.policies import Policies
from fabricgen.network.model import Network
from fabricgen.read.reader import read_site
from fabricgen.read.sites.files import SiteFiles
from fabricgen.read.source import Source
from fabricgen.site.expectations import Expectation
from fabricgen.stages.compiling import Compiled, compile_intent
from fabricgen.stages.discovery import discover, discover_one, load_cabling
from fabricgen.stages.expecting import read_expectations
from fabricgen.stages.rendered_secrets import add_rendered_secrets
from fabricgen.stages.several_sites import keep_to_their_sites, report_once
from fabricgen.values.releases import Release


def read_configs(
    sources: SiteFiles | Sequence[Source],
    release: Release | None = None,
    ignore: Collection[str] = (),
    policies: Policies | None = None,
    lints: bool = True,
    expectations: Sequence[Expectation] = (),
    around: FileSource | None = None,
) -> Compiled:
    """Read the files of one existing site, and lint it."""
    files = sources if isinstance(sources, SiteFiles) else SiteFiles("", [*sources])
    reading = read_site(files.sources, release)
    add_rendered_secrets(reading.site, files.sources, around or FileSource())
    reading.site.parts = files.parts_of(reading.site)
    reading.site.expectations = list(expectations)
    network = Network(reading.site)
    if not lints:
        return Compiled(reading.report.findings, reading.skipped, network, files=files)
    linter = Linter(Policy([LintWaiver(rule, None) for rule in ignore]))
    findings = [*linter.lint(network), *linter.judge(reading.report.findings)]
    findings += policies.apply(reading.site, linter) if policies else ()
    findings.sort(key=lambda finding: (finding.position, finding.rule))
    is_whole = not policies or policies.are_whole
    skipped = [*reading.skipped, *linter.skipped]
    return Compiled(findings, skipped, network, is_whole=is_whole, files=files)


def examine(
    paths: Sequence[Path],
    release: Release | None = None,
    cabling: Sequence[Path] = (),
    ignore: Collection[str] = (),
    files: FileSource | None = None,
    policies: Sequence[Path] = (),
    aside: Sequence[Path] = (),
    expect: Sequence[Path] = (),
) -> list[Compiled]:
    """Lint each intent and each site of configs under these paths. Raises OSError.

    `policies` and the files in `expect` are for them all. Files `aside` are the caller's own, and
    no part of any site.
    """
    files = files or FileSource()
    report = Report()
    wishes = read_expectations(expect, files, report)
    cables = [load_cabling(path, files) for path in cabling]
    not_configs = set(map(files.identity, (*expect, *aside)))
    found = discover(paths, files, cables, not_configs, release)

    def compiled(intent: Path) -> Compiled:
        return compile_intent(intent, (), ignore, files, policies=policies, expectations=wishes)

    results = list(map(compiled, found.intents))
    schemas = Policies(files, policies)
    own = schemas.files_read.union(*(result.policy_files for result in results))
    pinning = {file for result in results for file in result.cable_files}
    main = [site for site in found.sites if site.is_fabric and not site.is_spare] or found.sites
    for site in found.sites:
        site.sources = [s for s in site.sources if not own or files.identity(s.path) not in own]
        if any(files.identity(source.path) not in pinning for source in site.sources):
            asked = wishes if wishes and site in main else ()
            results.append(read_configs(site, release, ignore, schemas, True, asked, files))
    blamed = {finding.position.file for result in results for finding in result.findings}
    results += (compiled(path) for path in found.doubtful if str(path) not in blamed)
    keep_to_their_sites(wishes, results)
    report_once([result for result in results if result.files])

    if unread := [
        each for each in found.unread(blamed) if files.identity(Path(each.what)) not in own
    ]:
        results.append(Compiled(skipped=[*unread]))
    if found.passed_over:
        results.append(Compiled(skipped=[*found.passed_over]))
    if unused := [path for path in found.expect_files if str(path) not in blamed]:
        lists = Skipped(f"the expectations in {listed(unused)}", "name the file with --expect")
        results.append(Compiled(skipped=[lists]))
    if report.findings:
        results.append(Compiled(report.findings, is_whole=False))
    if found.outside:
        reason = f"a link out of the project; {CURE}"
        results.append(Compiled(skipped=[SkippedFile(str(link), reason) for link in found.outside]))
    return results


def load_site(path: Path, release: Release | None = None, cabling: Sequence[Path] = ()) -> Compiled:
    """The one site at a path, not linted. Raises OSError, or Invalid if there is not just one."""
    files = FileSource()
    found = _one_site(path, files, release, cabling, lints=False)
    return compile_intent(found, files=files, lints=False) if isinstance(found, Path) else found


def load_whole(
    path: Path, release: Release | None, cabling: Sequence[Path], lints: bool
) -> Compiled:
    """An intent, linted, or a folder's site, linted if asked. Raises OSError or Invalid."""
    if not path.is_dir():
        return compile_intent(_intent(path, cabling))
    found = _one_site(path, FileSource(), release, cabling, lints)
    return compile_intent(found) if isinstance(found, Path) else found


def _one_site(
    path: Path, files: FileSource, release: Release | None, cabling: Sequence[Path], lints: bool
) -> Path | Compiled:
    cables = [load_cabling(file, files) for file in cabling]
    found, beside, unread = discover_one(path, files, cables, release)
    if isinstance(found, Path):
        return _intent(found, cabling)
    compiled = read_configs(found, release, lints=lints, around=files)
    compiled.beside = beside
    compiled.skipped += (*beside, *(unread if lints else ()))
    return compiled


def _intent(path: Path, cabling: Sequence[Path]) -> Path:
    if cabling:
        raise Invalid("an intent has its own cabling", "leave out --cabling")
    return path
