# Written by fabricgen. Change the intent, not this file.
# Put your own variables in group_vars/ and host_vars/ beside it, which render leaves alone.
---
switches:
  hosts:
    "fe-border1": {"ansible_host": "192.168.200.105"}
    "fe-leaf1": {"ansible_host": "192.168.200.103"}
    "fe-leaf2": {"ansible_host": "192.168.200.104"}
    "fe-spine1": {"ansible_host": "192.168.200.101"}
    "fe-spine2": {"ansible_host": "192.168.200.102"}
    "spx-leaf-su00-r0": {"ansible_host": "192.168.200.11"}
    "spx-leaf-su00-r1": {"ansible_host": "192.168.200.12"}
    "spx-leaf-su00-r2": {"ansible_host": "192.168.200.13"}
    "spx-leaf-su00-r3": {"ansible_host": "192.168.200.14"}
    "spx-spine-s00": {"ansible_host": "192.168.200.15"}
    "spx-spine-s01": {"ansible_host": "192.168.200.16"}
    "spx-spine-s02": {"ansible_host": "192.168.200.17"}
    "spx-spine-s03": {"ansible_host": "192.168.200.18"}
servers:
  children:
    group_dgx:
    group_hgx:
    group_managers:
subnet_managers:
  hosts:
    "sm1": {"fabricgen_subnets": [{"name": "ib", "role": "master", "software": "nvidia"}]}
    "sm2": {"fabricgen_subnets": [{"name": "ib", "role": "standby", "software": "nvidia"}]}
fabric_frontend:
  hosts:
    "dgx[01:04]":
    "hgx[01:04]":
    "fe-leaf[1:2]":
    "fe-spine[1:2]":
    "fe-border1":
fabric_ib:
  hosts:
    "sm[1:2]":
    "dgx[01:04]":
fabric_spx:
  hosts:
    "hgx[01:04]":
    "spx-spine-s[00:03]":
    "spx-leaf-su00-r[0:3]":
group_dgx:
  vars:
    fabricgen_group: "dgx"
  hosts:
    "dgx[01:04]":
group_hgx:
  vars:
    fabricgen_group: "hgx"
  hosts:
    "hgx[01:04]":
group_managers:
  vars:
    fabricgen_group: "managers"
  hosts:
    "sm[1:2]":
rail_spx_0:
  hosts:
    "spx-leaf-su00-r0":
rail_spx_1:
  hosts:
    "spx-leaf-su00-r1":
rail_spx_2:
  hosts:
    "spx-leaf-su00-r2":
rail_spx_3:
  hosts:
    "spx-leaf-su00-r3":
rail_spx_4:
  hosts:
    "spx-leaf-su00-r0":
rail_spx_5:
  hosts:
    "spx-leaf-su00-r1":
rail_spx_6:
  hosts:
    "spx-leaf-su00-r2":
rail_spx_7:
  hosts:
    "spx-leaf-su00-r3":
role_leaf:
  hosts:
    "fe-leaf[1:2]":
    "fe-border1":
    "spx-leaf-su00-r[0:3]":
role_spine:
  hosts:
    "fe-spine[1:2]":
    "spx-spine-s[00:03]":
tenant_blue:
  hosts:
    "dgx[03:04]":
    "hgx[03:04]":
    "fe-leaf[1:2]":
    "fe-border1":
    "spx-leaf-su00-r[0:3]":
tenant_red:
  hosts:
    "dgx[01:02]":
    "hgx[01:02]":
    "fe-leaf[1:2]":
    "fe-border1":
    "spx-leaf-su00-r[0:3]":
unit_ib_0:
  hosts:
    "dgx[01:04]":
unit_spx_0:
  hosts:
    "hgx[01:04]":
    "spx-leaf-su00-r[0:3]":
wave_1:
  hosts:
    "fe-spine1":
    "spx-spine-s00":
wave_2:
  hosts:
    "fe-spine2":
    "spx-spine-s01":
wave_3:
  hosts:
    "spx-spine-s02":
wave_4:
  hosts:
    "spx-spine-s03":
wave_5:
  hosts:
    "fe-border1":
    "spx-leaf-su00-r0":
wave_6:
  hosts:
    "fe-leaf1":
    "spx-leaf-su00-r[1:3]":
wave_7:
  hosts:
    "fe-leaf2":
wave_8:
  hosts:
    "sm2":
wave_9:
  hosts:
    "sm1":
