"""Variables that are one user's or one job's, and must not be taken for a host's."""

import pytest

from fabricgen.findings import Severity
from fabricgen.inputs.files import FileSource
from fabricgen.stages.discovery import discover_one
from fabricgen.trace.tracer import trace_site
from tests.support.configs import lint_texts

QOS = "mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0\n"
HOST = {"gpu01/nccl.conf": "NCCL_IB_TC=106\n", "gpu01/roce.sh": QOS}


def graded(files):
    return [(each.rule, each.severity) for each in lint_texts(files).findings]


@pytest.mark.parametrize("name", ["home/ann/.bashrc", "root/.profile", ".env"])
def test_a_users_file_is_a_job_on_the_host(name):
    files = HOST | {f"gpu01/{name}": "export NCCL_IB_TC=162\n"}

    hosts = lint_texts(files).site.hosts

    assert {n: host.setup.variable("NCCL_IB_TC") for n, host in hosts.items()} == {"gpu01": "106"}
    assert graded(files) == [("pfc-traffic-unprotected", Severity.WARNING)]


def test_a_variable_that_a_profile_sets_is_not_missed():
    host = {"gpu01/nccl.conf": "NCCL_DEBUG=WARN\n", "gpu01/a.sh": "cma_roce_tos -d mlx5_0 -t 106\n"}

    assert graded(host) == [("qos-nccl-unmarked", Severity.WARNING)]
    assert graded(host | {"gpu01/root/.bashrc": "export NCCL_IB_TC=106\n"}) == []


def test_a_home_folder_is_no_host():
    files = HOST | {"gpu01/home/ann/.nccl.conf": "NCCL_DEBUG=WARN\n"}

    assert list(lint_texts(files).site.hosts) == ["gpu01"]


@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("environment", "PATH=$PATH:/opt/bin\nNCCL_IB_TC=162\n", Severity.ERROR),
        ("enroot/environ.d/a.env", "A=$B\nNCCL_IB_TC=162\n", Severity.ERROR),
        ("profile.d/a.sh", "export NCCL_IB_TC=162\n", Severity.ERROR),
        ("profile.d/a.sh", "if [ $USER = a ]; then export NCCL_IB_TC=162; fi\n", Severity.WARNING),
    ],
)
def test_only_what_every_program_gets_is_an_error(name, text, severity):
    files = {"gpu01/usr/local/sbin/roce.sh": QOS, f"gpu01/etc/{name}": text}

    assert graded(files) == [("pfc-traffic-unprotected", severity)]


@pytest.mark.parametrize(
    ("start", "count"),
    [
        ("torchrun --standalone a.py", 0),
        ("torchrun --nnodes 1 a.py", 0),
        ("#SBATCH -N 1\nsrun a", 0),
        ("torchrun --nnodes=16 a.py", 2),
    ],
)
def test_a_job_on_one_host_needs_no_network(start, count):
    job = f"export NCCL_IB_DISABLE=1\nexport NCCL_SOCKET_IFNAME=^docker\n{start}\n"

    assert len(graded(HOST | {"job.sh": job})) == count


def test_the_hint_gives_a_tos_that_is_paused():
    (finding,) = lint_texts(HOST | {"a.sh": "NCCL_IB_TC=162 srun a\n"}).findings

    assert finding.hint.endswith("106 for DSCP 26")


def test_each_of_several_equal_jobs_gets_its_finding():
    jobs = {f"{name}.sh": "NCCL_IB_TC=162 srun a\n" for name in "abc"}

    assert len(graded(HOST | jobs)) == 3


def test_a_job_is_no_site_beside_an_intent(tmp_path):
    (tmp_path / "a.yaml").write_text("version: 1\nname: a\nfabrics: {}\n")
    (tmp_path / "train.sh").write_text("NCCL_IB_TC=106 srun a\n")
    (tmp_path / ".env").write_text("NCCL_DEBUG=INFO\n")

    assert discover_one(tmp_path, FileSource())[0] == tmp_path / "a.yaml"


def test_trace_names_a_job_that_sends_another_dscp():
    leaf = "nv set system hostname leaf1\nnv set qos roce enable on\n"
    files = {"a.sh": "NCCL_IB_TC=162 srun a\n", "b.sh": "NCCL_IB_TC=106 srun a\n"}
    for n in (1, 2):
        leaf += f"nv set interface swp{n} ip address 10.0.{n}.1/31\n"
        files[f"gpu{n}/a.sh"] = f"{QOS}ip addr add 10.0.{n}.0/31 dev eth0\n"
        files[f"gpu{n}/nccl.conf"] = "NCCL_IB_TC=106\n"

    trace = trace_site(lint_texts(files | {"leaf1.nv": leaf}).network, "gpu1", "gpu2")

    assert trace.notes == ["The job at a.sh:1 sends DSCP 40; see --dscp 40."]
