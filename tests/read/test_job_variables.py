"""NCCL's and UCX's variables, wherever people set them: what a job gets, and whose they are."""

import pytest

from fabricgen.host.variables import misreading, variable_meant
from fabricgen.stages.examining import examine
from fabricgen.trace.tracer import trace_site
from tests.support.configs import lint_texts

QOS = "mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0\n"
HOST = {"gpu01/etc/nccl.conf": "NCCL_IB_TC=106\n", "gpu01/usr/local/sbin/roce.sh": QOS}
POD = "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: a\n"


def found(files):
    findings = lint_texts(files).findings
    return [(each.rule, each.position.file, each.position.line) for each in findings]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", "export NCCL_IB_TC=26\nsrun ./train"),
        ("a.sh", "NCCL_IB_TC=26\nexport NCCL_IB_TC\n./train"),
        ("a.sh", "set -a\nNCCL_IB_TC=26\ntorchrun a.py"),
        ("a.sh", "NCCL_DEBUG=WARN \\\n  NCCL_IB_TC=26 ./train"),
        ("a.sh", "sudo env NCCL_IB_TC=26 ./train"),
        ("a.sh", "TC=26\nmpirun -np 2 -x NCCL_IB_TC=$TC ./train"),
        ("a.sh", 'ARGS="-x NCCL_DEBUG=WARN\n -x NCCL_IB_TC=26 -np 2"\nmpirun $ARGS ./train'),
        ("a.sh", "mpiexec -genv NCCL_IB_TC 26 ./train"),
        ("a.sh", "srun --export=ALL,NCCL_IB_TC=26,A=1 ./train"),
        ("a.sh", "export NCCL_IB_TC=26\nsrun --export=ALL,NCCL_IB_TC=106 ./train"),
        ("a.sh", "srun bash -c 'export NCCL_IB_TC=26; ./train'"),
        ("a.sh", "true\nbash -c 'export NCCL_IB_TC=26; python a.py'"),
        ("a.sh", "docker run --rm \\\n -e NCCL_IB_TC=26 image"),
        ("a.sh", "for tc in 106 26; do NCCL_IB_TC=$tc ./train; done"),
        ("a.sh", "if x; then export NCCL_IB_TC=26\nelse export NCCL_IB_TC=106\nfi\nsrun a"),
        ("a.sh", "sbatch <<END\nexport NCCL_IB_TC=26\nEND\n"),
        ("a.sh", "#!/bin/sh\necho NCCL_IB_TC=26 >> /etc/nccl.conf"),
        ("a.slurm", "#SBATCH --export=ALL,NCCL_IB_TC=26\nsrun ./train"),
        ("a.sh", "export APPTAINERENV_NCCL_IB_TC=26\nsrun apptainer exec a.sif ./train"),
        ("map.yaml", "apiVersion: v1\nkind: ConfigMap\ndata:\n  NCCL_IB_TC: '26'"),
        (".env", "A=1\nNCCL_IB_TC=26"),
        ("env.sh", "export NCCL_IB_TC=${NCCL_IB_TC:-26}"),
        ("a.service", '[Service]\nEnvironment="A=1" "NCCL_IB_TC=26"\nExecStart=/bin/serve'),
        ("Dockerfile", "FROM cuda\nENV A=1 \\\n    NCCL_IB_TC=26"),
        ("Dockerfile", "FROM cuda\nRUN a && \\\n  echo NCCL_IB_TC=26 >> /etc/nccl.conf"),
        ("Dockerfile.gpu", "FROM cuda\nENV NCCL_IB_TC 26"),
        ("compose.yaml", "services:\n  a:\n    environment:\n      - NCCL_IB_TC=${TC:-26}"),
        ("compose.yaml", "services:\n  a:\n    environment: {NCCL_IB_TC: 26}"),
        ("pod.yaml", f"{POD}    env:\n    - name: NCCL_IB_TC\n      value: '26'"),
        ("pod.yaml", f"{POD}    args:\n    - |\n      mpirun -x NCCL_IB_TC=26 a\n"),
        ("gpu01/etc/environment", 'PATH="/bin"\nNCCL_IB_TC="26"'),
        ("gpu01/etc/profile.d/a.sh", "if [ -d /x ]; then\n  export NCCL_IB_TC=26\nfi"),
        ("gpu01/.bashrc", "alias l=ls\nexport NCCL_IB_TC=26"),
        ("gpu01/etc/enroot/environ.d/50-nccl.env", "NCCL_IB_TC=26"),
        ("gpu01/task_prolog.sh", '#!/bin/sh\necho "export NCCL_IB_TC=26"'),
    ],
)
def test_a_wrong_value_is_found_where_it_is_typed(name, text):
    (finding,) = lint_texts({name: text}).findings

    at = finding.position
    assert finding.rule == "qos-dscp-as-tos"
    assert at.text[at.column - 1 :][: at.width] == "26"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", "export NCCL_IB_TC=26\nexport NCCL_IB_TC=106\nsrun a"),
        ("a.sh", "# export NCCL_IB_TC=26\necho try NCCL_IB_TC=26\nNCCL_DEBUG=WARN srun a"),
        ("a.sh", "if false; then\n  export NCCL_IB_TC=26\nfi\nNCCL_DEBUG=WARN srun a"),
        ("a.sh", "NCCL_IB_TC=106\nmpirun -x NCCL_IB_TC=$NCCL_IB_TC a"),
        ("a.sh", 'NCCL_IB_HCAS=mlx5_0\nexport NCCL_IB_HCA="$NCCL_IB_HCAS"\nsrun a'),
        ("a.sh", "export NCCL_IB_HCA=$(ls /sys/class/infiniband)\nsrun a"),
        ("a.sh", "#SBATCH -N 2\nexport NCCL_IB_TC=106\nmpirun -H a,b -x PATH a"),
        ("env.sh", "#!/bin/sh\nNCCL_IB_TC=106\nmodule load cuda"),
        ("a.sh", "export NCCL_IB_GID_INDEX=${GID:-auto}\nNCCL_IB_GID_INDEX=$(find_gid)\nsrun a"),
        ("a.sh", "cat <<END\n  NCCL_IB_TC=TOS  the class\nEND\nNCCL_DEBUG=WARN srun a"),
        ("a.sh", "NCCL_IB_TC=106\npython check.py\nsource ./launch.sh"),
        ("run.log", "starting\nNCCL_IB_TC=26 ./train"),
        ("pod.yaml", f"{POD}    env:\n    - name: NCCL_IB_TC\n      valueFrom: {{a: 26}}"),
    ],
)
def test_what_no_program_gets_or_lint_cannot_know_is_no_fault(name, text):
    assert found({name: text}) == []


@pytest.mark.parametrize(
    "text",
    [
        "NCCL_IB_TC=106\ntorchrun a.py\nNCCL_DEBUG=WARN srun a",
        "export NCCL_IB_TC=106\nmpirun -H a,b -x PATH ./train",
        "srun --export=ALL,NCCL_IB_HCA=mlx5_0,mlx5_3 ./train",
    ],
)
def test_a_variable_that_does_not_reach_the_job_is_reported(text):
    assert found({"a.sh": text}) == [("host-variable-not-passed", "a.sh", 1)]


@pytest.mark.parametrize(
    ("loser", "winner"),
    [
        ("etc/nccl.conf", "root/.nccl.conf"),
        ("etc/nccl.conf", "etc/environment"),
        ("etc/environment", "etc/profile.d/a.sh"),
        ("etc/profile.d/z.sh", ".bashrc"),
    ],
)
def test_the_environment_wins_over_the_librarys_file(loser, winner):
    def line(name, value):
        return f"{'export ' * name.endswith(('sh', 'rc'))}NCCL_IB_TC={value}\n"

    files = {f"gpu01/{loser}": line(loser, 96), f"gpu01/{winner}": line(winner, 106)}

    assert lint_texts(files).site.hosts["gpu01"].setup.variable("NCCL_IB_TC") == "106"


@pytest.mark.parametrize("end", ["srun ./train", ""])
def test_two_jobs_neither_disagree_nor_hide_each_other(end):
    jobs = {
        f"jobs/run{number}.sh": f"export NCCL_IB_TC={tos}\nexport NCCL_CROSS_NIC={number}\n{end}"
        for number, tos in enumerate((162, 106, 96))
    }

    compiled = lint_texts(HOST | jobs)

    assert list(compiled.site.hosts) == ["gpu01"]
    assert compiled.site.hosts["gpu01"].setup.variable("NCCL_IB_TC") == "106"
    assert [(f.rule, f.severity, f.position.file) for f in compiled.findings] == [
        ("pfc-traffic-unprotected", "warning", "jobs/run0.sh")
    ]


def test_a_job_in_a_hosts_folder_is_for_that_host():
    files = {}
    for host, device in (("gpu01", "mlx5_0"), ("gpu02", "mlx5_2")):
        files[f"{host}/devices.txt"] = f"{device} port 1 ==> eth0 (Up)\n"
        files[f"{host}/run.sh"] = f"NCCL_IB_HCA=={device} torchrun a.py"

    assert found(files) == []
    assert found(files | {"all.sh": "NCCL_IB_HCA==mlx5_0 srun a"}) == [
        ("host-hca-missing", "all.sh", 1)
    ]


def test_nccl_passes_over_a_port_that_has_no_link():
    rows = "mlx5_0 port 1 ==> eth0 (Up)\nmlx5_2 port 1 ==> eth1 ({})\n"
    files = {"nccl.conf": "NCCL_IB_HCA=mlx5", "gpu01/devices.txt": rows.format("Down")}

    assert found(files | {"gpu02/devices.txt": rows.format("Down")}) == []
    assert found(files | {"gpu02/devices.txt": rows.format("Up")}) == [
        ("host-hca-count", "nccl.conf", 1)
    ]


def test_a_host_may_leave_its_marking_to_its_jobs():
    host = {"gpu01/nccl.conf": "NCCL_DEBUG=WARN", "gpu01/a.sh": f"{QOS}cma_roce_tos -t 106"}
    marks, does_not = {"b.sh": "NCCL_IB_TC=106 srun a"}, {"c.sh": "NCCL_IB_SL=0 srun a"}

    assert found(host | marks) == []
    assert found(host | marks | does_not) == [("qos-nccl-unmarked", "gpu01/nccl.conf", 1)]


@pytest.mark.parametrize("name", [".env", ".bashrc", ".nccl.conf"])
def test_the_hidden_files_that_hold_variables_are_read(tmp_path, name):
    (tmp_path / name).write_text(f"{'export ' * (name == '.bashrc')}NCCL_IB_TC=26\n")

    assert [f.rule for site in examine([tmp_path]) for f in site.findings] == ["qos-dscp-as-tos"]


def test_a_key_on_a_jobs_command_line_is_masked():
    (finding,) = lint_texts({"a.sh": "NCCL_IB_TC=26 torchrun a.py --wandb-key sesame"}).findings

    assert "NCCL_IB_TC=26" in finding.position.text
    assert "sesame" not in finding.position.text


def test_a_task_prolog_wins_over_a_job():
    prolog = {"gpu01/etc/task_prolog.sh": "#!/bin/sh\necho export NCCL_IB_TC=106"}

    assert found(HOST | prolog | {"a.sh": "NCCL_IB_TC=162 srun a"}) == []


@pytest.mark.parametrize(
    ("marking", "conf", "dscp"),
    [
        ("cma_roce_tos -d mlx5_0 -t 106", "NCCL_DEBUG=WARN", 0),
        ("", "NCCL_DEBUG=WARN\nUCX_IB_TRAFFIC_CLASS=106", 0),
        ("cma_roce_tos -d mlx5_0 -t 106", "NCCL_IB_TC=0x60 # the same priority", 24),
    ],
)
def test_lint_and_trace_agree_on_what_nccl_sends(marking, conf, dscp):
    files = {"leaf1.nv": "nv set system hostname leaf1\nnv set qos roce mode lossless\n"}
    for n in (1, 2):
        files["leaf1.nv"] += f"nv set interface swp{n} ip address 10.0.{n}.1/31\n"
        files[f"gpu{n}/etc/environment"] = conf
        files[f"gpu{n}/usr/local/sbin/roce.sh"] = QOS + marking
        files[f"gpu{n}/etc/netplan/a.yaml"] = (
            f"network: {{ethernets: {{eth0: {{mtu: 9000, addresses: [10.0.{n}.0/31],"
            f" gateway4: 10.0.{n}.1}}}}}}"
        )
    compiled = lint_texts(files)

    trace = trace_site(compiled.network, "gpu1", "gpu2")

    assert {sender.dscp for sender in compiled.network.traffic.senders} == {dscp}
    assert {each.rule for each in compiled.findings} == (set() if dscp else {"qos-nccl-unmarked"})
    assert any(leg.causes for leg in trace.legs) == (not dscp)


@pytest.mark.parametrize(
    ("setting", "effect"),
    [
        ("NCCL_IB_DISABLE=true", "no number"),
        ("NCCL_IB_GID_INDEX=auto", "no number"),
        ("NCCL_IB_TC=0106", "gets 70"),
        ("NCCL_IB_TC=424", "0 to 255"),
        ("UCX_IB_TRAFFIC_CLASS=0x6a", "gets 0"),
        ("NCCL_IB_HCA==mlx5_0,=mlx5_1", "`=mlx5_1`"),
        ("NCCL_IB_HCA==^mlx5_0", "`^mlx5_0`"),
        ("NCCL_IB_HCA=mlx5_0, mlx5_1", "` mlx5_1`"),
        ("NCCL_IB_HCA=mlx5_*", "`mlx5_*`"),
        ("NCCL_SOCKET_IFNAME=mlx5_0", "`mlx5_0`"),
        ("NCCL_IB_HCA=mlx5_0,mxl5_1", "`mxl5_1`"),
        ("NCCL_IB_HCA=mlx5,mlx4_0,mlx5_r0,mlx5_bond_0,ibp0", None),
        ("NCCL_SOCKET_FAMILY=IPv4", "ignores"),
        ("UCX_NET_DEVICES==mlx5_0:1", "`=mlx5_0:1`"),
        ("NCCL_IB_DISABLE=false", None),
        ("NCCL_IB_TC=0x6a", None),
        ("NCCL_IB_GID_INDEX=-1", None),
        ("NCCL_IB_HCA=^=mlx5_0:1,mlx5_1::0:1,", None),
        ("UCX_IB_TRAFFIC_CLASS=auto", None),
        ("UCX_NET_DEVICES=^mlx5_[0-3]:1", None),
    ],
)
def test_values_are_read_as_the_libraries_read_them(setting, effect):
    result = misreading(*setting.split("=", 1))

    assert effect in result.effect if effect else result is None


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("NCCL_IB_DISABLED", "NCCL_IB_DISABLE"),
        ("NCCL_IB_GID_IDNEX", "NCCL_IB_GID_INDEX"),
        ("NCCL_DISABLE_IB", "NCCL_IB_DISABLE"),
        ("UCX_IB_TC", "UCX_IB_TRAFFIC_CLASS"),
        ("NCCL_IB_MERGE_VFS", None),
        ("UCX_RC_SL", None),
        ("NCCL_IB_HCA2", None),
    ],
)
def test_only_a_slip_is_called_misspelt(name, meant):
    assert variable_meant(name) == meant


def test_nccl_conf_keeps_what_follows_a_list():
    for end in (" # rails\n", "\r\n"):
        assert found({"nccl.conf": f"NCCL_IB_HCA=mlx5_0{end}"}) == [
            ("host-variable-misread", "nccl.conf", 1)
        ]
