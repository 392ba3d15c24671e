"""The installed package renders, away from the checkout."""

import shutil
import sys

import pytest

from tests.support.programs import program, succeed
from tests.support.workspace import EXAMPLES, ROOT

pytestmark = pytest.mark.slow

PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet")


@pytest.fixture
def source(tmp_path):
    """A copy of what the package is built from, as it is now and not as last committed."""
    folder = tmp_path / "source"
    for name in ("src", "templates"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def assert_renders(requirement, source, tmp_path, examples):
    target = tmp_path / "installed"
    succeed(*PIP, "install", "--no-deps", "--no-build-isolation", "--target", target, requirement)
    shutil.rmtree(source)
    options = {"env": {"PYTHONPATH": str(target)}, "cwd": tmp_path}
    where = succeed(sys.executable, "-c", "import fabricgen; print(fabricgen.__file__)", **options)
    assert where.stdout.startswith(str(target))
    for name in examples:
        paths = ROOT / "intent" / f"{name}.yaml", "-o", ROOT / "rendered" / name
        succeed(target / "bin/fabricgen", "render", "--check", *paths, **options)
    succeed(target / "bin/fabricgen", "rules", "ecn-disabled", **options)


def test_from_a_wheel(source, tmp_path):
    succeed(*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source)

    assert_renders(next(tmp_path.glob("*.whl")), source, tmp_path, EXAMPLES)


def test_from_a_git_url(source, tmp_path):
    git = (
        program("git", "git"),
        "-C",
        source,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
    )
    for command in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Copy")):
        succeed(*git, *command)

    assert_renders(f"git+{source.as_uri()}", source, tmp_path, EXAMPLES[:1])
