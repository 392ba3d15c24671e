"""The intents and the output in the docs are real."""

import re

import pytest

from tests.support.workspace import ROOT, example, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_readme_shows_the_real_finding(tmp_path, monkeypatch):
    (intent,), (session,) = blocks(PAGES[0], "yaml"), blocks(PAGES[0], "console")
    command, _, output = session.partition("\n")
    (tmp_path / "demo.yaml").write_text(intent)
    monkeypatch.chdir(tmp_path)

    assert run(*command.split()[2:]).output == output


GUIDE_INTENTS = {
    f"{page.name}-{number}": block
    for page in PAGES[1:]
    if page.name != "rules.md"
    for number, block in enumerate(blocks(page, "yaml"))
}


@pytest.mark.parametrize("text", GUIDE_INTENTS.values(), ids=GUIDE_INTENTS)
def test_the_guides_intents_are_clean(workspace, text):
    assert workspace.findings(text if "version:" in text else example("spectrum-x") + text) == []


def test_the_lock_page_quotes_the_real_refusal(workspace):
    workspace.commit(example("spectrum-x"))
    finding = workspace.only_finding(example("spectrum-x") + "    max_hosts: 64\n")

    assert f"{finding.rule}: {finding.message}" in (ROOT / "docs/lock.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    for target, anchor in re.findall(r"\]\(([^)#:]+)(?:#([^)]+))?\)", prose):
        assert (page.parent / target).exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
