"""Every file of a Site, through a folder of templates."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from fabricgen.files import FileSource
from fabricgen.findings import Finding, Report, Skipped
from fabricgen.render.custom.additions import added_files
from fabricgen.render.custom.folder import TemplateFolder
from fabricgen.render.custom.strays import report_strays
from fabricgen.render.output import Output
from fabricgen.render.site_files import site_files
from fabricgen.render.templates import filled_by
from fabricgen.site.model import Site
from fabricgen.wording import listed


@dataclass(slots=True)
class Rendered:
    outputs: list[Output] = field(default_factory=list)  # Not to be written if there are findings.
    findings: list[Finding] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def render_with(root: Path, site: Site | None, site_name: str, files: FileSource) -> Rendered:
    """With no site, this only checks the templates. Raises OSError if one cannot be read."""
    report, result = Report(), Rendered()
    folder = TemplateFolder(root, files, report)
    if site:
        # All the text is made now, so that no template can fail once writing has begun.
        with filled_by(folder.fill):
            built_in = [o._replace(text=partial(str, o.text())) for o in site_files(site)]
        replaced = [name for name in folder.built_in if name in folder.loaded]
        added = list(added_files(folder, site, site_name, built_in, report))
        result.outputs = [*built_in, *(output for _, output in added)]
        for names, reason in (
            (replaced, "lint checks the site, not what a replaced template makes of it"),
            (list(dict.fromkeys(name for name, _ in added)), "lint does not read added files"),
        ):
            if names:
                paths = listed((folder.paths[name] for name in names), limit=len(names))
                result.skipped.append(Skipped(f"the output of {paths}", reason))
    report_strays(folder, site is not None and not report.errors, report)
    result.findings = sorted(report.findings, key=lambda finding: finding.position)
    return result
