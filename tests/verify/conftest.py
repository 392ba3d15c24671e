import pytest

from tests.support.hall import Hall
from tests.support.workspace import Workspace, spectrum_x

FABRIC = 'max_hosts: 8; rails_per_leaf: 2; names: {leaf: "leaf{rail}", spine: "spine{index}"}'
ETHERNET = spectrum_x(FABRIC, hosts="gpu[1-5]", count=4)


@pytest.fixture(scope="package")
def rendered(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("site"))
    workspace.render(ETHERNET)
    return workspace


@pytest.fixture
def hall(rendered, tmp_path):
    """Five hosts with four rails, of which 0 and 2 are on leaf0, and 1 and 3 on leaf1."""
    return Hall(rendered.intent, rendered.out, tmp_path / "collected")
