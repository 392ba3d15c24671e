"""Findings as JUnit XML. A case fails if its finding fails the run."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fabricgen.cli.formats.repository import fingerprinted, repository_path
from fabricgen.cli.formats.results import Results
from fabricgen.findings.phrases import printable


def as_junit(results: Results) -> str:
    suite = Element("testsuite", name="fabricgen")
    # With no case at all, a clean run would look like one that never took place.
    summary = "\n".join([*results.grouping(), results.summary()])
    summary = summary.replace("[ATTACHMENT|", "[ ATTACHMENT|")
    SubElement(_case(suite, "fabricgen", "summary"), "system-out").text = summary
    for finding, fingerprint in fingerprinted(results.findings):
        file = printable(repository_path(finding.position.file).as_posix())
        # Readers merge cases of one name, and follow a case from run to run by it.
        case = _case(suite, file, f"{finding.rule} {fingerprint}")
        case.attrib.update(file=file, line=str(finding.position.line))
        message = printable(finding.message)
        text = f"{file}:{finding.position.line}: {finding.severity}: {message}"
        text += f"\nhint: {printable(finding.hint)}"
        if results.is_failure(finding):
            SubElement(case, "failure", type=finding.rule, message=message).text = text
        else:
            # Here, GitLab takes `[[ATTACHMENT|path]]` for a file to show.
            SubElement(case, "system-out").text = text.replace("[ATTACHMENT|", "[ ATTACHMENT|")
    for entry in results.left_out():
        reason = printable(entry.reason)
        case = _case(suite, "skipped", f"{printable(entry.what)}: {reason}")
        SubElement(case, "skipped", message=reason).text = reason
    return as_document(suite)


def as_document(suite: Element) -> str:
    root = Element("testsuites", name="fabricgen")
    root.append(suite)
    tests, failures = (str(len(suite.findall(path))) for path in ("testcase", "*/failure"))
    for element in (root, suite):
        element.attrib.update(tests=tests, failures=failures, errors="0")
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}'


def _case(suite: Element, group: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=group, name=name)
