"""A folder with all that is uncertain in existing files, and with one error.

Three leaves form a ring below one spine. `fw` and `server` have no config, only a subnet joins
`far` to the rest, and no cable leads to `gpu1`.
"""

SECRET = "SEKRET-4711"


def _switch(name, number, *lines):
    lines = f"system hostname {name}", *lines
    own = f"interface lo ip address 10.0.0.{number}/32", "interface swp1-9 link state up"
    return "".join(f"nv set {line}\n" for line in (*own, *lines))


_ACCESS = "interface swp9 bridge domain br_default access 10", "bridge domain br_default vlan 10"
FILES = {
    "a.nv": _switch(
        "a",
        1,
        *_ACCESS,
        "interface swp1 link mtu 1500",
        f"vrf default router bgp neighbor swp77 password {SECRET} oops",
    ),
    "b.nv": _switch("b", 2, *_ACCESS),
    "c.nv": _switch("c", 3, *_ACCESS, "interface swp5 ip address 10.9.0.0/31"),
    "top.nv": _switch("top", 4),
    "far.nv": _switch("far", 5, *_ACCESS, "interface swp5 ip address 10.9.0.1/31"),
    "topology.dot": """graph G {
        a:swp1 -- top:swp1; b:swp1 -- top:swp2; c:swp1 -- top:swp3
        a:swp2 -- b:swp3; b:swp2 -- c:swp3; c:swp2 -- a:swp3
        a:swp9 -- server:eth1; b:swp9 -- fw:eth1
    }""",
    "gpu1/etc/nccl.conf": "NCCL_IB_TC=26\n",
    "notes.md": "# Notes\n",
}


def write(folder, files=FILES):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
