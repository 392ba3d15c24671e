# Written by fabricgen. Change the intent, not this file.
# Put your own variables in group_vars/ and host_vars/ beside it, which render leaves alone.
---
switches: {}
servers:
  children:
    group_dgx:
    group_managers:
    group_storage:
subnet_managers:
  hosts:
    "sm1": {"fabricgen_subnets": [{"name": "compute", "role": "master", "software": "opensm"}]}
    "sm2": {"fabricgen_subnets": [{"name": "compute", "role": "standby", "software": "opensm"}]}
fabric_compute:
  hosts:
    "sm[1:2]":
    "dgx[01:04]":
    "stor[01:02]":
group_dgx:
  vars:
    fabricgen_group: "dgx"
  hosts:
    "dgx[01:04]":
group_managers:
  vars:
    fabricgen_group: "managers"
  hosts:
    "sm[1:2]":
group_storage:
  vars:
    fabricgen_group: "storage"
  hosts:
    "stor[01:02]":
tenant_blue:
  hosts:
    "dgx[03:04]":
tenant_red:
  hosts:
    "dgx[01:02]":
tenant_storage:
  hosts:
    "stor[01:02]":
unit_compute_0:
  hosts:
    "dgx[01:04]":
wave_1:
  hosts:
    "sm2":
wave_2:
  hosts:
    "sm1":
