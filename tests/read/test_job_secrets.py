"""Other programs' variables and arguments, on the lines that set NCCL's."""

import pytest

from tests.support.configs import lint_texts

POD = "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: a\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", "HF=hunter2 NCCL_IB_TC=26 srun ./train hunter2 -phunter2 --as=hunter2"),
        ("a.sh", "docker run -e DB=hunter2 -e NCCL_IB_TC=26 -e 'A=b hunter2' image"),
        ("a.sh", "srun --export=ALL,A=hunter2,NCCL_IB_TC=26,B=hunter2 ./train"),
        ("a.sh", "TC=26; PW=hunter2\nNCCL_IB_TC=$TC srun a"),
        ("a.sh", "export NCCL_IB_TC=26 NCCL_HUB_TOKEN=hunter2"),
        ("a.sh", 'export NCCL_IB_HCA="mlx5_0\nPW=hunter2"\nsrun a'),
        ("a.sh", "./unlock hunter2 && cma_roce_tos -d mlx5_0 -t 26; ./lock hunter2"),
        ("a.sh", "mlnx_qos -i eth0 --pfc $(ask hunter2)"),
        ("a.sh", "sh -c 'cma_roce_tos -d mlx5_0 -t 26' hunter2"),
        (".env", "NCCL_IB_TC=26 # the old login was hunter2"),
        ("Dockerfile", "FROM cuda\nENV A=hunter2 NCCL_IB_TC=26"),
        ("compose.yaml", "services:\n  a:\n    environment: {PW: hunter2, NCCL_IB_TC: 26}"),
        ("compose.yaml", "services:\n  a:\n    environment: ['NCCL_IB_HCA=mlx5_0 PW=hunter2']"),
        ("a.yaml", POD + "    env: [{name: A, value: hunter2}, {name: NCCL_IB_TC, value: 26}]"),
        ("a.service", "[Service]\nEnvironment=A=hunter2 NCCL_IB_TC=26\nExecStart=/bin/a"),
        ("etc/nccl.conf", "export NCCL_IB_HCA=mlx5 PW=hunter2"),
        ("etc/nccl.conf", "NCCL_SOCKET_IFNAME=eth0 PW=hunter2"),
    ],
)
def test_no_part_of_a_finding_has_them(name, text):
    findings = lint_texts({name: f"{text}\n"}).findings

    assert findings
    assert "hunter2" not in repr([(each, each.position.text) for each in findings])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("HF_TOKEN=abc NCCL_IB_TC=26 srun a", "************ NCCL_IB_TC=26 srun *"),
        ("A=b; TC=26\nNCCL_IB_TC=$TC srun a", "***; TC=26"),
        ("sudo cma_roce_tos -d mlx5_0 -t 26", "sudo cma_roce_tos -d mlx5_0 -t 26"),
    ],
)
def test_the_setting_itself_is_shown(text, shown):
    (finding,) = lint_texts({"a.sh": f"{text}\n"}).findings

    assert finding.position.text == shown
