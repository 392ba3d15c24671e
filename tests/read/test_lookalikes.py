"""What only looks like a config is named and left out, and a config that looks odd is read."""

from dataclasses import replace
from pathlib import Path

import pytest

from fabricgen.read.reader import reader_of
from fabricgen.read.source import Source
from fabricgen.read.unread_kinds import kind_of
from tests.support.workspace import run

PORTS = "".join(f"nv set interface swp{n} link mtu 9000\n" for n in range(1, 21))
COMMANDS = "nv set system hostname leaf1\n" + PORTS
YAML = "- set:\n    system:\n      hostname: leaf1\n"
NETPLAN = "network:\n  version: 2\n  ethernets:\n    lan0:\n      addresses: [10.0.0.1/24]\n"
DOT = 'graph G {\n  "a":"swp1" -- "b":"swp1"\n}\n'
PARTITIONS = "Default=0x7fff, ipoib : ALL=full;\n"
QUOTED = [COMMANDS, YAML, NETPLAN, PARTITIONS, "[Match]\nName=lan0\n[Network]\nDHCP=yes\n"]


def source(name, text):
    return Source.of(Path("/repo", name), text.encode())


def indented(text):
    return "".join(f"      {line}" for line in text.splitlines(True))


@pytest.mark.parametrize("config", QUOTED)
@pytest.mark.parametrize(
    ("name", "around", "kind"),
    [
        ("steps.md", "Do this.\n\n%s", "a guide"),
        ("steps", "# Steps\n\n```\n%s```\n", "a guide"),
        (
            "steps.txt",
            "Put this on the first device:\n\n%s\nThen make sure of it:\n\nip a\n",
            "a guide",
        ),
        ("page", "<html><pre>\n%s</pre></html>\n", "a web page"),
        ("boot.go", "const text = `\n%s`\n", "source code"),
        ("make-lab", "import sys\n\nTEXT = '''\n%s'''\n", "source code"),
        ("make-lab", "#!/usr/bin/env ruby\nputs <<END\n%sEND\n", "source code"),
        ("Vagrantfile", "$script = <<END\n%sEND\n", "source code"),
        ("config", "{%% if wanted %%}\n%s{%% endif %%}\n", "a template"),
        ("config", "<%% if wanted %%>\n%s<%% end %%>\n", "a template"),
        ("fix", "--- a/x\n+++ b/x\n@@ -1 +1 @@\n%s", "a diff"),
        ("list.csv", "step,text\n%s", "a table that is no cable list"),
    ],
)
def test_no_reader_takes_a_file_that_quotes_its_kind(name, around, kind, config):
    file = source(name, around % config)

    assert (reader_of(file), kind_of(file)) == (None, kind)


TWO_SWITCHES = "".join(
    f"nv set interface lo ip address 10.0.0.{n}/32\nnv set router bgp autonomous-system 6500{n}\n"
    for n in (1, 2)
)


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("leaf", COMMANDS.replace("leaf1", "{{ name }}"), "a template"),
        ("leaf", COMMANDS.replace("leaf1", "<name>"), "a template"),
        ("leaf", COMMANDS.replace("9000", "${MTU}"), "a template"),
        ("leaf.yaml", YAML.replace("leaf1", '"{{ .Name }}"'), "a template"),
        ("roce.j2", PORTS, "a template"),
        ("leaf01.nv.in", PORTS, "a template"),
        (
            "steps.txt",
            f"First set the ports:\n{PORTS}Then apply them:\nnv config apply\n",
            "a guide",
        ),
        ("lan.yaml", NETPLAN.replace("10.0.0.1", "${ADDRESS}"), "a template"),
        ("nccl.conf", "NCCL_SOCKET_IFNAME=<interface>\n", "a template"),
        ("topology.dot", DOT.replace('"a"', '"{{ leaf }}"'), "a template"),
        ("site.yml", "- name: Set up\n  shell: |\n" + indented(COMMANDS), "an Ansible playbook"),
        ("host_vars/web1.yml", NETPLAN, "a file of Ansible variables"),
        (
            "map.yaml",
            "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n" + indented(PORTS),
            "a Kubernetes manifest",
        ),
        ("ci.yml", "jobs:\n  a:\n    run: |\n" + indented(PORTS), "a CI pipeline"),
        ("cases.yaml", "first:\n  text: |\n" + indented(PORTS), "another program's YAML"),
        ("notes.yaml", f"rules: |\n  {PARTITIONS}", "another program's YAML"),
        ("case.json", '{"want": [\n  {\n"set": {"system": {}}}]}', "another program's JSON"),
        ("graph.json", '{"nodes": [], "links": [{"source": 0}]}', "another program's JSON"),
        (
            "drawing.dot",
            'graph G {\n a -- b [label="swp1:swp2"]\n a:n -- c:f0\n}',
            "a Graphviz drawing with no ports",
        ),
        ("leaf1-diff.yaml", YAML, "a diff"),
        ("all.txt", TWO_SWITCHES, "a list of several switches' commands that cannot be told apart"),
        ("ztp.sh", f"#!/bin/sh\ncat > startup.yaml <<END\n{YAML}END\n", "a shell script"),
        (
            "a.log",
            "cumulus@a:~$ nv show system\nuptime  3 days\n",
            "a terminal log with no `nv config show`",
        ),
        ("interfaces", "auto swp1\niface swp1\n    mtu 9216\n", "an ifupdown2 `interfaces` file"),
        ("leaf1", "frr defaults datacenter\nrouter bgp 65000\n", "an FRR config"),
        ("leaf1", "net add hostname leaf1\nnet commit\n", "a list of NCLU commands"),
        ("ports.conf", "1=4x25G\n", "a Cumulus Linux `ports.conf`"),
        ("core1", "hostname core1\ninterface Ethernet1\n", "another vendor's switch config"),
        ("partitions.conf", "root_partition=/dev/sda1\n", None),
        ("opensm.conf", 'description "a job"\npre-start script\nend script\n', None),
        ("lab.txt", "Now give the leaf its next setting.\nme@a:~$ nv set evpn\n" * 2, "a guide"),
        ("serial.txt", "MT2201X0\n", None),
    ],
)
def test_a_file_that_is_not_read_is_named(name, text, kind):
    file = source(name, text)

    assert (reader_of(file), kind_of(file)) == (None, kind)


BANNER = "Read this before you go on:\n```\n{{ not a tag }}\nimport this\n```\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("leaf1.example.pl", COMMANDS),
        ("leaf1.md", YAML),
        ("leaf01.example.org", PORTS),
        ("leaf1.txt", f"The ports are set as follows:\n{PORTS}It is saved.\nnv config save\n"),
        ("saved", f"This is the first leaf.\n{COMMANDS}We applied it in May.\nnv config apply\n"),
        ("leaf1.md", f"The first leaf:\n```\ncumulus@leaf1:~$ nv config show\n{COMMANDS * 2}```\n"),
        ("leaf1", f"```\n{COMMANDS}```\n"),
        ("leaf1.txt", "This is the first leaf of the hall.\n" + COMMANDS),
        ("leaf1.txt", f"# Set the <name> as {{{{ this }}}}:\n{COMMANDS}"),
        ("leaf1.txt", f"{COMMANDS}nv set system message pre-login '{BANNER}'\n"),
        ("leaf1", f"{YAML}      message:\n        pre-login: |\n{indented(indented(BANNER))}"),
        ("leaf1", COMMANDS + "nv set system aaa user a hashed-password {{ vault_hash }}\n"),
        ("leaf1", COMMANDS + "nv set service ntp mgmt server <address>\n"),
        ("leaf1.sh", "#!/bin/bash\nMTU=9000\n" + COMMANDS.replace("9000", "$MTU")),
        ("nic.sh", "docker ps --format '{{.ID}}'\nmlnx_qos -i $DEV --trust dscp\n"),
        ("links.txt", DOT),
        ("cables.csv", "a_device,a_port,b_device,b_port\na,swp1,b,swp1\n"),
    ],
)
def test_an_odd_config_is_still_read(name, text):
    assert reader_of(source(name, text))


def test_naming_a_file_overrules_its_suffix_but_not_its_content():
    plain, tagged = source("roce.j2", PORTS), source("roce.j2", PORTS + "{% endif %}\n")

    assert reader_of(replace(plain, is_named=True))
    assert not reader_of(replace(tagged, is_named=True))


def test_a_guide_that_quotes_an_intent_is_no_intent(tmp_path):
    (tmp_path / "leaf1.nv").write_text(COMMANDS)
    (tmp_path / "a.md").write_text(
        "Write: this: down.\n```\nversion: 1\nname: a\nfabrics: {}\n```\n"
    )
    result = run("lint", tmp_path)

    assert result.exit_code == 0
    assert "a.md: a guide" in result.stdout
