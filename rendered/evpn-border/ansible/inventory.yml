# Written by fabricgen. Change the intent, not this file.
# Put your own variables in group_vars/ and host_vars/ beside it, which render leaves alone.
---
switches:
  hosts:
    "border1": {"ansible_host": "192.168.100.15"}
    "border2": {"ansible_host": "192.168.100.16"}
    "leaf1": {"ansible_host": "192.168.100.13"}
    "leaf2": {"ansible_host": "192.168.100.14"}
    "spine1": {"ansible_host": "192.168.100.11"}
    "spine2": {"ansible_host": "192.168.100.12"}
servers:
  children:
    group_web:
subnet_managers: {}
fabric_dc:
  hosts:
    "web[1:2]":
    "leaf[1:2]":
    "spine[1:2]":
    "border[1:2]":
group_web:
  vars:
    fabricgen_group: "web"
  hosts:
    "web[1:2]":
role_leaf:
  hosts:
    "leaf[1:2]":
    "border[1:2]":
role_spine:
  hosts:
    "spine[1:2]":
tenant_shop:
  hosts:
    "web[1:2]":
    "leaf[1:2]":
    "border[1:2]":
wave_1:
  hosts:
    "spine1":
wave_2:
  hosts:
    "spine2":
wave_3:
  hosts:
    "border1":
wave_4:
  hosts:
    "border2":
wave_5:
  hosts:
    "leaf1":
wave_6:
  hosts:
    "leaf2":
