#!/bin/sh
# Written by fabricgen. Change the intent, not this file.
# spx-leaf-su00-r1: SN5600, Cumulus Linux 5.16
# NVUE has no settings for the NetQ agent. Run this on the switch, as root.
set -e
netq config add agent server 192.168.200.5 vrf mgmt
netq config restart agent
