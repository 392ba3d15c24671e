# Written by fabricgen. Change the intent, not this file.
# fe-spine2: SN4700, Cumulus Linux 5.11
# In NVIDIA Air only: run this after the patches and before the apply, to leave eth0 on DHCP.
nv unset interface eth0 ip address 192.168.200.102/24
nv unset interface eth0 ip gateway 192.168.200.1
nv unset system snmp-server listening-address 192.168.200.102
nv set interface eth0 ip address dhcp
nv set system snmp-server listening-address all vrf mgmt
