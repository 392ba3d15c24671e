"""The stages in order: load, plan, build, lint. Existing configs are read in place of the
first three."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from fabricgen.build.builder import build_site
from fabricgen.discovery import discover, discover_one, load_cabling
from fabricgen.files import FileSource
from fabricgen.findings import Finding, Invalid, Report, Severity, Skipped
from fabricgen.host.network import Interface
from fabricgen.intent.root import Intent, load_intent
from fabricgen.linting.catalog import RULES
from fabricgen.linting.linter import Linter
from fabricgen.linting.policy import Policy, Waiver, is_usable
from fabricgen.linting.schemas.policies import Policies
from fabricgen.names import matching
from fabricgen.plan.lock import format_lock
from fabricgen.plan.planner import plan_intent
from fabricgen.project import CURE
from fabricgen.read.reader import read_site
from fabricgen.read.source import Reading, Source
from fabricgen.releases import Release
from fabricgen.site.model import Site
from fabricgen.wording import listed, suggest

if TYPE_CHECKING:  # Lint starts sooner without these.
    from fabricgen.lab.options import Options
    from fabricgen.lab.runner import Outcomes
    from fabricgen.lab.shipped import Shipped


@dataclass(slots=True)
class Compiled:
    findings: list[Finding] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    site: Site | None = None  # None if the intent's mistakes kept it from being built.
    name: str = ""
    fabrics: tuple[str, ...] = ()
    lock: str = ""  # The text that the lock file should have.
    is_whole: bool = True  # False if a mistake kept some rules from running.
    policy_files: Collection[str] = ()  # As `FileSource.identity` names them.
    policy: Policy = field(default_factory=Policy)

    @property
    def has_errors(self) -> bool:
        return any(finding.severity is Severity.ERROR for finding in self.findings)

    def refuse_unknown_fabrics(self, names: Collection[str]) -> None:
        for name in names:
            if name not in self.fabrics:
                raise Invalid(f"no fabric is named `{name}`", suggest(name, self.fabrics))


def compile_intent(
    path: Path,
    renumber: Collection[str] = (),
    ignore: Collection[str] = (),
    files: FileSource | None = None,
    lints: bool = True,
    policies: Sequence[Path] = (),
) -> Compiled:
    """Compile and lint an intent, writing nothing. Raises OSError if a file cannot be read."""
    files, report, result = (files or FileSource()).around(path), Report(), Compiled()
    policy = result.policy = Policy([Waiver(rule, None) for rule in ignore])
    schemas = Policies(files, policies)
    with report.step():
        intent = load_intent(path, files, report)
        with report.step():
            result.name = intent.name
        _add_site_policy(policy, intent, report)
        _add_schemas(schemas, intent, report)
        result.fabrics = tuple(intent.fabrics)
        # Mistakes that left every value whole, such as a repeated key, do not stop lint.
        errors_so_far = report.errors
        planned = plan_intent(intent, path, files, renumber, report)
        site = build_site(intent, planned.plan, planned.overrides, report)
        if report.errors == errors_so_far:
            result.site, result.lock = site, format_lock(planned.lock)
    if result.site and not lints:
        return result

    linter = Linter(policy)
    if result.site:
        result.findings += linter.lint(result.site)
    else:
        linter.skipped.append(Skipped(f"the fabric rules on {path}", "the intent has errors"))
    result.findings += [*schemas.apply(result.site, linter), *linter.judge(report.findings)]
    result.is_whole = bool(result.site) and schemas.are_whole
    result.policy_files = schemas.files_read
    if result.is_whole:
        result.findings += linter.unused_waivers()
    result.findings.sort(key=lambda f: (f.position.file != str(path), f.position, f.rule))
    result.skipped = linter.skipped
    return result


def read_configs(
    sources: Sequence[Source],
    release: Release | None = None,
    ignore: Collection[str] = (),
    policies: Policies | None = None,
) -> Compiled:
    """Read the files of one existing site, and lint it."""
    reading, linter = Reading(release), Linter(Policy([Waiver(rule, None) for rule in ignore]))
    read_site(sources, reading)
    findings = [*linter.lint(reading.site), *linter.judge(reading.report.findings)]
    findings += policies.apply(reading.site, linter) if policies else ()
    findings.sort(key=lambda finding: (finding.position, finding.rule))
    is_whole = not policies or policies.are_whole
    return Compiled(findings, [*reading.skipped, *linter.skipped], reading.site, is_whole=is_whole)


def examine(
    paths: Sequence[Path],
    release: Release | None = None,
    cabling: Sequence[Path] = (),
    ignore: Collection[str] = (),
    files: FileSource | None = None,
    policies: Sequence[Path] = (),
    aside: Sequence[Path] = (),
) -> list[Compiled]:
    """Lint each intent and each set of configs under these paths. Raises OSError.

    `policies` are for them all. Files `aside` are the caller's own, and no part of any site.
    """
    files = files or FileSource()
    found, cables = discover(paths, files), [load_cabling(path, files) for path in cabling]
    results = [
        compile_intent(intent, (), ignore, files, policies=policies) for intent in found.intents
    ]
    schemas = Policies(files, policies)
    own = schemas.files_read.union(map(files.identity, aside), *(r.policy_files for r in results))
    for site in found.sites:
        if sources := [source for source in site if files.identity(source.path) not in own]:
            results.append(read_configs([*sources, *cables], release, ignore, schemas))
    if others := [path for path in found.others if files.identity(path) not in own]:
        unknown = Skipped(listed(others), "not an intent, or a config that lint reads")
        results.append(Compiled(skipped=[unknown]))
    if found.outside:
        links = Skipped(listed(found.outside), f"a link out of the project; {CURE}")
        results.append(Compiled(skipped=[links]))
    return results


def load_site(path: Path, release: Release | None = None, cabling: Sequence[Path] = ()) -> Compiled:
    """The one site at a path, not linted. Raises OSError, or Invalid if there is not just one."""
    files = FileSource()
    found = discover_one(path, files)
    if isinstance(found, Path):
        if cabling:
            raise Invalid("an intent has its own cabling", "leave out --cabling")
        return compile_intent(found, files=files, lints=False)
    reading = Reading(release)
    read_site([*found, *(load_cabling(file, files) for file in cabling)], reading)
    return Compiled(reading.report.findings, reading.skipped, reading.site)


def run_lab(path: Path, options: "Options") -> "Outcomes":
    """Boot an intent's fabrics and check them. Raises OSError, Invalid or lab.machine.Missing."""
    from fabricgen.lab.rig.job import Outcome
    from fabricgen.lab.runner import run_fabrics

    compiled = compile_intent(path)
    if compiled.has_errors or not compiled.site:
        errors = (each for each in compiled.findings if each.severity is Severity.ERROR)
        problems = [f"{e.position.file}:{e.position.line}: {e.rule}: {e.message}" for e in errors]
        yield path.name, Outcome.of("lint", "the intent can be rendered", problems)
        return
    compiled.refuse_unknown_fabrics(options.fabrics)
    if not compiled.fabrics:
        raise Invalid(f"{path} has no fabric to boot", "add one under `fabrics`")
    site = compiled.site
    yield from run_fabrics(site, options.fabrics or compiled.fabrics, shipped_files(site), options)


def shipped_files(site: Site) -> "Shipped":
    """What render would write, and the means to read a host's part of it back."""
    from fabricgen.lab.shipped import Shipped
    from fabricgen.rendering.site_files import site_files

    def read_interfaces(files: Mapping[str, str]) -> list[Interface]:
        reading = Reading()
        read_site([Source(Path(p), text, text.encode()) for p, text in files.items()], reading)
        return [each for host in reading.site.hosts.values() for each in host.interfaces]

    return Shipped({output.path: output.text for output in site_files(site)}, read_interfaces)


def _add_site_policy(policy: Policy, intent: Intent, report: Report) -> None:
    with report.step():
        for pattern, level in intent.lint.severity.items():
            if is_usable(pattern, intent.lint.key_at("severity", pattern), report):
                policy.severities.update(dict.fromkeys(matching([pattern], RULES), Severity(level)))
    with report.step():
        for waiver in intent.lint.waivers:
            with report.step():
                devices = tuple(waiver.match) if waiver.match else None
                if waiver.reason and is_usable(waiver.rule, waiver.at("rule"), report):
                    policy.waivers.append(Waiver(waiver.rule, devices, waiver.at("rule")))


def _add_schemas(schemas: Policies, intent: Intent, report: Report) -> None:
    with report.step():
        for index, name in enumerate(intent.lint.policies):
            position = intent.lint.at("policies", index)
            schemas.add(Path(position.file).parent / name, position)
