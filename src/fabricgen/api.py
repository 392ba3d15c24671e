"""The stages in order: load, plan, build, lint. Every command starts from `compile_intent`."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fabricgen.build.builder import build_site
from fabricgen.files import FileSource
from fabricgen.findings import Finding, Report, Severity, Skipped
from fabricgen.intent.includes import Includes
from fabricgen.intent.root import Intent, load_intent
from fabricgen.lint.catalog import RULES
from fabricgen.lint.linter import Linter
from fabricgen.lint.policy import Policy, Waiver, is_usable
from fabricgen.names import matching
from fabricgen.plan.lock import format_lock
from fabricgen.plan.planner import plan_intent
from fabricgen.site.model import Site
from fabricgen.yaml_reader import YamlMap, read_yaml


@dataclass(slots=True)
class Compiled:
    findings: list[Finding] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    site: Site | None = None  # None if the intent's mistakes kept it from being built.
    name: str = ""
    fabrics: tuple[str, ...] = ()
    lock: str = ""  # The text that the lock file should have.

    @property
    def has_errors(self) -> bool:
        return any(finding.severity is Severity.ERROR for finding in self.findings)


def compile_intent(
    path: Path,
    renumber: Collection[str] = (),
    ignore: Collection[str] = (),
    files: FileSource | None = None,
) -> Compiled:
    """Compile and lint an intent, writing nothing. Raises OSError if a file cannot be read."""
    files, report, result = files or FileSource(), Report(), Compiled()
    policy = Policy([Waiver(rule, None) for rule in ignore])
    with report.step():
        intent = load_intent(path, files, report)
        with report.step():
            result.name = intent.name
        _add_site_policy(policy, intent, report)
        result.fabrics = tuple(intent.fabrics)
        # Mistakes that left every value whole, such as a repeated key, do not stop lint.
        errors_so_far = report.errors
        planned = plan_intent(intent, path, files, renumber, report)
        site = build_site(intent, planned.plan, planned.overrides, report)
        if report.errors == errors_so_far:
            result.site, result.lock = site, format_lock(planned.lock)

    linter = Linter(policy)
    if result.site:
        result.findings += linter.lint(result.site)
    else:
        linter.skipped.append(Skipped(f"the fabric rules on {path}", "the intent has errors"))
    result.findings += linter.judge(report.findings)
    if result.site:
        result.findings += linter.unused_waivers()
    result.findings.sort(key=lambda f: (f.position.file != str(path), f.position, f.rule))
    result.skipped = linter.skipped
    return result


class Reach(NamedTuple):
    files: set[str]  # As `FileSource.identity` names them.
    is_whole: bool  # False if a mistake may have hidden some.


def files_of(path: Path, files: FileSource) -> Reach:
    """An intent and the files that it includes. Compiling it reports their mistakes."""
    report = Report()
    includes = Includes(files, report)
    with report.step():
        if isinstance(data := read_yaml(files.read_text(path), str(path), report), YamlMap):
            includes.read(path, data)
    return Reach({files.identity(path), *includes.reached}, not report.abandoned_steps)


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
